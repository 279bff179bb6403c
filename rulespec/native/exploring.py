"""Kernels that walk through a game for faults. `checks.search` says where, and keeps what is new.

A trail has two words for each step: the index of the move, and the dice as they stood before it.
The first step of a game is its setup, which has only dice.
"""

from __future__ import annotations

from rulespec.native.algorithms import is_same
from rulespec.native.context import INTERRUPTED, SUGGESTED, Game
from rulespec.native.running import begin, below, scramble, spend
from rulespec.native.words import Words, copy, kernel
from rulespec_compiler.core.expressions import NO_NUMBER

# The words of a walk.
LUCK, POLICY, CLIMB, DICE, IS_NEW, TURNS, STRIDE, LEFT = range(8)
"""The caller sets these: the stream for choices, how to choose, the gauge to push, the stream of
chance, whether to set up a game, the turns so far, the steps between looks at gauges and cards,
and the most steps to take."""
STEPS, TRIED, NEWS, SINCE, WINNERS = range(8, 13)
"""Counts of steps made, moves tried on a copy, cells of news and steps since a look; a mask."""
RUN, WINDOW, KEPT, ACTORS = range(13, 17)
"""For circles: the steps since chance, at which of them a position is kept next and was kept last,
and the mask of the players who have moved since."""
GAUGES, UNSEEN, TURN_MARKS = range(17, 20)
"""How many there are of gauges, of tallies that are still 0, and of tallies that count a turn."""
WALK_WORDS = 20

PAUSED, FOUND_NEWS, OVER, FAULT, CIRCLE = range(5)
UNIFORM, PASSIVE = 0, 1
"""Any other policy is the seed of a taste for each action."""

BUCKETS = 128
CELLS = 4 * BUCKETS
"""For each gauge: its values above and below 0, then its highest and lowest at each time."""
KNOWN_BIT = 62
"""In a card's word of `visits`: someone saw it in play. A lower bit is a family of places."""
IS_RARE, GIVES_UP, ACTION = 1, 2, 4
"""An option's word in `options`: two flags, and above them a number for its action."""
LONGEST_WINDOW = 64
MOST_TRIED = 6


@kernel
def bucket(number: int) -> int:
    """Small numbers each have their own, and from 32 up there are eight for each doubling."""
    shift = 0
    while number >> shift >= 16:
        shift += 1
    return number if shift < 2 else min(8 + 8 * shift + (number >> shift), BUCKETS - 1)


@kernel
def option_at(game: Game, m: Words, move: int) -> int:
    """Taking a move only stores its values, which no line reads unless that move is then made."""
    game.take(m, move)
    tallies = game.tallies()
    tallies[game.option] -= 1
    return game.option


@kernel
def choose(game: Game, m: Words, w: Words, options: Words) -> int:
    moves = game.moves
    if w[POLICY] == UNIFORM or moves == 1:
        return below(w + LUCK, moves)
    if w[POLICY] == PASSIVE:
        return moves - 1
    start = total = first = count = taste = 0
    while start < moves:
        option = option_at(game, m, start)
        end = start + 1
        beyond = moves
        while end < beyond:
            middle = (end + beyond) >> 1
            if option_at(game, m, middle) == option:
                end = middle + 1
            else:
                beyond = middle
        liking = scramble(w[POLICY] + options[option] // ACTION)
        weight = 1 << (liking & 7) + (liking >> 3 & 1) * 4
        if options[option] & IS_RARE and liking >> 4 & 3:
            weight <<= 10
        total += weight
        if below(w + LUCK, total) < weight:
            first = start
            count = end - start
            taste = liking >> 8 & 7
        start = end
    if taste < 2 and below(w + LUCK, 4):
        return first + taste * (count - 1)
    return first + below(w + LUCK, count)


@kernel
def climb(game: Game, m: Words, w: Words, options: Words) -> int:
    """Tries some moves on a copy, with the dice that will come, and gives the best for one gauge.

    `CLIMB` is 1 more than the gauge, and negative to drive it down. A move that faults is best.
    """
    trial = m + 2 * game.size
    moves = game.moves
    dice = game.dice
    ceiling = game.ceiling
    best = record = 0
    first = below(w + LUCK, moves)
    for attempt in range(min(moves, MOST_TRIED)):
        move = (first + attempt) % moves if moves <= MOST_TRIED else choose(game, m, w, options)
        move = below(w + LUCK, moves) if moves > MOST_TRIED and attempt & 1 else move
        copy(trial, m, game.size)
        block = game.take(trial, move)
        game.floor = ceiling
        game.enter(trial, block)
        is_fault = game.status
        value = 0 if is_fault else game.evaluate(trial, abs(w[CLIMB]) - 1, 0)
        value = value if w[CLIMB] > 0 else -value
        game.status = INTERRUPTED if game.status == INTERRUPTED else 0
        game.floor = 0
        game.ceiling = ceiling
        game.moves = moves
        game.dice = dice
        w[TRIED] += 1
        if is_fault or game.status:
            return move
        if not attempt or value > record:
            best = move
            record = value
    return best


@kernel
def tell(w: Words, news: Words, cell: int) -> None:
    news[w[NEWS]] = cell
    w[NEWS] += 1


@kernel
def notice_rules(game: Game, w: Words, unseen: Words, news: Words) -> None:
    tallies = game.tallies()
    at = 0
    while at < w[UNSEEN]:
        if tallies[unseen[at]]:
            tell(w, news, -1 - unseen[at])
            w[UNSEEN] -= 1
            unseen[at] = unseen[w[UNSEEN]]
        else:
            at += 1


@kernel
def notice_values(game: Game, m: Words, w: Words, cells: Words, news: Words) -> None:
    """A cell of the highest or lowest holds twice its record plus 1, so that 0 means none yet."""
    time = bucket(w[TURNS])
    for gauge in range(w[GAUGES]):
        value = game.evaluate(m, gauge, 0)
        if game.status == INTERRUPTED:
            return
        if game.status or value == NO_NUMBER:
            game.status = 0
            continue
        cell = gauge * CELLS + bucket(abs(value)) + (BUCKETS if value < 0 else 0)
        if not cells[cell]:
            cells[cell] = 1
            tell(w, news, cell)
        for side in range(2):
            cell = gauge * CELLS + (2 + side) * BUCKETS + time
            record = 2 * (-value if side else value) + 1
            if not cells[cell] or record > cells[cell]:
                cells[cell] = record
                tell(w, news, cell)


@kernel
def notice_cards(game: Game, m: Words, w: Words, visits: Words, bits: Words, news: Words) -> None:
    """`bits` has the bit of each place's family."""
    for card in range(game.first_card, game.end_card):
        bit = bits[m[game.where + card]]
        if bit > 2 and (not game.has_secrets or m[game.seen + card]):
            bit |= 1 << KNOWN_BIT
        if bit & ~visits[card]:
            visits[card] |= bit
            tell(w, news, w[GAUGES] * CELLS + card)


@kernel
def closes_circle(game: Game, m: Words, w: Words, player: int) -> int:
    """Whether play is back at a position that was kept, in the words after `m`, since chance."""
    w[RUN] += 1
    if w[KEPT]:
        w[ACTORS] |= 1 << player - 1
        if is_same(m, m + game.size, game.size):
            return 1
    if w[RUN] >= w[WINDOW]:
        copy(m + game.size, m, game.size)
        w[KEPT] = w[RUN]
        w[ACTORS] = 0
        w[WINDOW] = w[RUN] + (w[RUN] if w[RUN] < LONGEST_WINDOW else 1 << below(w + LUCK, 8))
    return 0


@kernel
def settle_result(game: Game, m: Words) -> int:
    """Gives the winners. Working them out, and the scores, can fault too."""
    winners = game.winners(m)
    for seat in range(game.players if game.has_score else 0):
        if not game.status:
            game.score(m, seat + 1)
    return winners


@kernel
def count_turns(game: Game, w: Words, marks: Words) -> int:
    tallies = game.tallies()
    turns = 0
    for at in range(w[TURN_MARKS]):
        turns += tallies[marks[at]]
    return turns


@kernel
def wander(
    game: Game, m: Words, w: Words, trail: Words, options: Words, marks: Words,
    unseen: Words, cells: Words, visits: Words, bits: Words, news: Words,
) -> int:  # fmt: skip
    """Plays on until something is new, or the walk is over. With no `STRIDE`, nothing is new."""
    w[STEPS] = w[TRIED] = w[NEWS] = 0
    game.dice = w[DICE]
    turns = count_turns(game, w, marks) - w[TURNS]
    if w[IS_NEW]:
        w[IS_NEW] = trail[0] = 0
        trail[1] = game.dice
        w[STEPS] = 1
        begin(game, m, game.dice)
    else:
        game.offer(m, SUGGESTED)
    while game.moves and w[LEFT] > 0 and not game.status and not w[NEWS]:
        player = game.player(m)
        if w[CLIMB] and game.moves > 1 and below(w + LUCK, 8):
            turns -= count_turns(game, w, marks)
            move = climb(game, m, w, options)
            turns += count_turns(game, w, marks)
        else:
            move = choose(game, m, w, options)
        trail[2 * w[STEPS]] = move
        trail[2 * w[STEPS] + 1] = w[DICE] = game.dice
        w[STEPS] += 1
        w[LEFT] -= 1
        game.enter(m, game.take(m, move))
        if not game.status:
            spend(game)
        if game.status or not game.moves:
            break
        if game.dice != w[DICE] or options[game.option] & GIVES_UP:
            w[RUN] = w[KEPT] = 0
            w[WINDOW] = 4
        elif closes_circle(game, m, w, player):
            return CIRCLE
        if w[STRIDE]:
            w[TURNS] = count_turns(game, w, marks) - turns if w[TURN_MARKS] else w[TURNS] + 1
            notice_rules(game, w, unseen, news)
            w[SINCE] += 1
            if w[SINCE] >= w[STRIDE]:
                w[SINCE] = 0
                notice_cards(game, m, w, visits, bits, news)
                notice_values(game, m, w, cells, news)
    w[DICE] = game.dice
    if not game.status and not game.moves:
        notice_cards(game, m, w, visits, bits, news)
        w[WINNERS] = settle_result(game, m)
        return FAULT if game.status else OVER
    return FAULT if game.status else FOUND_NEWS if w[NEWS] else PAUSED


@kernel
def follow(game: Game, m: Words, trail: Words, steps: int) -> int:
    """Plays a trail that may have been cut, and mends its moves. Gives how many steps were made."""
    begin(game, m, trail[1])
    step = 1
    while step < steps and game.moves and not game.status:
        trail[2 * step] %= game.moves
        game.dice = trail[2 * step + 1]
        game.enter(m, game.take(m, trail[2 * step]))
        step += 1
    if not game.status and not game.moves:
        settle_result(game, m)
    return step
