"""Checks what is being edited: the open files' texts in, an `Analysis` of each out.

An open file is read from the editor and any other from disk. Work is done when it is first asked
for, and kept until a text changes. No mistake in the files is ever raised.
"""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from rulespec import catalog
from rulespec.checks.findings import open_remarks
from rulespec.english.wording import English
from rulespec.lsp.index import Index
from rulespec.lsp.spots import Spot, real
from rulespec_compiler import semantics, tables
from rulespec_compiler.diagnostics import Diagnostic, RulesError, Severity, Source, UsageError
from rulespec_compiler.model.rules import Example
from rulespec_compiler.semantics.context import Context
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax import parse_file, parse_text
from rulespec_compiler.syntax.words import split
from rulespec_compiler.variants import Assembled, assemble_file

Setup = tuple[int | None, tuple[tuple[str, str], ...]]
"""A number of players, None for the fewest, and the settings that are changed."""

_parse = functools.lru_cache(maxsize=32)(parse_text)


class Project:
    """`texts` is keyed by real path."""

    def __init__(self, texts: Mapping[str, str] | None = None) -> None:
        self.texts = dict(texts or {})
        self._analyses: dict[str, Analysis] = {}
        self._sound: dict[str, Analysis] = {}

    def change(self, path: str, text: str | None) -> None:
        """None closes the file."""
        self.forget()
        if text is None:
            self.texts.pop(path, None)
            self._sound.pop(path, None)
        else:
            self.texts[path] = text

    def forget(self) -> None:
        self._sound |= {path: one for path, one in self._analyses.items() if one.was_sound}
        self._analyses.clear()
        real.cache_clear()

    def parse(self, path: Path) -> n.File:
        """Raises `RulesError` if the file cannot be read."""
        text = self.texts.get(real(str(path)))
        return parse_file(path) if text is None else _parse(text, str(path))

    def analysis(self, path: str) -> Analysis:
        if any(one.is_stale() for one in self._analyses.values()):
            self.forget()
        if path not in self._analyses:
            self._analyses[path] = Analysis(self.parse(Path(path)), self.parse)
        return self._analyses[path]

    def last_sound(self, path: str) -> Analysis | None:
        """The latest analysis that found no mistakes, which may be of an older text."""
        now = self.analysis(path)
        return now if now.context() and now.was_sound else self._sound.get(path)

    def host(self, path: str) -> Analysis:
        """A file of mechanics has a meaning only in a game, so that is an open one that uses it."""
        own = self.analysis(path)
        games = (self.analysis(other) for other in self.texts if own.is_library and other != path)
        return next((game for game in games if path in game.sources()), own)


class Analysis:
    """One file, as the game that it makes with its base and its mechanics."""

    def __init__(self, file: n.File, parse: Callable[[Path], n.File]) -> None:
        self.file = file
        self.path = real(file.source.path)
        self.files = {self.path: file}
        self.assembled: Assembled | None = None
        self._found = list(file.problems)
        self._contexts: dict[Setup, Context | None] = {}
        self._english: dict[Setup, English] = {}
        self._index: tuple[int, Index] | None = None
        self._stamps: dict[str, tuple[int, int] | None] = {}
        kinds = {type(line) for line in file.lines}
        self.is_library = n.Mechanic in kinds and not kinds & {n.Game, n.Variant}
        if self.is_library:
            return

        def read(path: Path) -> n.File:
            self._stamps[real(str(path))] = _stamp(str(path))
            found = self.files[real(str(path))] = parse(path)
            return found

        try:
            self.assembled = assemble_file(file, (), catalog.bundled, read)
            self._found += [*self.assembled.file.problems, *open_remarks(self.assembled)]
        except RulesError as problem:
            self._found += problem.diagnostics

    def is_stale(self) -> bool:
        return any(_stamp(path) != stamp for path, stamp in self._stamps.items())

    @property
    def was_sound(self) -> bool:
        """Whether the first check has been made, and found no mistake."""
        first = self._contexts.get((None, ()))
        return first is not None and not first.problems

    def sources(self) -> dict[str, Source]:
        """The rules files and spreadsheets that have been read."""
        sheets = (one for context in self._checked() for one in context.rules.sheets)
        return {real(one.path): one for one in (*sheets, *(f.source for f in self.files.values()))}

    def files_named(self, path: str, line: int, column: int) -> set[Spot]:
        """The base game or the spreadsheet whose quoted name the cursor is in."""
        known = self.sources()
        for word in split(self.files[path].source.line(line), line):
            if word.kind == "STRING" and word.column <= column < word.end_column:
                written = Path(path).parent / word.text[1:-1].replace("\\", "/")
                bundled = catalog.bundled(word.text[1:-1])
                tries = (written, written / catalog.MAIN, f"{written}.rules", bundled)
                found = (real(str(one)) for one in tries if one)
                return {Spot(one, 1, 1, 1) for one in found if one in known and one != path}
        return set()

    def _checked(self) -> list[Context]:
        return [context for context in self._contexts.values() if context]

    def context(self, setup: Setup = (None, ())) -> Context | None:
        """None if there is too little of a game to check."""
        if setup not in self._contexts:
            self._contexts[setup] = None
            try:
                if self.assembled:
                    players, settings = setup
                    context = semantics.examine(self.assembled.file, players, dict(settings))
                    self._contexts[setup] = context
                    self._note(*context.problems)
                    for sheet in context.rules.sheets:
                        self._stamps.setdefault(real(sheet.path), _stamp(sheet.path))
            except RulesError as problem:
                self._note(*problem.diagnostics)
            except UsageError:
                # An example's setting that is out of range was reported by the first check.
                pass
        return self._contexts[setup]

    def _note(self, *found: Diagnostic) -> None:
        """The numbers in a message differ between player counts, so its place identifies it."""
        assert self.assembled
        known = {(one.code, str(one.span)) for one in self._found}
        new = (one for one in found if (one.code, str(one.span)) not in known)
        self._found += map(self.assembled.blame, new)

    def setup_of(self, example: Example) -> Setup:
        first = self.context()
        is_fewest = first is not None and example.players == first.rules.players
        return None if is_fewest else example.players, tuple(sorted(example.settings.items()))

    def examples(self) -> list[Example]:
        first = self.context()
        return first.rules.examples if first else []

    def index(self, whole: bool = False) -> Index:
        """An example is checked only for its own players, so the `whole` file takes longer."""
        self.context()
        for example in self.examples() if whole else ():
            if real(example.span.source.path) == self.path:
                self.context(self.setup_of(example))
        if self._index is None or self._index[0] != len(self._contexts):
            made = Index(self.files, self.assembled, self._checked())
            self._index = len(self._contexts), made
        return self._index[1]

    def english(self, setup: Setup = (None, ())) -> English | None:
        context = self.context(setup)
        if context is None or context.problems or self.assembled is None:
            return None
        if setup not in self._english:
            folder = Path(self.assembled.file.source.path).parent
            self._english[setup] = English(context.rules, folder)
        return self._english[setup]

    def findings(self) -> list[Diagnostic]:
        """Those of the checks made so far, which include the first."""
        self.context()
        return list({(one.code, str(one.span), one.message): one for one in self._found}.values())

    def errors(self) -> list[Diagnostic]:
        return [one for one in self.findings() if one.severity is Severity.ERROR]

    def go_deeper(self) -> Iterator[None]:
        """Checks every player count and runs the examples, pausing after each step."""
        from rulespec.checks.examples import run_example
        from rulespec.engine import Engine
        from rulespec_compiler.graph import lower

        first = self.context()
        if first is None:
            return
        shown = dict.fromkeys([(None, ()), *map(self.setup_of, self.examples())])
        for setup in [*shown, *((count, ()) for count in first.rules.player_counts[1:])]:
            self.context(setup)
            yield
        for setup in shown:
            context = self.context(setup)
            if context is None or context.problems:
                continue
            try:
                engine = Engine(lower(context.rules, examples=True))
                for script in engine.program.scripts:
                    yield
                    is_due = self.setup_of(script.example) == setup
                    if is_due and (failure := run_example(engine, script).failure):
                        self._note(failure)
            except RulesError as problem:
                self._note(*problem.diagnostics)
            yield


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(tables.file_of(Path(path)))
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
