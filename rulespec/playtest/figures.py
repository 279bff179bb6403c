"""The statistics of one setup: its totals in, counts and estimates out.

Rates of wins, draws and endings are among the games that finished.
"""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

import attrs

from rulespec.english import grammar
from rulespec.playtest import intervals, study
from rulespec.playtest.intervals import ALPHA, Estimate
from rulespec.playtest.jobs import Setup
from rulespec.playtest.subjects import Subjects, words
from rulespec.playtest.totals import Outcome, Totals
from rulespec_compiler.model.world import Kind

SERIES = {
    "rounds": "Rounds in a game",
    "moves": "Moves in a game",
    "margin": "Winning margin",
    "score": "Score",
    "lead_changes": "Changes of lead",
    "comebacks": "Won from behind at halfway",
}
"""What has a number in each game, with its label."""
RATES = ("comebacks",)


@attrs.frozen
class Usage:
    """Of an action, a card in an action, or a space.

    - `offered` is the share of games in which somebody could take it, and `per_game` how often it
      was taken. `taken` is the share of its offers that were, and `by_winner` of those by a winner.
    - `takers_win` is how often a player who took it at all won.
    """

    name: str
    times: tuple[int, int, int]
    offered: Estimate
    per_game: Estimate
    taken: Estimate
    by_winner: Estimate
    takers_win: Estimate

    def data(self) -> dict[str, object]:
        times = zip(("times_offered", "times_taken", "times_by_winner"), self.times, strict=True)
        rates = ("offered", "per_game", "taken", "by_winner", "takers_win")
        return {"name": self.name, **dict(times), **{x: getattr(self, x).data() for x in rates}}


@attrs.frozen
class Card:
    """`par` is how often the takers of the action's other cards won, or else any player.

    `verdict` is "strong" or "weak" if its own takers clearly won more or less than that, even
    allowing for the number of cards that were looked at.
    """

    action: str
    usage: Usage
    par: Estimate
    verdict: str | None

    def data(self) -> dict[str, object]:
        own = {"action": self.action, "par": self.par.data(), "verdict": self.verdict}
        return {**self.usage.data(), **own}


class Loss(NamedTuple):
    """A cause of loss: an `ending`, or a `require` line of the winner that was not met."""

    kind: str
    name: str
    share: Estimate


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

    @functools.cached_property
    def labels(self) -> dict[str, str]:
        """For each series. Rounds go by the game's own word for them."""
        passes = words(grammar.plural(self.subjects.round.name if self.subjects.round else "round"))
        return {**SERIES, "rounds": f"{passes} in a game"}

    def losses(self) -> Iterator[Loss]:
        """Among the lost games of a cooperative game."""
        if not self.program.cooperative:
            return
        lost, unmet = self.finished - self.won, self.totals.tables["unmet"]
        for ending in self.program.rules.endings:
            hits = sum(n for x, n in self.outcomes if x.ending == ending.id and not x.winners)
            if hits:
                yield Loss("ending", ending.name, intervals.rate(hits, lost))
        for index, (line, _) in enumerate(self.program.yardsticks.requirements if unmet else ()):
            hits = sum(count for mask, count in unmet.items() if mask >> index & 1)
            name = line.name or line.value.span.text
            yield Loss("require", name, intervals.rate(hits, unmet.total()))

    # ---- What is taken

    def _counter(self, item: int, kind: int, number: int) -> int:
        return self.totals.tables["items"][item * study.COUNTERS + kind + number]

    def _sums(self, item: int, number: int) -> tuple[int, int]:
        return self._counter(item, study.SUMS, number), self._counter(item, study.SQUARES, number)

    def times_taken(self, item: int) -> tuple[int, int, int]:
        """The moments of how often an item is taken in a game."""
        return self.studied, *self._sums(item, study.TIMES_TAKEN)

    def _share_of(self, item: int, tries: int, alpha: float = ALPHA) -> Estimate:
        """The hits are the item's next number after the `tries`."""
        products, games = (self._counter(item, x, tries) for x in (study.PRODUCTS, study.GAMES))
        hits = self._sums(item, tries + 1)
        return intervals.ratio(hits, self._sums(item, tries), products, games, alpha)

    def _usage(self, item: int, name: str) -> Usage:
        offered, taken, by_winner = (self._sums(item, study.TIMES_OFFERED + x)[0] for x in range(3))
        return Usage(
            name,
            (offered, taken, by_winner),
            intervals.rate(self._counter(item, study.GAMES, study.OFFERED_TO), self.studied),
            intervals.mean(*self.times_taken(item)),
            self._share_of(item, study.TIMES_OFFERED),
            self._share_of(item, study.TIMES_TAKEN),
            self._share_of(item, study.TAKEN_BY),
        )

    def _was_offered(self, item: int) -> bool:
        return bool(self._counter(item, study.SUMS, study.OFFERED_TO))

    @functools.cached_property
    def actions(self) -> list[Usage]:
        items = self.subjects.actions if self.studied else {}
        return [self._usage(item, name) for name, item in items.items()]

    def _cards(self, action: str, names: dict[int, str], alpha: float) -> Iterator[Card]:
        takers, winners = (
            Counter({item: self._sums(item, number)[0] for item in names})
            for number in (study.TAKEN_BY, study.WON_BY)
        )
        all_takers, all_winners = takers.total(), winners.total()
        for item, name in names.items():
            others, own = all_takers - takers[item], self._share_of(item, study.TAKEN_BY, alpha)
            share = (all_winners - winners[item]) / others if others else self.average
            par = intervals.wilson(share, min(others or self.studied, self.studied))
            verdict = "strong" if own.low > par.high else "weak" if own.high < par.low else None
            yield Card(action, self._usage(item, name), par, verdict)

    @functools.cached_property
    def cards(self) -> list[Card]:
        """Those that were offered. The first is the one whose takers most surely beat its par."""
        offered = {
            action: {
                item: self.subjects.names.thing(card)
                for item, card in enumerate(self.subjects.world.cards, first)
                if self._was_offered(item)
            }
            for action, first in self.subjects.cards.items()
        }
        alpha = ALPHA / max(sum(map(len, offered.values())), 1)
        found = (card for pair in offered.items() for card in self._cards(*pair, alpha))
        return sorted(
            found, key=lambda x: (x.verdict != "strong", x.par.value - x.usage.takers_win.low)
        )

    @functools.cached_property
    def spaces(self) -> dict[int, Usage]:
        return {
            id_: self._usage(item, self.subjects.names.thing(id_))
            for id_, item in self.subjects.spaces.items()
            if self._was_offered(item)
        }

    @functools.cached_property
    def stops(self) -> dict[Kind, list[tuple[str, Estimate]]]:
        """For each space of a route that is in use: how many turns of a game begin on it."""
        subjects = self.subjects
        return {
            route: [
                (subjects.names.thing(space), intervals.mean(*self.times_taken(items[space])))
                for space in route.ids
            ]
            for route, items in subjects.stops.items()
            if any(map(self._was_offered, items.values()))
        }
