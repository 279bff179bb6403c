"""An Excel workbook goes in, its sheets come out as the rows of fields that a CSV file gives.

Nothing in it is run: a formula gives the value that was saved with it. Its size is checked before
anything is unpacked. Each sheet also becomes text, a line for each row, which messages quote and
records hash, so formatting a workbook changes nothing.
"""

from __future__ import annotations

import bisect
import contextlib
import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

import attrs
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from rulespec_compiler.tables.limits import MOST_BYTES, MOST_CELLS, Refusal, check_size
from rulespec_compiler.tables.records import Field

_MOST_PARTS = 1000
_MOST_TAGS = 500_000
_MOST_COSTLY_TAGS = 80_000
# The library makes an object of anything but a cell, at several times the cost.
_COSTLY_TAG = re.compile(rb"<(?!/|(?:\w{1,9}:)?(?:c|v|f|t|row)[\s/>])")
_SMALLER = "Copy the sheets that the game uses into a new workbook."
_Value = tuple[str, bool, str | None]
"""A cell's text, whether it is a number, and what is wrong with it."""
_EMPTY: _Value = "", False, None


@attrs.frozen
class Grid:
    """`records[0]` is row 1. Filled rows are all as wide as the widest."""

    text: str
    records: list[list[Field]]


@contextlib.contextmanager
def _guarded() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            # openpyxl warns of each feature that it would lose in saving.
            warnings.simplefilter("ignore")
            yield
    except Refusal:
        raise
    except Exception as trouble:  # A damaged file can make the library fail in any way.
        fix = "Open it in your spreadsheet program, and save it again as .xlsx with no password."
        raise Refusal("unreadable-sheet", "cannot be read as a workbook", fix) from trouble


class Workbook:
    """`titles` are those of all its sheets, and `visible` those that are not hidden."""

    def __init__(self, data: bytes) -> None:
        with _guarded():
            parts = _unpack(data)
            listing = parts.get("xl/workbook.xml", b"")
            self._is_stale = bool(re.search(rb'fullCalcOnLoad="(1|true)"', listing))
            # `load_workbook` would go on to open every sheet, and to expand its merged ranges.
            reader: Any = ExcelReader(_pack(parts), read_only=True, keep_links=False)
            reader.read_manifest()
            reader.read_strings()
            reader.read_workbook()
            with contextlib.redirect_stdout(io.StringIO()):  # It prints of a missing style.
                apply_stylesheet(reader.archive, reader.wb)
            sheets = [one for one in reader.parser.find_sheets() if "chartsheet" not in one[1].Type]
            self._sheets: dict[str, bytes] = {sheet.name: parts[to.target] for sheet, to in sheets}
            if len({to.target for _, to in sheets}) < len(sheets):
                raise ValueError("two sheets are one part")
        self._strings, self._book = reader.shared_strings, reader.wb
        self.titles = list(self._sheets)
        self.visible: list[str] = [sheet.name for sheet, _ in sheets if sheet.state == "visible"]

    def grid(self, title: str) -> Grid:
        source, book = io.BytesIO(self._sheets[title]), self._book
        rows: dict[int, dict[int, _Value]] = {}
        width = height = letters = 0
        with _guarded():
            # The public reader pads every row, and drops the merged ranges and the formulas.
            parser = _Parser(source, self._strings, True, book.epoch, book._date_formats)
            for cell in (cell for _, cells in parser.parse() for cell in cells):
                value = _value(cell, self._is_stale)
                if value[0].strip() and cell["row"] > 0:
                    rows.setdefault(cell["row"], {})[cell["column"]] = value
                    width, height = max(width, cell["column"]), max(height, cell["row"])
                    letters += len(value[0])
                    _check_size(title, width, height, letters)
            merged = parser.merged_cells.mergeCell if parser.merged_cells else ()
            _merge(rows, [one.bounds for one in merged], width)
            letters = sum(len(value[0]) for row in rows.values() for value in row.values())
            _check_size(title, width, height, letters)
        return _grid(rows, width, height)


class _Parser(WorkSheetParser):
    def parse_cell(self, element: Any) -> dict[str, Any]:
        return {**super().parse_cell(element), "formula": element.findtext(FORMULA_TAG)}


def _unpack(data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = [part for part in archive.infolist() if not part.filename.startswith("xl/media/")]
        if len(parts) > _MOST_PARTS:
            raise Refusal("sheet-too-large", f"has more than {_MOST_PARTS:,} parts", _SMALLER)
        if sum(part.file_size for part in parts) > MOST_BYTES:
            trouble = f"unpacks to more than {MOST_BYTES // 10**6} MB without its pictures"
            raise Refusal("sheet-too-large", trouble, _SMALLER)
        found = {}
        for part in parts:
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile("only these two can be unpacked a little at a time")
            # Asking for a size bounds the work even if the archive lies about it.
            with archive.open(part) as file:
                found[part.filename] = file.read(part.file_size + 1)
    plain = b"".join(found.values()).replace(b"\0", b"")
    if b"<!ENTITY" in plain:
        raise zipfile.BadZipFile("an XML entity can expand without end")
    tags = plain.count(b"<") - plain.count(b"</")
    if tags > _MOST_TAGS or _COSTLY_TAG.subn(b"", plain)[1] > _MOST_COSTLY_TAGS:
        raise Refusal("sheet-too-large", "has too many cells, texts or formats", _SMALLER)
    return found


def _pack(parts: dict[str, bytes]) -> io.BytesIO:
    """The library is handed only what has been measured."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return packed


def _check_size(title: str, width: int, height: int, letters: int) -> None:
    check_size(height, width * height, title)
    if letters > MOST_BYTES:
        trouble = f"has more than {MOST_BYTES:,} letters in the sheet `{title}`"
        raise Refusal("sheet-too-large", trouble, "Shorten its longest cells.")


def _value(cell: dict[str, Any], is_stale: bool) -> _Value:
    value, formula = cell["value"], cell["formula"]
    # A program that writes formulas without working them out saves nothing, or 0.
    is_missing = (value is None and cell["data_type"] == "n") or (is_stale and value == 0)
    if formula is not None and is_missing:
        return f"={formula}", False, "formula"
    match value:
        case None:
            return _EMPTY
        case bool():
            return str(value).upper(), False, None
        case int():
            return str(value), True, None
        case float():
            # A spreadsheet shows 15 digits, so 0.1 * 3 * 10 is 3.
            return f"{value + 0:.15g}", True, None
        case datetime.date() | datetime.time() | datetime.timedelta():
            return str(value).removesuffix(" 00:00:00"), False, "date"
    text = re.sub(r"(?:_x000D_|\r)\n?", "\n", str(value))
    return text, False, "error" if cell["data_type"] == "e" else None


def _merge(rows: dict[int, dict[int, _Value]], ranges: list[Any], width: int) -> None:
    """A cell merged downwards holds for each row beside it. One merged across may be a title."""
    numbers, work = sorted(rows), 0
    alone = {number for number, row in rows.items() if len(row) == 1}
    for left, top, right, bottom in ranges:
        value, columns = rows.get(top, {}).get(left), range(left + 1, min(right, width) + 1)
        if value is None:
            continue
        if columns and top in alone:
            rows[top].clear()
            continue
        for at in range(bisect.bisect_left(numbers, top), bisect.bisect_right(numbers, bottom)):
            rows[numbers[at]].update({left: value, **dict.fromkeys(columns, ("", False, "merged"))})
            work += 1 + len(columns)
        if work > MOST_CELLS:
            raise ValueError("merged ranges overlap")


def _grid(rows: dict[int, dict[int, _Value]], width: int, height: int) -> Grid:
    lines, records, at = [], [], 0
    for number in range(1, height + 1):
        row, shown, fields = rows.get(number, {}), [], []
        for column in range(1, width + 1 if row else 2):
            text, is_number, trouble = row.get(column, _EMPTY)
            shown.append(text.replace("\n", "\N{RETURN SYMBOL}").replace("|", "\\|"))
            fields.append(Field(text, at, at + len(shown[-1]), False, is_number, trouble))
            at += len(shown[-1]) + len(" | ")
        at -= len(" | ") - len("\n")
        lines.append(" | ".join(shown))
        records.append(fields)
    return Grid("\n".join(lines), records)
