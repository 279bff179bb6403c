"""Colours, type, the book's own words and its templates: built in, or from a user's folder.

A file in the user's folder replaces the built-in one of its name; `theme.toml` only overrides the
values that it gives. A theme may come from a stranger, so none of its files may lead out of it.
"""

from __future__ import annotations

import functools
import itertools
import re
import string
import tomllib
from collections.abc import Iterator, Mapping, Sized
from pathlib import Path
from typing import Any

from rulespec import own_files
from rulespec.english import phrasebook
from rulespec.own_files import line_of
from rulespec.scene.svg import Style, contrast
from rulespec_compiler.diagnostics import (
    Diagnostic,
    RulesError,
    Severity,
    Source,
    Span,
    error,
    suggest,
)

BUILT_IN = Path(__file__).with_name("templates")
FILE = "theme.toml"
SMALLEST_TYPE = 11
LEAST_CONTRAST = 4.5

_LARGEST_TYPE = 24
_MOST_LETTERS = 1000
_MOST_FILES = 200
_INK_ON = [(ink, on) for ink in ("ink", "accent", "muted") for on in ("paper", "tint", "example")]


@functools.cache
def _defaults() -> dict[str, dict[str, Any]]:
    return tomllib.loads((BUILT_IN / FILE).read_text(encoding="utf-8"))


def _holes(text: str) -> set[str]:
    return {name for _, name, _, _ in string.Formatter().parse(text) if name is not None}


class Theme:
    """It `is_chosen` if the user named it, rather than it lying beside a game.

    `sources` are its text files, by name.
    """

    def __init__(self, folder: Path | None = None, is_chosen: bool = False) -> None:
        self.folder, self.is_chosen = folder, is_chosen
        self._groups = {name: dict(group) for name, group in _defaults().items()}
        self.sources = _sources(folder) if folder else {}
        self.font_folders = _font_folders(folder) if folder else []
        self._source = self.sources.get(FILE, Source("", ""))
        self._read()

    def templates(self, format_: str) -> list[Source]:
        """The user's own. `format_` is a template's ending, and `html` includes the style sheet."""
        endings = (f".{format_}.j2", ".css.j2") if format_ == "html" else f".{format_}.j2"
        return [source for name, source in self.sources.items() if name.endswith(endings)]

    def excessive(self, format_: str, excess: Exception) -> RulesError:
        at, fix = line_of(self.templates(format_)[0], 1), "Look for a loop that does not end."
        return error("bad-template", at, f"This template is stopped: it {excess}.", fix)

    @property
    def colours(self) -> Mapping[str, str]:
        return self._groups["colours"]

    @property
    def type(self) -> Mapping[str, Any]:
        return self._groups["type"]

    @property
    def words(self) -> Mapping[str, str]:
        return self._groups["words"]

    @property
    def style(self) -> Style:
        return Style(font=self.type["font"], **{c: self.colours[c] for c in Style.COLOURS})

    def say(self, key: str, **parts: object) -> str:
        # `str.format` would let a user's text reach the attributes of the parts.
        return re.sub(r"\{(\w+)\}", lambda hole: str(parts[hole[1]]), self.words[key])

    def warnings(self) -> Iterator[Diagnostic]:
        """What makes a user's theme hard to read."""
        for ink, ground in _INK_ON:
            ratio = contrast(self.colours[ink], self.colours[ground])
            if ratio < LEAST_CONTRAST:
                message = f"`{ink}` on `{ground}` is hard to read: its contrast is {ratio:.1f}:1."
                fix = f"Move the two colours apart, to {LEAST_CONTRAST}:1 or more."
                at = self._find(ink if self._find(ink).line > 1 else ground)
                yield Diagnostic("low-contrast", at, message, fix, severity=Severity.WARNING)
        if self.type["size"] < SMALLEST_TYPE:
            message = f"Type of {self.type['size']} points is hard to read."
            fix = f"Use {SMALLEST_TYPE} or more."
            at = self._find("size")
            yield Diagnostic("small-type", at, message, fix, severity=Severity.WARNING)

    def _read(self) -> None:
        try:
            groups = tomllib.loads(self._source.text)
        except (ValueError, RecursionError) as trouble:
            found = re.search(r"line (\d+)", str(trouble))
            at = line_of(
                self._source, int(found[1]) if found else self._source.text.count("\n") + 1
            )
            fix = 'Write each value as `name = "value"` under [colours], [type] or [words].'
            raise error("bad-theme", at, f"This cannot be read: {trouble}.", fix) from None
        for name, group in groups.items():
            if name not in self._groups or not isinstance(group, dict):
                fix = suggest(name, self._groups, "Put values under [colours], [type] or [words].")
                raise self.mistake(name, f"A theme has no group called `{name}`.", fix)
            for key, value in group.items():
                self._check(name, key, value)
                self._groups[name][key] = value

    def _check(self, group: str, key: str, value: object) -> None:
        known = self._groups[group]
        if key not in known:
            fix = suggest(key, known, f"It can have: {', '.join(known)}.")
            raise self.mistake(key, f"[{group}] has nothing called `{key}`.", fix)
        if key == "size":
            if not isinstance(value, int | float) or not 6 <= value <= _LARGEST_TYPE:
                message = f"The size is a number of points from 6 to {_LARGEST_TYPE}."
                raise self.mistake(key, message, "Write `size = 12`.")
        elif not isinstance(value, str):
            raise self.mistake(key, f"`{key}` is not text.", "Put it in quotes.")
        elif len(value) > _MOST_LETTERS:
            raise self.mistake(key, f"`{key}` has over {_MOST_LETTERS:,} letters.", "Shorten it.")
        elif group == "colours" and not re.fullmatch("#[0-9a-fA-F]{6}", value):
            fix = f'Write it as six digits, like "{known[key]}".'
            raise self.mistake(key, f"`{value}` is not a colour.", fix)
        elif group == "type" and not re.fullmatch(r"[\w -]+", value):
            fix = "Give one family, in letters, digits and spaces."
            raise self.mistake(key, f"`{value}` is not the name of a font.", fix)
        elif group == "words" and set(re.findall(r"\{(\w+)\}", value)) - _holes(known[key]):
            fix = f"The built-in words are: {known[key]}"
            raise self.mistake(key, f"`{key}` has a gap that nothing fills.", fix)

    def mistake(self, key: str, message: str, fix: str) -> RulesError:
        return error("bad-theme", self._find(key), message, fix)

    def _find(self, key: str) -> Span:
        text = self._source.text
        found = re.search(rf'^[ \t]*["\[]?{re.escape(key)}\b', text, re.MULTILINE)
        return line_of(self._source, text.count("\n", 0, found.start() if found else 0) + 1)


def _sources(folder: Path) -> dict[str, Source]:
    own_files.refuse_escape(folder, folder.parent, "bad-theme")
    names = [FILE, phrasebook.FILE, *sorted(path.name for path in folder.glob("*.j2"))]
    _refuse_many(folder, names)
    found = {name: own_files.read(folder, name, "bad-theme") for name in names}
    return {name: source for name, source in found.items() if source}


def _font_folders(folder: Path) -> list[str]:
    fonts = folder / "fonts"
    own_files.refuse_escape(fonts, folder, "bad-theme")
    paths = list(itertools.islice(fonts.rglob("*"), _MOST_FILES + 1))
    _refuse_many(fonts, paths)
    for path in paths:
        own_files.refuse_escape(path, fonts, "bad-theme")
    return [str(fonts)] if paths else []


def _refuse_many(folder: Path, files: Sized) -> None:
    if len(files) > _MOST_FILES:
        at, fix = line_of(Source(str(folder), ""), 1), "Remove those that are not used."
        raise error("bad-theme", at, f"This folder has over {_MOST_FILES} files.", fix)
