"""What the common suite shares: the games, compiled once, and seeded random play.

Run as a script, it replays the records that it is given and prints how each one ends.
"""

import functools
import hashlib
import json
import sys
from pathlib import Path

from rulespec import catalog, saves
from rulespec.bots import RandomBot, Turn
from rulespec.engine import records
from rulespec.game import Rulebase

NAMES = catalog.names()
BASES = [name for name in NAMES if "/" not in name]
VARIANTS = [name for name in NAMES if "/" in name]

QUICK_ROUNDS = 3


class Compiled(Rulebase):
    """Keeps each game that it makes, since compiling costs more than playing."""

    def __init__(self, name):
        super().__init__(name)
        self._games = {}

    def game(self, players=None, settings=None, engine=None):
        key = players or self.player_counts[0], *sorted((settings or {}).items())
        if key not in self._games:
            self._games[key] = super().game(players, settings, "interpreter")
        return self._games[key]

    @property
    def few_rounds(self):
        """The settings for a short game, if only a program limits its rounds."""
        limit = self.game().rules.settings.get("round_limit")
        is_long = limit and limit.in_a_program and (limit.value or 10**9) > QUICK_ROUNDS
        return {"round_limit": QUICK_ROUNDS} if is_long else {}

    def short(self, players):
        return self.game(players, self.few_rounds)


compiled = functools.cache(Compiled)


def positions(game, seed, checking=False):
    """A random game: a copy of the state at each decision, and at the end."""
    state = game.start(seed, checking=checking)
    bots = [RandomBot(seed, seat) for seat in range(game.players)]
    while not state.is_over:
        assert state.decisions < 100_000, "the game does not end"
        yield state.copy()
        state.apply(bots[state.player].choose(Turn(state)))
    yield state


def digest(state):
    told = [state.memory, state.winners, state.scores, state.view(0), state.information(0)]
    return hashlib.sha256(json.dumps([*told, state.log(None), state.steps()]).encode()).hexdigest()


if __name__ == "__main__":
    for file in sys.argv[1:]:
        game, record = saves.reopen(Path(file), engine="interpreter")
        *_, played = positions(game, record.seed)
        print(digest(records.replay(game.engine, record)), digest(played))
