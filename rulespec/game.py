"""The Python interface: a game's name or file in, a `Game` that can be started out.

Each stage runs when it is first needed, and once. Whichever stage finds a mistake, it is raised as
a `RulesError` that also points at the variants which likely caused it.
"""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from rulespec import catalog
from rulespec_compiler import report, semantics
from rulespec_compiler.diagnostics import RulesError, Source, UsageError
from rulespec_compiler.model.rules import Rules
from rulespec_compiler.variants import Assembled, assemble

if TYPE_CHECKING:
    import networkx as nx

    from rulespec.engine import Engine, State
    from rulespec_compiler.core.program import Program

ENGINES = ("interpreter", "native")

Name = str | os.PathLike[str]


class FaultyRules(RulesError):
    """Reads as it does in the terminal, with each line and its fix."""

    def __str__(self) -> str:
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
    return Rulebase(game, variants).game(players, settings, engine)


class Rulebase:
    """A game and its variants, read once, and not yet checked for any number of players."""

    def __init__(self, game: Name, variants: Iterable[Name] = ()) -> None:
        self.path = catalog.find_game(game)
        names = [variants] if isinstance(variants, str | os.PathLike) else variants
        try:
            self.variants = tuple(catalog.find_variant(name, self._folders()) for name in names)
            self.assembled = assemble(self.path, self.variants, catalog.bundled)
        except RulesError as problem:
            raise FaultyRules(*problem.diagnostics) from None

    def _folders(self) -> Iterator[Path]:
        yield self.path.parent
        for source in assemble(self.path, (), catalog.bundled).sources:
            if Path(source.path).name == catalog.MAIN:
                yield Path(source.path).parent

    @contextlib.contextmanager
    def blaming(self) -> Iterator[None]:
        """Adds the lines of the variants at fault to any mistake that is raised inside."""
        try:
            yield
        except FaultyRules:
            raise
        except RulesError as problem:
            raise FaultyRules(*map(self.assembled.blame, problem.diagnostics)) from None

    @property
    def player_counts(self) -> range:
        with self.blaming():
            return semantics.player_counts(self.assembled.file)

    def game(
        self,
        players: int | None = None,
        settings: Mapping[str, object] | None = None,
        engine: str | None = None,
    ) -> Game:
        if engine not in (None, *ENGINES):
            raise UsageError(f"The engine is `interpreter` or `native`, not `{engine}`.")
        if players is not None and type(players) is not int:
            raise UsageError(f"The number of players is a whole number, not {players!r}.")
        with self.blaming():
            rules = semantics.check(self.assembled.file, players, settings or {})
        return Game(self, rules, dict(settings or {}), engine or ENGINES[0])


class Game:
    """A game for one number of players and one choice of settings."""

    def __init__(
        self, base: Rulebase, rules: Rules, settings: Mapping[str, object], engine_name: str
    ) -> None:
        self.base = base
        self.rules = rules
        self.settings = settings
        self.engine_name = engine_name

    def __repr__(self) -> str:
        return f"<Game {self.title!r} for {self.players}>"

    @property
    def title(self) -> str:
        """With the titles of its variants."""
        variants = ", ".join(variant.title for variant in self.assembled.variants)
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
        return Path(self.assembled.file.source.path).parent

    @property
    def sources(self) -> tuple[Source, ...]:
        """Every rules file and spreadsheet that was read."""
        return (*self.assembled.sources, *self.rules.sheets)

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
        return self.lower()

    @functools.cached_property
    def graph(self) -> nx.DiGraph[Any]:
        """The phases, actions, chance events and endings, and which can follow which."""
        from rulespec_compiler.graph import outline

        return outline(self.program)

    @functools.cached_property
    def engine(self) -> Engine:
        from rulespec.engine import Engine

        with self.base.blaming():
            if self.engine_name == "native":
                from rulespec.native import engine_for

                return engine_for(self.program, self.folder)
            return Engine(self.program, folder=self.folder)

    def start(
        self,
        seed: int | None = None,
        chance: Literal["auto", "manual"] = "auto",
        checking: bool = False,
    ) -> State:
        """A new game. With `checking`, an `always` that does not hold is a fault."""
        return self.engine.start(seed, chance, checking)
