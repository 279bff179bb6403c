"""Shares tasks with a second process: a function and its arguments in, the results out.

The helper is a fork, so it starts at once with all that is compiled. It only saves time: what it
does not deliver is done here, where an error is raised as if there had been no helper.
"""

from __future__ import annotations

import contextlib
import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")
_MOST_SHARED = 256
"""A task is claimed by reading its number, as one byte, from a pipe."""


def can_fork() -> bool:
    """A fork is safe only without other threads, and only Linux tells of those outside Python."""
    try:
        return sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1
    except OSError:
        return False


@contextlib.contextmanager
def shared(
    work: Callable[[_Task], _Result], tasks: Sequence[_Task]
) -> Iterator[Callable[[], list[_Result]]]:
    """The helper begins at once, in order. Calling what is yielded joins in until all are done."""
    if len(tasks) < 2 or not can_fork() or len(os.sched_getaffinity(0)) < 2:
        yield lambda: [work(task) for task in tasks]
        return
    (claims, offers), (results, reports) = os.pipe(), os.pipe()
    os.write(offers, bytes(range(min(len(tasks), _MOST_SHARED))))
    os.close(offers)

    def take() -> dict[int, _Result]:
        return {at: work(tasks[at]) for (at,) in iter(lambda: os.read(claims, 1), b"")}

    def finish() -> list[_Result]:
        done = take()
        cut_short = contextlib.suppress(EOFError, pickle.UnpicklingError)
        with open(results, "rb", closefd=False) as pipe, cut_short:
            done |= pickle.load(pipe)
        return [done[at] if at in done else work(task) for at, task in enumerate(tasks)]

    try:
        helper: int | None = os.fork()
    except OSError:
        helper = None
    if helper == 0:
        try:
            os.close(results)
            with open(reports, "wb") as pipe:
                pipe.write(pickle.dumps(take()))
        finally:
            os._exit(0)
    os.close(reports)
    try:
        yield finish
    finally:
        os.close(claims)
        os.close(results)
        if helper:
            with contextlib.suppress(ChildProcessError, ProcessLookupError):
                os.kill(helper, signal.SIGKILL)
                os.waitpid(helper, 0)
