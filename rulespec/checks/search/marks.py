"""Marks: each is a `sometimes` that comes true when a rule is used, or a loop is left in some way.

Those of named blocks are lowered with the game. The others are put into its blocks afterwards.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator

import attrs

from rulespec.checks.reasoning.study import Study, is_own
from rulespec_compiler.core import expressions as core
from rulespec_compiler.core import make
from rulespec_compiler.core import program as p
from rulespec_compiler.core import walk as core_walk
from rulespec_compiler.diagnostics import NOWHERE, Span
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import statements as s
from rulespec_compiler.model import types, walk
from rulespec_compiler.model.rules import Claim, Moment

_YES = e.Constant(1, type=types.TRUTH, span=NOWHERE)


@attrs.frozen
class Mark:
    """`sort` is a routine's role, `step` or `case`, or else one of these:

    - `limit`: a setting that only a program needs has stopped a loop, or used up an offer.
    - `until`, `cap`: a loop that has both was stopped by its `until`, or by its limit.

    `within` is the routine that a step or a case stands in.
    """

    sort: str
    name: str
    span: Span
    within: str | None = None

    @property
    def is_rule(self) -> bool:
        return self.sort not in ("limit", "until", "cap")


Marks = dict[Claim, list[Mark]]
"""Blocks of one name share a claim."""


class Marker:
    def __init__(self, study: Study) -> None:
        self._study = study
        named: dict[str, list[Mark]] = defaultdict(list)
        for mark in _named(study):
            named[mark.name].append(mark)
        self.marks: Marks = {
            Claim(name, "sometimes", _YES, Moment("before", name)): named[name] for name in named
        }
        self._claims: dict[Mark, Claim] = {}
        self._blocks: dict[int, p.Block] = {}

    def marked(self, program: p.Program) -> dict[int, p.Block]:
        """The blocks of a program that was lowered with `marks`, which then has the rest too."""
        self._blocks = dict(program.blocks)
        self._add_after(self._case)
        loops = {line.span: line.repetition for line in self._study.lines(s.Line)}
        offers = {x.call.span: _limit_in(x.at_most) for x in self._study.lines(s.Offer)}
        before: dict[int, list[int]] = defaultdict(list)
        for number, following in program.successors.items():
            for to in following:
                before[to].append(number)
        used_up: dict[core.Slot, p.Verify] = {}
        for number, block in program.blocks.items():
            for step in block.operations:
                if isinstance(step, p.Tick) and (how := loops.get(step.fault.span)):
                    self._loop(how, list(_tests_before(program, before, number)))
            for test in _offer_limits(block):
                if (mark := offers.get(test.reason.span)) and (slot := _counter_in(test.condition)):
                    used_up[slot] = p.Verify(self._claim(mark), make.not_(test.condition))

        def use(_: p.Block, step: p.Operation) -> p.Verify | None:
            if isinstance(step, p.Store) and not isinstance(step.value, core.Const):
                return used_up.get(step.slot)
            return None

        self._add_after(use)
        return self._blocks

    def _claim(self, mark: Mark) -> Claim:
        if mark not in self._claims:
            self._claims[mark] = Claim(mark.name, "sometimes", _YES, span=mark.span)
            self.marks[self._claims[mark]] = [mark]
        return self._claims[mark]

    def _add_after(self, more: Callable[[p.Block, p.Operation], p.Verify | None]) -> None:
        for number, block in self._blocks.items():
            steps = (step for one in block.operations for step in (one, more(block, one)) if step)
            self._blocks[number] = attrs.evolve(block, operations=tuple(steps))

    def _case(self, block: p.Block, step: p.Operation) -> p.Verify | None:
        if not (isinstance(step, p.Enter) and step.what == "case"):
            return None
        mark = Mark("case", step.name, step.span, block.routine.name if block.routine else None)
        return p.Verify(self._claim(mark), make.YES)

    def _loop(self, how: s.Repetition, tests: list[tuple[int, p.Branch]]) -> None:
        """A pass begins with the test of the limit, and then that of the `until`."""
        at = next((at for at, (_, x) in enumerate(tests) if _counts_passes(x.condition)), None)
        if at is None or not how.at_most:
            return
        limit = _limit_in(how.at_most)
        at_the_limit = [limit] if limit else []
        if how.until and is_own(how.until.span) and at and tests[0][1].then == tests[at][1].then:
            self._on_leaving(tests[0][0], [Mark("until", how.until.span.text, how.until.span)])
            at_the_limit.append(Mark("cap", how.at_most.span.text, how.until.span))
        if at_the_limit:
            self._on_leaving(tests[at][0], at_the_limit)

    def _on_leaving(self, number: int, marks: list[Mark]) -> None:
        test, new = self._blocks[number], max(self._blocks) + 1
        assert isinstance(test.exit, p.Branch)
        steps = tuple(p.Verify(self._claim(mark), make.YES) for mark in marks)
        self._blocks[new] = p.Block(steps, p.Jump(test.exit.then), test.routine)
        self._blocks[number] = attrs.evolve(test, exit=attrs.evolve(test.exit, then=new))


def _named(study: Study) -> Iterator[Mark]:
    for routine in study.routines:
        if routine not in study.reached or routine not in study.rules.routines.values():
            continue
        if routine.role in ("phase", "rule", "action"):
            yield Mark(routine.role, routine.name, routine.span)
        for step in study.lines(s.Step, [routine]):
            if step.name and step.guard:
                yield Mark("step", step.name, step.span, routine.name)


def _limit_in(node: e.Expr | None) -> Mark | None:
    settings = (read.what for read in walk.find(node, e.Read) if read.what.in_a_program)
    return next((Mark("limit", one.name, one.span) for one in settings), None)


def _tests_before(
    program: p.Program, before: dict[int, list[int]], body: int
) -> Iterator[tuple[int, p.Branch]]:
    """The branches on the one way that leads to a loop's body, the nearest first."""
    at = body
    while len(before[at]) == 1 and (at := before[at][0]) != body:
        if isinstance(branch := program.block(at).exit, p.Branch):
            yield at, branch


def _counts_passes(condition: core.Expr) -> bool:
    slots = (part.slot for part in core_walk.walk(condition) if isinstance(part, core.Load))
    return any(slot.name == "passes" and not slot.track for slot in slots)


def _offer_limits(block: p.Block) -> Iterator[core.Test]:
    for option in block.exit.options if isinstance(block.exit, p.Decision) else ():
        yield from (x for x in option.clauses if isinstance(x, core.Test) and not x.reason.line)


def _counter_in(condition: core.Expr) -> core.Slot | None:
    """The slot that the condition reads, if it depends on nothing else."""
    parts = [x for x in core_walk.walk(condition) if isinstance(x, core.Load | core.Temp)]
    return parts[0].slot if len(parts) == 1 and isinstance(parts[0], core.Load) else None
