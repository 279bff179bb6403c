"""`rulespec compare`: what a variant or a setting does to play."""

from __future__ import annotations

from typing import Annotated

from rulespec.cli import options, trials


@trials.command
def compare(
    shared: trials.Shared,
    before: options.GameName,
    after: Annotated[
        str | None,
        options.game_argument("[GAME]", "The other version. Default: the same, changed."),
    ] = None,
    settings: options.Settings = None,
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

    if after is None and not (shared.variants or settings):
        raise UsageError("Name a second game, or change the first with --with or --set.")
    new = shared.open(after or before, settings)
    old = shared.open(before, settings if after else None, with_variants=bool(after))
    if old.players != new.players:
        counts = [count for count in old.player_counts if count in new.player_counts]
        if not counts:
            raise UsageError("The two versions have no number of players in common.")
        old, new = old.replace(counts[0]), new.replace(counts[0])
    trials.check_outputs(shared.paths, (".html", ".json"), old, new)
    request = shared.request(wants_extra_games=False)
    trials.conduct(shared, lambda runner: playtests.compare(old, new, request, runner))
