"""Whole games between random players, inside native code: seeds in, a result for each game out.

A seed gives the game that random bots play on the interpreter with that seed.
"""

from __future__ import annotations

import time
from collections.abc import Iterator

import attrs

from rulespec.engine import Engine, PlayFault, State, dice
from rulespec.engine.dice import GAMMA
from rulespec.native.builds import Build
from rulespec.native.code import Buffer, Code, buffer
from rulespec.native.compiled import Native
from rulespec.native.context import DECLINED, INTERRUPTED, Game
from rulespec.native.ir import signed
from rulespec.native.running import scramble, set_out, spend, stream
from rulespec.native.words import Words, high_product, kernel
from rulespec_compiler.model.rules import Claim

FINISHED, UNFINISHED, FAULTY = range(3)
MOST_DECISIONS = 100_000

FIRST_BATCH = 16
MOST_IN_A_BATCH = 1 << 15
BATCH_SECONDS = 0.1

_RESULT, _WINNERS, _ENDING, _DECISIONS, _FIRST, _STATUS, _SCORES = range(7)
_TO_REDO = -1


@kernel
def play_one(
    game: Game, m: Words, streams: Words, seed: int, most: int, out: Words, step: int
) -> None:
    for seat in range(game.players):
        streams[seat] = stream(seed, seat)
    # With one call of `enter`, LLVM joins a small game and this loop into one function.
    block = set_out(game, m, seed)
    decisions = 0
    first = likely = -1
    luck = 0
    while True:
        game.enter(m, block)
        if game.status or not game.moves or decisions >= most:
            break
        seat = game.player(m) - 1
        first = seat if first < 0 and m[game.playing] else first
        spend(game)
        if game.status:
            break
        decisions += 1
        if seat != likely:
            luck = scramble(streams[seat] + decisions * GAMMA)
        pick = high_product(luck, game.moves)
        # The processor draws for the next seat while it is still making this move.
        likely = 0 if seat == game.players - 1 else seat + 1
        luck = scramble(streams[likely] + (decisions + 1) * GAMMA)
        block = game.take(m, pick)
    out[_DECISIONS * step] = decisions
    out[_FIRST * step] = first
    if not game.status and not game.moves:
        note_result(game, m, out, step)
    out[_STATUS * step] = game.status
    if game.status == DECLINED or (game.status and decisions == most):
        out[_RESULT * step] = _TO_REDO
    else:
        out[_RESULT * step] = FAULTY if game.status else UNFINISHED if game.moves else FINISHED


@kernel
def note_result(game: Game, m: Words, out: Words, step: int) -> None:
    winners = game.winners(m)
    loss = -1 if winners or game.cooperative else 0
    for seat in range(game.players):
        if game.has_score:
            out[(_SCORES + seat) * step] = game.score(m, seat + 1)
        else:
            out[(_SCORES + seat) * step] = 1 if winners >> seat & 1 else loss
    if game.status:
        for seat in range(game.players):
            out[(_SCORES + seat) * step] = 0
    else:
        out[_WINNERS * step] = winners
        out[_ENDING * step] = m[game.ending]


@kernel
def play_many(
    game: Game, m: Words, seed: int, stride: int, games: int, most: int, out: Words
) -> int:
    """Gives how many games are left to the interpreter."""
    left = 0
    for number in range(games):
        play_one(game, m, m + game.size, seed + number * stride, most, out + number, games)
        left += out[number] == _TO_REDO
        if game.status != INTERRUPTED:
            game.status = 0
            spend(game)
        if game.status:
            break
    return left


def build_for(checking: bool = False, counting: bool = False) -> Build:
    return Build((play_many,), checking=checking, counting=counting)


@attrs.frozen
class Batch:
    """Each column has an entry for each seed. `seconds` is the time that the games alone took.

    - `results` are FINISHED, UNFINISHED (cut off) or FAULTY.
    - `winners` are masks of seats, `endings` ids of things, and `scores` has a column for each
      seat, as in `State.scores`. All are 0 unless the game finished.
    - `first` is the seat that made the first decision after setup, or -1.
    - `statuses` tell the faults of faulty games apart: see `Native.faults`. DECLINED says nothing.
    - `tallies` are the counters of a checking or counting build, indexed as in `Native.tallies`.
    """

    seeds: range
    results: Buffer
    winners: Buffer
    endings: Buffer
    decisions: Buffer
    first: Buffer
    statuses: Buffer
    scores: tuple[Buffer, ...]
    tallies: list[int]
    seconds: float


def batches(
    native: Native,
    seeds: range,
    checking: bool = False,
    counting: bool = False,
    most: int = MOST_DECISIONS,
    optimised: bool | None = None,
) -> Iterator[Batch]:
    """Plays a game for each seed, in batches of about a tenth of a second."""
    build = build_for(checking, counting)
    code, size = native.code(build, optimised), FIRST_BATCH
    while seeds:
        yield (batch := _play(native, code, seeds[:size], most))
        each = max(batch.seconds / len(batch.seeds), 1e-9)
        seeds = seeds[size:]
        size = max(1, min(int(BATCH_SECONDS / each), 8 * size, MOST_IN_A_BATCH))
        if optimised is None and seeds:
            # A very short batch says more about the cost of a call than about that of a game.
            left = (seeds.stop - seeds.start) // seeds.step if batch.seconds > 0.002 else 0
            code = native.code_for(build, batch.seconds, each * left)


def _play(native: Native, code: Code, seeds: range, most: int) -> Batch:
    players, games = native.layout.world.players, len(seeds)
    out, position = buffer((_SCORES + players) * games), buffer(code.size + players)
    started = time.perf_counter()
    left = code.call(play_many, position, signed(seeds.start), seeds.step, games, most, out)
    tallies = code.take_tallies()
    for number in range(games) if left else ():
        if out[number] == _TO_REDO:
            row, witnessed = _redone(native.reference, seeds[number], code.build.checking, most)
            for column, value in enumerate(row):
                out[column * games + number] = value
            for claim in witnessed:
                tallies[native.tallies.claims[claim]] += 1
    seconds = time.perf_counter() - started
    columns = [out[at : at + games] for at in range(0, len(out), games)]
    results, winners, endings, decisions, first, statuses, *scores = columns
    return Batch(
        seeds,
        results,
        winners,
        endings,
        decisions,
        first,
        statuses,
        tuple(scores),
        tallies,
        seconds,
    )


def _play_on(state: State, most: int) -> Iterator[int]:
    """Gives each seat before it moves."""
    while state.player is not None and state.decisions < most:
        own, moves = dice.stream(state.seed, state.player), state.moves()
        yield state.player
        own.skip(state.decisions)
        state.apply(moves[own.below(len(moves))])


def is_playing(state: State) -> bool:
    """Whether setup is over."""
    slot = state.engine.program.yardsticks.playing
    return slot is None or bool(state.engine.layout.slots[slot].read(state.memory))


def _redone(engine: Engine, seed: int, checking: bool, most: int) -> tuple[list[int], set[Claim]]:
    row = [FAULTY, 0, 0, 0, -1, DECLINED]
    try:
        state = engine.start(seed, checking=checking)
        for seat in _play_on(state, most):
            row[_FIRST] = seat if row[_FIRST] < 0 and is_playing(state) else row[_FIRST]
            row[_DECISIONS] += 1
        if not state.is_over:
            return [UNFINISHED, *row[1:]], state.witnessed
        winners = sum(1 << seat for seat in state.winners)
        ending = state.memory[engine.ending_at]
        return [FINISHED, winners, ending, *row[_DECISIONS:], *state.scores], state.witnessed
    except PlayFault:
        return row, set()
