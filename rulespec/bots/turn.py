"""What a bot is told when it has to decide, and the loop that lets bots play a game.

Nothing in a `Turn` changes when cards that its seat has not seen are exchanged.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol

from rulespec.engine import Move, State

MOST_DECISIONS = 100_000
"""A game that takes more is taken never to end."""


class Turn:
    """`number` counts the decisions that came before this one."""

    __slots__ = ("_state", "moves", "number", "seat")

    def __init__(self, state: State) -> None:
        assert state.player is not None
        self._state = state
        self.seat = state.player
        self.number = state.decisions
        self.moves = state.moves()

    def view(self) -> dict[str, Any]:
        return self._state.view(self.seat)

    def sample(self, seed: int) -> State:
        """One of the states that this could be, to play on from."""
        return self._state.sample(self.seat, seed)


class Bot(Protocol):
    def choose(self, turn: Turn) -> Move:
        """One of `turn.moves`."""


def play_out(state: State, bots: Sequence[Bot], most: int = MOST_DECISIONS) -> State:
    """Plays on until the game is over or has had `most` decisions. There is a bot for each seat."""
    while state.player is not None and state.decisions < most:
        state.apply(bots[state.player].choose(Turn(state)))
    return state
