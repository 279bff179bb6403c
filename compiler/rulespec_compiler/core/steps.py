"""Counts work in steps, so that a game which asks for too much is refused alike on any machine.

A step is one node of an expression, or about as much work on a list. A small loop counts for all
the passes that it can make. Any other counts for one, and the engine adds those that it does make.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make, walk
from rulespec_compiler.core import program as p
from rulespec_compiler.diagnostics import Span
from rulespec_compiler.model import types

MOST_STEPS = 50_000_000
"""Between two decisions, to list the moves of one, or to work out one value."""
MOST_MOVES = 100_000
"""That are listed for one decision."""

TOO_MUCH_WORK = "too-much-work"

PASS = 3
"""To go round a loop."""
SMALL_LOOP = 500

_CALL = 8
"""For what the interpreter leaves to a function."""
_LOGGED = 60
_RECORDED = 400
"""For each change that goes into the log, and each outcome of chance that goes into the record."""


def too_much_work(span: Span) -> c.Fault:
    message = f"This takes more than {MOST_STEPS:,} steps of work without asking any player."
    fix = (
        "Check that its loops can end. Narrow its ranges, keep a running total on a `track`, "
        "or ask `, in steps`."
    )
    return c.Fault(TOO_MUCH_WORK, span, message, fix)


def too_many_moves(decision: p.Decision) -> c.Fault:
    message = f"This decision has more than {MOST_MOVES:,} moves, too many to list."
    fix = "Put its choices in an action `, in steps`, or narrow them with `, suggesting`."
    return c.Fault("too-large", decision.line.span, message, fix)


def ways_to_pick(items: int, pick: c.PickSet) -> int:
    """Counting stops once they are too many to list."""
    ways = 0
    for size in range(
        max(0, make.bounds(pick.least)[0]), min(items, make.bounds(pick.most)[1]) + 1
    ):
        ways += math.comb(items, size)
        if ways > MOST_MOVES:
            break
    return ways


def most_moves(decision: p.Decision, suggested: bool) -> int:
    """How many moves the types allow."""

    def ways(clause: c.Clause) -> int:
        if isinstance(clause, c.Pick):
            return make.many((suggested and clause.suggested) or clause.source).most
        if isinstance(clause, c.PickSet):
            return ways_to_pick(make.many(clause.source).most, clause)
        return 1

    return sum(math.prod(map(ways, option.clauses)) for option in decision.options)


class Steps:
    """`cards` is how many the game has."""

    def __init__(self, cards: int) -> None:
        self._cards = cards
        self._known: dict[object, int] = {}

    def of_all(self, nodes: Iterable[object]) -> int:
        return sum(map(self.of, nodes))

    def of(self, node: object) -> int:
        """Of an expression, a clause, an operation or a tuple of them."""
        if isinstance(node, c.Const | c.Temp | c.Fault):
            return 1
        if node not in self._known:
            if isinstance(node, c.Collect):
                steps = self.of_loops(node.loops, self.of(node.value))
            elif isinstance(node, c.Exists):
                steps = self.of_loops(node.clauses, 1)
            else:
                steps = self._own(node) + sum(map(self.of, walk.children(node)))
            self._known[node] = steps
        return self._known[node]

    def of_loops(self, stages: Sequence[object], body: int) -> int:
        """Of the loops or clauses, each inside the one before, with the innermost's body."""
        for stage in reversed(stages):
            if isinstance(stage, c.Loop) and stage.where:
                body += self.of(stage.where)
            if isinstance(stage, c.Loop | c.Pick):
                whole = make.many(stage.source).most * (PASS + body)
                body = whole if whole <= SMALL_LOOP else body
            body += self.of(stage.source if isinstance(stage, c.Loop) else stage)
        return body

    def _own(self, node: object) -> int:
        match node:
            case c.Apply():
                return _CALL + self.of(node.function.body)
            case c.Total(function="count", items=c.Load()) | c.Item(items=c.Load()):
                return -_length(node.items)  # The list is not written out.
            case c.Total(function="count") | c.EndOf() | c.Item() | c.Contains() if isinstance(
                node.items, c.Cards
            ):
                return _CALL - _length(node.items) + self._cards // 32
            case c.Total(items=c.Collect()) | c.Contains(items=c.Const() | c.Range()):
                return 1
            case c.Total(function="count" | "min" | "max", items=c.Range()):
                return 1
            case c.Total() | c.Contains() | c.Position() | c.Take():
                return _CALL + _length(node.items)
            case c.Sorted():
                return _CALL + _length(node.items) * (_CALL + self.of(node.key))
            case c.Distinct() | p.Reveal():
                return _CALL * (1 + _length(node.cards))
            case c.LongestLine():
                return _CALL * (1 + _length(node.cells))
            case c.Compare():
                return 1 + _length(node.left) + _length(node.right)
            case c.Cards() | c.Load() | c.Join():
                return 1 + _length(node)
            case p.Store():
                width = node.slot.type.most if isinstance(node.slot.type, types.Many) else 0
                return (_LOGGED if node.slot.track else 1) + width
            case p.MovePieces() | p.Enter() | p.Tell():
                return _LOGGED
            case p.MoveCards():
                return _LOGGED * (1 + _length(node.cards)) + self._cards // _CALL
            case p.Shuffle() | p.Conceal():
                return _CALL * (1 + self._cards)
            case p.SwapCards() | p.Draw() | p.Chance():
                return _RECORDED + self._cards // _CALL
        return 1


def _length(items: c.Expr) -> int:
    """The most items of a list that is written out."""
    return min(items.type.most, MOST_MOVES) if isinstance(items.type, types.Many) else 0
