"""Turns drafted blocks into the graph: drops what cannot be reached, and joins straight runs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make, walk
from rulespec_compiler.core import program as p
from rulespec_compiler.core.exits import exit_parts, redirect, successors, targets
from rulespec_compiler.graph.builder import Draft
from rulespec_compiler.graph.reach import reachable

Drafts = dict[int, Draft]


def _reachable(drafts: Drafts, roots: Iterable[int]) -> Drafts:
    found = reachable(roots, lambda number: targets(drafts[number].exit))
    return {number: drafts[number] for number in sorted(found)}


def _straighten(drafts: Drafts, roots: list[int]) -> Drafts:
    def skip(number: int) -> int:
        passed = set()
        while not drafts[number].operations and isinstance(jump := drafts[number].exit, p.Jump):
            if number in passed:
                break
            passed.add(number)
            number = jump.to
        return number

    for draft in _reachable(drafts, roots).values():
        draft.exit = redirect(draft.exit, skip)
    drafts = _reachable(drafts, roots)
    ways_in = Counter([*roots, *(to for draft in drafts.values() for to in targets(draft.exit))])
    for number, draft in drafts.items():
        while isinstance(draft.exit, p.Jump) and ways_in[draft.exit.to] == 1 and ways_in[number]:
            following = drafts[draft.exit.to]
            if following is draft or any(isinstance(x, p.Conceal) for x in draft.operations[-1:]):
                break
            ways_in[draft.exit.to] = 0
            draft.operations, draft.exit = draft.operations + following.operations, following.exit
    return _reachable(drafts, roots)


def blocks(drafts: Drafts, roots: list[int], secrets: frozenset[int]) -> dict[int, p.Block]:
    """`secrets` are the cards that a local must not go on naming once nothing will read it."""
    drafts = _straighten(drafts, roots)
    if secrets:
        exits = {number: draft.exit for number, draft in drafts.items()}
        _forget_dead_cards(drafts, successors(exits), secrets)
    return {
        number: p.Block(tuple(draft.operations), draft.exit, draft.routine)
        for number, draft in drafts.items()
    }


def _written_by(exit_: p.Exit) -> list[c.Slot]:
    if isinstance(exit_, p.Decision):
        return [shown.slot for option in exit_.options for shown in option.shown if shown.slot]
    return [slot for slot, _ in exit_.picks] if isinstance(exit_, p.Chance) else []


def _forget_dead_cards(
    drafts: Drafts, following: Mapping[int, Iterable[int]], secrets: frozenset[int]
) -> None:
    """Clears such locals at each decision, so that a sample cannot tell what they held."""

    def own(slots: Iterable[c.Slot]) -> set[c.Slot]:
        return {x for x in slots if x.is_local and not secrets.isdisjoint(make.ids(make.load(x)))}

    def read(node: object) -> set[c.Slot]:
        return own(part.slot for part in walk.walk(node) if isinstance(part, c.Load))

    stored = {
        number: own(x.slot for x in draft.operations if isinstance(x, p.Store))
        for number, draft in drafts.items()
    }
    chosen = {number: own(_written_by(draft.exit)) for number, draft in drafts.items()}
    asked = {number: read(exit_parts(draft.exit)) for number, draft in drafts.items()}
    needed: dict[int, set[c.Slot]] = {}
    for number, draft in drafts.items():
        needed[number] = set()
        for operation in reversed(draft.operations):
            needed[number] -= {operation.slot} if isinstance(operation, p.Store) else set()
            needed[number] |= read(operation)

    def live_before(number: int, after: set[c.Slot]) -> set[c.Slot]:
        return needed[number] | ((asked[number] | (after - chosen[number])) - stored[number])

    preceding: dict[int, list[int]] = {number: [] for number in following}
    for number, nexts in following.items():
        for one in nexts:
            preceding[one].append(number)
    live = _spread(following, preceding, live_before)
    decisions = {number for number, draft in drafts.items() if isinstance(draft.exit, p.Decision)}

    def kept(number: int) -> set[c.Slot]:
        return asked[number] | (live[number] - chosen[number])

    def dirty_after(number: int, before: set[c.Slot]) -> set[c.Slot]:
        dirty = before | stored[number]
        return (dirty & kept(number) if number in decisions else dirty) | chosen[number]

    dirty = _spread(preceding, following, dirty_after)
    order = {slot: at for at, slot in enumerate(x for n in drafts for x in _slots_set(drafts[n]))}
    for number in decisions:
        for slot in sorted((dirty[number] | stored[number]) - kept(number), key=order.__getitem__):
            drafts[number].operations.append(p.Store(slot, c.Const(slot.start, type=slot.type)))


def _slots_set(draft: Draft) -> list[c.Slot]:
    return [x.slot for x in draft.operations if isinstance(x, p.Store)] + _written_by(draft.exit)


def _spread(
    sources: Mapping[int, Iterable[int]],
    sinks: Mapping[int, Iterable[int]],
    through: Callable[[int, set[c.Slot]], set[c.Slot]],
) -> dict[int, set[c.Slot]]:
    """What reaches each block from its sources, when each block passes on `through` of that."""
    reaching: dict[int, set[c.Slot]] = {number: set() for number in sources}
    waiting = dict.fromkeys(sources)
    while waiting:
        number, _ = waiting.popitem()
        passed = through(number, reaching[number])
        for sink in sinks[number]:
            if not passed <= reaching[sink]:
                reaching[sink] |= passed
                waiting[sink] = None
    return reaching
