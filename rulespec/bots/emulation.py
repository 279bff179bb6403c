"""Runs kernels as the plain Python that they are, with the interpreter for their `Game`.

It gives the results of native code, slowly. Python's integers do not wrap, so a kernel that is to
run here may let a number outgrow a word only on its way into `scramble`.
"""

from __future__ import annotations

import functools
import types
from collections.abc import Callable, Sequence
from typing import Any

from rulespec.engine import Engine
from rulespec.engine.dice import GAMMA, Dice
from rulespec.engine.machine import Halt, Raw
from rulespec.native import context, words
from rulespec_compiler.core.expressions import NO_NUMBER, Function
from rulespec_compiler.core.program import Decision
from rulespec_compiler.layout import POINT, Memory


class Address:
    """`Words` in a list."""

    __slots__ = ("at", "words")

    def __init__(self, words: list[int], at: int = 0) -> None:
        self.words = words
        self.at = at

    def __getitem__(self, index: int) -> int:
        return self.words[self.at + index]

    def __setitem__(self, index: int, value: int) -> None:
        self.words[self.at + index] = value

    def __add__(self, count: int) -> Address:
        return Address(self.words, self.at + count)

    def read(self, count: int) -> list[int]:
        return self.words[self.at : self.at + count]

    def write(self, values: Sequence[int]) -> None:
        self.words[self.at : self.at + len(values)] = values


_IN_PYTHON: dict[str, Callable[..., Any]] = {
    "scramble": lambda z: Dice(z - GAMMA).below(2**64),
    "copy": lambda to, source, count: to.write(source.read(count)),
    "clear": lambda to, count: to.write([0] * count),
    # Python attends to Ctrl-C by itself.
    "spend": lambda game: None,
}


@functools.cache
def emulated(kernel: Callable[..., Any]) -> Callable[..., Any]:
    names = dict(kernel.__globals__)
    function = types.FunctionType(kernel.__code__, names)
    for name in kernel.__code__.co_names:
        if name in _IN_PYTHON:
            names[name] = _IN_PYTHON[name]
        elif words.is_kernel(called := names.get(name)):
            names[name] = function if called is kernel else emulated(names[name])
    return function


def _guarded(method: Callable[..., int]) -> Callable[..., int]:
    def guarded(game: Interpreted, *arguments: object) -> int:
        try:
            return method(game, *arguments)
        except Halt:
            game.status = context.FIRST_FAULT
            return 0

    return guarded


class Interpreted:
    """As much of `native.context.Game` as bots and playtests use."""

    def __init__(self, engine: Engine, functions: Sequence[Function]) -> None:
        program, layout, table = engine.program, engine.layout, engine.evaluator.table
        self._engine, self._machine, self._functions = engine, engine.interpreter, functions
        self._listings: dict[int, list[Raw]] = {}
        self._taken: Raw = ()
        self.status = self.dice = self.moves = self.floor = self.ceiling = 0
        self.size, self.shadow, self.entry = layout.size, layout.shadow, program.entry
        self.players, self.everyone = layout.world.players, layout.everyone
        self.has_score, self.cooperative = program.score is not None, program.cooperative
        self.ending = layout.slots[program.ending].start
        playing = program.yardsticks.playing
        self.playing = layout.slots[playing].start if playing else POINT
        self.initial = Address(engine.initial)
        self.first_card, self.end_card = table.all_cards.start, table.all_cards.stop
        self.mask_words, self.has_secrets = layout.mask_words, table.has_secrets
        self.where, self.seen, self.batch = table.where, table.seen, table.batch
        self.twins = program.twins
        self.faces = [thing.face for thing in layout.world.things]
        self.mask_at = [spot.mask for spot in table.spots]
        self.open_at = [spot.open for spot in table.spots]
        self.row_at = [spot.row for spot in table.spots]

    @_guarded
    def enter(self, m: Address, block: int) -> int:
        memory, dice = m.read(self.size), Dice(self.dice)
        if block:
            self._machine.run(memory, block, dice)
        else:
            self._machine.play(memory, self._taken, dice)
        self.dice = dice.state
        m.write(memory)
        return self._list(memory)

    @_guarded
    def offer(self, m: Address, which: int) -> int:
        return self._list(m.read(self.size), which == context.EVERYTHING)

    def _list(self, memory: Memory, everything: bool = False) -> int:
        is_asked = isinstance(self._engine.exits[memory[POINT]], Decision)
        moves = self._machine.moves(memory, everything) if is_asked else []
        self._listings[self.floor], self.ceiling, self.moves = moves, self.floor + 1, len(moves)
        return self.moves

    def take(self, m: Address, k: int) -> int:
        """Leaves the move to `enter`, which knows it by there being no block."""
        self._taken = self._listings[self.floor][k]
        return 0

    def spell(self, m: Address, out: Address, room: int) -> int:
        spelled: list[int] = []
        for move in self._listings[self.floor]:
            for value in move:
                spelled += [value] if isinstance(value, int) else [len(value), *value]
        out.write(spelled[:room])
        return len(spelled)

    @_guarded
    def player(self, m: Address) -> int:
        return self._machine.player(m.read(self.size))

    @_guarded
    def winners(self, m: Address) -> int:
        players = self._engine.evaluator.evaluate(m.read(self.size), self._engine.program.winners)
        return sum(1 << player - 1 for player in players)

    @_guarded
    def score(self, m: Address, player: int) -> int:
        function = self._engine.program.score
        score = self._call(m, function, player) if function else 0
        return 0 if score == NO_NUMBER else score

    @_guarded
    def evaluate(self, m: Address, index: int, argument: int) -> int:
        return self._call(m, self._functions[index], argument)

    def _call(self, m: Address, function: Function, argument: int) -> int:
        arguments = [argument] * len(function.parameters)
        return int(self._engine.evaluator.call(m.read(self.size), function, *arguments))

    def derive(self, m: Address) -> None:
        """The interpreter keeps nothing beside the block."""
