"""The long work that a job can do: a recipe in, a result that can cross to the server out."""

from __future__ import annotations

from typing import Any

import attrs

from rulespec.book import print_game
from rulespec.engine.records import Record
from rulespec.english import grammar
from rulespec.workbench import livebook
from rulespec.workbench.jobs import Progress
from rulespec.workbench.project import problem_data
from rulespec.workbench.recipe import Recipe
from rulespec_compiler.diagnostics import Severity

_BASES = {"proved": "Certain", "found": "Found in play", "not seen": "Not seen in play"}


@attrs.frozen
class Checked:
    """`records` has, for each finding, the game that shows it, if there is one."""

    recipe: Recipe
    summary: str
    findings: list[dict[str, Any]]
    records: list[Record | None]
    proved: list[str]


def book(_: Progress, recipe: Recipe) -> str:
    return livebook.render(recipe.game(), played=True)


def pdf(_: Progress, recipe: Recipe, part: str, paper: str) -> bytes:
    return print_game(recipe.game(), part, "pdf", paper).data


def check(progress: Progress, recipe: Recipe) -> Checked:
    """At every number of players."""
    from rulespec.checks.review import review

    result = review(
        recipe.base(),
        settings=recipe.settings,
        progress=lambda doing, share: progress(doing, share, 1),
    )
    findings, records = [], list[Record | None]()
    for one in sorted(result.findings, key=lambda x: list(Severity).index(x.diagnostic.severity)):
        about = _BASES[one.basis]
        if one.players and one.players != result.players:
            about += f", with {grammar.listed(map(str, one.players), 'or')} players"
        data = problem_data(one.diagnostic)
        findings.append({**data, "about": about, "has_record": bool(one.evidence)})
        if one.evidence:
            game, shown = one.evidence
            records.append(Record("", (), game.settings, game.players, 0, "", shown.steps))
        else:
            records.append(None)
    examples, games = (
        grammar.counted(result.examples, "example"),
        grammar.counted(result.games, "game"),
    )
    summary = f"{grammar.capital(result.tally())}, after {examples} and {games}."
    return Checked(recipe, summary, findings, records, result.proved)


def playtest(
    progress: Progress, recipe: Recipe, games: int, bot: str, seed: int, skill: bool
) -> str:
    from rulespec import playtest as playtests
    from rulespec.playtest import page

    def tell(title: str, done: int, of: int) -> None:
        progress(f"{title}: {done:,} of {of:,}", done, of)

    with playtests.Runner(None, progress=tell) as runner:
        request = playtests.Request(games, [bot], seed, None if skill else 0)
        return page.render(playtests.playtest(recipe.game("native"), request, runner, skill))
