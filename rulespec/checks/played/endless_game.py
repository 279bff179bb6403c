"""Finds a game that need not end.

Either the players can go round in a circle, back to a position that they were in before, or a game
was still going after 20,000 moves in a loop that has no limit. If the table would simply agree to
stop, give programs a limit of their own: `setting round_limit: 1 to 500 = 200, in a program`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import networkx as nx

from rulespec.checks.reasoning.conditions import reading
from rulespec.checks.reasoning.study import Study, is_loop
from rulespec.checks.registry import Problem, check
from rulespec.checks.search.results import LONGEST_GAME, Searched
from rulespec_compiler.diagnostics import Diagnostic, Severity
from rulespec_compiler.model import rules
from rulespec_compiler.model import statements as s

FIX = (
    "Add an `ending` that play must reach. If people would just agree to stop, give programs a "
    "limit: `setting limit: 1 to 500 = 200, in a program`, and `, at most limit times` on the loop."
)


@check("endless-game", Severity.WARNING)
def endless_game(searches: Sequence[Searched]) -> Iterator[Problem]:
    for searched in searches:
        study = searched.study
        circles = [one for one in searched.circles.values() if not one.is_one_player]
        if circles:
            circle = min(circles, key=lambda one: one.trail.moves)
            around = (one for one in _loops(study) if circle.line in study.spans_in(one))
            loop = next((one for one in around if not _has_limit(one, study)), None)
            message = (
                f"The game need not end: the players can repeat {circle.length} moves for ever, "
                "which lead back to the same position."
            )
            yield Problem(
                loop.span if loop else circle.line, message, FIX, trail=(searched, circle.trail)
            )
        elif searched.endless and not searched.circles:
            trail, going = searched.endless
            loop = next((one for one in _loops(study) if one.span in going), None)
            if loop and not _has_limit(loop, study):
                message = (
                    "The game need not end: one was still in this loop "
                    f"after {LONGEST_GAME:,} moves."
                )
                yield Problem(loop.span, message, FIX, trail=(searched, trail))


def cut_off(game: rules.Rules, moves: int) -> Diagnostic:
    """For a game outside `check` that had to be stopped."""
    message = f"A game between bots was still going after {moves:,} moves."
    span = game.routines["play"].span
    return Diagnostic("endless-game", span, message, FIX, severity=Severity.WARNING)


def _loops(study: Study) -> Iterator[s.Line]:
    """The outermost first."""
    tops = [one for one in study.routines if one.role in ("play", "setup")][::-1]
    for layer in nx.bfs_layers(study.survey.calls, tops):
        for routine in layer:
            yield from filter(is_loop, study.lines(s.Line, [routine]))


def _has_limit(loop: s.Line, study: Study) -> bool:
    limit = loop.repetition and (loop.repetition.exactly or loop.repetition.at_most)
    is_once = isinstance(loop, s.TakeTurns) and loop.once_each
    return is_once or bool(limit and reading(study).reasoner.value(limit, {}).has_some)
