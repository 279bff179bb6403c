"""How much work a search has done, in steps of about a microsecond.

It is never read from a clock, so a seed gives the same search on any machine.
"""

from __future__ import annotations

REST_WORK = 10_000
"""For each of `native.code.Code.rests`."""
STEPS_IN_WORK = 20
"""Of the interpreter's meter."""
OVERSTATED = 50
"""The engines also count branches that are not taken: in real games, up to 30 times too much."""


def work_done(foretold: int, counted: int) -> int:
    """What the moves and the game's size foretell, unless the rules' loops plainly took longer."""
    return counted if counted > OVERSTATED * foretold else foretold
