"""Finds a face-down pile that is dealt from before it has been shuffled.

`move each card to deck` puts the cards there in the order in which they are declared, so every game
gets the same deal. If the pile is meant to be stacked, say how with `, ordered by`, or list its
cards.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.checks.reasoning.study import Study, ids_in, is_own
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Related, Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import heads, walk
from rulespec_compiler.model import statements as s
from rulespec_compiler.model.world import PlaceFamily


@check("unshuffled", Severity.WARNING)
def unshuffled(study: Study) -> Iterator[Problem]:
    stacked: dict[PlaceFamily, s.Move] = {}
    for line in (*study.in_order("setup"), *study.in_order("play")):
        # The lines of a rule come only at its first call, so each call counts as its shuffles.
        for step in study.running(line) if isinstance(line, s.Do) else (line,):
            for family in study.families(step.place) if isinstance(step, s.Shuffle) else ():
                stacked.pop(family, None)
        for pile in _drawn_from(line, study):
            for family in study.families(pile):
                if filling := stacked.pop(family, None):
                    yield Problem(
                        filling.span,
                        f"Nothing shuffles `{family.name}` between this line and the first card "
                        "that is taken from it, so every game gets the same cards.",
                        "Add a `shuffle` line below this one.",
                        related=(Related(line.span, "a card is taken here"),),
                    )
        if isinstance(line, s.Move) and is_own(line.span) and _is_in_bulk(line, study):
            stacked |= {x: line for x in study.fills(line) if x.visibility == "face down"}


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
    own = tuple(part for part in walk.children(line) if not isinstance(part, s.Line))
    yield from filter(None, (heads.pile_of(x.items, study.world) for x in walk.find(own, e.EndOf)))
