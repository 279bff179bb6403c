"""Sentences and log lines that a reader could take for another rule."""

import pytest

from english.wordings import TABLE, acted, checked, english, printed
from rulespec.book import playing
from rulespec.engine import Engine
from rulespec_compiler.graph import lower

MORE = """\
piece Fruit: 6 fig, 6 plum, 6 date
place player.basket: Fruit
place row: Card, in order
place slot: Card, face down, holds 1
track player.misses_a_go: yes or no = no
define worth(cards: some Card) = count(cards)
"""
IDLE = "action act:\n  add 1 to target\n"


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("choose 2 fruits in Fruit\nmove fruits to your.basket", "hoose 2 different fruits"),
        ("choose up to 2 suits\nadd count(suits) to target", "hoose up to 2 different suits"),
        ("choose 2 fruits in your.basket\nmove fruits to box", "hoose 2 fruits in your basket"),
        ("set target to your.wins * count(Suit)", "number of wins times the number of suits"),
        (
            "choose 2 cards in your.hand\n"
            "add 1 to target, if any(card.value > 1 for each card in cards)",
            "at least one of those cards",
        ),
        ("set you.misses_a_go to yes", "ote that you miss a go"),
        ("set you.misses_a_go to no", "ou no longer miss a go"),
        ("move row to bottom of deck", "at the bottom of the deck, keeping their order"),
        ("choose 2 cards in your.hand\nmove cards to deck", "in which these rules list them"),
        ("deal 2 from row to deck", "to the deck, one at a time"),
        ("deal 1 from deck to slot", "of the deck in the slot"),
        ("choose fruit in Fruit\nadd your.basket.fruit to target", "fruits of that kind in your"),
        (
            "add count(fruit is in your.basket for each fruit) to target",
            "the number of kinds of fruit that are in your basket",
        ),
        (
            "add 1 to target, if count(fruit is in your.basket for each fruit) > 1",
            "more than 1 kind of fruit",
        ),
        (
            "add count(card.suit is suit for each card in row for each suit) to target",
            "the number of combinations of a card in the row and a suit where",
        ),
    ],
)
def test_lines(lines, words):
    assert words in acted(lines, MORE)


def test_one_card_lies_face_down():
    text = printed(checked(TABLE + MORE + "action act:\n  deal 1 from deck to slot\n"))
    assert "holds one card. It lies face down" in text


def test_copies_of_each_combination():
    game = TABLE.replace("  value: 1 to 3\n", "  value: 1 to 3\n  copies: 2\n") + IDLE
    assert "There are 2 identical cards for each combination" in printed(checked(game))


@pytest.mark.parametrize(
    ("last", "words"),
    [("once each", "everyone has had their final turn"), ("exactly 2 times", "all the steps")],
)
def test_the_last_turns_are_not_the_only_ones(last, words):
    wording = english(f"{TABLE}  take turns, {last}:\n    must act\n{IDLE}")
    assert words in str(wording.passage(wording.rules.endings[-1]))


def test_a_loop_that_is_no_board_has_no_clockwise():
    seasons = "kind Season, in a loop: wet, dry\ntrack season: Season = wet\n"
    text = printed(checked(f"{TABLE}{seasons}action act:\n  set season to season.next\n"))
    assert "The seasons go round in the order listed" in text


def log_of(setup, more=""):
    body = "".join(f"  {line}\n" for line in setup.split("\n"))
    return Engine(lower(checked(f"{TABLE}{MORE}{IDLE}{more}setup:\n{body}"))).start(1).log()


def test_the_log_shows_each_landing():
    ring = """\
kind Space, in a loop: gate, yard, chute, shed, ramp, barn, pond
use circuit
rule slip, on lands_on, if space is chute or ramp:
  do forward(2)
rule start:
  do forward(3)
"""
    moves = [line for line in log_of("ask player_1 to start", ring) if "moves to" in line]
    assert moves == [f"Player 1 moves to {space}." for space in ("chute", "ramp", "pond")]


def test_the_log_says_whose_case_it_is():
    log = log_of(
        "set player_2.wins to 1\nfor each player:\n"
        "  case ahead, if player.wins > 0:\n    add 1 to target\n"
        "  case behind, if player.wins is 0:\n    add 2 to target"
    )
    assert {"For player 1: behind.", "For player 2: ahead."} <= set(log)


def test_the_log_says_that_nothing_was_shown():
    assert "Player 2 is shown no cards." in log_of("reveal player_1.hand to player_2")


def test_the_log_says_what_is_over():
    log = log_of("set player_1.misses_a_go to yes\nadd 1 to target\nset player_1.misses_a_go to no")
    assert "Player 1 no longer misses a go." in log


def test_a_sample_round_skips_nobody():
    objections = """\
action act:
  take turns from you.next, among others, once each:
    may object
action object:
  choose n in 1 to 9
  set target to n
"""
    state = Engine(lower(checked(TABLE + objections, players=3))).start(playing.SEED)
    told = [line for lines in playing.first_round(state) for line in lines]
    assert told[0] == "Player 1: act."
    assert told[1].startswith("Player 2")
