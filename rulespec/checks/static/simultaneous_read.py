"""Finds a line inside `at the same time` that reads what another player may just have changed.

A program asks the players one after another, so a later seat would act on an earlier seat's secret
choice. Keep each choice in a place or track that nobody else reads there, and compare the choices
after the block.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.checks.reasoning.study import Study, contents_of, is_own, is_player
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Related, Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, walk
from rulespec_compiler.model import statements as s


@check("simultaneous-read", Severity.WARNING)
def simultaneous_read(study: Study) -> Iterator[Problem]:
    for block in study.lines(s.Together) if study.world.players > 1 else ():
        inside = study.running(block.body)
        changed = study.changes(inside)
        # A parameter is most likely given `you`. Only a loop or a choice is sure to go further.
        others = frozenset(x.variable for x in inside if isinstance(x, e.Binding))
        for node in inside:
            if not isinstance(node, e.Read | e.Best) or not is_own(node.span):
                continue
            if found := next((x for x in _of_others(node, others, study) if x in changed), None):
                yield Problem(
                    node.span,
                    f"This reads another player's `{found.name}` while they may be changing it, so "
                    "a later seat would go by an earlier seat's secret choice.",
                    "Choose into a place or track of its own, and act on it after the block.",
                    related=(Related(block.span, "the players act at the same time here"),),
                )


def _of_others(
    node: e.Read | e.Best, others: frozenset[e.Variable], study: Study
) -> Iterator[rules.Readable]:
    """What it reads of players other than `you`, also through definitions and rankings."""

    def is_other(player: e.Expr) -> bool:
        if isinstance(player, e.Local) and player.variable in study.lets:
            return is_other(study.lets[player.variable])
        if isinstance(player, e.Local):
            return player.variable in others
        return not (isinstance(player, e.Word) and player.word == "you")

    named: rules.Define | rules.Ranking
    if isinstance(node, e.Best):
        named, given = node.ranking, {node.ranking.variable}
    elif isinstance(node.what, rules.Define):
        arguments = (one for one in (node.subject, *node.arguments) if one)
        pairs = zip(rules.inputs(node.what), arguments, strict=True)
        named, given = node.what, {variable for variable, one in pairs if is_other(one)}
    else:
        if node.subject and is_player(node.subject.type, study) and is_other(node.subject):
            yield node.what
        return

    def read() -> frozenset[rules.Readable]:
        parts = list(walk.walk(contents_of(named)))
        inner = frozenset(given).union(x.variable for x in parts if isinstance(x, e.Binding))
        reads = (x for x in parts if isinstance(x, e.Read | e.Best))
        return frozenset(what for one in reads for what in _of_others(one, inner, study))

    found = study.once((_of_others, named, frozenset(given)), read)
    yield from sorted(found, key=lambda what: what.name)
