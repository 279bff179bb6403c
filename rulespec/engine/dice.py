"""The random generator of both engines: splitmix64, with multiply-high to pick the k-th item.

Every pick takes exactly one step of the stream, also a pick from a list of one.
"""

from __future__ import annotations

from typing import TypeVar

MASK = 2**64 - 1
GAMMA = 0x9E3779B97F4A7C15

T = TypeVar("T")


class Dice:
    """A stream. The game's chance is `Dice(seed)`; `stream` gives others from the same seed."""

    __slots__ = ("state",)

    def __init__(self, seed: int) -> None:
        self.state = seed & MASK

    def below(self, count: int) -> int:
        z = self.state = (self.state + GAMMA) & MASK
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & MASK
        z = (z ^ z >> 27) * 0x94D049BB133111EB & MASK
        return (z ^ z >> 31) * count >> 64

    def skip(self, picks: int) -> None:
        self.state = (self.state + picks * GAMMA) & MASK

    def shuffled(self, items: list[T]) -> list[T]:
        left = items[:]
        return [left.pop(self.below(len(left))) for _ in items]


def stream(seed: int, number: int) -> Dice:
    """Another stream for the same seed, such as a bot's. Streams with other numbers differ."""
    mixed = Dice(seed ^ 0xD1B54A32D192ED03)
    mixed.skip(number)
    return Dice(mixed.below(2**64))
