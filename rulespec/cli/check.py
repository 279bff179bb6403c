"""`rulespec check`: reads a game for every player count, runs its examples and searches play."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rulespec.cli import options
from rulespec.cli.options import AsJson, EngineName, GameName, Players, Seed, Settings, Variants

if TYPE_CHECKING:
    from rulespec.checks.findings import Finding
    from rulespec.checks.review import Progress, Review
    from rulespec_compiler.diagnostics import Diagnostic

HEADINGS = {
    "proved": "Known from the rules",
    "found": "Found in play",
    "not seen": "Not seen in play, which proves nothing",
}
QUIET_SECONDS = 15
"""Where there is no terminal for a bar, a line of progress comes this often."""


def check(
    game: GameName,
    games: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="Random games to play at each count. 0 plays none."),
    ] = None,
    effort: Annotated[
        float,
        typer.Option(metavar="X", min=0, max=1e6, help="Search X times as long. 0 does not steer."),
    ] = 1,
    coverage: Annotated[
        bool, typer.Option("--coverage", help="Show how often each rule was used.")
    ] = False,
    no_examples: Annotated[bool, typer.Option("--no-examples", help="Skip the examples.")] = False,
    players: Players = None,
    variants: Variants = None,
    settings: Settings = None,
    seed: Seed = 1,
    engine: EngineName = None,
    as_json: AsJson = False,
) -> None:
    """Find faults in a game, and run its examples.

    For every player count, it reads the rules, plays random games, and then steers play toward what
    has not happened yet. A game that shows a fault is saved in the current folder, for
    `rulespec replay`. `rulespec explain CODE` says more about a finding.

    \b
    Examples:
      rulespec check my-game
      rulespec check cathood --coverage
      rulespec check cat-between-us --players 5 --effort 10
    """
    from rulespec.checks.findings import Finding
    from rulespec.checks.review import Review, review
    from rulespec.cli import output
    from rulespec.game import Rulebase
    from rulespec_compiler.diagnostics import RulesError, Severity, UsageError

    if not effort >= 0:
        raise UsageError("The effort is a number, such as 10.")
    given = options.settings_of(settings)
    try:
        base = Rulebase(game, variants or ())
        with _progress() as progress:
            how = players, given, games, seed or 0, engine
            result = review(base, *how, effort=effort, examples=not no_examples, progress=progress)
    except RulesError as problem:
        result = Review(game, [], [Finding(found) for found in problem.diagnostics])
    if as_json:
        output.emit(_data(result, coverage))
    else:
        _show(result, coverage)
    raise typer.Exit(1 if result.count(Severity.ERROR) else 0)


@contextlib.contextmanager
def _progress() -> Iterator[Progress]:
    import sys
    import time

    from rulespec.cli import output

    if not sys.stderr.isatty():
        last = time.monotonic()

        def tell(doing: str, share: float) -> None:
            nonlocal last
            if time.monotonic() > last + QUIET_SECONDS:
                last = time.monotonic()
                output.say(f"{doing}: {share:.0%} done.", sys.stderr)

        yield tell
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Compiling", total=1)
        yield lambda doing, share: bar.update(task, description=doing, completed=share)


def _data(result: Review, coverage: bool) -> dict[str, object]:
    from rulespec_compiler import report

    def entry(finding: Finding) -> dict[str, object]:
        found, record = _told(finding, result, tells_story=False)
        return {
            **report.as_json(found),
            "player_counts": finding.players,
            "basis": finding.basis,
            "story": finding.evidence and finding.evidence[1].story,
            "record": record and str(record),
        }

    uses = [
        {
            "sort": x.sort,
            "name": x.name,
            "file": x.span.source.path,
            "line": x.span.line,
            "count": x.count,
        }
        for x in result.coverage
    ]
    return {
        "findings": [entry(finding) for finding in result.findings],
        "accepted": [{**report.as_json(x.diagnostic), "reason": x.reason} for x in result.accepted],
        "proved": result.proved,
        "player_counts": result.players,
        "examples": result.examples,
        "games": result.games,
        "tries": result.walks,
        "moves": result.moves,
        **({"coverage": uses} if coverage else {}),
    }


def _show(result: Review, coverage: bool) -> None:
    from rulespec.cli import output

    for basis, heading in HEADINGS.items():
        findings = [one for one in result.findings if one.basis == basis]
        if findings and result.games:
            output.say(f"== {heading}\n")
        output.show_findings(_told(finding, result)[0] for finding in findings)
    accepted = [f"[{x.diagnostic.code}] {x.diagnostic.span}: {x.reason}" for x in result.accepted]
    lists = {"Proved to hold": result.proved, "Accepted": accepted}
    for heading, lines in {**lists, "Coverage": _coverage(result) if coverage else []}.items():
        if lines:
            output.say("\n".join([f"== {heading}", "", *lines, ""]))
    output.say(_summary(result))


def _coverage(result: Review) -> list[str]:
    if not result.games:
        return ["No game was played."]
    rules = [one for one in result.coverage if one.sort != "card"]
    lines = [f"{'times':>11}  rule"]
    for use in sorted(rules, key=lambda one: (one.span.source.path, one.span.line)):
        name = f"{use.within}.{use.name}" if use.within else use.name
        where = f"{Path(use.span.source.path).name}:{use.span.line}"
        lines.append(
            f"{f'{use.count:,}' if use.count else 'never':>11}  {use.sort} {name} ({where})"
        )
    lines += ["", f"{sum(bool(use.count) for use in rules)} of {len(rules)} rules were used."]
    if cards := [one for one in result.coverage if one.sort == "card"]:
        lines.append(f"{sum(bool(x.count) for x in cards)} of {len(cards)} cards came into play.")
    return lines


def _told(
    finding: Finding, result: Review, tells_story: bool = True
) -> tuple[Diagnostic, Path | None]:
    """The finding with the counts that have it, and the record that was saved for it."""
    import attrs

    from rulespec.cli.faults import with_record

    found = finding.diagnostic
    if finding.players and finding.players != result.players:
        found = attrs.evolve(found, message=f"{found.message} (With {_counts(finding.players)}.)")
    if finding.evidence is None:
        return found, None
    game, shown = finding.evidence
    if tells_story:
        found = attrs.evolve(found, message=f"{found.message}\n{shown.story}")
    return with_record(found, game, 0, shown.steps)


def _counts(players: list[int]) -> str:
    from rulespec.english import grammar

    is_run = len(players) > 2 and players == list(range(players[0], players[-1] + 1))
    said = f"{players[0]} to {players[-1]}" if is_run else grammar.listed(map(str, players), "or")
    return f"{said} player{'s' * (players != [1])}"


def _summary(result: Review) -> str:
    from rulespec.english.grammar import counted, listed

    summary = f"{result.title}: {result.tally()}."
    if result.examples or result.games:
        ran = [counted(result.examples, "example"), counted(result.games, "random game")]
        ran += [counted(result.walks, "steered try")] * bool(result.walks)
        summary += f" Ran {listed(ran)}, for {_counts(result.players)}."
    return summary
