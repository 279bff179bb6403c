"""The built-in bots that run as kernels, for a game that is played a move at a time."""

from __future__ import annotations

import functools
import time
from typing import Any

from rulespec import native
from rulespec.bots import workspace
from rulespec.bots.choosing import decide
from rulespec.bots.hosts import Compiled, Emulated, Host
from rulespec.bots.plans import Plan
from rulespec.bots.turn import Turn
from rulespec.engine import Engine, Move, State


@functools.lru_cache(maxsize=8)
def _host(engine: Engine, is_native: bool) -> Host:
    build = native.Build((decide,), functions=workspace.functions_of(engine.program))
    if is_native and native.is_available():
        return Compiled(native.native_of(engine) or native.Native(engine), build)
    return Emulated(engine, build)


@functools.lru_cache(maxsize=16)
def _desk(engine: Engine, plan: Plan, is_native: bool) -> tuple[Host, Any]:
    host = _host(engine, is_native)
    packed = workspace.workspace(engine, [plan] * engine.rules.players, host.size)
    return host, host.words(packed.size, packed.words)


class Thinker:
    """It thinks in native code, whatever the game runs on, unless `is_native` is off."""

    def __init__(self, plan: Plan, seed: int, is_native: bool = True) -> None:
        self._plan = plan
        self._seed = seed
        self._is_native = is_native

    def choose(self, turn: Turn) -> Move:
        # The kernels get the position itself, and read it only through their own guesses.
        return turn.moves[self._decide(turn._state) if len(turn.moves) > 1 else 0]

    def _decide(self, state: State) -> int:
        for is_native in (self._is_native, False):
            host, words = _desk(state.engine, self._plan, is_native)
            started = time.perf_counter()
            position = host.position(state.memory)
            pick: int = host.call(decide, position, words, self._seed, state.decisions)
            if not host.status:
                host.expect(time.perf_counter() - started, 0)
                break
        return pick
