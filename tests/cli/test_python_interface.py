import re
import subprocess
import sys
from pathlib import Path

import networkx
import pytest

import rulespec
from cli.small_games import RACE, variant
from rulespec import bots, catalog

DOCS = Path(__file__).parents[2] / "docs"


def test_a_game_is_found_by_file_folder_or_bundled_name(tmp_path, write):
    write(RACE, "race/game.rules")
    for name in (tmp_path / "race", tmp_path / "race/game.rules", str(tmp_path / "race/game")):
        assert rulespec.load(name).title == "Race"
    assert rulespec.load("cat-opoly/short").title == "Cat-Opoly (Short game)"


def test_a_users_own_game_wins_over_a_bundled_one_but_an_empty_folder_does_not(run, write):
    write(RACE, "pig/game.rules")
    Path("hearts").mkdir()
    assert [rulespec.load(name).title for name in ("pig", "hearts")] == ["Race", "Hearts"]


def test_a_variant_is_found_beside_the_game_or_beside_its_base(run, write):
    write(RACE, "race/game.rules")
    write(variant("set goal to 9"), "race/long.rules")
    write(variant("set players to 3", of="../race"), "mine/game.rules")
    for game in ("race", "mine"):
        assert rulespec.load(game, variants=["long"]).rules.settings["goal"].value == 9
    with pytest.raises(rulespec.UsageError, match="Did you mean `long`"):
        rulespec.load("race", variants=["lnog"])


def test_another_count_or_setting_needs_no_file(tmp_path, write):
    game = rulespec.load(tmp_path / write(RACE), settings={"goal": 3})
    (tmp_path / "game.rules").unlink()
    other = game.replace(players=4)
    assert (other.players, other.rules.settings["goal"].value) == (4, 3)
    assert game.player_counts == range(2, 5)


@pytest.mark.parametrize(
    "call",
    [{"players": 7}, {"players": "3"}, {"settings": {"gaol": 1}}, {"engine": "steam"}],
)
def test_a_wrong_call_is_a_usage_error(call):
    with pytest.raises(rulespec.UsageError):
        rulespec.load("pig", **call)


def test_a_mistake_shows_its_line_and_the_variant_that_caused_it(tmp_path, write):
    write(RACE)
    with pytest.raises(rulespec.RulesError) as raised:
        rulespec.load(tmp_path / write(variant("remove goal"), "mine.rules"))
    assert "| ending home: any(player.steps >= goal" in str(raised.value)
    assert '"Mine" removes `goal` here' in str(raised.value)


def test_the_graph_has_the_actions_and_endings():
    graph = rulespec.load("tic-tac-toe").graph
    assert isinstance(graph, networkx.DiGraph)
    assert {"make_a_mark", "three_in_a_line"} <= {name for _, name in graph.nodes(data="name")}


def test_each_random_bot_has_a_stream_of_its_own():
    turn = bots.Turn(rulespec.load("breakthrough").start(seed=1))
    picks = [
        [str(bots.make("random", seed, seat).choose(turn)) for seed in range(8)]
        for seat in (0, 1, 0)
    ]
    assert picks[0] == picks[2] != picks[1]


def test_bundled_names_cannot_leave_the_games_folder():
    assert catalog.bundled("../games/pig/game") is None


def test_importing_and_help_load_nothing_heavy():
    code = "import sys, rulespec.cli as cli; cli.run(['--help']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"lark", "networkx", "jinja2", "rich", "rulespec_compiler"} & set(loaded)


@pytest.mark.parametrize(
    "code", re.findall(r"```python\n(.*?)```", (DOCS / "python.md").read_text("utf-8"), re.S)
)
def test_the_manuals_programs_run(code, capsys):
    exec(code, {})
    assert capsys.readouterr().out.strip()


@pytest.mark.parametrize("seat", [None, 2, -1, 1.0, "0"])
def test_a_sample_needs_a_seat(seat):
    with pytest.raises(rulespec.UsageError, match="the seats are 0 to 1"):
        rulespec.load("kuhn-poker").start(seed=1).sample(seat, 1)
