"""One column says how many copies a card has, and no other is guessed at."""

import pytest

import rulespec
from rulespec_compiler.diagnostics import RulesError

GAME = """\
game "Deck":
  players 2
card Gem from "gems.csv"{fields}
play:
  do nothing
winner:
  highest count(each gem)
"""
COPIES = ":\n  copies: 0 to 9 = 2, from column qty"


@pytest.fixture
def size(tmp_path):
    def size(header, cells, fields="", change=None):
        rows = "".join(f"gem{at},{cell}\n" for at, cell in enumerate(cells))
        (tmp_path / "gems.csv").write_text(f"Name,{header}\n{rows}", encoding="utf-8")
        path = tmp_path / "game.rules"
        path.write_text(GAME.format(fields=fields), encoding="utf-8")
        if change:
            path = tmp_path / "more.rules"
            path.write_text(f'variant "More" of "game.rules":\n  {change}\n', encoding="utf-8")
        return rulespec.load(path, engine="interpreter").start(seed=1).scores[0]

    return size


@pytest.mark.parametrize(
    ("header", "cells", "fields", "change", "expected"),
    [
        ("Copies", [4, "", 0], "", None, 5),
        ("Copies", [4, 2], ":", None, 6),
        ("Qty", [4, ""], COPIES, None, 6),
        ("Qty", [4, 1], ":\n  copies: number, from column qty", None, 5),
        ("Qty", [4, 1], COPIES, "set gem0.copies to 1", 2),
        ("Qty", [4, 1], COPIES, "set gem.copies to original * 2", 10),
        ("Count", [4, 2], ":\n  count: text", None, 2),
        ("Number", [2, 1, 3], "", None, 3),
        ("Card No.", [3, 10, 21, 22, 40, 41], "", None, 6),
        ("Frequency", ["rare", "common"], "", None, 2),
        ("Word count", [4, 2], "", None, 2),
    ],
)
def test_the_size_of_the_deck(size, header, cells, fields, change, expected):
    assert size(header, cells, fields, change) == expected


@pytest.mark.parametrize(
    "header",
    ["Qty", "Count", "Quantity", "Number", "Amount", "No. of cards", "# in deck", "Num copies"],
)
def test_a_column_that_looks_like_copies_is_refused(size, header):
    with pytest.raises(RulesError) as caught:
        size(header, [7, 3])
    (found,) = caught.value.diagnostics
    assert found.code == "unread-copies"
