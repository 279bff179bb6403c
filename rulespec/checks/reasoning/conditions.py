"""Follows each rule from its top, and gives every line and condition the facts that hold there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal

import attrs

from rulespec.checks.reasoning.reasoner import Facts, Reasoner, compares_itself
from rulespec.checks.reasoning.study import Study, contents_of, is_loop, is_own
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import heads, rules, types, walk
from rulespec_compiler.model import statements as s
from rulespec_compiler.model.world import Named

Role = Literal["requirement", "guard", "case", "choice", "until", "ending"]


@attrs.frozen
class Condition:
    """For a case, `facts` hold once the `earlier` cases have failed, and are None if none can."""

    role: Role
    test: e.Expr | None
    facts: Facts | None
    owner: s.Line | Named
    earlier: Sequence[s.Line] = ()
    before: Facts = attrs.Factory(dict)


@attrs.define
class Reading:
    reasoner: Reasoner
    conditions: list[Condition] = attrs.Factory(list)
    lines: list[tuple[s.Line, Facts]] = attrs.Factory(list)

    def _note(self, role: Role, test: e.Expr | None, facts: Facts, owner: s.Line | Named) -> Facts:
        """Gives the facts once it holds. If it cannot, what follows is not blamed for that too."""
        if test is None:
            return facts
        if is_own(test.span):
            self.conditions.append(Condition(role, test, facts, owner))
        return self.reasoner.assume(test, True, facts) or facts

    def declaration(self, named: Named) -> None:
        match named:
            case rules.Routine():
                # Other triggers may run between the test of this one's guard and its lines.
                self._block(named.body, _lasting(self._note("guard", named.guard, {}, named)))
            case rules.Define() if named.parts and named.parts[0].role == "case":
                self.lines += self._cases(named.parts, {})
            case rules.Define() | rules.Ranking():
                for line in walk.find(contents_of(named), s.Line):
                    facts = self._note("guard", line.guard, {}, line)
                    self.lines.append((line, facts))
                    if isinstance(line, rules.Criterion) and line.how == "require":
                        self._note("requirement", line.value, facts, line)
            case rules.Ending():
                self._note("ending", named.condition, {}, named)

    def _cases(self, cases: Sequence[s.Line], before: Facts) -> Iterator[tuple[s.Line, Facts]]:
        facts: Facts | None = before
        for index, case in enumerate(cases):
            if is_own(case.span):
                found = Condition("case", case.guard, facts, case, cases[:index], before)
                self.conditions.append(found)
            inside = None if facts is None else self.reasoner.assume(case.guard, True, facts)
            yield case, inside or before
            if facts is not None and not case.waivers:
                facts = self.reasoner.assume(case.guard, False, facts)

    def _block(self, block: s.Block, facts: Facts) -> None:
        in_head = False
        for line in block:
            is_test = isinstance(line, s.Choose) or heads.is_condition(line)
            is_apart = isinstance(line, s.Choose) and bool(line.player or line.if_possible)
            goes_on = (is_test and not is_apart) or isinstance(line, s.Remark | s.Offer | s.Let)
            # Between a head and what follows it, costs are paid and the move is counted.
            is_after = in_head and not goes_on
            in_head = in_head or is_test
            facts = _lasting(facts) if is_after or isinstance(line, s.Finally) else facts
            facts = self._line(line, facts)

    def _line(self, line: s.Statement, before: Facts) -> Facts:
        """Gives the facts for the next line."""
        reasoner, facts = self.reasoner, self._note("guard", line.guard, before, line)
        is_sure = not (line.guard or line.waivers or getattr(line, "if_possible", False))
        if is_loop(line) or isinstance(line, s.ForEach | s.Together):
            facts = _lasting(facts)
            self._note("until", (line.repetition or s.Repetition()).until, facts, line)
        self.lines.append((line, facts))
        match line:
            case s.Require():
                after = self._note("requirement", line.condition, facts, line)
                return after if is_sure else before
            case s.Choose():
                after = self._note(
                    "choice", line.binding.where, reasoner.bind(line.binding, facts), line
                )
                return after if is_sure and line.how_many == "one" else before
            case s.Let() if isinstance(line.variable.type, types.Scalar):
                world = reasoner.study.world
                facts = _lasting(before) if heads.takes_chance(line.value, world) else before
                return {**facts, line.variable: reasoner.value(line.value, _lasting(before))}
            case s.Remark() | s.Offer() | s.Move(pay=True):
                return before
            case s.ForEach():
                inner = self._note(
                    "choice", line.binding.where, reasoner.bind(line.binding, facts), line
                )
                self._block(line.body, _lasting(inner))
            case s.Cases():
                for case, inside in self._cases(line.cases, facts):
                    assert isinstance(case, s.Case)
                    self._block(case.body, inside)
            case s.Decide(otherwise=s.Case(body=body)):
                self._block(body, _lasting(facts))
            case s.Step() | s.Finally() | s.Repeat() | s.TakeTurns() | s.Together():
                self._block(line.body, facts)
        return _lasting(before)


def is_explained(condition: Condition) -> bool:
    """Whether `self-comparison` already says what is wrong with it."""
    return any(map(compares_itself, walk.find(condition.test, e.Compare)))


def _lasting(facts: Facts) -> Facts:
    """What is known of variables stays true, whatever play does next."""
    return {name: found for name, found in facts.items() if isinstance(name, e.Variable)}


def reading(study: Study, any_settings: bool = False) -> Reading:
    def read() -> Reading:
        made = Reading(Reasoner(study, any_settings))
        others = (x for x in study.rules.declarations if not isinstance(x, rules.Routine))
        for named in dict.fromkeys([*study.routines, *others, study.rules.winner]):
            if named and (named in study.reached or not isinstance(named, rules.Routine)):
                made.declaration(named)
        return made

    return study.once((reading, any_settings), read)
