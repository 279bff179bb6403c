"""The moves of a decision as the page offers them, and the reason when a click leads to none.

All of it is what the deciding seat may know: moves are public values, and where a move would take
a piece is tried on a sample, never on the true state.
"""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from rulespec.engine import IllegalMove, Move, State
from rulespec.engine.moves import Form
from rulespec.engine.provenance import items_of
from rulespec.engine.spelling import Pattern, Wanted
from rulespec.english import grammar
from rulespec.english.facts import CardAt, Item
from rulespec_compiler.diagnostics import RulesError
from rulespec_compiler.model import types

Data = dict[str, Any]

_MOST_TRIED = 120
_MOST_REASONS = 3


def forms_of(state: State) -> list[Form]:
    return state.asking().menu.forms


def is_stepwise(form: Form) -> bool:
    option = form.option
    return bool(option and option.kind == "action" and option.routine and option.routine.in_steps)


def title(form: Form) -> str:
    option, words = form.option, form.spelling.words
    assert option
    if option.kind in ("choice", "add"):
        return grammar.capital(words.phrase(option.kind, name=grammar.words(option.name)))
    if option.kind == "action" and option.routine and option.routine.name == form.action:
        return grammar.capital(words.names.label(option.routine))
    return grammar.capital(grammar.words(form.action))


def ranges_of(state: State) -> dict[str, dict[str, tuple[int, int]]]:
    """By action, the numbers that a person may choose more freely than the moves list them."""
    return {choice.action: choice.ranges for choice in state.choices() if choice.ranges}


def offer(state: State) -> Data:
    """A move's `picks` are the indexes of its items. A `free` item is a number that is typed."""
    forms, moves, ranges = forms_of(state), state.moves(), ranges_of(state)
    items: dict[tuple[int, int, Item], Data] = {}
    goals = _destinations(state, moves)

    def pick(move: Move, form: int, at: int, item: Item) -> int:
        if (form, at, item) not in items:
            items[form, at, item] = {"index": len(items), "at": at, **_item(move, at, item)}
        return int(items[form, at, item]["index"])

    listed = []
    for move in moves:
        form = forms.index(move.form)
        picks = [pick(move, form, at, item) for at, item in _items(move)]
        listed.append({"text": str(move), "form": form, "picks": picks, "to": goals.get(move)})
    return {
        "forms": [
            {
                "title": title(form),
                "kind": form.option and form.option.kind,
                "names": [grammar.capital(grammar.words(name)) for name in form.names],
                "ranges": {
                    form.names.index(name): span
                    for name, span in ranges.get(form.action, {}).items()
                    if name in form.names
                },
                "is_stepwise": is_stepwise(form),
            }
            for form in forms
        ],
        "items": list(items.values()),
        "moves": listed,
    }


def _items(move: Move) -> Iterator[tuple[int, Item]]:
    for at, value in enumerate(move.key):
        for item in [value] if isinstance(value, int | CardAt) else value:
            yield at, item


def _item(move: Move, at: int, item: Item) -> Data:
    """`id` is what to click: a thing, or the place of a card that is not seen."""
    type_ = move.form.types[at]
    label = move.form.spelling.words.value(item, type_, None, move.precise)
    held = type_.item if isinstance(type_, types.Many) else type_
    shown = move.form.option.shown if move.form.option else ()
    if not shown[at].slot and any(one.slot for one in shown):
        # The rules gave this value, as they name the loser of a fight: there is nothing to click.
        return {"label": label, "id": None}
    if isinstance(item, CardAt):
        return {"label": label, "id": item.face or item.place}
    if isinstance(held, types.Number):
        return {"label": label, "id": None, "number": item}
    return {"label": label, "id": item if isinstance(held, types.Thing | types.Place) else None}


def _destinations(state: State, moves: Sequence[Move]) -> dict[Move, int]:
    """The place on a board that a move takes one's own piece to, if it names a direction."""
    world, seat = state.engine.rules.world, state.player
    assert seat is not None
    own = {sort for sort in world.sorts if world.things[sort].owner == seat + 1}
    kinds = [kind for grid in world.grids for kind in (grid.cells, grid.edges) if kind]
    spaces = {id_ for kind in kinds for id_ in kind.ids}
    places = [p for f in world.families for owner, p in f.places.items() if owner in spaces]
    directions = world.group("Direction")
    steered = [m for m in moves if any(items_of(type_) & directions for type_ in m.form.types)]
    if not (own and places) or not 0 < len(steered) <= _MOST_TRIED:
        return {}

    def standing(position: State) -> set[int]:
        sight = position.sight(seat)
        return {place for place in places if own & sight.pieces(place).keys()}

    found = {}
    with contextlib.suppress(RulesError, IllegalMove):
        sample, before = state.sample(seat, 0), standing(state)
        for move in steered:
            (tried := sample.copy()).apply(move)
            if len(reached := standing(tried) - before) == 1:
                found[move] = reached.pop()
    return found


def with_numbers(state: State, move: Move, numbers: dict[int, int]) -> Move:
    """The move with other numbers at some positions. Raises `IllegalMove` with the reason."""
    values = move.values | {move.form.names[at]: number for at, number in numbers.items()}
    return state.named_move(move.action, values)


def refusals(state: State, form: int | None, clicks: Sequence[Sequence[int]]) -> list[str]:
    """Why no move has all that was clicked. Each click is the ids that it may mean."""
    asking, reasons = state.asking(), dict[str, str]()
    for index, one in enumerate(asking.menu.forms):
        if form not in (None, index):
            continue
        attempts = [(index, patterns) for patterns in _readings(one, clicks)]
        try:
            if attempts:
                next(asking.fitting(one.action, attempts))
        except IllegalMove as refusal:
            reasons.setdefault(str(refusal), f"{title(one)}: {refusal}")
    return list(reasons.values())[:_MOST_REASONS]


def _readings(form: Form, clicks: Sequence[Sequence[int]]) -> Iterator[dict[int, Pattern]]:
    """The first way of giving each click to a value that could hold it."""
    single = {
        at: t.ids for at, t in enumerate(form.types) if isinstance(t, types.Thing | types.Place)
    }
    for positions in itertools.permutations(single, len(clicks)):
        meant = {
            at: single[at].intersection(ids) for at, ids in zip(positions, clicks, strict=True)
        }
        if all(meant.values()):
            yield {at: Wanted(ids) for at, ids in meant.items()}
            return
