"""Tests a condition on all the items of a mask at once, where its shape allows.

A part that does not mention the item is worked out once, and only if some item gets that far. A
part that rests on constants, a few small values and what stands on the item's cell becomes a table
of masks, which the interpreter fills. The rest is tested item by item.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from rulespec.native import lists, places, sequences
from rulespec.native.ir import Operand, Pass
from rulespec.native.sequences import Mask
from rulespec_compiler.core import expressions as core
from rulespec_compiler.core import walk
from rulespec_compiler.layout import Memory
from rulespec_compiler.model import types
from rulespec_compiler.optimise import rewriting
from rulespec_compiler.optimise.facts import extent, hull, parts, values_of

if TYPE_CHECKING:
    from rulespec.native.expressions import Writer

MOST_NODES = 300
MOST_UNROLLED = 8
MOST_ROWS = 128
MOST_TRIALS = 20_000

Plan = Callable[[Mask], Mask]
"""Writes the code that gives those of the items for which a condition holds."""


def keep(w: Writer, temp: core.Temp, where: core.Expr | None, items: Mask) -> Mask:
    """The items that meet a condition. It is as if each one were tested."""
    if where is None:
        return items
    narrowed, rest = narrow(w, temp, where, items)
    return one_by_one(w, temp, rest, narrowed)


def one_by_one(w: Writer, temp: core.Temp, where: core.Expr | None, items: Mask) -> Mask:
    if where is None:
        return items
    b, kept = w.b, w.b.cell(0, items.type)

    def test(item: Operand, _: Pass | None) -> None:
        with w.binding(temp, item):
            truth = b.resize(w.test(where), 1, items.width)
        index = b.resize(b.sub(item, items.window.start), 64, items.width)
        kept.set(b.op("or", kept.get(), b.op("shl", truth, index, items.type), items.type))

    allowed = values_of(temp)
    every = [item for item in items.window if item in allowed]
    if len(every) > MOST_UNROLLED or not w.is_cheap(where):
        sequences.walk(w, items, test)
        return Mask(kept.get(), items.window)
    for item in every:
        test(item, None)
    return items.combine(b, "and", kept.get())


def narrow(
    w: Writer, temp: core.Temp, where: core.Expr, items: Mask
) -> tuple[Mask, core.Expr | None]:
    """Applies the leading parts of a condition that can be sieved, and gives the rest."""
    sieve, conditions = Sieve(w, temp, items.window), list(_conjuncts(where))
    while conditions and (plan := sieve.plan(conditions[0])):
        items = plan(items)
        del conditions[0]
    return items, core.Logic("and", tuple(conditions), type=types.TRUTH) if conditions else None


def _is_copied(w: Writer, value: core.Expr) -> bool:
    return w.facts[value].size < 20 and not w.facts[value].faults


def _conjuncts(expr: core.Expr) -> Iterator[core.Expr]:
    if isinstance(expr, core.Logic) and (expr.operator == "and" or len(expr.operands) == 1):
        for operand in expr.operands:
            yield from _conjuncts(operand)
    else:
        yield expr


def _trial(holds: Callable[..., int], memory: Memory, item: int, values: tuple[int, ...]) -> int:
    try:
        return holds(memory, item, *values)
    except (LookupError, ZeroDivisionError, ValueError):
        # Values that no game brings together can fall outside a table. Any answer does for them.
        return 0


class Sieve:
    def __init__(self, w: Writer, item: core.Temp, window: range) -> None:
        self.w = w
        self.item = item
        self.window = window

    def _mentions(self, expr: core.Expr) -> bool:
        return self.item in self.w.facts[expr].free

    def _once(
        self, live: Mask, expr: core.Expr, write: Callable[[], Operand], type_: str
    ) -> Operand:
        w = self.w
        if w.unit.harmless[expr]:
            return write()
        result = w.b.cell(0, type_)
        with w.b.when(live.is_filled(w.b)):
            result.set(write())
        return result.get()

    def _number(self, live: Mask, expr: core.Expr) -> Operand:
        return self._once(live, expr, lambda: self.w.number(expr), "i64")

    def _meet(self, live: Mask, other: Operand) -> Mask:
        return live.combine(self.w.b, "and", other)

    def _others(self, live: Mask, some: Mask) -> Mask:
        return live.combine(self.w.b, "xor", some.bits)

    def plan(self, expr: core.Expr) -> Plan | None:
        if not self._mentions(expr):
            return functools.partial(self._all_or_none, expr)
        return self._tabulated(expr) or self._by_shape(expr)

    def _all_or_none(self, expr: core.Expr, live: Mask) -> Mask:
        truth = self._once(live, expr, lambda: self.w.test(expr), "i1")
        return Mask(self.w.b.select(truth, live.bits, 0, live.type), live.window)

    def _by_shape(self, expr: core.Expr) -> Plan | None:
        w = self.w
        match expr:
            case core.Not(operand) if inner := self.plan(operand):
                return lambda live: self._others(live, inner(live))
            case core.Logic(operator, operands):
                plans = [plan for plan in map(self.plan, operands) if plan]
                if len(plans) == len(operands):
                    return functools.partial(self._logic, operator == "or", plans)
            case core.If(condition, then, otherwise):
                plans = [plan for plan in map(self.plan, (condition, then, otherwise)) if plan]
                if len(plans) == 3:
                    return functools.partial(self._either, plans)
            case core.Let(temp, value, body):
                return self._let(temp, value, body)
            case core.Apply() if w.facts[expr].size <= MOST_NODES:
                return self.plan(rewriting.opened(expr))
            case core.Compare("!=", left, right):
                equal = core.Compare("==", left, right, type=expr.type)
                return self._by_shape(core.Not(equal, type=expr.type))
            case core.Compare("==", left, right) if self._mentions(left) != self._mentions(right):
                return self._equal(*((left, right) if self._mentions(left) else (right, left)))
            case core.Contains(items, item) if item is self.item and not self._mentions(items):
                return lambda live: self._members(live, items)
        return None

    def _logic(self, is_or: bool, plans: list[Plan], live: Mask) -> Mask:
        undecided = live
        for plan in plans:
            passed = plan(undecided)
            undecided = self._others(undecided, passed) if is_or else passed
        return self._others(live, undecided) if is_or else undecided

    def _either(self, plans: list[Plan], live: Mask) -> Mask:
        condition, then, otherwise = plans
        chosen = condition(live)
        return then(chosen).combine(self.w.b, "or", otherwise(self._others(live, chosen)).bits)

    def _let(self, temp: core.Temp, value: core.Expr, body: core.Expr) -> Plan | None:
        w = self.w
        if self._mentions(value) or isinstance(value.type, types.Many):
            if w.facts[value].faults or w.facts[value].size + w.facts[body].size > MOST_NODES:
                return None
            return self.plan(walk.substitute(body, {temp: value}))
        inner = self.plan(body)
        if inner is None:
            return None

        def write(live: Mask) -> Mask:
            if w.unit.harmless[value] and value.type == temp.type:
                with w.binding(temp, w.number(value)):
                    return inner(live)
            result = w.b.cell(0, live.type)
            with w.b.when(live.is_filled(w.b)), w.binding(temp, w.number(value)):
                result.set(inner(live).bits)
            return Mask(result.get(), live.window)

        return write

    def _members(self, live: Mask, items: core.Expr) -> Mask:
        found = self._once(
            live, items, lambda: lists.members(self.w, items, self.window, True).bits, live.type
        )
        return self._meet(live, found)

    def _equal(self, varying: core.Expr, fixed: core.Expr) -> Plan | None:
        w, all_cards = self.w, self.w.layout.world.cards
        if varying is self.item:
            return lambda live: self._meet(
                live, sequences.bit_for(w.b, self._number(live, fixed), self.window).bits
            )
        are_cards = self.window.start in all_cards and self.window.stop - 1 in all_cards
        is_location = isinstance(varying, core.Location) and varying.thing is self.item
        if not (is_location and are_cards and isinstance(fixed.type, types.Place)):
            return None

        def there() -> Operand:
            return places.mask(w, fixed, self.window).bits

        return lambda live: self._meet(live, self._once(live, fixed, there, live.type))

    # ---- Tables

    def _tabulated(self, expr: core.Expr) -> Plan | None:
        if self.w.facts[expr].size > MOST_NODES:
            return None
        form = Form(self.w, self.item)
        general = form.general(expr, frozenset({self.item}), True)
        spans = [hull(values_of(value)) for value in form.values.values()] if form.fits else []
        rows = math.prod(map(extent, spans))
        if not form.fits or self.w.facts[general].faults or not 0 < rows <= MOST_ROWS:
            return None
        allowed = values_of(self.item)
        items = [item for item in self.window if item in allowed]
        board, cells = self._board(form, items)
        sorts = [0, *board.sorts] if board else [0]
        if (form.places and not board) or rows * len(items) * len(sorts) > MOST_TRIALS:
            return None
        tables, holds = {}, self.w.unit.evaluator.function(general, (self.item, *form.values))
        for sort in sorts:
            memory = board.filled_with(self.w.layout, sort) if board else []
            tables[sort] = [
                tuple(item for item in items if _trial(holds, memory, item, values))
                for values in itertools.product(*spans)
            ]

        def write(live: Mask) -> Mask:
            w, b = self.w, self.w.b
            index: Operand = 0
            for value, span in zip(form.values.values(), spans, strict=True):
                at = w.inside(
                    self._number(live, value), [] if not w.unit.harmless[value] else span, span
                )
                index = b.add(b.op("mul", index, len(span)), at)
            result = lists.mask_table(w, tables[0], index, self.window)
            for sort in sorts[1:]:
                # A cell holds one piece, so each sort flips the answer for an empty cell, or not.
                flips = [
                    tuple({*one} ^ {*other})
                    for one, other in zip(tables[0], tables[sort], strict=True)
                ]
                if any(flips) and board:
                    taken = Mask(board.occupied(w, sort).bits, cells).within(b, self.window)
                    flipped = taken.combine(
                        b, "and", lists.mask_table(w, flips, index, self.window).bits
                    )
                    result = result.combine(b, "xor", flipped.bits)
            return self._meet(live, result.bits)

        return write

    def _board(self, form: Form, items: list[int]) -> tuple[places.Board | None, range]:
        """The board whose places follow the items one for one, and the item for each place."""
        if not form.places:
            return None, range(0)
        evaluate = self.w.unit.evaluator.evaluate
        for board in self.w.unit.boards:
            with contextlib.suppress(LookupError):
                found = {
                    (item, evaluate([], one, {self.item: item}))
                    for one in form.places
                    for item in items
                }
                shifts = {item - place for item, place in found}
                if len(shifts) == 1 and all(place in board.places for _, place in found):
                    shift = shifts.pop()
                    return board, range(board.places.start + shift, board.places.stop + shift)
        return None, range(0)


class Form:
    """A condition with a new temp for each of the `values` that does not depend on the item.

    It `fits` if all else that it reads is the pieces in `places`, which the item alone decides.
    """

    def __init__(self, w: Writer, item: core.Temp) -> None:
        self.w = w
        self.item = item
        self.values: dict[core.Temp, core.Expr] = {}
        self.places: list[core.Expr] = []
        self.fits = True

    def general(self, expr: core.Expr, inner: frozenset[core.Temp], is_sure: bool) -> core.Expr:
        """`inner` are the temps that change with the item. `is_sure` if no guard lies around it."""
        summary = self.w.facts[expr]
        if not self.fits or (not summary.reads and summary.free <= inner):
            return expr
        if not summary.free & inner:
            return self._set_apart(expr, is_sure)
        match expr:
            case core.Apply():
                return self.general(rewriting.opened(expr), inner, is_sure)
            case core.Let(temp, value, body) if _is_copied(self.w, value):
                return self.general(walk.substitute(body, {temp: value}), inner, is_sure)
            case core.Pieces(place):
                self.places.append(place)
                self.fits &= (
                    self.w.facts[place].free == {self.item} and not self.w.facts[place].reads
                )
            case core.Load() | core.Cards() | core.Location() | core.Seen() | core.Distinct():
                self.fits = False
            case core.Exists():
                self.fits = False
        binders = (expr, *parts(expr))
        own = (
            getattr(one, "temp", None)
            for one in binders
            if one is expr or isinstance(one, core.Loop)
        )
        inner = inner.union(filter(None, own))
        is_plain = isinstance(
            expr, core.Compare | core.Not | core.Arithmetic | core.Lookup | core.Pieces
        )
        return rewriting.with_parts(
            expr, lambda part: self.general(part, inner, is_sure and is_plain)
        )

    def _set_apart(self, expr: core.Expr, is_sure: bool) -> core.Expr:
        if isinstance(expr.type, types.Many) or not (is_sure or self.w.unit.harmless[expr]):
            self.fits = False
            return expr
        for temp, value in self.values.items():
            if value is expr:
                return temp
        temp = core.Temp("given", type=expr.type)
        self.values[temp] = expr
        return temp
