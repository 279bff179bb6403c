"""Splits one line of text into words, numbers, quoted texts and signs.

Nothing is refused here: what the language has no use for becomes a token that no line accepts.
Whether a word is a keyword is left to the parser.
"""

from __future__ import annotations

from typing import NamedTuple

import regex

from rulespec_compiler.decoding import composed, plain_lines
from rulespec_compiler.diagnostics import Source, Span

RESERVED = frozenset(
    {
        *("and", "by", "can", "cannot", "choose", "each", "for", "from", "in", "is", "mod"),
        *("not", "of", "or", "ruling", "some", "times", "to", "where", "with", "written"),
    }
)
"""The words that are never names. Adding one would break files that exist."""

INVISIBLE = "\u200b\u200e\u200f\u2060\ufeff\f\v\u2028\u2029"
OPENERS = {"(": ")", "[": "]"}
CLOSERS = frozenset(OPENERS.values())

_CURLY = "\u201c\u201d\u201e\u201f"
_SIGNS = {
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"),
    "\u2264": "<=",
    "\u2265": ">=",
    "\u00d7": "*",
    "\u00f7": "/",
    # Chinese and Japanese keyboards type these in full width.
    **dict(zip("\uff08\uff09\uff0c\uff1a", "(),:", strict=True)),
}
_SPACES = regex.compile("[\u00a0\u2000-\u200a\u202f\u205f\u3000]")
_TOKEN = regex.compile(
    rf"""
      (?P<NAME>[\p{{XID_Start}}_][\p{{XID_Continue}}\u200c\u200d]*)
    | (?P<DECIMAL>\d+\.\d+%?)
    | (?P<PERCENT>\d+%)
    | (?P<INT>(?>\d+(?:_\d+)*)(?!\p{{XID_Continue}}))
    | (?P<GLUED>\d\p{{XID_Continue}}+)
    | (?P<STRING>"[^"]*"|["{_CURLY}][^"{_CURLY}]*["{_CURLY}])
    | (?P<UNCLOSED>["{_CURLY}].*)
    | (?P<COMMENT>\#.*)
    | (?P<SIGN><=|>=|==|!=|<>|=>|=<|[-+]=|&&|\|\||[^ \t\n{INVISIBLE}])
    """,
    regex.VERBOSE,
)


class Word(NamedTuple):
    """`kind` is a group of the pattern above. `text` spells a sign in its plain form."""

    kind: str
    text: str
    line: int
    column: int
    end_column: int


def normalise(text: str) -> str:
    """One spelling for what looks the same: line ends, spaces and accented letters."""
    return _SPACES.sub(" ", composed(plain_lines(text)))


def split(text: str, line: int) -> list[Word]:
    words = []
    for match in _TOKEN.finditer(text):
        found, (start, end) = match.group(), match.span()
        kind = match.lastgroup or "SIGN"
        words.append(Word(kind, _SIGNS.get(found, found), line, start + 1, end + 1))
    return words


def stretch(source: Source, first: Word, last: Word) -> Span:
    return Span(source, first.line, first.column, last.line, last.end_column)
