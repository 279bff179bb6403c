"""What `playtest`, `compare` and `sweep` share: options, the progress bar, and writing files."""

from __future__ import annotations

import contextlib
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rulespec.game import Game
    from rulespec.playtest import Report, Runner
    from rulespec.playtest.running import Progress

Games = Annotated[int, typer.Option("--games", metavar="N", min=1, help="How many games to play.")]
Bots = Annotated[
    str,
    typer.Option(
        "--bots",
        metavar="B,B..",
        help="A bot for each seat, or one for all: random, greedy, mcts, mcts:SIMULATIONS or "
        "FILE.py:CLASS. Add :always=ACTION or :never=ACTION to any of them.",
    ),
]
Seed = Annotated[
    int, typer.Option("--seed", metavar="S", help="The same seed gives the same result.")
]
Workers = Annotated[
    int | None,
    typer.Option("--workers", metavar="N", min=1, max=256, help="Processes. Default: all cores."),
]
Cluster = Annotated[
    str | None, typer.Option("--cluster", metavar="ADDRESS", help="Play on this dask scheduler.")
]
Outputs = Annotated[
    list[Path] | None,
    typer.Option("-o", "--output", metavar="FILE", help="Write a report. May be repeated."),
]
ExtraGames = Annotated[
    int | None,
    typer.Option(
        "--extra-games",
        metavar="N",
        min=0,
        help="Games for each side question, such as an aim that names other bots.",
    ),
]
Detail = Annotated[
    int,
    typer.Option(
        "--detail", metavar="N", min=0, help="How many games of random bots are studied closely."
    ),
]
MostMoves = Annotated[
    int,
    typer.Option("--most-moves", metavar="N", min=1, max=10**9, help="Cut a game off after this."),
]

_CSV_HEADER = b"game,seed,bots,result,"


def seats(bots: str, players: int | None) -> int | None:
    """A bot for each seat says how many players there are."""
    return bots.count(",") + 1 if players is None and "," in bots else players


def check_outputs(paths: Sequence[Path], suffixes: Sequence[str], *games: Game) -> None:
    from rulespec import files
    from rulespec_compiler.diagnostics import UsageError

    sources = [source for game in games for source in game.sources]
    for path in paths:
        if path.suffix.lower() not in suffixes:
            raise UsageError(
                f"`-o` takes a file that ends in {' or '.join(suffixes)}: not `{path}`."
            )
        if not _is_our_csv(path) or any(path.samefile(one.path) for one in sources):
            files.refuse_sources(path, sources)


def _is_our_csv(path: Path) -> bool:
    """Any other spreadsheet may be the user's own work, and is not replaced."""
    if path.suffix.lower() != ".csv" or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_CSV_HEADER)) == _CSV_HEADER


@contextlib.contextmanager
def _bar() -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    from rulespec_compiler.report import harmless

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    # It is redrawn by hand, since a thread of its own would keep workers from being forked.
    with progress.Progress(
        *columns, console=Console(stderr=True), auto_refresh=False, transient=True
    ) as bar:
        task = bar.add_task("Starting")

        def show(title: str, done: int, games: int) -> None:
            if not done:
                bar.reset(task)
            bar.update(task, description=harmless(title), completed=done, total=games, refresh=True)

        yield show


@contextlib.contextmanager
def running(workers: int | None, cluster: str | None) -> Iterator[Runner]:
    from rulespec.cli import output
    from rulespec.cli.faults import recording_faults
    from rulespec.engine import PlayFault
    from rulespec.playtest import Runner

    def resumed(title: str, done: int, games: int) -> None:
        output.say(f"note: {title}: going on after {done:,} of {games:,} games.", sys.stderr)

    with _bar() as bar, Runner(workers, cluster, bar, True, resumed) as runner:
        try:
            yield runner
        except PlayFault as fault:
            with recording_faults(vars(fault)["game"]):
                raise
        except KeyboardInterrupt:
            if runner.kept:
                output.say("Stopped. The same command goes on from here.", sys.stderr)
            raise


def write(report: Report, paths: Sequence[Path]) -> None:
    from rulespec import files

    for path in paths:
        match path.suffix.lower():
            case ".csv" if report.rows:
                files.replace(path, report.rows())
            case ".json":
                files.write(path, json.dumps(report.data, indent=2) + "\n")
            case _:
                files.write(path, report.html())


def show(report: Report, paths: Sequence[Path], as_json: bool) -> None:
    from rulespec.cli import output

    if as_json:
        output.emit(report.data)
    else:
        output.say(report.text())
        if paths:
            output.say(f"\nWrote {', '.join(map(str, paths))}.")
