"""Walks checked expressions and statements, without entering the declarations that they name."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any, TypeVar

import attrs

from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules
from rulespec_compiler.model import statements as s

T = TypeVar("T")

_PARTS = (e.Node, e.Binding, e.InForce, s.Line, s.Call, s.Repetition, rules.Raise)
_SKIPPED = ("type", "span", "notes", "name")


@functools.cache
def _fields(class_: Any) -> tuple[str, ...]:
    return tuple(field.name for field in attrs.fields(class_) if field.name not in _SKIPPED)


def children(node: Any) -> Iterator[object]:
    """What a node, or a tuple of nodes, directly holds."""
    class_: Any = type(node)
    inner = node if isinstance(node, tuple) else [getattr(node, f) for f in _fields(class_)]
    for value in inner:
        if isinstance(value, _PARTS):
            yield value
        elif isinstance(value, tuple):
            yield from children(value)


def walk(node: object) -> Iterator[object]:
    """The node and everything inside it, outermost first and in the order written."""
    waiting = [node] if node is not None else []
    while waiting:
        current = waiting.pop()
        yield current
        waiting.extend(reversed(list(children(current))))


def find(node: object, class_: type[T]) -> Iterator[T]:
    return (found for found in walk(node) if isinstance(found, class_))
