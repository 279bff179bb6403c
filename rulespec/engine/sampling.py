"""Samples: a position and a seat in, another position that looks the same to that seat out.

Unseen cards change places only within their batch, and only where a place can hold them. The
result depends on the dice and on what the seat knows, never on where the unseen cards really are.
"""

from __future__ import annotations

import functools
from collections.abc import Mapping

from rulespec.engine import sight
from rulespec.engine.chance import Event
from rulespec.engine.dice import Dice
from rulespec.engine.interpreter import Evaluator, Lazy
from rulespec.engine.machine import Halt, Machine
from rulespec.engine.provenance import live_locals
from rulespec_compiler.core.expressions import Slot
from rulespec_compiler.core.program import Decision
from rulespec_compiler.diagnostics import error
from rulespec_compiler.layout import POINT, TICKS, Memory
from rulespec_compiler.model import types

MOST_TRIES = 5_000
MOST_STEPS = 10_000
"""How many random decisions and chance events a rerun of `at the same time` may take."""


class Sampler:
    def __init__(self, evaluator: Evaluator, machine: Machine, events: Mapping[int, Event]) -> None:
        self.evaluator = evaluator
        self.machine = machine
        self.events = events
        self.layout = evaluator.layout
        self.table = evaluator.table
        self.own_words = Lazy(self._find_own_words)

    @functools.cached_property
    def _references(self) -> list[Slot]:
        pointers = self.evaluator.provenance.pointers
        return [slot for slot in self.evaluator.program.slots if slot in pointers]

    def sample(self, memory: Memory, seat: int, dice: Dice) -> Memory:
        together = sight.is_concealed(self.layout, memory)
        start = sight.before_concealing(self.layout, memory) if together else memory
        batches = self._unseen(start, memory, seat)
        if not batches and not together:
            return memory[:]
        for _ in range(MOST_TRIES):
            exchange: dict[int, int] = {}
            for cards in batches:
                exchange.update(self._deal(start, cards, dice))
            dealt = self._exchanged(start, exchange)
            try:
                if together and not self._rerun(
                    dealt, self._exchanged(memory, exchange), seat, dice
                ):
                    continue
                point = dealt[POINT]
                if point not in self._decisions or self.evaluator.asked[point](dealt):
                    return dealt
            except Halt:
                # This deal cannot be the true one: play would never have got here.
                continue
        waiting = self.evaluator.exits[memory[POINT]]
        raise error(
            "no-sample",
            waiting.line.span
            if isinstance(waiting, Decision)
            else self.evaluator.program.rules.span,
            f"In {MOST_TRIES:,} guesses at the hidden cards, none lets play come to this point.",
            "Reveal the cards that this decision depends on, or let the player decline it.",
        )

    @functools.cached_property
    def _decisions(self) -> frozenset[int]:
        program = self.evaluator.program
        return frozenset(n for n in program.blocks if isinstance(program.block(n).exit, Decision))

    def _unseen(self, start: Memory, now: Memory, seat: int) -> list[list[int]]:
        """For each batch, the unseen cards, in an order that rests on where they lie alone."""
        table, bit = self.table, 1 << seat
        if not table.has_secrets:
            return []
        unseen = {card for card in table.all_cards if not start[table.seen + card] & bit}
        for place in sight.own_places(self.layout, seat + 1) if start is not now else ():
            unseen -= {card for card in table.members(now, place) if now[table.seen + card] & bit}
        pointers: dict[int, list[tuple[int, int]]] = {}
        for slot in self._references:
            laid = self.layout.slots[slot]
            is_set = isinstance(slot.type, types.Many) and slot.type.is_set
            for at in laid.addresses:
                items = start[at + 1 : at + 1 + start[at]] if laid.is_list else [start[at]]
                for index, card in enumerate(items):
                    pointers.setdefault(card, []).append((at, 0 if is_set else index))

        def spot(card: int) -> tuple[object, ...]:
            place = start[table.where + card]
            row = table.spots[place].row
            index = start.index(card, row + 1) if row and not table.is_open(start, card) else 0
            return place, index, start[table.seen + card], pointers.get(card, [])

        batches: dict[int, list[int]] = {}
        for card in sorted(unseen, key=spot):
            batches.setdefault(start[table.batch + card], []).append(card)
        return [batches[batch] for batch in sorted(batches)]

    def _deal(self, memory: Memory, cards: list[int], dice: Dice) -> dict[int, int]:
        """For each card, the one that takes its place."""
        pool, family_of = dice.shuffled(sorted(cards)), self.layout.world.family_of
        families = {card: family_of[memory[self.table.where + card]] for card in cards}
        takes = {family: family.cards.intersection(pool) for family in set(families.values())}
        if all(len(fitting) == len(pool) for fitting in takes.values()):
            return dict(zip(cards, pool, strict=True))
        holder: dict[int, int] = {}

        def assign(card: int, tried: set[int]) -> bool:
            fitting = [one for one in pool if one in takes[families[card]] and one not in tried]
            if free := [one for one in fitting if one not in holder]:
                holder[free[dice.below(len(free))]] = card
                return True
            tried.update(fitting)
            for one in fitting:
                if assign(holder[one], tried):
                    holder[one] = card
                    return True
            return False

        # The choosiest places go first, which keeps the deal even where kinds nest.
        for card in sorted(cards, key=lambda card: len(takes[families[card]])):
            assign(card, set())
        return {card: one for one, card in holder.items()}

    def _exchanged(self, memory: Memory, exchange: Mapping[int, int]) -> Memory:
        table, new = self.table, memory[:]
        for card in exchange:
            spot = table.spots[memory[table.where + card]]
            for mask in filter(None, (spot.mask, spot.open)):
                new[mask + table.word[card]] &= ~table.bit[card]
        for card, other in exchange.items():
            spot = table.spots[memory[table.where + card]]
            new[spot.mask + table.word[other]] |= table.bit[other]
            if table.is_open(memory, card):
                new[spot.open + table.word[other]] |= table.bit[other]
            elif spot.row:
                new[memory.index(card, spot.row + 1)] = other
            for array in (table.where, table.seen, table.batch):
                new[array + other] = memory[array + card]
        for slot in self._references:
            laid = self.layout.slots[slot]
            for at in laid.addresses:
                first, end = (at + 1, at + 1 + memory[at]) if laid.is_list else (at, at + 1)
                items = [exchange.get(card, card) for card in memory[first:end]]
                is_set = isinstance(slot.type, types.Many) and slot.type.is_set
                new[first:end] = sorted(items) if is_set else items
        return new

    def _rerun(self, memory: Memory, now: Memory, seat: int, dice: Dice) -> bool:
        """Plays `at the same time` again at random, up to the player who is acting now."""
        layout, machine, slot = self.layout, self.machine, self.evaluator.program.actor
        assert slot
        actor, block = layout.slots[slot].start, memory[POINT]
        memory[layout.shadow :] = memory[: layout.shadow]
        shadow = memory[layout.shadow :]
        machine.run(memory, block, None)
        for _ in range(MOST_STEPS):
            point = memory[POINT]
            if memory[layout.shadow :] != shadow:
                return False
            is_decision = point in self._decisions
            if memory[actor] == now[actor] and (
                now[actor] == seat + 1 or is_decision == (now[POINT] in self._decisions)
            ):
                break
            if is_decision:
                moves = machine.moves(memory, False)
                machine.play(memory, moves[dice.below(len(moves))], None)
            else:
                machine.resolve(memory, self.events[point].drawn(memory, dice), None)
        else:
            return False
        sight.copy_own(self.evaluator, seat + 1, now, memory)
        if now[actor] == seat + 1:
            memory[POINT], memory[TICKS] = now[POINT], now[TICKS]
            for words in self.own_words[now[POINT]]:
                memory[words] = now[words]
        return True

    def _find_own_words(self, point: int) -> list[slice]:
        """What the acting player's part goes on from. A spent local may hold another's choice."""
        needed = live_locals(self.evaluator.program, point)
        return [
            slice(laid.start, laid.start + laid.width)
            for slot, laid in self.layout.slots.items()
            if not slot.track and slot.keys is None and (slot in needed or not slot.is_local)
        ]
