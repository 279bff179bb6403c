"""Places in machine code: their cards as masks, their counts of pieces, and boards.

A `Board` is a grid of pieces. After the layout's block it keeps a mask of its cells for each sort,
which every move of a piece keeps true.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import attrs

from rulespec.native import sequences
from rulespec.native.frame import Frame
from rulespec.native.ir import Operand
from rulespec.native.sequences import MOST_BITS, Mask, union
from rulespec_compiler.core import expressions as core
from rulespec_compiler.core.program import MovePieces
from rulespec_compiler.layout import WORD, Layout, Memory, PlaceLayout
from rulespec_compiler.model import expressions as model
from rulespec_compiler.model import types
from rulespec_compiler.optimise.facts import hull, values_of

if TYPE_CHECKING:
    from rulespec.native.expressions import Writer

MOST_SORTS = 16


def _laid(w: Writer, place: core.Expr) -> dict[int, PlaceLayout]:
    return {at: w.layout.places[at] for at in values_of(place) if at in w.layout.places}


# ---- Cards


def _cards(w: Writer, place: core.Expr) -> frozenset[int]:
    world, ids = w.layout.world, _laid(w, place)
    return frozenset(world.cards) if {world.box, world.out} & {*ids} else world.cards_in(ids)


def most_cards(w: Writer, place: core.Expr) -> int:
    return len(_cards(w, place))


def window(w: Writer, place: core.Expr, any_order: bool) -> range | None:
    if not any_order and any(laid.row for laid in _laid(w, place).values()):
        return None
    return union(hull(sorted(_cards(w, place))))


def mask(w: Writer, place: core.Expr, wanted: range) -> Mask:
    """The cards of a place that lie in a window."""
    b, first = w.b, w.layout.world.cards.start
    addresses = {at: laid.mask for at, laid in _laid(w, place).items()}
    address = w.through(addresses, w.number(place), values_of(place))
    held = hull(sorted(_cards(w, place)))
    shared = range(max(held.start, wanted.start), min(held.stop, wanted.stop))
    if not shared or address == 0:
        return Mask(0, wanted)
    low, high = (shared[0] - first) // WORD, (shared[-1] - first) // WORD
    read = range(first + low * WORD, min(first + (high + 1) * WORD, held.stop))
    type_ = Mask(0, read).type
    value: Operand = b.load(w.m, b.add(address, low), type_)
    if not all(addresses.get(at) for at in values_of(place)):
        value = b.select(b.compare("ne", address, 0), value, 0, type_)
    return Mask(value, read).within(b, wanted)


def are_distinct(w: Writer, expr: core.Distinct) -> bool:
    """Whether the player can always tell all these cards apart, so that the list stays as it is."""
    held, twins = expr.cards.type, w.unit.program.twins
    assert isinstance(held, types.Many)
    ids = held.item.ids if isinstance(held.item, types.Thing) else frozenset()
    if len({twins[card] for card in ids}) < len(ids):
        return False
    source = expr.cards
    while isinstance(source, core.Collect) and source.value is source.loops[0].temp:
        if len(source.loops) > 1:
            return False
        source = source.loops[0].source
    if not isinstance(source, core.Cards):
        return False
    place, viewers = source.place, {at: laid.viewers for at, laid in w.layout.places.items()}
    if w.layout.seen is None or all(viewers[at] == w.layout.everyone for at in _laid(w, place)):
        return True
    if not isinstance(place, core.Lookup) or len(place.keys) != 1:
        return False
    owned = zip(place.data.ranges[0], place.data.values, strict=True)
    return _is_same(place.keys[0], expr.player) and all(
        isinstance(at, int) and viewers.get(at, -1) >> player - 1 & 1
        for player, at in owned
        if player in w.layout.world.player_ids
    )


def _is_same(one: core.Expr, other: core.Expr) -> bool:
    match one, other:
        case core.Load(slot, None), core.Load(other_slot, None):
            return slot is other_slot
    return one is other


def location(w: Writer, thing: core.Expr) -> Operand:
    return w.b.load(w.m, w.through(w.layout.where, w.number(thing), values_of(thing)))


# ---- Pieces


def _count_at(w: Writer, place: core.Expr, sort: core.Expr, at: Operand, of: Operand) -> Operand:
    """The address of a count, or 0 if the place does not take the sort."""
    b, places, sorts = w.b, values_of(place), values_of(sort)
    counts = {one: laid.counts for one, laid in _laid(w, place).items()}
    rows = {one: [counts.get(one, {}).get(other, 0) for other in sorts] for one in places}
    if not rows or not sorts:
        return 0
    if len(sorts) == 1:
        return w.through({one: row[0] for one, row in rows.items()}, at, places)
    if len(rows) == 1:
        return w.through(dict(zip(sorts, rows[places[0]], strict=True)), of, sorts)
    offsets = {tuple(address - row[0] for address in row) for row in rows.values()}
    if len(offsets) == 1 and all(map(all, rows.values())):
        start = w.through({one: row[0] for one, row in rows.items()}, at, places)
        return b.add(start, w.through(dict(zip(sorts, offsets.pop(), strict=True)), of, sorts))
    across = hull(sorts)
    row_of = w.through({one: n * len(across) for n, one in enumerate(places)}, at, places)
    table = w.unit.module.table(
        counts.get(one, {}).get(other, 0) for one in places for other in across
    )
    return b.entry(table, b.add(row_of, b.sub(of, across.start)))


def pieces(w: Writer, place: core.Expr, sort: core.Expr) -> Operand:
    address = _count_at(w, place, sort, w.number(place), w.number(sort))
    laid, count = _laid(w, place), w.b.load(w.m, address)
    if all(
        at in laid and of in laid[at].counts for at in values_of(place) for of in values_of(sort)
    ):
        return count
    return w.b.select(w.b.compare("ne", address, 0), count, 0)


def move_pieces(w: Writer, move: MovePieces) -> None:
    b, sorts = w.b, values_of(move.sort)
    sort, count = w.number(move.sort), w.number(move.count)
    source, destination = w.number(move.source), w.number(move.destination)
    with b.when(b.compare("ne", count, 0)):
        for expr, place, sign in (
            (move.source, source, "sub"),
            (move.destination, destination, "add"),
        ):
            address = _count_at(w, expr, move.sort, place, sort)
            left = b.op(sign, b.load(w.m, address), count)
            b.store(w.m, address, left)
            for board in w.unit.boards:
                if any(at in board.places for at in values_of(expr)):
                    is_sure = all(at in board.places for at in values_of(expr))
                    board.note(
                        w,
                        place,
                        is_sure,
                        sort,
                        sorts,
                        1 if sign == "add" else b.compare("ne", left, 0),
                    )
        where = w.through(w.layout.where, sort, sorts)
        with b.when(b.compare("ne", where, 0)):
            b.store(w.m, where, destination)


@attrs.frozen
class Board:
    """The mask for `sorts[i]` begins at `start + i * words`."""

    places: range
    sorts: tuple[int, ...]
    start: int

    @property
    def words(self) -> int:
        return sequences.width_of(self.places) // WORD

    @property
    def end(self) -> int:
        return self.start + len(self.sorts) * self.words

    def address(self, sort: int) -> int:
        return self.start + self.sorts.index(sort) * self.words

    def occupied(self, f: Frame, sort: int) -> Mask:
        return Mask(f.b.load(f.m, self.address(sort), Mask(0, self.places).type), self.places)

    def filled_with(self, layout: Layout, sort: int) -> Memory:
        """A block with a piece of the sort on every cell, or with none for the sort 0."""
        memory = [0] * layout.size
        for place in self.places if sort else ():
            memory[layout.places[place].counts[sort]] = 1
        return memory

    def note(
        self,
        f: Frame,
        place: Operand,
        is_sure: bool,
        sort: Operand,
        sorts: range | list[int],
        truth: Operand,
    ) -> None:
        b, index = f.b, f.b.sub(place, self.places.start)
        with b.when(1 if is_sure else b.compare("ult", index, len(self.places))):
            own = [one for one in sorts if one in self.sorts]
            address = f.through({one: self.address(one) for one in own}, sort, own)
            if self.words > 1:
                address, index = b.add(address, b.op("lshr", index, 6)), b.op("and", index, 63)
            bit, old = b.op("shl", 1, index), b.load(f.m, address)
            cleared = b.op("and", old, b.op("xor", bit, -1))
            b.store(f.m, address, b.select(truth, b.op("or", old, bit), cleared))

    def derive(self, f: Frame) -> None:
        b = f.b
        b.clear(b.offset(f.m, self.start), self.end - self.start)
        for sort in self.sorts:
            counts = {place: f.layout.places[place].counts[sort] for place in self.places}
            with b.counting(len(self.places)) as (index, _):
                place = b.add(index, self.places.start)
                count = b.load(f.m, f.through(counts, place, self.places))
                self.note(f, place, True, sort, [sort], b.compare("ne", count, 0))


def boards_of(layout: Layout) -> Iterator[Board]:
    start = layout.size
    for grid in layout.world.grids:
        family = grid.family
        places = hull(sorted(family.places.values()))
        holds_one = isinstance(family.holds, model.Constant) and family.holds.value == 1
        is_whole = len(places) == len(family.places) <= MOST_BITS
        if holds_one and is_whole and 0 < len(family.sorts) <= MOST_SORTS:
            yield (board := Board(places, tuple(sorted(family.sorts)), start))
            start = board.end
