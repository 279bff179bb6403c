"""Machine code for the search at each player count, made on a second thread while others search.

A search starts on quick code. If it is long enough to repay fair code, that is made for its count
and for those to come, and each takes it up when it is ready. Both play the same games.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor

from rulespec.checks.search.results import Searched
from rulespec.native import Build, Native, exhausting, exploring
from rulespec.native.assembler import FAIR, QUICK
from rulespec.native.code import Code
from rulespec.native.compiled import seconds_to_optimise

FAIR_COST = 0.27
"""The time to make fair code, as a share of the time to optimise."""
FAIR_SAVING = 0.55
LONGEST_WAIT = 0.8
"""Ctrl-C has to wait for the second thread. A larger game is optimised in a process instead."""


class Order:
    """The code for one player count. `hurry` asks for fair code, here and at the later counts."""

    def __init__(
        self, searched: Searched, helper: ThreadPoolExecutor, hurry: Callable[[], None]
    ) -> None:
        kernels = exploring.wander, exploring.follow, exhausting.exhaust
        self.build = Build(kernels, checking=True, counting=True, functions=searched.probed.gauges)
        self.native = Native(searched.engine)
        self._helper, self._hurry = helper, hurry
        self._kept = self.native.cached(self.build, FAIR) or self.native.cached(self.build, QUICK)
        self._made: dict[int, Future[Code]] = {}
        self.make(QUICK)

    @functools.cached_property
    def _text(self) -> str:
        return self.native.assembly(self.build)

    def make(self, tier: int) -> None:
        if tier not in self._made and not (self._kept and self._kept.tier >= tier):
            self._made[tier] = self._helper.submit(
                self.native.compile, self.build, tier, self._text
            )

    def code(self, ahead: float = 0) -> Code:
        """The best that is ready, given for how many seconds the search would go on with it."""
        if FAIR in self._made and self._made[FAIR].done():
            return self._made[FAIR].result()
        code = self._kept or self._made[QUICK].result()
        if code.tier != QUICK:
            return code
        cost = FAIR_COST * seconds_to_optimise(code)
        if cost > LONGEST_WAIT:
            self._kept = code = self.native.code_for(self.build, 0, ahead)
        elif FAIR_SAVING * ahead > cost:
            self._hurry()
        return code


class Workshop:
    """It has an order for each search, and must be closed."""

    def __init__(self, searches: Iterable[Searched]) -> None:
        self._helper = ThreadPoolExecutor(1)
        self._waiting = [Order(one, self._helper, self._hurry) for one in searches]
        self._current: list[Order] = []

    def next(self) -> Order:
        self._current = [self._waiting.pop(0)]
        return self._current[0]

    def _hurry(self) -> None:
        for order in (*self._current, *self._waiting):
            order.make(FAIR)

    def close(self) -> None:
        self._helper.shutdown(cancel_futures=True)
