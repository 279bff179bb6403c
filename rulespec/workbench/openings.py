"""The ways a table begins other than by a deal: a record or an example in, its positions out.

Chance resolves itself in each position, so people and bots can play on from any of them.
"""

from __future__ import annotations

import contextlib

import attrs

from rulespec.book.playing import first_turn
from rulespec.checks.examples import run_example, supposed
from rulespec.engine import Engine, IllegalMove, State, records
from rulespec.engine.records import Record
from rulespec.game import Game
from rulespec_compiler.diagnostics import Diagnostic, RulesError, UsageError
from rulespec_compiler.layout import POINT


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
    found = [given if given and _is_playable(given) else result.before]
    found += [state for state in result.positions if not state.is_chance]
    positions = [_running(state) for state in found if state]
    if not positions:
        raise RulesError(*filter(None, [result.failure]))
    return Opening(game, f"Example: {name}", positions, result.failure, name)


def _is_playable(state: State) -> bool:
    with contextlib.suppress(RulesError):
        return bool(state.moves())
    return False


def going_on(state: State) -> State:
    """Once an example's own rule has run out, the same table at the first turn of a game."""
    if state.player is not None or state.is_over:
        return state
    first, memory = first_turn(state.engine).memory, state.memory[:]
    memory[POINT] = first[POINT]
    program = state.engine.program
    for slot, laid in state.engine.layout.slots.items():
        is_flow = slot.track.is_counter if slot.track else slot is not program.eliminated
        if is_flow:
            words = slice(laid.start, laid.addresses.stop)
            memory[words] = first[words]
    other = state.copy()
    with contextlib.suppress(RulesError):
        other.place(memory)
        other.resume()
    return other if _is_playable(other) else state
