"""Finds a `for each player` that asks the same player every time.

The loop does not change who `you` are, so a `must`, `may` or `choose` in it goes to whoever is
acting. To have each player decide, write `ask player to ...`, or use `take turns, once each`.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.checks.reasoning.study import Study, is_own, player_loops
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Related, Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import statements as s
from rulespec_compiler.model import walk


@check("same-player", Severity.WARNING)
def same_player(study: Study) -> Iterator[Problem]:
    for loop in player_loops(study):
        player = loop.binding.variable
        if any(local.variable is player for local in walk.find(loop.body, e.Local)):
            continue
        if (line := next(_asking_you(loop.body), None)) and is_own(line.span):
            yield Problem(
                line.span,
                f"This asks whoever is acting each time: nothing here uses `{player.name}`.",
                f"Write `ask {player.name} to ...`. If one player is meant to do it several times, "
                "repeat the line with `, exactly N times`.",
                related=(Related(loop.span, "this does not change who `you` are"),),
            )


def _asking_you(node: object) -> Iterator[s.Line]:
    for line in walk.children(node):
        if isinstance(line, s.Decide | s.Choose) and not line.player:
            yield line
        elif isinstance(line, s.Line) and not isinstance(line, s.TakeTurns | s.Together):
            yield from _asking_you(line)
