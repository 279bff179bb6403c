"""Kernels of greedy play, which looks one move ahead: for the greedy bot, and within a search."""

from __future__ import annotations

from rulespec.bots.drafting import draft, step_flags
from rulespec.bots.guessing import guess
from rulespec.bots.weighing import forgive, is_better, is_pass, shortlist, try_move
from rulespec.bots.workspace import (
    ALLOWED,
    BEST_MARGIN,
    BEST_SHARE,
    DICE,
    DRAFTED,
    IS_LIST,
    IS_OFFER,
    MARGINS,
    MAY_PASS,
    MEASURE,
    ROOTS,
    SAMPLE,
    SHARES,
    TOTAL_MARGINS,
    TOTAL_SHARES,
    TRIAL,
)
from rulespec.native.context import Game
from rulespec.native.running import below, scramble, stream
from rulespec.native.words import Words, clear, high_product, kernel
from rulespec_compiler.layout import POINT

GUESSES = 8
"""Over how many guesses at secrets and chance the greedy bot weighs each move."""
GREEDY_WIDTH = 12
"""How many moves a greedy step of a simulation weighs."""
COMPLETIONS = 1 << 14
"""How many ways to finish an action in steps are tried."""
LONGEST_ODDS, DECISIONS_A_STEP = 12, 8
"""Offers are dear to think of, and tiresome to hear again. The odds against a bot's looking for one
lengthen as a game goes on, so a short game has all its chances and a long one has enough."""


@kernel
def weigh_roots(
    game: Game, m: Words, w: Words, seat: int, count: int, guesses: int, seed: int, number: int
) -> None:
    """Sums what each move in ROOTS leads to.

    One that is not to be made gets a negative share: the lowest if it cannot be finished, so that
    `give_up` comes before it. DRAFTED gets the step's flags, for a move of an action in steps.
    """
    moves = game.moves
    sample = w + w[SAMPLE]
    shares = w + w[TOTAL_SHARES]
    margins = w + w[TOTAL_MARGINS]
    drafted = w + w[DRAFTED]
    clear(shares, count)
    clear(margins, count)
    clear(drafted, count)
    at_step = step_flags(m, w)
    odds = min(1 + number // DECISIONS_A_STEP, LONGEST_ODDS)
    may_skip = w[w[MAY_PASS] + m[POINT]] and high_product(seed, odds) != 0
    for index in range(1 if at_step else guesses):
        has_guess = guess(game, m, w, seat, moves, stream(seed, index), sample)
        for at in range(count if has_guess else 0):
            k = w[w[ROOTS] + at]
            if drafted[at] or not try_move(game, sample, w, k, game.dice):
                continue
            drafted[at] = at_step if at_step else step_flags(w + w[TRIAL], w)
            if not drafted[at]:
                shares[at] += w[w[SHARES] + seat]
                margins[at] += w[w[MARGINS] + seat]
                continue
            offers = not at_step and drafted[at] & IS_OFFER != 0
            if (at_step and k == moves - 1) or (offers and may_skip):
                shares[at] = -1
                continue
            draft(game, sample, w, seat, k, 1 + COMPLETIONS // (count if at_step else 1), offers)
            shares[at] = w[BEST_SHARE] * guesses if w[BEST_SHARE] >= 0 else -2
            margins[at] = w[BEST_MARGIN] * guesses if w[BEST_SHARE] >= 0 else 0
        if forgive(game):
            return


@kernel
def greediest(
    game: Game, m: Words, w: Words, seat: int, count: int, guesses: int, seed: int, number: int
) -> int:
    """Gives an index among the moves in ROOTS: a win first, and else the best margin.

    Of equals it declines if it may, and it takes the plainest of equal steps.
    """
    last = game.moves - 1
    weigh_roots(game, m, w, seat, count, guesses, seed, number)
    shares = w + w[TOTAL_SHARES]
    margins = w + w[TOTAL_MARGINS]
    pick = ties = 0
    for at in range(count):
        if is_better(shares[at], margins[at], shares[pick], margins[pick]):
            ties = 1
            pick = at
        elif shares[at] == shares[pick] and margins[at] == margins[pick]:
            ties += 1
            k = w[w[ROOTS] + at]
            if w[MEASURE] and step_flags(m, w):
                pick = at if step_flags(m, w) & IS_LIST and k == last - 1 else pick
            elif (w[MEASURE] and w[w[MAY_PASS] + m[POINT]] and k == last) or (
                below(w + DICE, ties) == 0
            ):
                pick = at
    return pick


@kernel
def greedy_step(game: Game, m: Words, w: Words, seat: int, wisher: int) -> int:
    """The best of a few moves, among which is always the last, since that one declines.

    It makes no offer that it need not make, and gives up no action that it has begun.
    """
    count = game.moves
    has_list = seat == wisher
    if has_list:
        count = shortlist(game, m, w, seat, wisher)
    count -= step_flags(m, w) != 0
    pick = w[w[ALLOWED]] if has_list else 0
    if count < 2:
        return pick
    dice = scramble(w[DICE] + 1)
    width = min(count, GREEDY_WIDTH)
    ties = top_share = top_margin = 0
    for index in range(width):
        low = index * (count - 1) // (width - 1)
        k = low
        if index < width - 1:
            k += below(w + DICE, (index + 1) * (count - 1) // (width - 1) - low)
        k = w[w[ALLOWED] + k] if has_list else k
        if not try_move(game, m, w, k, dice) or step_flags(w + w[TRIAL], w) & IS_OFFER:
            continue
        share = w[w[SHARES] + seat]
        margin = w[w[MARGINS] + seat]
        if not ties or is_better(share, margin, top_share, top_margin):
            top_share = share
            top_margin = margin
            ties = 0
        if share == top_share and margin == top_margin:
            ties += 1
            pick = k if is_pass(game, m, w, k) or below(w + DICE, ties) == 0 else pick
    return pick
