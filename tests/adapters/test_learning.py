"""Games as OpenSpiel and PettingZoo see them, held to those projects' own tests."""

import functools
import os
import pickle
import random
import subprocess
import sys
import textwrap

import numpy as np
import pytest

pytest.importorskip("pyspiel")
pytest.importorskip("pettingzoo")

import pyspiel
from open_spiel.python.algorithms import cfr, expected_game_score, exploitability, get_all_states
from open_spiel.python.observation import make_observation
from pettingzoo.test import api_test, seed_test

import rulespec
from rulespec import catalog
from rulespec.adapters import numbering, openspiel, pettingzoo
from rulespec.adapters.observation import Observation
from rulespec.adapters.position import Position

load = functools.cache(rulespec.load)

QUICK = ["kuhn-poker", "tic-tac-toe", "pig", "cat-between-us", "cat-therapy"]
GAMES = [
    *((name, 0) for name in QUICK),
    *(
        pytest.param(name, 0, marks=pytest.mark.slow)
        for name in catalog.names()
        if name not in QUICK
    ),
    *(pytest.param(name, -1, marks=pytest.mark.slow) for name in catalog.names() if "cat" in name),
]

# Wide numbers, lists, copies, unseen cards and choices made at the same time.
AWKWARD = """
game "Awkward":
  players 2

card Coin from "coins.csv":
  worth: 0 to 3

place player.hand: Coin, seen by owner
place stock: Coin, face down
place pot: Coin
track player.bid: -300 to 9000 = 0

menu act:
  offer guess
  offer raise_high
  offer spend
  offer steal

action steal:
  choose coin in your.next.hand
  move coin to pot

action guess:
  choose amount in [-20, -2, 0, 7, 70, 75, 8000]
  set you.bid to amount

action raise_high:
  choose amount in 8999 to 9000
  choose again in 0 to 1
  choose third in 6000 to 6002
  set you.bid to amount

action spend:
  choose 2 coins in you.hand
  move coins to pot

setup:
  move each coin to stock
  shuffle stock
  for each player:
    deal 3 from stock to player.hand

play:
  take turns, once each:
    must act
  at the same time:
    must guess

winner:
  highest player.bid
"""


def at(name, count):
    return load(name, load(name).player_counts[count])


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd, (name)=é")
    (folder / "game.rules").write_text(AWKWARD)
    (folder / "coins.csv").write_text("name,worth,copies\ncopper,1,4\nsilver,2,2\ngold,3,1\n")
    return rulespec.load(folder)


@pytest.mark.parametrize(("name", "count"), GAMES)
def test_random_sim(name, count):
    # Each step of that test reads every seat's whole past, so the longest games are cut short.
    rules = at(name, count)
    game = openspiel.game(rules, max_steps=1000 // rules.players)
    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False)


@pytest.mark.filterwarnings("ignore:.*(mask|space|Observation).*:UserWarning")
@pytest.mark.parametrize(("name", "count"), GAMES)
def test_api_and_seed(name, count):
    api_test(pettingzoo.env(at(name, count)), num_cycles=1000)
    seed_test(lambda: pettingzoo.env(at(name, count)), num_cycles=50)


def test_cfr_finds_the_value_of_kuhn_poker():
    game = pyspiel.load_game("rulespec", {"game": "kuhn-poker"})
    solver = cfr.CFRPlusSolver(game)
    for _ in range(100):
        solver.evaluate_and_update_policy()
    policy = solver.average_policy()
    values = expected_game_score.policy_value(game.new_initial_state(), [policy] * 2)
    assert len(policy.state_lookup) == 12
    assert values == pytest.approx([-1 / 18, 1 / 18], abs=1e-3)
    assert exploitability.exploitability(game, policy) < 5e-3


def test_small_games_have_just_their_own_actions():
    game = openspiel.game(load("tic-tac-toe"))
    assert game.num_distinct_actions() == 9
    assert game.get_type().information == pyspiel.GameType.Information.PERFECT_INFORMATION
    assert game.get_type().chance_mode == pyspiel.GameType.ChanceMode.DETERMINISTIC
    assert openspiel.game(load("connect-four")).num_distinct_actions() == 7
    assert len(get_all_states.get_all_states(openspiel.game(load("kuhn-poker")))) == 54


def reachable(position):
    """Every move that some run of numbers makes, with its odds and the run's length."""
    for number, odds in position.odds():
        other = position.copy()
        if move := other.apply(number):
            yield move, odds, 1
        else:
            yield from ((move, odds * more, steps + 1) for move, more, steps in reachable(other))


def walk(game, seed, steps=10**6):
    engine, dice = game.engine, random.Random(seed)
    position = Position(
        game.start(seed, "manual"), numbering.of_moves(engine), numbering.of_outcomes(engine)
    )
    while not position.state.is_over and position.steps < steps:
        yield position
        position.apply(dice.choice(position.legal()))


@pytest.mark.parametrize("name", ["awkward", "cat-opoly", "cat-therapy"])
def test_each_move_has_exactly_one_spelling(name, awkward):
    longest = 0
    for position in walk(awkward if name == "awkward" else load(name), 1, 250):
        if position.begun:
            continue
        state, found = position.state, list(reachable(position))
        longest = max(longest, *(steps for _, _, steps in found))
        if state.is_chance:
            assert {move: odds for move, odds, _ in found} == pytest.approx(dict(state.outcomes()))
        else:
            assert sorted(str(move) for move, _, _ in found) == sorted(map(str, state.moves()))
    assert longest > 1 or name == "cat-therapy"


def test_an_awkward_game_passes_both_suites(awkward):
    pyspiel.random_sim_test(openspiel.game(awkward), num_sims=3, serialize=True, verbose=False)
    api_test(pettingzoo.env(awkward), num_cycles=20)


@pytest.mark.parametrize("name", ["cat-between-us", "cat-therapy", "hearts"])
def test_tensor_and_mask_follow_the_view_alone(name):
    game = load(name)
    moves = numbering.of_moves(game.engine)
    observation, views = Observation(game.engine, moves), {}
    for position in walk(game, 2, 120):
        state = position.state
        for seat in range(game.players) if state.player is not None and not position.begun else ():
            other = Position(state.sample(seat, seed=position.steps), moves)
            tensor = observation.tensor(position, seat)
            assert np.array_equal(tensor, observation.tensor(other, seat))
            assert seat != state.player or other.legal() == position.legal()
            assert views.setdefault(tensor.tobytes(), state.view(seat)) == state.view(seat)
    assert len(views) > 20


def test_parts_of_the_tensor_have_names_and_shapes():
    env = pettingzoo.env(load("connect-four"))
    env.reset(seed=1)
    env.step(2)
    parts = env.observation.split(env.observe("player_1")["observation"])
    assert parts["seat"].tolist() == parts["to_act"].tolist() == [0, 1]
    assert np.argwhere(parts["board.pieces"]).tolist() == [[0, 2, 0]]
    assert parts["board.pieces"].shape == (6, 7, 2)
    assert not env.observe("player_0")["action_mask"].any()


def test_only_its_maker_sees_a_move_that_is_begun(awkward):
    env = pettingzoo.env(awkward)
    env.reset(seed=1)
    mover, other = sorted(env.agents, key=lambda agent: agent != env.agent_selection)
    before = [env.observe(agent)["observation"] for agent in (mover, other)]
    env.step(next(one for one in env.position.legal() if env.moves.name(one) == "spend(...)"))
    assert env.position.begun and env.agent_selection == mover
    assert not np.array_equal(env.observe(mover)["observation"], before[0])
    assert np.array_equal(env.observe(other)["observation"], before[1])


def test_a_spectator_sees_no_hand():
    game = openspiel.game(load("kuhn-poker"))
    kind = pyspiel.IIGObservationType(True, False, pyspiel.PrivateInfoType.NONE)
    public, seen = make_observation(game, kind), set()
    for first in game.new_initial_state().legal_actions():
        state = game.new_initial_state().child(first)
        state.apply_action(state.legal_actions()[0])
        public.set_from(state, 0)
        seen.add((public.tensor.tobytes(), public.string_from(state, 0)))
    assert len(seen) == 1


def test_a_game_and_its_state_survive_pickling():
    rules = rulespec.load("cat-between-us", 3, ["bullseye"], {"wins_needed": 1})
    state = openspiel.game(rules, "score").new_initial_state()
    for _ in range(60):
        state.apply_action(state.legal_actions()[-1]) if not state.is_terminal() else None
    again = pickle.loads(pickle.dumps(state))
    game = pickle.loads(pickle.dumps(state.get_game()))
    assert again.information_state_string(1) == state.information_state_string(1)
    assert (game.rules.title, game.rules.settings) == (rules.title, rules.settings)
    assert (game.num_players(), game.payoff.kind) == (3, "score")


def test_an_edited_game_is_loaded_afresh(tmp_path):
    file, text = tmp_path / "game.rules", catalog.bundled("kuhn-poker").read_text()
    for stamp, title in enumerate(["Old", "New"]):
        file.write_text(text.replace("Kuhn poker", title))
        os.utime(file, (stamp, stamp))
        assert pyspiel.load_game("rulespec", {"game": str(file)}).get_type().long_name == title


def finish(env, seed):
    env.reset(seed=seed)
    dice = random.Random(seed)
    while not any((*env.terminations.values(), *env.truncations.values())):
        env.step(dice.choice(env.position.legal()))
    return env.position.state, list(env.rewards.values())


def test_rewards():
    state, rewards = finish(pettingzoo.env(load("hearts"), "score"), 1)
    assert rewards == state.scores
    state, rewards = finish(pettingzoo.env(load("hearts")), 1)
    assert rewards == [score - sum(state.scores) / 4 for score in state.scores]
    state, rewards = finish(pettingzoo.env(load("cat-between-us", 3)), 1)
    assert rewards == [1 if [seat] == state.winners else -0.5 for seat in range(3)]
    state, rewards = finish(pettingzoo.env(load("cat-therapy")), 1)
    assert (state.winners, rewards) == ([], [-1, -1])


def test_a_long_game_is_truncated():
    env = pettingzoo.env(load("connect-four"), max_steps=3, render_mode="ansi")
    state, rewards = finish(env, 1)
    assert (state.decisions, rewards) == (3, [0, 0])
    assert all(env.truncations.values()) and not any(env.terminations.values())
    assert env.render().count("\n") > 6


def test_wrong_calls_are_refused():
    game = load("tic-tac-toe")
    for wrong in ({"reward": "fun"}, {"max_steps": 0}, {"render_mode": "film"}):
        with pytest.raises(rulespec.UsageError):
            pettingzoo.env(game, **wrong)
    env = pettingzoo.env(game)
    with pytest.raises(rulespec.UsageError, match="reset"):
        env.step(0)
    env.reset()
    env.step(4)
    for action in (4, 9, -1, None):
        with pytest.raises(rulespec.IllegalMove):
            env.step(action)
    assert env.position.state.decisions == 1


def test_a_missing_library_names_its_extra():
    script = """
        import sys
        sys.modules.update(numpy=None, pyspiel=None, pettingzoo=None)
        import rulespec.adapters
        for name in ("openspiel", "pettingzoo"):
            try:
                __import__(f"rulespec.adapters.{name}")
            except ImportError as missing:
                print(missing)
    """
    ran = subprocess.run([sys.executable, "-c", textwrap.dedent(script)], capture_output=True)
    assert b"rulespec[openspiel]" in ran.stdout and b"rulespec[pettingzoo]" in ran.stdout
