"""When code is compiled, when it comes from the cache, and what happens without llvmlite."""

import json
import subprocess
import sys

import pytest

import rulespec
from native.lockstep import compare_playouts, from_text
from rulespec import native
from rulespec.native import assembler, compiled, fingerprint, playouts
from rulespec_compiler import cache

GAME = """\
game "Cached":
  players 2
track die: 1 to 6 = 1
play:
  take turns, until die is 6:
    must throw
action throw:
  roll die
winner:
  require always_wins: die > 0
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    from_text(GAME)  # The parser comes from the usual cache.
    monkeypatch.setattr(cache, "home", lambda: tmp_path)
    return tmp_path / "native"


@pytest.fixture
def compilations(folder, monkeypatch):
    made, assemble = [], assembler.assemble
    monkeypatch.setattr(assembler, "assemble", lambda *given: made.append(1) or assemble(*given))
    return made


def lengths(text=GAME):
    return list(next(playouts.batches(native.native_of(from_text(text)), range(9))).decisions)


def test_only_a_change_to_play_compiles_again(compilations):
    first = lengths()
    assert lengths() == first
    assert lengths("# Reworded\n" + GAME.replace("throw", "toss")) == first
    assert len(compilations) == 1
    assert lengths(GAME.replace("die is 6", "die is 5")) != first
    assert len(compilations) == 2


@pytest.mark.parametrize(
    "tear",
    [lambda data: b"", lambda data: data[:-9], lambda data: data[:99] + bytes(len(data) - 99)],
)
def test_a_torn_file_is_made_again(tear, folder, compilations):
    first = lengths()
    (path,) = folder.iterdir()
    whole = path.read_bytes()
    path.write_bytes(tear(whole))
    assert lengths() == first and len(compilations) == 2
    assert path.read_bytes() == whole


def test_a_file_under_another_key_is_not_used(folder):
    shelf = cache.Shelf("native", 2500)
    shelf.write("one", b"code")
    (folder / "one").rename(folder / "other")
    assert shelf.read("other") is None


def test_an_upgrade_or_another_processor_compiles_again(compilations, monkeypatch):
    first, (triple, _, _, version) = lengths(), assembler.host()
    monkeypatch.setattr(fingerprint, "of_compiler", lambda: b"a later release")
    assert lengths() == first and len(compilations) == 2
    monkeypatch.setattr(assembler, "host", lambda: (triple, "", "", version))
    assert lengths() == first and len(compilations) == 3


def test_a_plain_processor_plays_the_same_games(folder, monkeypatch):
    triple, _, _, version = assembler.host()
    monkeypatch.setattr(assembler, "host", lambda: (triple, "", "", version))
    compare_playouts(rulespec.load("hearts", engine="native").engine, range(3))


def test_a_cache_that_cannot_be_written_is_done_without(folder):
    folder.write_text("A file is in the way.")
    assert lengths() == lengths()


def test_the_least_used_files_make_room(folder):
    for key in "abcd":
        cache.Shelf("native", 2500).write(key, bytes(1000))
    assert len(list(folder.iterdir())) == 2


def test_code_is_optimised_only_when_that_repays(folder):
    own, build = native.native_of(from_text(GAME)), playouts.build_for()
    assert not own.code_for(build, 0.01, 0.05).optimised
    assert own.code_for(build, 0.01, 60).optimised
    assert native.native_of(from_text(GAME)).code(build).optimised


def test_optimising_does_without_a_second_process(folder, monkeypatch):
    monkeypatch.setattr(compiled.sys, "executable", str(folder / "no-python"))
    assert native.native_of(from_text(GAME)).code(playouts.build_for(), True).optimised


def count_apart(prelude):
    call = "sys.argv[1:] = 'count tic-tac-toe --depth 3 --json'.split()"
    script = f"import sys; {prelude}; {call}; from rulespec.cli import main; main()"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", script], **pipes)


def test_two_processes_fill_one_cache_at_once(tmp_path):
    prelude = (
        "import pathlib; from rulespec_compiler import cache; "
        f"cache.home = lambda: pathlib.Path({str(tmp_path)!r})"
    )
    for process in [count_apart(prelude), count_apart(prelude)]:
        counted = json.loads(process.communicate()[0])
        assert counted["sequences"] == [9, 72, 504] and counted["engine"] == "native"
    assert [path.suffix for path in (tmp_path / "native").iterdir()] == [""]


def test_without_llvmlite_the_interpreter_runs_and_says_so_once():
    prelude = (
        "sys.modules['llvmlite'] = None; import rulespec; "
        "rulespec.load('pig', engine='native').start()"
    )
    out, notes = count_apart(prelude).communicate()
    assert (
        json.loads(out)["sequences"] == [9, 72, 504] and json.loads(out)["engine"] == "interpreter"
    )
    assert notes.count("llvmlite") == 1 and "Traceback" not in notes
