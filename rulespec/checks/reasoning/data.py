"""Works out what depends on the data alone. Each value gets the evaluator's whole limit of work."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import attrs

from rulespec.checks.reasoning.study import Study
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model.constants import Evaluator, Known, NotConstant
from rulespec_compiler.model.rules import Claim
from rulespec_compiler.model.world import World

UNKNOWN: Any = object()


@attrs.frozen
class Data:
    """`leavers` are as for `Evaluator`."""

    world: World
    leavers: frozenset[int] | None = None

    def get(self, node: e.Expr, known: Known) -> Any:
        """`UNKNOWN` if it depends on the position."""
        with contextlib.suppress(NotConstant):
            return Evaluator(self.world, self.leavers).value(node, known)
        return UNKNOWN

    def passes(self, bindings: tuple[e.Binding, ...], known: Known) -> Iterator[Known]:
        return Evaluator(self.world, self.leavers).passes(bindings, known)


def data_of(study: Study) -> Data:
    return Data(study.world, study.survey.leavers)


def decided(study: Study) -> dict[Claim, bool]:
    """The claims that no position can change, and whether each holds."""

    def decide() -> dict[Claim, bool]:
        data = data_of(study)
        found = {x: data.get(x.condition, {}) for x in study.rules.claims if x.strength != "aim"}
        return {claim: bool(holds) for claim, holds in found.items() if holds is not UNKNOWN}

    return study.once(decided, decide)
