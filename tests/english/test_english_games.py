"""The English of whole games: it is total, general, tidy, and never drifts from the rules."""

import re
import typing
from pathlib import Path

import pytest

from english.wordings import SAMPLES, TABLE, checked, english, passage, printed, sample, unnoticed
from rulespec.english import phrasebook
from rulespec.english.survey import contents
from rulespec.english.text import plain, sentences
from rulespec.english.wording import English
from rulespec_compiler.core.expressions import Reason
from rulespec_compiler.diagnostics import NOWHERE
from rulespec_compiler.model import expressions, geometry, statements
from rulespec_compiler.model.rules import Example

UNTIDY = re.compile(r"_|[{}\[\]<>=*]|\b(\w+) \1\b| [,.:]|\b(a|an|the) (a|an|the|that|your)\b")
NOT_GEOMETRY = {"holder", "owner", "occupant", "next", "previous", "distance", "longest_line"}
NOT_GEOMETRY |= {"number", "ahead", "behind"}


@pytest.fixture(scope="module")
def wordings():
    return [English(checked(sample(name))) for name in SAMPLES]


@pytest.fixture(scope="module")
def cards(wordings):
    return wordings[0]


def everything(wording):
    rules = wording.rules
    return dict.fromkeys([*rules.declarations, *rules.endings, *rules.powers, rules.winner])


def nodes_of(wordings):
    return [node for one in wordings for named in everything(one) for node in contents(named)]


def test_the_samples_use_every_construct(wordings):
    """With the next test, this fails for any construct that has no wording."""
    nodes = nodes_of(wordings)
    unions = (expressions.Expr, statements.Statement, statements.ExampleLine)
    assert {c for union in unions for c in typing.get_args(union)} - set(map(type, nodes)) == set()
    conversions = {node.how for node in nodes if isinstance(node, expressions.Convert)}
    assert conversions == set(typing.get_args(expressions.Conversion))
    built_ins = {node.name for node in nodes if isinstance(node, expressions.Builtin)}
    assert built_ins == {*geometry.FUNCTIONS, *NOT_GEOMETRY}
    words = {node.word for node in nodes if isinstance(node, expressions.Word)}
    assert words == set(typing.get_args(typing.get_type_hints(expressions.Word)["word"]))


def test_every_declaration_and_line_has_tidy_words(wordings):
    for wording in wordings:
        for named in everything(wording):
            lines = [node for node in contents(named) if isinstance(node, statements.Line)]
            said = [str(wording.passage(named)), *map(wording.line, lines)]
            assert all(said[1:]), named
            assert not UNTIDY.search("\n".join(said)), said


def test_every_phrase_that_the_code_names_exists():
    code = "".join(path.read_text() for path in Path(phrasebook.__file__).parent.glob("*.py"))
    groups = "|".join({key.split(".")[0] for key in phrasebook.built_in()})
    named = set(re.findall(rf'"((?:{groups})\.\w+)"', code)) - {"play.toml"}
    assert len(named) > 200
    assert named - set(phrasebook.built_in()) == set()


def test_references_lead_to_printed_passages(wordings):
    for wording in wordings:
        passages = [wording.passage(n) for n in everything(wording) if wording.is_printed(n)]
        keys = [one.key for one in passages]
        assert len(set(keys)) == len(keys)
        assert {key for one in passages for key in one.mentions} <= set(keys)


def test_sentences_know_their_source(cards):
    said = list(sentences(passage(cards, "swap_gems").blocks))
    assert [sentence.span.text.split()[0] for sentence in said] == ["choose", "require", "swap"]


def test_the_words_are_the_same_for_every_player_count():
    assert printed(checked(sample("cards.rules"), 2)) == printed(checked(sample("cards.rules"), 3))


@pytest.mark.parametrize("every", [9, pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", SAMPLES)
def test_any_change_to_a_rule_changes_the_words(name, every):
    missed, tried = unnoticed(sample(name), keep=lambda number: number % every == 0)
    assert tried > 8
    # The range that a setting or a kind of number may take has no effect on play.
    assert [change for change in missed if not change.startswith(("setting ", "kind Money"))] == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("goal: 1 to 30 = 12", "goal: 1 to 30 = 11"),
        ("= 50, in a", "= 49, in a"),
        ("= no\n  w", "= yes\n  w"),
    ],
)
def test_the_value_of_a_setting_is_in_the_words(old, new):
    text = sample("cards.rules")
    assert printed(checked(text.replace(old, new))) != printed(checked(text))


def test_limits_for_programs_are_kept_apart(cards):
    assert "50" not in str(passage(cards, "play"))
    assert "at most 50 turns" in plain(cards.program_limits())


def test_a_card_says_its_effect_or_its_power(cards):
    charms = cards.rules.world.kinds["Charm"].ids
    assert [" ".join(map(str, cards.card_text(id_))) for id_ in charms] == [
        "Earn $5.",
        "Raise your hand limit by 2.",
        "When you draw a charm, ignore the rule “your cash must be at least $10”.",
    ]


def test_a_worked_example(cards):
    (example,) = (named for named in everything(cards) if isinstance(named, Example))
    said = str(cards.passage(example))
    assert "- Player 1's hand holds the 2 of hats." in said
    assert "Player 1 sells the 2 of hats. As a result, player 1's cash is $23," in said


def test_refusals(cards):
    choose, _, pay, *_ = cards.rules.routines["sell_a_ware"].body
    require = cards.rules.routines["draw_a_charm"].body[0]
    offer = cards.rules.routines["trade"].body[2]
    said = [cards.refusal(Reason("x", line.span, line)) for line in (require, choose, pay, offer)]
    assert said[0] == "Your cash must be at least $10."
    assert said[1].startswith("You must choose a ware in your hand whose suit is not boots")
    assert said[2].startswith("You must be able to pay 1 gem")
    assert said[3] == "You may swap gems only if the mine holds at least 2 gems."
    assert cards.refusal(Reason("no_way", NOWHERE)) == "The rule “no way” does not allow that."


def test_describing_a_line_or_a_declaration(cards):
    action = cards.rules.routines["rest"]
    assert cards.describe(action.span) == str(cards.passage(action))
    assert cards.describe(action.body[3].span) == "You are now resting."
    assert cards.describe(NOWHERE) is None


def test_a_summary_says_when_it_leaves_something_out(cards):
    assert str(cards.summary(cards.rules.routines["trade"])).startswith("Sell a ware")
    assert str(cards.summary(cards.rules.routines["evening"])).endswith("(More in the rules.)")
    assert "More in" not in str(cards.summary(cards.rules.routines["swap_gems"]))


def test_a_board_explains_only_the_geometry_that_is_used(wordings):
    assert "bouncing path keeps its direction" in str(passage(wordings[1], "field"))
    assert "path" not in str(passage(wordings[1], "quay"))


TILES = """\
game "Turning":
  players 2
card Tile: one, two
grid yard of 2 by 1: Tile, edged by Seam
use tiles:
  set Edge to Seam
setup:
  do lay_at_random
play:
  take turns, once each:
    must turn_a_tile
action turn_a_tile:
  choose tile in yard
  do rotate(tile, clockwise)
winner:
  require never: count(Cell(1, 1).edge(north).faces) > 1
"""


def test_a_librarys_phrase_stands_for_its_bookkeeping():
    said = printed(checked(TILES))
    assert "a quarter turn clockwise" in said
    assert "quarter turns" not in said


@pytest.mark.parametrize(
    "change",
    ["  remove rotate.to_the_left\n", "  add to rotate:\n    set tile.quarter_turns to 0\n"],
)
def test_a_library_rule_that_the_game_changes_is_spelled_out(change):
    assert "quarter turns" in printed(checked(TILES.replace("setup:", change + "setup:")))


def test_an_authors_words_stay_as_typed(tmp_path):
    name = "<b>#1 *cat* $5 {{ 7 * 7 }} Łódź"
    (tmp_path / "odd.csv").write_text(f"id,name,size\nodd,{name},1\n", encoding="utf-8")
    more = 'card Odd from "odd.csv":\n  size: 0 to 9\nplace heap: Odd\n'
    more += "action act:\n  move Odd.odd to heap\n"
    wording = English(checked(TABLE + more, path=tmp_path / "game.rules"))
    assert name in str(passage(wording, "act"))


def test_an_authors_words_cannot_forge_a_style():
    wording = english(TABLE + "action act:\n  > \ufdd0bold\ufdd1s\ufdd2\n  shuffle deck\n")
    (run,) = next(sentences(passage(wording, "act").blocks)).runs
    assert run.style == "plain"
