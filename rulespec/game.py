"""The Python interface: a game's name or file in, a `Game` that can be started out.

Each stage runs when it is first needed, and once. Whichever stage finds a mistake, it is raised as
a `RulesError` that also points at the variants which likely caused it.
"""

from __future__ import annotations

import contextlib
import functools
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from rulespec import catalog, compiled
from rulespec_compiler import disk
from rulespec_compiler.diagnostics import RulesError, Source, UsageError, too_deep

if TYPE_CHECKING:
    import networkx as nx

    from rulespec.engine import Engine, State
    from rulespec_compiler.core.program import Program
    from rulespec_compiler.model.rules import Rules
    from rulespec_compiler.variants import Assembled

ENGINES = ("interpreter", "native")

Name = str | os.PathLike[str]


class FaultyRules(RulesError):
    """Reads as it does in the terminal, with each line and its fix."""

    def __str__(self) -> str:
        from rulespec_compiler import report

        return "\n\n".join(map(report.render, self.diagnostics))


def load(
    game: Name,
    players: int | None = None,
    variants: Iterable[Name] = (),
    settings: Mapping[str, object] | None = None,
    engine: str | None = None,
) -> Game:
    """`game` is a `.rules` file, its folder or a bundled name. The default count is the lowest.

    Raises `RulesError` for mistakes in the rules, and `UsageError` for one in the call.
    """
    files, settings = _find(game, variants), dict(settings or {})
    key = compiled.key_of(files, players, settings)
    if kept := compiled.recall(key):
        loaded = Game(_Recalled(files, kept), kept.program.rules, settings, engine)
        loaded.program, loaded.digest = kept.program, kept.digest
        return loaded
    with disk.watching() as looks:
        loaded = Rulebase(files[0], files[1:]).game(players, settings, engine)
    loaded.on_lowering = functools.partial(compiled.keep, key, looks)
    return loaded


def _find(game: Name, variants: Iterable[Name]) -> tuple[Path, ...]:
    """The game's file, and then that of each variant."""
    path = catalog.find_game(game)

    def folders() -> Iterator[Path]:
        yield path.parent
        for source in _assemble(path, ()).sources:
            if Path(source.path).name == catalog.MAIN:
                yield Path(source.path).parent

    names = [variants] if isinstance(variants, str | os.PathLike) else variants
    return path, *(catalog.find_variant(name, folders()) for name in names)


def _assemble(path: Path, variants: Sequence[Path]) -> Assembled:
    from rulespec_compiler.variants import assemble

    try:
        return assemble(path, variants, catalog.bundled)
    except RulesError as problem:
        raise FaultyRules(*problem.diagnostics) from None


class Rulebase:
    """A game and its variants, read once, and not yet checked for any number of players."""

    def __init__(self, game: Name, variants: Iterable[Name] = ()) -> None:
        files = _find(game, variants)
        self.path, self.variants = files[0], files[1:]
        self.assembled = _assemble(self.path, self.variants)

    @functools.cached_property
    def origin(self) -> compiled.Origin:
        folder = Path(self.assembled.file.source.path).parent
        titles = tuple(variant.title for variant in self.assembled.variants)
        return compiled.Origin(folder, titles, self.assembled.sources)

    @contextlib.contextmanager
    def blaming(self) -> Iterator[None]:
        """Adds the lines of the variants at fault to any mistake that is raised inside."""
        try:
            yield
        except FaultyRules:
            raise
        except RulesError as problem:
            raise FaultyRules(*map(self.assembled.blame, problem.diagnostics)) from None
        except RecursionError as cause:
            raise FaultyRules(too_deep(str(self.path))) from cause

    @property
    def player_counts(self) -> range:
        from rulespec_compiler import semantics

        with self.blaming():
            return semantics.player_counts(self.assembled.file)

    def game(
        self,
        players: int | None = None,
        settings: Mapping[str, object] | None = None,
        engine: str | None = None,
    ) -> Game:
        from rulespec_compiler import semantics

        if players is not None and type(players) is not int:
            raise UsageError(f"The number of players is a whole number, not {players!r}.")
        with self.blaming():
            rules = semantics.check(self.assembled.file, players, settings or {})
        return Game(self, rules, dict(settings or {}), engine)


class _Recalled(Rulebase):
    """From the cache. The syntax tree is read when it is first needed."""

    def __init__(self, files: tuple[Path, ...], kept: compiled.Compiled) -> None:
        self.path, self.variants = files[0], files[1:]
        self.origin = kept.origin
        self._read_tree, self._reading = functools.cache(kept.assembled), threading.Lock()

    @functools.cached_property
    def assembled(self) -> Assembled:  # type: ignore[override]
        with self._reading:
            return self._read_tree()


class Game:
    """A game for one number of players and one choice of settings."""

    def __init__(
        self, base: Rulebase, rules: Rules, settings: Mapping[str, object], engine: str | None
    ) -> None:
        if engine not in (None, *ENGINES):
            raise UsageError(f"The engine is `interpreter` or `native`, not `{engine}`.")
        self.base = base
        self.rules = rules
        self.settings = settings
        self.engine_name = engine or ENGINES[0]
        self.digest: bytes | None = None
        self.on_lowering: Callable[[compiled.Compiled], None] | None = None

    def __repr__(self) -> str:
        return f"<Game {self.title!r} for {self.players}>"

    @property
    def title(self) -> str:
        """With the titles of its variants."""
        variants = ", ".join(self.base.origin.variant_titles)
        return f"{self.rules.title} ({variants})" if variants else self.rules.title

    @property
    def players(self) -> int:
        return self.rules.players

    @property
    def player_counts(self) -> range:
        return self.rules.player_counts

    @property
    def assembled(self) -> Assembled:
        return self.base.assembled

    @property
    def folder(self) -> Path:
        """Where the base game's file lies."""
        return self.base.origin.folder

    @property
    def sources(self) -> tuple[Source, ...]:
        """Every rules file and spreadsheet that was read."""
        return (*self.base.origin.sources, *self.rules.sheets)

    def replace(
        self,
        players: int | None = None,
        settings: Mapping[str, object] | None = None,
        engine: str | None = None,
    ) -> Game:
        """The same game with what is given changed, without parsing it again."""
        return self.base.game(
            self.players if players is None else players,
            {**self.settings, **(settings or {})},
            engine or self.engine_name,
        )

    def lower(self, examples: bool = False) -> Program:
        from rulespec_compiler.graph import lower

        with self.base.blaming():
            return lower(self.rules, examples)

    @functools.cached_property
    def program(self) -> Program:
        program = self.lower()
        if self.on_lowering:
            self.on_lowering(compiled.Compiled(program, self.base.origin, lambda: self.assembled))
        return program

    @functools.cached_property
    def graph(self) -> nx.DiGraph[Any]:
        """The phases, actions, chance events and endings, and which can follow which."""
        from rulespec_compiler.graph.outline import outline

        return outline(self.program)

    @functools.cached_property
    def engine(self) -> Engine:
        from rulespec.engine import Engine

        with self.base.blaming():
            if self.engine_name == "native":
                from rulespec.native import engine_for

                return engine_for(self.program, self.folder, self.digest)
            return Engine(self.program, folder=self.folder)

    def start(
        self,
        seed: int | None = None,
        chance: Literal["auto", "manual"] = "auto",
        checking: bool = False,
    ) -> State:
        """A new game. With `checking`, an `always` that does not hold is a fault."""
        return self.engine.start(seed, chance, checking)
