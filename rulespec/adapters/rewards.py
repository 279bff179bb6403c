"""What the end of a game is worth to each seat: a finished state in, numbers within bounds out."""

from __future__ import annotations

from rulespec.engine import State
from rulespec_compiler.core.program import Program
from rulespec_compiler.diagnostics import UsageError
from rulespec_compiler.model import types

REWARDS = ("win", "score", "margin")
MOST_STEPS = 50_000
"""Where a game is cut short, unless the caller says otherwise."""


def checked_limit(steps: int) -> int:
    # OpenSpiel doubles it, in 32 bits.
    if type(steps) is not int or not 0 < steps <= 10**9:
        raise UsageError(f"`max_steps` is a whole number from 1 to a billion, not {steps!r}.")
    return steps


class Rewards:
    """By default a game is played to win, unless its `winner` has a `score` line of its own."""

    def __init__(self, program: Program, kind: str | None = None) -> None:
        rules, winner = program.rules, program.rules.winner
        self._players = rules.players
        self._together = program.cooperative or rules.players == 1
        score = winner.score if winner else None
        is_stated = winner and score and all(one.value is not score for one in winner.criteria)
        self.kind = kind or (("score" if self._together else "margin") if is_stated else "win")
        if self.kind not in REWARDS:
            raise UsageError(f"The reward is `win`, `score` or `margin`, not `{kind}`.")
        self._sign = -1 if program.yardsticks.lowest_wins else 1
        self.is_zero_sum = self.kind == "margin" or (self.kind == "win" and not self._together)
        held = program.score.body.type if program.score and self.kind != "win" else None
        ends = (held.low, held.high) if isinstance(held, types.Number) else (-1, 1)
        low, _, high = sorted([0.0, *(float(self._sign * end) for end in ends)])
        self.low, self.high = (low - high, high - low) if self.kind == "margin" else (low, high)

    def of(self, state: State) -> list[float]:
        seats = range(self._players)
        if not state.is_over:
            return [0.0 for _ in seats]
        if self.kind != "win":
            scores = [self._sign * score for score in state.scores]
            mean = sum(scores) / len(scores) if self.kind == "margin" else 0.0
            return [score - mean for score in scores]
        winners = state.winners
        if self._together:
            return [1.0 if seat in winners else -1.0 for seat in seats]
        losers = self._players - len(winners)
        if not (winners and losers):
            return [0.0 for _ in seats]
        return [1 / len(winners) if seat in winners else -1 / losers for seat in seats]
