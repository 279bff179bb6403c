"""Freezes this release, in a new folder beside this file: python tests/frozen/freeze.py

The folder gets copies of the games, a record of each, what the commands say of them in
`results.jsonl`, and `interface.txt`. It is named for the version, and is never changed again.
"""

import contextlib
import csv
import json
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path

import openpyxl

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
sys.path.insert(0, str(HERE.parent))

import rulespec  # noqa: E402
from frozen import interface  # noqa: E402
from frozen.calling import call  # noqa: E402

RESULT = ("winners", "scores", "moves", "is_over", "ending")
KEPT = {
    "check": ("examples",),
    "play": RESULT,
    "replay": RESULT,
    "count": ("sequences", "finished"),
    "playtest": ("games", "wins", "wins_by_turn_order", "draws", "endings", "unfinished"),
}
SEEDS = range(1, 4)
MOST_SEQUENCES, DEEPEST = 300, 9
SAMPLER = """
always "The deck lasts": count(deck) > 18
track mood: 0 to 3 = 0
accept unused-name "mood", because "It is for later."
aim "No seat is favoured": seat_advantage < 50%
"""


def freeze(folder):
    if folder.exists():
        sys.exit(f"{folder} is frozen already. Raise the version in pyproject.toml first.")
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        with contextlib.chdir(draft):
            files = _copy_games()
            with contextlib.chdir(shutil.copytree(draft, Path(scratch, "used"))):
                described = interface.describe(interface.MODULES | interface.ADAPTERS)
            _write(Path("interface.txt"), described)
            results = [json.dumps(one) for file in files for one in _results(file)]
            _write(Path("results.jsonl"), results)
        shutil.move(draft, folder)


def _write(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")


def _copy_games():
    """Gives every file that can be played."""
    shutil.copytree(ROOT / "games", "games")
    shutil.copytree(
        ROOT / "tests" / "library", "library", ignore=shutil.ignore_patterns("*.py*", "__*")
    )
    _as_workbook(Path("games/cat-between-us"), Path("workbook"))
    call("new starter")
    call("new starter-variant --from starter")
    files = sorted(Path().rglob("*.rules"))
    starter = Path("starter/game.rules").read_text("utf-8")
    Path("sampler").mkdir()
    Path("sampler/game.rules").write_text(starter + SAMPLER, "utf-8")
    Path("mistaken.rules").write_text(starter.replace("shuffle deck", "shuffle dekc"), "utf-8")
    return files


def _as_workbook(game, folder):
    """The same game, with its spreadsheets as the sheets of one workbook."""
    book, text = openpyxl.Workbook(), (game / "game.rules").read_text("utf-8")
    for file in sorted(game.glob("*.csv")):
        sheet = book.create_sheet(file.stem)
        for row in csv.reader(file.read_text("utf-8").splitlines()):
            sheet.append([int(x) if x.removeprefix("-").isdecimal() else x or None for x in row])
        text = text.replace(f'"{file.name}"', f'"cards.xlsx#{file.stem}"')
    folder.mkdir()
    book.save(folder / "cards.xlsx")
    (folder / "game.rules").write_text(text, "utf-8")


def _results(file):
    name, game = file.as_posix(), rulespec.load(file)
    print(name, flush=True)
    outside = [one.path for one in game.sources if Path(one.path).is_relative_to(ROOT / "games")]
    assert not outside, f"{name} reads a game that is not frozen: {outside}"
    fewest, most = game.player_counts[0], game.player_counts[-1]
    yield _result(f"check {name} --players {fewest} --games 0")
    played = [_result(f"play {name} --bots random --seed {seed}") for seed in SEEDS]
    yield from played
    if most > fewest:
        yield _result(f"play {name} --bots random --seed 1 --players {most}")
    record = f"records/{file.with_suffix('').as_posix().replace('/', '--')}.json"
    shortest = min(played, key=lambda one: one["gives"]["moves"])
    call(f"{shortest['call']} --record {record}")
    yield _result(f"replay {record}")
    yield _result(f"count {name} --depth {_depth(name)} --engine interpreter")
    if file.name == "game.rules":
        yield _result(f"playtest {name} --games 200 --detailed-games 0 --workers 1")


def _depth(name):
    """As deep as is quick."""
    for depth in range(1, DEEPEST):
        counted = call(f"count {name} --depth {depth} --engine interpreter")
        if counted["sequences"][-1] > MOST_SEQUENCES:
            return depth
    return DEEPEST


def _result(line):
    answer = call(line)
    assert answer["status"] == 0, (line, answer)
    return {"call": line, "gives": {name: answer[name] for name in KEPT[line.split()[0]]}}


if __name__ == "__main__":
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    freeze(HERE / project["version"])
