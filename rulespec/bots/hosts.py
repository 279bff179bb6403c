"""Where kernels run: as machine code, or in Python. Both take the same calls."""

from __future__ import annotations

import array
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from rulespec.bots.emulation import Address, Interpreted, emulated
from rulespec.engine import Engine
from rulespec.native import Build, Native
from rulespec.native.code import buffer
from rulespec.native.ir import signed
from rulespec_compiler.layout import Memory


class Host(Protocol):
    @property
    def size(self) -> int:
        """The words of a position."""

    @property
    def status(self) -> int:
        """As the last call left it."""

    def words(self, size: int, first: Sequence[int] = ()) -> Any:
        """A sequence to pass as `Words`: those given, and then zeros."""

    def position(self, memory: Memory) -> Any: ...

    def call(self, kernel: Callable[..., Any], *arguments: Any) -> Any: ...

    def expect(self, spent: float, ahead: float) -> None:
        """Says how many seconds the last calls took and how many may follow."""


class Compiled:
    def __init__(self, native: Native, build: Build) -> None:
        self._native = native
        self._build = build
        self._code = native.code(build)

    @property
    def size(self) -> int:
        return self._code.size

    @property
    def status(self) -> int:
        return self._code.status

    def words(self, size: int, first: Sequence[int] = ()) -> Any:
        words = buffer(size)
        words[: len(first)] = array.array("q", first)
        return words

    def position(self, memory: Memory) -> Any:
        return self._native.position(memory, self._code)

    def call(self, kernel: Callable[..., Any], *arguments: Any) -> Any:
        given = (signed(one) if isinstance(one, int) else one for one in arguments)
        return self._code.call(kernel, *given)

    def expect(self, spent: float, ahead: float) -> None:
        self._code = self._native.code_for(self._build, spent, ahead)


class Emulated:
    def __init__(self, engine: Engine, build: Build) -> None:
        self._game = Interpreted(engine, build.functions)

    @property
    def size(self) -> int:
        return self._game.size

    @property
    def status(self) -> int:
        return self._game.status

    def words(self, size: int, first: Sequence[int] = ()) -> Any:
        return [*first, *[0] * (size - len(first))]

    def position(self, memory: Memory) -> Any:
        return memory[:]

    def call(self, kernel: Callable[..., Any], *arguments: Any) -> Any:
        self._game.status = self._game.floor = 0
        given = (Address(one) if isinstance(one, list) else one for one in arguments)
        return emulated(kernel)(self._game, *given)

    def expect(self, spent: float, ahead: float) -> None:
        """There is no faster tier to change to."""
