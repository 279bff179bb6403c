"""Rules as a newcomer writes them, with no phrase to help, still read as English."""

import pytest

from english.wordings import TABLE, acted, checked, english, passage, printed
from rulespec.english.text import plain
from rulespec.english.wording import English
from rulespec_compiler.semantics import check
from rulespec_compiler.variants import assemble

MORE = """\
kind Space: quay, reef, cove
card Role: 4 guard, king
card Bun:
  suit: Suit
piece Boat: 2 for each player
place space.boats: Boat
place player.discard: Card or Role
track red_die: 1 to 6
track blue_die: 1 to 6
track player.traitor: yes or no = no
track player.bonus_used: yes or no = no
track player.gets_paid: yes or no = no
track player.well_rested: yes or no = no
track player.money: number = 0
table space.coins:
  quay: 1
  reef: 2
  cove: 3
define player.all_cards = player.hand + player.discard
rule draw(n: 0 to 9):
  deal up to n from deck to your.hand
rule gain(count: 0 to 9):
  written "gain {count} extra coins"
  move count from pot to your.coins
rule others_discard(n: 0 to 9):
  add n to target
piece Good: 9 food, 9 wood
place player.supply: Good
track again: yes or no = no
track reversed: yes or no = no
track current: Player
kind Face: 1 to 6
track dice: 3 of Face
action play_card:
  shuffle deck
rule hop(steps: 1 to 6):
  written "hop by {steps}"
  add steps to target
define space.toll = 2 * space.coins
menu idle:
  offer wait
  offer doze
action wait:
  do nothing
action doze:
  do nothing
rule land(space):
  shuffle deck
"""
TWICE = "\ndo draw(2)\ndo others_discard(2)\ndo land(cove)"
"""A rule that is called only once is spelled out there."""


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("do draw(5)" + TWICE, "Draw 5."),
        ("do gain(1)\ndo gain(2)", "Gain 1 extra coin. Gain 2 extra coins."),
        ("do others_discard(1)" + TWICE, "Follow the steps under “Others discard” (N is 1)."),
        ("do land(reef)" + TWICE, "Land on the reef."),
        (
            "choose up to 1 card in your.hand\nmove card to deck",
            "Choose up to 1 card in your hand. Put that card (if any) on top of the deck.",
        ),
        ("move 3 guard to your.discard", "Put 3 guards from the box in your discard pile."),
        ("move [guard, king] to your.discard", "Put a guard and the king in your discard pile."),
        ("roll red_die\nroll blue_die", "Roll the red die and the blue die."),
        ("shuffle deck, if you.traitor", "If you are a traitor,"),
        ("shuffle deck, if not you.bonus_used", "If your bonus is not used,"),
        ("shuffle deck, if you.gets_paid", "If you get paid,"),
        ("shuffle deck, if you.well_rested", "If you are well rested,"),
        ("set target to count(each player where not player.traitor)", "who are not traitors"),
        ("set target to count(your.all_cards)", "the number of cards you have"),
        ("move random(your.hand) to deck", "Put a random card in your hand on top of the deck."),
        (
            "choose space\nmove space.coins from pot to your.coins, as far as possible",
            "as many coins as that space shows (or as many as there are).",
        ),
        (
            "move pot / 2 from pot to your.coins, rounded down",
            "half as many coins as there are in the pot, rounded down.",
        ),
        (
            "choose rival in others where count(rival.coins) > count(your.coins)\n"
            "ask rival to choose card in rival.hand\nmove card to deck",
            "who has more coins than you have (the rival). The rival chooses a card in their hand.",
        ),
        (
            "shuffle deck, if any(boat.owner is you for each boat in reef.boats)",
            "If you have a boat on the reef,",
        ),
        (
            "shuffle deck, if not any(boat.owner is you for each boat in reef.boats)",
            "If you have no boat on the reef,",
        ),
        (
            "shuffle deck, if count(each boat in cove.boats where boat.owner is leader) is 2",
            "If the leader has exactly 2 boats on the cove,",
        ),
        (
            "case out, if you.is_asleep:\n  set you.is_asleep to no\notherwise:\n  shuffle deck",
            "If you are asleep, all that happens is that you are no longer asleep.",
        ),
        (
            "take turns, until deck is empty, at most 8 times:\n  shuffle deck",
            "until the deck is empty, but for no more than 8 goes in all.",
        ),
        ("do hop(red_die)\ndo hop(1)", "Hop by the number on the red die. Hop by 1 step."),
        (
            "choose space\npay space.toll from your.coins to pot",
            "Pay that space's toll in coins to the pot.",
        ),
        (
            "shuffle deck, if count(each other in everyone where other.wins is your.wins) is 1",
            "If your wins are shared by no other player,",
        ),
        (
            "set target to sum(count(rival.coins) for each rival in others)",
            "the total number of coins that the other players have.",
        ),
        (
            "choose space\nshuffle deck, if space is not first of Space",
            "is not the first space (quay)",
        ),
        (
            "choose coins in 1 to 3\npay coins from your.coins to pot",
            "Pay that many coins to the pot.",
        ),
        ("set target to count(each role where role is guard)", "the number of guards."),
        (
            "choose guard in your.discard\nmove guard to box",
            "Choose a guard in your discard pile. ",
        ),
        ("move each food in your.supply to box", "the food in your supply"),
        (
            "take turns, once each, ordered by lowest player.wins:\n  shuffle deck",
            "Have one go each, in this order: all the players, by their number of wins, "
            "lowest first (ties go in seat order). Settle the order before",
        ),
        ("set again to yes", "The “again” marker is now on."),
        ("set reversed to not reversed", "Switch whether play is reversed."),
        (
            "set current to current.next",
            "The player on the current player's left becomes the new current player.",
        ),
        ("must play_card\nmay play_card", "You must play a card."),
        ("set dice to dice - [1] + [6]", "Among the dice, replace 1 with 6."),
        (
            "choose loaves in 1 to 3\nmove 3 * loaves of food to your.supply",
            "Take 3 food for each loaf.",
        ),
        (
            "set target to count(each good in your.supply where good is food)",
            "the amount of food in your supply.",
        ),
        (
            "move (target - 1) of your.boat to quay.boats",
            "as many boats of your colour as the target minus 1",
        ),
        (
            "repeat lap, until deck is empty:\n  shuffle deck\n  add 1 to target",
            "Repeat the following until the deck is empty:",
        ),
        (
            "for each suit:\n  move each card in your.hand where card.suit is suit to deck",
            "For each suit, put the cards of that suit in your hand",
        ),
        (
            "shuffle deck, if all(player.coins is empty for each player)",
            "If no player has any coins,",
        ),
        ("must idle", "You must idle: either wait or doze."),
        (
            "choose space\nset target to space.ahead(2).number",
            "the position of the space 2 steps ahead of that space (stopping at the last)",
        ),
    ],
)
def test_lines(lines, words):
    assert words in acted(lines, MORE)


def test_a_number_with_no_name_goes_by_a_letter():
    wording = english(TABLE + MORE + "action act:\n  do gain(1)" + 2 * TWICE.replace("\n", "\n  "))
    draw, gain = passage(wording, "draw"), passage(wording, "gain")
    assert draw.title == "Draw N"
    assert str(draw) == "Draw N cards from the deck (fewer only if they run out)."
    assert (gain.title, str(gain)) == ("Gain N extra coins", "Take N coins from the pot.")
    assert wording.names.routine(wording.rules.routines["gain"], ["1"]) == "gain 1 extra coin"


def test_in_a_game_for_one_every_player_is_you():
    setup = (
        "setup:\n  set leader to random(everyone)\n  ask leader to choose suit\n"
        "  for each player clockwise from leader:\n    deal 2 from deck to player.hand\n"
    )
    wording = english(TABLE.replace("2 to 3", "1") + setup + "action act:\n  shuffle deck\n")
    assert str(passage(wording, "setup")).split("\n") == [
        "1. Choose a suit (hearts or spades).",
        "2. Draw 2 cards from the deck.",
    ]
    assert "leader" not in printed(wording.rules)


def test_others_do_not_change_your_mind():
    more = "action change_your_mind:\n  shuffle deck\n"
    said = acted("ask leader to change_your_mind\nmay change_your_mind", more)
    assert said == "The leader must change their mind. You may change your mind."


def test_a_card_that_was_taken_is_not_put_back():
    assert "put it back" not in acted("let card = top of deck\nmove card to your.hand\nreveal card")


@pytest.mark.parametrize(
    ("line", "more", "matters"),
    [
        ("move player.hand to player.next.hand", "", True),
        ("move player.discard to player.next.hand", "", False),
        ("deal up to 2 from deck to player.hand", "", True),
        ("deal 2 from deck to player.hand", "", False),
        ("add 1 to player.wins", "ending won: any(player.wins is 3 for each player)\n", True),
        ("add 1 to player.wins", "", False),
    ],
)
def test_seat_order_is_told_where_it_matters(line, more, matters):
    more = "place player.discard: Card\n" + more
    said = printed(checked(f"{TABLE}{more}action act:\n  for each player:\n    {line}\n"))
    assert ("In seat order, " in said) == matters
    assert ("numbered clockwise" in said) == matters


def test_the_best_of_the_best_is_said_once():
    text = TABLE.replace("highest player.wins", "highest max(player.hand)")
    text = text.replace("  suit: Suit\n", "")
    said = printed(checked(text + "action act:\n  shuffle deck\n"))
    assert "the player with the highest card among the cards in their hand." in said


def test_a_number_with_no_range_is_given_none():
    assert "9,223" not in printed(checked(TABLE + MORE + "action act:\n  add 1 to your.money\n"))


def test_the_end_of_play_is_told_by_its_limits():
    text = TABLE.replace("once each", "until deck is empty, at most 80 times")
    assert (
        "The game ends at the start of a turn if the deck is empty, or after 80 turns."
        in printed(checked(text + "action act:\n  shuffle deck\n"))
    )


@pytest.mark.parametrize(
    ("change", "is_warned"),
    [("set player.total to player.wins + 1", True), ("add to act:\n    shuffle deck", False)],
)
def test_a_goal_that_a_variant_may_have_outdated_says_so(tmp_path, change, is_warned):
    base = TABLE.replace("2 to 3\n", "2 to 3\n  > Win most.\n").replace(
        "highest player.wins", "highest player.total"
    )
    more = "define player.total = player.wins\naction act:\n  shuffle deck\n"
    (tmp_path / "game.rules").write_text(base + more)
    (tmp_path / "other.rules").write_text(f'variant "Other" of "game.rules":\n  {change}\n')
    goal = plain(English(check(assemble(tmp_path / "other.rules").file)).goal())
    assert goal.endswith("Win most.")
    assert goal.startswith("This variant has its own way to win. For comparison") == is_warned
