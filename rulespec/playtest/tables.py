"""Plays some games of one setup: seeds in, a column of numbers for each fact about them out.

Random bots play in native batches, users' bots in Python, and all others in the study kernels.
The games are the same whichever way they are played.
"""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from typing import Any, TypeAlias

import attrs
import numpy as np
import numpy.typing as npt

from rulespec import bots, native
from rulespec.bots import workspace
from rulespec.bots.hosts import Compiled, Emulated, Host
from rulespec.engine import Engine, PlayFault, State
from rulespec.native import playouts
from rulespec.playtest import study
from rulespec.playtest.jobs import Job, Setup
from rulespec.playtest.subjects import Subjects, action_of

Numbers: TypeAlias = npt.NDArray[np.int64]

LONG_SEARCH = 100
"""In games at the usual budget."""
TIMED_FROM = 0.002
"""A shorter run says more about the cost of a call than about that of a game."""


@attrs.frozen
class Played:
    """`games` has the columns of `study` up to the scores, as rows of an array.

    `details` has all of them, for the first games only. `steps` includes those of search.
    """

    games: Numbers
    details: Numbers
    counters: Numbers
    steps: int
    seconds: float


class Watcher:
    """The study kernels on one host."""

    def __init__(self, table: Table, is_native: bool) -> None:
        engine, subjects = table.engine, table.subjects
        program, players = engine.program, engine.rules.players
        sticks = program.yardsticks
        required = sticks.requirements[:62] if program.cooperative else ()
        own = (function for _, function in (*sticks.means, *required))
        build = native.Build((study.study,), functions=(*workspace.functions_of(program), *own))
        self.host: Host = (
            Compiled(table.native, build) if table.native and is_native else Emulated(engine, build)
        )
        w = workspace.workspace(engine, table.setup.plans, self.host.size)
        s = workspace.Packer(study.FIELDS)
        s.words[study.MOST] = table.job.most
        s.words[study.LEAD_BY] = lead_measure(table.setup)
        s.words[study.ROUND_AT] = engine.layout.slots[subjects.round].start if subjects.round else 0
        s.words[study.MEAN_COUNT] = len(sticks.means)
        s.words[study.REQUIREMENT_COUNT] = len(required)
        s.table(study.ACTION_ITEMS, map(subjects.item_of, subjects.options))
        s.table(study.CARD_ITEMS, (subjects.cards.get(action_of(x), 0) for x in subjects.options))
        s.table(study.SPACE_ITEMS, subjects.space_items())
        s.table(study.STOP_ITEMS, subjects.stop_items())
        s.words[study.TOKENS] = s.counted(list(subjects.tokens(engine.layout)))
        s.room(subjects.size * (study.BY_SEAT + players), study.NOTES)
        s.room(subjects.size, study.TOUCHED)
        s.room(study.MOST_LOOKS, study.LEADERS)
        s.room(self.host.size, study.POSITION)
        self._blocks = self.host.words(w.size, w.words), self.host.words(s.size, s.words)
        self._width = table.width
        self._counters = subjects.size * study.COUNTERS

    def watch(self, seeds: range, script: Sequence[int] | None = None) -> Played:
        host, (w, s) = self.host, self._blocks
        lines = [0] if script is None else [1, *script]
        given = host.words(len(lines), lines)
        out, counters = host.words(self._width * len(seeds)), host.words(self._counters)
        w[workspace.STEPS], started = 0, time.perf_counter()
        host.call(study.study, w, s, seeds.start, len(seeds), given, out, counters)
        seconds = time.perf_counter() - started
        columns = np.array(out, np.int64).reshape(self._width, len(seeds))
        return Played(columns, columns, np.array(counters, np.int64), w[workspace.STEPS], seconds)


def lead_measure(setup: Setup) -> int:
    """Who leads goes by the score, and by the outlook in a game that has none."""
    program = setup.program
    if program.cooperative:
        return workspace.NO_MEASURE
    if program.score:
        return workspace.BY_LOW_SCORE if program.yardsticks.lowest_wins else workspace.BY_SCORE
    return workspace.BY_OUTLOOK if program.yardsticks.outlook else workspace.NO_MEASURE


class Table:
    def __init__(self, job: Job, setup: Setup, neighbour: Table | None = None) -> None:
        """A neighbour with the same program shares its compiled code."""
        self.job = job
        self.setup = setup
        self.engine: Engine = neighbour.engine if neighbour else Engine(setup.program)
        self.native: native.Native | None = neighbour.native if neighbour else None
        if not neighbour and setup.is_native and native.is_available():
            self.native = native.Native(self.engine)
        self.subjects = Subjects(setup.program)
        self._plain = study.SCORES + self.engine.rules.players
        self.width = self._plain + study.MEANS + len(setup.program.yardsticks.means)
        self._watchers: dict[bool, Watcher] = {}

    def _watcher(self, is_native: bool = True) -> Watcher:
        if is_native not in self._watchers:
            self._watchers[is_native] = Watcher(self, is_native)
        return self._watchers[is_native]

    def warm_up(self) -> bool:
        """Compiles at once for a search that will repay it. Tells whether there is one."""
        program = self.setup.program
        budgets = [workspace.budget_of(x, program) for x in self.setup.plans if x.kind == "mcts"]
        usual = workspace.budget_of(bots.plan_of("mcts"), program)
        is_long = max(budgets, default=0) * self.job.games >= LONG_SEARCH * usual
        if is_long:
            self._watcher().host.expect(0, math.inf)
        return is_long

    def play(self, numbers: range) -> Played:
        job, setup = self.job, self.setup
        seeds, left = job.seeds(numbers), job.games - numbers.stop
        watched = seeds[: max(job.detailed - numbers.start, 0)] if setup.is_random else seeds
        left_to_watch = min(left, job.detailed - numbers.stop) if setup.is_random else left
        if any(plan.maker for plan in setup.plans) or (setup.is_random and not self.native):
            games, scripts, seconds = self._in_python(seeds)
            parts = [self._watch(range(x, x + 1), 0, scripts[x - seeds.start]) for x in watched]
        elif self.native and setup.is_random:
            games, seconds = self._in_batches(self.native, seeds, left)
            parts = [self._watch(watched, left_to_watch)] if watched else []
        else:
            parts = [self._watch(watched, left_to_watch)]
            games, seconds = parts[0].games[: self._plain], parts[0].seconds
        nothing = np.zeros((self.width, 0), np.int64)
        details = np.concatenate([nothing, *(part.details for part in parts)], axis=1)
        counters = sum((part.counters for part in parts), np.zeros(1, np.int64))
        return Played(games, details, counters, sum(part.steps for part in parts), seconds)

    def _watch(self, seeds: range, left: int, script: Sequence[int] | None = None) -> Played:
        watcher = self._watcher()
        played = watcher.watch(seeds, script)
        if left > 0 and played.seconds > TIMED_FROM:
            watcher.host.expect(played.seconds, played.seconds / len(seeds) * left)
        for at in np.flatnonzero(played.games[study.RESULT] == study.TO_REDO):
            redone = self._watcher(False).watch(seeds[at : at + 1], script)
            played.games[:, at] = redone.games[:, 0]
            played.counters[:] += redone.counters
        return played

    def _in_batches(self, on: native.Native, seeds: range, left: int) -> tuple[Numbers, float]:
        build, parts, seconds = playouts.build_for(), [], 0.0
        optimised = on.code(build).optimised
        for b in playouts.batches(on, seeds, most=self.job.most, optimised=optimised):
            columns = (b.results, b.winners, b.endings, b.decisions, b.first, b.statuses, *b.scores)
            parts.append(np.array([np.frombuffer(column, np.int64) for column in columns]))
            seconds += b.seconds
        if left and seconds > TIMED_FROM:
            on.code_for(build, seconds, seconds / len(seeds) * left)
        return np.concatenate(parts, axis=1), seconds

    def _in_python(self, seeds: range) -> tuple[Numbers, list[list[int]], float]:
        games, scripts = np.zeros((self._plain, len(seeds)), np.int64), list[list[int]]()
        started = time.perf_counter()
        for at, seed in enumerate(seeds):
            scripts.append([])
            try:
                games[:, at] = self._row(*self.replay(seed, scripts[-1]))
            except PlayFault:
                games[study.RESULT, at] = playouts.FAULTY
                scripts[-1].append(0)
        return games, scripts, time.perf_counter() - started

    def replay(self, seed: int, script: list[int]) -> tuple[State, int]:
        """Plays a game a move at a time, and tells who began. Raises the game's `PlayFault`."""
        plans, state, first = self.setup.plans, self.engine.start(seed), -1
        seats = [bots.make(x, seed, seat, bool(self.native)) for seat, x in enumerate(plans)]
        while state.player is not None and state.decisions < self.job.most:
            first = state.player if first < 0 and playouts.is_playing(state) else first
            moves, move = state.moves(), seats[state.player].choose(bots.Turn(state))
            script.append(next(at for at, listed in enumerate(moves) if listed is move))
            state.apply(move)
        if state.is_over:
            state.winners, state.scores  # noqa: B018  # Working them out can fault too.
        return state, first

    def _row(self, state: State, first: int) -> list[Any]:
        if not state.is_over:
            return [playouts.UNFINISHED, 0, 0, state.decisions, first, 0] + [0] * len(
                self.setup.plans
            )
        ending = self.engine.layout.slots[self.setup.program.ending].read(state.memory)
        winners = sum(1 << seat for seat in state.winners)
        return [playouts.FINISHED, winners, ending, state.decisions, first, 0, *state.scores]
