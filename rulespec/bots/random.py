"""The bot that picks evenly among the legal moves, from a stream of its own."""

from __future__ import annotations

from rulespec.bots.turn import Turn
from rulespec.engine import Move
from rulespec.engine.dice import stream

FIRST_STREAM = 2
"""A sample takes the streams before this one."""


class RandomBot:
    def __init__(self, seed: int, seat: int) -> None:
        self._dice = stream(seed, FIRST_STREAM + seat)

    def choose(self, turn: Turn) -> Move:
        return turn.moves[self._dice.below(len(turn.moves))]
