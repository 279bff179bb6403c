"""A game that is played by numbers: a state in, legal numbers and their odds out.

A number narrows the moves down. The move is made as soon as one is left, and a word that all the
remaining moves share is never asked for, so most moves take one step.
"""

from __future__ import annotations

import copy
import operator
from fractions import Fraction
from typing import SupportsIndex

import attrs

from rulespec.adapters.numbering import Numbering
from rulespec.engine import IllegalMove, Move, State


@attrs.frozen
class _Candidate:
    move: Move
    odds: Fraction | int = 1
    words: tuple[int, ...] = ()


class Position:
    """`begun` is the spelling so far of a move that takes several steps.

    `outcomes` numbers chance, if the state leaves it to the caller.
    """

    def __init__(self, state: State, moves: Numbering, outcomes: Numbering | None = None) -> None:
        self.state = state
        self.steps = 0
        self.begun: tuple[int, ...] = ()
        self._moves, self._outcomes = moves, outcomes or moves
        self._choices: dict[int, list[_Candidate]] | None = None

    def copy(self) -> Position:
        other = copy.copy(self)
        other.state = self.state.copy()
        return other

    def begun_by(self, seat: int | None) -> tuple[int, ...]:
        """Only the player who is making a move knows how it begins."""
        return self.begun if seat is not None and seat == self.state.player else ()

    @property
    def _numbering(self) -> Numbering:
        return self._outcomes if self.state.is_chance else self._moves

    def _open(self) -> dict[int, list[_Candidate]]:
        if self._choices is None:
            numbering, choices = self._numbering, dict[int, list[_Candidate]]()
            outcomes = (_Candidate(move, odds) for move, odds in self.state.outcomes())
            for one in (*outcomes, *map(_Candidate, self.state.moves())):
                choices.setdefault(numbering.head(one.move), []).append(one)
            self._choices = choices
        return self._choices

    def legal(self) -> list[int]:
        return sorted(self._open())

    def odds(self) -> list[tuple[int, float]]:
        weights = {number: sum(one.odds for one in left) for number, left in self._open().items()}
        total = sum(weights.values())
        return [(number, float(weights[number] / total)) for number in sorted(weights)]

    def label(self, number: int) -> str | None:
        """The move in English, or the start of several. None if the number is not legal."""
        left = self._open().get(number)
        if left is None:
            return None
        return str(left[0].move) if len(left) == 1 else f"{self._numbering.name(number)} ..."

    def apply(self, number: SupportsIndex) -> Move | None:
        """Gives the move, once it has been made. A refusal changes nothing."""
        number, numbering = operator.index(number), self._numbering
        left = self._open().get(number)
        if left is None:
            raise IllegalMove(f"Action {number} is not one of the legal actions now.")
        # In a game with no words, moves with one head are the same move.
        if len(left) == 1 or not numbering.words:
            self.state.apply(left[0].move)
            self.steps, self.begun, self._choices = self.steps + 1, (), None
            return left[0].move
        if not self.begun:
            spelt = zip(left, numbering.spellings([one.move for one in left]), strict=True)
            left = [_Candidate(one.move, one.odds, (number, *words)) for one, words in spelt]
        shared = len(self.begun)
        while len({one.words[shared] for one in left}) == 1:
            shared += 1
        self.steps, self.begun, self._choices = self.steps + 1, left[0].words[:shared], {}
        for one in left:
            self._choices.setdefault(one.words[shared], []).append(one)
        return None
