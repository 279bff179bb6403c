"""Checks comparisons, tests such as `is in` and `is empty`, `and` and `or`."""

from __future__ import annotations

from typing import Any

from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import types
from rulespec_compiler.semantics import conversions as to
from rulespec_compiler.semantics import expressions, names, operators
from rulespec_compiler.semantics.context import Scope
from rulespec_compiler.syntax import nodes as n


def check(node: n.Binary, scope: Scope) -> e.Expr | None:
    """None for any other operator."""
    match node.operator:
        case "and" | "or":
            return _logic(node, scope)
        case "is" | "is not":
            return _negated(_is(node, scope), node.operator == "is not")
        case "is in" | "is not in":
            return _negated(_is_in(node, scope), node.operator == "is not in")
        case "<" | "<=" | ">" | ">=":
            return _ordering(node, scope)
    return None


def _negated(node: e.Expr, negate: bool) -> e.Expr:
    return e.Not(node, type=types.TRUTH, span=node.span) if negate else node


def _flattened(node: n.Expr, operator: str) -> list[n.Expr]:
    operands = []
    while isinstance(node, n.Binary) and node.operator == operator:
        operands.append(node.right)
        node = node.left
    return [node, *reversed(operands)]


def _is_bare_value(node: n.Expr, scope: Scope) -> bool:
    if isinstance(node, n.Name) and node.text in scope.context.values:
        return False
    return isinstance(node, n.Number) or bool(names.candidates(node, scope))


def _starts_bare(node: n.Expr, scope: Scope) -> bool:
    is_and = isinstance(node, n.Binary) and node.operator == "and"
    return is_and and _is_bare_value(_flattened(node, "and")[0], scope)


def _logic(node: n.Binary, scope: Scope) -> e.Expr:
    written: list[n.Expr] = []
    for operand in _flattened(node, node.operator):
        before = written[-1] if written else None
        continues = isinstance(before, n.Binary) and before.operator.startswith("is")
        if node.operator == "or" and continues and _is_bare_value(operand, scope):
            assert isinstance(before, n.Binary)
            written[-1] = _one_of(before, operand)
        elif node.operator == "or" and continues and _starts_bare(operand, scope):
            message = "It is unclear where this `or` ends."
            fix = "Put brackets round the alternatives, as in `(size is 3 or 4) and ...`."
            scope.context.fail("syntax", operand.span, message, fix)
        else:
            written.append(operand)
    operands = tuple(expressions.condition(operand, scope) for operand in written)
    if len(operands) == 1:
        return operands[0]
    operator: Any = node.operator
    return e.Logic(operator, operands, type=types.TRUTH, span=node.span)


def _one_of(test: n.Binary, value: n.Expr) -> n.Expr:
    """`suit is red or blue` means what it says."""
    listed = test.operator.endswith("in") and isinstance(test.right, n.ListOf)
    items = test.right.items if listed and isinstance(test.right, n.ListOf) else (test.right,)
    operator = "is not in" if "not" in test.operator else "is in"
    values = n.ListOf((*items, value), span=test.right.span)
    return n.Binary(operator, test.left, values, span=test.span)


def _is(node: n.Binary, scope: Scope) -> e.Expr:
    word = node.right.text if isinstance(node.right, n.Name) else ""
    if word in ("empty", "full") and word not in scope.variables:
        subject = expressions.check(node.left, scope)
        if not any(
            to.is_of(subject.type, frozenset({i})) for i in names.candidates(node.right, scope)
        ):
            return _fullness(word, subject, node, scope)
    left, right = operators.sides_of(node, scope)
    place = to.try_place(left, scope.world)
    is_single = isinstance(left.type, types.Number | types.Thing) and not place
    if is_single and isinstance(right, e.Range | e.ListOf):
        to.mismatch(right, "a single value", scope, "For any one of them, write `is in`.")
    if place and to.try_only(place, scope.world) and not isinstance(left.type, types.Place):
        right = _one_piece(right)
    places = isinstance(left.type, types.Place) and isinstance(right.type, types.Place)
    if not (places and (isinstance(left, e.Local) or isinstance(right, e.Local))):
        left, right = _alike(left, right, scope)
    return e.Compare("is", left, right, type=types.TRUTH, span=node.span)


def _alike(left: e.Expr, right: e.Expr, scope: Scope) -> tuple[e.Expr, e.Expr]:
    if isinstance(left.type, types.Place) and isinstance(right.type, types.Place):
        left, right = to.plain(left, scope), to.plain(right, scope)
    if right.type == types.NONE and isinstance(left.type, types.Place):
        left = to.try_only(left, scope.world) or left
    given = (left, right)
    if right.type == types.NONE and isinstance(left.type, types.Many | types.Amount | types.Truth):
        fix = "Write `is no`." if isinstance(left.type, types.Truth) else "Write `is empty`."
        to.mismatch(left, "something that can be none", scope, fix)
    (left, right), _ = to.unify([left, right], scope)
    one, other = to.ids_of(left.type), to.ids_of(right.type)
    world = scope.world
    if one and other and not set(world.kinds_of(one)) & set(world.kinds_of(other)):
        if isinstance(left.type, types.Thing) and to.try_place(left, world):
            return to.shape(left, right.type, scope), right
        scope.context.fail(
            "wrong-type",
            given[1].span,
            f"`{given[0].span.text}` is {to.describe(left.type, world)}, so it can never be "
            f"`{given[1].span.text}`, which is {to.describe(right.type, world)}.",
            "Compare two values of the same kind.",
        )
    return left, right


def _fullness(state: Any, subject: e.Expr, node: n.Binary, scope: Scope) -> e.Expr:
    world = scope.world
    places = to.try_place(subject, world)
    if state == "empty" and isinstance(subject, e.Builtin) and to.try_places(subject, world):
        text = subject.span.text
        message = f"This can mean that `{text}` has no cells, or that nothing lies on them."
        fix = f"Write `all(other is empty for each other in {text})`, or `count({text}) is 0`."
        if isinstance(subject.type, types.Many):
            scope.context.fail("wrong-type", node.span, message, fix)
    # A collection of cells is empty when it has no cells; a grid or a line, when they are bare.
    if not places and (
        state == "full"
        or isinstance(subject, e.Cells)
        or to.is_of(subject.type, world.group("Row") | world.group("Column"))
    ):
        places = to.try_places(subject, world)
    if state == "full":
        if not places:
            to.mismatch(subject, "a place", scope, "Only a place or a grid can be full.")
        require_limit(places, scope)
    elif not places and not isinstance(subject.type, types.Many | types.Amount):
        to.mismatch(subject, "a place or a collection", scope, "For one value, write `is none`.")
    return e.Fullness(state, places or subject, type=types.TRUTH, span=node.span)


def require_limit(places: e.Expr, scope: Scope) -> None:
    type_ = places.type.item if isinstance(places.type, types.Many) else places.type
    assert isinstance(type_, types.Place)
    for family in scope.context.families(type_):
        if family not in scope.context.bounded:
            message = f"`{family.name}` has no limit, so it is never full."
            fix = "Add `, holds N` where the place is declared."
            scope.context.fail("wrong-type", places.span, message, fix)


def _one_piece(node: e.Expr) -> e.Expr:
    """`1 house`, where one thing is wanted, is that sort of piece."""
    is_one = isinstance(node, e.AmountOf) and getattr(node.count, "value", None) == 1
    return node.sort if is_one and isinstance(node, e.AmountOf) else node


def _is_in(node: n.Binary, scope: Scope) -> e.Expr:
    item, collection = operators.sides_of(node, scope)
    item = _one_piece(item)
    if isinstance(item.type, types.Amount | types.Many):
        these = f"({item.span.text})" if isinstance(item, e.Range) else item.span.text
        fix = f"For all of them, write `{these} - {collection.span.text} is empty`."
        if isinstance(item, e.AmountOf):
            fix = f"Compare numbers, as in `{collection.span.text}.{item.sort.span.text} >= 2`."
        to.mismatch(item, "a single value", scope, fix)
    item = to.as_single(item, scope)
    ids = to.ids_of(item.type)
    place = to.try_place(collection, scope.world)
    if place and isinstance(place.type, types.Place):
        collection, possible = place, to.held(place.type, scope.world)
    else:
        collection = to.as_collection(collection, scope, ids)
        possible = to.ids_of(collection.type)
    listed = collection.type.item if isinstance(collection.type, types.Many) else None
    if isinstance(listed, types.Number | types.Truth):
        item = to.shape(item, listed, scope)
    elif possible and not set(scope.world.kinds_of(ids)) & set(scope.world.kinds_of(possible)):
        item = to.shape(item, to.widened(types.Thing(possible), scope.world), scope)
    return e.IsIn(item, collection, type=types.TRUTH, span=node.span)


def is_a(node: n.IsA, scope: Scope) -> e.Expr:
    kind = scope.world.kinds.get(node.kind.text) or names.kind_for(node.kind.text, scope)
    if kind is None or kind.range:
        names.no_such_kind(node.kind, scope, "After `is a` comes the name of a kind.")
    subject = to.shape(expressions.check(node.subject, scope, kind.type), kind.type, scope)
    return _negated(e.IsA(subject, kind, type=types.TRUTH, span=node.span), node.negated)


def _ordering(node: n.Binary, scope: Scope) -> e.Expr:
    left, right = operators.sides_of(node, scope)
    if all(isinstance(side.type, types.Amount) for side in (left, right)):
        less, more = (right, left) if ">" in node.operator else (left, right)
        test = f"{less.span.text} - {more.span.text} is empty"
        to.mismatch(left, "a number", scope, f"Sort by sort, write `{test}`; in all, use `count`.")
    if isinstance(left.type, types.Number) or isinstance(right.type, types.Number):
        left, right = to.as_number(left, scope), to.as_number(right, scope)
        left, right = to.shape(left, right.type, scope), to.shape(right, left.type, scope)
    else:
        left, right = _alike(to.as_single(left, scope), to.as_single(right, scope), scope)
        require_order(left, scope)
        if isinstance(left.type, types.Truth):
            to.mismatch(left, "a number", scope, "To test a range, write `x is in (1 to 5)`.")
    operator: Any = node.operator
    return e.Compare(operator, left, right, type=types.TRUTH, span=node.span)


def require_order(value: e.Expr, scope: Scope) -> e.Expr:
    """Cards with several fields are in the order of the file, which nobody means by "higher"."""
    for kind in scope.world.kinds_of(to.ids_of(value.type)):
        first = scope.world.things[kind.ids[0]]
        if kind.family == "card" and (kind.sheets or len(first.parts) > 1):
            message = f"Nothing says which of two cards of {kind.name} is the higher."
            fix = f"Compare a field, as in `{kind.variable}.rank`."
            scope.context.fail("wrong-type", value.span, message, fix)
    return value
