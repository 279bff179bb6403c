"""Plays random games, and finds faults, broken claims and games that do not end.

Rules that read well can still draw from an empty deck or leave a player with no move. A seed gives
the same games every time.
"""

from __future__ import annotations

import collections

import attrs

from rulespec.bots import MOST_DECISIONS, RandomBot, play_out
from rulespec.engine import Engine, PlayFault
from rulespec.engine.history import RecordStep
from rulespec.native import Native, native_of, playouts
from rulespec_compiler.diagnostics import Diagnostic, Severity, Span

USUAL_GAMES = 50
USUAL_DECISIONS = 5_000
"""With no number of games given, play stops at whichever of these two comes first."""
USUAL_NATIVE_GAMES = 200
MOST_ALIKE = 3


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
    if native := native_of(engine):
        return _natively(native, games, seed)
    played, decisions = Played(), 0
    for number in range(USUAL_GAMES if games is None else games):
        if games is None and decisions >= USUAL_DECISIONS:
            break
        played.games += 1
        bots = [RandomBot(seed + number, seat) for seat in range(engine.rules.players)]
        try:
            state = play_out(engine.start(seed + number, checking=True), bots)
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


def _natively(native: Native, games: int | None, seed: int) -> Played:
    """Of the games that meet one fault, the shortest few are played again for their records."""
    played, engine = Played(), native.reference
    faulty: dict[int, list[tuple[int, int]]] = collections.defaultdict(list)
    seeds = range(seed, seed + (USUAL_NATIVE_GAMES if games is None else games))
    for batch in (
        playouts.batches(native, seeds, checking=True, most=MOST_DECISIONS) if seeds else ()
    ):
        is_endless = playouts.UNFINISHED in batch.results
        count = batch.results.index(playouts.UNFINISHED) + 1 if is_endless else len(batch.seeds)
        played.games += count
        played.witnessed |= {claim.span for claim in playouts.witnessed(native, batch)}
        for at, result in enumerate(batch.results[:count]) if any(batch.results) else ():
            if result == playouts.FAULTY:
                alike = faulty[batch.statuses[at]]
                alike[:] = sorted([*alike, (batch.decisions[at], batch.seeds[at])])[:MOST_ALIKE]
        if is_endless:
            played.failures.append(Failure(endless(engine), batch.seeds[count - 1], None))
            break
    for _, own_seed in sorted(game for alike in faulty.values() for game in alike):
        try:
            playouts.random_game(engine, own_seed, checking=True, most=MOST_DECISIONS)
        except PlayFault as fault:
            played.failures.append(Failure(fault.diagnostics[0], own_seed, fault.steps))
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
