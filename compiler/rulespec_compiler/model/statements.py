"""Checked statements, in the shape that the author wrote them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import attrs

from rulespec_compiler.diagnostics import Span
from rulespec_compiler.model.expressions import Binding, Expr, InForce, Read, Variable
from rulespec_compiler.model.notes import Note

if TYPE_CHECKING:
    from rulespec_compiler.model.rules import Event, Routine


@attrs.frozen(eq=False)
class Repetition:
    """`until` is tested before each pass. With nothing set, it goes on until something ends it."""

    until: Expr | None = None
    exactly: Expr | None = None
    at_most: Expr | None = None


@attrs.frozen(eq=False)
class Line:
    """The guard is tested once, before any repetition. A power in `waivers` skips the line."""

    span: Span = attrs.field(kw_only=True, repr=False)
    name: str | None = attrs.field(kw_only=True, default=None)
    notes: tuple[Note, ...] = attrs.field(kw_only=True, default=())
    guard: Expr | None = attrs.field(kw_only=True, default=None)
    repetition: Repetition | None = attrs.field(kw_only=True, default=None)
    waivers: tuple[InForce, ...] = attrs.field(kw_only=True, default=())


@attrs.frozen(eq=False)
class Remark(Line):
    """Notes that stand between the lines of a block."""


@attrs.frozen(eq=False)
class Step(Line):
    body: Block


@attrs.frozen(eq=False)
class Case(Line):
    """`otherwise` has no guard."""

    body: Block


@attrs.frozen(eq=False)
class Cases(Line):
    """The first case that fits."""

    cases: tuple[Case, ...]


@attrs.frozen(eq=False)
class Finally(Line):
    """Runs when the block that it stands in ends, however it ends.

    One that `is_added` by a variant's `add after` does not run for a player who is out.
    """

    body: Block
    is_added: bool = False


@attrs.frozen(eq=False)
class Repeat(Line):
    """`counter` names one pass, and is a track that counts the passes from 1."""

    counter: Read | None
    body: Block


@attrs.frozen(eq=False)
class ForEach(Line):
    binding: Binding
    body: Block


@attrs.frozen(eq=False)
class TakeTurns(Line):
    """The repetition counts turns. Play goes clockwise, unless it is `in_laps`.

    Then each lap goes through `among` as it stands when the lap begins, or else through everyone,
    sorted first if it is `ordered_by` something, as in a `Move`.
    """

    start: Expr | None
    once_each: bool
    among: Expr | None
    body: Block
    in_laps: bool = False
    ordered_by: tuple[Variable, Expr, bool] | None = None


@attrs.frozen(eq=False)
class Together(Line):
    among: Expr | None
    body: Block


@attrs.frozen(eq=False)
class Call:
    """`choices` are arguments beyond the parameters. They fill an action's choices in order."""

    routine: Routine
    arguments: tuple[Expr, ...]
    choices: tuple[Expr, ...]
    span: Span = attrs.field(repr=False)


@attrs.frozen(eq=False)
class Do(Line):
    """Runs a phase or a rule, with `player` as `you` if there is one. No call is `do nothing`."""

    call: Call | None
    player: Expr | None = None


@attrs.frozen(eq=False)
class DoEffect(Line):
    """`do card.effect`: the value is a thing in `Rules.effects`, or none for nothing."""

    effect: Expr
    player: Expr | None = None


@attrs.frozen(eq=False)
class End(Line):
    block: str


@attrs.frozen(eq=False)
class Announce(Line):
    event: Event
    arguments: tuple[Expr, ...]


@attrs.frozen(eq=False)
class Let(Line):
    variable: Variable
    value: Expr


@attrs.frozen(eq=False)
class Decide(Line):
    """`must` or `may`, for `player` or else for `you`. Declining ends a repetition.

    `repeatedly` is a repetition with nothing set. `otherwise` runs if nothing was done.
    """

    call: Call
    may: bool
    if_possible: bool = False
    player: Expr | None = None
    otherwise: Case | None = None


@attrs.frozen(eq=False)
class Offer(Line):
    """A line of a menu. `at_most` counts within one `must` or `may`."""

    call: Call
    at_most: Expr | None = None


@attrs.frozen(eq=False)
class Choose(Line):
    """`variable` is what the lines below see: the binding's own for one item, else a collection."""

    variable: Variable
    binding: Binding
    how_many: Literal["one", "exactly", "up to", "some"]
    count: Expr | None = None
    player: Expr | None = None
    suggesting: Expr | None = None
    if_possible: bool = False


@attrs.frozen(eq=False)
class Require(Line):
    condition: Expr
    if_possible: bool = False


@attrs.frozen(eq=False)
class Move(Line):
    """`what` is a card or a sort, a collection of cards, an amount, or a place for all in it.

    With no destination it is `remove`. With `pay` it is a requirement too. `ordered_by` gives a
    variable for one card, its key, and whether the highest goes first.
    """

    what: Expr
    source: Expr | None
    destination: Expr | None
    pay: bool = False
    underneath: bool = False
    as_far_as_possible: bool = False
    ordered_by: tuple[Variable, Expr, bool] | None = None


@attrs.frozen(eq=False)
class Deal(Line):
    """One that `fills` its destination deals up to every card of the game."""

    count: Expr
    source: Expr
    destination: Expr
    up_to: bool = False
    underneath: bool = False
    fills: bool = False


@attrs.frozen(eq=False)
class Swap(Line):
    """Two places or two cards, or two pieces with the places that they were chosen from."""

    one: Expr
    other: Expr
    places: tuple[Expr, Expr] | None = None


@attrs.frozen(eq=False)
class Shuffle(Line):
    place: Expr


@attrs.frozen(eq=False)
class Reveal(Line):
    """A card, cards or a place; any other value is told as a fact. To everyone unless said."""

    what: Expr
    audience: Expr | None


@attrs.frozen(eq=False)
class Change(Line):
    """`set`, `add` or `subtract` on a track. `as_far_as_possible` stops at the track's end."""

    verb: Literal["set", "add", "subtract"]
    target: Read
    value: Expr
    as_far_as_possible: bool = False


@attrs.frozen(eq=False)
class Roll(Line):
    """With `only`, just the dice that show these values are rolled."""

    target: Read
    only: Expr | None = None


@attrs.frozen(eq=False)
class Eliminate(Line):
    """One player or several."""

    who: Expr


@attrs.frozen(eq=False)
class Arrange(Line):
    """Made by `given`: the place holds `exactly` this, or this lies `in` it or on `top`."""

    place: Expr
    what: Expr
    how: Literal["exactly", "in", "top"]


Statement = (
    Remark | Step | Cases | Finally | Repeat | ForEach | TakeTurns | Together
    | Do | DoEffect | End | Announce | Let | Decide | Offer | Choose | Require
    | Move | Deal | Swap | Shuffle | Reveal | Change | Roll | Eliminate | Arrange
)  # fmt: skip
Block = tuple[Statement, ...]


# ---- The lines of an example


@attrs.frozen(eq=False)
class Given(Line):
    """`changes` make the `facts` true. `you` is whom the later lines are about, if it is given."""

    facts: Expr
    changes: Block
    you: Expr | None = None


@attrs.frozen(eq=False)
class Start(Line):
    """A `do`, `must`, `may` or `ask` in an example. It abandons whatever was running.

    With `complete`, the arguments leave one move, which is then played.
    """

    statement: Statement
    complete: bool = False


@attrs.frozen(eq=False)
class Answer(Line):
    """`play bid(10), by player_1`. A bare choice and an outcome of chance have no `action`.

    Each argument lists what it may mean, since two kinds can share a name.
    """

    action: str | None
    arguments: tuple[tuple[Expr, ...], ...]
    by: Expr | None = None
    by_chance: bool = False
    times: int = 1


@attrs.frozen(eq=False)
class Expect(Line):
    """`because` names the requirement, cost or choice that refuses a `cannot`."""

    condition: Expr
    because: str | None = None


ExampleLine = Given | Start | Answer | Expect | Let | Remark
