"""What an example's pictures can show: its positions in, the part of the table to compose out.

An extent holds all that a `Focus` keeps, and whatever decides where in a scene that appears. So a
scene of the extent is cropped to the same picture as one of the whole table.
"""

from __future__ import annotations

import itertools
from collections import defaultdict

from rulespec.book.focus import Mentions
from rulespec.engine import Engine, State
from rulespec.engine.differences import Differences
from rulespec.engine.sight import is_concealed
from rulespec.scene.stage import Extent, Stage
from rulespec_compiler.model.world import Named


class Extents:
    def __init__(self, engine: Engine, stage: Stage) -> None:
        self._engine, self._stage, self._world = engine, stage, stage.world
        self._differences = Differences(engine.evaluator)
        readings = engine.evaluator.readings
        # A focus knows tracks and values by their labels, which need not differ.
        self._labelled: dict[str, set[tuple[Named, int]]] = defaultdict(set)
        for named, key, _ in (
            *readings.tracks.every,
            *readings.values.every,
            *readings.readouts.every,
        ):
            self._labelled[self._label(named)].add((named, key or 0))
        self._spaces_of: dict[int, list[int]] = defaultdict(list)
        for space, card in stage.card_of.items():
            self._spaces_of[card].append(space)
        self._walkers = {track for tracks in stage.walkers.values() for track in tracks}

    def _label(self, named: Named) -> str:
        return self._stage.label(named).removeprefix("is ")

    def of(self, mentions: Mentions, before: State, after: State) -> Extent | None:
        """None is the whole table: while players act in secret, a sight is of another position."""
        memories = before.memory, after.memory
        if any(is_concealed(self._engine.layout, memory) for memory in memories):
            return None
        stage, world, table = self._stage, self._world, self._engine.evaluator.table
        changed = self._differences.between(*memories)
        facts = mentions.facts | {(owner, self._label(track)) for track, owner in changed.tracks}
        read = {
            (named, key)
            for owner, label in facts
            for named, key in self._labelled.get(label, ())
            if owner in (None, key)
        }
        places = mentions.places | changed.places
        things = mentions.things | changed.cards | {owner for _, owner in read}
        things |= {world.things[place].owner for place in places}
        things |= {copy for thing in things for copy in table.copies.get(thing, ())}
        # What lies on a card comes into view with it.
        piles = (place for card in changed.cards for place in stage.places.get(card, ()))
        things |= {card for place in piles for card in table.members(after.memory, place)}
        # A card is drawn in its pile, and that pile with its owner.
        waiting = list(things)
        while waiting:
            if (card := waiting.pop()) in world.cards:
                homes = {memory[table.where + card] for memory in memories}
                owners = {world.things[place].owner for place in homes}
                waiting += owners - things
                things |= owners
                places |= homes
        things |= {space for thing in things for space in self._spaces_of.get(thing, ())}
        walkers = self._walkers.intersection(track for track, _ in changed.tracks)
        sights = before.sight(None), after.sight(None)
        # A token leaves every loop when its player is out.
        if sights[0].eliminated() != sights[1].eliminated():
            walkers = self._walkers
        for sight, player in itertools.product(sights, world.player_ids):
            things |= stage.spaces.intersection(at for *_, at in sight.tracks(player, walkers))
        return Extent(places, things, {named for named, _ in read})
