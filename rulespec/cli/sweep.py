"""`rulespec sweep`: a playtest for each value of some settings."""

from __future__ import annotations

from typing import Annotated

import typer

from rulespec.cli import options, trials
from rulespec.cli.options import AsJson, EngineName, GameName, Players, Variants


def sweep(
    game: GameName,
    settings: Annotated[
        list[str],
        typer.Option(
            "--set",
            metavar="NAME=A..B",
            help="Values to try: 2..6, 0..100:25 or 2,3,5. Repeatable.",
        ),
    ],
    games: trials.Games = 1000,
    bots: trials.Bots = "random",
    outputs: trials.Outputs = None,
    extra_games: trials.ExtraGames = None,
    detail: trials.Detail = 1000,
    most_moves: trials.MostMoves = 100_000,
    workers: trials.Workers = None,
    cluster: trials.Cluster = None,
    players: Players = None,
    variants: Variants = None,
    seed: trials.Seed = 1,
    engine: EngineName = None,
    as_json: AsJson = False,
) -> None:
    """Playtest each value of some settings, and name those that meet the aims.

    -o writes .html, with a chart for each measure, or .json.

    \b
    Examples:
      rulespec sweep cat-between-us --set wins_needed=1..3 --players 3 --games 20000
      rulespec sweep cat-therapy --set strikes_to_lose=3..7 --bots greedy -o sweep.html
    """
    from rulespec import playtest as playtests
    from rulespec.game import load
    from rulespec.playtest.sweeping import values_of

    values = {name: values_of(text) for name, text in options.settings_of(settings).items()}
    swept = {name: tried for name, tried in values.items() if len(tried) > 1} or values
    fixed, paths = {name: tried[0] for name, tried in values.items()}, outputs or []
    loaded = load(game, trials.seats(bots, players), variants or (), fixed, engine or "native")
    trials.check_outputs(paths, (".html", ".json"), loaded)
    request = playtests.Request(games, bots.split(","), seed, extra_games, detail, most_moves)
    with trials.running(workers, cluster) as runner:
        report = playtests.sweep(loaded, swept, request, runner)
        trials.write(report, paths)
    trials.show(report, paths, as_json)
