"""One playtest: its main games, and the side games that measure skill and judge aims."""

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
from rulespec.playtest.document import Report, bots_in_words
from rulespec.playtest.figures import Figures
from rulespec.playtest.intervals import Estimate
from rulespec.playtest.jobs import DETAILED_GAMES, Job, Setup
from rulespec.playtest.running import Runner
from rulespec.playtest.totals import Result
from rulespec_compiler.core.program import Program
from rulespec_compiler.diagnostics import UsageError, error, suggest
from rulespec_compiler.model.rules import Claim

MOST_GAMES = 10**12
SIDE_WORK = 1.2e10
"""For one side question, in steps of play times the words of a position: some ten seconds."""
STEP_WORDS = 300
"""What a step costs whatever the size of the position."""
FEWEST_SIDE_GAMES, MOST_SIDE_GAMES = 8, 1000


@attrs.frozen
class Request:
    """`bots` has a name for each seat, or one for all.

    `extra_games` is for each side question: 0 asks none, and None as many as take a few seconds.
    """

    games: int = 1000
    bots: Sequence[str] = ("random",)
    seed: int = 1
    extra_games: int | None = 0
    detailed: int = DETAILED_GAMES
    most_moves: int = MOST_DECISIONS

    @property
    def plans(self) -> list[Plan]:
        return list(map(plan_of, self.bots.split(",") if isinstance(self.bots, str) else self.bots))

    def job(self, title: str, *setups: Setup) -> Job:
        if not 1 <= self.games <= MOST_GAMES:
            raise UsageError(f"A playtest has 1 to {MOST_GAMES:,} games, not {self.games:,}.")
        return Job(title, setups, self.seed, self.games, self.detailed, self.most_moves)


def setup_of(game: Game, plans: Sequence[Plan], lane: int = 0) -> Setup:
    facts = list(game.base.origin.variant_titles), game.players, game.settings
    origin = records.hash_sources([*(source.text for source in game.sources), repr(facts)])
    is_native = game.engine_name == "native" and native.is_available()
    return Setup(game.program, origin, seated(plans, game.players), is_native, lane)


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
        self._others: dict[str, Figures | None] = {}

    def play(self, keeps_rows: bool = False) -> tuple[Job, Result, Figures]:
        job = attrs.evolve(self.request.job(self.title, self.setup), keeps_rows=keeps_rows)
        result = run(self.runner, job, self.game)
        return job, result, Figures(self.setup, result.totals[0])

    def _aside(self, title: str, setups: Sequence[Setup]) -> list[Figures]:
        wanted, job = self.request.extra_games, self.request.job(title, *setups)
        if wanted == 0 or (wanted is None and not self.setup.is_native):
            return []
        if wanted is None:
            # Counted in steps and not in seconds, so that a seed gives one report on any machine.
            pilot = attrs.evolve(job, setups=job.setups[:1], games=2, detailed=2)
            steps = run(self.runner, pilot, self.game).totals[0].tables["steps"][0] / pilot.games
            affordable = SIDE_WORK / (steps + 1) / (self.game.engine.layout.size + STEP_WORDS)
            wanted = max(FEWEST_SIDE_GAMES, min(int(affordable), MOST_SIDE_GAMES))
        each = -(-wanted // len(setups))
        result = run(self.runner, attrs.evolve(job, games=each, detailed=each), self.game)
        return list(map(Figures, setups, result.totals))

    def _all(self, bot: str) -> Figures | None:
        """Side games with one bot in every seat."""
        if bot not in self._others:
            played = self._aside(f"{self.title}, all {bot}", [setup_of(self.game, [plan_of(bot)])])
            self._others[bot] = played[0] if played else None
        return self._others[bot]

    def _is_played_by(self, bot: str) -> bool:
        return all(plan.kind == bot and not plan.has_wishes for plan in self.setup.plans)

    def verdicts(self, main: Figures) -> Iterator[aims.Verdict]:
        for aim in self.aims:
            if aim.bots is None or self._is_played_by(aim.bots):
                yield aims.judge(aim, main, bots_in_words(self.setup.bots))
            elif other := self._all(aim.bots):
                yield aims.judge(aim, other, aim.bots)
            else:
                note = f"Not played: it needs --bots {aim.bots}, or --extra-games."
                yield aims.Verdict(aim, aims.UNDECIDED, aim.bots, note=note)

    def skill(self) -> Iterator[tuple[str, Estimate]]:
        """How often each bot wins: among random bots from every seat, or else all together."""
        players = self.game.players
        for bot in BUILT_IN:
            if self.game.program.cooperative:
                played = [together] if (together := self._all(bot)) else []
                wins = sum(one.won for one in played)
            else:
                seatings = [
                    [plan_of(bot if other == seat else "random") for other in range(players)]
                    for seat in range(players)
                ]
                setups = [setup_of(self.game, x, 1 + seat) for seat, x in enumerate(seatings)]
                played = self._aside(f"Skill of {bot}", setups)
                wins = sum(one.wins()[seat] for seat, one in enumerate(played))
            if played:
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
    verdicts, ladder = list(trial.verdicts(figures)), dict(trial.skill()) if skill else {}
    report = reporting.report(game, job, result, figures, verdicts, ladder)
    rows = functools.partial(_csv, runner, job, game.players) if keeps_rows else None
    return attrs.evolve(report, rows=rows)
