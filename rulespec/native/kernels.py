"""Translates kernels, which `words` describes, into functions of a module.

A parameter annotated `Game` is the running context. Its members come from the host: constants and
tables of the game, fields of the context, and the functions made from the rules.
"""

from __future__ import annotations

import ast
import functools
import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

import attrs

from rulespec.native import bits, ir, words
from rulespec.native.ir import POINTER, REAL, TRUTH, VOID, WORD, Operand, Typed

Kernel = Callable[..., Any]

_TYPES = {"int": WORD, "float": REAL, "Words": POINTER, "Game": POINTER, "None": VOID}
_ON_WORDS = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.FloorDiv: "sdiv", ast.Mod: "srem",
    ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor", ast.LShift: "shl", ast.RShift: "lshr",
}  # fmt: skip
_ON_REALS = {ast.Add: "fadd", ast.Sub: "fsub", ast.Mult: "fmul", ast.Div: "fdiv"}
_ORDERS = {
    ast.Eq: ("eq", "oeq"), ast.NotEq: ("ne", "une"), ast.Lt: ("slt", "olt"),
    ast.LtE: ("sle", "ole"), ast.Gt: ("sgt", "ogt"), ast.GtE: ("sge", "oge"),
}  # fmt: skip


@attrs.frozen
class Field:
    """A word of the context."""

    index: int


@attrs.frozen
class Callee:
    name: str
    result: str


Member = int | Field | ir.Table | Callee


class Host(Protocol):
    @property
    def module(self) -> ir.Module: ...
    @property
    def has_deposit(self) -> bool: ...
    def member(self, name: str) -> Member: ...
    def kernel(self, function: Kernel) -> Callee: ...


@functools.cache
def _definitions(path: str) -> dict[int, ast.FunctionDef]:
    found = ast.walk(ast.parse(Path(path).read_bytes()))
    return {
        node.decorator_list[0].lineno: node
        for node in found
        if isinstance(node, ast.FunctionDef) and node.decorator_list
    }


def definition(function: Kernel) -> ast.FunctionDef:
    return _definitions(inspect.getfile(function))[function.__code__.co_firstlineno]


def signature(function: Kernel) -> tuple[list[str], str]:
    """The types of the parameters, and of the result."""
    *parameters, result = (_TYPES[name] for name in words.type_names(function))
    return parameters, result


class Translation:
    """Writes one kernel."""

    def __init__(self, host: Host, function: Kernel, name: str) -> None:
        self.host = host
        self.function = function
        parameters, result = signature(function)
        tree = definition(function)
        names = [parameter.arg for parameter in tree.args.args]
        self.b = b = ir.Body(host.module, name, parameters, result)
        self.loops: list[ir.Pass] = []
        self.variables = {
            one: b.cell(argument, type_)
            for one, argument, type_ in zip(names, b.arguments, parameters, strict=True)
        }
        self._lines(tree.body[1:] if ast.get_docstring(tree) else tree.body)
        b.give()
        b.finish(attributes=function.__dict__["inlining"])

    def _refusal(self, node: ast.expr | ast.stmt) -> SyntaxError:
        where = f"{inspect.getfile(self.function)}:{node.lineno}"
        return SyntaxError(f"{where}: a kernel cannot use `{ast.unparse(node)}`")

    # ---- Statements

    def _lines(self, lines: Sequence[ast.stmt]) -> None:
        for line in lines:
            self._line(line)

    def _line(self, line: ast.stmt) -> None:
        b = self.b
        match line:
            case ast.Assign(targets, value):
                assigned = self._value(value)
                for target in targets:
                    self._assign(target, assigned)
            case ast.AugAssign(target, operator, value):
                self._assign(target, self._arithmetic(line, operator, target, value))
            case ast.Expr(value):
                self._value(value)
            case ast.Return(None):
                b.give()
            case ast.Return(ast.expr() as value):
                b.give(self._as(b.result, value))
            case ast.If(test, body, otherwise):
                self._if(self._test(test), body, otherwise)
            case ast.While(test, body, []):
                passing = ir.Pass(b.label(), b.label())
                b.at(passing.next)
                b.leave_if(b.negate(self._test(test)), passing.done)
                self._repeated(passing, body)
                b.jump(passing.next)
                b.at(passing.done)
            case ast.For(target, ast.Call(ast.Name("range"), ends), body, []) if len(ends) < 3:
                start, stop = [0, *(self._as(WORD, end) for end in ends)][-2:]
                with b.counting(b.extreme("smax", b.sub(stop, start), 0)) as (index, passing):
                    self._assign(target, (WORD, b.add(start, index)))
                    self._repeated(passing, body)
            case ast.Break():
                b.jump(self.loops[-1].done)
            case ast.Continue():
                b.jump(self.loops[-1].next)
            case _:
                raise self._refusal(line)

    def _if(self, truth: Operand, body: list[ast.stmt], otherwise: list[ast.stmt]) -> None:
        # What a constant of the game rules out is not written, so it need not exist in that game.
        if isinstance(truth, int):
            return self._lines(body if truth else otherwise)
        after = self.b.label()
        with self.b.when(truth):
            self._lines(body)
            self.b.jump(after)
        self._lines(otherwise)
        self.b.at(after)

    def _repeated(self, passing: ir.Pass, body: list[ast.stmt]) -> None:
        self.loops.append(passing)
        self._lines(body)
        self.loops.pop()

    def _assign(self, target: ast.expr, value: Typed) -> None:
        match target:
            case ast.Name(name):
                if name not in self.variables:
                    self.variables[name] = self.b.cell(
                        None, WORD if value[0] == TRUTH else value[0]
                    )
                cell = self.variables[name]
                cell.set(self._converted(cell.type, value, target))
            case ast.Subscript(pointer, index):
                word = self._converted(WORD, value, target)
                self.b.store(self._as(POINTER, pointer), self._as(WORD, index), word)
            case ast.Attribute(game, name) if isinstance(field := self.host.member(name), Field):
                word = self._converted(WORD, value, target)
                self.b.store(self._as(POINTER, game), field.index, word)
            case _:
                raise self._refusal(target)

    # ---- Expressions

    def _converted(self, wanted: str, value: Typed, node: ast.expr | ast.stmt) -> Operand:
        type_, operand = value
        if type_ == wanted:
            return operand
        if type_ == TRUTH:
            return self._converted(wanted, (WORD, self.b.number(operand)), node)
        if (type_, wanted) == (WORD, TRUTH):
            return self.b.compare("ne", operand, 0)
        if (type_, wanted) == (WORD, REAL):
            return self.b.value(f"sitofp i64 {operand} to double")
        raise self._refusal(node)

    def _as(self, wanted: str, node: ast.expr) -> Operand:
        return self._converted(wanted, self._value(node), node)

    def _test(self, node: ast.expr) -> Operand:
        return self._as(TRUTH, node)

    def _constant(self, value: object, node: ast.expr) -> Typed:
        if isinstance(value, int):
            return WORD, ir.signed(int(value))
        if isinstance(value, float):
            return REAL, f"{value:.17e}"
        raise self._refusal(node)

    def _value(self, node: ast.expr) -> Typed:
        b = self.b
        match node:
            case ast.Constant(value):
                return self._constant(value, node)
            case ast.Name(name) if name in self.variables:
                return self.variables[name].type, self.variables[name].get()
            case ast.Name(name):
                return self._constant(self.function.__globals__.get(name), node)
            case ast.Attribute(game, name):
                member = self.host.member(name)
                if isinstance(member, Field):
                    return WORD, b.load(self._as(POINTER, game), member.index)
                if isinstance(member, ir.Table) and member.bits == 64:
                    return POINTER, member.name
                return self._constant(member, node)
            case ast.Subscript(ast.Attribute(_, name), index):
                if isinstance(table := self.host.member(name), ir.Table):
                    return WORD, b.entry(table, self._as(WORD, index))
            case ast.Subscript(pointer, index):
                return WORD, b.load(self._as(POINTER, pointer), self._as(WORD, index))
            case ast.BinOp(left, operator, right):
                return self._arithmetic(node, operator, left, right)
            case ast.UnaryOp(ast.Not(), operand):
                return TRUTH, b.negate(self._test(operand))
            case ast.UnaryOp(ast.USub(), operand):
                return self._arithmetic(node, ast.Sub(), ast.Constant(0), operand)
            case ast.UnaryOp(ast.Invert(), operand):
                return WORD, b.op("xor", self._as(WORD, operand), -1)
            case ast.Compare(left, [order], [right]) if type(order) in _ORDERS:
                type_, one, other = self._pair(self._value(left), self._value(right), node)
                on_words, on_reals = _ORDERS[type(order)]
                if type_ == REAL:
                    return TRUTH, b.value(f"fcmp {on_reals} double {one}, {other}")
                return TRUTH, b.compare(on_words, one, other)
            case ast.BoolOp(operator, operands):
                return TRUTH, self._logic(isinstance(operator, ast.Or), operands)
            case ast.IfExp(test, yes, no):
                return self._either(self._test(test), yes, no)
            case ast.Call(function, arguments, []):
                return self._call(function, arguments)
        raise self._refusal(node)

    def _pair(
        self, one: Typed, other: Typed, node: ast.expr | ast.stmt
    ) -> tuple[str, Operand, Operand]:
        """Both as the wider of their types."""
        type_ = REAL if REAL in (one[0], other[0]) else WORD
        return type_, self._converted(type_, one, node), self._converted(type_, other, node)

    def _arithmetic(
        self, node: ast.expr | ast.stmt, operator: ast.operator, left: ast.expr, right: ast.expr
    ) -> Typed:
        first, second = self._value(left), self._value(right)
        if first[0] == POINTER and isinstance(operator, ast.Add):
            return POINTER, self.b.offset(first[1], self._converted(WORD, second, node))
        if isinstance(operator, ast.Div):
            first = REAL, self._converted(REAL, first, node)
        type_, one, other = self._pair(first, second, node)
        name = (_ON_REALS if type_ == REAL else _ON_WORDS).get(type(operator))
        if name is None:
            raise self._refusal(node)
        return type_, self.b.op(name, one, other, type_)

    def _logic(self, decides: bool, operands: list[ast.expr]) -> Operand:
        b, first = self.b, self._test(operands[0])
        if len(operands) == 1 or first == decides:
            return first
        if isinstance(first, int):
            return self._logic(decides, operands[1:])
        result = b.cell(first, TRUTH)
        with b.when(b.negate(first) if decides else first):
            result.set(self._logic(decides, operands[1:]))
        return result.get()

    def _either(self, truth: Operand, yes: ast.expr, no: ast.expr) -> Typed:
        b, after = self.b, self.b.label()
        if isinstance(truth, int):
            return self._value(yes if truth else no)
        with b.when(truth):
            type_, value = self._value(yes)
            result = b.cell(value, type_)
            b.jump(after)
        result.set(self._as(type_, no))
        b.at(after)
        return type_, result.get()

    def _call(self, function: ast.expr, arguments: list[ast.expr]) -> Typed:
        values = [self._value(argument) for argument in arguments]
        values = [(WORD, self.b.number(one[1])) if one[0] == TRUTH else one for one in values]
        match function:
            case ast.Attribute(game, name) if isinstance(made := self.host.member(name), Callee):
                return made.result, self.b.call(made.result, made.name, self._value(game), *values)
            case ast.Name(name) if words.is_kernel(called := self.function.__globals__.get(name)):
                assert callable(called)
                wanted = zip(signature(called)[0], values, strict=True)
                given = [(type_, self._converted(type_, one, function)) for type_, one in wanted]
                callee = self.host.kernel(called)
                return callee.result, self.b.call(callee.result, callee.name, *given)
            case ast.Name(name):
                return self._built_in(name, values, function)
        raise self._refusal(function)

    def _built_in(self, name: str, values: list[Typed], node: ast.expr) -> Typed:
        b = self.b
        match name, values:
            case "min" | "max", [one, other]:
                type_, left, right = self._pair(one, other, node)
                if type_ == WORD:
                    return WORD, b.extreme("s" + name, left, right)
                return REAL, b.intrinsic(REAL, f"{name}num.f64", (REAL, left), (REAL, right))
            case "abs", [("i64", number)]:
                return WORD, b.extreme("smax", number, b.sub(0, number))
            case "int", [("double", _) as real]:
                return WORD, b.intrinsic(WORD, "fptosi.sat.i64.f64", real)
            case "int" | "float", [one]:
                return _TYPES[name], self._converted(_TYPES[name], one, node)
            case "sqrt" | "log", [one]:
                return REAL, b.intrinsic(
                    REAL, f"{name}.f64", (REAL, self._converted(REAL, one, node))
                )
            case "bit_count", [("i64", word)]:
                return WORD, bits.count(b, word)
            case "lowest_bit", [("i64", word)]:
                return WORD, bits.lowest(b, word)
            case "nth_bit", [("i64", word), ("i64", n)]:
                return WORD, bits.nth(b, word, n, 64, self.host.has_deposit)
            case "high_product", [("i64", left), ("i64", right)]:
                wide = b.op("mul", b.resize(left, 64, 128), b.resize(right, 64, 128), "i128")
                return WORD, b.resize(b.op("lshr", wide, 64, "i128"), 128, 64)
            case "copy", [("ptr", to), ("ptr", source), ("i64", count)]:
                b.copy(to, source, count)
                return VOID, ""
            case "clear", [("ptr", to), ("i64", count)]:
                b.clear(to, count)
                return VOID, ""
        raise self._refusal(node)
