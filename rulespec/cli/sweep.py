"""`rulespec sweep`: a playtest for each value of some settings."""

from __future__ import annotations

from typing import Annotated

import typer

from rulespec.cli import options, trials


@trials.command
def sweep(
    shared: trials.Shared,
    game: options.GameName,
    settings: Annotated[
        list[str],
        typer.Option(
            "--set",
            metavar="NAME=A..B",
            help="Values to try: 2..6, 0..100:25 or 2,3,5. Repeatable.",
        ),
    ],
) -> None:
    """Playtest each value of some settings, and name those that meet the aims.

    -o writes .html, with a chart for each measure, or .json.

    \b
    Examples:
      rulespec sweep cat-between-us --set wins_needed=1..3 --players 3 --games 20000
      rulespec sweep cat-therapy --set strikes_to_lose=3..7 --bots greedy -o sweep.html
    """
    from rulespec import playtest as playtests
    from rulespec.playtest.sweeping import values_of

    values = {name: values_of(text) for name, text in options.settings_of(settings).items()}
    swept = {name: tried for name, tried in values.items() if len(tried) > 1} or values
    loaded = shared.open(game, [f"{name}={tried[0]}" for name, tried in values.items()])
    trials.check_outputs(shared.paths, (".html", ".json"), loaded)
    request = shared.request(wants_extra_games=True)
    trials.conduct(shared, lambda runner: playtests.sweep(loaded, swept, request, runner))
