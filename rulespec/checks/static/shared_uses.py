"""Finds a count of uses in a turn that several players share without the rules saying so.

`uses_this_turn` counts for the turn, whoever is asked. So if each rival in turn is asked to
`follow`, which is allowed once a turn, only the first of them can. Under
`take turns, among others, once each`, each has a turn and a count of their own.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.checks.reasoning.references import lines_under
from rulespec.checks.reasoning.study import Study, is_own
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Related, Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import heads
from rulespec_compiler.model import statements as s


@check("shared-uses", Severity.WARNING, every_count=True)
def shared_uses(study: Study) -> Iterator[Problem]:
    for loop in study.lines(s.ForEach) if study.survey.counted else ():
        for ask in _in_this_turn(loop):
            if not (isinstance(ask, s.Decide | s.Do) and ask.player and is_own(ask.span)):
                continue
            if loop.binding.variable not in study.mentions(ask.player):
                continue
            inside = study.running(ask)
            if any(map(_starts_turns, inside)):
                continue
            called = {x.routine for x in inside if isinstance(x, s.Call)}
            counts = (x for x in inside if isinstance(x, e.Uses) and x.routine in {None, *called})
            if count := next(counts, None):
                yield Problem(
                    ask.span,
                    "Everyone who is asked here shares one count of uses, as it is all one turn.",
                    "For a count each, ask them with `take turns, among others, once each:`.",
                    related=(Related(count.span, "the count"),),
                )


def _starts_turns(line: object) -> bool:
    is_named = isinstance(line, s.Repeat) and "turn" in heads.block_names(line)
    return is_named or isinstance(line, s.TakeTurns | s.Together)


def _in_this_turn(line: s.Line) -> Iterator[s.Line]:
    for inner in lines_under(line):
        if not _starts_turns(inner):
            yield inner
            yield from _in_this_turn(inner)
