"""The game being worked on: edits, switches and changes on disk in, the last good game out.

While the rules are broken, `game` and `book` stay as they last were, and `problems` says why.
`revision` rises whenever the page has something new to fetch.
"""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from rulespec import catalog
from rulespec.book.printing import theme_folder
from rulespec.checks.findings import open_remarks
from rulespec.english import grammar
from rulespec.english.names import Names
from rulespec.game import Game
from rulespec.workbench import livebook
from rulespec.workbench.folder import MISSING, SHIPPED, Folder, Text, is_shipped, real
from rulespec.workbench.recipe import Recipe
from rulespec_compiler import report
from rulespec_compiler.diagnostics import NOWHERE, Diagnostic, RulesError, Span, UsageError
from rulespec_compiler.model import types
from rulespec_compiler.model.rules import Setting
from rulespec_compiler.tables import file_of
from rulespec_compiler.variants import assemble

Data = dict[str, Any]

_VARIANT = re.compile(r'^variant\s+["“](.*?)["”]', re.MULTILINE)


def place_data(span: Span) -> Data:
    return {
        "file": str(real(span.source.path)) if span.source.path else "",
        "line": span.line,
        "column": span.column,
        "end_line": span.end_line,
        "end_column": span.end_column,
    }


def problem_data(found: Diagnostic) -> Data:
    related = [{**place_data(one.span), "label": one.label} for one in found.related]
    return {**report.as_json(found), **place_data(found.span), "related": related}


class Project:
    """For a bundled game, `blank` is the text of a variant of it, which `main` will be once saved.

    Until that text is edited, the bundled game itself is in use.
    """

    def __init__(
        self,
        main: Path,
        variants: Sequence[Path] = (),
        players: int | None = None,
        settings: Mapping[str, object] | None = None,
        blank: tuple[Path, str] | None = None,
    ) -> None:
        self.main = real(main)
        self.blank = blank and (real(blank[0]), blank[1])
        self.variants = [real(path) for path in variants]
        self.players, self.settings = players, dict(settings or {})
        self.drafts: dict[Path, str] = {}
        self._read: dict[Path, str] = {}
        self._edited_from: dict[Path, str] = {}
        first = self.blank[0] if self.blank else self.main
        self.sources = [first, *self.variants]
        with contextlib.suppress(RulesError):
            found = assemble(first, self.variants, catalog.bundled).sources
            self.sources = [real(source.path) for source in found]
        bases = {path.parent for path in self.sources if not is_shipped(path)}
        self.folder = Folder(self.main.parent, tuple(bases))
        self.game: Game | None = None
        self.recipe = self._recipe()
        self.counts = range(0)
        self.problems: list[Diagnostic] = []
        self.is_broken = False
        self.book = ""
        self.revision = self.builds = self.books = 0
        self._stamps: dict[Path, object] = {}
        self.build()

    # ---- Building

    def _recipe(self) -> Recipe:
        is_blank = self.main not in self.drafts and not self.main.is_file()
        main = self.blank[0] if self.blank and is_blank else self.main
        drafts, settings = dict(self.drafts), dict(self.settings)
        return Recipe(self.folder, main, tuple(self.variants), drafts, self.players, settings)

    def build(self) -> None:
        self._stamps = self._stamped()
        self.revision += 1
        try:
            self._compile()
        except RulesError as problem:
            self.problems, self.is_broken = list(problem.diagnostics), True
        except UsageError as problem:
            self.problems, self.is_broken = [Diagnostic("cannot-load", NOWHERE, str(problem))], True
        blamed = [one.span.source for one in self.problems if one.span.source.path]
        self.sources += [real(source.path) for source in blamed]
        read = [*(self.game.sources if self.game else ()), *blamed]
        self._read = {real(source.path): source.text for source in read}
        self.sources = list(filter(self.folder.may_read, dict.fromkeys(self.sources)))
        self._stamps = self._stamped() | self._stamps

    def _compile(self) -> None:
        base = self._recipe().base()
        self.sources += [real(source.path) for source in base.assembled.sources]
        self.counts = counts = base.player_counts
        if self.players is not None and self.players not in counts:
            self.players = min(max(self.players, counts[0]), counts[-1])
        lines = base.assembled.file.lines
        if not base.assembled.file.problems:
            declared = {getattr(getattr(line, "name", None), "text", "") for line in lines}
            self.settings = {name: v for name, v in self.settings.items() if name in declared}
        game = base.game(self.players, self.settings)
        book = livebook.render(game, played=False)
        self.game, self.recipe, self.is_broken = game, self._recipe(), False
        self.problems = open_remarks(base.assembled)
        self.sources = [real(source.path) for source in game.sources]
        self.builds += 1
        self.show_book(book)

    def show_book(self, book: str) -> None:
        self.book = book
        self.books += 1
        self.revision += 1

    def good_game(self) -> Game:
        if self.game is None:
            raise UsageError("The rules have a mistake. Mend it first.")
        return self.game

    # ---- The disk

    def _stamped(self) -> dict[Path, object]:
        folders = {self.folder.home, *(path.parent for path in self.sources)} - {SHIPPED[1]}
        theme = self.game and theme_folder(self.game)
        watched = {self.main, *map(file_of, self.sources)}
        watched.update(self.folder.found(theme, "*") if theme else ())
        for pattern in ("*.rules", "*.csv", "*.xlsx", "*.toml"):
            watched.update(path for one in folders for path in self.folder.found(one, pattern))
        stamps: dict[Path, object] = {}
        for path in watched:
            with contextlib.suppress(OSError):
                status = os.stat(path)
                stamps[path] = status.st_mtime_ns, status.st_size, status.st_ino
        return stamps

    def notice_changes(self) -> None:
        if self._stamped() != self._stamps:
            self.build()

    def files(self) -> list[Path]:
        return list(dict.fromkeys([self.main, *self.sources, *self.drafts]))

    def file(self, name: str) -> Path:
        """Only a file that the page has been told of can be named."""
        for path in (*self.files(), *self._switchable()):
            if str(path) == name:
                return path
        raise UsageError("That file is no part of this game.")

    def saved(self, path: Path) -> Text:
        if path in self._read and (file_of(path) != path or path.suffix == ".xlsx"):
            # A workbook's sheet is shown as it was read, a line for each row.
            return Text(self._read[path], str(hash(self._read[path])))
        text = Text("", MISSING) if path.suffix == ".xlsx" else self.folder.read(path)
        is_blank = self.blank and path == self.main and text.version == MISSING
        return Text(self.blank[1], MISSING) if self.blank and is_blank else text

    def edit(self, path: Path, text: str, version: str) -> None:
        """`version` is that of the saved text which the edit began from."""
        if not self.folder.may_edit(path):
            raise UsageError(f"`{path.name}` cannot be changed here. Change it in your variant.")
        before = self.drafts.pop(path, None)
        if text != self.saved(path).text:
            self.drafts[path], self._edited_from[path] = text, version
        if self.drafts.get(path) != before:
            self.build()

    def save(self, path: Path, text: str, version: str) -> None:
        is_built = self.drafts.get(path) == text and self._stamped() == self._stamps
        self.folder.save(path, text, version)
        self.drafts.pop(path, None)
        if is_built:
            self._stamps = self._stamped()
            self.revision += 1
        else:
            self.build()

    # ---- Switches

    def _switchable(self) -> dict[Path, str]:
        """The variants beside the game that it does not already build on, with their titles."""
        folders = {self.folder.home, *(path.parent for path in self.sources)} - {SHIPPED[1]}
        beside = [
            real(path) for one in sorted(folders) for path in self.folder.found(one, "*.rules")
        ]
        fixed = {self.main, *self.sources} - set(self.variants)
        found = {}
        for path in dict.fromkeys([*beside, *self.variants]):
            if path not in fixed and (header := _VARIANT.search(self.folder.read(path).text)):
                found[path] = header[1]
        return found

    def switch(self, players: int | None, variants: list[str], settings: Mapping[str, str]) -> None:
        """Switches that do not fit the game are refused, and the old ones stay."""
        chosen = [self.file(name) for name in variants]
        if self.game and settings != self.settings:
            self.game.base.game(self.game.players, settings)
        dropped = set(self.variants) - set(chosen)
        self.sources = [path for path in self.sources if path not in dropped]
        self.players, self.variants, self.settings = players, chosen, dict(settings)
        self.build()

    def _settings(self, game: Game) -> Iterator[Data]:
        names, things = Names(game.rules), game.rules.world.things
        for name, setting in game.rules.settings.items():
            data: Data = {"name": name, "label": grammar.capital(names.label(setting))}
            data["changed"] = name in self.settings
            match setting.type:
                case types.Truth():
                    data.update(type="truth", value=bool(setting.value))
                case types.Number(low, high, False):
                    data.update(type="number", value=setting.value, low=low, high=high)
                case types.Thing(ids, optional) if isinstance(setting.value, int | None):
                    options = [things[id_].name for id_ in [0] * optional + sorted(ids)]
                    data.update(type="one", value=things[setting.value or 0].name, options=options)
                case _:
                    data.update(type="text", value=self.settings.get(name, ""))
                    data["hint"] = _worded(setting, names)
            yield data

    # ---- For the page

    def _file_data(self, path: Path) -> Data:
        saved, is_own = self.saved(path), self.folder.may_write(path)
        home = self.folder.home
        label = (
            path.relative_to(home)
            if is_own and not self.blank
            else Path(path.parent.name, path.name)
        )
        return {
            "id": str(path),
            "label": label.as_posix(),
            "saved": saved.text,
            "version": saved.version,
            "draft": self.drafts.get(path),
            "draft_of": self._edited_from[path] if path in self.drafts else None,
            "editable": self.folder.may_edit(path),
            "is_rules": path.suffix == ".rules",
        }

    def data(self) -> Data:
        game = self.game
        return {
            "revision": self.revision,
            "builds": self.builds,
            "books": self.books,
            "title": game.title if game else self.main.parent.name,
            "main": str(self.main),
            "home": str(self.folder.home),
            "is_broken": self.is_broken,
            "is_variant": bool(self.blank) or bool(_VARIANT.search(self.saved(self.main).text)),
            "files": [self._file_data(path) for path in self.files()],
            "problems": [problem_data(one) for one in self.problems],
            "counts": list(self.counts),
            "players": game.players if game else self.players,
            "variants": [
                {"id": str(path), "title": title, "on": path in self.variants}
                for path, title in self._switchable().items()
            ],
            "chosen": {name: str(value) for name, value in self.settings.items()},
            "settings": list(self._settings(game)) if game else [],
            "examples": [example.name for example in game.rules.examples] if game else [],
            "has_variants": bool(game and game.assembled.variants),
        }


def _worded(setting: Setting, names: Names) -> str:
    return "none" if setting.value is None else names.value(setting.value, setting.type)
