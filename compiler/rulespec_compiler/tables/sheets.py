"""A spreadsheet file goes in, named columns and rows of cells come out.

It is delimited text, or one sheet of a workbook. The source of such a sheet has the path
`cards.xlsx#Lures`, by which it can be read again.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from rulespec_compiler import disk
from rulespec_compiler.decoding import decode, refuse_other_encodings
from rulespec_compiler.diagnostics import RulesError, Source, Span, error, suggest
from rulespec_compiler.tables.cells import name_of
from rulespec_compiler.tables.columns import Reader, Sheet, tidy
from rulespec_compiler.tables.limits import MOST_BYTES, MOST_ROWS, MOST_WORKBOOK_BYTES, Refusal
from rulespec_compiler.tables.records import SEPARATORS, split_records

if TYPE_CHECKING:
    from rulespec_compiler.tables.workbooks import Workbook

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_WORKBOOK = re.compile(r"(.*?\.xls[xm])(?:#.*)?", re.IGNORECASE | re.DOTALL)


def file_of(path: Path) -> Path:
    """The file on the disk: `cards.xlsx` for `cards.xlsx#Lures`, and otherwise the path itself."""
    named = _WORKBOOK.fullmatch(path.name)
    return path.with_name(named[1]) if named else path


def read_named(names: Iterable[tuple[str, Span]], wanted: Collection[str]) -> list[Sheet]:
    """Reads the sheets that a rules file names at these spans. Each must lie in its folder."""
    sheets: list[Sheet] = []
    for name, at in names:
        rules = Path(at.source.path)
        path = disk.beside(rules, name)
        if not path or not disk.is_inside(file_of(path), rules.parent):
            message = f"`{name}` lies outside this file's folder."
            raise error("outside-folder", at, message, "Copy it beside the rules file.")
        sheets.append(read_sheet(path, wanted, at))
        if sum(len(sheet.rows) for sheet in sheets) > MOST_ROWS:
            message = f"With this one, the spreadsheets have more than {MOST_ROWS:,} rows."
            raise error("sheet-too-large", at, message, "Use fewer.")
    return sheets


def read_sheet(path: Path, wanted: Collection[str], at: Span) -> Sheet:
    """Reads a sheet. `wanted` are the columns the game may use; `at` is the line that names it."""
    file = file_of(path)
    try:
        sheet = _read(path, frozenset(map(name_of, wanted)), at)
    except Refusal as no:
        raise error(no.code, at, f"`{file.name}` {no.trouble}.", no.fix) from None
    if sheet is None:
        fix = "Give it a row of column names, with the data below."
        raise error("empty-sheet", at, f"`{path.name}` is empty.", fix)
    if not sheet.rows:
        message = f"`{path.name}` has a header, but no rows below it."
        raise error("empty-sheet", sheet.header, message, "Fill in at least one row.")
    return sheet


def _read(path: Path, wanted: frozenset[str], at: Span) -> Sheet | None:
    file = file_of(path)
    is_workbook = bool(_WORKBOOK.fullmatch(file.name))
    most = MOST_WORKBOOK_BYTES if is_workbook else MOST_BYTES
    # A pipe or a device could be read for ever.
    if not disk.is_file(file):
        raise _missing(file, at)
    try:
        data = disk.read(file, most + 1)
    except OSError:
        fix = "Close it in your spreadsheet program, and check that you may read it."
        raise Refusal("unreadable-sheet", "cannot be opened", fix) from None
    if len(data) > most:
        fix = "Save a copy without its pictures." if is_workbook else "Is it the right file?"
        raise Refusal("sheet-too-large", f"is larger than {most // 10**6} MB", fix)
    if is_workbook:
        book, named = _open(data), path.name[len(file.name) + 1 :]
        title = _find_tab(book, named, file, at) if named else _only_tab(book, wanted, file, at)
        return _read_tab(file, data, title, wanted)
    if data.startswith(_WORKBOOK_SIGNATURES):
        trouble = "is a workbook, and the rules read only .xlsx and CSV files"
        raise Refusal("unreadable-sheet", trouble, "Save it as one of those, and name that file.")
    return _parse(str(path), data, wanted)


def _missing(path: Path, at: Span) -> RulesError:
    beside = []
    if disk.is_inside(path.parent, Path(at.source.path).parent):
        with contextlib.suppress(OSError):
            beside = [file.name for file in path.parent.iterdir() if file.suffix != ".rules"]
    fix = suggest(path.name, beside, f"Save the spreadsheet at `{path}`.")
    return error("missing-sheet", at, f"There is no spreadsheet called `{path.name}`.", fix)


@functools.lru_cache(maxsize=128)
def _parse(path: str, data: bytes, wanted: frozenset[str]) -> Sheet | None:
    refuse_other_encodings(data, path)
    text = re.sub(r"\r\r?\n|\r", "\n", decode(data)).rstrip("\x1a\x00")
    declared = re.match(r'"?sep=([^\w\n"])"?[,;\t]*\n', text, re.IGNORECASE)
    start = declared.end() if declared else 0
    reader = Reader(Source(path, text), wanted)
    marks = declared[1] if declared else SEPARATORS
    found = reader.find_header({mark: split_records(text, mark, start) for mark in marks})
    if found is None:
        return None
    separator, index = found
    return reader.sheet(list(split_records(text, separator, start)), index, separator)


@functools.lru_cache(maxsize=8)
def _open(data: bytes) -> Workbook:
    from rulespec_compiler.tables.workbooks import Workbook

    return Workbook(data)


@functools.lru_cache(maxsize=128)
def _read_tab(file: Path, data: bytes, title: str, wanted: frozenset[str]) -> Sheet | None:
    grid = _open(data).grid(title)
    reader = Reader(Source(f"{file}#{title}", grid.text), wanted, title)
    found = reader.find_header({"": grid.records})
    return found and reader.sheet(grid.records, found[1], "")


def _find_tab(book: Workbook, named: str, file: Path, at: Span) -> str:
    for spell in (str, str.casefold, lambda title: tidy(title).casefold()):
        for title in book.titles:
            if spell(title) == spell(named):
                return title
    fix = suggest(named, book.titles, f"Its sheets are: {', '.join(book.titles)}.")
    raise error("missing-sheet", at, f"`{file.name}` has no sheet called `{named}`.", fix)


def _only_tab(book: Workbook, wanted: frozenset[str], file: Path, at: Span) -> str:
    """Sheets of notes are passed over, but there is no guessing between two tables."""
    titles = book.visible
    if len(titles) > 1:
        reader = Reader(Source("", ""), wanted)
        fitting = (title for title in titles if reader.has_header(book.grid(title).records))
        titles = list(itertools.islice(fitting, 2))
    if len(titles) == 1:
        return titles[0]
    example = next(iter(titles or book.titles), "Cards")
    message = f"It is not clear which sheet of `{file.name}` is meant: {', '.join(book.titles)}."
    raise error("which-sheet", at, message, f'Name it, as in `"{file.name}#{example}"`.')
