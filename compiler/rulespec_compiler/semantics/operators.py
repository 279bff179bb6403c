"""Checks arithmetic, comparisons, `and`, `or` and `of`."""

from __future__ import annotations

from collections import Counter
from typing import Any

import attrs

from rulespec_compiler.model import constants, types
from rulespec_compiler.model import expressions as e
from rulespec_compiler.semantics import conversions as to
from rulespec_compiler.semantics import expressions, members, names
from rulespec_compiler.semantics.context import Scope
from rulespec_compiler.syntax import nodes as n

_ENDS = ("first", "last", "top", "bottom")


def check(node: n.Binary, scope: Scope, want: types.Type | None) -> e.Expr:
    match node.operator:
        case "and" | "or":
            return _logic(node, scope)
        case "is" | "is not":
            return _negated(_is(node, scope), node.operator == "is not")
        case "is in" | "is not in":
            return _negated(_is_in(node, scope), node.operator == "is not in")
        case "<" | "<=" | ">" | ">=":
            return _ordering(node, scope)
        case "of":
            return _of(node, scope, want)
    return _arithmetic(node, scope, want)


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


def _hint(node: e.Expr, scope: Scope) -> types.Type:
    place = to.try_place(node, scope.world)
    if place and isinstance(place.type, types.Place):
        return types.Thing(to.held(place.type, scope.world) | to.ids_of(node.type))
    return to.widened(node.type, scope.world)


def _sides(node: n.Binary, scope: Scope, want: types.Type | None = None) -> tuple[e.Expr, e.Expr]:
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


def _is(node: n.Binary, scope: Scope) -> e.Expr:
    word = node.right.text if isinstance(node.right, n.Name) else ""
    if word in ("empty", "full") and word not in scope.variables:
        subject = expressions.check(node.left, scope)
        if not any(
            to.is_of(subject.type, frozenset({i})) for i in names.candidates(node.right, scope)
        ):
            return _fullness(word, subject, node, scope)
    left, right = _sides(node, scope)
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
    item, collection = _sides(node, scope)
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
    left, right = _sides(node, scope)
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
    left, right = _sides(node, scope, want)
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
