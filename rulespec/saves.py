"""Saved games: a game and its steps go to a record file, and the file gives the game back.

A record names a bundled game by its name and any other by its path from the record's folder, so
the two can be moved or sent together.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from rulespec import catalog, files
from rulespec.engine import records
from rulespec.engine.history import RecordStep
from rulespec.engine.records import Record
from rulespec.game import Game, load
from rulespec_compiler.diagnostics import UsageError


def fingerprint(game: Game) -> str:
    return records.hash_sources(source.text for source in game.sources)


def save(game: Game, seed: int, steps: Sequence[RecordStep], path: Path) -> None:
    folder = Path(os.path.realpath(path)).parent
    main, *variants = (_name(file, folder) for file in (game.base.path, *game.base.variants))
    record = Record(main, variants, game.settings, game.players, seed, fingerprint(game), steps)
    files.write(path, records.dumps(record), game.sources)


def _name(file: Path, folder: Path) -> str:
    try:
        return catalog.name_of(file) or Path(os.path.relpath(file.resolve(), folder)).as_posix()
    except ValueError:
        # On Windows no path leads from one drive to another.
        return str(file.resolve())


def named(name: str, record: Path) -> str | Path:
    """The file that a name in a record stands for, or the name itself if there is none."""
    folder = Path(os.path.realpath(record)).parent
    beside = os.path.normpath(folder / name) if "\0" not in name else ""
    if not os.path.isfile(beside):
        return catalog.bundled(name) or name
    return os.path.relpath(beside) if Path(beside).is_relative_to(Path.cwd()) else beside


def reopen(path: Path, game: str | None = None, engine: str | None = None) -> tuple[Game, Record]:
    """`game` stands in for the game that the record names."""
    record, folder = records.read(path), Path(os.path.realpath(path)).parent

    try:
        file = catalog.find_game(game or named(record.game, path))
    except UsageError:
        if game:
            raise
        message = f"The record is of `{record.game}`, which cannot be found from {folder}."
        raise UsageError(f"{message} Give the game as well.") from None
    variants = [named(name, path) for name in record.variants]
    return load(file, record.players, variants, record.settings, engine), record
