"""Kernels of information-set tree search: a position and a seat in, the index of a move out.

Each simulation starts from a new guess at the secrets. The tree is a table of edges, each known by
a hash of the moves that lead to it, so chance and hidden cards do not split it. The n-th visit to
each first move meets the same guess and the same dice, which takes luck out of their comparison.

A simulation plays at random to the end of the game. If the rules state an outlook, it plays
greedily for a few turns instead, and takes the outlook for the result. A tree repays that only with
a large budget; a smaller one goes to `racing`.
"""

from __future__ import annotations

from rulespec.bots.greed import greedy_step
from rulespec.bots.guessing import guess, is_concealed
from rulespec.bots.racing import is_far_enough, whose_turn
from rulespec.bots.weighing import (
    WHOLE,
    appraise,
    forgive,
    share_of,
    shortlist,
    step,
)
from rulespec.bots.workspace import (
    ALLOWED,
    BY_OUTLOOK,
    CHANCES,
    DEEPEST,
    DICE,
    EDGE,
    EDGE_MASK,
    EDGE_WORDS,
    EDGES,
    HAS_WISHES,
    KEY,
    KEYS,
    MARGIN,
    MARGINS,
    MEASURE,
    PATH,
    PROOF,
    ROOTS,
    SAMPLE,
    SHARE,
    SHARES,
    SIMULATIONS,
    VERDICT,
    VISITS,
)
from rulespec.engine.dice import GAMMA
from rulespec.native.context import Game
from rulespec.native.running import below, scramble, stream
from rulespec.native.words import Words, clear, inline_kernel, kernel, log, sqrt

EXPLORATION = 1.2
"""In standard deviations of the results so far."""
MARGIN_WEIGHT = 0.1
"""The part of a win that one standard deviation of the margin is worth."""
LONGEST_PLAYOUT = 2000
OUTLOOK_VISITS = 200
"""Until an edge has had these, greedy play is a better guide below it than trying every move."""
WORST = -1e300
PROVED = 1 << 62
"""With a mask of winners, it marks an edge whose result under best play is known."""


@inline_kernel
def edge_key(context: int, key: int) -> int:
    return scramble(context + key * GAMMA) | 1


@inline_kernel
def find(w: Words, key: int) -> int:
    """Where the edge lies in `w`, or else the free room for it."""
    at = key >> 1 & w[EDGE_MASK]
    while w[w[EDGES] + at * EDGE_WORDS + KEY] and w[w[EDGES] + at * EDGE_WORDS + KEY] != key:
        at = at + 1 & w[EDGE_MASK]
    return w[EDGES] + at * EDGE_WORDS


@inline_kernel
def worth(edge: Words, weight: float) -> float:
    return (edge[SHARE] / WHOLE + weight * edge[MARGIN]) / edge[VISITS]


@kernel
def select(
    game: Game,
    w: Words,
    keys: Words,
    count: int,
    context: int,
    seat: int,
    weight: float,
    reach: float,
) -> int:
    """Gives the index of the key to follow, whose edge is then EDGE.

    VERDICT becomes the proof of this position, if it has one now.
    """
    pick = fresh = untried = proved = 0
    settled = best_share = -1
    top = WORST
    for at in range(count):
        edge = w + find(w, edge_key(context, keys[at]))
        if not edge[VISITS]:
            untried += 1
            fresh = at if below(w + DICE, untried) == 0 else fresh
            continue
        edge[CHANCES] += 1
        if edge[PROOF]:
            proved += 1
            share = share_of(game, edge[PROOF] ^ PROVED, seat)
            if share > best_share:
                best_share = share
                settled = at
            if not share:
                continue
        value = worth(edge, weight) + reach * sqrt(log(edge[CHANCES] + count) / edge[VISITS])
        if value > top:
            top = value
            pick = at
    is_settled = proved == count or best_share == WHOLE
    pick = settled if is_settled else fresh if untried else pick
    key = edge_key(context, keys[pick])
    w[EDGE] = find(w, key)
    w[w[EDGE] + KEY] = key
    w[VERDICT] = w[w[EDGE] + PROOF] if is_settled else 0
    return pick


@kernel
def play_out(game: Game, m: Words, w: Words, wisher: int) -> None:
    steps = 0
    while game.moves and not game.status and steps < LONGEST_PLAYOUT:
        if wisher >= 0 and game.player(m) - 1 == wisher:
            count = shortlist(game, m, w, wisher, wisher)
            step(game, m, w, w[w[ALLOWED] + below(w + DICE, count)])
        else:
            step(game, m, w, below(w + DICE, game.moves))
        steps += 1


@kernel
def simulate(game: Game, m: Words, w: Words, own: int, k: int, weight: float, reach: float) -> int:
    """Plays on from a guess whose move `k` has the edge EDGE, and credits each edge that it takes.

    Gives 0 if it meets a fault.
    """
    path = w + w[PATH]
    wisher = own if w[w[HAS_WISHES] + own] else -1
    is_short = w[MEASURE] == BY_OUTLOOK
    is_exact = not (game.has_secrets or game.shadow or w[MEASURE])
    dice = game.dice
    turn = whose_turn(game, m, w)
    seat = own
    in_tree = 1
    turns = steps = depth = proof = 0
    context = known = told = 0
    while True:
        if in_tree:
            edge = w + w[EDGE]
            path[2 * depth] = w[EDGE]
            path[2 * depth + 1] = seat
            depth += 1
            proof = edge[PROOF]
            if proof:
                break
            in_tree = edge[VISITS] >= (OUTLOOK_VISITS if is_short else 1) and depth < DEEPEST
            # During `at the same time`, a player's edges hang on their own moves alone.
            context = edge[KEY]
            told = scramble(told + context)
        step(game, m, w, k)
        steps += 1
        if game.status or not game.moves:
            if is_exact and steps == depth and game.dice == dice and not game.status:
                w[path[2 * depth - 2] + PROOF] = game.winners(m) | PROVED
            break
        if is_short:
            turns += whose_turn(game, m, w) != turn
            turn = whose_turn(game, m, w)
            if is_far_enough(game, turns, steps):
                break
        elif not in_tree:
            play_out(game, m, w, wisher)
            break
        mover = seat
        seat = game.player(m) - 1
        if not in_tree:
            k = greedy_step(game, m, w, seat, wisher)
            continue
        if not is_concealed(game, m):
            context = known = told
        elif seat != mover:
            context = known + seat
        count = shortlist(game, m, w, seat, wisher)
        if game.status:
            break
        pick = select(game, w, w + w[KEYS], count, context + seat + 1, seat, weight, reach)
        k = w[w[ALLOWED] + pick]
        if w[VERDICT]:
            w[path[2 * depth - 2] + PROOF] = w[VERDICT]
    if proof:
        for seat in range(game.players):
            w[w[SHARES] + seat] = share_of(game, proof ^ PROVED, seat)
    elif not game.status:
        appraise(game, m, w)
    if game.status:
        return 0
    for at in range(depth):
        edge = w + path[2 * at]
        edge[VISITS] += 1
        edge[SHARE] += w[w[SHARES] + path[2 * at + 1]]
        edge[MARGIN] += w[w[MARGINS] + path[2 * at + 1]] if w[MEASURE] else 0
    return 1


@kernel
def search(game: Game, m: Words, w: Words, seat: int, count: int, budget: int, seed: int) -> int:
    """Gives an index among the `count` moves in ROOTS, after `survey`."""
    moves = game.moves
    roots = w + w[ROOTS]
    sample = w + w[SAMPLE]
    size = 1
    while size <= 2 * budget:
        size *= 2
    w[EDGE_MASK] = size - 1
    clear(w + w[EDGES], size * EDGE_WORDS)
    shares = share_squares = margins = margin_squares = weight = reach = 0.0
    done = base = 0
    for number in range(budget):
        w[DICE] = stream(seed + 1, number)
        pick = select(game, w, roots, count, 0, seat, weight, reach)
        if w[VERDICT]:
            return pick
        w[SIMULATIONS] += 1
        visits = w[w[EDGE] + VISITS]
        future = stream(seed, visits + (number - done) * budget)
        has_run = guess(game, m, w, seat, moves, future, sample) and simulate(
            game, sample, w, seat, roots[pick], weight, reach
        )
        if forgive(game):
            return 0
        if not has_run:
            continue
        base = base if done else w[w[MARGINS] + seat]
        done += 1
        share = w[w[SHARES] + seat] / WHOLE
        margin = float(w[w[MARGINS] + seat] - base) if w[MEASURE] else 0.0
        shares += share
        share_squares += share * share
        margins += margin
        margin_squares += margin * margin
        spread = sqrt(max(margin_squares - margins * margins / done, 0.0) / done)
        weight = MARGIN_WEIGHT / spread if spread > 0.0 else 0.0
        variance = max(share_squares - shares * shares / done, 0.0) / done
        reach = EXPLORATION * sqrt(variance + MARGIN_WEIGHT * MARGIN_WEIGHT)
    return most_trusted(game, w, seat, count, weight, reach)


@kernel
def most_trusted(game: Game, w: Words, seat: int, count: int, weight: float, reach: float) -> int:
    """The first move whose worth is highest once its uncertainty is taken off."""
    pick = ties = 0
    top = WORST
    for at in range(count):
        edge = w + find(w, edge_key(0, w[w[ROOTS] + at]))
        value = WORST
        if edge[PROOF]:
            share = share_of(game, edge[PROOF] ^ PROVED, seat)
            value = share / WHOLE if share else -9.0 - 1.0 / max(edge[VISITS], 1)
        elif edge[VISITS]:
            value = worth(edge, weight) - reach / sqrt(edge[VISITS])
        if value > top:
            top = value
            ties = 0
        if value == top:
            ties += 1
            pick = at if below(w + DICE, ties) == 0 else pick
    return pick
