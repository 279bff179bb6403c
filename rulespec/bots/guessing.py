"""Kernels that guess at secrets: a position and a seat in, one that looks the same to it out.

They follow `engine.sampling`, at the speed that search needs. A guess depends on the dice and on
what the seat knows, never on where the unseen cards really are.
"""

from __future__ import annotations

from rulespec.bots.workspace import (
    ACTOR,
    BEFORE,
    DEALT,
    DICE,
    FITS,
    LIVE_WORDS,
    MARKS,
    OWN_PIECES,
    OWN_PLACES,
    OWN_WORDS,
    POINTERS,
    POOL,
    RANKS,
    ROOMINESS,
    SET,
    SINGLE,
    SPOTS,
    SUCCESSORS,
    UNSEEN,
)
from rulespec.engine.sampling import MOST_STEPS
from rulespec.native.cards import bit_of, slot_of, word_of
from rulespec.native.context import INTERRUPTED, SUGGESTED, Game
from rulespec.native.running import below, scramble, spend, stream
from rulespec.native.words import Words, copy, inline_kernel, kernel
from rulespec_compiler.layout import POINT, TICKS

MOST_TRIES = 50
POSITIVE = 2**62 - 1
BATCH_SHIFT = 46
"""A card's rank is its batch, then how many cards its place takes, the place, and its slot."""


@inline_kernel
def is_concealed(game: Game, m: Words) -> int:
    return game.shadow != 0 and m[game.shadow + POINT] != 0


@inline_kernel
def is_open(game: Game, m: Words, card: int) -> int:
    mask = game.open_at[m[game.where + card]]
    return mask != 0 and m[mask + word_of(game, card)] & bit_of(game, card) != 0


@kernel
def survey(game: Game, m: Words, w: Words, seat: int) -> None:
    """Finds the cards that the seat has not seen. It comes once before any number of guesses."""
    if not game.has_secrets:
        return
    spots = w + w[SPOTS]
    ranks = w + w[RANKS]
    marks = w + w[MARKS]
    together = is_concealed(game, m)
    start = m + together * game.shadow
    mark_cards(game, start, w)
    count = 0
    for card in range(game.first_card, game.end_card):
        w[w[SUCCESSORS] + card] = card
        if start[game.seen + card] >> seat & 1:
            continue
        is_seen_now = together and m[game.seen + card] >> seat & 1
        if is_seen_now and w[w[w[OWN_PLACES] + seat] + m[game.where + card]]:
            continue
        place = start[game.where + card]
        row = game.row_at[place]
        slot = slot_of(start, row, card) - row if row and not is_open(game, start, card) else 0
        rank = start[game.batch + card] << BATCH_SHIFT | w[w[ROOMINESS] + place] << 31
        ranks[card] = rank | place << 15 | slot
        at = count
        while at and comes_before(ranks, marks, card, spots[at - 1]):
            spots[at] = spots[at - 1]
            at -= 1
        spots[at] = card
        count += 1
    gather_pools(w, count)


@kernel
def mark_cards(game: Game, m: Words, w: Words) -> None:
    """Cards in one spot are told apart by who has seen them and by what points to them."""
    marks = w + w[MARKS]
    for card in range(game.first_card, game.end_card):
        marks[card] = m[game.seen + card]
    pointers = w + w[POINTERS]
    for index in range(pointers[0]):
        address = pointers[1 + 2 * index]
        shape = pointers[2 + 2 * index]
        for at in range(1 if shape == SINGLE else m[address]):
            card = m[address + (shape != SINGLE) + at]
            if card >= game.first_card and card < game.end_card:
                marks[card] = marks[card] + scramble(address + (shape != SET) * at) & POSITIVE


@inline_kernel
def comes_before(ranks: Words, marks: Words, one: int, other: int) -> int:
    return ranks[one] < ranks[other] or (ranks[one] == ranks[other] and marks[one] < marks[other])


@inline_kernel
def batch_end(w: Words, first: int, count: int) -> int:
    spots = w + w[SPOTS]
    ranks = w + w[RANKS]
    end = first + 1
    while end < count and ranks[spots[end]] >> BATCH_SHIFT == ranks[spots[first]] >> BATCH_SHIFT:
        end += 1
    return end


@kernel
def gather_pools(w: Words, count: int) -> None:
    """Lists each batch by id, and drops one whose cards all lie alike, as in a shuffled pile."""
    spots = w + w[SPOTS]
    pool = w + w[POOL]
    kept = 0
    first = 0
    while first < count:
        end = batch_end(w, first, count)
        if comes_before(w + w[RANKS], w + w[MARKS], spots[first], spots[end - 1]):
            low = kept
            for index in range(first, end):
                card = spots[index]
                spots[kept] = card
                at = kept
                while at > low and pool[at - 1] > card:
                    pool[at] = pool[at - 1]
                    at -= 1
                pool[at] = card
                kept += 1
        first = end
    w[UNSEEN] = kept


@kernel
def deal(game: Game, m: Words, w: Words) -> int:
    """Picks a successor for each unseen card. Gives 0 if a place is left with none that fits."""
    spots = w + w[SPOTS]
    dealt = w + w[DEALT]
    copy(dealt, w + w[POOL], w[UNSEEN])
    end = 0
    for at in range(w[UNSEEN]):
        if at == end:
            end = batch_end(w, at, w[UNSEEN])
        fits = w + w[w[FITS] + m[game.where + spots[at]]]
        pick = at + below(w + DICE, end - at)
        if not fits[dealt[pick]]:
            fitting = 0
            for other in range(at, end):
                fitting += fits[dealt[other]]
                if fits[dealt[other]] and below(w + DICE, fitting) == 0:
                    pick = other
            if not fitting:
                return 0
        w[w[SUCCESSORS] + spots[at]] = dealt[pick]
        dealt[pick] = dealt[at]
    return 1


@kernel
def exchange(game: Game, m: Words, w: Words, out: Words) -> None:
    """`out` starts as a copy of `m`, and gets each unseen card's successor in its stead."""
    spots = w + w[SPOTS]
    successors = w + w[SUCCESSORS]
    for at in range(w[UNSEEN]):
        card = spots[at]
        place = m[game.where + card]
        out[game.mask_at[place] + word_of(game, card)] &= ~bit_of(game, card)
        if game.open_at[place]:
            out[game.open_at[place] + word_of(game, card)] &= ~bit_of(game, card)
    for at in range(w[UNSEEN]):
        card = spots[at]
        other = successors[card]
        place = m[game.where + card]
        out[game.mask_at[place] + word_of(game, other)] |= bit_of(game, other)
        if is_open(game, m, card):
            out[game.open_at[place] + word_of(game, other)] |= bit_of(game, other)
        elif game.row_at[place]:
            out[slot_of(m, game.row_at[place], card)] = other
        out[game.where + other] = place
        out[game.seen + other] = m[game.seen + card]
        out[game.batch + other] = m[game.batch + card]
    pointers = w + w[POINTERS]
    for index in range(pointers[0]):
        shape = pointers[2 + 2 * index]
        first = pointers[1 + 2 * index] + (shape != SINGLE)
        for address in range(first, first + (1 if shape == SINGLE else m[first - 1])):
            card = m[address]
            if card >= game.first_card and card < game.end_card:
                card = successors[card]
            at = address
            while shape == SET and at > first and out[at - 1] > card:
                out[at] = out[at - 1]
                at -= 1
            out[at] = card


@kernel
def copy_spans(spans: Words, source: Words, out: Words) -> None:
    for index in range(spans[0]):
        start = spans[1 + 2 * index]
        copy(out + start, source + start, spans[2 + 2 * index] - start)


@kernel
def copy_own(game: Game, now: Words, w: Words, seat: int, out: Words) -> None:
    pieces = w + w[w[OWN_PIECES] + seat]
    for index in range(pieces[0]):
        place = pieces[1 + 4 * index]
        count = pieces[2 + 4 * index]
        where = pieces[4 + 4 * index]
        out[pieces[3 + 4 * index]] += out[count] - now[count]
        if where and (now[count] or out[where] == place):
            out[where] = now[where]
    copy_spans(w + w[w[OWN_WORDS] + seat], now, out)
    for card in range(game.first_card, game.end_card):
        if w[w[w[OWN_PLACES] + seat] + now[game.where + card]]:
            out[game.where + card] = now[game.where + card]
            if game.has_secrets:
                out[game.seen + card] = now[game.seen + card]
                out[game.batch + card] = now[game.batch + card]


@kernel
def rerun(game: Game, m: Words, w: Words, seat: int, out: Words) -> int:
    """Plays `at the same time` again at random, up to the seat. Gives 0 if it is not reached."""
    now = w + w[BEFORE]
    copy(now, m, game.size)
    copy(out, m + game.shadow, game.shadow)
    if game.has_secrets:
        exchange(game, m, w, now)
        exchange(game, m + game.shadow, w, out)
    copy(out + game.shadow, out, game.shadow)
    game.derive(out)
    game.enter(out, out[POINT])
    steps = 0
    while game.moves and not game.status and is_concealed(game, out) and steps < MOST_STEPS:
        if out[w[ACTOR]] == now[w[ACTOR]]:
            copy_own(game, now, w, seat, out)
            copy_spans(w + w[w[LIVE_WORDS] + now[POINT]], now, out)
            out[POINT] = now[POINT]
            out[TICKS] = now[TICKS]
            return 1
        game.enter(out, game.take(out, below(w + DICE, game.moves)))
        steps += 1
    return 0


@kernel
def guess(game: Game, m: Words, w: Words, seat: int, moves: int, seed: int, out: Words) -> int:
    """Makes a guess in which the seat has so many `moves`, and lists them. Gives 0 if it fails.

    The seed also sets the bot's dice and the game's, so it stands for one whole future.
    """
    w[DICE] = stream(seed, 0)
    game.dice = stream(seed, 1)
    for _ in range(MOST_TRIES):
        spend(game)
        if game.status == INTERRUPTED:
            return 0
        game.status = 0
        if game.has_secrets and not deal(game, m + is_concealed(game, m) * game.shadow, w):
            continue
        if game.shadow and is_concealed(game, m):
            if not rerun(game, m, w, seat, out):
                continue
            game.derive(out)
        else:
            copy(out, m, game.size)
            if game.has_secrets and w[UNSEEN]:
                exchange(game, m, w, out)
                game.derive(out)
        if game.offer(out, SUGGESTED) == moves and not game.status:
            return 1
    return 0
