"""What is on the table: things and their kinds, places and grids, for one player count.

Ids run in this order: players (seat 0 has id 1), cards, sorts of pieces, other things, places,
effects. Within each group they follow the order of declaration.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

import attrs

from rulespec_compiler.diagnostics import NOWHERE, Span
from rulespec_compiler.model import types
from rulespec_compiler.model.notes import Note

if TYPE_CHECKING:
    from rulespec_compiler.model.expressions import Expr, Variable
    from rulespec_compiler.model.rules import Routine, Table


def variable_name(kind: str) -> str:
    pairs = zip(" " + kind, kind, strict=False)
    return "".join(
        f"_{c}" if c.isupper() and before.islower() else c for before, c in pairs
    ).lower()


@attrs.define(eq=False, repr=False)
class Named:
    """Anything declared. `section` is the chapter it stands in, `mechanic` where it came from."""

    name: str
    span: Span = attrs.field(kw_only=True, default=NOWHERE)
    notes: tuple[Note, ...] = attrs.field(kw_only=True, default=())
    section: str | None = attrs.field(kw_only=True, default=None)
    mechanic: str | None = attrs.field(kw_only=True, default=None)
    in_a_program: bool = attrs.field(kw_only=True, default=False)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"


@attrs.define(eq=False, repr=False)
class Kind(Named):
    """A kind of things, or of numbers if it has a `range`.

    Built in: Player, Direction, Side, Way, Crossing (wrapping, bouncing), Ending, Effect (the
    calls in spreadsheet cells), and a grid's Cell, Row, Column and edges.
    `count` is the number as written for pieces, which is for each member of `per` if that is set.
    `texts` are the fields of type `text`, each with the words of the things that have any.
    """

    family: Literal["kind", "card", "piece"]
    ids: tuple[int, ...] = ()
    range: types.Number | None = None
    fields: list[Table] = attrs.Factory(list)
    parts: tuple[Kind, ...] = ()
    in_a_loop: bool = False
    count: Expr | None = None
    per: Kind | None = None
    sheets: tuple[str, ...] = ()
    texts: dict[str, dict[int, str]] = attrs.Factory(dict)

    @property
    def variable(self) -> str:
        """The name that ranges over the kind: `toy_type` for ToyType."""
        return variable_name(self.name)

    @property
    def type(self) -> types.Number | types.Thing:
        return self.range or types.Thing(frozenset(self.ids))


@attrs.define(eq=False)
class Thing:
    """`name` is how rules, records and views spell it; `title` is a spreadsheet's own words.

    Copies of a card share their name and `face`, the id of the first copy. `count` is how many
    pieces of the sort the box holds. `owner` is whose colour a piece is, or whose a place is.
    `parts` are the field values of a combination, a cell's column and row, a row's or column's
    number, or an edge's column, row and side. `kind` is None for a place.
    """

    id: int
    name: str
    kind: Kind | None = attrs.field(repr=False)
    span: Span = attrs.field(default=NOWHERE, repr=False)
    title: str | None = None
    face: int = attrs.Factory(lambda self: self.id, takes_self=True)
    count: int = 1
    owner: int = 0
    parts: tuple[int, ...] = ()


Visibility = Literal["public", "face down", "owner", "others"]


@attrs.define(eq=False, repr=False)
class PlaceFamily(Named):
    """One `place` line: a single place, or one for each value of `subject`.

    `places` maps an owner's id (0 for a shared place) to the place's id. Only the box and the
    place for what is out of the game take both cards and pieces. A face-down place is ordered.
    In an ordered place the first card is the bottom one and the last is on top.
    """

    subject: Variable | None = None
    cards: frozenset[int] = frozenset()
    sorts: frozenset[int] = frozenset()
    kinds: tuple[Kind, ...] = ()
    places: dict[int, int] = attrs.Factory(dict)
    visibility: Visibility = "public"
    ordered: bool = False
    in_force: bool = False
    holds: Expr | None = None
    when_empty: Routine | None = None

    @property
    def type(self) -> types.Place:
        return types.Place(frozenset(self.places.values()))


@attrs.define(eq=False, repr=False)
class Grid(Named):
    """Cells run from the bottom left, a row at a time. Each has a place in `family`."""

    width: int
    height: int
    size: tuple[Expr, Expr]
    cells: Kind
    rows: Kind
    columns: Kind
    edges: Kind | None
    family: PlaceFamily

    def cell(self, column: int, row: int) -> int | None:
        """The cell at coordinates that count from 1, or None off the board."""
        if 1 <= column <= self.width and 1 <= row <= self.height:
            return self.cells.ids[(row - 1) * self.width + column - 1]
        return None


@attrs.define(eq=False, repr=False)
class World:
    """`things[0]` is none. `box` is where everything starts and `out` is out of the game.

    A game's own kind hides a built-in one of its name in `kinds`, but not in `built_in`.
    """

    players: int
    things: list[Thing] = attrs.Factory(lambda: [Thing(0, "none", None)])
    kinds: dict[str, Kind] = attrs.Factory(dict)
    built_in: dict[str, Kind] = attrs.Factory(dict)
    families: list[PlaceFamily] = attrs.Factory(list)
    family_of: dict[int, PlaceFamily] = attrs.Factory(dict)
    grids: list[Grid] = attrs.Factory(list)
    cards: range = range(0)
    sorts: range = range(0)
    box: int = 0
    out: int = 0

    @property
    def player_ids(self) -> range:
        return range(1, self.players + 1)

    @property
    def player_type(self) -> types.Thing:
        return types.Thing(frozenset(self.player_ids))

    def families_of(self, places: Iterable[int]) -> list[PlaceFamily]:
        return list(dict.fromkeys(self.family_of[place] for place in sorted(places)))

    def cards_in(self, places: Iterable[int]) -> frozenset[int]:
        """The cards that can lie in any of the places."""
        return frozenset().union(*(family.cards for family in self.families_of(places)))

    def sorts_in(self, places: Iterable[int]) -> frozenset[int]:
        """The sorts of pieces that can lie in any of the places."""
        return frozenset().union(*(family.sorts for family in self.families_of(places)))

    def places_for(self, things: frozenset[int]) -> frozenset[int]:
        """The places, the box included, where any of the cards or sorts can lie."""
        return frozenset(
            place
            for family in self.families
            if things & family.cards or things & family.sorts
            for place in family.places.values()
        )

    def kinds_of(self, ids: Iterable[int]) -> list[Kind]:
        """The kinds that declare the things."""
        kinds = (self.things[id_].kind for id_ in sorted(ids))
        return list(dict.fromkeys(kind for kind in kinds if kind))

    def is_copied(self, id_: int) -> bool:
        """Whether the thing is one of several copies of a card. They have neighbouring ids."""
        things = self.things
        return things[id_].face != id_ or (id_ + 1 < len(things) and things[id_ + 1].face == id_)

    def copies_of(self, id_: int) -> range:
        """The card and all its copies."""
        first = end = self.things[id_].face
        while end < len(self.things) and self.things[end].face == first:
            end += 1
        return range(first, end)

    def has_copies(self, ids: Iterable[int]) -> bool:
        return any(map(self.is_copied, ids))

    def grid_of(self, space: int) -> Grid:
        """The grid of a cell, row, column or edge."""
        kind = self.things[space].kind
        return next(g for g in self.grids if kind in (g.cells, g.rows, g.columns, g.edges))

    def group(self, name: str) -> frozenset[int]:
        """The ids of a built-in kind. `Edge` stands for the edges of every grid."""
        kind = self.built_in.get(name)
        return frozenset(kind.ids if kind else ())
