"""Kernels that think an action `in steps` through: a move in, the worth of its best completion out.

No step changes the table until the last, so a step cannot be weighed by itself. If the action is an
offer, which ends by asking someone else, they are taken to give the answer that suits them best.
"""

from __future__ import annotations

from rulespec.bots.weighing import appraise, branch, come_back, forgive, is_better, try_move
from rulespec.bots.workspace import (
    BEST_MARGIN,
    BEST_SHARE,
    DRAFTS,
    IN_STEPS,
    IS_LIST,
    IS_OFFER,
    IS_SUM,
    JOINT_GAINS,
    JOINT_STANDING,
    MARGINS,
    MOST_LEVELS,
    SHARES,
    STANDING,
)
from rulespec.native.context import Game
from rulespec.native.words import Words, inline_kernel, kernel
from rulespec_compiler.layout import POINT

MOST_ANSWERS = 8


@inline_kernel
def step_flags(m: Words, w: Words) -> int:
    """0 unless play waits at a step, where the last move is always `give_up`."""
    return w[w[IN_STEPS] + m[POINT]]


@inline_kernel
def joint_standing(game: Game, w: Words) -> int:
    total = 0
    for seat in range(game.players):
        total += w[w[STANDING] + seat]
    return total


@inline_kernel
def keep_best(w: Words, share: int, margin: int) -> None:
    if is_better(share, margin, w[BEST_SHARE], w[BEST_MARGIN]):
        w[BEST_SHARE] = share
        w[BEST_MARGIN] = margin


@kernel
def hear_answer(game: Game, m: Words, w: Words, seat: int) -> None:
    """Of answers that suit the other player equally, the worst for the seat is expected."""
    other = game.player(m) - 1
    top_share = share = -1
    top_margin = margin = 0
    for k in range(min(game.moves, MOST_ANSWERS)):
        if not try_move(game, m, w, k, game.dice):
            continue
        w[JOINT_GAINS] += joint_standing(game, w) > w[JOINT_STANDING]
        their_share = w[w[SHARES] + other]
        their_margin = w[w[MARGINS] + other]
        if is_better(their_share, their_margin, top_share, top_margin) or (
            their_share == top_share
            and their_margin == top_margin
            and is_better(share, margin, w[w[SHARES] + seat], w[w[MARGINS] + seat])
        ):
            top_share = their_share
            top_margin = their_margin
            share = w[w[SHARES] + seat]
            margin = w[w[MARGINS] + seat]
    keep_best(w, share, margin)


@kernel
def explore(game: Game, m: Words, w: Words, seat: int, k: int, level: int, room: int) -> int:
    """Tries up to `room` completions of move `k`. Gives whether it added to a list.

    A list gets one more item at most, unless it needs more. Each step is thought through afresh,
    so a longer list can still come about.
    """
    after = w + w[DRAFTS] + level * game.size
    moves = game.moves
    floor = game.floor
    ceiling = game.ceiling
    dice = game.dice
    branch(game, m, w, k, after)
    flags = 0 if game.status else step_flags(after, w)
    has_added = flags & IS_LIST != 0 and after[POINT] == m[POINT]
    if flags and level + 1 < MOST_LEVELS:
        count = game.moves - 1
        width = min(count, room)
        gains = w[JOINT_GAINS]
        for index in range(width):
            # The plainest completion comes first: `done`, or the least sum.
            pick = index * count // width
            pick = (pick + count - 1) % count if flags & IS_LIST else pick
            adds = explore(game, after, w, seat, pick, level + 1, room // width)
            # Haggling only divides a gain, so there must be one.
            is_barren = flags & IS_OFFER and flags & IS_SUM and w[JOINT_GAINS] == gains
            if game.status or is_barren or (has_added and not adds):
                break
    elif not flags and not game.status:
        if step_flags(m, w) & IS_OFFER and game.moves and game.player(after) - 1 != seat:
            hear_answer(game, after, w, seat)
        else:
            appraise(game, after, w)
            if not game.status:
                keep_best(w, w[w[SHARES] + seat], w[w[MARGINS] + seat])
    come_back(game, moves, floor, ceiling, dice)
    return has_added


@kernel
def draft(game: Game, m: Words, w: Words, seat: int, k: int, room: int, must_gain: int) -> None:
    """Sets BEST_SHARE and BEST_MARGIN for a move that begins or goes on with such an action.

    The share is negative if there is no completion, or none with a gain if it `must_gain`.
    """
    w[BEST_SHARE] = -1
    appraise(game, m, w)
    if game.status:
        forgive(game)
        return
    share = w[w[SHARES] + seat]
    margin = w[w[MARGINS] + seat]
    w[JOINT_STANDING] = joint_standing(game, w)
    explore(game, m, w, seat, k, 0, room)
    if must_gain and not is_better(w[BEST_SHARE], w[BEST_MARGIN], share, margin):
        w[BEST_SHARE] = -1
