"""Finds a line with `up to N times` or `at most N times` that always runs all N times.

Those words are a limit, and give nobody a choice. Where the player may stop, write
`may work, up to 2 times`. Where they may not, write `exactly 2 times`.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.checks.reasoning.study import Study, is_own
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Severity
from rulespec_compiler.model import statements as s


@check("no-stopping", Severity.WARNING, every_count=True)
def no_stopping(study: Study) -> Iterator[Problem]:
    for line in study.lines(s.Line):
        limits = line.repetition
        if not (limits and limits.at_most and not limits.until and is_own(line.span)):
            continue
        if isinstance(line, s.Decide) and not (line.may or line.if_possible):
            fix = "If the player may stop, write `may`."
        elif isinstance(line, s.Deal | s.Move) and not _stops_short(line):
            fix = "If a player may stop, make it an action and write `may` with this limit."
        else:
            continue
        if not any(isinstance(one, s.End | s.Eliminate) for one in study.running(line)):
            message = "Nobody can stop this early, so it always runs up to its limit."
            yield Problem(line.span, message, f"{fix} If not, write `exactly` for the limit.")


def _stops_short(line: s.Deal | s.Move) -> bool:
    return line.up_to if isinstance(line, s.Deal) else line.as_far_as_possible
