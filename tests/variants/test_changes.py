"""Each change gives the tree that editing the base game by hand would have given."""

import random

import pytest

from rulespec_compiler.syntax import nodes, parse_text
from rulespec_compiler.syntax.walk import walk
from rulespec_compiler.variants import assemble, targets

BASE = """\
game "Test":
  players 2 to 4
setting goal: 1 to 9 = 3
kind Toy: ball, string
piece Cube: 4 pink, 2 blue
piece House: 8
place deck: Card, face down
track player.wins: 0 to 9 = 0
define player.bonus = player.wins / 2, rounded down
define player.score:
  plus base: player.wins
  minus debt, if player.owes: 1
define fee:
  case early, if round is 1: 0
  otherwise: 2
section "Playing"
setup:
  shuffle deck
  step extra, if players is 2:
    roll die
  for each player:
    deal 1 from deck to player.hand
play:
  repeat round, at most 5 times:
    take turns:
      do turn
phase turn:
  must act
  may buy
  otherwise:
    roll fate
  case rich, if your.score > 3:
    reveal your.hand
  otherwise:
    shuffle your.hand
  finally:
    roll die
menu act:
  offer buy
  offer rest, at most 2 times
action buy:
  choose toy where toy is free
  require room, if crowded: your.hand < 3
  pay fee from your.cash to bank, as price
  move toy to your.hand
action rest:
  add 1 to your.wins
  > Resting is worth one win. It is
  > never wrong.
rule cheer, on scores:
  roll die
ending won: any(player.wins is goal for each player)
winner:
  highest player.score
section "Checks"
always "Wins are few": your.wins < 9
example "A turn":
  do turn
"""

# The changes, then pairs of what the base says and what it should say afterwards.
CASES = [
    ("set goal to 5", "= 3", "= 5"),
    ("set goal to original * 2", "= 3", "= 3 * 2"),
    ("add 2 to goal", "= 3", "= 3 + 2"),
    ("set players to (1 to 6)", "2 to 4", "1 to 6"),
    ('set designer to "Me"', "2 to 4", '2 to 4\n  designer "Me"'),
    ("set wins to 1", "9 = 0", "9 = 1"),
    ("set player.bonus to original + 1", "/ 2,", "/ 2 + 1,"),
    ("set bonus to 1", "player.wins / 2, rounded down", "1"),
    ("set fee.early to 1", "is 1: 0", "is 1: 1"),
    ("set fee to 7", "fee:\n  case early, if round is 1: 0\n  otherwise: 2", "fee = 7"),
    ("set fee to original + 1", "define fee:", "define fee = usual_fee + 1\ndefine usual_fee:"),
    (
        "replace player.score:\n  define player.score = original * 2",
        "define player.score:",
        "define player.score = player.usual_score * 2\ndefine player.usual_score:",
    ),
    ("set play.rounds to 8", "most 5", "most 8"),
    ("set act.rest to original + 1", "most 2", "most 2 + 1"),
    ("set won to original or late", "each player)", "each player) or late"),
    ("add wand to Toy", "string", "string, wand"),
    ("remove ball", "ball, ", ""),
    ("remove Toy.string", ", string", ""),
    ("add [3 pink, 1 red] to Cube", "4 pink, 2 blue", "7 pink, 2 blue, 1 red"),
    ("set Cube.blue to original * 3", "2 blue", "6 blue"),
    ("set House to original + 4", "House: 8", "House: 12"),
    ("remove score.debt", "  minus debt, if player.owes: 1\n", ""),
    ("remove cheer", "rule cheer, on scores:\n  roll die\n", ""),
    ("remove turn.buy", "  may buy\n  otherwise:\n    roll fate\n", ""),
    ('remove "shuffle deck"', "  shuffle deck\n", ""),
    ('replace "turn: roll die":\n  roll a', "finally:\n    roll die", "finally:\n    roll a"),
    ('remove "Resting is worth"', "  > Resting is worth one win. It is\n  > never wrong.\n", ""),
    ("remove each example", 'example "A turn":\n  do turn\n', ""),
    (
        "remove rest",
        "  offer rest, at most 2 times\n",
        "",
        BASE[BASE.index("action rest") : BASE.index("rule cheer")],
        "",
    ),
    ("add before extra:\n  roll a", "  step extra", "  roll a\n  step extra"),
    ("add after setup.player:\n  roll a", "play:", "  roll a\nplay:"),
    ("add to play.round:\n  roll a", "phase turn", "    roll a\nphase turn"),
    ("add before turn:\n  roll a", "  must act", "  roll a\n  must act"),
    ("add to turn:\n  roll a", "  finally", "  roll a\n  finally"),
    ("add after turn.buy:\n  roll a", "  case rich", "  roll a\n  case rich"),
    ('add after "turn: otherwise (2)":\n  roll a', "  finally", "  roll a\n  finally"),
    ("add before turn.rich:\n  roll a", "  case rich", "  roll a\n  case rich"),
    ("add to buy:\n  require day: light", "  move toy", "  require day: light\n  move toy"),
    ("add to fee:\n  case late, if x: 9", "  otherwise: 2", "  case late, if x: 9\n  otherwise: 2"),
    ("add to winner:\n  then lowest x", 'section "Checks"', '  then lowest x\nsection "Checks"'),
    (
        "add to bonus:\n  plus luck: 1",
        " = player.wins / 2, rounded down",
        ":\n  plus usual, rounded down: player.wins / 2\n  plus luck: 1",
    ),
    ('add to "Playing":\n  track t: Toy', 'section "Checks"', 'track t: Toy\nsection "Checks"'),
    ("replace deck:\n  place deck: Card", ", face down", ""),
    ("replace extra:\n  roll a", "2:\n    roll die", "2:\n    roll a"),
    ("replace cheer:\n  roll a\n  do original", "scores:\n", "scores:\n  roll a\n"),
    ("replace buy.price:\n  pay 1 from your.cash to bank", "pay fee", "pay 1"),
    ("replace buy.price:\n  do original, if x", "bank, as", "bank, if x, as"),
    ("replace room:\n  do original, if x", "if crowded", "if x and crowded"),
    ("replace turn.rich:\n  do original, if x", "if your.score", "if x and your.score"),
    ("replace won:\n  do original, if x", "won: ", "won: x and "),
    ("replace buy:\n  do original, if x", "buy:\n", "buy:\n  require allowed_in_a: x\n"),
    ("replace buy.toy:\n  choose toy where original and x", "is free", "is free and x"),
    (
        "replace play.rounds:\n  repeat round, until x:\n    do original",
        "at most 5 times",
        "until x",
    ),
    ("replace play.turns:\n  take turns from you:\n    do original", "turns:", "turns from you:"),
    ("replace winner:\n  lowest x", "highest player.score", "lowest x"),
    ("replace winner.score:\n  lowest original", "highest", "lowest"),
    ('replace "A turn":\n  given x\n  do original', 'turn":\n', 'turn":\n  given x\n'),
    ('replace "Playing":\n  section "Play"', '"Playing"', '"Play"'),
    (
        'remove "Wins are few"\n---\nexample "B":\n  do x\ntrack t: Toy',
        'section "Checks"\nalways "Wins are few": your.wins < 9',
        'track t: Toy\nsection "Checks"',
        'turn":\n  do turn\n',
        'turn":\n  do turn\nexample "B":\n  do x\n',
    ),
    (
        'remove cheer\n---\nsection "New"\ntrack u: Toy\nsection "Playing"\ntrack t: Toy',
        'section "Checks"',
        'track t: Toy\nsection "New"\ntrack u: Toy\nsection "Checks"',
        "rule cheer, on scores:\n  roll die\n",
        "",
    ),
    ("replace goal:\n  > Be quick.", "= 3\n", "= 3\n  > Be quick.\n"),
    ("replace turn:\n  do original",),
]


def edited(*pairs):
    text = BASE
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert text.count(old) == 1
        text = text.replace(old, new)
    file = parse_text(text, "expected.rules")
    assert not file.problems
    return file.lines


def lines_of(assembled):
    assert not assembled.file.problems
    return assembled.file.lines


def named(assembled, path):
    return next(target.line for target in targets(assembled) if target.path == path)


@pytest.mark.parametrize("case", CASES, ids=lambda c: c[0])
def test_a_change_is_like_an_edit(vary, case):
    assert lines_of(vary(BASE, case[0])) == edited(*case[1:])


@pytest.mark.parametrize(
    "case",
    [
        ("set goal to original + 1", "set goal to original * 2", "= 3", "= (3 + 1) * 2"),
        ("set goal to 5", "set goal to original * 2", "= 3", "= 5 * 2"),
        ("set goal to 5", "set goal to 5", "= 3", "= 5"),
        ("remove cheer", "remove cheer", "rule cheer, on scores:\n  roll die\n", ""),
        ("add wand to Toy", "add wand to Toy", "string", "string, wand"),
        (
            "add after turn.act:\n  roll a",
            "add after turn.act:\n  roll b",
            *("  may buy", "  roll a\n  roll b\n  may buy"),
        ),
        (
            "add before turn:\n  roll a",
            "add before turn:\n  roll b",
            *("  must act", "  roll a\n  roll b\n  must act"),
        ),
        (
            "replace room:\n  do original, if a",
            "replace room:\n  do original, if b",
            *("if crowded", "if b and (a and crowded)"),
        ),
        (
            "replace turn.act:\n  roll a\n  roll b",
            "replace turn.act:\n  do original\n  roll c",
            *("  must act", "  roll a\n  roll b\n  roll c"),
        ),
        (
            "replace play.round:\n  repeat round, until x:\n    do original",
            "add to play.round.turns:\n  roll a",
            *("at most 5 times", "until x", "phase turn", "      roll a\nphase turn"),
        ),
        (
            "add to cheer:\n  step extra:\n    roll a",
            "add to extra:\n  roll b",
            *(
                "ending",
                "  step extra:\n    roll a\nending",
                "  for each p",
                "    roll b\n  for each p",
            ),
        ),
        (
            "remove each example",
            'replace "A turn":\n  given x\n  do original',
            *('example "A turn":\n  do turn\n', ""),
        ),
    ],
    ids=lambda case: case[1],
)
def test_two_variants_stack(vary, case):
    assert lines_of(vary(BASE, *case[:2])) == edited(*case[2:])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("set goal to 5", "set goal to 6"),
        ("set goal to 5", "replace goal:\n  setting goal: 1 to 3 = 1"),
        ("set play.rounds to 2", "replace play.round:\n  repeat round, until x:\n    do original"),
        ("replace buy:\n  roll a", "remove buy.room"),
        ("replace buy:\n  roll a", "add after buy.price:\n  roll b"),
        ("remove cheer", "replace cheer:\n  roll a"),
        ("set fee to 1", "set fee.early to 3"),
        ("set Cube.pink to 1", "remove pink"),
        ("> One.\n---\ntrack t: Toy", "> Two.\n---\ntrack t: Cube"),
    ],
)
def test_a_conflict_shows_both_places_in_either_order(vary, one, other):
    for pair in ((one, other), (other, one)):
        (found,) = vary(BASE, *pair).file.problems
        assert found.code == "variant-conflict"
        assert found.span.source.path.endswith("B.rules")
        assert found.related[0].span.source.path.endswith("A.rules")


def test_a_wrap_with_modifiers_is_an_unnamed_step(vary):
    assembled = vary(BASE, "replace turn.act:\n  do original, exactly 2 times")
    step = named(assembled, "turn").body[0]
    assert (type(step), step.name, step.modifiers[0].kind) == (nodes.Step, None, "exactly")
    assert step.body[0].verb == "must"


def test_an_otherwise_that_loses_its_cases_always_happens(vary):
    step = named(vary(BASE, "remove rich"), "turn").body[3]
    assert (type(step), type(step.body[0])) == (nodes.Step, nodes.Shuffle)


@pytest.mark.parametrize(
    ("change", "code", "fix"),
    [
        ("set gaol to 1", "unknown-target", "`goal`"),
        ("remove buy.rom", "unknown-target", "`buy.room`"),
        ("remove biy.room", "unknown-target", "`buy.room`"),
        ("remove rest.room", "unknown-target", "`buy.room`"),
        ("remove buy.zzz", "unknown-target", "`buy.toy`, `buy.room`, `buy.price`"),
        ("remove strnig", "unknown-target", "`string`"),
        ('remove "A trun"', "unknown-target", '`"A turn"`'),
        ('remove "roll die"', "ambiguous-target", '`"cheer: roll die"`'),
        ("remove turn.otherwise", "ambiguous-target", '`"turn: otherwise (2)"`'),
        ("remove 3", "unknown-target", "a path"),
        ("remove each toy", "misplaced-change", "add to setup"),
        ("add after turn.rich:\n  roll a", "misplaced-change", "`add to turn.rich:`"),
        ("add after buy.room:\n  roll a", "misplaced-change", "`add before buy:`"),
        ("replace buy:\n  roll a\n  do original", "misplaced-change", "`add before buy:`"),
        ("replace buy.room:\n  roll a", "misplaced-change", "`add before buy:`"),
        ("add to buy:\n  roll a\n  require day: light", "misplaced-change", "first under"),
        ("add after buy:\n  pay 1 from a to b", "misplaced-change", "`move`"),
        ("add after act:\n  roll a", "misplaced-change", "`add after ACTION:`"),
        ("add after play:\n  roll a", "misplaced-change", "`add to play:`"),
        ("set buy to 3", "misplaced-change", "replace buy:"),
        ("set goal to 3, if players is 2", "misplaced-change", "do original"),
        ("set fee(2) to 3", "misplaced-change", "add to fee:"),
        ("replace goal:\n  roll a", "misplaced-change", "declarations"),
        ("add after extra:\n  track t: Toy", "misplaced-change", "no indent"),
        ("add to winner:\n  roll a", "misplaced-change", "`prefer`"),
        ("add to setup:\n  do original", "no-original", "replace setup:"),
        ("replace fee.early:\n  do original, exactly 2 times", "misplaced-change", "if"),
        ("remove cheer\nadd to cheer:\n  roll a", "removed-target", "Delete"),
        ("> Again.\n---\ndefine fee = 1", "already-declared", "replace fee:"),
    ],
)
def test_a_mistake_gets_a_fix(vary, change, code, fix):
    (found,) = vary(BASE, change).file.problems
    assert found.code == code
    assert fix in found.fix


def test_one_mistake_does_not_stop_the_next_change(vary):
    assembled = vary(BASE, "remove zzz\nset goal to 5\nremove yyy")
    assert len(assembled.file.problems) == 2
    (change,) = assembled.changes
    assert (change.verb, change.target, change.variant) == ("set", "goal", "A")
    assert (change.old[0].value.value, change.new[0].value.value) == (3, 5)


def test_a_target_on_a_broken_line_is_not_reported_again(vary):
    assert len(vary(BASE.replace("9 = 3", "9 ="), "set goal to 5").file.problems) == 1


def test_prose_beside_a_change_is_flagged_until_it_is_dealt_with(vary):
    change = 'replace "add 1 to your.wins":\n  add 2 to your.wins\n'
    (note,) = vary(BASE, change).warnings
    assert (note.severity, note.span.text[:9]) == ("note", "> Resting")
    mended = vary(BASE, change + note.fix.split("`")[1])
    assert not mended.warnings
    assert not mended.file.problems


@pytest.mark.parametrize("changes", [case[0] for case in CASES[::24]])
def test_every_listed_target_means_its_own_line(write, vary, changes):
    listed = targets(vary(BASE, changes))
    assert len({target.path for target in listed}) == len(listed) > 55
    for target in listed:
        path = write("next.rules", f'variant "N" of "A.rules":\n  remove {target.path}\n')
        assembled = assemble(path)
        assert not assembled.file.problems, target.path
        if target.sort != "member":
            assert assembled.changes[-1].old[0] == target.line, target.path


PATCHES = [
    "roll a",
    "> Some words.",
    "do original",
    "do original, if x",
    "do original, exactly 2 times",
    "roll a\n  do original\n  do original",
    "case new, if x:\n    roll a\n  otherwise:\n    do original",
    "repeat round, until x:\n    do original",
    "require new: x",
    "plus new: original",
    "define fee = original + 1",
    "winner:\n    do original",
    "track t: Toy",
    'section "New"',
    "highest x",
]


def any_change(chance, paths):
    path = chance.choice(paths)
    verb = chance.choice(["replace"] * 4 + ["add before", "add after", "add to", "", ""])
    if verb:
        return f"{verb} {path}:\n  {chance.choice(PATCHES)}\n"
    return chance.choice(
        [
            f"remove {path}\n",
            f"set {path} to 1\n",
            f"set {path} to original\n",
            f"add 1 to {path}\n",
        ]
    )


@pytest.mark.parametrize("seed", range(2))
def test_any_changes_give_a_finished_tree_or_a_message(vary, seed):
    chance = random.Random(seed)
    every = [target.path for target in targets(vary(BASE))]
    for _ in range(40):
        start = chance.randrange(len(every))
        paths = every[start : start + 3]
        texts = [any_change(chance, paths) + any_change(chance, paths) for _ in range(2)]
        assembled = vary(BASE, *texts)
        assert all(found.fix and found.span.line for found in assembled.file.problems), texts
        left = [node.text for node in walk(assembled.file) if isinstance(node, nodes.Name)]
        assert "original" not in left, texts
        assert all(target.path for target in targets(assembled)), texts
        for line in assembled.file.lines:
            assert isinstance(line, (nodes.Declaration, nodes.Prose)), texts


def test_one_turn_each_has_no_count_to_set(vary):
    """It would cap the single turns, and so leave some players out."""
    base = BASE.replace("take turns:", "take turns, once each:")
    (found,) = vary(base, "set play.round.turns to 2").file.problems
    assert "`do original, exactly 2 times`" in found.fix
    assert not vary(BASE, "set play.round.turns to 2").file.problems
