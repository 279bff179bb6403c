"""Translates a decision into three functions: one lists its moves, two read that listing.

The listing is a row of entries of equal size: the number of moves up to and with the entry, its
option, and then that option's values. Where a head ends in a `Group`, one entry stands for all its
moves, so a random move is found without listing each of them.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import attrs

from rulespec.engine.machine import options_of
from rulespec.native import context, lists, sequences
from rulespec.native.expressions import Value, Writer, is_list
from rulespec.native.frame import MOST_ITEMS, Made
from rulespec.native.groups import Group, group_of
from rulespec.native.ir import POINTER, TRUTH, WORD, Operand
from rulespec.native.sequences import Filling, Mask, Row
from rulespec_compiler.core import expressions as core
from rulespec_compiler.core.program import Decision, Option
from rulespec_compiler.model import types

if TYPE_CHECKING:
    from rulespec.native.unit import Unit

END, OPTION, VALUES = range(3)


@attrs.frozen
class Shape:
    """Where each shown value of an option lies in its entry, unless its group gives it."""

    group: Group
    offsets: dict[int, core.Expr]
    size: int


def _room(expr: core.Expr) -> int:
    return min(lists.most_of(expr), MOST_ITEMS)


def _shape(w: Writer, option: Option) -> Shape:
    group = group_of(w, option)
    picked = [factor.pick.temp for factor in group.factors]
    offsets, size = {}, VALUES + group.words
    for value in dict.fromkeys(shown.value for shown in option.shown):
        if value not in picked:
            offsets[size] = value
            size += 1 + _room(value)
    return Shape(group, offsets, size)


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
        self.shapes = [_shape(w, option) for option in self.options]
        self.stride = max((shape.size for shape in self.shapes), default=VALUES)
        self.offer = self._offer(w)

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
        clauses = [self._switched(clause) for clause in self.shapes[index].group.before]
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
        count = shape.group.write(w, b.offset(entry, VALUES))
        is_filled, values = b.compare("ne", count, 0), shape.offsets.values()
        # An entry without moves is written too and then not counted, which saves a branch.
        with b.when(1 if all(w.unit.harmless[value] for value in values) else is_filled):
            for at, value in shape.offsets.items():
                if is_list(value):
                    filling = Filling(w, _room(value), b.offset(entry, at + 1))
                    lists.each(w, value, filling.add)
                    b.store(entry, at, filling.count.get())
                else:
                    b.store(entry, at, w.number(value))
        total = b.add(self._total.get(), count)
        if not all(factor.is_mask for factor in shape.group.factors):
            w.stop_if(b.compare("slt", b.op("or", total, count), 0), context.DECLINED)
        self._total.set(total)
        b.store(entry, END, total)
        if len(self.options) > 1:
            b.store(entry, OPTION, index)
        self._top.set(b.add(top, b.select(is_filled, self.stride, 0)))
        if self.unit.build.stepwise:
            is_first = b.compare("eq", w.number(self._which), context.FIRST)
            b.leave_if(b.op("and", is_first, is_filled, TRUTH), self._done)

    # ---- Reading

    def _moves(self, w: Writer, entry: Operand, k: Operand) -> Iterator[tuple[int, list[Value]]]:
        """Gives each option with the values of the entry's k-th move, inside the code for it."""
        b = w.b
        option = b.load(entry, OPTION) if len(self.options) > 1 else 0
        for index in b.cases(option, range(len(self.options))):
            shape = self.shapes[index]
            values = shape.group.members(w, b.offset(entry, VALUES), k)
            for at, value in shape.offsets.items():
                word = b.load(entry, at)
                is_row = is_list(value)
                values[value] = Row(b.offset(entry, at + 1), word, _room(value)) if is_row else word
            yield index, [values[shown.value] for shown in self.options[index].shown]

    def _find(self, w: Writer, k: Operand) -> tuple[Operand, Operand]:
        """The entry of the k-th move, and which of its moves that is."""
        b, first = w.b, self._first(w)
        if not any(shape.group.factors for shape in self.shapes):
            return b.offset(first, b.op("mul", k, self.stride)), 0
        before_it = self.shapes[0].group.before
        if len(self.options) == 1 and all(isinstance(x, core.Test | core.Bind) for x in before_it):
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
