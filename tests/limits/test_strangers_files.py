"""A stranger's files lead to nothing outside their folder but a game, and no error quotes more."""

import json
import os

import pytest

from limits.absurd import GAME, SHEET
from rulespec import cli, files
from rulespec.playtest.chunks import as_text
from rulespec_compiler import disk

SECRET = "id,cost\nhunter2,hunter2\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in the folder `sent`. Gives its output, and the files that it opened."""
    for name in ("secret.csv", "secret.txt", "firewall.rules", "hunter2.rules"):
        (tmp_path / name).write_text(SECRET)
    (tmp_path / "base.rules").write_text(GAME)
    (tmp_path / "sent").mkdir()
    monkeypatch.chdir(tmp_path / "sent")
    links = {"link.csv": "../secret.csv", "link.rules": "../secret.txt", "up": "..", "loop": "loop"}
    for name, target in links.items():
        os.symlink(target, name)
    os.mkfifo("pipe.csv")
    opened, read = [], disk.read
    monkeypatch.setattr(disk, "read", lambda path, most: opened.append(path) or read(path, most))

    def run(name, text, *command):
        files.replace(tmp_path / "sent" / name, text.replace("ROOT", str(tmp_path)))
        status = cli.run(command)
        said = "".join(capsys.readouterr())
        assert status in (0, 1, 2) and "hunter2" not in said
        return said, {disk.real(path).name for path in opened} - {name}

    return run


@pytest.mark.parametrize(
    ("name", "code"),
    [
        *((name, "outside-folder") for name in ("../secret.csv", "..\\secret.csv", "link.csv")),
        *((name, "outside-folder") for name in ("ROOT/secret.csv", "up/secret.csv", "..")),
        ("../hunter.xlsx#Cards", "outside-folder"),
        ("\\\\server\\share\\cards.csv", "outside-folder"),
        *((name, "missing-sheet") for name in ("pipe.csv", "loop", "loop/a.csv", "x" * 300, "")),
    ],
)
def test_a_sheet(run, name, code):
    said, opened = run("game.rules", SHEET.replace("cards.csv", name), "check", ".")
    assert f"error[{code}]" in said and not opened


def test_a_sheet_that_a_variant_adds(run):
    text = 'variant "V" of "cat-between-us":\n  add "link.csv" to Lure\n  remove lure_1\n'
    said, opened = run("game.rules", text, "check", ".")
    assert "error[outside-folder]" in said and "secret.csv" not in opened


@pytest.mark.parametrize(
    "name", ["../secret.txt", "ROOT/secret.txt", "link", "up/secret.txt", "../hunter", "loop"]
)
def test_a_base_that_is_no_rules_file(run, name):
    said, opened = run("game.rules", f'variant "V" of "{name}":\n  > Hello.', "check", ".")
    assert "error[missing-base]" in said and not opened


def test_a_base_that_is_no_game(run):
    said, _ = run("game.rules", 'variant "V" of "../firewall":\n  > Hello.', "check", ".")
    assert said.count("error[") == said.count("error[outside-folder]") == 1


def test_a_base_may_lie_anywhere(run):
    said, opened = run("game.rules", 'variant "V" of "../base":\n  > Hello.', "play", ".")
    assert "error" not in said and opened == {"base.rules"}


@pytest.mark.parametrize("command", ["check link.rules", "play . --with link"])
def test_a_rules_file_that_is_a_link(run, command):
    assert "error[outside-folder]" in run("game.rules", GAME, *command.split())[0]


def test_formatting_a_folder_follows_no_link_out_of_it(run):
    assert "1 file already formatted." in run("game.rules", GAME, "fmt", ".")[0]


def record(game, *variants):
    fields = {"game": game, "variants": variants, "settings": {}, "players": 2, "seed": 1}
    return json.dumps({"version": 1, **fields, "sources": "", "steps": []})


@pytest.mark.parametrize(
    "name", ["../secret.txt", "ROOT/secret.txt", "link", "../firewall", "pipe.csv", "loop", "a\0b"]
)
@pytest.mark.parametrize("game", [[], ["pig"]])
def test_a_name_in_a_record(run, game, name):
    said, opened = run("game.json", record(*game, name), "replay", "game.json")
    assert "error" in said and opened <= {"firewall.rules"}


def test_a_record_may_be_of_a_game_elsewhere(run):
    assert "error" not in run("game.json", record("../base.rules"), "replay", "game.json")[0]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1"])
def test_no_text_in_our_csv_is_a_formula(text):
    assert as_text(text) == f"'{text}"
