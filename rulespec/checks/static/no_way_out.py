"""Finds a loop that nothing can end.

A loop ends by its `until` or its limit, by an `end` inside it, by a player who declines or is
eliminated, or with the game. This one has none of them, or nothing that happens in it changes what
its `until` and the endings look at.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.checks.reasoning.conditions import reading
from rulespec.checks.reasoning.study import CHANCE, SEATS, Study, is_loop
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import heads, walk
from rulespec_compiler.model import statements as s


@check("no-way-out", Severity.ERROR)
def no_way_out(study: Study) -> Iterator[Problem]:
    for line in study.lines(s.Line):
        if is_loop(line) and not _can_end(line, study):
            until = line.repetition and line.repetition.until
            why = "It has no `until` and no limit, and nothing in it ends it or the game."
            if until:
                why = f"Nothing in it can make `{until.span.text}` come true, or end the game."
            yield Problem(
                line.span,
                f"Once this loop is under way, it never ends. {why}",
                "Give it an `until` that its own lines bring about, or `, at most N times`.",
            )


def _can_end(line: s.Line, study: Study) -> bool:
    reasoner, how = reading(study).reasoner, line.repetition or s.Repetition()
    limit = how.exactly or how.at_most
    if limit and reasoner.value(limit, {}).has_some:
        return True
    if isinstance(line, s.Decide) and (line.may or line.if_possible):
        return True
    inside = study.running(line)
    changes = study.changes(inside) | {CHANCE}
    if isinstance(line, s.TakeTurns) and (line.once_each or study.sources(line.among) & changes):
        return True
    if SEATS in changes or _leaves(line, study):
        return True
    blocks = {
        name for part in inside if isinstance(part, s.Line) for name in heads.block_names(part)
    }
    blocks.update(callee.name for part in inside for callee in study.survey.callees(part))
    timed = (x.condition for x in study.rules.endings if x.moment and x.moment.block in blocks)
    if any(reasoner.assume(test, True, {}) is not None for test in timed):
        return True
    tests = [how.until, *(ending.condition for ending in study.rules.endings)]
    return any(
        study.sources(test) & changes and reasoner.assume(test, True, {}) is not None
        for test in filter(None, tests)
    ) or _may_be_over(how.until, study)


def _may_be_over(until: e.Expr | None, study: Study) -> bool:
    """Whether the `until` is a switch, or looks at a name that may have made it true already."""
    return until is not None and not study.reads(until) and any(walk.find(until, e.Local))


def _leaves(line: s.Line, study: Study) -> bool:
    """Whether an `end` in the loop can name the loop itself, or a block around it."""
    own = list(walk.walk(line))
    called = study.survey.reach(callee for part in own for callee in study.survey.callees(part))
    inner = {one.name for one in called if not study.survey.re_enters(one)}
    inner.update(x for part in own if isinstance(part, s.Line) for x in heads.block_names(part))
    inner.discard(line.name or "")
    loose = {*study.survey.escapes(called), *(x.block for x in own if isinstance(x, s.End))}
    return bool(loose - inner)
