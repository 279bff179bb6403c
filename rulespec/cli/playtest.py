"""`rulespec playtest`: many games between bots, and a report of the game's balance."""

from __future__ import annotations

import sys
from typing import Annotated, Literal

import typer

from rulespec.cli import options, trials
from rulespec.cli.options import AsJson, EngineName, GameName, Players, Settings, Variants


def playtest(
    game: GameName,
    games: trials.Games = 1000,
    bots: trials.Bots = "random",
    outputs: trials.Outputs = None,
    fail_on: Annotated[
        Literal["missed", "undecided"] | None,
        typer.Option(
            metavar="WHAT", help="Exit with 1 if an aim is `missed`, or also if one is `undecided`."
        ),
    ] = None,
    extra_games: trials.ExtraGames = None,
    detail: trials.Detail = 1000,
    most_moves: trials.MostMoves = 100_000,
    workers: trials.Workers = None,
    cluster: trials.Cluster = None,
    players: Players = None,
    variants: Variants = None,
    settings: Settings = None,
    seed: trials.Seed = 1,
    engine: EngineName = None,
    as_json: AsJson = False,
) -> None:
    """Let bots play many games, and report on balance.

    -o writes .html (with charts, and side games that measure skill), .json, or .csv (a row for
    each game). After Ctrl-C or a crash, the same command goes on where it was.

    \b
    Examples:
      rulespec playtest cat-between-us --players 3 --games 100000 -o report.html
      rulespec playtest connect-four --bots mcts,greedy --games 200
      rulespec playtest pig --bots greedy,random:never=hold
      rulespec playtest cathood --fail-on missed
    """
    from rulespec import playtest as playtests
    from rulespec.cli import output

    players, paths = trials.seats(bots, players), outputs or []
    loaded = options.open_game(game, players, variants, settings, engine or "native")
    trials.check_outputs(paths, (".html", ".json", ".csv"), loaded)
    suffixes = {path.suffix.lower() for path in paths}
    skill = ".html" in suffixes or bool(extra_games)
    extra_games = extra_games if skill or fail_on else 0
    request = playtests.Request(games, bots.split(","), seed, extra_games, detail, most_moves)
    with trials.running(workers, cluster) as runner:
        report = playtests.playtest(loaded, request, runner, skill, ".csv" in suffixes)
        trials.write(report, paths)
    trials.show(report, paths, as_json)
    failing = {"missed", fail_on} if fail_on else set()
    failed = [aim for aim in report.data["aims"] if aim["result"] in failing]
    for aim in failed:
        output.say(f"error: The aim “{aim['title']}” is {aim['result']}.", sys.stderr)
    if failed:
        raise typer.Exit(1)
