"""Counts the interpreter's work, so that no step of play and no value can take very long.

Generated code takes the steps of each loop from `left[0]` before it goes round.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rulespec.engine.machine import Halt
from rulespec_compiler.core.steps import MOST_STEPS, too_much_work
from rulespec_compiler.diagnostics import Span


class Spent(Exception):
    """No steps are left. Whoever started the work knows which line asked for it."""


class Meter:
    def __init__(self) -> None:
        self.left = [MOST_STEPS]
        self.spent = 0
        """The steps that have been counted, in all."""

    def refill(self) -> None:
        self.spent += MOST_STEPS - self.left[0]
        self.left[0] = MOST_STEPS

    def apart(self, function: Callable[..., Any], where: Callable[..., Span]) -> Callable[..., Any]:
        """The function with steps of its own, even if it is called in the middle of play.

        `where` is given the same arguments.
        """
        left = self.left

        def metered(*arguments: Any) -> Any:
            before, left[0] = left[0], MOST_STEPS
            try:
                return function(*arguments)
            except Spent:
                raise Halt(too_much_work(where(*arguments))) from None
            finally:
                self.spent += MOST_STEPS - left[0]
                left[0] = before

        return metered
