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
from rulespec_compiler import disk
from rulespec_compiler.diagnostics import Source, Span, UsageError, shortened


def fingerprint(game: Game) -> str:
    return records.hash_sources(source.text for source in game.sources)


def save(game: Game, seed: int, steps: Sequence[RecordStep], path: Path) -> None:
    folder = disk.real(path).parent
    main, *variants = (_name(file, folder) for file in (game.base.path, *game.base.variants))
    record = Record(main, variants, game.settings, game.players, seed, fingerprint(game), steps)
    files.write(path, records.dumps(record), game.sources)


def _name(file: Path, folder: Path) -> str:
    try:
        return catalog.name_of(file) or Path(os.path.relpath(file.resolve(), folder)).as_posix()
    except ValueError:
        # On Windows no path leads from one drive to another.
        return str(file.resolve())


def reopen(path: Path, game: str | None = None, engine: str | None = None) -> tuple[Game, Record]:
    """`game` stands in for the game that the record names."""
    record = records.read(path)
    main, *variants = files_of(record, path, game)
    return load(main, record.players, variants, record.settings, engine), record


def files_of(record: Record, path: Path, game: str | None = None) -> list[Path]:
    """The game's file and then each variant's, for a record that was read from the path."""
    main = catalog.find_game(game) if game else _named(record.game, path)
    if main is None:
        folder, name = disk.real(path).parent, shortened(record.game, 200)
        message = f"The record is of `{name}`, which cannot be found from {folder}."
        raise UsageError(f"{message} Give the game as well.")
    return [main, *(_variant(name, path, main) for name in dict.fromkeys(record.variants))]


def _variant(name: str, record: Path, game: Path) -> Path:
    if found := _named(name, record) or _named(name, game):
        return found
    message = f"The record is of the variant `{shortened(name, 200)}`, which cannot be found."
    raise UsageError(f"{message} Put it beside the record or the game.")


def _named(name: str, holder: Path) -> Path | None:
    """The rules that a name stands for, from a file's folder. It may come from a stranger."""
    holder = disk.real(holder)
    written = disk.beside(holder, name)
    tries = (written, written / catalog.MAIN, f"{written}.rules") if written and name else ()
    found = next((Path(os.path.normpath(one)) for one in tries if os.path.isfile(one)), None)
    if found is None:
        return catalog.bundled(name)
    if not disk.is_inside(found, holder.parent):
        from rulespec_compiler.syntax import parse_file
        from rulespec_compiler.variants import locating

        if not locating.may_be_rules(found, holder.parent):
            return None
        at = Span(Source(str(holder), ""), 0, 0, 0, 0)
        locating.require_game(parse_file(found), holder.parent, at)
    return Path(os.path.relpath(found)) if found.is_relative_to(Path.cwd()) else found
