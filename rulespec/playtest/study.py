"""Kernels that play whole games between bots and watch them: seeds in, columns and counters out.

`s` is a block like the bots' `w`. An item is an action, a card as named by an action, or a space of
a board. Each has six numbers in a game; their sums, squares and products give rates with intervals.
"""

from __future__ import annotations

from rulespec.bots.choosing import choose
from rulespec.bots.racing import whose_turn
from rulespec.bots.weighing import forgive, shortlist, standing, step
from rulespec.bots.workspace import MOST_MOVES, NAMED, NAMED_FROM, OPTIONS
from rulespec.native.context import DECLINED, Game
from rulespec.native.playouts import FAULTY, FINISHED, UNFINISHED, note_result
from rulespec.native.running import begin
from rulespec.native.words import Words, bit_count, clear, inline_kernel, kernel
from rulespec_compiler.core.expressions import NO_NUMBER

(
    MOST, LEAD_BY, ROUND_AT, MEAN_COUNT, REQUIREMENT_COUNT, TOUCHED_COUNT, LOOKS,
    ACTION_ITEMS, CARD_ITEMS, SPACE_ITEMS, STOP_ITEMS, TOKENS,
    NOTES, TOUCHED, LEADERS, POSITION, FIELDS,
) = range(17)  # fmt: skip

RESULT, WINNERS, ENDING, DECISIONS, FIRST, STATUS, SCORES = range(7)
"""The columns of `native.playouts`. After a score for each seat come these:"""
ROUNDS, LEAD_CHANGES, HALFWAY, UNMET, MEANS = range(5)
"""HALFWAY is a mask of the seats that led then, and UNMET of the winner's `require` lines."""
TO_REDO = -1

OFFERED_TO, TAKEN_BY, WON_BY, TIMES_OFFERED, TIMES_TAKEN, TIMES_BY_WINNER, NUMBERS = range(7)
SUMS, SQUARES, PRODUCTS, GAMES, COUNTERS = range(0, 5 * NUMBERS, NUMBERS)
"""A product is with the next number, and GAMES counts those in which a number is not 0."""
LAST_OFFER = NUMBERS
BY_SEAT = NUMBERS + 1
"""An item's notes during a game: its numbers, with masks of seats for the first two, and these."""
MOST_LOOKS = 1 << 16


@inline_kernel
def note(game: Game, s: Words, item: int, seat: int, decision: int, is_taken: int) -> None:
    if not item:
        return
    notes = s + s[NOTES] + item * (BY_SEAT + game.players)
    if not notes[OFFERED_TO]:
        s[s[TOUCHED] + s[TOUCHED_COUNT]] = item
        s[TOUCHED_COUNT] += 1
    notes[OFFERED_TO] |= 1 << seat
    if notes[LAST_OFFER] >> 1 != decision:
        notes[LAST_OFFER] = decision << 1
        notes[TIMES_OFFERED] += 1
    if is_taken and not notes[LAST_OFFER] & 1:
        notes[LAST_OFFER] |= 1
        notes[TAKEN_BY] |= 1 << seat
        notes[TIMES_TAKEN] += 1
        notes[BY_SEAT + seat] += 1


@kernel
def watch(game: Game, m: Words, w: Words, s: Words, seat: int, decision: int, taken: int) -> None:
    if game.moves > w[MOST_MOVES]:
        return
    shortlist(game, m, w, seat, -1)
    for k in range(0 if game.status else game.moves):
        option = w[w[OPTIONS] + k]
        note(game, s, s[s[ACTION_ITEMS] + option], seat, decision, k == taken)
        for at in range(w[w[NAMED_FROM] + k], w[w[NAMED_FROM] + k + 1]):
            thing = w[w[NAMED] + at]
            if thing >= game.first_card and thing < game.end_card:
                first = s[s[CARD_ITEMS] + option]
                item = first + game.faces[thing] - game.first_card if first else 0
                note(game, s, item, seat, decision, k == taken)
                thing = m[game.where + thing]
            note(game, s, s[s[SPACE_ITEMS] + thing], seat, decision, k == taken)


@kernel
def note_stops(game: Game, m: Words, s: Words, player: int, decision: int) -> None:
    """TOKENS has a count, and then the rows of `Subjects.tokens`."""
    for index in range(s[s[TOKENS]] if player else 0):
        row = s + s[TOKENS] + 1 + 3 * index
        if row[1] == player and m[row[0]]:
            space = row[2] if row[2] else m[row[0]]
            note(game, s, s[s[STOP_ITEMS] + space], player - 1, decision, 1)


@kernel
def count_items(game: Game, s: Words, winners: int, is_finished: int, counters: Words) -> None:
    """Adds a finished game's notes to the counters, and clears them either way."""
    for index in range(s[TOUCHED_COUNT]):
        item = s[s[TOUCHED] + index]
        notes = s + s[NOTES] + item * (BY_SEAT + game.players)
        notes[WON_BY] = bit_count(notes[TAKEN_BY] & winners)
        notes[TAKEN_BY] = bit_count(notes[TAKEN_BY])
        notes[OFFERED_TO] = bit_count(notes[OFFERED_TO])
        for seat in range(game.players):
            notes[TIMES_BY_WINNER] += notes[BY_SEAT + seat] * (winners >> seat & 1)
        notes[LAST_OFFER] = 0
        own = counters + item * COUNTERS
        for at in range(NUMBERS if is_finished else 0):
            own[SUMS + at] += notes[at]
            own[SQUARES + at] += notes[at] * notes[at]
            own[PRODUCTS + at] += notes[at] * notes[at + 1]
            own[GAMES + at] += notes[at] != 0
        clear(notes, BY_SEAT + game.players)
    s[TOUCHED_COUNT] = 0


@kernel
def look(game: Game, m: Words, s: Words) -> None:
    """Notes who leads now, if that can be worked out."""
    if not s[LEAD_BY] or s[LOOKS] == MOST_LOOKS or game.status:
        return
    leaders = top = 0
    for seat in range(game.players):
        value = standing(game, m, s[LEAD_BY], seat)
        if not leaders or value > top:
            top = value
            leaders = 0
        leaders |= (value == top) << seat
    if not game.status:
        s[s[LEADERS] + s[LOOKS]] = leaders
        s[LOOKS] += 1
    forgive(game)


@kernel
def sum_up(game: Game, m: Words, s: Words, out: Words, games: int) -> None:
    """A lead changes when it is held by nobody who held it last. A tie for it changes nothing."""
    leaders = s + s[LEADERS]
    holders = game.everyone
    out[ROUNDS * games] = m[s[ROUND_AT]] if s[ROUND_AT] else 0
    for at in range(s[LOOKS]):
        out[LEAD_CHANGES * games] += not leaders[at] & holders
        holders = leaders[at] & holders if leaders[at] & holders else leaders[at]
    out[HALFWAY * games] = leaders[(s[LOOKS] - 1) // 2] if s[LOOKS] else game.everyone
    for index in range(s[MEAN_COUNT]):
        value = game.evaluate(m, 1 + index, 0)
        out[(MEANS + index) * games] = NO_NUMBER if game.status else value
        if forgive(game):
            return
    for index in range(s[REQUIREMENT_COUNT]):
        is_met = game.evaluate(m, 1 + s[MEAN_COUNT] + index, 1)
        out[UNMET * games] |= (not is_met and not game.status) << index
        if forgive(game):
            return


@kernel
def study_one(
    game: Game, w: Words, s: Words, seed: int, script: Words, out: Words, games: int
) -> None:
    m = s + s[POSITION]
    begin(game, m, seed)
    decisions = turn = s[LOOKS] = 0
    first = -1
    while game.moves and not game.status and decisions < s[MOST]:
        seat = game.player(m) - 1
        if m[game.playing]:
            first = seat if first < 0 else first
            if whose_turn(game, m, w) != turn:
                turn = whose_turn(game, m, w)
                look(game, m, s)
                note_stops(game, m, s, turn, decisions + 1)
        if game.status:
            break
        k = script[1 + decisions] if script[0] else choose(game, m, w, seat, seed, decisions)
        decisions += 1
        if not game.status:
            watch(game, m, w, s, seat, decisions, k)
        step(game, m, w, k)
    out[DECISIONS * games] = decisions
    out[FIRST * games] = first
    if not game.status and not game.moves:
        note_result(game, m, out, games)
        look(game, m, s)
        if not game.status:
            sum_up(game, m, s, out + (SCORES + game.players) * games, games)
    if game.status:
        out[RESULT * games] = TO_REDO if game.status == DECLINED else FAULTY
    else:
        out[RESULT * games] = UNFINISHED if game.moves else FINISHED


@kernel
def study(
    game: Game,
    w: Words,
    s: Words,
    seed: int,
    games: int,
    script: Words,
    out: Words,
    counters: Words,
) -> None:
    """`script` is a 0, or for one game a 1 and then the index of each of its moves."""
    for number in range(games):
        study_one(game, w, s, seed + number, script, out + number, games)
        count_items(game, s, out[WINNERS * games + number], out[number] == FINISHED, counters)
        if forgive(game):
            return
