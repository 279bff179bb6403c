"""Who plays the chunks of a job: this process, others on this machine, or a dask cluster.

A chunk depends on nothing but its numbers, so one that is lost with its worker is played again.
"""

from __future__ import annotations

import contextlib
import functools
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import uuid
import zlib
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Any, Protocol

from rulespec.playtest.chunks import Chunk, Room
from rulespec.playtest.jobs import Job, version
from rulespec_compiler.diagnostics import UsageError

MOST_RESTARTS = 3
CONNECT_SECONDS = 10


class Crew(Protocol):
    @property
    def size(self) -> int: ...

    def submit(self, numbers: range) -> Callable[[], Chunk]:
        """Gives a function that waits for the chunk."""

    def close(self) -> None: ...


def cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


class Alone:
    size = 0

    def __init__(self, room: Room) -> None:
        self._room = room

    def submit(self, numbers: range) -> Callable[[], Chunk]:
        return functools.partial(self._room.play, numbers)

    def close(self) -> None:
        """There is nobody to stop."""


_room: Room


def _start_worker(work: Job | Room, lifeline: Any, other_end: Any) -> None:
    global _room
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    other_end.close()

    def leave_with_parent() -> None:
        with contextlib.suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    threading.Thread(target=leave_with_parent, daemon=True).start()
    _room = work if isinstance(work, Room) else Room(work)


def _play_here(numbers: range) -> Chunk:
    return _room.play(numbers)


class Processes:
    """Workers end as soon as this process lets go of their lifeline, also if it is killed."""

    def __init__(self, room: Room, size: int) -> None:
        self.size = size
        self._room = room
        self._restarts = 0
        self._waiting: dict[range, Future[Chunk]] = {}
        self._start()

    def _start(self) -> None:
        # A fork starts at once and has the compiled code, but is safe only without other threads.
        forks = sys.platform == "linux" and threading.active_count() == 1
        context = multiprocessing.get_context("fork" if forks else "spawn")
        self._ends = context.Pipe(duplex=False)
        work = self._room if forks else self._room.job
        self._pool = ProcessPoolExecutor(self.size, context, _start_worker, (work, *self._ends))

    def _send(self, numbers: range) -> None:
        try:
            self._waiting[numbers] = self._pool.submit(_play_here, numbers)
        except BrokenExecutor as problem:
            self._waiting[numbers] = Future()
            self._waiting[numbers].set_exception(problem)

    def submit(self, numbers: range) -> Callable[[], Chunk]:
        self._send(numbers)
        return functools.partial(self._wait, numbers)

    def _wait(self, numbers: range) -> Chunk:
        while isinstance(self._waiting[numbers].exception(), BrokenExecutor):
            self._restarts += 1
            if self._restarts > MOST_RESTARTS:
                raise UsageError("The worker processes keep dying. Try `--workers 1`.")
            self.close()
            self._start()
            for lost in self._waiting:
                self._send(lost)
        return self._waiting.pop(numbers).result()

    def close(self) -> None:
        for end in self._ends:
            end.close()
        self._pool.shutdown(cancel_futures=True)


_threads = threading.local()


def _play_remotely(packed: bytes, wanted: str, numbers: range) -> Chunk:
    if version() != wanted:
        raise UsageError("A worker has another version of rulespec. Install the same one on all.")
    if getattr(_threads, "packed", None) != packed:
        _threads.room = Room(pickle.loads(zlib.decompress(packed)))
        _threads.packed = packed
        for table in _threads.room.tables:
            table.warm_up()
    room: Room = _threads.room
    return room.play(numbers)


def connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("--cluster needs dask: pip install 'rulespec[cluster]'") from None
    if not address.strip():
        raise UsageError("--cluster takes a scheduler's address, such as tcp://HOST:8786.")
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError) as problem:
        raise UsageError(f"There is no dask scheduler at `{address}`: {problem}") from None


class Cluster:
    """Each task carries the whole job, so a worker needs no file and nothing from another task."""

    def __init__(self, client: Any, job: Job) -> None:
        self._client = client
        self._packed = zlib.compress(pickle.dumps(job), 1)
        self._waiting: dict[range, Any] = {}
        self.size = 1
        self._count_workers()

    def _count_workers(self) -> None:
        self.size = max(sum(self._client.nthreads().values()), 1)

    def submit(self, numbers: range) -> Callable[[], Chunk]:
        self._waiting[numbers] = self._client.submit(
            _play_remotely,
            self._packed,
            version(),
            numbers,
            key=f"playtest-{uuid.uuid4().hex}",
            priority=-numbers.start,
        )
        return functools.partial(self._wait, numbers)

    def _wait(self, numbers: range) -> Chunk:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        try:
            chunk: Chunk = self._waiting.pop(numbers).result()
            self._count_workers()
        except (CancelledError, KilledWorker, OSError, ImportError) as problem:
            raise UsageError(
                f"The cluster could not play the games ({type(problem).__name__}: {problem}). "
                "The same command goes on from here."
            ) from None
        return chunk

    def close(self) -> None:
        for future in self._waiting.values():
            future.release()
