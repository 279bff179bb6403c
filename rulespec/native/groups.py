"""Picks at the end of a head whose moves are counted, and found by number, without being listed.

A group is one pick from a range or of several items, or else picks from masks that do not depend
on each other. Its words in an entry of the listing say what each pick can be.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import attrs

from rulespec.native import algorithms, lists, sequences, sieves
from rulespec.native.expressions import Value, Writer, is_list
from rulespec.native.ir import Operand
from rulespec.native.sequences import Mask, Row
from rulespec_compiler.core import expressions as core
from rulespec_compiler.core.program import Option
from rulespec_compiler.model import types

MOST_TO_COMBINE = 40
MOST_COMBINED = 12
"""To take more than these of more than those, there could be more ways than a word can count."""
MOST_FACTORS = 4


@attrs.frozen
class Factor:
    """A pick, with all that follows it up to the next one as one condition."""

    pick: core.Pick | core.PickSet
    where: core.Expr | None
    window: range | None

    @property
    def words(self) -> int:
        mask = sequences.width_of(self.window or range(0)) // 64
        return mask + isinstance(self.pick, core.PickSet)

    @property
    def is_mask(self) -> bool:
        return isinstance(self.pick, core.Pick) and self.window is not None

    def write(self, w: Writer, words: Operand) -> Operand:
        b, pick = w.b, self.pick
        if self.window is None:
            assert isinstance(pick.source, core.Range)
            first, count = lists.span(w, pick.source)
            b.store(words, 0, first)
            return count
        items = sieves.keep(w, pick.temp, self.where, lists.mask(w, pick.source, self.window))
        b.store(words, 0, items.bits, items.type)
        count = sequences.count(b, items)
        if isinstance(pick, core.Pick):
            return count
        least, most = w.number(pick.least), w.number(pick.most)
        b.store(words, 1, least)
        return w.kernel(algorithms.count_subsets, w.game, count, least, most)

    def items(self, w: Writer, words: Operand) -> Mask:
        assert self.window is not None
        return Mask(w.b.load(words, 0, Mask(0, self.window).type), self.window)

    def member(self, w: Writer, words: Operand, k: Operand) -> Value:
        b = w.b
        if self.window is None:
            return b.add(b.load(words), k)
        items = self.items(w, words)
        if self.is_mask:
            return sequences.item_at(w, items, k)
        out, least, count = w.buffer(items.most), b.load(words, 1), sequences.count(b, items)
        parts = items.bits, count, items.window.start, least, k, out
        return Row(out, w.kernel(algorithms.nth_subset, w.game, *parts), items.most)


@attrs.frozen
class Group:
    """`before` are the clauses that are looped over as usual. Without `factors` it is one move."""

    before: tuple[core.Clause, ...]
    factors: tuple[Factor, ...]

    @property
    def words(self) -> int:
        return sum(factor.words for factor in self.factors)

    def _parts(self, w: Writer, words: Operand) -> list[tuple[Factor, Operand]]:
        starts = itertools.accumulate((factor.words for factor in self.factors), initial=0)
        return [(one, w.b.offset(words, at)) for one, at in zip(self.factors, starts, strict=False)]

    def write(self, w: Writer, words: Operand) -> Operand:
        """Gives the number of moves."""
        b = w.b
        count: Operand = 1
        for factor, own in self._parts(w, words):
            product = b.cell(0)
            with b.when(b.compare("ne", count, 0)):
                product.set(b.op("mul", count, factor.write(w, own)))
            count = product.get()
        return count

    def members(self, w: Writer, words: Operand, k: Operand) -> dict[core.Expr, Value]:
        """What each pick is in the k-th move."""
        b, parts = w.b, self._parts(w, words)
        found: dict[core.Expr, Value] = {}
        for factor, own in reversed(parts[1:]):
            count = sequences.count(b, factor.items(w, own))
            found[factor.pick.temp] = factor.member(w, own, b.op("urem", k, count))
            k = b.op("udiv", k, count)
        for factor, own in parts[:1]:
            found[factor.pick.temp] = factor.member(w, own, k)
        return found


def group_of(w: Writer, option: Option) -> Group:
    for clause in option.clauses:
        if isinstance(clause, core.Bind) and is_list(clause.value):
            w.windows[clause.temp] = lists.window(w, clause.value)
    group, clauses = Group(option.clauses, ()), option.clauses
    for at, pick in reversed(list(enumerate(clauses))):
        if not isinstance(pick, core.Pick | core.PickSet):
            continue
        rest = group.before[at + 1 :]
        factor = _factor(w, pick, rest)
        if factor is None or len(group.factors) == MOST_FACTORS:
            break
        factors = (factor, *group.factors)
        own = {pick.temp, *(one.temp for one in rest if isinstance(one, core.Bind))}
        later = [*clauses[len(group.before) :], *(one.value for one in option.shown)]
        if any(w.facts[part].free & own for part in later if part is not pick.temp):
            break
        if group.factors and not all(one.is_mask for one in factors):
            break
        group = Group(clauses[:at], factors)
    return group


def _factor(
    w: Writer, pick: core.Pick | core.PickSet, rest: Sequence[core.Clause]
) -> Factor | None:
    window = lists.window(w, pick.source)
    if isinstance(pick, core.PickSet):
        is_plain = window is not None and not rest and _can_combine(w, pick, window)
        return Factor(pick, None, window) if is_plain else None
    if pick.suggested or (window is None and (rest or not isinstance(pick.source, core.Range))):
        return None
    return Factor(pick, _condition(rest), window)


def _can_combine(w: Writer, pick: core.PickSet, window: range) -> bool:
    held, twins = pick.source.type, w.unit.program.twins
    assert isinstance(held, types.Many)
    cards = [one for one in window if one in w.layout.world.cards]
    if isinstance(held.item, types.Thing) and any(twins[card] != card for card in cards):
        return False
    is_few = isinstance(pick.most.type, types.Number) and pick.most.type.high <= MOST_COMBINED
    return len(window) <= (64 if is_few else MOST_TO_COMBINE)


def _condition(clauses: Sequence[core.Clause]) -> core.Expr | None:
    where: core.Expr | None = None
    for clause in reversed(clauses):
        if isinstance(clause, core.Test):
            both = (clause.condition, where) if where else (clause.condition,)
            where = core.Logic("and", both, type=types.TRUTH)
        elif isinstance(clause, core.Bind):
            body = where or core.Const(1, type=types.TRUTH)
            where = core.Let(clause.temp, clause.value, body, type=types.TRUTH)
    return where
