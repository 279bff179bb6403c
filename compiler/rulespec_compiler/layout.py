"""Layout: takes a program, gives every part of its state an address in one block of 64-bit words.

Both engines use the same block, bit for bit. Words that are not in use hold 0, so equal positions
have equal blocks. In Python a word of a card mask is unsigned and every other word is signed.
Within a family, and within a slot, addresses rise by a constant step.
"""

from __future__ import annotations

import struct
from collections.abc import Sequence

import attrs

from rulespec_compiler.core.expressions import Slot, Value
from rulespec_compiler.core.program import Conceal, Program
from rulespec_compiler.diagnostics import error
from rulespec_compiler.model import types
from rulespec_compiler.model.world import World

Memory = list[int]

WORD = 64
MOST_WORDS = 1_000_000
POINT = 0
"""Holds the block whose exit play is waiting at. That block's operations have been done."""
TICKS = 1
"""Counts passes of loops. It is set to 0 whenever play stops to ask a player."""


@attrs.frozen
class SlotLayout:
    """A value takes `width` words: one, or for a list its length and then room for its items."""

    start: int
    width: int
    is_list: bool
    index: dict[int, int] | None

    def address(self, key: int | None = None) -> int:
        if self.index is None or key is None:
            return self.start
        return self.start + self.index[key] * self.width

    @property
    def addresses(self) -> range:
        """The first word of each value, in the order of the keys."""
        count = 1 if self.index is None else len(self.index)
        return range(self.start, self.start + count * self.width, self.width)

    def read(self, memory: Sequence[int], key: int | None = None) -> Value:
        at = self.address(key)
        return tuple(memory[at + 1 : at + 1 + memory[at]]) if self.is_list else memory[at]

    def write(self, memory: Memory, value: Value, key: int | None = None) -> None:
        at = self.address(key)
        if isinstance(value, int):
            memory[at] = value
        else:
            assert len(value) < self.width, "a list is longer than its type allows"
            memory[at : at + self.width] = [
                len(value),
                *value,
                *[0] * (self.width - 1 - len(value)),
            ]


@attrs.frozen
class PlaceLayout:
    """The addresses of a place's parts. 0 stands for a part that it lacks.

    - `mask` has a bit for each card that lies here: bit `id - first card`, over several words.
    - An ordered place also has the mask of its `open` cards and a `row`: the number of cards, and
      then each from the bottom up, with 0 for an open slot.
    - `counts` gives the address for each sort of piece that the place takes.
    - `viewers` is the constant mask of the players who see the place: bit 0 is seat 0.
    """

    words: range
    viewers: int
    mask: int
    open: int
    row: int
    counts: dict[int, int]


@attrs.frozen(eq=False)
class Layout:
    """The addresses in a block of `size` words. A card mask takes `mask_words` of them.

    - `where` gives the address of the place of each card, and of each sort with just one piece.
    - `seen + card` holds the mask of the players who know the card where it lies, and
      `batch + card` the place where it was last mixed. Both are None if no place is hidden.
    - `shadow` is where a copy of all the words before it is kept during `at the same time`, or 0
      if the game has none. Its point of play is the block where the first player's part begins.
      At any other time it is all zeros.
    """

    world: World
    size: int
    mask_words: int
    slots: dict[Slot, SlotLayout]
    places: dict[int, PlaceLayout]
    where: dict[int, int]
    seen: int | None
    batch: int | None
    shadow: int

    @property
    def everyone(self) -> int:
        return (1 << self.world.players) - 1

    def initial(self) -> Memory:
        """The block before setup: everything lies in the box, and all have seen it."""
        world, memory = self.world, [0] * self.size
        for slot, laid in self.slots.items():
            for key in (None,) if slot.keys is None else slot.keys:
                laid.write(memory, slot.start, key)
        box = self.places[world.box]
        for index, card in enumerate(world.cards):
            memory[box.mask + index // WORD] |= 1 << index % WORD
            if box.row:
                memory[box.row] += 1
                memory[box.row + 1 + index] = card
            if self.seen is not None and self.batch is not None:
                memory[self.seen + card] = self.everyone
                memory[self.batch + card] = world.box
        for sort in world.sorts:
            memory[box.counts[sort]] = world.things[sort].count
        for address in self.where.values():
            memory[address] = world.box
        return memory

    def packing(self) -> struct.Struct:
        """Turns a block into the bytes that machine code works on, and back."""
        codes = ["q"] * self.size
        for place in self.places.values():
            for start in filter(None, (place.mask, place.open)):
                for copy in {0, self.shadow}:
                    codes[copy + start : copy + start + self.mask_words] = "Q" * self.mask_words
        return struct.Struct("=" + "".join(codes))


def viewers(world: World, place: int) -> int:
    """The mask of the players who see the cards in a place."""
    everyone = (1 << world.players) - 1
    owner = world.things[place].owner
    own = 1 << owner - 1 if owner in world.player_ids else 0
    visibility = world.family_of[place].visibility
    return {"public": everyone, "face down": 0, "owner": own, "others": everyone ^ own}[visibility]


def lay_out(program: Program) -> Layout:
    world = program.rules.world
    mask_words = -(-len(world.cards) // WORD)
    size = TICKS + 1

    def take(words: int) -> int:
        nonlocal size
        size += words
        return size - words

    slots = {}
    for slot in program.slots:
        is_list = isinstance(slot.type, types.Many)
        width = 1 + slot.type.most if isinstance(slot.type, types.Many) else 1
        index = None if slot.keys is None else {key: at for at, key in enumerate(slot.keys)}
        start = take(width * (1 if index is None else len(index)))
        slots[slot] = SlotLayout(start, width, is_list, index)

    places = {}
    for place, family in sorted(world.family_of.items()):
        takes_all = place in (world.box, world.out)
        cards = len(world.cards if takes_all else family.cards)
        first = size
        mask = take(mask_words) if cards else 0
        open_ = take(mask_words) if cards and family.ordered else 0
        row = take(1 + cards) if cards and family.ordered else 0
        counts = {sort: take(1) for sort in sorted(world.sorts if takes_all else family.sorts)}
        places[place] = PlaceLayout(
            range(first, size), viewers(world, place), mask, open_, row, counts
        )

    singles = [sort for sort in world.sorts if world.things[sort].count == 1]
    where = {thing: take(1) for thing in (*world.cards, *singles)}
    seen = batch = None
    if any(laid.mask and world.family_of[at].visibility != "public" for at, laid in places.items()):
        seen = take(len(world.cards)) - world.cards.start
        batch = take(len(world.cards)) - world.cards.start

    if size > MOST_WORDS:
        message = f"A position of this game takes more than {MOST_WORDS:,} numbers to hold."
        fix = "Give fewer things a place in order, or a list, of their own."
        raise error("too-large", program.rules.span, message, fix)
    operations = (step for number in program.blocks for step in program.block(number).operations)
    shadow = take(size) if any(isinstance(step, Conceal) for step in operations) else 0
    return Layout(world, size, mask_words, slots, places, where, seen, batch, shadow)
