"""The statistics of one setup: its totals in, counts and estimates out.

Rates of wins, draws and endings are among the games that finished.
"""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable

import attrs

from rulespec.playtest import intervals, study
from rulespec.playtest.intervals import ALPHA, Estimate
from rulespec.playtest.jobs import Setup
from rulespec.playtest.subjects import Subjects, words
from rulespec.playtest.totals import Outcome, Totals

RATES = ("comebacks",)


@attrs.frozen
class Usage:
    """Of an action, a card in an action, or a space.

    - `offered` is the share of games in which somebody could take it, and `per_game` how often it
      was taken. `taken` is the share of its offers that were, and `by_winner` of those by a winner.
    - `takers_win` is how often a player who took it at all won.
    - `verdict` is "strong" or "weak" if that is more or less than players win on average, even
      allowing for the number of items that were looked at.
    """

    action: str
    name: str
    times: tuple[int, int, int]
    offered: Estimate
    per_game: Estimate
    taken: Estimate
    by_winner: Estimate
    takers_win: Estimate
    verdict: str

    def data(self) -> dict[str, object]:
        times = zip(("times_offered", "times_taken", "times_by_winner"), self.times, strict=True)
        rates = ("offered", "per_game", "taken", "by_winner", "takers_win")
        estimates = {name: getattr(self, name).data() for name in rates}
        names = {"name": self.name, "action": self.action}
        return {**names, **dict(times), **estimates, "verdict": self.verdict}


class Figures:
    def __init__(self, setup: Setup, totals: Totals) -> None:
        self.setup = setup
        self.totals = totals
        self.program = setup.program
        self.players = setup.program.rules.players
        self.subjects = Subjects(setup.program)
        self.games = totals.tables["outcomes"].total()
        self.outcomes = [pair for pair in totals.outcomes() if pair[0].is_finished]
        self.finished = sum(count for _, count in self.outcomes)
        self.studied = totals.tables["studied"][0]

    def count(self, holds: Callable[[Outcome], object]) -> int:
        return sum(count for outcome, count in self.outcomes if holds(outcome))

    def rate(self, hits: int) -> Estimate:
        return intervals.rate(hits, self.finished)

    # ---- Who wins

    def _has_won(self, outcome: Outcome, index: int, by_order: bool) -> int:
        seat = (max(outcome.first, 0) * by_order + index) % self.players
        return outcome.winners >> seat & 1

    def wins(self, by_order: bool = False) -> list[int]:
        return [
            self.count(functools.partial(self._has_won, index=index, by_order=by_order))
            for index in range(self.players)
        ]

    @property
    def won(self) -> int:
        return self.count(lambda outcome: outcome.winners)

    @property
    def draws(self) -> int:
        return 0 if self.program.cooperative else self.finished - self.won

    @property
    def shared(self) -> int:
        return self.count(lambda outcome: outcome.winners.bit_count() > 1)

    @property
    def average(self) -> float:
        """How often a player wins, over all seats."""
        return sum(self.wins()) / self.players / max(self.finished, 1)

    @property
    def has_fixed_order(self) -> bool:
        return all(outcome.first <= 0 for outcome, _ in self.outcomes)

    def seat_advantage(self, alpha: float = ALPHA) -> Estimate:
        """How far the luckiest seat, or place in the turn order, wins more than the average."""
        orders, each = (False,) if self.has_fixed_order else (False, True), []
        # Two players' advantages mirror each other, so they make one test between them.
        tests = len(orders) * (self.players if self.players > 2 else 1)
        for by_order in orders:
            for index in range(self.players):
                total = squares = 0
                for outcome, count in self.outcomes:
                    own = self.players * self._has_won(outcome, index, by_order)
                    total += count * (own - outcome.winners.bit_count())
                    squares += count * (own - outcome.winners.bit_count()) ** 2
                moments = self.finished, total, squares
                each.append(intervals.shift(*moments, self.players, alpha / tests))
        value, low, high = (max(getattr(x, end) for x in each) for end in ("value", "low", "high"))
        return Estimate(value, max(low, 0.0), high, self.finished, True)

    # ---- How games go

    def endings(self) -> dict[str, int]:
        counts = Counter[int]()
        for outcome, count in self.outcomes:
            counts[outcome.ending] += count
        return {x.name: counts[x.id] for x in self.program.rules.endings if counts[x.id]}

    def series(self, name: str) -> Estimate | None:
        count, total, squares = self.totals.moments(name)
        if not count:
            return None
        return (
            intervals.rate(total, count) if name in RATES else intervals.mean(count, total, squares)
        )

    def losses(self) -> dict[str, Estimate]:
        """Among lost games: how often each ending came, and each `require` line was not met."""
        lost, unmet, causes = self.finished - self.won, self.totals.tables["unmet"], {}
        for ending in self.program.rules.endings:
            hits = sum(n for x, n in self.outcomes if x.ending == ending.id and not x.winners)
            if hits:
                causes[f"Ending: {words(ending.name).lower()}"] = intervals.rate(hits, lost)
        for index, (line, _) in enumerate(self.program.yardsticks.requirements if unmet else ()):
            hits = sum(count for mask, count in unmet.items() if mask >> index & 1)
            name = words(line.name).lower() if line.name else line.value.span.text
            causes[f"Not met: {name}"] = intervals.rate(hits, unmet.total())
        return causes

    # ---- What is taken

    def _counter(self, item: int, kind: int, number: int) -> int:
        return self.totals.tables["items"][item * study.COUNTERS + kind + number]

    def times_taken(self, item: int) -> tuple[int, int, int]:
        """The moments of how often an item is taken in a game."""
        total, squares = (
            self._counter(item, kind, study.TIMES_TAKEN) for kind in (study.SUMS, study.SQUARES)
        )
        return self.studied, total, squares

    def _usage(self, item: int, action: str, name: str, among: int) -> Usage:
        def sums(number: int) -> tuple[int, int]:
            return self._counter(item, study.SUMS, number), self._counter(
                item, study.SQUARES, number
            )

        def share_of(tries: int, alpha: float = ALPHA) -> Estimate:
            products, games = (self._counter(item, x, tries) for x in (study.PRODUCTS, study.GAMES))
            return intervals.ratio(sums(tries + 1), sums(tries), products, games, alpha)

        strict, average = share_of(study.TAKEN_BY, ALPHA / among), self.average
        offered, taken, by_winner = (sums(study.TIMES_OFFERED + at)[0] for at in range(3))
        return Usage(
            action,
            name,
            (offered, taken, by_winner),
            intervals.rate(self._counter(item, study.GAMES, study.OFFERED_TO), self.studied),
            intervals.mean(*self.times_taken(item)),
            share_of(study.TIMES_OFFERED),
            share_of(study.TIMES_TAKEN),
            share_of(study.TAKEN_BY),
            "strong" if strict.low > average else "weak" if strict.high < average else "",
        )

    def _was_offered(self, item: int) -> bool:
        return bool(self._counter(item, study.SUMS, study.OFFERED_TO))

    @functools.cached_property
    def actions(self) -> list[Usage]:
        items = self.subjects.actions if self.studied else {}
        return [self._usage(item, name, name, len(items)) for name, item in items.items()]

    @functools.cached_property
    def cards(self) -> list[Usage]:
        """Those that were offered. The first is the one whose takers most surely win most."""
        world = self.subjects.world
        items = [
            (first + at, action, self.subjects.names.thing(card))
            for action, first in self.subjects.cards.items()
            for at, card in enumerate(world.cards)
            if self._was_offered(first + at)
        ]
        found = [self._usage(*item, len(items)) for item in items]
        return sorted(found, key=lambda usage: -usage.takers_win.low)

    @functools.cached_property
    def spaces(self) -> dict[int, Usage]:
        items = {id_: item for id_, item in self.subjects.spaces.items() if self._was_offered(item)}
        return {
            id_: self._usage(item, "", self.subjects.names.thing(id_), len(items))
            for id_, item in items.items()
        }
