"""Every command, in a real process, in folders and consoles that are not a programmer's."""

import contextlib
import json
import os
import pty
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from install.jobs import CALLS, GAME, TITLE, serving, write_game
from rulespec import cli

COMMAND = [sys.executable, "-m", "rulespec"]
COLOUR = re.compile(rb"\x1b\[(?:\d+;)*(?:[349]\d|10\d)[\d;]*m")
CONSOLES = {
    "ascii": {"LC_ALL": "C", "LANG": "C", "PYTHONIOENCODING": "ascii"},
    "cp1252": {"PYTHONIOENCODING": "cp1252"},
}


@pytest.fixture
def folder(tmp_path):
    """With a game and a record in it."""
    folder = tmp_path / "Mes créations"
    folder.mkdir()

    def call(*words):
        assert cli.run(words) == 0

    with contextlib.chdir(folder):
        write_game(call, folder)
        call("play", GAME, "--bots", "random", "--record", "partie é.json")
    return folder


def homeless(folder):
    """Nothing can be made below a file, even by an administrator."""
    (folder.parent / "file").touch()
    kept = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    return kept | {"HOME": str(folder.parent / "file" / "home")}


def in_a_terminal(words, folder, **more):
    ours, theirs = pty.openpty()
    kept = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    how = {"cwd": folder, "env": kept | {"TERM": "xterm-256color"} | more}
    said = b""
    with subprocess.Popen([*COMMAND, *words], stdout=theirs, stderr=theirs, **how) as process:
        os.close(theirs)
        with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
            while more_bytes := terminal.read(4096):
                said += more_bytes
    assert process.returncode == 0, said
    return said


def test_no_command_is_left_out():
    assert {*CALLS, "serve", "lsp"} == set(cli.COMMANDS)


@pytest.mark.slow
@pytest.mark.parametrize("console", CONSOLES)
def test_accents_on_a_console_that_is_not_utf8(folder, console):
    """The home folder cannot be written either, so one of the two runs has no cache at all."""
    environment = (homeless(folder) if console == "ascii" else os.environ) | CONSOLES[console]
    for name, words in CALLS.items():
        call = [*COMMAND, name, *words]
        done = subprocess.run(call, cwd=folder, env=environment, capture_output=True)
        errors = re.sub(rb"(?s)warning\[missing-letter\].*?\n\n", b"", done.stderr)
        assert (name, done.returncode, errors) == (name, 0, b"")
        assert done.stdout.decode(console)
    assert TITLE in (folder / "bilan é.html").read_text("utf-8")
    assert (folder / "règles du jeu.pdf").read_bytes().startswith(b"%PDF")
    assert json.loads((folder / "partie é.json").read_bytes())["game"] == f"{GAME} 2/game.rules"
    with serving(COMMAND, cwd=folder, env=environment) as get:
        assert TITLE in json.loads(get("api/rules.read", {}))["book"]
        assert get("api/print.pdf", {"part": "aid", "paper": "A4"}).startswith(b"%PDF")


@pytest.mark.slow
def test_the_language_server_speaks_utf8_on_any_console(folder):
    file = folder / GAME / "game.rules"
    text = file.read_text("utf-8").replace("shuffle deck", "shuffle étang")
    document = {"uri": file.as_uri(), "languageId": "rulespec", "version": 1, "text": text}
    how = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = homeless(folder) | CONSOLES["cp1252"]
    with subprocess.Popen([*COMMAND, "lsp"], env=environment, **how) as server:
        for message in (
            {"id": 1, "method": "initialize", "params": {"capabilities": {}, "processId": None}},
            {"method": "textDocument/didOpen", "params": {"textDocument": document}},
        ):
            body = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            server.stdin.flush()
            length, *_ = iter(server.stdout.readline, b"\r\n")
            answer = json.loads(server.stdout.read(int(length.split()[1])))
    assert "`étang`" in answer["params"]["diagnostics"][0]["message"]


@pytest.mark.slow
def test_no_color(folder):
    assert COLOUR.search(in_a_terminal(["play", "hearts", "--bots", "random"], folder))
    for name, words in [*CALLS.items(), ("play", ["hearts", "--bots", "random"])]:
        assert not COLOUR.search(in_a_terminal([name, *words], folder, NO_COLOR="1")), name


@pytest.mark.slow
@pytest.mark.parametrize("errors_too", [False, True])
def test_a_pipe_that_is_closed_early(folder, errors_too):
    others = [("serve", [GAME, "--no-browser"]), ("--help", []), ("--version", [])]
    others += [("check", ["nothing"])] * errors_too
    reader, writer = os.pipe()
    os.close(reader)
    for name, words in [*CALLS.items(), *others]:
        errors = writer if errors_too else subprocess.PIPE
        done = subprocess.run([*COMMAND, name, *words], cwd=folder, stdout=writer, stderr=errors)
        assert (name, done.returncode) == (name, 141)
        assert b"Error" not in (done.stderr or b"")
    os.close(writer)


def test_signs_that_a_console_lacks_are_written_plainly(folder):
    done = subprocess.run(
        [*COMMAND, "replay", "partie é.json"],
        cwd=folder,
        env=homeless(folder) | {"PYTHONIOENCODING": "ascii"},
        capture_output=True,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout.startswith(b"Marche aux poissons - ? >= 2. Seed ")


def test_help_loads_nothing_heavy():
    call = [sys.executable, "-X", "importtime", "-m", "rulespec", "--help"]
    done = subprocess.run(call, capture_output=True, text=True)
    loaded = {
        line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()
    }
    assert "typer" in loaded
    assert not loaded & {"rulespec_compiler", "attrs", "jinja2", "networkx", "numpy", "rich"}
    assert "..." not in done.stdout.partition("Commands:")[2]


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_completion_in_bash(folder):
    (folder / "cat-nap").mkdir()
    script = """
        eval "$(rulespec --show-completion)"
        offers() {
            COMP_WORDS=(rulespec "$@") COMP_CWORD=$#
            $(complete -p rulespec | sed 's/.*-F //; s/ .*//') rulespec
            echo "${COMPREPLY[*]}"
        }
        offers pla; offers check cat-; offers play cat-opoly --with sh; offers explain empty-p
    """
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-c", script], cwd=folder, env=os.environ | path, stdout=subprocess.PIPE, text=True
    )
    commands, games, variants, codes = map(str.split, done.stdout.splitlines())
    assert commands == ["play", "playtest"]
    assert {"cat-opoly", "cat-opoly/short", "cat-nap"} <= set(games)
    assert (variants, codes) == (["short"], ["empty-pile"])
