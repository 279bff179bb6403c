import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from cli.small_games import RACE
from rulespec import catalog, counting, load


def test_list_has_every_game_with_its_variants(run):
    games = {game["name"]: game["variants"] for game in run("list", "--json").json["games"]}
    assert {"short", "pay-early"} <= set(games["cat-opoly"])
    assert set(games) == {folder.name for folder in catalog.FOLDER.iterdir() if folder.is_dir()}


def test_a_new_game_works_and_is_never_overwritten(run):
    assert run("new", "mon jeu/été").status == 0
    checked = run("check", "mon jeu/été", "--games", 3, "--json").json
    assert (checked["findings"], checked["examples"]) == ([], 1)
    Path("mon jeu/été/game.rules").write_text("mine")
    assert run("new", "mon jeu/été").status == 2
    assert Path("mon jeu/été/game.rules").read_text() == "mine"


@pytest.mark.parametrize("base", ["cat-between-us", "race", "tic-tac-toe"])
def test_a_new_variant_plays_as_its_base_also_with_its_suggestions_taken(run, write, base):
    write(RACE, "race/game.rules")
    assert run("new", "mine", "--from", base).status == 0
    play = ("--bots", "random", "--seed", 3, "--json")
    usual = run("play", base, *play).json
    assert run("play", "mine", *play).json == usual
    text = Path("mine/game.rules").read_text("utf-8")
    taken = re.sub(r"(?m)^  # (set |add after |replace |  do )", r"  \1", text)
    assert taken != text
    assert run("play", write(taken, "mine/game.rules"), *play).json == usual


def test_the_action_that_a_new_variant_suggests_is_offered(run, write):
    run("new", "fish")
    run("new", "mine", "--from", "fish")
    text = Path("mine/game.rules").read_text("utf-8")
    write(re.sub(r"# (add to|  offer|action|  do nothing\n$)", r"\1", text), "mine/game.rules")
    assert "take_a_nap" in [move.action for move in load("mine").start(seed=1).moves()]


def test_a_variant_can_be_in_a_folder_named_as_its_base(run):
    run("new", "pig", "--from", "pig")
    assert run("check", "pig", "--games", 0, "--players", 2).status == 0


def test_targets_have_their_english(run):
    found = {one["name"]: one for one in run("targets", "cat-between-us", "--json").json["targets"]}
    assert found["play_a_lure"]["sort"] == "action"
    assert "lure in your hand" in found["play_a_lure"]["english"]
    assert "wins_needed" in found
    listed = run("targets", "cat-between-us", "wins_n").out
    assert "wins_needed" in listed and "play_a_lure" not in listed


def test_a_graph_is_drawn_with_names_as_text(run, write):
    title = r"<b>R&amp;D</b> \N"
    write(RACE.replace('"Race"', f'"{title}"'))
    assert run("graph", ".", "-o", "out/flow.svg").status == 0
    texts = [one.text for one in ElementTree.parse("out/flow.svg").iterfind(".//{*}text")]
    assert title in texts
    assert any("walk" in text.lower() for text in texts)
    assert run("graph", ".", "-o", "flow.dot").status == 0
    assert Path("flow.dot").read_text().startswith("digraph")


@pytest.mark.parametrize(
    ("game", "sequences"),
    [
        ("tic-tac-toe", [9, 72, 504, 3024, 15120, 54720, 148176, 200448, 127872]),
        ("connect-four", [7, 49, 343, 2401, 16807]),
        ("breakthrough", [22, 484, 11132]),
        ("kuhn-poker", [3, 6, 12, 24, 12, 0]),
    ],
)
def test_counts_are_the_known_ones(run, game, sequences):
    assert run("count", game, "--depth", len(sequences), "--json").json["sequences"] == sequences


def test_finished_games_are_counted_also_when_positions_do_not_all_fit(monkeypatch):
    monkeypatch.setattr(counting, "MOST_KEPT", 2)
    assert sum(counting.count_sequences(load("kuhn-poker").engine, 5)[1]) == 30


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "depth", "last"), [("connect-four", 7, 823_536), ("breakthrough", 4, 256_036)]
)
def test_deep_counts_are_the_known_ones(run, game, depth, last):
    assert run("count", game, "--depth", depth, "--json").json["sequences"][-1] == last
