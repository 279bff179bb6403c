"""Styles inside a string, so that a sentence can pass through a template as plain text.

The marks are Unicode noncharacters, which are reserved for a program's own use. They are taken out
of an author's words on the way in and none is left in a `Run`.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Literal

from rulespec.english import grammar
from rulespec.english.text import Run

_OPEN, _KEY, _CLOSE = "\ufdd0", "\ufdd1", "\ufdd2"
NAMED, OWNING = "\ufdd3", "\ufdd4"
"""Stand for something and its possessive until it is known which mention comes first."""

OPENING, CLOSING = _OPEN, f"(?:{_KEY}[^{_CLOSE}]*{_CLOSE})"
"""Patterns for the marks before and after styled words."""

_Style = Literal["plain", "strong", "term", "reference"]
_STYLES: dict[str, _Style] = {"s": "strong", "t": "term", "r": "reference"}
_TOKEN = re.compile(f"({_OPEN}|{_KEY}[^{_CLOSE}]*{_CLOSE})")
_ANY = re.compile("[\ufdd0-\ufdef]")
_FIRST = re.compile(f"^({_OPEN}*)([^ ,:{_KEY}]+)")


def clean(text: str) -> str:
    return _ANY.sub("", text)


def strong(text: str) -> str:
    return f"{_OPEN}{text}{_KEY}s{_CLOSE}"


def term(text: str, key: str) -> str:
    return f"{_OPEN}{text}{_KEY}t{key}{_CLOSE}"


def reference(text: str, key: str) -> str:
    return f"{_OPEN}{text}{_KEY}r{key}{_CLOSE}"


def plain(text: str) -> str:
    return clean(_TOKEN.sub("", text))


def first_word(text: str, change: Callable[[str], str]) -> str:
    """The text with its first word changed, whatever style that word is in."""
    return _FIRST.sub(lambda found: found[1] + change(found[2]), text, count=1)


def after(text: str, start: str) -> str | None:
    """What follows these plain words, if the text starts with them in whatever style."""
    styled = f"(?:{_OPEN}|{CLOSING})*".join(map(re.escape, start))
    found = re.match(styled, text)
    return (
        text[found.end() :] if found and found[0].count(_OPEN) == found[0].count(_CLOSE) else None
    )


def capital(text: str) -> str:
    return first_word(text, lambda word: word[:1].upper() + word[1:])


def runs(text: str) -> tuple[Run, ...]:
    """Where styles nest, the innermost wins."""
    levels: list[list[Run]] = [[]]
    for token in _TOKEN.split(text):
        if token == _OPEN:
            levels.append([])
        elif not token.startswith(_KEY):
            levels[-1] += [Run(clean(token))] if token else []
        elif len(levels) > 1:
            style, key = _STYLES.get(token[1], "plain"), token[2:-1] or None
            inner = levels.pop()
            levels[-1] += [Run(r.text, style, key) if r.style == "plain" else r for r in inner]
    return tuple(run for level in levels for run in level)


def a(noun: str) -> str:
    """The noun with "a" or "an" before its styles."""
    return grammar.a(plain(noun)).removesuffix(plain(noun)) + noun
