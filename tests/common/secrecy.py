"""All that a seat is shown, and pairs of games that differ only in cards that it has not seen.

The second game of a pair is played afresh from an edited record, so it owes nothing to sampling.
"""

import functools
import json
import random

from rulespec.engine import IllegalMove, records
from rulespec.engine.moves import items_of
from rulespec.scene import Stage

stage_of = functools.cache(Stage)


def shown(state, seat):
    seen = [state.view(seat), stage_of(state.engine.rules).scene(state.sight(seat))]
    if state.player == seat:
        moves = [(str(move), move.values) for move in state.moves()]
        seen += [state.prompt, moves, state.choices(), list(refusals(state))]
    return seen


def refusals(state):
    """What the player is told on trying each action with some values, legal or not."""
    dice, names = random.Random(0), state.engine.spelling.names
    for form in state.asking().menu.forms:
        for _ in range(4):
            values = [
                dice.choice([names[i] for i in sorted(items_of(t))] or [1]) for t in form.types
            ]
            try:
                yield str(state.move(form.action, *values))
            except IllegalMove as refusal:
                yield str(refusal)


def exchanges(states, most):
    """A seat, one of the states, and that game as it would be with two unseen cards exchanged."""
    dice, found = random.Random(0), 0
    engine = states[0].engine
    if engine.layout.seen is None:
        return
    for _ in range(10 * most):
        at, seat = dice.randrange(len(states) - 1), dice.randrange(engine.rules.players)
        if other := _exchanged(states[: at + 1], seat, dice):
            yield seat, states[at], other
            found += 1
            if found == most:
                return


def _exchanged(states, seat, dice):
    state = states[-1]
    engine, memory = state.engine, state.memory
    world, table = engine.rules.world, engine.evaluator.table

    def is_unseen(card, when):
        return not table.seen_by(when.memory, card) >> seat & 1

    unseen = [c for c in world.cards if is_unseen(c, state) and c not in table.copies]
    drawn = [card for card in unseen if not table.is_open(memory, card)]
    if not drawn or len(unseen) < 2:
        return None
    one = dice.choice(drawn)
    other = dice.choice([card for card in unseen if card != one])
    steps, name, other_name = state.steps(), *(engine.spelling.names[c] for c in (one, other))
    draws = [at for at, step in enumerate(steps) if step.get("outcome") == name]
    if not draws:
        return None
    start = draws[-1]
    again = [step for step in steps[start:] if step.get("outcome") == other_name]
    decisions = sum("chance" not in step for step in steps[:start])
    since = states[decisions:]
    is_unseen_since = all(is_unseen(card, then) for then in since for card in (one, other))
    if not is_unseen_since or len(again) > (other in drawn):
        return None
    text = json.dumps(steps[start:], ensure_ascii=False)
    parts = (part.replace(f'"{other_name}"', f'"{name}"') for part in text.split(f'"{name}"'))
    edited = [*steps[:start], *json.loads(f'"{other_name}"'.join(parts))]
    record = records.Record("", (), {}, world.players, state.seed, "", edited)
    try:
        twin = records.replay(engine, record)
    except records.ReplayError:
        # The rules let the seat infer something, as when a player fails to follow suit.
        return None
    is_alike = twin.player == state.player and twin.steps() == edited
    return twin if is_alike and twin.memory != memory else None
