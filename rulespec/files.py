"""Writes a result to a file: whole or not at all, and never over a game's own files."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from rulespec_compiler.diagnostics import Source, UsageError

_SOURCE_SUFFIXES = (".rules", ".csv", ".tsv", ".xlsx", ".toml")


def refuse_sources(path: Path, sources: Iterable[Source] = ()) -> None:
    """Raises `UsageError` if writing there would cost the user something that they wrote."""
    if os.path.isdir(path):
        raise UsageError(f"`{path}` is a folder. Give the name of a file.")
    if not os.path.exists(path):
        return
    is_read = any(os.path.exists(one.path) and path.samefile(one.path) for one in sources)
    if is_read or path.resolve().suffix.lower() in _SOURCE_SUFFIXES:
        raise UsageError(f"`{path}` is a source file, and is not replaced. Choose another name.")


def write(path: Path, content: str | bytes, sources: Iterable[Source] = ()) -> None:
    """Makes the folders that are missing. Text is written as UTF-8."""
    refuse_sources(path, sources)
    replace(path, content)


def replace(path: Path, content: str | bytes | Iterable[bytes]) -> None:
    """As `write`, for a source that the user asked to have changed. A link stays a link."""
    data = content.encode(errors="replace") if isinstance(content, str) else content

    def pour(file: Path) -> None:
        with file.open("wb") as opened:
            opened.writelines([data] if isinstance(data, bytes) else data)

    try:
        if path.exists() and not path.is_file():
            # A device or a pipe is written to, since replacing it would destroy it.
            pour(path)
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".rulespec-") as folder:
            draft = Path(folder, "draft")
            pour(draft)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as problem:
        raise UsageError(f"`{path}` cannot be written: {problem.strerror}.") from None
