"""Completion, hover, definitions, references and renaming, through the protocol."""

import re

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

import rulespec

GAME, LONG = "game.rules", "long.rules"
LAST = "  do fruit.effect"


@pytest.mark.parametrize(
    ("name", "old", "typed", "offered", "withheld"),
    [
        (GAME, "use dice", "tr|", "track,section", "shuffle,goal"),
        (GAME, "use dice", "use |", "auction,dice", "goal"),
        (GAME, LAST, "  |", "shuffle,at the same time,for each", "track,goal"),
        (GAME, LAST, "  shuffle branch, |", "if,until,as", "shuffle,goal"),
        (GAME, LAST, "  move fruit |", "to,from", "goal"),
        (GAME, LAST, "  set bonus to ex|", "extra,fruit,goal,count,russet", "pick,luck"),
        (GAME, "  require light", "  set bonus to |\n  require light", "fruit", "extra"),
        (GAME, LAST, "  set your.|", "luck,basket,load,next", "weight,goal"),
        (GAME, LAST, "  set bonus to (fruit.w|", "weight,tree,holder", "luck"),
        (GAME, LAST, "  set bonus to fruit.holder.|", "luck", "weight"),
        (GAME, LAST, "  remove each x in branch where x.|", "weight", "luck"),
        (GAME, LAST, "  let x = Tree.|", "apple,pear", "russet"),
        (GAME, LAST, "  do |", "cheer", "pick,goal"),
        (GAME, LAST, "  may |", "pick", "cheer"),
        (GAME, LAST, "  end |", "gather,round,turn", "goal"),
        (GAME, "use dice", "track x: |", "Tree,yes or no", "goal"),
        (GAME, "use dice", "define player.x(y: Fruit) = y.|", "weight", "luck"),
        (GAME, "  highest player.load", "  then |", "highest,prefer", "shuffle"),
        (GAME, LAST, "  > 🍎 Up to {go|", "goal", "shuffle"),
        (GAME, LAST, "  > Up to go|", "", "goal"),
        (GAME, LAST, "  do cheer # go|", "", "goal,if"),
        (GAME, "kind Tree: apple, pear", "kind Tree: Tree\ndefine x = russet.|", "weight", "luck"),
        (LONG, "  set crab.weight to 2", "  remove |", "goal,pick.gather,Fruit.crab", "you"),
        (LONG, "  set crab.weight to 2", "  replace pick.|", "gather,light", "goal"),
        (LONG, "  set crab.weight to 2", '  remove "|', "Heavy", "goal"),
        (LONG, "    add 1 to your.luck,", "    let x = |\n    add 1 to your.luck,", "extra", ""),
        (LONG, '"game.rules":', '"|', "game.rules,pig", "long.rules"),
    ],
)
def test_completion(editor, name, old, typed, offered, withheld):
    editor.ask("hover", lsp.HoverParams(**editor.at(name, "|")))
    editor.replace(name, old, typed.replace("|", ""))
    start = editor.text_at(editor.uri(name))[: (editor.folder / name).read_text().index(old)]
    items = editor.ask("completion", lsp.CompletionParams(**editor.at(name, start + typed)))
    labels = {item.label for item in items}
    assert set(filter(None, offered.split(","))) <= labels
    assert not set(withheld.split(",")) & labels


def test_completion_replaces_the_word_so_far(editor):
    editor.replace(GAME, LAST, "  > 🍎 {your.lu")
    items = editor.ask("completion", lsp.CompletionParams(**editor.at(GAME, "{your.lu|")))
    edit = next(item.text_edit for item in items if item.label == "luck")
    assert "🍎 {your.luck\n" in editor.edited(editor.uri(GAME), [edit])


def hover(editor, name, marked):
    return editor.ask("hover", lsp.HoverParams(**editor.at(name, marked))).contents.value


def test_hover_shows_the_english(editor):
    said = hover(editor, GAME, "must p|ick")
    assert said.startswith("action pick:") and "choose a fruit" in said.lower()
    assert "your basket" in hover(editor, GAME, "mo|ve fruit to")
    assert "weight: 5" in hover(editor, GAME, "b|osc]").lower()
    assert "9" in hover(editor, GAME, "exp|ect player_1.load")
    assert "5" in hover(editor, LONG, "to g|oal + 1").split("\n\n")[1]


def test_hover_keeps_the_last_english_while_the_file_is_broken(editor):
    before = hover(editor, GAME, "mo|ve fruit to")
    editor.replace(GAME, "use dice", "use dice\n\ntrack")
    assert hover(editor, GAME, "mo|ve fruit to").startswith(f"{before}\n\n(From before")


def places(editor, locations):
    """Each as its file's name and its whole line, with the range in brackets."""
    found = []
    for one in locations:
        line = one.range.start.line
        before = editor.covered(one.uri, lsp.Range(lsp.Position(line, 0), one.range.start))
        words = f"{before.lstrip()}[{editor.covered(one.uri, one.range)}]"
        found.append(f"{one.uri.rpartition('/')[2]} {words}")
    return found


@pytest.mark.parametrize(
    ("name", "marked", "wanted"),
    [
        (GAME, "least {go|al", "game.rules setting [goal]"),
        (GAME, "if ex|tra", "game.rules let [extra]"),
        (GAME, "(fruit.we|ight", "game.rules [weight]"),
        (GAME, "move fr|uit", "game.rules choose [fruit]"),
        (GAME, "choose fr|uit", "game.rules card [Fruit]"),
        (GAME, "because li|ght", "game.rules require [light]"),
        (GAME, "[rus|set", "fruit.csv [russet]"),
        (GAME, "use di|ce", "dice.rules mechanic [dice]"),
        (GAME, '"fru|it.csv"', "fruit.csv []"),
        (LONG, '"ga|me.rules"', "game.rules []"),
        (LONG, "set go|al", "game.rules setting [goal]"),
        (LONG, "pick.gat|her", "game.rules step [gather]"),
        (LONG, "play.rou|nds", "game.rules repeat [round]"),
        (LONG, "cr|ab", "fruit.csv [crab]"),
        (LONG, "if ex|tra", "game.rules let [extra]"),
        (LONG, "do re|st", "long.rules rule [rest]"),
    ],
)
def test_definition(editor, name, marked, wanted):
    found = editor.ask("definition", lsp.DefinitionParams(**editor.at(name, marked)))
    assert places(editor, found) == [wanted]


def test_references_reach_variants_that_are_not_open_and_spreadsheets(editor):
    def references(marked):
        params = lsp.ReferenceParams(lsp.ReferenceContext(False), **editor.at(GAME, marked))
        return places(editor, editor.ask("references", params))

    assert references("define player.lo|ad") == [
        "game.rules require light: your.[load]",
        "game.rules highest player.[load]",
        "game.rules expect player_1.[load]",
        "long.rules add 1 to your.luck, if extra > 1 and your.[load]",
    ]
    assert "fruit.csv russet,Russet,apple,4,[cheer]" in references("rule ch|eer")


def rename(editor, name, marked, new):
    edit = editor.ask("rename", lsp.RenameParams(new_name=new, **editor.at(name, marked)))
    return {uri.rpartition("/")[2]: editor.edited(uri, one) for uri, one in edit.changes.items()}


@pytest.mark.parametrize(
    ("name", "marked", "new", "left", "now"),
    [
        (
            GAME,
            "setting go|al",
            "𝑥",
            2,
            "🍎 Pick {𝑥} fruit, or 🍐 at least {𝑥 - 1}. The goal is {𝑥}",
        ),
        (LONG, "your.lo|ad", "burden", 1, "expect player_1.burden is 9"),
        (GAME, "let ex|tra", "more", 0, "if more > 1"),
        (GAME, "step gat|her", "collect", 0, "add after pick.collect:"),
        (GAME, "require li|ght", "has_room", 0, "because has_room"),
        (GAME, "action pi|ck", "pluck", 0, "add after pluck.gather"),
        (GAME, "repeat ro|und", "day", 1, "set play.days to"),
        (GAME, "  we|ight:", "mass", 1, "mass: 1 to 5, from column weight"),
        (GAME, "card Fr|uit", "RipeFruit", 2, "ripe_fruit.weight for each ripe_fruit in"),
        (GAME, "piece Co|in", "Chip", 0, "move 2 chips"),
    ],
)
def test_rename_leaves_a_game_that_still_loads(editor, name, marked, new, left, now):
    for file, text in rename(editor, name, marked, new).items():
        (editor.folder / file).write_text(text, encoding="utf-8")
    both = "".join((editor.folder / file).read_text(encoding="utf-8") for file in (GAME, LONG))
    old = marked.replace("|", "").strip(" :").replace(".", " ").split()[-1]
    assert now in both and len(re.findall(rf"\b{old.lower()}s?\b", both)) == left
    for file in (GAME, LONG):
        assert rulespec.load(editor.folder / file, players=3).start(seed=1).moves()


@pytest.mark.parametrize(
    ("marked", "new", "reason"),
    [
        ("setting go|al", "each", "cannot be a name"),
        ("setting go|al", "two words", "cannot be a name"),
        ("setting go|al", "bonus", "declared twice"),
        ("track bo|nus", "extra", "without a mistake"),
        ("let ex|tra", "goal", None),
        ("rule ch|eer", "smile", "spreadsheet"),
        ("[rus|set", "gala", "spreadsheet"),
        ("Tree: ap|ple", "plum", "fruit.csv:2"),
        ("  we|ight:", "copies", "read differently"),
        ("use di|ce", "die", "library"),
        ("choose fr|uit", "thing", "mean something else"),
        ("action pi|ck", "rest", "long.rules"),
        ("y|our.load", "my", "not a name that this game declares"),
    ],
)
def test_rename_refuses_what_is_not_safe(editor, marked, new, reason):
    if reason is None:
        # The local name would hide the other one, and nothing would fail to check.
        editor.replace(GAME, "if extra > 4", "if extra > goal + bonus")
    with pytest.raises(JsonRpcException, match=reason or "mean something else"):
        rename(editor, GAME, marked, new)


def test_rename_keeps_the_variable_that_says_whose_power_counts(editor):
    editor.replace(GAME, "basket: Fruit", "basket: Fruit, in force")
    added = "power of crab:\n  raise reach by 1\ndefine reach = 2\n"
    editor.replace(GAME, "use dice", f"{added}define reach_of(player: Player) = reach")
    with pytest.raises(JsonRpcException, match="mean something else"):
        rename(editor, GAME, "(pla|yer: Player)", "somebody")


def test_rename_waits_for_a_broken_variant_that_has_the_name(editor):
    editor.replace(LONG, "set goal to original + 2", "set goal to")
    with pytest.raises(JsonRpcException, match=r"Mend this mistake.*long\.rules:3"):
        rename(editor, GAME, "setting go|al", "aim_for")


def test_rename_never_edits_a_bundled_game_from_outside(editor):
    editor.type("mine.rules", 'variant "V" of "cat-between-us":\n  set round_limit to 2\n')
    with pytest.raises(JsonRpcException, match="bundled game"):
        rename(editor, "mine.rules", "round_li|mit", "rounds")
