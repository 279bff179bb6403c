"""Reads a game's phrases and the files of its theme, which may come from a stranger.

None may be a link that leads out of its folder, and none may be huge.
"""

from __future__ import annotations

import os
from pathlib import Path

from rulespec_compiler.decoding import decode
from rulespec_compiler.diagnostics import RulesError, Source, Span, error
from rulespec_compiler.disk import is_inside

MOST_BYTES = 256 << 10


def line_of(source: Source, number: int) -> Span:
    return Span(source, number, 1, number, len(source.line(number)) + 1)


def refuse_escape(path: Path, folder: Path, code: str) -> None:
    if not is_inside(path, folder):
        message = f"`{path.name}` is a link that leads out of its folder."
        raise _mistake(path, code, message, "Put a copy in its place.")


def read(folder: Path, name: str, code: str) -> Source | None:
    """None if there is no such file. `code` is that of any error."""
    path = folder / name
    refuse_escape(path, folder, code)
    if not os.path.isfile(path):
        return None
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as trouble:
        message = f"This file cannot be read: {trouble.strerror}."
        raise _mistake(path, code, message, "Allow it to be read, or remove it.") from None
    if len(data) > MOST_BYTES:
        raise _mistake(path, code, f"This file is over {MOST_BYTES >> 10} KB.", "Shorten it.")
    return Source(str(path), decode(data))


def _mistake(path: Path, code: str, message: str, fix: str) -> RulesError:
    return error(code, line_of(Source(str(path), ""), 1), message, fix)
