"""Tells which values depend on hidden cards, so that asking and logging give none away."""

from __future__ import annotations

from collections.abc import Container

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make, walk
from rulespec_compiler.graph import contents
from rulespec_compiler.graph.context import Context
from rulespec_compiler.model import types


def _may_name_a_secret(part: object, context: Context) -> bool:
    if not isinstance(part, c.Load) or part.slot.track:
        return False
    return not make.ids(part).isdisjoint(context.survey.hideable)


def is_public(node: c.Expr, context: Context) -> c.Expr:
    """Whether everyone can work the value out: they all see each card that it goes by."""
    loads = [part for part in walk.walk(node) if isinstance(part, c.Load)]
    cards = [x for x in loads if _may_name_a_secret(x, context) and isinstance(x.type, types.Thing)]
    if reads_secrets(node, context, cards) or any(x.slot in context.told_by_secrets for x in loads):
        return make.NO

    def is_seen(card: c.Expr) -> c.Expr:
        seats = map(make.thing, context.world.player_ids)
        return make.all_of(c.Seen(card, seat, type=types.TRUTH) for seat in seats)

    def is_known(card: c.Expr) -> c.Expr:
        """That there is none may be what a search of hidden cards has found."""
        is_open = make.not_(make.among(card, context.survey.hideable))
        is_there = make.not_(make.is_none(card))
        return make.all_of([is_there, make.any_of([is_open, is_seen(make.present(card))])])

    return make.all_of(map(is_known, {load.slot: load for load in cards}.values()))


def tells_a_secret(value: c.Expr, context: Context) -> bool:
    """Whether it is a value, other than a card, that hidden cards may have told."""
    hideable = context.survey.hideable
    is_other = bool(hideable) and make.ids(value).isdisjoint(hideable)
    return is_other and is_public(value, context) is not make.YES


def note_secret(kept: object, value: c.Expr, context: Context) -> None:
    """Remembers a local name for a value, other than a card, that hidden cards may have told."""
    if not isinstance(kept, c.Load) or _may_name_a_secret(kept, context):
        return
    if context.survey.hideable and is_public(value, context) is not make.YES:
        context.told_by_secrets.add(kept.slot)


def reads_secrets(node: object, context: Context, apart_from: Container[object] = ()) -> bool:
    """Whether a value can depend on which hidden card is which. A count does not."""
    world, hideable = context.world, context.survey.hideable
    parts = list(walk.walk(node, into_functions=True)) if hideable else []
    counted = {
        part.items for part in parts if isinstance(part, c.Total) and part.function == "count"
    }
    for part in parts:
        if (
            isinstance(part, c.Cards)
            and part not in counted
            and contents.is_hidden(part.place, world)
        ):
            return True
        if _may_name_a_secret(part, context) and part not in apart_from:
            return True
        if isinstance(part, c.Location):
            # A card that can hide in just one place is there whenever it is not in view.
            hiding = [p for p in make.ids(part) if world.family_of[p].visibility != "public"]
            if any(
                len([p for p in hiding if card in world.family_of[p].cards]) > 1
                for card in make.ids(part.thing)
            ):
                return True
    return False
