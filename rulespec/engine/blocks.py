"""Translates a block of the graph into a Python function, with the blocks that only it leads to.

The function takes the memory `m`, the dice `d` and an observer `o`, and gives the block to enter
next, or 0 once play has stopped. The plain build never touches the observer. The checking build
adds to it the claims that came true, and the logging build tells it all that happens.
"""

from __future__ import annotations

import collections
from collections.abc import Callable, Iterable
from typing import Any, Literal, assert_never

from rulespec.engine.addresses import Addresses, possible
from rulespec.engine.expressions import Translator
from rulespec.engine.source import tuple_of
from rulespec_compiler.core import expressions as core
from rulespec_compiler.core import program as graph
from rulespec_compiler.layout import POINT, TICKS
from rulespec_compiler.model import types

Build = Literal["plain", "checking", "logging"]

MOST_BLOCKS = 24
"""Larger functions save little, and compile code that a short run never reaches."""


def entrances(program: graph.Program) -> collections.Counter[int]:
    """In how many ways each block is entered from within the function of another."""
    counts: collections.Counter[int] = collections.Counter()
    for number in program.blocks:
        match program.block(number).exit:
            case graph.Jump(to) | graph.Call(entry=to) | graph.Decision(nothing=to):
                counts[to] += 1
            case graph.Chance(then=to) | graph.Draw(then=to):
                counts[to] += 1
            case graph.Branch(_, then, otherwise):
                counts.update((then, otherwise))
    return counts


class BlockTranslator(Translator):
    def __init__(
        self,
        addresses: Addresses,
        program: graph.Program,
        build: Build,
        ways_in: collections.Counter[int],
    ) -> None:
        super().__init__(addresses, leading=("m", "d", "o"))
        self.program = program
        self.build = build
        self.ways_in = ways_in
        self.written: list[int] = []

    def function(self, number: int) -> Callable[..., Any]:
        with self.source.under("while True"):
            self._block(number)
        return self.source.finish()

    def checks(self, claims: Iterable[graph.Verify]) -> Callable[..., Any]:
        for claim in claims:
            self._verify(claim)
        self.source.line("return")
        return self.source.finish()

    def _block(self, number: int) -> None:
        self.written.append(number)
        block = self.program.block(number)
        for operation in block.operations:
            self._operation(operation, block)
        self._exit(number, block.exit)

    def _go(self, number: int) -> None:
        if number == self.written[0]:
            self.source.line("continue")
        elif self.ways_in[number] == 1 and len(self.written) < MOST_BLOCKS:
            self._block(number)
        else:
            self.source.line(f"return {number}")

    def _note(self, method: str, *arguments: str) -> None:
        self.source.line(f"o.{method}({', '.join(['m', *arguments])})")

    def _cards(self, method: str, *arguments: str) -> None:
        """An observer does an operation on cards itself, to see them before and after."""
        owner = "o." if self.build == "logging" else ""
        self.source.line(f"{owner}{method}({', '.join(['m', *arguments])})")

    def _operation(self, operation: graph.Operation, block: graph.Block) -> None:
        value, source, logging = self.value, self.source, self.build == "logging"
        match operation:
            case graph.Store():
                self._store(operation)
            case graph.Assert(condition, fault):
                with source.under(f"if not {value(condition)}"):
                    self.halt(fault)
            case graph.Tick(fault):
                source.line(f"m[{TICKS}] += 1")
                with source.under(f"if m[{TICKS}] > {graph.MOST_TICKS}"):
                    self.halt(fault)
            case graph.Spend(steps, fault):
                source.line(f"left[0] = s = left[0] - {steps}")
                with source.under("if s < 0"):
                    self.halt(fault)
            case graph.MoveCards(cards, place, underneath, secretly):
                self._cards("move", value(cards), value(place), str(underneath), str(secretly))
            case graph.MovePieces():
                self._move_pieces(operation)
            case graph.SwapCards(one, other):
                self._cards("swap", value(one), value(other))
            case graph.Shuffle(place):
                self._cards("shuffle", value(place))
            case graph.Reveal(cards, audience):
                self._cards("reveal", value(cards), value(audience))
            case graph.Tell(told, audience):
                # Every build works these out, so that all of them meet the same faults.
                values = [self.frozen(told), value(audience)]
                if logging:
                    values.append(tuple_of([self.frozen(local) for _, local in operation.locals]))
                    self._note("tell", self.namespace.constant(operation), *values)
            case graph.Enter(value=entered):
                text = value(entered) if entered else "None"
                if logging:
                    self._note("enter", self.namespace.constant(operation), text)
            case graph.Conceal(opens):
                self._conceal(opens, block)
            case graph.Verify():
                if self.build == "checking":
                    self._verify(operation)
            case graph.Arrange(_, place, things, count, capacity):
                parts = (place, things, count, capacity)
                values = [self.frozen(part) if part else "None" for part in parts]
                self._note("arrange", self.namespace.constant(operation), *values)
            case _:
                assert_never(operation)

    def _store(self, store: graph.Store) -> None:
        slot, text = store.slot, self.value(store.value)
        key = self.value(store.key) if store.key else None
        if self.build == "logging" and (slot.track or slot is self.program.eliminated):
            text = self.source.atom(text)
            self._note("store", self.namespace.constant(slot), str(key), text)
        at = self.addresses.slot(slot, key)
        if isinstance(slot.type, types.Many):
            self.source.line(f"put(m, {at}, {self.layout.slots[slot].width}, {text})")
        else:
            self.source.line(f"m[{at}] = {text}")

    def _move_pieces(self, move: graph.MovePieces) -> None:
        source, sorts = self.source, possible(move.sort)
        sort, count = self.atom(move.sort), self.atom(move.count)
        origin, place = self.atom(move.source), self.atom(move.destination)
        with source.under(f"if {count}"):
            taken, _ = self.addresses.count(possible(move.source), origin, sorts, sort)
            given, _ = self.addresses.count(possible(move.destination), place, sorts, sort)
            source.line(f"m[{taken}] -= {count}")
            source.line(f"m[{given}] += {count}")
            where = {one: self.layout.where.get(one, 0) for one in sorts}
            if any(where.values()):
                at = source.atom(self.addresses.through(where, sort))
                source.line(f"if {at}: m[{at}] = {place}")
            if self.build == "logging":
                self._note("pieces", sort, count, origin, place)

    def _conceal(self, opens: bool, block: graph.Block) -> None:
        shadow = self.layout.shadow
        if opens:
            assert isinstance(block.exit, graph.Jump)
            self.source.line(f"m[{shadow}:] = m[:{shadow}]")
            self.source.line(f"m[{shadow + POINT}] = {block.exit.to}")
        else:
            self.source.line(f"m[{shadow}:] = [0] * {shadow}")
        if self.build == "logging":
            self._note("conceal", str(opens))

    def _verify(self, verify: graph.Verify) -> None:
        claim, holds = verify.claim, self.value(verify.condition)
        if claim.strength == "sometimes":
            self.source.line(f"if {holds}: o.add({self.namespace.constant(claim)})")
        elif claim.strength == "always":
            message = f'"{claim.name}" should always hold, but here it does not.'
            fix = "Replay the game to see how it came about, then mend the rule or this check."
            with self.source.under(f"if not {holds}"):
                self.halt(core.Fault("always-failed", claim.span, message, fix))

    def _exit(self, number: int, exit_: graph.Exit) -> None:
        source, stop = self.source, f"m[{POINT}] = {number}; return 0"
        match exit_:
            case graph.Jump(to):
                self._go(to)
            case graph.Branch(condition, then, otherwise):
                with source.under(f"if {self.value(condition)}"):
                    self._go(then)
                self._go(otherwise)
            case graph.Call(entry, link, then):
                routine = self.program.block(entry).routine
                if self.build == "logging" and routine and routine.event:
                    self._note("trigger", self.namespace.constant(link))
                source.line(f"m[{self.addresses.slot(link, None)}] = {then}")
                self._go(entry)
            case graph.Return(link):
                at = self.addresses.slot(link, None)
                back = source.variable(f"m[{at}]")
                source.line(f"m[{at}] = 0; return {back}")
            case graph.Decision():
                with source.under(f"if {self.value(is_asked(exit_))}"):
                    source.line(f"m[{TICKS}] = 0; {stop}")
                self._go(exit_.nothing)
            case graph.Chance(picks=picks, then=then):
                source.line(f"if d is None: {stop}")
                for slot, items in picks:
                    listed, at = self.atom(items), self.addresses.slot(slot, None)
                    source.line(f"m[{at}] = {listed}[d.below({self.size(items)}({listed}))]")
                self._go(then)
            case graph.Draw():
                self._draw(exit_, stop)
                self._go(exit_.then)
            case graph.Finish() | graph.Stop():
                source.line(stop)
            case _:
                assert_never(exit_)

    def _draw(self, draw: graph.Draw, stop: str) -> None:
        source, place, index = self.source, self.atom(draw.place), self.atom(draw.index)
        row = source.atom(
            self.addresses.part("row", possible(draw.place), place) or f"spots[{place}].row"
        )
        with source.under(f"if {row} and 0 <= {index} < m[{row}] and not m[{row} + 1 + {index}]"):
            source.line(f"if d is None: {stop}")
            source.line(f"draw(m, {place}, {index}, d)")


def is_asked(decision: graph.Decision) -> core.Expr:
    """Whether play stops at a decision."""
    reasons: list[core.Expr] = [
        core.Exists(option.clauses, type=types.TRUTH) for option in decision.options
    ]
    if decision.ask_anyway:
        reasons.append(decision.ask_anyway)
    return core.Logic("or", tuple(reasons), type=types.TRUTH)
