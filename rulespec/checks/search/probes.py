"""Fits a game with marks and gauges: checked rules in, a program that also reports those out."""

from __future__ import annotations

import attrs

from rulespec.checks.reasoning.data import decided
from rulespec.checks.reasoning.study import Study
from rulespec.checks.search.gauges import gauges_of
from rulespec.checks.search.marks import Marker, Marks
from rulespec_compiler.core.expressions import Function
from rulespec_compiler.core.program import Program
from rulespec_compiler.diagnostics import RulesError
from rulespec_compiler.graph import lower
from rulespec_compiler.model.expressions import Expr
from rulespec_compiler.model.rules import Claim


@attrs.frozen
class Probed:
    """The first `goals` gauges come from the checks, the endings and the winner."""

    program: Program
    marks: Marks
    gauges: tuple[Function, ...]
    goals: int


def probe(study: Study) -> Probed:
    """Raises `RulesError` for what lowering finds wrong with the game itself."""
    try:
        return _probe(study, *gauges_of(study))
    except RulesError:
        # A value that no rule of play reads may be one that cannot be worked out.
        return _probe(study, [], 0)


def _probe(study: Study, gauges: list[Expr], goals: int) -> Probed:
    game, marker = study.rules, Marker(study)
    readings = [Claim("gauge", "sometimes", gauge) for gauge in gauges]
    # A false `always` about the data would stop every game at its first move.
    known = decided(study)
    open_ = [claim for claim in game.claims if claim not in known or claim.strength != "always"]
    program = lower(attrs.evolve(game, claims=[*open_, *marker.marks, *readings]))
    read = {check.claim: check.condition for check in program.claims}
    functions = tuple(Function("gauge", (), read[claim]) for claim in readings)
    claims = tuple(check for check in program.claims if check.claim not in readings)
    program = attrs.evolve(program, rules=game, claims=claims, blocks=marker.marked(program))
    return Probed(program, marker.marks, functions, goals)
