"""Finds a game that a player brings to its end, and that nobody then wins.

The ending is about a player, such as someone reaching a score, yet no player meets what `winner`
requires. The two have drifted apart. A full board is reported only if no game can have a winner,
and a lost cooperative game never. If such a draw is meant, say so in a ruling under the ending.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rulespec.checks.registry import Problem, check
from rulespec.checks.search.results import Searched, is_complete
from rulespec_compiler.diagnostics import Related, Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, walk


@check("nobody-won", Severity.WARNING)
def nobody_won(searches: Sequence[Searched]) -> Iterator[Problem]:
    for searched in searches:
        game = searched.study.rules
        assert game.winner
        is_never_won = not any(winners for _, winners in searched.endings)
        is_hopeless = is_never_won and is_complete(searches)
        if searched.engine.program.cooperative:
            continue
        for ending in game.endings:
            trail = searched.endings.get((ending.id, 0))
            if trail and not ending.notes and (is_hopeless or _is_by_a_player(ending, game)):
                yield Problem(
                    ending.span if ending.condition else game.winner.span,
                    f"The game can end by `{ending.name}` with nobody as the winner.",
                    "Make `winner` agree with this ending, or add a ruling here that it is a draw.",
                    related=(Related(game.winner.span, "nobody meets this"),)
                    * bool(ending.condition),
                    trail=(searched, trail),
                )


def _is_by_a_player(ending: rules.Ending, game: rules.Rules) -> bool:
    match ending.condition:
        case e.Total(function="any", items=e.Collect(bindings=bindings)):
            return bindings[0].variable.type == game.world.player_type
    return any(word.word == "everyone" for word in walk.find(ending.condition, e.Word))
