"""Plays random games, and finds faults, broken claims and games that do not end.

Rules that read well can still draw from an empty deck or leave a player with no move. A seed gives
the same games every time.
"""

from __future__ import annotations

import attrs

from rulespec.bots import MOST_DECISIONS, RandomBot, play_out
from rulespec.engine import Engine, PlayFault
from rulespec.engine.history import RecordStep
from rulespec_compiler.diagnostics import Diagnostic, Severity, Span

USUAL_GAMES = 50
USUAL_DECISIONS = 5_000
"""With no number of games given, play stops at whichever of these two comes first."""


@attrs.frozen
class Failure:
    """With the seed, the steps make a record that leads to the fault."""

    diagnostic: Diagnostic
    seed: int
    steps: list[RecordStep] | None


@attrs.define
class Played:
    """`witnessed` has the place of each `sometimes` that came true."""

    games: int = 0
    failures: list[Failure] = attrs.Factory(list)
    witnessed: set[Span] = attrs.Factory(set)


def random_games(engine: Engine, games: int | None, seed: int) -> Played:
    played, decisions = Played(), 0
    for number in range(USUAL_GAMES if games is None else games):
        if games is None and decisions >= USUAL_DECISIONS:
            break
        played.games += 1
        bots = [RandomBot(seed + number, seat) for seat in range(engine.rules.players)]
        # Only the interpreter tests claims, so it plays the first games whatever the engine.
        checking = engine.name == "interpreter" or number < USUAL_GAMES
        try:
            state = play_out(engine.start(seed + number, checking=checking), bots)
            if state.is_over:
                state.winners, state.scores  # noqa: B018  # Working them out can fault too.
        except PlayFault as fault:
            played.failures.append(Failure(fault.diagnostics[0], seed + number, fault.steps))
            decisions += len(fault.steps or ())
            continue
        decisions += state.decisions
        played.witnessed |= {claim.span for claim in state.witnessed}
        if not state.is_over:
            played.failures.append(Failure(endless(engine), seed + number, None))
            break
    return played


def endless(engine: Engine) -> Diagnostic:
    rules = engine.rules
    play = next((one for one in rules.routines.values() if one.role == "play"), rules)
    return Diagnostic(
        "endless-game",
        play.span,
        f"A game between bots was still going after {MOST_DECISIONS:,} moves.",
        "Add an `ending` that play must reach, or limit the loop with `at most 100 times`.",
        severity=Severity.WARNING,
    )
