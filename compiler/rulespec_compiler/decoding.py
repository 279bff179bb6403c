"""Bytes in, text out, for rules and spreadsheets alike, however an editor saved them.

Decoding never fails. The text has no byte order mark and its lines end in a line feed alone.
"""

from __future__ import annotations

import codecs
import re
import unicodedata
from collections.abc import Iterator

from rulespec_compiler.diagnostics import Source, Span, error

_PIECE = 200

# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_NOT_WESTERN = re.compile(rb"[\x80-\xff]{6,}|[\xc0-\xff]{4,}")
"""No word in Windows-1252 has so many letters in a row that are not ASCII."""


def decode(data: bytes) -> str:
    """Reads UTF-8, UTF-16 with or without its mark, or else Windows-1252."""
    return plain_lines(_characters(data))


def refuse_other_encodings(data: bytes, path: str) -> None:
    """A file in a Cyrillic, Greek or Asian code page would be read as other letters."""
    if data.isascii() or _wide_encoding(data):
        return
    for number, line in enumerate(data.splitlines(), 1):
        if _NOT_WESTERN.search(line) and _line(line).encode() != line:
            message = "This line is in an encoding that is neither Unicode nor Western European."
            fix = "Save the file as UTF-8. Excel calls that `CSV UTF-8`."
            raise error("not-text", Span(Source(path, ""), number, 1, number, 1), message, fix)


def plain_lines(text: str) -> str:
    """Drops a byte order mark, and makes every line end in a line feed."""
    return re.sub(r"\r\n?", "\n", text.lstrip("\ufeff"))


def composed(text: str) -> str:
    """One spelling for each accented letter."""
    if text.isascii():
        return text
    # Sorting a pile of accents takes quadratic time, so a long run is composed in pieces.
    return "".join(unicodedata.normalize("NFC", piece) for piece in _pieces(text))


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + _PIECE
        while end < min(len(text), start + 2 * _PIECE) and _may_join(text[end]):
            end += 1
        yield text[start:end]
        start = end


def _may_join(character: str) -> bool:
    """Accents join the letter before them, and so do the later parts of a Korean syllable."""
    return unicodedata.category(character)[0] == "M" or "\u1160" <= character <= "\u11ff"


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # In UTF-16 every space, digit and line end has a zero byte, always on the same side.
    even, odd = data[::2].count(0), data[1::2].count(0)
    if abs(even - odd) > max(len(data) / 50, 2) and len(data) % 2 == 0:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _characters(data: bytes) -> str:
    if encoding := _wide_encoding(data):
        return data.decode(encoding, errors="replace")
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        # Line by line, since a file may have been pasted together from both.
        return "".join(map(_line, data.splitlines(keepends=True)))


def _line(data: bytes) -> str:
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")
