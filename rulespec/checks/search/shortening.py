"""Shortens the trail to each fault, by leaving out runs of moves for as long as it still comes."""

from __future__ import annotations

import array

from rulespec.checks.search.effort import REST_WORK, work_done
from rulespec.checks.search.results import Spot, Trail
from rulespec.checks.search.walker import Walker
from rulespec.native import exploring as x
from rulespec.native.code import buffer
from rulespec.native.context import FIRST_FAULT
from rulespec_compiler.layout import TICKS

WORK = 400_000
"""For all the faults of one game and player count."""


def shorten(walker: Walker) -> None:
    faults = walker.searched.faults
    walker.gather()
    for spot, trail in faults.items():
        if not trail.by_hand and trail not in walker.searched.judged:
            faults[spot] = _shortest(walker, trail, spot, WORK / len(faults))
    walker.code.take_tallies()


def _shortest(walker: Walker, trail: Trail, spot: Spot, work: float) -> Trail:
    code, words = walker.code, array.array("q", trail.whole())
    position, run = buffer(code.size), max(len(words) // 4, 1)
    while run and work > 0:
        at, before = 1, len(words)
        while at < len(words) // 2 and work > 0:
            cut = words[: 2 * at] + words[2 * (at + run) :]
            steps = code.call(x.follow, position, cut, len(cut) // 2)
            foretold = 10 + int(steps * walker.move_work) + position[TICKS] // 8
            work -= work_done(foretold, code.rests * REST_WORK)
            if code.status >= FIRST_FAULT and walker.spot(code.status) == spot:
                words = cut[: 2 * steps]
            else:
                at += max(run // 2, 1)
        # A whole round of turns is often the least that can be left out, so small runs all count.
        run = run if len(words) < before else run - 1 if run <= 12 else run * 2 // 3
    return Trail(None, words, len(words) // 2 - 1)
