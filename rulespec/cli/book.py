"""`rulespec book`: the rulebook, a player aid, the cards, or what a variant changes."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from rulespec.cli import options
from rulespec.cli.options import AsJson, GameName, Settings, Variants

_FORMATS = {".pdf": "pdf", ".html": "html", ".htm": "html", ".md": "md", ".markdown": "md"}
_USUAL_PLAYERS = 3


def book(
    game: GameName,
    file: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help=".pdf, .html or .md")
    ],
    part: Annotated[
        Literal["rules", "aid", "cards", "changes"],
        typer.Option("--part", metavar="PART", help="rules, aid, cards or changes."),
    ] = "rules",
    paper: Annotated[
        str, typer.Option("--paper", metavar="SIZE", help="A4, Letter or A5, for a PDF.")
    ] = "A4",
    theme: Annotated[
        Path | None,
        typer.Option("--theme", metavar="FOLDER", help="Your own colours, words and templates."),
    ] = None,
    players: Annotated[
        int | None,
        typer.Option("--players", metavar="N", help="Whom the pictures and the aids are for."),
    ] = None,
    variants: Variants = None,
    settings: Settings = None,
    as_json: AsJson = False,
) -> None:
    """Print the rulebook, a player aid, the cards, or what a variant changes.

    \b
    Examples:
      rulespec book cat-between-us -o rules.pdf
      rulespec book cathood --part cards --paper Letter -o cards.pdf
      rulespec book cat-opoly/short --part changes -o short.md
    """
    from rulespec import files
    from rulespec.book import PAPERS, print_game
    from rulespec.cli import output
    from rulespec.game import Rulebase
    from rulespec_compiler import report
    from rulespec_compiler.diagnostics import UsageError

    format_ = _FORMATS.get(file.suffix.lower())
    if format_ is None:
        raise UsageError(f"A book is saved as .pdf, .html or .md, and `{file}` is none of them.")
    size = next((name for name in PAPERS if name.lower() == paper.lower()), paper)
    base = Rulebase(game, variants or ())
    usual = min(base.player_counts, key=lambda count: abs(count - _USUAL_PLAYERS))
    loaded = base.game(usual if players is None else players, options.settings_of(settings))
    files.refuse_sources(file, loaded.sources)
    printed = print_game(loaded, part, format_, size, theme, copies=players)
    files.write(file, printed.data, loaded.sources)
    if as_json:
        findings = [report.as_json(found) for found in printed.warnings]
        output.emit({"file": str(file), "part": part, "format": format_, "findings": findings})
    else:
        output.show_findings(printed.warnings, sys.stderr)
        output.say(f"Wrote {file}")
