"""Facts about core expressions and heads: what they mention, and whether they can fault.

Every answer errs on the safe side, and is worked out once for each node.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any

import attrs

from rulespec_compiler.core import expressions as core
from rulespec_compiler.model import types

Part = core.Expr | core.Loop | core.Clause
PARTS = (core.Node, core.Loop, core.Bind, core.Test, core.Pick, core.PickSet)

_LOOPS = (core.Collect, core.Exists, core.Sorted, core.Distinct, core.Join, core.LongestLine)
_READERS = (core.Load, core.Cards, core.Pieces, core.Location, core.Seen, core.Distinct)


def field_names(node: object) -> tuple[str, ...]:
    class_: Any = node.__class__
    return _field_names(class_)


@functools.cache
def _field_names(class_: Any) -> tuple[str, ...]:
    return tuple(field.name for field in attrs.fields(class_))


def parts(node: object) -> Iterator[Part]:
    """What lies directly in a node, an operation or an exit, with the temps that it binds."""
    if isinstance(node, core.Const):
        return
    for name in field_names(node):
        value = getattr(node, name)
        for one in value if type(value) is tuple else (value,):
            if isinstance(one, PARTS):
                yield one  # type: ignore[misc]


def values_of(expr: core.Expr) -> range | list[int]:
    """Every value that a single value can have, none included, in ascending order."""
    if isinstance(expr, core.Const) and isinstance(expr.value, int):
        return [int(expr.value)]
    assert not isinstance(expr.type, types.Many)
    return values_in(expr.type)


def values_in(type_: types.Scalar) -> range | list[int]:
    values = types.values_of(type_)
    if not types.is_optional(type_):
        return values
    if isinstance(type_, types.Number):
        return range(core.NO_NUMBER, type_.high + 1)
    return [0, *values]


def hull(values: range | list[int]) -> range:
    return range(values[0], values[-1] + 1) if values else range(0)


def extent(values: range) -> int:
    """`len`, also of a range that is too long for it."""
    return max(0, values.stop - values.start)


@attrs.frozen
class Summary:
    """`free` are the temps bound outside. `size` counts nodes, with those of called functions."""

    free: frozenset[core.Temp]
    faults: bool
    reads: bool
    loops: bool
    size: int


class Facts(dict[Part, Summary]):
    def __missing__(self, node: Part) -> Summary:
        if isinstance(node, core.Temp):
            summary = Summary(frozenset({node}), False, False, False, 1)
        else:
            summary = self._summarise(node)
        self[node] = summary
        return summary

    def _summarise(self, node: Part) -> Summary:
        free: set[core.Temp] = set()
        faults = isinstance(node, core.Fail) or getattr(node, "overflow", None) is not None
        reads, size = isinstance(node, (*_READERS, core.PickSet)), 1
        loops, inside = isinstance(node, _LOOPS), list(parts(node))
        summaries = [self[part] for part in inside]
        free.update(*(one.free for one in summaries))
        if isinstance(node, core.Apply):
            summaries.append(self[node.function.body])
        for one in summaries:
            faults, reads = faults or one.faults, reads or one.reads
            loops, size = loops or one.loops, size + one.size
        # A clause binds its temp for those that follow it, so the node around it takes it out.
        for binder in (node, *inside) if isinstance(node, core.Node) else ():
            is_its_own = binder is node or not isinstance(binder, core.Node)
            if is_its_own and (temp := getattr(binder, "temp", None)):
                free.discard(temp)
        return Summary(frozenset(free), faults, reads, loops, size)
