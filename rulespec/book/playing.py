"""Plays a little of a game for the pictures: a game in, positions and their log out.

The seed is fixed, so the same rules always show the same positions.
"""

from __future__ import annotations

import copy
import itertools

from rulespec.engine import Engine, Sight, State
from rulespec.engine.dice import stream
from rulespec.english import grammar
from rulespec_compiler.core.program import Decision
from rulespec_compiler.layout import POINT
from rulespec_compiler.model import statements as st
from rulespec_compiler.model.rules import Example, Routine, Rules, Track
from rulespec_compiler.model.walk import find

SEED = 1

_MOST_SETUP_DECISIONS = 1000
_MOST_DECISIONS = 60
_MOST_ITEMS = 16
_MOST_LETTERS = 3600
_FIRST_STREAM = 100


class OpenHands(Sight):
    """A spectator's sight, with each hand as whoever may look at it sees it."""

    def __init__(self, state: State) -> None:
        super().__init__(state.engine.evaluator, state.memory, None)
        self._state = state

    def cards(self, place: int) -> tuple[int, ...]:
        world = self._state.engine.rules.world
        owner, visibility = world.things[place].owner, world.family_of[place].visibility
        if owner not in world.player_ids or visibility not in ("owner", "others"):
            return super().cards(place)
        seat = owner - 1 if visibility == "owner" else owner % world.players
        return self._state.sight(seat).cards(place)


def _waiting(state: State) -> Decision | None:
    waiting = state.engine.exits[state.memory[POINT]]
    return waiting if isinstance(waiting, Decision) else None


def _move(state: State) -> bool:
    """At random, except that a long menu of optional moves is mostly declined, as people do.

    Says whether it declined.
    """
    dice, moves, waiting = (
        stream(SEED, _FIRST_STREAM + state.decisions),
        state.moves(),
        _waiting(state),
    )
    declines = waiting and waiting.decline and len(moves) > 2 and dice.below(8)
    # A trade that is put together at random, step by step, teaches nothing.
    routines = state.engine.rules.routines
    plain = [m for m in moves if not (m.action in routines and routines[m.action].in_steps)]
    move = moves[-1] if declines or not plain else plain[dice.below(len(plain))]
    state.apply(move)
    return bool(waiting and waiting.decline) and move is moves[-1]


def with_a_stop_after_setup(rules: Rules) -> Rules:
    """With an empty example at the end, if no other gives the setup a place to stop."""
    if any(example.lines is not None for example in rules.examples):
        return rules
    found = copy.copy(rules)
    found.examples = [*rules.examples, Example("", rules.players, {}, (), span=rules.span)]
    return found


def left_unset(rules: Rules) -> set[Track]:
    """The tracks that have no value until play gives them one, such as dice."""
    changes = (line for line in _lines_of(rules, "setup") if isinstance(line, st.Change | st.Roll))
    given = {line.target.what for line in changes}
    return {track for track in rules.tracks if track.start is None and track not in given}


def _lines_of(rules: Rules, role: str) -> set[st.Line]:
    """The lines of the routine with this role, and of all that it calls."""
    waiting = [routine for routine in rules.routines.values() if routine.role == role]
    seen: set[Routine] = set(waiting)
    while waiting:
        fresh = {call.routine for call in find(waiting.pop().body, st.Call)} - seen
        seen |= fresh
        waiting += fresh
    return {line for routine in seen for line in find(routine.body, st.Line)}


def first_turn(engine: Engine) -> State:
    """The position at the first decision that is no part of the setup."""
    own = _lines_of(engine.rules, "setup") - _lines_of(engine.rules, "play")
    state = engine.start(SEED)
    for _ in range(_MOST_SETUP_DECISIONS):
        if not ((waiting := _waiting(state)) and waiting.line in own):
            break
        _move(state)
    return state


def after_setup(engine: Engine) -> State:
    """Before play has moved anything, if an example gives the setup a place to stop."""
    if not engine.program.scripts:
        return first_turn(engine)
    state = State(engine, SEED, automatic=True)
    state.enter(engine.program.scripts[0].entry)
    for _ in range(_MOST_SETUP_DECISIONS):
        if not _waiting(state):
            break
        _move(state)
    return state


def _start_of_pass(lines: list[str], loop: str, number: object) -> int:
    """Where "Round 2." or "Second turn." stands, or else the end of the lines."""
    name = grammar.words(loop)
    nth = grammar.ordinal(number) if isinstance(number, int) else number
    headings = f"{name} {number}.", f"{nth} {name}."
    return next((at for at, line in enumerate(lines) if line.lower() in headings), len(lines))


def first_round(state: State) -> list[list[str]]:
    """What everyone sees of each decision, until a counted loop comes round or a page is full.

    A full page does not cut off the choices that finish a move.
    """

    def passes() -> list[object]:
        tracks = state.sight(None).tracks()
        return [value for track, _, _, value in tracks if track is counter]

    play = [r.body for r in state.engine.rules.routines.values() if r.role == "play"]
    counters = (loop.counter.what for loop in find(tuple(play), st.Repeat) if loop.counter)
    counter = next(counters, None)
    names = state.engine.words.names
    # Each move already says whose it is.
    whose = (grammar.possessive(names.player(id_)) for id_ in names.world.player_ids)
    turns = {state.engine.words.sentence("turn", whose=player) for player in whose}
    players = [grammar.capital(names.player(id_)) for id_ in names.world.player_ids]
    deciders = tuple(player + start for player in players for start in (": ", " declines "))
    start, told, letters = passes(), len(state.log()), 0
    items: list[list[str]] = []
    last_shown = None
    if counter:
        before = state.log()
        opening = before[_start_of_pass(before, counter.name, 1) :]
        if opening[1:] and sum(map(len, opening)) < _MOST_LETTERS / 4:
            items.append(opening)
    for _ in range(_MOST_DECISIONS):
        is_midway = (waiting := _waiting(state)) and isinstance(waiting.line, st.Choose)
        is_full = letters > _MOST_LETTERS or len(items) >= _MOST_ITEMS
        if state.is_over or passes() != start or (is_full and not is_midway):
            break
        player = state.player
        declined = _move(state)
        log = state.log()
        lines, told = log[told:], len(log)
        lines = [line for line in lines if line not in turns]
        if counter and passes() != start:
            del lines[_start_of_pass(lines, counter.name, passes()[0]) :]
        letters += sum(map(len, lines))
        # Choices that were made at the same time all reach the log together.
        starts = [at for at, line in enumerate(lines) if not at or line.startswith(deciders)]
        if len(lines) > declined:
            items += (lines[a:b] for a, b in itertools.pairwise([*starts, len(lines)]))
            last_shown = player
        elif items and player not in (last_shown, state.player):
            # A pass that leads to nothing is told only if its player would seem to be skipped.
            items[-1] += lines
    return items
