"""Kernels of the search for a small budget and an outlook: moves race through the same futures.

A future is one guess at the secrets, with its dice. In it a move is followed by a few turns of
greedy play, and then measured against the greedy choice, the favourite. Moves that trail are
dropped by halves, so the budget goes to the close calls.
"""

from __future__ import annotations

from rulespec.bots.greed import greediest, greedy_step
from rulespec.bots.guessing import guess
from rulespec.bots.weighing import appraise, forgive, is_better, step
from rulespec.bots.workspace import (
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
LARGEST_LEAD = 1 << 20
"""Leads are cut off here when they are squared, so that the sum fits a word."""
DOUBT = 2.0
"""To do worse than nothing for now, a move must lead by so many standard errors."""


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
def line_up(w: Words, count: int, favourite: int, declines: int, most: int) -> int:
    """Puts the favourite's best rivals in FIELD, and gives their number.

    If it `declines`, all else looks like a loss, so each action sends only its least.
    """
    field = w + w[FIELD]
    options = w + w[OPTIONS]
    roots = w + w[ROOTS]
    size = 0
    for at in range(count):
        if at == favourite or w[w[DRAFTED] + at] & IS_OFFER or w[w[TOTAL_SHARES] + at] < 0:
            continue
        if declines and size and options[roots[field[size - 1]]] == options[roots[at]]:
            field[size - 1] = at if leads(w, at, field[size - 1]) else field[size - 1]
        elif size < most or leads(w, at, field[size - 1]):
            size = min(size + 1, most)
            field[size - 1] = at
            if size == most:
                rank(w, size)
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
    """Whether a move leads the favourite by more than so many standard errors."""
    if w[w[TOTAL_SHARES] + at]:
        return w[w[TOTAL_SHARES] + at] > 0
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
    declines = w[w[MAY_PASS] + m[POINT]] and w[w[ROOTS] + favourite] == moves - 1
    has_options = moves <= w[MOST_MOVES]
    size = line_up(w, count, favourite, declines and has_options, max(budget // 4, 1))
    clear(w + w[TOTAL_SHARES], count)
    clear(w + w[TOTAL_MARGINS], count)
    clear(w + w[SQUARES], count)
    futures = 0
    next_cut = FIRST_FUTURES
    while size and budget > size:
        run_heat(game, m, w, seat, moves, favourite, size, stream(seed + 1, futures))
        if game.status:
            return favourite
        budget -= size + 1
        futures += 1
        rank(w, size)
        if futures == next_cut:
            next_cut *= 2
            size = (size + 1) // 2 if size > 2 else size
            while size and not is_ahead(w, field[size - 1], futures, 0.0 if declines else -DOUBT):
                size -= 1
    is_upset = size and futures and is_ahead(w, field[0], futures, DOUBT if declines else 0.0)
    return field[0] if is_upset else favourite
