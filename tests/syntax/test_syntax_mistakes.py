"""One mistake gives one diagnostic, at the right spot, with advice that fits."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulespec_compiler.diagnostics import RulesError
from rulespec_compiler.report import render
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax import parse_file, parse_text
from rulespec_compiler.syntax.walk import walk

SAMPLE = Path(__file__).with_name("every_construct.rules").read_text(encoding="utf-8")

# The lines, the code, the words under the caret, and part of the message or the fix.
STATEMENTS = [
    ("pay 1 oak and 2 clay from a to b", "syntax", "and", "`[1 oak, 2 clay]`"),
    ("pay 1 oak, 2 clay from a to b", "syntax", ",", "`[1 oak, 2 clay]`"),
    ("move due oak from a to b", "syntax", "oak", "`due of oak`"),
    ("let x = y if late else 2", "syntax", "if", "`case some_name"),
    ("set x to (1 if late else 2)", "syntax", "late", "`case some_name"),
    ("set x to 1, if late else 2", "syntax", "else", "`case some_name"),
    ("shufle deck", "unknown-keyword", "shufle", "Did you mean `shuffle`?"),
    ("Move a to b", "unknown-keyword", "Move", "small letters"),
    ("scoring", "unknown-keyword", "scoring", "`do scoring`"),
    ("if x is 3:\n  do y", "unknown-keyword", "if", "`case some_name, if ...:`"),
    ("x = 3", "unknown-keyword", "x", "`set x to ...`"),
    ("set x = 3", "syntax", "=", "`set` takes `to`"),
    ("do x, if a = 3", "comparison-sign", "=", "Write `is` "),
    ("do x, if a == 3", "comparison-sign", "==", "Write `is` "),
    ("do x, if a != 3", "comparison-sign", "!=", "Write `is not`"),
    ("do x, if 1 < a < 3", "syntax", "<", "`and`"),
    ("do x, if a && b", "stray-sign", "&&", "Write `and`"),
    ("do x, untl y", "unknown-keyword", "untl", "Did you mean `until`?"),
    ("do x if y", "missing-comma", "if", "before `if`"),
    ("do x:", "syntax", ":", "Remove it"),
    ("set x to 2.5", "decimal-number", "2.5", "whole"),
    ("set x to 1st", "syntax", "1st", "Start a name with a letter"),
    ("set x to (1 + 2", "unmatched-bracket", "(", "Add `)`"),
    ("set x to [1,\n  2)", "unmatched-bracket", "[", "Add `]`"),
    ("set x to 1)", "unmatched-bracket", ")", "never opened"),
    ("set x to 1 +\n  2", "unfinished-line", "+", "only inside brackets"),
    ('ruling "open (', "unclosed-quote", '"open (', "never closed"),
    ("let to = 3", "reserved-word", "to", "cannot be a name"),
    ("step x\n  do y", "missing-colon", "", "at the end"),
    ("step x: do y", "syntax", "do", "a line of its own"),
    ("step deal cards:\n  do y", "syntax", "cards", "`deal_cards`"),
    ("repeat 3 times:\n  do y", "syntax", "3", "`, exactly 3 times`"),
    ("move card too deck", "unknown-keyword", "too", "Did you mean `to`?"),
    ("move card", "syntax", "", "`from` or `to` should come next"),
    ("choose a card", "syntax", "a", "`choose card`"),
    ("place x: Card", "misplaced-line", "place", "left edge"),
    ("step x:", "indentation", "step x:", "nothing is indented"),
    ("do x\n  do y\n  do z", "indentation", "do y", "does not open a block"),
    ("do x\n  step y:\n  do z", "indentation", "step y:", "does not open a block"),
    ("step x:\n    do a\n  do b\n    do c", "indentation", "do b", "column 7"),
    ("require your.rerolls > 0", "syntax", ".", "`require some_name: CONDITION`"),
    ("require not tired", "syntax", "not", "`require some_name: CONDITION`"),
    ("require hand is empty", "syntax", "is", "`require some_name: CONDITION`"),
    ("case space.terrain is sand:\n  do y", "syntax", ".", "`case some_name, if CONDITION:`"),
    ("may choose card in your.hand", "syntax", "choose", "`choose up to 1 ...`"),
    ("for each other player:\n  do y", "syntax", "player", "`each player in others`"),
    ("move a random card from a to b", "syntax", "random", "random(your.hand)"),
    ("move all pearls to sea", "syntax", "pearls", "`move each pearl ...`"),
    ("move space.pearls pearls from a to b", "syntax", "pearls", "`card.pearls of coin`"),
    ("choose s where your boat is in s", "syntax", "boat", "`your.boat`"),
    ("roll red_die and blue_die", "syntax", "and", "a line of its own"),
    ("let n = count(your.hand where red)", "syntax", "where", "`count(each x in xs where ...)`"),
    ("let n = count(food in your.supply)", "syntax", "in", "`your.supply.food`"),
    ("set Paper Bag Path.price to 3", "syntax", "Bag", "`paper_bag_path`"),
    ("set x to " + "9" * 5000, "too-large", "9" * 5000, "too large"),
    ("set x to " + "(" * 900 + "1" + ")" * 900, "too-large", "(", "100 steps"),
    ("set x to " + "1 + " * 900 + "1", "too-large", "1", "100 steps"),
]
DECLARATIONS = [
    ('gme "x":\n  players 2 to 3', "unknown-keyword", "gme", "Did you mean `game`?"),
    ("game Pig:\n  players 2", "syntax", "Pig", "double quotes"),
    ("phase x:\ndo y\ndo z", "indentation", "phase x:", "nothing is indented"),
    ("phase x:\n  do a\ndo b\n  do c", "misplaced-line", "do", "Indent it"),
    ("phase x:\n    do a\n\tdo b\n\tdo c", "indentation", "do a", "tabs and spaces"),
    ("phase x:\n  do a\n\tdo b\n  do c", "indentation", "do b", "tabs and spaces"),
    ("> phase x:\n  do a\n  do b", "indentation", "do a", "does not open a block"),
    ('card A from "a.csv"\n  x: 0 to 3', "missing-colon", "", "colon"),
    ("card A:\n  from: B", "reserved-word", "from", "cannot be a name"),
    ("kind A: a,\n  b,\n  c", "unfinished-line", ",", "Join the lines"),
    ("place d: Card\n  when empty\n    do x", "missing-colon", "", "colon"),
    ("use x\n  set a to b\n  remove c", "missing-colon", "use x", "colon"),
    ("use x\n use y", "indentation", "use y", "does not open a block"),
    ("play:\n\trepeat:\n    do a\n  do b", "indentation", "repeat:", "tabs and spaces"),
    ("define a] = (1\n  + 2)", "unmatched-bracket", "]", "never opened"),
    ("play:\n    repeat:\n    do a\n  do b", "indentation", "repeat:", "column 3"),
    ("play:\n\trepeat:\n    do a\n    do b", "indentation", "repeat:", "tabs and spaces"),
    ('"Pig":\n  players 2', "syntax", '"Pig"', "`game`"),
    ("card C: x\n  a: A\n  b: B", "indentation", "a: A", "does not open a block"),
    ("use x\n  > Why.\n card C:\n  a: A\n  b: B", "indentation", "card C:", "line up"),
    ("setting hand_size = 5", "syntax", "=", "`setting ...: 0 to 10 = 5`"),
    ("track player.used(category): yes or no", "syntax", "(", "`track player.used: some Category`"),
    ("place player.hand: Card, hidden", "syntax", "hidden", "`, seen by owner`"),
    ('game "G":\n  players 2+', "syntax", "players 2+", "both ends"),
    ("define x:\n  2 * y", "syntax", "2 * y", "`define NAME = ...`"),
    ('variant "V" of "g":\n  replace x:\n    2 * y', "syntax", "2 * y", "`set NAME to ...`"),
    ('variant "V" of "g":\n  replace x:\n    sum(y)', "syntax", "sum(y)", "`set NAME to ...`"),
    (" kind A: a", "indentation", "kind A: a", "column 1"),
]


def indented(lines):
    return "".join(f"  {line}\n" for line in lines.split("\n"))


CASES = [(f"phase p:\n{indented(text)}  do last", *rest) for text, *rest in STATEMENTS]
CASES += DECLARATIONS


@pytest.mark.parametrize(("text", "code", "marked", "advice"), CASES, ids=lambda text: text[:30])
def test_one_mistake(text, code, marked, advice):
    file = parse_text(f'{text}\nsection "Next"\n', "game.rules")
    (problem,) = file.problems
    assert (problem.code, problem.span.text) == (code, marked)
    assert advice in f"{problem.message} {problem.fix}"
    assert file.lines[-1].title == "Next"


def test_mistakes_in_one_block_neither_hide_nor_cause_each_other():
    body = "".join(indented(text) + "  do x\n" for text, *_ in STATEMENTS)
    problems = parse_text(f"phase p:\n{body}", "game.rules").problems
    assert [found.code for found in problems] == [code for _, code, *_ in STATEMENTS]


def test_a_broken_line_keeps_its_words_and_its_block():
    file = parse_text("phse scoring:\n  shuffle deck\n  shufle pile\n", "game.rules")
    (line,) = file.lines
    assert line.words == ("phse", "scoring")
    assert [type(inner) for inner in line.body] == [n.Shuffle, n.Broken]
    assert [found.span.line for found in file.problems] == [1, 3]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("play:\n" + "".join(" " * depth + "repeat:\n" for depth in range(1, 1200)), "too-large"),
        ("# padding\n" * 100_001, "too-large"),
        ("PK\3\4\0\0", "not-text"),
    ],
    ids=["deep", "long", "binary"],
)
def test_absurd_files_are_refused_whole(text, code):
    assert [found.code for found in parse_text(text, "game.rules").problems] == [code]


def test_a_file_of_nothing_but_mistakes_is_given_up():
    problems = parse_text("?\n" * 5000, "game.rules").problems
    assert len(problems) == 101
    assert "stopped" in problems[-1].message


def test_an_unreadable_file_is_named(tmp_path):
    for path in (tmp_path / "absent.rules", tmp_path):
        with pytest.raises(RulesError, match=r"`shown\.rules` cannot be read"):
            parse_file(path, "shown.rules")


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(
            st.integers(0, len(SAMPLE)),
            st.integers(0, 12),
            st.text('()[]":,.>#= \t\n1aé\x1b', max_size=3),
        ),
        max_size=12,
    )
)
def test_any_edit_gives_a_tree_and_explains_every_broken_line(edits):
    text = SAMPLE
    for start, length, typed in edits:
        text = text[:start] + typed + text[start + length :]
    file = parse_text(text, "game.rules")
    assert file.problems or not any(isinstance(node, n.Broken) for node in walk(file))
    for problem in file.problems:
        assert "^" in render(problem)
        assert problem.fix
