"""Finds a face-down pile that is dealt from before it has been shuffled.

`move each card to deck` puts the cards there in the order in which they are declared, so every game
gets the same deal. If the pile is meant to be stacked, say how with `, ordered by`, or list its
cards.

Cards that go there together from a place with no order, such as a hand, land in the order of the
file too. Where a card lies in the pile then tells what it is.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.checks.reasoning.references import lines_under, references, variable_of
from rulespec.checks.reasoning.sequel import goes_round
from rulespec.checks.reasoning.study import Study, ids_in, is_own, unordered
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Related, Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import heads, types, walk
from rulespec_compiler.model import statements as s
from rulespec_compiler.model.rules import Routine
from rulespec_compiler.model.world import PlaceFamily


@check("unshuffled", Severity.WARNING)
def unshuffled(study: Study) -> Iterator[Problem]:
    stacked: dict[PlaceFamily, s.Move] = {}
    found: dict[s.Move, Problem] = {}
    for line in _in_order(study):
        # The lines of a rule come only at its first call, so each call counts as its shuffles.
        for family in _shuffled(line, study) if stacked else ():
            stacked.pop(family, None)
        for pile in _drawn_from(line, study) if stacked else ():
            for family in study.families(pile):
                if filling := stacked.pop(family, None):
                    found.setdefault(filling, _problem(filling, family, line, study))
        if isinstance(line, s.Move):
            for family in study.families(line.what):
                stacked.pop(family, None)
            if is_own(line.span) and (_is_in_bulk(line, study) or _sorted_from(line, study)):
                stacked |= {x: line for x in study.fills(line) if x.visibility == "face down"}
    yield from found.values()


def _in_order(study: Study) -> list[s.Line]:
    """The lines as play first meets them, and those of each loop once more for its next pass."""
    met: set[Routine] = set()
    found: list[s.Line] = []

    def visit(line: s.Line) -> None:
        start = len(found)
        found.append(line)
        for routine in study.survey.callees(line):
            if routine not in met:
                met.add(routine)
                for called in routine.body:
                    visit(called)
        for inner in lines_under(line):
            visit(inner)
        # A deal goes on after the `when empty` that it has set off.
        if goes_round(line) or isinstance(line, s.Deal):
            found.extend([line] if isinstance(line, s.Deal) else dict.fromkeys(found[start:]))

    for top in filter(None, map(study.rules.routines.get, ("setup", "play"))):
        for line in top.body:
            visit(line)
    return found


def _shuffled(line: s.Line, study: Study) -> set[PlaceFamily]:
    def find() -> set[PlaceFamily]:
        lines = study.running(line) if isinstance(line, s.Do | s.Announce) else (line,)
        return {x for one in lines if isinstance(one, s.Shuffle) for x in study.families(one.place)}

    return study.once((_shuffled, line), find)


def _problem(filling: s.Move, family: PlaceFamily, taking: s.Line, study: Study) -> Problem:
    result = "every game gets the same cards"
    if place := _sorted_from(filling, study):
        result = f"the cards from `{place.span.text}` lie there in the order of the file"
    pile = filling.destination.span.text if filling.destination else family.name
    return Problem(
        filling.span,
        f"Nothing shuffles `{family.name}` between this line and the first card that is taken "
        f"from it, so {result}.",
        f"Add `shuffle {pile}` below this line. If the order is meant, say it with `, ordered by`.",
        related=(Related(taking.span, "a card is taken here"),),
    )


def _sorted_from(line: s.Move, study: Study) -> e.Expr | None:
    """The place with no order that it takes several cards from, to put them on top of a pile."""
    place = references(study).home(line.what)
    if not place or line.ordered_by or line.underneath:
        return None
    looped = study.once(_sorted_from, lambda: {x.binding.variable for x in study.lines(s.ForEach)})
    if isinstance(line.what.type, types.Thing) and variable_of(line.what) not in looped:
        return None
    is_whole = isinstance(line.what.type, types.Place)
    cards = frozenset(study.world.cards) if is_whole else ids_in(line.what.type)
    return place if unordered(place, cards, study) else None


def _is_in_bulk(line: s.Move, study: Study) -> bool:
    """Whether it moves different cards in the order in which they are declared."""
    source = line.what.binding.source if isinstance(line.what, e.Each) else line.what
    while isinstance(source, e.Convert):
        source = source.operand
    world = study.world
    is_box = isinstance(source, e.Constant) and source.value == world.box
    things = world.cards if is_box and not isinstance(line.what, e.Each) else ids_in(line.what.type)
    faces = {world.things[card].face for card in things if card in world.cards}
    return (is_box or isinstance(source, e.Members)) and len(faces) > 1 and not line.ordered_by


def _drawn_from(line: s.Line, study: Study) -> Iterator[e.Expr]:
    if isinstance(line, s.Deal):
        yield line.source
    if isinstance(line, s.Choose) and not line.binding.where:
        yield from filter(None, [heads.pile_of(line.binding.source, study.world)])
    own = tuple(part for part in walk.children(line) if not isinstance(part, s.Line))
    yield from filter(None, (heads.pile_of(x.items, study.world) for x in walk.find(own, e.EndOf)))
