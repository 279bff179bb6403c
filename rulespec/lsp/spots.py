"""Places in files: the compiler's spans in, values that can be compared between checks out.

The compiler counts code points in normalised text, and an editor counts code units in the text
as typed. `Ruler` goes between them.
"""

from __future__ import annotations

import bisect
import functools
import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from rulespec_compiler.diagnostics import Span
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax.words import normalise

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Spot(NamedTuple):
    """Part of one line. Lines and columns count from 1, and the end is exclusive."""

    path: str
    line: int
    column: int
    end_column: int


@functools.lru_cache(maxsize=1024)
def real(path: str) -> str:
    """One name for a file, however it was reached."""
    return os.path.realpath(path)


def spot_of(span: Span) -> Spot:
    """The span as far as the end of its first line."""
    end = span.end_column if span.end_line == span.line else len(span.source.line(span.line)) + 1
    return Spot(real(span.source.path), span.line, span.column, end)


def trail_to(lines: Iterable[n.Line], path: str, number: int) -> list[n.Line]:
    """The line that covers a row of a file, after the lines that it stands under."""
    for line in lines:
        span = line.span
        if deeper := trail_to(line.body, path, number):
            return [line, *deeper]
        if span.line <= number <= span.end_line and real(span.source.path) == path:
            return [line]
    return []


class Ruler:
    """Measures one text. An editor's `character` counts from 0, in units of `encoding`."""

    def __init__(self, text: str, encoding: str) -> None:
        self.rows = re.split(r"\r\n?|\n", text)
        self._codec, self._width = _CODECS[encoding]

    def _row(self, line: int) -> str:
        return self.rows[line - 1] if 0 < line <= len(self.rows) else ""

    def _units(self, text: str) -> int:
        return len(text.encode(self._codec, "surrogatepass")) // self._width

    def character(self, line: int, column: int) -> int:
        row, count = self._row(line), max(column - 1, 0)
        if not row.isascii():
            ends = range(len(row) + 1)
            count = bisect.bisect_right(ends, count, key=lambda end: _length(row[:end], line)) - 1
        return self._units(row[:count])

    def column(self, line: int, character: int) -> int:
        row, ends = self._row(line), range(len(self._row(line)) + 1)
        count = bisect.bisect_right(ends, character, key=lambda end: self._units(row[:end])) - 1
        return _length(row[:count], line) + 1


def _length(start: str, line: int) -> int:
    # Only the file's first line loses a byte order mark.
    return len(normalise(start if line == 1 else f"\n{start}")) - (line != 1)
