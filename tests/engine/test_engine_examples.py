"""Examples: what they can set up and play, and what is said when they fail."""

import pytest

from engine.building import build, cards
from rulespec.checks.examples import run_example

GAME = """
game "Market":
  players 2
card Card: ace, two, three, four
piece Coin: 10
place deck: Card, face down
place shelf: Card, holds 1
place window: Card, holds 1
place bank: Coin
place player.hand: Card, seen by owner
place player.purse: Coin
track player.dice: 2 of Pips
track top_bid: 0 to 999 = 0
kind Pips: 1 to 6
setup:
  move each card to deck
  shuffle deck
  move 6 coin to bank
play:
  take turns, once each:
    must act
menu act:
  offer buy
  offer bid
action buy:
  choose card in shelf + window
  require no_aces: card is not ace
  pay 2 from your.purse to bank, as price
  move card to your.hand
action bid:
  choose amount in 1 to 999, suggesting [1]
  set top_bid to amount
phase luck:
  deal 1 from deck to your.hand
  roll your.dice
winner:
  highest count(player.hand)
example "Test":
"""


def run(*lines):
    engine = build(GAME + "".join(f"  {line}\n" for line in lines), examples=True)
    (script,) = engine.program.scripts
    return run_example(engine, script)


@pytest.mark.parametrize(
    "lines",
    [
        ["given player_1.purse is 7", "expect bank is 0"],
        ["given player_1.purse is 4", "given player_1.purse is 1", "expect bank is 5"],
        ["given bank is 6 and player_1.purse is 4", "expect bank is 6"],
        ["given ace is in shelf and two is in window", "given ace is in window",
         "expect two is in shelf"],
        ["given deck is [two, ace]", "expect top of deck is ace and three is in box"],
        ["given ace is in shelf", "expect player_1 cannot buy(ace), because no_aces"],
        ["given two is in shelf", "expect player_1 cannot buy(two), because price"],
        ["do play", "play bid(345), by player_1", "play bid(2), by player_2",
         "expect top_bid is 2"],
        ["ask player_1 to bid(77)", "expect top_bid is 77"],
        ["do luck", "play [6, 5], by chance", "expect player_1.dice is [6, 5]"],
        ["do luck", "play three, by chance", "expect player_1.hand is [three]"],
    ],
)  # fmt: skip
def test_an_example_that_holds(lines):
    assert run(*lines).failure is None


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["expect bank is 5"], "`bank` is 6"),
        (["given player_1.purse is 11"], "the game has 10 coins"),
        (["given shelf is [ace, two]"], "room for only 1"),
        (["given two is in shelf", "expect player_1 cannot buy(two), because no_aces"], "`price`"),
        (["given two is in shelf", "expect player_1 can buy(two)"], "`price` refuses"),
        (["do play", "play bid(3), by player_2"], "not for player 2"),
        (["given ace is in shelf", "do play", "play buy(ace)"], "refused"),
        (["play bid(3)"], "No move can be made"),
        (["do luck", "play [7, 1], by chance"], "chance"),
    ],
)
def test_an_example_that_fails_says_where_and_why(lines, words):
    failure = run(*lines).failure
    assert failure.code == "example-failed" and words in failure.message
    assert failure.span.line == GAME.count("\n") - 1 + len(lines)


def test_the_positions_before_and_after_are_kept():
    result = run("given two is in shelf and player_1.purse is 2", "ask player_1 to buy(two)")
    assert (cards(result.before, 0, "shelf"), cards(result.after, 0, "shelf")) == (["two"], [])


def test_spare_pieces_go_to_the_box_unless_a_shared_place_has_some():
    lines = ["given player_1.purse is 3", "given player_1.purse is 2", "expect bank is 4"]
    lines += ["given player_2.purse is 4", "move bank to box", "given player_2.purse is 1"]
    text = GAME + "".join(f"  {line}\n" for line in [*lines, "expect bank is empty"])
    engine = build(text, examples=True)
    assert run_example(engine, engine.program.scripts[0]).failure is None
