"""A picture of a position that belongs to no medium: what lies where, in plain words.

It holds only what its seat sees. All text is plain data, which whoever draws it must escape.
"""

from __future__ import annotations

from typing import Literal

import attrs


@attrs.frozen
class Fact:
    """A `field` is printed on a card, a `track` changes in play, and a `value` is worked out.

    A truth that holds has no `text`, and a card's own wording has no `name`. What is `minor` can
    wait until someone asks for it.
    """

    name: str
    text: str
    sort: Literal["field", "track", "value"]
    minor: bool = False
    is_number: bool = False


@attrs.frozen
class Item:
    """A card, some like pieces, or any other thing. `thing` is 0 for cards that are not seen.

    The `label` is without the count or the owner, and is plural for several. `seat` is the owner.
    `piles` are the places that belong to it.
    """

    thing: int
    label: str
    count: int = 1
    seat: int | None = None
    is_piece: bool = False
    facts: tuple[Fact, ...] = ()
    piles: tuple[Pile, ...] = ()


@attrs.frozen
class Pile:
    """A place. If it `is_ordered`, its items run from the top down; a row runs from its start."""

    place: int
    name: str
    items: tuple[Item, ...]
    is_ordered: bool = False
    is_face_down: bool = False


@attrs.frozen
class Area:
    """What belongs to a player, or with no `seat`, to nobody."""

    title: str
    seat: int | None
    facts: tuple[Fact, ...]
    piles: tuple[Pile, ...]
    is_out: bool = False


@attrs.frozen
class Spot:
    """A cell, an edge, a side of a tile or a space of a loop, with what stands on it."""

    thing: int
    label: str
    items: tuple[Item, ...] = ()
    facts: tuple[Fact, ...] = ()


@attrs.frozen
class Cell:
    """`sides` has what its tile shows to the north, east, south and west, as it is turned now."""

    spot: Spot
    sides: dict[str, Spot]


@attrs.frozen
class Board:
    """A grid. The cell in column c and row r, from the bottom left, is at (2c-1, 2r-1), and its
    edges are one step away. If it `has_pieces_only`, they are of one kind, and one to a cell."""

    name: str
    columns: tuple[str, ...]
    rows: tuple[str, ...]
    cells: dict[tuple[int, int], Cell]
    edges: dict[tuple[int, int], Spot]
    has_pieces_only: bool


@attrs.frozen
class Stop:
    """A space of a loop. `card` names the space as its own, and is held by the seat `holder`.

    `seats` are the players who stand here, and `number` counts along the loop from 1.
    """

    number: int
    spot: Spot
    seats: tuple[int, ...]
    card: Item | None
    holder: int | None


@attrs.frozen
class Loop:
    """Spaces in order. A `trail` has two ends, and an `excerpt` is only some of the stops."""

    name: str
    stops: tuple[Stop, ...]
    shape: Literal["ring", "trail", "excerpt"] = "excerpt"


@attrs.frozen
class Scene:
    """`seat` is who is looking, or None for a spectator. `things` has the other things that have
    places or tracks of their own, and `known` every card and space by its id, for a closer look."""

    seat: int | None
    boards: tuple[Board, ...]
    loops: tuple[Loop, ...]
    shared: Area
    things: tuple[Item, ...]
    players: tuple[Area, ...]
    known: dict[int, Item]
