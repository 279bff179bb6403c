"""All in a rulebook that needs the game to be played: an edition in, its nodes out.

Compiling for every player count is most of the time that a book takes, so the result is kept in
the user's cache folder. It is used again only if the sources, the theme and the program are the
same, and a cache that cannot be read or written only costs time.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import pickle
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import attrs
import platformdirs

import rulespec
import rulespec_compiler
from rulespec import files
from rulespec.book import setup, sharing
from rulespec.book.document import Figure, Node
from rulespec.book.edition import Edition, Occasion
from rulespec_compiler.diagnostics import Diagnostic, UsageError

if TYPE_CHECKING:
    from rulespec.book.positions import Played

_MOST_KEPT = 64
_WORK_OF_A_SAMPLE = 5
"""In examples."""


@attrs.frozen
class Shown:
    by_players: tuple[tuple[str, ...], ...] = ()
    start: tuple[Figure, ...] = ()
    examples: tuple[Node, ...] = ()
    sample_round: tuple[Node, ...] = ()


@contextlib.contextmanager
def shown(edition: Edition) -> Iterator[Callable[[], Shown]]:
    """Play begins at once if a second core is free. Calling what is yielded waits for it."""
    folder = platformdirs.user_cache_path("rulespec", appauthor=False) / "books"
    path = folder / f"{_fingerprint(edition)}.shown"
    if kept := _kept(path):
        yield lambda: kept
        return
    from rulespec.book import positions

    with sharing.shared(functools.partial(positions.play, edition), _occasions(edition)) as played:
        yield lambda: _gathered(edition, played(), path)


def _occasions(edition: Edition) -> list[Occasion]:
    """Each way that the game must be compiled, those with the most to show first."""
    game = edition.game
    work = Counter(Occasion.of(example) for example in edition.rules.examples)
    work[Occasion(game.players)] += _WORK_OF_A_SAMPLE
    work.update(dict.fromkeys(map(Occasion, game.player_counts), 0))
    return [occasion for occasion, _ in work.most_common()]


def _gathered(edition: Edition, played: list[Played], path: Path) -> Shown:
    examples = [one for _, one in sorted(pair for each in played for pair in each.examples.items())]
    failures = [one for one in examples if isinstance(one, Diagnostic)]
    found = Shown(
        tuple(setup.rows({one.players: one.column for one in played if one.column is not None})),
        tuple(figure for one in played for figure in one.start),
        tuple(one for one in examples if not isinstance(one, Diagnostic)),
        tuple(node for one in played for node in one.sample_round),
    )
    edition.warnings += failures
    if not failures:
        _keep(path, found)
    return found


def _kept(path: Path) -> Shown | None:
    with contextlib.suppress(OSError):
        kept = path.read_bytes()
        if hashlib.sha256(kept[32:]).digest() == kept[:32]:
            found: Shown = pickle.loads(kept[32:])
            return found
    return None


def _keep(path: Path, found: Shown) -> None:
    data = pickle.dumps(found)
    with contextlib.suppress(OSError, UsageError):
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        files.write(path, hashlib.sha256(data).digest() + data)
        for old in sorted(path.parent.glob("*.shown"), key=os.path.getmtime)[:-_MOST_KEPT]:
            old.unlink()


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
