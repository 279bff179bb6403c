"""The seam between a game's state and what runs its program: the interpreter, or native code.

A machine keeps nothing between calls. It changes a block of memory in place, and stops with the
block's point of play at a decision, a chance event (only if it has no dice), a finish or a stop.
"""

from __future__ import annotations

from typing import Any, Protocol

from rulespec.engine.dice import Dice
from rulespec_compiler.core.expressions import Fault, Value
from rulespec_compiler.core.program import Decision, Option
from rulespec_compiler.layout import Memory

Raw = tuple[Any, ...]
"""A move as machines know it: the index of its option, and then each of its shown values.

It holds the ids of unseen cards, so it never leaves the engine.
"""


def options_of(decision: Decision) -> tuple[Option, ...]:
    """The options by index. Declining comes last."""
    return (*decision.options, decision.decline) if decision.decline else decision.options


class Halt(Exception):
    """A fault, with the values for its message. Memory is left as it was at that moment."""

    def __init__(self, fault: Fault, values: tuple[Value, ...] = ()) -> None:
        super().__init__(fault.message)
        self.fault = fault
        self.values = values


class Machine(Protocol):
    """Every method may raise `Halt`."""

    @property
    def name(self) -> str: ...

    def run(self, memory: Memory, block: int, dice: Dice | None, /) -> None:
        """Enters a block and plays on."""

    def player(self, memory: Memory, /) -> int:
        """The id of the player who is being asked."""

    def moves(self, memory: Memory, everything: bool, /) -> list[Raw]:
        """The suggested moves of the decision, or all of them, in order."""

    def play(self, memory: Memory, move: Raw, dice: Dice | None, /) -> None:
        """Makes a legal move and plays on."""

    def resolve(self, memory: Memory, outcome: tuple[int, ...], dice: Dice | None, /) -> None:
        """Settles the chance event, with an item for each pick or the card drawn, and plays on."""
