"""Bots by name, their wishes, users' own bots, and how well search plays."""

import functools

import pytest

import rulespec
from rulespec import bots
from rulespec.playtest import Request, Runner, playtest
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


def figures(name, players, seats, games):
    game = rulespec.load(name, players, engine="native")
    return playtest(game, Request(games, seats.split(",")), Runner(None)).data


@pytest.mark.slow
def test_search_wins_cat_between_us():
    assert figures("cat-between-us", 3, "mcts,random,random", 100)["wins"][0] >= 80


@pytest.mark.slow
def test_search_ends_cathood_by_its_real_ending():
    assert figures("cathood", 2, "mcts", 8)["endings"] == {"all_placed": 8}


@pytest.mark.slow
def test_search_plays_for_its_team():
    wins = figures("cathood/teams", 4, "mcts:30,random,mcts:30,random", 6)["wins"]
    assert wins == [6, 0, 6, 0]


@pytest.mark.slow
def test_search_builds_and_trades_in_cat_opoly():
    data = figures("cat-opoly", 2, "mcts", 6)
    taken = {action["name"]: action["times_taken"] for action in data["actions"]}
    assert taken["build_a_cat_house"] and taken["offer_a_trade"]


@pytest.mark.slow
def test_search_wins_half_of_cat_therapy():
    assert figures("cat-therapy", 2, "mcts", 60)["wins"][0] >= 30
