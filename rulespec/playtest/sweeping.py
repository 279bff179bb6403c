"""A playtest for each value of one or more settings, all on the same seeds."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence

import attrs

from rulespec.english import grammar
from rulespec.game import Game
from rulespec.playtest import aims, reporting
from rulespec.playtest.document import Cell, Curves, Report, Section, bots_in_words, counted
from rulespec.playtest.figures import Figures
from rulespec.playtest.intervals import Estimate
from rulespec.playtest.running import Runner
from rulespec.playtest.trial import Request, Trial
from rulespec_compiler.diagnostics import UsageError

MOST_POINTS = 500
MOST_COLUMNS = 3

_RANGE = re.compile(r"(-?\d{1,18})\s*\.\.\s*(-?\d{1,18})(?:\s*:\s*(\d{1,18}))?")


def values_of(text: str) -> list[str]:
    """`2..6`, `0..100:25` or `red,blue`. A list in square brackets is one value."""
    values: list[str] = []
    for part in map(str.strip, re.split(r",(?![^\[]*\])", text)):
        if found := _RANGE.fullmatch(part):
            numbers = range(int(found[1]), int(found[2]) + 1, int(found[3] or 1) or -1)
            if not numbers or numbers.step < 0:
                raise UsageError(f"`{part}` holds no value. Write LOW..HIGH or LOW..HIGH:STEP.")
            values += map(str, numbers[: MOST_POINTS + 1])
        elif ".." in part or not part:
            raise UsageError(f"`{text}` is no range. Write `2..6`, `0..100:25` or `2,3,5`.")
        else:
            values.append(part)
    return list(dict.fromkeys(values))


@attrs.frozen
class Point:
    settings: dict[str, str]
    measures: dict[str, Estimate]
    verdicts: list[aims.Verdict]

    @property
    def name(self) -> str:
        return _named(self.settings)

    @property
    def result(self) -> str:
        results = {verdict.result for verdict in self.verdicts}
        return next((x for x in (aims.MISSED, aims.UNDECIDED, aims.MET) if x in results), "")


def _named(settings: Mapping[str, str]) -> str:
    return " ".join(f"{name}={value}" for name, value in settings.items())


def _measures(f: Figures, verdicts: list[aims.Verdict]) -> Iterator[tuple[str, Estimate]]:
    for verdict in verdicts:
        bots = "" if verdict.bots == f.setup.bots else f", with {bots_in_words(verdict.bots)} bots"
        yield from ((name + bots, x) for name, x in verdict.measures.items())
    if f.program.cooperative:
        yield "The players win", f.rate(f.won)
    else:
        yield "The first player wins", f.rate(f.wins(by_order=True)[0])
    yield from ((label, x) for name, label in f.labels.items() if (x := f.series(name)))
    if not f.program.cooperative:
        yield "Draws", f.rate(f.draws)


def sweep(
    game: Game,
    values: Mapping[str, Sequence[object]],
    request: Request | None = None,
    runner: Runner | None = None,
) -> Report:
    """Tries every combination of the values."""
    request, runner = request or Request(), runner or Runner()
    if not values or not 1 <= math.prod(map(len, values.values())) <= MOST_POINTS:
        raise UsageError(f"A sweep takes 1 to {MOST_POINTS} combinations of values.")
    for name, tried in values.items():
        # A value that is out of range should stop the sweep now, and not near its end.
        for value in dict.fromkeys((tried[0], tried[-1])):
            game.replace(settings={name: value})
    points, runs = [], []
    for combination in itertools.product(*values.values()):
        settings = dict(zip(values, map(str, combination), strict=True))
        version = game.replace(settings=settings)
        trial = Trial(version, request, runner, _named(settings), [game.program, version.program])
        job, result, figures = trial.play()
        verdicts = list(trial.verdicts(figures))
        points.append(Point(settings, dict(_measures(figures, verdicts)), verdicts))
        runs.append(reporting.data_of(version, job, result, figures, verdicts))
    data = {
        "game": game.title,
        "swept": list(values),
        "meeting_aims": [point.settings for point in points if point.result == aims.MET],
        "runs": runs,
    }
    subtitle = (
        f"{counted(request.games, 'game')} of {counted(game.players, 'player')} for each of "
        f"{counted(len(points), 'value')}. Bots: {bots_in_words(figures.setup.bots)}. "
        f"Seed {request.seed}. {reporting.CAUTION}"
    )
    replays = [
        [point.name, f"{run['replay']} {run['first_seed']}"]
        for point, run in zip(points, runs, strict=True)
    ]
    sections = [
        _values(points),
        *_aims(points),
        Section("First games", ["", "Command"], replays, reporting.LATER_SEEDS, brief=0),
    ]
    title = f"{game.title}: trying {grammar.listed(values)}"
    return Report(title, subtitle, list(_headlines(points)), sections, data)


def _headlines(points: list[Point]) -> Iterator[str]:
    def named(result: str) -> str:
        return "; ".join(point.name for point in points if point.result == result)

    if not any(point.verdicts for point in points):
        yield "The rules state no aim, so no value is picked out."
        return
    met = named(aims.MET)
    yield f"Every aim is met by: {met}." if met else "No value is shown to meet every aim."
    if undecided := named(aims.UNDECIDED):
        yield f"Undecided: {undecided}. More games may decide it."


def _values(points: list[Point]) -> Section:
    swept = next(iter(points[0].settings))

    def spot(point: Point) -> tuple[str, str]:
        others = {name: value for name, value in point.settings.items() if name != swept}
        return _named(others), point.settings[swept]

    chosen, charts = [spot(point) for point in points if point.result == aims.MET], []
    for label in dict.fromkeys(label for point in points for label in point.measures):
        lines: dict[str, list[tuple[str, Estimate]]] = {}
        for point in points:
            if label in point.measures:
                line, value = spot(point)
                lines.setdefault(line, []).append((value, point.measures[label]))
        if any(estimate.value for line in lines.values() for _, estimate in line):
            charts.append(Curves(lines, swept, label, chosen))
    shown = [chart.axis for chart in charts][:MOST_COLUMNS]
    rows: list[list[Cell]] = [
        [point.name, *(point.measures.get(label, "") for label in shown), point.result]
        for point in points
    ]
    columns = ["", *shown, "Aims" * any(point.verdicts for point in points)]
    note = "The bands are the intervals." + " A ring marks a value that meets every aim." * bool(
        chosen
    )
    return Section("Values", columns, rows, note, charts)


def _aims(points: list[Point]) -> Iterator[Section]:
    by_aim: dict[str, list[tuple[str, aims.Verdict]]] = {}
    for point in points:
        for verdict in point.verdicts:
            by_aim.setdefault(verdict.claim.name, []).append((point.name, verdict))
    for name, rows in by_aim.items():
        yield attrs.evolve(reporting.aims_section(rows, f"Aim: {name}"), brief=0)
