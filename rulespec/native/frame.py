"""A function that is being made from the rules: its context, its position, its room and its faults.

A fault sets the context's status and returns, and so does each caller in turn. No function reaches
itself, so each large buffer can have a fixed stretch of the context's scratch space.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import attrs

from rulespec.native import context, ir, kernels, running
from rulespec.native.ir import POINTER, WORD, Operand, Typed
from rulespec.native.memos import Memos
from rulespec_compiler.core import expressions as core
from rulespec_compiler.optimise.facts import extent, hull

if TYPE_CHECKING:
    from rulespec.native.unit import Unit

MOST_ITEMS = 1 << 16
"""The longest list that is written out. A longer one is left to the interpreter."""
MOST_ON_STACK = 64
UNWATCHED_PASSES = 2048
"""Loops that can pass more often than this, with those around them, look out for Ctrl-C."""

_DOUBTED = -1
_MOST_CHARGED = 1 << 40


@attrs.frozen
class Made:
    """A function. It `stops` if it can set the status.

    `passes` bounds its unwatched loops, and `unpaid` the instructions that it runs unwatched.
    """

    name: str
    result: str
    stops: bool
    passes: int
    unpaid: int = 0


class Frame:
    def __init__(self, unit: Unit, prefix: str, parameters: Sequence[str], result: str) -> None:
        self.unit = unit
        self.layout = unit.layout
        own = ["ptr noalias", "ptr noalias", *parameters]
        self.b = ir.Body(unit.module, unit.module.name(prefix), own, result)
        self.game, self.m, *self.arguments = self.b.arguments
        self.keeps_buffers = False
        self.memos = Memos(self.b)
        self._is_guessing = False
        self.passes = self._most_passes = 1
        self.unpaid = 0
        """The instructions that unwatched loops and calls may have run."""
        self._exits: dict[int | None, str] = {}

    def finish(self, attributes: str = "") -> Made:
        for status, label in self._exits.items():
            self.b.end("unreachable")
            self.b.at(label)
            if status == _DOUBTED:
                self.set("status", self._doubted())
            elif status is not None:
                self.set("status", status)
            self.b.give()
        self.b.finish(attributes=attributes)
        unpaid = self.unpaid + len(self.b.lines)
        return Made(self.b.name, self.b.result, bool(self._exits), self._most_passes, unpaid)

    def _doubted(self) -> Operand:
        is_interrupted = self.b.compare("eq", self.get("status"), context.INTERRUPTED)
        return self.b.select(is_interrupted, context.INTERRUPTED, context.DECLINED)

    # ---- The context

    def get(self, field: str) -> Operand:
        return self.b.load(self.game, context.FIELDS.index(field))

    def set(self, field: str, value: Operand) -> None:
        self.b.store(self.game, context.FIELDS.index(field), value)

    def tally(self, index: int, by: Operand = 1) -> None:
        at = context.TALLIES + index
        self.b.store(self.game, at, self.b.add(self.b.load(self.game, at), by))

    def stop_if(self, truth: Operand, status: int | None) -> None:
        """Without a status, it has been set already."""
        if truth != 0:
            if status not in self._exits:
                self._exits[status] = self.b.label()
            self.b.leave_if(truth, self._exits[status], rarely=True)

    def fail_if(self, truth: Operand, fault: core.Fault) -> None:
        self.stop_if(truth, context.DECLINED if self._is_guessing else self.unit.status_of(fault))

    def pass_on_status(self) -> None:
        self.stop_if(
            self.b.compare("ne", self.get("status"), 0), _DOUBTED if self._is_guessing else None
        )

    @contextlib.contextmanager
    def guessing(self) -> Iterator[None]:
        """Around work that the interpreter might stop short of, so that it judges any fault."""
        outer, self._is_guessing = self._is_guessing, True
        yield
        self._is_guessing = outer

    def toil(self, instructions: Operand) -> None:
        """Counts the work of a loop, and now and then looks up from it."""
        left = self.b.sub(self.get("effort"), instructions)
        self.set("effort", left)
        with self.b.when(self.b.compare("slt", left, 0), rarely=True):
            self.kernel(running.rest, self.game)
            self.pass_on_status()

    @contextlib.contextmanager
    def repeated(self, most: int, is_call: bool = False) -> Iterator[None]:
        """Goes around the code of a loop's pass, or of a call to a function with such loops."""
        b, outer, before = self.b, self.passes, self.unpaid
        self.passes *= max(most, 1)
        is_watched = self.passes > UNWATCHED_PASSES
        if is_watched:
            mark, size = b.mark(), f"%{b.label()}"
            self.toil(size)
            self.passes = 1
        self._most_passes = max(self._most_passes, self.passes)
        start, self.unpaid = len(b.lines), 0
        yield
        each = min(len(b.lines) - start + self.unpaid, _MOST_CHARGED)
        if is_watched:
            b.insert(mark, f"{size} = add {WORD} 0, {each}")
        self.passes = outer
        self.unpaid = before + (0 if is_watched else each if is_call else each * most)

    # ---- Calls

    def call(self, made: Made, *arguments: Typed) -> Operand:
        with self.repeated(made.passes, is_call=True):
            self.unpaid = made.unpaid
            own = (POINTER, self.game), (POINTER, self.m)
            result = self.b.call(made.result, made.name, *own, *arguments)
        if made.stops:
            self.pass_on_status()
        return result

    def kernel(self, function: kernels.Kernel, *arguments: Operand) -> Operand:
        callee = self.unit.kernel(function)
        typed = zip(kernels.signature(function)[0], arguments, strict=True)
        return self.b.call(callee.result, callee.name, *typed)

    def on_cards(self, function: kernels.Kernel, *arguments: Operand) -> Operand:
        return self.kernel(function, self.game, self.m, *arguments)

    # ---- Memory

    def buffer(self, words: int) -> Operand:
        if words <= MOST_ON_STACK and not self.keeps_buffers:
            return self.b.reserve(f"[{max(words, 1)} x {WORD}]")
        return self.b.offset(self.game, self.unit.reserve(words))

    def inside(self, key: Operand, values: range | list[int], span: range) -> Operand:
        """A key's index in a span. It stays inside even where the code that guards it does not."""
        index = self.b.sub(key, span.start)
        if isinstance(index, int):
            return min(max(index, 0), max(extent(span) - 1, 0))
        if values and values[0] in span and values[-1] in span:
            return index
        return self.b.extreme("umin", index, max(extent(span) - 1, 0))

    def through(self, table: Mapping[int, int], key: Operand, keys: range | list[int]) -> Operand:
        """A table's entry, by arithmetic where the entries rise evenly. A missing one is 0."""
        if isinstance(key, int):
            return table.get(key, 0)
        entries = [table.get(one, 0) for one in keys] or [0]
        if len(set(entries)) == 1:
            return entries[0]
        # Often only the entry for none is out of line.
        for skipped in (0, 1) if len(keys) > 2 and keys[0] == 0 else (0,):
            if line := _line(keys[skipped:], entries[skipped:]):
                value = self.b.add(self.b.op("mul", key, line[0]), line[1])
                is_none = self.b.compare("eq", key, 0) if skipped else 0
                return self.b.select(is_none, entries[0], value)
        span = hull(keys)
        values = self.unit.module.table(table.get(one, 0) for one in span)
        return self.b.entry(values, self.b.sub(key, span.start))


def _line(keys: Sequence[int], entries: Sequence[int]) -> tuple[int, int] | None:
    """The step and the start of entries that rise evenly."""
    step = (entries[1] - entries[0]) // (keys[1] - keys[0])
    start = entries[0] - keys[0] * step
    fits = all(entry == start + key * step for key, entry in zip(keys, entries, strict=True))
    return (ir.signed(step), ir.signed(start)) if fits else None
