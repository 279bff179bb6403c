"""A file that asks for far more than any real game is refused, at a line and with a fix."""

import json

import pytest

from limits.absurd import ASK, CASES, FOR_EVER, OPENING, chain, pairs
from rulespec import cli, load
from rulespec.engine import PlayFault


def findings(capsys, *arguments):
    assert cli.run([*map(str, arguments), "--json"]) == 1
    return json.loads(capsys.readouterr().out)["findings"]


def cases(in_play):
    marks = {True: [pytest.mark.slow], False: []}
    chosen = ((name, case) for name, case in CASES.items() if case.in_play or not in_play)
    return [pytest.param(case, id=name, marks=marks[case.slow or in_play]) for name, case in chosen]


@pytest.mark.parametrize("case", cases(in_play=False))
def test_play_refuses(case, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    file = case.write(tmp_path)
    found, *_ = findings(capsys, "replay" if file.suffix == ".json" else "play", file)
    assert found["code"] == case.code
    assert found["fix"] and len(found["message"]) < 300


@pytest.mark.parametrize("engine", ["interpreter", "native"])
@pytest.mark.parametrize("case", cases(in_play=True))
def test_check_finds_it_on_either_engine(case, engine, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    found = findings(capsys, "check", case.write(tmp_path), "--engine", engine)
    (error,) = (one for one in found if one["severity"] == "error")
    assert (error["code"], error["line"] > 0) == (case.code, True)
    assert [one["code"] for one in findings(capsys, "replay", error["record"])] == [case.code]


def deep_cases(levels):
    cases = "".join(f"  case c{at}, if n is {at + 1}: 0\n" for at in range(190))
    step = f"define d{{this}}:\n{cases}  otherwise: d{{last}} + 1\n"
    return chain("define d0 = n\n", step, levels) + f"{ASK}set n to d{levels}"


@pytest.mark.slow
def test_depths_that_multiply_can_still_be_played(tmp_path):
    assert start(deep_cases(10), tmp_path, "interpreter").scores == [10, 10]


def start(text, tmp_path, engine):
    (tmp_path / "game.rules").write_text(OPENING + text + "\n")
    return load(tmp_path, engine=engine).start(1)


@pytest.mark.parametrize("engine", ["interpreter", "native"])
def test_an_endless_loop_of_heavy_passes_is_cut_short(engine, tmp_path):
    with pytest.raises(PlayFault) as raised:
        start(f"{FOR_EVER}set n to {pairs(900)}", tmp_path, engine)
    (found,) = raised.value.diagnostics
    assert (found.code, found.span.line) == ("too-much-work", 8)


@pytest.mark.parametrize("engine", ["interpreter", "native"])
def test_only_the_work_that_is_done_counts(engine, tmp_path):
    """The types allow 10**12 passes, and there are 100."""
    loops = " ".join(f"for each {name} in (1 to size)" for name in "ab")
    text = f"track size: 0 to 999_999 = 10\n{ASK}set n to sum(a * b {loops})"
    assert start(text, tmp_path, engine).scores == [55 * 55] * 2
