"""Rewrites core expressions. A node in which nothing changes is kept, so facts about it hold on."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import attrs

from rulespec_compiler.core import expressions as core
from rulespec_compiler.optimise.facts import PARTS, field_names

T = TypeVar("T")


def with_parts(node: T, change: Callable[[core.Expr], core.Expr]) -> T:
    """Changes each expression that lies in a node, or in its loops and clauses, but no binder."""
    if isinstance(node, core.Const):
        return node

    def changed(value: Any) -> Any:
        if isinstance(value, core.Node):
            return change(value)  # type: ignore[arg-type]
        if isinstance(value, PARTS):
            return with_parts(value, change)
        if type(value) is tuple:
            new = tuple(map(changed, value))
            return value if all(map(lambda one, other: one is other, new, value)) else new
        return value

    changes = {}
    for name in field_names(node):
        old = getattr(node, name)
        if name != "temp" and (new := changed(old)) is not old:
            changes[name] = new
    return attrs.evolve(node, **changes) if changes else node  # type: ignore[misc]


def renamed(expr: core.Expr, values: Mapping[core.Temp, core.Expr]) -> core.Expr:
    """Puts values in place of temps, and makes all that it binds anew, so that none is captured."""
    names = dict(values)

    def fresh(node: Any) -> Any:
        if isinstance(node, core.Temp):
            return names.get(node, node)
        if type(node) is tuple:
            return tuple(map(fresh, node))
        if not isinstance(node, PARTS) or isinstance(node, core.Const):
            return node
        for binder in (node, *getattr(node, "loops", ()), *getattr(node, "clauses", ())):
            if (temp := getattr(binder, "temp", None)) and temp not in names:
                names[temp] = core.Temp(temp.name, type=temp.type)
        parts = {name: fresh(getattr(node, name)) for name in field_names(node)}
        return node.__class__(**parts)

    result: core.Expr = fresh(expr)
    return result


def opened(call: core.Apply) -> core.Expr:
    """The body of the function, after a `Let` for each argument."""
    temps = {one: core.Temp(one.name, type=one.type) for one in call.function.parameters}
    body = renamed(call.function.body, temps)
    for temp, argument in reversed(list(zip(temps.values(), call.arguments, strict=True))):
        body = core.Let(temp, argument, body, type=call.type)
    return body
