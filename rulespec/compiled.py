"""Keeps compiled games in the user's cache, so that an unchanged one starts without compiling.

An entry is three pickles that share their objects: the looks at the disk which made the game, the
game, and its syntax tree. Playing needs no tree, so that part is read only when it is asked for.
"""

from __future__ import annotations

import contextlib
import hashlib
import io
import os
import pickle
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import attrs

import rulespec_compiler
from rulespec import catalog
from rulespec_compiler import cache
from rulespec_compiler.diagnostics import Source
from rulespec_compiler.disk import Look

if TYPE_CHECKING:
    from rulespec_compiler.core.program import Program
    from rulespec_compiler.variants import Assembled

_GAMES = cache.Shelf("games", 50_000_000)


class Origin(NamedTuple):
    """What a game needs to know of its syntax tree in order to be played and saved."""

    folder: Path
    variant_titles: tuple[str, ...]
    sources: tuple[Source, ...]


class Compiled(NamedTuple):
    """One that was recalled has a `digest`, which no other program shares."""

    program: Program
    origin: Origin
    assembled: Callable[[], Assembled]
    digest: bytes | None = None


def key_of(*request: object) -> str:
    """For the files, players and settings that were asked for."""
    compiler = cache.stamp(Path(rulespec_compiler.__file__).parent, Path(__file__))
    installed = compiler, rulespec_compiler.__file__, catalog.names()
    return cache.key_of(request, _working_folder(), installed, sys.version, attrs.__version__)


def keep(key: str, looks: Sequence[Look], game: Compiled) -> None:
    pickler = pickle.Pickler(data := io.BytesIO())
    with contextlib.suppress(RecursionError):
        for part in (list(dict.fromkeys(looks)), (game.program, game.origin), game.assembled()):
            pickler.dump(part)
        _GAMES.write(key, data.getvalue())


def recall(key: str) -> Compiled | None:
    """The game, if it is kept and every file that made it is as it was."""
    if not (data := _GAMES.read(key)):
        return None
    next_part = pickle.Unpickler(io.BytesIO(data)).load
    if not all(look.is_unchanged() for look in next_part()):
        return None
    program, origin = next_part()
    return Compiled(program, origin, next_part, hashlib.sha256(data).digest())


def _working_folder() -> str | None:
    try:
        return os.getcwd()
    except OSError:
        return None
