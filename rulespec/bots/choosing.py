"""The kernels that make a built-in bot's decision: the index of one of the listed moves.

It follows from the game's seed, the seat, the number of the decision and what the seat knows. So
a game in a playtest is the game that `play` gives for that seed, on either engine.
"""

from __future__ import annotations

from rulespec.bots.guessing import guess, survey
from rulespec.bots.search import search
from rulespec.bots.weighing import forgive, shortlist, try_move
from rulespec.bots.workspace import (
    ALLOWED,
    BUDGETS,
    DICE,
    GREEDY,
    HAS_WISHES,
    KINDS,
    MARGINS,
    MAY_PASS,
    MEASURE,
    PER_MOVE,
    RANDOM,
    ROOTS,
    SAMPLE,
    SHARES,
    TOTAL_MARGINS,
    TOTAL_SHARES,
)
from rulespec.engine.dice import GAMMA
from rulespec.native.context import SUGGESTED, Game
from rulespec.native.running import below, scramble, stream
from rulespec.native.words import Words, clear, copy, high_product, kernel
from rulespec_compiler.layout import POINT

GUESSES = 8
"""Over how many guesses at secrets and chance the greedy bot weighs each move."""


@kernel
def greediest(game: Game, m: Words, w: Words, seat: int, count: int, seed: int) -> int:
    """Gives an index among the moves in ROOTS: a win first, and else the best margin."""
    moves = game.moves
    sample = w + w[SAMPLE]
    shares = w + w[TOTAL_SHARES]
    margins = w + w[TOTAL_MARGINS]
    clear(shares, count)
    clear(margins, count)
    for number in range(GUESSES):
        if guess(game, m, w, seat, moves, stream(seed, number), sample):
            for at in range(count):
                if try_move(game, sample, w, w[w[ROOTS] + at], game.dice):
                    shares[at] += w[w[SHARES] + seat]
                    margins[at] += w[w[MARGINS] + seat]
        if forgive(game):
            return 0
    pick = ties = 0
    for at in range(count):
        if shares[at] == shares[pick] and margins[at] == margins[pick]:
            ties += 1
            passes = w[MEASURE] and w[w[MAY_PASS] + m[POINT]] and w[w[ROOTS] + at] == moves - 1
            pick = at if passes or below(w + DICE, ties) == 0 else pick
        elif shares[at] > shares[pick] or (
            shares[at] == shares[pick] and margins[at] > margins[pick]
        ):
            ties = 1
            pick = at
    return pick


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
    if kind == GREEDY:
        pick = greediest(game, m, w, seat, count, own)
    else:
        budget = min(w[w[BUDGETS] + seat], w[w[PER_MOVE] + seat] * count)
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
