"""The compiler's only way to a game's files, so that all which a result depends on can be noted.

Inside `watching`, each look at the disk joins a list. A result is still good for as long as every
look in its list would see the same again.
"""

from __future__ import annotations

import contextlib
import contextvars
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_looks: contextvars.ContextVar[list[Look]] = contextvars.ContextVar("looks")


class Look(NamedTuple):
    """Where a path and its folder led, and whether it was a file or, with `most`, its bytes."""

    path: str
    real: tuple[str, str]
    most: int | None
    seen: bool | bytes

    def is_unchanged(self) -> bool:
        with watching() as again, contextlib.suppress(OSError, ValueError):
            if is_file(Path(self.path)) and self.most is not None:
                read(Path(self.path), self.most)
        return again[-1:] == [self]


@contextlib.contextmanager
def watching() -> Iterator[list[Look]]:
    looks: list[Look] = []
    token = _looks.set(looks)
    try:
        yield looks
    finally:
        _looks.reset(token)


def is_file(path: Path) -> bool:
    _note(path, None, found := os.path.isfile(path))
    return found


def read(path: Path, most: int) -> bytes:
    """The first `most` bytes of a file."""
    with path.open("rb") as file:
        data = file.read(most)
    _note(path, most, hashlib.sha256(data).digest())
    return data


def real(path: Path) -> Path:
    """With every link followed. Unlike `Path.resolve`, it survives links that go round."""
    return Path(os.path.realpath(path)) if "\0" not in str(path) else path


def is_inside(path: Path, folder: Path) -> bool:
    return "\0" not in str(path) and real(path).is_relative_to(real(folder))


def beside(file: Path, name: str) -> Path | None:
    """The path for a name in a file. None for a network share, which even a look would contact."""
    name = name.replace("\\", "/")
    return None if name.startswith("//") or "\0" in name else file.parent / name


def _note(path: Path, most: int | None, seen: bool | bytes) -> None:
    if (looks := _looks.get(None)) is not None and "\0" not in str(path):
        real = os.path.realpath(path), os.path.realpath(path.parent)
        looks.append(Look(str(path), real, most, seen))
