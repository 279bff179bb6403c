"""The native `Machine`, on which a `State` runs one step at a time.

Where native code stops with a status, the interpreter takes that step from the untouched memory,
so a fault has the same words and values on both engines.
"""

from __future__ import annotations

from rulespec.engine.dice import MASK, Dice
from rulespec.engine.interpreter import Interpreter
from rulespec.engine.machine import Raw, options_of
from rulespec.native.builds import Build
from rulespec.native.code import buffer
from rulespec.native.compiled import Native
from rulespec.native.context import EVERYTHING, SUGGESTED, Game
from rulespec.native.ir import signed
from rulespec.native.words import Words, kernel
from rulespec_compiler.core.steps import MOST_MOVES
from rulespec_compiler.layout import POINT, Memory
from rulespec_compiler.model import types

ROOMS = (1 << 10, 1 << 16, 1 << 22)
"""How many words are set aside for the moves, at each attempt."""


@kernel
def run_from(game: Game, m: Words, block: int, manual: int, dice: int) -> int:
    game.manual = manual
    game.dice = dice
    game.derive(m)
    game.enter(m, block)
    return game.dice


@kernel
def list_moves(game: Game, m: Words, which: int, out: Words, room: int) -> int:
    game.derive(m)
    game.offer(m, which)
    return 0 if game.status else game.spell(m, out, room)


STEPS = Build((run_from, list_moves), stepwise=True)


class NativeMachine(Interpreter):
    """Storing a move's values and naming the player take less than a call to native code would.

    `handed_back` counts the steps that the interpreter had to take.
    """

    name = "native"

    def __init__(self, native: Native) -> None:
        super().__init__(native.reference.evaluator)
        self.native = native
        self.handed_back = 0

    def run(self, memory: Memory, block: int, dice: Dice | None, observer: object = None) -> None:
        code = self.native.code(STEPS)
        position = self.native.position(memory, code)
        state = code.call(
            run_from, position, block, dice is None, signed(dice.state if dice else 0)
        )
        if code.status:
            self.handed_back += 1
            return super().run(memory, block, dice, observer)
        memory[:] = self.native.memory(position)
        if dice:
            dice.state = state & MASK

    def moves(self, memory: Memory, everything: bool) -> list[Raw]:
        code = self.native.code(STEPS)
        position = self.native.position(memory, code)
        for room in ROOMS:
            out = buffer(room)
            used = code.call(
                list_moves, position, EVERYTHING if everything else SUGGESTED, out, room
            )
            if not code.status:
                moves = self._read(memory[POINT], out[:used].tolist())
                if len(moves) <= MOST_MOVES:
                    return moves
                break
        self.handed_back += 1
        return super().moves(memory, everything)

    def _read(self, point: int, words: list[int]) -> list[Raw]:
        options = options_of(self._evaluator.decision(point))
        are_lists = [[isinstance(x.value.type, types.Many) for x in one.shown] for one in options]
        moves, left = [], iter(words)
        for option in left:
            values = (
                tuple(next(left) for _ in range(next(left))) if is_list else next(left)
                for is_list in are_lists[option]
            )
            moves.append((option, *values))
        return moves
