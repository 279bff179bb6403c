"""Counts the sequences of steps that a game can begin with. A step is a move or a chance outcome.

Sequences that lead to the same position are counted together, so the work grows with the number
of positions. Only moves that bots are offered count.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from rulespec.engine import Engine, PlayFault, State
from rulespec.native import Native, native_of
from rulespec.native.branching import Branches

MOST_KEPT = 100_000
"""How many positions of one length wait at a time."""

P = TypeVar("P")
Counts = tuple[list[int], list[int]]


def count_sequences(engine: Engine, depth: int) -> Counts:
    """For each length from 1 to `depth`: the number of sequences, and how many end the game."""
    if native := native_of(engine):
        engine = native.reference
        try:
            return _natively(native, depth)
        except PlayFault:
            pass  # Only a state knows the steps that led to it, so states find the fault again.
    pack = engine.layout.packing().pack
    return _count(engine.start(0, "manual"), _successors, lambda one: pack(*one.memory), depth)


def _natively(native: Native, depth: int) -> Counts:
    branches, start = Branches(native), native.reference.start(0, "manual")
    pack = native.layout.packing().pack

    def successors(block: bytes) -> list[bytes | None]:
        if (found := branches.after(block)) is not None:
            return found
        state = start.copy()
        state.place(branches.memory(block))
        return [pack(*after.memory) if after else None for after in _successors(state)]

    return _count(pack(*start.memory), successors, bytes, depth)


def _count(
    start: P,
    successors: Callable[[P], Iterable[P | None]],
    key_of: Callable[[P], bytes],
    depth: int,
) -> Counts:
    """A layer has positions, each with the number of sequences that lead to it."""
    sequences, finished = [0] * depth, [0] * depth
    waiting = [(0, {b"": (start, 1)})]
    while waiting:
        length, layer = waiting.pop()
        following: dict[bytes, tuple[P, int]] = {}
        while layer and len(following) < MOST_KEPT:
            _, (position, ways) = layer.popitem()
            for after in successors(position):
                sequences[length] += ways
                if after is None:
                    finished[length] += ways
                elif length + 1 < depth:
                    key = key_of(after)
                    kept, known = following.get(key, (after, 0))
                    following[key] = kept, known + ways
        waiting += [one for one in ((length, layer), (length + 1, following)) if one[1]]
    return sequences, finished


def _successors(state: State) -> Iterator[State | None]:
    """None for a step that ends the game."""
    for step in [move for move, _ in state.outcomes()] or state.moves():
        after = state.copy()
        after.apply(step)
        yield None if after.is_over else after
