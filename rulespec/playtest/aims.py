"""Judges an `aim`: its condition and a playtest's figures in, met, missed or undecided out.

Each measure stands for its whole interval. An aim is met if it holds for all values in them, and
missed if it holds for none. Several measures in one aim share the 5% chance of being wrong.
"""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any

import attrs

from rulespec.playtest import intervals
from rulespec.playtest.figures import Figures
from rulespec.playtest.intervals import ALPHA, Estimate
from rulespec_compiler.diagnostics import RulesError, error
from rulespec_compiler.model import constants, types, walk
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model.rules import Claim, Rules

MET, MISSED, UNDECIDED = "met", "missed", "undecided"
FEWEST_GAMES = 5
MOST_CUT_OFF = 0.05
"""With a larger share of games cut off, those that finished say too little about the game."""

Span = tuple[float, float]
ANYTHING = (-math.inf, math.inf)
_OPERATORS = {**constants.ARITHMETIC, "/": operator.truediv}


@attrs.frozen
class Verdict:
    """`bots` has a name for each seat."""

    claim: Claim
    result: str
    bots: Sequence[str]
    measures: dict[str, Estimate] = attrs.Factory(dict)
    note: str = ""

    def data(self) -> dict[str, Any]:
        return {
            "title": self.claim.name,
            "result": self.result,
            "bots": list(self.bots),
            "measures": {name: one.data() for name, one in self.measures.items()},
            "note": self.note,
        }


def aims_of(rules: Rules) -> list[Claim]:
    """Raises `RulesError` for one that no playtest could judge."""
    aims = [claim for claim in rules.claims if claim.strength == "aim"]
    for aim in aims:
        _Reader(rules, dict.fromkeys(_measures(aim), ANYTHING)).holds(aim.condition)
    return aims


def _measures(aim: Claim) -> list[e.Expr]:
    return [
        node
        for node in walk.walk(aim.condition)
        if (isinstance(node, e.Word) and node.word in ("win_rate", "seat_advantage"))
        or (isinstance(node, e.Total) and node.function == "mean")
    ]


def _is_seat_advantage(node: e.Expr) -> bool:
    return isinstance(node, e.Word) and node.word == "seat_advantage"


def averages_random_play(rules: Rules) -> bool:
    """Whether an aim that random bots are judged by has a `mean`, which only a study works out."""
    aims = (x for x in rules.claims if x.strength == "aim" and x.bots in (None, "random"))
    return any(isinstance(node, e.Total) for aim in aims for node in _measures(aim))


def judge(aim: Claim, figures: Figures) -> Verdict:
    nodes = _measures(aim)
    alpha = ALPHA / max(len({node.span.text for node in nodes}), 1)
    found = {node: _estimate(node, figures, alpha) for node in nodes}
    spans = {node: (one.low, one.high) for node, one in found.items()}
    holds = _Reader(figures.program.rules, spans).holds(aim.condition)
    note = "" if holds is not None else "More games may decide it."
    if figures.games - figures.finished > MOST_CUT_OFF * figures.games:
        holds, note = None, "Too many games were cut off."
    elif len(set(figures.setup.bots)) > 1 and any(map(_is_seat_advantage, nodes)):
        holds, note = None, "It needs the same bot in every seat."
    elif any(one.games < FEWEST_GAMES for one in found.values()):
        holds, note = None, "Too few games have a value for it."
    result = UNDECIDED if holds is None else MET if holds else MISSED
    measures = {node.span.text: one for node, one in found.items()}
    return Verdict(aim, result, figures.setup.bots, measures, note)


def _estimate(node: e.Expr, figures: Figures, alpha: float) -> Estimate:
    if isinstance(node, e.Word):
        if node.word == "win_rate":
            return intervals.rate(figures.won, figures.finished, alpha)
        return figures.seat_advantage(alpha)
    means = [total for total, _ in figures.program.yardsticks.means]
    index = next(at for at, total in enumerate(means) if total is node)
    count, total, squares = figures.totals.moments(f"mean {index}")
    if means[index].items.type == types.TRUTH:
        return intervals.rate(total, count, alpha)
    return intervals.mean(count, total, squares, alpha)


def _all(truths: Iterable[bool | None]) -> bool | None:
    known = list(truths)
    return False if False in known else None if None in known else True


def _not(truth: bool | None) -> bool | None:
    return None if truth is None else not truth


def _below(left: Span, right: Span) -> bool | None:
    return True if left[1] < right[0] else False if left[0] >= right[1] else None


def _between(value: Span, low: Span, high: Span) -> bool | None:
    return _all([_not(_below(value, low)), _not(_below(high, value))])


@attrs.frozen
class _Reader:
    rules: Rules
    spans: dict[e.Expr, Span]

    def holds(self, node: e.Expr) -> bool | None:
        match node:
            case e.Logic("and", operands):
                return _all(map(self.holds, operands))
            case e.Logic("or", operands):
                return _not(_all(_not(self.holds(one)) for one in operands))
            case e.Not(operand):
                return _not(self.holds(operand))
            case e.IsIn(item, e.Range(low, high)):
                return _between(self.span(item), self.span(low), self.span(high))
            case e.Compare(order, one, other) if isinstance(one.type, types.Number):
                left, right = self.span(one), self.span(other)
                if order == "is":
                    return _between(left, right, right)
                below = _below(left, right) if order in ("<", ">=") else _below(right, left)
                return below if order in ("<", ">") else _not(below)
        return bool(self._constant(node))

    def span(self, node: e.Expr) -> Span:
        match node:
            case _ if node in self.spans:
                return self.spans[node]
            case e.Convert("fit", operand):
                return self.span(operand)
            case e.Negative(operand):
                low, high = self.span(operand)
                return -high, -low
            case e.Percent(percent, whole):
                return _combine("*", (percent / 100,) * 2, self.span(whole) if whole else (1, 1))
            case e.Arithmetic(name, left, right, None) if name in _OPERATORS:
                return _combine(name, self.span(left), self.span(right))
        value = self._constant(node)
        return (value, value) if isinstance(value, int) else ANYTHING

    def _constant(self, node: e.Expr) -> object:
        try:
            return constants.Evaluator(self.rules.world).value(node, {})
        except constants.NotConstant:
            raise _unfit(node) from None


def _unfit(node: e.Expr) -> RulesError:
    return error(
        "bad-aim",
        node.span,
        "A playtest cannot work this out over many games.",
        "Compare `win_rate`, `seat_advantage` or `mean(...)` with numbers and settings.",
    )


def _combine(name: str, left: Span, right: Span) -> Span:
    if name == "/" and right[0] <= 0 <= right[1]:
        return ANYTHING
    ends = list(itertools.starmap(_OPERATORS[name], itertools.product(left, right)))
    return ANYTHING if any(map(math.isnan, ends)) else (min(ends), max(ends))
