"""Reads the table: what lies in a place, how much it can hold, and who is still in the game."""

from __future__ import annotations

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make
from rulespec_compiler.graph import lookups, values
from rulespec_compiler.graph.context import Context, Env
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import types
from rulespec_compiler.model.world import PlaceFamily, World


def _limit(family: PlaceFamily) -> int:
    holds = family.holds.value if isinstance(family.holds, e.Constant) else None
    return holds if isinstance(holds, int) else types.LARGEST


def cards(place: c.Expr, world: World) -> c.Expr:
    """The cards in a place. None holds nothing."""
    families, ids = world.families_of(make.ids(place)), world.cards_in(make.ids(place))
    if not ids:
        return make.things(())
    most = max(min(len(family.cards), _limit(family)) for family in families)
    type_ = types.Many(types.Thing(ids), most, not any(family.ordered for family in families))

    def read(sure: c.Expr) -> c.Expr:
        takers = frozenset(p for p in make.ids(sure) if world.family_of[p].cards)
        return make.if_(make.among(sure, takers), c.Cards(sure, type=type_), make.things(()))

    return make.unless_none(
        place, lambda sure: make.let(sure, read) if _is_mixed(families) else read(sure)
    )


def _is_mixed(families: list[PlaceFamily]) -> bool:
    return not all(family.cards for family in families)


def pieces(place: c.Expr, sort: c.Expr, world: World) -> c.Expr:
    sorts = make.ids(sort) & world.sorts_in(make.ids(place))
    if not sorts:
        return make.number(0)
    most = max(world.things[id_].count for id_ in sorts)
    type_ = types.Number(0, min(most, max(map(_limit, world.families_of(make.ids(place))))))
    if not types.is_optional(place.type):
        return c.Pieces(place, sort, type=type_)
    return make.let(
        place,
        lambda it: make.if_(
            make.is_none(it), make.number(0), c.Pieces(make.present(it), sort, type=type_)
        ),
    )


def count(place: c.Expr, world: World) -> c.Expr:
    sorts = sorted(world.sorts_in(make.ids(place)))
    if not sorts:
        return make.count(cards(place, world))

    def add(it: c.Expr) -> c.Expr:
        counts = (pieces(it, make.thing(sort), world) for sort in sorts)
        return make.total([make.count(cards(it, world)), *counts])

    return make.let(place, add)


def only(place: c.Expr, world: World) -> c.Expr:
    """What lies in a place that holds one thing, or none."""

    def find(it: c.Expr) -> c.Expr:
        sorts = make.things(sorted(world.sorts_in(make.ids(it))))
        there = make.only(sorts, lambda sort: has_piece(it, sort, world))
        return make.end_of(
            make.concatenate(cards(it, world), there if make.known(sorts) else sorts)
        )

    return make.let(place, find)


def has_piece(place: c.Expr, sort: c.Expr, world: World) -> c.Expr:
    return make.compare(">", pieces(place, sort, world), make.number(0))


def location(thing: c.Expr, world: World) -> c.Expr:
    type_ = types.Place(world.places_for(make.ids(thing)))
    return make.unless_none(thing, lambda sure: c.Location(sure, type=type_))


def holder(thing: c.Expr, context: Context) -> c.Expr:
    world = context.world
    located = frozenset(id_ for id_ in make.ids(thing) if id_ in world.cards or id_ in world.sorts)
    located = frozenset(id_ for id_ in located if world.things[id_].count == 1)
    if not located:
        return make.none(types.NONE)
    return values.within(thing, located, lambda sure: lookups.owner(location(sure, world), context))


def holds(place: c.Expr, thing: c.Expr, context: Context, itself: bool = False) -> c.Expr:
    """Whether the card, a copy of it, or a piece of the sort lies in the place."""
    world = context.world
    sorts, ids = world.sorts_in(make.ids(place)), world.cards_in(make.ids(place))

    def has_card(card: c.Expr) -> c.Expr:
        if world.has_copies(ids) and not itself:
            return make.contains(
                lookups.face(cards(place, world), context), lookups.face(card, context)
            )
        return make.compare("==", location(card, world), place)

    def test(it: c.Expr) -> c.Expr:
        groups = ((ids, has_card), (sorts, lambda sort: has_piece(place, sort, world)))
        return make.any_of(
            values.within(it, group, body) for group, body in groups if group & make.ids(it)
        )

    return make.let(thing, test)


def capacity(place: c.Expr, context: Context) -> c.Expr | None:
    """How much a place holds. The place is a simple expression, and not none."""
    families = context.world.families_of(make.ids(place))
    if not any(family.holds for family in families):
        return None
    result: c.Expr | None = None
    for family in families:
        limit = make.number(types.LARGEST)
        if family.holds:
            own = make.assume(place, types.Place(make.ids(place) & family.type.ids))
            env = Env(context).knowing(family.subject, lookups.owner(own, context))
            limit = values.needed(family.holds, env)
        is_same = result is None or make.same(limit, result)
        result = (
            limit
            if is_same or result is None
            else make.if_(make.among(place, family.type.ids), limit, result)
        )
    return result


def is_full(place: c.Expr, context: Context) -> c.Expr:
    def test(it: c.Expr) -> c.Expr:
        limit = capacity(it, context)
        return make.compare(">=", count(it, context.world), limit) if limit else make.NO

    return make.unless_none(place, lambda sure: make.let(sure, test))


def is_in_game(thing: c.Expr, context: Context) -> c.Expr:
    """Whether a player has not been eliminated, or a card removed."""
    world, slot = context.world, context.eliminated
    leavers = make.ids(thing) & context.survey.leavers
    gone = []
    if slot and (players := leavers & world.player_type.ids):
        gone.append(values.within(thing, players, lambda player: make.load(slot, player)))
    if removable := leavers.intersection(world.cards):
        out = make.const(world.out, types.Place(frozenset()))
        gone.append(
            values.within(
                thing, removable, lambda card: make.compare("==", location(card, world), out)
            )
        )
    return make.not_(make.any_of(gone))


def in_game(things: c.Expr, context: Context) -> c.Expr:
    return make.only(things, lambda thing: is_in_game(thing, context))


def in_force(test: e.InForce, env: Env) -> c.Expr:
    world, context = env.world, env.context
    places = [p for p in world.places_for(frozenset({test.card})) if world.family_of[p].in_force]
    shared = frozenset(place for place in places if not world.things[place].owner)
    owned = frozenset(places) - shared

    def works(where: c.Expr) -> c.Expr:
        holders = (values.lower(holder, env) for holder in test.holders)
        is_theirs = make.any_of(
            make.compare("==", lookups.owner(where, context), x) for x in holders
        )
        return make.any_of(
            [make.among(where, shared), make.all_of([make.among(where, owned), is_theirs])]
        )

    return make.let(location(make.thing(test.card), world), works)


def is_hidden(place: c.Expr, world: World) -> bool:
    return any(family.visibility != "public" for family in world.families_of(make.ids(place)))
