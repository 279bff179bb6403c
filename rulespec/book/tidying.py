"""Makes a scene fit for a book: a scene in, one with less for the eye to search through out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

import attrs

from rulespec.book import focus
from rulespec.english.names import Names
from rulespec.scene.parts import Area, Board, Fact, Item, Loop, Pile, Scene

_HAND = 13
_FEW_CELLS = 6
_Part = TypeVar("_Part", Area, Item)
_Contents = tuple[Iterable[Fact], Iterable[Pile]]


def _each(scene: Scene, change: Callable[[Area | Item], _Contents]) -> Scene:
    """With other facts and piles for the table, each thing and each player."""

    def changed(part: _Part) -> _Part:
        facts, piles = change(part)
        return attrs.evolve(part, facts=tuple(facts), piles=tuple(piles))

    things, players = tuple(map(changed, scene.things)), tuple(map(changed, scene.players))
    return attrs.evolve(scene, shared=changed(scene.shared), things=things, players=players)


def with_money(scene: Scene, names: Names, currencies: Mapping[int, str]) -> Scene:
    """A place that holds only money gives its sum, as the rules write it."""

    def change(part: Area | Item) -> _Contents:
        facts, piles = list(part.facts), []
        for pile in part.piles:
            family = names.world.family_of[pile.place]
            if len(family.sorts) == 1 and not family.cards and min(family.sorts) in currencies:
                held = sum(item.count for item in pile.items)
                text = names.number(held, currencies[min(family.sorts)])
                facts.append(Fact(pile.name, text, "track", is_number=True))
            else:
                piles.append(pile)
        return facts, piles

    return _each(scene, change)


def laid_out(scene: Scene, names: Names, unset: Iterable[str] = ()) -> Scene:
    """Without what nobody lays out: empty places, zeros, worked-out values, `unset` tracks."""
    hidden = focus.bookkeeping(names).union(unset)
    zeros = {names.number(0, kind) for kind in ("", *names.world.kinds)}

    def shortened(pile: Pile) -> Pile:
        is_heap = pile.is_face_down or len(pile.items) > _HAND
        return focus.shortened(pile, names.world, () if is_heap else [i.thing for i in pile.items])

    def change(part: Area | Item) -> _Contents:
        tracks = (fact for fact in part.facts if fact.sort == "track" and fact.name not in hidden)
        facts = (fact for fact in tracks if fact.text and fact.text not in zeros)
        return facts, (shortened(pile) for pile in part.piles if pile.items)

    return _each(scene, change)


def alike_once(scene: Scene, title: str) -> Scene:
    """Players who all start with the same are drawn as one, under this title."""

    def held(area: Area) -> object:
        piles = ([(i.label, i.count) for i in pile.items] for pile in area.piles)
        return area.facts, [pile.name for pile in area.piles], list(piles)

    first, *others = scene.players
    if not others or any(held(other) != held(first) for other in others):
        return scene
    return attrs.evolve(scene, players=(attrs.evolve(first, title=title),))


def changes(before: Scene, after: Scene) -> Scene:
    """What is different afterwards. Both scenes are cropped alike."""
    parts: list[Area | Item] = [before.shared, *before.things, *before.players]
    earlier = {_identity(part): part for part in parts}

    def change(part: Area | Item) -> _Contents:
        was = earlier.get(_identity(part), Item(0, ""))
        facts = [fact for fact in part.facts if fact not in was.facts]
        piles = [
            pile for pile in part.piles if focus.essence(pile) not in map(focus.essence, was.piles)
        ]
        return [*facts, *_ended(was.facts, part.facts)], piles

    found = _each(after, change)
    boards = (_changed_board(*pair) for pair in zip(before.boards, after.boards, strict=True))
    players = (
        attrs.evolve(area, is_out=area.is_out and not was.is_out)
        for area, was in zip(found.players, before.players, strict=True)
    )
    loops = (
        Loop(loop.name, tuple(stop for stop in loop.stops if stop not in was.stops))
        for loop, was in zip(after.loops, before.loops, strict=True)
    )
    return attrs.evolve(
        found, boards=tuple(filter(None, boards)), loops=tuple(loops), players=tuple(players)
    )


def _identity(part: Area | Item) -> object:
    return part.title if isinstance(part, Area) else part.thing


def _ended(was: Sequence[Fact], now: Sequence[Fact]) -> Iterator[Fact]:
    """A scene leaves out what is none or no, but that it has become so is news."""
    names = {fact.name for fact in now}
    for fact in was:
        if fact.name not in names:
            text = "0" if fact.is_number else "none" if fact.text else "no"
            yield attrs.evolve(fact, text=text)


def _changed_board(before: Board, after: Board) -> Board | None:
    points = focus.points_of_note(before, after)
    if not points:
        return None
    return after if len(after.cells) <= _FEW_CELLS else focus.cropped(after, points)


def without_spaces(scene: Scene) -> Scene:
    """Where a token is drawn on a space, its player's box need not name the space again."""
    stops = [stop for loop in scene.loops for stop in loop.stops]

    def change(part: Area | Item) -> _Contents:
        here = {s.spot.label for s in stops if isinstance(part, Area) and part.seat in s.seats}
        return (fact for fact in part.facts if fact.text not in here), part.piles

    return _each(scene, change)
