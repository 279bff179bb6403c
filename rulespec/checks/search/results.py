"""What the search of one game at one player count came upon, and the trails that lead there."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Sequence

import attrs

from rulespec.checks.reasoning.study import Study
from rulespec.checks.search.probes import Probed
from rulespec.engine import Engine
from rulespec.engine.history import Step
from rulespec.english import grammar
from rulespec_compiler.core.steps import TOO_MUCH_WORK
from rulespec_compiler.diagnostics import Diagnostic, Span
from rulespec_compiler.model.rules import Claim

LONGEST_GAME = 20_000
"""After so many moves, a game is cut off."""

Spot = tuple[str, Span]
"""The code and the place of a fault."""


@attrs.frozen(eq=False)
class Trail:
    """A game from its setup, as the steps after those of an `earlier` trail.

    A step is two words: the index of a move among those that bots are offered, and the dice. In a
    trail that is `by_hand` it is one: the index of a move among all, or an outcome of chance.
    """

    earlier: Trail | None
    words: Sequence[int]
    moves: int
    by_hand: bool = False

    def whole(self) -> list[int]:
        parts: list[Sequence[int]] = []
        trail: Trail | None = self
        while trail:
            parts.append(trail.words)
            trail = trail.earlier
        return list(itertools.chain.from_iterable(reversed(parts)))


@attrs.frozen
class Circle:
    """The last `length` moves of the trail lead back to the position before them."""

    trail: Trail
    length: int
    line: Span
    is_one_player: bool


@attrs.define
class Searched:
    """`games` were played at random, and `walks` steered. `moves` counts those of both.

    - `positions` is their number if the search was complete.
    - `counts` says how often each `sometimes` and each mark came true, and `hits` in how many of
      the random games the mark of a limit did.
    - `endings` has the shortest trail to each ending's id and number of winners.
    - `cards` are those that came into play, if that was watched.
    - `endless` is a game that was cut off, with the loops that were still going round.
    - `judged` has how some trails that native code declined end on the interpreter.
    """

    study: Study
    probed: Probed
    engine: Engine
    games: int = 0
    walks: int = 0
    moves: int = 0
    positions: int | None = None
    counts: Counter[Claim] = attrs.Factory(Counter)
    hits: Counter[Claim] = attrs.Factory(Counter)
    endings: dict[tuple[int, int], Trail] = attrs.Factory(dict)
    ended: Counter[tuple[int, int]] = attrs.Factory(Counter)
    cards: set[int] | None = None
    faults: dict[Spot, Trail] = attrs.Factory(dict)
    circles: dict[tuple[Span, bool], Circle] = attrs.Factory(dict)
    endless: tuple[Trail, set[Span]] | None = None
    judged: dict[Trail, tuple[Step, Diagnostic | None]] = attrs.Factory(dict)

    @property
    def players(self) -> int:
        return self.study.world.players

    @property
    def is_overworked(self) -> bool:
        """Each game that comes to such a fault takes seconds, so the search ends at the first."""
        return any(
            code == TOO_MUCH_WORK or (code == "endless-loop" and trail in self.judged)
            for (code, _), trail in self.faults.items()
        )

    def end(self, ending: int, winners: int, trail: Trail) -> None:
        self.ended[ending, winners] += 1
        known = self.endings.setdefault((ending, winners), trail)
        if trail.moves < known.moves:
            self.endings[ending, winners] = trail

    def fault(self, kind: Spot, trail: Trail) -> None:
        if kind not in self.faults or trail.moves < self.faults[kind].moves:
            self.faults[kind] = trail


def effort_spent(searches: Sequence[Searched]) -> str:
    games = sum(one.games for one in searches)
    walks = sum(one.walks for one in searches)
    steered = f" and {grammar.counted(walks, 'steered try')}" if walks else ""
    return grammar.counted(games, "random game") + steered


def is_complete(searches: Sequence[Searched]) -> bool:
    """Whether what was not seen cannot happen. A fault hides all that lies beyond it."""
    counts = searches[0].study.rules.player_counts
    return len(searches) == len(counts) and all(x.positions and not x.faults for x in searches)


def searched_in(searches: Sequence[Searched], is_proved: bool) -> str:
    """The games in which something did not happen."""
    return "any game that can be played" if is_proved else effort_spent(searches)
