"""`rulespec playtest`: many games between bots, and a report of the game's balance."""

from __future__ import annotations

import sys
from typing import Annotated, Literal

import typer

from rulespec.cli import trials
from rulespec.cli.options import GameName, Settings


@trials.command
def playtest(
    shared: trials.Shared,
    game: GameName,
    settings: Settings = None,
    fail_on: Annotated[
        Literal["missed", "undecided"] | None,
        typer.Option(
            metavar="WHAT", help="Exit with 1 if an aim is `missed`, or also if one is `undecided`."
        ),
    ] = None,
) -> None:
    """Let bots play many games, and report on balance.

    -o writes .html (with charts, and extra games that measure skill), .json, or .csv (a row for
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

    loaded = shared.open(game, settings)
    trials.check_outputs(shared.paths, (".html", ".json", ".csv"), loaded)
    suffixes = {path.suffix.lower() for path in shared.paths}
    skill = ".html" in suffixes or bool(shared.extra_games)
    request = shared.request(skill or bool(fail_on))
    has_rows = ".csv" in suffixes
    report = trials.conduct(
        shared, lambda runner: playtests.playtest(loaded, request, runner, skill, has_rows)
    )
    failing = {"missed", fail_on} if fail_on else set()
    failed = [aim for aim in report.data["aims"] if aim["result"] in failing]
    for aim in failed:
        output.say(f"error: The aim “{aim['title']}” is {aim['result']}.", sys.stderr)
    if failed:
        raise typer.Exit(1)
