"""Recognises what lowering spells out in several nodes and an engine can do in one step."""

from __future__ import annotations

from rulespec_compiler.core import expressions as core
from rulespec_compiler.core import make


def without_repeats(expr: core.Expr) -> core.Expr | None:
    """The list of which the expression keeps each first item, if `make.distinct` made it."""
    match expr:
        case core.Collect(
            core.Item(items, index),
            (
                core.Loop(
                    temp,
                    core.Range(
                        core.Const(0),
                        core.Arithmetic("-", core.Total("count", counted), core.Const(1)),
                    ),
                    core.Compare("==", core.Position(searched, core.Item(read, at)), found),
                ),
            ),
        ) if index is at is found is temp and make.is_simple(items):
            if all(make.same(items, other) for other in (counted, searched, read)):
                return items
    return None
