"""`rulespec replay`: plays a record again, under the rules as they are now."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rulespec.cli import options
from rulespec.cli.options import AsJson, EngineName

if TYPE_CHECKING:
    from rulespec.engine import State
    from rulespec.engine.records import Record
    from rulespec.game import Game


def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A record from play or check.")],
    game: Annotated[
        str | None, options.game_argument("[GAME]", "The game, if it is not where the record says.")
    ] = None,
    seat: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Show what player N saw, from 1.")
    ] = None,
    engine: EngineName = None,
    as_json: AsJson = False,
) -> None:
    """Play a record again.

    If a step no longer fits the rules, or leads to a fault, the game is shown up to there.

    \b
    Examples:
      rulespec replay pig.json
      rulespec replay hearts.json --seat 2
    """
    from rulespec.cli import output
    from rulespec.cli.screen import Screen, result_data
    from rulespec.engine import PlayFault, records
    from rulespec_compiler.diagnostics import UsageError

    loaded, record = _reopen(file, game, engine)
    if seat and seat > loaded.players:
        raise UsageError(f"There is no player {seat}: the game has {loaded.players}.")
    screen = Screen(loaded, sys.stdout)

    def show(state: State | None) -> None:
        if state and not as_json:
            viewer = seat - 1 if seat else None
            screen.paragraphs([f"{loaded.title}. Seed {state.seed}.", *state.log(viewer), ""])
            screen.scene(state, viewer)

    with loaded.base.blaming():
        try:
            state = _replayed(loaded, record)
            state.moves()  # The record may be of a fault in listing them.
        except records.ReplayError as misfit:
            show(misfit.state)
            raise
        except PlayFault as fault:
            show(_before(loaded, record, len(fault.steps or ())))
            raise
        show(state)
        if as_json:
            output.emit(result_data(state))
        else:
            screen.result(state)


def restore(file: Path, game: str | None, engine: str | None) -> tuple[Game, State]:
    loaded, record = _reopen(file, game, engine)
    with loaded.base.blaming():
        return loaded, _replayed(loaded, record)


def _reopen(file: Path, game: str | None, engine: str | None) -> tuple[Game, Record]:
    from rulespec import saves
    from rulespec.cli import output

    loaded, record = saves.reopen(file, game, engine)
    if record.sources != saves.fingerprint(loaded):
        output.say("note: The rules have changed since this game was recorded.", sys.stderr)
    return loaded, record


def _replayed(game: Game, record: Record) -> State:
    from rulespec.engine import records

    return records.replay(game.engine, record, checking=game.engine.name == "interpreter")


def _before(game: Game, record: Record, steps: int) -> State | None:
    """The game at the last decision before a fault, if it had come to one."""
    import attrs

    moves = [at for at, step in enumerate(record.steps[:steps]) if "chance" not in step]
    return _replayed(game, attrs.evolve(record, steps=record.steps[: moves[-1]])) if moves else None
