"""The program that an engine runs: a graph of blocks, each some operations and one exit.

Only `Assert`, `Tick` and `Spend` can fault. Lowering has made sure that the others can be done:
no place is none, has too little, or is given too much or the wrong things.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

import attrs

from rulespec_compiler.core.expressions import Clause, Expr, Fault, Function, Slot
from rulespec_compiler.diagnostics import Span
from rulespec_compiler.model import rules, statements
from rulespec_compiler.model.expressions import Total, Variable
from rulespec_compiler.model.rules import Define, Setting, Table

if TYPE_CHECKING:
    import networkx as nx

MOST_TICKS = 100_000
"""How many passes of loops may come between two decisions."""


# ---- Operations


@attrs.frozen(eq=False)
class Store:
    slot: Slot
    value: Expr
    key: Expr | None = None


@attrs.frozen(eq=False)
class Assert:
    condition: Expr
    fault: Fault


@attrs.frozen(eq=False)
class Tick:
    """Counts a pass of a loop. The pass after `MOST_TICKS` is the fault; a decision resets it."""

    fault: Fault


@attrs.frozen(eq=False)
class Spend:
    """Counts the `steps` of a rule, or of a pass of a loop, toward the limit on work."""

    steps: int
    fault: Fault


@attrs.frozen(eq=False)
class MoveCards:
    """Takes each card in turn from where it is, and puts it on top of the place or `underneath`.

    Taking a card that is still open takes the highest open slot. A card arrives fixed, and is
    seen by all who see the place. `secretly` means that onlookers were not told which card it is:
    if it leaves an unordered place, those who see neither place forget it and all that stays
    there, and those cards are mixed.
    """

    cards: Expr
    place: Expr
    underneath: bool = False
    secretly: bool = False


@attrs.frozen(eq=False)
class MovePieces:
    """A count of 0 does nothing, whatever the sort and the places."""

    sort: Expr
    count: Expr
    source: Expr
    destination: Expr


@attrs.frozen(eq=False)
class SwapCards:
    """Two fixed cards take each other's place and position. For secrecy, each moves `secretly`."""

    one: Expr
    other: Expr


@attrs.frozen(eq=False)
class Shuffle:
    """Those who do not see the place forget its cards, and they are mixed. A pile's slots open."""

    place: Expr


@attrs.frozen(eq=False)
class Reveal:
    """The listed players see these cards, none of which is open."""

    cards: Expr
    audience: Expr


@attrs.frozen(eq=False)
class Tell:
    """The listed players learn the value of a `reveal` line. The state does not change."""

    value: Expr
    audience: Expr
    line: statements.Reveal
    locals: tuple[tuple[Variable, Expr], ...] = ()


@attrs.frozen(eq=False)
class Enter:
    """Play enters a phase, a pass of a named loop, a player's turn or a named case, for the log.

    A case or an effect whose `value` is no or none depends on hidden cards, and is not told.
    """

    what: Literal["phase", "pass", "turn", "case", "effect"]
    name: str
    span: Span
    value: Expr | None = None


@attrs.frozen(eq=False)
class Conceal:
    """Opens or closes `at the same time`. In between, each player changes only their own things.

    `Program.actor` holds the player whose part is running. A `Conceal` that opens is the last
    operation of its block, and that block jumps to where the first player's part begins.
    """

    opens: bool


@attrs.frozen(eq=False)
class Verify:
    """The moment of an `always` or a `sometimes`. An engine skips it unless it is checking."""

    claim: rules.Claim
    condition: Expr


@attrs.frozen(eq=False)
class Arrange:
    """Only in examples: `given` for cards, or for one sort with its `count`.

    `exactly` makes them the whole contents. `in` and `top` put one card or piece there.
    """

    how: Literal["exactly", "in", "top"]
    place: Expr
    things: Expr
    count: Expr | None
    capacity: Expr | None
    span: Span


Operation = (
    Store | Assert | Tick | Spend | MoveCards | MovePieces | SwapCards | Shuffle | Reveal | Tell
    | Enter | Conceal | Verify | Arrange
)  # fmt: skip


# ---- Exits. A block is known by its number, which is never 0.


@attrs.frozen(eq=False)
class Jump:
    to: int


@attrs.frozen(eq=False)
class Branch:
    condition: Expr
    then: int
    otherwise: int


@attrs.frozen(eq=False)
class Call:
    """Stores `then` in the callee's `link` and goes to its entry."""

    entry: int
    link: Slot
    then: int


@attrs.frozen(eq=False)
class Return:
    """Goes to the block in `link`, and clears it."""

    link: Slot


@attrs.frozen(eq=False)
class Shown:
    """One value of a move, read when the head has passed.

    `slot` is where a chosen value is stored when the move is made; an argument of the action has
    none. The value is then a `Temp` of a `Pick` or `PickSet`.
    """

    variable: Variable
    value: Expr
    slot: Slot | None
    line: statements.Choose | None = None


@attrs.frozen(eq=False)
class Option:
    """One action of a decision: each way through its head is a move.

    `name` is the action's, or the `as` name of its offer; `pass`, `done` or `give_up`; or for a
    bare choice its variable's. `menus` are those that lead to it, from the outermost.
    A step of an action that is asked in steps has that action as its `routine`.
    """

    kind: Literal["action", "choice", "pass", "add", "done", "give_up"]
    name: str
    span: Span
    clauses: tuple[Clause, ...]
    shown: tuple[Shown, ...]
    then: int
    routine: rules.Routine | None = None
    menus: tuple[rules.Routine, ...] = ()


@attrs.frozen(eq=False)
class Decision:
    """The moves are those of each option in order, and then `decline` if there is one.

    If the options give no move, play goes on at `nothing` and nobody is asked, unless
    `ask_anyway` holds: then declining is the one move. `name` is what is being decided.
    """

    name: str
    line: statements.Decide | statements.Choose
    player: Expr
    options: tuple[Option, ...]
    nothing: int
    decline: Option | None = None
    ask_anyway: Expr | None = None


@attrs.frozen(eq=False)
class Chance:
    """One event. Each slot in turn gets the k-th item of its list, evenly; no list is empty."""

    name: str
    span: Span
    picks: tuple[tuple[Slot, Expr], ...]
    then: int


@attrs.frozen(eq=False)
class Draw:
    """Fixes the slot of a pile at an index from the bottom, as the k-th of its open cards by id.

    If the slot is fixed already, or the place is no pile, it is no event and nothing is drawn.
    """

    span: Span
    place: Expr
    index: Expr
    then: int


@attrs.frozen(eq=False)
class Finish:
    """The game is over; `Program.ending` says how."""


@attrs.frozen(eq=False)
class Stop:
    """A part of an example has run to its end."""


Exit = Jump | Branch | Call | Return | Decision | Chance | Draw | Finish | Stop


@attrs.frozen(eq=False)
class Block:
    """`routine` is the phase, rule or action that it belongs to."""

    operations: tuple[Operation, ...]
    exit: Exit
    routine: rules.Routine | None


# ---- Examples


@attrs.frozen(eq=False)
class Prepare:
    """A `given` or a `let`: runs from `entry` to a `Stop`, and play stays where it was."""

    line: statements.Given | statements.Let
    entry: int


@attrs.frozen(eq=False)
class Begin:
    """Abandons what was running and goes on from `entry`, which also makes it a fresh turn."""

    line: statements.Start
    entry: int


@attrs.frozen(eq=False)
class Respond:
    line: statements.Answer
    arguments: tuple[tuple[Expr, ...], ...]
    by: Expr | None


@attrs.frozen(eq=False)
class Probe:
    """One part of an `expect` that must hold, or of a `given` that must have come true.

    `actual` pairs what was written with its value, to show when it does not hold. An amount is
    there as a number for each sort. `refusals` are the heads of a `can` or a `cannot`.
    """

    line: statements.Expect | statements.Given
    span: Span
    condition: Expr
    actual: tuple[tuple[Span, Expr | dict[int, Expr]], ...] = ()
    refusals: tuple[tuple[Clause, ...], ...] = ()


ExampleStep = Prepare | Begin | Respond | Probe


@attrs.frozen(eq=False)
class Script:
    """An example. It starts once `entry` has run the setup to a `Stop`."""

    example: rules.Example
    entry: int
    steps: tuple[ExampleStep, ...]


@attrs.frozen(eq=False)
class Readout:
    """A value for people to see: a function for each sort of an amount, or else one under 0.

    Each takes the subject if there is one, and then the player who looks, if that matters.
    """

    what: Setting | Table | Define
    subject: Variable | None
    parts: dict[int, Function]


@attrs.frozen(eq=False)
class Yardsticks:
    """What bots and playtests measure by. Every parameter of these functions is the one player.

    - `outlook` is `player.outlook`, `means` are those of the aims, and `requirements` tell whether
      a player meets each `require` line of the winner.
    - `lowest_wins` says that a lower score is the better one.
    - `playing` holds once setup is over, and `turn` is whose turn it is in the first `take turns`.
    """

    outlook: Function | None = None
    means: tuple[tuple[Total, Function], ...] = ()
    requirements: tuple[tuple[rules.Criterion, Function], ...] = ()
    lowest_wins: bool = False
    playing: Slot | None = None
    turn: Slot | None = None


@attrs.frozen(eq=False)
class Program:
    """`blocks` are by number, and `graph` joins those that can follow one another.

    - `twins` gives, for each id, the first card that is the same in play: a copy, unless the
      kind has tracks or places of its own.
    - `ending` holds the ending's id, `eliminated` a truth for each player if anyone can be out,
      and `actor` the player who is acting `at the same time`, or 0.
    - `winners` is a list of players and `score` takes one. `cooperative` games lose together.
    - `claims` are those with no moment of their own: due at each decision and at the end.
    - `values` are the definitions without parameters that views may show, since they read
      nothing hidden. One with a subject takes it as its argument.
    """

    rules: rules.Rules
    blocks: dict[int, Block]
    entry: int
    slots: tuple[Slot, ...]
    twins: tuple[int, ...]
    ending: Slot
    eliminated: Slot | None
    actor: Slot | None
    winners: Expr
    score: Function | None
    cooperative: bool
    claims: tuple[Verify, ...]
    values: tuple[tuple[Define, Function], ...]
    scripts: tuple[Script, ...] = ()
    readouts: tuple[Readout, ...] = ()
    yardsticks: Yardsticks = Yardsticks()

    def block(self, number: int) -> Block:
        return self.blocks[number]

    @functools.cached_property
    def successors(self) -> dict[int, Iterable[int]]:
        from rulespec_compiler.core.exits import successors

        return successors({number: block.exit for number, block in self.blocks.items()})

    @functools.cached_property
    def graph(self) -> nx.DiGraph[int]:
        """Playing does without it, since networkx takes longer to import than a game to start."""
        import networkx as nx

        return nx.DiGraph(self.successors)
