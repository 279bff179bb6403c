"""`rulespec export`: the cards as decks for Tabletop Simulator."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from rulespec.cli import options
from rulespec.cli.options import AsJson, GameName, Players, Settings, Variants


def export(
    game: GameName,
    folder: Annotated[
        Path, typer.Option("-o", "--output", metavar="FOLDER", help="Where the files go.")
    ],
    url: Annotated[
        str | None,
        typer.Option("--url", metavar="URL", help="Where you will put the pictures for others."),
    ] = None,
    theme: Annotated[
        Path | None,
        typer.Option("--theme", metavar="FOLDER", help="Your own colours, words and templates."),
    ] = None,
    players: Players = None,
    variants: Variants = None,
    settings: Settings = None,
    as_json: AsJson = False,
) -> None:
    """Export the cards as decks for Tabletop Simulator.

    \b
    Examples:
      rulespec export cat-between-us -o decks
      rulespec export cathood -o decks --url https://example.com/cathood
    """
    from rulespec import files
    from rulespec.adapters import tabletop
    from rulespec.cli import output
    from rulespec.english.grammar import counted
    from rulespec.game import Rulebase
    from rulespec_compiler import report
    from rulespec_compiler.diagnostics import UsageError

    if folder.exists() and not folder.is_dir():
        raise UsageError(f"`{folder}` is a file. Give the name of a folder.")
    if url is not None and not url.startswith(("http://", "https://", "file:///")):
        raise UsageError(f"`--url` takes an address that starts with https://, not `{url}`.")
    base = Rulebase(game, variants or ())
    count = base.player_counts[-1] if players is None else players
    loaded = base.game(count, options.settings_of(settings))
    # The simulator takes what follows `file:///` as a path, with no escapes.
    made = tabletop.export(loaded, url or f"file:///{folder.resolve().as_posix()}", theme)
    paths = [folder / name for name in made.files]
    for path, data in zip(paths, made.files.values(), strict=True):
        files.write(path, data, loaded.sources)
    if as_json:
        findings = [report.as_json(found) for found in made.warnings]
        written = {"file": str(paths[-1]), "pictures": list(map(str, paths[:-1]))}
        output.emit({**written, "cards": made.cards, "findings": findings})
    else:
        output.show_findings(made.warnings, sys.stderr)
        pictures, cards = counted(len(paths) - 1, "picture"), counted(made.cards, "card")
        output.say(f"Wrote {paths[-1]}, with {cards} in {pictures}.")
        output.say("Copy that file into Tabletop Simulator's `Saves/Saved Objects` folder.")
