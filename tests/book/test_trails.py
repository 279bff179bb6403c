"""Spaces in a line with two ends are a board, in the book, on paper and in the terminal."""

import pytest

import rulespec
from rulespec.scene import Stage, terminal

RACE = """\
game "Race":
  players 2
kind Space: start, meadow, bridge, hill, finish
piece Pebble: 9
place space.pebbles: Pebble
track player.space: Space = start
track die: 1 to 2
setup:
  move 3 to bridge.pebbles
play:
  take turns, exactly 2 times:
    roll die
    move 1 to hill.pebbles
    must run
action run:
  set your.space to your.space.next, if your.space is not finish
winner:
  highest player.space.number
"""


@pytest.fixture
def race(fair):
    fair.write("game.rules", RACE)
    return fair


def test_the_setup_shows_the_trail_before_anything_is_rolled_or_played(race):
    setup = race.read().partition("The board at the start")[2].partition("Playing the game")[0]
    assert "start (P1, P2), meadow, bridge (3 pebbles), hill, finish." in setup
    assert "die" not in setup


def test_it_is_printed_with_an_arrow_to_each_next_space(race):
    page = race.print("cards", "html").data.decode()
    assert "1. Start; 2. Meadow; 3. Bridge; 4. Hill; 5. Finish" in page
    assert page.count("<polygon") == 4


def test_the_terminal_lists_it_from_first_to_last(race):
    game = rulespec.load(race.folder)
    lines = terminal.draw(Stage(game.rules).scene(game.start(1).sight(0)))
    assert [" ".join(line.split()) for line in lines[1:4]] == [
        "1 P1,P2> start",
        "2 meadow",
        "3 bridge 3 pebbles",
    ]


def test_a_kind_whose_order_no_rule_uses_is_no_trail(race):
    race.edit("game.rules", "your.space.next", "finish")
    race.edit("game.rules", "highest player.space.number", "prefer player.space is finish")
    assert Stage(rulespec.load(race.folder).rules).loops == []
