"""LLVM assembly under construction: instructions in, the text of a module out.

An operand is the name of a value or a Python integer, and arithmetic on two integers is done here.
The text holds only numbers and names made here, never a word of the rules.
"""

from __future__ import annotations

import array
import contextlib
import itertools
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import attrs

Operand = int | str
Typed = tuple[str, Operand]

WORD = "i64"
TRUTH = "i1"
POINTER = "ptr"
REAL = "double"
VOID = "void"

_FOLDS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add, "sub": operator.sub, "mul": operator.mul,
    "and": operator.and_, "or": operator.or_, "xor": operator.xor,
    "eq": operator.eq, "ne": operator.ne, "slt": operator.lt,
    "sle": operator.le, "sgt": operator.gt, "sge": operator.ge,
}  # fmt: skip
_NEUTRAL = {"add": 0, "sub": 0, "or": 0, "xor": 0, "shl": 0, "lshr": 0, "mul": 1, "and": -1}
_ELEMENTS = (("b", 8), ("h", 16), ("i", 32), ("q", 64))
_ESCAPES = [f"\\{byte:02X}" for byte in range(256)]

SIGNED = {"==": "eq", "!=": "ne", "<": "slt", "<=": "sle", ">": "sgt", ">=": "sge"}


def signed(number: int, bits: int = 64) -> int:
    return (number + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


@attrs.frozen
class Table:
    """Constant numbers, each in as few `bits` as they all fit."""

    name: str
    bits: int


class Module:
    def __init__(self) -> None:
        self.parts: list[str] = []
        self._numbers = itertools.count()
        self._tables: dict[tuple[tuple[int, ...], int], Table] = {}
        self._declared: set[str] = set()

    def name(self, prefix: str) -> str:
        return f"@{prefix}.{next(self._numbers)}"

    def table(self, values: Iterable[int], least_bits: int = 8) -> Table:
        numbers = tuple(map(signed, values)) or (0,)
        if (numbers, least_bits) not in self._tables:
            reach = max(max(numbers), ~min(numbers)).bit_length() + 1
            code, bits = next(one for one in _ELEMENTS if one[1] >= max(reach, least_bits))
            data = array.array(code, numbers).tobytes()
            table = self._tables[numbers, least_bits] = Table(self.name("table"), bits)
            text = "".join(map(_ESCAPES.__getitem__, data))
            self.parts.append(
                f'{table.name} = private constant [{len(data)} x i8] c"{text}", align 8'
            )
        return self._tables[numbers, least_bits]

    def declare(self, result: str, name: str, parameters: Iterable[str]) -> None:
        if name not in self._declared:
            self._declared.add(name)
            self.parts.append(f"declare {result} {name}({', '.join(parameters)})")

    def text(self) -> str:
        return "\n".join([*self.parts, '!0 = !{!"branch_weights", i32 1, i32 2000}', ""])


@attrs.frozen
class Cell:
    """A variable. LLVM turns it into registers."""

    body: Body
    address: str
    type: str

    def get(self) -> str:
        return self.body.value(f"load {self.type}, ptr {self.address}")

    def set(self, value: Operand) -> None:
        self.body.line(f"store {self.type} {value}, ptr {self.address}")


@attrs.frozen
class Pass:
    """Inside a loop: the labels that go on to the next pass, and that leave."""

    next: str
    done: str


class Body:
    """One function. Code that follows a jump or a return is legal, and is never run."""

    def __init__(self, module: Module, name: str, parameters: Sequence[str], result: str) -> None:
        self.module = module
        self.name = name
        self.result = result
        self.arguments = [f"%a{at}" for at in range(len(parameters))]
        self._parameters = ", ".join(map(" ".join, zip(parameters, self.arguments, strict=True)))
        self._numbers = itertools.count()
        self._frame: list[str] = []
        self.lines: list[str] = []
        self._is_open = True

    def finish(self, exported: bool = False, attributes: str = "") -> None:
        if self._is_open:
            self.end("unreachable")
        linkage = "" if exported else "internal "
        head = (
            f"define {linkage}{self.result} {self.name}({self._parameters}) nounwind {attributes}"
        )
        self.module.parts.append("\n".join([head + " {", *self._frame, *self.lines, "}"]))

    # ---- Instructions

    def line(self, text: str) -> None:
        if not self._is_open:
            self.at(self.label())
        self.lines.append(text)

    def mark(self) -> int:
        """A point at which instructions can be inserted later."""
        self.line("")
        return len(self.lines) - 1

    def insert(self, mark: int, text: str) -> None:
        self.lines[mark] += "\n" + text

    def value(self, text: str) -> str:
        name = f"%v{next(self._numbers)}"
        self.line(f"{name} = {text}")
        return name

    def op(self, name: str, left: Operand, right: Operand, type_: str = WORD) -> Operand:
        if isinstance(right, int):
            if isinstance(left, int) and name in _FOLDS:
                result = _FOLDS[name](left, right)
                return result & 1 if type_ == TRUTH else signed(result, int(type_[1:]))
            if name == "mul" and right == 0:
                return 0
            if _NEUTRAL.get(name) == right:
                return left
        elif name in ("add", "mul", "or", "and") and _NEUTRAL[name] == left:
            return right
        return self.value(f"{name} {type_} {left}, {right}")

    def add(self, left: Operand, right: Operand) -> Operand:
        return self.op("add", left, right)

    def sub(self, left: Operand, right: Operand) -> Operand:
        return self.op("sub", left, right)

    def compare(self, name: str, left: Operand, right: Operand, type_: str = WORD) -> Operand:
        if isinstance(left, int) and isinstance(right, int) and name in _FOLDS:
            return int(_FOLDS[name](left, right))
        return self.value(f"icmp {name} {type_} {left}, {right}")

    def negate(self, truth: Operand) -> Operand:
        return self.op("xor", truth, 1, TRUTH)

    def select(self, truth: Operand, yes: Operand, no: Operand, type_: str = WORD) -> Operand:
        if isinstance(truth, int):
            return yes if truth else no
        return self.value(f"select i1 {truth}, {type_} {yes}, {type_} {no}")

    def resize(self, value: Operand, bits: int, wanted: int) -> Operand:
        """Cuts high bits off, or adds zeros."""
        if isinstance(value, int):
            return signed(value % (1 << bits), wanted)
        if bits == wanted:
            return value
        return self.value(f"{'zext' if wanted > bits else 'trunc'} i{bits} {value} to i{wanted}")

    def number(self, truth: Operand) -> Operand:
        return self.resize(truth, 1, 64)

    def call(self, result: str, name: str, *arguments: Typed) -> str:
        text = (
            f"call {result} {name}({', '.join(f'{type_} {value}' for type_, value in arguments)})"
        )
        if result != VOID:
            return self.value(text)
        self.line(text)
        return ""

    def intrinsic(self, result: str, name: str, *arguments: Typed) -> str:
        self.module.declare(result, f"@llvm.{name}", (type_ for type_, _ in arguments))
        return self.call(result, f"@llvm.{name}", *arguments)

    def extreme(self, name: str, left: Operand, right: Operand) -> Operand:
        """`name` is smin, smax, umin or umax."""
        return self.intrinsic(WORD, f"{name}.i64", (WORD, left), (WORD, right))

    # ---- Memory

    def cell(self, start: Operand | None = None, type_: str = WORD) -> Cell:
        cell = Cell(self, self.reserve(type_), type_)
        if start is not None:
            cell.set(start)
        return cell

    def reserve(self, type_: str) -> str:
        name = f"%v{next(self._numbers)}"
        self._frame.append(f"{name} = alloca {type_}")
        return name

    def offset(self, pointer: Operand, index: Operand, type_: str = WORD) -> Operand:
        if index == 0:
            return pointer
        return self.value(f"getelementptr {type_}, ptr {pointer}, i64 {index}")

    def load(self, pointer: Operand, index: Operand = 0, type_: str = WORD) -> str:
        """The index counts words, whatever the type."""
        return self.value(f"load {type_}, ptr {self.offset(pointer, index)}, align 8")

    def store(self, pointer: Operand, index: Operand, value: Operand, type_: str = WORD) -> None:
        self.line(f"store {type_} {value}, ptr {self.offset(pointer, index)}, align 8")

    def copy(self, to: Operand, source: Operand, words: Operand) -> None:
        size = self.op("mul", words, 8)
        parts = (POINTER, to), (POINTER, source), (WORD, size), (TRUTH, 0)
        self.intrinsic(VOID, "memmove.p0.p0.i64", *parts)

    def clear(self, to: Operand, words: Operand) -> None:
        size = self.op("mul", words, 8)
        self.intrinsic(VOID, "memset.p0.i64", (POINTER, to), ("i8", 0), (WORD, size), (TRUTH, 0))

    def entry(self, table: Table, index: Operand) -> str:
        type_ = f"i{table.bits}"
        value = self.value(f"load {type_}, ptr {self.offset(table.name, index, type_)}")
        return value if type_ == WORD else self.value(f"sext {type_} {value} to i64")

    # ---- Control

    def label(self) -> str:
        return f"b{next(self._numbers)}"

    def at(self, label: str) -> None:
        """Begins a block. The one before falls into it."""
        self.jump(label)
        self.lines.append(label + ":")
        self._is_open = True

    def end(self, text: str) -> None:
        if self._is_open:
            self.lines.append(text)
        self._is_open = False

    def jump(self, label: str) -> None:
        self.end(f"br label %{label}")

    def branch(self, truth: Operand, yes: str, no: str, rarely: bool = False) -> None:
        if isinstance(truth, int):
            return self.jump(yes if truth else no)
        self.end(f"br i1 {truth}, label %{yes}, label %{no}{', !prof !0' if rarely else ''}")

    def leave_if(self, truth: Operand, label: str, rarely: bool = False) -> None:
        onward = self.label()
        self.branch(truth, label, onward, rarely)
        self.at(onward)

    def switch(self, value: Operand, labels: Mapping[int, str], otherwise: str) -> None:
        cases = " ".join(f"i64 {case}, label %{label}" for case, label in labels.items())
        self.end(f"switch i64 {value}, label %{otherwise} [{cases}]")

    def give(self, value: Operand = "zeroinitializer") -> None:
        self.end("ret void" if self.result == VOID else f"ret {self.result} {value}")

    @contextlib.contextmanager
    def when(self, truth: Operand, rarely: bool = False) -> Iterator[None]:
        inside, after = self.label(), self.label()
        self.branch(truth, inside, after, rarely)
        self.at(inside)
        yield
        self.at(after)

    def cases(self, value: Operand, wanted: Sequence[int]) -> Iterator[int]:
        """Gives each number in turn, inside the code for it. Any other value counts as the last."""
        labels, after = {case: self.label() for case in wanted}, self.label()
        self.switch(value, labels, labels[wanted[-1]] if wanted else after)
        for case, label in labels.items():
            self.at(label)
            yield case
            self.jump(after)
        self.at(after)

    @contextlib.contextmanager
    def counting(self, count: Operand) -> Iterator[tuple[Operand, Pass]]:
        """Repeats for each index below a count, which is unsigned."""
        counter, inside, passing = self.cell(0), self.label(), Pass(self.label(), self.label())
        self.at(passing.next)
        index = counter.get()
        self.branch(self.compare("ult", index, count), inside, passing.done)
        self.at(inside)
        counter.set(self.add(index, 1))
        yield index, passing
        self.jump(passing.next)
        self.at(passing.done)
