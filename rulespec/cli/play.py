"""`rulespec play`: one game, with people and bots in the seats."""

from __future__ import annotations

import itertools
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rulespec.cli import options
from rulespec.cli.options import AsJson, EngineName, Players, Seed, Settings, Variants

if TYPE_CHECKING:
    from rulespec.engine import State
    from rulespec.game import Game

HUMAN = "human"


def play(
    game: Annotated[str | None, options.game_argument()] = None,
    bots: Annotated[
        str | None,
        typer.Option(metavar="B,B..", help="human or a bot for each seat, or one name for all."),
    ] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the game, for replay or --resume.")
    ] = None,
    resume: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Go on with a game that was saved.")
    ] = None,
    players: Players = None,
    variants: Variants = None,
    settings: Settings = None,
    seed: Seed = None,
    engine: EngineName = None,
    as_json: AsJson = False,
) -> None:
    """Play one game, with people and bots.

    Without --bots you are player 1 against random bots; with --json, all are bots. Type `help`
    during the game.

    \b
    Examples:
      rulespec play cat-between-us --players 3
      rulespec play cathood --bots human,human,mcts
      rulespec play pig --bots random --seed 1 --record pig.json
      rulespec play --resume cathood-saved.json
    """
    from rulespec import files
    from rulespec.cli.faults import recording_faults
    from rulespec.cli.replay import restore
    from rulespec_compiler.diagnostics import UsageError

    names = [name.strip() for name in bots.split(",")] if bots is not None else []
    names = [HUMAN if name.lower() == HUMAN else name for name in names]
    state = None
    if resume:
        if variants or settings or players is not None or seed is not None:
            raise UsageError("A saved game has its own --players, --with, --set and --seed.")
        loaded, state = restore(resume, game, engine)
    elif game is None:
        raise UsageError("Name a game, as in `rulespec play cat-between-us`, or use --resume.")
    else:
        players = len(names) if players is None and len(names) > 1 else players
        loaded = options.open_game(game, players, variants, settings, engine)
    names = names or [*[HUMAN] * (not as_json), *["random"] * loaded.players][: loaded.players]
    if len(names) not in (1, loaded.players):
        raise UsageError(f"--bots names {len(names)} seats, and the game has {loaded.players}.")
    if record:
        files.refuse_sources(record, loaded.sources)
    with recording_faults(loaded, record):
        state = state or loaded.start(seed, checking=loaded.engine.name == "interpreter")
        names = names * loaded.players if len(names) == 1 else names
        _sit(loaded, state, names, record or (resume if HUMAN in names else None), as_json)


def _sit(game: Game, state: State, names: list[str], file: Path | None, as_json: bool) -> None:
    from rulespec import bots, saves
    from rulespec.cli import output
    from rulespec.cli.faults import save_somewhere
    from rulespec.cli.screen import Screen, result_data
    from rulespec.cli.sitting import Leave, Sitting

    def save(state: State, path: Path | None) -> Path:
        nonlocal file
        if path:
            saves.save(game, state.seed, state.steps(), path)
        file = path or save_somewhere(game, state.seed, state.steps(), file or _unused(game))
        return file

    for name in set(names) - {HUMAN}:
        bots.plan_of(name).check(game.program)
    seats = [
        None if name == HUMAN else bots.make(name, state.seed, seat)
        for seat, name in enumerate(names)
    ]
    screen = Screen(game, sys.stderr if as_json else sys.stdout)
    sitting = Sitting(state, seats, screen, save)
    if not as_json:
        seating = ", ".join(f"player {seat} {name}" for seat, name in enumerate(names, 1))
        hint = "Type `help` for help." if sitting.people else f"Seed {state.seed}."
        screen.paragraphs([f"{game.title}: {seating}. {hint}"])
    try:
        sitting.run()
    except (Leave, EOFError, KeyboardInterrupt, BrokenPipeError) as leaving:
        if not (sitting.people or file):
            raise
        path = save(sitting.state, None)
        again = output.command("play", "--resume", path, "--bots", ",".join(names))
        screen.say("", f"The game is saved. To go on: {again}")
        if not isinstance(leaving, Leave | EOFError):
            raise
    else:
        if file:
            saves.save(game, state.seed, sitting.state.steps(), file)
        if not sitting.state.is_over:
            from rulespec.checks.played.endless_game import cut_off

            output.show_findings([cut_off(game.rules, bots.MOST_DECISIONS)], sys.stderr)
        elif sitting.people or not as_json:
            sitting.finish()
            screen.result(sitting.state)
    if as_json:
        output.emit(result_data(sitting.state))


def _unused(game: Game) -> Path:
    """A name in the current folder that no earlier saved game has."""
    main = game.base.path.resolve()
    stem = main.parent.name if main.stem == "game" else main.stem
    names = (f"{stem}-saved{f'-{n}' * (n > 1)}.json" for n in itertools.count(1))
    return Path(next(name for name in names if not os.path.lexists(name)))
