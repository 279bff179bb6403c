"""Bytes in, text out, for rules and spreadsheets alike, however an editor saved them.

Decoding never fails. The text has no byte order mark and its lines end in a line feed alone.
"""

from __future__ import annotations

import codecs
import re
import unicodedata
from collections.abc import Iterator

_PIECE = 200

# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)


def decode(data: bytes) -> str:
    """Reads UTF-8, UTF-16 with or without its mark, or else Windows-1252."""
    return plain_lines(_characters(data))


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


def _characters(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data[len(mark) :].decode(encoding, errors="replace")
    # In UTF-16 every space, digit and line end has a zero byte, always on the same side.
    even, odd = data[::2].count(0), data[1::2].count(0)
    if abs(even - odd) * 50 > len(data) and len(data) % 2 == 0:
        return data.decode("utf-16-be" if even > odd else "utf-16-le", errors="replace")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")
