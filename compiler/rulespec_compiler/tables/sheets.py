"""A spreadsheet file goes in, named columns and rows of cells come out.

The separator and the header row are the pair that shows most of the columns the game asks for.
Every row has every column, and no filled cell of a wanted column is dropped without a message.
"""

from __future__ import annotations

import bisect
import contextlib
import functools
import itertools
import re
import unicodedata
from collections.abc import Collection
from pathlib import Path

import attrs

from rulespec_compiler.diagnostics import (
    Diagnostic,
    Related,
    RulesError,
    Source,
    Span,
    error,
    suggest,
)
from rulespec_compiler.syntax.decoding import decode
from rulespec_compiler.tables.cells import Cell, name_of, whole_number
from rulespec_compiler.tables.records import Field, split_records

_SEPARATORS = ",;\t|"
_ROWS_SEARCHED = 100
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_INVISIBLE = str.maketrans("\u00a0\u202f", "  ", "\u200b\ufeff\u200e\u200f")


@attrs.frozen
class Sheet:
    source: Source
    header: Span
    columns: tuple[str, ...]
    rows: tuple[dict[str, Cell], ...]


def read_sheet(path: Path, wanted: Collection[str], at: Span) -> Sheet:
    """Reads a sheet. `wanted` are the columns the game may use; `at` is the line that names it."""
    try:
        data = path.read_bytes()
    except (OSError, ValueError) as trouble:
        raise _unreadable(path, at, trouble) from None
    if data.startswith(_WORKBOOK_SIGNATURES):
        message = f"`{path.name}` is a workbook, and the rules read only CSV files."
        raise error("unreadable-sheet", at, message, "Save the sheet as CSV and name that file.")
    sheet = _parse(str(path), data, frozenset(map(name_of, wanted)))
    if sheet is None:
        fix = "Give it a row of column names, with the data below."
        raise error("empty-sheet", at, f"`{path.name}` is empty.", fix)
    if not sheet.rows:
        message = f"`{path.name}` has a header, but no rows below it."
        raise error("empty-sheet", sheet.header, message, "Fill in at least one row.")
    return sheet


def _unreadable(path: Path, at: Span, trouble: Exception) -> RulesError:
    if isinstance(trouble, PermissionError):
        fix = "Close it in your spreadsheet program, and check that you may read it."
        return error("unreadable-sheet", at, f"`{path.name}` cannot be opened.", fix)
    try:
        beside = [file.name for file in path.parent.iterdir() if file.suffix != ".rules"]
    except (OSError, ValueError):
        beside = []
    fix = suggest(path.name, beside, f"Save the spreadsheet as CSV at `{path}`.")
    return error("missing-sheet", at, f"There is no spreadsheet called `{path.name}`.", fix)


@functools.lru_cache(maxsize=128)
def _parse(path: str, data: bytes, wanted: frozenset[str]) -> Sheet | None:
    text = re.sub(r"\r\r?\n|\r", "\n", decode(data)).rstrip("\x1a\x00")
    declared = re.match(r'"?sep=([^\w\n"])"?[,;\t]*\n', text, re.IGNORECASE)
    start = declared.end() if declared else 0
    reader = _Reader(Source(path, text), wanted)
    best: tuple[tuple[int, int], str, int] = (-1, 0), "", 0
    for separator in declared[1] if declared else _SEPARATORS:
        rows = enumerate(split_records(text, separator, start))
        filled = (row for row in rows if any(name_of(field.text) for field in row[1]))
        for index, fields in itertools.islice(filled, _ROWS_SEARCHED):
            names = {reader.column(field) for field in fields} - {""}
            # A number names no column, so a long row of data does not outdo a header.
            score = len(names & wanted), sum(not name[0].isdigit() for name in names)
            # With as many wanted columns, a wider row beats only a title, or itself split wrongly.
            wider = score > best[0] and (best[0][1] <= 1 or index == best[2])
            if score[0] > best[0][0] or wider:
                best = score, separator, index
    _, separator, index = best
    if not separator:
        return None
    return reader.sheet(list(split_records(text, separator, start)), index, separator)


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text.translate(_INVISIBLE)).strip()


def _is_total(row: dict[str, Cell], above: list[dict[str, Cell]]) -> bool:
    """A last row called "Total" is no card, provided that it does add up one of the columns."""
    label = next(name_of(cell.text) for cell in row.values() if cell.text)
    if label not in ("total", "totals", "grand_total", "sum"):
        return False
    for column, cell in row.items():
        with contextlib.suppress(RulesError):
            total = sum(whole_number(other[column]) for other in above if other[column].text)
            if whole_number(cell) == total > 0:
                return True
    return False


class _Reader:
    """Turns the records of one source into a sheet, and collects what is wrong with them."""

    def __init__(self, source: Source, wanted: frozenset[str]) -> None:
        self.source = source
        self.wanted = wanted
        self.unspaced = {name.replace("_", ""): name for name in sorted(wanted)}
        self.line_starts = [
            0,
            *(match.end() for match in re.finditer("\n", source.text)),
        ]
        self.problems: list[Diagnostic] = []

    def column(self, field: Field) -> str:
        """`PawNumber` is the wanted `paw_number` too."""
        name = name_of(field.text)
        return name if name in self.wanted else self.unspaced.get(name.replace("_", ""), name)

    def span(self, start: int, end: int) -> Span:
        first, last = (bisect.bisect_right(self.line_starts, at) for at in (start, end))
        column, end_column = (
            start - self.line_starts[first - 1],
            end - self.line_starts[last - 1],
        )
        return Span(self.source, first, column + 1, last, end_column + 1)

    def sheet(self, records: list[list[Field]], top: int, separator: str) -> Sheet:
        header = records[top]
        names = [self.column(field) for field in header]
        self.check_quotes(header, top + 1, [])
        columns = self.columns(header, names, top + 1)
        used = [name for name in columns if name in self.wanted] or list(columns)
        rows = []
        for number, fields in enumerate(records[top + 1 :], top + 2):
            if self.check_quotes(fields, number, names):
                self.check_width(fields, number, names, separator)
            missing = Field("", fields[-1].end, fields[-1].end)
            row = {}
            for name, index in columns.items():
                field = fields[index] if index < len(fields) else missing
                where = f"row {number}, column `{name}`"
                span = self.span(field.start, field.end)
                row[name] = Cell(_tidy(field.text), span, where, separator == ",")
            # Sheets that were pasted together repeat their header.
            repeated = len(columns) > 1 and all(
                row[name].text == _tidy(header[index].text) for name, index in columns.items()
            )
            if any(row[name].text.strip("`") for name in used) and not repeated:
                rows.append(row)
        if self.problems:
            raise RulesError(*self.problems)
        if rows and _is_total(rows[-1], rows[:-1]):
            rows.pop()
        span = self.span(header[0].start, header[-1].end)
        return Sheet(self.source, span, tuple(columns), tuple(rows))

    def columns(self, header: list[Field], names: list[str], number: int) -> dict[str, int]:
        columns: dict[str, int] = {}
        for index, name in enumerate(names):
            if name and columns.setdefault(name, index) != index and name in self.wanted:
                first, second = header[columns[name]], header[index]
                self.problems.append(
                    Diagnostic(
                        "duplicate-column",
                        self.span(second.start, second.end),
                        f"Columns {columns[name] + 1} and {index + 1} in row {number} "
                        f"are both called `{name}`.",
                        "Rename or delete the one that the game should not use.",
                        related=(Related(self.span(first.start, first.end), "the first one"),),
                    )
                )
        return columns

    def check_quotes(self, fields: list[Field], number: int, names: list[str]) -> bool:
        for index, field in enumerate(fields):
            if field.unclosed:
                column = f"`{names[index]}`" if any(names[index : index + 1]) else index + 1
                self.problems.append(
                    Diagnostic(
                        "unclosed-quote",
                        self.span(field.start, field.end),
                        f"The quotation mark in row {number}, column {column} is never closed.",
                        'End the cell with `"`. Write a quotation mark inside it as `""`.',
                    )
                )
                return False
        return True

    def check_width(self, fields: list[Field], number: int, names: list[str], mark: str) -> None:
        for index, field in enumerate(fields[len(names) :], len(names) + 1):
            if _tidy(field.text):
                shown = "a tab" if mark == "\t" else f"`{mark}`"
                self.problems.append(
                    Diagnostic(
                        "surplus-cell",
                        self.span(field.start, field.end),
                        f"There is something in row {number}, column {index}, "
                        f"but the header ends at column {len(names)}.",
                        f"Put quotation marks round any cell that has {shown} in it, "
                        "or give this column a name.",
                    )
                )
                return
