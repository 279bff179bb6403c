"""The rulebook beside the editor: a game in, HTML out in which each part names its line.

`data-at` is `LINE:PATH`. Without `played` nothing is run, so the words come quickly, and the
pictures and examples are left out.
"""

from __future__ import annotations

import functools
from pathlib import Path

from rulespec.book import rendering
from rulespec.book.document import Heading, Note
from rulespec.book.edition import Edition
from rulespec.book.printing import PAPERS, theme_folder
from rulespec.book.rulebook import rulebook
from rulespec.book.theme import Theme
from rulespec.english import text
from rulespec.game import Game
from rulespec.workbench.folder import real
from rulespec_compiler.diagnostics import NOWHERE, Span

_WIDTH = 480


def render(game: Game, played: bool) -> str:
    theme = Theme(theme_folder(game))
    with game.base.blaming():
        edition = Edition(game, theme, _WIDTH)
        book = rulebook(edition, played)
    passages = edition.passages.values()
    headed = {passage.key: passage.span for passage in passages}
    rulings = {one.text: one.span for passage in passages for one in text.rulings(passage.blocks)}
    locate = functools.partial(_locate, headed, rulings, {})
    values = {"paper": PAPERS["A4"], "width": _WIDTH, "book": book, "locate": locate}
    return rendering.render("book", "html", theme, values)


def _locate(
    headed: dict[str, Span], rulings: dict[str, Span], paths: dict[str, Path], part: object
) -> str:
    match part:
        case Heading(key=str(key)):
            span = headed.get(key.removeprefix("chapter--"), NOWHERE)
        case Note(text=said):
            span = rulings.get(said, NOWHERE)
        case _:
            span = getattr(part, "span", NOWHERE)
    if span.source.path not in paths:
        paths[span.source.path] = real(span.source.path)
    return f"{span.line}:{paths[span.source.path]}" if span.line else ""
