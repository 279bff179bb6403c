"""`use` gives the tree that writing the mechanic into the game by hand would have given."""

import textwrap

import attrs
import pytest

from rulespec_compiler.syntax import nodes, parse_text
from rulespec_compiler.variants import assemble_text, mechanics

SALE = """\
mechanic sale:
  needs Lot: card
  needs seller: place
  needs lot.cost: 0 to 9
  > A {Lot} is sold.
  setting tax: 0 to 9 = 1
  rule sell(lot):
    written "sell {lot} for {lot.cost}"
    step lot:
      move lot.cost + tax + shop.lot to seller
"""


def lines(text):
    file = parse_text(textwrap.dedent(text), "expected.rules")
    assert not file.problems
    return file.lines


def unmarked(assembled):
    assert not assembled.file.problems
    return tuple(attrs.evolve(line, mechanic=None) for line in assembled.file.lines)


def expand(text):
    return assemble_text(textwrap.dedent(text), "game.rules")


@pytest.mark.parametrize("subject", ["lot", "deed"])
def test_holes_are_renamed_defined_or_left(subject):
    use = f"use sale:\n  set Lot to Deed\n  set {subject}.cost to {subject}.price\n  set tax to 2\n"
    assembled = expand(SALE + use)
    assert {line.mechanic for line in assembled.file.lines} == {"sale"}
    assert not assembled.changes
    assert unmarked(assembled) == lines("""
        needs Deed: card
        needs seller: place
        define deed.cost = deed.price
        setting tax: 0 to 9 = 2
        rule sell(deed):
          > A {Deed} is sold.
          written "sell {deed} for {deed.cost}"
          step lot:
            move deed.cost + tax + shop.lot to seller
        """)


def test_renaming_captures_no_variable():
    assembled = expand("""
        mechanic m:
          needs Edge: kind
          define edge.size = count(each cell where cell is in edge.cells)
          rule link(edge, cell):
            choose other in edge.cells where other is an edge
        use m:
          set Edge to Cell
        """)
    assert unmarked(assembled)[1:] == lines("""
        define cell.size = count(each other_cell in Cell where other_cell is in cell.cells)
        rule link(edge: Cell, cell):
          choose other in edge.cells where other is a cell
        """)


def test_the_games_own_declaration_wins(vary):
    own = "track tax: 0 to 3\n"
    for assembled in (expand(SALE + "use sale\n" + own), vary(SALE + "use sale", ">\n---\n" + own)):
        kinds = [type(line) for line in assembled.file.lines]
        assert nodes.Track in kinds
        assert nodes.Setting not in kinds


PAIR = """\
mechanic one:
  needs player.purse: place
  define x = your.purse
mechanic two:
  needs player.purse: place
  define y = your.purse
use one:
  set player.purse to player.cash
use two:
  set player.purse to player.cash
"""


def test_mechanics_share_a_hole_only_if_it_is_filled_alike(vary):
    assert unmarked(expand(PAIR)) == lines("""
        define player.purse = player.cash
        define x = your.purse
        define y = your.purse
        """)
    assert unmarked(vary(PAIR, "set two.player.purse to player.gold")) == lines("""
        define player.one_purse = player.cash
        define x = your.one_purse
        define player.purse = player.gold
        define y = your.purse
        """)
    assert unmarked(vary(PAIR, "remove one")) == lines("""
        define player.purse = player.cash
        define y = your.purse
        """)


def test_a_mechanic_is_included_once_even_in_a_circle():
    assembled = expand("""
        mechanic one:
          use two
          define x = 1
        mechanic two:
          use one:
            set x to 3
          define y = 2
        use one
        """)
    assert unmarked(assembled) == lines("define y = 2\ndefine x = 3\n")
    assert [line.mechanic for line in assembled.file.lines] == ["two", "one"]
    assert not assembled.changes


def test_a_use_reaches_the_mechanics_that_its_own_uses():
    assembled = expand("""
        mechanic inner:
          needs Lot: card
          needs seller: place
          setting tax: 0 to 9 = 1
          define lot.cost = tax
        mechanic outer:
          use inner:
            set tax to 2
        use outer:
          set Lot to Deed
          set seller to bank
          add 3 to tax
        """)
    assert unmarked(assembled) == lines("""
        needs Deed: card
        define seller = bank
        setting tax: 0 to 9 = 2 + 3
        define deed.cost = tax
        """)


def test_a_variant_adds_changes_and_removes_a_mechanic(vary, write, monkeypatch):
    library = write("library/sale.rules", SALE)
    monkeypatch.setattr(mechanics, "LIBRARY", library.parent)
    added = vary("track t: Toy", ">\n---\nuse sale:\n  set Lot to Toy", "set tax to 4")
    assert lines("setting tax: 0 to 9 = 4\n")[0] in unmarked(added)
    assert str(library) in [source.path for source in added.sources]
    assert unmarked(vary("use sale\ntrack t: Toy", "remove sale")) == lines("track t: Toy\n")


@pytest.mark.parametrize(
    ("use", "code", "fix"),
    [
        ("use sael", "unknown-mechanic", "`sale`"),
        ("use sale:\n  set seler to bank", "unknown-target", "`seller`"),
        ("use sale:\n  set Lots to Deed", "unknown-target", "`Lot`"),
        ("use sale:\n  set Lot to 3", "misplaced-change", "kinds"),
        ("use sale:\n  set Lot to A\nuse sale:\n  set Lot to B", "variant-conflict", "first used"),
    ],
)
def test_a_mistake_in_a_use_gets_a_fix(use, code, fix):
    (found,) = expand(f"{SALE}{use}\n").file.problems
    assert found.code == code
    assert fix in found.fix


@pytest.mark.parametrize("titled", ['example "sell":\n  expect yes\n', 'always "sell": yes\n'])
def test_a_title_does_not_hide_a_mechanics_rule(titled):
    kept = unmarked(expand(SALE + "use sale\n" + titled))
    assert any(isinstance(line, nodes.Routine) for line in kept)
