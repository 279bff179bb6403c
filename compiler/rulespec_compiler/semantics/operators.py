"""Checks arithmetic and `of`, and the two sides of any operator."""

from __future__ import annotations

from collections import Counter
from typing import Any

import attrs

from rulespec_compiler.model import constants, types
from rulespec_compiler.model import expressions as e
from rulespec_compiler.semantics import comparisons, expressions, members, names
from rulespec_compiler.semantics import conversions as to
from rulespec_compiler.semantics.context import Scope
from rulespec_compiler.syntax import nodes as n

_ENDS = ("first", "last", "top", "bottom")


def check(node: n.Binary, scope: Scope, want: types.Type | None) -> e.Expr:
    if node.operator == "of":
        return _of(node, scope, want)
    return comparisons.check(node, scope) or _arithmetic(node, scope, want)


def _hint(node: e.Expr, scope: Scope) -> types.Type:
    place = to.try_place(node, scope.world)
    if place and isinstance(place.type, types.Place):
        return types.Thing(to.held(place.type, scope.world) | to.ids_of(node.type))
    return to.widened(node.type, scope.world)


def sides_of(node: n.Binary, scope: Scope, want: types.Type | None = None) -> tuple[e.Expr, e.Expr]:
    """Checks the surer side first, so that it can settle a doubtful name on the other."""
    is_numbered = isinstance(node.left, n.Number) and str(node.left.value) in scope.context.things
    if is_numbered or len(names.candidates(node.left, scope)) > 1:
        right = expressions.check(node.right, scope, want)
        return expressions.check(node.left, scope, _hint(right, scope)), right
    left = expressions.check(node.left, scope, want)
    return left, expressions.check(node.right, _coloured(left, scope), _hint(left, scope))


def _coloured(place: e.Expr, scope: Scope) -> Scope:
    owner = player_of(place, scope)
    return attrs.evolve(scope, colour=owner) if owner else scope


def player_of(place: e.Expr, scope: Scope) -> e.Expr | None:
    """The player in `player.hand`."""
    if isinstance(place, e.Read) and isinstance(place.type, types.Place) and place.subject:
        return place.subject if to.is_of(place.subject.type, scope.world.player_type.ids) else None
    return None


def _of(node: n.Binary, scope: Scope, want: types.Type | None) -> e.Expr:
    if isinstance(node.left, n.Percent):
        whole = expressions.number(node.right, scope)
        assert isinstance(whole.type, types.Number)
        if node.left.value % 100:
            _need_rounding(node, whole, node.left.value, 100, scope)
        type_ = types.Number(kind=whole.type.kind)
        return e.Percent(node.left.value, whole, scope.rounding, type=type_, span=node.span)
    end: Any = node.left.text if isinstance(node.left, n.Name) else None
    if end in _ENDS:
        items = expressions.check(
            node.right, scope, want if isinstance(node.right, n.ListOf) else None
        )
        if end in ("top", "bottom") and isinstance(items.type, types.Place):
            _require_ends(items, end, scope)
        if not to.is_of(items.type, frozenset(scope.world.sorts)):
            items = to.as_list(items, scope)
            assert isinstance(items.type, types.Many)
            item = items.type.item
            found = item if items.type.least else types.optional(item)
            return e.EndOf(end, items, type=found, span=node.span)
    count = expressions.number(node.left, scope)
    if isinstance(node.right, n.Name):
        return amount_of(count, names.resolve_sort(node.right, scope, want), node, scope)
    return amount_of(count, expressions.check(node.right, scope, want), node, scope)


def _require_ends(place: e.Expr, end: str, scope: Scope) -> None:
    assert isinstance(place.type, types.Place)
    for family in scope.context.families(place.type):
        if not (family.ordered or to.holds_one(family)):
            message = f"`{family.name}` is not kept in order, so it has no {end}."
            fix = "Declare it `, in order` or `, face down`."
            scope.context.fail("wrong-type", place.span, message, fix)


def amount_of(count: e.Expr, sort: e.Expr, node: n.Expr, scope: Scope) -> e.Expr:
    sorts = frozenset(scope.world.sorts)
    sort = to.try_only(sort, scope.world) or sort
    if to.is_of(sort.type, frozenset(scope.world.cards)) and not to.is_of(sort.type, sorts):
        return _copies(count, sort, node, scope)
    if not to.is_of(sort.type, sorts):
        fix = "Only pieces are counted out like this. For cards, write `deal 2 from ... to ...`."
        if to.is_of(sort.type, scope.world.player_type.ids):
            fix = "For pieces of a player's colour, write `2 of player.house`."
        to.mismatch(sort, "a sort of piece", scope, fix)
    sort = to.narrowed(sort, sorts)
    return e.AmountOf(count, sort, type=types.Amount(to.ids_of(sort.type)), span=node.span)


def _copies(count: e.Expr, card: e.Expr, node: n.Expr, scope: Scope) -> e.Expr:
    """`3 guard` is `[guard, guard, guard]`."""
    number = count.value if isinstance(count, e.Constant) else None
    if not isinstance(number, int) or not isinstance(card.type, types.Thing):
        message = "Copies of a card are counted out by a number that is written out."
        fix = f"Move one, and end the line with `, exactly {count.span.text} times`."
        scope.context.fail("wrong-type", node.span, message, fix)
    things = scope.world.things
    most = max(Counter(one.face for one in things if one.face in card.type.ids).values(), default=1)
    if not 0 < number <= most:
        message = f"`{card.span.text}` has {'only one copy' if most == 1 else f'{most} copies'}."
        scope.context.fail("out-of-range", node.span, message, f"Write a number from 1 to {most}.")
    type_ = types.Many(card.type, number, least=number)
    return e.ListOf((card,) * number, type=type_, span=node.span)


def _need_rounding(node: n.Binary, whole: e.Expr, times: int, divisor: int, scope: Scope) -> None:
    exact = isinstance(whole, e.Constant) and isinstance(whole.value, int) and divisor
    if scope.rounding or scope.purpose == "aim" or abs(divisor) == 1:
        return
    if exact and constants.Evaluator(scope.world).value(whole, {}) * times % divisor == 0:
        return
    message = f"`{node.span.text}` may not come out whole, and the line does not say how to round."
    fix = "Add `, rounded down` or `, rounded up` at the end of the line."
    scope.context.fail("needs-rounding", node.span, message, fix)


def _arithmetic(node: n.Binary, scope: Scope, want: types.Type | None) -> e.Expr:
    operator: Any = node.operator
    for side in (node.left, node.right) if operator == "*" else ():
        _refuse_fraction(side, scope)
    left, right = sides_of(node, scope, want)
    if operator == "*" and isinstance(left.type, types.Amount):
        left, right = right, left
    if operator == "*" and isinstance(right.type, types.Amount):
        return e.Arithmetic("*", to.as_number(left, scope), right, type=right.type, span=node.span)
    if operator in "+-" and not any(isinstance(side.type, types.Number) for side in (left, right)):
        both = _collections(left, right, scope)
        if both:
            return e.Arithmetic(operator, *both, type=_combined(operator, *both), span=node.span)
    if operator in "+-" and isinstance(right.type, types.Number) and members.row_of(left, scope):
        steps = f"{'ahead' if operator == '+' else 'behind'}({right.span.text})"
        to.mismatch(left, "a number", scope, f"To count along, write `{left.span.text}.{steps}`.")
    if isinstance(node.right, n.Binary) and isinstance(right, e.AmountOf):
        count = f"{node.left.span.text} {operator} {node.right.left.span.text}"
        fix = f"Put the number in brackets: `({count}) of {node.right.right.span.text}`."
        to.mismatch(right, "a number", scope, fix)
    left, right = to.as_number(left, scope), to.as_number(right, scope)
    assert isinstance(left.type, types.Number) and isinstance(right.type, types.Number)
    divisor = (
        right.value if isinstance(right, e.Constant) and isinstance(right.value, int) else None
    )
    if operator in ("/", "mod") and divisor == 0:
        scope.context.fail(
            "zero-divisor", node.span, "This divides by zero.", "Change the divisor."
        )
    if operator == "/":
        _need_rounding(node, left, 1, divisor or 0, scope)
    type_ = types.Number(kind=left.type.kind or (right.type.kind if operator in "+-*" else None))
    rounding = scope.rounding if operator == "/" else None
    return e.Arithmetic(operator, left, right, rounding, type=type_, span=node.span)


def _refuse_fraction(node: n.Expr, scope: Scope) -> None:
    match node:
        case n.Binary("/", n.Number(above), n.Number(below)) if below and above % below:
            message = f"`{node.span.text}` would be rounded by itself, before it is multiplied."
            fix = f"Multiply first, as in `price * {above} / {below}, rounded down`."
            if scope.purpose != "aim":
                scope.context.fail("needs-rounding", node.span, message, fix)


def _collections(left: e.Expr, right: e.Expr, scope: Scope) -> tuple[e.Expr, e.Expr] | None:
    """The two sides of `+` or `-` as amounts or as lists, unless they read as numbers."""
    sides = [left, right]
    if not any(isinstance(side.type, types.Amount) for side in sides):
        if all(isinstance(to.plain(side, scope).type, types.Number) for side in sides):
            return None
        if all(isinstance(side.type, types.Thing | types.Truth) for side in sides):
            return None
        for index, side in enumerate(sides):
            if isinstance(side.type, types.Thing):
                sides[index] = to.shape(side, types.Many(side.type, 1), scope)
            else:
                sides[index] = to.as_collection(side, scope)
    (left, right), _ = to.unify(sides, scope)
    return left, right


def _combined(operator: str, left: e.Expr, right: e.Expr) -> types.Type:
    if operator == "-":
        return types.optional(left.type)
    joined = types.join(left.type, right.type)
    assert joined
    if isinstance(joined, types.Many):
        assert isinstance(left.type, types.Many) and isinstance(right.type, types.Many)
        most = min(left.type.most + right.type.most, types.LARGEST)
        return types.Many(joined.item, most, least=left.type.least + right.type.least)
    return joined
