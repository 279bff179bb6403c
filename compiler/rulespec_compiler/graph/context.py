"""What every part of lowering shares: the state's slots, the functions, and the local names."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import Any

import attrs

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make
from rulespec_compiler.diagnostics import Span, error
from rulespec_compiler.graph.survey import Survey
from rulespec_compiler.model import constants, rules, types
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model.rules import Routine, Track
from rulespec_compiler.model.world import World

LONGEST_LIST = 10_000

Counts = dict[int, c.Expr]
"""An amount: a number for each sort that it can hold."""
Lowered = c.Expr | Counts


def core_type(type_: types.Type) -> c.Type:
    assert not isinstance(type_, types.Amount)
    return type_


def core_value(value: types.Value, type_: c.Type) -> c.Value:
    assert not isinstance(value, Mapping)
    if isinstance(value, tuple):
        assert isinstance(type_, types.Many)
        return tuple(core_value(item, type_.item) for item in value)  # type: ignore[misc]
    return c.none_of(type_) if value is None else int(value)


def fault(code: str, span: Span, message: str, fix: str, *values: c.Expr) -> c.Fault:
    return c.Fault(code, span, message, fix, values)


def overflow(span: Span) -> c.Fault:
    message = "This number has grown too large to hold."
    return fault("overflow", span, message, "Keep numbers below nine million million million.")


@attrs.define(eq=False)
class Context:
    rules: rules.Rules
    survey: Survey
    slots: list[c.Slot] = attrs.Factory(list)
    made: dict[Hashable, Any] = attrs.Factory(dict)
    lets: dict[e.Variable, e.Expr] = attrs.Factory(dict)
    told_by_secrets: set[c.Slot] = attrs.Factory(set)

    @property
    def world(self) -> World:
        return self.rules.world

    @property
    def evaluator(self) -> constants.Evaluator:
        return constants.Evaluator(self.world, self.survey.leavers)

    def once(self, key: Hashable, build: Callable[[], Any]) -> Any:
        if key not in self.made:
            self.made[key] = build()
        return self.made[key]

    def slot(self, name: str, type_: c.Type, span: Span | None = None) -> c.Slot:
        """A new slot for bookkeeping."""
        if isinstance(type_, types.Many) and type_.most > LONGEST_LIST:
            assert span
            message = f"This collection could hold more than {LONGEST_LIST:,} items."
            raise error("too-large", span, message, "Narrow the range, or keep a count instead.")
        self.slots.append(c.Slot(name, type_, () if isinstance(type_, types.Many) else 0))
        return self.slots[-1]

    def local(self, name: str, type_: c.Type, span: Span | None = None) -> c.Slot:
        """A new slot that keeps its value for as long as the name is in scope."""
        slot = self.slot(name, type_, span)
        slot.is_local = True
        return slot

    def shared(self, name: str, type_: c.Type, owner: Hashable = None) -> c.Slot:
        """The one slot of this name for bookkeeping."""
        slot: c.Slot = self.once((name, owner), lambda: self.slot(name, type_))
        return slot

    def track(self, track: Track) -> c.Slot:
        slot: c.Slot = self.once(track, lambda: self._track(track))
        return slot

    def _track(self, track: Track) -> c.Slot:
        type_, start = core_type(track.type), None
        if track.start:
            start = constants.Evaluator(self.world).value(track.start, {})
        elif track.is_counter:
            start = 0
        type_ = core_type(types.optional(type_)) if start is None else type_
        slot = self.slot(track.name, type_, track.span)
        slot.track, slot.start = track, core_value(start, type_)
        if track.subject and isinstance(track.subject.type, types.Thing):
            slot.keys = tuple(sorted(track.subject.type.ids))
        return slot

    @property
    def seat(self) -> types.Thing:
        """The type of `you`, which is none while it is nobody's turn."""
        return types.Thing(self.world.player_type.ids, optional=True)

    @property
    def eliminated(self) -> c.Slot | None:
        if not self.survey.eliminates:
            return None
        slot = self.shared("eliminated", types.TRUTH)
        slot.keys = tuple(self.world.player_ids)
        return slot

    @property
    def actor(self) -> c.Slot | None:
        return self.shared("actor", self.seat) if self.survey.conceals else None

    @property
    def ending(self) -> c.Slot:
        return self.shared("ending", types.Thing(self.world.group("Ending"), optional=True))

    def uses(self, routine: Routine) -> c.Slot:
        return self.shared(f"uses of {routine.name}", types.Number(0, 2**31), routine)


@attrs.frozen(eq=False)
class Env:
    """`values` holds variables, and the expressions whose chance has been taken already.

    With `peeks`, the end of a pile may be read without fixing it, which only a check may do.
    `shown` are the variables whose card has just been revealed to all.
    """

    context: Context
    you: c.Expr = attrs.Factory(lambda self: make.none(self.context.seat), takes_self=True)
    values: Mapping[object, Lowered] = attrs.Factory(dict)
    chosen: Routine | None = None
    peeks: bool = False
    shown: frozenset[e.Variable] = frozenset()

    @property
    def world(self) -> World:
        return self.context.world

    def knowing(self, key: object, value: Lowered) -> Env:
        return attrs.evolve(self, values={**self.values, key: value})

    def acting(self, you: c.Expr) -> Env:
        return attrs.evolve(self, you=you)


def each_part(value: Lowered, change: Callable[[c.Expr], c.Expr]) -> Lowered:
    """Applies a change to a value, or to each number of an amount."""
    if isinstance(value, dict):
        return {sort: change(count) for sort, count in value.items()}
    return change(value)
