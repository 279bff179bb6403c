"""Faults, huge lists, interruptions and threads: native code answers, and never crashes."""

import concurrent.futures
import signal

import pytest

from common.every_game import compiled
from native.lockstep import compare_playouts, from_text, random_game, rows
from rulespec import native
from rulespec.counting import count_sequences
from rulespec.engine import PlayFault
from rulespec.native import context, playouts

GAME = """\
game "Limits":
  players 2
track total: number = 0
track die: 0 to 5 = 1
play:
  take turns, at most 3 times:
    must act
action act:
{}
winner:
  require always_wins: total >= 0
"""


def game_with(*lines):
    return from_text(GAME.format("\n".join("  " + line for line in lines)))


def first_batch(engine, seeds=range(8), **options):
    return next(playouts.batches(native.native_of(engine), seeds, **options))


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("add die to die", "out-of-range"),
        ("set total to (total + die) * 4_000_000_000_000_000_000", "overflow"),
        ("set total to 7 mod die", "zero"),
        ("repeat, until die is 9 - total:\n    set total to 0", "endless-loop"),
    ],
)
def test_a_batch_names_the_fault_that_the_interpreter_words(line, code):
    engine = game_with("roll die", line)
    own, batch = native.native_of(engine), first_batch(engine)
    at = batch.results.index(playouts.FAULTY)
    with pytest.raises(PlayFault) as raised:
        random_game(own.reference, batch.seeds[at])
    found = own.faults(playouts.build_for())[batch.statuses[at] - context.FIRST_FAULT]
    assert code in found.code
    assert (found.code, found.span) == (
        raised.value.diagnostics[0].code,
        raised.value.diagnostics[0].span,
    )
    compare_playouts(engine, range(3))


def test_a_list_too_long_for_native_code_is_left_to_the_interpreter():
    engine = game_with(
        "roll die", "set total to last of ([k * die for each k in 1 to 70_000] + [die])"
    )
    assert set(first_batch(engine, range(2)).statuses) == {context.DECLINED}
    compare_playouts(engine, range(2))
    state = random_game(engine, 1)
    assert engine.machine.handed_back == 3
    assert state.memory == random_game(native.native_of(engine).reference, 1).memory


def test_a_random_move_is_found_without_listing_them_all():
    engine = game_with("choose j in 1 to 3000", "choose k in 1 to 100_000", "set total to j + k")
    assert set(first_batch(engine).results) == {playouts.FINISHED}


def test_many_moves_are_all_listed():
    engine = game_with("choose k in 1 to 40_000", "set total to k")
    state = engine.start(1)
    assert engine.machine.moves(state.memory, False) == [(0, k) for k in range(1, 40_001)]
    assert engine.machine.handed_back == 0


def test_games_that_are_cut_off_are_unfinished():
    batch = first_batch(game_with("roll die"), most=2)
    assert set(batch.results) == {playouts.UNFINISHED} and set(batch.decisions) == {2}
    assert not any(batch.winners)


def test_results_do_not_depend_on_how_the_seeds_are_split():
    own = native.native_of(native.engine_for(compiled("pig").game().program))

    def played(seeds):
        return [row for batch in playouts.batches(own, seeds) for row in rows(own, batch)]

    whole = played(range(2**64 - 100, 2**64 + 200))
    assert whole[100:] == played(range(200)) and whole[100::7] == played(range(0, 200, 7))
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(played, [range(200)] * 8)) == [whole[100:]] * 8


def test_counting_builds_count_blocks_and_options():
    engine = game_with("roll die")
    own, batch = native.native_of(engine), first_batch(engine, counting=True)
    assert batch.tallies[own.tallies.blocks[own.program.entry]] == 8
    assert (
        sum(batch.tallies[at] for at in own.tallies.options.values()) == sum(batch.decisions) == 24
    )


def test_counting_reports_a_fault_alike_on_both_engines():
    engine, faults = game_with("roll die", "add die to die"), []
    for one in (engine, native.native_of(engine).reference):
        with pytest.raises(PlayFault) as raised:
            count_sequences(one, 4)
        faults.append((raised.value.diagnostics, raised.value.steps))
    assert faults[0] == faults[1] and faults[0][1]


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
@pytest.mark.parametrize(
    "lines",
    [
        ["set total to sum(j * k mod 7 for each j in (die to 30) for each k in (1 to 99_999))"],
        ["choose j in 1 to 20", "choose k in 1 to 99_999 where j * k mod 99_991 is die"],
    ],
)
def test_ctrl_c_stops_a_step_that_takes_long(lines):
    engine = game_with(*lines)
    native.native_of(engine).code(playouts.build_for())
    usual = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        with pytest.raises(KeyboardInterrupt):
            first_batch(engine, range(10_000))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, usual)
    assert native.native_of(engine).code(playouts.build_for()).status == context.INTERRUPTED
