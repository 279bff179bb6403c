"""Finds dice that are compared with a list, and so must fall in its order.

Rolled dice are not sorted, so `dice is [1, 2, 3]` is false for a throw of 2, 1 and 3. For any
order, write `[1, 2, 3] - dice is empty`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator

from rulespec.checks.reasoning.data import data_of
from rulespec.checks.reasoning.references import bare, variable_of
from rulespec.checks.reasoning.study import Study, is_own
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Severity
from rulespec_compiler.model import constants, rules, types
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import statements as s


@check("dice-order", Severity.WARNING, every_count=True)
def dice_order(study: Study) -> Iterator[Problem]:
    rolled: set[object] = {line.target.what for line in study.lines(s.Roll)}
    negated = {test.operand for test in study.everywhere(e.Not)} if rolled else set()
    found: dict[Hashable, list[tuple[tuple[int, ...], Problem]]] = defaultdict(list)
    for test in study.everywhere(e.Compare) if rolled else ():
        if not isinstance(test.left.type, types.Many) or constants.compares_as_sets(test):
            continue
        for dice, other in ((test.left, test.right), (test.right, test.left)):
            is_dice = _is_rolled(dice, rolled, study) and is_own(test.span)
            faces = data_of(study).get(other, {}) if is_dice else None
            if isinstance(faces, tuple) and len(set(faces)) > 1:
                throw, listed = dice.span.text, other.span.text
                problem = Problem(
                    test.span,
                    f"`{throw}` is `{listed}` only if the dice fall in just that order.",
                    f"For any order, write `{listed} - {throw} is "
                    f"{'not ' * (test in negated)}empty`.",
                )
                line = test.span.source.path, test.span.line
                found[line, throw, tuple(sorted(faces))].append((faces, problem))
    for alike in found.values():
        # A line that lists several orders has thought of this.
        if len({faces for faces, _ in alike}) == 1:
            yield from (problem for _, problem in alike)


def _is_rolled(node: e.Expr, rolled: set[object], study: Study) -> bool:
    variable, node = variable_of(node), bare(node)
    if variable in study.lets:
        return _is_rolled(study.lets[variable], rolled, study)
    if variable in study.arguments:
        return any(getattr(bare(x), "what", None) in rolled for x in study.arguments[variable])
    if isinstance(node, e.Read) and isinstance(node.what, rules.Define) and node.what.value:
        return _is_rolled(node.what.value, rolled, study)
    return isinstance(node, e.Read) and node.what in rolled
