"""Finds two choices in one move that can both be the same card.

Choosing a card does not take it from its place, so after `choose one in your.hand`,
`choose other in your.hand` offers it again, and a hand of one card is enough for both. Write
`choose 2 cards in your.hand`, or `choose other in your.hand - [one]`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from rulespec.checks.reasoning.data import UNKNOWN, data_of
from rulespec.checks.reasoning.references import Reference, all_heads, references
from rulespec.checks.reasoning.study import Study, ids_in, is_own
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Related, Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import statements as s


@check("chosen-twice", Severity.WARNING, every_count=True)
def chosen_twice(study: Study) -> Iterator[Problem]:
    found = (problem for head in all_heads(study) for problem in _in_head(head, study))
    yield from {one.span: one for one in found if is_own(one.span)}.values()


def _in_head(head: s.Block, study: Study) -> Iterator[Problem]:
    known = references(study)
    named = list(known.head(head, {}))
    lines = [line for line, _ in named]
    earlier: dict[Reference, list[s.Choose]] = defaultdict(list)
    for line, names in named:
        if not (isinstance(line, s.Choose) and line.how_many == "one"):
            continue
        source = line.binding.source
        place = known.home(source)
        if not place or not any(x in study.world.cards for x in ids_in(line.variable.type)):
            continue
        alike = earlier[known.of(place, names)]
        if first := next((x for x in alike if _can_be_one(x, line, lines, study)), None):
            one, other = first.variable.name, line.variable.name
            yield Problem(
                line.span,
                f"`{other}` can be the very card that is `{one}`: choosing a card does not take "
                f"it from `{place.span.text}`.",
                f"Write `choose {other} in {source.span.text} - [{one}]`, or choose both at once "
                f"with `choose 2 cards in {source.span.text}`.",
                related=(Related(first.span, "the first is chosen here"),),
            )
        alike.append(line)


def _can_be_one(first: s.Choose, second: s.Choose, head: list[s.Statement], study: Study) -> bool:
    both = {first.variable, second.variable}
    if first is second or first.variable in study.mentions(second.binding.source):
        return False
    paid = study.mentions(tuple(x.what for x in head if isinstance(x, s.Move)))
    handed_on = study.mentions(tuple(x.call for x in head if isinstance(x, s.Do)))
    if both <= paid | handed_on:
        return False
    cards = ids_in(first.variable.type) & ids_in(second.variable.type)
    tests = [x.condition for x in head if isinstance(x, s.Require)]
    tests += [x.binding.where for x in head if isinstance(x, s.Choose) and x.binding.where]
    about = [(x, both & study.mentions(x)) for test in tests for x in _clauses(test)]
    sources = (first.binding.source, second.binding.source)
    is_alike = sources[0].span.text == sources[1].span.text
    if not is_alike and not any(isinstance(x, e.Convert) for x in sources):
        return False
    data = data_of(study)

    def can_be(card: int) -> bool:
        known: dict[object, int] = dict.fromkeys(both, card)
        results = [(data.get(test, known), of) for test, of in about if of]
        # Tests that depend on the position may keep the two apart, if they are about both.
        doubtful = set[e.Variable]().union(*(of for holds, of in results if holds is UNKNOWN))
        return all(holds for holds, _ in results) and doubtful != both

    return any(map(can_be, sorted(cards)))


def _clauses(test: e.Expr) -> Iterator[e.Expr]:
    if isinstance(test, e.Logic) and test.operator == "and":
        yield from (inner for operand in test.operands for inner in _clauses(operand))
    else:
        yield test
