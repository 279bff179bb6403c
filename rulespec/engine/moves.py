"""Moves as players know them: a machine's raw moves in, values that keep every secret out.

A `Move` never holds an unseen card's id or a copy's number, so it applies to any state that looks
the same to its player. Two moves of one decision never read alike.
"""

from __future__ import annotations

import functools
import operator
from collections import Counter
from collections.abc import Callable
from typing import Any

import attrs

from rulespec.engine.cards import Table
from rulespec.engine.machine import Raw, options_of
from rulespec.engine.provenance import Provenance, items_of, may_be_unseen
from rulespec.engine.spelling import Json, Spelling
from rulespec.english import grammar
from rulespec.english.facts import CardAt, Item, Public
from rulespec_compiler.core import expressions as core
from rulespec_compiler.core.program import Decision, Option
from rulespec_compiler.layout import Memory
from rulespec_compiler.model import types

MOST_KEPT = 20_000
"""How many moves of one decision are kept for use again."""


class IllegalMove(ValueError):
    """The move cannot be made now. `reason` is the line of the rules that stops it, if one does."""

    def __init__(self, message: str, reason: core.Reason | None = None) -> None:
        super().__init__(message)
        self.reason = reason


@attrs.frozen(eq=False)
class Form:
    """What the moves of one option, or the outcomes of one chance event, have in common."""

    spelling: Spelling
    action: str
    names: tuple[str, ...]
    types: tuple[types.Type, ...]
    option: Option | None


@attrs.frozen(slots=False, cache_hash=True, repr=False)
class Move:
    """A player's move, or an outcome of chance. `ordinal` tells apart moves that are alike."""

    action: str
    key: tuple[Public, ...]
    ordinal: int
    form: Form = attrs.field(eq=False)
    precise: bool = attrs.field(eq=False, default=False)

    @property
    def values(self) -> dict[str, Json]:
        form = self.form
        data = [
            form.spelling.data(value, type_, self.precise)
            for value, type_ in zip(self.key, form.types, strict=True)
        ]
        if len(form.names) != len(data):
            return {form.names[0]: data}
        return dict(zip(form.names, data, strict=True))

    @functools.cached_property
    def _text(self) -> str:
        form, words = self.form, self.form.spelling.words
        if form.option:
            text = words.move(form.option, self.key, None, self.precise, self.ordinal)
        else:
            values = (
                words.value(value, type_, None, self.precise)
                for value, type_ in zip(self.key, form.types, strict=True)
            )
            text = words.phrase("move", title=grammar.words(self.action), values=", ".join(values))
        return grammar.capital(text)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<Move {self._text}>"


def point_to(table: Table, memory: Memory, card: int, knower: int) -> Item:
    """A card as told to the players in the mask `knower`. With none, no card is unseen."""
    place, faces = memory[table.where + card], table.faces
    spot = table.spots[place]
    if table.seen_by(memory, card) & knower != knower:
        return CardAt(0, place, table.position(memory, card) if spot.row else None)
    face = faces[card]
    if face == card and faces[card + 1] != face and card not in table.copies:
        return card
    if spot.row and spot.hidden and (knower or not table.is_open(memory, card)):
        return CardAt(face, place, table.position(memory, card))
    if card in table.copies:
        return CardAt(face, place)
    if spot.row and knower:
        return CardAt(face, place, table.position(memory, card))
    alike = [
        other
        for other in table.members(memory, place)
        if faces[other] == face and table.seen_by(memory, other) & knower == knower
    ]
    return CardAt(face, place, alike.index(card))


class Menu:
    """Turns the raw moves of one decision into public ones.

    For each option, `located` has where in a raw move its located cards are, and `pointed` those
    of them that the chooser may not have seen, or must tell from their copies.
    """

    def __init__(
        self, decision: Decision, table: Table, spelling: Spelling, provenance: Provenance
    ) -> None:
        self.table = table
        self.options = options = options_of(decision)
        self.forms = [self._form(option, spelling) for option in options]
        held = [items_of(type_) for form in self.forms for type_ in form.types]
        self._has_copies = any(map(spelling.world.has_copies, held))
        self._may_clash = self._has_copies or len({one.name for one in options}) < len(options)
        matters = table.has_secrets or self._has_copies
        self.located = [
            [
                at
                for at, shown in enumerate(option.shown, 1)
                if matters and provenance.is_located(shown.value, option)
            ]
            for option in options
        ]
        self.pointed = [
            [at for at in located if may_be_unseen(option, option.shown[at - 1].value)]
            for option, located in zip(options, self.located, strict=True)
        ]
        self._secrets = [
            (index, at, isinstance(self.forms[index].types[at - 1], types.Many))
            for index, positions in enumerate(self.pointed)
            for at in positions
            if table.has_secrets
        ]
        self._kept: dict[tuple[Any, ...], Move] = {}

    @staticmethod
    def _form(option: Option, spelling: Spelling) -> Form:
        names: list[str] = []
        for shown in option.shown:
            name = shown.variable.name
            names.append(f"{name}_{len(names) + 1}" if name in names else name)
        held = tuple(shown.value.type for shown in option.shown)
        return Form(spelling, option.name, tuple(names), held, option)

    def public(self, memory: Memory, raw: Raw, knower: int) -> tuple[Public, ...]:
        values: list[Public] = []
        for at, type_ in enumerate(self.forms[raw[0]].types, 1):
            value = raw[at]
            if at in self.pointed[raw[0]]:
                value = self._pointed(memory, value, knower)
            elif items_of(type_):
                face = self.table.faces.__getitem__
                value = face(value) if isinstance(value, int) else tuple(map(face, value))
            values.append(value)
        return tuple(values)

    def item(self, memory: Memory, thing: int, knower: int) -> Item:
        if thing not in self.table.all_cards:
            return thing
        return point_to(self.table, memory, thing, knower)

    def _pointed(self, memory: Memory, value: core.Value, knower: int) -> Public:
        if isinstance(value, int):
            return self.item(memory, value, knower)
        items = [self.item(memory, thing, knower) for thing in value]
        # The order of ids would tell where an unseen card stands among the seen ones.
        unseen = sorted(item for item in items if isinstance(item, CardAt) and not item.face)
        return (*(item for item in items if item not in unseen), *unseen)

    def listed(self, memory: Memory, raws: list[Raw], player: int) -> list[Move]:
        """The moves, in the order of the raw ones."""
        keys, kept, knower = raws, self._kept, 1 << player - 1
        if self._has_copies or (self._secrets and not self._all_seen(memory, raws, knower)):
            keys = [(raw[0], *self.public(memory, raw, knower)) for raw in raws]
        try:
            moves = list(map(kept.__getitem__, keys))
        except KeyError:
            if len(kept) > MOST_KEPT:
                kept.clear()
            moves = [kept.get(key) or self._keep(key) for key in keys]
        return told_apart(moves) if self._may_clash else moves

    def _keep(self, key: tuple[Any, ...]) -> Move:
        form = self.forms[key[0]]
        move = self._kept[key] = Move(form.action, key[1:], 0, form)
        return move

    def _all_seen(self, memory: Memory, raws: list[Raw], knower: int) -> bool:
        seen, cards = self.table.seen, self.table.all_cards
        for index, at, is_list in self._secrets:
            own = raws if len(self.options) == 1 else [raw for raw in raws if raw[0] == index]
            values = set(map(operator.itemgetter(at), own))
            for card in set().union(*values) if is_list else values:
                if card in cards and not memory[seen + card] & knower:
                    return False
        return True

    def one(self, memory: Memory, raw: Raw, player: int, offered: Callable[[], list[Raw]]) -> Move:
        """A single move, as it reads beside those that are offered."""
        if not self._may_clash:
            return self.listed(memory, [raw], player)[0]
        raws = offered()
        raws += [] if raw in raws else [raw]
        return self.listed(memory, raws, player)[raws.index(raw)]


def told_apart(moves: list[Move]) -> list[Move]:
    """The moves, with those that read alike made precise, and if need be numbered."""
    counts = Counter(map(str, moves))
    if len(counts) == len(moves):
        return moves
    earlier: Counter[str] = Counter()
    told = []
    for move in moves:
        if counts[str(move)] > 1:
            precise = attrs.evolve(move, precise=True)
            move = attrs.evolve(precise, ordinal=earlier[str(precise)])
            earlier[str(precise)] += 1
        told.append(move)
    return told
