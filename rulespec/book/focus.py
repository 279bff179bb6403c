"""Crops the pictures of an example: its scenes in, only what it names or changes out."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Collection, Iterable, Sequence

import attrs

from rulespec.english.names import Names, bare
from rulespec.scene.parts import Area, Board, Fact, Item, Loop, Pile, Scene
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import types
from rulespec_compiler.model.constants import Evaluator, NotConstant
from rulespec_compiler.model.walk import walk
from rulespec_compiler.model.world import PlaceFamily, World

_Point = tuple[int, int]
_FEW = 6


class Mentions:
    """What an example names. Each of the `facts` has its owner, or None if it may be anyone's."""

    def __init__(self, example: ru.Example, names: Names) -> None:
        self.things: set[int] = set()
        self.places: set[int] = set()
        self.facts: set[tuple[int | None, str]] = set()
        for node in walk(example.lines or ()):
            self._note(node, names)

    def _note(self, node: object, names: Names) -> None:
        match node:
            case ex.Constant(value=int(value)) if isinstance(node.type, types.Thing | types.Place):
                self.things.add(value)
            case ex.Constant(value=tuple(values), type=types.Many(item=types.Thing())):
                self.things.update(values)
            case ex.Combination():
                with contextlib.suppress(NotConstant):
                    self.things.add(Evaluator(names.world).value(node, {}))
            case ex.Read(what=what):
                subject = bare(node.subject) if node.subject else None
                given = subject.value if isinstance(subject, ex.Constant) else None
                owner = given if isinstance(given, int) else None
                if isinstance(what, PlaceFamily):
                    self.places |= {p for o, p in what.places.items() if owner in (None, o)}
                elif isinstance(what, ru.Track | ru.Define):
                    self.facts.add((owner, names.label(what).removeprefix("is ")))


class Focus:
    """`stops` are the spaces of a loop that matter. `hidden` is the game's `bookkeeping`."""

    def __init__(
        self, mentions: Mentions, world: World, hidden: set[str], before: Scene, after: Scene
    ) -> None:
        self.before, self.after = before, after
        self.things, self.places, self.facts = mentions.things, mentions.places, mentions.facts
        self.world, self.bookkeeping = world, hidden
        self.stops = {
            one.spot.thing
            for loops in zip(before.loops, after.loops, strict=True)
            for one, other in zip(loops[0].stops, loops[1].stops, strict=True)
            if one.seats != other.seats or (one.seats and one.spot.thing in self.things)
        }

    def crop(self, scene: Scene) -> Scene:
        before, after = self.before, self.after
        boards = (
            cropped(board, points_of_note(was, now, self.things))
            for board, was, now in zip(scene.boards, before.boards, after.boards, strict=True)
        )
        players = (
            self._area(area, seat + 1, before.players[seat], after.players[seat])
            for seat, area in enumerate(scene.players)
        )
        things = (self._thing(thing) for thing in scene.things)
        return attrs.evolve(
            scene,
            boards=tuple(board for board in boards if board.cells),
            loops=tuple(map(self._loop, scene.loops)),
            shared=self._area(scene.shared, 0, before.shared, after.shared),
            things=tuple(thing for thing in things if thing.facts or thing.piles),
            players=tuple(players),
        )

    def _loop(self, loop: Loop) -> Loop:
        stops = (stop for stop in loop.stops if stop.seats and stop.spot.thing in self.stops)
        return Loop(loop.name, tuple(stops))

    def _area(self, area: Area, owner: int, before: Area, after: Area) -> Area:
        facts = self._facts(area.facts, owner, before.facts, after.facts)
        piles = self._piles(area.piles, before.piles, after.piles)
        return attrs.evolve(area, facts=facts, piles=piles)

    def _thing(self, thing: Item) -> Item:
        nothing = Item(thing.thing, "")
        before, after = (
            next((one for one in scene.things if one.thing == thing.thing), nothing)
            for scene in (self.before, self.after)
        )
        facts = self._facts(thing.facts, thing.thing, before.facts, after.facts)
        piles = self._piles(thing.piles, before.piles, after.piles)
        return attrs.evolve(thing, facts=facts, piles=piles)

    def _facts(
        self, facts: Iterable[Fact], owner: int, before: Sequence[Fact], after: Sequence[Fact]
    ) -> tuple[Fact, ...]:
        changed = {fact.name for fact in set(before) ^ set(after) if fact.sort == "track"}
        return tuple(
            attrs.evolve(fact, minor=False)
            for fact in facts
            if fact.sort == "track" or fact.is_number
            if {(owner, fact.name), (None, fact.name)} & self.facts
            or fact.name in changed - self.bookkeeping
        )

    def _piles(
        self, piles: Iterable[Pile], before: Sequence[Pile], after: Sequence[Pile]
    ) -> tuple[Pile, ...]:
        changed = {pile.place for pile in set(map(essence, before)) ^ set(map(essence, after))}
        # That the reserve has one cube fewer goes without saying.
        changed = {place for place in changed if self.world.things[place].owner}
        moved = _things_in(before) ^ _things_in(after)
        return tuple(
            shortened(pile, self.world, self.things, {t for p, t in moved if p == pile.place})
            for pile in piles
            if pile.place in self.places | changed
        )


def points_of_note(before: Board, after: Board, named: Collection[int] = ()) -> set[_Point]:
    """The cells that change, or that have to do with what is named."""
    found = {
        point
        for point, cell in before.cells.items()
        if _standing(before, point) != _standing(after, point)
        or {cell.spot.thing, *(item.thing for item in cell.spot.items)}.intersection(named)
    }
    for (x, y), edge in before.edges.items():
        if edge.thing in named or edge.items != after.edges[x, y].items:
            beside = [(x - 1, y), (x, y - 1), (x + 1, y), (x, y + 1)]
            cells = [point for point in beside if point in before.cells]
            found.update(() if found.intersection(cells) else cells[:1])
    return set(before.cells) if before.has_pieces_only and (found or named) else found


def cropped(board: Board, points: set[_Point]) -> Board:
    """The smallest rectangle that holds the points."""
    xs, ys = ([point[axis] for point in points] or [-1] for axis in (0, 1))
    cells = {
        (x, y): cell
        for (x, y), cell in board.cells.items()
        if min(xs) <= x <= max(xs) and min(ys) <= y <= max(ys)
    }
    edges = {
        (x, y): edge
        for (x, y), edge in board.edges.items()
        if min(xs) - 1 <= x <= max(xs) + 1 and min(ys) - 1 <= y <= max(ys) + 1
    }
    return attrs.evolve(board, cells=cells, edges=edges)


def bookkeeping(names: Names) -> set[str]:
    """The tracks that nobody at a table would show: counts of passes, and the library's own."""
    tracks = names.rules.tracks
    return {names.label(track) for track in tracks if track.is_counter or track.mechanic}


def shortened(
    pile: Pile, world: World, named: Collection[int] = (), moved: Collection[int] = ()
) -> Pile:
    """A deck or a long pile, with only the cards that are named or have moved spelled out."""
    is_deck = world.family_of[pile.place].visibility == "face down"
    if any(item.is_piece for item in pile.items) or not (is_deck or len(pile.items) > _FEW):
        return pile
    kept = {*named, *(() if is_deck else moved)}
    items: list[Item] = []
    for is_kept, alike in itertools.groupby(pile.items, key=lambda item: item.thing in kept):
        run = list(alike)
        count = sum(item.count for item in run)
        label = "card" if count == 1 else "cards"
        items += run if is_kept else [Item(0, label, count)]
    shown = [item for item in items if item.thing]
    if not is_deck:
        rest = sum(item.count for item in items if not item.thing)
        items = shown + [Item(-1, f"{rest} {'more' if shown else 'cards'}")] * bool(rest)
    return attrs.evolve(pile, items=tuple(items))


def _things_in(piles: Iterable[Pile]) -> set[tuple[int, int]]:
    return {(pile.place, item.thing) for pile in piles for item in pile.items}


def essence(pile: Pile) -> Pile:
    """Without what is worked out about its cards, which can change while nothing moves."""
    items = (
        attrs.evolve(
            item,
            facts=tuple(fact for fact in item.facts if fact.sort == "track"),
            piles=tuple(map(essence, item.piles)) if not item.is_piece else (),
        )
        for item in pile.items
    )
    return attrs.evolve(pile, items=tuple(items))


def _standing(board: Board, point: _Point) -> object:
    cell = board.cells[point]
    return essence(Pile(0, "", cell.spot.items)), cell.sides
