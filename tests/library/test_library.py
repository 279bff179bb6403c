"""Each small game here compiles, passes its examples and plays to its end."""

import re
import textwrap
from pathlib import Path

import pytest

from rulespec.checks.review import review
from rulespec.game import Rulebase
from rulespec_compiler import report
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
