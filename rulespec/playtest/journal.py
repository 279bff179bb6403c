"""A job's progress, kept in the user's cache folder so that it survives Ctrl-C or a crash.

Totals and rows are saved in one transaction, so no game is lost or doubled. If the file is in use
or cannot be written, a temporary one serves, and the run just cannot be resumed.
"""

from __future__ import annotations

import contextlib
import json
import sqlite3
import time
import zlib
from collections.abc import Iterator
from pathlib import Path

from rulespec.playtest.jobs import Job
from rulespec.playtest.totals import Result, Totals
from rulespec_compiler import cache
from rulespec_compiler.diagnostics import UsageError

KEPT_FOR_SECONDS = 30 * 24 * 3600


def folder() -> Path:
    return cache.home() / "playtests"


class Journal:
    """`result` is what had been saved. `path` is None if nothing outlasts this process."""

    def __init__(self, job: Job, lasting: bool) -> None:
        self.path: Path | None = None
        self.result = Result([Totals() for _ in range(len(job.setups) + 1)])
        for _ in range(2 if lasting else 0):
            path = folder() / f"{job.key}.sqlite"
            try:
                folder().mkdir(mode=0o700, parents=True, exist_ok=True)
                self._open(path)
            except (sqlite3.OperationalError, OSError):
                break
            except (sqlite3.DatabaseError, ValueError, TypeError):
                remove(path)
            else:
                self.path = path
                return
        self._open("")

    def _open(self, path: Path | str) -> None:
        self._db = db = sqlite3.connect(path, timeout=0)
        try:
            db.executescript(
                "pragma locking_mode = exclusive; begin exclusive;"
                "create table if not exists result (id integer primary key, data text);"
                "create table if not exists rows (first integer primary key, data blob); commit;"
            )
            for (data,) in db.execute("select data from result"):
                totals, *rest = json.loads(data)
                self.result = Result(list(map(Totals.load, totals)), *rest)
        except Exception:
            db.close()
            raise

    def save(self, result: Result, rows: list[tuple[int, bytes]]) -> None:
        data = [[one.dump() for one in result.totals], result.games, result.seconds, result.engine]
        try:
            with self._db:
                self._db.executemany("insert into rows values (?, ?)", rows)
                self._db.execute("replace into result values (0, ?)", [json.dumps(data)])
        except sqlite3.Error as problem:
            raise UsageError(f"The games cannot be saved in {folder()}: {problem}.") from None

    def rows(self) -> Iterator[bytes]:
        for (data,) in self._db.execute("select data from rows order by first"):
            yield zlib.decompress(data)

    def close(self) -> None:
        self._db.close()


def remove(path: Path) -> None:
    for file in (path, path.with_name(f"{path.name}-journal")):
        with contextlib.suppress(OSError):
            file.unlink()


def forget_old() -> None:
    with contextlib.suppress(OSError):
        for path in folder().glob("*.sqlite"):
            if time.time() - path.stat().st_mtime > KEPT_FOR_SECONDS:
                remove(path)
