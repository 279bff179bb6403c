"""All that can follow a position: its bytes in, the bytes after each move or chance outcome out."""

from __future__ import annotations

import array

from rulespec.native.builds import Build
from rulespec.native.code import buffer
from rulespec.native.compiled import Native
from rulespec.native.context import DECLINED, FINISH, SUGGESTED, Game
from rulespec.native.running import spend
from rulespec.native.words import Words, copy, kernel
from rulespec_compiler.layout import POINT, Memory

MOST_WORDS = 1 << 18
"""The room for the positions of one call."""


@kernel
def branch(
    game: Game, m: Words, first: int, room: int, out: Words, items: Words, ends: Words
) -> int:
    """Takes up to `room` steps from the `first`, and gives how many there are in all."""
    game.manual = 1
    game.derive(m)
    moves = game.offer(m, SUGGESTED)
    steps = moves if moves else game.odds(m, 0)
    above = game.ceiling if moves else 0
    for at in range(min(steps - first, room)):
        spend(game)
        if game.status:
            break
        after = out + at * game.size
        copy(after, m, game.size)
        items[at] = -1 - first - at if moves else game.outcome(m, 0, first + at)
        game.floor = 0
        block = game.take(after, first + at) if moves else game.settle(after, 0, items[at])
        game.floor = above
        if game.status or not block:
            game.status = max(game.status, DECLINED)
            break
        game.enter(after, block)
        ends[at] = game.waits_at[after[POINT]] == FINISH
    return steps


BRANCHES = Build((branch,), stepwise=True)


class Branches:
    def __init__(self, native: Native) -> None:
        self._native = native
        self._code = code = native.code(BRANCHES)
        self._room = room = max(1, min(MOST_WORDS // code.size, 1024))
        self._buffers = buffer(room * code.size), buffer(room), buffer(room)
        self._copies = native.reference.evaluator.table.copies.keys()
        self._spare = bytes(8 * (code.size - native.layout.size))

    def after(self, block: bytes) -> list[bytes | None] | None:
        """A block for each step, or None for a step that ends the game.

        There is no list if a step faults, or if chance has outcomes that count as one.
        """
        code, (out, items, ends) = self._code, self._buffers
        position, stride = array.array("q", block + self._spare), 8 * code.size
        found: list[bytes | None] = []
        outcomes: set[int] = set()
        steps = 1
        while len(found) < steps:
            steps = code.call(branch, position, len(found), self._room, out, items, ends)
            if code.status or steps <= 0:
                return None
            taken, data = min(steps - len(found), self._room), memoryview(out).cast("B")
            outcomes.update(items[:taken])
            found += [
                None if ends[at] else bytes(data[at * stride : at * stride + len(block)])
                for at in range(taken)
            ]
        return found if len(outcomes) == steps and self._copies.isdisjoint(outcomes) else None

    def memory(self, block: bytes) -> Memory:
        return self._native.memory(array.array("q", block))
