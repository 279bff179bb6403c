"""Times `rulespec book` as a whole process: after an edit to the game, and printed again.

Usage: python benchmarks/book_time.py [GAME.ENDING ...]
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rulespec import catalog

RUNS = 3
USUAL = ("cat-between-us.html", "cat-between-us.pdf", "cat-therapy.pdf", "cathood.pdf")


def seconds(game: Path, file: Path) -> float:
    call = [sys.executable, "-c", "from rulespec.cli import main; main()", "book"]
    start = time.perf_counter()
    subprocess.run([*call, game, "-o", file], check=True, capture_output=True)
    return time.perf_counter() - start


for name in sys.argv[1:] or (*USUAL, "cat-opoly.pdf"):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, name)
        game = shutil.copytree(catalog.FOLDER / file.stem, Path(folder, "game"))
        edited, again = [], []
        for run in range(RUNS):
            with (game / catalog.MAIN).open("a", encoding="utf-8") as rules:
                rules.write(f"# edit {run}\n")
            edited.append(seconds(game, file))
            again.append(seconds(game, file))
        print(f"{name}: {min(edited):.2f} s after an edit, {min(again):.2f} s again")
