"""A rules file may state its version of the language. A newer file or record is refused."""

import json

import pytest

from rulespec import catalog, cli
from rulespec.lsp.completion import complete
from rulespec.lsp.project import Project
from rulespec.lsp.reading import colours
from rulespec_compiler.formatting import format_text
from rulespec_compiler.syntax import parse_text

PIG = catalog.bundled("pig").read_text(encoding="utf-8")
DEEP = "".join(" " * depth + "scene {x} => @y:\n" for depth in range(50))
NEWER = f"# From next year\n\nlanguage  version 2, strictly\n{DEEP}"


def findings(capsys, *arguments):
    assert cli.run([*map(str, arguments), "--json"]) == 1
    found = json.loads(capsys.readouterr().out)["findings"]
    return [(one["code"], one["file"].rpartition("/")[2], one["line"]) for one in found]


def test_stating_version_1_changes_nothing():
    stated = parse_text(f"# A comment may come first.\nlanguage version 1\n{PIG}", "game.rules")
    assert (stated.problems, stated) == ((), parse_text(PIG, "game.rules"))


def test_a_variant_may_state_it(tmp_path):
    variant = tmp_path / "quick.rules"
    variant.write_text('language version 1\nvariant "Quick" of "pig":\n  set goal to 10\n')
    assert cli.run(["play", str(variant), "--bots", "random"]) == 0


@pytest.mark.parametrize(
    "command", ["check newer", "play newer", "check child", "check pig --with newer.rules"]
)
def test_a_newer_file_gets_one_message(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "newer.rules").write_text(NEWER)
    (tmp_path / "child.rules").write_text('variant "Child" of "newer":\n  set goal to 10\n')
    assert findings(capsys, *command.split()) == [("newer-language", "newer.rules", 3)]


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        ("language version 0\n", "out-of-range", 1),
        ("language version 1.0\n", "decimal-number", 1),
        ("language version 2.1\n", "newer-language", 1),
        ("language version 10\n", "newer-language", 1),
        ("language 1\n", "syntax", 1),
        ("language version 1\nlanguage version 1\n", "misplaced-line", 2),
        ("language version 1\n  > Lost words.\n", "indentation", 2),
        ("mechanic m:\n  language version 1\n  event e\n", "misplaced-line", 2),
    ],
)
def test_a_wrong_line(text, code, line):
    found = parse_text(text + PIG, "game.rules").problems
    assert [(one.code, one.span.line) for one in found] == [(code, line)]


def test_its_words_are_still_names():
    text = "track language: 0 to 1 = version\nkind K: language, version\n"
    assert parse_text(text, "game.rules").problems == ()


def test_the_formatter_keeps_it():
    assert format_text("language   version  1\nevent e", "x") == "language version 1\nevent e\n"


def test_the_language_server_knows_it(tmp_path):
    path = str(tmp_path / "game.rules")
    opened = Project({path: f"language version 1\n{PIG}"}).analysis(path)
    assert opened.errors() == []
    painted = [colour for spot, colour, _ in colours(opened.file, opened.index()) if spot.line == 1]
    assert painted == ["keyword", "keyword", "number"]
    assert "language version" in [one.text for one in complete(opened, None, 1, 3)[1]]
    newer = Project({path: NEWER}).analysis(path)
    assert [one.code for one in newer.findings()] == ["newer-language"]


def test_a_newer_record_gets_one_message(tmp_path, capsys):
    record = tmp_path / "game.json"
    record.write_text('{\n"moves": "e4 e5",\n"version": 2,\n"game": {"url": 1}}')
    assert findings(capsys, "replay", record) == [("newer-record", "game.json", 3)]
