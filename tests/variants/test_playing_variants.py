"""Variants are checked and played as one game."""

import random

import pytest

import rulespec
from rulespec.checks.review import review
from rulespec.game import Rulebase
from rulespec_compiler.variants import assemble, targets

WRAPPED = ("phase", "action", "step", "loop", "choice", "line", "setting", "ending", "criterion")

RACE = """\
game "Race":
  players 2
setting goal: 1 to 50 = 6
card Boost from "boosts.csv":
  length: 0 to 9
place deck: Boost, face down
track player.steps: 0 to 99 = 0
define stride:
  plus usual: 1
play:
  repeat round, at most 9 times:
    take turns, once each:
      must advance
menu advance:
  offer walk
  offer sprint
action walk:
  add stride to your.steps
action sprint:
  choose boost where boost.length > 0
  require warmed_up: your.steps > 0
  add boost.length to your.steps
ending home: any(player.steps >= goal for each player)
winner:
  highest player.steps
"""


@pytest.fixture
def load(write):
    write("boosts.csv", "id,length\nB1,2\nB2,3\n")
    write("more.csv", "id,length\nB3,4\n")
    game = write("game.rules", RACE)

    def load(*changes):
        texts = (f'variant "V" of "game.rules":\n  {change}\n' for change in changes)
        paths = [write(f"v{number}.rules", text) for number, text in enumerate(texts)]
        return rulespec.load(game, variants=paths, engine="interpreter")

    return load


def play(game, pick):
    """The scores, and how many moves there were to choose from at each decision."""
    state, widths = game.start(seed=1), []
    while not state.is_over:
        widths.append(len(state.moves()))
        state.apply(state.moves()[pick])
    return list(state.scores), widths


@pytest.mark.parametrize(
    ("changes", "scores", "widths"),
    [
        ([], [7, 4], [1, 1, 3, 3, 3]),
        (["set goal to original - 2"], [4, 1], [1, 1, 3]),
        (["set players to 1"], [7], [1, 3, 3]),
        (["set play.rounds to 2"], [4, 4], [1, 1, 3, 3]),
        (["remove sprint", "set goal to 2"], [2, 1], [1, 1, 1]),
        (["remove B2"], [7, 5], [1, 1, 2, 2, 2, 2, 2]),
        (['add "more.csv" to Boost'], [9, 5], [1, 1, 4, 4, 4]),
        (["set B2.length to 4", "set boost.length to original * 2"], [9, 1], [1, 1, 3]),
        (["set boost.length to 0, if original > 2"], [7, 5], [1, 1, 2, 2, 2, 2, 2]),
        (["add 2 to boost.length, if boost is B2"], [6, 1], [1, 1, 3]),
        (["add crawl to advance\naction crawl:\n  add 2 to your.steps"], [6, 4], [2, 2, 4, 4, 4]),
        (["add 2 to B2.length", "set year to 2020"], [6, 1], [1, 1, 3]),
        (["set stride to original + 2"], [6, 3], [1, 1, 3]),
        (["replace warmed_up:\n    do original, if you is player_1"], [4, 6], [1, 3, 3, 3]),
        (["replace round.advance:\n    do original, exactly 2 times"], [7, 4], [1, 3, 1, 3, 3]),
        (["replace sprint:\n    do original, if you is player_2"], [3, 7], [1, 1, 1, 3, 1, 3]),
    ],
)
def test_a_variant_changes_the_play(load, changes, scores, widths):
    assert play(load(*changes), pick=-1) == (scores, widths)


def test_a_fault_in_the_base_game_names_the_variants_line(load):
    with pytest.raises(rulespec.RulesError) as caught:
        load("remove goal")
    (found,) = caught.value.diagnostics
    assert found.span.source.path.endswith("game.rules")
    assert found.related[-1].span.text == "remove goal"


def found_with(write, base, *changes):
    lines = "".join(f"  {change}\n" for change in changes)
    variant = Rulebase(write("v.rules", f'variant "V" of "{base}":\n{lines}'))
    return [one.diagnostic for one in review(variant, games=0, static=False).findings]


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ("add crawl to walk", "`add to walk:`"),
        ("set goal to 60", "`replace goal:` and under it `setting goal: ... = 60`"),
        ("set boost.length to 1, if boost.length < 3", "write `original`"),
        ("set goal to 5, if players is 2", "Delete these words"),
        ("set B1.length to 5, if players is 2", "Delete these words"),
    ],
)
def test_a_fix_leads_to_what_was_meant(load, change, advice):
    with pytest.raises(rulespec.RulesError) as caught:
        load(change)
    (found,) = caught.value.diagnostics
    assert advice in found.fix


def test_a_column_is_traced_to_its_field(write):
    variant = write("v.rules", 'variant "V" of "cat-opoly":\n  set cardboard_corner.rent_0 to 1')
    (found,) = Rulebase(variant).assembled.file.problems
    assert "`set cardboard_corner.printed_rent(LEVEL) to ...`" in found.fix


EXAMPLES = """\
define bonus = 1
define player.total = player.steps + bonus
ranking furthest of player:
  highest player.steps
rule cheer, on cheered:
  add stride to your.steps
event cheered
section "Totals"
example "Totals":
  expect player_1.total is 1 and furthest is everyone
example "Cheering helps":
  given players is 2
  announce cheered
  expect player_1.steps > 0
"""


def test_an_example_blames_the_change_that_its_value_is_built_on(write, load):
    write("base.rules", RACE + EXAMPLES)
    changes = "replace furthest:\n    lowest player.steps", "set bonus to 2", "set stride to 0"
    found = found_with(write, "base", *changes)
    assert [one.related[-1].span.text for one in found] == list(changes[1:])
    assert [len(one.related) for one in found] == [1, 1]
    assert '`remove "Totals (2)"`' in found[0].fix
    assert not found_with(write, "base", *changes, 'remove ["Totals (2)", "Cheering"]')
    assert not found_with(write, "base", *changes, 'remove ["Totals", "Cheering"]')


def test_an_example_blames_the_removal_of_a_trigger(write, load):
    write("base.rules", RACE + EXAMPLES)
    (found,) = found_with(write, "base", "remove cheer", "set goal to 7")
    assert [one.span.text for one in found.related] == ["remove cheer"]


def test_an_example_for_a_count_that_is_ruled_out_gets_a_note(write, load):
    write("base.rules", RACE + EXAMPLES)
    (note,) = found_with(write, "base", "set players to 1")
    assert (note.code, note.severity, note.span.text) == ("example-left-out", "note", "1")
    assert [one.span.text for one in note.related] == ['example "Cheering helps":']
    assert not found_with(write, "base", "set players to 1", 'remove "Cheering helps"')


def test_wrapping_every_rule_in_itself_plays_the_same_games(write, request):
    base = request.config.rootpath / "games" / "cat-between-us" / "game.rules"
    paths = [one.path for one in targets(assemble(base)) if one.sort in WRAPPED]
    changes = "".join(f"  replace {path}:\n    do original\n" for path in paths)
    variant = write("same.rules", f'variant "Same" of "cat-between-us":\n{changes}')
    assert len(paths) > 20
    games = [rulespec.load(path, players=3, engine="interpreter") for path in (base, variant)]
    for seed in range(3):
        logs = []
        for game in games:
            state, chance = game.start(seed=seed), random.Random(seed)
            while not state.is_over:
                state.apply(chance.choice(state.moves()))
            logs.append(state.log(None))
        assert logs[0] == logs[1]
