"""Kernels that every bot shares: which moves it may take, and what a position is worth."""

from __future__ import annotations

from rulespec.bots.workspace import (
    ALLOWED,
    BY_LOW_SCORE,
    BY_OUTLOOK,
    FIRST_OPTION,
    IS_COMMON,
    KEYS,
    LISTS,
    MARGINS,
    MAY_PASS,
    MEASURE,
    MOST_MOVES,
    NAMED,
    NAMED_FROM,
    OPTION_COUNT,
    OPTIONS,
    OUTLOOK,
    SHARES,
    SPELLED,
    SPELLING_ROOM,
    STANDING,
    STEPS,
    THINGS,
    TRIAL,
    VALUE_COUNTS,
    WISHES,
)
from rulespec.native.context import INTERRUPTED, Game
from rulespec.native.running import spend
from rulespec.native.words import Words, bit_count, copy, inline_kernel, kernel
from rulespec_compiler.core.expressions import NO_NUMBER
from rulespec_compiler.layout import POINT

WHOLE = 720
"""The share of a player who wins alone."""
LARGEST = 1 << 36
"""Measures are cut off here, so that their sums fit a word."""
SPREAD = 256
"""Of a decision too wide to spell out, bots weigh this many moves, evenly spaced."""
MIXER = 0x100000001B3


@kernel
def shortlist(game: Game, m: Words, w: Words, seat: int, wisher: int) -> int:
    """Gives how many of the listed moves the seat may take, and puts them in ALLOWED.

    Only the `wisher`'s own wishes count. KEYS name those moves by what the seat can tell of them.
    For every listed move, OPTIONS has its option and NAMED the things that the seat sees it name.
    """
    allowed = w + w[ALLOWED]
    keys = w + w[KEYS]
    if game.moves > w[MOST_MOVES]:
        count = min(game.moves, SPREAD)
        for k in range(count):
            allowed[k] = game.moves - 1 - (count - 1 - k) * (game.moves // count)
            keys[k] = allowed[k]
        return count
    spelled = w + w[SPELLED]
    game.spell(m, spelled, SPELLING_ROOM)
    first = w[w[FIRST_OPTION] + m[POINT]]
    count = best = at = named = 0
    for k in range(0 if game.status else game.moves):
        key = option = first + spelled[at]
        at += 1
        w[w[OPTIONS] + k] = option
        w[w[NAMED_FROM] + k] = named
        for index in range(w[w[VALUE_COUNTS] + option]):
            is_list = w[w[LISTS] + option] >> index & 1
            end = at + 1 + (spelled[at] if is_list else 0)
            for address in range(at + is_list, end):
                value = spelled[address]
                if w[w[THINGS] + option] >> index & 1:
                    is_card = value >= game.first_card and value < game.end_card
                    if game.has_secrets and is_card and not m[game.seen + value] >> seat & 1:
                        value = -m[game.where + value]
                    else:
                        w[w[NAMED] + named] = value
                        named += 1
                        value = game.twins[value]
                key = (key + 1) * MIXER + value
            at = end
        wish = w[w[WISHES] + seat * w[OPTION_COUNT] + option] if seat == wisher else 0
        if wish > best:
            best = wish
            count = 0
        if wish == best:
            allowed[count] = k
            keys[count] = key
            count += 1
    w[w[NAMED_FROM] + game.moves] = named
    return count


@inline_kernel
def share_of(game: Game, winners: int, seat: int) -> int:
    """A win is worth less the more it is shared, down to what a draw is worth."""
    if game.cooperative:
        return WHOLE * (winners >> seat & 1)
    even = WHOLE // game.players
    if not winners >> seat & 1:
        return 0 if winners else even
    return even + (WHOLE - even) * (game.players - bit_count(winners)) // max(game.players - 1, 1)


@inline_kernel
def standing(game: Game, m: Words, measure: int, seat: int) -> int:
    """More is better."""
    if measure == BY_OUTLOOK:
        value = game.evaluate(m, OUTLOOK, seat + 1)
        value = 0 if value == NO_NUMBER else value
    else:
        value = game.score(m, seat + 1)
    value = max(-LARGEST, min(value, LARGEST))
    return -value if measure == BY_LOW_SCORE else value


@kernel
def appraise(game: Game, m: Words, w: Words) -> None:
    """Fills SHARES, and MARGINS with how far each seat is ahead of the others."""
    winners = 0 if game.moves else game.winners(m)
    undecided = WHOLE // (2 if game.cooperative else game.players)
    total = value = 0
    for seat in range(game.players):
        if w[MEASURE] and not (seat and w[IS_COMMON]):
            value = standing(game, m, w[MEASURE], seat)
        w[w[SHARES] + seat] = undecided if game.moves else share_of(game, winners, seat)
        w[w[STANDING] + seat] = value
        total += value
    for seat in range(game.players):
        # An outlook only hints at the result, and bots that guard it jealously never finish.
        weight = 2 * game.players - 1 if w[MEASURE] == BY_OUTLOOK else game.players
        ahead = weight * w[w[STANDING] + seat] - total
        w[w[MARGINS] + seat] = total if game.cooperative or w[IS_COMMON] else ahead


@inline_kernel
def step(game: Game, m: Words, w: Words, k: int) -> None:
    w[STEPS] += 1
    spend(game)
    if not game.status:
        game.enter(m, game.take(m, k))


@inline_kernel
def forgive(game: Game) -> int:
    """Clears a fault that play met only in a bot's thoughts. Gives whether to stop thinking."""
    if game.status != INTERRUPTED:
        game.status = 0
    return game.status


@inline_kernel
def is_pass(game: Game, m: Words, w: Words, k: int) -> int:
    return k == game.moves - 1 and w[w[MAY_PASS] + m[POINT]] != 0


@inline_kernel
def is_better(share: int, margin: int, other_share: int, other_margin: int) -> int:
    return share > other_share or (share == other_share and margin > other_margin)


@inline_kernel
def branch(game: Game, m: Words, w: Words, k: int, out: Words) -> None:
    """Makes a listed move in a copy, whose moves are then listed above those of `m`."""
    w[STEPS] += 1
    spend(game)
    if not game.status:
        copy(out, m, game.size)
        block = game.take(out, k)
        game.floor = game.ceiling
        game.enter(out, block)


@inline_kernel
def come_back(game: Game, moves: int, floor: int, ceiling: int, dice: int) -> None:
    """Undoes a `branch`, given these fields of the game as they were before it."""
    forgive(game)
    game.moves = moves
    game.floor = floor
    game.ceiling = ceiling
    game.dice = dice


@kernel
def try_move(game: Game, m: Words, w: Words, k: int, dice: int) -> int:
    """Appraises what a listed move leads to with these dice, and leaves all else as it was.

    Gives 0 if it leads to a fault, and else leaves the position in TRIAL. A pass that does not end
    the game leaves the margins as they are, or a bot would dither to put off what comes next.
    """
    trial = w + w[TRIAL]
    moves = game.moves
    floor = game.floor
    ceiling = game.ceiling
    kept = game.dice
    passes = is_pass(game, m, w, k)
    game.dice = dice
    branch(game, m, w, k, trial)
    if not game.status:
        appraise(game, m if passes and game.moves else trial, w)
    worked = not game.status
    come_back(game, moves, floor, ceiling, kept)
    return worked
