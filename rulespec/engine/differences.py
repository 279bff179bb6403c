"""Finds where two positions differ, without reading the places and tracks that are the same."""

from __future__ import annotations

import itertools
import operator

import attrs

from rulespec.engine.interpreter import Evaluator
from rulespec_compiler.layout import Memory
from rulespec_compiler.model.rules import Track


@attrs.frozen
class Difference:
    """`cards` have moved or been seen. Each track has its owner, or 0 if it is shared."""

    places: set[int]
    cards: set[int]
    tracks: set[tuple[Track, int]]


class Differences:
    """Knows what each word of a program's memory belongs to."""

    def __init__(self, evaluator: Evaluator) -> None:
        layout, table = evaluator.layout, evaluator.table
        arrays = (table.where, table.seen) if table.has_secrets else (table.where,)
        self._places = {at: place for place, laid in layout.places.items() for at in laid.words}
        self._cards = {array + card: card for array in arrays for card in table.all_cards}
        self._tracks = {
            laid.address(key) + word: (track, key or 0)
            for _, key, (track, _, laid) in evaluator.readings.tracks.every
            for word in range(laid.width)
        }

    def between(self, one: Memory, other: Memory) -> Difference:
        changed = list(itertools.compress(itertools.count(), map(operator.ne, one, other)))
        return Difference(
            {self._places[at] for at in changed if at in self._places},
            {self._cards[at] for at in changed if at in self._cards},
            {self._tracks[at] for at in changed if at in self._tracks},
        )
