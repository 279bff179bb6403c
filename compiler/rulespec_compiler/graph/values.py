"""Lowers a checked expression, other than an amount, to the core."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import assert_never

import attrs

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make
from rulespec_compiler.diagnostics import Span, error
from rulespec_compiler.graph import (
    amounts,
    contents,
    copies,
    definitions,
    heads,
    implied,
    limits,
    lookups,
)
from rulespec_compiler.graph.context import Env, Lowered, core_type, core_value, fault, overflow
from rulespec_compiler.model import constants, types
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model.heads import pile_of


def lower_any(node: e.Expr, env: Env) -> Lowered:
    return amounts.lower(node, env) if isinstance(node.type, types.Amount) else lower(node, env)


def local(variable: e.Variable, span: Span, env: Env) -> Lowered:
    if variable not in env.values:
        message = f"`finally` can run before `{variable.name}` has its value."
        raise error(
            "misplaced", span, message, "Move its `let` above every line that can end the block."
        )
    return env.values[variable]


def lower(node: e.Expr, env: Env) -> c.Expr:
    context, found = env.context, env.values.get(node)
    if isinstance(node, e.Local):
        found = local(node.variable, node.span, env)
    if found is not None:
        assert not isinstance(found, dict)
        return found
    type_ = core_type(node.type)
    match node:
        case e.Constant():
            return make.const(core_value(node.value, type_), type_)
        case e.Word():
            return _word(node, env)
        case e.Read() | e.OneOf() | e.Raised():
            return definitions.read(node, None, env)
        case e.Members(kind=kind) if kind.range:
            return make.range_(make.number(kind.range.low), make.number(kind.range.high))
        case e.Members():
            return contents.in_game(make.things(node.kind.ids), context)
        case e.Cells():
            return make.things(node.grid.cells.ids)
        case e.Best():
            return definitions.best(node.ranking, maybe(node.among, env), env)
        case e.Percent():
            assert node.whole
            scaled = make.arithmetic(
                "*", needed(node.whole, env), make.number(node.percent), overflow(node.span)
            )
            return _divide(scaled, make.number(100), node.rounding)
        case e.Arithmetic():
            return _arithmetic(node, env)
        case e.Negative():
            return make.arithmetic("-", make.number(0), needed(node.operand, env))
        case e.Compare(operator="is"):
            return _equal(node, env)
        case e.Compare():
            left, right = (lookups.face(needed(x, env), context) for x in (node.left, node.right))
            return make.compare(node.operator, left, right)
        case e.Logic():
            operands = [lower(operand, env) for operand in node.operands]
            return make.all_of(operands) if node.operator == "and" else make.any_of(operands)
        case e.Not():
            return make.not_(lower(node.operand, env))
        case e.IsIn():
            return _is_in(node, env)
        case e.IsA():
            return make.among(lower(node.subject, env), frozenset(node.kind.ids))
        case e.Fullness():
            return _fullness(node, env)
        case e.Can():
            return heads.can(node, env)
        case e.Uses():
            routine = node.routine or env.chosen
            assert routine
            return make.load(context.uses(routine))
        case e.ListOf():
            return make.list_of([lower(item, env) for item in node.items])
        case e.Range():
            return make.range_(needed(node.low, env), needed(node.high, env))
        case e.InOrder():
            return _in_order(node, env)
        case e.Each():
            return selection(node.binding, env)
        case e.Collect():
            loops, inner = bind(node.bindings, env)
            return make.collect(lower(node.value, inner), loops)
        case e.Total():
            return _total(node, env)
        case e.EndOf() if env.peeks or not pile_of(node.items, env.world):
            return make.end_of(lower(node.items, env), node.end in ("last", "top"))
        case e.EndOf() | e.Random():
            message = f"`{node.span.text}` takes a chance, which cannot happen here."
            fix = "Take it on a line of its own, with `let` or `deal`, and use the result here."
            raise error("misplaced", node.span, message, fix)
        case e.Builtin():
            return implied.builtin(node, env)
        case e.Combination():
            return lookups.combination(node, env)
        case e.Convert():
            return implied.convert(node, env)
        case e.AmountOf() | e.Local():
            raise AssertionError(node)
        case _:
            assert_never(node)


def maybe(node: e.Expr | None, env: Env) -> c.Expr | None:
    return lower(node, env) if node else None


def needed(node: e.Expr, env: Env) -> c.Expr:
    """A value that must not be none."""
    origin = env.context.lets.get(node.variable) if isinstance(node, e.Local) else node
    empty = origin.items.span if isinstance(origin, e.EndOf) else None
    return require(lower(node, env), node.span, empty)


def require(value: c.Expr, span: Span, empty: Span | None = None) -> c.Expr:
    """`empty` is the collection that the value is an end of, if it is."""
    if not types.is_optional(value.type):
        return value
    message = f"`{span.text}` is none here, and this rule cannot work with none."
    fix = f"Test `{span.text} is not none` first."
    if empty:
        message = f"`{span.text}` is none here, because `{empty.text}` has run out."
        fix = f"Test `{empty.text} is not empty` first, or give a pile a `when empty:` block."
    missing = fault("none", span, message, fix)
    return make.let(
        value, lambda it: make.checked(make.not_(make.is_none(it)), make.present(it), missing)
    )


def within(node: c.Expr, group: frozenset[int], body: Callable[[c.Expr], c.Expr]) -> c.Expr:
    """The body's value if the thing is one of the group, and else its none."""
    assert isinstance(node.type, types.Thing | types.Place)
    narrow = type(node.type)(node.type.ids & group)
    if narrow == node.type:
        return body(node)

    def guarded(it: c.Expr) -> c.Expr:
        # A constant outside the group must not reach the body, which may use it as a key.
        stand_in = c.Temp("unused", type=narrow if narrow.ids else type(narrow)(group))
        test = make.among(it, group)
        value = body(stand_in if test is make.NO else make.assume(it, narrow))
        return make.if_(
            test, value, make.NO if value.type == types.TRUTH else make.none(value.type)
        )

    return make.let(node, guarded)


def fit(
    value: c.Expr, type_: c.Type, span: Span, env: Env, trouble: c.Fault | None = None
) -> c.Expr:
    """The value, as one of a narrower type. In `trouble`, `{0}` is the value that does not fit."""
    if isinstance(type_, types.Many):
        return _fit_list(value, type_, span, env)
    if isinstance(type_, types.Truth):
        return value
    value = value if type_.optional else require(value, span)
    if isinstance(type_, types.Number):
        low, high = make.bounds(value)
        narrow: c.Type = types.Number(max(low, type_.low), min(high, type_.high), kind=type_.kind)
        if type_.low <= low and high <= type_.high:
            return value
        narrow = (
            narrow
            if low <= type_.high and type_.low <= high
            else attrs.evolve(type_, optional=False)
        )
        allowed = (
            f"from {type_.low} to {type_.high}"
            if type_.high < types.LARGEST
            else f"{type_.low} or more"
        )
    else:
        narrow, allowed = type(type_)(make.ids(value) & type_.ids or type_.ids), "of another kind"
        if make.ids(value) <= type_.ids:
            return value
    narrow = core_type(types.optional(narrow, types.is_optional(value.type)))
    message = f"`{span.text}` is {{0}} here, but it must be {allowed}."
    wrong = trouble or fault(
        "out-of-range", span, message, "Test the value first, or widen the type."
    )

    def test(it: c.Expr) -> c.Expr:
        if isinstance(type_, types.Number):
            fits = make.between(make.present(it), make.number(type_.low), make.number(type_.high))
        else:
            fits = make.among(it, type_.ids)
        failure = attrs.evolve(wrong, values=(it, *wrong.values))
        if make.known(make.any_of([make.is_none(it), fits])) == 0:
            return c.Fail(failure, type=narrow)
        return make.checked(make.any_of([make.is_none(it), fits]), make.assume(it, narrow), failure)

    return make.let(value, test)


def _fit_list(value: c.Expr, type_: types.Many, span: Span, env: Env) -> c.Expr:
    if make.many(value).most:
        value = make.each(value, lambda item: fit(item, type_.item, span, env))
    if type_.least <= make.many(value).least and make.many(value).most <= type_.most:
        return value

    def test(it: c.Expr) -> c.Expr:
        wanted = type_.least or f"at most {type_.most}"
        message = f"`{span.text}` comes to {{0}} items here, but it must have {wanted}."
        wrong = fault("out-of-range", span, message, "Change the list or its type.", make.count(it))
        fits = make.between(make.count(it), make.number(type_.least), make.number(type_.most))
        return make.checked(fits, make.take(it, make.number(type_.most)), wrong)

    return make.let(value, test)


def _word(node: e.Word, env: Env) -> c.Expr:
    context, seats = env.context, env.world.built_in["Player"]
    match node.word:
        case "you":
            return env.you if types.is_optional(node.type) else make.present(env.you)
        case "players":
            return make.number(env.world.players)
        case "everyone":
            return contents.in_game(make.things(seats.ids), context)
        case "others":
            lap = lookups.round_from(seats, make.present(env.you), True, 1, context)
            return contents.in_game(lap, context)
        case "winner":
            assert context.rules.winner
            return definitions.best(context.rules.winner, None, env)
    return make.load(context.ending)


def _divide(dividend: c.Expr, divisor: c.Expr, rounding: str | None) -> c.Expr:
    if rounding != "up":
        return make.arithmetic("/", dividend, divisor)
    zero = make.number(0)
    return make.arithmetic(
        "-", zero, make.arithmetic("/", make.arithmetic("-", zero, dividend), divisor)
    )


def combine(operator: str, left: c.Expr, right: c.Expr, env: Env) -> c.Expr:
    """`+` or `-` of two lists."""
    if operator == "+":
        return make.concatenate(left, right)
    return copies.without(left, right, env.context)


def _arithmetic(node: e.Arithmetic, env: Env) -> c.Expr:
    left, right = needed(node.left, env), needed(node.right, env)
    if isinstance(node.type, types.Many):
        return combine(node.operator, left, right, env)
    if node.operator not in ("/", "mod"):
        return make.arithmetic(node.operator, left, right, overflow(node.span))

    def divide(divisor: c.Expr) -> c.Expr:
        is_mod = node.operator == "mod"
        result = (
            make.arithmetic("mod", left, divisor)
            if is_mod
            else _divide(left, divisor, node.rounding)
        )
        if not make.bounds(divisor)[0] <= 0 <= make.bounds(divisor)[1]:
            return result
        message = f"This divides by zero: `{node.right.span.text}` is 0 here."
        zero = fault("zero-divisor", node.span, message, "Give that case a rule of its own.")
        return make.checked(make.compare("!=", divisor, make.number(0)), result, zero)

    return make.let(right, divide)


def _equal(node: e.Compare, env: Env) -> c.Expr:
    if isinstance(node.left.type, types.Amount):
        one, other = amounts.lower(node.left, env), amounts.lower(node.right, env)
        pairs = ((one.get(sort), other.get(sort)) for sort in sorted({*one, *other}))
        return make.all_of(
            make.compare("==", *(x or make.number(0) for x in pair)) for pair in pairs
        )
    if isinstance(node.left, e.Builtin) and node.left.name == "occupant":
        found = implied.occupies(lower(node.left.arguments[0], env), lower(node.right, env), env)
        if found:
            return found
    left, right = (_compared(node, lower(side, env), env) for side in (node.left, node.right))
    if isinstance(left.type, types.Many) and (make.known(left) == () or make.known(right) == ()):
        return make.is_empty(right if make.known(left) == () else left)
    if constants.compares_as_sets(node):
        left, right = make.sort(left), make.sort(right)
    return make.compare("==", left, right)


def _compared(test: e.Compare | e.IsIn, side: c.Expr, env: Env) -> c.Expr:
    return side if e.exact_sides(test) else lookups.face(side, env.context)


def _is_in(node: e.IsIn, env: Env) -> c.Expr:
    item, context = lower(node.item, env), env.context
    if isinstance(node.collection.type, types.Amount):

        def has(sort: c.Expr) -> c.Expr:
            return make.compare(">", amounts.count_of(node.collection, sort, env), make.number(0))

        sorts = node.collection.type.sorts
        return within(item, sorts, has) if sorts else make.NO
    collection = lower(node.collection, env)
    if isinstance(collection.type, types.Place):
        return contents.holds(collection, item, context, bool(e.exact_sides(node)))
    if not make.many(collection).most:
        return make.NO
    return make.contains(_compared(node, collection, env), _compared(node, item, env))


def _fullness(node: e.Fullness, env: Env) -> c.Expr:
    if isinstance(node.subject.type, types.Amount):
        counts = amounts.lower(node.subject, env).values()
        return make.all_of(make.compare("==", count, make.number(0)) for count in counts)
    if isinstance(node.subject, e.Convert) and isinstance(node.subject.type, types.Place):
        subject = needed(node.subject, env)  # Off the board is neither empty nor taken.
    else:
        subject = lower(node.subject, env)

    def test(place: c.Expr) -> c.Expr:
        if node.state == "full":
            return contents.is_full(place, env.context)
        return make.compare("==", contents.count(place, env.world), make.number(0))

    if isinstance(subject.type, types.Place):
        return test(subject)
    if isinstance(node.subject, e.Convert) and node.subject.how == "place":
        return make.fold("all", make.each(subject, test))
    return make.is_empty(subject)


def _in_order(node: e.InOrder, env: Env) -> c.Expr:
    items, context = lower(node.items, env), env.context
    assert isinstance(node.start.type, types.Thing)
    kind = env.world.kinds_of(node.start.type.ids)[0]
    lap = lookups.round_from(kind, needed(node.start, env), node.clockwise, 0, context)
    if isinstance(node.items, e.Members) and node.items.kind is kind:
        return contents.in_game(lap, context)
    return make.let(items, lambda it: make.only(lap, lambda one: make.contains(it, one)))


def ordered(items: c.Expr, by: tuple[e.Variable, e.Expr, bool] | None, env: Env) -> c.Expr:
    if by is None:
        return items
    variable, key, highest_first = by

    def rank(item: c.Expr) -> c.Expr:
        value = needed(key, env.knowing(variable, item))
        return make.arithmetic("-", make.number(0), value) if highest_first else value

    return make.sort(items, rank)


def source_of(binding: e.Binding, env: Env) -> c.Expr:
    """The items that a binding tries, before its `where`."""
    wanted, source = binding.variable.type, binding.source
    if isinstance(source.type, types.Amount):
        assert isinstance(wanted, types.Thing)
        return amounts.as_list(source, env, wanted.ids)
    items = lower(source, env)
    if not isinstance(wanted, types.Thing) or not make.many(items).most:
        return items
    narrow = types.Thing(
        make.ids(items) & wanted.ids or wanted.ids,
        wanted.optional and types.is_optional(make.many(items).item),
    )
    if narrow == make.many(items).item:
        return items
    if isinstance(items, c.Const):
        return make.things(id_ for id_ in make.known(items) if id_ in narrow.ids)
    kept = make.only(items, lambda item: make.among(item, narrow.ids))
    temp = c.Temp(binding.variable.name, type=narrow)
    return make.collect(temp, [c.Loop(temp, kept)])


def temp_for(variable: e.Variable, items: c.Expr) -> c.Temp:
    """The name for one of the items. With no items, it has the type that the checker gave it."""
    known = make.many(items).most > 0
    type_ = make.many(items).item if known else core_type(variable.type)
    if isinstance(type_, types.Number) and isinstance(variable.type, types.Number):
        type_ = attrs.evolve(type_, kind=variable.type.kind or type_.kind)
    return c.Temp(variable.name, type=type_)


def loop(binding: e.Binding, items: c.Expr, env: Env) -> tuple[c.Loop, Env]:
    items = limits.walkable(items, binding.source.span)
    temp = temp_for(binding.variable, items)
    env = env.knowing(binding.variable, temp)
    return c.Loop(temp, items, maybe(binding.where, env)), env


def bind(bindings: Sequence[e.Binding], env: Env) -> tuple[list[c.Loop], Env]:
    loops = []
    for binding in bindings:
        made, env = loop(binding, source_of(binding, env), env)
        loops.append(made)
    return loops, env


def selection(binding: e.Binding, env: Env) -> c.Expr:
    loops, _ = bind([binding], env)
    return make.collect(loops[0].temp, loops)


def _total(node: e.Total, env: Env) -> c.Expr:
    if isinstance(node.items.type, types.Amount):
        return make.total(amounts.lower(node.items, env).values(), overflow(node.span))
    if isinstance(node.items, e.ListOf) and node.function != "count":
        items = make.list_of([needed(item, env) for item in node.items.items])
    else:
        items = lower(node.items, env)
    if node.function == "count":
        is_place = isinstance(items.type, types.Place)
        return contents.count(items, env.world) if is_place else make.count(items)
    items = limits.walkable(items, node.items.span)
    if types.is_optional(make.many(items).item):
        span = node.items.value.span if isinstance(node.items, e.Collect) else node.items.span
        items = make.each(items, lambda item: require(item, span))
    is_pair = isinstance(items, c.ListOf) and len(items.items) == 2
    if is_pair and node.function in ("min", "max") and isinstance(node.type, types.Number):
        assert isinstance(items, c.ListOf)
        return make.arithmetic(node.function, items.items[0], items.items[1])
    return make.fold(node.function, items, overflow(node.span))
