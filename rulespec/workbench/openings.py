"""The ways a table begins other than by a deal: a record or an example in, its positions out.

Chance resolves itself in each position, so people and bots can play on from any of them.
"""

from __future__ import annotations

import contextlib
import itertools

import attrs

from rulespec.book.playing import first_turn
from rulespec.checks.examples import run_example, supposed
from rulespec.engine import Engine, IllegalMove, State, records
from rulespec.engine.records import Record
from rulespec.engine.sight import is_concealed
from rulespec.game import Game
from rulespec_compiler.core.program import Script
from rulespec_compiler.diagnostics import Diagnostic, RulesError, UsageError
from rulespec_compiler.layout import POINT, Memory
from rulespec_compiler.model.expressions import Constant
from rulespec_compiler.model.statements import Given, Start

_MOST_SKIPPED = 200


@attrs.frozen
class Opening:
    """`fault` is what goes wrong after the last position."""

    game: Game
    title: str
    positions: list[State]
    fault: Diagnostic | None = None
    example: str | None = None


def of_record(game: Game, record: Record, title: str) -> Opening:
    positions: list[State] = []
    try:
        state = game.start(record.seed, "manual", checking=True)
        for step in record.steps:
            if not state.is_chance:
                positions.append(_running(state))
            records.follow(state, step)
        positions.append(_running(state))
    except (IllegalMove, RulesError):
        try:
            records.replay(game.engine, record, checking=True)
        except RulesError as problem:
            if not positions:
                raise
            return Opening(game, title, positions, problem.diagnostics[0])
    return Opening(game, title, positions)


def _running(state: State) -> State:
    copy = state.copy()
    copy.resume()
    return copy


def of_example(loaded: Game, name: str) -> Opening:
    """If the example plays nothing, its position is put into the first turn of a game."""
    example = next((one for one in loaded.rules.examples if one.name == name), None)
    if example is None:
        raise UsageError(f'There is no example "{name}".')
    game = loaded.base.game(example.players, example.settings)
    engine = Engine(game.lower(examples=True), folder=game.folder)
    script = next(one for one in engine.program.scripts if one.example.name == name)
    result = run_example(engine, script)
    given = supposed(first_turn(engine), script)
    found = [(given and _at_a_turn(given, _you(script))) or result.before]
    found += [state for state in result.positions if not state.is_chance]
    positions = [_running(state) for state in found if state]
    if not positions:
        raise RulesError(*filter(None, [result.failure]))
    return Opening(game, f"Example: {name}", positions, result.failure, name)


def _you(script: Script) -> int:
    """The seat that the example starts as."""
    lines = itertools.takewhile(
        lambda line: not isinstance(line, Start), script.example.lines or ()
    )
    named = (line.you for line in lines if isinstance(line, Given))
    seats = [you.value for you in named if isinstance(you, Constant) and isinstance(you.value, int)]
    return seats[-1] - 1 if seats else 0


def going_on(state: State) -> State:
    """Once an example's own rule has run out, the same table at the first turn of a game."""
    is_idle = state.player is None and not state.is_over
    return (is_idle and _at_a_turn(state, None)) or state


def _at_a_turn(state: State, seat: int | None) -> State | None:
    """The state's table, with play standing where a seat has its first turn. None if it cannot."""
    engine = state.engine
    with contextlib.suppress(RulesError):
        first = first_turn(engine)
        flow = first.copy()
        while flow.player is not None and flow.decisions < first.decisions + _MOST_SKIPPED:
            if seat in (None, flow.player) and flow.memory[POINT] == first.memory[POINT]:
                break
            flow.apply(flow.moves()[-1])
        else:
            flow = first
        # During `at the same time`, the others see a copy of the block from before it began.
        shadow = engine.layout.shadow
        flow = first if is_concealed(engine.layout, first.memory) else flow
        memory = _grafted(state, flow.memory)
        if shadow:
            is_shadowed = is_concealed(engine.layout, flow.memory)
            behind = _grafted(state, flow.memory[shadow:]) if is_shadowed else flow.memory[shadow:]
            memory[shadow:] = behind[:shadow]
        other = state.copy()
        other.place(memory)
        other.resume()
        return other if other.moves() else None
    return None


def _grafted(state: State, flow: Memory) -> Memory:
    """The state's block, with the point of play and the bookkeeping of another."""
    memory, program = state.memory[:], state.engine.program
    memory[POINT] = flow[POINT]
    for slot, laid in state.engine.layout.slots.items():
        words = slice(laid.start, laid.addresses.stop)
        is_uncounted = slot.track and slot.track.is_counter and memory[laid.start] < 1
        if is_uncounted or not (slot.track or slot is program.eliminated):
            memory[words] = flow[words]
    return memory
