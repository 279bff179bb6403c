"""A worker's whole task: a job and some of its game numbers in, their totals out."""

from __future__ import annotations

import csv
import io
import os
import socket
import threading
import time
import zlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

from rulespec.native.playouts import FAULTY, FINISHED, UNFINISHED
from rulespec.playtest import study
from rulespec.playtest.jobs import Job
from rulespec.playtest.tables import Numbers, Played, Table, lead_measure
from rulespec.playtest.totals import COUNT, SQUARES, SUM, Totals
from rulespec_compiler.core.expressions import NO_NUMBER

Series = tuple[str, Any, Any]
"""A name, a number for each game, and whether the game has that number."""


@attrs.frozen
class Chunk:
    """`seconds` is for the games alone, and `elapsed` for all the work but compiling.

    `fault` is the setup and the seed of the first game that met one. `rows` are compressed.
    """

    numbers: range
    totals: list[Totals]
    rows: bytes
    fault: tuple[int, int] | None
    seconds: float
    elapsed: float
    worker: str
    is_native: bool


class Room:
    """The tables of one job."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.tables: list[Table] = []
        for setup in job.setups:
            alike = (table for table in self.tables if table.setup.program is setup.program)
            self.tables.append(Table(job, setup, next(alike, None)))

    def play(self, numbers: range) -> Chunk:
        job, tables, started = self.job, self.tables, time.thread_time()
        played = [table.play(numbers) for table in tables]
        seeds = job.seeds(numbers)
        faults = [
            (int(at), index)
            for index, one in enumerate(played)
            for at in np.flatnonzero(one.games[study.RESULT] == FAULTY)[:1]
        ]
        fault = next(((index, seeds[at]) for at, index in sorted(faults)), None)
        for table, one in zip(tables, played, strict=True):
            _cut_off(table, one.games)
            _cut_off(table, one.details)
        totals = [_totals(table, one, seeds) for table, one in zip(tables, played, strict=True)]
        totals.append(_differences(tables, played) if job.is_paired else Totals())
        rows = _rows(tables[0], played[0].games, numbers, seeds) if job.keeps_rows else b""
        seconds = sum(one.seconds for one in played)
        elapsed = max(seconds, time.thread_time() - started)
        worker = f"{socket.gethostname()} {os.getpid()} {threading.get_ident()}"
        return Chunk(numbers, totals, rows, fault, seconds, elapsed, worker, bool(tables[0].native))


def _cut_off(table: Table, games: Numbers) -> None:
    """A game that a limit for programs stops without a winner is no draw, and no loss."""
    for ending in table.subjects.limits:
        games[study.RESULT, (games[study.ENDING] == ending) & (games[study.WINNERS] == 0)] = (
            UNFINISHED
        )


def _counts(values: Numbers) -> Counter[int]:
    low = int(values.min()) if len(values) else 0
    if len(values) and int(values.max()) - low < 4 * len(values):
        bins = np.bincount(values - low)
        found = np.flatnonzero(bins)
        return Counter(dict(zip((found + low).tolist(), bins[found].tolist(), strict=True)))
    found, counts = np.unique(values, return_counts=True)
    return Counter(dict(zip(found.tolist(), counts.tolist(), strict=True)))


def _moments(counts: Counter[int]) -> Counter[int]:
    return Counter(
        {
            COUNT: counts.total(),
            SUM: sum(value * count for value, count in counts.items()),
            SQUARES: sum(value * value * count for value, count in counts.items()),
        }
    )


def _series(table: Table, played: Played) -> Iterator[Series]:
    program, games, details = table.setup.program, played.games, played.details
    players, winners = program.rules.players, games[study.WINNERS]
    finished = games[study.RESULT] == FINISHED
    yield "moves", games[study.DECISIONS], np.ones_like(finished)
    if program.score and program.cooperative:
        yield "score", games[study.SCORES], finished
    elif program.score:
        scores = games[study.SCORES :] * (-1 if program.yardsticks.lowest_wins else 1)
        has_won = (winners >> np.arange(players)[:, None] & 1).astype(bool)
        least = scores.min(axis=0)
        best, next_best = (np.where(x, scores, least).max(axis=0) for x in (has_won, ~has_won))
        yield "margin", best - next_best, finished & (winners != 0)
    finished, extra = details[study.RESULT] == FINISHED, details[study.SCORES + players :]
    if table.subjects.round:
        yield "rounds", extra[study.ROUNDS], finished
    if lead_measure(table.setup):
        winners, leaders = details[study.WINNERS], extra[study.HALFWAY]
        yield "lead_changes", extra[study.LEAD_CHANGES], finished
        has_trailer = finished & (winners != 0) & (leaders != (1 << players) - 1)
        yield "comebacks", winners & leaders == 0, has_trailer
    for index, values in enumerate(extra[study.MEANS :]):
        yield f"mean {index}", values, finished & (values != NO_NUMBER)


def _totals(table: Table, played: Played, seeds: range) -> Totals:
    totals, games, details = Totals(), played.games, played.details
    finished, endings = games[study.RESULT] == FINISHED, games[study.ENDING]
    keys = games[study.WINNERS] << 24 | endings << 8 | games[study.FIRST] + 1 << 1 | finished
    totals.tables["outcomes"] = _counts(keys)

    def pick(name: str, ranks: Any, valid: Any) -> None:
        if len(found := np.flatnonzero(valid)):
            at = int(found[0] if ranks is None else found[ranks[found].argmin()])
            totals.picks[name] = 0 if ranks is None else int(ranks[at]), seeds[at]

    for name, values, valid in _series(table, played):
        counts = _counts(values[valid].astype(np.int64))
        totals.tables[name] = _moments(counts)
        for value, count in counts.items():
            # Three digits keep the table small, however widely the values spread.
            totals.tables[f"spread of {name}"][round(value, 3 - len(str(abs(value))))] += count
        if name == "moves":
            pick("shortest", values, finished)
            pick("longest", -values, finished)
        elif name == "margin":
            pick("widest_margin", -values, valid)
        elif name == "comebacks":
            pick("comeback", None, values & valid)
    pick("unfinished", None, ~finished)
    pick("no_winner", None, finished & (games[study.WINNERS] == 0))
    for ending in table.setup.program.rules.endings:
        pick(f"endings.{ending.name}", None, finished & (endings == ending.id))
    watched = details[study.RESULT] == FINISHED
    unmet = details[study.SCORES + len(table.setup.plans) + study.UNMET]
    totals.tables["unmet"] = _counts(unmet[watched & (details[study.WINNERS] == 0)])
    used = np.flatnonzero(played.counters)
    totals.tables["items"].update(
        dict(zip(used.tolist(), played.counters[used].tolist(), strict=True))
    )
    totals.tables["studied"][0] = int((details[study.ENDING] != 0).sum())
    totals.tables["steps"][0] = played.steps
    return totals


def _events(table: Table, games: Numbers, endings: list[str]) -> Iterator[Series]:
    """What either happens in a game or does not."""
    program, winners, first = table.setup.program, games[study.WINNERS], games[study.FIRST]
    finished = games[study.RESULT] == FINISHED
    yield "unfinished", ~finished, np.ones_like(finished)
    if program.cooperative:
        yield "win_rate", winners != 0, finished
    else:
        for seat in range(program.rules.players):
            yield f"wins.{seat}", winners >> seat & 1, finished
        yield "wins_by_turn_order.0", winners >> np.maximum(first, 0) & 1, finished & (first >= 0)
        yield "draws", winners == 0, finished
    ids = {ending.name: ending.id for ending in program.rules.endings}
    for name in endings:
        yield f"endings.{name}", games[study.ENDING] == ids.get(name, -1), finished


def _differences(tables: list[Table], played: list[Played]) -> Totals:
    """For each measure: its moments in either version, and those of the change from one to two."""
    endings = list(dict.fromkeys(x.name for t in tables for x in t.setup.program.rules.endings))
    old, new = (
        {name: rest for name, *rest in (*_events(table, one.games, endings), *_series(table, one))}
        for table, one in zip(tables, played, strict=True)
    )
    totals = Totals()
    for name in old.keys() & new.keys():
        (before, had), (after, has) = old[name], new[name]
        both = np.flatnonzero(had[: len(has)] & has[: len(had)])
        before, after = before[both].astype(np.int64), after[both].astype(np.int64)
        for part, values in (("before", before), ("after", after), ("change", after - before)):
            totals.tables[f"{part} {name}"] = _moments(_counts(values))
    return totals


CSV_COLUMNS = ("game", "seed", "bots", "result", "ending", "winners", "first_player", "moves")


def as_text(text: str) -> str:
    """A spreadsheet takes a cell that begins with an apostrophe for text, never for a formula."""
    return f"'{text}" if text[:1] in "=+-@\t\r\n " and text else text


def _rows(table: Table, games: Numbers, numbers: range, seeds: range) -> bytes:
    program, text = table.setup.program, io.StringIO()
    # Some spreadsheets split at semicolons or tabs as well, but none inside quotes.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    bots, seats = as_text(",".join(table.setup.bots)), range(program.rules.players)
    endings = {ending.id: as_text(ending.name) for ending in program.rules.endings}
    won = {
        mask: " ".join(str(seat + 1) for seat in seats if mask >> seat & 1)
        for mask in np.unique(games[study.WINNERS]).tolist()
    }
    nobody = "loss" if program.cooperative else "draw"
    for number, seed, row in zip(numbers, seeds, games.T.tolist(), strict=True):
        result, winners, ending, moves, first, _, *scores = row
        how = "cut off" if result != FINISHED else "win" if winners else nobody
        facts = bots, how, endings.get(ending, ""), won[winners], first + 1 or "", moves
        writer.writerow([number + 1, seed, *facts, *(x if ending else "" for x in scores)])
    return zlib.compress(text.getvalue().encode(errors="replace"), 1)
