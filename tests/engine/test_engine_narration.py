"""The log and the prompts read as sentences."""

import pytest

from rulespec.engine import Engine
from rulespec_compiler.graph import lower
from rulespec_compiler.semantics import check
from rulespec_compiler.variants import assemble

STALL = """\
game "Stall":
  players 2
kind Money: 0 to 99
piece Coin: 20
card Ware: apple, pear
place deck: Ware, face down
place player.cash: Coin
place player.holdings: Ware
track is_open: yes or no = no
  written "the stall is open"
track player.wins: 0 to 9 = 0
track target: 0 to 9 = 0
use trading
setup:
  shuffle deck
  move apple to player_1.holdings
  move 5 from box to player_1.cash
  set is_open to yes
  case early, if target is 0:
    set target to 4
  otherwise:
    set target to 5
  add 1 to player_1.wins
play:
  take turns, once each:
    may offer_a_trade
winner:
  highest player.wins
"""


@pytest.fixture
def state(tmp_path):
    path = tmp_path / "stall.rules"
    path.write_text(STALL)
    return Engine(lower(check(assemble(path).file))).start(1)


def answer(state, action):
    state.apply(next(move for move in state.moves() if move.action == action))


def test_changes_are_told_in_sentences(state):
    log = state.log(0)
    assert {"The deck is shuffled.", "The stall is now open.", "The target is now 4."} <= set(log)
    assert "You now have 1 win." in log
    assert not any("early" in line.lower() for line in log)


def test_a_pass_says_what_is_declined(state):
    answer(state, "pass")
    assert "You decline to offer a trade." in state.log(0)
    assert "Player 1 declines to offer a trade." in state.log(1)


def test_the_partner_is_told_the_offer(state):
    for action in ("offer_a_trade", "goods_offered", "done", "done"):
        answer(state, action)
    while state.player == 0:
        state.apply(state.moves()[0])
    assert state.prompt.startswith("Player 2 must choose an answer. Player 1 chose to offer a")
    assert "; goods offered: apple; goods wanted: none; money offered: 0;" in state.prompt


def test_a_roll_is_not_taken_for_a_later_change_to_the_same_number(tmp_path):
    path = tmp_path / "stall.rules"
    rolls = "  roll die\n  add die to player_2.wins\nplay:"
    path.write_text(STALL.replace("play:", rolls) + "track die: 1 to 1 = 1\n")
    log = Engine(lower(check(assemble(path).file))).start(1).log()
    assert "Player 2 now has 1 win." in log
