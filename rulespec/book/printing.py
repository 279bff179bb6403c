"""Prints one part of a game in one format: a game in, the file's bytes and any warnings out.

The same sources, theme and choices always give the same bytes.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from rulespec_compiler.diagnostics import Diagnostic, UsageError

if TYPE_CHECKING:
    from rulespec.book.artwork import Artwork
    from rulespec.book.document import Document
    from rulespec.book.edition import Edition
    from rulespec.book.theme import Theme
    from rulespec.game import Game

PARTS = ("rules", "aid", "cards", "changes")
FORMATS = ("pdf", "html", "md")

_MM = 72 / 25.4
_SCREEN_WIDTH = 480


@attrs.frozen
class Paper:
    """In points. `margin` is at each side of the rulebook's text."""

    width: float
    height: float
    margin: float


PAPERS = {
    "A4": Paper(210 * _MM, 297 * _MM, 21 * _MM),
    "Letter": Paper(612, 792, 24 * _MM),
    "A5": Paper(148 * _MM, 210 * _MM, 13 * _MM),
}


@attrs.frozen
class Printed:
    data: bytes
    warnings: tuple[Diagnostic, ...]


def theme_folder(game: Game) -> Path | None:
    """The folder called `theme` beside the last variant that has one, or beside the game."""
    files = [*(variant.path for variant in reversed(game.assembled.variants))]
    folders = [*(file.parent / "theme" for file in files), game.folder / "theme"]
    return next((folder for folder in folders if folder.is_dir()), None)


def open_theme(game: Game, folder: Path | None) -> Theme:
    """The theme in this folder, or else the game's own."""
    from rulespec.book.theme import Theme

    if folder and not folder.is_dir():
        raise UsageError(f"There is no theme folder `{folder}`.")
    if folder:
        return Theme(folder.resolve() if folder.is_symlink() else folder, is_chosen=True)
    return Theme(theme_folder(game))


def print_game(
    game: Game,
    part: str = "rules",
    format_: str = "html",
    paper: str = "A4",
    theme: Path | None = None,
    copies: int | None = None,
) -> Printed:
    """Pictures are for the game's number of players. `copies` are those of the aid in a PDF."""
    from rulespec.book import rendering
    from rulespec.book.edition import Edition

    for given, known in ((part, PARTS), (format_, FORMATS), (paper, tuple(PAPERS))):
        if given not in known:
            raise UsageError(f"`{given}` is not one of {', '.join(known)}.")
    sheet, looks = PAPERS[paper], open_theme(game, theme)
    width = sheet.width - 2 * sheet.margin if format_ == "pdf" else _SCREEN_WIDTH
    values: dict[str, object] = {"paper": sheet, "width": width}
    files: dict[str, Artwork] = {}
    with game.base.blaming():
        edition = Edition(game, looks, width)
        edition.warnings += looks.warnings()
        if part == "cards":
            from rulespec.book import cards

            kit = cards.kit(edition, sheet.width, sheet.height)
            values.update(kit=kit, book=kit.document)
            files = kit.files
        else:
            values["book"] = _document(edition, part, copies or game.player_counts[-1])
    template = "cards" if part == "cards" else "book"
    text = rendering.render(template, "typ" if format_ == "pdf" else format_, looks, values)
    if format_ != "pdf":
        return Printed(text.encode(), tuple(edition.warnings))
    from rulespec.book import pdf

    data = pdf.typeset(edition, text, files)
    return Printed(data, tuple(edition.warnings))


def _document(edition: Edition, part: str, copies: int) -> Document:
    from rulespec.book import rulebook, summary
    from rulespec.book.document import Document

    if part == "changes":
        from rulespec.book.changes import changes

        return changes(edition)
    if part == "aid":
        title, sheet = edition.rules.title, summary.sheet(edition, aid=True)
        under = edition.subtitle("aid")
        return Document(title, under, edition.facts, nodes=(sheet,), copies=copies)
    return rulebook.rulebook(edition)
