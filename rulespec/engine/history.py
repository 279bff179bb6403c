"""A state's past: a chain of steps, which give the log and the record when they are played again.

Play itself logs nothing. Steps never change once taken, so copies of a state share them, and each
is replayed on the logging build at most once.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal

import attrs

from rulespec.engine.dice import Dice
from rulespec.engine.journal import Entry, Journal
from rulespec.engine.machine import Halt, Machine
from rulespec.engine.spelling import Json
from rulespec.english import log
from rulespec.english.facts import Ended, Fact, Rolled, Together
from rulespec_compiler.core import program as graph
from rulespec_compiler.core.expressions import Slot
from rulespec_compiler.layout import POINT, Memory

if TYPE_CHECKING:
    from rulespec.engine.state import Engine

RecordStep = dict[str, Json]


@attrs.frozen
class Replayed:
    entries: list[Entry]
    record: list[RecordStep]
    memory: Memory | None


@attrs.define(eq=False, repr=False)
class Step:
    """One thing that was done to a state, with the dice as they stood before it.

    `data` is the block to `enter`, the raw `move`, the `outcome`, or the memory to `place`.
    `resume` only lets the dice settle the chance that is waiting. If a step is not `automatic`,
    play stops after it at the next chance event. The past of a sample is known only to its `seat`.
    """

    earlier: Step | None
    kind: Literal["enter", "move", "outcome", "resume", "place"]
    data: Any
    dice: int
    automatic: bool
    seat: int | None = None
    replayed: Replayed | None = None

    def back(self) -> Iterator[Step]:
        step: Step | None = self
        while step:
            yield step
            step = step.earlier


def take(engine: Engine, machine: Machine, step: Step, memory: Memory, dice: Dice | None) -> None:
    match step.kind:
        case "move":
            machine.play(memory, step.data, dice)
        case "outcome":
            machine.resolve(memory, step.data, dice)
        case "enter":
            machine.run(memory, step.data, dice)
        case "place":
            memory[:] = step.data
        case "resume" if dice and engine.is_chance(memory):
            machine.resolve(memory, engine.events[memory[POINT]].drawn(memory, dice), dice)


def position_after(engine: Engine, last: Step) -> Memory:
    steps = []
    for step in last.back():
        steps.append(step)
        if step.kind == "place":
            break
    memory = engine.initial[:]
    for step in reversed(steps):
        take(engine, engine.machine, step, memory, Dice(step.dice) if step.automatic else None)
    return memory


def replay(engine: Engine, last: Step) -> None:
    """Makes sure that every step up to this one has been replayed."""
    if last.replayed:
        return
    steps, memory = [], engine.initial
    for step in last.back():
        if step.replayed and step.replayed.memory is not None:
            memory = step.replayed.memory
            break
        steps.append(step)
    memory = memory[:]
    for step in reversed(steps):
        journal, record = Journal(engine.evaluator), list[RecordStep]()
        # Only the last step can fault, and what led up to the fault is just what is wanted.
        with contextlib.suppress(Halt):
            _replay_one(engine, step, memory, journal, record)
        step.replayed = Replayed(journal.entries, record, memory if step is last else None)


def _replay_one(
    engine: Engine, step: Step, memory: Memory, journal: Journal, record: list[RecordStep]
) -> None:
    machine, dice = engine.logging(journal), Dice(step.dice)
    engine.evaluator.meter.refill()

    def note_chance(outcome: tuple[int, ...]) -> None:
        move = engine.events[memory[POINT]].move(memory, outcome)
        record.append({"chance": move.action, "outcome": next(iter(move.values.values()))})
        journal.chance(memory, move.form, outcome)

    if step.kind == "move":
        menu, player = engine.menus[memory[POINT]], machine.player(memory)
        move = menu.one(memory, step.data, player, lambda: machine.moves(memory, False))
        record.append({"player": player - 1, "action": move.action, "values": move.values})
        if move.ordinal:
            record[-1]["way"] = move.ordinal
        journal.decide(memory, menu, step.data, move, player)
    elif step.kind == "outcome":
        note_chance(step.data)
    was_over = engine.is_over(memory)
    take(engine, machine, step, memory, None)
    while step.automatic and engine.is_chance(memory):
        outcome = engine.events[memory[POINT]].drawn(memory, dice)
        note_chance(outcome)
        machine.resolve(memory, outcome, None)
    if engine.is_over(memory) and not was_over and step.kind != "place":
        ending = memory[engine.ending_at]
        winners = tuple(engine.evaluator.evaluate(memory, engine.program.winners))
        journal.entries.append(Entry(0, lambda _: Ended(ending, winners)))


def record_of(engine: Engine, last: Step) -> list[RecordStep] | None:
    """The moves and outcomes by name, or None if play did not begin with the setup."""
    steps = list(last.back())
    if any(step.kind == "place" for step in steps):
        return None
    replay(engine, last)
    return [entry for step in reversed(steps) if step.replayed for entry in step.replayed.record]


class Reader:
    """Follows a chain for one seat, or a spectator. It holds back others' secret parts."""

    def __init__(self, engine: Engine, seat: int | None) -> None:
        self._engine = engine
        self._seat = seat
        self._restart()

    def _restart(self) -> None:
        self._last: Step | None = None
        self._facts: list[Fact] = []
        self._held: list[Fact] = []
        self._lines: list[str] = []
        self._worded = 0
        self._latest: Fact | None = None
        self._codes: list[str] = []

    def _catch_up(self, last: Step) -> None:
        replay(self._engine, last)
        everyone = self._engine.layout.everyone
        reader = everyone if self._seat is None else 1 << self._seat
        steps: list[tuple[Step, bool]] = []
        is_own = True
        for step in last.back():
            if step is self._last:
                break
            steps.append((step, is_own))
            is_own = is_own and (step.kind != "place" or step.seat == self._seat)
        else:
            self._restart()
        for step, is_own in reversed(steps):
            assert step.replayed
            if step.kind == "place":
                # What the others really did is no part of a sample.
                self._held.clear()
            for entry in step.replayed.entries:
                fact = entry.tell(reader if is_own else everyone)
                is_secret = entry.actor and not (is_own and entry.actor - 1 == self._seat)
                if fact == Together(opens=False):
                    self._facts += self._held
                    self._held.clear()
                (self._held if is_secret else self._facts).append(fact)
        self._last = last

    def facts(self, last: Step) -> list[Fact]:
        self._catch_up(last)
        return self._facts

    def lines(self, last: Step) -> list[str]:
        self._catch_up(last)
        runs: list[Fact] = []
        for fact in self._facts[self._worded :]:
            both = self._latest and log.joined(self._latest, fact)
            if both:
                (runs or self._lines).pop()
            self._latest = both or fact
            runs.append(self._latest)
        self._worded = len(self._facts)
        self._lines += filter(
            None, (log.line(self._engine.words, fact, self._seat) for fact in runs)
        )
        return self._lines[:]

    def codes(self, last: Step) -> list[str]:
        """Every fact exactly, where the log's English leaves out positions and order."""
        self._catch_up(last)
        self._codes += map(_code, self._facts[len(self._codes) :])
        return self._codes


def _code(value: object) -> str:
    match value:
        case graph.Option():
            return "/".join((*(menu.name for menu in value.menus), value.name))
        case graph.Enter() | Slot():
            return value.name
        case graph.Tell():
            return f"line {value.line.span.line}"
        case Rolled(name, values):
            return f"Rolled({name},{_code(tuple(item for item, _ in values))})"
        case tuple():
            return f"({','.join(map(_code, value))})"
        case int():
            return str(int(value))
        case _ if isinstance(value, Fact):
            return type(value).__name__ + _code(attrs.astuple(value, recurse=False))
    return str(value)
