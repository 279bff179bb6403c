"""Errors while typing, and what the server says of a file as a whole."""

import openpyxl
from lsprotocol import types as lsp

GAME, LONG = "game.rules", "long.rules"


def test_a_mistake_comes_and_goes_as_it_is_typed(editor):
    editor.replace(GAME, "at least {goal - 1}", "e\u0301 {gaol}")
    ((words, found),) = editor.findings(GAME, 1)
    assert (words, found.code) == ("gaol", "unknown-name")
    assert "Did you mean `goal`?" in found.message
    editor.replace(GAME, "gaol", "goal")
    assert editor.findings(GAME, 0) == []


def test_a_half_written_line_does_not_hide_other_mistakes(editor):
    editor.replace(GAME, "move each fruit to branch", "move each fruit to")
    editor.replace(GAME, "highest player.load", "highest player.lode")
    (_, syntax), (words, _) = editor.findings(GAME, 2)
    assert syntax.range.start.line == editor.at(GAME, "|move each")["position"].line
    assert words == "lode"


def test_examples_run_at_their_own_player_count(editor):
    editor.replace(GAME, "load is 9", "load is 8")
    assert editor.findings(GAME, 1)[0][1].code == "example-failed"


def test_a_fault_in_a_spreadsheet_shows_there_and_where_it_is_named(editor):
    sheet = editor.folder / "fruit.csv"
    good = sheet.read_text()
    sheet.write_text(good.replace("Bosc pear,pear,5", "Bosc 🍐,pear,50"), encoding="utf-8")
    editor.type(GAME)
    assert editor.findings("fruit.csv", 1)[0][0] == "50"
    ((words, echo),) = editor.findings(GAME, 1)
    assert words == '"fruit.csv"' and echo.message.startswith("fruit.csv:3: ")
    sheet.write_text(good)
    assert editor.watched[0].method == lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES
    event = lsp.FileEvent(sheet.as_uri(), lsp.FileChangeType.Changed)
    editor.tell("workspace_did_change_watched_files", lsp.DidChangeWatchedFilesParams([event]))
    assert editor.findings("fruit.csv", 0) == editor.findings(GAME, 0) == []


def test_a_workbook_is_read_again_when_it_changes(editor):
    book = openpyxl.Workbook()
    book.active.title = "Fruit"
    for row in editor.text("fruit.csv").replace(",5,", ",50,").splitlines():
        book.active.append(row.split(","))
    book.save(editor.folder / "fruit.xlsx")
    editor.replace(GAME, "fruit.csv", "fruit.xlsx#Fruit")
    assert editor.findings(GAME, 1)[0][0] == '"fruit.xlsx#Fruit"'
    book.active["D3"] = 5
    book.save(editor.folder / "fruit.xlsx")
    assert (
        "weight: 5"
        in editor.ask("hover", lsp.HoverParams(**editor.at(GAME, "b|osc]"))).contents.value
    )


def test_a_variant_reads_its_unsaved_base(editor):
    editor.type(LONG)
    editor.replace(GAME, "highest player.load", "highest player.lode")
    ((words, found),) = editor.findings(LONG, 1)
    assert words.startswith("variant") and "lode" in found.message
    assert found.related_information[0].location.uri == editor.uri(GAME)
    editor.close(editor.uri(GAME))
    assert editor.findings(LONG, 0) == editor.findings(GAME, 0) == []


def test_a_file_that_was_never_saved(editor):
    editor.type("untitled:One", 'variant "V" of "pig":\n  remove nothing_at_all\n')
    assert editor.findings("untitled:One", 1)[0][0] == "nothing_at_all"


def test_the_outline_follows_sections_and_survives_a_broken_line(editor):
    editor.replace(GAME, "track bonus: 0 to 9 = 0", "track bonus:")
    top = editor.ask("document_symbol", lsp.DocumentSymbolParams(editor.document(GAME)))
    assert [one.name for one in top] == ["Orchard", "goal", "Things", "Playing"]
    assert [one.name for one in top[2].children[1].children] == ["tree", "weight", "effect"]
    pick = next(one for one in top[3].children if one.name == "pick")
    assert (pick.detail, [one.name for one in pick.children]) == ("action", ["gather"])
    assert editor.covered(editor.uri(GAME), pick.selection_range) == "pick"
    assert editor.covered(editor.uri(GAME), pick.range).endswith("do fruit.effect")


def test_formatting(editor):
    neat = editor.text(GAME).replace("\n", "\r\n")
    params = lsp.DocumentFormattingParams(editor.document(GAME), lsp.FormattingOptions(4, True))
    editor.type(GAME, neat.replace("bonus  #", "bonus#").replace("\n  ", "\n    ").rstrip())
    assert editor.edited(editor.uri(GAME), editor.ask("formatting", params)) == neat
    editor.type(GAME, "play  :\n  move to\n")
    assert editor.ask("formatting", params) is None


def test_colours_tell_a_name_from_the_same_keyword(editor):
    editor.replace(GAME, "track bonus", "track deal: 0 to 1 = 0\ntrack bonus")
    editor.replace(GAME, "move each fruit to branch", "deal deal from branch to branch")
    legend = editor.started.capabilities.semantic_tokens_provider.legend
    data = editor.ask("semantic_tokens_full", lsp.SemanticTokensParams(editor.document(GAME))).data
    line = column = 0
    found = []
    for down, across, length, colour, _ in zip(*[iter(data)] * 5, strict=True):
        line, column = line + down, across + (0 if down else column)
        at = lsp.Range(lsp.Position(line, column), lsp.Position(line, column + length))
        found.append((editor.covered(editor.uri(GAME), at), legend.token_types[colour]))
    start = found.index(("deal", "keyword"))
    assert found[start + 1 : start + 3] == [("deal", "property"), ("from", "keyword")]
    start = found.index(("> 🍎 Pick {", "string"))
    assert found[start + 1] == ("goal", "property")
    assert {("Tree", "type"), ("russet", "enumMember"), ("# 🐛 and all", "comment")} < {*found}
