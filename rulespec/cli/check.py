"""`rulespec check`: compiles a game for every player count, runs its examples and plays it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rulespec.cli import options
from rulespec.cli.options import AsJson, EngineName, GameName, Players, Seed, Settings, Variants

if TYPE_CHECKING:
    from rulespec.checks.review import Finding, Review
    from rulespec_compiler.diagnostics import Diagnostic


def check(
    game: GameName,
    games: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="Random games to play at each player count."),
    ] = None,
    players: Players = None,
    variants: Variants = None,
    settings: Settings = None,
    seed: Seed = 1,
    engine: EngineName = None,
    as_json: AsJson = False,
) -> None:
    """Find faults in a game, and run its examples.

    Compiles the game for every player count and plays random games at each. A game that leads to
    a fault is saved in the current folder, for `rulespec replay`.

    \b
    Examples:
      rulespec check my-game
      rulespec check cat-between-us --players 5 --games 1000
    """
    from rulespec.checks.review import Finding, Review, review
    from rulespec.cli import output
    from rulespec.game import Rulebase
    from rulespec_compiler import report
    from rulespec_compiler.diagnostics import RulesError, Severity

    given = options.settings_of(settings)
    try:
        base = Rulebase(game, variants or ())
        result = review(base, players, given, games, seed or 0, engine or "native")
    except RulesError as problem:
        result = Review(game, [], [Finding(found) for found in problem.diagnostics])
    told = [_told(finding, result) for finding in result.findings]
    if as_json:
        findings = [
            {**report.as_json(found), "players": finding.players, "record": record and str(record)}
            for finding, (found, record) in zip(result.findings, told, strict=True)
        ]
        ran = {"players": result.players, "examples": result.examples, "games": result.games}
        output.emit({"findings": findings, **ran})
    else:
        output.show_findings(found for found, _ in told)
        output.say(_summary(result))
    raise typer.Exit(1 if result.count(Severity.ERROR) else 0)


def _told(finding: Finding, result: Review) -> tuple[Diagnostic, Path | None]:
    """The finding with the counts that have it, and the record that was saved for it."""
    import attrs

    from rulespec.cli.faults import with_record

    found = finding.diagnostic
    if finding.players and finding.players != result.players:
        found = attrs.evolve(found, message=f"{found.message} (With {_counts(finding.players)}.)")
    if finding.trail is None:
        return found, None
    game, failure = finding.trail
    return with_record(found, game, failure.seed, failure.steps)


def _counts(players: list[int]) -> str:
    from rulespec.english import grammar

    is_run = len(players) > 2 and players == list(range(players[0], players[-1] + 1))
    said = f"{players[0]} to {players[-1]}" if is_run else grammar.listed(map(str, players), "or")
    return f"{said} player{'s' * (players != [1])}"


def _summary(result: Review) -> str:
    from rulespec.cli.output import counted
    from rulespec.english import grammar
    from rulespec_compiler.diagnostics import Severity

    counts = [counted(n, severity) for severity in Severity if (n := result.count(severity))]
    if not result.count(Severity.ERROR):
        counts.insert(0, "no faults")
    summary = f"{result.title}: {grammar.listed(counts)}."
    if not (result.examples or result.games):
        return summary
    ran = f"{counted(result.examples, 'example')} and {counted(result.games, 'random game')}"
    return f"{summary} Ran {ran}, for {_counts(result.players)}."
