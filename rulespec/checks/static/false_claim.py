"""Decides an `always` or a `sometimes` that is about the data alone, without playing.

Write down the arithmetic behind a strategy tip or a price list as an `always`, and it is checked
for every card and number that it names. If it is false, the finding gives the first case that
fails, with the value of each side.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from rulespec.checks.reasoning.data import UNKNOWN, Data, data_of, decided
from rulespec.checks.reasoning.study import Study
from rulespec.checks.registry import Problem, check
from rulespec.english import grammar
from rulespec.english.names import Names
from rulespec_compiler.diagnostics import Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model.constants import Known, NotConstant


@check("false-claim", Severity.ERROR)
def false_claim(study: Study) -> Iterator[Problem]:
    for claim, holds in decided(study).items():
        if not holds:
            why = _why(claim.condition, {}, data_of(study), Names(study.rules))
            yield Problem(
                claim.span,
                f'"{claim.name}" is false{f": {why}" if why else ""}.',
                "Mend the data if the claim is right, or else the claim and its prose.",
            )


def _why(node: e.Expr, known: Known, data: Data, names: Names, wanted: bool = True) -> str:
    """What keeps a condition from being as wanted."""

    def fails(part: e.Expr, inner: Known) -> bool:
        found = data.get(part, inner)
        return found is not UNKNOWN and bool(found) != wanted

    match node:
        case e.Not():
            return _why(node.operand, known, data, names, not wanted)
        case e.Logic():
            failing = [part for part in node.operands if fails(part, known)]
            return _why(failing[-1], known, data, names, wanted)
        case e.Total(function="all" | "any", items=e.Collect() as items):
            with contextlib.suppress(NotConstant):
                for inner in data.passes(items.bindings, known):
                    if fails(items.value, inner):
                        bound = (binding.variable for binding in items.bindings)
                        case = [
                            f"`{x.name}` is {names.value(inner[x], x.type, None)}" for x in bound
                        ]
                        why = _why(items.value, inner, data, names, wanted)
                        return f"where {grammar.listed(case)}{f', {why}' if why else ''}"
        case e.Compare(left=left, right=right) | e.IsIn(item=left, collection=right):
            sides = [side for side in (left, right) if not isinstance(side, e.Constant)]
            return ", and ".join(
                f"`{side.span.text}` is {names.value(data.get(side, known), side.type, None)}"
                for side in sides
            )
    return ""
