"""Translates `LongestLine`: shifts of a mask of cells, or a kernel for a grid too large for one."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rulespec.native import algorithms, lists, sequences
from rulespec.native.ir import Operand
from rulespec.native.sequences import MOST_BITS, Mask
from rulespec_compiler.core import expressions as core

if TYPE_CHECKING:
    from rulespec.native.expressions import Writer


def _cells(expr: core.LongestLine) -> range:
    return range(expr.first, expr.first + expr.width * expr.height)


def fits(expr: core.LongestLine) -> bool:
    return len(_cells(expr)) <= MOST_BITS


def _pairs(w: Writer, board: Mask, width: int) -> Iterator[tuple[Mask, int]]:
    """For each direction: the cells whose next cell is in the set too, and the step to it."""
    cells = board.window
    for across, up in ((1, 0), (0, 1), (1, 1), (-1, 1)):
        step = up * width + across
        inner = [cell for cell in cells if 0 <= (cell - cells.start) % width + across < width]
        if 0 < step < len(cells):
            pairs = _overlap(w, board, step)
            yield pairs.combine(w.b, "and", sequences.pack(inner, cells)) if across else pairs, step


def _overlap(w: Writer, cells: Mask, step: int) -> Mask:
    shifted = cells.combine(w.b, "lshr", step).bits if step < cells.most else 0
    return cells.combine(w.b, "and", shifted)


def longest_line(w: Writer, expr: core.LongestLine) -> Operand:
    b = w.b
    if not fits(expr):
        items = sequences.written_out(w, lists.listed(w, expr.cells))
        flags = w.buffer(len(_cells(expr)))
        return w.kernel(algorithms.longest_line, *items, expr.first, expr.width, expr.height, flags)
    board = lists.members(w, expr.cells, _cells(expr), True)
    longest = b.number(board.is_filled(b))
    for pairs, step in _pairs(w, board, expr.width):
        left, length = b.cell(pairs.bits, pairs.type), b.cell(0)
        with b.counting(board.most) as (passed, passing):
            rest = Mask(left.get(), pairs.window)
            b.leave_if(b.negate(rest.is_filled(b)), passing.done)
            length.set(b.add(passed, 2))
            left.set(_overlap(w, rest, step).bits)
        longest = b.extreme("smax", longest, length.get())
    return longest


def has_line(w: Writer, expr: core.LongestLine, length: int) -> Operand:
    b, board = w.b, lists.members(w, expr.cells, _cells(expr), True)
    if length < 2:
        return board.is_filled(b) if length == 1 else 1
    found = Mask(0, board.window)
    for starts, step in _pairs(w, board, expr.width):
        reached = 1
        while reached < min(length - 1, board.most):
            further = min(reached, length - 1 - reached)
            starts, reached = _overlap(w, starts, further * step), reached + further
        found = starts.combine(b, "or", found.bits)
    return found.is_filled(b)
