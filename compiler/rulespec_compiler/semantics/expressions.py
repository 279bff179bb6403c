"""Checks an expression: syntax in, a typed expression out.

`want` is only a hint. It tells which kind a name means when several kinds share it.
"""

from __future__ import annotations

import attrs

from rulespec_compiler.diagnostics import Span
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import types, walk
from rulespec_compiler.model.world import Kind
from rulespec_compiler.semantics import (
    calls,
    comparisons,
    functions,
    members,
    names,
    operators,
    origins,
)
from rulespec_compiler.semantics import conversions as to
from rulespec_compiler.semantics.context import Scope
from rulespec_compiler.syntax import nodes as n


def check(node: n.Expr, scope: Scope, want: types.Type | None = None) -> e.Expr:
    span, read_as = node.span, scope.context.read_as
    match node:
        case n.Name():
            return read_as(node, names.resolve(node, scope, want))
        case n.Number():
            return names.numbered(node, scope, want) or literal(node.value, node, scope)
        case n.Percent() if scope.purpose == "aim":
            return e.Percent(node.value, None, None, type=types.Number(), span=span)
        case n.Amount():
            sort = read_as(node.sort, names.resolve_sort(node.sort, scope, want))
            return operators.amount_of(literal(node.count, node, scope), sort, node, scope)
        case n.ListOf():
            return _list(node, scope, want)
        case n.Range(high=high) if high:
            if isinstance(node.low, n.Number) and names.numbered(node.low, scope, want):
                message = "Here these numbers are names, which make no range."
                fix = f"List them in square brackets, or compare with `>= {node.low.value}`."
                scope.context.fail("wrong-type", span, message, fix)
            ends = number(node.low, scope), number(high, scope)
            _refuse_countdown(node, scope)
            return e.Range(*ends, type=types.Many(_between(*ends), types.LARGEST, True), span=span)
        case n.Member():
            return read_as(node, members.check(node, (), scope))
        case n.Call(callee=n.Member() as member):
            whole = attrs.evolve(member, span=span)
            return read_as(member, members.check(whole, node.arguments, scope))
        case n.Call(callee=n.Name() as name):
            return read_as(node, functions.check(name, node, scope, want))
        case n.Unary(operator="not"):
            return e.Not(condition(node.operand, scope), type=types.TRUTH, span=span)
        case n.Unary(operand=n.Number(value=value)):
            return literal(-value, node, scope)
        case n.Unary():
            return e.Negative(number(node.operand, scope), type=types.Number(), span=span)
        case n.Binary():
            return operators.check(node, scope, want)
        case n.IsA():
            return comparisons.is_a(node, scope)
        case n.Can():
            can = e.Can(
                player(node.player, scope),
                calls.action(node.action, scope),
                type=types.TRUTH,
                span=span,
            )
            return e.Not(can, type=types.TRUTH, span=span) if node.negated else can
        case n.InOrder():
            return in_order(to.as_list(check(node.items, scope, want), scope), node.order, scope)
        case n.Each():
            _refuse_hiding_a_sort(node.binding, scope)
            bound, _ = binding(node.binding, scope)
            these = e.Each(bound, type=selection(bound, scope), span=span)
            _refuse_pieces_by_place(these, scope)
            return these
        case n.Comprehension():
            return _collect(node, scope, want)
    fixes = {
        n.Percent: f"Say of what, as in `{span.text} of price`.",
        n.Text: "Write the name without quotes. Text for the rulebook goes on a `>` line.",
    }
    fix = fixes.get(type(node), "Write a number, a name or a condition here.")
    scope.context.fail("wrong-type", span, f"`{span.text}` is not a value.", fix)


def literal(value: int, node: n.Node, scope: Scope) -> e.Expr:
    if abs(value) > types.LARGEST:
        message = f"This number is too large: the largest is {types.LARGEST:,}."
        scope.context.fail("out-of-range", node.span, message, "Use a smaller number.")
    return e.Constant(value, type=types.Number(value, value), span=node.span)


def number(node: n.Expr, scope: Scope) -> e.Expr:
    return to.as_number(check(node, scope), scope)


def condition(node: n.Expr, scope: Scope) -> e.Expr:
    return to.as_truth(check(node, scope, types.TRUTH), scope)


def player(node: n.Expr, scope: Scope) -> e.Expr:
    return to.as_player(check(node, scope, scope.world.player_type), scope)


def players(node: n.Expr, scope: Scope) -> e.Expr:
    return to.as_players(check(node, scope, scope.world.player_type), scope)


def place(node: n.Expr, scope: Scope) -> e.Expr:
    return to.as_place(check(node, scope), scope)


def fitted(node: n.Expr, type_: types.Type, scope: Scope) -> e.Expr:
    return to.fit(check(node, scope, type_), type_, scope)


def fixed(node: n.Expr, type_: types.Type, scope: Scope) -> types.Value:
    """The value of an expression that must be known before play, and be of the type."""
    checked = to.shape(check(node, scope, type_), type_, scope)
    value: types.Value = scope.context.constant(checked)
    to.require_fit(value, checked, type_, scope)
    return value


def _between(low: e.Expr, high: e.Expr) -> types.Number:
    assert isinstance(low.type, types.Number) and isinstance(high.type, types.Number)
    return types.Number(low.type.low, high.type.high, kind=low.type.kind or high.type.kind)


def item_hint(want: types.Type | None) -> types.Type | None:
    return want.item if isinstance(want, types.Many) else want


def _items(node: n.Expr, scope: Scope, want: types.Type | None) -> tuple[e.Expr, ...]:
    """What one item of a list stands for: in `[2 guard, spy]`, the first is two cards."""
    item = check(node, scope, item_hint(want))
    is_copies = isinstance(item, e.ListOf) and not isinstance(node, n.ListOf)
    return item.items if is_copies and isinstance(item, e.ListOf) else (_item(item, scope),)


def _item(item: e.Expr, scope: Scope) -> e.Expr:
    """A place of cards that holds several stays a place."""
    if isinstance(item.type, types.Place) and scope.world.cards_in(item.type.ids):
        return to.try_only(item, scope.world) or item
    item = to.plain(item, scope)
    if isinstance(item.type, types.Many):
        fix = "Join collections with `+`, or add another `for each`."
        to.mismatch(item, "a single value", scope, fix)
    return item


def _list(node: n.ListOf, scope: Scope, want: types.Type | None) -> e.Expr:
    if not node.items:
        return e.ListOf((), type=types.EMPTY, span=node.span)
    if len(node.items) == 1 and isinstance(node.items[0], n.Range | n.Each):
        return check(node.items[0], scope, want)
    want = want or names.shared_kind(node.items, scope)
    written = [one for item in node.items for one in _items(item, scope, want)]
    items, type_ = to.unify(written, scope)
    if isinstance(type_, types.Scalar):
        type_ = types.Many(type_, len(items), least=len(items))
    return e.ListOf(tuple(items), type=type_, span=node.span)


def _collect(node: n.Comprehension, scope: Scope, want: types.Type | None) -> e.Expr:
    bindings, most = [], 1
    for written in node.bindings:
        bound, scope = item_by_item(written, scope)
        bindings.append(bound)
        source = bound.source.type
        most = min(most * (source.most if isinstance(source, types.Many) else 2**32), types.LARGEST)
    value = _item(check(node.value, scope, item_hint(want)), scope)
    type_ = types.Many(value.type, most) if isinstance(value.type, types.Scalar) else value.type
    return e.Collect(value, tuple(bindings), type=type_, span=node.span)


def _refuse_countdown(node: n.Range, scope: Scope) -> None:
    """Settings may well make a range empty, but not two numbers that are written out."""
    match node.low, node.high:
        case n.Number(value=first), n.Number(value=last) if first > last:
            listed = f"[{first}, {first - 1}, ...]" if first - last > 1 else f"[{first}, {last}]"
            fix = f"Write `{last} to {first}`, or to count down a list: `{listed}`."
            scope.context.fail("wrong-type", node.span, "A range only counts upwards.", fix)


def in_order(items: e.Expr, order: n.Order, scope: Scope) -> e.Expr:
    assert isinstance(items.type, types.Many)
    kinds = scope.world.kinds_of(to.ids_of(items.type))
    if len(kinds) != 1 or not kinds[0].in_a_loop:
        fix = "Only players, and a kind declared `, in a loop`, can be gone round."
        to.mismatch(items, "players or the spaces of a loop", scope, fix)
    start = fitted(order.start, kinds[0].type, scope)
    type_ = attrs.evolve(items.type, is_set=False)
    return e.InOrder(items, order.clockwise, start, type=type_, span=order.span)


def binding(node: n.Binding, scope: Scope, plural: bool = False) -> tuple[e.Binding, Scope]:
    """Checks `x in xs where C`, and gives the scope in which `x` is known."""
    name, kind = node.name.text, names.kind_for(node.name.text, scope, plural)
    named = frozenset() if kind else names.movable(name, scope, plural)
    wanted = frozenset(kind.ids) if kind else named
    if node.source:
        source = to.as_collection(
            check(node.source, scope, kind.type if kind else None), scope, wanted
        )
    elif kind or len(scope.world.kinds_of(named)) == 1:
        source = names.members(kind or scope.world.kinds_of(named)[0], node.name.span)
    else:
        names.no_such_kind(node.name, scope, f"Say where it comes from: `{name} in ...`.")
    if node.order:
        source = in_order(source, node.order, scope)
    item = source.type.item if isinstance(source.type, types.Many) else None
    item = item or types.Thing(to.ids_of(source.type))
    kind = kind if kind and _suits(kind, item) else None
    if kind and isinstance(item, types.Thing):
        item = types.Thing(item.ids & wanted)
    variable = e.Variable(kind.variable if kind and plural else name, item, node.name.span, kind)
    scope = scope.with_variables(variable)
    if isinstance(source.type, types.Amount):
        scope = origins.knowing(variable, source, scope)
    where = condition(node.where, scope) if node.where else None
    if meant := to.ids_of(item) & named:
        where = _being(variable, scope.world.things[min(meant)].face, where)
    return e.Binding(variable, source, where, implied=node.source is None), scope


def _refuse_hiding_a_sort(node: n.Binding, scope: Scope) -> None:
    name = node.name.text
    if names.is_a_sort(name, scope) and not node.where:
        where = node.source.span.text if node.source else "..."
        message = f"`each {name}` takes every sort, and not just the `{name}` that is named above."
        fix = (
            f"For that sort, write `each piece in {where} where piece is {name}`, or for their "
            f"number `{where}.{name}`. For every sort, use another word than `{name}`."
        )
        scope.context.fail("duplicate-name", node.name.span, message, fix)


def _refuse_pieces_by_place(these: e.Each, scope: Scope) -> None:
    """`each cube where cube is in bag` would take every piece of a sort that has one there."""
    variable = these.binding.variable
    if not (these.binding.implied and isinstance(these.type, types.Amount)):
        return
    for test in walk.find(these.binding.where, e.IsIn):
        is_placed = isinstance(test.collection.type, types.Place | types.Amount)
        if is_placed and isinstance(test.item, e.Local) and test.item.variable is variable:
            name, place = variable.name, test.collection.span.text
            message = f"This takes every {name} in the game of any sort that is in `{place}`."
            fix = f"For the pieces there, write `each {name} in {place}`."
            if variable.kind:
                fix += f" For their sorts, `each {name} in {variable.kind.name} where ...`."
            scope.context.fail("wrong-type", these.span, message, fix)


def item_by_item(node: n.Binding, scope: Scope) -> tuple[e.Binding, Scope]:
    """The binding of a `for each`."""
    bound, inner = binding(node, scope)
    if bound.implied and bound.variable.kind:
        refuse_one_sort(bound.variable.kind, node.name.span, scope)
    return bound, inner


def refuse_one_sort(kind: Kind, span: Span, scope: Scope) -> None:
    """A kind of piece stands for its sorts. With only one, the pieces must have been meant."""
    things = [scope.world.things[id_] for id_ in kind.ids]
    if kind.family == "piece" and not kind.per and len(things) == 1 and things[0].count > 1:
        message = f"This stands for each sort of {kind.variable}, and there is only one."
        fix = f"For the pieces themselves, say where they lie: `each {kind.variable} in ...`."
        scope.context.fail("wrong-type", span, message, fix)


def _being(variable: e.Variable, thing: int, also: e.Expr | None) -> e.Expr:
    """The `where` that `each food` stands for."""
    span = variable.span
    local = e.Local(variable, type=variable.type, span=span)
    test = e.Compare("is", local, names.thing(thing, span), type=types.TRUTH, span=span)
    return e.Logic("and", (test, also), type=types.TRUTH, span=also.span) if also else test


def _suits(kind: Kind, item: types.Scalar) -> bool:
    return isinstance(item, types.Number) if kind.range else to.is_of(item, frozenset(kind.ids))


def selection(bound: e.Binding, scope: Scope) -> types.Type:
    """The type of `each x ...`."""
    item, source = bound.variable.type, bound.source.type
    sorts = to.ids_of(item)
    every_piece = bound.implied and sorts and all(id_ in scope.world.sorts for id_ in sorts)
    if every_piece or not isinstance(source, types.Many):
        return types.Amount(sorts)
    assert isinstance(item, types.Scalar)
    return types.Many(item, source.most, source.is_set)
