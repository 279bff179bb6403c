"""Fields of text, empty cells, and copies from a spreadsheet."""

import pytest

import rulespec

GAME = """\
game "Fields":
  players 2
card Card from "cards.csv":
  coins: 0 to 5 = 0
  story: text
play:
  do nothing
winner:
  highest sum(card.coins for each card)
"""
CARDS = 'name,coins,copies,story\nBun,,2,"Warm, <b>round</b>."\nPie,,1,\nTart,,1,Sharp.\n'


@pytest.fixture
def game(tmp_path):
    (tmp_path / "cards.csv").write_text(CARDS)
    (tmp_path / "game.rules").write_text(GAME)
    return tmp_path / "game.rules"


def stories(game):
    world = rulespec.load(game).rules.world
    texts = world.kinds["Card"].texts["story"]
    return [(world.things[id_].name, words) for id_, words in texts.items()]


def test_each_copy_has_its_words_as_typed(game):
    assert stories(game) == [*[("bun", "Warm, <b>round</b>.")] * 2, ("tart", "Sharp.")]


def test_a_variant_sets_a_text(game):
    variant = game.with_name("sweet.rules")
    variant.write_text('variant "Sweet" of "game.rules":\n  set pie.story to "Sweet."\n')
    assert ("pie", "Sweet.") in stories(variant)


def test_the_empty_cells_of_a_column_are_one_mistake(game):
    game.write_text(GAME.replace(" = 0", ""))
    with pytest.raises(rulespec.RulesError) as refusal:
        rulespec.load(game)
    (found,) = refusal.value.diagnostics
    assert found.span.line == 2 and "2 more" in found.message and "`= 0`" in found.fix


def test_a_suggestion_takes_any_copy(game):
    asking = "setup:\n  move bun to out_of_reach\n  move each card in box to shop\nplay:\n"
    asking += "  ask player_1 to choose card in shop, suggesting [bun]\n"
    places = "place shop: Card\nplace out_of_reach: Card\n"
    game.write_text(GAME.replace("play:\n", asking) + places)
    (move,) = rulespec.load(game).start().moves()
    assert "Bun" in str(move)
