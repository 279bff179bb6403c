"""Finds a turn that one player can keep going for ever.

The record ends with moves, all by one player and with no chance in between, that lead back to the
very position before them. A free action with no cost and no limit is the usual cause.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rulespec.checks.registry import Problem, check
from rulespec.checks.search.results import Searched
from rulespec_compiler.diagnostics import Severity


@check("endless-turn", Severity.WARNING)
def endless_turn(searches: Sequence[Searched]) -> Iterator[Problem]:
    for searched in searches:
        for circle in searched.circles.values():
            if circle.is_one_player:
                moves = f"{circle.length} moves lead" if circle.length > 1 else "One move leads"
                yield Problem(
                    circle.line,
                    f"A player can keep this up for ever. {moves} back to the same position.",
                    "Give the action a cost, or a limit: `, at most 2 times` here or on its offer.",
                    trail=(searched, circle.trail),
                )
