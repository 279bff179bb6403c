"""`rulespec compare`: what a variant or a setting does to play."""

from __future__ import annotations

from typing import Annotated

from rulespec.cli import options, trials
from rulespec.cli.options import AsJson, EngineName, Players, Settings, Variants


def compare(
    before: options.GameName,
    after: Annotated[
        str | None,
        options.game_argument("[GAME]", "The other version. Default: the same, changed."),
    ] = None,
    games: trials.Games = 1000,
    bots: trials.Bots = "random",
    outputs: trials.Outputs = None,
    extra_games: trials.ExtraGames = 0,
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
    """Play two versions on the same seeds, and say which differences are real.

    With two games, --with and --set apply to both. With one, they make the second version.
    -o writes .html or .json.

    \b
    Examples:
      rulespec compare cat-between-us cat-between-us/bullseye --players 3 --games 20000
      rulespec compare cathood --set cube_limit=8 --bots greedy -o change.html
    """
    from rulespec import playtest as playtests
    from rulespec_compiler.diagnostics import UsageError

    if after is None and not (variants or settings):
        raise UsageError("Name a second game, or change the first with --with or --set.")
    players, paths, chosen = trials.seats(bots, players), outputs or [], engine or "native"
    new = options.open_game(after or before, players, variants, settings, chosen)
    shared = (variants, settings) if after else (None, None)
    old = options.open_game(before, players, *shared, chosen)
    if old.players != new.players:
        counts = [count for count in old.player_counts if count in new.player_counts]
        if not counts:
            raise UsageError("The two versions have no number of players in common.")
        old, new = old.replace(counts[0]), new.replace(counts[0])
    trials.check_outputs(paths, (".html", ".json"), old, new)
    request = playtests.Request(games, bots.split(","), seed, extra_games, detail, most_moves)
    with trials.running(workers, cluster) as runner:
        report = playtests.compare(old, new, request, runner)
        trials.write(report, paths)
    trials.show(report, paths, as_json)
