"""Fits a summary to its paper: a sheet and its room in, what to print of it out.

Heights are estimates for 11-point type. Paper measures a few versions, and takes one that fits.
"""

from __future__ import annotations

import math
from collections.abc import Iterable

from rulespec.book import columns
from rulespec.book.document import Heading, Node, Sheet, SheetPart
from rulespec.english.text import Block, Listing, Paragraph, Table

_LETTER = 4.65
_LINE = 12.2
_GAP = 2.2
_INDENT = 16
_HEADING = 22
_ROW = 4
_SHARES = (1.05, 1, 0.94, 0.75, 0)


def height(blocks: Iterable[Node], width: float) -> float:
    """Of text and tables, in a column of this width."""
    total = 0.0
    for block in blocks:
        if isinstance(block, Paragraph):
            total += _lines(str(block), width) + _GAP
        elif isinstance(block, Listing):
            total += sum(height(item, width - _INDENT) for item in block.items)
        elif isinstance(block, Table):
            total += _LINE * (2 if block.caption else 1)
            for part, widths in columns.pieces(columns.lying(block, width), width):
                for row in (part.head, *part.rows):
                    cells = zip(row, widths, strict=True)
                    total += _ROW + max(_lines(str(cell), wide - 5) for cell, wide in cells)
        else:
            total += _lines(getattr(block, "text", ""), width) + _GAP
    return total


def _lines(text: str, width: float) -> float:
    return math.ceil(len(text) * _LETTER / max(width, _INDENT)) * _LINE


def version(sheet: Sheet, width: float, room: float) -> tuple[Node, ...]:
    """The first step, and each later one that still fits into a column of this size."""
    return _nodes(_chosen(sheet, _heights(sheet, width), room))


def versions(sheet: Sheet, width: float, room: float) -> list[tuple[Node, ...]]:
    """Ever shorter ones, from a little more than seems to fit down to the least."""
    heights = _heights(sheet, width)
    return list(dict.fromkeys(_nodes(_chosen(sheet, heights, room * share)) for share in _SHARES))


def _heights(sheet: Sheet, width: float) -> list[dict[SheetPart, float]]:
    return [{part: height(blocks, width) for part, blocks in s.words.items()} for s in sheet.steps]


def _chosen(
    sheet: Sheet, heights: list[dict[SheetPart, float]], room: float
) -> dict[SheetPart, tuple[Block, ...]]:
    chosen, used = dict(sheet.steps[0].words), heights[0]
    for step, tall in zip(sheet.steps[1:], heights[1:], strict=True):
        if step.unless and chosen.get(step.unless):
            continue
        wanted = used | tall
        if sum(wanted.values()) + _HEADING * len({part.heading for part in wanted}) <= room:
            chosen, used = {**chosen, **step.words}, wanted
    return chosen


def _nodes(chosen: dict[SheetPart, tuple[Block, ...]]) -> tuple[Node, ...]:
    nodes: list[Node] = []
    heading = None
    for part in sorted(filter(chosen.get, chosen)):
        nodes += [Heading(2, part.heading)] if part.heading != heading else []
        nodes += chosen[part]
        heading = part.heading
    return tuple(nodes)
