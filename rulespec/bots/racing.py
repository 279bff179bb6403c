"""Kernels of the search for a small budget and an outlook: moves race through the same futures.

A future is one guess at the secrets, with its dice. In it a move is followed by a few turns of
greedy play, and then measured against the greedy choice, the favourite. Moves that trail are
dropped by halves, so the budget goes to the close calls.
"""

from __future__ import annotations

from rulespec.bots.greed import greediest, greedy_step
from rulespec.bots.guessing import guess
from rulespec.bots.weighing import appraise, forgive, is_better, step, try_move
from rulespec.bots.workspace import (
    COSTLY,
    DICE,
    DRAFTED,
    FIELD,
    HAS_WISHES,
    IS_OFFER,
    MARGINS,
    MAY_PASS,
    MOST_MOVES,
    OPTIONS,
    ROOTS,
    SAMPLE,
    SHARES,
    SIMULATIONS,
    SQUARES,
    TOTAL_MARGINS,
    TOTAL_SHARES,
    TURN,
)
from rulespec.native.context import Game
from rulespec.native.running import stream
from rulespec.native.words import Words, clear, inline_kernel, kernel, sqrt
from rulespec_compiler.layout import POINT

OUTLOOK_TURNS = 2
"""Between two rivals it is one more, which is then the bot's own next turn."""
OUTLOOK_STEPS = 30
FIRST_GUESSES = 2
"""Over how many guesses the favourite is picked."""
FIRST_FUTURES = 2
MOST_SEQUELS = 100
LARGEST_LEAD = 1 << 20
"""Leads are cut off here when they are squared, so that the sum fits a word."""
DOUBT = 2.0
"""In standard errors: how far a costly move must lead, and how far any other may trail and stay."""


@inline_kernel
def whose_turn(game: Game, m: Words, w: Words) -> int:
    return m[w[TURN]] if w[TURN] else game.player(m)


@inline_kernel
def is_far_enough(game: Game, turns: int, steps: int) -> int:
    is_duel = game.players == 2 and not game.cooperative
    return turns >= OUTLOOK_TURNS + is_duel or steps >= OUTLOOK_STEPS


@kernel
def foresee(game: Game, m: Words, w: Words, seat: int, moves: int, at: int, future: int) -> int:
    """Appraises where a move of ROOTS leads in one future. Gives 0 if it meets a fault."""
    sample = w + w[SAMPLE]
    w[SIMULATIONS] += 1
    if not guess(game, m, w, seat, moves, future, sample):
        forgive(game)
        return 0
    wisher = seat if w[w[HAS_WISHES] + seat] else -1
    turn = whose_turn(game, sample, w)
    turns = steps = 0
    step(game, sample, w, w[w[ROOTS] + at])
    while game.moves and not game.status:
        steps += 1
        turns += whose_turn(game, sample, w) != turn
        turn = whose_turn(game, sample, w)
        if is_far_enough(game, turns, steps):
            break
        # Like decisions draw like lots, also where one move has led to more decisions than another.
        w[DICE] = stream(game.dice + turns, sample[POINT])
        step(game, sample, w, greedy_step(game, sample, w, game.player(sample) - 1, wisher))
    if not game.status:
        appraise(game, sample, w)
    worked = not game.status
    forgive(game)
    return worked


@kernel
def is_taken_back(game: Game, m: Words, w: Words, k: int, favourite: int) -> int:
    """Whether move `k` leads to the same decision, where greedy play would only cut its loss.

    That is so if a sequel gains, and yet none gives more than the favourite gives at once.
    """
    point = m[POINT]
    seat = game.player(m) - 1
    if not try_move(game, m, w, favourite, game.dice):
        return 0
    share = w[w[SHARES] + seat]
    margin = w[w[MARGINS] + seat]
    step(game, m, w, k)
    if game.status or m[POINT] != point or game.player(m) - 1 != seat:
        return 0
    appraise(game, m, w)
    after = w[w[MARGINS] + seat]
    recovers = 0
    for sequel in range(min(game.moves, MOST_SEQUELS)):
        if try_move(game, m, w, sequel, game.dice):
            if is_better(w[w[SHARES] + seat], w[w[MARGINS] + seat], share, margin):
                return 0
            recovers |= w[w[MARGINS] + seat] > after
    return recovers


@inline_kernel
def leads(w: Words, one: int, other: int) -> int:
    shares = w + w[TOTAL_SHARES]
    margins = w + w[TOTAL_MARGINS]
    return is_better(shares[one], margins[one], shares[other], margins[other])


@kernel
def rank(w: Words, size: int) -> None:
    """Sorts the FIELD, best first. Equals keep their order."""
    field = w + w[FIELD]
    for end in range(1, size):
        one = field[end]
        at = end
        while at and leads(w, one, field[at - 1]):
            field[at] = field[at - 1]
            at -= 1
        field[at] = one


@kernel
def sift(
    game: Game, m: Words, w: Words, seat: int, moves: int, count: int, favourite: int, seed: int
) -> None:
    """Marks as COSTLY what does no better at once than declining, and rules most of that out.

    Of each action's costly moves only the best stays, and none that would be taken back.
    """
    roots = w + w[ROOTS]
    shares = w + w[TOTAL_SHARES]
    options = w + w[OPTIONS]
    sample = w + w[SAMPLE]
    clear(w + w[COSTLY], count)
    may_decline = w[w[MAY_PASS] + m[POINT]] and roots[count - 1] == moves - 1
    kept = -1
    for at in range(count - 1 if may_decline else 0):
        if at == favourite or shares[at] < 0 or leads(w, at, count - 1):
            continue
        w[w[COSTLY] + at] = 1
        is_listed = kept >= 0 and moves <= w[MOST_MOVES]
        has_peer = is_listed and options[roots[kept]] == options[roots[at]]
        if (has_peer and not leads(w, at, kept)) or (
            guess(game, m, w, seat, moves, seed, sample)
            and is_taken_back(game, sample, w, roots[at], roots[favourite])
        ):
            shares[at] = -1
        else:
            if has_peer:
                shares[kept] = -1
            kept = at
        if forgive(game):
            return


@kernel
def line_up(w: Words, count: int, favourite: int, most: int) -> int:
    """Puts the favourite's best rivals in FIELD, and gives their number."""
    field = w + w[FIELD]
    size = 0
    for at in range(count):
        if at == favourite or w[w[DRAFTED] + at] & IS_OFFER or w[w[TOTAL_SHARES] + at] < 0:
            continue
        if size < most or leads(w, at, field[size - 1]):
            size = min(size + 1, most)
            field[size - 1] = at
            rank(w, size)
    return size


@kernel
def run_heat(
    game: Game, m: Words, w: Words, seat: int, moves: int, favourite: int, size: int, future: int
) -> None:
    """Adds each rival's lead over the favourite, in one future, to its totals."""
    if not foresee(game, m, w, seat, moves, favourite, future):
        return
    share = w[w[SHARES] + seat]
    margin = w[w[MARGINS] + seat]
    for index in range(size):
        at = w[w[FIELD] + index]
        if foresee(game, m, w, seat, moves, at, future):
            lead = w[w[MARGINS] + seat] - margin
            w[w[TOTAL_SHARES] + at] += w[w[SHARES] + seat] - share
            w[w[TOTAL_MARGINS] + at] += lead
            lead = min(abs(lead), LARGEST_LEAD)
            w[w[SQUARES] + at] += lead * lead
        elif game.status:
            return
        else:
            w[w[TOTAL_SHARES] + at] -= share


@kernel
def is_ahead(w: Words, at: int, futures: int, doubt: float) -> int:
    """Whether a move leads the favourite by more than so many standard errors, or DOUBT more."""
    if w[w[TOTAL_SHARES] + at]:
        return w[w[TOTAL_SHARES] + at] > 0
    doubt += DOUBT if w[w[COSTLY] + at] else 0.0
    total = float(w[w[TOTAL_MARGINS] + at])
    scatter = max(w[w[SQUARES] + at] - total * total / futures, 0.0)
    return total > doubt * sqrt(scatter * futures / max(futures - 1, 1))


@kernel
def race(
    game: Game, m: Words, w: Words, seat: int, count: int, budget: int, seed: int, number: int
) -> int:
    """Gives an index among the `count` moves in ROOTS, after `shortlist` and `survey`."""
    moves = game.moves
    field = w + w[FIELD]
    favourite = greediest(game, m, w, seat, count, FIRST_GUESSES, seed, number)
    if game.status or w[w[DRAFTED] + favourite] & IS_OFFER:
        return favourite
    sift(game, m, w, seat, moves, count, favourite, seed)
    size = line_up(w, count, favourite, max(budget // 4, 1))
    clear(w + w[TOTAL_SHARES], count)
    clear(w + w[TOTAL_MARGINS], count)
    clear(w + w[SQUARES], count)
    futures = 0
    next_cut = FIRST_FUTURES
    while size and budget > size and not game.status:
        run_heat(game, m, w, seat, moves, favourite, size, stream(seed + 1, futures))
        budget -= size + 1
        futures += 1
        rank(w, size)
        if futures == next_cut:
            next_cut *= 2
            size = (size + 1) // 2 if size > 2 else size
            while size and not is_ahead(w, field[size - 1], futures, -DOUBT):
                size -= 1
    is_upset = size and futures and is_ahead(w, field[0], futures, 0.0)
    return field[0] if is_upset else favourite
