"""Compares two versions of a game on the same seeds, and says which differences are real.

A difference is real if it passes Holm's correction for all that were looked at. So two versions
that play alike show any at all in at most one comparison of twenty.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import attrs

from rulespec.game import Game
from rulespec.playtest import aims, intervals, reporting
from rulespec.playtest.document import Cell, Dots, Report, Section, bots_in_words, counted, signed
from rulespec.playtest.figures import RATES, Figures
from rulespec.playtest.intervals import ALPHA, Estimate
from rulespec.playtest.running import Runner
from rulespec.playtest.subjects import words
from rulespec.playtest.totals import Totals
from rulespec.playtest.trial import Request, Trial, run

MOST_TOLD = 4
"""How many real differences the headlines spell out."""

_WHEN = ("before", "after")
_EVENTS = {
    "win_rate": "The players win",
    "wins_by_turn_order.0": "The first player wins",
    "draws": "Draws",
    "unfinished": "Cut off",
}


@attrs.frozen
class Difference:
    """`name` is for programs, and `label` for people."""

    name: str
    label: str
    before: Estimate
    after: Estimate
    change: Estimate
    p: float

    @property
    def is_real(self) -> bool:
        return self.p < ALPHA

    def data(self) -> dict[str, Any]:
        estimates = {name: getattr(self, name).data() for name in ("before", "after", "change")}
        return {
            "name": self.name,
            "label": self.label,
            **estimates,
            "p": self.p,
            "real": self.is_real,
        }


def _measures(old: Figures, new: Figures) -> Iterator[tuple[str, str, bool]]:
    """Each one's key, its label, and whether it is a rate."""
    yield from ((f"wins.{seat}", f"Player {seat + 1} wins", True) for seat in range(old.players))
    for key, label in _EVENTS.items():
        if key != "wins_by_turn_order.0" or not (old.has_fixed_order and new.has_fixed_order):
            yield key, label, True
    yield from ((key, label, key in RATES) for key, label in new.labels.items())
    endings = {**old.endings(), **new.endings()}
    for name in endings if len(endings) > 1 else ():
        yield f"endings.{name}", f"Ended by {words(name).lower()}", True


def _differences(old: Figures, new: Figures, paired: Totals) -> Iterator[Difference]:
    for key, label, is_rate in _measures(old, new):
        before, after, change = (
            paired.moments(f"{x} {key}") for x in ("before", "after", "change")
        )
        if not (before[2] or after[2]):
            continue
        p = intervals.paired_p(*change, is_rate)
        if is_rate:
            both = intervals.rate(before[1], before[0]), intervals.rate(after[1], after[0])
            yield Difference(key, label, *both, intervals.shift(*change), p)
        else:
            both = intervals.mean(*before), intervals.mean(*after)
            yield Difference(key, label, *both, intervals.mean(*change), p)
    for name, item in old.subjects.actions.items():
        if name in new.subjects.actions:
            before, after = old.times_taken(item), new.times_taken(new.subjects.actions[name])
            if before[1] or after[1]:
                both = intervals.mean(*before), intervals.mean(*after)
                label = f"{words(name)}, times a game"
                yield Difference(
                    f"actions.{name}", label, *both, *intervals.unpaired(before, after)
                )


def _section(title: str, found: list[Difference], note: str, brief: int | None) -> Section:
    rows: list[list[Cell]] = [
        [x.label, x.before, x.after, signed(x.change), f"{x.change.games:,}"] for x in found
    ]
    rates = [(x.label, x.change) for x in found if x.change.is_rate]
    marked = [x.label for x in found if x.is_real]
    charts = [Dots(rates, "Change from before to after", 0.0, marked)] if rates else []
    return Section(title, ["", "Before", "After", "Change", "Games"], rows, note, charts, brief)


def compare(
    before: Game, after: Game, request: Request | None = None, runner: Runner | None = None
) -> Report:
    request, runner, games = request or Request(), runner or Runner(), (before, after)
    programs = [game.program for game in games]
    trials = [
        Trial(game, request, runner, title, programs)
        for game, title in zip(games, ("Before", "After"), strict=True)
    ]
    job = attrs.evolve(request.job("Pairs", *(trial.setup for trial in trials)), is_paired=True)
    result = run(runner, job, *games)
    old, new = figures = list(map(Figures, job.setups, result.totals))
    found = list(_differences(old, new, result.totals[-1]))
    adjusted = intervals.holm([one.p for one in found])
    found = [attrs.evolve(one, p=p) for one, p in zip(found, adjusted, strict=True)]
    real, unclear = ([x for x in found if x.is_real == wanted] for wanted in (True, False))
    verdicts = [list(trial.verdicts(one)) for trial, one in zip(trials, figures, strict=True)]
    data: dict[str, Any] = {
        "games": request.games,
        "seed": request.seed,
        "engine": result.engine,
        "real": [one.name for one in real],
        "differences": [one.data() for one in found],
    }
    for when, game, one, judged in zip(_WHEN, games, figures, verdicts, strict=True):
        data[when] = reporting.data_of(game, job, result, one, judged)
    judged_rows = [
        (f"{verdict.claim.name}, {when}", verdict)
        for when, judged in zip(_WHEN, verdicts, strict=True)
        for verdict in judged
    ]
    replays = [[x.title(), f"{data[x]['replay']} {data[x]['first_seed']}"] for x in _WHEN]
    sections = [
        _section("Real differences", real, "Chance alone would hardly give these.", None),
        _section("Within chance", unclear, "More games might show some of these to be real.", 6),
        reporting.aims_section(sorted(judged_rows, key=lambda row: row[1].claim.name)),
        Section("The first pair", ["", "Command"], replays, reporting.LATER_SEEDS),
    ]
    names = [f"{game.title}{reporting.settings_in_words(game)}" for game in games]
    subtitle = (
        f"Before: {names[0]}. After: {names[1]}. {counted(request.games, 'pair')} of games of "
        f"{counted(before.players, 'player')}. Bots: {bots_in_words(old.setup.bots)}. "
        f"Seed {request.seed}. {reporting.CAUTION}"
    )
    headlines = [*_headlines(real, len(found)), *_changed_aims(*verdicts)]
    title = f"{after.title}: what changed"
    return Report(title, subtitle, headlines, [x for x in sections if x.rows], data)


def _headlines(real: list[Difference], measures: int) -> Iterator[str]:
    if not real:
        yield f"No real difference was found in {counted(measures, 'measure')}."
        return
    yield f"{counted(len(real), 'real difference')} in {counted(measures, 'measure')}."
    for one in sorted(real, key=lambda one: one.p)[:MOST_TOLD]:
        before, after = (x.number(x.value) for x in (one.before, one.after))
        if before == after:
            before, after = (one.change.number(x.value) for x in (one.before, one.after))
        yield f"{one.label}: {'up' if one.change.value > 0 else 'down'} from {before} to {after}."


def _changed_aims(before: list[aims.Verdict], after: list[aims.Verdict]) -> Iterator[str]:
    was = {verdict.claim.name: verdict.result for verdict in before}
    for verdict in after:
        if was.get(verdict.claim.name, verdict.result) != verdict.result:
            name = verdict.claim.name
            yield f"The aim “{name}” was {was[name]} and is now {verdict.result}."
