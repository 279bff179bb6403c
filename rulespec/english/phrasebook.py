"""The templates that sentences are made from: `phrases.toml`, and a user's file of that name.

A key and its parts go in and a string comes out. Parts are only ever data. A user's templates run
in Jinja's sandbox, and have no loops or sums, so that they end at once. A template is
compiled when it is first used, since a game needs few.
"""

from __future__ import annotations

import functools
import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path

from rulespec import own_files
from rulespec.english import grammar, marks
from rulespec_compiler.diagnostics import RulesError, Source, error, suggest

FILE = "phrases.toml"
_BUILT_IN = (FILE, "play.toml")
_HOLE = re.compile(r"\{\{ *(\w+) *\}\}")
_MOST_LETTERS = 1000
_MOST_SAID = 10_000
_ALLOWED = {"Output", "TemplateData", "Name", "Const", "Filter", "If", "CondExpr"}
_ALLOWED |= {"Compare", "Operand", "And", "Or", "Not", "Getattr", "Call"}
_Render = Callable[[Mapping[str, object]], str]


@functools.cache
def built_in() -> dict[str, str]:
    texts = (Path(__file__).with_name(name).read_text(encoding="utf-8") for name in _BUILT_IN)
    groups = tomllib.loads("\n".join(texts))
    return {f"{group}.{key}": text for group in groups for key, text in groups[group].items()}


@functools.cache
def _compiled(template: str, is_built_in: bool = False) -> _Render:
    from jinja2 import StrictUndefined, nodes
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    environment = ImmutableSandboxedEnvironment(undefined=StrictUndefined)
    environment.filters.clear()
    for change in (marks.a, grammar.plural, grammar.possessive, marks.capital, marks.strong):
        environment.filters[change.__name__] = lambda part, change=change: change(str(part))
    tree = environment.parse(template)
    calls = {getattr(call.node, "attr", None) for call in tree.find_all(nodes.Call)}
    used = {type(node).__name__ for node in tree.find_all(nodes.Node)}
    if not is_built_in and (used - _ALLOWED or calls - {"does"}):
        raise ValueError("it may hold only words, parts, filters, `if` and `.does()`")
    return environment.from_string(tree).render


@functools.cache
def _built_in(key: str) -> _Render:
    template = built_in()[key]
    pieces = _HOLE.split(template)
    if any("{" in literal for literal in pieces[::2]):
        return _compiled(template, is_built_in=True)
    # Most templates only fill holes. Compiling hundreds of those would double the start-up time.
    return lambda parts: "".join(
        str(parts[piece]) if at % 2 else piece for at, piece in enumerate(pieces)
    )


class Phrasebook:
    def __init__(self, folder: Path | None = None) -> None:
        self.plurals: dict[str, str] = {}
        self._own: dict[str, str] = {}
        self._source = Source("", "")
        if source := folder and own_files.read(folder, FILE, "bad-phrase"):
            self._read(source)

    def say(self, key: str, /, **parts: object) -> str:
        if key not in self._own:
            return _built_in(key)(parts)
        try:
            said = _compiled(self._own[key])(parts)
        except Exception as trouble:  # A template is a small program, and can fail in any way.
            known = grammar.listed(f"`{part}`" for part in parts) or "no parts"
            fix = f"It can use {known}. The built-in phrase is: {built_in()[key]}"
            raise self._mistake(key, f"The phrase `{key}` fails: {trouble}.", fix) from trouble
        # Phrases nest, so one that repeats a part could double at every level.
        if len(said) > max(_MOST_SAID, _MOST_LETTERS + sum(len(str(p)) for p in parts.values())):
            raise self._mistake(key, f"The phrase `{key}` grows too long.", "Use each part once.")
        return said

    def _read(self, source: Source) -> None:
        self._source = source
        try:
            groups = tomllib.loads(self._source.text)
        except (ValueError, RecursionError) as trouble:
            found = re.search(r"line (\d+)", str(trouble))
            span = own_files.line_of(source, int(found[1]) if found else 1)
            fix = 'Write each phrase as `name = "words"` under the [heading] of its group.'
            raise error("bad-phrase", span, f"This cannot be read: {trouble}.", fix) from trouble
        for group, phrases in groups.items():
            if not isinstance(phrases, dict):
                message = f"The phrase `{group}` is in no group."
                raise self._mistake(group, message, "Put it under a heading such as [move].")
            for name, text in phrases.items():
                self._add(group, name, text)

    def _add(self, group: str, name: str, text: object) -> None:
        key = f"{group}.{name}"
        if not isinstance(text, str):
            raise self._mistake(key, f"The phrase `{key}` is not text.", "Put it in quotes.")
        if len(text) > _MOST_LETTERS:
            message = f"The phrase `{key}` has over {_MOST_LETTERS:,} letters."
            raise self._mistake(key, message, "Shorten it.")
        if group == "plurals":
            self.plurals[name] = text
        elif key in built_in():
            self._own[key] = text
        else:
            fix = suggest(key, built_in(), "Take the name from the built-in phrases.toml.")
            raise self._mistake(key, f"There is no phrase called `{key}`.", fix)

    def _mistake(self, key: str, message: str, fix: str) -> RulesError:
        group, _, name = key.rpartition(".")
        text = self._source.text
        start = max(text.find(f"[{group}]"), 0)
        found = re.compile(rf'^[ \t]*"?{re.escape(name)}"? *=', re.MULTILINE).search(text, start)
        line = text.count("\n", 0, found.start() if found else start) + 1
        return error("bad-phrase", own_files.line_of(self._source, line), message, fix)
