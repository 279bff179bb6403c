"""Lowers the test of a `pay`: together with a head's earlier costs, it must be there and fit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make
from rulespec_compiler.graph import amounts, contents, copies, definitions, values
from rulespec_compiler.graph.context import Counts, Env
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import statements as s
from rulespec_compiler.model import types


class Cost(NamedTuple):
    line: s.Move
    env: Env

    @property
    def applies(self) -> c.Expr:
        return definitions.applies(self.line, self.env)

    @property
    def pieces(self) -> Counts:
        what, sorts = self.line.what, frozenset(self.env.world.sorts)
        if isinstance(what.type, types.Thing) and what.type.ids <= sorts:
            what = e.Convert("amount", what, type=types.Amount(what.type.ids), span=what.span)
        return amounts.lower(what, self.env)

    @property
    def cards(self) -> c.Expr | None:
        if isinstance(self.line.what.type, types.Amount):
            return None
        what = values.needed(self.line.what, self.env)
        if make.ids(what).isdisjoint(self.env.world.cards):
            return None
        return what if isinstance(what.type, types.Many) else make.list_of([what])

    @property
    def size(self) -> c.Expr:
        cards = self.cards
        return make.total([*self.pieces.values(), *([make.count(cards)] if cards else [])])

    def leaves(self, place: c.Expr) -> c.Expr:
        return self._meets(self.line.source, place)

    def enters(self, place: c.Expr) -> c.Expr:
        return self._meets(self.line.destination, place)

    def _meets(self, end: e.Expr | None, place: c.Expr) -> c.Expr:
        assert end
        here = values.needed(end, self.env)
        if make.ids(here).isdisjoint(make.ids(place)):
            return make.NO
        return make.all_of([self.applies, make.compare("==", here, place)])


def can_pay(cost: Cost, earlier: Sequence[Cost]) -> c.Expr:
    line, env = cost
    assert line.source
    assert line.destination
    source, tests = values.needed(line.source, env), []
    rivals = [(one, due) for one in earlier if (due := one.leaves(source)) is not make.NO]
    for sort, count in cost.pieces.items():
        more = (_if(due, one.pieces.get(sort, amounts.ZERO)) for one, due in rivals)
        has = contents.pieces(source, make.thing(sort), env.world)
        tests.append(make.compare(">=", has, make.total([count, *more])))
    if cards := cost.cards:
        tests.append(_has_cards(cost, cards, source, rivals))
    destination = values.needed(line.destination, env)
    if any(family.holds for family in env.world.families_of(make.ids(destination))):
        tests.append(make.let(destination, lambda place: _has_room(cost, place, earlier)))
    return make.all_of(tests)


def _if(condition: c.Expr, count: c.Expr) -> c.Expr:
    return make.if_(condition, count, amounts.ZERO)


def _has_cards(
    cost: Cost, cards: c.Expr, source: c.Expr, rivals: Sequence[tuple[Cost, c.Expr]]
) -> c.Expr:
    """Whether the source has these cards, besides those that earlier costs take from it."""
    owed, world = cards, cost.env.world
    for one, is_due in rivals:
        if more := one.cards:
            owed = make.concatenate(owed, make.if_(is_due, more, make.things(())))
    if owed is cards and not copies.may_differ(cost.line, cards, world):
        there = make.each(cards, lambda x: make.compare("==", contents.location(x, world), source))
        return make.fold("all", there)

    def has(wanted: c.Expr) -> c.Expr:
        found = copies.found_in(source, wanted, cost.env.context)
        return make.compare("==", make.count(found), make.count(wanted))

    return make.let(owed, has)


def _has_room(cost: Cost, place: c.Expr, earlier: Sequence[Cost]) -> c.Expr:
    """Costs are paid in order, so an earlier one may fill the place or make room in it."""
    limit, there = contents.capacity(place, cost.env.context), contents.count(place, cost.env.world)
    assert limit
    there = make.total([there, *(_if(one.enters(place), one.size) for one in earlier)])
    gone = make.total([_if(one.leaves(place), one.size) for one in earlier])
    room = amounts.subtract(limit, amounts.subtract(there, gone))
    return make.any_of([cost.leaves(place), make.compare("<=", cost.size, room)])
