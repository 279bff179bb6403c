"""Finding base games, the order of variants, spreadsheet changes, and blame."""

import pytest

from rulespec_compiler.diagnostics import Diagnostic, RulesError, UsageError
from rulespec_compiler.syntax import nodes
from rulespec_compiler.syntax.walk import walk
from rulespec_compiler.variants import assemble, assemble_text, targets

BASE = """\
game "Test":
  players 2
setting goal: 1 to 9 = 3
card Room from "rooms.csv":
  price: 0 to 9
  rent(level: 0 to 1): 0 to 9, from columns [rent_0, rent_1]
table size(players):
  2: 5
table room.twin:
  R1: R2
rule tidy:
  roll die
phase day:
  do tidy
  shuffle deck
phase night:
  roll die
example "A day":
  do day
  expect done
"""


@pytest.fixture(autouse=True)
def game(write):
    write("rooms.csv", "id,name,price,rent_0,rent_1\nR1,Hall,1,0,1\nR2,Attic,2,0,1\n")
    return write("game.rules", BASE)


def variant(title, base, change="> Nothing."):
    return f'variant "{title}" of "{base}":\n  {change}\n'


def found_in(assembled, kind):
    assert not assembled.file.problems
    return [node for node in walk(assembled.file) if isinstance(node, kind)]


def refusal(*arguments):
    with pytest.raises(RulesError) as caught:
        assemble(*arguments)
    return caught.value.diagnostics[0]


@pytest.mark.parametrize("base", ["../game.rules", "..", "../game", "..\\game.rules", "bundled"])
def test_a_base_is_a_file_a_folder_or_a_bundled_name(write, game, base):
    assembled = assemble(write("v/a.rules", variant("A", base)), (), {"bundled": game}.get)
    header, *rest = assembled.file.lines
    assert tuple(rest) == assemble(game).file.lines[1:]
    assert header.body[-1].text == "Nothing."
    assert [(one.title, one.notes[0].text) for one in assembled.variants] == [("A", "Nothing.")]


def test_an_unsaved_variant_finds_its_base(game):
    text = variant("A", "game.rules", "set goal to 4")
    assert len(assemble_text(text, str(game.with_name("new.rules"))).sources) == 2


def test_parents_come_first_and_once_and_may_be_overridden(write, game):
    a = write("a.rules", variant("A", "game.rules", "set goal to 4"))
    b = write("b.rules", variant("B", "a.rules", "set goal to 5"))
    c = write("c.rules", variant("C", "a.rules"))
    assembled = assemble(game, [c, b, a, b])
    assert [one.title for one in assembled.variants] == ["A", "C", "B"]
    assert found_in(assembled, nodes.Setting)[0].value.value == 5


def test_files_that_cannot_be_stacked_are_refused(write, game):
    write("b.rules", variant("B", "a.rules"))
    assert refusal(write("a.rules", variant("A", "b.rules"))).code == "circular-variant"
    assert "`game.rules`" in refusal(write("c.rules", variant("C", "gmae.rules"))).fix
    other = write("other.rules", BASE)
    assert refusal(game, [other]).code == "not-a-variant"
    assert refusal(game, [write("d.rules", variant("D", "other.rules"))]).code == "different-base"
    assert refusal(write("e.rules", 'variant "E" "game.rules":\n  remove tidy\n')).span.line == 1
    with pytest.raises(UsageError):
        assemble(game, [game.with_name("missing.rules")])


def test_cells_rows_and_columns(vary):
    assembled = vary(BASE, "set R1.rent(1) to 4\nremove R2\nset room.price to original * 2")
    cells = [(one.row.text, one.field.text) for one in found_in(assembled, nodes.CellChange)]
    assert cells == [("R1", "rent"), ("R1", "price")]
    assert [one.row.text for one in found_in(assembled, nodes.RowRemoval)] == ["R2"]
    assert [one.path for one in targets(assembled) if one.sort == "row"] == ["Room.R1"]


def test_added_sheets_and_fields(vary, write):
    write("more.csv", "id,price\nR3,1\n")
    changes = 'add "more.csv" to Room\nset R3.price to 2\nadd to Room:\n  cosy: yes or no'
    (room,) = found_in(vary(BASE, changes), nodes.Kind)
    assert [sheet.value for sheet in room.sheets] == ["rooms.csv", "more.csv"]
    assert room.sheets[1].span.source.path.endswith("A.rules")
    assert {"cosy"} < {line.name.text for line in room.body if isinstance(line, nodes.Field)}


def test_table_entries(vary):
    changes = "set size(2) to original + 1\nset R1.twin to R1\nadd to twin:\n  R2: R1"
    rows = [row for row in found_in(vary(BASE, changes), nodes.Row) if row.overrides]
    assert [row.keys[0].span.text for row in rows] == ["2", "R1", "R2"]


@pytest.mark.parametrize(
    ("changes", "code", "fix"),
    [
        (["set R1.prise to 2"], "unknown-target", "`price`"),
        (["set R11.price to 2"], "unknown-target", "`R1.price`"),
        (["add R3 to Room"], "misplaced-change", "more.csv"),
        (["set R1.price to 2", "set Room.R1.price to 3"], "variant-conflict", "original"),
        (["set R1.price to 2", "remove R1"], "variant-conflict", "original"),
        (["remove R1", "set R1.price to 2"], "variant-conflict", "original"),
        (["set size(2) to 2", "set size(2) to 3"], "variant-conflict", "original"),
    ],
)
def test_a_mistake_about_data_gets_a_fix(vary, changes, code, fix):
    (found,) = vary(BASE, *changes).file.problems
    assert found.code == code
    assert fix in found.fix


def blamed(assembled, words, code="some-fault"):
    span = next(node.span for node in walk(assembled.file) if node.span.text == words)
    return assembled.blame(Diagnostic(code, span, "A fault.", "The old fix."))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("do tidy", "remove tidy"),
        ("shuffle deck", "add to day:"),
        ("roll die", 'variant "A" of "game.rules":'),
    ],
)
def test_a_fault_in_the_base_points_at_the_variant(vary, words, cause):
    assembled = vary(BASE, "set goal to 4\nremove tidy\nadd to day:\n  roll fate")
    (related,) = blamed(assembled, words).related
    assert related.span.text.rstrip(":") == cause.rstrip(":")


def test_a_fault_in_the_variants_own_line_or_in_a_plain_game_is_left_alone(vary):
    assert not blamed(vary(BASE, "add to day:\n  roll fate"), "roll fate").related
    assert not blamed(vary(BASE), "do tidy").related


def test_a_failed_inherited_example_says_how_to_drop_it(vary):
    change = "add to day:\n  roll fate\n"
    found = blamed(vary(BASE, change), "expect done", "example-failed")
    assert found.related[0].span.line == 2
    assert not found_in(vary(BASE, change + found.fix.split("`")[1]), nodes.Example)
