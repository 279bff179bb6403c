"""Work that is slow to do again, kept in the user's cache folder under a key that says what it is.

A file is used only if its checksum fits both its contents and its key. It appears all at once, so
processes need no lock. A cache that cannot be read or written only makes the next start slower.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
from pathlib import Path

import attrs
import platformdirs

_CHECKSUM = 32


def home() -> Path:
    return platformdirs.user_cache_path("rulespec", appauthor=False)


def key_of(*parts: object) -> str:
    """A key for values whose `repr` says all about them."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


@functools.cache
def stamp(*places: Path) -> bytes:
    """A digest of some of rulespec's own files and folders, which any upgrade of them changes."""
    digest, waiting = hashlib.sha256(), [os.fspath(place) for place in places]
    for path in waiting:
        if os.path.isdir(path):
            names = (name for name in sorted(os.listdir(path)) if name != "__pycache__")
            waiting += (os.path.join(path, name) for name in names)
        else:
            with open(path, "rb") as file:
                digest.update(file.read())
    return digest.digest()


@attrs.frozen
class Shelf:
    """One folder of the cache. Past `most_bytes`, what has gone unused for longest is removed."""

    name: str
    most_bytes: int

    def read(self, key: str) -> bytes | None:
        path = home() / self.name / key
        try:
            kept = path.read_bytes()
        except OSError:
            return None
        with contextlib.suppress(OSError):
            os.utime(path)
        return kept[_CHECKSUM:] if kept[:_CHECKSUM] == _checksum(key, kept[_CHECKSUM:]) else None

    def write(self, key: str, data: bytes) -> None:
        folder = home() / self.name
        partial = folder / f"{os.urandom(8).hex()}.partial"
        with contextlib.suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                partial.write_bytes(_checksum(key, data) + data)
                partial.replace(folder / key)
            finally:
                partial.unlink(missing_ok=True)
            self._trim(folder)

    def _trim(self, folder: Path) -> None:
        files = [(entry.stat(), entry.path) for entry in os.scandir(folder)]
        excess = sum(facts.st_size for facts, _ in files) - self.most_bytes
        for facts, path in sorted(files, key=lambda file: file[0].st_mtime):
            if excess <= 0:
                break
            excess -= facts.st_size
            os.unlink(path)


def _checksum(key: str, data: bytes) -> bytes:
    return hashlib.sha256(key.encode() + data).digest()
