"""Machine code that is ready to run: an object file in, its kernels as Python calls out.

A call gives up the interpreter's lock, and each thread has a context of its own.
"""

from __future__ import annotations

import array
import ctypes
import mmap
import threading
from collections.abc import Callable
from typing import Any, TypeAlias

from rulespec.native import assembler, context
from rulespec.native.builds import SIZES, Build, exported_name
from rulespec.native.ir import signed
from rulespec.native.words import type_names

Buffer: TypeAlias = "array.array[int]"

_C_TYPES = {
    "int": ctypes.c_int64, "float": ctypes.c_double, "Words": ctypes.c_void_p,
    "Game": ctypes.c_void_p, "None": None,
}  # fmt: skip
_PYTHON = {
    "ensure_gil": "PyGILState_Ensure", "release_gil": "PyGILState_Release",
    "check_signals": "PyErr_CheckSignals", "fetch_error": "PyErr_Fetch",
}  # fmt: skip
_AT = {name: at for at, name in enumerate(context.FIELDS)}


def buffer(words: int) -> Buffer:
    """Zeros to pass to a kernel as `Words`."""
    return array.array("q", bytes(8 * max(words, 1)))


class Context(threading.local):
    def __init__(self, words: int) -> None:
        # Most of it is never touched, and a mapping costs nothing until it is.
        pages = mmap.mmap(-1, 8 * words, access=mmap.ACCESS_COPY)
        self.words = memoryview(pages).cast("q")
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(pages))
        self.words[_AT["effort"]] = context.EFFORT
        for field, name in _PYTHON.items():
            function = ctypes.cast(getattr(ctypes.pythonapi, name), ctypes.c_void_p)
            self.words[_AT[field]] = signed(function.value or 0)


class Code:
    """A position has `size` words."""

    def __init__(self, build: Build, object_file: bytes, tier: int, tallies: int) -> None:
        self.build = build
        self.tier = tier
        self.optimised = tier == assembler.OPTIMISED
        self.bytes = len(object_file)
        self._tallies = slice(context.TALLIES, context.TALLIES + tallies)
        self._loaded = loaded = assembler.Loaded(object_file)
        sizes = (ctypes.CFUNCTYPE(ctypes.c_int64)(loaded.address(name))() for name in SIZES)
        self.size: int = next(sizes)
        self._context = Context(next(sizes))
        self._functions: dict[Callable[..., Any], Any] = {}
        for at, kernel in enumerate(build.kernels):
            *parameters, result = (_C_TYPES[name] for name in type_names(kernel))
            prototype = ctypes.CFUNCTYPE(result, *filter(None, parameters))
            self._functions[kernel] = prototype(loaded.address(exported_name(at)))

    def call(self, kernel: Callable[..., Any], *arguments: int | float | Buffer) -> Any:
        """Runs a kernel whose first parameter is the `Game`, with its status cleared."""
        own = self._context
        words = own.words
        words[_AT["status"]] = words[_AT["manual"]] = words[_AT["floor"]] = 0
        words[_AT["rests"]] = words[_AT["overtime"]] = 0
        given = (one.buffer_info()[0] if isinstance(one, array.array) else one for one in arguments)
        result = self._functions[kernel](own.address, *given)
        if words[_AT["error"]]:
            error = [
                ctypes.c_void_p(words[_AT[name]]) for name in ("error", "error_value", "trace")
            ]
            words[_AT["error"]] = 0
            ctypes.pythonapi.PyErr_Restore(*error)
        return result

    @property
    def status(self) -> int:
        """As this thread's last call left it."""
        return self._context.words[_AT["status"]]

    @property
    def rests(self) -> int:
        """How long the rules' own loops ran in that call, in units of `context.EFFORT`."""
        return self._context.words[_AT["rests"]]

    def take_tallies(self) -> list[int]:
        """Gives this thread's counters, and sets them to 0."""
        counters = self._context.words[self._tallies]
        counts = counters.tolist()
        counters[:] = memoryview(buffer(len(counts)))[: len(counts)]
        return counts

    def take_over(self, other: Code) -> None:
        """Goes on from this thread's counters in another tier of the same build."""
        self._context.words[self._tallies] = other._context.words[other._tallies]
        self._context.words[_AT["effort"]] = other._context.words[_AT["effort"]]
