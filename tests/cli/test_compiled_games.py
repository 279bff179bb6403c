"""An unchanged game comes from the cache, and no change to its files goes unseen."""

import os
import subprocess
import sys

import pytest

import rulespec
from rulespec.book import print_game
from rulespec_compiler import cache, semantics

GAME = """\
game "Kept":
  players 2 to 3
setting bonus: 0 to 9 = 0
card Prize from "prizes.csv":
  points: 0 to 9
place deck: Prize
define player.total = sum(prize.points for each prize in deck) + bonus
setup:
  move each prize to deck
play:
  do nothing
winner:
  highest player.total
"""
VARIANT = 'variant "More" of "base":\n  set bonus to 1\n'


@pytest.fixture
def checks(tmp_path, monkeypatch):
    """Grows by one each time that a game is compiled."""
    rulespec.load("pig")  # The parser comes from the usual cache.
    monkeypatch.setattr(cache, "home", lambda: tmp_path / "cache")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "base.rules").write_text(GAME)
    (tmp_path / "more.rules").write_text(VARIANT)
    (tmp_path / "prizes.csv").write_text("id,points\na,1\nb,2\n")
    made, check = [], semantics.check
    monkeypatch.setattr(semantics, "check", lambda *given: made.append(1) or check(*given))
    return made


def scores(name="more.rules", **choices):
    return rulespec.load(name, **choices).start(seed=1).scores


def edit(path, old, new):
    """Keeps the size and the time, as a quick second save can."""
    before = path.stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_an_unchanged_game_is_compiled_once(checks):
    assert scores() == scores() == [4, 4]
    assert len(checks) == 1


def test_each_request_has_its_own_entry(checks):
    for _ in range(2):
        assert scores("base.rules") == [3, 3]
        assert scores("base.rules", variants=["more"]) == [4, 4]
        assert scores("base.rules", players=3) == [3, 3, 3]
        assert scores("base.rules", settings={"bonus": 5}) == [8, 8]
    assert len(checks) == 4


@pytest.mark.parametrize(
    ("file", "old", "new", "total"),
    [
        ("more.rules", "to 1", "to 2", 5),
        ("base.rules", "+ b", "- b", 2),
        ("prizes.csv", "2", "7", 9),
    ],
)
def test_an_edit_to_any_file_is_seen(checks, tmp_path, file, old, new, total):
    scores()
    edit(tmp_path / file, old, new)
    assert scores() == [total, total]


def test_a_new_file_that_takes_the_place_of_the_base_is_seen(checks, tmp_path):
    (tmp_path / "base").mkdir()
    scores()
    (tmp_path / "base" / "game.rules").write_text(GAME)
    (tmp_path / "base" / "prizes.csv").write_text("id,points\na,6\n")
    assert scores() == [7, 7]


def test_a_sheet_that_is_gone_or_leads_elsewhere_is_refused(checks, tmp_path, tmp_path_factory):
    scores()
    away = (tmp_path / "prizes.csv").rename(tmp_path_factory.mktemp("away") / "prizes.csv")
    with pytest.raises(rulespec.RulesError, match="no spreadsheet"):
        scores()
    (tmp_path / "prizes.csv").symlink_to(away)
    with pytest.raises(rulespec.RulesError, match="outside"):
        scores()


def test_an_upgrade_compiles_again(checks, monkeypatch):
    scores()
    monkeypatch.setattr(cache, "stamp", lambda *_: b"a later release")
    assert scores() == [4, 4] and len(checks) == 2


def test_a_kept_game_has_the_tree_that_it_was_made_from(checks, tmp_path):
    fresh = rulespec.load("more.rules")
    fresh.start()
    kept = rulespec.load("more.rules")
    edit(tmp_path / "more.rules", "to 1", "to 2")
    assert kept.rules.span.source is kept.assembled.file.source
    assert kept.replace(players=3).start().scores == [4, 4, 4]
    assert print_game(kept, "changes", "md").data == print_game(fresh, "changes", "md").data


def test_a_kept_game_starts_without_the_compiler():
    script = (
        "import rulespec, sys; rulespec.load('pig').start().moves(); "
        "print({'lark', 'networkx', 'rulespec_compiler.syntax'} & set(sys.modules))"
    )
    runs = [subprocess.run([sys.executable, "-c", script], capture_output=True) for _ in range(2)]
    assert runs[1].stdout.strip() == b"set()"
