"""Loops and heads as one flat run of stages, and what may be moved without changing a result."""

from __future__ import annotations

import attrs

from rulespec_compiler.core import expressions as core
from rulespec_compiler.core.walk import walk


@attrs.frozen
class Only:
    """The `where` of a loop."""

    condition: core.Expr


Stage = core.Clause | core.Loop | Only


def stages_of(collect: core.Collect) -> list[Stage]:
    stages: list[Stage] = []
    for loop in collect.loops:
        stages += [loop, Only(loop.where)] if loop.where else [loop]
    return stages


def temps_in(expr: core.Expr) -> list[core.Temp]:
    return [node for node in walk(expr) if isinstance(node, core.Temp)]


def flattened(temp: core.Temp, items: core.Expr) -> list[Stage] | None:
    """Stages that bind each item without making the list, unless that could hide a fault."""
    if not isinstance(items, core.Collect):
        return None
    if any(isinstance(node, core.Fault) for node in walk(items, into_functions=True)):
        return None
    return [*stages_of(items), core.Bind(temp, items.value)]
