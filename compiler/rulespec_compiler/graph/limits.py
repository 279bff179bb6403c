"""Keeps rules from holding an engine for very long between two decisions.

A range and a choice of several are tested for their length. Work is counted as it is done: each
engine counts the passes of an expression's loops, and a `Spend` counts the lines around them.
"""

from __future__ import annotations

import functools
from collections.abc import Mapping

import attrs

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make
from rulespec_compiler.core import program as p
from rulespec_compiler.core.exits import exit_parts
from rulespec_compiler.core.steps import (
    MOST_STEPS,
    Steps,
    most_moves,
    too_many_moves,
    too_much_work,
    ways_to_pick,
)
from rulespec_compiler.diagnostics import Span, error
from rulespec_compiler.graph.builder import Draft, Stretch

MOST_ITEMS = 100_000
"""In a range that is gone through, and of the ways to make one choice of several."""

_MOST_COUNTED = 2**62
"""Native code numbers a decision's moves without listing them, in one word."""
_SHORT_PASS = MOST_STEPS // p.MOST_TICKS
_SHORT_PROCEDURE = 2_000
_SHORT_LOOP = 20_000


def walkable(items: c.Expr, span: Span) -> c.Expr:
    """The list, with a test if it is a range that can be too long to go through."""
    if not isinstance(items, c.Range) or make.many(items).most <= MOST_ITEMS:
        return items
    message = f"`{span.text}` has more than {MOST_ITEMS:,} numbers, too many to go through."
    fault = c.Fault("too-large", span, message, "Narrow it. A choice can be `, suggesting` a few.")

    def test(high: c.Expr) -> c.Expr:
        length = make.arithmetic("-", high, items.low, fault)
        return make.checked(make.compare("<", length, make.number(MOST_ITEMS)), high, fault)

    type_ = attrs.evolve(make.many(items), most=MOST_ITEMS)
    return c.Range(items.low, make.let(items.high, test), type=type_)


def is_listable(pick: c.PickSet) -> c.Expr:
    """Yes, or a fault if there are too many ways to make the choice."""
    sizes = range(min(make.many(pick.source).most, MOST_ITEMS) + 1)
    too_many = next((size for size in sizes if ways_to_pick(size, pick) > MOST_ITEMS), None)
    if too_many is None:
        return make.YES
    message = f"There are more than {MOST_ITEMS:,} ways to make this choice, too many to list."
    fault = c.Fault("too-large", pick.reason.span, message, "Put it in an action `, in steps`.")
    fits = make.compare("<", make.count(pick.source), make.number(too_many))
    return make.checked(fits, make.YES, fault)


def count_work(drafts: Mapping[int, Draft], steps: Steps) -> None:
    """Puts a `Spend` at the start of each stretch that is too long to be overlooked.

    It pays for all the stretch's blocks, run or not, except the costly ones, which pay for
    themselves. A short procedure is paid for by those that call it.
    """
    blocks: dict[Stretch, list[Draft]] = {}
    for draft in drafts.values():
        if draft.stretch:
            blocks.setdefault(draft.stretch, []).append(draft)
    called = {draft.exit.entry for draft in drafts.values() if isinstance(draft.exit, p.Call)}
    begun: set[Stretch] = set()

    @functools.cache
    def left_to_pay(stretch: Stretch) -> int:
        if stretch in begun:
            return _SHORT_PROCEDURE  # It may come round to itself, so this call pays.
        begun.add(stretch)
        total = 0
        for draft in blocks[stretch]:
            exit_ = draft.exit
            own = steps.of_all(draft.operations)
            own += steps.of(exit_parts(exit_) if isinstance(exit_, p.Decision) else exit_)
            if isinstance(exit_, p.Call) and (callee := drafts[exit_.entry].stretch):
                own += left_to_pay(callee)
            if own > _SHORT_PROCEDURE or draft.times * own > _SHORT_LOOP:
                draft.operations.insert(0, p.Spend(own, stretch.fault))
            else:
                total += draft.times * own
        if total <= (_SHORT_PROCEDURE if stretch.start in called else _SHORT_PASS):
            return total
        drafts[stretch.start].operations.insert(0, p.Spend(total, stretch.fault))
        return 0

    for stretch in blocks:
        left_to_pay(stretch)


def refuse_slow(program: p.Program, steps: Steps) -> None:
    """Refuses what is too much work even if no loop in it goes round twice."""
    winner = program.rules.winner or program.rules
    found: list[tuple[object, Span]] = [(one.condition, one.claim.span) for one in program.claims]
    found += [(made.body, define.span) for define, made in program.values]
    found += [(program.winners, winner.span)]
    found += [(program.score.body, winner.span)] if program.score else []
    for block in program.blocks.values():
        span = (block.routine or program.rules).span
        found += [(part, span) for part in (*block.operations, exit_parts(block.exit))]
        if isinstance(block.exit, p.Decision) and most_moves(block.exit, True) > _MOST_COUNTED:
            fault = too_many_moves(block.exit)
            raise error(fault.code, fault.span, fault.message, fault.fix)
    for part, span in found:
        if steps.of(part) > MOST_STEPS:
            fault = too_much_work(span)
            raise error(fault.code, span, fault.message, fault.fix)
