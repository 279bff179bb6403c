"""The numbers that the search drives high and low: checked rules in, an expression for each out.

A gauge is a track, the fullness of a place, a definition, or how near a condition is to turning.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Mapping
from typing import Literal

import attrs

from rulespec.checks.reasoning.study import CHANCE, Study, contents_of, is_own
from rulespec_compiler.diagnostics import NOWHERE
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types, walk
from rulespec_compiler.model.world import PlaceFamily

MOST_GAUGES = 32
LEAD_WEIGHT = 5
"""What a step toward a shared win is worth, beside a point of the game's own `outlook`."""
_NUMBER = types.Number(optional=True)


def gauges_of(study: Study) -> tuple[list[e.Expr], int]:
    """The gauges, and how many of the first are goals: of the checks, endings and winner."""
    goals = list(itertools.islice(_goals(study), MOST_GAUGES // 2))
    return [*goals, *_measures(study)][:MOST_GAUGES], len(goals)


def _extreme(word: str, value: e.Expr, bindings: tuple[e.Binding, ...]) -> e.Expr:
    if not bindings:
        return value
    every = e.Collect(value, bindings, type=types.Many(_NUMBER, types.LARGEST), span=NOWHERE)
    return e.Total(word, every, type=_NUMBER, span=NOWHERE)  # type: ignore[arg-type]


def _over(subject: e.Variable | None) -> tuple[e.Binding, ...] | None:
    """A loop over all that a subject can be, or None if that is no list of things."""
    if subject is None:
        return ()
    if not isinstance(subject.type, types.Thing) or not subject.type.ids:
        return None
    ids = tuple(sorted(subject.type.ids))
    source = e.Constant(ids, type=types.Many(subject.type, len(ids), True), span=NOWHERE)
    return (e.Binding(subject, source, None),)


def _goals(study: Study) -> Iterator[e.Expr]:
    hints = (one for one in study.declared(rules.Define) if one.name == "outlook")
    outlooks = [reading for define in hints for reading in _reading(define, study)]
    winner = study.rules.winner
    assert winner
    if leads := [lead for line in winner.criteria if (lead := _lead(line, winner, study))]:
        total = functools.reduce(lambda one, other: _work("+", one, other), leads)
        weight = e.Constant(LEAD_WEIGHT, type=types.Number(LEAD_WEIGHT, LEAD_WEIGHT), span=NOWHERE)
        # An outlook is costly to read, so it is not watched a second time by itself.
        yield _work("+", outlooks.pop(0), _work("*", weight, total)) if outlooks else total
    yield from outlooks
    tests = [claim.condition for claim in study.rules.claims if claim.strength != "aim"]
    for test in filter(None, (*tests, *(ending.condition for ending in study.rules.endings))):
        yield from _margins(test, (), study)
    for line in winner.criteria:
        yield from _margins(line.value, _over(winner.variable) or (), study)
    yield from _brinks(study)


def _brinks(study: Study) -> Iterator[e.Expr]:
    """The numbers that are a fault if they go too far: divisors, and the keys of tables."""
    defines = walk.walk(tuple(map(contents_of, study.declared(rules.Define))))
    for node in (*study.lines(e.Node), *defines):
        match node:
            case e.Arithmetic(operator="/" | "mod"):
                numbers: list[e.Expr] = [
                    e.Negative(node.right, type=node.right.type, span=node.span)
                ]
            case e.Read(what=rules.Table(is_field=False)):
                numbers = list(node.arguments)
            case _:
                continue
        for number in numbers:
            number = _spelt_out(number, study.lets)
            bound = {binding.variable for binding in walk.find(number, e.Binding)}
            free = dict.fromkeys(local.variable for local in walk.find(number, e.Local))
            loops = [_over(variable) for variable in free if variable not in bound]
            is_number = isinstance(number.type, types.Number) and not number.type.optional
            if is_number and all(loops) and len(loops) < 3 and _is_readable(number, study):
                yield _extreme("max", number, tuple(x for loop in loops for x in loop or ()))


def _spelt_out(number: e.Expr, lets: Mapping[e.Variable, e.Expr]) -> e.Expr:
    match number:
        case e.Convert(how="fit"):
            return _spelt_out(number.operand, lets)
        case e.Negative():
            return attrs.evolve(number, operand=_spelt_out(number.operand, lets))
        case e.Local():
            return lets.get(number.variable, number)
    return number


def _work(word: Literal["+", "-", "*"], left: e.Expr, right: e.Expr) -> e.Expr:
    return e.Arithmetic(word, left, right, type=types.Number(), span=left.span)


def _lead(line: rules.Criterion, winner: rules.Ranking, study: Study) -> e.Expr | None:
    """By how much the players together meet a requirement for winning."""
    test = line.value
    if line.how != "require" or not isinstance(test, e.Compare) or test.operator == "is":
        return None
    is_shared = all(local.variable is not winner.variable for local in walk.find(test, e.Local))
    if not (is_shared and any(_margins(test, (), study))):
        return None
    sides = (test.left, test.right) if test.operator in (">", ">=") else (test.right, test.left)
    return _work("-", *sides)


def _margins(node: e.Expr, around: tuple[e.Binding, ...], study: Study) -> Iterator[e.Expr]:
    """How far each comparison is from its other side, for whoever is furthest above and below."""
    match node:
        case e.Logic() | e.Not():
            for part in node.operands if isinstance(node, e.Logic) else (node.operand,):
                yield from _margins(part, around, study)
        case e.Total(function="any" | "all", items=e.Collect() as items):
            yield from _margins(items.value, (*around, *items.bindings), study)
        case e.Compare(left=left, right=right) if _is_readable(node, study):
            if all(isinstance(x.type, types.Number) and not x.type.optional for x in (left, right)):
                word = "min" if node.operator in (">", ">=") and len(around) > 1 else "max"
                yield _extreme(word, _work("-", left, right), around)


def _is_readable(node: object, study: Study) -> bool:
    """Whether it changes, and can be read at any decision by nobody in particular."""
    is_personal = study.sources(node) & {"you", "others", "winner", "ending", CHANCE}
    return bool(study.reads(node)) and not is_personal


def _measures(study: Study) -> Iterator[e.Expr]:
    tracks = [one for one in study.rules.tracks if not one.is_counter and is_own(one.span)]
    defines = [one for one in study.declared(rules.Define) if not one.in_a_program]
    places = [one for one in study.declared(PlaceFamily) if one in study.filled]
    for group in itertools.zip_longest(tracks, places, defines):
        for named in filter(None, group):
            yield from _reading(named, study)


def _reading(named: rules.Track | rules.Define | PlaceFamily, study: Study) -> Iterator[e.Expr]:
    bindings, subject = _over(named.subject), named.subject
    if bindings is None or (isinstance(named, rules.Define) and named.parameters):
        return
    owner = e.Local(subject, type=subject.type, span=NOWHERE) if subject else None
    value: e.Expr = e.Read(named, owner, type=named.type, span=named.span)
    if isinstance(named, PlaceFamily) or isinstance(named.type, types.Many):
        value = e.Total("count", value, type=types.Number(0), span=NOWHERE)
    is_number = isinstance(value.type, types.Number) and not value.type.optional
    if is_number and _is_readable(value, study):
        yield _extreme("max", value, bindings)
