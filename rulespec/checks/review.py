"""Runs every check on a game: its files in, each finding once out.

A mistake that shows at several player counts is one finding, which knows those counts.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping

import attrs

from rulespec.checks.examples import run_example
from rulespec.checks.random_games import Failure, random_games
from rulespec.engine import Engine
from rulespec.game import Game, Rulebase
from rulespec_compiler.diagnostics import Diagnostic, RulesError, Severity, Span, UsageError
from rulespec_compiler.model.rules import Example


@attrs.define
class Finding:
    """`players` are the counts that have it, if it came from one. `trail` leads to it in play."""

    diagnostic: Diagnostic
    players: list[int] = attrs.Factory(list)
    trail: tuple[Game, Failure] | None = None


@attrs.define
class Review:
    """`examples` and `games` count what was run."""

    title: str
    players: list[int]
    findings: list[Finding] = attrs.Factory(list)
    examples: int = 0
    games: int = 0

    def count(self, severity: Severity) -> int:
        return sum(finding.diagnostic.severity is severity for finding in self.findings)


def review(
    base: Rulebase,
    players: int | None = None,
    settings: Mapping[str, object] | None = None,
    games: int | None = None,
    seed: int = 1,
    engine: str | None = None,
) -> Review:
    """Plays `games` at each count. Examples run with their own settings, whatever is given here."""
    counts = list(base.player_counts) if players is None else [players]
    run = _Run(base, Review(str(base.path), counts))
    for warning in base.assembled.warnings:
        run.add(warning)
    compiled = [game for count in counts if (game := run.compile(count, settings or {}, engine))]
    if compiled:
        run.review.title = compiled[0].title
        run.examples(compiled, [one for one in compiled[0].rules.examples if _is_due(one, players)])
        for game in compiled:
            run.play(game, games, seed)
        run.unwitnessed(compiled[0])
    run.review.findings.sort(key=lambda one: _position(one.diagnostic.span))
    return run.review


def _is_due(example: Example, players: int | None) -> bool:
    return players in (None, example.players)


def _position(span: Span) -> tuple[str, int, int]:
    return span.source.path, span.line, span.column


class _Run:
    def __init__(self, base: Rulebase, review: Review) -> None:
        self.base = base
        self.review = review
        self.witnessed: set[Span] = set()
        self._known: dict[tuple[object, ...], list[Finding]] = defaultdict(list)

    def add(self, found: Diagnostic, players: int | None = None, in_play: bool = False) -> Finding:
        """The numbers in a message differ between counts and games, so its place identifies it."""
        alike = self._known[found.code, _position(found.span)]
        same = [one for one in alike if in_play or one.diagnostic.message == found.message]
        same = same or [one for one in alike if players and players not in one.players]
        if not same:
            same = [Finding(found)]
            alike += same
            self.review.findings += same
        if players and players not in same[0].players:
            same[0].players.append(players)
        return same[0]

    def compile(
        self, players: int, settings: Mapping[str, object], engine: str | None
    ) -> Game | None:
        try:
            game = self.base.game(players, settings, engine)
            game.engine  # noqa: B018  # Lowering and layout find mistakes too.
        except RulesError as problem:
            for found in problem.diagnostics:
                self.add(found, players)
            return None
        return game

    def examples(self, compiled: list[Game], examples: Iterable[Example]) -> None:
        ready = {game.players: game for game in compiled if not game.settings}
        failed = set(self.review.players) - {game.players for game in compiled}
        groups = {(one.players, *sorted(one.settings.items())): one for one in examples}
        for first in groups.values():
            if first.players in failed:
                continue
            try:
                game = None if first.settings else ready.get(first.players)
                self._examples_of(game or self.base.game(first.players, first.settings), first)
            except RulesError as problem:
                for found in problem.diagnostics:
                    self.add(found)
            except UsageError as problem:
                message = f'The example "{first.name}" cannot be set up. {problem}'
                found = Diagnostic("example-failed", first.span, message, "Mend its `given` line.")
                self.add(self.base.assembled.blame(found))

    def _examples_of(self, game: Game, like: Example) -> None:
        engine = Engine(game.lower(examples=True))
        for script in engine.program.scripts:
            if script.example.settings == like.settings:
                self.review.examples += 1
                if failure := run_example(engine, script).failure:
                    self.add(self.base.assembled.blame(failure))

    def play(self, game: Game, games: int | None, seed: int) -> None:
        played = random_games(game.engine, games, seed)
        self.review.games += played.games
        self.witnessed |= played.witnessed
        for failure in played.failures:
            found = self.base.assembled.blame(failure.diagnostic)
            finding = self.add(found, game.players, in_play=True)
            known = finding.trail and finding.trail[1].steps
            if failure.steps is not None and (known is None or len(failure.steps) < len(known)):
                finding.diagnostic, finding.trail = found, (game, failure)

    def unwitnessed(self, game: Game) -> None:
        if not self.review.games or self.review.count(Severity.ERROR):
            return
        for claim in game.rules.claims:
            if claim.strength == "sometimes" and claim.span not in self.witnessed:
                message = f'"{claim.name}" came true in none of {self.review.games} random games.'
                fix = "Try more with `--games`. Random play seldom reaches what takes a plan."
                self.add(Diagnostic("never-seen", claim.span, message, fix, severity=Severity.NOTE))
