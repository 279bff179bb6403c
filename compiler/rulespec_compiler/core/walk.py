"""Walks and rewrites core expressions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

import attrs

from rulespec_compiler.core import expressions as c
from rulespec_compiler.trees import Shape

T = TypeVar("T")

_PARTS = (c.Node, c.Loop, c.Fault, c.Bind, c.Test, c.Pick, c.PickSet)


_SHAPE = Shape(
    _PARTS, lambda class_: ("type", "span", "reason", "value" if class_ is c.Const else "")
)

children = _SHAPE.children


def walk(node: object, into_functions: bool = False) -> Iterator[object]:
    """Each node once, though it may be shared."""
    waiting, met = [node], {id(node)}
    while waiting:
        current = waiting.pop()
        yield current
        inner = list(children(current))
        if into_functions and isinstance(current, c.Apply):
            inner.append(current.function.body)
        for child in inner:
            if id(child) not in met:
                met.add(id(child))
                waiting.append(child)


def mentions(node: object, temp: c.Temp) -> bool:
    return any(inner is temp for inner in walk(node))


def substitute(node: T, values: Mapping[c.Temp, c.Expr]) -> T:
    """Puts values in place of temps that nothing inside the node binds."""
    done: dict[int, Any] = {id(temp): value for temp, value in values.items()}

    def visit(part: Any) -> Any:
        if isinstance(part, tuple):
            new = tuple(map(visit, part))
            return part if all(a is b for a, b in zip(new, part, strict=True)) else new
        if not isinstance(part, _PARTS):
            return part
        if id(part) not in done:
            old = {name: getattr(part, name) for name in _SHAPE.fields(type(part))}
            changes = {name: new for name, was in old.items() if (new := visit(was)) is not was}
            done[id(part)] = attrs.evolve(part, **changes) if changes else part
        return done[id(part)]

    result: T = visit(node)
    return result
