"""What kernels are written with: a small part of Python that becomes machine code.

A kernel is a function marked `@kernel`. Its values are `int` (64 bits, wrapping), `float` and
`Words`. It may use assignment, `if`, `while`, `for` over a `range`, `break`, `continue`, `return`,
comparisons, `and`, `or`, `not`, `min`, `max`, `abs`, `int`, `float`, the functions below, other
kernels, and the numbers of its module. `>>` shifts zeros in; `//` and `%` round toward zero. A
variable keeps the type of its first assignment. No index is checked.

The functions here are ordinary Python too, which says what their instructions do.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

ALL = 2**64 - 1


class Words(Protocol):
    """The address of some 64-bit words. `words + n` is the address `n` words further on."""

    def __getitem__(self, index: int, /) -> int: ...
    def __setitem__(self, index: int, value: int, /) -> None: ...
    def __add__(self, words: int, /) -> Words: ...


def kernel(function: F) -> F:
    function.__dict__["inlining"] = ""
    return function


def inline_kernel(function: F) -> F:
    """A kernel that is copied into each caller, where constant arguments make it small."""
    function.__dict__["inlining"] = "alwaysinline"
    return function


def rare_kernel(function: F) -> F:
    """A kernel that is never copied into its callers."""
    function.__dict__["inlining"] = "noinline"
    return function


def is_kernel(thing: object) -> bool:
    return callable(thing) and "inlining" in getattr(thing, "__dict__", ())


def type_names(function: Callable[..., Any]) -> list[str]:
    """Of a kernel's parameters, and then of its result."""
    return [getattr(one, "__name__", str(one)) for one in function.__annotations__.values()]


def bit_count(word: int) -> int:
    return (word & ALL).bit_count()


def lowest_bit(word: int) -> int:
    """The index of the lowest bit that is set. There must be one."""
    return (word & -word).bit_length() - 1


def nth_bit(word: int, n: int) -> int:
    """The index of the set bit that has `n` set bits below it. There must be one."""
    return [at for at in range(64) if word >> at & 1][n]


def high_product(left: int, right: int) -> int:
    """The upper half of the product of two unsigned words."""
    return (left & ALL) * (right & ALL) >> 64


def sqrt(number: float) -> float:
    return math.sqrt(number)


def log(number: float) -> float:
    return math.log(number)


def copy(to: Words, source: Words, count: int) -> None:
    """The two stretches may overlap."""
    for at, word in enumerate([source[at] for at in range(count)]):
        to[at] = word


def clear(to: Words, count: int) -> None:
    for at in range(count):
        to[at] = 0
