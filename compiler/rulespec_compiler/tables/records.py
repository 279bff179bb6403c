"""Delimited text goes in, rows of fields come out, each field with its offsets in the text.

The standard `csv` module cannot say where a field lies, and a message needs that for its caret.
Splitting fails only for size: a quote that is left open is marked, for the caller to report.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

import attrs

from rulespec_compiler.tables.limits import check_size

SEPARATORS = ",;\t|"


@attrs.frozen
class Field:
    """Only a workbook knows that a cell `is_number`, or has a `trouble` such as being a date."""

    text: str
    start: int
    end: int
    unclosed: bool = False
    is_number: bool = False
    trouble: str | None = None


def split_records(text: str, separator: str, start: int = 0) -> Iterator[list[Field]]:
    """Every row from `start` on, empty ones too. Lines must end in a bare line feed."""
    mark = re.escape(separator)
    blank = rf"[^\S\n{mark}]*"
    # `="007"` is how a spreadsheet is told to leave a cell's text alone.
    quoted = re.compile(rf'{blank}=?"((?:[^"]++|"")*+)"{blank}(?=[{mark}\n]|\Z)')
    plain = re.compile(rf"{blank}([^{mark}\n]*)")
    row: list[Field] = []
    position, rows, cells = start, 0, 0
    # A spreadsheet may save a million empty rows below the table.
    end = text.find("\n", len(text.rstrip(f"{separator}{SEPARATORS} \n")))
    while position < (len(text) if end < 0 else end) or row:
        check_size(rows + 1, cells := cells + 1)
        if match := quoted.match(text, position):
            row.append(Field(match[1].replace('""', '"'), *match.span(1)))
        else:
            match = plain.match(text, position)
            assert match is not None
            found = match[1].rstrip()
            # `"Big" cat` closes its quotes, and is taken as it stands.
            unclosed = found.startswith('"') and found.count('"') % 2 == 1
            row.append(Field(found, match.start(1), match.start(1) + len(found), unclosed))
        position = match.end() + 1
        if text[match.end() : position] != separator:
            yield row
            row, rows = [], rows + 1
