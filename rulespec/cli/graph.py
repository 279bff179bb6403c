"""`rulespec graph`: the flow of play as a diagram."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from rulespec.cli import options
from rulespec.cli.options import AsJson, GameName, Players, Settings, Variants


def graph(
    game: GameName,
    file: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help=".svg or .dot")],
    players: Players = None,
    variants: Variants = None,
    settings: Settings = None,
    as_json: AsJson = False,
) -> None:
    """Draw the phases, actions, chance and endings.

    \b
    Examples:
      rulespec graph cat-between-us -o flow.svg
      rulespec graph my-game --players 4 -o flow.dot
    """
    from rulespec import files
    from rulespec.cli import output
    from rulespec.scene import diagram
    from rulespec_compiler.diagnostics import UsageError

    draw = {".svg": diagram.svg, ".dot": diagram.dot}.get(file.suffix.lower())
    if draw is None:
        raise UsageError(f"A diagram is saved as .svg or .dot, and `{file}` is neither.")
    loaded = options.open_game(game, players, variants, settings)
    flow = loaded.graph
    files.write(file, draw(flow, loaded.title), loaded.sources)
    if as_json:
        output.emit({"file": str(file), "nodes": len(flow), "edges": flow.number_of_edges()})
    else:
        output.say(f"Wrote {file}")
