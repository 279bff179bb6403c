"""Bots by name, their wishes, users' own bots, and how well search plays."""

import functools
import itertools
from pathlib import Path

import pytest

import rulespec
from rulespec import bots
from rulespec.playtest import Request, playtest
from rulespec_compiler.diagnostics import UsageError

load = functools.cache(rulespec.load)


def played(name, seats, seed):
    state = load(name).start(seed)
    return bots.play_out(state, [bots.make(bot, seed, seat) for seat, bot in enumerate(seats)])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("mtcs", "Did you mean `mcts`"),
        ("mcts:0", "1 to 1,000,000"),
        ("greedy:50", "means nothing"),
        ("random:never=", "means nothing"),
        ("random:never=roll:always=roll", "both always and never"),
        ("missing.py:Bot", "cannot be read"),
    ],
)
def test_a_wrong_name_is_explained(text, words):
    with pytest.raises(UsageError, match=words):
        bots.plan_of(text)


def test_a_wish_must_name_an_action():
    with pytest.raises(UsageError, match="Did you mean `hold`"):
        bots.plan_of("mcts:never=holt").check(load("pig").program)


def test_search_never_loses_tic_tac_toe():
    for seed in range(5):
        assert played("tic-tac-toe", ["mcts", "mcts"], seed).winners == []
        assert played("tic-tac-toe", ["random", "mcts"], seed).winners != [0]


def test_greedy_takes_a_win():
    state = load("tic-tac-toe").start(1)
    for _ in range(2):
        state.apply(state.moves()[0])
        state.apply(state.moves()[-1])
    for seed in range(8):
        assert bots.make("greedy", seed, 0).choose(bots.Turn(state)) == state.moves()[0]


@pytest.mark.parametrize("bot", ["random", "greedy", "mcts:20"])
def test_always_and_never(bot):
    for seed in range(6):
        state = load("kuhn-poker").start(seed)
        for wish, wanted in (("always", True), ("never", False)):
            move = bots.make(f"{bot}:{wish}=bet", seed, 0).choose(bots.Turn(state))
            assert (move.action == "bet") is wanted


def test_never_gives_way_when_nothing_else_is_legal():
    action = load("tic-tac-toe").start(1).moves()[0].action
    assert played("tic-tac-toe", [f"random:never={action}"] * 2, 1).is_over


OWN = """
class Bot:
    def __init__(self, seed, seat):
        pass

    def choose(self, turn):
        return {}
"""


@pytest.mark.parametrize(
    ("choice", "words"),
    [("1 / 0", "line 7 .* ZeroDivisionError"), ("None", "must give one of"), ("(", "SyntaxError")],
)
def test_a_users_bot_that_fails_is_explained(tmp_path, choice, words):
    (tmp_path / "Mine.py").write_text(OWN.format(choice))
    with pytest.raises(UsageError, match=words):
        played("tic-tac-toe", [str(tmp_path / "Mine.py")] * 2, 1)


def test_a_users_bot_takes_wishes(tmp_path):
    (tmp_path / "mine.py").write_text(OWN.format("turn.moves[0]"))
    turn = functools.partial(bots.Turn, load("kuhn-poker").start(1))
    first = bots.make(f"{tmp_path}/mine.py:Bot", 1, 0).choose(turn())
    assert bots.make(f"{tmp_path}/mine.py:never={first.action}", 1, 0).choose(turn()) != first


def moves_of(game, bot, seed, native=True):
    state, made = game.start(seed), []
    seats = [bots.make(bot, seed, seat, native) for seat in range(game.players)]
    while not state.is_over:
        made.append(seats[state.player].choose(bots.Turn(state)))
        state.apply(made[-1])
    return made


def answers(moves):
    return [move.values["answer"] for move in moves if "answer" in move.values]


def test_greedy_makes_only_offers_that_are_accepted():
    game = load(Path(__file__).parent.parent / "library/swap-meet.rules", 3)
    made = [move for seed in range(6) for move in moves_of(game, "greedy", seed)]
    offers = [move for move in made if "partner" in move.values]
    assert answers(made) == ["accept"] * len(offers)
    assert len(offers) >= 2


GARDEN = """\
game "Garden":
  players 1
track player.coins: 0 to 99 = 0
track player.seeds: 0 to 1 = 0
track player.pawned: 0 to 1 = 0
play:
  repeat round, exactly 3 times:
    take turns, once each:
      may potter, at most 3 times
      add 5 * your.seeds to your.coins
      set your.seeds to 0
      must mix
menu potter:
  offer pawn
  offer redeem
  offer sow
action pawn:
  require free: your.pawned is 0
  set your.pawned to 1
action redeem:
  require held: your.pawned is 1
  set your.pawned to 0
action sow:
  require room: your.seeds is 0
  set your.seeds to 1
action mix, in steps:
  choose one in 1 to 4
  choose other in 1 to 4
  add random(1 to 6) to your.coins
  add 9 to your.coins, if one is 3 and other is 2
winner:
  highest player.coins
define player.outlook = player.coins - 2 * player.pawned - player.seeds, in a program
"""


@pytest.mark.parametrize(("bot", "sowings"), [("greedy", 0), ("mcts", 3), ("mcts:1000", 3)])
def test_steps_are_thought_through_and_search_invests(tmp_path, bot, sowings):
    (tmp_path / "game.rules").write_text(GARDEN)
    game = rulespec.load(tmp_path)
    made = moves_of(game, bot, 1)
    assert [move.action for move in made].count("sow") == sowings
    mixed = [value for move in made for value in move.values.values()]
    assert mixed == [3, 2] * 3
    if bot != "mcts:1000":
        assert "pawn" not in [move.action for move in made]
        assert made == moves_of(game, bot, 1, native=False)


def figures(name, players, seats, games):
    game = rulespec.load(name, players, engine="native")
    return playtest(game, Request(games, seats.split(","))).data


@pytest.mark.slow
def test_search_wins_cat_between_us():
    assert figures("cat-between-us", 3, "mcts,random,random", 20)["wins"][0] >= 16


@pytest.mark.slow
def test_search_ends_cathood_by_its_real_ending():
    assert figures("cathood", 2, "mcts", 2)["endings"] == {"all_placed": 2}


@pytest.mark.slow
def test_search_plays_for_its_team():
    wins = figures("cathood/teams", 4, "mcts:30,random,mcts:30,random", 4)["wins"]
    assert wins == [4, 0, 4, 0]


@pytest.mark.slow
def test_search_builds_and_trades_in_cat_opoly():
    made = moves_of(load("cat-opoly"), "mcts", 3)
    assert [move.action for move in made].count("build_a_cat_house") >= 6
    assert "accept" in answers(made)


@pytest.mark.slow
def test_search_seldom_lifts_the_mortgage_that_it_has_just_taken():
    made = [move for seed in range(1, 7) for move in moves_of(load("cat-opoly"), "mcts", seed)]
    pairs = [pair for pair in itertools.pairwise(made) if pair[0].action == "mortgage_a_deed"]
    undone = [x for x, y in pairs if y.action == "lift_a_mortgage" and x.values == y.values]
    assert len(pairs) > 50
    assert len(undone) < len(pairs) / 25


@pytest.mark.slow
@pytest.mark.parametrize("bot", ["greedy", "mcts"])
def test_bots_bankrupt_random_play_in_cat_opoly(bot):
    data = figures("cat-opoly", 2, f"{bot},random", 3)
    assert (data["wins"], data["endings"]) == ([3, 0], {"last_cat_standing": 3})


@pytest.mark.slow
def test_search_wins_half_of_cat_therapy():
    assert figures("cat-therapy", 2, "mcts", 10)["wins"][0] >= 5
