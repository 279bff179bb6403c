"""Lowers what no declaration defines: built-in members and functions, and unsaid readings."""

from __future__ import annotations

import functools

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make
from rulespec_compiler.graph import amounts, contents, lookups, values
from rulespec_compiler.graph.context import Env, core_type, overflow
from rulespec_compiler.model import constants, geometry, types
from rulespec_compiler.model import expressions as e


def builtin(node: e.Builtin, env: Env) -> c.Expr:
    context, world = env.context, env.world
    if node.name in geometry.FUNCTIONS:
        return lookups.geometric(node, env)
    if node.name == "distance":
        one, other = (values.needed(argument, env) for argument in node.arguments)
        gap = make.arithmetic("-", one, other, overflow(node.span))
        size = make.let(
            gap, lambda it: make.arithmetic("max", it, make.arithmetic("-", make.number(0), it))
        )
        return make.assume(size, types.Number(0, make.bounds(size)[1]))
    subject = values.lower(node.arguments[0], env)
    match node.name:
        case "holder" if isinstance(subject.type, types.Thing):
            return contents.holder(subject, context)
        case "holder" | "owner":
            return lookups.owner(subject, context)
        case "itself":
            return subject
        case "number":
            return _number(subject, env)
        case "ahead" | "behind":
            return make.unless_none(subject, lambda sure: _along(node, sure, env))
        case "occupant":
            return lookups.owner(contents.only(_place_of(subject, env), world), context)
        case "longest_line":
            if not make.ids(subject):
                return make.number(0)
            grid = world.grid_of(min(make.ids(subject)))
            return c.LongestLine(
                subject, grid.cells.ids[0], grid.width, grid.height, type=core_type(node.type)
            )
    forwards = node.name == "next"
    if context.eliminated and make.ids(subject) <= world.player_type.ids:

        def neighbour(player: c.Expr) -> c.Expr:
            lap = lookups.round_from(world.built_in["Player"], player, forwards, 1, context)
            found = make.end_of(contents.in_game(lap, context))
            return make.let(found, lambda it: make.if_(make.is_none(it), player, make.present(it)))

        return make.let(subject, neighbour)
    return lookups.successor(subject, 1 if forwards else -1, context)


def _number(thing: c.Expr, env: Env) -> c.Expr:
    find = functools.partial(constants.number_of, env.world)
    return lookups.tabulate("number", [thing], find, types.Number(), env.context)


def _along(node: e.Builtin, start: c.Expr, env: Env) -> c.Expr:
    assert isinstance(node.type, types.Thing)
    (kind,), steps = env.world.kinds_of(node.type.ids), values.needed(node.arguments[1], env)
    sign, size = "+" if node.name == "ahead" else "-", len(kind.ids)
    index = make.arithmetic("-", _number(start, env), make.number(1))
    index = make.arithmetic(sign, index, steps, overflow(node.span))
    if kind.in_a_loop:
        index = make.arithmetic("mod", index, make.number(size))
    else:
        index = make.arithmetic("max", index, make.number(0))
        index = make.arithmetic("min", index, make.number(size - 1))
    return lookups.tabulate((kind, "at"), [index], kind.ids.__getitem__, types.NONE, env.context)


def convert(node: e.Convert, env: Env) -> c.Expr:
    world, context = env.world, env.context
    if node.how == "pieces":
        assert isinstance(node.operand.type, types.Amount)
        return amounts.as_list(node.operand, env, node.operand.type.sorts)
    operand = values.lower(node.operand, env)
    match node.how:
        case "fit":
            return values.fit(operand, core_type(node.type), node.span, env)
        case "contents" if isinstance(operand.type, types.Many):
            place = c.Temp("place", type=operand.type.item)
            cards = contents.cards(place, world)
            card = c.Temp("card", type=make.many(cards).item)
            return make.collect(card, [c.Loop(place, operand), c.Loop(card, cards)])
        case "contents":
            return contents.cards(operand, world)
        case "number":
            return contents.count(values.require(operand, node.span), world)
        case "only":
            return contents.only(operand, world)
        case "place" if isinstance(operand.type, types.Many):
            return make.each(operand, lambda cell: _place_of(cell, env))
        case "place":
            return _place_of(operand, env)
        case "cell":
            found = contents.holder(operand, context)
            return values.within(found, world.group("Cell"), lambda cell: cell)
        case "cells":
            return lookups.tabulate(
                "cells",
                [operand],
                lambda line: line and geometry.line_cells(world, line),
                types.EMPTY,
                context,
            )
    return make.unless_none(operand, lambda one: make.list_of([one]))


def _place_of(cell: c.Expr, env: Env) -> c.Expr:
    def find(id_: int | None) -> types.Value:
        return id_ and constants.place_of(env.world, id_)

    return lookups.tabulate("place", [cell], find, types.Place(frozenset()), env.context)


def occupies(cell: c.Expr, player: c.Expr, env: Env) -> c.Expr | None:
    """`cell.owner is player` as one look at one sort of piece, if each player has just one."""
    world, place = env.world, _place_of(cell, env)
    sorts = world.sorts_in(make.ids(place))
    owned = {world.things[sort].owner: sort for sort in sorts}
    if (
        types.is_optional(player.type)
        or len(owned) < len(sorts)
        or not make.ids(player) <= set(owned)
    ):
        return None
    sort = lookups.tabulate(("sort", sorts), [player], owned.get, types.NONE, env.context)
    return contents.has_piece(place, sort, world)
