"""Translates a decision into three functions: one lists its moves, two read that listing.

The listing is a row of entries of equal size: the number of moves up to and with the entry, its
option, and then that option's values. Where a head ends by picking from a mask or a range, one
entry stands for all those moves, so a random move is found without listing each of them.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal

import attrs

from rulespec.engine.machine import options_of
from rulespec.native import algorithms, context, lists, sequences, sieves
from rulespec.native.expressions import Value, Writer, is_list
from rulespec.native.frame import MOST_ITEMS, Made
from rulespec.native.ir import POINTER, TRUTH, WORD, Operand
from rulespec.native.sequences import Filling, Mask, Row
from rulespec_compiler.core import expressions as core
from rulespec_compiler.core.program import Decision, Option
from rulespec_compiler.model import types

if TYPE_CHECKING:
    from rulespec.native.unit import Unit

END, OPTION, VALUES = range(3)
MOST_TO_COMBINE = 40
"""Among more items, the number of ways to choose several could outgrow a word."""


@attrs.frozen
class Group:
    """The last pick of a head, with all that follows it as one condition."""

    kind: Literal["mask", "range", "subsets"]
    pick: core.Pick | core.PickSet
    where: core.Expr | None
    window: range

    @property
    def words(self) -> int:
        return sequences.width_of(self.window) // 64 + (self.kind == "subsets")


@attrs.define
class Shape:
    """Where each shown value of an option lies in its entry. That of a group lies at `VALUES`."""

    group: Group | None
    offsets: list[int | None]
    size: int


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


def _room(expr: core.Expr) -> int:
    return min(lists.most_of(expr), MOST_ITEMS)


class Listing:
    """`offer` gives the number of moves, or 0 if nobody is asked."""

    def __init__(self, unit: Unit, number: int) -> None:
        decision = unit.program.block(number).exit
        assert isinstance(decision, Decision)
        self.unit = unit
        self.number = number
        self.decision = decision
        self.options = options_of(decision)
        w = Writer(unit, "offer", [WORD], WORD)
        self.shapes = [self._shape(w, option) for option in self.options]
        self.stride = max((shape.size for shape in self.shapes), default=VALUES)
        self.offer = self._offer(w)

    def _shape(self, w: Writer, option: Option) -> Shape:
        group = self._group(w, option)
        shape = Shape(group, [], VALUES + (group.words if group else 0))
        for shown in option.shown:
            if group and shown.value is group.pick.temp:
                shape.offsets.append(None)
            else:
                shape.offsets.append(shape.size)
                shape.size += 1 + _room(shown.value)
        return shape

    def _group(self, w: Writer, option: Option) -> Group | None:
        clauses = option.clauses
        picks = [at for at, one in enumerate(clauses) if isinstance(one, core.Pick | core.PickSet)]
        if not picks:
            return None
        pick, rest = clauses[picks[-1]], clauses[picks[-1] + 1 :]
        assert isinstance(pick, core.Pick | core.PickSet)
        late = {pick.temp, *(one.temp for one in rest if isinstance(one, core.Bind))}
        values = [shown.value for shown in option.shown if shown.value is not pick.temp]
        if any(w.facts[value].free & late for value in values):
            return None
        for one in clauses[: picks[-1]]:
            if isinstance(one, core.Bind) and is_list(one.value):
                w.windows[one.temp] = lists.window(w, one.value)
        window = lists.window(w, pick.source)
        if isinstance(pick, core.PickSet):
            twins = self.unit.program.twins
            if rest or window is None or len(window) > 64 or lists.most_of(pick.source) > 64:
                return None
            assert isinstance(pick.source.type, types.Many)
            are_things = isinstance(pick.source.type.item, types.Thing)
            if are_things and any(
                twins[one] != one for one in window if one in w.layout.world.cards
            ):
                return None
            if len(window) > MOST_TO_COMBINE and not _is_few(pick.most):
                return None
            return Group("subsets", pick, None, window)
        if pick.suggested:
            return None
        if window is not None:
            return Group("mask", pick, _condition(rest), window)
        is_range = isinstance(pick.source, core.Range) and not rest
        return Group("range", pick, None, range(0)) if is_range else None

    # ---- Listing

    def _first(self, w: Writer) -> Operand:
        return w.b.offset(w.game, w.b.add(w.get("floor"), self.unit.listing_start))

    def _offer(self, w: Writer) -> Made:
        b, decision = w.b, self.decision
        which, again, self._done = b.cell(w.arguments[0]), b.label(), b.label()
        self._which = core.Temp("which", type=types.Number(0, 2))
        self._total, self._top = b.cell(0), b.cell(w.get("floor"))
        b.at(again)
        w.memos.forget()
        with w.binding(self._which, which.get()):
            for index in range(len(decision.options)):
                self._list(w, index)
            is_empty = b.compare("eq", self._total.get(), 0)
            if self.has_suggestions:
                with b.when(b.op("and", is_empty, b.compare("eq", which.get(), 0), TRUTH)):
                    which.set(context.EVERYTHING)
                    b.jump(again)
            with b.when(is_empty):
                is_asked = w.test(decision.ask_anyway) if decision.ask_anyway else 0
                with b.when(b.negate(is_asked)):
                    b.give(0)
            if decision.decline:
                self._list(w, len(decision.options))
        b.at(self._done)
        w.set("ceiling", self._top.get())
        b.give(self._total.get())
        return w.finish()

    @property
    def has_suggestions(self) -> bool:
        clauses = (clause for option in self.options for clause in option.clauses)
        return any(isinstance(clause, core.Pick) and clause.suggested for clause in clauses)

    def _list(self, w: Writer, index: int) -> None:
        option, group = self.options[index], self.shapes[index].group
        clauses = [self._switched(clause) for clause in option.clauses]
        if group:
            clauses = clauses[: option.clauses.index(group.pick)]
        w.stages(clauses, lambda: self._add(w, index))

    def _switched(self, clause: core.Clause) -> core.Clause:
        if not isinstance(clause, core.Pick) or not clause.suggested:
            return clause
        held = clause.source.type
        assert isinstance(held, types.Many)
        either = types.Many(held.item, max(held.most, lists.most_of(clause.suggested)))
        source = core.If(self._which, clause.source, clause.suggested, type=either)
        return core.Pick(clause.temp, source, clause.reason)

    def _add(self, w: Writer, index: int) -> None:
        b, shape, top = w.b, self.shapes[index], self._top.get()
        w.stop_if(b.compare("sgt", top, context.LISTING_WORDS - self.stride), context.DECLINED)
        entry = b.offset(w.game, b.add(top, self.unit.listing_start))
        count = self._write_group(w, shape.group, entry) if shape.group else 1
        is_filled = b.compare("ne", count, 0)
        values = [shown.value for shown in self.options[index].shown]
        pairs = [(at, value) for at, value in zip(shape.offsets, values, strict=True) if at]
        # An entry without moves is written too and then not counted, which saves a branch.
        with b.when(1 if all(w.unit.harmless[value] for _, value in pairs) else is_filled):
            for at, value in pairs:
                if is_list(value):
                    filling = Filling(w, _room(value), b.offset(entry, at + 1))
                    lists.each(w, value, filling.add)
                    b.store(entry, at, filling.count.get())
                else:
                    b.store(entry, at, w.number(value))
        total = b.add(self._total.get(), count)
        if shape.group and shape.group.kind != "mask":
            w.stop_if(b.compare("slt", b.op("or", total, count), 0), context.DECLINED)
        self._total.set(total)
        b.store(entry, END, total)
        if len(self.options) > 1:
            b.store(entry, OPTION, index)
        self._top.set(b.add(top, b.select(is_filled, self.stride, 0)))
        if self.unit.build.stepwise:
            is_first = b.compare("eq", w.number(self._which), context.FIRST)
            b.leave_if(b.op("and", is_first, is_filled, TRUTH), self._done)

    def _write_group(self, w: Writer, group: Group, entry: Operand) -> Operand:
        b, pick = w.b, group.pick
        if group.kind == "range":
            numbers = lists.listed(w, pick.source)
            assert isinstance(numbers, Row) and numbers.low is not None
            b.store(entry, VALUES, numbers.low)
            return numbers.count
        items = sieves.keep(w, pick.temp, group.where, lists.mask(w, pick.source, group.window))
        b.store(entry, VALUES, items.bits, items.type)
        count = sequences.count(b, items)
        if isinstance(pick, core.Pick):
            return count
        least, most = w.number(pick.least), w.number(pick.most)
        b.store(entry, VALUES + 1, least)
        return w.kernel(algorithms.count_subsets, w.game, count, least, most)

    # ---- Reading

    def _moves(self, w: Writer, entry: Operand, k: Operand) -> Iterator[tuple[int, list[Value]]]:
        """Gives each option with the values of the entry's k-th move, inside the code for it."""
        b = w.b
        option = b.load(entry, OPTION) if len(self.options) > 1 else 0
        for index in b.cases(option, range(len(self.options))):
            shape, values = self.shapes[index], list[Value]()
            for at, shown in zip(shape.offsets, self.options[index].shown, strict=True):
                if at is None:
                    assert shape.group
                    values.append(self._member(w, shape.group, entry, k))
                elif is_list(shown.value):
                    values.append(
                        Row(b.offset(entry, at + 1), b.load(entry, at), _room(shown.value))
                    )
                else:
                    values.append(b.load(entry, at))
            yield index, values

    def _member(self, w: Writer, group: Group, entry: Operand, k: Operand) -> Value:
        b = w.b
        if group.kind == "range":
            return b.add(b.load(entry, VALUES), k)
        items = Mask(b.load(entry, VALUES, Mask(0, group.window).type), group.window)
        if group.kind == "mask":
            return sequences.item_at(w, items, k)
        out, least, start = w.buffer(items.most), b.load(entry, VALUES + 1), items.window.start
        count = sequences.count(b, items)
        length = w.kernel(algorithms.nth_subset, w.game, items.bits, count, start, least, k, out)
        return Row(out, length, items.most)

    def _find(self, w: Writer, k: Operand) -> tuple[Operand, Operand]:
        """The entry of the k-th move, and which of its moves that is."""
        b, first = w.b, self._first(w)
        if not any(shape.group for shape in self.shapes):
            return b.offset(first, b.op("mul", k, self.stride)), 0
        picks = [
            one for one in self.options[0].clauses if isinstance(one, core.Pick | core.PickSet)
        ]
        if len(self.options) == len(picks) == 1:
            return first, k
        cursor, before, search, found = b.cell(first, POINTER), b.cell(0), b.label(), b.label()
        b.at(search)
        entry = cursor.get()
        end = b.load(entry, END)
        b.leave_if(b.compare("slt", k, end), found)
        before.set(end)
        cursor.set(b.offset(entry, self.stride))
        b.jump(search)
        b.at(found)
        return entry, b.sub(k, before.get())

    def write_take(self) -> Made:
        w = Writer(self.unit, "take", [WORD], WORD)
        for index, values in self._moves(w, *self._find(w, w.arguments[0])):
            for shown, value in zip(self.options[index].shown, values, strict=True):
                if shown.slot:
                    w.store(shown.slot, None, value)
            if self.unit.build.counting:
                tally = self.unit.tallies.options[self.number, index]
                w.tally(tally)
                w.set("option", tally)
            w.b.give(self.options[index].then)
        return w.finish()

    def write_spell(self) -> Made:
        w = Writer(self.unit, "spell", [POINTER, WORD], WORD)
        b, (out, room) = w.b, w.arguments
        written, before = b.cell(0), b.cell(0)

        def write(word: Operand, _: object = None) -> None:
            at = written.get()
            w.stop_if(b.compare("sge", at, room), context.DECLINED)
            b.store(out, at, word)
            written.set(b.add(at, 1))

        entries = b.op("udiv", b.sub(w.get("ceiling"), w.get("floor")), self.stride)
        with b.counting(entries) as (number, _):
            entry = b.offset(self._first(w), b.op("mul", number, self.stride))
            with b.counting(b.sub(b.load(entry, END), before.get())) as (k, _):
                for index, values in self._moves(w, entry, k):
                    write(index)
                    for value in values:
                        if isinstance(value, Row | Mask):
                            write(sequences.count(b, value))
                            sequences.walk(w, value, write)
                        else:
                            write(value)
            before.set(b.load(entry, END))
        b.give(written.get())
        return w.finish()


def _is_few(most: core.Expr) -> bool:
    return isinstance(most.type, types.Number) and most.type.high <= 12
