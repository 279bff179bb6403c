"""Lowers an amount of pieces to a number for each sort, so that the core needs no amounts."""

from __future__ import annotations

from collections.abc import Mapping

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make
from rulespec_compiler.graph import contents, definitions, values
from rulespec_compiler.graph.context import Counts, Env, overflow
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import types

COUNT = types.Number(0, types.LARGEST)
ZERO = make.number(0)


def lower(node: e.Expr, env: Env) -> Counts:
    sorts = node.type.sorts if isinstance(node.type, types.Amount) else ()
    counts = {sort: part(node, sort, env) for sort in sorted(sorts)}
    return {sort: count for sort, count in counts.items() if make.known(count) != 0}


def subtract(left: c.Expr, right: c.Expr) -> c.Expr:
    """Taking from an amount stops at zero."""
    if make.known(right) == 0:
        return left
    return make.arithmetic("max", make.arithmetic("-", left, right), ZERO)


def part(node: e.Expr, sort: int, env: Env) -> c.Expr:
    """How many of one sort the amount holds."""
    if not isinstance(node.type, types.Amount) or sort not in node.type.sorts:
        return ZERO
    too_many = overflow(node.span)
    match node:
        case e.Constant(value=Mapping() as counts):
            return make.number(counts.get(sort, 0))
        case e.Local():
            found = values.local(node.variable, node.span, env)
            return found.get(sort, ZERO) if isinstance(found, dict) else ZERO
        case e.Read() | e.OneOf() | e.Raised():
            return definitions.read(node, sort, env)
        case e.AmountOf():
            is_it = make.compare("==", values.needed(node.sort, env), make.thing(sort))
            return make.if_(is_it, counted(node.count, env), ZERO)
        case e.Arithmetic(operator="*"):
            return make.arithmetic(
                "*", counted(node.left, env), part(node.right, sort, env), too_many
            )
        case e.Arithmetic(operator="-"):
            return subtract(part(node.left, sort, env), part(node.right, sort, env))
        case e.Arithmetic():
            return make.total((part(x, sort, env) for x in (node.left, node.right)), too_many)
        case e.ListOf():
            return make.total((part(item, sort, env) for item in node.items), too_many)
        case e.Total():
            return part(node.items, sort, env)
        case e.Collect():
            loops, inner = values.bind(node.bindings, env)
            return make.fold("sum", make.collect(part(node.value, sort, inner), loops), too_many)
        case e.Each():
            return _each(node.binding, sort, env)
    assert isinstance(node, e.Convert)
    return _convert(node, sort, env)


def counted(node: e.Expr, env: Env) -> c.Expr:
    """A number of pieces, which is never negative."""
    return values.fit(values.lower(node, env), COUNT, node.span, env)


def _each(binding: e.Binding, sort: int, env: Env) -> c.Expr:
    world = env.world
    if binding.implied:
        gone = contents.pieces(
            make.const(world.out, types.Place(frozenset())), make.thing(sort), world
        )
        count = make.arithmetic("-", make.number(world.things[sort].count), gone)
    else:
        count = part(binding.source, sort, env)
    return make.if_(meets(binding, sort, env), count, ZERO)


def meets(binding: e.Binding, sort: int, env: Env) -> c.Expr:
    inner = env.knowing(binding.variable, make.thing(sort))
    return values.lower(binding.where, inner) if binding.where else make.YES


def _convert(node: e.Convert, sort: int, env: Env) -> c.Expr:
    if node.how == "fit":
        return part(node.operand, sort, env)
    if isinstance(node.operand.type, types.Number):
        return counted(node.operand, env)
    operand, wanted = values.lower(node.operand, env), make.thing(sort)
    if node.how == "contents" and isinstance(operand.type, types.Many):
        return make.fold("sum", make.each(operand, lambda p: contents.pieces(p, wanted, env.world)))
    if node.how == "contents":
        return contents.pieces(operand, wanted, env.world)
    if isinstance(operand, c.Const) and isinstance(operand.value, tuple):
        return make.number(operand.value.count(sort))
    if isinstance(operand.type, types.Many):
        return make.count(make.only(operand, lambda one: make.compare("==", one, wanted)))
    return make.if_(make.compare("==", operand, wanted), make.number(1), ZERO)


def count_of(node: e.Expr, sort: c.Expr, env: Env) -> c.Expr:
    """How many there are of a sort that is only known in play."""
    if (
        isinstance(node, e.Convert)
        and node.how == "contents"
        and isinstance(node.operand.type, types.Place)
    ):
        return contents.pieces(values.lower(node.operand, env), sort, env.world)

    def select(it: c.Expr) -> c.Expr:
        result = ZERO
        for id_ in sorted(make.ids(it)):
            result = make.if_(make.compare("==", it, make.thing(id_)), part(node, id_, env), result)
        return result

    return make.let(sort, select)


def sorts_in(node: e.Expr, env: Env, wanted: frozenset[int]) -> c.Expr:
    """The wanted sorts of which the amount has any."""
    return make.only(
        make.things(sorted(wanted)), lambda sort: make.compare(">", count_of(node, sort, env), ZERO)
    )


def as_list(node: e.Expr, env: Env, wanted: frozenset[int]) -> c.Expr:
    """A sort for each piece."""
    sorts = make.things(sorted(wanted))
    if not wanted:
        return sorts
    sort = c.Temp("sort", type=make.many(sorts).item)
    numbers = make.range_(make.number(1), count_of(node, sort, env))
    piece = c.Temp("piece", type=make.many(numbers).item)
    return make.collect(sort, [c.Loop(sort, sorts), c.Loop(piece, numbers)])
