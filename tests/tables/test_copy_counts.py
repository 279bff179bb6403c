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
        ("#", [1, 2, 3], "", None, 3),
        ("Word count", [4, 2], "", None, 2),
    ],
)
def test_the_size_of_the_deck(size, header, cells, fields, change, expected):
    assert size(header, cells, fields, change) == expected


@pytest.mark.parametrize(
    "header",
    [
        "Qty",
        "Count",
        "Quantity",
        "Number",
        "Amount",
        "No. of cards",
        "# in deck",
        "#",
        "Num copies",
    ],
)
def test_a_column_that_looks_like_copies_is_refused(size, header):
    with pytest.raises(RulesError) as caught:
        size(header, [7, 3])
    (found,) = caught.value.diagnostics
    assert found.code == "unread-copies"


@pytest.mark.parametrize("cells", [["3x", "2x"], ["x3", "x 2"], ["3\u00d7", "3\u00d7"]])
def test_a_count_may_have_a_times_sign(size, cells):
    with pytest.raises(RulesError, match="looks like a number of copies"):
        size("Qty", cells)


def deck(folder, rows):
    (folder / "gems.csv").write_text(f"Name,Cost,Copies\n{rows}".replace(" ", "\n"))
    (folder / "game.rules").write_text(GAME.format(fields=":\n  cost: 0 to 9 = 0"))
    return rulespec.load(folder, engine="interpreter").start(seed=1).scores[0]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("Opal,1,3 Jade,2,3 Subtotal,,6 Onyx,1,1 Total,,7", 7),
        ("Opal,1,3 Total,,3 Jade,2,2 Onyx,1,1 Total,,3 Grand-total,,6", 6),
        ("Opal,1,3 Total,4,2", 5),
        ("Opal,1,3 Glass,,", 4),
        ("OPAL,1,3 GLASS,,", 4),
        ("Opal,1,3 UFO,0,", 4),
    ],
)
def test_totals_are_no_cards(tmp_path, rows, expected):
    assert deck(tmp_path, rows) == expected


@pytest.mark.parametrize(
    ("rows", "what"), [("GEMS,, Opal,1,3", "a heading"), ("Opal,1,3 Jade,2,3 Total,,5", "a total")]
)
def test_a_row_that_may_be_no_card_is_refused(tmp_path, rows, what):
    with pytest.raises(RulesError, match=rf"looks like {what}.*\n.*gems.csv:[24]:1"):
        deck(tmp_path, rows)
