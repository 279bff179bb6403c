"""The kernels that make a built-in bot's decision: the index of one of the listed moves.

It follows from the game's seed, the seat, the number of the decision and what the seat knows. So
a game in a playtest is the game that `play` gives for that seed, on either engine.
"""

from __future__ import annotations

from rulespec.bots.drafting import step_flags
from rulespec.bots.greed import GUESSES, greediest
from rulespec.bots.guessing import survey
from rulespec.bots.racing import race
from rulespec.bots.search import OUTLOOK_VISITS, search
from rulespec.bots.weighing import shortlist
from rulespec.bots.workspace import (
    ALLOWED,
    BUDGETS,
    BY_OUTLOOK,
    GREEDY,
    HAS_WISHES,
    KINDS,
    MEASURE,
    PER_MOVE,
    RANDOM,
    ROOTS,
)
from rulespec.engine.dice import GAMMA
from rulespec.native.context import SUGGESTED, Game
from rulespec.native.running import scramble, stream
from rulespec.native.words import Words, copy, high_product, kernel


@kernel
def choose(game: Game, m: Words, w: Words, seat: int, seed: int, number: int) -> int:
    """The moves of `m` must be listed, and are listed again afterwards. `m` does not change."""
    own = scramble(stream(seed, seat) + (number + 1) * GAMMA)
    kind = w[w[KINDS] + seat]
    if game.moves == 1 or (kind == RANDOM and not w[w[HAS_WISHES] + seat]):
        return high_product(own, game.moves)
    count = shortlist(game, m, w, seat, seat)
    if count < 2 or kind == RANDOM:
        return w[w[ALLOWED] + high_product(own, count)]
    copy(w + w[ROOTS], w + w[ALLOWED], count)
    dice = game.dice
    survey(game, m, w, seat)
    budget = min(w[w[BUDGETS] + seat], w[w[PER_MOVE] + seat] * count)
    has_outlook = w[MEASURE] == BY_OUTLOOK
    if kind == GREEDY or (has_outlook and step_flags(m, w)):
        pick = greediest(game, m, w, seat, count, GUESSES, own, number)
    elif has_outlook and budget <= OUTLOOK_VISITS * count:
        pick = race(game, m, w, seat, count, budget, own, number)
    else:
        pick = search(game, m, w, seat, count, budget, own)
    game.dice = dice
    if not game.status:
        game.offer(m, SUGGESTED)
    return w[w[ROOTS] + pick]


@kernel
def decide(game: Game, m: Words, w: Words, seed: int, number: int) -> int:
    """The same for a position that comes from Python."""
    game.derive(m)
    game.offer(m, SUGGESTED)
    return 0 if game.status else choose(game, m, w, game.player(m) - 1, seed, number)
