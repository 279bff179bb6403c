"""Works out what depends on the data alone, with a limit on the work that one value may take."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import attrs

from rulespec.checks.reasoning.study import Study
from rulespec_compiler.model import constants
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model.constants import Known, NotConstant

MOST_STEPS = 200_000
UNKNOWN: Any = object()


@attrs.frozen
class Data(constants.Evaluator):
    _steps: list[int] = attrs.Factory(lambda: [0])

    def value(self, node: e.Expr, known: Known) -> Any:
        self._steps[0] += 1
        if self._steps[0] > MOST_STEPS:
            raise NotConstant(node.span, "it takes too long to work out")
        return super().value(node, known)

    def get(self, node: e.Expr, known: Known) -> Any:
        """`UNKNOWN` if it depends on the position."""
        self._steps[0] = 0
        with contextlib.suppress(NotConstant):
            return self.value(node, known)
        return UNKNOWN

    def passes(self, bindings: tuple[e.Binding, ...], known: Known) -> Iterator[Known]:
        return self._passes(bindings, known)


def data_of(study: Study) -> Data:
    return Data(study.world, study.survey.leavers)
