"""Proves that play never gets past a line, because every way through it leaves by an `end`."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable

from rulespec.checks.reasoning import values as v
from rulespec.checks.reasoning.reasoner import Facts, Reasoner
from rulespec.checks.reasoning.study import Store, Study
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import heads, rules, walk
from rulespec_compiler.model import statements as s

Failed = tuple[e.Expr, ...]
"""Conditions that are false by now, since play would have left otherwise."""

_MOST_FAILED = 8


class Exits:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.reasoner = Reasoner(study, any_settings=True)
        self._routines: dict[rules.Routine, s.End | None] = {}
        self._ends = functools.cache(self._ends_in)
        self._changes = functools.cache(self._changes_in)

    def first(self, block: Iterable[s.Line], facts: Facts) -> tuple[s.Line, s.End] | None:
        """The line of a block that play cannot get past, and an `end` that it leaves by."""
        failed: Failed = ()
        for line in block:
            end = self._leaves(line)
            if end and (line.guard is None or self._must_hold(line.guard, failed, facts)):
                return line, end
            if end and line.guard:
                failed = (*failed[-_MOST_FAILED:], line.guard)
            elif failed:
                changed = self._changed_by(line)
                failed = tuple(x for x in failed if changed.isdisjoint(self.study.reads(x)))
        return None

    def _must_hold(self, guard: e.Expr, failed: Failed, facts: Facts) -> bool:
        known: Facts | None = facts
        for test in failed:
            known = None if known is None else self.reasoner.assume(test, False, known)
        # A guard that holds by itself is a matter of the data, which a variant may change.
        is_open = bool(failed or facts) and self.reasoner.assume(guard, False, {}) is not None
        return is_open and (known is None or self.reasoner.assume(guard, False, known) is None)

    def _leaves(self, line: s.Line) -> s.End | None:
        """An `end` of a block around the line, if one is sure to come once its guard holds."""
        if line.waivers or (line.repetition and not isinstance(line, s.Repeat)):
            return None
        end = self._through(line)
        return end if end and self._ends(line).isdisjoint(heads.block_names(line)) else None

    def _through(self, line: s.Line) -> s.End | None:
        match line:
            case s.End():
                return line
            case s.Step():
                return self._block(line.body, {})
            case s.Cases() if line.cases[-1].guard is None:
                return _all(self._case(case) for case in line.cases)
            case s.Do(call=s.Call() as call, player=None):
                return self._routine(call.routine)
            case s.Decide(may=False, if_possible=False, player=None):
                return self._routine(line.call.routine)
            case s.Repeat(repetition=s.Repetition(until=None) as how):
                # The loop runs out only after its last pass.
                limit = how.exactly or how.at_most
                last = limit.value if isinstance(limit, e.Constant) else None
                if isinstance(last, int) and last > 0 and not (how.exactly and how.at_most):
                    return self._block(line.body, self._on_pass(line, last))
        return None

    def _on_pass(self, loop: s.Repeat, number: int) -> Facts:
        counter = loop.counter and loop.counter.what
        is_steady = not any(counter in self._changed_by(line) for line in loop.body)
        return {counter: v.among([number])} if counter and is_steady else {}

    def _case(self, case: s.Case) -> s.End | None:
        end = None if case.waivers else self._block(case.body, {})
        return end if end and case.name not in self._ends(case) else None

    def _block(self, block: s.Block, facts: Facts) -> s.End | None:
        # With nothing to choose, `, if possible` skips the rest of the block.
        sure = itertools.takewhile(lambda x: not (isinstance(x, s.Choose) and x.if_possible), block)
        found = self.first(sure, facts)
        return found[1] if found else None

    def _routine(self, routine: rules.Routine) -> s.End | None:
        if routine not in self._routines:
            self._routines[routine] = None  # For a rule that starts again inside itself.
            if routine.role == "menu":
                offers = walk.find(routine.body, s.Offer)
                end = _all(self._routine(offer.call.routine) for offer in offers)
            else:
                end = self._block(routine.body, {})
            if end and routine.name not in self._ends(routine):
                self._routines[routine] = end
        return self._routines[routine]

    def _ends_in(self, node: s.Line | rules.Routine) -> set[str]:
        """The names in every `end` that can run inside."""
        inside = self.study.running(node.body if isinstance(node, rules.Routine) else node)
        return {line.block for line in inside if isinstance(line, s.End)}

    def _changes_in(self, routine: rules.Routine) -> set[Store]:
        return self.study.changes(self.study.survey.inside[routine])

    def _changed_by(self, line: s.Line) -> set[Store]:
        own, survey = list(walk.walk(line)), self.study.survey
        called = survey.reach(callee for part in own for callee in survey.callees(part))
        return self.study.changes(own).union(*map(self._changes, called))


def _all(ends: Iterable[s.End | None]) -> s.End | None:
    found = list(ends)
    return found[0] if found and all(found) else None
