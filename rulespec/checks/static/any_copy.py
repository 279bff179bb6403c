"""Finds a test that any copy of a card passes, where the copies have lives of their own.

Copies are alike for `is` and `is in`, even if each has its own tracks, places or cell. So
`champion is in discards` holds once any guard lies there. For that very card, write
`champion.itself is in discards`. Where any copy is meant, as in finding pairs, `accept` this.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.checks.reasoning.references import bare, variable_of
from rulespec.checks.reasoning.study import Study, is_own
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types


@check("any-copy", Severity.WARNING, every_count=True)
def any_copy(study: Study) -> Iterator[Problem]:
    world = study.world
    copied = frozenset(filter(world.is_copied, world.cards))
    marked = copied & study.rules.marked()
    placed = marked | (copied & {card for grid in world.grids for card in grid.family.cards})
    if not placed:
        return
    tests: list[tuple[e.Compare | e.IsIn, e.Expr, e.Expr, frozenset[int]]] = [
        *((x, x.left, x.right, marked) for x in study.everywhere(e.Compare) if x.operator == "is"),
        *((x, x.item, x.collection, placed) for x in study.everywhere(e.IsIn)),
    ]
    for test, card, other, cards in tests:
        if not (isinstance(card.type, types.Thing) and card.type.ids & cards and is_own(test.span)):
            continue
        if not (e.exact_sides(test) or _is_a_name(card, study) or _is_a_name(other, study)):
            name = card.span.text
            yield Problem(
                test.span,
                f"This takes any copy of `{name}` for it, as copies are alike.",
                f"For that very card, write `{name}.itself`.",
            )


def _is_a_name(node: e.Expr, study: Study) -> bool:
    """Whether it is written out, or picked from a whole kind or from what is written out."""
    variable = variable_of(node)
    if binding := variable and study.bindings.get(variable):
        return _is_a_name(binding.source, study)
    return rules.is_named(bare(node)) or isinstance(bare(node), e.Members)
