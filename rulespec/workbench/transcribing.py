"""Writes a position down: a state in, the text of an example whose `given` lines rebuild it out.

It says only what the seat sees, unless secrets are asked for. The rest comes from the seeded setup
that every example starts with. An example cannot say where in a turn play stands.
"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence

from rulespec.book.playing import after_setup
from rulespec.engine import State
from rulespec.game import Game
from rulespec_compiler.diagnostics import UsageError
from rulespec_compiler.model import types
from rulespec_compiler.model.world import Thing

_WIDTH = 100


def transcribe(game: Game, state: State, seat: int | None, title: str, secrets: bool) -> str:
    if not title.strip() or re.search('["“”{}\\\\]', title) or not title.isprintable():
        raise UsageError("Give the example a title, without quotation marks or braces.")
    facts = [f"players is {game.players}"]
    facts += [f"{name} is {value}" for name, value in game.settings.items()]
    facts += [] if state.player is None else [f"you is player_{state.player + 1}"]
    writer = _Writer(state, seat, secrets)
    lines = [f'example "{title.strip()}":']
    for fact in (*facts, *writer.places(), *writer.tracks()):
        if len(lines) > 1 and len(lines[-1]) + len(fact) + 5 <= _WIDTH and "[" not in fact:
            lines[-1] += f" and {fact}"
        else:
            head, bracket, rest = f"  given {fact}".partition("[")
            # A line may only be broken inside brackets.
            lines += textwrap.wrap(
                head.replace(" ", "\0") + bracket + rest, _WIDTH, subsequent_indent="    ",
                break_long_words=False,
            )  # fmt: skip
    lines.append("  # Add `play` and `expect` lines to say what should come of it.")
    return "\n".join(lines).replace("\0", " ") + "\n"


class _Writer:
    def __init__(self, state: State, seat: int | None, secrets: bool) -> None:
        self.state, self.secrets = state, secrets
        self.sight = state.sight(seat)
        self.world = state.engine.rules.world
        self._start = after_setup(state.engine).sight(None)
        self.kinds_named: dict[str, set[object]] = {}
        for thing in self.world.things[1:]:
            self.kinds_named.setdefault(thing.name, set()).add(thing.kind or thing.id)

    def name(self, id_: int) -> str:
        thing = self.world.things[id_]
        if not id_ or thing.kind is None:
            return self.place(id_) if id_ else "none"
        for grid in self.world.grids:
            is_only = len(self.world.grids) == 1
            if thing.kind in (grid.cells, grid.edges):
                kind = thing.kind.name if is_only or thing.kind is grid.edges else grid.name
                parts = [*map(str, thing.parts[:2]), *map(self.bare, thing.parts[2:])]
                return f"{kind}({', '.join(parts)})"
        if id_ in self.world.sorts and thing.owner:
            return f"{self.name(thing.owner)}.{thing.kind.variable}"
        is_shared = len(self.kinds_named[thing.name]) > 1
        return f"{thing.kind.name}.{thing.name}" if is_shared else thing.name

    def bare(self, id_: int) -> str:
        return self.world.things[id_].name

    def place(self, id_: int) -> str:
        family, owner = self.world.family_of[id_], self.world.things[id_].owner
        if any(family is grid.family for grid in self.world.grids):
            return self.name(next(cell for cell, place in family.places.items() if place == id_))
        return f"{self.name(owner)}.{family.name}" if owner else family.name

    def is_nameable(self, thing: Thing) -> bool:
        """Copies of a card share one name, so an example cannot tell what lies on which."""
        return thing.face == thing.id

    def places(self) -> Iterator[str]:
        """Owned places come first, since pieces are taken for them from the shared ones."""
        world, table = self.world, self.state.engine.evaluator.table
        on_grids = [grid.family for grid in world.grids]
        for place in sorted(world.family_of, key=lambda place: not world.things[place].owner):
            family, owner = world.family_of[place], world.things[place].owner
            if place in (world.box, world.out) or not self.is_nameable(world.things[owner]):
                continue
            cards: Sequence[int] = self.sight.cards(place)
            if self.secrets:
                cards = [world.things[card].face for card in table.cards(self.state.memory, place)]
            pieces, written = self.sight.pieces(place), self.place(place)
            if not all(cards):
                continue
            if not (cards or pieces):
                is_usual = owner > world.players and family not in on_grids and not self.was(place)
                yield from [] if is_usual else [f"{written} is empty"]
            elif family in on_grids:
                yield f"{self.name(next(iter((*cards, *pieces))))} is in {written}"
            elif cards:
                yield f"{written} is [{', '.join(map(self.name, cards))}]"
            elif len(family.sorts) == 1:
                yield f"{written} is {sum(pieces.values())}"
            else:
                amounts = (f"{count} of {self.name(sort)}" for sort, count in pieces.items())
                yield f"{written} is [{', '.join(amounts)}]"

    def was(self, place: int) -> bool:
        """Whether the setup may have put something there."""
        return bool(self._start.cards(place) or self._start.pieces(place))

    def tracks(self) -> Iterator[str]:
        usual = {(track, key): value for track, key, _, value in self._start.tracks()}
        for track, key, type_, value in self.sight.tracks():
            is_unset = (
                isinstance(value, int) and value < -types.LARGEST and not types.is_optional(type_)
            )
            if is_unset or (key and key > self.world.players and usual[track, key] == value):
                continue
            subject = track.subject.type if track.subject else None
            if subject is None:
                written = track.name
            elif (
                isinstance(subject, types.Thing)
                and key
                and self.is_nameable(self.world.things[key])
            ):
                written = f"{self.name(key)}.{track.name}"
            else:
                continue
            if isinstance(type_, types.Truth):
                yield written if value else f"not {written}"
            elif value or not isinstance(type_, types.Thing | types.Place) or type_.optional:
                yield f"{written} is {self.value(value, type_)}"

    def value(self, value: int | Sequence[int], type_: types.Type) -> str:
        if not isinstance(value, int):
            assert isinstance(type_, types.Many)
            return (
                f"[{', '.join(self.value(one, type_.item) for one in value)}]" if value else "empty"
            )
        if isinstance(type_, types.Truth):
            return "yes" if value else "no"
        if isinstance(type_, types.Number):
            return "none" if value < -types.LARGEST else str(value)
        return self.name(value)
