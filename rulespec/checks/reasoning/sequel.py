"""Tells what play comes to after a line: out of its blocks, round its loops and back to callers."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator

from rulespec.checks.reasoning.references import lines_under
from rulespec.checks.reasoning.study import Study, is_loop
from rulespec_compiler.model import statements as s
from rulespec_compiler.model.rules import Routine


def is_decision(node: object) -> bool:
    return isinstance(node, s.Decide | s.Choose)


def goes_round(line: s.Line) -> bool:
    return is_loop(line) or isinstance(line, s.ForEach)


class Sequel:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.secret: set[s.Line] = set()
        """The lines that run under `at the same time`."""
        self._next: dict[s.Line, s.Line] = {}
        self._around: dict[s.Line, s.Line | Routine] = {}
        self._callers: dict[Routine, list[s.Line]] = defaultdict(list)
        self._deciding: dict[s.Line, bool] = {}
        self._asking = {
            x for x, nodes in study.survey.inside.items() if any(map(is_decision, nodes))
        }
        for routine in filter(study.reached.__contains__, study.routines):
            self._index(list(routine.body), routine, routine in study.survey.in_secret)

    def _index(self, lines: list[s.Line], around: s.Line | Routine, is_secret: bool) -> None:
        if not isinstance(around, s.Cases):
            self._next.update(itertools.pairwise(lines))
        for line in lines:
            self._around[line] = around
            self.secret.update([line] if is_secret else ())
            for callee in self.study.survey.callees(line):
                self._callers[callee].append(line)
            self._index(lines_under(line), line, is_secret or isinstance(line, s.Together))

    def decides(self, line: s.Line) -> bool:
        """Whether anyone can be asked anything while it runs."""
        if line not in self._deciding:
            survey = self.study.survey
            self._deciding[line] = (
                is_decision(line)
                or not self._asking.isdisjoint(survey.reach(survey.callees(line)))
                or any(map(self.decides, lines_under(line)))
            )
        return self._deciding[line]

    def below(self, line: s.Line) -> Iterator[s.Line]:
        """The rest of its block."""
        while line in self._next:
            line = self._next[line]
            yield line

    def rest(self, line: s.Line, met: set[Routine]) -> Iterator[s.Line]:
        """The same, with the lines that those run."""
        return (x for later in self.below(line) for x in self.inside(later, met))

    def inside(self, line: s.Line, met: set[Routine]) -> Iterator[s.Line]:
        """The line and those that it runs, in order, but for the routines already met."""
        yield line
        for routine in self.study.survey.callees(line):
            if routine not in met:
                met.add(routine)
                yield from (x for inner in routine.body for x in self.inside(inner, met))
        for inner in lines_under(line):
            yield from self.inside(inner, met)

    def decision_after(self, start: s.Line, stops: Callable[[s.Line], bool]) -> s.Line | None:
        """One that play can come to, in the open, without passing a line that `stops` it."""
        waiting, seen = [start], {start}
        while waiting:
            line, met = waiting.pop(), set[Routine]()
            is_open = line not in self.secret
            onward = self.rest(line, met)
            around = self._around.get(line)
            if isinstance(around, s.Line) and goes_round(around) and self.decides(around):
                onward = itertools.chain(onward, self.inside(around, met))
            found = next((x for x in onward if stops(x) or (is_open and is_decision(x))), None)
            if found and not stops(found):
                return found
            if not found and around:
                outer = self._callers[around] if isinstance(around, Routine) else [around]
                if isinstance(around, Routine) and around.role == "setup":
                    play = self.study.in_order("play")
                    found = next((x for x in play if stops(x) or is_decision(x)), None)
                    if found and not stops(found):
                        return found
                waiting += [x for x in outer if x not in seen]
                seen.update(outer)
        return None


def sequel(study: Study) -> Sequel:
    return study.once(sequel, lambda: Sequel(study))
