"""The reference machine: runs a program's graph as Python functions, each made at its first use."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, TypeVar

from rulespec.engine import lists
from rulespec.engine.addresses import Addresses
from rulespec.engine.blocks import BlockTranslator, Build, entrances, is_asked
from rulespec.engine.cards import Table
from rulespec.engine.dice import Dice
from rulespec.engine.expressions import Translator
from rulespec.engine.machine import Halt, Raw, options_of
from rulespec.engine.meter import Meter, Spent
from rulespec.engine.provenance import Provenance
from rulespec.engine.readings import Readings
from rulespec.engine.source import Namespace, tuple_of
from rulespec_compiler.core import expressions as core
from rulespec_compiler.core.program import Chance, Decision, Draw, Exit, Finish, Program
from rulespec_compiler.core.steps import (
    MOST_MOVES,
    most_moves,
    too_many_moves,
    too_much_work,
)
from rulespec_compiler.diagnostics import Span
from rulespec_compiler.layout import POINT, Layout, Memory

K = TypeVar("K")
V = TypeVar("V")

TRANSLATION_DEPTH = 20_000
"""Translation recurses, and a definition with hundreds of cases nests hundreds deep."""

TABLE_NAMES = (
    "ids", "cards", "count", "card_at", "end", "distinct", "spots",
    "move", "swap", "shuffle", "reveal", "draw",
)  # fmt: skip


class Lazy(dict[K, V], Generic[K, V]):
    """A table whose entries are made at their first use."""

    def __init__(self, make: Callable[[K], V]) -> None:
        super().__init__()
        self._make = make

    def __missing__(self, key: K) -> V:
        value = self[key] = self._make(key)
        return value


Compiled = Lazy[int, Callable[..., Any]]
"""A function for each block, by its number."""


class Evaluator:
    """Reads a position. All the builds of a program share one, with its compiled functions."""

    def __init__(self, program: Program, layout: Layout) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), TRANSLATION_DEPTH))
        self.program = program
        self.layout = layout
        self.table = table = Table(program, layout)
        known = {name: getattr(table, name) for name in TABLE_NAMES}
        for function in (lists.size, lists.put, lists.by_key, lists.longest_line, lists.subsets):
            known[function.__name__] = function
        known |= {"likeness": functools.partial(lists.likeness, table), "Halt": Halt}
        self.meter = Meter()
        known |= {"left": self.meter.left, "Spent": Spent}
        self.addresses = Addresses(layout, Namespace(known))
        self.provenance = Provenance(program)
        self.ways_in = entrances(program)
        self.exits: Lazy[int, Exit] = Lazy(lambda number: program.block(number).exit)
        self.players: Compiled = Lazy(lambda at: self._compile((self.decision(at).player, ())))
        self.asked: Compiled = Lazy(lambda at: self._compile((is_asked(self.decision(at)), ())))
        self.suggested = Lazy(functools.partial(self._lister, suggested=True))
        self.everything = Lazy(functools.partial(self._lister, suggested=False))
        self._functions = Lazy(self._compile)

    @functools.cached_property
    def readings(self) -> Readings:
        return Readings(self.program, self.layout)

    def decision(self, number: int) -> Decision:
        decision = self.exits[number]
        assert isinstance(decision, Decision)
        return decision

    def evaluate(
        self, memory: Memory, expr: core.Expr, temps: Mapping[core.Temp, Any] | None = None
    ) -> Any:
        """An integer, or a sequence of them."""
        temps = temps or {}
        return self._functions[expr, tuple(temps)](memory, *temps.values())

    def function(self, expr: core.Expr, temps: tuple[core.Temp, ...]) -> Callable[..., Any]:
        """It takes a memory, and then a value for each temp."""
        return self._functions[expr, temps]

    def call(self, memory: Memory, function: core.Function, *arguments: int) -> Any:
        return self._functions[function.body, function.parameters](memory, *arguments)

    def _compile(self, key: tuple[core.Expr, tuple[core.Temp, ...]]) -> Callable[..., Any]:
        writer = Translator(self.addresses, key[1])
        function = writer.returning(key[0])
        if isinstance(key[0], core.Load | core.Const):
            return function
        return self.meter.apart(function, lambda memory, *_: self._asker(key[0], memory))

    def _asker(self, expr: core.Expr, memory: Memory) -> Span:
        """The line that a value belongs to, or else where play is."""
        program, winner = self.program, self.program.rules.winner
        if winner and expr in (program.winners, program.score and program.score.body):
            return winner.span
        defines = (define.span for define, made in program.values if made.body is expr)
        return next(defines, None) or self.place_of(memory[POINT] or program.entry)

    def place_of(self, number: int) -> Span:
        block = self.program.block(number)
        if isinstance(block.exit, Decision):
            return block.exit.line.span
        return (block.routine or self.program.rules).span

    def _lister(self, number: int, suggested: bool) -> Callable[[Memory], list[Raw]]:
        decision = self.decision(number)
        writer = Translator(self.addresses)
        source = writer.source
        source.line("moves = []")
        may_be_many = most_moves(decision, suggested) > MOST_MOVES

        def add(index: int, values: Sequence[core.Expr], _: str) -> None:
            source.line(f"moves.append({tuple_of([str(index), *map(writer.frozen, values)])})")
            if may_be_many:
                with source.under(f"if len(moves) > {MOST_MOVES}"):
                    writer.halt(too_many_moves(decision))

        for index, option in enumerate(options_of(decision)):
            if option is decision.decline and suggested:
                self._fall_back(writer, number)
            values = [shown.value for shown in option.shown]
            body, steps = functools.partial(add, index, values), writer.steps.of_all(values)
            writer.stages(option.clauses, body, False, suggested, steps)
        if suggested and not decision.decline:
            self._fall_back(writer, number)
        source.line("return moves")
        return self.meter.apart(source.finish(), lambda _: decision.line.span)

    def _fall_back(self, writer: Translator, number: int) -> None:
        everything = writer.namespace.once("everything", lambda: self.everything)
        writer.source.line(f"if not moves: return {everything}[{number}](m)")

    def pool(self, memory: Memory, pick: int) -> Sequence[int]:
        """What one pick of the waiting chance event takes its item from."""
        event = self.exits[memory[POINT]]
        if isinstance(event, Draw):
            return self.table.open_cards(memory, self.evaluate(memory, event.place))
        assert isinstance(event, Chance)
        items: Sequence[int] = self.evaluate(memory, event.picks[pick][1])
        return items


class Interpreter:
    """A `Machine`. The builds other than the plain one need an observer in each call.

    The logging build stops at each chance event, so it is its caller that refills the meter.
    """

    name = "interpreter"

    def __init__(self, evaluator: Evaluator, build: Build = "plain") -> None:
        self._evaluator = evaluator
        self._build = build
        self._blocks: Compiled = Lazy(lambda number: self._translator().function(number))
        self._stores = Lazy(self._plan_stores)
        claims = evaluator.program.claims if build == "checking" else ()
        self._check = self._translator().checks(claims) if claims else None

    def _translator(self) -> BlockTranslator:
        shared = self._evaluator
        return BlockTranslator(shared.addresses, shared.program, self._build, shared.ways_in)

    def run(self, memory: Memory, block: int, dice: Dice | None, observer: object = None) -> None:
        blocks, shared = self._blocks, self._evaluator
        if self._build != "logging":
            shared.meter.refill()
        try:
            while block:
                block = blocks[block](memory, dice, observer)
            if self._check and isinstance(shared.exits[memory[POINT]], Decision | Finish):
                self._check(memory, dice, observer)
        except Spent:
            raise Halt(too_much_work(shared.place_of(block or memory[POINT]))) from None

    def player(self, memory: Memory) -> int:
        player: int = self._evaluator.players[memory[POINT]](memory)
        return player

    def moves(self, memory: Memory, everything: bool) -> list[Raw]:
        listers = self._evaluator.everything if everything else self._evaluator.suggested
        return listers[memory[POINT]](memory)

    def _plan_stores(self, number: int) -> list[tuple[int, list[tuple[int, int, int]]]]:
        """For each option: where play goes on, and each value's index, address and list width."""
        slots = self._evaluator.layout.slots
        plans = []
        for option in options_of(self._evaluator.decision(number)):
            laid = [(at, slots[one.slot]) for at, one in enumerate(option.shown, 1) if one.slot]
            plans.append((option.then, [(at, s.start, s.is_list * s.width) for at, s in laid]))
        return plans

    def play(self, memory: Memory, move: Raw, dice: Dice | None, observer: object = None) -> None:
        then, stores = self._stores[memory[POINT]][move[0]]
        for at, address, width in stores:
            if width:
                lists.put(memory, address, width, move[at])
            else:
                memory[address] = move[at]
        self.run(memory, then, dice, observer)

    def resolve(
        self, memory: Memory, outcome: tuple[int, ...], dice: Dice | None, observer: object = None
    ) -> None:
        shared = self._evaluator
        event = shared.exits[memory[POINT]]
        if isinstance(event, Draw):
            place, index = (shared.evaluate(memory, part) for part in (event.place, event.index))
            shared.table.fix(memory, place, index, outcome[0])
        else:
            assert isinstance(event, Chance)
            for (slot, _), item in zip(event.picks, outcome, strict=True):
                memory[shared.layout.slots[slot].start] = item
        self.run(memory, event.then, dice, observer)


class Observed:
    """A `Machine`: a build of the interpreter with its observer."""

    def __init__(self, interpreter: Interpreter, observer: object) -> None:
        self.name = interpreter.name
        self.player = interpreter.player
        self.moves = interpreter.moves
        self.run = functools.partial(interpreter.run, observer=observer)
        self.play = functools.partial(interpreter.play, observer=observer)
        self.resolve = functools.partial(interpreter.resolve, observer=observer)
