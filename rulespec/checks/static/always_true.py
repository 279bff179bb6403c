"""Finds a requirement that refuses nothing, or an ending or an `until` that is true from the start.

It is true whatever the position and the settings are. Usually a comparison points the wrong way or
is off by one, as in `count(your.hand) >= 0`, or the lines above it already demand as much.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.checks.reasoning.conditions import is_explained, reading
from rulespec.checks.reasoning.study import Study
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Severity
from rulespec_compiler.model import expressions as e

_RESULTS = {
    "requirement": "This requirement is always met, so it refuses nothing.",
    "until": "This `until` is always true, so the loop never runs.",
    "ending": "This ending is always true, so the game ends as soon as it is tested.",
}


@check("always-true", Severity.WARNING, every_count=True)
def always_true(study: Study) -> Iterator[Problem]:
    read = reading(study, any_settings=True)
    for one in read.conditions:
        if one.role not in _RESULTS or one.test is None or one.facts is None:
            continue
        # `ending time_up, after each round: yes` says what it means.
        is_meant = isinstance(one.test, e.Constant) and one.role == "ending"
        if not is_meant and read.reasoner.assume(one.test, False, one.facts) is None:
            if is_explained(one):
                continue
            yield Problem(
                one.test.span,
                _RESULTS[one.role] + read.reasoner.explain(one.test, one.facts),
                "Check its numbers and its comparison, or remove it.",
            )
