"""Tells an action's head from its effects.

The head is the `choose`, `require` and `pay` lines before the first effect, with the `let` lines
among them. It goes on into a rule that is called there and has a head of its own.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import statements as s
from rulespec_compiler.model import types, walk
from rulespec_compiler.model.rules import Routine
from rulespec_compiler.model.world import World

Callers = tuple[Routine, ...]


def is_condition(line: s.Statement) -> bool:
    """Whether the line decides if a move is legal, and so can only stand in a head."""
    return isinstance(line, s.Require) or (isinstance(line, s.Move) and line.pay)


def pile_of(node: e.Expr, world: World) -> e.Expr | None:
    """The place, if the expression reads the cards of one that may lie face down."""
    if isinstance(node, e.Convert) and node.how in ("contents", "only"):
        place = node.operand.type
        if isinstance(place, types.Place) and world.cards_in(place.ids):
            families = world.families_of(place.ids)
            if any(family.visibility == "face down" for family in families):
                return node.operand
    return None


def takes_chance(node: e.Expr, world: World) -> bool:
    """Whether working it out is an event: a random pick, or a look at the end of a pile."""
    return any(
        isinstance(inner, e.Random) or (isinstance(inner, e.EndOf) and pile_of(inner.items, world))
        for inner in walk.walk(node)
    )


def split(block: s.Block, world: World, callers: Callers = ()) -> tuple[s.Block, s.Block]:
    """The head of an action, a menu or a rule, and the lines after it."""
    return _split(block, 0, world, callers)


def split_choice(block: s.Block, world: World) -> tuple[s.Block, s.Block]:
    """The same for a block that starts with a `choose` that is a decision of its own."""
    return _split(block, 1, world, ())


def _split(block: s.Block, length: int, world: World, callers: Callers) -> tuple[s.Block, s.Block]:
    for index in range(length, len(block)):
        line = block[index]
        if isinstance(line, s.Remark):
            continue
        if isinstance(line, s.Let) and not takes_chance(line.value, world):
            continue
        if is_condition(line) or (
            isinstance(line, s.Choose) and not line.player and not line.if_possible
        ):
            length = index + 1
            continue
        callee = _plain_callee(line)
        if callee is None or callee in callers:
            break
        head, rest = split(callee.body, world, (*callers, callee))
        if head:
            length = index + 1
        if not head or not all(isinstance(after, s.Remark) for after in rest):
            break
    return block[:length], block[length:]


def _plain_callee(line: s.Statement) -> Routine | None:
    if not isinstance(line, s.Do) or line.call is None or line.call.routine.role != "rule":
        return None
    return (
        None if line.player or line.guard or line.repetition or line.waivers else line.call.routine
    )


def lines(head: s.Block, world: World, callers: Callers = ()) -> Iterator[s.Statement]:
    """The lines of a head, with those of the rules that it goes on into."""
    for line in head:
        if isinstance(line, s.Do) and line.call:
            inside = (*callers, line.call.routine)
            yield from lines(split(line.call.routine.body, world, inside)[0], world, inside)
        else:
            yield line


def choices(routine: Routine, world: World) -> list[s.Choose]:
    """The choices that make up one move of an action."""
    head, _ = split(routine.body, world)
    return [line for line in lines(head, world) if isinstance(line, s.Choose)]


def block_names(line: s.Line) -> list[str]:
    """The names by which `end` and `after each` know the line, or one pass of it."""
    names = [line.name] if line.name and not isinstance(line, s.Let | s.Choose | s.Require) else []
    if isinstance(line, s.Repeat) and line.counter:
        names.append(line.counter.what.name)
    return [*names, "turn"] if isinstance(line, s.TakeTurns) else names
