"""One game at one screen: people's and bots' moves in, what the shown seat sees out.

Only `data` goes to the browser, and it is made from one seat's sight, log and moves. Between two
people it waits behind a cover, with a spectator's view, until the next one asks to see.
"""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Sequence
from typing import Any

from rulespec import bots
from rulespec.engine import Move, PlayFault, State
from rulespec.scene import Stage, wording
from rulespec.scene.secrets import has_secrets
from rulespec.workbench import offers, openings, stepwise
from rulespec.workbench.openings import Opening
from rulespec.workbench.picture import picture
from rulespec.workbench.project import problem_data
from rulespec_compiler.core.program import Decision
from rulespec_compiler.diagnostics import Diagnostic, UsageError
from rulespec_compiler.layout import POINT

HUMAN = "human"
BOTS = ("random", "greedy", "mcts")
MOST_LOG = 600

_turns = itertools.count(1)


def check_bot(name: str) -> str:
    """On the command line a bot may also be a file of Python, which a page must never name."""
    if name not in BOTS:
        raise UsageError(f"There is no bot `{name}`. The bots are: {', '.join(BOTS)}.")
    return name


class Table:
    """`positions` are those before each move, and the last. While `seats` is None, nobody plays:
    the positions are stepped through, as any seat. `turn` changes whenever the position does."""

    def __init__(self, opening: Opening, builds: int) -> None:
        self.game, self.title, self.builds = opening.game, opening.title, builds
        self.example = opening.example
        self.stage = Stage(self.game.rules)
        self.positions = opening.positions
        self.fault: Diagnostic | None = opening.fault
        self.seats: list[str] | None = None
        self.shown: int | None = None
        self._bots: dict[int, bots.Bot] = {}
        self._go(0)

    def _go(self, at: int) -> None:
        self.at, self.state, self.turn = at, self.positions[at].copy(), next(_turns)

    # ---- Who plays

    @property
    def people(self) -> list[int]:
        return [seat for seat, name in enumerate(self.seats or ()) if name == HUMAN]

    def sit(self, seats: Sequence[str]) -> None:
        """Plays on from the position that is shown, and forgets those after it."""
        if len(seats) != self.game.players:
            raise UsageError(f"This game has {self.game.players} seats.")
        self._bots = {
            seat: bots.make(check_bot(name), self.state.seed, seat)
            for seat, name in enumerate(seats)
            if name != HUMAN
        }
        self.positions[self.at :] = [openings.going_on(self.positions[self.at])]
        self.seats, self.fault = list(seats), None
        self._go(self.at)
        self.shown = self.people[0] if len(self.people) == 1 else None
        self._pass_on()

    def _pass_on(self) -> None:
        """Turns the screen to the person who decides, or covers it."""
        seat = self.state.player
        if len(self.people) < 2 or seat == self.shown:
            return
        if seat is None:
            self.shown = None
        elif seat in self.people:
            self.shown = None if has_secrets(self.state, seat) else seat

    @property
    def cover(self) -> int | None:
        seat = self.state.player
        return seat if seat in self.people and seat != self.shown else None

    def uncover(self) -> None:
        self.shown = self.shown if self.cover is None else self.cover

    def watch(self, seat: int | None) -> None:
        if self.people:
            raise UsageError("While people play, each sees only their own side of the table.")
        self.state.sight(seat)
        self.shown = seat

    # ---- Moves

    def asked(self) -> State:
        """The state, if it is for the person who is shown to decide."""
        if self.state.player not in self.people or self.state.player != self.shown:
            raise UsageError("It is not your move.")
        return self.state

    def play(self, moves: Sequence[Move]) -> None:
        """They are taken back together."""
        try:
            for move in moves:
                self.state.apply(move)
        except PlayFault as fault:
            self._go(self.at)
            self.fault = self.game.assembled.blame(fault.diagnostics[0])
            return
        self.state, self.fault = openings.going_on(self.state), None
        self.positions.append(self.state.copy())
        self.at, self.turn = len(self.positions) - 1, next(_turns)
        self._pass_on()

    @property
    def waits_for_bot(self) -> bool:
        return self.state.player in self._bots and not self.fault

    def let_bot_move(self) -> None:
        if self.waits_for_bot and self.state.player is not None:
            try:
                move = self._bots[self.state.player].choose(bots.Turn(self.state))
            except PlayFault as fault:
                self.fault = self.game.assembled.blame(fault.diagnostics[0])
            else:
                self.play([move])

    def _last_by_a_person(self) -> int | None:
        earlier = reversed(range(self.at))
        return next((at for at in earlier if self.positions[at].player in self.people), None)

    def undo(self) -> None:
        if (at := self._last_by_a_person()) is None:
            raise UsageError("There is no move to take back.")
        del self.positions[at + 1 :]
        self._go(at)
        self.fault = None
        self._pass_on()

    def review(self) -> None:
        """Everyone leaves their seat, and the screen is a spectator's."""
        self.seats, self.shown, self._bots = None, None, {}
        self._go(self.at)

    def seek(self, at: int) -> None:
        if self.seats is not None:
            raise UsageError("A game in play cannot be stepped through. Review it first.")
        self._go(min(max(at, 0), len(self.positions) - 1))

    # ---- For the page

    def _prompt(self) -> str:
        state = self.state
        if state.is_over:
            return f"{wording.who_wins(state.winners)}."
        if state.player is None:
            return "The example ends here."
        waiting = state.engine.exits[state.memory[POINT]]
        if self.seats and state.player == self.shown and isinstance(waiting, Decision):
            # The terms of an offer are set out beside the moves, so the prompt can be short.
            return state.engine.words.prompt(waiting, state.player + 1)
        is_told = state.player == self.shown or not state.sight(self.shown).together
        return state.prompt if is_told else "The players choose at the same time."

    def data(self) -> dict[str, Any]:
        state, seat = self.state, self.shown
        sight, log = state.sight(seat), state.log(seat)
        if self.example is not None:
            # What the setup did is no longer true of the position that the example gives.
            log = log[len(self.positions[0].log(seat)) :]
        offer, fault = None, self.fault if self.at == len(self.positions) - 1 else None
        if state.player in self.people and state.player == seat:
            try:
                offer = {**offers.offer(state), "terms": stepwise.terms(state)}
            except PlayFault as problem:
                fault = problem.diagnostics[0]
        scores = None
        if state.is_over and state.engine.program.score:
            with contextlib.suppress(PlayFault):
                scores = state.scores
        return {
            "turn": self.turn,
            "builds": self.builds,
            "title": self.title,
            "example": self.example,
            "has_record": self.example is None,
            "players": self.game.players,
            "seats": self.seats,
            "shown": seat,
            "cover": self.cover,
            "to_act": state.player if not sight.together or state.player == seat else None,
            "waits_for_bot": self.waits_for_bot,
            "prompt": self._prompt(),
            "is_over": state.is_over,
            "winners": state.winners,
            "scores": scores,
            "scene": picture(self.stage, self.stage.scene(sight)),
            "offer": offer,
            "log": log[-MOST_LOG:],
            "log_length": len(log),
            "at": self.at,
            "length": len(self.positions),
            "can_undo": self._last_by_a_person() is not None,
            "fault": fault and problem_data(fault),
        }
