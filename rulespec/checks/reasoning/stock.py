"""Counts through the setup without playing it: how much lies in each place, as far as is certain.

A count that chance or a player decides becomes unknown, and nothing is claimed about it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any

import attrs

from rulespec.checks.reasoning.data import UNKNOWN, Data
from rulespec.checks.reasoning.study import Study, ids_in
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import statements as s
from rulespec_compiler.model import types
from rulespec_compiler.model.constants import Known
from rulespec_compiler.model.world import PlaceFamily

CARDS = 0
"""Stands in place of a sort for all the cards in a place."""
MOST_LINES = 5_000


@attrs.frozen
class Shortage:
    """The line takes `taken` in all, counting its earlier passes, from a place that `had` less."""

    line: s.Move | s.Deal
    place: int
    sort: int
    had: int
    taken: int


class Stock:
    """`unsure` are the families whose counts mean nothing any more."""

    def __init__(self, study: Study) -> None:
        self.study, self.world = study, study.world
        self.data = Data(study.world)
        self.counts = Counter(
            {(self.world.box, x): self.world.things[x].count for x in self.world.sorts}
        )
        self.where: dict[int, int | None] = dict.fromkeys(self.world.cards, self.world.box)
        self.counts[self.world.box, CARDS] = len(self.where)
        self.unsure: set[object] = set()
        self._taken: Counter[tuple[s.Move | s.Deal, int, int]] = Counter()
        self._had: dict[tuple[s.Move | s.Deal, int, int], int] = {}
        self._lines = 0
        if setup := study.rules.routines.get("setup"):
            self._block(setup.body, {})

    @property
    def shortages(self) -> list[Shortage]:
        """Only the first: after it the counts are below nothing."""
        short = (at for at, taken in self._taken.items() if taken > self._had[at] >= 0)
        return [Shortage(*at, self._had[at], self._taken[at]) for at in short][:1]

    def held(self, family: PlaceFamily) -> list[int] | None:
        """How many things lie in each place of a family when the setup ends."""
        places = list(family.places.values())
        totals = [sum(n for (at, _), n in self.counts.items() if at == place) for place in places]
        return None if family in self.unsure else totals

    def _give_up(self, node: object) -> None:
        lines = self.study.running(node)
        self.unsure |= self.study.changes(x for x in lines if not isinstance(x, s.Shuffle))

    def _block(self, block: s.Block, known: Known) -> None:
        for index, line in enumerate(block):
            may_leave = any(isinstance(one, s.End) for one in self.study.running(line))
            if may_leave or getattr(line, "if_possible", False) or self._lines > MOST_LINES:
                return self._give_up(block[index:])
            applies = self.data.get(line.guard, known) if line.guard else True
            how = line.repetition
            times = self.data.get(how.exactly, known) if how and how.exactly else 1
            is_open = (how and (how.until or not how.exactly)) or (
                isinstance(line, s.Repeat) and not how
            )
            if not applies:
                continue
            if applies is UNKNOWN or is_open or line.waivers or times not in range(MOST_LINES):
                self._give_up(line)
                continue
            for _ in range(times):
                self._lines += 1
                known = self._line(line, known)
        return None

    def _line(self, line: s.Statement, known: Known) -> Known:
        match line:
            case s.Let() if (value := self.data.get(line.value, known)) is not UNKNOWN:
                return {**known, line.variable: value}
            case s.Step() | s.Repeat():
                self._block(line.body, known)
            case s.ForEach() if (items := self._items(line.binding, known)) is not None:
                for item in items:
                    self._block(line.body, {**known, line.binding.variable: item})
            case s.Do(call=s.Call() as call) if not self.study.survey.re_enters(call.routine):
                given = zip(call.routine.parameters, call.arguments, strict=True)
                values = ((one, self.data.get(argument, known)) for one, argument in given)
                self._block(call.routine.body, {k: x for k, x in values if x is not UNKNOWN})
            case s.Move() | s.Deal() if self._transfer(line, known):
                pass
            case _:
                self._give_up(line)
        return known

    def _items(self, binding: e.Binding, known: Known) -> tuple[int, ...] | None:
        source = binding.source
        while isinstance(source, e.InOrder):
            source = source.items
        if self.study.survey.eliminates and self.study.survey.may_eliminate(
            self.study.survey.in_setup
        ):
            return None
        type_ = types.Many(types.NONE, 0)
        items = self.data.get(
            e.Each(attrs.evolve(binding, source=source), type=type_, span=source.span), known
        )
        return None if items is UNKNOWN or not self._are_in_game(items) else items

    def _are_in_game(self, things: tuple[int, ...]) -> bool:
        gone = self.study.survey.leavers.intersection(things, self.world.cards)
        return not gone or (
            self.world.family_of[self.world.out] not in self.unsure
            and all(self.where[card] != self.world.out for card in gone)
        )

    def _transfer(self, line: s.Move | s.Deal, known: Known) -> bool:
        """False if what it moves is not certain."""
        world = self.world
        to = self.data.get(line.destination, known) if line.destination else world.out
        source = self.data.get(line.source, known) if line.source else None
        if not isinstance(to, int) or source is UNKNOWN:
            return False
        if isinstance(line, s.Deal):
            count = self.data.get(line.count, known)
            if (
                not (source and isinstance(count, int))
                or line.up_to
                or world.family_of[source].when_empty
            ):
                return False
            self.where |= {card: None for card, at in self.where.items() if at == source}
            self._shift(line, source, to, CARDS, count)
            return True
        what: Any = self.data.get(line.what, known)
        things = ids_in(line.what.type)
        if line.as_far_as_possible or self.study.families(line.what):
            return False
        if things <= set(world.cards):
            return what is not UNKNOWN and self._cards(
                what if isinstance(what, tuple) else (what,), line, to
            )
        if (
            isinstance(line.what, e.Each)
            and not line.what.binding.where
            and line.what.binding.implied
        ):
            if any(self.counts[world.box, x] != world.things[x].count for x in things):
                return False
            what = {sort: world.things[sort].count for sort in things}
        counts = {what: 1} if isinstance(what, int) else what
        if not isinstance(counts, Mapping):
            return False
        origins = {sort: source or self._home(sort) for sort in counts}
        if not all(origins.values()):
            return False
        for sort, count in counts.items():
            self._shift(line, origins[sort], to, sort, count)
        return True

    def _home(self, sort: int) -> int:
        """Where a piece comes from if its line does not say, or 0 if that is not certain."""
        if self.world.things[sort].count != 1:
            return self.world.box
        if not self.unsure.isdisjoint(self.study.homes(frozenset({sort}))):
            return 0
        return next((at for (at, of), count in self.counts.items() if of == sort and count > 0), 0)

    def _cards(self, cards: tuple[int, ...], line: s.Move, to: int) -> bool:
        if not self.unsure.isdisjoint(self.study.homes(frozenset(cards))):
            return False
        if not isinstance(line.what, e.Each) and self.world.has_copies(ids_in(line.what.type)):
            return False
        places = {card: self.where.get(card) for card in cards}
        if None in places.values():
            return False
        for card, place in places.items():
            if place and place != self.world.out:
                self.counts[place, CARDS] -= 1
                self.counts[to, CARDS] += 1
                self.where[card] = to
        return True

    def _shift(self, line: s.Move | s.Deal, source: int, to: int, sort: int, count: int) -> None:
        if self.world.family_of[source] not in self.unsure and source != to:
            at = line, source, sort
            self._had[at] = self.counts[source, sort] + self._taken[at]
            self._taken[at] += count
        self.counts[source, sort] -= count
        self.counts[to, sort] += count


def stock_of(study: Study) -> Stock:
    return study.once(Stock, lambda: Stock(study))
