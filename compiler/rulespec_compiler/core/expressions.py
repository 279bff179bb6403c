"""Core expressions: typed, pure, and all that an engine has to evaluate.

A value is an integer or a list of integers; there are no amounts. A truth is 0 or 1. None is 0
for a thing or a place and `NO_NUMBER` for a number. Only `Fail` and an `Arithmetic` with an
`overflow` can fault: lowering has guarded everything else.
"""

from __future__ import annotations

from typing import Literal

import attrs

from rulespec_compiler.diagnostics import Span
from rulespec_compiler.model import rules, statements, types

NO_NUMBER = -(2**63)

Type = types.Scalar | types.Many
Value = int | tuple[int, ...]


def none_of(type_: Type) -> Value:
    if isinstance(type_, types.Many):
        return ()
    return NO_NUMBER if isinstance(type_, types.Number) else 0


@attrs.define(eq=False)
class Slot:
    """A value in the state: one, or one for each of the `keys`, which are ids in ascending order.

    It is a track that players see, or else bookkeeping or a local. It starts as `start`.
    """

    name: str
    type: Type = attrs.field(repr=False)
    start: Value
    keys: tuple[int, ...] | None = None
    track: rules.Track | None = None
    is_local: bool = False


@attrs.frozen(eq=False)
class Fault:
    """`{0}`, `{1}`... in the message stand for the `values`, worked out when it happens."""

    code: str
    span: Span
    message: str
    fix: str
    values: tuple[Expr, ...] = ()


@attrs.frozen(eq=False)
class Node:
    type: Type = attrs.field(kw_only=True, repr=False)


@attrs.frozen(eq=False)
class Const(Node):
    value: Value


@attrs.frozen(eq=False)
class Temp(Node):
    """A name bound inside an expression, a function or a head. It is told apart by identity."""

    name: str


@attrs.frozen(eq=False)
class Load(Node):
    slot: Slot
    key: Expr | None = None


@attrs.frozen(eq=False)
class Data:
    """Constants in rows: key i runs over `ranges[i]`, and the last key runs fastest."""

    name: str
    ranges: tuple[range, ...]
    values: tuple[Value, ...] = attrs.field(repr=False)


@attrs.frozen(eq=False)
class Lookup(Node):
    """Fields, tables, the places of an owner and relations between spaces are all lookups."""

    data: Data
    keys: tuple[Expr, ...]


@attrs.frozen(eq=False)
class Arithmetic(Node):
    """`/` and `mod` are floored. `overflow` is there if the result can pass ±`LARGEST`."""

    operator: Literal["+", "-", "*", "/", "mod", "min", "max"]
    left: Expr
    right: Expr
    overflow: Fault | None = None


@attrs.frozen(eq=False)
class Compare(Node):
    """`==` and `!=` also take two lists, item by item."""

    operator: Literal["==", "!=", "<", "<=", ">", ">="]
    left: Expr
    right: Expr


@attrs.frozen(eq=False)
class Not(Node):
    operand: Expr


@attrs.frozen(eq=False)
class Logic(Node):
    """Stops at the first operand that decides."""

    operator: Literal["and", "or"]
    operands: tuple[Expr, ...]


@attrs.frozen(eq=False)
class If(Node):
    condition: Expr
    then: Expr
    otherwise: Expr


@attrs.frozen(eq=False)
class Let(Node):
    temp: Temp
    value: Expr
    body: Expr


@attrs.frozen(eq=False)
class Fail(Node):
    fault: Fault


@attrs.frozen(eq=False)
class Function:
    """May read the state. No function reaches itself."""

    name: str
    parameters: tuple[Temp, ...]
    body: Expr = attrs.field(repr=False)


@attrs.frozen(eq=False)
class Apply(Node):
    function: Function
    arguments: tuple[Expr, ...]


@attrs.frozen(eq=False)
class ListOf(Node):
    items: tuple[Expr, ...]


@attrs.frozen(eq=False)
class Range(Node):
    """Both ends included. It can be far too long to write out."""

    low: Expr
    high: Expr


@attrs.frozen(eq=False)
class Join(Node):
    left: Expr
    right: Expr


@attrs.frozen(eq=False)
class Loop:
    """Binds each item of the source that meets `where`."""

    temp: Temp
    source: Expr
    where: Expr | None = None


@attrs.frozen(eq=False)
class Collect(Node):
    """The value for each pass of the nested loops."""

    value: Expr
    loops: tuple[Loop, ...]


@attrs.frozen(eq=False)
class Total(Node):
    """`min` and `max` of nothing are none. `overflow` goes with `sum`, as for `Arithmetic`.

    Over a `Collect`, `any` and `all` stop at the first item that decides.
    """

    function: Literal["count", "sum", "min", "max", "any", "all"]
    items: Expr
    overflow: Fault | None = None


@attrs.frozen(eq=False)
class EndOf(Node):
    """The first or last item, or none. The first of a `Collect` stops there."""

    items: Expr
    last: bool = False


@attrs.frozen(eq=False)
class Item(Node):
    """The item at an index from 0."""

    items: Expr
    index: Expr


@attrs.frozen(eq=False)
class Position(Node):
    """The first index of an item that is in the list."""

    items: Expr
    item: Expr


@attrs.frozen(eq=False)
class Contains(Node):
    items: Expr
    item: Expr


@attrs.frozen(eq=False)
class Take(Node):
    """The first `count` items, or all if there are fewer. The count is never negative."""

    items: Expr
    count: Expr


@attrs.frozen(eq=False)
class Sorted(Node):
    """By ascending key; equals keep their order."""

    items: Expr
    temp: Temp
    key: Expr


@attrs.frozen(eq=False)
class Cards(Node):
    """The cards in a place: by id, or from the bottom up if it is ordered.

    A pile's open slots are filled with its open cards by id, which fixes nothing.
    """

    place: Expr


@attrs.frozen(eq=False)
class Pieces(Node):
    """How many pieces of a sort lie in a place: 0 if it does not take that sort."""

    place: Expr
    sort: Expr


@attrs.frozen(eq=False)
class Location(Node):
    """The place of a card, or of a sort that has exactly one piece."""

    thing: Expr


@attrs.frozen(eq=False)
class Seen(Node):
    """Whether a player knows which card this is, where it lies."""

    card: Expr
    player: Expr


@attrs.frozen(eq=False)
class Distinct(Node):
    """The cards that a player can tell apart, so that each gives one move.

    First come those that the player has seen, in order, without any card whose `twins` entry and
    place an earlier one shares, unless that place is ordered and hidden from someone. Then come
    the unseen ones by place: from an ordered place each, from the bottom up; from any other, one.
    """

    cards: Expr
    player: Expr


@attrs.frozen(eq=False)
class LongestLine(Node):
    """The most cells of a set that follow each other in a row, a column or a diagonal.

    The cell in column x and row y, from 0, has the id `first + y * width + x`.
    """

    cells: Expr
    first: int
    width: int
    height: int


# ---- Heads: how the moves of a decision are listed


@attrs.frozen(eq=False)
class Bind:
    temp: Temp
    value: Expr


@attrs.frozen(eq=False)
class Reason:
    """Why a head stops a move. `line` is None where a limit or a fixed choice does."""

    name: str
    span: Span
    line: statements.Line | None = None


@attrs.frozen(eq=False)
class Test:
    condition: Expr
    reason: Reason


@attrs.frozen(eq=False)
class Pick:
    """Tries each item in order; no item is there twice.

    Bots try only the `suggested` values, which are all in the source, unless that leaves the
    whole decision without a move other than declining it.
    """

    temp: Temp
    source: Expr
    reason: Reason
    suggested: Expr | None = None


@attrs.frozen(eq=False)
class PickSet:
    """Tries each list of `least` to `most` items: shortest first, then by their positions.

    An item is never taken while an earlier equal one is left. Two cards are equal here if they
    share their `twins` entry and their place.
    """

    temp: Temp
    source: Expr
    least: Expr
    most: Expr
    reason: Reason


Clause = Bind | Test | Pick | PickSet


@attrs.frozen(eq=False)
class Exists(Node):
    """Whether the clauses allow any move, suggested or not. Stops at the first."""

    clauses: tuple[Clause, ...]


Expr = (
    Const | Temp | Load | Lookup | Arithmetic | Compare | Not | Logic | If | Let | Fail | Apply
    | ListOf | Range | Join | Collect | Total | EndOf | Item | Position | Contains | Take | Sorted
    | Cards | Pieces | Location | Seen | Distinct | LongestLine | Exists
)  # fmt: skip
