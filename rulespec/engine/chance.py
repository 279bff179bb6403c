"""The chance event that play waits at: its outcomes with their odds, drawn, or found by name.

An outcome is an item for each pick, or the card of a draw. Copies that lie together are one
outcome. Whoever settles chance sees everything, so outcomes name their cards.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from rulespec.engine import lists
from rulespec.engine.dice import Dice
from rulespec.engine.interpreter import Evaluator
from rulespec.engine.moves import Form, Move, point_to, told_apart
from rulespec.engine.provenance import items_of
from rulespec.engine.spelling import Spelling, Wanted
from rulespec.english.facts import CardAt, Item
from rulespec_compiler.core.program import Chance, Draw
from rulespec_compiler.layout import Memory
from rulespec_compiler.model import types

Outcome = tuple[int, ...]


class Event:
    """One `Chance` or `Draw` of the program. No method changes the memory that it is given."""

    def __init__(self, exit_: Chance | Draw, evaluator: Evaluator, spelling: Spelling) -> None:
        self.exit = exit_
        self.evaluator = evaluator
        world = spelling.world
        if isinstance(exit_, Draw):
            places = exit_.place.type
            cards = world.cards_in(places.ids) if isinstance(places, types.Place) else world.cards
            self.form = Form(spelling, "draw", ("card",), (types.Thing(frozenset(cards)),), None)
        else:
            held = tuple(slot.type for slot, _ in exit_.picks)
            self.form = Form(spelling, exit_.name, (exit_.name,), held, None)

    def _item(self, memory: Memory, pick: int, item: int) -> Item:
        table = self.evaluator.table
        if items_of(self.form.types[pick]) and item in table.all_cards:
            return point_to(table, memory, item, 0)
        return item

    def _store(self, memory: Memory, pick: int, item: int) -> None:
        if isinstance(self.exit, Chance):
            memory[self.evaluator.layout.slots[self.exit.picks[pick][0]].start] = item

    def _settle(
        self, memory: Memory, choose: Callable[[int, Sequence[int]], int | None]
    ) -> Outcome | None:
        scratch, items = memory[:], []
        for pick in range(len(self.form.types)):
            item = choose(pick, self.evaluator.pool(scratch, pick))
            if item is None:
                return None
            self._store(scratch, pick, item)
            items.append(item)
        return tuple(items)

    def drawn(self, memory: Memory, dice: Dice) -> Outcome:
        """What a machine with these dice would get."""
        outcome = self._settle(memory, lambda _, pool: pool[dice.below(lists.size(pool))])
        assert outcome is not None
        return outcome

    def find(self, memory: Memory, wanted: Sequence[Wanted], dice: Dice) -> Outcome | None:
        """An outcome that fits. Of copies it takes the one that the dice give, if it can."""

        def choose(pick: int, pool: Sequence[int]) -> int | None:
            likely = pool[dice.below(lists.size(pool))]
            if isinstance(pool, range) and not items_of(self.form.types[pick]):
                pool = [value for value in wanted[pick].values if value in pool]
            fitting = (i for i in (likely, *pool) if wanted[pick].fits(self._item(memory, pick, i)))
            return next(fitting, None)

        return self._settle(memory, choose) if len(wanted) == len(self.form.types) else None

    def move(self, memory: Memory, outcome: Outcome) -> Move:
        """An outcome by name, precise if the name could mean another."""
        key = tuple(self._item(memory, pick, item) for pick, item in enumerate(outcome))
        precise = False
        if isinstance(card := key[0], CardAt) and len(key) == 1:
            faces = self.evaluator.table.faces
            alike = (one for one in self.evaluator.pool(memory, 0) if faces[one] == card.face)
            precise = any(self._item(memory, 0, one) != card for one in alike)
        return Move(self.form.action, key, 0, self.form, precise or len(key) > 1)

    def outcomes(self, memory: Memory) -> list[tuple[Move, Fraction]]:
        scratch = memory[:]

        def extend(key: tuple[Item, ...], ways: int) -> Iterator[tuple[tuple[Item, ...], int]]:
            pick = len(key)
            if pick == len(self.form.types):
                yield key, ways
                return
            pool = self.evaluator.pool(scratch, pick)
            for item in pool:
                self._store(scratch, pick, item)
                yield from extend((*key, self._item(memory, pick, item)), ways * len(pool))

        odds: dict[tuple[Item, ...], Fraction] = {}
        for key, ways in extend((), 1):
            odds[key] = odds[key] + Fraction(1, ways) if key in odds else Fraction(1, ways)
        moves = [Move(self.form.action, key, 0, self.form) for key in odds]
        if any(isinstance(item, CardAt) for key in odds for item in key):
            moves = told_apart(moves)
        return list(zip(moves, odds.values(), strict=True))
