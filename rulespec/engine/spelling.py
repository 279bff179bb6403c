"""Values by name: public values in, JSON-ready data out, and such data back in as a pattern.

A thing is its name. A card that the name alone does not single out is an object with its "place",
its "position" from 0 where that counts, and its name as "card", or null if it is unseen.
"""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from rulespec.english.facts import CardAt, Item, Public
from rulespec.english.play import PlayWords
from rulespec_compiler.core.expressions import NO_NUMBER
from rulespec_compiler.model import types

Json = Any


@attrs.frozen
class Wanted:
    """Any of some numbers or ids. A card goes by its face, 0 if unseen, and may be pinned down."""

    values: frozenset[int]
    place: int | None = None
    position: int | None = None

    def fits(self, item: Item) -> bool:
        if isinstance(item, int):
            return item in self.values
        return (
            item.face in self.values
            and self.place in (None, item.place)
            and self.position in (None, item.position)
        )


Pattern = Wanted | tuple[Wanted, ...]


def pattern_of(value: Public) -> Pattern:
    """The pattern for exactly this value."""

    def one(item: Item) -> Wanted:
        if isinstance(item, int):
            return Wanted(frozenset({item}))
        return Wanted(frozenset({item.face}), item.place, item.position)

    return one(value) if isinstance(value, int | CardAt) else tuple(map(one, value))


def _folded(name: str) -> str:
    return name.casefold().replace("_", " ").strip()


class Spelling:
    def __init__(self, words: PlayWords) -> None:
        self.words = words
        self.world = words.world

    @functools.cached_property
    def names(self) -> list[str]:
        """By id. Where several of one kind share a name, such as colours of a piece, it has the
        owner's before it."""
        things = self.world.things
        counts = Counter((thing.kind, thing.name) for thing in things if thing.face == thing.id)
        return [
            f"{things[thing.owner].name}.{thing.name}"
            if thing.owner and counts[thing.kind, thing.name] > 1
            else thing.name
            for thing in things
        ]

    def data(self, value: Public, type_: types.Type, precise: bool = False) -> Json:
        item = type_.item if isinstance(type_, types.Many) else type_
        if isinstance(value, CardAt):
            if value.face and not precise:
                return self.names[value.face]
            card = self.names[value.face] if value.face else None
            position = {} if value.position is None else {"position": value.position}
            return {"card": card, "place": self.names[value.place], **position}
        if not isinstance(value, int):
            return [self.data(one, item, precise) for one in value]
        if isinstance(item, types.Truth):
            return bool(value)
        if isinstance(item, types.Number):
            return None if value == NO_NUMBER else int(value)
        return self.names[value] if value else None

    def pattern(self, data: Json, type_: types.Type) -> Pattern | None:
        """None if the data names no value of the type. Labels and digits as text are names too."""
        if not isinstance(type_, types.Many):
            return self._wanted(data, type_)
        is_list = isinstance(data, Sequence) and not isinstance(data, str)
        items = [self._wanted(one, type_.item) for one in (data if is_list else [data])]
        return tuple(filter(None, items)) if all(items) else None

    def _wanted(self, data: Json, type_: types.Type) -> Wanted | None:
        match type_, data:
            case types.Truth(), bool() | "yes" | "no":
                return Wanted(frozenset({int(data in (True, "yes"))}))
            case _, bool():
                return None
            case types.Number(), None | int():
                return Wanted(frozenset({NO_NUMBER if data is None else data}))
            case types.Number(), str() if data.removeprefix("-").isdecimal() and len(data) < 21:
                return Wanted(frozenset({int(data)}))
            case types.Thing() | types.Place(), None:
                return Wanted(frozenset({0}))
            case types.Thing(ids) | types.Place(ids), str() | int():
                return self._named(str(data), ids)
            case types.Thing(), Mapping():
                card = self._wanted(data.get("card"), type_)
                place = self._named(str(data.get("place")), frozenset(self.world.family_of))
                position = data.get("position")
                if card and place and isinstance(position, int | None):
                    return Wanted(card.values, min(place.values), position)
        return None

    def _named(self, name: str, ids: frozenset[int]) -> Wanted | None:
        faces = [id_ for id_ in ids if self.names[id_] == name]
        folded = _folded(name)
        faces = faces or [
            id_
            for id_ in ids
            if folded in (_folded(self.names[id_]), _folded(self.words.label(id_)))
        ]
        return Wanted(frozenset(self.world.things[id_].face for id_ in faces)) if faces else None
