"""Users' own bots: a plan with Python text in, a bot whose mistakes are told in plain words out."""

from __future__ import annotations

import functools
import hashlib
import sys
import traceback
import types
from typing import Any

from rulespec.bots.plans import Plan
from rulespec.bots.turn import Turn
from rulespec.engine import Move
from rulespec_compiler.diagnostics import RulesError, UsageError


@functools.cache
def _module(file: str, source: str) -> types.ModuleType:
    module = types.ModuleType(f"rulespec_bot_{hashlib.sha256(source.encode()).hexdigest()[:12]}")
    module.__file__ = file
    # Dataclasses look their module up by name.
    sys.modules[module.__name__] = module
    exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    return module


class OwnBot:
    def __init__(self, plan: Plan, seed: int, seat: int) -> None:
        self._plan = plan
        self._seed = seed
        module = self._run(_module, plan.kind, plan.source)
        if not callable(maker := getattr(module, plan.maker, None)):
            raise UsageError(f"`{plan.kind}` has no class `{plan.maker}`. Write FILE.py:CLASS.")
        self._bot = self._run(maker, seed, seat)

    def choose(self, turn: Turn) -> Move:
        if self._plan.has_wishes:
            wishes = [self._plan.wish(move.form.option) for move in turn.moves if move.form.option]
            best = max(wishes)
            turn.moves = [x for x, wish in zip(turn.moves, wishes, strict=True) if wish == best]
        offered = turn.moves[:]
        move = self._run(lambda: self._bot.choose(turn))
        if move not in offered:
            raise UsageError(
                f"The bot `{self._plan.name}` chose {move!r} in the game of seed {self._seed}. "
                "`choose` must give one of `turn.moves`."
            )
        return offered[offered.index(move)]

    def _run(self, function: Any, *arguments: object) -> Any:
        try:
            return function(*arguments)
        except RulesError:
            raise
        except (Exception, SystemExit) as problem:
            file, frames = self._plan.kind, traceback.extract_tb(problem.__traceback__)
            lines = [f" at line {frame.lineno}" for frame in frames if frame.filename == file]
            raise UsageError(
                f"The bot `{self._plan.name}` failed{''.join(lines[-1:])} in the game of seed "
                f"{self._seed}: {type(problem).__name__}: {problem}"
            ) from problem
