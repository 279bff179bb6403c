"""The syntax tree: a rules file as written, before any name has a meaning.

Everything that starts a line is a `Line`, and what is indented under it is its `body`, notes
included. Variants can therefore patch any construct without knowing what it is.
"""

from __future__ import annotations

from typing import Literal

import attrs

from rulespec_compiler.diagnostics import Diagnostic, Source, Span


@attrs.frozen
class Node:
    # Reformatting a rule must not make it a different rule.
    span: Span = attrs.field(kw_only=True, eq=False, repr=False)


# ---- Expressions


@attrs.frozen
class Expr(Node):
    pass


@attrs.frozen
class Name(Expr):
    text: str


@attrs.frozen
class Number(Expr):
    value: int


@attrs.frozen
class Percent(Expr):
    value: int


@attrs.frozen
class Text(Expr):
    value: str


@attrs.frozen
class Amount(Expr):
    """`2 food`"""

    count: int
    sort: Name


@attrs.frozen
class ListOf(Expr):
    """`[a, b]`. A bracketed comprehension is a `Comprehension` alone."""

    items: tuple[Expr, ...]


@attrs.frozen
class Range(Expr):
    """`1 to 6`, or `8 or more` as a table's key, where `high` is None."""

    low: Expr
    high: Expr | None


@attrs.frozen
class Member(Expr):
    subject: Expr
    name: Name


@attrs.frozen
class Call(Expr):
    callee: Expr
    arguments: tuple[Expr, ...]


@attrs.frozen
class Unary(Expr):
    operator: Literal["-", "not"]
    operand: Expr


@attrs.frozen
class Binary(Expr):
    """One of `+ - * / mod of and or < <= > >=`, `is`, `is not`, `is in` or `is not in`."""

    operator: str
    left: Expr
    right: Expr


@attrs.frozen
class IsA(Expr):
    subject: Expr
    kind: Name
    negated: bool


@attrs.frozen
class Can(Expr):
    player: Expr
    action: Expr
    negated: bool


@attrs.frozen
class Order(Node):
    """`clockwise from leader`"""

    clockwise: bool
    start: Expr


@attrs.frozen
class InOrder(Expr):
    items: Expr
    order: Order


@attrs.frozen
class Binding(Node):
    """`lure in your.hand where ...`"""

    name: Name
    source: Expr | None = None
    order: Order | None = None
    where: Expr | None = None


@attrs.frozen
class Each(Expr):
    binding: Binding


@attrs.frozen
class Comprehension(Expr):
    value: Expr
    bindings: tuple[Binding, ...]


# ---- Parts of lines


@attrs.frozen
class Modifier(Node):
    """What follows a comma. `kind` is its name in the grammar: `guard`, `at_most`, `named`...

    A name is a `Name`. `ordered_by` is the kind `by_highest` or `by_lowest`. The value of
    `columns` is a `ListOf` of `Name` and `Text`, even for `from column x`.
    """

    kind: str
    value: Expr | None = None


@attrs.frozen
class TypeOption(Node):
    """One side of `or` in a type: `Toy`, `0 to 9`, `2 of Die`, `none`, or `some Cube`."""

    value: Expr
    some: bool = False


@attrs.frozen
class Type(Node):
    options: tuple[TypeOption, ...]


@attrs.frozen
class Parameter(Node):
    name: Name
    type: Type | None = None


@attrs.frozen
class Path(Node):
    """`hand`, `player.hand` or `buy.price`"""

    parts: tuple[Name, ...]

    @property
    def text(self) -> str:
        return ".".join(part.text for part in self.parts)


@attrs.frozen
class Line(Node):
    """The span covers the line itself, without its body."""

    modifiers: tuple[Modifier, ...] = attrs.field(kw_only=True, default=())
    body: tuple[Line, ...] = attrs.field(kw_only=True, default=())

    def modifier(self, kind: str) -> Modifier | None:
        return next((found for found in self.modifiers if found.kind == kind), None)


@attrs.frozen
class Broken(Line):
    """A line that did not parse. Its `words` are not reported again as unknown names."""

    words: tuple[str, ...]


# ---- Notes


@attrs.frozen
class Prose(Line):
    """One `>` line, without the mark."""

    text: str


@attrs.frozen
class Ruling(Line):
    text: str


@attrs.frozen
class Written(Line):
    text: str
    value: Expr | None = None


# ---- Declarations


@attrs.frozen
class Declaration(Line):
    """`mechanic` names the library mechanic that brought the declaration into the game."""

    mechanic: str | None = attrs.field(kw_only=True, default=None)


@attrs.frozen
class Game(Declaration):
    title: str


CREDITS = ("players", "designer", "artist", "publisher", "ages", "minutes", "edition", "year")


@attrs.frozen
class Credit(Line):
    """A line of the header: `players 2 to 4`, `designer "..."`."""

    name: Name
    value: Expr


@attrs.frozen
class Section(Declaration):
    title: str


@attrs.frozen
class Setting(Declaration):
    name: Name
    type: Type
    value: Expr


@attrs.frozen
class Kind(Declaration):
    """The body holds `Field`, `CellChange` and `RowRemoval` lines.

    A sheet's file name is relative to the file of its own span.
    """

    family: Literal["kind", "card", "piece"]
    name: Name
    sheets: tuple[Text, ...] = ()
    members: tuple[Expr, ...] = ()
    per: Name | None = None


@attrs.frozen
class Field(Line):
    """`price: some Cube`, or `rent(level: 0 to 5): Money` with one column for each level.

    In `coins: 0 to 5 = 0`, the `default` is what an empty cell stands for.
    """

    name: Name
    type: Type
    key: Parameter | None = None
    default: Expr | None = None


@attrs.frozen
class CellChange(Line):
    """Made by a variant. `original` in the value is the cell before this change."""

    row: Name
    field: Name
    key: Expr | None
    value: Expr


@attrs.frozen
class RowRemoval(Line):
    """Made by a variant: a row of a spreadsheet that the game leaves out."""

    row: Name


@attrs.frozen
class Table(Declaration):
    """The body holds `Row` lines."""

    path: Path
    parameters: tuple[Parameter, ...] = ()
    sheet: Text | None = None


@attrs.frozen
class Row(Line):
    """A file gives one key. A variant's row `overrides`, and may use `original` in its value."""

    keys: tuple[Expr, ...]
    value: Expr
    overrides: bool = False


@attrs.frozen
class Place(Declaration):
    path: Path
    type: Type


@attrs.frozen
class WhenEmpty(Line):
    pass


@attrs.frozen
class Grid(Declaration):
    name: Name
    width: Expr
    height: Expr
    type: Type


@attrs.frozen
class Track(Declaration):
    path: Path
    type: Type
    value: Expr | None = None


@attrs.frozen
class Define(Declaration):
    """Has a `value`, or else a body of `ValueCase` or of `Term` lines."""

    path: Path
    parameters: tuple[Parameter, ...] = ()
    value: Expr | None = None


@attrs.frozen
class ValueCase(Line):
    """`otherwise` has no name."""

    name: Name | None
    value: Expr


@attrs.frozen
class Term(Line):
    sign: Literal["plus", "minus"]
    name: Name
    value: Expr


@attrs.frozen
class Ranking(Declaration):
    """The body holds `Require` and `Criterion` lines."""

    name: Name
    variable: Name


@attrs.frozen
class Winner(Declaration):
    pass


@attrs.frozen
class Criterion(Line):
    """`score E`, under `winner`, states a player's score and decides nothing."""

    how: Literal["highest", "lowest", "prefer", "score"]
    value: Expr


@attrs.frozen
class Routine(Declaration):
    """`setup:` and `play:` have their role as their name."""

    role: Literal["setup", "play", "phase", "rule", "action", "menu"]
    name: Name
    parameters: tuple[Parameter, ...] = ()


@attrs.frozen
class Event(Declaration):
    name: Name
    parameters: tuple[Parameter, ...] = ()


@attrs.frozen
class Ending(Declaration):
    name: Name
    condition: Expr


@attrs.frozen
class Power(Declaration):
    """`power of sprinter:` with a body of `Raise` and `Waive` lines."""

    card: Name


@attrs.frozen
class Raise(Line):
    """`raise room.cat_limit by 1`, or `lower ... by ...`"""

    target: Path
    amount: Expr
    lowers: bool = False


@attrs.frozen
class Waive(Line):
    """`waive move_a_cat.adjacent`"""

    target: Path


@attrs.frozen
class Claim(Declaration):
    strength: Literal["always", "sometimes", "aim"]
    title: str
    condition: Expr


@attrs.frozen
class Accept(Declaration):
    """`accept open-tie "winner", because "..."`"""

    code: str
    subject: str
    reason: str


@attrs.frozen
class Example(Declaration):
    title: str


# ---- Variants and the library. None of these reaches the checker, except `Needs`.


@attrs.frozen
class Variant(Declaration):
    """The body holds `Set`, `Remove`, `Add`, `Insert` and `Replace` lines."""

    title: str
    base: Text


@attrs.frozen
class Use(Declaration):
    name: Name


@attrs.frozen
class Insert(Line):
    position: Literal["before", "after", "to"]
    target: Path | Text


@attrs.frozen
class Replace(Line):
    target: Path | Text


@attrs.frozen
class Mechanic(Declaration):
    name: Name


@attrs.frozen
class Needs(Declaration):
    path: Path
    type: Type


# ---- Statements


@attrs.frozen
class Step(Line):
    """A variant that wraps lines in modifiers makes a step without a name."""

    name: Name | None


@attrs.frozen
class Case(Line):
    """`otherwise` has no name."""

    name: Name | None


@attrs.frozen
class Finally(Line):
    pass


@attrs.frozen
class Repeat(Line):
    name: Name | None = None


@attrs.frozen
class ForEach(Line):
    binding: Binding


@attrs.frozen
class TakeTurns(Line):
    start: Expr | None = None


@attrs.frozen
class Together(Line):
    pass


@attrs.frozen
class Invoke(Line):
    """A verb and a call. `player` is there only for `ask P to ...`."""

    verb: Literal["do", "must", "may", "offer", "ask", "announce"]
    target: Expr
    player: Expr | None = None


@attrs.frozen
class End(Line):
    name: Name


@attrs.frozen
class Let(Line):
    name: Name
    value: Expr


@attrs.frozen
class Choose(Line):
    """`count` goes with `exactly` and `up to`. `player` is there only for `ask P to choose`."""

    binding: Binding
    how_many: Literal["one", "exactly", "up to", "some"] = "one"
    count: Expr | None = None
    player: Expr | None = None


@attrs.frozen
class Require(Line):
    name: Name
    condition: Expr


@attrs.frozen
class Transfer(Line):
    verb: Literal["move", "pay", "deal", "deal up to"]
    what: Expr
    source: Expr | None
    destination: Expr


@attrs.frozen
class Fill(Line):
    destination: Expr
    source: Expr


@attrs.frozen
class Swap(Line):
    one: Expr
    other: Expr


@attrs.frozen
class Remove(Line):
    what: Expr


@attrs.frozen
class Shuffle(Line):
    place: Expr


@attrs.frozen
class Reveal(Line):
    what: Expr
    audience: Expr | None = None


@attrs.frozen
class Set(Line):
    target: Expr
    value: Expr


@attrs.frozen
class Add(Line):
    value: Expr
    target: Expr


@attrs.frozen
class Subtract(Line):
    value: Expr
    target: Expr


@attrs.frozen
class Roll(Line):
    target: Expr
    only: Expr | None = None


@attrs.frozen
class Eliminate(Line):
    who: Expr


@attrs.frozen
class Given(Line):
    facts: Expr


@attrs.frozen
class Answer(Line):
    """`play ...` in an example"""

    move: Expr


@attrs.frozen
class Expect(Line):
    condition: Expr


# ---- Files


@attrs.frozen
class Language(Line):
    """`language version 1`. It says how to read a file, and is not among the file's lines."""

    version: Number


@attrs.frozen
class Comment(Node):
    text: str


@attrs.frozen
class File:
    """`lines` holds declarations and the notes between them; `problems` its syntax errors."""

    source: Source = attrs.field(eq=False)
    lines: tuple[Line, ...]
    comments: tuple[Comment, ...] = attrs.field(default=(), eq=False)
    problems: tuple[Diagnostic, ...] = attrs.field(default=(), eq=False)
