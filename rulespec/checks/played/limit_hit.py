"""Tells how often random players hit a limit that only a program needs.

A setting that is marked `in a program`, such as a cap on rounds, should seldom decide a game.
Random players dawdle and hit it far more often than people would, so this is a note.
`rulespec playtest` shows how better players fare.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from rulespec.checks.registry import Problem, check
from rulespec.checks.search.results import Searched
from rulespec.english import grammar
from rulespec_compiler.diagnostics import Severity, Span


@check("limit-hit", Severity.NOTE)
def limit_hit(searches: Sequence[Searched]) -> Iterator[Problem]:
    hits = Counter[tuple[str, Span]]()
    for searched in searches:
        for claim, (mark, *_) in searched.probed.marks.items():
            hits[mark.name, mark.span] += searched.hits[claim] * (mark.sort == "limit")
    games = sum(searched.games for searched in searches)
    for (name, span), count in (+hits).items():
        yield Problem(
            span,
            f"Random players hit `{name}`, a limit that only a program needs, in {count:,} of "
            f"{grammar.counted(games, 'game')} ({count / games:.0%}).",
            "If better players hit it too, raise it, or help the game toward its end.",
        )
