"""What the lines of a rule say, word for word."""

import pytest

from english.wordings import TABLE, acted, english, passage
from rulespec.english.text import Listing, Table, plain, sentences

EACH_PILE = "for each suit"


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("your.wins is 1", "you have exactly 1 win"),
        ("your.wins > 0", "you have at least 1 win"),
        ("not your.wins < 3", "you have at least 3 wins"),
        ("3 < target", "the target is more than 3"),
        ("players is 2", "there are 2 players"),
        ("not you.is_asleep", "you are not asleep"),
        ("your.coins is empty", "you have no coins"),
        ("count(your.hand) <= 4", "your hand holds at most 4 cards"),
        ("target is not in [1, 2]", "the target is neither 1 nor 2"),
        (
            "all(sum(card.value for each card in suit.pile) > 2 for each suit)",
            "for every suit, the total value of the cards in that suit's pile is more than 2",
        ),
        ("target mod 2 is 1", "the target is odd"),
        (f"all(suit.pile is full {EACH_PILE})", "every suit's pile holds 2 cards"),
        (f"not any(suit.pile is empty {EACH_PILE})", "no suit's pile is empty"),
        (f"not all(suit.pile is empty {EACH_PILE})", "at least one suit's pile is not empty"),
        (
            "not (target is 1 and pot is 2)",
            "the target is not 1 or the pot holds more or fewer than 2 coins",
        ),
        (
            "target is 1 or pot is 2 and you.is_asleep",
            "the target is 1, or both the pot holds exactly 2 coins and you are asleep",
        ),
        (
            "(target is 1 or pot is 2) and you.is_asleep",
            "either the target is 1 or the pot holds exactly 2 coins, and you are asleep",
        ),
        (
            "all(any(card.suit is suit for each card in your.hand) for each suit)",
            "for every suit, there is a card of that suit in your hand",
        ),
    ],
)
def test_conditions(condition, words):
    assert acted(f"shuffle deck, if {condition}") == f"If {words}, shuffle the deck."


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("sum(card.value for each card in your.hand)", "the total value of the cards in your hand"),
        ("2 * count(your.hand)", "2 for each card in your hand"),
        ("target + 2 * pot", "the target, plus 2 for each coin in the pot"),
        ("2 * (target + 1)", "twice the sum of the target and 1"),
        ("target - (target - 1)", "the target, minus (the target minus 1)"),
        ("target / 2, rounded up", "half of the target, rounded up"),
    ],
)
def test_numbers(value, words):
    assert acted(f"set target to {value}") == f"Set the target to {words}."


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (
            "choose card in your.hand\nchoose suit where suit.pile is not full\n"
            "move card to suit.pile",
            "Choose a card in your hand and a suit (hearts or spades) whose pile is not full. "
            "Put that card face up in that suit's pile.",
        ),
        (
            "choose rival in others\nmove 2 from rival.coins to your.coins",
            "Choose another player (the rival). Take 2 coins from the rival.",
        ),
        ("pay 1 from your.coins to pot", "Pay 1 coin to the pot."),
        (
            "require open: pot < 5\nadd 1 to your.wins",
            "The pot must hold fewer than 5 coins. Gain 1 win.",
        ),
        (
            "for each player:\n  deal 2 from deck to player.hand",
            "Deal 2 cards from the deck to each player's hand.",
        ),
        (
            "let card = top of deck\nreveal card\nset target to card.value",
            "Reveal the top card of the deck, then put it back. "
            "Set the target to that card's value.",
        ),
        ("set you.is_asleep to no", "You are no longer asleep."),
        ("ask leader to choose suit", "The leader chooses a suit (hearts or spades)."),
        (
            "subtract 2 from target, as far as possible",
            "Subtract 2 from the target, but not below 0.",
        ),
        (
            "case high, if target > 5:\n  shuffle deck\notherwise:\n  end turn",
            "If the target is more than 5, shuffle the deck. Otherwise, your turn ends at once.",
        ),
    ],
)
def test_lines(lines, words):
    assert acted(lines) == words


def test_a_condition_over_several_steps_governs_a_list():
    said = acted(
        "step bonus, if pot > 0:\n  shuffle deck, if target is 1\n  add 1 to target\nend turn"
    )
    assert said.split("\n") == [
        "1. If the pot holds at least 1 coin:",
        "   1. If the target is 1, shuffle the deck.",
        "   2. Add 1 to the target.",
        "2. Your turn ends at once.",
    ]


def test_prose_prints_figures_for_every_player_count():
    more = "setting each_goal: 1 to 9 = 4\ndefine goal = each_goal * players\n"
    said = acted("shuffle deck\n> Win {goal} times, {each_goal} each.", more)
    assert said.endswith("Win 8 or 12 (with 2 or 3 players) times, 4 each.")


def test_requirements_in_a_row():
    two = "choose suit\nrequire a: suit.pile is not full\nrequire b: suit.pile is not empty\n"
    assert acted(two + "shuffle deck").endswith(
        "That suit's pile must not be full and must not be empty. Shuffle the deck."
    )
    assert acted(two + "require c: pot > 0\nshuffle deck").split("\n")[1:3] == [
        "2. You may do this only if all of these are true:",
        "   - That suit's pile is not full.",
    ]


def test_a_pronoun_is_used_only_where_no_other_noun_comes_between():
    start = "choose card in your.hand\nstep s, if pot > 0:\n  "
    assert acted(start + "reveal card\n  remove card").endswith(
        "reveal that card, then remove it from the game."
    )
    assert acted(start + "add card.value to target\n  remove card").endswith(
        "then remove that card from the game."
    )


def test_a_choice_between_verbs():
    lines = "ask leader to choose answer\nshuffle deck, if answer is accept"
    assert acted(lines, "kind Answer: accept, refuse\n") == (
        "The leader chooses whether to accept or refuse. If the leader accepts, shuffle the deck."
    )


def test_an_answer_in_an_example_gives_choices_and_not_parameters():
    more = (
        'action rob(victim: Player):\n  written "rob {victim}"\n  choose card in deck\n'
        "  move card to victim.hand\naction act:\n  must rob(leader)\n"
        'example "Theft":\n  ask player_2 to act\n  play rob(hearts_1)\n'
    )
    said = str(passage(english(TABLE + more), "Theft"))
    assert said.endswith("Player 2 robs the victim, choosing the 1 of hearts.")


def test_a_choice_among_one_kind_in_a_mixed_place_says_so():
    more = "card Deed: hut, hall\nplace player.holdings: Card or Deed\n"
    said = acted("choose card in your.holdings\nmove card to deck", more)
    assert said.startswith("Choose a card among your holdings.")


def test_a_cell_is_not_confused_with_what_lies_on_it():
    more = "grid board of 2 by 2: Coin\n"
    said = acted("choose cell\nmove cell to pot", more)
    assert said == "Choose a cell. Put any coin on that cell in the pot."


def test_a_number_that_depends_on_the_players_is_given_for_all_of_them():
    more = "table hand_size(players):\n  2: 3\n  3: 1\n"
    said = acted("deal hand_size(players) from deck to your.hand", more)
    assert said == "Draw 3 cards (1 with 3 players) from the deck."


def test_a_written_phrase_agrees_with_its_subject_and_is_still_defined():
    more = 'define player.is_rich = player.coins > 9\n  written "{player} has a fortune"\n'
    wording = english(f"{TABLE}{more}action act:\n  shuffle deck, if not you.is_rich\n")
    assert str(passage(wording, "act")) == "If you do not have a fortune, shuffle the deck."
    assert (
        str(passage(wording, "is_rich")) == "A player has a fortune if they have more than 9 coins."
    )
    assert passage(wording, "act").mentions[0] == passage(wording, "is_rich").key


def test_an_action_that_is_the_whole_turn_is_told_there_with_its_name_in_bold():
    text = TABLE.replace("    must act\n" * 2, "    must draw_a_card\n")
    wording = english(text + "action draw_a_card:\n  deal 1 from deck to your.hand\n")
    play = passage(wording, "play")
    assert str(play).endswith("you must draw a card: draw 1 card from the deck.")
    runs = [run for sentence in sentences(play.blocks) for run in sentence.runs]
    assert [run.text for run in runs if run.style == "term"] == ["draw a card"]
    assert not wording.is_printed(wording.rules.routines["draw_a_card"])


def test_definitions():
    more = (
        "define suit.worth = sum(card.value for each card in suit.pile)\n"
        "define card.points:\n  case top, if card.value is 3: 5\n"
        "  case red, if card.suit is hearts: 1\n  otherwise: 0\n"
    )
    wording = english(f"{TABLE}{more}action act:\n  shuffle deck\n")
    worth = "A suit's worth is the total value of the cards in its pile."
    assert str(passage(wording, "worth")) == worth
    table = passage(wording, "points").blocks[1]
    assert isinstance(table, Table)
    assert plain([table]).split("\n")[1:] == [
        "Its value is 3 | 5",
        "Its suit is hearts | 1",
        "Otherwise | 0",
    ]


def test_tiebreaks_are_listed_in_order():
    ties = "  highest player.wins\n  then lowest count(player.hand)\n  then highest player.coins\n"
    wording = english(
        TABLE.replace("  highest player.wins\n", ties) + "action act:\n  shuffle deck\n"
    )
    lead, ties, _ = wording.passage(wording.rules.winner).blocks
    assert str(lead).startswith("The winner is the player with the most wins.")
    assert isinstance(ties, Listing)
    assert plain([ties]).split("\n") == [
        "1. The one with the fewest cards in their hand.",
        "2. The one with the most coins.",
    ]


def test_a_union_of_kinds_is_no_combination():
    more = "kind Sign: Suit, star\n"
    wording = english(f"{TABLE}{more}action act:\n  shuffle deck\n")
    assert str(passage(wording, "Sign")) == "A sign is a suit or a star."
    assert str(passage(wording, "Card")).endswith("each combination of suit and value (1 to 3).")
