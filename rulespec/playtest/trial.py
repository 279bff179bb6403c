"""One playtest: its main games, and the extra games that measure skill and judge aims."""

from __future__ import annotations

import csv
import functools
import io
from collections.abc import Iterator, Sequence

import attrs

from rulespec import native
from rulespec.bots import MOST_DECISIONS, Plan, plan_of
from rulespec.bots.plans import BUILT_IN, seated
from rulespec.engine import PlayFault, records
from rulespec.game import Game
from rulespec.playtest import aims, chunks, intervals, reporting
from rulespec.playtest.document import Report
from rulespec.playtest.figures import Figures
from rulespec.playtest.intervals import Estimate
from rulespec.playtest.jobs import DETAILED_GAMES, Job, Setup
from rulespec.playtest.running import Runner
from rulespec.playtest.totals import Result
from rulespec_compiler.core.program import Program
from rulespec_compiler.diagnostics import UsageError, error, suggest
from rulespec_compiler.model.rules import Claim

MOST_GAMES = 10**12
EXTRA_WORK = {"random": 4e9, "greedy": 4e9, "mcts": 1.6e10}
"""For one question, in steps of play times the words of a position. A second does about 2e9."""
STEP_WORDS = 300
"""What a step costs whatever the size of the position."""
PILOT_GAMES, FEWEST_EXTRA_GAMES, MOST_EXTRA_GAMES = 2, 8, 1000


@attrs.frozen
class Request:
    """`bots` has a name for each seat, or one for all.

    `extra_games` is for each question that needs other bots: 0 asks none, and None plays as
    many as take a few seconds. `detailed_games` is how many games of random bots are studied:
    by default a thousand, or all if an aim needs them.
    """

    games: int = 1000
    bots: Sequence[str] = ("random",)
    seed: int = 1
    extra_games: int | None = 0
    detailed_games: int | None = None
    most_moves: int = MOST_DECISIONS

    @property
    def plans(self) -> list[Plan]:
        return list(map(plan_of, self.bots.split(",") if isinstance(self.bots, str) else self.bots))

    def job(self, title: str, *setups: Setup) -> Job:
        if not 1 <= self.games <= MOST_GAMES:
            raise UsageError(f"A playtest has 1 to {MOST_GAMES:,} games, not {self.games:,}.")
        detailed = self.detailed_games
        if detailed is None:
            needs_all = any(aims.averages_random_play(setup.program.rules) for setup in setups)
            detailed = self.games if needs_all else DETAILED_GAMES
        return Job(title, setups, self.seed, self.games, detailed, self.most_moves)


def setup_of(game: Game, plans: Sequence[Plan]) -> Setup:
    facts = list(game.base.origin.variant_titles), game.players, game.settings
    origin = records.hash_sources([*(source.text for source in game.sources), repr(facts)])
    is_native = game.engine_name == "native" and native.is_available()
    return Setup(game.program, origin, seated(plans, game.players), is_native)


def run(runner: Runner, job: Job, *games: Game) -> Result:
    """A `PlayFault` leaves with its game as `.game`."""
    try:
        return runner.run(job)
    except PlayFault as fault:
        program = vars(fault)["setup"].program
        vars(fault)["game"] = next(game for game in games if game.program is program)
        raise


class Trial:
    """A bot may name the actions of any of the `versions`."""

    def __init__(
        self,
        game: Game,
        request: Request,
        runner: Runner,
        title: str = "Games",
        versions: Sequence[Program] = (),
    ) -> None:
        self.game = game
        self.request = request
        self.runner = runner
        self.title = title
        with game.base.blaming():
            self.aims = aims.aims_of(game.rules)
            for aim in self.aims:
                _check_bots(aim)
        self.setup = setup_of(game, request.plans)
        for plan in self.setup.plans:
            plan.check(game.program, *versions)
        self._others: dict[str, Figures] = {}

    def play(self, keeps_rows: bool = False) -> tuple[Job, Result, Figures]:
        job = attrs.evolve(self.request.job(self.title, self.setup), keeps_rows=keeps_rows)
        result = run(self.runner, job, self.game)
        figures = Figures(self.setup, result.totals[0])
        if len(set(self.setup.bots)) == 1:
            self._others[self.setup.bots[0]] = figures
        return job, result, figures

    @property
    def _has_extra_games(self) -> bool:
        wanted = self.request.extra_games
        return self.setup.is_native if wanted is None else wanted > 0

    def _affordable(self, job: Job, bot: str) -> int:
        """Counted in steps and not in seconds, so that a seed gives one report on any machine."""
        pilot = attrs.evolve(job, setups=job.setups[:1], games=PILOT_GAMES, detailed=PILOT_GAMES)
        pilot = attrs.evolve(pilot, title=f"{job.title}, to see what a game costs")
        steps = run(self.runner, pilot, self.game).totals[0].tables["steps"][0] / PILOT_GAMES
        games = EXTRA_WORK[bot] / (steps + 1) / (self.game.engine.layout.size + STEP_WORDS)
        return max(FEWEST_EXTRA_GAMES, min(int(games), MOST_EXTRA_GAMES))

    def _extra(self, title: str, bot: str, setups: Sequence[Setup], studies: bool) -> list[Figures]:
        job = self.request.job(title, *setups)
        each = -(-(self.request.extra_games or self._affordable(job, bot)) // len(setups))
        job = attrs.evolve(job, games=each, detailed=each * studies)
        return list(map(Figures, setups, run(self.runner, job, self.game).totals))

    def _all(self, bot: str) -> Figures:
        """Games with one bot in every seat."""
        if bot not in self._others:
            setups = [setup_of(self.game, [plan_of(bot)])]
            (self._others[bot],) = self._extra(f"{self.title}, all {bot}", bot, setups, True)
        return self._others[bot]

    def _is_played_by(self, bot: str) -> bool:
        return all(plan.kind == bot and not plan.has_wishes for plan in self.setup.plans)

    def verdicts(self, main: Figures) -> Iterator[aims.Verdict]:
        for aim in self.aims:
            if aim.bots is None or self._is_played_by(aim.bots):
                yield aims.judge(aim, main)
            elif self._has_extra_games:
                yield aims.judge(aim, self._all(aim.bots))
            else:
                note = f"Not played: it needs --bots {aim.bots}, or --extra-games."
                yield aims.Verdict(aim, aims.UNDECIDED, [aim.bots] * self.game.players, note=note)

    def skill(self) -> Iterator[tuple[str, Estimate]]:
        """How often each bot wins: among random bots from every seat, or else all together."""
        seats = range(self.game.players)
        for bot in BUILT_IN if self._has_extra_games else ():
            if self.game.program.cooperative:
                yield bot, self._all(bot).rate(self._all(bot).won)
                continue
            seatings = [[plan_of(bot if x == seat else "random") for x in seats] for seat in seats]
            setups = [setup_of(self.game, plans) for plans in seatings]
            played = self._extra(f"Skill of {bot}", bot, setups, False)
            wins = sum(one.wins()[seat] for seat, one in enumerate(played))
            yield bot, intervals.rate(wins, sum(one.finished for one in played))


def _check_bots(aim: Claim) -> None:
    if aim.bots is not None and aim.bots not in BUILT_IN:
        fix = suggest(aim.bots, BUILT_IN, f"The bots are: {', '.join(BUILT_IN)}.")
        raise error("bad-aim", aim.span, f"There is no bot `{aim.bots}`.", fix)


def _csv(runner: Runner, job: Job, players: int) -> Iterator[bytes]:
    header = io.StringIO()
    csv.writer(header).writerow([*chunks.CSV_COLUMNS, *(f"score_{x + 1}" for x in range(players))])
    yield header.getvalue().encode()
    yield from runner.rows(job)


def playtest(
    game: Game,
    request: Request | None = None,
    runner: Runner | None = None,
    skill: bool = True,
    keeps_rows: bool = False,
) -> Report:
    """It runs natively if the game was loaded with `engine="native"`. Raises `PlayFault`."""
    runner = runner or Runner()
    trial = Trial(game, request or Request(), runner)
    job, result, figures = trial.play(keeps_rows)
    # Skill comes first, so that the cheaper bots' games pay for faster code before search needs it.
    ladder = dict(trial.skill()) if skill else {}
    verdicts = list(trial.verdicts(figures))
    report = reporting.report(game, job, result, figures, verdicts, ladder)
    rows = functools.partial(_csv, runner, job, game.players) if keeps_rows else None
    return attrs.evolve(report, rows=rows)
