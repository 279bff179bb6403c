"""Finds games: a path or a bundled name in, a `.rules` file out.

A file of the user's own wins over a bundled game of the same name.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from rulespec_compiler.diagnostics import UsageError, suggest

MAIN = "game.rules"

_PACKAGE = Path(__file__).resolve().parent
FOLDER = _PACKAGE / "games" if (_PACKAGE / "games").is_dir() else _PACKAGE.parent / "games"
"""The games lie inside the package in a wheel, and beside it in a checkout."""


def games() -> dict[str, list[str]]:
    """The name of each bundled game, with the names of its variants."""
    folders = sorted(main.parent for main in FOLDER.glob(f"*/{MAIN}"))
    return {folder.name: rules_in(folder) for folder in folders}


def names() -> list[str]:
    """Every bundled name: each game, and after it its variants as `game/variant`."""
    return [
        name
        for game, variants in games().items()
        for name in (game, *(f"{game}/{variant}" for variant in variants))
    ]


def bundled(name: str) -> Path | None:
    if name not in names():
        return None
    return FOLDER / (f"{name}.rules" if "/" in name else f"{name}/{MAIN}")


def name_of(file: Path) -> str | None:
    """The name of a file that is bundled."""
    file = file.resolve()
    if file.parent.parent != FOLDER:
        return None
    return file.parent.name if file.name == MAIN else f"{file.parent.name}/{file.stem}"


def find_game(game: str | os.PathLike[str]) -> Path:
    given = os.fspath(game)
    if found := _file(given) or bundled(given):
        return found
    if os.path.isdir(given):
        raise UsageError(f"The folder `{given}` has no {MAIN}. Name the game's file instead.")
    folder = os.path.dirname(given)
    beside = [os.path.join(folder, f"{name}.rules") for name in rules_in(Path(folder))]
    otherwise = "Give a .rules file, its folder, or a name from `rulespec list`."
    fix = suggest(given, [*names(), *beside], otherwise)
    raise UsageError(f"There is no game `{given}`. {fix}")


def find_variant(variant: str | os.PathLike[str], folders: Iterable[Path]) -> Path:
    """`folders` are those of the game, and are read only as far as is needed."""
    given = os.fspath(variant)
    if os.path.isfile(given):
        return Path(given)
    known: list[str] = []
    for folder in folders:
        if given and (found := _file(os.path.join(folder, given))):
            return found
        known += rules_in(folder)
    if found := _file(given) or bundled(given):
        return found
    listed = ", ".join(dict.fromkeys(known))
    otherwise = f"Beside the game there are: {listed}." if known else "Give the path of its file."
    raise UsageError(f"There is no variant `{given}`. {suggest(given, known, otherwise)}")


def _file(given: str) -> Path | None:
    tries = (given, os.path.join(given, MAIN), f"{given}.rules") if given else ()
    return next((Path(path) for path in tries if os.path.isfile(path)), None)


def rules_in(folder: Path) -> list[str]:
    """The names of the rules files other than the main one."""
    files = folder.glob("*.rules") if os.path.isdir(folder) else ()
    return sorted(file.stem for file in files if file.name != MAIN)
