"""Plain names for things, places and values."""

import pytest

from english.wordings import checked, sample
from rulespec.english.names import Names, column_letter
from rulespec_compiler.model import types


@pytest.fixture(scope="module")
def names():
    return Names(checked(sample("cards.rules")))


def id_of(names, name):
    return next(thing.id for thing in names.world.things if thing.name == name)


def place_of(names, family, owner=0):
    return next(f for f in names.world.families if f.name == family).places[owner]


def test_a_place_is_named_as_the_seat_sees_it(names):
    hand = place_of(names, "hand", 2)
    assert [names.place(hand, seat) for seat in (1, 0, None)] == [
        "your hand",
        "player 2's hand",
        "player 2's hand",
    ]
    assert names.place(place_of(names, "deck")) == "the deck"
    assert (
        names.place(place_of(names, "pawns", id_of(names, "gate"))) == "the pawns on the gate stall"
    )


def test_things(names):
    assert names.the(id_of(names, "hats_2")) == "the 2 of hats"
    assert names.thing(id_of(names, "lucky_penny")) == "Lucky penny"
    assert names.thing(id_of(names, "red")) == "red gem"
    assert [names.thing(1, seat) for seat in (0, 1)] == ["you", "player 1"]


def test_values_use_the_authors_phrases(names):
    assert names.value(1000, types.Number(kind="Money")) == "$1,000"
    assert names.value(-5, types.Number(kind="Money")) == "\N{MINUS SIGN}$5"
    assert names.value(3, types.Number(kind="Size")) == "large"
    assert names.value(-(2**63), types.Number(optional=True)) == "none"


def test_a_count_never_runs_into_a_card_named_by_a_number(names):
    assert [names.copies("7", count) for count in (1, 2, 12)] == ["a 7", "two 7s", "12 of the 7s"]
    assert names.copies("guard", 2) == "2 guards"


def test_amounts(names):
    red, blue = id_of(names, "red"), id_of(names, "blue")
    assert names.amount({red: 2, blue: 1}) == "2 red gems and 1 blue gem"
    assert names.amount({red: 0}) == "nothing"


def test_a_routine_takes_its_arguments(names):
    assert names.routine(names.rules.routines["earn"], ["$5"]) == "earn $5"
    assert names.routine(names.rules.routines["sell_a_ware"]) == "sell a ware"


def test_cells_and_edges():
    names = Names(checked(sample("board.rules")))
    grid = names.world.grids[0]
    assert names.thing(grid.cell(2, 3)) == "field B3"
    assert names.the(grid.edges.ids[0]) == "the canal south of field A1"
    assert [column_letter(column) for column in (26, 27)] == ["Z", "AA"]
