"""Finds a requirement, an `if`, a `where`, an `until` or an ending that can never be true.

The proof uses the ranges of tracks, the data, the size of places, and the conditions that the same
rule has already passed. What depends on it is dead: an action that is never legal, a step that
never runs, an ending that never comes. A condition on the settings or the number of players alone
is left in peace.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.checks.reasoning.conditions import is_explained, reading
from rulespec.checks.reasoning.study import Study
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Severity

_RESULTS = {
    "requirement": "This requirement can never be met.",
    "guard": "This condition is never true, so what it guards never happens.",
    "case": "This case never fits.",
    "choice": "Nothing can ever meet this condition.",
    "until": "This `until` is never true, so it never stops the loop.",
    "ending": "This ending can never come.",
}


@check("never-true", Severity.WARNING, every_count=True)
def never_true(study: Study) -> Iterator[Problem]:
    read = reading(study)
    for one in read.conditions:
        facts = one.before if one.role == "case" else one.facts
        if one.test and facts is not None and read.reasoner.assume(one.test, True, facts) is None:
            if is_explained(one):
                continue
            why = read.reasoner.explain(one.test, facts)
            if read.reasoner.assume(one.test, True, {}) is not None:
                why = f" The lines above it rule it out.{why}"
            yield Problem(
                one.test.span,
                _RESULTS[one.role] + why,
                "Check its numbers and its comparison, or remove what depends on it.",
            )
