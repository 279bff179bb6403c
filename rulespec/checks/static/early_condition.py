"""Finds a trigger whose condition reads a track that an earlier trigger of the same event changes.

The conditions of all an event's triggers are tested when it is announced, before any of them runs.
So `rule die, on wounded, if victim.life is 0` misses the life that `rule bleed, on wounded` is
about to take. Put the condition on a line inside the rule, where it is tested when the rule runs.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.checks.reasoning.study import Study, is_own
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Related, Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import statements as s


@check("early-condition", Severity.WARNING, every_count=True)
def early_condition(study: Study) -> Iterator[Problem]:
    for event in dict.fromkeys(line.event for line in study.lines(s.Announce)):
        changes: dict[object, s.Change] = {}
        for rule in event.triggers:
            read = study.reads(rule.guard) if rule.guard and is_own(rule.span) else ()
            if rule.guard and (track := next((one for one in changes if one in read), None)):
                line = changes[track]
                yield Problem(
                    rule.guard.span,
                    f"This is tested when `{event.name}` is announced, so it reads "
                    f"`{line.target.span.text}` as it is before the rules above change it.",
                    "To test it afterwards, put the rule's lines under a `step` with this `if`.",
                    related=(Related(line.span, "this has not happened yet"),),
                )
            # Triggers with conditions are often meant to rule each other out.
            for line in () if rule.guard else study.lines(s.Change, [rule]):
                if isinstance(line.target, e.Read):
                    changes.setdefault(line.target.what, line)
