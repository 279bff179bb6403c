"""Runs a program as machine code, made with llvmlite. It plays just as the interpreter does.

Where llvmlite is missing or cannot run, the interpreter is used, and a notice says so once.
"""

from __future__ import annotations

import functools
import sys
from pathlib import Path

from rulespec.engine import Engine
from rulespec.native import assembler
from rulespec.native.builds import Build
from rulespec.native.compiled import Native
from rulespec.native.machine import NativeMachine
from rulespec_compiler.core.program import Program

__all__ = ["Build", "Native", "engine_for", "is_available", "native_of"]


@functools.cache
def is_available() -> bool:
    try:
        assembler.check()
    except (ImportError, OSError):
        print(
            "note: The native engine needs the llvmlite package, which is missing or cannot run "
            "here. The interpreter plays the same games, more slowly.",
            file=sys.stderr,
        )
        return False
    return True


def engine_for(program: Program, folder: Path | None = None, digest: bytes | None = None) -> Engine:
    """An engine on the native machine if there can be one. Nothing is compiled until it is used."""
    reference = Engine(program, folder=folder)
    if not is_available():
        return reference
    return Engine(program, NativeMachine(Native(reference, digest)), folder)


def native_of(engine: Engine) -> Native | None:
    return engine.machine.native if isinstance(engine.machine, NativeMachine) else None
