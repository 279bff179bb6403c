"""Each small game here compiles, passes its examples and plays to its end."""

import re
import textwrap
from pathlib import Path

import pytest

import rulespec
from rulespec.book import print_game
from rulespec.checks.findings import open_remarks
from rulespec.checks.review import review
from rulespec.game import Rulebase
from rulespec_compiler import report
from rulespec_compiler.variants import assemble_text
from support import mistakes

GAMES = sorted(Path(__file__).parent.glob("*.rules"))


@pytest.mark.parametrize("path", GAMES, ids=lambda path: path.stem)
def test_small_game(path):
    text = path.read_text(encoding="utf-8")
    assert "\nexample " in text
    assert [report.render(found) for found in mistakes(text, path)] == []


def sample(name):
    return Path(__file__).with_name(f"{name}.rules").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("game", "mechanic", "holes"),
    [
        ("lap-race", "circuit", "Space:Square"),
        ("mountain-climb", "trail", "Space:Square"),
        ("art-sale", "auction", "Money:Sum bank:vault player.cash:purse player.holdings:wall"),
        ("swap-meet", "trading", "Money:Sum player.cash:purse player.holdings:book"),
        ("short-whist", "tricks", "Card:Bone Suit:Hue card.suit:hue card.rank:pip player.hand:fan"),
        ("tug-of-war", "teams", "Team:Crew"),
    ],
)
def test_every_hole_can_be_pointed_at_another_name(game, mechanic, holes, tmp_path):
    text, sets = sample(game), ""
    for hole, new in (pair.split(":") for pair in holes.split()):
        owner, dot, old = hole.rpartition(".")
        text = re.sub(rf"\b{old}\b", new, text)
        if old.istitle():
            text = re.sub(rf"(?<![.\w]){old.lower()}\b(?!:| [A-Z])", new.lower(), text)
        sets += f"  set {hole} to {owner.replace('card', 'bone')}{dot}{new}\n"
    text, uses = re.subn(rf"use {mechanic}:?\n", f"use {mechanic}:\n{sets}", text)
    assert uses == 1
    assert [report.render(found) for found in mistakes(text, tmp_path / "game.rules")] == []


def reported(text, folder):
    """The code of each error that playing gives, with the game's own lines that it shows."""
    path = folder / "game.rules"
    path.write_text(text, encoding="utf-8")
    return [
        (one.code, [x.text for x in spans if x.source.path == str(path)])
        for one in (finding.diagnostic for finding in review(Rulebase(path), games=20).findings)
        if one.severity == "error"
        for spans in [[one.span, *(other.span for other in one.related)]]
    ]


def test_a_fault_in_the_library_shows_the_games_own_line(tmp_path):
    text = sample("mountain-climb").partition("example")[0].replace("back(5)", "advance(camp)")
    text = re.sub("ending .*", "", text)
    assert reported(text, tmp_path) == [("endless-loop", ["advance"])]


@pytest.mark.parametrize(
    ("use", "shown"),
    [
        ("use trail", ["trail"]),
        ("use trail:\n  set Space to Squares", ["Squares"]),
        ("use tricks", ["tricks"] * 3),
        ("use auction", ["auction"] * 5),
    ],
)
def test_each_missing_name_gives_one_error(use, shown, tmp_path):
    text = f'game "A":\n  players 2\n{use}\nplay:\n  do nothing\nwinner:\n  highest 1\n'
    assert reported(text, tmp_path) == [("unknown-name", [name]) for name in shown]


def test_a_circuit_must_be_a_loop(tmp_path):
    """Or a token would spend a step off the board between the last space and the first."""
    text = sample("lap-race").replace(", in a loop", "")
    assert [code for code, _ in reported(text, tmp_path)] == ["wrong-type"]


def test_the_advice_for_numbered_spaces_works(tmp_path):
    text = re.sub("kind Space: .*", "kind Space: 1 to 9", sample("mountain-climb"))
    text = text.partition("example")[0].replace("camp", "1").replace("ice", "5")
    found = mistakes(text.replace("summit", "9"), tmp_path / "game.rules")
    assert found and all("`kind Space: 1 to 29, finish`" in one.fix for one in found)
    assert mistakes(text.replace("1 to 9", "1 to 8, summit"), tmp_path / "game.rules") == []


def test_pieces_change_hands_in_a_trade(tmp_path):
    text = sample("swap-meet").partition("place album")[0] + textwrap.dedent("""
        piece Good: 9 wood, 9 ore
        place player.cash: Coin
        place player.holdings: Good
        use trading
        play:
          do nothing
        winner:
          highest player.cash
        example "Wood for ore":
          given player_1.holdings is [2 wood] and player_2.holdings is [1 ore]
          must offer_a_trade
        """)
    moves = ["offer_a_trade(player_2)", "wood", "done", "ore", "done", "0", "0", "accept"]
    text += "".join(f"  play {move}\n" for move in moves)
    text += "  expect player_1.holdings is [1 wood, 1 ore] and player_2.holdings is [1 wood]\n"
    assert [report.render(found) for found in mistakes(text, tmp_path / "game.rules")] == []


ROADS = """\
game "Roads":
  players 2
card Tile: 2 straight
grid board of 2 by 1: Tile, edged by Edge
use tiles
define face.look = face.side
setup:
  move 1 straight to Cell(1, 1)
  move 1 straight to Cell(2, 1)
  do rotate(first of Cell(2, 1), clockwise)
play:
  do nothing
winner:
  highest 1
example "Each copy turns by itself":
  expect [face.side for each face in Edge(1, 1, east).faces] is [east, south]
  expect [face.tile.column for each face in Edge(1, 1, east).faces] is [1, 2]
"""


def test_each_copy_of_a_tile_has_faces_of_its_own(tmp_path):
    assert [report.render(found) for found in mistakes(ROADS, tmp_path / "game.rules")] == []
    (found,) = mistakes(
        ROADS + "  expect Face(straight, east).look is east\n", tmp_path / "a.rules"
    )
    assert found.code == "ambiguous-copy"


def test_of_equal_cards_the_first_played_takes_the_trick(tmp_path):
    text = sample("short-whist").partition("example")[0]
    text = text.replace("  rank: 1 to 5\n", "  rank: 1 to 5\n  copies: 4\n")
    hands = " and ".join(f"player_{seat}.hand is [clubs_2]" for seat in range(1, 5))
    text += f'example "Equal":\n  given {hands} and leader is player_3\n  do play_a_trick\n'
    text += "  play play_a_card(clubs_2)\n" * 4 + "  expect count(player_3.won_cards) is 4\n"
    assert [report.render(found) for found in mistakes(text, tmp_path / "game.rules")] == []


@pytest.mark.parametrize(
    ("added", "code"),
    [
        ("track passes: 0 to 9 = 2\nuse auction:", "replaces-mechanic"),
        ("use auction:\n  add to bid:\n    require rich: your.cash > 9", "review-prose"),
        ("use auction:\n  replace passes:\n    track passes: 0 to 9 = 0", None),
    ],
)
def test_what_changes_a_mechanic_unawares_is_pointed_out(added, code):
    found = assemble_text(sample("art-sale").replace("use auction:", added), "game.rules")
    assert not found.file.problems
    assert [one.code for one in found.warnings] == [code] * bool(code)


def test_an_accepted_remark_is_not_shown_while_editing():
    text = sample("art-sale") + "track passes: 0 to 9 = 0\n"
    answer = 'accept replaces-mechanic "passes", because "It counts the same."\n'
    assert len(open_remarks(assemble_text(text, "game.rules"))) == 1
    assert open_remarks(assemble_text(text + answer, "game.rules")) == []


def test_a_changed_value_is_printed_under_its_phrase(tmp_path):
    change = "use auction:\n  set bidding_is_over to top_bid >= 333 or original"
    (tmp_path / "game.rules").write_text(sample("art-sale").replace("use auction:", change))
    assert b"333" in print_game(rulespec.load(tmp_path), "rules", "md").data
