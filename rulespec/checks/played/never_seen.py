"""Finds a `sometimes` that never came true.

It is a note, since a longer search may yet get there: try `--effort 10`. If the game is small
enough to be searched completely, it is proved, and a warning.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rulespec.checks.coverage import coverage
from rulespec.checks.registry import Problem, check
from rulespec.checks.search.results import Searched, effort_spent, is_complete
from rulespec_compiler.diagnostics import Severity


@check("never-seen", Severity.NOTE)
def never_seen(searches: Sequence[Searched]) -> Iterator[Problem]:
    for use in coverage(searches):
        if use.sort != "sometimes" or use.count:
            continue
        if is_complete(searches):
            message = f'"{use.name}" is true in no position that the game can reach.'
            yield Problem(
                use.span, message, "Mend the rule, or this check.", severity=Severity.WARNING
            )
        else:
            message = f'"{use.name}" never came true in {effort_spent(searches)}.'
            yield Problem(
                use.span, message, "See whether it can, or search longer with `--effort`."
            )
