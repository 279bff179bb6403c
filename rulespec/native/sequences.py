"""Lists in machine code: a `Mask` of bits or a `Row` of words, and what can be asked of either."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

import attrs

from rulespec.native import bits, context
from rulespec.native.frame import MOST_ITEMS, Frame
from rulespec.native.ir import POINTER, TRUTH, Body, Operand, Pass, signed
from rulespec_compiler.model import types
from rulespec_compiler.optimise.facts import extent, hull, values_in

MOST_BITS = 256

Step = Callable[[Operand, Pass], None]
"""Writes what is done with one item."""


def width_of(window: range) -> int:
    return max(1, -(-len(window) // 64)) * 64


def union(*windows: range | None) -> range | None:
    """The smallest window around them all, if each is one and it is not too wide."""
    if None in windows:
        return None
    filled = [window for window in windows if window]
    if not filled:
        return range(0)
    whole = range(min(one.start for one in filled), max(one.stop for one in filled))
    return whole if extent(whole) <= MOST_BITS else None


def window_of(type_: types.Scalar | types.Many) -> range | None:
    """For a type of sets that fit a mask, the values of its bits."""
    if not isinstance(type_, types.Many) or not type_.is_set:
        return None
    return span_of(type_.item)


def span_of(item: types.Scalar) -> range | None:
    """A window for all the values of a type, if they fit one."""
    return union(hull(values_in(item)))


def pack(items: Iterable[int], window: range) -> int:
    return signed(
        sum({1 << item - window.start for item in items if item in window}), width_of(window)
    )


@attrs.frozen
class Mask:
    """An ascending list: bit i stands for `window[i]`. No bit beyond the window is set."""

    bits: Operand
    window: range

    @property
    def width(self) -> int:
        return width_of(self.window)

    @property
    def type(self) -> str:
        return f"i{self.width}"

    @property
    def most(self) -> int:
        return len(self.window)

    def combine(self, b: Body, name: str, other: Operand) -> Mask:
        return Mask(b.op(name, self.bits, other, self.type), self.window)

    def is_filled(self, b: Body) -> Operand:
        return b.compare("ne", self.bits, 0, self.type)

    def within(self, b: Body, window: range) -> Mask:
        """The items that lie in another window, as its bits."""
        own = self.window
        shared = range(max(own.start, window.start), min(own.stop, window.stop))
        if isinstance(self.bits, int):
            return Mask(pack(self.constants(), window), window)
        if not shared:
            return Mask(0, window)
        value = b.op("lshr", self.bits, shared.start - own.start, self.type)
        value = b.resize(value, self.width, width_of(window))
        result = Mask(value, window).combine(b, "shl", shared.start - window.start)
        return result.combine(b, "and", pack(window, window)) if own.stop > window.stop else result

    def constants(self) -> list[int]:
        assert isinstance(self.bits, int)
        return [item for at, item in enumerate(self.window) if self.bits >> at & 1]


@attrs.frozen
class Row:
    """`count` words at `pointer`, which are never changed. The count is unsigned.

    Without a pointer it is the numbers from `low` up. If it has both, the pointer may be null.
    """

    pointer: Operand | None
    count: Operand
    most: int
    low: Operand | None = None


Listed = Mask | Row


def bit_for(b: Body, item: Operand, window: range, is_inside: bool = False) -> Mask:
    """The set of one item, or of none if it lies outside the window."""
    if isinstance(item, int):
        return Mask(pack([item], window), window)
    width, index = width_of(window), b.sub(item, window.start)
    bit = b.op("shl", 1, b.resize(index, 64, width), f"i{width}")
    if not is_inside:
        bit = b.select(b.compare("ult", index, len(window)), bit, 0, f"i{width}")
    return Mask(bit, window)


def count(b: Body, items: Listed) -> Operand:
    return bits.count(b, items.bits, items.width) if isinstance(items, Mask) else items.count


def item_at(f: Frame, items: Listed, index: Operand) -> Operand:
    b = f.b
    if isinstance(items, Mask):
        found = bits.nth(b, items.bits, index, items.width, f.unit.has_deposit)
        return b.add(found, items.window.start)
    if items.low is None:
        assert items.pointer is not None
        return b.load(items.pointer, index)
    result = b.add(items.low, index)
    if items.pointer is None:
        return result
    cell = b.cell(result)
    with b.when(b.compare("ne", items.pointer, "null", POINTER)):
        cell.set(b.load(items.pointer, index))
    return cell.get()


def end_of(f: Frame, items: Listed, last: bool, none: int) -> Operand:
    b = f.b
    if isinstance(items, Mask):
        found = (bits.highest if last else bits.lowest)(b, items.bits, items.width)
        return b.select(items.is_filled(b), b.add(found, items.window.start), none)
    result = b.cell(none)
    with b.when(b.compare("ne", items.count, 0)):
        result.set(item_at(f, items, b.sub(items.count, 1) if last else 0))
    return result.get()


def walk(f: Frame, items: Listed, step: Step, most: int | None = None) -> None:
    with f.memos.loop():
        _walk(f, items, step, items.most if most is None else min(most, items.most))


def _walk(f: Frame, items: Listed, step: Step, most: int) -> None:
    b = f.b
    if isinstance(items, Mask) and isinstance(items.bits, int):
        items = constant(f, items.constants())
    if isinstance(items, Row):
        with b.counting(items.count) as (index, passing), f.repeated(most):
            step(item_at(f, items, index), passing)
        return
    left, passing = b.cell(items.bits, items.type), Pass(b.label(), b.label())
    b.at(passing.next)
    rest = left.get()
    b.leave_if(b.compare("eq", rest, 0, items.type), passing.done)
    left.set(bits.without_lowest(b, rest, items.width))
    with f.repeated(most):
        step(b.add(bits.lowest(b, rest, items.width), items.window.start), passing)
    b.jump(passing.next)
    b.at(passing.done)


def constant(f: Frame, values: list[int]) -> Row:
    if values and values == list(range(values[0], values[0] + len(values))):
        return Row(None, len(values), len(values), values[0])
    return Row(f.unit.module.table(values, 64).name, len(values), len(values))


def contains(f: Frame, items: Listed, item: Operand) -> Operand:
    b = f.b
    if isinstance(items, Mask):
        return items.combine(b, "and", bit_for(b, item, items.window).bits).is_filled(b)
    if items.pointer is None and items.low is not None:
        above = b.compare("sge", item, items.low)
        return b.op("and", above, b.compare("ult", b.sub(item, items.low), items.count), TRUTH)
    return b.compare("ne", position(f, items, item), items.count)


def position(f: Frame, items: Listed, item: Operand) -> Operand:
    """Of an item that is not in a row, it is the count."""
    b = f.b
    if isinstance(items, Mask):
        lower = bit_for(b, item, items.window).combine(b, "sub", 1)
        return count(b, items.combine(b, "and", lower.bits))
    result, after = b.cell(items.count), b.label()
    if items.low is not None:
        pointer = items.pointer or "null"
        with b.when(b.compare("eq", pointer, "null", POINTER)):
            index = b.extreme("umin", b.sub(item, items.low), items.count)
            result.set(b.select(b.compare("sge", item, items.low), index, items.count))
            b.jump(after)
    if items.pointer is not None:
        with b.counting(items.count) as (at, passing):
            b.leave_if(b.compare("ne", b.load(items.pointer, at), item), passing.next)
            result.set(at)
            b.jump(after)
    b.at(after)
    return result.get()


class Filling:
    """A row being written: in a buffer of its own, or at a `pointer` with room for `most`."""

    def __init__(self, f: Frame, most: int, pointer: Operand | None = None) -> None:
        self.f = f
        self.most = min(most, MOST_ITEMS) if pointer is None else most
        self.pointer = f.buffer(self.most) if pointer is None else pointer
        self.count = f.b.cell(0)

    def add(self, item: Operand, _: object = None) -> None:
        b, at = self.f.b, self.count.get()
        self.f.stop_if(b.compare("uge", at, self.most), context.DECLINED)
        b.store(self.pointer, at, item)
        self.count.set(b.add(at, 1))

    def row(self) -> Row:
        return Row(self.pointer, self.count.get(), self.most)


def written_out(f: Frame, items: Listed) -> tuple[Operand, Operand]:
    """The address and the number of the items."""
    if isinstance(items, Row) and items.pointer is not None and items.low is None:
        return items.pointer, items.count
    filling = Filling(f, items.most)
    walk(f, items, filling.add)
    return filling.pointer, filling.count.get()


def as_mask(f: Frame, items: Listed, window: range) -> Mask:
    """The members that lie in the window."""
    if isinstance(items, Mask):
        return items.within(f.b, window)
    return gather(f, window, lambda step: walk(f, items, step))


def gather(f: Frame, window: range, each: Callable[[Step], None]) -> Mask:
    b = f.b
    found = b.cell(0, f"i{width_of(window)}")
    each(lambda item, _: found.set(bit_for(b, item, window).combine(b, "or", found.get()).bits))
    return Mask(found.get(), window)


# ---- Where paths meet, and between functions, a list is a few plain values


@attrs.frozen
class Carriage:
    """A mask if there is a `window`, or else a row, which may be a range if it `is_long`."""

    window: range | None
    most: int

    @property
    def is_long(self) -> bool:
        return self.most > MOST_BITS

    @property
    def types(self) -> list[str]:
        if self.window is not None:
            return [f"i{width_of(self.window)}"]
        return [POINTER, "i64", "i64"] if self.is_long else [POINTER, "i64"]

    def load(self, f: Frame, items: Listed) -> list[Operand]:
        if self.window is not None:
            return [as_mask(f, items, self.window).bits]
        if self.is_long and isinstance(items, Row):
            return [items.pointer or "null", items.count, items.low or 0]
        return [*written_out(f, items), 0][: len(self.types)]

    def unload(self, values: Sequence[Operand]) -> Listed:
        if self.window is not None:
            return Mask(values[0], self.window)
        return Row(values[0], values[1], self.most, values[2] if self.is_long else None)
