"""What one seat sees of a position: a memory block in, faces, counts and values out.

Nothing here changes when cards that the seat has not seen are exchanged. A spectator sees what all
the players have seen. During `at the same time`, all but the seat's own things are as they were
when it began.
"""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import Any

from rulespec.engine.interpreter import Evaluator
from rulespec.engine.machine import Halt
from rulespec.engine.spelling import Json, Spelling
from rulespec_compiler.core import expressions as core
from rulespec_compiler.layout import POINT, Layout, Memory
from rulespec_compiler.model import types
from rulespec_compiler.model.rules import Define, Setting, Table, Track
from rulespec_compiler.model.world import Grid, Named


def is_concealed(layout: Layout, memory: Memory) -> bool:
    return bool(layout.shadow and memory[layout.shadow + POINT])


def before_concealing(layout: Layout, memory: Memory) -> Memory:
    """The block as it was when `at the same time` began, with its shadow."""
    return memory[layout.shadow :] * 2


def own_places(layout: Layout, player: int) -> list[int]:
    return [place for place in layout.places if layout.world.things[place].owner == player]


def copy_own(evaluator: Evaluator, player: int, source: Memory, target: Memory) -> None:
    """Makes a player's own places and values in `target` what they are in `source`."""
    layout, table = evaluator.layout, evaluator.table
    box = layout.places[layout.world.box]
    for place in own_places(layout, player):
        laid = layout.places[place]
        for sort, address in laid.counts.items():
            target[box.counts[sort]] += target[address] - source[address]
            if sort in layout.where and (source[address] or target[layout.where[sort]] == place):
                target[layout.where[sort]] = source[layout.where[sort]]
        target[laid.words.start : laid.words.stop] = source[laid.words.start : laid.words.stop]
        arrays = (table.where, table.seen, table.batch) if table.has_secrets else (table.where,)
        for card in table.members(source, place):
            for array in arrays:
                target[array + card] = source[array + card]
    for words in own_values(layout, player):
        target[words] = source[words]


def own_values(layout: Layout, player: int) -> list[slice]:
    return [
        slice(at.address(player), at.address(player) + at.width)
        for slot, at in layout.slots.items()
        if slot.keys and player in slot.keys and _is_per_player(slot, layout)
    ]


def _is_per_player(slot: core.Slot, layout: Layout) -> bool:
    subject = slot.track.subject if slot.track else None
    return not (subject and isinstance(subject.type, types.Number))


class Sight:
    """`seat` counts from 0, and is None for a spectator."""

    def __init__(self, evaluator: Evaluator, memory: Memory, seat: int | None) -> None:
        self._evaluator = evaluator
        layout = self._layout = evaluator.layout
        self.seat = seat
        self.together = is_concealed(layout, memory)
        self._knower = layout.everyone if seat is None else 1 << seat
        self._memory = before_concealing(layout, memory) if self.together else memory
        if self.together and seat is not None:
            copy_own(evaluator, seat + 1, memory, self._memory)

    def cards(self, place: int) -> tuple[int, ...]:
        """Faces, with 0 for an unseen card: from the bottom up, or else the seen ones first."""
        table, things, knower = self._evaluator.table, self._layout.world.things, self._knower
        faces = [
            things[card].face if table.seen_by(self._memory, card) & knower == knower else 0
            for card in table.cards(self._memory, place)
        ]
        if not table.spots[place].row:
            faces.sort(key=lambda face: (not face, face))
        return tuple(faces)

    def pieces(self, place: int) -> dict[int, int]:
        """How many there are of each sort that is there."""
        counts = self._layout.places[place].counts
        return {sort: self._memory[at] for sort, at in counts.items() if self._memory[at]}

    def tracks(
        self, owner: int | None = None, only: Container[Named] | None = None
    ) -> Iterator[tuple[Track, int | None, types.Type, core.Value]]:
        """Here and in the next two, `owner` (0 for nobody) and `only` narrow what is read."""
        for key, (track, type_, laid) in self._evaluator.readings.tracks.of(owner, only):
            yield track, key, type_, laid.read(self._memory, key)

    def values(
        self, owner: int | None = None, only: Container[Named] | None = None
    ) -> Iterator[tuple[Define, int | None, types.Type, core.Value]]:
        """The public definitions. One that cannot be worked out just now is left out."""
        for key, (define, function) in self._evaluator.readings.values.of(owner, only):
            arguments = () if key is None else (key,)
            try:
                value = self._evaluator.call(self._memory, function, *arguments)
            except Halt:
                continue
            frozen = value if isinstance(value, int) else tuple(value)
            yield define, key, function.body.type, frozen

    def readouts(
        self, owner: int | None = None, only: Container[Named] | None = None
    ) -> Iterator[tuple[Setting | Table | Define, int | None, types.Value]]:
        """Amounts, and values as powers have raised them for this seat."""
        looker = () if self.seat is None else (self.seat + 1,)
        for key, readout in self._evaluator.readings.readouts.of(owner, only):
            given = looker if key is None else (key, *looker)
            if key and not looker and key not in self._evaluator.layout.world.player_ids:
                given = (key, 0)  # An onlooker has no powers, but those on a card still count.
            if any(len(part.parameters) > len(given) for part in readout.parts.values()):
                continue
            try:
                parts = {
                    sort: self._evaluator.call(self._memory, part, *given[: len(part.parameters)])
                    for sort, part in readout.parts.items()
                }
            except Halt:
                continue
            yield readout.what, key, parts.get(0, {sort: n for sort, n in parts.items() if n})

    def eliminated(self) -> list[int]:
        """Seats."""
        slot = self._evaluator.program.eliminated
        players = self._layout.world.player_ids if slot else ()
        return [p - 1 for p in players if slot and self._layout.slots[slot].read(self._memory, p)]

    def data(self, spelling: Spelling) -> dict[str, Json]:
        """All of it by name."""
        world, names = self._layout.world, spelling.names
        on_grids = {place for grid in world.grids for place in grid.family.places.values()}
        places = {}
        for place, laid in self._layout.places.items():
            if place not in on_grids:
                cards = [names[face] if face else None for face in self.cards(place)]
                pieces = {names[sort]: count for sort, count in self.pieces(place).items()}
                places[names[place]] = {"cards": cards, "pieces": pieces} if laid.words else {}
        return {
            "eliminated": self.eliminated(),
            "places": {name: contents for name, contents in places.items() if contents},
            "grids": {grid.name: self._grid(grid, names) for grid in world.grids},
            "tracks": _by_name(spelling, self.tracks()),
            "values": _by_name(spelling, self.values()),
        }

    def _grid(self, grid: Grid, names: list[str]) -> list[list[str | None]]:
        places = (grid.family.places[cell] for cell in grid.cells.ids)
        things = [next(iter((*self.cards(at), *self.pieces(at))), 0) for at in places]
        cells = [names[thing] if thing else None for thing in things]
        return [cells[at : at + grid.width] for at in range(0, len(cells), grid.width)]


def _by_name(
    spelling: Spelling, entries: Iterator[tuple[Any, int | None, types.Type, core.Value]]
) -> dict[str, Json]:
    data = {}
    for named, key, type_, value in entries:
        name = named.name
        if key is not None:
            subject = spelling.data(key, named.subject.type)
            face = spelling.world.things[key].face if isinstance(subject, str) else key
            # Copies with tracks of their own would otherwise share an entry.
            name = f"{subject}.{name}" if face == key else f"{subject}#{key - face + 1}.{name}"
        data[name] = spelling.data(value, type_)
    return data
