"""Faults in play: saves the game that leads to one, and says in its fix how to see it again."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs

from rulespec import saves
from rulespec.cli import output
from rulespec.engine import PlayFault
from rulespec.engine.history import RecordStep
from rulespec.game import Game
from rulespec_compiler.diagnostics import Diagnostic, RulesError, UsageError


def save_somewhere(game: Game, seed: int, steps: Sequence[RecordStep], path: Path) -> Path:
    """Saves at the path, or in a temporary folder if that cannot be written."""
    try:
        saves.save(game, seed, steps, path)
    except UsageError:
        path = Path(tempfile.mkdtemp(prefix="rulespec-"), path.name)
        saves.save(game, seed, steps, path)
    return path


def with_record(
    found: Diagnostic,
    game: Game,
    seed: int,
    steps: Sequence[RecordStep] | None,
    path: Path | None = None,
) -> tuple[Diagnostic, Path | None]:
    if steps is None:
        return found, None
    file, line, column = Path(found.span.source.path).stem, found.span.line, found.span.column
    path = path or Path(f"fault-{file}-{line}-{column}-{found.code}.json")
    path = save_somewhere(game, seed, steps, path)
    fix = f"{found.fix}\nTo see the game that leads here: {output.command('replay', path)}"
    return attrs.evolve(found, fix=fix.strip()), path


@contextlib.contextmanager
def recording_faults(game: Game, path: Path | None = None) -> Iterator[None]:
    with game.base.blaming():
        try:
            yield
        except PlayFault as fault:
            found, _ = with_record(fault.diagnostics[0], game, fault.seed, fault.steps, path)
            raise RulesError(found) from None
