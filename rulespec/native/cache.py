"""Object files kept in the user's cache folder, by a key that says what they were made from.

A file is used only if its checksum fits both its contents and its key. It appears all at once, so
processes need no lock. A cache that cannot be read or written only makes the next start slower.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import tempfile
from pathlib import Path

import platformdirs

MOST_BYTES = 200_000_000
"""Beyond this, the files that have gone unused for longest are removed."""

_CHECKSUM = 32


def folder() -> Path:
    return platformdirs.user_cache_path("rulespec", appauthor=False) / "native"


def _checksum(key: str, code: bytes) -> bytes:
    return hashlib.sha256(key.encode() + code).digest()


def read(key: str) -> bytes | None:
    path = folder() / f"{key}.code"
    try:
        kept = path.read_bytes()
    except OSError:
        return None
    with contextlib.suppress(OSError):
        os.utime(path)
    return kept[_CHECKSUM:] if kept[:_CHECKSUM] == _checksum(key, kept[_CHECKSUM:]) else None


def write(key: str, code: bytes) -> None:
    with contextlib.suppress(OSError):
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        handle, partial = tempfile.mkstemp(".partial", dir=folder())
        try:
            with open(handle, "wb") as file:
                file.write(_checksum(key, code) + code)
            os.replace(partial, folder() / f"{key}.code")
        finally:
            Path(partial).unlink(missing_ok=True)
        _trim()


def _trim() -> None:
    files = [(entry.stat(), entry.path) for entry in os.scandir(folder())]
    excess = sum(facts.st_size for facts, _ in files) - MOST_BYTES
    for facts, path in sorted(files, key=lambda file: file[0].st_mtime):
        if excess <= 0:
            break
        excess -= facts.st_size
        os.unlink(path)
