"""Finds a phase, an action, a rule or a line that play can never get to.

Players would learn a rule that they never use. Usually a `do` or an `offer` is missing, nothing
announces the event that a trigger waits for, or every way to a line leaves by an `end` first.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.checks.reasoning.exits import Exits
from rulespec.checks.reasoning.study import Study, contents_of, is_own
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Related, Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, walk
from rulespec_compiler.model import statements as s
from rulespec_compiler.model.world import Named

_WAYS_IN = {
    "action": "Offer it in a menu, or write `must {0}` or `may {0}` where players take it",
    "menu": "Write `must {0}` or `may {0}` where players choose from it",
}


@check("unreachable", Severity.WARNING, every_count=True)
def unreachable(study: Study) -> Iterator[Problem]:
    # An action that is only asked about, with `can`, still does its job.
    asked = (x for one in study.rules.declarations for x in walk.find(_rule(one), e.Can))
    used = study.reached | study.survey.reach(can.call.routine for can in asked)
    lost = [one for one in study.rules.routines.values() if one not in used and is_own(one.span)]
    for routine in lost:
        below = study.survey.reach([routine])
        callers = (one for one in lost if one not in below)
        if routine in study.survey.reach(callers):
            continue
        fix = _WAYS_IN.get(routine.role, "Write `do {0}` where it should happen").format(
            routine.name
        )
        if routine.event:
            fix = f"Write `announce {routine.event.name}` where it should happen"
        yield Problem(
            routine.span,
            f"Play can never get to the {routine.role} `{routine.name}`.",
            f"{fix}, or remove it.",
            "nothing in `setup` or `play` leads here",
        )
    exits = Exits(study)
    for routine in study.routines:
        inner = (getattr(line, "body", ()) for line in study.lines(s.Line, [routine]))
        for block in (routine.body, *inner):
            yield from _below_an_end(block, exits)


def _rule(named: Named) -> tuple[object, ...]:
    return () if isinstance(named, rules.Example) else contents_of(named)


def _below_an_end(block: s.Block, exits: Exits) -> Iterator[Problem]:
    lines: list[s.Line] = [line for line in block if not isinstance(line, s.Remark | s.Finally)]
    if found := exits.first(lines[:-1], {}):
        line, end = found
        below = lines[lines.index(line) + 1]
        why = f"`end {end.block}` always comes first"
        fix = "Move it above the `end`, or give the `end` an `, if`."
        if line is not end or end.guard:
            why = f"every way to it leaves by an `end`, such as `end {end.block}`"
            fix = "Move it higher up, or put it under `finally:` to run however the block ends."
        if is_own(below.span):
            yield Problem(
                below.span,
                f"Play can never get to this line, since {why}.",
                fix,
                related=(Related(end.span, "play leaves here"),),
            )
