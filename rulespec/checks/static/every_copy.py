"""Finds an `is not` that is meant to leave out one card, and leaves out all its copies.

The copies of a card are alike, so `each other in your.table where other is not card` passes over
every card of that name. `your.table - [card]` takes away just one. A comparison with a card's
written name, or with a card that lies somewhere else, is left in peace.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from rulespec.checks.reasoning.references import bare, references, variable_of
from rulespec.checks.reasoning.study import Study, ids_in, is_own
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import statements as s
from rulespec_compiler.model import types


@check("every-copy", Severity.WARNING, every_count=True)
def every_copy(study: Study) -> Iterator[Problem]:
    world = study.world
    for test in study.everywhere(e.Not) if world.has_copies(world.cards) else ():
        for item, card in _pairs(test.operand) if is_own(test.span) else ():
            variable = variable_of(item)
            binding = study.bindings.get(variable) if variable else None
            place = binding and references(study).home(binding.source)
            if not (binding and place and world.has_copies(ids_in(item.type) & ids_in(card.type))):
                continue
            if _is_earlier(card, binding, study) and _lies_in(card, place, study, set()):
                name, is_one = card.span.text, isinstance(card.type, types.Thing)
                source = f"{binding.source.span.text} - {f'[{name}]' if is_one else name}"
                yield Problem(
                    test.span,
                    f"This leaves out every copy of `{name}`, not just "
                    f"{'that card' if is_one else 'those cards'}: copies are alike.",
                    f"Write `{binding.variable.name} in {source}` in place of this test.",
                )
                break


def _pairs(test: e.Expr) -> list[tuple[e.Expr, e.Expr]]:
    """What may go through a place, and what it is told apart from."""
    match test:
        case e.Compare() | e.IsIn() if e.exact_sides(test):
            return []
        case e.Compare(operator="is"):
            return [(test.left, test.right), (test.right, test.left)]
        case e.IsIn(collection=e.ListOf(items=items)):
            return [(test.item, one) for one in items]
        case e.IsIn(collection=e.Local(type=types.Many())):
            return [(test.item, test.collection)]
    return []


def _is_earlier(card: e.Expr, binding: e.Binding, study: Study) -> bool:
    """Whether the card is settled before the binding begins."""
    start = binding.variable.span
    spans = (x.span for x in study.mentions(card) if x.span.source is start.source)
    return all((x.line, x.column) < (start.line, start.column) for x in spans)


def _lies_in(card: e.Expr, place: e.Expr, study: Study, met: set[e.Variable]) -> bool:
    """Whether it is one particular card, which can be in the place. `met` are the parameters."""
    known, variable = references(study), variable_of(card)

    def is_there(other: e.Expr | None) -> bool:
        if other and met:  # In the caller, the place goes by another name.
            return not set(study.families(other)).isdisjoint(study.families(place))
        return bool(other) and known.of(other, {}) == known.of(place, {})

    if variable in met:
        return False
    if variable and any(map(is_there, study.once(_moves, lambda: _moves(study))[variable])):
        return True
    if variable in study.arguments:
        met.add(variable)
        return any(_lies_in(one, place, study, met) for one in study.arguments[variable])
    if variable in study.lets:
        return _lies_in(study.lets[variable], place, study, met)
    return isinstance(bare(card), e.Local | e.EndOf | e.Random) and is_there(known.home(card))


def _moves(study: Study) -> dict[e.Variable | None, list[e.Expr | None]]:
    """Where each variable is moved to."""
    found: dict[e.Variable | None, list[e.Expr | None]] = defaultdict(list)
    for line in study.lines(s.Move):
        found[variable_of(line.what)].append(line.destination)
    return found
