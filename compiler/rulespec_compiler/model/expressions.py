"""Checked expressions: every name resolved, every type known, every conversion spelled out.

They keep the shape that the author wrote, since English is made from them.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import attrs

from rulespec_compiler.diagnostics import Span
from rulespec_compiler.model.types import Type, Value

if TYPE_CHECKING:
    from rulespec_compiler.model import rules, statements, world


@attrs.define(eq=False)
class Variable:
    """A parameter, or a name from `let`, `choose` or `each`. It may be named for a `kind`."""

    name: str
    type: Type = attrs.field(repr=False)
    span: Span = attrs.field(repr=False)
    kind: world.Kind | None = None


@attrs.frozen(eq=False)
class Node:
    type: Type = attrs.field(kw_only=True, repr=False)
    span: Span = attrs.field(kw_only=True, repr=False)


@attrs.frozen(eq=False)
class Constant(Node):
    """A number, `yes`, `no`, `none` or a named thing, `box` included."""

    value: Value


@attrs.frozen(eq=False)
class Percent(Node):
    """`10% of E`; alone, in an `aim`, it has no `whole`."""

    percent: int
    whole: Expr | None
    rounding: Literal["up", "down"] | None


@attrs.frozen(eq=False)
class Local(Node):
    variable: Variable


@attrs.frozen(eq=False)
class Word(Node):
    """A built-in word. The last three belong to an `aim`, `winner` and `ending` to checks."""

    word: Literal[
        "you", "everyone", "others", "players", "winner", "ending", "win_rate", "seat_advantage"
    ]


@attrs.frozen(eq=False)
class Read(Node):
    """A declared value: `target`, `your.hand`, `lure.value`, `deed.rent(you)`.

    If the subject is none, or of a kind that lacks the value, the result is none: for a truth
    that is no, and for a collection or an amount it is empty.
    """

    what: rules.Readable
    subject: Expr | None = None
    arguments: tuple[Expr, ...] = ()


@attrs.frozen(eq=False)
class OneOf(Node):
    """A name that several kinds declare, read from whichever kind the subject is of."""

    subject: Expr
    reads: tuple[Read, ...]


@attrs.frozen(eq=False)
class InForce:
    """Tests that a card lies in force: in a shared place, or in one of a `holders`."""

    card: int
    holders: tuple[Expr, ...]


@attrs.frozen(eq=False)
class Raised(Node):
    """A value with what powers add to it. It is worded as `base` alone."""

    base: Expr
    raises: tuple[tuple[InForce, rules.Raise], ...]


@attrs.frozen(eq=False)
class Members(Node):
    """A kind as a collection: those of its things that are still in the game."""

    kind: world.Kind


@attrs.frozen(eq=False)
class Cells(Node):
    """A grid by its name, as a collection of cells."""

    grid: world.Grid


@attrs.frozen(eq=False)
class Best(Node):
    """A ranking's best, among everyone unless said."""

    ranking: rules.Ranking
    among: Expr | None


@attrs.frozen(eq=False)
class Arithmetic(Node):
    """Of numbers; `+` and `-` also of collections and amounts; `*` also of a number and an amount.

    In the last case the number is on the left. Taking from an amount stops at zero.
    """

    operator: Literal["+", "-", "*", "/", "mod"]
    left: Expr
    right: Expr
    rounding: Literal["up", "down"] | None = None


@attrs.frozen(eq=False)
class Negative(Node):
    operand: Expr


@attrs.frozen(eq=False)
class Compare(Node):
    """Things are ordered as declared. A set equals a list with the same members in any order."""

    operator: Literal["is", "<", "<=", ">", ">="]
    left: Expr
    right: Expr


@attrs.frozen(eq=False)
class Logic(Node):
    operator: Literal["and", "or"]
    operands: tuple[Expr, ...]


@attrs.frozen(eq=False)
class Not(Node):
    """Also `is not` and `cannot`."""

    operand: Expr


@attrs.frozen(eq=False)
class IsIn(Node):
    """The collection is a `Many`, an `Amount` or a place. `suit is red or blue` is one too."""

    item: Expr
    collection: Expr


@attrs.frozen(eq=False)
class IsA(Node):
    subject: Expr
    kind: world.Kind


@attrs.frozen(eq=False)
class Fullness(Node):
    """Of a place, or of each of several places. A collection or an amount can be `empty` too."""

    state: Literal["empty", "full"]
    subject: Expr


@attrs.frozen(eq=False)
class Can(Node):
    player: Expr
    call: statements.Call


@attrs.frozen(eq=False)
class Uses(Node):
    """`uses_this_turn(a)`; without a routine, of `chosen_action`."""

    routine: rules.Routine | None


@attrs.frozen(eq=False)
class ListOf(Node):
    """A collection of single values, or the sum of amounts: `[1 food, 2 litter]`."""

    items: tuple[Expr, ...]


@attrs.frozen(eq=False)
class Range(Node):
    low: Expr
    high: Expr


@attrs.frozen(eq=False)
class AmountOf(Node):
    """`2 food`, `n of sort`"""

    count: Expr
    sort: Expr


@attrs.frozen(eq=False)
class InOrder(Node):
    """Round the seats or a loop, beginning at `start` whether or not it is among the items."""

    items: Expr
    clockwise: bool
    start: Expr


@attrs.frozen(eq=False)
class Binding:
    """`lure in your.hand where ...`. The source is a `Many` or an `Amount`.

    Items outside the variable's type are passed over. Over an amount, it runs once for each
    piece, except in a single choice. `implied` means that the author named no source.
    """

    variable: Variable
    source: Expr
    where: Expr | None
    implied: bool = False


@attrs.frozen(eq=False)
class Each(Node):
    """`each lure where ...`; of pieces, it is an amount."""

    binding: Binding


@attrs.frozen(eq=False)
class Collect(Node):
    """`E for each x ...`. Of amounts, it is their sum."""

    value: Expr
    bindings: tuple[Binding, ...]


@attrs.frozen(eq=False)
class Total(Node):
    """`count` also takes an amount or a place. `min` and `max` of nothing are none."""

    function: Literal["count", "sum", "min", "max", "any", "all", "mean"]
    items: Expr


@attrs.frozen(eq=False)
class EndOf(Node):
    """`top` is `last` and `bottom` is `first`. Of nothing, it is none."""

    end: Literal["first", "last", "top", "bottom"]
    items: Expr


@attrs.frozen(eq=False)
class Random(Node):
    """One item of a collection, or one piece of an amount."""

    items: Expr


@attrs.frozen(eq=False)
class Builtin(Node):
    """A built-in function or member. A member's subject is the first argument.

    Apart from geometry: `holder`, `owner`, `occupant` (written `owner`, of a cell), `next`,
    `previous`, `number`, `ahead`, `behind`, `itself`, `distance`, `longest_line`. The rest are in
    `model.geometry.FUNCTIONS`.
    """

    name: str
    arguments: tuple[Expr, ...]


@attrs.frozen(eq=False)
class Combination(Node):
    """`Card(clubs, 2)`, `Cell(1, 3)`"""

    kind: world.Kind
    parts: tuple[Expr, ...]


Conversion = Literal[
    "contents",  # a place, or several, as what lies there
    "number",  # a place as how many pieces lie there
    "only",  # a place that holds 1 as its card or piece
    "place",  # a cell as its place, or several cells as theirs
    "cell",  # a card on a grid as its cell
    "cells",  # a row or a column as its cells
    "amount",  # a number, a sort or a list of sorts as an amount
    "pieces",  # an amount as a list with a sort for each piece
    "list",  # one value as a collection; none as an empty one
    "fit",  # a value that must be of this narrower type, or it is a fault
]


@attrs.frozen(eq=False)
class Convert(Node):
    """A reading that the author left unsaid."""

    how: Conversion
    operand: Expr


Expr = (
    Constant | Percent | Local | Word | Read | OneOf | Raised | Members | Cells | Best
    | Arithmetic | Negative | Compare | Logic | Not | IsIn | IsA | Fullness | Can | Uses
    | ListOf | Range | AmountOf | InOrder | Each | Collect | Total | EndOf | Random
    | Builtin | Combination | Convert
)  # fmt: skip


def exact_sides(test: Compare | IsIn) -> list[Builtin]:
    """The sides that are a card `itself`. With one, the test tells copies apart."""
    sides = [test.item] if isinstance(test, IsIn) else [test.left, test.right]
    sides = [x.operand if isinstance(x, Convert) and x.how == "fit" else x for x in sides]
    return [x for x in sides if isinstance(x, Builtin) and x.name == "itself"]
