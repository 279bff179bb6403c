"""Loops over the lists that a `PickSet` tries, in the order of `engine.lists.subsets`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from rulespec.native import algorithms, context, lists, sequences
from rulespec.native.frame import MOST_ITEMS
from rulespec.native.ir import TRUTH, Operand, Pass
from rulespec.native.sequences import Row
from rulespec_compiler.core import expressions as core
from rulespec_compiler.core import make
from rulespec_compiler.model import types

if TYPE_CHECKING:
    from rulespec.native.expressions import Writer

MOST_NESTED = 3
"""A fixed number of items up to this is picked by plain loops, one in another."""


class Subsets:
    def __init__(self, w: Writer, pick: core.PickSet, body: Callable[[], None]) -> None:
        self.w = w
        self.pick = pick
        self.body = body
        source = lists.listed(w, pick.source)
        self.items, self.count = sequences.written_out(w, source)
        self.room = min(source.most, MOST_ITEMS)
        w.stop_if(w.b.compare("ugt", self.count, self.room), context.DECLINED)
        self.links = w.buffer(self.room)
        self._link(source)

    def _link(self, source: sequences.Listed) -> None:
        w, b, item = self.w, self.w.b, make.many(self.pick.source).item
        are_things, after = isinstance(item, types.Thing), b.label()
        window, twins = sequences.span_of(item), w.unit.program.twins
        if window is not None and not (are_things and any(twins[x] != x for x in window)):
            different = sequences.count(b, sequences.as_mask(w, source, window))
            with b.when(b.compare("eq", different, self.count)):
                with b.counting(self.count) as (at, _):
                    b.store(self.links, at, -1)
                b.jump(after)
        w.on_cards(algorithms.link_equals, self.items, self.count, int(are_things), self.links)
        b.at(after)

    def write(self) -> None:
        length = make.known(self.pick.least)
        if length in range(1, MOST_NESTED + 1) and length == make.known(self.pick.most):
            self._nested(length, [])
        else:
            self._stepped()

    def _nested(self, length: int, taken: list[Operand]) -> None:
        w, b = self.w, self.w.b
        if len(taken) == length:
            chosen = w.buffer(length)
            for place, at in enumerate(taken):
                b.store(chosen, place, b.load(self.items, at))
            with w.binding(self.pick.temp, Row(chosen, length, length)):
                return self.body()
        start = b.add(taken[-1], 1) if taken else 0
        with w.memos.loop(), b.counting(b.sub(self.count, start)) as (index, _):
            at = b.add(start, index)
            link = b.load(self.links, at)
            is_free = b.compare("slt", link, 0)
            for earlier in taken:
                is_free = b.op("or", is_free, b.compare("eq", link, earlier), TRUTH)
            with w.repeated(self.room), b.when(is_free):
                self._nested(length, [*taken, at])

    def _stepped(self) -> None:
        w, b, room = self.w, self.w.b, self.room
        taken, used, chosen = (w.buffer(room) for _ in range(3))
        least = b.extreme("smax", w.number(self.pick.least), 0)
        most = b.extreme("smin", w.number(self.pick.most), self.count)
        lengths = b.select(b.compare("slt", most, least), 0, b.add(b.sub(most, least), 1))
        with w.memos.loop(), b.counting(lengths) as (extra, passing):
            length, fresh, again = b.add(least, extra), b.cell(1), Pass(b.label(), passing.next)
            b.at(again.next)
            parts = taken, used, self.links, self.count, length, fresh.get()
            b.leave_if(b.compare("eq", w.kernel(algorithms.next_subset, *parts), 0), again.done)
            fresh.set(0)
            with b.counting(length) as (at, _):
                b.store(chosen, at, b.load(self.items, b.load(taken, at)))
            with (
                w.repeated(1 << min(room, 62)),
                w.binding(self.pick.temp, Row(chosen, length, room)),
            ):
                self.body()
            b.jump(again.next)
