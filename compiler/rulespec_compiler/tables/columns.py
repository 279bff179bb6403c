"""Rows of fields go in, named columns and rows of cells come out.

The separator and the header row are the pair that shows most of the columns the game asks for.
Every row has every column, and no filled cell of a wanted column is dropped without a message.
"""

from __future__ import annotations

import bisect
import contextlib
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping

import attrs

from rulespec_compiler.decoding import composed
from rulespec_compiler.diagnostics import (
    MOST_PROBLEMS,
    Diagnostic,
    Related,
    RulesError,
    Source,
    Span,
    gave_up,
)
from rulespec_compiler.tables.cells import Cell, name_of, whole_number
from rulespec_compiler.tables.limits import LONGEST_CELL, check_size
from rulespec_compiler.tables.records import Field

_ROWS_SEARCHED = 100
_LONGEST_HEADING = 200
_MOST_TOTALS = 20
_TOTALS = frozenset({"total", "totals", "grand_total", "sum", "subtotal", "sub_total"})
_INVISIBLE = str.maketrans("\u00a0\u202f", "  ", "\u200b\ufeff\u200e\u200f")
_CONTROLS = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f]")
_TROUBLES = {
    "date": (
        "is a date or a time",
        "A spreadsheet turns 1-2 or 3/4 into a date. Format the cell as text, and type it again.",
    ),
    "formula": (
        "is a formula with no saved value",
        "Open the workbook in your spreadsheet program, recalculate it, and save it.",
    ),
    "error": ("holds an error", "Mend its formula."),
    "long": (f"has more than {LONGEST_CELL:,} characters", "Shorten it."),
    "merged": ("is merged with the cell on its left", "Unmerge them, and fill in each one."),
}


@attrs.frozen
class Sheet:
    source: Source
    header: Span
    columns: tuple[str, ...]
    rows: tuple[dict[str, Cell], ...]


def tidy(text: str) -> str:
    return composed(_CONTROLS.sub("", text).translate(_INVISIBLE)).strip()


def is_called_a_total(text: str) -> bool:
    return name_of(text[:_LONGEST_HEADING]) in _TOTALS


def _totals(rows: list[dict[str, Cell]]) -> set[int]:
    """The rows called "Total" that do add up all above them, or all since the last such row."""
    labels = (next(cell.text for cell in row.values() if cell.text) for row in rows)
    called = (index for index, label in enumerate(labels) if is_called_a_total(label))
    found: set[int] = set()
    for index in itertools.islice(called, _MOST_TOTALS):
        above = [row for at, row in enumerate(rows[:index]) if at not in found]
        section = rows[max(found, default=-1) + 1 : index]
        if _adds_up(rows[index], section) or _adds_up(rows[index], above):
            found.add(index)
    return found


def _adds_up(row: dict[str, Cell], above: list[dict[str, Cell]]) -> bool:
    for column, cell in row.items():
        if any(len(other[column].text) > _LONGEST_HEADING for other in (row, *above)):
            continue
        with contextlib.suppress(RulesError):
            total = sum(whole_number(other[column]) for other in above if other[column].text)
            if whole_number(cell) == total > 0:
                return True
    return False


class Reader:
    """Turns the records of one source into a sheet, and collects what is wrong with them.

    `tab` is the name of a workbook's sheet.
    """

    def __init__(self, source: Source, wanted: frozenset[str], tab: str | None = None) -> None:
        self.within = "" if tab is None else f"sheet `{tab}`, "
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
        name = name_of(field.text[:_LONGEST_HEADING])
        return name if name in self.wanted else self.unspaced.get(name.replace("_", ""), name)

    def headers(self, records: Iterable[list[Field]]) -> Iterator[tuple[int, set[str]]]:
        """The rows that could be the header, with the columns that each would name."""
        filled = (row for row in enumerate(records) if any(map(self.column, row[1])))
        for index, fields in itertools.islice(filled, _ROWS_SEARCHED):
            yield index, {self.column(field) for field in fields} - {""}

    def has_header(self, records: Iterable[list[Field]]) -> bool:
        return any(names & self.wanted for _, names in self.headers(records))

    def find_header(self, splits: Mapping[str, Iterable[list[Field]]]) -> tuple[str, int] | None:
        """The best separator and row, from the records as each separator splits them."""
        best, found = (-1, 0), None
        for separator, records in splits.items():
            for index, names in self.headers(records):
                # A number names no column, so a long row of data does not outdo a header.
                score = len(names & self.wanted), sum(not name[0].isdigit() for name in names)
                # On a tie, a wider row beats only a title, or itself split wrongly.
                wider = score > best and (best[1] <= 1 or (found and index == found[1]))
                if score[0] > best[0] or wider:
                    best, found = score, (separator, index)
        return found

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
        if "number" not in names:
            names = [
                "number" if tidy(field.text) == "#" else name
                for field, name in zip(header, names, strict=True)
            ]
        self.check_quotes(header, top + 1, [])
        columns = self.columns(header, names, top + 1)
        check_size(len(records), len(records) * len(columns))
        used = [name for name in columns if name in self.wanted] or list(columns)
        rows, flaws = [], []
        for number, fields in enumerate(records[top + 1 :], top + 2):
            if self.check_quotes(fields, number, names):
                self.check_width(fields, number, names, separator)
            missing = Field("", fields[-1].end, fields[-1].end)
            row, troubles = {}, []
            for name, index in columns.items():
                field = fields[index] if index < len(fields) else missing
                where = f"{self.within}row {number}, column `{name}`"
                span = self.span(field.start, field.end)
                row[name] = Cell(tidy(field.text), span, where, separator == ",", field.is_number)
                trouble = "long" if len(field.text) > LONGEST_CELL else field.trouble
                if trouble and name in self.wanted:
                    troubles.append((row[name], trouble))
            # Sheets that were pasted together repeat their header.
            repeated = len(columns) > 1 and all(
                row[name].text == tidy(header[index].text) for name, index in columns.items()
            )
            if any(row[name].text.strip("`") for name in used) and not repeated:
                rows.append(row)
                flaws.append(troubles)
        totals = _totals(rows)
        rows = [row for at, row in enumerate(rows) if at not in totals]
        self.check_values(one for at, some in enumerate(flaws) if at not in totals for one in some)
        if len(self.problems) > MOST_PROBLEMS:
            self.problems[MOST_PROBLEMS:] = [gave_up(self.problems[MOST_PROBLEMS - 1])]
        if self.problems:
            raise RulesError(*self.problems)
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
                        f"Columns {columns[name] + 1} and {index + 1} in {self.within}row {number} "
                        f"are both called `{name}`.",
                        "Rename or delete the one that the game should not use.",
                        related=(Related(self.span(first.start, first.end), "the first one"),),
                    )
                )
        return columns

    def check_values(self, troubles: Iterable[tuple[Cell, str]]) -> None:
        for cell, trouble in troubles:
            what, fix = _TROUBLES[trouble]
            message = f"The cell in {cell.where} {what}."
            self.problems.append(Diagnostic("bad-cell", cell.span, message, fix))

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
            if tidy(field.text):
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
