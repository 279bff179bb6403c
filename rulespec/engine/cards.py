"""Cards in places: the core's questions about them and its operations on them, on a memory block.

This is the reference for who knows what. A card's `seen` grows with the viewers of each place that
it enters, and shrinks only when it is mixed with others. Cards that have been mixed, however long
ago, share a `batch`; a sample exchanges only cards of one batch.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence

import attrs

from rulespec.engine.dice import Dice
from rulespec_compiler.core.program import Program
from rulespec_compiler.layout import WORD, Layout, Memory


@attrs.frozen
class Spot:
    """A place's addresses, as in its layout, and whether someone cannot see into it."""

    mask: int = 0
    open: int = 0
    row: int = 0
    viewers: int = 0
    hidden: bool = False


class Table:
    """`seen + card`, `batch + card` and `where + card` are addresses.

    `faces` has an entry for each id, and a last one so that every card has a next.
    """

    def __init__(self, program: Program, layout: Layout) -> None:
        world = layout.world
        self.all_cards = cards = world.cards
        self.everyone = layout.everyone
        self.words = layout.mask_words
        self.has_secrets = layout.seen is not None
        self.seen = layout.seen or 0
        self.batch = layout.batch or 0
        self.where = layout.where[cards.start] - cards.start if cards else 0
        self.twins = program.twins
        self.faces = [*(thing.face for thing in world.things), 0]
        self.spots = [Spot()] * len(world.things)
        for place, laid in layout.places.items():
            hidden = self.has_secrets and laid.viewers != self.everyone
            self.spots[place] = Spot(laid.mask, laid.open, laid.row, laid.viewers, hidden)
        self.word = [(card - cards.start) // WORD for card in range(cards.stop)]
        self.bit = [1 << (card - cards.start) % WORD for card in range(cards.stop)]
        alike: dict[int, list[int]] = {}
        for card in cards:
            alike.setdefault(self.twins[card], []).append(card)
        self.copies = {card: group for group in alike.values() if len(group) > 1 for card in group}
        self._by_byte = [_by_byte(cards[at : at + 8]) for at in range(0, len(cards), 8)]
        self.ids = functools.lru_cache(maxsize=8192)(self._ids)

    # ---- Questions

    def _ids(self, mask: int) -> tuple[int, ...]:
        found: list[int] = []
        for table, byte in zip(self._by_byte, self._bytes(mask), strict=True):
            found += table[byte]
        return tuple(found)

    def _bytes(self, mask: int) -> bytes:
        return mask.to_bytes(len(self._by_byte), "little")

    def mask(self, memory: Memory, address: int) -> int:
        if self.words == 1:
            return memory[address]
        mask = memory[address] | memory[address + 1] << WORD
        for word in range(2, self.words):
            mask |= memory[address + word] << word * WORD
        return mask

    def members(self, memory: Memory, place: int) -> tuple[int, ...]:
        """The cards in a place, by id."""
        address = self.spots[place].mask
        return self.ids(self.mask(memory, address)) if address else ()

    def row(self, memory: Memory, place: int) -> list[int]:
        """The slots of an ordered place from the bottom up, with 0 for an open one."""
        row = self.spots[place].row
        return memory[row + 1 : row + 1 + memory[row]]

    def open_cards(self, memory: Memory, place: int) -> tuple[int, ...]:
        # Not cached: a pile's open cards are hardly ever the same twice.
        return self._ids(self.mask(memory, self.spots[place].open))

    def is_open(self, memory: Memory, card: int) -> bool:
        address = self.spots[memory[self.where + card]].open
        return bool(address and memory[address + self.word[card]] & self.bit[card])

    def cards(self, memory: Memory, place: int) -> Sequence[int]:
        if not self.spots[place].row:
            return self.members(memory, place)
        row = self.row(memory, place)
        if 0 not in row:
            return row
        left = iter(self.open_cards(memory, place))
        return [card or next(left) for card in row]

    def count(self, memory: Memory, place: int) -> int:
        address = self.spots[place].mask
        return self.mask(memory, address).bit_count() if address else 0

    def card_at(self, memory: Memory, place: int, index: int) -> int:
        row = self.spots[place].row
        return (row and memory[row + 1 + index]) or self.cards(memory, place)[index]

    def end(self, memory: Memory, place: int, last: bool) -> int:
        row = self.spots[place].row
        if row and memory[row] and (card := memory[row + (memory[row] if last else 1)]):
            return card
        cards = self.cards(memory, place)
        return cards[-last] if cards else 0

    def position(self, memory: Memory, card: int) -> int:
        return self.cards(memory, memory[self.where + card]).index(card)

    def seen_by(self, memory: Memory, card: int) -> int:
        return memory[self.seen + card] if self.has_secrets else self.everyone

    def distinct(self, memory: Memory, cards: Sequence[int], player: int) -> Sequence[int]:
        known = cards
        if self.has_secrets:
            seen, bit = self.seen, 1 << player - 1
            known = [card for card in cards if memory[seen + card] & bit]
        if len(known) == len(cards) and not self.copies:
            return known
        listed: dict[tuple[int, int], int] = {}
        for card in known:
            place = memory[self.where + card]
            spot = self.spots[place]
            listed.setdefault((card if spot.row and spot.hidden else self.twins[card], place), card)
        unseen: dict[tuple[int, int], int] = {}
        for card in cards if len(known) < len(cards) else ():
            if not memory[self.seen + card] & 1 << player - 1:
                place = memory[self.where + card]
                position = self.position(memory, card) if self.spots[place].row else 0
                unseen.setdefault((place, position), card)
        return [*listed.values(), *(unseen[key] for key in sorted(unseen))]

    # ---- Operations

    def move(
        self, memory: Memory, cards: Iterable[int], place: int, underneath: bool, secretly: bool
    ) -> None:
        spots, where, words, bits = self.spots, self.where, self.word, self.bit
        to = spots[place]
        for card in cards:
            origin = memory[where + card]
            source = spots[origin]
            word, bit = words[card], bits[card]
            if row := source.row:
                top = row + memory[row]
                if not memory[top] and memory[source.open + word] & bit:
                    memory[source.open + word] ^= bit
                elif memory[top] != card:
                    self._close_gap(memory, source, card, top)
                memory[top] = 0
                memory[row] -= 1
            elif source.hidden and (secretly or self.copies):
                self._leave(memory, card, origin, place, secretly)
            memory[source.mask + word] ^= bit
            memory[to.mask + word] |= bit
            memory[where + card] = place
            if row := to.row:
                length = memory[row] = memory[row] + 1
                if underneath:
                    memory[row + 1 : row + 1 + length] = card, *memory[row + 1 : row + length]
                else:
                    memory[row + length] = card
            if self.has_secrets:
                memory[self.seen + card] |= to.viewers

    def _close_gap(self, memory: Memory, source: Spot, card: int, top: int) -> None:
        word, bit = source.open + self.word[card], self.bit[card]
        if memory[word] & bit:
            memory[word] ^= bit
            at = top
            while memory[at]:
                at -= 1
        else:
            at = memory.index(card, source.row + 1)
        memory[at:top] = memory[at + 1 : top + 1]

    def _leave(self, memory: Memory, card: int, origin: int, place: int, secretly: bool) -> None:
        """What onlookers know when a card leaves a hidden place that has no order."""
        seen, batch = self.seen, self.batch
        # They cannot tell copies apart, so the one that left is the one that they knew of.
        for twin in self.copies.get(card, ()):
            knowers = memory[seen + twin] & ~memory[seen + card]
            if knowers and memory[self.where + twin] == origin:
                memory[seen + twin] ^= knowers
                memory[seen + card] |= knowers
                memory[batch + twin], memory[batch + card] = (
                    memory[batch + card],
                    memory[batch + twin],
                )
        watchers = self.spots[origin].viewers | self.spots[place].viewers
        if secretly and watchers != self.everyone:
            self._mix(memory, origin, watchers)

    def _mix(self, memory: Memory, place: int, watchers: int) -> None:
        """All but the watchers lose track of which card in a place is which."""
        seen, batch, everyone = self.seen, self.batch, self.everyone
        merged = set()
        for card in self.members(memory, place):
            if memory[seen + card] != everyone:
                merged.add(memory[batch + card])
            memory[seen + card] &= watchers
            memory[batch + card] = place
        merged.discard(place)
        for card in self.all_cards if merged else ():
            if memory[batch + card] in merged:
                memory[batch + card] = place

    def swap(self, memory: Memory, one: int, other: int) -> None:
        here, there = memory[self.where + one], memory[self.where + other]
        trips = ((one, other, here, there), (other, one, there, here))
        slots = []
        for card, replacement, origin, place in trips:
            source = self.spots[origin]
            if source.row:
                slots.append((memory.index(card, source.row + 1), replacement))
            elif source.hidden and here != there:
                self._leave(memory, card, origin, place, True)
        for at, replacement in slots:
            memory[at] = replacement
        for card, _, origin, place in trips if here != there else ():
            memory[self.spots[origin].mask + self.word[card]] ^= self.bit[card]
            memory[self.spots[place].mask + self.word[card]] |= self.bit[card]
            memory[self.where + card] = place
            if self.has_secrets:
                memory[self.seen + card] |= self.spots[place].viewers

    def shuffle(self, memory: Memory, place: int) -> None:
        spot = self.spots[place]
        if spot.hidden:
            self._mix(memory, place, spot.viewers)
        if row := spot.row:
            memory[row + 1 : row + 1 + memory[row]] = [0] * memory[row]
            memory[spot.open : spot.open + self.words] = memory[spot.mask : spot.mask + self.words]

    def reveal(self, memory: Memory, cards: Iterable[int], audience: Iterable[int]) -> None:
        if self.has_secrets:
            players = mask_of(audience)
            for card in cards:
                memory[self.seen + card] |= players

    def draw(self, memory: Memory, place: int, index: int, dice: Dice) -> None:
        spot = self.spots[place]
        mask = memory[spot.open] if self.words == 1 else self.mask(memory, spot.open)
        left = dice.below(mask.bit_count())
        for table, byte in zip(self._by_byte, self._bytes(mask), strict=True):
            cards = table[byte]
            if left < len(cards):
                return self.fix(memory, place, index, cards[left])
            left -= len(cards)

    def fix(self, memory: Memory, place: int, index: int, card: int) -> None:
        """Settles which of a pile's open cards lies in an open slot."""
        spot = self.spots[place]
        memory[spot.row + 1 + index] = card
        memory[spot.open + self.word[card]] ^= self.bit[card]


def mask_of(players: Iterable[int]) -> int:
    return sum(1 << player - 1 for player in set(players))


def _by_byte(cards: range) -> list[tuple[int, ...]]:
    """For each value of one byte of a mask, the cards that it stands for."""
    table: list[tuple[int, ...]] = [()]
    for card in cards:
        table += [(*lower, card) for lower in table]
    return table
