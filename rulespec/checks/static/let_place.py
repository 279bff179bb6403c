"""Finds a `let` that names a place, where it looks meant to remember the cards.

After `let old_hand = your.hand`, `old_hand` is the hand itself: once the hand is discarded, it is
empty too. To keep the cards that are there now, write `each card in your.hand`, or
`first of slot` for a place that holds 1.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import attrs

from rulespec.checks.reasoning.references import (
    Names,
    Reference,
    References,
    lines_under,
    references,
    variable_of,
)
from rulespec.checks.reasoning.study import Study, is_own
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Related, Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import statements as s
from rulespec_compiler.model import types, walk

Changed = dict[Reference, s.Line]
"""The variables whose place has changed, each with the line that did it."""


@check("let-place", Severity.WARNING, every_count=True)
def let_place(study: Study) -> Iterator[Problem]:
    # Whoever moves cards to or from the name knows that it is a place.
    moves = (x for x in study.lines(s.Line) if isinstance(x, s.Move | s.Deal))
    as_places = {variable_of(x) for line in moves for x in (line.source, line.destination)}
    lets = {
        line.variable: line
        for line in study.lines(s.Let)
        if isinstance(line.value.type, types.Place)
        and study.world.cards_in(line.value.type.ids)
        and line.variable not in as_places
        and is_own(line.span)
    }
    for routine in study.routines if lets else ():
        own = {x.variable: x for x in study.lines(s.Let, [routine]) if x.variable in lets}
        if own:
            watch = _Watch(references(study), dict(own.items()))
            yield from watch.follow(routine.body, {x: x for x in own}, {})


@attrs.define
class _Watch:
    known: References
    lets: dict[Reference, s.Let]
    _names: dict[Reference, list[e.Variable]] = attrs.Factory(dict)

    def follow(self, lines: Iterable[s.Line], names: Names, changed: Changed) -> Iterator[Problem]:
        for line in lines:
            for name in self._reads(line, names) if changed else ():
                if name in changed and name in self.lets:
                    yield _problem(self.lets.pop(name), changed[name], line, self.known.study)
            if isinstance(line, s.Let) and line.variable in self.lets:
                self._names.setdefault(self.known.of(line.value, names), []).append(line.variable)
            for place, by in self.known.changes(line, names) if self._names else ():
                changed.update(dict.fromkeys(self._names.get(place, ()), by))
            if isinstance(line, s.Cases):
                ways = [dict(changed) for _ in line.cases]
                for case, way in zip(line.cases, ways, strict=True):
                    yield from self.follow([case], names, way)
                changed.update(pair for way in ways for pair in way.items())
            else:
                yield from self.follow(lines_under(line), self.known.under(line, names), changed)

    def _reads(self, line: s.Line, names: Names) -> Iterator[Reference]:
        own = tuple(x for x in walk.children(line) if not isinstance(x, s.Line))
        yield from (place for place, _ in self.known.looks(own, names))
        if isinstance(line, s.Move | s.Reveal):
            yield variable_of(line.what)


def _problem(let: s.Let, change: s.Line, read: s.Line, study: Study) -> Problem:
    name, place, families = let.variable.name, let.value.span.text, study.families(let.value)
    kinds = {kind.variable for family in families for kind in family.kinds}
    is_single = all(getattr(family.holds, "value", None) == 1 for family in families)
    value = f"each {kinds.pop() if len(kinds) == 1 else 'item'} in {place}"
    return Problem(
        let.span,
        f"`{name}` is the place `{place}` itself, not what lies there now. It is read after that "
        "place has changed.",
        f"To remember what lies there, write `let {name} = "
        f"{f'first of {place}' if is_single else value}`.",
        related=(
            Related(change.span, "the place changes here"),
            Related(read.span, "it is read here"),
        ),
    )
