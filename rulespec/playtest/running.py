"""Runs jobs: cuts each into chunks of about half a second, and adds them up in order.

Only a few chunks are under way at once, so memory does not grow with the number of games.
"""

from __future__ import annotations

import collections
import contextlib
import time
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any

from rulespec.playtest import crews, journal
from rulespec.playtest.chunks import Chunk, Room
from rulespec.playtest.jobs import Job
from rulespec.playtest.journal import Journal
from rulespec.playtest.totals import Result

CHUNK_SECONDS = 0.4
MOST_IN_A_CHUNK = 1 << 16
TRIAL_SECONDS = 0.004
"""A job starts in this process, until a chunk is long enough to tell if workers would pay."""
SHARED_FROM_SECONDS = 0.05
SAVE_SECONDS = 1.0

Progress = Callable[[str, int, int], None]
"""Is told a job's title, the games done, and the games in all. It may raise to stop the job."""


class Runner:
    """Use it in a `with`. If it `resumes`, what it has played is kept until that ends well.

    `workers` is a number of processes, or None for one on each core. `on_resume` is told how many
    games of a job were found done.
    """

    def __init__(
        self,
        workers: int | None = 1,
        cluster: str | None = None,
        progress: Progress | None = None,
        resumes: bool = False,
        on_resume: Progress | None = None,
    ) -> None:
        self.workers = workers or crews.cores()
        self.kept: list[Path] = []
        self._address = cluster
        self._client: Any = None
        self._progress = progress or (lambda *_: None)
        self._on_resume = on_resume or (lambda *_: None)
        self._resumes = resumes
        self._with_rows: dict[Job, Journal] = {}

    def __enter__(self) -> Runner:
        if self._address is not None:
            self._client = crews.connect(self._address)
        return self

    def __exit__(self, problem: type[BaseException] | None, *_: object) -> None:
        for one in self._with_rows.values():
            one.close()
        if self._client:
            self._client.close()
        if problem is None and self._resumes:
            for path in self.kept:
                journal.remove(path)
            journal.forget_old()

    def rows(self, job: Job) -> Iterator[bytes]:
        """The lines of the CSV, for a job that has run and `keeps_rows`."""
        return self._with_rows[job].rows()

    def run(self, job: Job) -> Result:
        """Raises the `PlayFault` of the first game that has one, with its setup as `.setup`."""
        kept = Journal(job, self._resumes)
        self.kept += [kept.path] if kept.path else []
        if job.keeps_rows:
            self._with_rows[job] = kept
        try:
            if kept.result.games:
                self._on_resume(job.title, kept.result.games, job.games)
            self._progress(job.title, kept.result.games, job.games)
            if kept.result.games < job.games:
                self._play(Room(job), kept)
        finally:
            if not job.keeps_rows:
                kept.close()
        return kept.result

    def _play(self, room: Room, kept: Journal) -> None:
        job, result, saved = room.job, kept.result, time.monotonic()
        rows: list[tuple[int, bytes]] = []
        busy: dict[str, float] = collections.defaultdict(float)
        before = result.seconds
        with contextlib.closing(self._chunks(room, result.games)) as chunks:
            for chunk, is_shared in chunks:
                if chunk.fault:
                    raise_fault(room, *chunk.fault)
                for total, part in zip(result.totals, chunk.totals, strict=True):
                    total.add(part)
                busy[chunk.worker] += chunk.seconds * is_shared
                before += chunk.seconds * (not is_shared)
                result.games, result.seconds = chunk.numbers.stop, before + max(busy.values())
                result.engine = result.engine if chunk.is_native else "interpreter"
                rows += [(chunk.numbers.start, chunk.rows)] if chunk.rows else []
                # Only whole chunks are saved: Ctrl-C may strike in the middle of adding one.
                if result.games == job.games or time.monotonic() - saved > SAVE_SECONDS:
                    kept.save(result, rows)
                    rows, saved = [], time.monotonic()
                self._progress(job.title, result.games, job.games)

    def _chunks(self, room: Room, done: int) -> Generator[tuple[Chunk, bool]]:
        job, size, crew = room.job, 1, crews.Alone(room)
        waiting: collections.deque[Callable[[], Chunk]] = collections.deque()
        hired: crews.Crew = crew
        try:
            if self._client:
                hired = crews.Cluster(self._client, job)
            elif any([table.warm_up() for table in room.tables]) and self.workers > 1:  # noqa: C419
                hired = crews.Processes(room, min(self.workers, job.games - done))
            while waiting or done < job.games:
                while done < job.games and len(waiting) <= 3 * hired.size:
                    # Chunks shrink towards the end, so that all workers finish together.
                    fair = max((job.games - done) // (2 * hired.size or 1), 1 + size // 8)
                    numbers = range(done, min(done + min(size, fair), job.games))
                    waiting.append(hired.submit(numbers))
                    done = numbers.stop
                chunk = waiting.popleft()()
                yield chunk, hired is not crew
                games, left = len(chunk.numbers), job.games - done
                fitting = int(CHUNK_SECONDS * games / max(chunk.elapsed, 1e-6))
                size = max(1, min(fitting, max(size, 4 * games), MOST_IN_A_CHUNK))
                is_timed = chunk.seconds > TRIAL_SECONDS or games == MOST_IN_A_CHUNK
                is_long = is_timed and chunk.seconds / games * left > SHARED_FROM_SECONDS
                if hired is crew and self.workers > 1 and is_long:
                    hired = crews.Processes(room, min(self.workers, left))
        finally:
            hired.close()


def raise_fault(room: Room, index: int, seed: int) -> None:
    """Plays the game again a move at a time, which gives its fault with words and a record."""
    table = room.tables[index]
    try:
        table.replay(seed, [])
    except Exception as fault:
        fault.setup = table.setup  # type: ignore[attr-defined]
        raise
    raise RuntimeError(f"the game of seed {seed} faults in a batch but not when it is played again")
