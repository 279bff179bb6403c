"""Finds a rule that takes the first of a ranking, although the ranking can end in a tie.

`first of best_bid` quietly gives every tie to the lowest seat. Say who wins a tie: add a `then`
line to the ranking, or write `first of best_bid clockwise from leader`.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.checks.reasoning.study import Study, contents_of, ids_in, is_own
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Related, Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, walk


@check("hidden-tie", Severity.WARNING)
def hidden_tie(study: Study) -> Iterator[Problem]:
    defines = walk.find(tuple(map(contents_of, study.declared(rules.Define))), e.EndOf)
    for node in (*study.lines(e.EndOf), *defines):
        if isinstance(node.items, e.Best) and is_own(node.span):
            ranking = node.items.ranking
            if ids_in(ranking.variable.type) <= set(study.world.player_ids) and _can_tie(
                ranking, study
            ):
                yield Problem(
                    node.span,
                    f"`{ranking.name}` can end in a tie, which this silently settles by seat.",
                    f"Add a `then` line to `{ranking.name}`, or say where to count from: "
                    f"`{node.span.text} clockwise from ...`.",
                    related=(Related(ranking.span, "nothing here tells every two players apart"),),
                )


def _can_tie(ranking: rules.Ranking, study: Study) -> bool:
    """False if a line may go by something that no two players share, such as a card."""
    if study.world.players == 1 or ranking.notes:
        return False
    for line in ranking.criteria:
        if isinstance(line.value, e.Best) and not _can_tie(line.value.ranking, study):
            return False
        reads = list(walk.walk(_spelt_out(line.value)))
        cards = frozenset[int]().union(*(ids_in(x.type) for x in reads if isinstance(x, e.Node)))
        is_one_card = any(isinstance(x, e.Convert) and x.how == "only" for x in reads)
        is_seat = any(
            isinstance(x, e.Compare) and ids_in(x.left.type) & set(study.world.player_ids)
            for x in reads
        )
        if is_seat or (is_one_card and not study.world.has_copies(cards)):
            return False
    return True


def _spelt_out(node: e.Expr) -> tuple[object, ...]:
    defines = (x.what for x in walk.find(node, e.Read) if isinstance(x.what, rules.Define))
    return node, *map(contents_of, defines)
