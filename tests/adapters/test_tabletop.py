"""Decks for Tabletop Simulator."""

import collections
import io
import json
from pathlib import Path

import openpyxl
import pytest
from PIL import Image

import rulespec
from rulespec import cli
from rulespec.adapters import tabletop

RULES = """
game "Many [b]Cards":
  players 2

card Treat from "treats.xlsx#Treats":
  worth: 0 to 99
card Crown: crown
place deck: Treat, face down
place throne: Crown

play:
  move each treat to deck
  move crown to throne

winner:
  prefer deck is empty
"""
WIDTH, HEIGHT = 402, 561


def colour(number):
    return 3 * number, 255 - 3 * number, 0


@pytest.fixture
def folder(tmp_path):
    def make(count):
        book = openpyxl.Workbook()
        book.active.title = "Treats"
        book.active.append(["name", "worth", "copies", "picture"])
        for number in range(count):
            Image.new("RGB", (8, 8), colour(number)).save(tmp_path / f"{number}.png")
            book.active.append([f"Treat {number}", number, 1 + (number == 1), f"{number}.png"])
        book.save(tmp_path / "treats.xlsx")
        (tmp_path / "game.rules").write_text(RULES)
        return tmp_path

    return make


@pytest.mark.parametrize(
    ("count", "grids"), [(5, [(3, 2)]), pytest.param(71, [(10, 7), (2, 2)], marks=pytest.mark.slow)]
)
def test_each_card_points_at_its_own_picture(folder, count, grids):
    made = tabletop.export(rulespec.load(folder(count)), "https://example.com/cats/")
    deck, crown = json.loads(made.files["many-b-cards.json"])["ObjectStates"]
    pictures = {
        f"https://example.com/cats/{name}": Image.open(io.BytesIO(data)).convert("RGB")
        for name, data in made.files.items()
        if name.endswith(".png")
    }
    assert [(one["NumWidth"], one["NumHeight"]) for one in deck["CustomDeck"].values()] == grids
    assert deck["DeckIDs"] == [card["CardID"] for card in deck["ContainedObjects"]]
    names = collections.Counter(card["Nickname"] for card in deck["ContainedObjects"])
    assert names == {f"Treat {number}": 1 + (number == 1) for number in range(count)}
    for card in deck["ContainedObjects"]:
        number, slot = divmod(card["CardID"], 100)
        sheet = deck["CustomDeck"][str(number)]
        picture, (row, column) = pictures[sheet["FaceURL"]], divmod(slot, sheet["NumWidth"])
        assert picture.size == (sheet["NumWidth"] * WIDTH, sheet["NumHeight"] * HEIGHT)
        assert pictures[sheet["BackURL"]].size == (WIDTH, HEIGHT)
        middle = picture.getpixel((column * WIDTH + WIDTH // 2, row * HEIGHT + HEIGHT // 2))
        assert middle == pytest.approx(colour(int(card["Nickname"].split()[1])), abs=1)
    assert crown["Name"] == "Card" and crown["CustomDeck"].keys().isdisjoint(deck["CustomDeck"])
    assert (made.cards, made.warnings) == (count + 2, ())


def test_the_command_writes_what_the_object_names(tmp_path, capsys):
    out = tmp_path / "my décks"
    assert cli.run(["export", "kuhn-poker", "-o", str(out), "--json"]) == 0
    told = json.loads(capsys.readouterr().out)
    (deck,) = json.loads(Path(told["file"]).read_text())["ObjectStates"]
    (sheet,) = deck["CustomDeck"].values()
    assert [sheet["FaceURL"], sheet["BackURL"]] == [f"file:///{one}" for one in told["pictures"]]
    before = {file: file.read_bytes() for file in out.iterdir()}
    assert cli.run(["export", "kuhn-poker", "-o", str(out)]) == 0
    assert {file: file.read_bytes() for file in out.iterdir()} == before and len(before) == 3


def test_a_theme_changes_the_cards(tmp_path):
    game, template = rulespec.load("kuhn-poker"), tmp_path / "cards.typ.j2"
    template.write_text(
        '{% extends "built-in/cards.typ.j2" %}{% block card %}'
        "#let front(card, w, h) = rect(width: w, height: h, fill: rgb(1, 2, 3))\n"
        "#let back = front\n{% endblock %}"
    )
    first, *_ = tabletop.export(game, "file:///x", tmp_path).files.values()
    assert Image.open(io.BytesIO(first)).getpixel((9, 9))[:3] == (1, 2, 3)
    template.write_text("A page of its own")
    with pytest.raises(rulespec.RulesError, match="no deck sheets"):
        tabletop.export(game, "file:///x", tmp_path)


def test_wrong_calls(tmp_path, capsys):
    (tmp_path / "file").write_text("mine")
    for words, message in [
        (["tic-tac-toe", "-o", tmp_path / "out"], "no cards"),
        (["kuhn-poker", "-o", tmp_path / "file"], "is a file"),
        (["kuhn-poker", "-o", tmp_path / "out", "--url", "example.com"], "https://"),
    ]:
        assert cli.run(["export", *map(str, words)]) == 2
        assert message in capsys.readouterr().err
    assert [file.name for file in tmp_path.iterdir()] == ["file"]
