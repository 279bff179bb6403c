"""Players that a program controls, by name. A bot is given a `Turn`, never the true state."""

from __future__ import annotations

from rulespec.bots.own import OwnBot
from rulespec.bots.plans import Plan, plan_of
from rulespec.bots.random import RandomBot
from rulespec.bots.turn import MOST_DECISIONS, Bot, Turn, play_out

__all__ = ["MOST_DECISIONS", "Bot", "Plan", "RandomBot", "Turn", "make", "plan_of", "play_out"]


def make(bot: str | Plan, seed: int, seat: int, native: bool = True) -> Bot:
    """`bot` is as in `--bots`, and `seed` the game's. Without `native`, nothing is compiled."""
    plan = plan_of(bot) if isinstance(bot, str) else bot
    if plan.maker:
        return OwnBot(plan, seed, seat)
    if plan.kind == "random" and not plan.has_wishes:
        return RandomBot(seed, seat)
    from rulespec.bots.thinking import Thinker

    return Thinker(plan, seed, native)
