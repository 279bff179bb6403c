"""A small game in a folder of its own, and its printouts as a reader sees them."""

import io
import re
from html.parser import HTMLParser

import pypdf
import pytest
from markdown_it import MarkdownIt

import rulespec
from rulespec.book import print_game

RULES = """\
game "Fair":
  players 2 to 3
  designer "Ann"
  minutes 5
  ages 7
  > Win the best prize.
  ruling "There are no swaps."

card Prize from "prizes.csv":
  points: 0 to 9
  effect: rule
piece Coin: 9

table purse_size(players):
  2: 2
  3: 1

place deck: Prize, face down
place bank: Coin
place player.prizes: Prize
place player.coins: Coin

define player.glory = sum(prize.points for each prize in player.prizes) + count(player.coins)

setup:
  move each prize to deck
  move each coin to bank
  shuffle deck
  for each player:
    move purse_size(players) from bank to player.coins

play:
  repeat round, exactly 1 times:
    do drawing

phase drawing:
  take turns, once each:
    must draw

action draw:
  let prize = top of deck
  move prize to your.prizes
  do prize.effect
  ruling "You cannot refuse a prize."

rule tip:
  move 1 from bank to your.coins

rule shrug:
  do nothing

winner:
  highest player.glory

example "A prize and its tip":
  given players is 2 and top of deck is p1
  ask player_1 to draw
  expect player_1.glory is 4
"""
PRIZES = "id,name,points,effect\np1,Bear,1,tip\np2,Kite,2,shrug\np3,Drum,3,shrug\np4,Yoyo,4,tip\n"


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))


class _Text(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.parts = []
        self.feed(re.sub(r"(?s)<style>.*</style>", "", page))

    def handle_data(self, data):
        self.parts.append(data)


def words(data, format_):
    """The text that the format shows, with all spacing as single spaces."""
    if format_ == "pdf":
        text = " ".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(data)).pages)
    else:
        page = (
            MarkdownIt().enable("table").render(data.decode()) if format_ == "md" else data.decode()
        )
        text = "".join(_Text(page).parts)
    return " ".join(text.split())


class Fair:
    def __init__(self, folder):
        self.folder = folder
        self.write("game.rules", RULES)
        self.write("prizes.csv", PRIZES)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def edit(self, name, old, new):
        text = (self.folder / name).read_text(encoding="utf-8")
        assert old in text
        self.write(name, text.replace(old, new))

    def print(self, part="rules", format_="md", file="game.rules", **choices):
        return print_game(rulespec.load(self.folder / file), part, format_, **choices)

    def read(self, part="rules", format_="md", **choices):
        return words(self.print(part, format_, **choices).data, format_)

    def pages(self, part, **choices):
        return pypdf.PdfReader(io.BytesIO(self.print(part, "pdf", **choices).data)).pages


@pytest.fixture
def fair(tmp_path):
    return Fair(tmp_path / "fair")
