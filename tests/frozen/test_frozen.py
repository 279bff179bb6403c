"""Every release that was frozen here still opens, with the same results and the same interface.

A failure means that a change would break people's games or scripts. Mend the change, and never
the frozen files. docs/compatibility.md has the promise.
"""

import importlib.util
import itertools
import json
import shutil
from pathlib import Path

import pytest

from frozen import freeze, interface
from frozen.calling import call

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/results.jsonl"))


def results():
    """A case for each rules file, whose `check` comes first. Only some replays are quick."""
    for release in RELEASES:
        lines = map(json.loads, (release / "results.jsonl").read_text("utf-8").splitlines())
        games = []
        for line in lines:
            games += [[]] * line["call"].startswith("check ")
            games[-1].append(line)
        for own in games:
            file = own[0]["call"].split()[1]
            name = f"{release.name}/{file}"
            yield pytest.param(release, own, id=name, marks=pytest.mark.slow)
            if file.endswith("/game.rules") or file.startswith("library/"):
                replays = [line for line in own if line["call"].startswith("replay ")]
                yield pytest.param(release, replays, id=f"{name}-replay")


@pytest.mark.parametrize(("release", "lines"), list(results()))
def test_the_same_results(release, lines, monkeypatch):
    monkeypatch.chdir(release)
    for line in lines:
        answer = call(line["call"])
        assert answer["status"] == 0, answer
        assert {name: answer[name] for name in line["gives"]} == line["gives"], line["call"]


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["interpreter", "native"])
@pytest.mark.parametrize(
    "record",
    sorted(itertools.chain(*(release.glob("records/*.json") for release in RELEASES))),
    ids=lambda record: f"{record.parents[1].name}/{record.stem}",
)
def test_a_seed_gives_the_same_steps(record, engine, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    old = json.loads(record.read_bytes())
    shutil.copytree(record.parents[1], "release")
    game = f"release/records/{old['game']}"
    call(f"play {game} --bots random --seed {old['seed']} --engine {engine} --record new.json")
    assert json.loads(Path("new.json").read_bytes())["steps"] == old["steps"]


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_nothing_has_left_the_interface(release, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(release, tmp_path / "release"))
    frozen = (release / "interface.txt").read_text("utf-8").splitlines()
    if all(map(importlib.util.find_spec, ("pyspiel", "pettingzoo"))):
        now = interface.describe(interface.MODULES | interface.ADAPTERS)
    else:
        now = interface.describe(interface.MODULES)
        frozen = [line for line in frozen if "rulespec.adapters." not in line]
    assert sorted(set(frozen) - set(now)) == []


def test_a_frozen_release_is_not_overwritten():
    before = (RELEASES[0] / "results.jsonl").stat().st_mtime_ns
    with pytest.raises(SystemExit, match="frozen already"):
        freeze.freeze(RELEASES[0])
    assert (RELEASES[0] / "results.jsonl").stat().st_mtime_ns == before
