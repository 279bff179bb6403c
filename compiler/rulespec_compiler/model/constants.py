"""Works out expressions that depend on the settings and the data alone."""

from __future__ import annotations

import functools
import itertools
import operator
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import attrs

from rulespec_compiler.diagnostics import Span
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import geometry, rules, types
from rulespec_compiler.model.types import Value
from rulespec_compiler.model.world import PlaceFamily, World

Known = Mapping[object, Any]
"""The values of variables, and of any expressions that are taken as given."""

_LONGEST_RANGE = 10_000
_MOST_STEPS = 200_000

ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class NotConstant(Exception):
    """The expression reads the position, or would be a fault. `why` says which."""

    def __init__(self, span: Span, why: str = "it can change during the game") -> None:
        super().__init__(why)
        self.span = span
        self.why = why


def nothing(type_: types.Type) -> Value:
    """What a value of this type reads as when its subject is none."""
    match type_:
        case types.Truth():
            return False
        case types.Many():
            return ()
        case types.Amount():
            return {}
    return None


def fits(value: Value, type_: types.Type) -> bool:
    match type_:
        case types.Many():
            if not isinstance(value, tuple) or not type_.least <= len(value) <= type_.most:
                return False
            return all(fits(item, type_.item) for item in value)
        case types.Amount():
            return isinstance(value, Mapping) and type_.sorts.issuperset(value)
        case types.Truth():
            return isinstance(value, int)
        case types.Number():
            return type_.low <= value <= type_.high if isinstance(value, int) else type_.optional
    return value in type_.ids if isinstance(value, int) else type_.optional


def divide(dividend: int, divisor: int, rounding: str | None) -> int:
    return -(-dividend // divisor) if rounding == "up" else dividend // divisor


@attrs.frozen
class Evaluator:
    """`leavers` are the things that can leave the game; None means that play has not begun."""

    world: World
    leavers: frozenset[int] | None = None
    _steps: Iterator[int] = attrs.field(factory=itertools.count, init=False)

    def value(self, node: e.Expr, known: Known) -> Any:
        if next(self._steps) > _MOST_STEPS:
            raise NotConstant(node.span, "it takes too long to work out")
        if node in known:
            return known[node]
        match node:
            case e.Constant():
                return node.value
            case e.Local() if node.variable in known:
                return known[node.variable]
            case e.Word(word="players"):
                return self.world.players
            case e.Word(word="everyone"):
                return self._present(tuple(self.world.player_ids), node)
            case e.Members(kind=kind) if kind.range is None:
                return self._present(kind.ids, node)
            case e.Members(kind=kind) if kind.range:
                return self._range(kind.range.low, kind.range.high, node)
            case e.Cells():
                return node.grid.cells.ids
            case e.Read():
                return self._read(node, known)
            case e.OneOf():
                subject = self.value(node.subject, known)
                for read in node.reads:
                    if fits(subject, subject_type(read.what)):
                        return self._read(read, known)
                return nothing(node.type)
            case e.Raised() if self.leavers is None:
                return self.value(node.base, known)
            case e.Percent(whole=whole) if whole:
                return divide(self._some(whole, known) * node.percent, 100, node.rounding)
            case e.Arithmetic():
                return self._arithmetic(node, known)
            case e.Negative():
                return -self._some(node.operand, known)
            case e.Compare(operator="is"):
                left, right = (self._compared(node, x, known) for x in (node.left, node.right))
                if compares_as_sets(node):
                    return sorted(left) == sorted(right)
                return left == right
            case e.Compare():
                sides = node.left, node.right
                left, right = (self._faces(self._some(x, known), x.type) for x in sides)
                return ORDERINGS[node.operator](left, right)
            case e.Logic():
                operands = (self.value(operand, known) for operand in node.operands)
                return all(operands) if node.operator == "and" else any(operands)
            case e.Not():
                return not self.value(node.operand, known)
            case e.IsIn() if not isinstance(node.collection.type, types.Place):
                item, among = (self._compared(node, x, known) for x in (node.item, node.collection))
                return item in among
            case e.IsA():
                return self.value(node.subject, known) in node.kind.ids
            case e.Fullness(state="empty") if not holds_places(node.subject.type):
                return not self.value(node.subject, known)
            case e.AmountOf() if self._some(node.count, known) >= 0:
                return _total([{self._some(node.sort, known): self._some(node.count, known)}])
            case e.Range():
                return self._range(self._some(node.low, known), self._some(node.high, known), node)
            case e.Combination():
                parts = tuple(self._some(part, known) for part in node.parts)
                return geometry.combine(self.world, node.kind, parts)
            case e.Builtin():
                return self._builtin(node, known)
            case e.Convert():
                return self._convert(node, known)
        return self._collection(node, known)

    def _collection(self, node: e.Expr, known: Known) -> Any:
        gather = _total if isinstance(node.type, types.Amount) else tuple
        match node:
            case e.ListOf():
                return gather(self.value(item, known) for item in node.items)
            case e.Each(binding=binding) if isinstance(node.type, types.Many):
                return tuple(inner[binding.variable] for inner in self.passes((binding,), known))
            case e.Collect():
                passes = self.passes(node.bindings, known)
                return gather(self.value(node.value, inner) for inner in passes)
            case e.EndOf():
                items = self.value(node.items, known)
                return items[0 if node.end in ("first", "bottom") else -1] if items else None
            case e.Total() if isinstance(node.items.type, types.Amount):
                amount = self.value(node.items, known)
                return sum(amount.values()) if node.function == "count" else amount
            case e.Total() if isinstance(node.items.type, types.Many) and node.function != "mean":
                items = self.value(node.items, known)
                if node.function == "count":
                    return len(items)
                if None in items:
                    raise NotConstant(node.span, "one of its items is none")
                if node.function in ("min", "max"):
                    return (min if node.function == "min" else max)(items, default=None)
                if node.function == "sum":
                    return _in_range(sum(items), node)
                return any(items) if node.function == "any" else all(items)
        raise NotConstant(node.span)

    def _some(self, node: e.Expr, known: Known) -> Any:
        found = self.value(node, known)
        if found is None:
            raise NotConstant(node.span, "it is none")
        return found

    def _compared(self, test: e.Compare | e.IsIn, side: e.Expr, known: Known) -> Any:
        value = self.value(side, known)
        return value if e.exact_sides(test) else self._faces(value, side.type)

    def _faces(self, value: Any, type_: types.Type) -> Any:
        """The value with each card as its first copy, since copies are equal."""
        if isinstance(type_, types.Many):
            return tuple(self._faces(item, type_.item) for item in value)
        return value and self.world.things[value].face if isinstance(type_, types.Thing) else value

    def _without(self, items: Any, gone: Any, type_: types.Scalar) -> tuple[Any, ...]:
        """Each that is gone takes away one: itself if it is there, or else a copy."""
        for read_as in (types.TRUTH, type_):  # First as they are, and then by their faces.
            key = functools.partial(self._faces, type_=read_as)
            unmet, kept = Counter(map(key, gone)), []
            for item in items:
                kept += [item] * (unmet[key(item)] < 1)
                unmet[key(item)] -= 1
            items, gone = kept, list(unmet.elements())
        return tuple(items)

    def _present(self, ids: tuple[int, ...], node: e.Expr) -> tuple[int, ...]:
        if self.leavers and not self.leavers.isdisjoint(ids):
            raise NotConstant(node.span)
        return ids

    def _range(self, low: int, high: int, node: e.Expr) -> tuple[int, ...]:
        if high - low > _LONGEST_RANGE:
            raise NotConstant(node.span, "the range is too long to write out")
        return tuple(range(low, high + 1))

    def passes(self, bindings: tuple[e.Binding, ...], known: Known) -> Iterator[Known]:
        if not bindings:
            yield known
            return
        binding = bindings[0]
        items = self.value(binding.source, known)
        if isinstance(items, Mapping):
            items = self._pieces(items, binding.source)
        for item in items:
            inner = {**known, binding.variable: item}
            if fits(item, binding.variable.type) and self._holds(binding.where, inner):
                yield from self.passes(bindings[1:], inner)

    def _pieces(self, amount: Mapping[int, int], node: e.Expr) -> tuple[int, ...]:
        self._range(1, sum(amount.values()), node)
        return tuple(sorted(Counter(amount).elements()))

    def _holds(self, condition: e.Expr | None, known: Known) -> bool:
        return condition is None or bool(self.value(condition, known))

    def _read(self, node: e.Read, known: Known) -> Any:
        what = node.what
        if isinstance(what, rules.Setting):
            return what.value
        if isinstance(what, rules.Track):
            raise NotConstant(node.span)
        keys = [self.value(argument, known) for argument in node.arguments]
        if node.subject:
            keys.insert(0, self.value(node.subject, known))
            if not fits(keys[0], subject_type(what)):
                return nothing(node.type)
        if isinstance(what, PlaceFamily):
            return what.places[keys[0] if keys else 0]
        if isinstance(what, rules.Table):
            row = None if None in keys else what.find(tuple(keys))
            if row is None:
                raise NotConstant(node.span, f"the table `{what.name}` has no row for it")
            return row.value
        return self.define(what, keys)

    def define(self, define: rules.Define, keys: list[Any]) -> Any:
        known: Known = dict(zip(rules.inputs(define), keys, strict=True))
        if define.value:
            return self.value(define.value, known)
        is_amount = isinstance(define.type, types.Amount)
        total: Any = Counter() if is_amount else 0
        for part in define.parts:
            if part.waivers and self.leavers is not None:
                raise NotConstant(part.span)
            if self._holds(part.guard, known):
                if part.role == "case":
                    return self.value(part.value, known)
                term = self._some(part.value, known)
                term = Counter(term) if is_amount else term
                total = total + term if part.role == "plus" else total - term
        if define.parts[0].role == "case":
            raise NotConstant(define.span, "none of its cases fits")
        return dict(total) if is_amount else _in_range(total, define.parts[0].value)

    def _arithmetic(self, node: e.Arithmetic, known: Known) -> Any:
        left, right = self._some(node.left, known), self._some(node.right, known)
        if isinstance(node.type, types.Many):
            if node.operator == "+":
                return left + right
            return self._without(left, right, node.type.item)
        if isinstance(node.type, types.Amount):
            if node.operator == "*":
                if left < 0:
                    raise NotConstant(node.span, "it is a negative number of pieces")
                return _total([{sort: left * count for sort, count in right.items()}])
            left, right = Counter(left), Counter(right)
            return dict(left + right if node.operator == "+" else left - right)
        if node.operator in ("/", "mod"):
            if right == 0:
                raise NotConstant(node.span, "it divides by zero")
            return left % right if node.operator == "mod" else divide(left, right, node.rounding)
        return _in_range(ARITHMETIC[node.operator](left, right), node)

    def _builtin(self, node: e.Builtin, known: Known) -> Any:
        if node.name == "distance":
            one, other = (self._some(argument, known) for argument in node.arguments)
            return _in_range(abs(one - other), node)
        if node.name == "itself":
            return self.value(node.arguments[0], known)
        if node.name in ("next", "previous"):
            subject = self.value(node.arguments[0], known)
            if subject in self.world.player_ids:
                self._present((subject,), node)
            return successor(self.world, subject, 1 if node.name == "next" else -1)
        if node.name in ("number", "ahead", "behind"):
            subject = self.value(node.arguments[0], known)
            if subject is None or node.name == "number":
                return number_of(self.world, subject)
            steps = self._some(node.arguments[1], known)
            return along(self.world, subject, steps if node.name == "ahead" else -steps)
        if node.name not in geometry.FUNCTIONS:
            raise NotConstant(node.span)
        arguments = [self.value(argument, known) for argument in node.arguments]
        if None in arguments:
            return nothing(node.type)
        if node.name == "path":
            self._range(1, arguments[2], node)
        return geometry.FUNCTIONS[node.name].run(self.world, *arguments)

    def _convert(self, node: e.Convert, known: Known) -> Any:
        if node.how in ("contents", "number", "only", "cell"):
            raise NotConstant(node.span)
        operand = self.value(node.operand, known)
        match node.how:
            case "fit" if not fits(operand, node.type):
                raise NotConstant(node.span, "it is outside what is allowed here")
            case "place" if isinstance(operand, tuple):
                return tuple(place_of(self.world, cell) for cell in operand)
            case "place":
                return operand and place_of(self.world, operand)
            case "cells":
                return geometry.line_cells(self.world, operand) if operand else ()
            case "list":
                return () if operand is None else (operand,)
            case "pieces":
                return self._pieces(operand, node)
            case "amount" if isinstance(node.operand.type, types.Number):
                assert isinstance(node.type, types.Amount)
                if operand is None or operand < 0:
                    raise NotConstant(node.span, "it is not a number of pieces")
                return _total([dict.fromkeys(node.type.sorts, operand)])
            case "amount":
                sorts = operand if isinstance(operand, tuple) else (operand,)
                return _total({sort: 1} for sort in sorts if sort)
        return operand


def _total(amounts: Any) -> dict[int, int]:
    return dict(sum(map(Counter, amounts), Counter[int]()))


def _in_range(value: int, node: e.Expr) -> int:
    if abs(value) > types.LARGEST:
        raise NotConstant(node.span, "the number is too large")
    return value


def subject_type(what: rules.Readable) -> types.Type:
    assert not isinstance(what, rules.Setting) and what.subject
    return what.subject.type


def holds_places(type_: types.Type) -> bool:
    """Whether the type is a place, or a collection of places."""
    return isinstance(type_.item if isinstance(type_, types.Many) else type_, types.Place)


def compares_as_sets(node: e.Compare) -> bool:
    sides = (node.left.type, node.right.type)
    return any(isinstance(side, types.Many) and side.is_set for side in sides)


def place_of(world: World, cell: int) -> int:
    return world.grid_of(cell).family.places[cell]


def number_of(world: World, thing: int | None) -> int | None:
    """Where a thing comes in its kind, from 1."""
    kind = world.things[thing].kind if thing else None
    return kind.ids.index(thing) + 1 if kind else None


def along(world: World, thing: int, steps: int) -> int:
    """So many further on in its kind: round a loop, or else no further than an end."""
    kind = world.things[thing].kind
    assert kind
    index, size = kind.ids.index(thing) + steps, len(kind.ids)
    return kind.ids[index % size if kind.in_a_loop else max(0, min(index, size - 1))]


def successor(world: World, thing: int | None, step: int) -> int | None:
    """The next or previous thing of its kind. Seats, and kinds `in a loop`, go round."""
    kind = world.things[thing].kind if thing else None
    if thing is None or kind is None:
        return None
    faces = kind.ids
    if kind.family == "card":
        faces = tuple(id_ for id_ in faces if world.things[id_].face == id_)
    index = faces.index(world.things[thing].face) + step
    if kind.in_a_loop:
        return faces[index % len(faces)]
    return faces[index] if 0 <= index < len(faces) else None
