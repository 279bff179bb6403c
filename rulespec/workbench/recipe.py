"""All that says which game is meant: files, unsaved texts and switches in, a `Game` out.

A recipe is plain data, so another process makes the same game from it.
"""

from __future__ import annotations

import functools
from collections.abc import Mapping
from pathlib import Path

import attrs

from rulespec import catalog
from rulespec.game import Game, Rulebase
from rulespec.workbench.folder import Folder, real
from rulespec_compiler.diagnostics import UsageError
from rulespec_compiler.syntax import nodes, parse_text
from rulespec_compiler.variants import assemble_file

_parse = functools.lru_cache(maxsize=32)(parse_text)


@attrs.frozen
class Recipe:
    """`drafts` stand in for what is on disk. Paths are real ones."""

    folder: Folder
    main: Path
    variants: tuple[Path, ...] = ()
    drafts: Mapping[Path, str] = attrs.Factory(dict)
    players: int | None = None
    settings: Mapping[str, object] = attrs.Factory(dict)

    def open_file(self, path: Path) -> nodes.File:
        path = real(path)
        if path in self.drafts:
            return _parse(self.drafts[path], str(path))
        text = self.folder.read(path)
        if not text.version:
            raise UsageError(f"There is no file `{path.name}`.")
        return _parse(text.text, str(path))

    def base(self) -> Rulebase:
        return _Drafted(self)

    def game(self, engine: str | None = None) -> Game:
        return self.base().game(self.players, self.settings, engine)


class _Drafted(Rulebase):
    def __init__(self, recipe: Recipe) -> None:
        self.path, self.variants = recipe.main, recipe.variants
        main = recipe.open_file(self.path)
        self.assembled = assemble_file(main, self.variants, catalog.bundled, recipe.open_file)
