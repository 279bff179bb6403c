"""Finds a `for each` whose result depends on an order that nobody chose.

A loop over the players goes seat by seat. If it pays points by a ranking that reads those points,
each player is paid by a different standing. Take the standing with `let` before the loop.

A loop over a place with no order takes the cards in the order of the file, not in the order in
which they came. That matters when one card sets a track that another card tests. Declare the place
`, in order`.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator

import attrs

from rulespec.checks.reasoning.reasoner import key
from rulespec.checks.reasoning.references import lines_under, own_parts, picked, references
from rulespec.checks.reasoning.sequel import sequel
from rulespec.checks.reasoning.study import (
    SEATS,
    Study,
    contents_of,
    ids_in,
    is_own,
    is_player,
    player_loops,
    unordered,
)
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Related, Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types, walk
from rulespec_compiler.model import statements as s

Part = tuple[object, int | None]
"""A store, with one card or sort there unless all of it is meant."""


@check("loop-order", Severity.WARNING)
def loop_order(study: Study) -> Iterator[Problem]:
    turns = [x for x in study.lines(s.TakeTurns) if x.once_each and study.world.players > 1]
    loops: list[s.ForEach | s.TakeTurns] = [*player_loops(study), *turns]
    for loop in loops:
        if is_own(loop.span) and not sequel(study).decides(loop):
            yield from _by_standing(loop, study)
    for each in study.lines(s.ForEach):
        place = references(study).home(each.binding.source)
        if place and is_own(each.span) and unordered(place, picked(each.binding), study):
            yield from _by_file(each, place, study)


# ---- A standing that changes while it is paid


def _by_standing(loop: s.ForEach | s.TakeTurns, study: Study) -> Iterator[Problem]:
    if any(walk.find(loop.body, s.End)):
        return
    inside = study.running(loop.body)
    changed: dict[Part, s.Line] = {}
    for line in (x for x in inside if isinstance(x, s.Line)):
        changed |= dict.fromkeys(_changes(line, study), line)
    for node in inside:
        if not isinstance(node, e.Best | e.Total | e.Read) or not is_own(node.span):
            continue
        standing = _standing(node, study)
        if by := next((line for part, line in changed.items() if part in standing), None):
            yield Problem(
                node.span,
                f"`{node.span.text}` is worked out afresh for each player, and this loop changes "
                "what it goes by. So later players are judged by a different standing.",
                _standing_fix(node, loop, inside, study),
                related=(Related(by.span, "the standing changes here"),),
            )
            return


def _changes(line: s.Line, study: Study) -> Iterator[Part]:
    if isinstance(line, s.Eliminate):
        yield SEATS, None
    things = ids_in(line.what.type) if isinstance(line, s.Move) else frozenset()
    for target in references(study).targets(line):
        if isinstance(target, e.Read) and isinstance(target.what, rules.Track):
            yield from [(target.what, None)] if target.subject else ()
        for family in (x for x in study.families(target) if x.subject):
            held = family.cards | family.sorts
            yield from ((family, x) for x in (None, *(things & held or held)))


def _standing(node: object, study: Study) -> frozenset[Part]:
    """What the value reads in comparing or adding up the players, if it does that."""
    match node:
        case e.Best():
            return _parts(node, study) | {(SEATS, None)}
        case e.Total() if any(
            is_player(x.variable.type, study) for x in walk.find(node, e.Binding)
        ):
            return _parts(node, study)
        case e.Read(what=rules.Define() as define):
            inner = (_standing(x, study) for x in walk.walk(contents_of(define)))
            return study.once((_standing, define), lambda: frozenset[Part]().union(*inner))
    return frozenset()


def _parts(node: object, study: Study) -> frozenset[Part]:
    found: set[Part] = set()
    match node:
        case e.Each(binding=e.Binding(source=e.Convert(operand=place)) as binding) if isinstance(
            place.type, types.Place
        ):
            found = {(x, thing) for x in study.families(place) for thing in picked(binding)}
            return _parts(binding.where, study) | found
        case e.Read(what=rules.Define() as named) | e.Best(ranking=named):
            found |= study.once((_parts, named), lambda: _parts(contents_of(named), study))
        case e.Read():
            found.add((node.what, None))
    children = walk.children(node) if node is not None else ()
    return frozenset(found).union(*(_parts(x, study) for x in children))


def _standing_fix(node: e.Expr, loop: s.Line, inside: list[object], study: Study) -> str:
    text = node.span.text
    own = {x.variable for x in walk.find(node, e.Binding)}
    outer = {x.variable for x in walk.find(node, e.Local)} - own
    varying = {x.variable for x in (*own_parts(loop), *inside) if isinstance(x, e.Binding | s.Let)}
    is_yours = isinstance(loop, s.TakeTurns) and "you" in study.sources(node)
    if outer & varying or is_yours or node not in walk.walk(loop):
        return (
            f"Use two loops: set a track of each player to `{text}` in the first, and go by that "
            "track in the second."
        )
    return f"Write `let standing = {text}` above the loop, and `standing` for `{text}` in it."


# ---- Cards that are taken in the order of the file


@attrs.define
class _Effect:
    """A line of the loop, with the `tests` that it runs under and the `values` that it uses."""

    line: s.Line
    tests: tuple[e.Expr, ...]
    values: tuple[e.Expr, ...]

    @property
    def track(self) -> object:
        return self.line.target.what if isinstance(self.line, s.Change) else None


@attrs.define
class _Pass:
    """One pass of a loop. `varying` are the variables that depend on its card."""

    study: Study
    varying: set[e.Variable]
    _met: set[rules.Routine] = attrs.Factory(set)

    def varies(self, node: object) -> bool:
        return not self.varying.isdisjoint(self.study.mentions(node))

    def traits(self, effect: _Effect) -> frozenset[Hashable]:
        """All that it wants to know about the card."""
        return frozenset(key(x) for x in (*effect.tests, *effect.values) if self.varies(x))

    def reads(self, nodes: tuple[e.Expr, ...]) -> frozenset[object]:
        lets = (self.study.lets.get(x) for x in self.study.mentions(nodes) & self.varying)
        return self.study.reads((*nodes, *filter(None, lets)))

    def effects(self, lines: Iterable[s.Line], around: tuple[e.Expr, ...]) -> Iterator[_Effect]:
        for line in lines:
            tests = (*around, *_conditions(line.guard))
            match line:
                case s.Case():
                    around = tests  # A later case is used only if this one does not fit.
                case s.Let() if self.varies(line.value):
                    self.varying.add(line.variable)
                case s.Change():
                    yield _Effect(line, tests, (line.value,))
                case s.Move():
                    yield _Effect(line, tests, (line.what,))
                case s.Deal():
                    yield _Effect(line, tests, (line.count,))
                case s.Do(call=s.Call(routine=routine) as call) if routine not in self._met:
                    self._met.add(routine)
                    pairs = zip(routine.parameters, call.arguments, strict=False)
                    self.varying |= {name for name, value in pairs if self.varies(value)}
                    yield from self.effects(routine.body, tests)
            yield from self.effects(lines_under(line), tests)


def _conditions(test: e.Expr | None) -> tuple[e.Expr, ...]:
    if isinstance(test, e.Logic) and test.operator == "and":
        return tuple(x for operand in test.operands for x in _conditions(operand))
    return (test,) if test else ()


def _by_file(loop: s.ForEach, place: e.Expr, study: Study) -> Iterator[Problem]:
    one = _Pass(study, {loop.binding.variable})
    setters: dict[object, dict[frozenset[Hashable], s.Line]] = {}
    effects, harmless = list(one.effects(loop.body, ())), set[object]()
    for effect in effects:
        if isinstance(line := effect.line, s.Change):
            is_fresh = not effect.tests and effect.track not in {
                *setters,
                *one.reads(effect.values),
            }
            is_record = one.varies(line.value) and effect.track in one.reads(effect.tests)
            # Each card has a track of its own, or sets it anew, or only beats the best so far.
            if one.varies(line.target) or (line.verb == "set" and (is_fresh or is_record)):
                harmless.add(effect.track)
            setters.setdefault(effect.track, {}).setdefault(one.traits(effect), line)
    for effect in effects:
        read = one.reads((*effect.tests, *effect.values)) - harmless - {effect.track}
        traits = one.traits(effect)
        for track in (x for x in setters if x in read and isinstance(x, rules.Track)):
            # Cards that both lines treat alike can change places.
            if by := next((x for its, x in setters[track].items() if not traits <= its), None):
                name = study.families(place)[0].name
                yield Problem(
                    loop.span,
                    f"`{place.span.text}` has no order, so its cards are taken in the order of the "
                    f"file. That matters here: one card changes `{track.name}`, and another goes "
                    "by it.",
                    f"To take them in the order in which they came, add `, in order` to the "
                    f"`place` line of `{name}`.",
                    related=(
                        Related(by.span, "one card changes it here"),
                        Related(effect.line.span, "this depends on it"),
                    ),
                )
                return
