"""What a seat sees, as a tensor: a position in, named arrays of a fixed shape out.

Everything is read from the seat's `Sight`, so positions with one view have one tensor.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import attrs
import numpy as np
from numpy.typing import NDArray

from rulespec.adapters.numbering import Numbering
from rulespec.adapters.position import Position
from rulespec.engine import Engine
from rulespec_compiler.core.expressions import NO_NUMBER, Value
from rulespec_compiler.core.program import Decision
from rulespec_compiler.model import types
from rulespec_compiler.model.rules import Track
from rulespec_compiler.model.world import PlaceFamily

T = TypeVar("T", int, str)
Tensor = NDArray[np.float32]
_Writer = Callable[[Tensor, Value], None]


@attrs.frozen
class Part:
    start: int
    shape: tuple[int, ...]
    low: float
    high: float

    @property
    def span(self) -> slice:
        return slice(self.start, self.start + math.prod(self.shape))


class Observation:
    """The layout of a game's tensor. It keeps nothing of any position."""

    def __init__(self, engine: Engine, moves: Numbering) -> None:
        program, world = engine.program, engine.rules.world
        self.parts: dict[str, Part] = {}
        self.size = 0
        self._world, self._moves = world, moves
        exits = (program.block(point).exit for point in program.blocks)
        self._decisions = _index({one.name for one in exits if isinstance(one, Decision)})
        self._endings = _index({world.things[id_].name for id_ in world.group("Ending")})
        for name in ("seat", "to_act", "eliminated"):
            self._add(name, (world.players,))
        self._add("deciding", (len(self._decisions),))
        self._add("ending", (len(self._endings),))
        self._add("together", (1,))
        self._add("is_over", (1,))
        self._add("begun.action", (len(moves.blocks) if moves.words else 0,))
        self._add("begun.words", (moves.words,), high=types.LARGEST)
        self._cards: list[tuple[int, int, int | None, dict[int, int]]] = []
        self._pieces: list[tuple[int, int, dict[int, int]]] = []
        for family in world.families:
            self._add_places(family)
        self._tracks: dict[tuple[Track, int | None], tuple[slice, _Writer]] = {}
        for slot in engine.layout.slots:
            if slot.track:
                self._add_track(slot.track, slot.type, slot.keys)

    def _add(self, name: str, shape: tuple[int, ...], low: float = 0, high: float = 1) -> int:
        part = Part(self.size, shape, min(low, 0), max(high, 1))
        if math.prod(shape):
            # Tracks and places of different kinds may share a name.
            while name in self.parts:
                name += "'"
            self.parts[name], self.size = part, part.span.stop
        return part.start

    def _faces(self, ids: Iterable[int]) -> dict[int, int]:
        return _index({self._world.things[id_].face for id_ in ids})

    def _add_places(self, family: PlaceFamily) -> None:
        world, places = self._world, [place for _, place in sorted(family.places.items())]
        takes_all = world.box in places or world.out in places
        cards = world.cards if takes_all else family.cards
        sorts = _index(world.sorts if takes_all else family.sorts)
        name, shape = _name(family), (len(places),) if family.subject else tuple[int, ...]()
        if grid := next((grid for grid in world.grids if grid.family is family), None):
            name, shape = grid.name, (grid.height, grid.width)
        if cards:
            faces = self._faces([0, *cards])
            start = self._add(f"{name}.cards", (*shape, len(faces)), high=len(cards))
            order = self._add(f"{name}.order", (*shape, len(faces))) if family.ordered else None
            for at, place in enumerate(places):
                skip = at * len(faces)
                self._cards.append((place, start + skip, order and order + skip, faces))
        if sorts:
            most = max(world.things[sort].count for sort in sorts)
            start = self._add(f"{name}.pieces", (*shape, len(sorts)), high=most)
            self._pieces += [(p, start + at * len(sorts), sorts) for at, p in enumerate(places)]

    def _add_track(self, track: Track, type_: types.Type, keys: Sequence[int] | None) -> None:
        width, low, high, write = self._coding(type_)
        start = self._add(_name(track), (width,) if keys is None else (len(keys), width), low, high)
        for at, key in enumerate([None] if keys is None else keys):
            self._tracks[track, key] = slice(start + at * width, start + (at + 1) * width), write

    def _coding(self, type_: types.Type) -> tuple[int, int, int, _Writer]:
        """How many numbers a value takes, their bounds, and what writes them."""
        assert not isinstance(type_, types.Amount), "the core holds an amount as numbers"
        item, most = (type_.item, type_.most) if isinstance(type_, types.Many) else (type_, 1)
        if isinstance(item, types.Thing | types.Place):
            faces, things = self._faces(item.ids), self._world.things
            is_list = isinstance(type_, types.Many) and not type_.is_set

            def write_things(into: Tensor, value: Value) -> None:
                seen = [things[id_].face for id_ in _items(value) if id_]
                _count(into, 0, len(faces) if is_list else None, faces, seen)

            return len(faces) * (1 + is_list), 0, most, write_things

        def write_numbers(into: Tensor, value: Value) -> None:
            for at, number in enumerate(_items(value)):
                if number != NO_NUMBER:
                    into[2 * at], into[2 * at + 1] = number, 1

        low, high = (item.low, item.high) if isinstance(item, types.Number) else (0, 1)
        return 2 * most, low, high, write_numbers

    def bounds(self) -> tuple[Tensor, Tensor]:
        low, high = np.zeros((2, self.size), np.float32)
        for part in self.parts.values():
            low[part.span], high[part.span] = part.low, part.high
        return low, high

    def split(self, tensor: Tensor) -> dict[str, Tensor]:
        """The parts by name, in their shapes. They share the tensor's memory."""
        return {name: tensor[part.span].reshape(part.shape) for name, part in self.parts.items()}

    def tensor(self, position: Position, seat: int | None) -> Tensor:
        """None is a spectator."""
        state, tensor = position.state, np.zeros(self.size, np.float32)
        sight = state.sight(seat)
        to_act, deciding = state.turn(sight)
        marks = [
            ("seat", seat),
            ("to_act", to_act),
            ("deciding", self._decisions.get(deciding or "")),
            ("ending", self._endings.get(state.ending or "")),
            ("together", 0 if sight.together else None),
            ("is_over", 0 if state.is_over else None),
            *(("eliminated", out) for out in sight.eliminated()),
        ]
        if begun := position.begun_by(seat):
            marks.append(("begun.action", self._moves.block_of(begun[0])))
            marks += [("begun.words", word - self._moves.first_word) for word in begun[1:]]
        for name, at in marks:
            if at is not None:
                tensor[self.parts[name].start + at] += 1
        for place, start, order, faces in self._cards:
            _count(tensor, start, order, faces, sight.cards(place))
        for place, start, sorts in self._pieces:
            for sort, count in sight.pieces(place).items():
                tensor[start + sorts[sort]] = count
        for track, key, _, value in sight.tracks():
            span, write = self._tracks[track, key]
            write(tensor[span], value)
        return tensor


def _name(named: PlaceFamily | Track) -> str:
    return f"{named.subject.name}.{named.name}" if named.subject else named.name


def _index(values: Iterable[T]) -> dict[T, int]:
    return {value: at for at, value in enumerate(sorted(values))}


def _items(value: Value) -> Sequence[int]:
    return (value,) if isinstance(value, int) else value


def _count(
    into: Tensor, start: int, order: int | None, faces: dict[int, int], seen: Sequence[int]
) -> None:
    """Counts each face, and gives its highest copy 1 on top, 1/2 below that, and so on."""
    for at, face in enumerate(seen):
        into[start + faces[face]] += 1
        if order is not None:
            into[order + faces[face]] = 1 / (len(seen) - at)
