"""The lines of the log, word for word."""

import pytest

from english.wordings import checked
from rulespec.engine import Engine
from rulespec_compiler.graph import lower

GAME = """\
game "Fair":
  players 2
kind Money: 0 to 99
  written "${money}"
piece Coin: 50
piece Gem: 5
piece Boat: 2 for each player
card Ware: 3 bun, cake
place bank: Coin
place mine: Gem
place quay: Boat
place player.cash: Coin
place player.gems: Gem
place player.holdings: Ware
place player.shelf: Ware
track die: 4 to 4
kind Face: 5 to 5
track dice: 3 of Face
place crate: Ware, face down
track wind: 0 to 1 = 0
track player.sail: 0 to 1 = 0
  written "{player} has the sail up", for 1
setting fee: Money = 20
use trading
use auction:
  set Lot to Ware
winner:
  highest player.cash
play:
  take turns, once each:
    may offer_a_trade
setup:
  move each coin to bank
  move each gem to mine
  move fee from bank to player_1.cash
"""


def started(lines=""):
    setup = "".join(f"  {line}\n" for line in lines.split("\n") if line)
    return Engine(lower(checked(GAME + setup))).start(1)


def answer(state, action):
    state.apply(next(move for move in state.moves() if move.action == action))


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("", "Player 1 takes $20 from the bank."),
        ("move 5 from player_1.cash to player_2.cash", "Player 1 pays $5 to player 2."),
        ("move 2 from mine to player_2.gems", "Player 2 takes 2 gems from the mine."),
        ("roll die", "The die shows 4."),
        ("roll dice\nroll [5, 5] in dice", "The rolled dice show 5 and 5."),
        (
            "move cake to crate\nmove 1 bun to crate\nmove cake to bottom of crate",
            "Cake in the crate goes to the bottom.",
        ),
        ("set player_2.sail to 1", "Player 2 now has the sail up."),
        (
            "move each ware to player_1.shelf\nmove player_1.shelf to player_1.holdings",
            "3 buns and cake go from player 1's shelf to their holdings.",
        ),
        (
            "move each boat to quay",
            "2 of player 1's boats and 2 of player 2's boats go from the box to the quay.",
        ),
        (
            "case gale, if wind is 1:\n  roll die\ncase calm, if wind is 0:\n  roll die",
            "Calm.",
        ),
    ],
)
def test_lines(lines, words):
    assert words in started(lines).log()


def test_the_reader_is_you():
    assert "You take $20 from the bank." in started().log(0)


def test_a_librarys_bookkeeping_is_left_out():
    state = started("do auction(cake, player_1)")
    told = len(state.log())
    answer(state, "bid")
    log = state.log()[told:]
    assert log[:2] == ["Player 1: bid: $1.", "The top bid is now $1."]
    assert "Player 1 pays $1 to the bank." in log
    assert not [line for line in log if "pass" in line or "cleared" in line or "$0" in line]


def test_money_in_an_offer_has_its_unit():
    state = started("move cake to player_1.holdings")
    for action in ("offer_a_trade", "goods_offered", "done", "done"):
        answer(state, action)
    while state.player == 0:
        state.apply(state.moves()[0])
    assert "money offered: $0;" in state.prompt


def test_a_pass_named_with_a_verb_is_counted_within_its_turn():
    rules = checked("""\
game "Hop":
  players 2
track player.hops: 0 to 9 = 0
play:
  repeat deal, exactly 1 times:
    take turns, once each:
      repeat move, exactly 2 times:
        add 1 to your.hops
winner:
  highest player.hops
""")
    log = Engine(lower(rules)).start(1).log()
    assert log[0] == "First deal."
    assert [line for line in log if "move" in line] == ["Second move of this turn."] * 2


def test_gathering_a_deck_tells_only_of_the_cards_from_elsewhere():
    log = started(
        "move each ware to crate\nmove cake to player_1.shelf\n"
        "move each ware to crate\nshuffle crate"
    ).log()
    told = log.index("The crate is shuffled.")
    assert log[told - 2 : told] == [
        "Cake goes from the crate to player 1's shelf.",
        "Cake goes from player 1's shelf to the crate.",
    ]
