"""Which rules a search exercised: its results for each count in, a count for each rule out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

import attrs

from rulespec.checks.search.results import Searched
from rulespec_compiler.diagnostics import Span


@attrs.frozen
class Use:
    """`within` is the routine of a step or a case, or a card's kind. A card counts once for each
    number of players with which it came into play. Steps of one name share their count.
    """

    sort: str
    name: str
    span: Span
    within: str | None = None
    count: int = attrs.field(default=0, eq=False)


def coverage(searches: Sequence[Searched]) -> list[Use]:
    counts = Counter[Use]()
    for searched in searches:
        for use in _uses(searched):
            counts[use] += use.count
    return [attrs.evolve(use, count=count) for use, count in counts.items()]


def _uses(searched: Searched) -> Iterator[Use]:
    game = searched.study.rules
    for claim, marks in searched.probed.marks.items():
        for mark in marks:
            if mark.is_rule:
                yield Use(mark.sort, mark.name, mark.span, mark.within, searched.counts[claim])
    for ending in game.endings:
        if ending.condition:
            times = sum(count for (id_, _), count in searched.ended.items() if id_ == ending.id)
            yield Use("ending", ending.name, ending.span, None, times)
    if searched.engine.program.cooperative and game.winner:
        wins = sum(count for (_, winners), count in searched.ended.items() if winners)
        yield Use("result", "win", game.winner.span, None, wins)
    for claim in game.claims:
        if claim.strength == "sometimes":
            yield Use("sometimes", claim.name, claim.span, None, searched.counts[claim])
    if searched.cards is not None:
        faces = {game.world.things[card].face for card in searched.cards}
        for card in (game.world.things[id_] for id_ in game.world.cards):
            if card.face == card.id and card.kind:
                yield Use("card", card.name, card.span, card.kind.name, int(card.id in faces))
