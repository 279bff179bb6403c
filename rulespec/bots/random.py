"""The bot that picks evenly among the legal moves, from a stream of its own."""

from __future__ import annotations

from rulespec.bots.turn import Turn
from rulespec.engine import Move
from rulespec.engine.dice import Dice, stream


class RandomBot:
    def __init__(self, seed: int, seat: int) -> None:
        self._start = stream(seed, seat).state

    def choose(self, turn: Turn) -> Move:
        # The pick goes by the decision's number, so a resumed game goes on as it would have.
        dice = Dice(self._start)
        dice.skip(turn.number)
        return turn.moves[dice.below(len(turn.moves))]
