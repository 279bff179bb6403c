"""`rulespec count`: how many ways a game can begin, to hold it against another implementation."""

from __future__ import annotations

from typing import Annotated

import typer

from rulespec.cli import options
from rulespec.cli.options import AsJson, EngineName, GameName, Players, Settings, Variants


def count(
    game: GameName,
    depth: Annotated[int, typer.Option(metavar="N", min=1, max=10_000, help="The longest length.")],
    players: Players = None,
    variants: Variants = None,
    settings: Settings = None,
    engine: EngineName = None,
    as_json: AsJson = False,
) -> None:
    """Count the move sequences of each length.

    An outcome of chance counts as a step, like a move.

    \b
    Examples:
      rulespec count tic-tac-toe --depth 9
      rulespec count connect-four --depth 5 --json
    """
    from rulespec.cli import output
    from rulespec.cli.faults import recording_faults
    from rulespec.counting import count_sequences

    loaded = options.open_game(game, players, variants, settings, engine or "native")
    with recording_faults(loaded):
        sequences, finished = count_sequences(loaded.engine, depth)
    if as_json:
        output.emit({"sequences": sequences, "finished": finished, "engine": loaded.engine.name})
        return
    width = max(len(f"{max(sequences):,}"), len("Sequences"))
    output.say(f"Length  {'Sequences':>{width}}  {'Finished':>{width}}")
    for length, (every, over) in enumerate(zip(sequences, finished, strict=True), 1):
        output.say(f"{length:>6}  {every:>{width},}  {over:>{width},}")
