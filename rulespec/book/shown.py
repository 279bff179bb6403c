"""All in a rulebook that needs the game to be played: an edition in, its nodes out.

Compiling for every player count is most of the time that a book takes, so the result is kept in
the user's cache folder. It is used again only if the sources, the theme and the program are the
same, and a cache that cannot be read or written only costs time.
"""

from __future__ import annotations

import contextlib
import functools
import pickle
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

import rulespec
import rulespec_compiler
from rulespec import own_files
from rulespec.book import setup, sharing
from rulespec.book.document import Figure, Node
from rulespec.book.edition import Edition
from rulespec.english import phrasebook
from rulespec_compiler import cache
from rulespec_compiler.diagnostics import Diagnostic
from rulespec_compiler.model.rules import Occasion

if TYPE_CHECKING:
    from rulespec.book.positions import Played

_SHELF = cache.Shelf("books", 32 << 20)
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
    key = _key(edition)
    if kept := _SHELF.read(key):
        yield lambda: pickle.loads(kept)
        return
    from rulespec.book import positions
    from rulespec.checks import occasions

    groups = occasions.grouped(_occasions(edition))
    with sharing.shared(functools.partial(positions.play, edition), groups) as played:
        yield lambda: _gathered(edition, [one for some in played() for one in some], key)


def _occasions(edition: Edition) -> list[Occasion]:
    """Each way that the game must be compiled, those with the most to show first."""
    game = edition.game
    work = Counter(Occasion.of(example) for example in edition.rules.examples)
    work[Occasion(game.players)] += _WORK_OF_A_SAMPLE
    work.update(dict.fromkeys(map(Occasion, game.player_counts), 0))
    return [occasion for occasion, _ in work.most_common()]


def _gathered(edition: Edition, played: list[Played], key: str) -> Shown:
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
        _SHELF.write(key, pickle.dumps(found))
    return found


def _key(edition: Edition) -> str:
    game = edition.game
    sources = [*game.sources, *edition.theme.sources.values()]
    sources += filter(None, [own_files.read(edition.phrases, phrasebook.FILE, "bad-phrase")])
    return cache.key_of(
        [(source.path, source.text) for source in sources],
        [game.players, sorted(map(repr, game.settings.items())), edition.width],
        cache.stamp(*(Path(package.__path__[0]) for package in (rulespec, rulespec_compiler))),
    )
