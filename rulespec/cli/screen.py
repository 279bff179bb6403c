"""The terminal as people at a game see it: lines, scenes and results out, typed lines in."""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TextIO

from rich.cells import cell_len
from rich.console import Console

from rulespec.cli import output
from rulespec.engine import PlayFault, State
from rulespec.english import grammar
from rulespec.game import Game
from rulespec.scene import Scene, Stage, boards, terminal, wording
from rulespec_compiler.report import harmless

if TYPE_CHECKING:
    from rulespec.checks.scoring import Scoring

_SAMPLES = 200


class Screen:
    def __init__(self, game: Game, stream: TextIO) -> None:
        self.game = game
        self.stream = stream
        self._has_colour = output.has_colour(stream)
        self._console = Console(file=stream)
        self._is_live = stream.isatty() and sys.stdin.isatty()

    @functools.cached_property
    def stage(self) -> Stage:
        return Stage(self.game.rules)

    @property
    def width(self) -> int:
        return self._console.width if self.stream.isatty() else 100

    def say(self, *lines: str) -> None:
        for line in lines or [""]:
            if self._has_colour:
                self._console.print(terminal.tinted(line), soft_wrap=True)
            else:
                print(harmless(line), file=self.stream)

    def paragraphs(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.say(*boards.wrapped(harmless(line), self.width, "    "))

    def numbered(self, texts: Sequence[str]) -> None:
        """In as many columns as fit, read downwards."""
        lines = [f"{number:>3}. {harmless(text)}" for number, text in enumerate(texts, 1)]
        size = max(map(cell_len, lines)) + 2
        across = max(self.width // size, 1) if len(lines) > 6 else 1
        down = -(-len(lines) // across)
        for row in range(down):
            self.say("".join(boards.fitted(line, size) for line in lines[row::down]).rstrip())

    def scene(self, state: State, seat: int | None) -> Scene:
        scene = self.stage.scene(state.sight(seat))
        self.say(*terminal.draw(scene, self.width, self._console.options.ascii_only))
        return scene

    def clear(self) -> None:
        """Also clears what has scrolled away, since that holds the last player's secrets."""
        is_capable = self.stream.isatty() and not self._console.is_dumb_terminal
        self.stream.write("\x1b[H\x1b[2J\x1b[3J" if is_capable else "\n" * 50)

    def ask(self, prompt: str) -> str:
        """Raises `EOFError` when there is nobody left to answer."""
        if self._is_live and self.stream is sys.stdout:
            with contextlib.suppress(ImportError):
                import readline

                # The arrow keys would otherwise bring back another player's secret choice.
                readline.set_auto_history(False)
            return input(harmless(prompt)).strip()
        print(harmless(prompt), end="", file=self.stream, flush=True)
        line = sys.stdin.readline()
        if not line:
            raise EOFError
        if not self._is_live:
            self.say(line.strip())
        return line.strip()

    def result(self, state: State) -> None:
        moves = grammar.counted(state.decisions, "move")
        if not state.is_over:
            self.say(f"The game is not over after {moves}. {state.prompt}")
            return
        self.say(f"{wording.who_wins(state.winners)}, after {moves}.")
        if self.game.program.score:
            scores = (f"player {seat}: {score:,}" for seat, score in enumerate(state.scores, 1))
            self.say(f"Scores: {'; '.join(scores)}.")
            self.paragraphs(self._scoring.lines(state, only_sums=True))

    def scores(self, state: State, seat: int | None) -> None:
        """How they add up, as far as anyone may know. Otherwise the seat's own, if it knows it."""
        lines = self._scoring.lines(state)
        if not lines or self._scoring.is_hidden:
            lines = lines or ["What decides the winner depends on hidden cards."]
            if seat is not None and (own := _own_score(state, seat)) is not None:
                lines.append(f"By what you have seen, your score is {own:,}.")
        self.paragraphs(lines)

    @functools.cached_property
    def _scoring(self) -> Scoring:
        from rulespec.checks.scoring import Scoring

        return Scoring(self.game.rules)


def _own_score(state: State, seat: int) -> int | None:
    """It is read from samples, so it gives nothing away, and only if they all agree."""
    with contextlib.suppress(PlayFault):
        samples = (state.sample(seat, seed) for seed in range(_SAMPLES))
        scores = {one.scores[seat] for one in samples} if state.engine.program.score else set()
        return scores.pop() if len(scores) == 1 else None
    return None


def result_data(state: State) -> dict[str, object]:
    scores = None
    try:
        scores = state.scores
    except PlayFault:
        # Before the end, a score may read what is not yet set.
        if state.is_over:
            raise
    return {
        "winners": state.winners,
        "scores": scores,
        "moves": state.decisions,
        "engine": state.engine.name,
        "seed": state.seed,
        "is_over": state.is_over,
        "ending": state.ending,
    }
