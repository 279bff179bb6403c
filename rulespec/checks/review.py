"""Runs every check on a game: its files in, each finding once out.

A mistake that shows at several player counts is one finding, which knows those counts.
"""

from __future__ import annotations

import contextlib
import functools
import re
from collections.abc import Callable, Iterable, Mapping

import attrs

from rulespec import native
from rulespec.checks import occasions
from rulespec.checks.coverage import Use, coverage
from rulespec.checks.examples import run_example
from rulespec.checks.findings import Basis, Finding, Findings, position
from rulespec.checks.reasoning.data import decided
from rulespec.checks.reasoning.study import Study
from rulespec.checks.registry import checks
from rulespec.checks.search import plain, steered
from rulespec.checks.search.evidence import evidence
from rulespec.checks.search.probes import probe
from rulespec.checks.search.results import Searched, Trail
from rulespec.checks.search.walker import Walker
from rulespec.checks.search.workshop import Workshop
from rulespec.engine import Engine
from rulespec.english import grammar
from rulespec.game import Game, Rulebase
from rulespec_compiler.diagnostics import (
    MOST_PROBLEMS,
    Diagnostic,
    RulesError,
    Severity,
    UsageError,
)
from rulespec_compiler.model.rules import Example, Occasion

WORK = 4_500_000
"""The usual effort, shared among the player counts. See `search.walker` for the unit."""

Progress = Callable[[str, float], None]
"""Is told what is going on, and how much of the whole is done."""

_FORESEEN = {
    "setup-shortage": {"not-enough", "empty-pile"},
    "outgrows-track": {"out-of-range"},
    "no-way-out": {"endless-loop"},
}
"""Faults in play that a static check may already have reported, at the same line."""
_DEAD = ("never-true", "hidden-case", "self-locked", "false-claim", "no-winner")
"""Static findings that something cannot happen."""
_UNSEEN = ("never-seen", "never-used", "nobody-won", "until-unmet")
"""Findings of the search that one of those may explain."""


@attrs.define
class Review:
    """`examples`, `games`, `walks` and `moves` count what was run.

    `proved` says in sentences what is certain to hold. `accepted` findings are not in `findings`.
    """

    title: str
    players: list[int]
    findings: list[Finding] = attrs.Factory(list)
    accepted: list[Finding] = attrs.Factory(list)
    proved: list[str] = attrs.Factory(list)
    coverage: list[Use] = attrs.Factory(list)
    examples: int = 0
    games: int = 0
    walks: int = 0
    moves: int = 0

    def count(self, severity: Severity) -> int:
        return sum(finding.diagnostic.severity is severity for finding in self.findings)

    def tally(self) -> str:
        """Such as "no faults and 2 notes"."""
        counts = [grammar.counted(n, level) for level in Severity if (n := self.count(level))]
        is_sound = not self.count(Severity.ERROR) + self.count(Severity.WARNING)
        return grammar.listed(["no faults"] * is_sound + counts)


def review(
    base: Rulebase,
    players: int | None = None,
    settings: Mapping[str, object] | None = None,
    games: int | None = None,
    seed: int = 1,
    engine: str | None = None,
    *,
    effort: float = 1,
    examples: bool = True,
    static: bool = True,
    progress: Progress = lambda _, __: None,
) -> Review:
    """Plays `games` at random at each count, and then steers. With no `effort`, it does not steer.

    Examples run with their own players and settings, whatever is given here.
    """
    counts = list(base.player_counts) if players is None else [players]
    run = _Run(base, Review(str(base.path), counts), progress)
    for warning in base.assembled.warnings:
        run.findings.add(warning)
    compiled = [game for count in counts if (game := run.compile(count, settings or {}, engine))]
    if compiled:
        run.review.title = compiled[0].title
        if static:
            run.read(compiled)
        playable = [game for game in compiled if run.prepare(game, plays=games != 0)]
        if examples and playable:
            run.examples(playable, compiled[0].rules.examples)
        if games != 0 and playable:
            is_native = engine != "interpreter" and native.is_available()
            run.play(playable, games, seed, int(WORK * effort / len(counts)), is_native)
        # What the search comes upon depends on its seed and its length.
        unchecked = {check.code for check in checks("played")}
        if players or settings or not static or len(compiled) < len(counts):
            unchecked |= {one.code for one in compiled[0].rules.acceptances}
        elif games is None and effort >= 1 and not run.has_errors:
            unchecked &= {"limit-hit", "never-seen", "never-used", "until-unmet"}
        run.findings.accept(compiled[0].rules.acceptances, unchecked)
    ordered = sorted(run.findings.all, key=lambda one: position(one.diagnostic.span))
    run.review.findings = [one for one in ordered if one.reason is None]
    run.review.accepted = [one for one in ordered if one.reason is not None]
    return run.review


class _Run:
    def __init__(self, base: Rulebase, review: Review, progress: Progress) -> None:
        self.base, self.review, self.progress = base, review, progress
        self.findings = Findings()
        self.study = functools.cache(lambda game: Study(game.rules))
        self.searches: dict[Game, Searched] = {}

    @property
    def has_errors(self) -> bool:
        return any(one.diagnostic.severity is Severity.ERROR for one in self.findings.all)

    def add(
        self, found: Diagnostic, players: int | None = None, basis: Basis = "proved"
    ) -> Finding:
        return self.findings.add(self.base.assembled.blame(found), players, basis)

    def _refused(self, problem: RulesError, players: int | None = None) -> None:
        """These name the variants at fault already."""
        for found in problem.diagnostics:
            self.findings.add(found, players)

    def compile(
        self, players: int, settings: Mapping[str, object], engine: str | None
    ) -> Game | None:
        if self.has_errors and len(self.findings.all) > MOST_PROBLEMS:
            return None
        try:
            return self.base.game(players, settings, engine)
        except RulesError as problem:
            self._refused(problem, players)
            return None

    def prepare(self, game: Game, plays: bool) -> bool:
        """Lowering finds mistakes too."""
        try:
            if plays:
                with self.base.blaming():
                    probed = probe(self.study(game))
                self.searches[game] = Searched(self.study(game), probed, Engine(probed.program))
            return bool(plays or game.program)
        except RulesError as problem:
            self._refused(problem, game.players)
            return False

    # ---- Without playing

    def read(self, compiled: list[Game]) -> None:
        self.progress("Reading the rules", 0)
        first = compiled[0]

        @functools.cache
        def at(count: int) -> Study | None:
            with contextlib.suppress(RulesError):
                game = next((one for one in compiled if one.players == count), None)
                return self.study(game or first.replace(count))
            return None

        for check in checks("static"):
            if not check.every_count:
                for game in compiled:
                    for problem in check.run(self.study(game)):
                        self.add(check.diagnostic(problem), game.players)
                continue
            problems = list(check.run(self.study(first)))
            for count in first.player_counts:
                if problems and count != first.players and (study := at(count)):
                    there = {one.span for one in check.run(study)}
                    problems = [one for one in problems if one.span in there]
            for problem in problems:
                self.add(check.diagnostic(problem))
        verdicts = [
            {x.name: holds for x, holds in decided(self.study(game)).items()} for game in compiled
        ]
        for name in verdicts[0]:
            if all(verdict.get(name) for verdict in verdicts):
                self.review.proved.append(f'"{name}" holds, by the data alone.')

    def examples(self, compiled: list[Game], examples: Iterable[Example]) -> None:
        ready = {Occasion(game.players): game for game in compiled if not game.settings}
        failed = set(self.review.players) - {game.players for game in compiled}
        due = {Occasion.of(one): one for one in examples if one.players not in failed}

        def game_for(occasion: Occasion) -> Game:
            if occasion not in ready:
                ready[occasion] = self.base.game(occasion.players, dict(occasion.settings))
            return ready[occasion]

        for group in occasions.grouped(due):
            for occasion, served in occasions.compilations(game_for, group):
                try:
                    self._examples_of(game_for(occasion), served)
                except RulesError as problem:
                    self._refused(problem)
                except UsageError as problem:
                    first = due[served[0]]
                    message = f'The example "{first.name}" cannot be set up. {problem}'
                    fix = "Mend its `given` line."
                    self.add(Diagnostic("example-failed", first.span, message, fix))

    def _examples_of(self, game: Game, served: list[Occasion]) -> None:
        engine = Engine(game.lower(examples=True))
        for script in engine.program.scripts:
            if Occasion.of(script.example) in served:
                self.review.examples += 1
                if failure := run_example(engine, script).failure:
                    self.add(failure, basis="found")

    # ---- By playing

    def play(
        self, games: list[Game], count: int | None, seed: int, work: int, is_native: bool
    ) -> None:
        with contextlib.closing(Workshop(self.searches.values() if is_native else ())) as workshop:
            for index, game in enumerate(games):

                def progress(share: float, index: int = index, players: int = game.players) -> None:
                    doing = f"Playing with {grammar.counted(players, 'player')}"
                    self.progress(doing, (index + min(share, 1)) / len(games))

                progress(0)
                searched, own_seed = self.searches[game], seed * 100 + game.players
                walker = Walker(searched, workshop.next(), own_seed) if is_native else None
                if not (walker and steered.search(walker, count, work, progress)):
                    searched = Searched(searched.study, searched.probed, searched.engine)
                    plain.search(searched, own_seed, count, work, progress)
                    self.searches[game] = searched
                if searched.is_overworked:
                    break
        searches = list(self.searches.values())
        self.review.games = sum(one.games for one in searches)
        self.review.walks = sum(one.walks for one in searches)
        self.review.moves = sum(one.moves for one in searches)
        self.review.coverage = coverage(searches)
        self._faults()
        self._judge(searches)
        for one in searches:
            if one.positions and not one.faults:
                who = grammar.counted(one.players, "player")
                self.review.proved.append(
                    f"With {who}, all {one.positions:,} positions were searched. In none does a "
                    "rule go wrong or an `always` fail."
                )

    def _faults(self) -> None:
        """The shortest trail comes first, and so is the one that is told."""
        met = [
            (game, *one) for game, found in self.searches.items() for one in found.faults.items()
        ]
        known = {
            (code, position(one.diagnostic.span)): one
            for one in self.findings.all
            for code in _FORESEEN.get(one.diagnostic.code, ())
        }
        for game, (code, span), trail in sorted(met, key=lambda one: one[2].moves):
            finding = known.get((code, position(span)))
            if finding and finding.evidence:
                self.add(finding.diagnostic, game.players if finding.players else None, "found")
                continue
            shown = evidence(self.searches[game], trail)
            assert shown.fault, "the two engines disagree"
            finding = finding or self.add(shown.fault, game.players, "found")
            finding.diagnostic = attrs.evolve(finding.diagnostic, severity=Severity.ERROR)
            finding.evidence = finding.evidence or (game, shown)
            known[code, position(span)] = finding

    def _judge(self, searches: list[Searched]) -> None:
        is_blocked = any(one.faults for one in searches)
        proved = [one.diagnostic for one in self.findings.all if one.diagnostic.code in _DEAD]
        games = {searched.players: game for game, searched in self.searches.items()}
        for check in checks("played"):
            problems = sorted(check.run(searches), key=lambda x: x.trail[1].moves if x.trail else 0)
            for problem in problems:
                found = check.diagnostic(problem)
                if check.code in _UNSEEN and any(_explains(one, found) for one in proved):
                    continue
                if problem.trail:
                    self._show(found, games[problem.trail[0].players], problem.trail[1])
                elif check.code not in _UNSEEN:
                    self.add(found, basis="found")
                elif not is_blocked:  # What lies beyond a fault is never seen.
                    is_note = found.severity is Severity.NOTE
                    self.add(found, basis="not seen" if is_note else "proved")

    def _show(self, found: Diagnostic, game: Game, trail: Trail) -> None:
        finding = self.add(found, game.players, "found")
        finding.evidence = finding.evidence or (game, evidence(self.searches[game], trail))


def _explains(proved: Diagnostic, unseen: Diagnostic) -> bool:
    """Whether a static finding already says why something does not happen."""
    names = re.findall("`[^`]*`", unseen.message)
    is_named = proved.code == "self-locked" and any(name in proved.message for name in names)
    return is_named or position(proved.span)[:2] == position(unseen.span)[:2]
