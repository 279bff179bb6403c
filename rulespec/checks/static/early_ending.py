"""Finds an ending that can come part of the way through a `for each player`.

An ending without a moment is tested after every effect. If a loop scores the players seat by seat,
the first to reach the goal ends the game before the others have scored, and wins what would be a
tie at a table. Give the ending a moment, such as `, after each round`.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from rulespec.checks.reasoning.study import Study, is_own, is_player, player_loops
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Related, Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import statements as s
from rulespec_compiler.model import walk

_UP, _DOWN, _BOTH = 1, 2, 3
"""The ways in which a value can go, as bits."""
_WAYS = {">": _UP, ">=": _UP, "full": _UP, "<": _DOWN, "<=": _DOWN, "empty": _DOWN}


@check("early-ending", Severity.WARNING)
def early_ending(study: Study) -> Iterator[Problem]:
    in_play = set(study.lines(s.ForEach, study.survey.reach([study.rules.routines["play"]])))
    for ending in study.rules.endings:
        tests = [] if ending.moment else list(_of_anyone(ending.condition, study))
        for loop in filter(in_play.__contains__, player_loops(study)) if tests else ():
            # Where the players decide in turn, it is plain that one can get there first.
            if any(isinstance(x, s.Decide | s.Choose) for x in study.running(loop.body)):
                continue
            for line in walk.find(loop.body, s.Line):
                pairs = itertools.product(_changes(line, loop.binding.variable), tests)
                if is_own(line.span) and any(
                    what in study.reads(test) and ways & _ways(test) for (what, ways), test in pairs
                ):
                    yield Problem(
                        line.span,
                        f"This can end the game by `{ending.name}` before the later players have "
                        "had their share of the loop.",
                        "Give the ending a moment, such as `, after each round`.",
                        related=(Related(ending.span, "this is tested after every effect"),),
                    )


def _of_anyone(condition: e.Expr | None, study: Study) -> Iterator[e.Expr]:
    """The tests that end the game as soon as they hold for one player."""
    match condition:
        case e.Logic():
            for operand in condition.operands:
                yield from _of_anyone(operand, study)
        case e.Total(function="any", items=e.Collect(value=test, bindings=bindings)):
            if is_player(bindings[0].variable.type, study):
                yield test


def _ways(test: e.Expr) -> int:
    """Which way the values that it reads have to go for it to come true."""
    match test:
        case e.Compare(operator=word, right=e.Constant() | e.Read(subject=None)):
            return _WAYS.get(word, _BOTH)
        case e.Fullness():
            return _WAYS[test.state]
    return _BOTH


def _changes(line: s.Line, player: e.Variable) -> Iterator[tuple[object, int]]:
    """The player's tracks and places that the line changes, and which way. A reset is left out."""
    targets: list[tuple[e.Expr | None, int]] = []
    match line:
        case s.Change(verb="set", value=value):
            targets = [] if isinstance(value, e.Constant) else [(line.target, _BOTH)]
        case s.Change():
            targets = [(line.target, _UP if line.verb == "add" else _DOWN)]
        case s.Move():
            targets = [(line.destination, _UP), (line.source or line.what, _DOWN)]
        case s.Deal():
            targets = [(line.destination, _UP), (line.source, _DOWN)]
    for target, ways in targets:
        match target:
            case e.Read(subject=e.Local(variable=variable)) if variable is player:
                yield target.what, ways
