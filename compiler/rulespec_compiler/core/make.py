"""Builds core expressions. Each gets its tightest type, and what is constant is worked out."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import attrs

from rulespec_compiler.core import expressions as c
from rulespec_compiler.model import types
from rulespec_compiler.model.types import LARGEST

YES = c.Const(1, type=types.TRUTH)
NO = c.Const(0, type=types.TRUTH)

_OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv,
    "mod": operator.mod, "min": min, "max": max, "==": operator.eq, "!=": operator.ne,
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_OPPOSITES: dict[str, Any] = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def truth(value: object) -> c.Expr:
    return YES if value else NO


def number(value: int) -> c.Expr:
    return c.Const(value, type=types.Number(value, value))


def thing(id_: int) -> c.Expr:
    return c.Const(id_, type=types.Thing(frozenset({id_})))


def type_of(values: Iterable[c.Value], like: c.Type) -> c.Type:
    """The smallest type of the same sort as `like` that holds the values."""
    distinct: set[Any] = set(values)
    if isinstance(like, types.Many):
        item = type_of((item for value in distinct for item in value), like.item)
        assert isinstance(item, types.Scalar)
        lengths = [len(value) for value in distinct] or [0]
        is_set = all(all(map(operator.lt, value, value[1:])) for value in distinct)
        is_set = is_set and isinstance(item, types.Thing | types.Place) and not item.optional
        return types.Many(item, max(lengths), is_set, min(lengths))
    if isinstance(like, types.Number):
        numbers = distinct - {c.NO_NUMBER} or {0}
        return types.Number(min(numbers), max(numbers), c.NO_NUMBER in distinct, like.kind)
    if isinstance(like, types.Truth):
        return like
    return type(like)(frozenset(distinct - {0}), 0 in distinct)


def const(value: c.Value, like: c.Type) -> c.Expr:
    return c.Const(value, type=type_of([value], like))


def things(ids: Iterable[int]) -> c.Expr:
    return const(tuple(ids), types.EMPTY)


def none(like: c.Type) -> c.Expr:
    return const(c.none_of(like), like)


def known(node: c.Expr) -> Any:
    """The value of a constant, or None."""
    return node.value if isinstance(node, c.Const) else None


def bounds(node: c.Expr) -> tuple[int, int]:
    match node.type:
        case types.Number(low=low, high=high):
            return low, high
        case types.Thing(ids=ids) | types.Place(ids=ids):
            return min(ids, default=0), max(ids, default=0)
    return 0, 1


def ids(node: c.Expr) -> frozenset[int]:
    """The things or places that a value or a list can hold."""
    type_ = node.type.item if isinstance(node.type, types.Many) else node.type
    return type_.ids if isinstance(type_, types.Thing | types.Place) else frozenset()


def many(node: c.Expr) -> types.Many:
    assert isinstance(node.type, types.Many)
    return node.type


def load(slot: c.Slot, key: c.Expr | None = None) -> c.Expr:
    return c.Load(slot, key, type=slot.type)


def is_simple(node: c.Expr) -> bool:
    return isinstance(node, c.Const | c.Temp) or (isinstance(node, c.Load) and node.key is None)


def same(one: c.Expr, other: c.Expr) -> bool:
    """Whether two simple expressions are sure to have one value."""
    if isinstance(one, c.Load) and isinstance(other, c.Load):
        return one.slot is other.slot and one.key is other.key
    return one is other or (isinstance(one, c.Const) and one.value == known(other))


def let(value: c.Expr, body: Callable[[c.Expr], c.Expr], name: str = "it") -> c.Expr:
    """Works a value out once, however often the body uses it."""
    if is_simple(value):
        return body(value)
    temp = c.Temp(name, type=value.type)
    inner = body(temp)
    return value if inner is temp else c.Let(temp, value, inner, type=inner.type)


def assume(node: c.Expr, type_: c.Type) -> c.Expr:
    """A single value that has just been found to be of a narrower type."""
    if node.type == type_ or isinstance(node, c.Const):
        return node
    if isinstance(node, c.Load):
        return attrs.evolve(node, type=type_)
    temp = c.Temp("sure", type=type_)
    return c.Let(temp, node, temp, type=type_)


def if_(condition: c.Expr, then: c.Expr, otherwise: c.Expr) -> c.Expr:
    if isinstance(condition, c.Const):
        return then if condition.value else otherwise
    if isinstance(then, c.Fail) or isinstance(otherwise, c.Fail):
        type_ = otherwise.type if isinstance(then, c.Fail) else then.type
        sides = (
            attrs.evolve(x, type=type_) if isinstance(x, c.Fail) else x for x in (then, otherwise)
        )
        return c.If(condition, *sides, type=type_)
    if otherwise is NO:
        return all_of([condition, then])
    return c.If(condition, then, otherwise, type=join(then.type, otherwise.type))


def join(one: c.Type, other: c.Type) -> c.Type:
    if isinstance(one, types.Many) and isinstance(other, types.Many) and not one.most * other.most:
        return attrs.evolve(one if one.most else other, least=0)
    joined = types.join(one, other)
    assert joined and not isinstance(joined, types.Amount), (one, other)
    return joined


def checked(condition: c.Expr, value: c.Expr, fault: c.Fault) -> c.Expr:
    return if_(condition, value, c.Fail(fault, type=value.type))


def is_none(node: c.Expr) -> c.Expr:
    return compare("==", node, none(node.type)) if types.is_optional(node.type) else NO


def present(node: c.Expr) -> c.Expr:
    """A value that has just been found not to be none."""
    if not isinstance(node.type, types.Number | types.Thing | types.Place):
        return node
    return assume(node, attrs.evolve(node.type, optional=False))


def unless_none(node: c.Expr, body: Callable[[c.Expr], c.Expr]) -> c.Expr:
    """The body's value, or its none if the node is none."""

    def guarded(it: c.Expr) -> c.Expr:
        value = body(present(it))
        return if_(not_(is_none(it)), value, NO if value.type == types.TRUTH else none(value.type))

    return let(node, guarded) if types.is_optional(node.type) else body(node)


def not_(node: c.Expr) -> c.Expr:
    match node:
        case c.Const():
            return truth(not node.value)
        case c.Not():
            return node.operand
        case c.Compare():
            return c.Compare(_OPPOSITES[node.operator], node.left, node.right, type=types.TRUTH)
    return c.Not(node, type=types.TRUTH)


def _logic(word: Any, operands: Iterable[c.Expr], decider: int) -> c.Expr:
    kept: list[c.Expr] = []
    for operand in operands:
        if isinstance(operand, c.Logic) and operand.operator == word:
            kept += operand.operands
        elif not isinstance(operand, c.Const):
            kept.append(operand)
        elif operand.value == decider:
            return truth(decider)
    if len(kept) < 2:
        return kept[0] if kept else truth(not decider)
    return c.Logic(word, tuple(kept), type=types.TRUTH)


def all_of(operands: Iterable[c.Expr]) -> c.Expr:
    return _logic("and", operands, 0)


def any_of(operands: Iterable[c.Expr]) -> c.Expr:
    return _logic("or", operands, 1)


def compare(word: Any, left: c.Expr, right: c.Expr) -> c.Expr:
    if isinstance(left, c.Const) and isinstance(right, c.Const):
        return truth(_OPERATIONS[word](left.value, right.value))
    sure = not types.is_optional(left.type) and not types.is_optional(right.type)
    if sure and word not in ("==", "!=") and not isinstance(left, c.Fail):
        (a, b), (x, y) = bounds(left), bounds(right)
        if _OPERATIONS[word](a, y) == _OPERATIONS[word](b, x) and not (
            may_fail(left) or may_fail(right)
        ):
            return truth(_OPERATIONS[word](a, y))
    return c.Compare(word, left, right, type=types.TRUTH)


def may_fail(node: c.Expr) -> bool:
    """Whether leaving the expression out could hide a fault."""
    match node:
        case c.Const() | c.Temp():
            return False
        case c.Load():
            return node.key is not None and may_fail(node.key)
        case c.Lookup():
            return any(map(may_fail, node.keys))
        case c.Arithmetic():
            return node.overflow is not None or may_fail(node.left) or may_fail(node.right)
        case c.Pieces():
            return may_fail(node.place) or may_fail(node.sort)
        case c.Total(function="count", items=c.Cards(place=place)):
            return may_fail(place)
    return True


def arithmetic(word: Any, left: c.Expr, right: c.Expr, overflow: c.Fault | None = None) -> c.Expr:
    """Without `overflow`, the caller knows that the result stays within 64 bits."""
    neutral = {"+": 0, "-": 0, "*": 1, "/": 1}.get(word)
    if neutral is not None and known(right) == neutral:
        return left
    if word in ("+", "*") and known(left) == neutral:
        return right
    low, high = _interval(word, bounds(left), bounds(right))
    safe = low >= -LARGEST and high <= LARGEST
    if safe and isinstance(left, c.Const) and isinstance(right, c.Const):
        if word in ("/", "mod") and right.value == 0:
            return number(0)  # Never reached: a test for a zero divisor stands in front.
        return number(_OPERATIONS[word](left.value, right.value))
    kinds = (side.type.kind for side in (left, right) if isinstance(side.type, types.Number))
    type_ = types.number(low, high, next(filter(None, kinds), None))
    return c.Arithmetic(word, left, right, None if safe else overflow, type=type_)


def _interval(word: str, left: tuple[int, int], right: tuple[int, int]) -> tuple[int, int]:
    low, high = right
    if word == "mod":
        return min(low + 1, 0), max(high - 1, 0)
    others = [x for x in (low, high, -1, 1) if x and low <= x <= high] if word == "/" else right
    corners = [_OPERATIONS[word](a, b) for a in left for b in others] or [0]
    return min(corners), max(corners)


def total(terms: Iterable[c.Expr], overflow: c.Fault | None = None) -> c.Expr:
    found = list(terms) or [number(0)]
    while len(found) > 1:  # In pairs, so that a long sum does not nest deeply.
        pairs = [
            arithmetic("+", a, b, overflow) for a, b in zip(found[::2], found[1::2], strict=False)
        ]
        found = pairs + found[2 * len(pairs) :]
    return found[0]


def between(node: c.Expr, low: c.Expr, high: c.Expr) -> c.Expr:
    return let(node, lambda it: all_of([compare(">=", it, low), compare("<=", it, high)]))


# ---- Lists


def list_of(items: Sequence[c.Expr]) -> c.Expr:
    item: c.Type = items[0].type if items else types.EMPTY.item
    for other in items[1:]:
        item = join(item, other.type)
    assert isinstance(item, types.Scalar)
    type_ = types.Many(item, len(items), len(items) < 2 and not types.is_optional(item), len(items))
    if all(isinstance(one, c.Const) for one in items):
        return const(tuple(map(known, items)), type_)
    return c.ListOf(
        tuple(items), type=attrs.evolve(type_, is_set=type_.is_set and bool(ids(items[0])))
    )


def range_(low: c.Expr, high: c.Expr) -> c.Expr:
    first, last = bounds(low)[0], bounds(high)[1]
    kind = next(
        (x.type.kind for x in (high, low) if isinstance(x.type, types.Number) and x.type.kind), None
    )
    item = types.Number(first, max(first, last), kind=kind)
    return c.Range(low, high, type=types.Many(item, min(max(0, last - first + 1), LARGEST), True))


def concatenate(left: c.Expr, right: c.Expr) -> c.Expr:
    one, other = many(left), many(right)
    if known(left) == () or known(right) == ():
        return right if known(left) == () else left
    joined = join(one, other)
    assert isinstance(joined, types.Many)
    type_ = types.Many(
        joined.item, min(one.most + other.most, LARGEST), False, one.least + other.least
    )
    if isinstance(left, c.Const) and isinstance(right, c.Const):
        return const(known(left) + known(right), type_)
    return c.Join(left, right, type=type_)


def collect(value: c.Expr, loops: Sequence[c.Loop]) -> c.Expr:
    assert isinstance(value.type, types.Scalar)
    loops = [attrs.evolve(loop, where=None) if loop.where is YES else loop for loop in loops]
    most = 1
    for loop in loops:
        most = min(most * many(loop.source).most * (loop.where is not NO), LARGEST)
    is_filter = len(loops) == 1 and value is loops[0].temp
    if is_filter and loops[0].where is None and value.type == many(loops[0].source).item:
        return loops[0].source
    is_set = is_filter and many(loops[0].source).is_set
    if is_set:
        most = min(most, types.size(value.type))
    return c.Collect(value, tuple(loops), type=types.Many(value.type, most, is_set))


def each(items: c.Expr, value: Callable[[c.Expr], c.Expr]) -> c.Expr:
    temp = c.Temp("each", type=many(items).item)
    return collect(value(temp), [c.Loop(temp, items)])


def only(items: c.Expr, where: Callable[[c.Expr], c.Expr]) -> c.Expr:
    temp = c.Temp("each", type=many(items).item)
    return collect(temp, [c.Loop(temp, items, where(temp))])


def count(items: c.Expr) -> c.Expr:
    if isinstance(items, c.Const):
        return number(len(known(items)))
    return c.Total("count", items, type=types.Number(many(items).least, many(items).most))


def fold(function: Any, items: c.Expr, overflow: c.Fault | None = None) -> c.Expr:
    """`sum`, `min`, `max`, `any` or `all`"""
    item, most = many(items).item, many(items).most
    if function in ("any", "all"):
        return c.Total(function, items, type=types.TRUTH)
    if function == "sum":
        assert isinstance(item, types.Number)
        low, high = min(0, item.low * most), max(0, item.high * most)
        safe = low >= -LARGEST and high <= LARGEST
        return c.Total(
            "sum", items, None if safe else overflow, type=types.number(low, high, item.kind)
        )
    return c.Total(function, items, type=_maybe(item, many(items).least == 0))


def _maybe(item: types.Scalar, optional: bool) -> types.Scalar:
    return (
        item if isinstance(item, types.Truth) or not optional else attrs.evolve(item, optional=True)
    )


def is_empty(items: c.Expr) -> c.Expr:
    if isinstance(items, c.Collect):
        return not_(fold("any", collect(YES, items.loops)))
    return compare("==", count(items), number(0))


def end_of(items: c.Expr, last: bool = False) -> c.Expr:
    type_ = _maybe(many(items).item, many(items).least == 0)
    if isinstance(items, c.Const):
        return const(known(items)[-last], type_) if items.value else none(type_)
    return c.EndOf(items, last, type=type_)


def item(items: c.Expr, index: c.Expr) -> c.Expr:
    return c.Item(items, index, type=many(items).item)


def reverse(items: c.Expr) -> c.Expr:
    """`items` is a simple expression."""
    last = arithmetic("-", count(items), number(1))
    backwards = each(range_(number(0), last), lambda at: item(items, arithmetic("-", last, at)))
    return attrs.evolve(backwards, type=attrs.evolve(many(items), is_set=False))


def position(items: c.Expr, wanted: c.Expr) -> c.Expr:
    return c.Position(items, wanted, type=types.Number(0, max(0, many(items).most - 1)))


def contains(items: c.Expr, wanted: c.Expr) -> c.Expr:
    if isinstance(items, c.Const) and isinstance(wanted, c.Const):
        return truth(wanted.value in known(items))
    if isinstance(items, c.Range):
        return unless_none(wanted, lambda it: between(it, items.low, items.high))
    if isinstance(items, c.Const) and len(known(items)) == 1:
        return compare("==", wanted, end_of(items))
    return c.Contains(items, wanted, type=types.TRUTH)


def among(node: c.Expr, group: frozenset[int]) -> c.Expr:
    """Whether a thing or a place is one of the group."""
    possible = ids(node) & group
    if not possible:
        return NO
    if possible == ids(node):
        return not_(is_none(node))
    return contains(const(tuple(sorted(possible)), types.Many(_item_type(node), 0)), node)


def _item_type(node: c.Expr) -> types.Scalar:
    assert isinstance(node.type, types.Scalar)
    return node.type


def take(items: c.Expr, length: c.Expr) -> c.Expr:
    type_ = attrs.evolve(many(items), most=min(many(items).most, bounds(length)[1]), least=0)
    return c.Take(items, length, type=type_)


def sort(items: c.Expr, key: Callable[[c.Expr], c.Expr] | None = None) -> c.Expr:
    if key is None and many(items).is_set:
        return items
    if key is None and isinstance(items, c.Const):
        return const(tuple(sorted(known(items))), items.type)
    temp = c.Temp("each", type=many(items).item)
    return c.Sorted(
        items, temp, key(temp) if key else temp, type=attrs.evolve(many(items), is_set=False)
    )


def is_distinct(items: c.Expr) -> bool:
    """Whether the list is sure to have no item twice."""
    match items:
        case _ if many(items).is_set or many(items).most < 2:
            return True
        case c.Cards() | c.Distinct():
            return True
        case c.Const():
            return len(set(known(items))) == len(known(items))
        case c.Lookup():
            return all(
                len(set(row)) == len(row) for row in items.data.values if isinstance(row, tuple)
            )
        case c.Collect(loops=(loop,)):
            return items.value is loop.temp and is_distinct(loop.source)
        case c.Let():
            return is_distinct(items.body)
        case c.If():
            return is_distinct(items.then) and is_distinct(items.otherwise)
        case c.Apply():
            return is_distinct(items.function.body)
    return False


def distinct(items: c.Expr) -> c.Expr:
    """The list without its repeats."""

    def firsts(it: c.Expr) -> c.Expr:
        indexes = range_(number(0), arithmetic("-", count(it), number(1)))
        index = c.Temp("index", type=many(indexes).item)
        is_first = compare("==", position(it, item(it, index)), index)
        return collect(item(it, index), [c.Loop(index, indexes, is_first)])

    return items if is_distinct(items) else let(items, firsts)
