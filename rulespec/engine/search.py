"""Finds the moves that fit some given values, without listing the others, or why there are none.

It walks a head clause by clause, so a bid of any size or a choice of many cards costs no more than
a small one. The reason for a refusal is the clause at which the walk got furthest.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import attrs

from rulespec.engine import lists
from rulespec.engine.interpreter import Evaluator
from rulespec.engine.machine import Raw
from rulespec.engine.moves import Menu
from rulespec.engine.provenance import items_of
from rulespec.engine.spelling import Pattern, Wanted
from rulespec.engine.stages import temps_in
from rulespec.english.facts import Item
from rulespec_compiler.core import expressions as core
from rulespec_compiler.layout import Memory
from rulespec_compiler.model import types

Temps = dict[core.Temp, Any]


@attrs.frozen
class Pin:
    """What a value has to be. `tell` gives an item as the one who names it knows it."""

    pattern: Pattern
    tell: Callable[[int], Item]

    def among(self, items: Sequence[int]) -> Iterable[int]:
        assert isinstance(self.pattern, Wanted)
        if isinstance(items, range) and self.tell is int:
            return sorted(value for value in self.pattern.values if value in items)
        return [item for item in items if self.pattern.fits(self.tell(item))]

    def subset(self, items: Sequence[int]) -> tuple[int, ...] | None:
        assert isinstance(self.pattern, tuple)
        left = dict(enumerate(map(self.tell, items)))
        for wanted in sorted(self.pattern, key=lambda wanted: wanted.place is None):
            at = next((at for at, item in left.items() if wanted.fits(item)), None)
            if at is None:
                return None
            del left[at]
        return tuple(item for at, item in enumerate(items) if at not in left)

    def holds(self, value: Any) -> bool:
        if isinstance(self.pattern, Wanted):
            return self.pattern.fits(self.tell(value))
        return len(value) == len(self.pattern) and self.subset(value) is not None


class Search:
    """`reason` is that of the furthest clause that has stopped any of its walks."""

    def __init__(self, evaluator: Evaluator, memory: Memory) -> None:
        self.evaluator = evaluator
        self.memory = memory
        self.reason: core.Reason | None = None
        self._furthest = -1

    def moves(
        self, menu: Menu, index: int, patterns: Mapping[int, Pattern], knower: int
    ) -> Iterator[Raw]:
        """The moves of an option whose values, by their index, fit the patterns."""
        option = menu.options[index]

        def point(thing: int) -> Item:
            return menu.item(self.memory, thing, knower)

        pins = {}
        for at, pattern in patterns.items():
            value = option.shown[at].value
            by_face = menu.table.faces.__getitem__ if items_of(value.type) else int
            pins[value] = Pin(pattern, point if at + 1 in menu.pointed[index] else by_face)
        for temps in self.ways(option.clauses, pins):
            values = (self._value(shown.value, temps) for shown in option.shown)
            yield index, *(value if isinstance(value, int) else tuple(value) for value in values)

    def ways(
        self, clauses: Sequence[core.Clause], pins: Mapping[core.Expr, Pin]
    ) -> Iterator[Temps]:
        binds = {c.temp: at for at, c in enumerate(clauses, 1) if not isinstance(c, core.Test)}
        # A value is tested as soon as it is known, so that another offer's reasons do not count.
        due = {
            value: max((binds.get(temp, 0) for temp in temps_in(value)), default=0)
            for value in pins
        }

        def walk(at: int, temps: Temps) -> Iterator[Temps]:
            for value, pin in pins.items():
                if due[value] == at and not pin.holds(self._value(value, temps)):
                    return
            if at == len(clauses):
                yield temps
                return
            clause = clauses[at]
            if isinstance(clause, core.Bind):
                yield from walk(at + 1, {**temps, clause.temp: self._value(clause.value, temps)})
                return
            if isinstance(clause, core.Test):
                passes: Iterable[Temps] = [temps] if self._value(clause.condition, temps) else []
            else:
                values = self._candidates(clause, pins.get(clause.temp), temps)
                passes = ({**temps, clause.temp: value} for value in values)
            stopped = True
            for further in passes:
                stopped = False
                yield from walk(at + 1, further)
            if stopped and at > self._furthest:
                self._furthest, self.reason = at, clause.reason

        return walk(0, {})

    def _value(self, expr: core.Expr, temps: Temps) -> Any:
        return self.evaluator.evaluate(self.memory, expr, temps)

    def _candidates(
        self, clause: core.Pick | core.PickSet, pin: Pin | None, temps: Temps
    ) -> Iterable[core.Value]:
        items: Sequence[int] = self._value(clause.source, temps)
        if isinstance(clause, core.Pick):
            return pin.among(items) if pin else items
        least, most = self._value(clause.least, temps), self._value(clause.most, temps)
        if pin:
            taken = pin.subset(items)
            return [taken] if taken is not None and least <= len(taken) <= most else []
        listed = clause.source.type
        are_things = isinstance(listed, types.Many) and isinstance(listed.item, types.Thing)
        keys = lists.likeness(self.evaluator.table, self.memory, items) if are_things else items
        return lists.subsets(items, keys, least, most)
