"""Finds a tie for the win that the rules say nothing about.

A game ended with several winners, and `winner` has no line that breaks a tie. If a shared win is
what you want, say so under `winner`: `ruling "There is no tie-break."`
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from rulespec.checks.registry import Problem, check
from rulespec.checks.search.results import Searched
from rulespec_compiler.diagnostics import Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import notes, rules

_SPEAKS_OF_TIES = re.compile(r"\b(tie[ds]?|shar\w+|draws?|drawn|jointly|together)\b", re.IGNORECASE)


@check("open-tie", Severity.WARNING)
def open_tie(searches: Sequence[Searched]) -> Iterator[Problem]:
    for searched in searches:
        winner = searched.study.rules.winner
        assert winner
        if searched.engine.program.cooperative or _is_settled(winner):
            continue
        # Partners always win together, so a tie is more winners than there are at best.
        fewest = min((count for _, count in searched.endings if count), default=0)
        most = min(fewest, searched.players - 1)
        ties = [(trail, count) for (_, count), trail in searched.endings.items() if count > most]
        if ties:
            trail, count = min(ties, key=lambda pair: pair[0].moves)
            yield Problem(
                winner.span,
                f"{count} players can tie for the win, and nothing says who wins then.",
                'Add a `then` line that breaks the tie, or `ruling "There is no tie-break."`',
                trail=(searched, trail),
            )


def _is_settled(ranking: rules.Ranking) -> bool:
    lines = ranking.criteria
    written = (*ranking.notes, *(note for line in lines for note in line.notes))
    texts = (x.text if isinstance(x, notes.Ruling) else str(x.parts) for x in written)
    inner = (line.value.ranking for line in lines if isinstance(line.value, e.Best))
    return (
        sum(line.how != "require" for line in lines) > 1
        or any(map(_SPEAKS_OF_TIES.search, texts))
        or any(map(_is_settled, inner))
    )
