"""Refuses rules that could keep an engine busy for very long between two decisions.

Loops of statements count their passes as they run. An expression cannot, so each range and each
choice of several is tested for its length, and the worst case of the whole is worked out here.
"""

from __future__ import annotations

import math

import attrs

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make, walk
from rulespec_compiler.core import program as p
from rulespec_compiler.diagnostics import Span, error

MOST_ITEMS = 100_000
"""In a range that is gone through, and of the ways to make one choice of several."""
MOST_STEPS = 10**9
"""To work out one value, or to list the moves of one action, at the worst that the types allow."""

_UNTIL_FOUND = 10
"""What a long choice counts for where only suggestions are tried, or the first that fits."""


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


def _ways(items: int, pick: c.PickSet) -> int:
    ways = 0
    for size in range(
        max(0, make.bounds(pick.least)[0]), min(items, make.bounds(pick.most)[1]) + 1
    ):
        ways += math.comb(items, size)
        if ways > MOST_ITEMS:
            break
    return ways


def is_listable(pick: c.PickSet) -> c.Expr:
    """Yes, or a fault if there are too many ways to make the choice."""
    sizes = range(min(make.many(pick.source).most, MOST_ITEMS) + 1)
    too_many = next((size for size in sizes if _ways(size, pick) > MOST_ITEMS), None)
    if too_many is None:
        return make.YES
    message = f"There are more than {MOST_ITEMS:,} ways to make this choice, too many to list."
    fault = c.Fault("too-large", pick.reason.span, message, "Put it in an action `, in steps`.")
    fits = make.compare("<", make.count(pick.source), make.number(too_many))
    return make.checked(fits, make.YES, fault)


class _Costs:
    def __init__(self) -> None:
        self.known: dict[object, int] = {}

    def of(self, node: object) -> int:
        if node not in self.known:
            self.known[node] = self._work_out(node)
        return self.known[node]

    def _work_out(self, node: object) -> int:
        match node:
            case c.Collect():
                cost = self.of(node.value)
                for loop in reversed(node.loops):
                    test = self.of(loop.where) if loop.where else 0
                    cost = self.of(loop.source) + make.many(loop.source).most * (test + cost)
                return cost
            case c.Exists():
                return self.of_head(node.clauses, stops=True)
            case c.Fail():
                return 1
        called = self.of(node.function.body) if isinstance(node, c.Apply) else 0
        return 1 + called + sum(map(self.of, walk.children(node)))

    def of_head(self, clauses: tuple[c.Clause, ...], stops: bool = False) -> int:
        cost = 1
        for clause in reversed(clauses):
            ways = 1
            if isinstance(clause, c.Pick):
                ways = make.many(clause.suggested or clause.source).most
            elif isinstance(clause, c.PickSet):
                ways = min(_ways(make.many(clause.source).most, clause), MOST_ITEMS)
            ways = _UNTIL_FOUND if stops and ways >= MOST_ITEMS else ways
            cost = self.of(clause) + ways * cost
        return cost


def refuse_slow(program: p.Program) -> None:
    costs = _Costs()
    found: list[tuple[int, Span]] = [(costs.of(x), x.claim.span) for x in program.claims]
    found += [(costs.of(made.body), define.span) for define, made in program.values]
    winner = program.rules.winner or program.rules
    found += [
        (costs.of(x), winner.span)
        for x in (program.winners, program.score and program.score.body)
        if x
    ]
    for number in program.blocks:
        block = program.block(number)
        span = (block.routine or program.rules).span
        found += [(costs.of(step), span) for step in (*block.operations, block.exit)]
        if isinstance(block.exit, p.Decision):
            found += [(costs.of_head(x.clauses), x.span) for x in block.exit.options]
    for cost, span in found:
        if cost > MOST_STEPS:
            message = f"Something here could take more than {MOST_STEPS:,} steps to work out."
            fix = "Narrow its ranges, keep a running total on a `track`, or ask `, in steps`."
            raise error("too-large", span, message, fix)
