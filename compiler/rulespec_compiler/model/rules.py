"""A checked game: its declarations, for one player count and one choice of settings."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

import attrs

from rulespec_compiler.diagnostics import Source, Span
from rulespec_compiler.model.expressions import Constant, Convert, Expr, ListOf, Read, Variable
from rulespec_compiler.model.notes import Note
from rulespec_compiler.model.statements import Block, Call, DoEffect, ExampleLine, Line
from rulespec_compiler.model.types import Number, Thing, Type, Value
from rulespec_compiler.model.world import Named, PlaceFamily, World


@attrs.define(eq=False, repr=False)
class Setting(Named):
    type: Type
    value: Value


@attrs.frozen
class Row:
    """A key is one value, or a range of numbers whose end may be open."""

    keys: tuple[int | tuple[int, int | None], ...]
    value: Value
    span: Span = attrs.field(eq=False)


@attrs.define(eq=False, repr=False)
class Table(Named):
    """A lookup, or a field of a kind. The subject, if there is one, is the first key.

    `faces` gives, for a key's position and a copy of a card, the first copy, which has the row.
    A field of a combination `is_a_part`: a card in it is one particular copy.
    """

    subject: Variable | None
    parameters: tuple[Variable, ...]
    type: Type
    is_field: bool = False
    rows: dict[tuple[int | tuple[int, int | None], ...], Row] = attrs.Factory(dict)
    faces: dict[tuple[int, int], int] = attrs.Factory(dict)
    is_a_part: bool = False

    def find(self, keys: tuple[int, ...]) -> Row | None:
        """The row for these keys. One that names them outright wins over a range."""
        if self.faces:
            keys = tuple(self.faces.get((at, key), key) for at, key in enumerate(keys))
        if keys in self.rows:
            return self.rows[keys]
        fits = (row for row in self.rows.values() if all(map(_covers, row.keys, keys)))
        return next(fits, None)


def _covers(key: int | tuple[int, int | None], value: int) -> bool:
    if isinstance(key, int):
        return key == value
    return key[0] <= value and (key[1] is None or value <= key[1])


@attrs.define(eq=False, repr=False)
class Track(Named):
    """A public value. With no `start`, reading it before it is set is a fault.

    `limits` are the ends of its range as written. A loop's counter is a track too.
    """

    subject: Variable | None
    type: Type
    start: Expr | None = None
    limits: tuple[Expr, Expr] | None = None
    is_counter: bool = False


@attrs.frozen(eq=False)
class Part(Line):
    """A case or a term of a `define`. `otherwise` is a case with no guard."""

    role: Literal["case", "plus", "minus"]
    value: Expr


@attrs.define(eq=False, repr=False)
class Define(Named):
    """Has a `value`, or else `parts` that are all cases or all terms."""

    subject: Variable | None
    parameters: tuple[Variable, ...]
    type: Type
    value: Expr | None = None
    parts: tuple[Part, ...] = ()


Readable = Setting | Table | Track | Define | PlaceFamily


def inputs(what: Table | Define) -> tuple[Variable, ...]:
    """The subject, if there is one, and then the parameters."""
    return (what.subject, *what.parameters) if what.subject else what.parameters


def is_named(node: Expr) -> bool:
    """Whether the value is written out in the rules or their data, and so says no place."""
    match node:
        case ListOf():
            return all(map(is_named, node.items))
        case Convert(how="fit" | "list"):
            return is_named(node.operand)
        case Read(what=Table() as table):
            return not table.is_a_part
    return isinstance(node, Constant) or (isinstance(node, Read) and isinstance(node.what, Setting))


@attrs.frozen(eq=False)
class Criterion(Line):
    """`prefer` takes a condition, or a `Best` to rank those who are left."""

    how: Literal["require", "prefer", "highest", "lowest"]
    value: Expr
    in_a_program: bool = False


@attrs.define(eq=False, repr=False)
class Ranking(Named):
    """`score` belongs to the winner: as stated, or else a leading `highest` or `lowest` number."""

    variable: Variable
    criteria: tuple[Criterion, ...] = ()
    score: Expr | None = None


@attrs.define(eq=False, repr=False)
class Event(Named):
    parameters: tuple[Variable, ...] = ()
    triggers: list[Routine] = attrs.Factory(list)


@attrs.define(eq=False, repr=False)
class Routine(Named):
    """A named block. A trigger is a rule with an `event`, whose parameters it shares.

    `depth` is how many runs of it may be under way at once.
    """

    role: Literal["setup", "play", "phase", "rule", "action", "menu"]
    parameters: tuple[Variable, ...] = ()
    body: Block = ()
    depth: int = 1
    in_steps: bool = False
    event: Event | None = None
    guard: Expr | None = None


@attrs.frozen
class Moment:
    """`before each round`, `after each turn`"""

    when: Literal["before", "after"]
    block: str


@attrs.define(eq=False, repr=False)
class Ending(Named):
    """`id` is its thing. The ending that comes when `play` runs out has no condition."""

    id: int
    condition: Expr | None = None
    moment: Moment | None = None


@attrs.frozen(eq=False)
class Raise:
    target: Setting | Table | Define
    amount: Expr
    lowers: bool
    span: Span

    @property
    def stops_at_0(self) -> bool:
        """A number that is stated, not worked out, and is never negative, is not lowered below."""
        target, type_ = self.target, self.target.type
        is_stated = not isinstance(target, Define) or isinstance(target.value, Constant)
        return self.lowers and is_stated and isinstance(type_, Number) and type_.low >= 0


@attrs.define(eq=False)
class Waive:
    """`lines` are those that the path names; `routine` is where they stand."""

    path: str
    span: Span
    routine: Routine | Define | None = None
    lines: list[Line] = attrs.Factory(list)


@attrs.define(eq=False, repr=False)
class Power(Named):
    """What a card does while it lies in a place that is `in force`."""

    card: int
    effects: tuple[Raise | Waive, ...] = ()


@attrs.define(eq=False, repr=False)
class Claim(Named):
    """An `always`, a `sometimes` or an `aim`. Its name is its title."""

    strength: Literal["always", "sometimes", "aim"]
    condition: Expr
    moment: Moment | None = None
    bots: str | None = None


@attrs.define(eq=False, repr=False)
class Example(Named):
    """Its name is its title. It has `lines` only in rules checked for its `players` and `settings`.

    `settings` are what it gives, spelled as for `--set`.
    """

    players: int
    settings: Mapping[str, str]
    lines: tuple[ExampleLine, ...] | None = None


@attrs.frozen
class Occasion:
    """A number of players and the settings that an example gives: what a game is compiled for."""

    players: int
    settings: frozenset[tuple[str, str]] = frozenset()

    @classmethod
    def of(cls, example: Example) -> Occasion:
        return cls(example.players, frozenset(example.settings.items()))


@attrs.frozen
class Acceptance:
    """A finding that the designer has seen and keeps. It is no rule, and is never printed."""

    code: str
    subject: str
    reason: str
    span: Span


@attrs.define(eq=False, repr=False)
class Section(Named):
    """A chapter. Its notes are those that stand in it outside any declaration."""


@attrs.define(eq=False, repr=False)
class Rules:
    """`declarations` holds all that was declared, in order, with the sections between.

    `credits` are the header's lines other than `players`. `effects` maps each thing of the kind
    Effect to the call that it stands for.
    """

    title: str
    span: Span
    player_counts: range
    world: World
    credits: dict[str, str] = attrs.Factory(dict)
    notes: tuple[Note, ...] = ()
    declarations: list[Named] = attrs.Factory(list)
    settings: dict[str, Setting] = attrs.Factory(dict)
    tracks: list[Track] = attrs.Factory(list)
    routines: dict[str, Routine] = attrs.Factory(dict)
    endings: list[Ending] = attrs.Factory(list)
    winner: Ranking | None = None
    powers: list[Power] = attrs.Factory(list)
    effects: dict[int, Call] = attrs.Factory(dict)
    claims: list[Claim] = attrs.Factory(list)
    examples: list[Example] = attrs.Factory(list)
    sheets: list[Source] = attrs.Factory(list)
    acceptances: list[Acceptance] = attrs.Factory(list)

    def calls_of(self, line: DoEffect) -> list[Call]:
        """The calls that `do card.effect` can make."""
        type_ = line.effect.type
        return [self.effects[id_] for id_ in sorted(type_.ids)] if isinstance(type_, Thing) else []

    def marked(self) -> set[int]:
        """The things that have tracks or places of their own."""
        owners = [x.subject for x in self.tracks] + [x.subject for x in self.world.families]
        return {id_ for x in owners if x and isinstance(x.type, Thing) for id_ in x.type.ids}

    @property
    def players(self) -> int:
        return self.world.players
