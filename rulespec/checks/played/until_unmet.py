"""Finds a loop that only its limit ever stopped, and never its `until`.

In `take turns, until supply is empty, at most 80 times`, the limit can hide that the supply never
runs out. It is a note, since a longer search may yet get there: try `--effort 10`. If the game is
small enough to be searched completely, it is proved, and a warning.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from rulespec.checks.registry import Problem, check
from rulespec.checks.search.results import Searched, is_complete, searched_in
from rulespec_compiler.diagnostics import Severity, Span


@check("until-unmet", Severity.NOTE)
def until_unmet(searches: Sequence[Searched]) -> Iterator[Problem]:
    stops = Counter[tuple[str, Span]]()
    for searched in searches:
        for claim, (mark, *_) in searched.probed.marks.items():
            stops[mark.sort, mark.span] += searched.counts[claim]
    is_proved = is_complete(searches)
    among = searched_in(searches, is_proved)
    for sort, span in +stops:
        if sort == "cap" and not stops["until", span]:
            yield Problem(
                span,
                f"Only its limit ever stopped this loop. `{span.text}` did not in {among}.",
                "Raise the limit, or help the game toward this end.",
                severity=Severity.WARNING if is_proved else None,
            )
