"""The files that the workbench may touch: paths in, their text or a refusal out.

It reads the game's own folder, the games that it builds on, and what is bundled. It writes only in
the game's own folder, and never over a text other than the one that the writer last saw.
"""

from __future__ import annotations

import hashlib
import os
from pathlib import Path

import attrs

import rulespec_compiler
from rulespec import catalog, files
from rulespec_compiler.decoding import decode
from rulespec_compiler.diagnostics import UsageError

SHIPPED = (catalog.FOLDER, Path(rulespec_compiler.__file__).resolve().parent / "library")
MISSING = ""
"""The version of a file that is not there."""


@attrs.frozen
class Text:
    text: str
    version: str


class Conflict(UsageError):
    """The file on disk is no longer the one that was edited."""


def real(path: Path | str) -> Path:
    return Path(os.path.realpath(path))


def is_shipped(path: Path) -> bool:
    return any(map(real(path).is_relative_to, SHIPPED))


@attrs.frozen
class Folder:
    """`bases` are the folders of the games that the one in `home` was a variant of at the start."""

    home: Path
    bases: tuple[Path, ...] = ()

    def may_read(self, path: Path) -> bool:
        return any(map(real(path).is_relative_to, (self.home, *self.bases, *SHIPPED)))

    def may_write(self, path: Path) -> bool:
        return real(path).is_relative_to(self.home) and not is_shipped(path)

    def may_edit(self, path: Path) -> bool:
        return path.suffix == ".rules" and self.may_write(path)

    def found(self, folder: Path, pattern: str) -> list[Path]:
        return sorted(one for one in folder.glob(pattern) if one.is_file() and self.may_read(one))

    def read(self, path: Path) -> Text:
        if not self.may_read(path):
            raise UsageError(f"`{path.name}` lies outside the game's folder.")
        if not path.is_file():
            return Text("", MISSING)
        data = path.read_bytes()
        return Text(decode(data), hashlib.sha256(data).hexdigest())

    def save(self, path: Path, text: str, version: str) -> None:
        """`version` is that of the text that was edited."""
        if not self.may_edit(path):
            raise UsageError(f"`{path.name}` cannot be changed here. Change it in your variant.")
        if self.read(path).version != version:
            raise Conflict(f"`{path.name}` has changed on disk, so it was not saved over.")
        if version != MISSING and b"\r\n" in path.read_bytes():
            text = text.replace("\n", "\r\n")
        files.replace(path, text.encode(errors="replace"))

    def records(self) -> dict[str, Path]:
        """The newest first, by their paths from the folder."""
        paths = [*self.found(self.home, "*.json"), *self.found(self.home / "records", "*.json")]
        paths.sort(key=lambda path: -path.stat().st_mtime_ns)
        return {path.relative_to(self.home).as_posix(): path for path in paths}

    def new_record(self) -> Path:
        number = 1
        while os.path.lexists(path := self.home / "records" / f"game-{number}.json"):
            number += 1
        if not self.may_write(path):
            raise UsageError("The folder `records` leads out of the game's folder.")
        return path
