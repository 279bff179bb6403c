"""`Game`: all that a kernel can ask of the game that it is compiled with.

A position `m` is `Game.size` words: the layout's block, and then masks that are derived from it.
Copying those words copies the position. Any method may set `status`, and then its result and the
position mean nothing; the caller clears `status` to go on with another position.
"""

from __future__ import annotations

from typing import Protocol

from rulespec.native.words import Words

DECLINED = 1
"""The interpreter has to take this step: it is long, a list has no room, or it may be a fault."""
INTERRUPTED = 2
"""Python has an exception to raise, as after Ctrl-C. Kernels return at once and keep the status."""
FIRST_FAULT = 3
"""From here up, a status stands for one of `Native.faults`."""

OTHER, DECISION, CHANCE, FINISH = range(4)
"""What play waits at."""

SUGGESTED, EVERYTHING, FIRST = range(3)
"""Which moves are listed. `FIRST` stops at one, and is only for builds that go step by step."""

FIELDS = (
    "status", "dice", "manual", "moves", "floor", "ceiling", "fuel", "option",
    "ensure_gil", "release_gil", "check_signals", "fetch_error", "error", "error_value", "trace",
    "effort", "overtime", "rests",
)  # fmt: skip
"""The first words of a context. Its tallies, its listing of moves and its scratch space follow."""
TALLIES = 24
LISTING_WORDS = 1 << 22
FUEL = 1 << 14
EFFORT = 1 << 25
"""The instructions that the rules may run, at most, between two looks for Ctrl-C."""
MOST_OVERTIME = 8
"""So many of those within one step are declined: the interpreter says if it is too much work."""


class Game(Protocol):
    # ---- Fields, which kernels may change

    status: int
    dice: int
    """The state of the stream of chance."""
    manual: int
    """If set, play stops at chance events."""
    moves: int
    """How many moves were listed last. 0 if play waits at anything but a decision."""
    floor: int
    """Where the listing lies. To keep one while making another, raise this to `ceiling`."""
    ceiling: int
    fuel: int
    effort: int
    overtime: int
    rests: int
    """How often the rules have used up their `effort` in this call from Python."""
    option: int
    """In a build that counts: the tally of the option that was taken last."""
    ensure_gil: int
    release_gil: int
    check_signals: int
    fetch_error: int

    # ---- Constants

    size: int
    players: int
    has_score: int
    cooperative: int
    entry: int
    ending: int
    """The address of the ending's id."""
    playing: int
    """The address of a word that is set once setup is over."""
    shadow: int
    initial: Words
    """The position before setup."""
    waits_at: Words
    """For each block: DECISION, CHANCE, FINISH or OTHER. Word 0 of a position is its block."""

    first_card: int
    end_card: int
    mask_words: int
    where: int
    seen: int
    batch: int
    has_secrets: int
    has_copies: int
    everyone: int
    twins: Words
    faces: Words
    first_copy: Words
    """For each id, the first card of two or more that are the same in play, or 0."""
    next_copy: Words
    mask_at: Words
    """For each place, as in `engine.cards.Spot`."""
    open_at: Words
    row_at: Words
    viewers: Words
    hidden: Words
    binomials: Words
    """At `65 * n + k`, in how many ways k of n items can be taken."""

    # ---- Made from the rules

    def enter(self, m: Words, block: int) -> None:
        """Plays from a block until play waits. At a decision it lists the suggested moves."""

    def offer(self, m: Words, which: int) -> int:
        """Lists the moves of the waiting decision again. Gives their number, or 0 if none waits."""

    def player(self, m: Words) -> int:
        """The id of the player who is asked: the seat plus 1."""

    def take(self, m: Words, k: int) -> int:
        """Makes the k-th move of the listing for this position. Gives the block to `enter`."""

    def spell(self, m: Words, out: Words, room: int) -> int:
        """Writes out each listed move: its option, then its values, a list after its length.

        Gives the number of words.
        """

    def odds(self, m: Words, pick: int) -> int:
        """How many even outcomes a pick of the waiting chance event has, counted from 0."""

    def outcome(self, m: Words, pick: int, k: int) -> int:
        """The k-th item of a pick."""

    def settle(self, m: Words, pick: int, item: int) -> int:
        """Gives the block to `enter`, or 0 if the event has another pick."""

    def winners(self, m: Words) -> int:
        """A mask in which bit 0 is seat 0."""

    def score(self, m: Words, player: int) -> int:
        """The game's own score, if it `has_score`. None counts as 0."""

    def evaluate(self, m: Words, index: int, argument: int) -> int:
        """One of the build's `functions`, each of which has at most one parameter."""

    def derive(self, m: Words) -> None:
        """Works out the masks after the block, for a position that came from Python."""

    def tallies(self) -> Words:
        """The counters that `Tallies` describes."""

    def attend(self) -> None:
        """Lets Python handle its signals. Kernels call `running.spend`, not this."""
