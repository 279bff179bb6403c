import os
import subprocess
import sys
from pathlib import Path

import pytest

from cli.small_games import RACE

COMMAND = [sys.executable, "-m", "rulespec"]


@pytest.mark.parametrize(
    ("call", "said"),
    [
        ("chekc pig", "chekc"),
        ("check", "GAME"),
        ("check cathod", "Did you mean `cathood`?"),
        ("check .", "has no game.rules"),
        ("check pig --players 9", "2 to 6"),
        ("check pig --players two", "--players"),
        ("check pig --games -1", "--games"),
        ("check pig --set goal", "NAME=VALUE"),
        ("check pig --set gaol=3", "Did you mean `goal`?"),
        ("check pig --set goal=0", "cannot be `0`"),
        ("check cat-opoly --with shrot", "Did you mean `short`?"),
        ("check pig --engine steam", "--engine"),
        ("play", "Name a game"),
        ("play pig --bots randon", "Did you mean `random`?"),
        ("play pig --players 3 --bots random,random", "2 seats"),
        ("play pig --bots random --record .", "is a folder"),
        ("play --resume a.json --seed 1", "its own"),
        ("replay nothing.json", "cannot be read"),
        ("graph pig -o flow.png", ".svg or .dot"),
        ("count pig --depth 0", "--depth"),
        ("new mine --from nothing", "no game"),
    ],
)
def test_a_wrong_call_has_status_2_and_still_gives_json(run, call, said):
    ran = run(*call.split(), "--json")
    assert ran.status == 2
    assert said in ran.err
    assert said in ran.json["error"]
    assert not list(Path().iterdir())


@pytest.mark.parametrize("call", ["play . --bots random", "count . --depth 1", "graph . -o a.dot"])
def test_faulty_rules_have_status_1_in_every_command(run, write, call):
    write(RACE.replace("must walk", "must wlak"))
    ran = run(*call.split(), "--json")
    assert (ran.status, ran.json["findings"][0]["line"]) == (1, 7)


def test_a_result_replaces_its_file_but_never_a_source(run, write):
    write(RACE)
    write("old", "flow.dot")
    assert run("graph", ".", "-o", "flow.dot").status == 0
    assert "digraph" in Path("flow.dot").read_text()
    Path("link.dot").symlink_to("game.rules")
    assert run("graph", ".", "-o", "link.dot").status == 2
    assert run("play", ".", "--bots", "random", "--record", "game.rules").status == 2
    assert Path("game.rules").read_text() == RACE


def test_an_authors_text_cannot_steer_the_terminal(run, write):
    write(
        'game "[red]Hi":\n  players 2\ncard Gem from "gems.csv":\n  worth: 0 to 9\nplace row: Gem\n'
        "setup:\n  move each gem to row\nplay:\n  take turns, once each:\n    must grab\n"
        "action grab:\n  choose gem in row\n  remove gem\nwinner:\n  highest count(row)\n"
    )
    write("id,name,worth\nA,\x1b[2Jevil,1\nB,[bold]plain[/],2\n", "gems.csv")
    for ran in (run("play", ".", typed="look evil\n1\n"), run("targets", ".")):
        assert ran.status == 0
        assert "\x1b" not in ran.out
        assert "[bold]plain[/]" in ran.out


def test_version_and_help(run):
    assert run("--version").out.startswith("rulespec ")
    for command in ("list", "new", "check", "graph", "play", "replay", "count", "targets"):
        assert f"    rulespec {command}" in run(command, "--help").out


def test_a_closed_pipe_is_no_error_message():
    reader, writer = os.pipe()
    os.close(reader)
    for call in (["list"], ["play", "pig", "--bots", "random"]):
        done = subprocess.run([*COMMAND, *call], stdout=writer, stderr=subprocess.PIPE)
        assert (done.returncode, done.stderr) == (141, b"")
    os.close(writer)


def test_streams_that_are_closed_from_the_start_do_no_harm():
    done = subprocess.run(
        ["sh", "-c", '"$@" --version <&- >&-', "sh", *COMMAND], stderr=subprocess.PIPE
    )
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_console_that_is_not_utf8_gets_a_plain_board(tmp_path, write):
    done = subprocess.run(
        [*COMMAND, "play", "cathood", "--seed", "1"],
        input=b"\xff\xfe\n",
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        capture_output=True,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"+--" in done.stdout
