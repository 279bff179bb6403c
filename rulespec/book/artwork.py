"""The pictures on cards: a kind's spreadsheets in, the files that a `picture` column names out.

A picture must lie inside the folder of the sheet's game, so that printing someone else's game
cannot put your own files into the result.
"""

from __future__ import annotations

import base64
import hashlib
import os
from pathlib import Path

import attrs

from rulespec.book.edition import Edition
from rulespec_compiler import disk
from rulespec_compiler.diagnostics import Diagnostic, RulesError, Span, suggest
from rulespec_compiler.model.world import Kind
from rulespec_compiler.tables import Cell, read_sheet

COLUMNS = ("picture", "image")

_MOST_BYTES = 32 << 20
_SIGNATURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}


@attrs.frozen
class Artwork:
    data: bytes = attrs.field(repr=False)
    format: str
    cell: Span

    @property
    def name(self) -> str:
        return f"{hashlib.sha256(self.data).hexdigest()[:16]}.{self.format}"

    @property
    def address(self) -> str:
        """The picture itself, for a page that must stand alone."""
        media = "svg+xml" if self.format == "svg" else self.format
        return f"data:image/{media};base64,{base64.b64encode(self.data).decode()}"

    @property
    def as_svg(self) -> str:
        """As text, for a Typst that may open no file."""
        return f'<svg xmlns="http://www.w3.org/2000/svg"><image href="{self.address}"/></svg>'


def pictures(edition: Edition, kind: Kind) -> dict[int, Artwork]:
    """By the id of each card that has one. Raises `RulesError` with every picture at fault."""
    things = [edition.rules.world.things[id_] for id_ in kind.ids]
    sheets = {sheet.path for sheet in edition.rules.sheets}
    wanted = [*COLUMNS, "id", "name", kind.variable, *(field.name for field in kind.fields)]
    found: dict[int, Artwork] = {}
    problems: list[Diagnostic] = []
    for path in sorted({thing.span.source.path for thing in things} & sheets):
        own = [thing for thing in things if thing.span.source.path == path]
        for row in read_sheet(Path(path), wanted, kind.span).rows:
            cell = next((row[name] for name in COLUMNS if name in row and row[name].text), None)
            lines = {other.span.line for other in row.values()}
            if cell and (ids := [thing.id for thing in own if thing.span.line in lines]):
                picture = _read(cell, Path(path), _home(edition, Path(path)))
                if isinstance(picture, Diagnostic):
                    problems.append(picture)
                else:
                    found.update(dict.fromkeys(ids, picture))
    if problems:
        raise RulesError(*problems)
    return found


def _home(edition: Edition, sheet: Path) -> Path:
    """The folder of the rules file that the sheet belongs to."""
    folders = [Path(source.path).resolve().parent for source in edition.game.assembled.sources]
    return next((f for f in folders if sheet.resolve().is_relative_to(f)), edition.game.folder)


def _beside(path: Path, home: Path) -> list[Path]:
    is_folder = os.path.isdir(path.parent) and disk.is_inside(path.parent, home)
    return list(path.parent.glob("*.*")) if is_folder else []


def _read(cell: Cell, sheet: Path, home: Path) -> Artwork | Diagnostic:
    def mistake(message: str, fix: str) -> Diagnostic:
        return Diagnostic("bad-picture", cell.span, message, fix)

    path = disk.beside(sheet, cell.text)
    if not path or not disk.is_inside(path, home):
        fix = "Copy it into that folder, and give its name from there."
        return mistake(f"The picture `{cell.text}` lies outside the game's folder.", fix)
    try:
        data = disk.read(path, _MOST_BYTES + 1) if path.is_file() else None
    except OSError:
        data = None
    if data is None:
        near = [str(Path(cell.text).parent / f.name) for f in _beside(path, home)]
        fix = suggest(cell.text, near, "Give the name of a file beside the spreadsheet.")
        return mistake(f"There is no picture called `{cell.text}`.", fix)
    if len(data) > _MOST_BYTES:
        return mistake(f"`{cell.text}` is over {_MOST_BYTES >> 20} MB.", "Save it smaller.")
    formats = (name for start, name in _SIGNATURES.items() if data.startswith(start))
    format_ = next(formats, "svg" if b"<svg" in data[:2000] else None)
    if format_ is None:
        return mistake(
            f"`{cell.text}` is not a picture.", "Save it as PNG, JPEG, GIF, WebP or SVG."
        )
    return Artwork(data, format_, cell.span)
