"""All in a rulebook that needs the game to be played: an edition in, its nodes out.

Compiling for every player count is most of the time that a book takes, so the result is kept in
the user's cache folder. It is used again only if the sources, the theme and the program are the
same, and a cache that cannot be read or written only costs time.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import pickle
from pathlib import Path

import attrs
import platformdirs

import rulespec
import rulespec_compiler
from rulespec import files
from rulespec.book.document import Figure, Node
from rulespec.book.edition import Edition
from rulespec_compiler.diagnostics import UsageError

_MOST_KEPT = 64


@attrs.frozen
class Shown:
    by_players: tuple[tuple[str, ...], ...] = ()
    start: tuple[Figure, ...] = ()
    examples: tuple[Node, ...] = ()
    sample_round: tuple[Node, ...] = ()


def shown(edition: Edition) -> Shown:
    folder = platformdirs.user_cache_path("rulespec", appauthor=False) / "books"
    path = folder / f"{_fingerprint(edition)}.shown"
    with contextlib.suppress(OSError):
        kept = path.read_bytes()
        if hashlib.sha256(kept[32:]).digest() == kept[:32]:
            found: Shown = pickle.loads(kept[32:])
            return found
    warnings = len(edition.warnings)
    found = _play(edition)
    if len(edition.warnings) == warnings:
        data = pickle.dumps(found)
        with contextlib.suppress(OSError, UsageError):
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            files.write(path, hashlib.sha256(data).digest() + data)
            for old in sorted(folder.glob("*.shown"), key=os.path.getmtime)[:-_MOST_KEPT]:
                old.unlink()
    return found


def _play(edition: Edition) -> Shown:
    from rulespec.book.positions import Positions
    from rulespec.book.setup import by_player_count

    positions = Positions(edition)
    return Shown(
        tuple(by_player_count(edition, positions.removed)),
        tuple(positions.at_the_start()),
        tuple(positions.examples()),
        tuple(positions.sample_round()),
    )


def _fingerprint(edition: Edition) -> str:
    game, folders = edition.game, filter(None, [edition.theme.folder, edition.phrases])
    parts = [
        [(source.path, source.text) for source in game.sources],
        [game.players, sorted(map(repr, game.settings.items())), edition.width],
        [path.read_bytes() for folder in folders for path in sorted(folder.glob("*.toml"))],
        [_stamps(Path(package.__path__[0])) for package in (rulespec, rulespec_compiler)],
    ]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def _stamps(folder: Path) -> list[object]:
    return [
        _stamps(Path(entry)) if entry.is_dir() else (entry.name, entry.stat().st_mtime_ns)
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name)
        if entry.name != "__pycache__"
    ]
