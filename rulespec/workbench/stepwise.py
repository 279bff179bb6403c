"""An action that is asked in steps, such as a trade, as one form: answers in, its fields out.

The steps are tried on a copy. They all come before the action's first effect, so looking ahead
shows nothing that the player could not see by taking them and giving up.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from rulespec.engine import IllegalMove, Move, State
from rulespec.english import grammar
from rulespec.english.facts import Decided
from rulespec.workbench import offers
from rulespec_compiler.core.program import Decision
from rulespec_compiler.layout import POINT

Data = dict[str, Any]
Answers = Mapping[str, Any]
"""By a field's key: a number, an option's text, or a list of such texts."""


@attrs.define
class Filled:
    """`moves` make the action. They are complete unless there is a `refusal`."""

    fields: list[Data] = attrs.Factory(list)
    moves: list[Move] = attrs.Factory(list)
    refusal: str = ""


def fill(state: State, form: int, answers: Answers) -> Filled:
    tried, filled = state.copy(), Filled()
    opening = offers.forms_of(state)[form]
    try:
        move = _one(
            tried, [move for move in tried.moves() if move.form is opening], answers, filled
        )
        while True:
            filled.moves.append(move)
            tried.apply(move)
            if "give_up" not in _kinds(tried):
                return filled
            if "add" in _kinds(tried):
                move = _several(tried, answers, filled)
            else:
                move = _one(tried, _of_kind(tried, "choice"), answers, filled)
    except IllegalMove as refusal:
        filled.refusal = str(refusal)
    return filled


def terms(state: State) -> list[tuple[str, str]]:
    """What the deciding seat saw chosen, if it is asked inside such an action, as to accept it."""
    engine = state.engine
    waiting = engine.exits[state.memory[POINT]]
    action = engine.words.asker(waiting) if isinstance(waiting, Decision) else None
    if action is None:
        return []
    found: list[tuple[str, str]] = []
    for fact in reversed(state.facts(state.player)):
        if not isinstance(fact, Decided) or fact.option.routine is not action:
            continue
        if fact.option.kind == "add":
            continue
        found[:0] = [
            (
                grammar.capital(grammar.words(shown.variable.name)),
                engine.words.value(value, engine.words.type_of(shown), state.player),
            )
            for shown, value in zip(fact.option.shown, fact.values, strict=True)
        ]
        if fact.option.kind == "action":
            return [("From", engine.words.label(fact.player, state.player)), *found]
    return []


def _kinds(state: State) -> set[str]:
    forms = offers.forms_of(state) if state.player is not None else []
    return {form.option.kind for form in forms if form.option}


def _of_kind(state: State, kind: str) -> list[Move]:
    return [move for move in state.moves() if move.form.option and move.form.option.kind == kind]


def _text(move: Move) -> str:
    words, pairs = move.form.spelling.words, zip(move.key, move.form.types, strict=True)
    return ", ".join(words.value(value, type_, None, move.precise) for value, type_ in pairs)


def _field(filled: Filled, names: Sequence[str], **data: object) -> Data:
    label = grammar.capital(grammar.listed(map(grammar.words, names)))
    filled.fields.append({"key": f"{len(filled.fields)}:{label}", "label": label, **data})
    return filled.fields[-1]


def _one(state: State, moves: list[Move], answers: Answers, filled: Filled) -> Move:
    if not moves:
        raise IllegalMove("With these choices it cannot be finished.")
    form = moves[0].form
    if not form.names:
        return moves[0]
    span = offers.ranges_of(state).get(form.action, {}).get(form.names[0])
    if span and len(form.names) == 1:
        field = _field(filled, form.names, type="number", low=span[0], high=span[1])
        field["value"] = answers.get(field["key"], span[0])
        return state.named_move(form.action, {form.names[0]: field["value"]})
    options = {_text(move): move for move in moves}
    field = _field(filled, form.names, type="one", options=list(options))
    given = answers.get(field["key"])
    field["value"] = given if given in field["options"] else next(iter(options))
    return options[field["value"]]


def _several(state: State, answers: Answers, filled: Filled) -> Move:
    """Adds the items that are ticked, and gives the move that ends the step."""
    forms = {form.option.kind: form for form in offers.forms_of(state) if form.option}
    options = list(map(_text, _of_kind(state, "add")))
    field = _field(filled, [forms["add"].action], type="several", options=options, value=[])
    given = answers.get(field["key"])
    wanted = list(given) if isinstance(given, list) else []
    # A step may offer its items only in order, so that each set is reached in one way.
    while move := next((m for m in _of_kind(state, "add") if _text(m) in wanted), None):
        wanted.remove(_text(move))
        field["value"].append(_text(move))
        filled.moves.append(move)
        state.apply(move)
    if done := _of_kind(state, "done"):
        return done[0]
    index = offers.forms_of(state).index(forms["done"])
    next(state.asking().fitting(forms["done"].action, [(index, {})]))
    raise IllegalMove("With these choices it cannot be finished.")
