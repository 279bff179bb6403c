"""Translates the core's lists: as a mask where the items ascend and lie close, or else as a row.

`window` tells beforehand, without writing code, whether a list will be a mask. A list that is only
looped over is not built at all, unless building it could fault.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING

from rulespec.native import algorithms, cards, context, places, sequences, sieves
from rulespec.native.frame import MOST_ITEMS
from rulespec.native.ir import POINTER, WORD, Operand, Pass, signed
from rulespec.native.sequences import Carriage, Filling, Listed, Mask, Row, Step, union, window_of
from rulespec_compiler.core import expressions as core
from rulespec_compiler.core import make
from rulespec_compiler.model import types
from rulespec_compiler.optimise.facts import hull, values_of
from rulespec_compiler.optimise.idioms import without_repeats

if TYPE_CHECKING:
    from rulespec.native.expressions import Writer


def most_of(expr: core.Expr) -> int:
    if isinstance(expr, core.Const) and isinstance(expr.value, tuple):
        return len(expr.value)
    return expr.type.most if isinstance(expr.type, types.Many) else 0


def carriage_of(type_: core.Type) -> Carriage:
    assert isinstance(type_, types.Many)
    return Carriage(window_of(type_), type_.most)


def result_of(w: Writer, function: core.Function) -> Carriage:
    """The writer is a spare one."""
    w.windows = {one: window_of(one.type) for one in function.parameters}
    own, declared = window(w, function.body), carriage_of(function.body.type)
    return declared if own is None else Carriage(own, declared.most)


def _listing(value: core.Value) -> tuple[int, ...]:
    assert isinstance(value, tuple)
    return value


def constant_window(items: tuple[int, ...], any_order: bool) -> range | None:
    ordered = sorted(items) if any_order else items
    if any(one >= other for one, other in itertools.pairwise(ordered)):
        return None
    return union(range(ordered[0], ordered[-1] + 1)) if items else range(0)


def filter_of(expr: core.Expr) -> core.Loop | None:
    """The loop of a `Collect` that only keeps some of the items of its source."""
    if isinstance(expr, core.Collect) and len(expr.loops) == 1 and expr.value is expr.loops[0].temp:
        return expr.loops[0]
    return None


def window(w: Writer, expr: core.Expr, any_order: bool = False) -> range | None:
    """With `any_order`, a mask will do for a list without doubles that does not ascend."""
    found: range | None = None
    match expr:
        case core.Const(value):
            return constant_window(_listing(value), any_order)
        case core.Temp():
            return w.windows.get(expr)
        case core.Load():
            return None
        case core.Lookup(data):
            return union(*(constant_window(_listing(one), any_order) for one in set(data.values)))
        case core.Cards(place):
            return places.window(w, place, any_order)
        case core.Fail():
            return range(0)
        case core.Apply(function):
            return w.unit.results[function].window
        case core.Let(temp, bound, body):
            w.windows[temp] = window(w, bound) if isinstance(bound.type, types.Many) else None
            return window(w, body, any_order)
        case core.Distinct(listed_cards) if places.are_distinct(w, expr):
            return window(w, listed_cards, any_order)
        case core.If(_, then, otherwise):
            found = union(window(w, then, any_order), window(w, otherwise, any_order))
        case core.Collect() if repeating := without_repeats(expr):
            found = window(w, repeating, any_order)
        case core.Collect() if loop := filter_of(expr):
            found = _narrowed(window(w, loop.source, any_order), expr.value)
        case core.Join(left, right):
            one, other = window(w, left, any_order), window(w, right, any_order)
            if one is not None and other is not None and (one.stop <= other.start or not other):
                found = union(one, other)
        case core.Range() | core.Distinct() | core.Take() | core.ListOf():
            return None
    return window_of(expr.type) if found is None else found


def _narrowed(found: range | None, item: core.Expr) -> range | None:
    if not found:
        return found
    span = hull(values_of(item))
    return range(max(found.start, span.start), min(found.stop, span.stop)) or range(0)


def mask(w: Writer, expr: core.Expr, wanted: range, any_order: bool = False) -> Mask:
    """A list that has a window, in that window or in any other."""
    if isinstance(expr, core.Apply):
        return _mask(w, expr, wanted, any_order)
    type_ = Mask(0, wanted).type
    return Mask(w.once(expr, [type_], lambda: [_mask(w, expr, wanted, any_order).bits])[0], wanted)


def _mask(w: Writer, expr: core.Expr, wanted: range, any_order: bool) -> Mask:
    b = w.b
    match expr:
        case core.Const(value):
            return Mask(sequences.pack(_listing(value), wanted), wanted)
        case core.Lookup(data, keys):
            return mask_table(
                w, [_listing(one) for one in data.values], w.index(data, keys), wanted
            )
        case core.Cards(place):
            return places.mask(w, place, wanted)
        case core.Fail(fault):
            w.fail_if(1, fault)
            return Mask(0, wanted)
        case core.Temp() | core.Apply():
            return sequences.as_mask(w, _whole(w, expr), wanted)
        case core.Let(temp, bound, body):
            with w.let(temp, bound):
                return members(w, body, wanted, any_order)
        case core.Distinct(listed_cards, player) if places.are_distinct(w, expr):
            w.probe(player)
            return mask(w, listed_cards, wanted, any_order)
        case core.If():
            type_ = Mask(0, wanted).type
            chosen = w.either(expr, [type_], lambda one: [members(w, one, wanted, any_order).bits])
            return Mask(chosen[0], wanted)
        case core.Collect() if repeating := without_repeats(expr):
            return members(w, repeating, wanted, True)
        case core.Collect() if loop := filter_of(expr):
            own = window(w, loop.source, any_order or _cannot_fault(w, expr))
            if own is not None:
                kept = sieves.keep(w, loop.temp, loop.where, mask(w, loop.source, own, True))
                return kept.within(b, wanted)
        case core.Sorted(items, _, key) if not w.facts[key].faults:
            return members(w, items, wanted, True)
        case core.Join(left, right):
            return members(w, left, wanted, True).combine(
                b, "or", members(w, right, wanted, True).bits
            )
    return sequences.gather(w, wanted, lambda step: stream(w, expr, step))


def members(w: Writer, expr: core.Expr, wanted: range, any_order: bool = False) -> Mask:
    """The items of any list, as far as they lie in a window."""
    if window(w, expr, any_order) is not None:
        return mask(w, expr, wanted, any_order)
    return sequences.gather(w, wanted, lambda step: stream(w, expr, step))


def mask_table(w: Writer, rows: list[tuple[int, ...]], index: Operand, wanted: range) -> Mask:
    masks = [sequences.pack(row, wanted) for row in rows]
    result = Mask(masks[index if isinstance(index, int) else 0], wanted)
    if isinstance(index, int) or len(set(masks)) == 1:
        return result
    words = result.width // 64
    table = w.unit.module.table(
        (signed(one >> 64 * at) for one in masks for at in range(words)), 64
    )
    return Mask(w.b.load(table.name, w.b.op("mul", index, words), result.type), wanted)


def _cannot_fault(w: Writer, expr: core.Expr) -> bool:
    return not w.facts[expr].faults


def listed(w: Writer, expr: core.Expr, any_order: bool = False) -> Listed:
    own = window(w, expr, any_order)
    if own is not None:
        return mask(w, expr, own, any_order)
    if isinstance(expr, core.Apply) or not w.is_repeated(expr):
        return _whole(w, expr)
    carriage = Carriage(None, most_of(expr))
    return carriage.unload(w.once(expr, carriage.types, lambda: carriage.load(w, _whole(w, expr))))


def _whole(w: Writer, expr: core.Expr) -> Listed:
    b = w.b
    match expr:
        case core.Const(value):
            return sequences.constant(w, list(_listing(value)))
        case core.Temp():
            bound = w.bound[expr]
            assert isinstance(bound, Listed)
            return bound
        case core.Load(slot, key):
            at = w.address(slot, key)
            most = w.layout.slots[slot].width - 1
            return Row(b.offset(w.m, b.add(at, 1)), b.load(w.m, at), most)
        case core.Lookup(data, keys):
            return _looked_up(w, [_listing(one) for one in data.values], w.index(data, keys))
        case core.Let(temp, bound_to, body):
            with w.let(temp, bound_to):
                return listed(w, body)
        case core.If():
            carriage = Carriage(None, most_of(expr))
            return carriage.unload(
                w.either(expr, carriage.types, lambda one: carriage.load(w, listed(w, one)))
            )
        case core.Apply():
            carriage = w.unit.results[expr.function]
            return carriage.unload(w.once(expr, carriage.types, lambda: _returned(w, expr)))
        case core.Range():
            first, count = span(w, expr)
            return Row(None, count, most_of(expr), first)
        case core.Take(items, limit):
            whole = listed(w, items)
            if isinstance(whole, Mask):
                whole = Row(*sequences.written_out(w, whole), whole.most)
            count = b.extreme("umin", whole.count, w.number(limit))
            return Row(whole.pointer, count, whole.most, whole.low)
        case core.Sorted():
            return _sorted(w, expr)
        case core.ListOf(values):
            row = w.buffer(len(values))
            for at, one in enumerate(values):
                b.store(row, at, w.number(one))
            return Row(row, len(values), len(values))
        case core.Cards(place):
            most = places.most_cards(w, place)
            out = w.buffer(most)
            return Row(out, w.on_cards(cards.list_cards, w.number(place), out), most)
        case core.Distinct(listed_cards, player):
            whole = listed(w, listed_cards)
            if places.are_distinct(w, expr):
                w.probe(player)
                return whole
            pointer, count = sequences.written_out(w, whole)
            most = min(whole.most, MOST_ITEMS)
            w.stop_if(b.compare("ugt", count, most), context.DECLINED)
            out = w.buffer(2 * most)
            return Row(out, w.on_cards(cards.distinct, pointer, count, w.number(player), out), most)
    filling = Filling(w, most_of(expr))
    stream(w, expr, filling.add)
    return filling.row()


def span(w: Writer, expr: core.Range) -> tuple[Operand, Operand]:
    """The first number, and how many there are."""
    b, first, last = w.b, w.number(expr.low), w.number(expr.high)
    return first, b.select(b.compare("slt", last, first), 0, b.add(b.sub(last, first), 1))


def _looked_up(w: Writer, rows: list[tuple[int, ...]], index: Operand) -> Row:
    if isinstance(index, int):
        return sequences.constant(w, list(rows[index]))
    different = list(dict.fromkeys(rows))
    starts = dict(
        zip(different, itertools.accumulate(map(len, different), initial=0), strict=False)
    )
    table = w.unit.module.table(itertools.chain.from_iterable(different), 64)
    every = range(len(rows))
    start = w.through({at: starts[row] for at, row in enumerate(rows)}, index, every)
    count = w.through({at: len(row) for at, row in enumerate(rows)}, index, every)
    return Row(w.b.offset(table.name, start), count, max(map(len, rows)))


def _returned(w: Writer, expr: core.Apply) -> list[str]:
    b, carriage = w.b, w.unit.results[expr.function]
    result, type_ = w.apply(expr), w.unit.functions[expr.function].result
    parts = [b.value(f"extractvalue {type_} {result}, {at}") for at in range(len(carriage.types))]
    if carriage.window is None:
        # The function's next call writes over its buffer.
        room = min(carriage.most, MOST_ITEMS)
        own, is_written = w.buffer(room), b.compare("ne", parts[0], "null", POINTER)
        with b.when(is_written):
            w.stop_if(b.compare("ugt", parts[1], room), context.DECLINED)
            b.copy(own, parts[0], parts[1])
        parts[0] = str(b.select(is_written, own, "null", POINTER) if carriage.is_long else own)
    return parts


def _sorted(w: Writer, expr: core.Sorted) -> Row:
    items = Filling(w, most_of(expr.items))
    keys = w.buffer(items.most)

    def add(item: Operand, _: Pass) -> None:
        at = items.count.get()
        items.add(item)
        with w.binding(expr.temp, item):
            w.b.store(keys, at, w.number(expr.key))

    stream(w, expr.items, add)
    w.kernel(algorithms.sort, items.pointer, keys, items.count.get())
    return items.row()


# ---- Loops


def stream(w: Writer, expr: core.Expr, step: Step) -> None:
    """Takes a step for each item as it comes. Leaving early skips the faults of the later ones."""
    b = w.b

    def once(item: Operand) -> None:
        after = b.label()
        step(item, Pass(after, after))
        b.at(after)

    repeating = without_repeats(expr)
    if repeating and (every := sequences.span_of(make.many(repeating).item)) is not None:
        met = b.cell(0, Mask(0, every).type)

        def first_time(item: Operand, passing: Pass) -> None:
            bit, before = sequences.bit_for(b, item, every), met.get()
            b.leave_if(bit.combine(b, "and", before).is_filled(b), passing.next)
            met.set(bit.combine(b, "or", before).bits)
            step(item, passing)

        return stream(w, repeating, first_time)
    match expr:
        case core.Collect(value, loops):
            w.stages(loops, lambda: once(w.number(value)))
        case core.ListOf():
            sequences.walk(w, _whole(w, expr), step)
        case core.Join(left, right):
            filling = Filling(w, most_of(left) + most_of(right))
            stream(w, left, filling.add)
            stream(w, right, filling.add)
            sequences.walk(w, filling.row(), step)
        case core.Sorted():
            sequences.walk(w, _sorted(w, expr), step)
        case _:
            sequences.walk(w, listed(w, expr), step, most_of(expr))


def each(w: Writer, expr: core.Expr, step: Step) -> None:
    """As if the whole list were built first."""
    if isinstance(expr, core.Collect) and _cannot_fault(w, expr) and not w.is_repeated(expr):
        stream(w, expr, step)
    else:
        sequences.walk(w, listed(w, expr), step, most_of(expr))


def each_where(
    w: Writer, temp: core.Temp, source: core.Expr, where: core.Expr | None, body: Callable[[], None]
) -> None:
    def step(item: Operand, passing: Pass) -> None:
        with w.binding(temp, item):
            if where is not None:
                w.b.leave_if(w.b.negate(w.test(where)), passing.next)
            body()

    own = window(w, source)
    if own is not None and where is not None:
        items = mask(w, source, own)
        with w.guessing():
            kept, where = sieves.narrow(w, temp, where, items)
        sequences.walk(w, kept, step, most_of(source))
    else:
        each(w, source, step)


def are_equal(w: Writer, left: core.Expr, right: core.Expr) -> Operand:
    shared = union(window(w, left), window(w, right))
    if shared is not None:
        one, other = mask(w, left, shared), mask(w, right, shared)
        return w.b.compare("eq", one.bits, other.bits, one.type)
    rows = [part for side in (left, right) for part in sequences.written_out(w, listed(w, side))]
    return w.b.compare("ne", w.kernel(algorithms.are_equal, *rows), 0, WORD)
