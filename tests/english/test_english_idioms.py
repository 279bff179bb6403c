"""Shapes of rule that read like a program unless they are told as a person would tell them."""

import pytest

from english.wordings import TABLE, acted, checked, english, passage, printed
from rulespec.english.text import plain

IDLE = "action act:\n  shuffle deck\n"
GEMS = "piece Gem: 3 red, 3 blue\nplace bag: Gem\n"


def told(more, name):
    return str(passage(english(TABLE + more), name))


def test_the_range_of_a_running_count_is_only_for_programs():
    wording = english(TABLE + "action act:\n  add 1 to your.wins\n")
    assert "9" not in str(passage(wording, "wins"))
    assert "each player's wins only from 0 to 9" in plain(wording.program_limits())


def test_a_range_that_play_stops_at_is_a_rule():
    assert "(0 to 9)" in told("action act:\n  add 1 to your.wins, as far as possible\n", "wins")


def test_the_outlook_and_what_only_it_reads_are_no_rules():
    more = (
        "define player.luck = 3 * player.wins, in a program\n"
        "define player.outlook = 2 * player.luck, in a program\n"
    )
    said = printed(checked(TABLE + IDLE + more))
    assert "outlook" not in said
    assert "luck" not in said
    assert "luck" in printed(checked(TABLE + more + "action act:\n  set target to your.luck\n"))


def test_a_loop_that_a_case_ends_starts_again():
    said = acted(
        "repeat:\n  roll target\n  case low, if target < 3:\n    shuffle deck\n    end act\n"
        "  otherwise:\n    add 1 to your.wins"
    )
    assert "If the target is less than 3, shuffle the deck. Otherwise," in said
    assert said.endswith("then start this rule again.")


def test_a_loop_with_something_after_it_does_not_start_the_rule_again():
    said = acted(
        "repeat:\n  roll target\n  case low, if target < 3:\n    end act\n"
        "  otherwise:\n    add 1 to your.wins\nshuffle deck"
    )
    assert "start this rule again" not in said


def test_another_pass_is_told_as_such():
    said = acted("repeat throw, at most 3 times:\n  roll target\n  end turn, if target is not 6")
    assert said.startswith("Make a throw:\n1. ")
    assert "If the target is 6, make another throw, up to 3 in all. Otherwise, your turn" in said


@pytest.mark.parametrize(("later", "only_once"), [("", True), ("\nset is_new to yes", False)])
def test_a_flag_that_is_lowered_for_good(later, only_once):
    lines = "case first, if is_new:\n  set is_new to no\notherwise:\n  shuffle deck" + later
    assert ("only once" in acted(lines, "track is_new: yes or no = yes\n")) == only_once


def test_a_long_sum_is_a_list():
    said = acted("require enough: your.wins + pot + your.coins - target >= 4")
    assert said.startswith("This total must be at least 4:\n- Your number of wins.")
    assert said.endswith("- Minus the target.")


def test_a_revealed_card_goes_back_only_if_it_is_not_taken():
    assert "put it back" not in acted("let card = top of deck\nreveal card\nmove card to your.hand")


def test_a_place_that_must_be_empty_says_what_empties_it():
    more = "rule tidy_up:\n  move pot to your.coins\n"
    assert "(see “Tidy up” for what empties it)" in acted("require clear: pot is empty", more)


@pytest.mark.parametrize(
    ("phrase", "order", "rules"),
    [
        (
            "you pass or stop on {suit}",
            "Apply the rules for passing or stopping on hearts.",
            "The only rule for passing or stopping on a suit is “Wake”.",
        ),
        (
            "the bell rings for {suit}",
            "The bell rings for hearts: apply the rules for that now.",
            "The only rule for when the bell rings for a suit is “Wake”.",
        ),
    ],
)
def test_events(phrase, order, rules):
    more = f'event rings(suit)\n  written "{phrase}"\nrule wake, on rings:\n  shuffle deck\n'
    assert acted("announce rings(hearts)", more) == order
    assert told(more + "action act:\n  announce rings(hearts)\n", "rings").startswith(rules)


@pytest.mark.parametrize(
    ("more", "name", "words"),
    [
        (
            'define half(n: 0 to 9) = n / 2, rounded up\n  written "half of {n}"',
            "half",
            "is always rounded up.",
        ),
        (
            "define suits = each suit where any(suit is in [card.suit] for each card in deck)",
            "suits",
            "taken together without repeats.",
        ),
        (
            "kind Pip: 1 to 6\ntrack dice: 2 of Pip\ndefine is_even = min(dice) is max(dice)",
            "is_even",
            "if the dice are all the same.",
        ),
        (
            "ranking best of player:\n  prefer player.wins < 5\n  then highest player.wins",
            "best",
            "If there are none of those, compare all the players instead. Any who tie share it.",
        ),
    ],
)
def test_definitions(more, name, words):
    assert told(f"{IDLE}{more}\n", name).endswith(words)


@pytest.mark.parametrize(
    ("head", "phrase", "title"),
    [
        ("cards: some Card", "look at {cards}", "Look"),
        (
            "amount: 0 to 9, goal: Player",
            "pay a fee of {amount} to {goal}",
            "Pay a fee",
        ),
        ("host: Player", "hold a party, with {host} as the host", "Hold a party"),
        ("victim: Player", "rob {victim}", "Rob a victim"),
        ("amount: some Gem", "gain {amount}", "Gain gems"),
    ],
)
def test_a_heading_leaves_out_what_tells_nothing(head, phrase, title):
    wording = english(
        f'{TABLE}{GEMS}{IDLE}rule odd({head}):\n  written "{phrase}"\n  shuffle deck\n'
    )
    assert passage(wording, "odd").title == title


def test_counting_sorts_is_not_counting_pieces():
    said = acted("set target to count(each gem in Gem where gem is in bag)", GEMS)
    assert "the number of kinds of gem" in said
