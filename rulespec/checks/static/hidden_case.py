"""Finds a case that an earlier case always takes first.

Only the first case that fits is used. Below `if score >= 3`, the case `if score >= 5` never is.
Put the narrower case first.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.checks.reasoning.conditions import reading
from rulespec.checks.reasoning.study import Study
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Related, Severity


@check("hidden-case", Severity.WARNING, every_count=True)
def hidden_case(study: Study) -> Iterator[Problem]:
    read = reading(study, any_settings=True)
    assume = read.reasoner.assume
    for one in read.conditions:
        if one.role != "case" or (alone := assume(one.test, True, one.before)) is None:
            continue
        if one.facts is not None and assume(one.test, True, one.facts) is not None:
            continue
        earlier = [case for case in one.earlier if assume(case.guard, True, alone) is not None]
        name = f"The case `{one.owner.name}`" if one.owner.name else "This `otherwise`"
        yield Problem(
            one.owner.span,
            f"{name} is never used: whenever it fits, an earlier case fits too.",
            "Move it above that case, narrow that case, or remove this one.",
            related=tuple(Related(case.span, "this comes first") for case in earlier[:2]),
        )
