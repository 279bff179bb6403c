"""Counts the sequences of steps that a game can begin with. A step is a move or a chance outcome.

Sequences that lead to the same position are counted together, so the work grows with the number
of positions. Only moves that bots are offered count.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.engine import Engine, State

MOST_KEPT = 100_000
"""How many positions of one length wait at a time."""

Layer = dict[bytes, tuple[State, int]]
"""Positions, each with the number of sequences that lead to it."""


def count_sequences(engine: Engine, depth: int) -> tuple[list[int], list[int]]:
    """For each length from 1 to `depth`: the number of sequences, and how many end the game."""
    sequences, finished = [0] * depth, [0] * depth
    pack = engine.layout.packing().pack
    waiting: list[tuple[int, Layer]] = [(0, {b"": (engine.start(0, "manual"), 1)})]
    while waiting:
        length, layer = waiting.pop()
        following: Layer = {}
        while layer and len(following) < MOST_KEPT:
            _, (state, ways) = layer.popitem()
            for after in _successors(state):
                sequences[length] += ways
                if after.is_over:
                    finished[length] += ways
                elif length + 1 < depth:
                    key = pack(*after.memory)
                    kept, known = following.get(key, (after, 0))
                    following[key] = kept, known + ways
        waiting += [one for one in ((length, layer), (length + 1, following)) if one[1]]
    return sequences, finished


def _successors(state: State) -> Iterator[State]:
    for step in [move for move, _ in state.outcomes()] or state.moves():
        after = state.copy()
        after.apply(step)
        yield after
