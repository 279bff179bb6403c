"""Examples share what work they can, and are printed as if each had the whole game to itself."""

import pytest

import rulespec
from rulespec.book import positions
from rulespec.book.edition import Edition
from rulespec.book.extents import Extents
from rulespec.book.theme import Theme
from rulespec.checks import occasions
from rulespec.checks.examples import run_example
from rulespec.engine import Engine
from rulespec_compiler.model.rules import Occasion

WALK = """\
game "Walk":
  players 2
setting stride: 1 to 3 = 1
setting wage: 1 to 3 = 1
kind Space, in a loop: gate, pond, barn, hill
card Hat: cap, beret, boater
card Pin: star, moon
piece Coin: 9
place rack: Hat, face down
place player.hats: Hat
place player.coins: Coin
place hat.pins: Pin
track hat.wear: 0 to 3 = 0
track player.space: Space = gate
define player.wealth = count(player.coins)
setup:
  move each hat to rack
  shuffle rack
play:
  take turns, exactly 2 times:
    must walk
    must work
    must dress
action walk:
  set your.space to your.space.ahead(stride)
action work:
  move wage from box to your.coins
action dress:
  deal 1 from rack to your.hats
  add 1 to cap.wear
winner:
  highest player.wealth
example "A long stride":
  given stride is 2
  ask player_1 to walk
  expect player_1.space is barn
example "A good wage":
  given wage is 3
  ask player_1 to work
  expect player_1.wealth is 3
example "A hat in the rack wears too":
  given top of rack is beret and beret.pins is [star]
  ask player_1 to dress
example "A hat that is worn":
  given player_2.hats is [cap]
  ask player_1 to dress
"""


def edition_of(tmp_path, rules):
    (tmp_path / "game.rules").write_text(rules)
    return Edition(rulespec.load(tmp_path), Theme(None), 480)


def compilations(edition):
    given = dict.fromkeys(Occasion.of(one) for one in edition.rules.examples if one.settings)
    return sum(
        len(list(occasions.compilations(edition.game_for, group)))
        for group in occasions.grouped(given)
    )


def test_examples_that_cannot_tell_share_one_choice_of_settings(tmp_path):
    assert compilations(edition_of(tmp_path, WALK)) == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("action work:\n", "action work:\n  do walk\n"),
        ("action work:\n", "action work:\n  require fit: you can walk\n"),
        ("  shuffle rack\n", "  move wage from box to player_2.coins\n"),
        ("hat.wear: 0 to 3", "hat.wear: 0 to wage"),
        ("given wage is 3", "given wage is 3 and stride is 3"),
    ],
)
def test_an_example_that_might_tell_has_its_own(tmp_path, old, new):
    assert compilations(edition_of(tmp_path, WALK.replace(old, new))) == 2


def test_a_part_of_the_table_gives_the_same_pictures_as_the_whole(tmp_path, monkeypatch):
    edition = edition_of(tmp_path, WALK)
    every = dict.fromkeys(map(Occasion.of, edition.rules.examples))
    shared = [one for group in occasions.grouped(every) for one in positions.play(edition, group)]
    monkeypatch.setattr(Extents, "of", lambda *_: None)
    alone = [one for occasion in every for one in positions.play(edition, [occasion])]
    found, wanted = (
        {k: v for x in some for k, v in x.examples.items()} for some in (shared, alone)
    )
    assert found == wanted
    assert [len(panel.nodes) for panel in found.values()] == [3] * 4


def test_the_setup_is_run_once_and_no_example_disturbs_it(tmp_path):
    engine = Engine(edition_of(tmp_path, WALK).game.lower(examples=True))
    one, other = engine.program.scripts
    first, start = run_example(engine, one), engine.example_start
    run_example(engine, other)
    assert engine.example_start is start
    assert run_example(engine, one).after.memory == first.after.memory
