"""Composes scenes: checked rules and a seat's `Sight` in, a `Scene` out.

It reads nothing but the sight, so a scene keeps every secret that the sight keeps. Each place
appears once: with its owner if that is in the picture, and otherwise among the shared things.
"""

from __future__ import annotations

import functools
import itertools
from collections import defaultdict
from collections.abc import Container, Iterator
from typing import TYPE_CHECKING

import attrs

from rulespec.english import grammar
from rulespec.english.names import Names, column_letter
from rulespec.scene.facts import Changing, Facts, is_nothing
from rulespec.scene.parts import Area, Board, Cell, Fact, Item, Loop, Pile, Scene, Spot, Stop
from rulespec.scene.routes import routes
from rulespec_compiler.model import geometry, types
from rulespec_compiler.model.rules import Define, Rules, Setting, Table
from rulespec_compiler.model.world import Grid, Kind, Named

if TYPE_CHECKING:
    from rulespec.engine import Sight
    from rulespec.english.wording import English

_FEW = 12
"""Up to so many places of one family are shown even when they are empty."""


@attrs.frozen
class Extent:
    """A part of the table. `places` and `facts` narrow what the players and nobody have.

    A loop has only the stops that are among the `things`. Grids are always whole.
    """

    places: set[int]
    things: set[int]
    facts: set[Named]


@attrs.frozen
class _Readings:
    """One owner's tracks and values, and its fields as powers have raised them."""

    values: list[tuple[Changing, types.Type, types.Value]]
    raised: dict[Table, types.Value]


class Stage:
    """What all the scenes of one game share. `english` words the cards, if it is at hand."""

    def __init__(self, rules: Rules, english: English | None = None) -> None:
        self.rules = rules
        self.world = world = rules.world
        self.names = Names(rules)
        self.label = functools.cache(self.names.label)
        self.facts = Facts(rules, self.names, english)
        self.loops = routes(rules)
        self.spaces = {space for kind in self.loops for space in kind.ids}
        self.places: dict[int, list[int]] = defaultdict(list)
        for family in world.families:
            for owner, place in family.places.items():
                if place not in (world.box, world.out):
                    self.places[owner].append(place)
        subjects = [track.subject.type for track in rules.tracks if track.subject]
        self.owners = set(self.places).union(
            *(type_.ids for type_ in subjects if isinstance(type_, types.Thing))
        )
        self.card_of: dict[int, int] = {}
        for card in world.cards:
            for space in self.spaces.intersection(self.facts.links(card)):
                self.card_of.setdefault(space, card)
        for space in self.spaces:
            for card in {link for link in self.facts.links(space) if link in world.cards}:
                self.card_of.setdefault(space, card)
        deeds = {kind: set(map(self.card_of.get, kind.ids)) for kind in self.loops}
        self.walkers = {
            kind: {
                track
                for track in rules.tracks
                if isinstance(track.type, types.Thing) and not track.type.ids.isdisjoint(kind.ids)
            }
            for kind in self.loops
        }
        self.holdings = {
            kind: [
                place
                for player in world.player_ids
                for place in self.places.get(player, ())
                if not world.family_of[place].cards.isdisjoint(deeds[kind])
            ]
            for kind in self.loops
        }

    def scene(self, sight: Sight, extent: Extent | None = None) -> Scene:
        return _Composer(self, sight, extent).scene()


class _Composer:
    def __init__(self, stage: Stage, sight: Sight, extent: Extent | None) -> None:
        self.stage, self.sight, self.extent = stage, sight, extent
        self.world, self.names = stage.world, stage.names
        self.shown: set[int] = set()
        self.known: dict[int, Item] = {}
        self._readings: dict[int, _Readings] = {}

    def read(self, owner: int, only: Container[Named] | None) -> _Readings:
        sight, found = self.sight, _Readings([], {})
        now = {what: value for what, _, value in sight.readouts(owner, only)}
        readings: list[tuple[Changing, int | None, types.Type, types.Value]] = [
            *sight.tracks(owner, only),
            *(one for one in sight.values(owner, only) if one[0] not in now),
        ]
        for what, current in now.items():
            if isinstance(what, Table):
                found.raised[what] = current
            elif isinstance(what, Define) or current != what.value:
                readings.append((what, owner, what.type, current))
        for named, _, type_, value in readings:
            subject = None if isinstance(named, Setting) else named.subject
            is_owned = subject is None or isinstance(subject.type, types.Thing)
            if is_owned and not named.in_a_program and not is_nothing(value, type_):
                found.values.append((named, type_, value))
        return found

    def readings(self, owner: int) -> _Readings:
        if owner not in self._readings:
            only = self.extent.facts if self.extent and owner <= self.world.players else None
            self._readings[owner] = self.read(owner, only)
        return self._readings[owner]

    def scene(self) -> Scene:
        world, seat = self.world, self.sight.seat
        boards = tuple(map(self.board, world.grids))
        out = self.sight.eliminated()
        players = tuple(
            Area(f"Player {id_}", id_ - 1, self.changing(id_), self.piles(id_), id_ - 1 in out)
            for id_ in world.player_ids
        )
        shared = Area("On the table", None, self.changing(0), self.piles(0))
        loops = tuple(map(self.loop, self.stage.loops))
        return Scene(seat, boards, loops, shared, tuple(self.rest()), players, self.known)

    # ---- Things and what belongs to them

    def changing(self, owner: int) -> tuple[Fact, ...]:
        """Of a thing, only what differs from nothing is told; a player's 0 points are news."""
        is_thing = owner > self.world.players
        return tuple(
            self.stage.facts.changing(named, value, type_, self.sight.seat)
            for named, type_, value in self.readings(owner).values
            if value or not is_thing or isinstance(named, Define)
        )

    def fields(self, thing: int) -> tuple[Fact, ...]:
        return self.stage.facts.fields(thing, self.readings(thing).raised)

    def piles(self, owner: int) -> tuple[Pile, ...]:
        self.shown.add(owner)
        places = self.stage.places.get(owner, [])
        if self.extent and owner <= self.world.players:
            places = [place for place in places if place in self.extent.places]
        return tuple(self.pile(place) for place in places if owner or not self.is_endless(place))

    def is_endless(self, place: int) -> bool:
        """A bank that holds most of what only a program counts is unlimited at the table."""
        sorts = [self.world.things[sort] for sort in self.world.family_of[place].sorts]
        held = self.sight.pieces(place)
        return not self.world.family_of[place].cards and all(
            sort.kind and sort.kind.in_a_program and 2 * held.get(sort.id, 0) > sort.count
            for sort in sorts
        )

    def pile(self, place: int) -> Pile:
        family = self.world.family_of[place]
        is_stack = family.ordered and family.holds is None
        cards = self.sight.cards(place)
        items: list[Item] = []
        for face, alike in itertools.groupby(reversed(cards) if is_stack else cards):
            count = len(list(alike))
            if face:
                items.append(attrs.evolve(self.item(face), count=count))
            else:
                noun = self.names.noun(family.cards)
                items.append(Item(0, noun if count == 1 else self.names.plural(noun), count))
        items += [self.pieces(sort, count) for sort, count in self.sight.pieces(place).items()]
        is_face_down = family.visibility == "face down"
        return Pile(place, self.stage.label(family), tuple(items), is_stack, is_face_down)

    def pieces(self, sort: int, count: int) -> Item:
        owner, noun = self.world.things[sort].owner, self.names.sort(sort)
        seat = owner - 1 if owner in self.world.player_ids else None
        if owner and seat is None:
            noun = f"{self.names.thing(owner)} {noun}"
        return Item(sort, noun if count == 1 else self.names.plural(noun), count, seat, True)

    def item(self, thing: int) -> Item:
        if thing in self.known:
            return self.known[thing]
        item = Item(thing, self.names.thing(thing), facts=self.fields(thing))
        # Known before its piles are, since a card can lie on a card that lies on it.
        self.known[thing] = item
        # A sight does not say which of several copies this is, so theirs are listed apart.
        if not self.world.is_copied(thing):
            facts = (*item.facts, *self.changing(thing))
            item = self.known[thing] = attrs.evolve(item, facts=facts, piles=self.piles(thing))
        return item

    def spot(self, thing: int) -> Spot:
        items = tuple(item for pile in self.piles(thing) for item in pile.items)
        facts = (*self.fields(thing), *self.changing(thing))
        return Spot(thing, self.names.thing(thing), items, facts)

    def rest(self) -> Iterator[Item]:
        """The things that are nowhere in the picture, and have places or tracks all the same."""
        removed = set(self.sight.cards(self.world.out))
        owners = self.extent.things if self.extent else self.stage.owners
        for owner in sorted(owners & self.stage.owners):
            if owner in self.shown:
                continue
            thing, facts, piles = self.world.things[owner], self.changing(owner), self.piles(owner)
            is_used = any(pile.items for pile in piles) or any(f.sort == "track" for f in facts)
            is_few = thing.kind and len(thing.kind.ids) <= _FEW and owner not in removed
            if is_used or (piles and is_few and not self.stage.facts.links(owner)):
                copy = f" ({owner - thing.face + 1})" if self.world.is_copied(owner) else ""
                yield Item(owner, self.names.thing(owner) + copy, facts=facts, piles=piles)

    # ---- Grids

    def board(self, grid: Grid) -> Board:
        points = geometry.edge_points(grid.width, grid.height)
        edges = dict(zip(grid.edges.ids, points, strict=True)) if grid.edges else {}
        borders = self.borders(edges)
        cells = {}
        for cell in grid.cells.ids:
            spot, (column, row) = self.spot(cell), self.world.things[cell].parts
            x, y = 2 * column - 1, 2 * row - 1
            sides = {
                # Where two copies meet, the one to the north or west is listed first.
                name: self.side(found[0 if name in ("south", "east") else -1])
                for item in spot.items
                for name, (dx, dy) in geometry.STEPS.items()
                if (found := borders.get((item.thing, (x + dx, y + dy))))
            }
            cells[x, y] = Cell(spot, sides)
        is_plain = not grid.family.cards and len(self.world.kinds_of(grid.family.sorts)) == 1
        is_bare = all(
            len(cell.spot.items) < 2 and all(fact.sort == "value" for fact in cell.spot.facts)
            for cell in cells.values()
        )
        return Board(
            self.names.label(grid),
            tuple(column_letter(column + 1) for column in range(grid.width)),
            tuple(str(row + 1) for row in range(grid.height)),
            cells,
            {point: self.spot(edge) for edge, point in edges.items()},
            is_plain and is_bare and not edges,
        )

    def borders(
        self, edges: dict[int, geometry.Point]
    ) -> dict[tuple[int, geometry.Point], list[int]]:
        """A thing that an edge's definition lists, and whose field names a card, is its side."""
        listed = (
            (border, point)
            for edge, point in edges.items()
            for _, type_, value in self.readings(edge).values
            if isinstance(type_, types.Many) and isinstance(type_.item, types.Thing)
            for border in (value if isinstance(value, tuple) else ())
        )
        found: dict[tuple[int, geometry.Point], list[int]] = {}
        for border, point in listed:
            for card in filter(self.world.cards.__contains__, self.stage.facts.links(border)):
                found.setdefault((self.world.things[card].face, point), []).append(border)
        return found

    def side(self, border: int) -> Spot:
        """A side goes by what it shows: its own values, other than its card and where it lies."""
        spot, world = self.spot(border), self.world
        shows = [
            (value, type_)
            for named, type_, value in self.readings(border).values
            if isinstance(type_, types.Thing | types.Number) and not named.mechanic
            if isinstance(type_, types.Number)
            or not self.names.grid_of(world.kinds_of(type_.ids)[0])
        ]
        label = ", ".join(self.names.value(value, type_) for value, type_ in shows)
        things = (v for v, type_ in shows if isinstance(type_, types.Thing) and isinstance(v, int))
        known = (f for id_ in things for f in (*self.fields(id_), *self.stage.facts.looked_up(id_)))
        facts = dict.fromkeys(attrs.evolve(fact, minor=True) for fact in known)
        return attrs.evolve(spot, label=label or spot.label, facts=tuple(facts))

    # ---- Loops

    def loop(self, kind: Kind) -> Loop:
        name = grammar.capital(self.names.kinds(kind))
        spaces = [
            (number, space)
            for number, space in enumerate(kind.ids, 1)
            if not self.extent or space in self.extent.things
        ]
        if not spaces:
            return Loop(name, ())
        holders = {
            face: self.world.things[place].owner - 1
            for place in self.stage.holdings[kind]
            for face in filter(None, self.sight.cards(place))
        }
        out, stops = self.sight.eliminated(), list[Stop]()
        standing = [
            (player - 1, value)
            for player in self.world.player_ids
            for _, _, value in self.read(player, self.stage.walkers[kind]).values
            if player - 1 not in out
        ]
        for number, space in spaces:
            seats = tuple(seat for seat, value in standing if value == space)
            spot, card = self.spot(space), self.stage.card_of.get(space, 0)
            self.known[space] = Item(space, spot.label, facts=spot.facts)
            deed = self.item(card) if card else None
            stops.append(Stop(number, spot, seats, deed, holders.get(card)))
        return Loop(name, tuple(stops), "ring" if kind.in_a_loop else "trail")
