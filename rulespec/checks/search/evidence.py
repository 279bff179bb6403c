"""Turns a trail into evidence, on the interpreter: a record by name, and its end in plain words.

So no fault is reported on the word of native code alone.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import attrs

from rulespec.checks.search.plain import result
from rulespec.checks.search.results import Searched, Trail
from rulespec.engine import Engine, history
from rulespec.engine.dice import MASK, Dice
from rulespec.engine.faults import diagnose
from rulespec.engine.history import Reader, RecordStep, Step
from rulespec.engine.machine import Halt
from rulespec.english import grammar, log
from rulespec.english.facts import Decided
from rulespec_compiler.core.program import Chance
from rulespec_compiler.core.steps import TOO_MUCH_WORK
from rulespec_compiler.diagnostics import Diagnostic
from rulespec_compiler.layout import POINT, Memory

LINES_TOLD = 4
MOVES_TOLD = 8
MOST_MOVES_OF_A_LONG_GAME = 500


@attrs.frozen
class Evidence:
    """`fault` is the one that the record ends in, if it does."""

    players: int
    moves: int
    steps: list[RecordStep]
    story: str
    fault: Diagnostic | None


def follow(
    searched: Searched, trail: Trail, is_cut: bool = False
) -> tuple[Step, Diagnostic | None]:
    """Plays a trail on the interpreter. Gives its last step, and the fault that it ends in."""
    engine, memory = searched.engine, searched.engine.initial[:]
    machine, last, fault = engine.checking(set()), None, None
    steps = _steps(searched, trail, memory)
    try:
        for step in itertools.islice(steps, MOST_MOVES_OF_A_LONG_GAME + 1 if is_cut else None):
            step.earlier, last = last, step
            history.take(engine, machine, step, memory, Dice(step.dice) if step.automatic else None)
        if engine.is_over(memory):
            result(searched, memory)
        elif not engine.is_chance(memory):
            # Asking can fault too: in who is asked, in what is suggested, or in any other move.
            machine.player(memory)
            machine.moves(memory, False)
            if trail.by_hand:
                machine.moves(memory, True)
    except Halt as halt:
        fault = diagnose(halt, memory, engine.evaluator.table, engine.words)
    assert last
    return last, fault


def evidence(searched: Searched, trail: Trail) -> Evidence:
    engine, is_cut = searched.engine, bool(searched.endless and trail is searched.endless[0])
    last, fault = searched.judged.get(trail) or follow(searched, trail, is_cut)
    record = history.record_of(engine, last) or []
    who = grammar.counted(searched.players, "player")
    if is_cut:
        story = f"The record has the first {MOST_MOVES_OF_A_LONG_GAME} moves of that game of {who}."
    else:
        when = f"after {grammar.counted(trail.moves, 'move')}"
        story = f"With {who}, {when if trail.moves else 'before the first move'}"
        circle = next((one for one in searched.circles.values() if one.trail is trail), None)
        if circle:
            moves = _last_moves(engine, last, circle.length)
            story += f", play has come full circle. {moves}"
        elif fault and fault.code in (TOO_MUCH_WORK, "endless-loop"):
            story += "."
        else:
            lines = Reader(engine, None).lines(last)[-LINES_TOLD:]
            story += f", the last things to happen are these. {' '.join(lines)}" if lines else "."
    return Evidence(searched.players, trail.moves, record, story, fault)


def _last_moves(engine: Engine, last: Step, count: int) -> str:
    moves = [fact for fact in Reader(engine, None).facts(last) if isinstance(fact, Decided)]
    lines = [log.line(engine.words, fact, None) for fact in moves[-count:][:MOVES_TOLD]]
    if count > MOVES_TOLD:
        lines.append(f"The record has the other {count - MOVES_TOLD:,}.")
    return " ".join(filter(None, lines))


def _steps(searched: Searched, trail: Trail, memory: Memory) -> Iterator[Step]:
    """Each step must be taken on the memory before the next is asked for."""
    engine, words = searched.engine, iter(trail.whole())
    if trail.by_hand:
        yield Step(None, "enter", engine.program.entry, 0, False)
    for index, word in enumerate(words):
        if not trail.by_hand:
            dice = next(words) & MASK
            if index:
                yield Step(None, "move", engine.machine.moves(memory, False)[word], dice, True)
            else:
                yield Step(None, "enter", engine.program.entry, dice, True)
        elif engine.is_chance(memory):
            event = engine.exits[memory[POINT]]
            more = itertools.islice(words, len(event.picks) - 1 if isinstance(event, Chance) else 0)
            yield Step(None, "outcome", (word, *more), 0, False)
        else:
            yield Step(None, "move", engine.machine.moves(memory, True)[word], 0, False)
