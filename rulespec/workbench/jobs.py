"""Long work in a process of its own: a task in, its progress and its result out.

The page stays quick meanwhile, and a job that is no longer wanted is stopped at once.
"""

from __future__ import annotations

import contextlib
import itertools
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, Literal

from rulespec_compiler.diagnostics import RulesError, UsageError

Progress = Callable[[str, float, float], None]
"""Is told what is going on, and how much is done out of how much."""
Task = Callable[..., Any]
"""Takes a `Progress`, and then its own arguments."""

_ids = itertools.count(1)


def explained(problem: Exception) -> str:
    match problem:
        case RulesError(diagnostics=[first, *_]):
            where = f"{os.path.basename(first.span.source.path)}, line {first.span.line}: "
            return f"{where * bool(first.span.line)}{first.message} {first.fix}".strip()
        case UsageError():
            return str(problem)
        case OSError(strerror=str(reason)):
            return f"{reason}: {problem.filename}" if problem.filename else reason
    return f"rulespec itself went wrong ({type(problem).__name__}: {problem})."


class Job:
    """`builds` is the project's when it began, which tells whether its result is out of date."""

    def __init__(self, builds: int, task: Task, *arguments: object) -> None:
        self.id, self.builds = next(_ids), builds
        self.status: Literal["running", "done", "failed", "stopped"] = "running"
        self.progress = ("", 0.0, 0.0)
        self.result: Any = None
        self.error = ""
        context = multiprocessing.get_context("spawn")
        receiving, sending = context.Pipe(duplex=False)
        self._process = context.Process(target=_work, args=(sending, task, arguments))
        self._process.start()
        sending.close()
        self._listener = threading.Thread(target=self._listen, args=(receiving,), daemon=True)
        self._listener.start()

    def _listen(self, pipe: Any) -> None:
        with pipe, contextlib.suppress(EOFError, OSError):
            while self.status == "running":
                match pipe.recv():
                    case "progress", value:
                        self.progress = value
                    case "done", value:
                        self.result, self.status = value, "done"
                    case "failed", value:
                        self.error, self.status = value, "failed"
        if self.status == "running":
            self.error, self.status = "The work stopped before it was finished.", "failed"
        self._process.join()

    def wait(self) -> Any:
        self._listener.join()
        if self.status != "done":
            raise UsageError(self.error or "It was stopped.")
        return self.result

    def stop(self) -> None:
        if self.status != "running":
            return
        self.status = "stopped"
        if sys.platform != "win32" and self._process.pid:
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()

    def data(self) -> dict[str, object]:
        progress = dict(zip(("doing", "done", "of"), self.progress, strict=True))
        state = {"status": self.status, "error": self.error}
        return {"id": self.id, "builds": self.builds, **state, **progress}


def _work(pipe: Connection, task: Task, arguments: tuple[object, ...]) -> None:
    if sys.platform != "win32":
        # In a group of its own, its workers can be stopped with it.
        os.setsid()
        os.nice(5)
        threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        pipe.send(("done", task(lambda *now: pipe.send(("progress", now)), *arguments)))
    except Exception as problem:
        pipe.send(("failed", explained(problem)))


def _end_with_parent() -> None:
    if sys.platform != "win32" and (parent := multiprocessing.parent_process()):
        parent.join()
        os.killpg(0, signal.SIGKILL)
