"""Cat-Opoly's seldom-met corners, and what examples cannot say: exactly which moves are offered."""

import functools
from pathlib import Path

import pytest

import rulespec
from rulespec.checks.examples import run_example
from rulespec.engine import Engine, IllegalMove

CORNERS = Path(__file__).with_name("cat-opoly-corners.rules")

POSITIONS = """variant "Positions" of "cat-opoly":
  remove each example

example "window":
  given players is 3 and not is_first_move and player_1.holdings is brown.deeds
  do turn

example "purchase":
  given players is 3 and player_1.space is kibble_court
  given player_1.holdings is brown.deeds + [dockside_stray] and dockside_stray.is_mortgaged
  do forward(3)

example "bidding":
  given players is 3 and player_1.cash is 70 and player_1.holdings is [dockside_stray]
  do auction(tuna_terrace, player_1)

example "small debt":
  given players is 3 and player_1.cash is 0 and player_1.holdings is [tuna_terrace]
  do owe(100, pot)

example "large debt":
  given players is 3 and player_1.cash is 0 and player_1.holdings is [tuna_terrace]
  do owe(101, pot)
"""


@functools.cache
def played_examples(path, players):
    engine = Engine(rulespec.load(path, players=players).lower(examples=True))
    return {script.example.name: run_example(engine, script) for script in engine.program.scripts}


@pytest.fixture(scope="module")
def position(tmp_path_factory):
    path = tmp_path_factory.mktemp("opoly") / "positions.rules"
    path.write_text(POSITIONS)

    def find(name):
        result = played_examples(path, 3)[name]
        assert result.failure is None
        return result.after.copy()

    return find


def actions(state):
    return {move.action for move in state.moves()}


def play(state, action, *values):
    state.apply(state.move(action, *values))


def amounts(moves):
    return [value for move in moves for value in move.values.values()]


@pytest.mark.parametrize("players", [2, 3])
def test_corners(players):
    results = played_examples(CORNERS, players)
    assert results
    assert [result.failure.message for result in results.values() if result.failure] == []


def test_business_goes_round_the_table_to_the_active_player(position):
    state, asked = position("window"), []
    for _ in range(3):
        asked.append((state.player, actions(state)))
        play(state, "pass")
    assert asked == [
        (1, {"offer_a_trade", "pass"}),
        (2, {"offer_a_trade", "pass"}),
        (0, {"build_a_cat_house", "mortgage_a_deed", "offer_a_trade", "pass"}),
    ]


def test_a_window_has_two_offers_even_if_they_are_given_up(position):
    state = position("window")
    for _ in range(2):
        assert state.player == 1
        play(state, "offer_a_trade", "player_1")
        play(state, "give_up")
    assert state.player == 2


def test_a_window_has_forty_other_operations(position):
    state = position("window")
    play(state, "pass")
    play(state, "pass")
    for _ in range(20):
        play(state, "build_a_cat_house", "cardboard_corner")
        play(state, "sell_a_cat_house", "cardboard_corner")
    assert actions(state) == {"offer_a_trade", "pass"}


def test_a_trade_needs_more_than_money(position):
    state = position("window")
    play(state, "offer_a_trade", "player_1")
    play(state, "done")
    assert "done" not in actions(state)


def test_a_buyer_may_raise_cash_but_not_spend_it(position):
    assert actions(position("purchase")) == {"mortgage_a_deed", "offer_a_trade", "pass"}


def test_bots_get_a_menu_of_bids_and_people_any_amount(position):
    state = position("bidding")
    assert actions(state) == {"bid", "pass"}
    assert amounts(state.moves()) == [1, 10, 50]
    assert amounts(state.moves(everything=True)) == list(range(1, 71))


def test_only_a_debt_beyond_your_means_allows_bankruptcy(position):
    assert actions(position("small debt")) == {"mortgage_a_deed", "offer_a_trade"}
    assert actions(position("large debt")) == {"declare_bankruptcy", "offer_a_trade"}


def test_a_debtor_may_only_trade_so_as_to_cover_the_debt(position):
    state = position("large debt")
    play(state, "offer_a_trade", "player_2")
    state.apply(state.moves()[0])
    play(state, "done")
    play(state, "done")
    state.apply(state.moves()[0])
    assert min(amounts(state.moves(everything=True))) == 101
    with pytest.raises(IllegalMove):
        play(state, state.moves()[0].action, 100)


def test_the_short_game_is_scored_after_thirty_rounds():
    state = rulespec.load("cat-opoly/short", players=2, settings={"offer_limit": 0}).start(seed=1)
    while not state.is_over:
        state.apply(state.moves()[-1])
    view = state.view(None)
    worth = [view["values"][f"player_{seat}.net_worth"] for seat in (1, 2)]
    assert (state.ending, view["tracks"]["round"]) == ("last_round", 30)
    assert state.winners == [worth.index(max(worth))]


def test_the_round_limit_can_be_switched_off():
    settings = {"round_limit": None, "offer_limit": 0}
    state = rulespec.load("cat-opoly", players=2, settings=settings).start(seed=1)
    # If nobody buys, the pot hands back every fee and nobody goes bankrupt.
    while state.view(None)["tracks"]["round"] <= 201:
        assert not state.is_over
        for _ in range(100):
            state.apply(state.moves()[-1])
