"""Sums over games, in whole numbers, so that parts add up to the same whole in any grouping.

Their size does not grow with the number of games.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import attrs

COUNT, SUM, SQUARES = range(3)
"""The keys of a table of moments."""


class Outcome(NamedTuple):
    """`winners` is a mask of seats, and `first` the seat that began, or -1."""

    is_finished: bool
    winners: int
    first: int
    ending: int


@attrs.define
class Totals:
    """`tables` hold counts by a number. `picks` hold the least (rank, seed) under each name."""

    tables: defaultdict[str, Counter[int]] = attrs.Factory(lambda: defaultdict(Counter))
    picks: dict[str, tuple[int, int]] = attrs.Factory(dict)

    def add(self, other: Totals) -> None:
        for name, table in other.tables.items():
            self.tables[name].update(table)
        for name, pick in other.picks.items():
            self.picks[name] = min(pick, self.picks.get(name, pick))

    def moments(self, name: str) -> tuple[int, int, int]:
        table = self.tables[name]
        return table[COUNT], table[SUM], table[SQUARES]

    def outcomes(self) -> Iterator[tuple[Outcome, int]]:
        for key, count in sorted(self.tables["outcomes"].items()):
            yield Outcome(bool(key & 1), key >> 24, (key >> 1 & 127) - 1, key >> 8 & 65535), count

    def dump(self) -> Any:
        """As JSON can hold it."""
        return [{name: list(table.items()) for name, table in self.tables.items()}, self.picks]

    @staticmethod
    def load(data: Any) -> Totals:
        totals, (tables, picks) = Totals(), data
        totals.tables.update({name: Counter(dict(pairs)) for name, pairs in tables.items()})
        totals.picks = {name: (rank, seed) for name, (rank, seed) in picks.items()}
        return totals


@attrs.define
class Result:
    """Of the first `games` games of a job: totals for each setup, and then for their differences.

    `seconds` is how long the games alone took the busiest worker.
    """

    totals: list[Totals]
    games: int = 0
    seconds: float = 0.0
    engine: str = "native"
