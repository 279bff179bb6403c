"""Players that a program controls, by name. A bot is given a `Turn`, never the true state."""

from __future__ import annotations

from collections.abc import Callable

from rulespec.bots.random import RandomBot
from rulespec.bots.turn import MOST_DECISIONS, Bot, Turn, play_out
from rulespec_compiler.diagnostics import UsageError, suggest

__all__ = ["BOTS", "MOST_DECISIONS", "Bot", "RandomBot", "Turn", "make", "play_out"]

BOTS: dict[str, Callable[[int, int], Bot]] = {"random": RandomBot}
"""Each is made from the game's seed and its seat."""


def make(name: str, seed: int, seat: int) -> Bot:
    if name not in BOTS:
        fix = suggest(name, BOTS, f"The bots are: {', '.join(BOTS)}.")
        raise UsageError(f"There is no bot `{name}`. {fix}")
    return BOTS[name](seed, seat)
