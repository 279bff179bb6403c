"""What is to be played, as plain data that needs no file, so it can go to any process or machine.

Game number i has the same seed in every setup, however the job is cut up.
"""

from __future__ import annotations

import functools
from pathlib import Path

import attrs

from rulespec.bots import MOST_DECISIONS, Plan
from rulespec.engine.dice import stream
from rulespec.native import fingerprint
from rulespec_compiler import cache
from rulespec_compiler.core.program import Program

DETAILED_GAMES = 1000
SEEDS = 9 * 10**14
"""A spreadsheet keeps fifteen digits of a number."""


@attrs.frozen(eq=False)
class Setup:
    """A game and its bots. `origin` tells it from other rules, settings and player counts."""

    program: Program
    origin: str
    plans: tuple[Plan, ...]
    is_native: bool

    @property
    def bots(self) -> list[str]:
        return [plan.name for plan in self.plans]

    @property
    def is_random(self) -> bool:
        return all(plan.kind == "random" and not plan.has_wishes for plan in self.plans)


@attrs.frozen(eq=False, slots=False)
class Job:
    """Each setup plays `games` games. Those of random bots are studied up to number `detailed`.

    `is_paired` asks for the differences between two setups, and `keeps_rows` for a CSV's lines.
    """

    title: str
    setups: tuple[Setup, ...]
    seed: int
    games: int
    detailed: int = DETAILED_GAMES
    most: int = MOST_DECISIONS
    is_paired: bool = False
    keeps_rows: bool = False

    def seeds(self, numbers: range) -> range:
        # Scrambled, or the runs of seeds 1 and 2 would share all their games but one.
        first = stream(self.seed, 0).below(SEEDS)
        return range(first + numbers.start, first + numbers.stop)

    @functools.cached_property
    def key(self) -> str:
        """Jobs with the same key give the same result."""
        setups = [
            (one.origin, [(x.name, x.source) for x in one.plans], one.is_native)
            for one in self.setups
        ]
        rest = self.seed, self.games, self.detailed, self.most, self.is_paired, self.keeps_rows
        return cache.key_of(setups, rest, version())


@functools.cache
def version() -> str:
    """A digest of the code that a result depends on."""
    package = Path(__file__).parent.parent
    own = cache.stamp(package / "bots", package / "playtest")
    return cache.key_of(fingerprint.of_compiler(), own)
