"""Instructions on the bits of an integer that is one or more words wide. Each gives a word."""

from __future__ import annotations

from rulespec.native.ir import TRUTH, WORD, Body, Operand


def count(b: Body, value: Operand, width: int = 64) -> Operand:
    if isinstance(value, int):
        return (value % (1 << width)).bit_count()
    return b.resize(b.intrinsic(f"i{width}", f"ctpop.i{width}", (f"i{width}", value)), width, 64)


def _zeros(b: Body, name: str, value: Operand, width: int) -> Operand:
    zeros = b.intrinsic(f"i{width}", f"{name}.i{width}", (f"i{width}", value), (TRUTH, 0))
    return b.resize(zeros, width, 64)


def lowest(b: Body, value: Operand, width: int = 64) -> Operand:
    return _zeros(b, "cttz", value, width)


def highest(b: Body, value: Operand, width: int = 64) -> Operand:
    return b.sub(width - 1, _zeros(b, "ctlz", value, width))


def without_lowest(b: Body, value: Operand, width: int = 64) -> Operand:
    return b.op("and", value, b.op("sub", value, 1, f"i{width}"), f"i{width}")


def nth(b: Body, value: Operand, n: Operand, width: int, has_deposit: bool) -> Operand:
    """The index of the set bit that has `n` set bits below it."""
    if width > 64:
        word = b.resize(value, width, 64)
        rest = b.resize(b.op("lshr", value, 64, f"i{width}"), width, width - 64)
        below, after = count(b, word), b.label()
        with b.when(b.compare("slt", n, below)):
            result = b.cell(nth(b, word, n, 64, has_deposit))
            b.jump(after)
        result.set(b.add(nth(b, rest, b.sub(n, below), width - 64, has_deposit), 64))
        b.at(after)
        return result.get()
    if has_deposit:
        bit = b.op("shl", 1, b.op("and", n, 63))
        return lowest(b, b.intrinsic(WORD, "x86.bmi.pdep.64", (WORD, bit), (WORD, value)))
    left = b.cell(value)
    with b.counting(n):
        left.set(without_lowest(b, left.get()))
    return lowest(b, left.get())
