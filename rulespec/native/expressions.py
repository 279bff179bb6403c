"""Translates core expressions and heads into instructions: single values here, lists in `lists`.

It meets a fault just when the interpreter does. Work is skipped, moved or done for a whole mask at
once only where it cannot fault.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TYPE_CHECKING

from rulespec.native import algorithms, context, lines, lists, places, sequences, totals
from rulespec.native.frame import Frame, Made
from rulespec.native.ir import SIGNED, TRUTH, WORD, Operand, Typed
from rulespec.native.sequences import Carriage, Listed, Mask
from rulespec.native.subsets import Subsets
from rulespec_compiler.core import expressions as core
from rulespec_compiler.model import types
from rulespec_compiler.optimise.facts import hull, values_of
from rulespec_compiler.optimise.harmless import lies_in

if TYPE_CHECKING:
    from rulespec.native.unit import Unit

Value = Operand | Listed
Stage = core.Clause | core.Loop

MOST_EAGER = 16
"""A harmless operand of up to this many nodes is cheaper to work out than to branch around."""

_CHECKED = {"+": "sadd", "-": "ssub", "*": "smul"}
_PLAIN = {"+": "add", "-": "sub", "*": "mul"}


def is_list(expr: core.Expr) -> bool:
    return isinstance(expr.type, types.Many)


class Writer(Frame):
    """`windows` has an entry for each temp that holds a list: its window, if it is a mask."""

    def __init__(self, unit: Unit, prefix: str, parameters: Sequence[str], result: str) -> None:
        super().__init__(unit, prefix, parameters, result)
        self.facts = unit.facts
        self.bound: dict[core.Temp, Value] = {}
        self.windows: dict[core.Temp, range | None] = {}
        self._depths: dict[core.Temp, int] = {}

    @contextlib.contextmanager
    def binding(self, temp: core.Temp, value: Value, depth: int | None = None) -> Iterator[None]:
        outer = self.bound.get(temp), self.windows.get(temp), self._depths.get(temp, 0)
        self.bound[temp] = value
        self._depths[temp] = self.memos.depth if depth is None else depth
        self.windows[temp] = value.window if isinstance(value, Mask) else None
        yield
        if outer[0] is not None:
            self.bound[temp], self.windows[temp], self._depths[temp] = outer[0], *outer[1:]

    def let(self, temp: core.Temp, expr: core.Expr) -> contextlib.AbstractContextManager[None]:
        return self.binding(temp, self.value(expr), self.depth_of(expr))

    def depth_of(self, expr: core.Expr) -> int:
        return max((self._depths[temp] for temp in self.facts[expr].free), default=0)

    def is_repeated(self, expr: core.Expr) -> bool:
        """Whether it is costly, and the same in each pass of the loop around it."""
        return self.facts[expr].loops and self.memos.is_repeated(self.depth_of(expr))

    def once(
        self, expr: core.Expr, types_: Sequence[str], write: Callable[[], Sequence[Operand]]
    ) -> Sequence[Operand]:
        summary = self.facts[expr]
        if not summary.loops and not (isinstance(expr, core.Apply) and summary.size > MOST_EAGER):
            return write()
        return self.memos.once(self.depth_of(expr), self._key(expr), types_, write)

    def _key(self, expr: core.Expr) -> Hashable:
        """What equal calls share, or None."""
        match expr:
            case core.Const(value):
                return "constant", value
            case core.Temp():
                return "temp", self.bound[expr]
            case core.Load(slot, None):
                return slot
            case core.Apply(function, arguments):
                keys = tuple(map(self._key, arguments))
                return None if None in keys else (function, keys)
        return None

    def value(self, expr: core.Expr) -> Value:
        return lists.listed(self, expr) if is_list(expr) else self.number(expr)

    def probe(self, expr: core.Expr | None) -> None:
        """Works a value out for its faults alone."""
        if expr is not None and self.facts[expr].faults:
            self.value(expr)

    def is_cheap(self, expr: core.Expr) -> bool:
        """Whether it may be worked out where its guard does not hold, at next to no cost."""
        return self.facts[expr].size <= MOST_EAGER and self.unit.harmless[expr]

    # ---- Numbers

    def number(self, expr: core.Expr) -> Operand:
        b = self.b
        match expr:
            case core.Const(int(number)):
                return int(number)
            case core.Temp():
                value = self.bound[expr]
                assert isinstance(value, Operand)
                return value
            case core.Load(slot, key):
                return b.load(self.m, self.address(slot, key))
            case core.Lookup(data, keys):
                return self._look_up(data, keys)
            case core.Arithmetic():
                return self._arithmetic(expr)
            case core.If(condition, then, otherwise):
                if self.is_cheap(then) and self.is_cheap(otherwise):
                    return b.select(self.test(condition), self.number(then), self.number(otherwise))
                return self.either(expr, [WORD], lambda branch: [self.number(branch)])[0]
            case core.Let(temp, bound, body):
                with self.let(temp, bound):
                    return self.number(body)
            case core.Fail(fault):
                self.fail_if(1, fault)
                return 0
            case core.Apply():
                return self.once(expr, [WORD], lambda: [self.apply(expr)])[0]
            case core.Total(function) if function not in ("any", "all"):
                return self.once(expr, [WORD], lambda: [totals.total(self, expr)])[0]
            case core.EndOf():
                return self.once(expr, [WORD], lambda: [totals.end(self, expr)])[0]
            case core.Item():
                return totals.item(self, expr)
            case core.Position(items, item):
                return sequences.position(self, lists.listed(self, items), self.number(item))
            case core.Pieces(place, sort):
                return places.pieces(self, place, sort)
            case core.Location(thing):
                return places.location(self, thing)
            case core.LongestLine():
                return lines.longest_line(self, expr)
            case core.Compare() | core.Not() | core.Logic() | core.Total() | core.Contains():
                return b.number(self.test(expr))
            case core.Seen() | core.Exists():
                return b.number(self.test(expr))
        raise TypeError(f"{type(expr).__name__} is not a single value")

    def address(self, slot: core.Slot, key: core.Expr | None) -> Operand:
        laid = self.layout.slots[slot]
        if key is None or laid.index is None:
            return laid.start
        addresses = {one: laid.address(one) for one in laid.index}
        return self.through(addresses, self.number(key), values_of(key))

    def store(self, slot: core.Slot, key: core.Expr | None, value: Value) -> None:
        b, at = self.b, self.address(slot, key)
        if isinstance(value, Operand):
            return b.store(self.m, at, value)
        items, count = sequences.written_out(self, value)
        self.stop_if(b.compare("uge", count, self.layout.slots[slot].width), context.DECLINED)
        self.kernel(algorithms.put, b.offset(self.m, at), items, count)

    def index(self, data: core.Data, keys: Sequence[core.Expr]) -> Operand:
        index: Operand = 0
        for key, span in zip(keys, data.ranges, strict=True):
            inside = self.inside(self.number(key), values_of(key), span)
            index = self.b.add(self.b.op("mul", index, len(span)), inside)
        return index

    def _look_up(self, data: core.Data, keys: Sequence[core.Expr]) -> Operand:
        numbers = [value for value in data.values if isinstance(value, int)]
        if len(keys) == 1 and lies_in(keys[0], data.ranges[0]):
            table = dict(zip(data.ranges[0], numbers, strict=True))
            return self.through(table, self.number(keys[0]), values_of(keys[0]))
        return self.through(dict(enumerate(numbers)), self.index(data, keys), range(len(numbers)))

    def either(
        self, expr: core.If, types_: list[str], write: Callable[[core.Expr], list[Operand]]
    ) -> list[Operand]:
        b, truth = self.b, self.test(expr.condition)
        if isinstance(truth, int):
            return write(expr.then if truth else expr.otherwise)
        cells = [b.cell(None, type_) for type_ in types_]
        yes, no, after = b.label(), b.label(), b.label()
        b.branch(truth, yes, no)
        for label, branch in ((yes, expr.then), (no, expr.otherwise)):
            b.at(label)
            for cell, value in zip(cells, write(branch), strict=True):
                cell.set(value)
            b.jump(after)
        b.at(after)
        return [cell.get() for cell in cells]

    def checked(self, operator: str, left: Operand, right: Operand, fault: core.Fault) -> Operand:
        b, pair = self.b, "{i64, i1}"
        name = f"{_CHECKED[operator]}.with.overflow.i64"
        both = b.intrinsic(pair, name, (WORD, left), (WORD, right))
        result, wrapped = (b.value(f"extractvalue {pair} {both}, {at}") for at in (0, 1))
        self.fail_if(b.op("or", wrapped, b.compare("eq", result, core.NO_NUMBER), TRUTH), fault)
        return result

    def _arithmetic(self, expr: core.Arithmetic) -> Operand:
        b, operator = self.b, expr.operator
        left, right = self.number(expr.left), self.number(expr.right)
        if operator in ("min", "max"):
            return b.extreme("s" + operator, left, right)
        if operator in _PLAIN:
            if expr.overflow:
                return self.checked(operator, left, right, expr.overflow)
            return b.op(_PLAIN[operator], left, right)
        if min(hull(values_of(expr.left)).start, hull(values_of(expr.right)).start) >= 0:
            return b.op("udiv" if operator == "/" else "urem", left, right)
        rest = b.op("srem", left, right)
        differ = b.compare("slt", b.op("xor", rest, right), 0)
        is_short = b.op("and", b.compare("ne", rest, 0), differ, TRUTH)
        if operator == "mod":
            return b.add(rest, b.select(is_short, right, 0))
        return b.sub(b.op("sdiv", left, right), b.number(is_short))

    def apply(self, expr: core.Apply) -> Operand:
        arguments: list[Typed] = []
        for parameter, argument in zip(expr.function.parameters, expr.arguments, strict=True):
            if is_list(parameter):
                carriage = lists.carriage_of(parameter.type)
                loaded = carriage.load(self, lists.listed(self, argument))
                arguments += zip(carriage.types, loaded, strict=True)
            else:
                arguments.append((WORD, self.number(argument)))
        return self.call(self.unit.functions[expr.function], *arguments)

    # ---- Truths

    def test(self, expr: core.Expr) -> Operand:
        b = self.b
        match expr:
            case core.Compare():
                return self._compare(expr)
            case core.Not(operand):
                return b.negate(self.test(operand))
            case core.Logic(operator, operands):
                return self._logic(operator, operands)
            case core.Let(temp, bound, body):
                with self.let(temp, bound):
                    return self.test(body)
            case core.Total("any" | "all"):
                return self.once(expr, [TRUTH], lambda: [totals.quantify(self, expr)])[0]
            case core.Contains(items, item):
                return totals.contains(self, items, item)
            case core.Seen(card, player):
                one, who = self.number(card), self.number(player)
                if self.layout.seen is None:
                    return 1
                seen = b.load(self.m, b.add(one, self.layout.seen))
                return b.resize(b.op("lshr", seen, b.sub(who, 1)), 64, 1)
            case core.Exists(clauses):
                return self.once(expr, [TRUTH], lambda: [totals.exists(self, clauses)])[0]
        return b.compare("ne", self.number(expr), 0)

    def _compare(self, expr: core.Compare) -> Operand:
        if is_list(expr.left):
            equal = lists.are_equal(self, expr.left, expr.right)
            return equal if expr.operator == "==" else self.b.negate(equal)
        truth = totals.shortcut(self, expr)
        if truth is not None:
            return truth
        left, right = self.number(expr.left), self.number(expr.right)
        return self.b.compare(SIGNED[expr.operator], left, right)

    def _logic(self, operator: str, operands: Sequence[core.Expr]) -> Operand:
        b, decides = self.b, int(operator == "or")
        result, after = b.cell(decides, TRUTH), b.label()
        truth: Operand = 1 - decides
        for operand in operands:
            if truth == decides:
                break
            if isinstance(truth, int):
                truth = self.test(operand)
            elif self.is_cheap(operand):
                truth = b.op(operator, truth, self.test(operand), TRUTH)
            else:
                b.leave_if(truth if decides else b.negate(truth), after)
                truth = self.test(operand)
        result.set(truth)
        b.at(after)
        return result.get()

    # ---- Loops

    def stages(self, stages: Sequence[Stage], body: Callable[[], None]) -> None:
        """Writes the body for each way through. It may jump out of them all."""
        if not stages:
            return body()
        stage, rest = stages[0], stages[1:]
        match stage:
            case core.Bind(temp, bound):
                with self.let(temp, bound):
                    self.stages(rest, body)
            case core.Test(condition):
                with self.b.when(self.test(condition)):
                    self.stages(rest, body)
            case core.PickSet():
                Subsets(self, stage, lambda: self.stages(rest, body)).write()
            case core.Loop(temp, source) | core.Pick(temp, source):
                where, rest = totals.condition_of(stages)
                lists.each_where(self, temp, source, where, lambda: self.stages(rest, body))


def write_function(unit: Unit, function: core.Function) -> Made:
    carriages = {one: lists.carriage_of(one.type) for one in function.parameters if is_list(one)}
    parameters = [
        type_
        for one in function.parameters
        for type_ in (carriages[one].types if one in carriages else [WORD])
    ]
    returned = unit.results[function] if is_list(function.body) else None
    w = Writer(unit, "function", parameters, packed(returned) if returned else WORD)
    arguments: Iterator[Operand] = iter(w.arguments)
    with contextlib.ExitStack() as scope:
        for one in function.parameters:
            carriage = carriages.get(one)
            values = [next(arguments) for _ in (carriage.types if carriage else [WORD])]
            scope.enter_context(w.binding(one, carriage.unload(values) if carriage else values[0]))
        if returned is None:
            w.b.give(w.number(function.body))
            return w.finish()
        w.keeps_buffers = returned.window is None
        result = "zeroinitializer"
        loaded = returned.load(w, lists.listed(w, function.body))
        for at, (type_, value) in enumerate(zip(returned.types, loaded, strict=True)):
            result = w.b.value(f"insertvalue {w.b.result} {result}, {type_} {value}, {at}")
        w.b.give(result)
    return w.finish()


def packed(carriage: Carriage) -> str:
    return "{" + ", ".join(carriage.types) + "}"
