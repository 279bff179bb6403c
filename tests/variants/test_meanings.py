"""A change does in play what its words say. Each line of the game leaves a digit on the trail."""

import textwrap

import pytest

import rulespec
from rulespec.game import Rulebase
from rulespec_compiler.diagnostics import RulesError


def mark(digit):
    return f"set trail to trail * 10 + {digit}"


GAME = """\
game "Trail":
  players 2
track trail: number = 0
card Role: 2 guard, spy
table toll(players):
  2 to 4: 1
piece Coin: 9
place purse: Coin
event bell
setup:
  move 1 to purse
play:
  take turns, among [player_1], once each:
    do main
winner:
  highest trail
"""


@pytest.fixture
def load(write):
    def load(base, *changes):
        game = write("game.rules", GAME + _marked(base))
        texts = (textwrap.indent(_marked(change), "  ") for change in changes)
        paths = [
            write(f"v{number}.rules", f'variant "V{number}" of "game.rules":\n{text}\n')
            for number, text in enumerate(texts)
        ]
        return rulespec.load(game, variants=paths, engine="interpreter")

    return load


def _marked(text):
    for digit in range(1, 10):
        text = text.replace(f"<{digit}>", mark(digit))
    return text + "\n"


def trail(game):
    state = game.start(seed=1)
    while not state.is_over:
        state.apply(state.moves()[0])
    return max(state.scores)


MAIN, AFTER = "phase main:\n  ", "add after main:\n  <9>"
BUY = MAIN + "must buy\naction buy:\n  choose size in 1 to 2\n  pay size from purse to box\n  <1>"
ROUNDS = MAIN + "repeat round, exactly 2 times:\n    <1>"
FEE = MAIN + "must buy\naction buy:\n  do fee\n  <1>\nrule fee:\n  pay 1 from purse to box"
NAP = "must nap, if possible\n  otherwise:\n    <2>\naction nap:\n  require tired: no\n  <1>"
FARE = MAIN + "set trail to fare\ndefine fare"
DOUBLED = "replace fare:\n  case dear, if trail is 0: original * 2\n  otherwise: original"

CASES = [
    (MAIN + NAP, ["add after main.nap:\n  <5>"], 25),
    (MAIN + NAP, ["add after main.nap:\n  case b, if yes:\n    <5>"], 25),
    (MAIN + NAP, ["replace main.nap:\n  may nap"], 2),
    (MAIN + "case a, if no:\n    <3>\n  " + NAP, ["remove main.nap"], 0),
    (BUY, ["add before buy:\n  require small: size is 1"], 1),
    (MAIN + "<1>", [AFTER], 19),
    (MAIN + "<1>\n  end main, if trail is 1\n  <2>", [AFTER], 19),
    (MAIN + "<1>\n  end turn, if trail is 1\n  <2>", [AFTER], 19),
    (MAIN + "do quit\n  <2>\nrule quit:\n  <1>\n  end main", [AFTER], 19),
    (MAIN + "announce bell\n  <2>\nrule quit, on bell:\n  <1>\n  end main", [AFTER], 19),
    (MAIN + "<1>\n  finally:\n    <2>", [AFTER], 129),
    (MAIN + "<1>\n  choose size in 1 to 2 where size > trail * 5, if possible\n  <2>", [AFTER], 19),
    (MAIN + "<1>", [AFTER, "add to main:\n  <2>\n  end main"], 129),
    (MAIN + "<1>\n  end main", [AFTER, "add after main:\n  <8>"], 198),
    (MAIN + "<1>\n  end main", [AFTER + "\n  end main, if trail > 1\n  <8>"], 19),
    (MAIN + "<1>\n  end main", ["add to main:\n  <2>"], 12),
    (MAIN + "<1>\n  end main\nending done: trail is 1", [AFTER], 1),
    (MAIN + "<1>\n  do lose\n  end main\nrule lose:\n  eliminate you", [AFTER], 1),
    (MAIN + "do lose\nrule lose:\n  eliminate you\n  end lose", ["add after lose:\n  <9>"], 9),
    (ROUNDS, ["add after main.round:\n  <9>"], 1919),
    (ROUNDS + "\n    end round", ["add after main.round:\n  <9>"], 1919),
    (ROUNDS, ["add before main.round:\n  <9>"], 9191),
    (ROUNDS, ["add after main.rounds:\n  <9>"], 119),
    (ROUNDS, ["replace main.round:\n  <2>"], 22),
    (ROUNDS, ["replace main.round:\n  do original\n  <2>"], 1212),
    (BUY, ["add before buy:\n  set trail to size + purse"], 11),
    (BUY, ["add before buy:\n  <8>", "add before buy:\n  require some_left: size > 0\n  <9>"], 891),
    (BUY, ["add to buy:\n  let big = size > 1\n  require small: not big\n  <2>"], 12),
    (BUY + "\n  end buy", ["add after buy:\n  set trail to trail * 10 + size"], 11),
    (FEE, ["add before buy:\n  <9>"], 91),
    (FEE, ["add before fee:\n  <9>"], 91),
    (
        MAIN + "must act\nmenu act:\n  offer nap\naction nap:\n  <1>",
        ["add to act:\n  require x: yes"],
        1,
    ),
    (MAIN + "step odd, if trail is 5:\n    <1>\n  <3>", ["replace odd:\n  do original\n  <2>"], 3),
    (MAIN + "case a, if yes:\n    <1>", ["add after main:\n  case b, if yes:\n    <2>"], 12),
    (MAIN + "case a, if yes:\n    <1>", ["add before main:\n  case b, if yes:\n    <2>"], 21),
    (
        MAIN + "case a, if yes:\n    <1>\n  <2>, as gap\n  case b, if yes:\n    <3>",
        ["remove gap"],
        13,
    ),
    (MAIN + "set trail to count(each role)", ["add 2 spy to Role"], 5),
    (MAIN + "set trail to count(each role)", ["set Role.spy to 4"], 6),
    (MAIN + "set trail to toll(2)", ["add 2 to toll(2)"], 3),
    (FARE + " = 7", [DOUBLED], 14),
    (FARE + " = (trail + 7) / 2, rounded up", [DOUBLED], 8),
    (FARE + ":\n  plus base: 3\n  plus extra: 2", [DOUBLED], 10),
    (FARE + ":\n  plus base: 3", [DOUBLED, DOUBLED.replace("* 2", "+ 1")], 7),
]


@pytest.mark.parametrize(("base", "changes", "expected"), CASES, ids=range(len(CASES)))
def test_a_change_plays_as_it_reads(load, base, changes, expected):
    assert trail(load(base, *changes)) == expected


@pytest.mark.parametrize(
    ("base", "change", "fix"),
    [
        (MAIN + "step try:\n    end main\n  <1>", "add after try:\n  <9>", "`finally:`"),
        (FEE + "\n  <2>", "add before buy:\n  <9>", "`add before fee:`"),
        (MAIN + "<1>", "set toll(2 to 3) to 5", "one key at a time"),
        (
            MAIN + "end main, if trail is 0\n  let size = 2\n  <1>",
            "add after main:\n  set trail to size",
            "`add to`",
        ),
        (
            MAIN + "case a, if yes:\n    <1>\n  case b, if yes:\n    <2>",
            "replace main.a:\n  case a, if yes:\n    <4>\n  <5>",
            "under a `case`",
        ),
        (MAIN + "<1>", "add spy to Role", "`add 1 spy to Role`"),
    ],
)
def test_what_is_unclear_is_refused_in_the_variant(load, base, change, fix):
    with pytest.raises(RulesError) as caught:
        trail(load(base, change))
    (found,) = caught.value.diagnostics
    assert found.span.source.path.endswith("v0.rules")
    assert fix in found.fix


def test_two_variants_cannot_add_different_values_for_one_entry(load):
    with pytest.raises(RulesError, match="both change"):
        load(MAIN + "<1>", "add to toll:\n  2: 5", "set toll(2) to 6")


def test_add_to_below_an_end_gets_a_warning(write):
    write("game.rules", GAME + _marked(MAIN + "end main, if trail is 0\n  <1>"))
    path = write("v.rules", f'variant "V" of "game.rules":\n  add to main:\n    {mark(2)}\n')
    (found,) = Rulebase(path).assembled.warnings
    assert "`add after main:`" in found.fix
