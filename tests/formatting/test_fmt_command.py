"""`rulespec fmt` and the files that it may and may not touch."""

import io
import json
import stat
from pathlib import Path

import pytest

from rulespec import cli

ROOT = Path(__file__).parents[2]
MESSY, NEAT = "play :\n\tdo  café\n", "play:\n  do café\n"


def fmt(*arguments):
    return cli.run(["fmt", *map(str, arguments)])


@pytest.fixture
def game(tmp_path):
    (tmp_path / "game.rules").write_bytes(MESSY.encode())
    return tmp_path / "game.rules"


def test_all_that_is_bundled_is_formatted(capsys):
    assert fmt("--check", "--json", ROOT / "games", ROOT / "compiler", ROOT / "rulespec") == 0
    assert json.loads(capsys.readouterr().out)["files"] > 30


def test_check_changes_nothing(game, capsys):
    assert fmt(game.parent, "--check") == 1
    assert f"Would format {game}" in capsys.readouterr().out
    assert game.read_bytes() == MESSY.encode()


def test_a_link_and_the_permissions_survive(game):
    link = game.with_name("link.rules")
    link.symlink_to(game)
    game.chmod(0o640)
    assert fmt(link) == 0
    assert link.is_symlink() and game.read_bytes() == NEAT.encode()
    assert stat.S_IMODE(game.stat().st_mode) == 0o640
    assert sorted(game.parent.iterdir()) == [game, link]


def test_a_tidy_file_is_not_written(game):
    game.write_bytes(NEAT.encode("utf-16"))
    before = game.stat()
    assert fmt(game) == 0
    assert (game.stat().st_ino, game.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_from_windows_keeps_its_letters_and_line_ends(game, encoding):
    game.write_bytes(MESSY.replace("\n", "\r\n").encode(encoding))
    assert fmt(game) == 0
    assert game.read_bytes() == NEAT.replace("\n", "\r\n").encode()


@pytest.mark.parametrize("data", [b"play :\n  move to\n", b"event  a # \x81\n", b"event  a\0\0"])
def test_a_faulty_file_is_left_alone_and_the_others_are_formatted(game, data, capsys):
    faulty = game.with_name("faulty.rules")
    faulty.write_bytes(data)
    assert fmt(game.parent) == 1
    assert "faulty.rules" in capsys.readouterr().err
    assert faulty.read_bytes() == data and game.read_bytes() == NEAT.encode()


def test_a_failed_write_leaves_the_file_whole(game, capsys, monkeypatch):
    resource = pytest.importorskip("resource")
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (3, usual[1]))
    try:
        status = fmt(game)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert status == 2 and "cannot be written" in capsys.readouterr().err
    assert game.read_bytes() == MESSY.encode() and list(game.parent.iterdir()) == [game]


def test_standard_input(monkeypatch, capsysbinary):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(MESSY.encode())))
    assert fmt("-") == 0
    assert capsysbinary.readouterr().out == NEAT.encode()


def test_wrong_calls(tmp_path):
    (tmp_path / "cards.csv").write_text("a , b\n")
    assert [fmt(tmp_path / name) for name in ("cards.csv", "missing", ".")] == [2, 2, 2]
