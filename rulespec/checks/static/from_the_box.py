"""Finds a line that takes from the box what the rule has just looked for somewhere else.

Without `from`, pieces and a named copy of a card come from the box. So below
`require copper is in your.hand`, `move copper to trash` leaves the hand as it is. Add
`from your.hand`, or `from box` if that is meant. A move from the box to the box is reported too.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import attrs

from rulespec.checks.reasoning.references import (
    bare,
    lines_under,
    picked,
    references,
    variable_of,
)
from rulespec.checks.reasoning.study import Study, ids_in, is_own, is_player
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Related, Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types
from rulespec_compiler.model import statements as s
from rulespec_compiler.model.world import PlaceFamily


@attrs.frozen
class _Seen:
    """A test that has found one of some things in a place. `name` is a variable for the sort."""

    test: e.Expr
    place: e.Expr
    things: frozenset[int]
    name: e.Variable | None = None


@check("from-the-box", Severity.WARNING, every_count=True)
def from_the_box(study: Study) -> Iterator[Problem]:
    in_play = study.survey.reach([study.rules.routines["play"]])
    for routine in filter(in_play.__contains__, study.routines):
        moves = list(study.lines(s.Move, [routine]))
        if any(_from_box(line, study) for line in moves):
            seen = list(_found(routine.guard, True, study))
            yield from _follow(routine.body, seen, moves, study)


def _from_box(line: s.Move, study: Study) -> frozenset[int]:
    """The cards or sorts that the line takes from the box without saying so."""
    world, what = study.world, bare(line.what)
    if line.source or isinstance(what, e.Each) or isinstance(what.type, types.Place):
        return frozenset()
    things = ids_in(what.type)
    copies = (x for x in things if world.is_copied(x)) if rules.is_named(what) else ()
    return frozenset([*copies, *(x for x in things if world.things[x].count > 1)])


def _follow(
    lines: Iterable[s.Line], above: list[_Seen], moves: list[s.Move], study: Study
) -> Iterator[Problem]:
    above = list(above)
    for line in lines:
        guarded = list(_found(line.guard, True, study))
        seen = [*above, *guarded] if guarded else above
        if isinstance(line, s.Move) and is_own(line.span) and _from_box(line, study):
            yield from _judge(line, seen, moves, study)
        elif isinstance(line, s.Require):
            above += _found(line.condition, True, study)
        elif isinstance(line, s.End):
            above += _found(line.guard, False, study)
        elif under := lines_under(line):
            tests = [(line.repetition.until, False)] if line.repetition else []
            tests += [(line.binding.where, True)] if isinstance(line, s.ForEach) else []
            more = [one for test, holds in tests for one in _found(test, holds, study)]
            yield from _follow(under, [*seen, *more], moves, study)
        elif isinstance(line, s.Choose):
            above += _found(line.binding.where, True, study)


def _found(test: e.Expr | None, holds: bool, study: Study) -> Iterator[_Seen]:
    """What lies where, once the test has come out so."""
    match test:
        case e.Not():
            yield from _found(test.operand, not holds, study)
        case e.Logic():
            yield from (one for operand in test.operands for one in _found(operand, holds, study))
        case e.IsIn() if holds and isinstance(test.collection.type, types.Place):
            yield _Seen(test, test.collection, ids_in(test.item.type), variable_of(test.item))
        case e.Fullness(state="empty") if not holds:
            yield from _counted(test, test.subject, study)
        case e.Compare(operator="is"):
            if holds != (isinstance(test.right, e.Constant) and test.right.value == 0):
                yield from _counted(test, test.left, study)
        case e.Compare():
            is_left = (test.operator in (">", ">=")) == holds
            yield from _counted(test, test.left if is_left else test.right, study)


def _counted(test: e.Expr, node: e.Expr, study: Study) -> Iterator[_Seen]:
    match bare(node):
        case e.Total(function="count", items=inner) | e.Convert(how="number", operand=inner):
            yield from _counted(test, inner, study)
        case e.Each(binding=binding) if place := references(study).home(binding.source):
            things = picked(binding)
            if isinstance(binding.source.type, types.Amount) or len(things) == 1:
                yield _Seen(test, place, things)
        case place if isinstance(place.type, types.Place):
            if len(sorts := study.world.sorts_in(place.type.ids)) == 1:
                yield _Seen(test, place, sorts)


def _judge(line: s.Move, seen: list[_Seen], moves: list[s.Move], study: Study) -> Iterator[Problem]:
    known, things, what = references(study), _from_box(line, study), line.what.span.text
    box = study.world.family_of[study.world.box]
    to = line.destination

    def is_missed(one: _Seen) -> bool:
        if things.isdisjoint(one.things) or one.name not in {None, *study.mentions(line.what)}:
            return False
        place = known.of(one.place, {})
        if box in study.families(one.place) or place == known.of(to, {}):
            return False
        # The test is explained if another line takes them from there.
        takers = (x for x in moves if known.of(x.source or known.home(x.what), {}) == place)
        return not any(
            isinstance(x.what.type, types.Place) or one.things & ids_in(x.what.type) for x in takers
        )

    if one := next(filter(is_missed, reversed(seen)), None):
        place = one.place.span.text
        verb, where = "pay" if line.pay else "move", to.span.text if to else "box"
        where = f"bottom of {where}" if line.underneath else where
        fix = f"Write `{verb} {what} from {place} to {where}`, or `from box` if that is meant."
        if not to:
            fix = f"Write `move {what} from {place} to box`, or choose from `{place}` first and "
            fix += "`remove` what is chosen."
        yield Problem(
            line.span,
            f"This takes `{what}` from the box, not from `{place}`.",
            fix,
            related=(Related(one.test.span, f"this looks in `{place}`"),),
        )
    elif to and study.families(to) == [box]:
        homes = (x for x in study.homes(things) if x is not box and x in study.filled)
        examples = (f"{'your.' * bool(x.subject)}{x.name}" for x in homes if _is_near(x, study))
        yield Problem(
            line.span,
            f"Without `from`, `{what}` comes from the box, so this moves nothing.",
            f"Say where it comes from, as in `{what} from {next(examples, '...')} to box`.",
        )


def _is_near(family: PlaceFamily, study: Study) -> bool:
    """Whether any rule can name the place: it is shared, or yours."""
    return not family.subject or is_player(family.subject.type, study)
