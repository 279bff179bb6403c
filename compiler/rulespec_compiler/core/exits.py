"""Where a block's exit leads, and what it evaluates."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

import attrs

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import program as p
from rulespec_compiler.core import walk


def targets(exit_: p.Exit) -> list[int]:
    """The blocks that an exit names. A call names both the callee and what follows it."""
    match exit_:
        case p.Jump():
            return [exit_.to]
        case p.Branch():
            return [exit_.then, exit_.otherwise]
        case p.Call():
            return [exit_.entry, exit_.then]
        case p.Chance() | p.Draw():
            return [exit_.then]
        case p.Decision():
            declining = [exit_.decline.then] if exit_.decline else []
            return [*(option.then for option in exit_.options), *declining, exit_.nothing]
    return []


def redirect(exit_: p.Exit, to: Callable[[int], int]) -> p.Exit:
    """The exit with each of its targets passed through `to`."""
    if all(to(target) == target for target in targets(exit_)):
        return exit_
    match exit_:
        case p.Jump():
            return p.Jump(to(exit_.to))
        case p.Branch():
            return p.Branch(exit_.condition, to(exit_.then), to(exit_.otherwise))
        case p.Call():
            return p.Call(to(exit_.entry), exit_.link, to(exit_.then))
        case p.Chance() | p.Draw():
            return attrs.evolve(exit_, then=to(exit_.then))
        case p.Decision():
            options = tuple(attrs.evolve(option, then=to(option.then)) for option in exit_.options)
            decline = exit_.decline and attrs.evolve(exit_.decline, then=to(exit_.decline.then))
            return attrs.evolve(exit_, options=options, decline=decline, nothing=to(exit_.nothing))
    return exit_


def successors(exits: Mapping[int, p.Exit]) -> dict[int, Iterable[int]]:
    """The blocks that can run right after each. A return can go back to any of its callers."""
    ways_back: dict[c.Slot, list[int]] = {}
    for exit_ in exits.values():
        if isinstance(exit_, p.Call):
            ways_back.setdefault(exit_.link, []).append(exit_.then)

    def after(exit_: p.Exit) -> list[int]:
        if isinstance(exit_, p.Return):
            return ways_back[exit_.link]
        return [exit_.entry] if isinstance(exit_, p.Call) else targets(exit_)

    return {number: list(dict.fromkeys(after(exit_))) for number, exit_ in exits.items()}


def exit_parts(exit_: p.Exit) -> tuple[object, ...]:
    """The expressions and clauses that an exit evaluates."""
    if isinstance(exit_, p.Decision):
        heads = tuple((x.clauses, tuple(shown.value for shown in x.shown)) for x in exit_.options)
        return exit_.player, exit_.ask_anyway, heads
    return tuple(walk.children(exit_))
