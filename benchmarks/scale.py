"""Measures how time and memory grow with a game's size, from Cat-Opoly to ten times that.

    python benchmarks/scale.py [--times 10] [--only load] [--keep FOLDER]

The large game is so many copies of Cat-Opoly, with their mechanics, spreadsheets and examples. Each
copy has its own names, and a turn is played on every board. Each command starts with an empty cache
of games, and its figures include starting Python.
"""

import argparse
import csv
import os
import re
import shutil
import string
import tempfile
from pathlib import Path

from measuring import run, run_python

import rulespec
from rulespec import catalog
from rulespec_compiler import cache
from rulespec_compiler.model.world import variable_name
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax import parse_text
from rulespec_compiler.syntax.walk import walk
from rulespec_compiler.variants.mechanics import LIBRARY
from rulespec_compiler.variants.naming import name_of_line

ORIGINAL = catalog.FOLDER / "cat-opoly"
MECHANICS = ("auction", "circuit", "dice", "trading")
COMMANDS = {
    "load": ["-c", "import rulespec; rulespec.load('.', 3).start(1)"],
    "check": ["check", ".", "--players", "3"],
    "play": ["play", ".", "--players", "3", "--bots", "random", "--seed", "1"],
    "book": ["book", ".", "-o", "book.html"],
}
ROUNDS = 20
# A game has these once, and the last is an example of the whole of `play`.
ONCE = re.compile(
    r'^(?:game |play:|winner:|ending |aim |example "A round starts).*\n(?: .*\n)*', re.M
)


class Copy:
    """Cat-Opoly, with a letter added to every name that it declares."""

    def __init__(self, letter: str, text: str, names: set[str]) -> None:
        self.letter, self.text, self.names = letter, text, names

    def name(self, word: str) -> str:
        if word not in self.names:
            return word
        is_kind = word[0].isupper() and not word.isupper()
        return word + self.letter.upper() if is_kind else f"{word}_{self.letter}"

    def words(self, text: str) -> str:
        return re.sub(r"\w+", lambda word: self.name(word[0]), text)

    def rules(self) -> str:
        file = parse_text(self.text, "game.rules")
        rows = list(file.source.lines)
        spans = {node.span for node in walk(file) if isinstance(node, n.Name)}
        holes = (node.type for node in walk(file) if isinstance(node, n.Needs))
        spans -= {node.span for hole in holes for node in walk(hole)}  # `card` is a keyword there.
        for span in sorted(spans, key=lambda span: -span.column):
            row = rows[span.line - 1]
            rows[span.line - 1] = (
                row[: span.column - 1] + self.name(span.text) + row[span.end_column - 1 :]
            )
        text = re.sub(r"\{.*?\}", lambda hole: self.words(hole[0]), "\n".join(rows))
        text = re.sub(
            r'(?m)^((?:section|example|always|sometimes) ".*?)"', rf'\1 {self.letter}"', text
        )
        text = text.replace("\nsetup:", f"\nphase setup_{self.letter}:")
        return text.replace('.csv"', f'-{self.letter}.csv"')

    def write_sheet(self, sheet: Path, folder: Path) -> None:
        header, *rows = csv.reader(sheet.read_text("utf-8").splitlines())
        with (folder / f"{sheet.stem}-{self.letter}.csv").open("w", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(map(self.name, header))
            for row in rows:
                cells = zip(header, row, strict=True)
                writer.writerow(
                    f"{x} {self.letter}" if at == "name" else self.name(x) for at, x in cells
                )


def write_game(folder: Path, times: int) -> None:
    game = rulespec.load(ORIGINAL)
    files = [ORIGINAL / "game.rules", *(LIBRARY / f"{name}.rules" for name in MECHANICS)]
    text = ONCE.sub("", "\n".join(file.read_text("utf-8") for file in files))
    lines = (x for x in walk(parse_text(text, "game.rules")) if isinstance(x, n.Declaration))
    names = {name_of_line(line).split(".")[-1] for line in lines} - {"setup", ""}
    names |= {variable_name(name) for name in names}
    world = game.rules.world
    own = (kind for kind in world.kinds.values() if kind.name in names)
    names |= {world.things[id_].name for kind in own for id_ in kind.ids}
    copies = [Copy(letter, text, names) for letter in string.ascii_lowercase[:times]]
    whole = [
        'game "Many Cat-Opolies":\n  players 2 to 6\nsetup:',
        *(f"  do setup_{copy.letter}" for copy in copies),
        f"play:\n  repeat round, at most {ROUNDS} times:",
        "    take turns from starter_a, once each:",
        *(f"      do turn_{copy.letter}" for copy in copies),
        "ending last_cat_standing: count(everyone) is 1\nwinner:",
        *(f"  prefer richest_{copy.letter}" for copy in copies),
        *(copy.rules() for copy in copies),
    ]
    (folder / "game.rules").write_text("\n".join(whole), "utf-8")
    for copy in copies:
        for sheet in game.rules.sheets:
            copy.write_sheet(Path(sheet.path), folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--times", type=int, default=10, choices=range(2, 27), metavar="N")
    parser.add_argument("--only", action="append", choices=COMMANDS)
    parser.add_argument("--keep", type=Path, help="Only write the large game, into this folder.")
    arguments = parser.parse_args()
    if arguments.keep:
        arguments.keep.mkdir(parents=True, exist_ok=True)
        return write_game(arguments.keep, arguments.times)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        folders = {times: Path(scratch, str(times)) for times in (1, arguments.times)}
        for times, folder in folders.items():
            folder.mkdir()
            write_game(folder, times)
            print(
                f"{times}x: {len((folder / 'game.rules').read_text('utf-8').splitlines()):,} lines"
            )
        run(["play", "pig", "--bots", "random"], folders[1])  # Builds the parser's tables.
        for name in arguments.only or COMMANDS:
            runs = []
            for folder in folders.values():
                shutil.rmtree(cache.home() / "games", ignore_errors=True)
                runs.append((run_python if name == "load" else run)(COMMANDS[name], folder))
                assert runs[-1].status == 0, runs[-1].output[-2000:]
            shown = (f"{ran.seconds:6.1f} s {ran.megabytes:5} MB" for ran in runs)
            print(f"{name:6}", *shown, f"{runs[1].seconds / runs[0].seconds:5.1f}x", flush=True)


if __name__ == "__main__":
    main()
