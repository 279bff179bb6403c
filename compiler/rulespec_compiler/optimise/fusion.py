"""Fuses loops: a program in, one that never builds a list just to map it and loop over it out.

`each place in (cell's place for each cell)` becomes a loop over the cells, which an engine can
keep as a set. Blocks keep their numbers, and values and faults stay as they were.
"""

from __future__ import annotations

from typing import Any, TypeVar

import attrs

from rulespec_compiler.core import expressions as core
from rulespec_compiler.core import make, walk
from rulespec_compiler.core import program as graph
from rulespec_compiler.optimise.facts import Facts
from rulespec_compiler.optimise.rewriting import with_parts

T = TypeVar("T")

MOST_COPIED = 4
"""The mapped value is worked out again at each use, so it may have only this many nodes."""


class Fuser:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._done: dict[object, Any] = {}

    def program(self, program: graph.Program) -> graph.Program:
        blocks = {
            number: graph.Block(
                tuple(map(self._step, block.operations)), self._step(block.exit), block.routine
            )
            for number, block in program.blocks.items()
        }
        return attrs.evolve(
            program,
            blocks=blocks,
            winners=self.expr(program.winners),
            score=program.score and self.function(program.score),
            claims=tuple(map(self._step, program.claims)),
        )

    def _step(self, step: T) -> T:
        if isinstance(step, graph.Decision):
            options = tuple(with_parts(option, self.expr) for option in step.options)
            return with_parts(attrs.evolve(step, options=options), self.expr)
        return with_parts(step, self.expr)

    def function(self, function: core.Function) -> core.Function:
        if function not in self._done:
            self._done[function] = attrs.evolve(function, body=self.expr(function.body))
        fused: core.Function = self._done[function]
        return fused

    def expr(self, expr: core.Expr) -> core.Expr:
        if isinstance(expr, core.Const | core.Temp):
            return expr
        if expr not in self._done:
            new = with_parts(expr, self.expr)
            if isinstance(new, core.Apply):
                new = attrs.evolve(new, function=self.function(new.function))
            self._done[expr] = self._fused(new) if isinstance(new, core.Collect) else new
        fused: core.Expr = self._done[expr]
        return fused

    def _fused(self, outer: core.Collect) -> core.Collect:
        for at, loop in enumerate(outer.loops):
            inner = loop.source
            if not isinstance(inner, core.Collect) or len(inner.loops) != 1:
                continue
            (own,), facts = inner.loops, self._facts
            if inner.value is own.temp or facts[inner].faults:
                continue
            if facts[inner.value].size > MOST_COPIED or inner.value.type != loop.temp.type:
                continue
            temp = core.Temp(own.temp.name, type=own.temp.type)
            value, first = walk.substitute((inner.value, own.where), {own.temp: temp})
            rest = (outer.value, loop.where, outer.loops[at + 1 :])
            result, second, later = walk.substitute(rest, {loop.temp: value})
            where = make.all_of([first, second]) if first and second else first or second
            loops = (*outer.loops[:at], core.Loop(temp, own.source, where), *later)
            return self._fused(core.Collect(result, loops, type=outer.type))
        return outer
