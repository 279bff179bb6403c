"""Fits tables to the page: a table and a width in points in, tables and column widths out.

Type never shrinks and no cell is dropped: a table that is too wide is printed in parts.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from itertools import groupby

from rulespec.english.text import Table
from rulespec.scene.svg import text_width

_NUMBER = re.compile(r"[-−+]?\W?[\d,]+%?|–|\d+ × \d+")
_CELL_PADDING = 11
_AFTER_A_NUMBER = 5
_HEAVY = ("term", "strong")
_SHORT_CELL = 24
_NARROW = 120
_GLUE = re.compile(r"(?<=\b\d) (?=[a-z])|(?<=\b[Pp]layer) (?=\d)")


def glued(text: str) -> str:
    """So that no line ends between a digit and what it counts, or in "player 1"."""
    return _GLUE.sub("\N{NO-BREAK SPACE}", text)


def numeric_columns(table: Table) -> list[bool]:
    return [
        column >= table.keys and all(_NUMBER.fullmatch(str(row[column])) for row in table.rows)
        for column in range(len(table.head))
    ]


@functools.lru_cache(maxsize=32)
def _needs(table: Table) -> list[tuple[float, float]]:
    """For each column, the least width that breaks no word, and the width that breaks no line."""
    found, numeric = [], numeric_columns(table)
    heads_wrap = min(len(table.head), len(table.rows) + 2) > 4
    for at, (head, *cells) in enumerate(zip(table.head, *table.rows, strict=True)):
        words = [text_width(word, bold=True) for word in glued(str(head)).split(" ")]
        words += [text_width(word) for cell in cells for word in glued(str(cell)).split(" ")]
        whole = [sum(text_width(r.text, r.style in _HEAVY) for r in cell.runs) for cell in cells]
        whole += [] if heads_wrap else [text_width(str(head), bold=True)]
        padding = _CELL_PADDING + (_AFTER_A_NUMBER if at and numeric[at - 1] > numeric[at] else 0)
        found.append((max(words) + padding, max(*words, *whole) + padding))
    return found


def pieces(table: Table, width: float) -> Iterator[tuple[Table, list[float]]]:
    """The table with its column widths, in several parts if it is wider than the page.

    Columns that have no key compare like with like, and are of one width.
    """
    needs, keys = _needs(table), list(range(table.keys))
    if not keys:
        yield table, [width / len(needs)] * len(needs)
        return
    rest = list(range(table.keys, len(needs)))
    parts = [keys + rest]
    if sum(least for least, _ in needs) > width:
        # Columns such as "Rent, level 1" and "Rent, level 2" stay together if they can.
        def fits(columns: list[int]) -> bool:
            return sum(needs[at][at in keys] for at in columns) <= width

        runs = [list(run) for _, run in groupby(rest, lambda at: str(table.head[at]).split(",")[0])]
        groups = [g for run in runs for g in ([run] if fits(keys + run) else [[at] for at in run])]
        parts = [keys[:]]
        for group in sorted(groups, key=lambda group: len(group) > 1):
            if parts[-1] != keys and (len(group) > 1 or not fits(parts[-1] + group)):
                parts.append(keys[:])
            parts[-1] += group
    for columns in parts:
        # A column of short names is not wrapped to give room to one of sentences.
        snug = {at: (most, most) for at in columns if (most := needs[at][1]) <= _NARROW}
        if sum(snug.get(at, needs[at])[0] for at in columns) <= width * 0.8:
            needs = [snug.get(at, need) for at, need in enumerate(needs)]
        least, most = (sum(needs[at][end] for at in columns) for end in (0, 1))
        share = min(1, max(0, width - least) / (most - least)) if most > least else 0
        widths = [needs[at][0] + share * (needs[at][1] - needs[at][0]) for at in columns]
        rows = tuple(tuple(row[at] for at in columns) for row in (table.head, *table.rows))
        scale = min(1, width / sum(widths))
        yield Table(rows[0], rows[1:], table.caption, table.keys), [w * scale for w in widths]


def side_by_side(table: Table, width: float) -> list[Table]:
    """A long, narrow table as several blocks that stand side by side."""
    wide = sum(most for _, most in _needs(table))
    blocks = min(int((width + 12) // (wide + 12)), len(table.rows) // 7, 3)
    if blocks < 2:
        return [table]
    size = -(-len(table.rows) // blocks)
    starts = range(0, len(table.rows), size)
    return [Table(table.head, table.rows[at : at + size], None, table.keys) for at in starts]


def lying(table: Table, width: float) -> Table:
    """A short lookup on its side, if that fits: two rows read better than two thin columns."""
    if table.keys != 1 or not len(table.head) <= 3 or len(table.rows) < 3:
        return table
    if any(len(str(cell)) > _SHORT_CELL for row in table.rows for cell in row):
        return table
    head, *rows = zip(table.head, *table.rows, strict=True)
    turned = Table(head, tuple(rows), table.caption)
    cells = (max(text_width(str(cell), True) for cell in row) for row in (table.head, *table.rows))
    return turned if sum(wide + _CELL_PADDING for wide in cells) <= width else table
