"""Translates the graph: each region of blocks becomes a function that plays on from one of them.

A region holds whole rules, as many as fit a size that LLVM compiles quickly. Its function gives
the block at which another region goes on, or 0 once play waits.
"""

from __future__ import annotations

import collections
from collections.abc import Iterator
from typing import TYPE_CHECKING, assert_never

from rulespec.engine.blocks import is_asked
from rulespec.engine.machine import options_of
from rulespec.native import cards, context, lists, places, running, sequences
from rulespec.native.expressions import Writer
from rulespec.native.frame import Made
from rulespec.native.ir import WORD, Operand, Pass
from rulespec.native.sequences import Mask
from rulespec_compiler.core import expressions as core
from rulespec_compiler.core import make
from rulespec_compiler.core import program as graph
from rulespec_compiler.core.steps import MOST_MOVES, most_moves
from rulespec_compiler.layout import POINT, TICKS
from rulespec_compiler.optimise.facts import Facts, parts

if TYPE_CHECKING:
    from rulespec.native.unit import Unit

REGION_SIZE = 1500
"""In nodes of the core."""
UNWATCHED_TICKS = 256
UNWATCHED_INSTRUCTIONS = 4096
INSTRUCTIONS_IN_A_STEP = 4


def successors(exit_: graph.Exit) -> Iterator[tuple[int, bool]]:
    """Each block that can come next, and whether play may wait or go elsewhere in between."""
    match exit_:
        case graph.Jump(to):
            yield to, False
        case graph.Branch(_, then, otherwise):
            yield from ((then, False), (otherwise, False))
        case graph.Call(entry, _, then):
            yield from ((entry, False), (then, True))
        case graph.Decision():
            yield exit_.nothing, False
            yield from ((option.then, True) for option in options_of(exit_))
        case graph.Chance(then=then) | graph.Draw(then=then):
            yield then, True


def regions_of(program: graph.Program, facts: Facts) -> list[list[int]]:
    by_rule: dict[object, list[int]] = collections.defaultdict(list)
    for number in program.blocks:
        by_rule[program.block(number).routine].append(number)
    regions: list[list[int]] = []
    room = 0
    for numbers in by_rule.values():
        steps = (
            step for n in numbers for step in (*program.block(n).operations, program.block(n).exit)
        )
        size = sum(3 + sum(facts[part].size for part in parts(step)) for step in steps)
        if size > room:
            regions.append([])
            room = REGION_SIZE
        regions[-1] += numbers
        room -= size
    return regions


def entries_of(program: graph.Program, regions: list[list[int]]) -> set[int]:
    """The blocks at which a region's function can begin."""
    region_of = {number: at for at, region in enumerate(regions) for number in region}
    entries = {program.entry}
    for number in program.blocks:
        block = program.block(number)
        conceals = any(isinstance(step, graph.Conceal) for step in block.operations)
        for to, is_resumed in successors(block.exit):
            if is_resumed or conceals or region_of[to] != region_of[number]:
                entries.add(to)
    return entries


def verify(w: Writer, check: graph.Verify) -> None:
    w.memos.forget()
    claim, holds = check.claim, w.test(check.condition)
    if claim.strength == "sometimes":
        w.tally(w.unit.tallies.claims[claim], w.b.number(holds))
    elif claim.strength == "always":
        w.stop_if(w.b.negate(holds), w.unit.status_of(claim))


class Region(Writer):
    def __init__(self, unit: Unit, numbers: list[int]) -> None:
        super().__init__(unit, "region", [WORD], WORD)
        self.program = unit.program
        self.labels = {number: self.b.label() for number in numbers}

    def write(self, entries: set[int]) -> Made:
        b, unknown = self.b, self.b.label()
        own = {number: label for number, label in self.labels.items() if number in entries}
        b.switch(self.arguments[0], own, unknown)
        b.at(unknown)
        self.stop_if(1, context.DECLINED)
        for number, label in self.labels.items():
            b.end("unreachable")
            b.at(label)
            block, self.unpaid = self.program.block(number), 0
            if self.unit.build.counting:
                self.tally(self.unit.tallies.blocks[number])
            for operation in block.operations:
                self.memos.forget()
                self._operation(operation, block)
            self.memos.forget()
            self._exit(number, block.exit)
        return self.finish()

    def _pay(self) -> None:
        if self.unpaid > UNWATCHED_INSTRUCTIONS:
            self.toil(self.unpaid)

    def _go(self, number: int) -> None:
        self._pay()
        if number in self.labels:
            self.b.jump(self.labels[number])
        else:
            self.b.give(number)

    def _wait(self, number: int, moves: Operand = 0) -> None:
        self.b.store(self.m, POINT, number)
        self.set("moves", moves)
        self.b.give(0)

    # ---- Operations

    def _operation(self, operation: graph.Operation, block: graph.Block) -> None:
        b = self.b
        match operation:
            case graph.Store(slot, value, key):
                self.store(slot, key, self.value(value))
            case graph.Assert(condition, fault):
                self.fail_if(b.negate(self.test(condition)), fault)
            case graph.Tick(fault):
                ticks = b.add(b.load(self.m, TICKS), 1)
                b.store(self.m, TICKS, ticks)
                with b.when(b.compare("sgt", ticks, UNWATCHED_TICKS), rarely=True):
                    self.fail_if(b.compare("sgt", ticks, graph.MOST_TICKS), fault)
                    self.toil(UNWATCHED_TICKS)
            case graph.Spend(steps):
                self.toil(steps * INSTRUCTIONS_IN_A_STEP)
            case graph.MoveCards():
                self._move_cards(operation, block)
            case graph.MovePieces():
                places.move_pieces(self, operation)
            case graph.SwapCards(one, other):
                self.on_cards(cards.swap_cards, self.number(one), self.number(other))
            case graph.Shuffle(place):
                self.on_cards(cards.shuffle, self.number(place))
            case graph.Reveal(shown, audience):
                self._reveal(shown, audience)
            case graph.Tell(told, audience):
                self.probe(told)
                self.probe(audience)
            case graph.Enter(value=entered):
                self.probe(entered)
            case graph.Conceal(opens):
                self._conceal(opens, block)
            case graph.Verify():
                if self.unit.build.checking:
                    verify(self, operation)
            case graph.Arrange():
                self.stop_if(1, context.DECLINED)
            case _:
                assert_never(operation)

    def _move_cards(self, move: graph.MoveCards, block: graph.Block) -> None:
        moved, place = lists.listed(self, move.cards), self.number(move.place)
        if isinstance(moved, Mask) and self._is_shuffled_next(move, block):
            there = places.mask(self, move.place, moved.window).combine(self.b, "xor", -1)
            moved = moved.combine(self.b, "and", there.bits)

        def step(card: Operand, _: Pass) -> None:
            self.on_cards(cards.move_card, card, place, int(move.underneath), int(move.secretly))

        sequences.walk(self, moved, step)

    def _is_shuffled_next(self, move: graph.MoveCards, block: graph.Block) -> bool:
        """If so, it changes nothing to move a card that lies in the pile already."""
        later = block.operations[block.operations.index(move) + 1 :]
        place = make.known(move.place)
        if place is None or not later or not isinstance(later[0], graph.Shuffle):
            return False
        return make.known(later[0].place) == place and bool(self.layout.places[place].row)

    def _reveal(self, shown: core.Expr, audience: core.Expr) -> None:
        b, seen = self.b, self.layout.seen
        if seen is None:
            self.probe(shown)
            return self.probe(audience)
        players = lists.members(self, audience, self.layout.world.player_ids, True).bits

        def step(card: Operand, _: Pass) -> None:
            at = b.add(card, seen)
            b.store(self.m, at, b.op("or", b.load(self.m, at), players))

        sequences.walk(self, lists.listed(self, shown, True), step)

    def _conceal(self, opens: bool, block: graph.Block) -> None:
        b, shadow = self.b, self.layout.shadow
        if not opens:
            return b.clear(b.offset(self.m, shadow), shadow)
        assert isinstance(block.exit, graph.Jump)
        b.copy(b.offset(self.m, shadow), self.m, shadow)
        b.store(self.m, shadow + POINT, block.exit.to)

    # ---- Exits

    def _exit(self, number: int, exit_: graph.Exit) -> None:
        b = self.b
        match exit_:
            case graph.Jump(to):
                self._go(to)
            case graph.Branch(condition, then, otherwise):
                with b.when(self.test(condition)):
                    self._go(then)
                self._go(otherwise)
            case graph.Call(entry, link, then):
                self.store(link, None, then)
                self._go(entry)
            case graph.Return(link):
                self._pay()
                back, elsewhere = b.load(self.m, self.address(link, None)), b.label()
                self.store(link, None, 0)
                own = (to for to in self.unit.returns[link] if to in self.labels)
                b.switch(back, {to: self.labels[to] for to in own}, elsewhere)
                b.at(elsewhere)
                b.give(back)
            case graph.Decision():
                self._decide(number, exit_)
            case graph.Chance(picks=picks, then=then):
                self._wait_if_manual(number)
                for slot, source in picks:
                    self.memos.forget()
                    items = lists.listed(self, source)
                    k = self.kernel(running.roll, self.game, sequences.count(b, items))
                    self.store(slot, None, sequences.item_at(self, items, k))
                self._go(then)
            case graph.Draw():
                self._draw(number, exit_)
            case graph.Finish() | graph.Stop():
                self._wait(number)
            case _:
                assert_never(exit_)

    def _wait_if_manual(self, number: int) -> None:
        with self.b.when(self.b.compare("ne", self.get("manual"), 0)):
            self._wait(number)

    def _decide(self, number: int, decision: graph.Decision) -> None:
        b, listing, stepwise = self.b, self.unit.listings[number], self.unit.build.stepwise
        if listing.has_suggestions and not stepwise:
            self.probe(is_asked(decision))
        moves = self.call(listing.offer, (WORD, context.FIRST if stepwise else context.SUGGESTED))
        with b.when(b.compare("eq", moves, 0)):
            self._go(decision.nothing)
        if self.unit.build.checking and most_moves(decision, True) > MOST_MOVES:
            self.stop_if(b.compare("sgt", moves, MOST_MOVES), context.DECLINED)
        b.store(self.m, TICKS, 0)
        self._wait(number, moves)

    def _draw(self, number: int, draw: graph.Draw) -> None:
        b, place, index = self.b, self.number(draw.place), self.number(draw.index)
        with b.when(b.compare("ne", self.on_cards(cards.is_open_slot, place, index), 0)):
            self._wait_if_manual(number)
            k = self.kernel(running.roll, self.game, self.on_cards(cards.count_open, place))
            self.on_cards(cards.fix, place, index, self.on_cards(cards.nth_open, place, k))
        self._go(draw.then)
