"""Tells when people who share a screen need a cover between their turns."""

from __future__ import annotations

from rulespec.engine import State
from rulespec_compiler.core.program import Tell


def has_secrets(state: State, seat: int) -> bool:
    """Whether what the seat is shown could hold something that the others must not see."""
    program, sight = state.engine.program, state.sight(seat)
    world, public = program.rules.world, state.sight(None)
    operations = (one for block in program.blocks for one in program.block(block).operations)
    return (
        sight.together
        or any(family.visibility in ("owner", "others") for family in world.families)
        or any(sight.cards(place) != public.cards(place) for place in world.family_of)
        or any(isinstance(one, Tell) and one.line.audience for one in operations)
    )
