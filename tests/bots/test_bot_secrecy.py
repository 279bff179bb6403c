"""The built-in bots know what their seat knows, and think alike in machine code and in Python."""

from pathlib import Path

import pytest

import rulespec
from rulespec import bots, native
from rulespec.bots import workspace
from rulespec.bots.guessing import guess, survey
from rulespec.bots.hosts import Compiled, Emulated
from rulespec.native.context import SUGGESTED, Game
from rulespec.native.words import Words, kernel

TESTS = Path(__file__).parent.parent
QUICK = ["kuhn-poker", "cat-between-us", TESTS / "secrets/draft.rules"]
OTHERS = ["hearts", "cathood", "cat-therapy", "cat-opoly", TESTS / "library/lowest-unique.rules"]
OTHERS += [TESTS / f"secrets/{name}.rules" for name in ("hints", "peek", "swap")]
GAMES = [*QUICK, *(pytest.param(name, marks=pytest.mark.slow) for name in OTHERS)]


@kernel
def one_guess(game: Game, m: Words, w: Words, seat: int, seed: int, out: Words) -> int:
    game.derive(m)
    moves = game.offer(m, SUGGESTED)
    survey(game, m, w, seat)
    return guess(game, m, w, seat, moves, seed, out)


def positions(game, count, every=1):
    seed = 0
    while count:
        state, seed = game.start(seed), seed + 1
        seats = [bots.RandomBot(seed, seat) for seat in range(game.players)]
        while count and not state.is_over:
            yield state.copy()
            count -= 1
            bots.play_out(state, seats, state.decisions + every)


def guesser(game, is_native):
    engine, build = game.engine, native.Build((one_guess,))
    compiled = native.Native(engine)
    host = Compiled(compiled, build) if is_native else Emulated(engine, build)
    packed = workspace.workspace(engine, [bots.plan_of("greedy")] * game.players, host.size)
    words = host.words(packed.size, packed.words)

    def guessed(state, seed):
        out = host.words(host.size)
        assert host.call(one_guess, host.position(state.memory), words, state.player, seed, out)
        return compiled.memory(out) if is_native else out

    return guessed


@pytest.mark.parametrize("name", GAMES, ids=lambda name: Path(name).stem)
def test_a_guess_looks_the_same_and_owes_nothing_to_the_truth(name):
    game = rulespec.load(name)
    quickly, slowly = guesser(game, True), guesser(game, False)
    for number, state in enumerate(positions(game, 40 if name in QUICK else 300)):
        memory, seat = quickly(state, number), state.player
        assert slowly(state, number) == memory
        assert quickly(state.sample(seat, 99), number) == memory
        guessed = state.copy()
        guessed.place(memory, seat)
        assert guessed.view(seat) == state.view(seat)
        assert guessed.moves() == state.moves()


def test_guesses_are_even():
    game = rulespec.load("kuhn-poker")
    guessed, state = guesser(game, False), game.start(1)
    found = [tuple(guessed(state, seed)) for seed in range(400)]
    assert len(set(found)) == 2
    assert 160 < found.count(found[0]) < 240


@pytest.mark.parametrize("bot", ["greedy", "mcts:20"])
@pytest.mark.parametrize("name", GAMES, ids=lambda name: Path(name).stem)
def test_a_choice_is_the_same_whatever_is_hidden_and_on_either_engine(name, bot):
    game = rulespec.load(name)
    for number, state in enumerate(positions(game, 6, every=5)):
        seat = state.player
        chosen = bots.make(bot, number, seat).choose(bots.Turn(state))
        assert bots.make(bot, number, seat).choose(bots.Turn(state.sample(seat, 5))) == chosen
        if name == "kuhn-poker" or number == 2:
            assert bots.make(bot, number, seat, native=False).choose(bots.Turn(state)) == chosen
