"""Translates what gives one value for a whole list: totals, ends, members and searches."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rulespec.native import cards, lines, lists, places, sequences, sieves
from rulespec.native.ir import TRUTH, Operand, Pass
from rulespec.native.sequences import Mask
from rulespec_compiler.core import expressions as core
from rulespec_compiler.model import types
from rulespec_compiler.optimise.facts import values_of

if TYPE_CHECKING:
    from rulespec.native.expressions import Stage, Writer

MOST_UNBROKEN = 8
"""Testing all of so few items costs less than a processor's wrong guess at where a loop ends."""
MOST_PLANES = 8


def _in_any_order(w: Writer, items: core.Expr, step: sequences.Step) -> None:
    """For a total that neither stops early nor depends on the order."""
    if isinstance(items, core.Collect) and len(items.loops) == 1:
        loop = items.loops[0]
        if not w.facts[items].faults and lists.window(w, loop.source, True) is not None:
            source = core.Temp("source", type=loop.source.type)
            with w.binding(source, lists.listed(w, loop.source, True)):
                loops = (core.Loop(loop.temp, source, loop.where),)
                return lists.stream(w, core.Collect(items.value, loops, type=items.type), step)
    if lists.window(w, items, True) is not None and not isinstance(items, core.Collect):
        return sequences.walk(w, lists.listed(w, items, True), step, lists.most_of(items))
    return lists.stream(w, items, step)


def total(w: Writer, expr: core.Total) -> Operand:
    b, items = w.b, expr.items
    if expr.function == "count":
        return _count(w, items)
    if expr.function == "sum":
        return _sum(w, expr)
    none, highest = core.none_of(expr.type), expr.function == "max"
    assert isinstance(none, int)
    if isinstance(items, core.Range) or lists.window(w, items, True) is not None:
        return sequences.end_of(w, lists.listed(w, items, True), highest, none)
    best, found = b.cell(core.NO_NUMBER if highest else ~core.NO_NUMBER), b.cell(0, TRUTH)

    def consider(item: Operand, _: Pass) -> None:
        best.set(b.extreme("s" + expr.function, best.get(), item))
        found.set(1)

    _in_any_order(w, items, consider)
    return b.select(found.get(), best.get(), none)


def _count(w: Writer, items: core.Expr) -> Operand:
    b = w.b
    if (
        isinstance(items, core.Collect)
        and len(items.loops) == 1
        and not w.facts[items.value].faults
    ):
        loop = items.loops[0]
        if lists.window(w, loop.source, True) is not None:
            return sequences.count(b, _kept(w, loop, loop.where))
    if isinstance(items, core.Cards) and lists.window(w, items, True) is None:
        return w.on_cards(cards.count_cards, w.number(items.place))
    if not isinstance(items, core.Collect):
        return sequences.count(b, lists.listed(w, items, True))
    count = b.cell(0)
    lists.stream(w, items, lambda *_: count.set(b.add(count.get(), 1)))
    return count.get()


def _kept(w: Writer, loop: core.Loop, where: core.Expr | None) -> Mask:
    source = lists.listed(w, loop.source, True)
    assert isinstance(source, Mask)
    return sieves.keep(w, loop.temp, where, source)


def _sum(w: Writer, expr: core.Total) -> Operand:
    planes = _sum_by_planes(w, expr)
    if planes is not None:
        return planes
    b, result = w.b, w.b.cell(0)

    def add(item: Operand, _: Pass) -> None:
        if expr.overflow:
            result.set(w.checked("+", result.get(), item, expr.overflow))
        else:
            result.set(b.add(result.get(), item))

    (lists.stream if expr.overflow else _in_any_order)(w, expr.items, add)
    return result.get()


def _sum_by_planes(w: Writer, expr: core.Total) -> Operand | None:
    """A sum of constants over a mask, from how many items have each value or binary digit."""
    match expr:
        case core.Total(_, core.Collect(core.Lookup(data, (key,)), (loop,)), None) if (
            key is loop.temp
        ):
            window = lists.window(w, loop.source, True)
        case _:
            return None
    table = zip(data.ranges[0], data.values, strict=True)
    allowed = values_of(key)
    values = {item: one for item, one in table if isinstance(one, int) and one and item in allowed}
    by_value = {one: [item for item in values if values[item] == one] for one in values.values()}
    digits = (1 << at for at in range(max(values.values(), default=0).bit_length()))
    by_digit = {digit: [item for item in values if values[item] & digit] for digit in digits}
    planes = by_value if min(by_value, default=0) < 0 else min(by_value, by_digit, key=len)
    if window is None or len(planes) > min(MOST_PLANES, 2 * lists.most_of(loop.source)):
        return None
    b, items = w.b, _kept(w, loop, loop.where)
    result: Operand = 0
    for weight, members in planes.items():
        plane = items.combine(b, "and", sequences.pack(members, items.window))
        result = b.add(result, b.op("mul", sequences.count(b, plane), weight))
    return result


def condition_of(stages: Sequence[Stage]) -> tuple[core.Expr | None, Sequence[Stage]]:
    """The tests on the items of the first stage as one condition, and the stages after them."""
    first, rest = stages[0], stages[1:]
    tests = [first.where] if isinstance(first, core.Loop) and first.where else []
    while rest and isinstance(rest[0], core.Test):
        tests.append(rest[0].condition)
        rest = rest[1:]
    return core.Logic("and", tuple(tests), type=types.TRUTH) if tests else None, rest


def exists(w: Writer, stages: Sequence[Stage]) -> Operand:
    b = w.b
    loops = [at for at, one in enumerate(stages) if isinstance(one, core.Loop | core.Pick)]
    last = loops[-1] if loops and not condition_of(stages[loops[-1] :])[1] else len(stages)
    if last == 0 and stages:
        return _has_item(w, stages)
    result, after = b.cell(0, TRUTH), b.label()

    def found() -> None:
        with b.when(_has_item(w, stages[last:]) if stages[last:] else 1):
            result.set(1)
            b.jump(after)

    w.stages(stages[:last], found)
    b.at(after)
    return result.get()


def _has_item(w: Writer, stages: Sequence[Stage]) -> Operand:
    """For one loop and its tests."""
    b, loop, (where, _) = w.b, stages[0], condition_of(stages)
    assert isinstance(loop, core.Loop | core.Pick)
    result, after, source = b.cell(0, TRUTH), b.label(), loop.source

    def step(item: Operand, _: Pass) -> None:
        with w.binding(loop.temp, item), b.when(w.test(where) if where else 1):
            result.set(1)
            b.jump(after)

    any_order = not (where and w.facts[where].faults)
    if lists.window(w, source, any_order) is None:
        lists.each(w, source, step)
    else:
        items = lists.listed(w, source, any_order)
        assert isinstance(items, Mask)
        with w.guessing():
            items, where = sieves.narrow(w, loop.temp, where, items) if where else (items, None)
        if where is None or (w.is_cheap(where) and lists.most_of(source) <= MOST_UNBROKEN):
            return sieves.one_by_one(w, loop.temp, where, items).is_filled(b)
        sequences.walk(w, items, step, lists.most_of(source))
    b.at(after)
    return result.get()


def quantify(w: Writer, expr: core.Total) -> Operand:
    b, items, wanted = w.b, expr.items, expr.function == "any"
    if isinstance(items, core.Collect):
        test = items.value if wanted else core.Not(items.value, type=expr.type)
        *outer, last = items.loops
        both = (last.where, test) if last.where else (test,)
        where = core.Logic("and", both, type=expr.type)
        found = exists(w, [*outer, core.Loop(last.temp, last.source, where)])
    else:
        cell, after = b.cell(0, TRUTH), b.label()

        def step(item: Operand, _: Pass) -> None:
            with b.when(b.compare("ne" if wanted else "eq", item, 0)):
                cell.set(1)
                b.jump(after)

        lists.each(w, items, step)
        b.at(after)
        found = cell.get()
    return found if wanted else b.negate(found)


def end(w: Writer, expr: core.EndOf) -> Operand:
    b, items, none = w.b, expr.items, core.none_of(expr.type)
    assert isinstance(none, int)
    is_mask = lists.window(w, items) is not None
    if isinstance(items, core.Cards) and not is_mask:
        return w.on_cards(cards.end_card, w.number(items.place), int(expr.last))
    if not isinstance(items, core.Collect) or (is_mask and not w.facts[items].faults):
        return sequences.end_of(w, lists.listed(w, items), expr.last, none)
    result, after = b.cell(none), b.label()

    def step(item: Operand, _: Pass) -> None:
        result.set(item)
        if not expr.last:
            b.jump(after)

    lists.stream(w, items, step)
    b.at(after)
    return result.get()


def item(w: Writer, expr: core.Item) -> Operand:
    if isinstance(expr.items, core.Cards) and lists.window(w, expr.items) is None:
        return w.on_cards(cards.card_at, w.number(expr.items.place), w.number(expr.index))
    return sequences.item_at(w, lists.listed(w, expr.items), w.number(expr.index))


def contains(w: Writer, items: core.Expr, wanted: core.Expr) -> Operand:
    values, all_cards = values_of(wanted), w.layout.world.cards
    if (
        isinstance(items, core.Cards)
        and values
        and values[0] in all_cards
        and values[-1] in all_cards
    ):
        return w.b.compare("eq", w.number(items.place), places.location(w, wanted))
    return sequences.contains(w, lists.listed(w, items, True), w.number(wanted))


def shortcut(w: Writer, expr: core.Compare) -> Operand | None:
    """A comparison with a constant that needs less than the whole value, if it is one."""
    left, right, operator = expr.left, expr.right, expr.operator
    if not isinstance(right, core.Const) or not isinstance(right.value, int):
        return None
    if isinstance(left, core.LongestLine) and lines.fits(left):
        if operator in ("==", "!="):
            return None
        truth = lines.has_line(w, left, right.value + (operator in (">", "<=")))
        return truth if operator in (">", ">=") else w.b.negate(truth)
    match left, operator, right.value:
        case core.Total("count", core.Collect(_, loops)), "==" | "!=" | ">", 0:
            if not w.facts[left].faults:
                found = exists(w, loops)
                return w.b.negate(found) if operator == "==" else found
    return None
