"""Everything that the page can ask for, by name: a call in, JSON or a file's bytes out.

Calls about the rules and calls about the table take turns among themselves, so a bot that is
thinking never holds up the editor.
"""

from __future__ import annotations

import contextlib
import threading
import time
from typing import Any

from rulespec.book import PAPERS, PARTS
from rulespec.workbench import calls, tasks
from rulespec.workbench.jobs import Job, Task
from rulespec.workbench.overriding import override
from rulespec.workbench.playing import Playing
from rulespec.workbench.project import Data, Project
from rulespec.workbench.table import BOTS, check_bot
from rulespec_compiler.diagnostics import UsageError

_QUIET_SECONDS = 1.0
"""How long the rules must be left alone before the book's pictures are made."""


class Bench:
    def __init__(self, project: Project) -> None:
        self._rules = _Rules(project)
        self._groups = {
            "rules": (self._rules, threading.Lock()),
            "table": (Playing(project, self._rules.jobs), threading.Lock()),
            "print": (_Printing(project, self._rules.jobs), threading.Lock()),
        }

    def call(self, name: str, arguments: object) -> Any:
        group, _, method = name.partition(".")
        owner, lock = self._groups.get(group, (None, contextlib.nullcontext()))
        if owner is None or method.startswith("_") or method not in vars(type(owner)):
            raise calls.BadCall(f"There is no call `{name}`.")
        with lock:
            return calls.invoke(getattr(owner, method), arguments)

    def close(self) -> None:
        for job in list(self._rules.jobs.values()):
            job.stop()


class _Rules:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.jobs: dict[str, Job] = {}
        self._seen = (0, 0.0)

    def _begin(self, name: str, task: Task, *arguments: object) -> None:
        self.project.good_game()
        self.stop(name)
        self.jobs[name] = Job(self.project.builds, task, self.project.recipe, *arguments)

    def _illustrate(self) -> None:
        project, job = self.project, self.jobs.get("book")
        if self._seen[0] != project.builds:
            self._seen = project.builds, time.monotonic()
        if job and job.builds == project.builds:
            if job.result:
                project.show_book(job.result)
                job.result = None
        elif project.game and time.monotonic() - self._seen[1] > _QUIET_SECONDS:
            self._begin("book", tasks.book)
        else:
            self.stop("book")

    def poll(self, reading: bool = False) -> Data:
        """Pictures are made only while someone is `reading` the book."""
        self.project.notice_changes()
        if reading:
            self._illustrate()
        jobs = {name: job.data() for name, job in list(self.jobs.items())}
        return {"revision": self.project.revision, "jobs": jobs}

    def read(self, books: int = 0) -> Data:
        """`books` is the number of the book that the page has, which is then not sent again."""
        book = None if books == self.project.books else self.project.book
        return {**self.project.data(), "book": book, "bots": BOTS}

    def edit(self, file: str, text: str, version: str, books: int = 0) -> Data:
        self.project.edit(self.project.file(file), text, version)
        return self.read(books)

    def save(self, file: str, text: str, version: str, books: int = 0) -> Data:
        self.project.save(self.project.file(file), text, version)
        return self.read(books)

    def switch(self, players: int | None, variants: list[str], settings: dict[str, str]) -> Data:
        self.project.switch(players, variants, settings)
        return self.read()

    def override(self, file: str, line: int) -> str:
        return override(self.project.good_game(), self.project.file(file), line)

    def check(self) -> None:
        self._begin("check", tasks.check)

    def playtest(self, games: int, bot: str, seed: int, skill: bool) -> None:
        if games < 1:
            raise UsageError("A playtest needs at least one game.")
        self._begin("playtest", tasks.playtest, games, check_bot(bot), seed, skill)

    def stop(self, job: str) -> None:
        if job in self.jobs:
            self.jobs[job].stop()

    def findings(self) -> Data:
        found: tasks.Checked = self._result("check")
        return {"summary": found.summary, "findings": found.findings, "proved": found.proved}

    def report(self) -> str:
        return str(self._result("playtest"))

    def _result(self, name: str) -> Any:
        if name not in self.jobs or self.jobs[name].status != "done":
            raise UsageError(f"The {name} has not finished.")
        return self.jobs[name].result


class _Printing:
    def __init__(self, project: Project, jobs: dict[str, Job]) -> None:
        self.project, self.jobs = project, jobs

    def pdf(self, part: str, paper: str) -> bytes:
        if part not in PARTS or paper not in PAPERS:
            raise calls.BadCall("There is no such part or paper.")
        self.project.good_game()
        job = Job(self.project.builds, tasks.pdf, self.project.recipe, part, paper)
        self.jobs["pdf"] = job
        return bytes(job.wait())

    def flow(self) -> str:
        from rulespec.scene import diagram

        game = self.project.good_game()
        return diagram.svg(game.graph, game.title)
