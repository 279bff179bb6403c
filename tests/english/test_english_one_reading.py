"""Sentences that a reader at the table can take in only one way."""

import pytest

from english.wordings import TABLE, acted, english, passage
from rulespec_compiler.model.world import Kind

MORE = """\
kind Space: quay, reef, cove
kind Face: 1 to 6
piece Good: 9 food, 9 wood
piece Boat: 2 for each player
place store: Good
place player.supply: Good
place player.harbour: Boat
place space.boats: Boat
place discards: Card, in order
track dice: 3 of Face
track ship: Space = quay
track player.used: some Space = []
define space.links = each other in Space where other is not space
define run_from(start: 1 to 6, length: 1 to 3) = start + length is in dice
rule gain_wood(n: 0 to 9):
  move n of wood from store to your.supply
action rest:
  require tired: you.is_asleep
  shuffle deck
"""


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (
            "choose space in ship.links + [ship]\nset ship to space",
            "Choose a space (one of the ship's links, or the ship).",
        ),
        (
            "set target to 9 - target / 2, rounded down",
            "9, minus (half of the target, rounded down)",
        ),
        ("set target to (9 - target) / 2, rounded down", "half of (9 minus the target), rounded"),
        ("move target / 2 to pot, rounded down", "the target, rounded down, in the pot."),
        (
            "move (leader.supply.wood / 2) of wood from leader.supply to store, rounded down",
            "gives the store half as much wood as there is in their supply, rounded down.",
        ),
        (
            "move target / 2 from pot to leader.coins, rounded up",
            "From the pot, give the leader half as many coins as the target, rounded up.",
        ),
        ("shuffle deck, if dice is [1, 2, 3]", "the dice are 1, 2 and 3 (in that order),"),
        ("shuffle deck, if dice is [2, 2, 2]", "the dice are 2, 2 and 2,"),
        ("shuffle deck, if dice is (1 to 3)", "from 1 to 3 (in any order),"),
        ("shuffle deck, if your.used is leader.used", "used spaces (in the same order),"),
        ("shuffle deck, if discards is [hearts_1, hearts_2]", "with the last on top),"),
        ("shuffle deck, if your.hand is [hearts_1, hearts_2]", "and the 2 of hearts, shuffle"),
        ("shuffle deck, if [1, 2] - dice is empty", "If the dice include 1 and 2,"),
        ("shuffle deck, if [1, 2] - dice is not empty", "the dice do not include all of 1 and 2,"),
        ("roll [1] in dice", "Roll a die that shows 1 again,"),
        (
            "shuffle deck, if run_from(1, 2)\nshuffle deck, if not run_from(2, 2)",
            "If “run from” is true for a start of 1 and a length of 2,",
        ),
        ("do gain_wood(2)\ndo gain_wood(1)", "Gain 2 wood. Gain 1 wood."),
        ("do gain_wood(your.wins)\ndo gain_wood(1)", "Gain wood (N is 1)."),
        ("move 1 boat from your.harbour to quay.boats", "from your harbour to the quay."),
        ("move each boat where boat.owner is you to your.harbour", "in your harbour."),
        (
            "pay 1 food from store to your.supply",
            "Take 1 food from the store (there must be enough)",
        ),
        ("choose good\nmove 2 of good from store to your.supply", "Take 2 of that good from"),
        ("move 2 * count(your.hand) from pot to your.coins", "2 coins for each card in your hand"),
        ("move discards - top of discards to deck", "Put all but the top card of the discards on"),
        ("move leader.hand + discards to deck", "together with the discards on top"),
        (
            "set ship to first of (each space where space.number + target is 4)",
            "the first space whose position plus the target is 4",
        ),
        (
            "move each card where card.value is 1 and card.suit is hearts or card.value is 3"
            " to deck",
            "cards whose value is 1 and whose suit is hearts, or whose value is 3",
        ),
        ("take turns, at most 9 times:\n  shuffle deck", "Stop after 9 goes at the latest."),
        (
            "take turns, exactly 2 * players times:\n  shuffle deck",
            "Stop after a total of 4 or 6 goes (with 2 or 3 players).",
        ),
        ("must rest, if possible\notherwise:\n  shuffle deck", "If you cannot, shuffle"),
        ("set your.used to []", "Clear your used spaces."),
        ("subtract ship from your.used", "Remove the ship from your used spaces."),
        ("repeat die, exactly 2 times:\n  roll dice\n  shuffle deck", "Do the following twice:"),
    ],
)
def test_lines(lines, words):
    assert words in acted(lines, MORE)


def test_a_name_that_makes_no_statement_is_itself_the_term():
    uses = "action act:\n  shuffle deck, if run_from(1, 2) or run_from(2, 2)\n"
    [paragraph] = passage(english(TABLE + MORE + uses), "run_from").blocks
    assert [run.text for run in paragraph.sentences[0].runs if run.style == "term"] == ["run from"]


def test_the_box_works_out_a_count():
    more = "setting size: 1 to 6 = 4\npiece Seed: 12 * size\naction act:\n  shuffle deck\n"
    wording = english(TABLE + more)
    [seed] = (x for x in wording.rules.declarations if isinstance(x, Kind) and x.name == "Seed")
    assert str(wording.component(seed)) == "48 seeds"
