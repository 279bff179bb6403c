"""The observer of the logging build: what the program does goes in, who learns what comes out.

An entry gives each reader a fact of their own, which holds nothing that they may not know. Readers
are masks of players: one bit for a seat, and all of them for a spectator.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import attrs

from rulespec.engine.cards import mask_of
from rulespec.engine.interpreter import Evaluator
from rulespec.engine.machine import Raw
from rulespec.engine.moves import Form, Menu, Move
from rulespec.engine.provenance import items_of
from rulespec.engine.sight import is_concealed
from rulespec.english import facts
from rulespec.english.facts import CardAt, Fact, Item, Public
from rulespec_compiler.core.expressions import Expr, Slot, Value
from rulespec_compiler.core.program import Enter, Tell
from rulespec_compiler.layout import Memory
from rulespec_compiler.model import types


@attrs.frozen
class Entry:
    """`actor` is the player in whose part of `at the same time` it happened, or 0."""

    actor: int
    tell: Callable[[int], Fact]


@attrs.define
class Glimpse:
    """A card where it lay, and who can tell which it was."""

    face: int
    place: int
    position: int | None
    knowers: int

    def told(self, reader: int) -> CardAt:
        return CardAt(
            self.face if self.knowers & reader == reader else 0, self.place, self.position
        )


def _in_order(glimpses: Iterable[Glimpse], reader: int) -> tuple[CardAt, ...]:
    """Sorted by what the reader knows, since the true order would hint at the unseen ones."""
    cards = (glimpse.told(reader) for glimpse in glimpses)
    return tuple(sorted(cards, key=lambda card: (card.place, card.position or 0, card.face)))


class Journal:
    def __init__(self, evaluator: Evaluator) -> None:
        self.entries: list[Entry] = []
        self._evaluator = evaluator
        self._layout = evaluator.layout
        self._table = evaluator.table
        self._chosen: list[tuple[int, Glimpse]] = []
        self._changed: tuple[Slot, int | None] | None = None
        self._triggers: set[Slot] = set()

    def _add(self, memory: Memory, tell: Callable[[int], Fact]) -> None:
        slot, actor = self._evaluator.program.actor, 0
        if slot and is_concealed(self._layout, memory):
            actor = memory[self._layout.slots[slot].start]
        self.entries.append(Entry(actor, tell))
        self._changed = None

    def publish(self, memory: Memory, fact: Fact) -> None:
        self._add(memory, lambda _: fact)

    def _glimpse(self, memory: Memory, card: int) -> Glimpse:
        """Knowing that a card is in a hand is not knowing that it is the one being pointed at."""
        table = self._table
        place, knowers = memory[table.where + card], table.seen_by(memory, card)
        spot, face = table.spots[place], self._layout.world.things[card].face
        if not spot.row:
            return Glimpse(face, place, None, knowers & spot.viewers if spot.hidden else knowers)
        is_open = table.is_open(memory, card)
        return Glimpse(face, place, None if is_open else table.position(memory, card), knowers)

    def _follow(self, memory: Memory, card: int, glimpse: Glimpse) -> None:
        """After an event: whoever knows the card now knows what was moved, and what was chosen."""
        knowers = self._table.seen_by(memory, card)
        glimpse.knowers |= knowers
        for chosen, earlier in self._chosen:
            if chosen == card:
                earlier.knowers |= knowers
        self._chosen = [entry for entry in self._chosen if entry[0] != card]

    def _value(
        self, value: Value, type_: types.Type, glimpse: Callable[[int], Glimpse]
    ) -> Callable[[int], Public]:
        cards = self._table.all_cards if items_of(type_) else ()
        items = [value] if isinstance(value, int) else value
        plain = tuple(item for item in items if item not in cards)
        glimpses = [glimpse(item) for item in items if item in cards]

        def told(reader: int) -> Public:
            listed: tuple[Item, ...] = (*plain, *_in_order(glimpses, reader))
            return listed[0] if isinstance(value, int) else listed

        return told

    # ---- Steps

    def decide(self, memory: Memory, menu: Menu, raw: Raw, move: Move, player: int) -> None:
        table, option = self._table, menu.options[raw[0]]

        def glimpse(card: int) -> Glimpse:
            found = self._glimpse(memory, card)
            is_seen = table.seen_by(memory, card) & 1 << player - 1
            found.knowers |= is_seen
            if is_seen or found.position is not None:
                self._chosen.append((card, found))
            else:
                # It only stands for the card that chance is about to pick.
                found.knowers = 0
                if table.spots[found.place].row:
                    found.position = table.position(memory, card)
            return found

        def is_guess(card: int) -> bool:
            return card in table.all_cards and not table.seen_by(memory, card) & 1 << player - 1

        secret = {
            at - 1: self._value(raw[at], move.form.types[at - 1], glimpse)
            for at in menu.located[raw[0]]
            if at in menu.pointed[raw[0]] or not is_guess(raw[at])
        }
        ordinal = 0 if secret else move.ordinal

        def tell(reader: int) -> Fact:
            values = (secret[at](reader) if at in secret else v for at, v in enumerate(move.key))
            return facts.Decided(player, option, tuple(values), ordinal)

        self._add(memory, tell)

    def chance(self, memory: Memory, form: Form, outcome: Sequence[int]) -> None:
        self._chosen = []
        values = tuple(
            (item, type_)
            for item, type_ in zip(outcome, form.types, strict=True)
            if not (items_of(type_) and item in self._table.all_cards)
        )
        if values:
            self.publish(memory, facts.Rolled(form.action, values))

    # ---- Operations

    def move(
        self, memory: Memory, cards: Iterable[int], place: int, underneath: bool, secretly: bool
    ) -> None:
        glimpses = {card: self._glimpse(memory, card) for card in cards}
        self._table.move(memory, glimpses, place, underneath, secretly)
        by_source: dict[int, list[Glimpse]] = {}
        for card, glimpse in glimpses.items():
            self._follow(memory, card, glimpse)
            by_source.setdefault(glimpse.place, []).append(glimpse)
        # Those that were there already come last, where a shuffle makes their line needless.
        for source in sorted(by_source, key=lambda source: (source == place, source)):
            if source != place or self._table.spots[place].row:
                self._add(memory, self._moved(source, place, underneath, by_source[source]))

    def _moved(
        self, source: int, place: int, underneath: bool, glimpses: list[Glimpse]
    ) -> Callable[[int], Fact]:
        keeps_order = bool(self._table.spots[place].row)

        def tell(reader: int) -> Fact:
            cards = tuple(glimpse.told(reader) for glimpse in glimpses)
            if not (keeps_order and all(card.face for card in cards)):
                cards = _in_order(glimpses, reader)
            return facts.CardsMoved(source, place, underneath, cards)

        return tell

    def swap(self, memory: Memory, one: int, other: int) -> None:
        first, second = self._glimpse(memory, one), self._glimpse(memory, other)
        self._table.swap(memory, one, other)
        self._follow(memory, one, first)
        self._follow(memory, other, second)
        self._add(memory, lambda reader: facts.Swapped(first.told(reader), second.told(reader)))

    def shuffle(self, memory: Memory, place: int) -> None:
        self._table.shuffle(memory, place)
        self._chosen = [entry for entry in self._chosen if entry[1].place != place]
        self.publish(memory, facts.Shuffled(place))

    def reveal(self, memory: Memory, cards: Sequence[int], audience: Sequence[int]) -> None:
        self._table.reveal(memory, cards, audience)
        told, players = mask_of(audience), tuple(sorted(audience))
        if not cards and players:
            self.publish(memory, facts.Revealed(0, players, ()))
        by_place: dict[int, list[Glimpse]] = {}
        for card in cards:
            glimpse = self._glimpse(memory, card)
            glimpse.knowers |= told
            by_place.setdefault(glimpse.place, []).append(glimpse)
            for chosen, earlier in self._chosen:
                if chosen == card:
                    earlier.knowers |= told
        for place, glimpses in sorted(by_place.items()):

            def tell(reader: int, place: int = place, shown: list[Glimpse] = glimpses) -> Fact:
                return facts.Revealed(place, players, _in_order(shown, reader))

            self._add(memory, tell)

    def tell(
        self,
        memory: Memory,
        operation: Tell,
        value: Value,
        audience: Sequence[int],
        about: tuple[Value, ...],
    ) -> None:
        told, players = mask_of(audience), tuple(sorted(audience))
        provenance = self._evaluator.provenance

        def subject(local: Value, expr: Expr) -> Callable[[int], Public | None]:
            if provenance.is_located(expr):
                return self._value(local, expr.type, lambda card: self._glimpse(memory, card))
            public = None if provenance.is_derived(expr) else local
            return lambda _: public

        subjects = [
            subject(local, expr) for local, (_, expr) in zip(about, operation.locals, strict=True)
        ]

        def tell(reader: int) -> Fact:
            answer = value if told & reader == reader else None
            return facts.Told(operation, players, answer, tuple(one(reader) for one in subjects))

        self._add(memory, tell)

    def pieces(self, memory: Memory, sort: int, count: int, source: int, place: int) -> None:
        if source != place:
            self.publish(memory, facts.PiecesMoved(source, place, ((sort, count),)))

    def store(self, memory: Memory, slot: Slot, key: int | None, value: Any) -> None:
        """Is called before the value is stored."""
        new = int(value) if isinstance(value, int) else tuple(value)
        if new == self._layout.slots[slot].read(memory, key):
            return
        if key and slot is self._evaluator.program.eliminated:
            self.publish(memory, facts.Eliminated(key))
        elif slot.track and not slot.track.is_counter:
            is_set_off = any(self._layout.slots[link].read(memory, None) for link in self._triggers)
            if is_set_off and self._changed == (slot, key):
                self.publish(memory, facts.SetOff())
            self.publish(memory, facts.Changed(slot, key, new))
            self._changed, self._triggers = (slot, key), set()

    def trigger(self, memory: Memory, link: Slot) -> None:
        """A trigger starts. It is running for as long as its `link` is set."""
        self._triggers.add(link)

    def enter(self, memory: Memory, operation: Enter, value: int | None) -> None:
        if value == 0:
            return
        if operation.what == "case":
            slot = self._evaluator.provenance.subjects.get(operation)
            value = memory[self._layout.slots[slot].start] if slot else None
        self.publish(memory, facts.Entered(operation, value))

    def conceal(self, memory: Memory, opens: bool) -> None:
        self.entries.append(Entry(0, lambda _: facts.Together(opens)))
