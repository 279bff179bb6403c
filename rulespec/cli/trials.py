"""What `playtest`, `compare` and `sweep` share: options, the progress bar, and writing files."""

from __future__ import annotations

import contextlib
import dataclasses
import inspect
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rulespec.cli import options

if TYPE_CHECKING:
    from rulespec.game import Game
    from rulespec.playtest import Report, Request, Runner
    from rulespec.playtest.running import Progress

_CSV_HEADER = b"game,seed,bots,result,"


def _number(flag: str, text: str, least: int, most: int | None = None) -> Any:
    return typer.Option(flag, metavar="N", min=least, max=most, help=text)


@dataclasses.dataclass
class Shared:
    """The options of all three commands."""

    games: Annotated[int, _number("--games", "How many games to play.", 1)] = 1000
    bots: Annotated[
        str,
        typer.Option(
            "--bots",
            metavar="B,B..",
            help="A bot for each seat, or one for all: random, greedy, mcts, mcts:SIMULATIONS or "
            "FILE.py:CLASS. Add :always=ACTION or :never=ACTION to any of them.",
        ),
    ] = "random"
    outputs: Annotated[
        list[Path] | None,
        typer.Option("-o", "--output", metavar="FILE", help="Write a report. May be repeated."),
    ] = None
    extra_games: Annotated[
        int | None, _number("--extra-games", "Games for each question that needs other bots.", 0)
    ] = None
    detailed_games: Annotated[
        int | None,
        _number("--detailed-games", "How many games of random bots are studied closely.", 0),
    ] = None
    most_moves: Annotated[int, _number("--most-moves", "Cut a game off after this.", 1, 10**9)] = (
        100_000
    )
    workers: Annotated[
        int | None, _number("--workers", "Processes. Default: all cores.", 1, 256)
    ] = None
    cluster: Annotated[
        str | None,
        typer.Option("--cluster", metavar="ADDRESS", help="Play on this dask scheduler."),
    ] = None
    players: options.Players = None
    variants: options.Variants = None
    seed: Annotated[
        int, typer.Option("--seed", metavar="S", help="The same seed gives the same result.")
    ] = 1
    engine: options.EngineName = None
    as_json: options.AsJson = False

    @property
    def paths(self) -> list[Path]:
        return self.outputs or []

    def open(self, game: str, settings: list[str] | None, with_variants: bool = True) -> Game:
        """A bot for each seat says how many players there are."""
        seats = self.bots.count(",") + 1 if "," in self.bots else None
        players = seats if self.players is None else self.players
        variants = self.variants if with_variants else None
        return options.open_game(game, players, variants, settings, self.engine or "native")

    def request(self, wants_extra_games: bool) -> Request:
        """Unless they are wanted, extra games are played only if a number was given."""
        from rulespec.playtest import Request

        extra = self.extra_games if wants_extra_games else self.extra_games or 0
        return Request(
            self.games, self.bots.split(","), self.seed, extra, self.detailed_games, self.most_moves
        )


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Typer has no groups of options, so it is shown the fields in place of a first `Shared`."""
    _, *own = inspect.signature(function, eval_str=True).parameters.values()
    shared = inspect.signature(Shared, eval_str=True).parameters

    def run(**given: Any) -> None:
        function(Shared(**{name: given.pop(name) for name in shared}), **given)

    parameters = [*own, *shared.values()]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    run.__doc__, run.__name__ = function.__doc__, function.__name__
    return run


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
        task = bar.add_task("", visible=False)

        def show(title: str, done: int, games: int) -> None:
            if not done:
                bar.reset(task)
            # The first games wait for the compiler, which can take a while.
            words = harmless(title) + " (getting ready)" * (not done)
            bar.update(task, description=words, completed=done, total=games, visible=True)
            bar.refresh()

        yield show


def conduct(shared: Shared, play: Callable[[Runner], Report]) -> Report:
    """Plays, writes the files, and prints the report."""
    from rulespec.cli import output
    from rulespec.cli.faults import recording_faults
    from rulespec.engine import PlayFault
    from rulespec.playtest import Runner

    def resumed(title: str, done: int, games: int) -> None:
        output.say(f"note: {title}: going on after {done:,} of {games:,} games.", sys.stderr)

    with _bar() as bar, Runner(shared.workers, shared.cluster, bar, True, resumed) as runner:
        try:
            report = play(runner)
            for number, path in enumerate(shared.paths, 1):
                if bar:
                    bar(f"Writing {path.name}", number, len(shared.paths))
                _write(report, path)
        except PlayFault as fault:
            with recording_faults(vars(fault)["game"]):
                raise
        except KeyboardInterrupt:
            if runner.kept:
                output.say("Stopped. The same command goes on from here.", sys.stderr)
            raise
    if shared.as_json:
        output.emit(report.data)
    else:
        output.say(report.text())
        if shared.paths:
            output.say(f"\nWrote {', '.join(map(str, shared.paths))}.")
    return report


def _write(report: Report, path: Path) -> None:
    from rulespec import files

    match path.suffix.lower():
        case ".csv" if report.rows:
            files.replace(path, report.rows())
        case ".json":
            files.write(path, json.dumps(report.data, indent=2) + "\n")
        case _:
            files.write(path, report.html())
