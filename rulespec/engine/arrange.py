"""Makes the `given` lines of an example true, by putting cards and pieces where they say.

Nothing is made or lost. What an earlier `given` has placed is disturbed only as a last resort.
"""

from __future__ import annotations

from collections.abc import Sequence

from rulespec.engine.interpreter import Evaluator
from rulespec.engine.machine import Halt
from rulespec.english import grammar
from rulespec.english.names import Names
from rulespec_compiler.core.expressions import Fault, Value
from rulespec_compiler.core.program import Arrange
from rulespec_compiler.layout import Memory
from rulespec_compiler.model.expressions import Constant


class Impossible(Exception):
    """Says why a `given` cannot be made true."""


class Arranger:
    """The observer of an example's `given` lines."""

    def __init__(self, evaluator: Evaluator, names: Names) -> None:
        self._layout = evaluator.layout
        self._table = evaluator.table
        self._world = evaluator.layout.world
        self._names = names
        self._placed: set[int] = set()
        self._counted: set[tuple[int, int]] = set()

    def arrange(
        self,
        memory: Memory,
        operation: Arrange,
        place: int,
        things: Value,
        count: int | None,
        capacity: int | None,
    ) -> None:
        items = [things] if isinstance(things, int) else list(things)
        try:
            if not place or (0 in items and operation.how != "exactly"):
                raise Impossible("it is about none")
            if items and items[0] in self._world.sorts:
                wanted = count if operation.how == "exactly" else None
                self._pieces(memory, place, items[0], wanted, capacity)
            else:
                self._cards(memory, operation.how, place, list(filter(None, items)), capacity)
        except Impossible as why:
            message = f"This cannot be set up: {why}."
            fix = "Give a position that the game's cards and pieces allow."
            raise Halt(Fault("example-failed", operation.span, message, fix)) from None

    def _holds_one(self, place: int) -> bool:
        family = self._world.family_of[place]
        is_cell = any(family is grid.family for grid in self._world.grids)
        return is_cell or (isinstance(family.holds, Constant) and family.holds.value == 1)

    def _too_many(self, place: int, capacity: int) -> Impossible:
        return Impossible(f"there is room for only {capacity} in {self._names.place(place)}")

    def _unfit(self, place: int, thing: int) -> Impossible:
        return Impossible(f"{self._names.the(thing)} cannot lie in {self._names.place(place)}")

    # ---- Cards

    def _cards(
        self, memory: Memory, how: str, place: int, named: list[int], capacity: int | None
    ) -> None:
        table, box = self._table, self._world.box
        cards: list[int] = []
        for card in named:
            if card not in self._world.family_of[place].cards:
                raise self._unfit(place, card)
            cards.append(self._copy(memory, card, cards, place, how))
        if capacity is not None and len(cards) > capacity:
            raise self._too_many(place, capacity)
        others = [card for card in table.members(memory, place) if card not in cards]
        if how != "exactly":
            extra = 0 if capacity is None else max(0, len(others) + len(cards) - capacity)
            others = sorted(others, key=self._placed.__contains__)[:extra]
        origin = memory[table.where + cards[0]] if len(cards) == 1 else box
        trades = origin != place and capacity == 1 and self._holds_one(origin)
        for other in others:
            fits = trades and other in self._world.family_of[origin].cards
            table.move(memory, [other], origin if fits else box, False, False)
        if how != "in" or origin != place or table.is_open(memory, cards[0]):
            table.move(memory, cards, place, False, False)
        self._placed.difference_update(others)
        self._placed.update(cards)

    def _copy(self, memory: Memory, card: int, taken: Sequence[int], place: int, how: str) -> int:
        """The card itself, unless it is spoken for and has a copy that is not."""
        left = [one for one in self._world.copies_of(card) if one not in taken]
        if not left:
            raise Impossible(f"the game does not have so many of {self._names.the(card)}")

        def is_spoken_for(one: int) -> bool:
            return one in self._placed and (
                memory[self._table.where + one] != place or how == "top"
            )

        return min(left, key=lambda one: (is_spoken_for(one), one != card))

    # ---- Pieces

    def _count(self, memory: Memory, place: int, sort: int) -> int:
        address = self._layout.places[place].counts.get(sort)
        return memory[address] if address else 0

    def _shift(self, memory: Memory, sort: int, count: int, source: int, place: int) -> None:
        memory[self._layout.places[source].counts[sort]] -= count
        memory[self._layout.places[place].counts[sort]] += count
        if count and sort in self._layout.where:
            memory[self._layout.where[sort]] = place

    def _pieces(
        self, memory: Memory, place: int, sort: int, wanted: int | None, capacity: int | None
    ) -> None:
        """With no `wanted` count, there is to be at least one."""
        counts, there = self._layout.places[place].counts, self._count(memory, place, sort)
        wanted = max(there, 1) if wanted is None else wanted
        if sort not in counts:
            if wanted:
                raise self._unfit(place, sort)
            return
        total = self._world.things[sort].count
        if not 0 <= wanted <= total:
            have = grammar.counted(total, self._names.sort(sort))
            raise Impossible(f"it takes {wanted:,}, and the game has {have}")
        if capacity is not None and wanted > capacity:
            raise self._too_many(place, capacity)
        self._counted.add((place, sort))
        if there > wanted:
            self._shift(memory, sort, there - wanted, place, self._store(memory, sort, place))
        origin = None
        for source in self._sources(memory, sort, place):
            missing = wanted - self._count(memory, place, sort)
            if taken := min(missing, self._count(memory, source, sort)):
                self._shift(memory, sort, taken, source, place)
                origin = source
        for other in counts if capacity is not None else ():
            extra = sum(memory[address] for address in counts.values()) - (capacity or 0)
            if other != sort and (leaving := min(extra, memory[counts[other]])) > 0:
                to = self._store(memory, other, place)
                if origin and capacity == 1 and self._holds_one(origin):
                    to = origin if other in self._layout.places[origin].counts else to
                self._shift(memory, other, leaving, place, to)

    def _sources(self, memory: Memory, sort: int, wanting: int) -> list[int]:
        world = self._world

        def rank(place: int) -> tuple[bool, int, int]:
            owned = 2 if world.things[place].owner else 0
            order = {world.box: 1, world.out: 3}.get(place, owned)
            return (place, sort) in self._counted, order, -self._count(memory, place, sort)

        stocked = [place for place in self._layout.places if self._count(memory, place, sort)]
        return sorted((place for place in stocked if place != wanting), key=rank)

    def _store(self, memory: Memory, sort: int, leaving: int) -> int:
        """Where pieces go that are not wanted: to the largest shared stock of them, or the box."""
        world = self._world
        shared = [
            place
            for place in self._layout.places
            if self._count(memory, place, sort)
            and place not in (leaving, world.box, world.out)
            and not (world.things[place].owner or world.family_of[place].holds)
            and (place, sort) not in self._counted
        ]
        otherwise = world.out if leaving == world.box else world.box
        return max(shared, key=lambda place: self._count(memory, place, sort), default=otherwise)
