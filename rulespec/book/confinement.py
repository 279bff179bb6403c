"""Runs what a user's template can steer in a process of its own, with limits on what it may use.

A template is a program, and may come from a stranger. The function and its arguments are pickled,
and so is what comes back.
"""

from __future__ import annotations

import contextlib
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from typing import TypeVar

HAS_LIMITS = sys.platform != "win32"
"""Without them, only the time and the size of the result are bounded."""

_MOST_MEMORY = 2 << 30
_MOST_OUTPUT = 64 << 20
_GROWTH = 16
"""How many times its input a result may be, on top of `_MOST_OUTPUT`: copies repeat a picture."""
_PATIENCE = 6 if HAS_LIMITS else 1
"""The limit is on processor time, and the clock only catches what waits without working."""
_START = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
    "from rulespec.book.confinement import serve; serve()"
)
# Every thread reserves memory, so the limit would otherwise depend on the number of cores.
_FEW_THREADS = {"RAYON_NUM_THREADS": "2", "MALLOC_ARENA_MAX": "2"}
_Result = TypeVar("_Result")


class Excess(Exception):
    """Its text says what was too much, and follows "it"."""


def run(work: Callable[[], _Result], seconds: int) -> _Result:
    """`work` gives its failures as values. Raises `Excess` if it is stopped."""
    request = pickle.dumps(list(filter(None, sys.path))) + pickle.dumps(
        (seconds, pickle.dumps(work))
    )
    too_slow = Excess(f"takes more than {seconds} seconds")
    try:
        # With -P nothing is imported from the current folder, which may be the stranger's.
        done = subprocess.run(
            [sys.executable, "-P", "-c", _START],
            input=request,
            stdout=subprocess.PIPE,
            stderr=None if os.environ.get("RULESPEC_DEBUG") else subprocess.DEVNULL,
            env={**os.environ, **_FEW_THREADS},
            timeout=seconds * _PATIENCE,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise too_slow from None
    if sys.platform != "win32" and done.returncode == -signal.SIGXCPU:
        raise too_slow
    if done.returncode:
        raise Excess(f"needs more than {_MOST_MEMORY >> 30} GiB of memory, or crashes")
    result: _Result | Excess = pickle.loads(done.stdout)
    if isinstance(result, Excess):
        raise result
    return result


def serve() -> None:
    seconds, request = pickle.load(sys.stdin.buffer)
    _limit("CORE", 0)
    _limit("CPU", seconds, seconds + 1)
    with contextlib.suppress(ValueError, OSError):  # macOS has no such limit.
        _limit("AS", _MOST_MEMORY)
    answer, most = pickle.dumps(pickle.loads(request)()), _MOST_OUTPUT + _GROWTH * len(request)
    if len(answer) > most:
        answer = pickle.dumps(Excess(f"makes more than {most >> 20} MB"))
    sys.stdout.buffer.write(answer)


def seal() -> None:
    """From here on, this process can open no file and no network connection."""
    _limit("NOFILE", 0)


def _limit(what: str, soft: int, hard: int | None = None) -> None:
    if sys.platform != "win32":
        import resource

        kind = getattr(resource, f"RLIMIT_{what}")
        wanted, (_, already) = (soft, hard or soft), resource.getrlimit(kind)
        if already == resource.RLIM_INFINITY or already >= wanted[1]:
            resource.setrlimit(kind, wanted)
