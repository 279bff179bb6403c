"""Walks checked expressions and statements, without entering the declarations that they name."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeVar

from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules
from rulespec_compiler.model import statements as s
from rulespec_compiler.trees import Shape

T = TypeVar("T")

_PARTS = (e.Node, e.Binding, e.InForce, s.Line, s.Call, s.Repetition, rules.Raise)

children = Shape(_PARTS, lambda _: ("type", "span", "notes", "name")).children


def walk(node: object) -> Iterator[object]:
    """The node and everything inside it, outermost first and in the order written."""
    waiting = [node] if node is not None else []
    while waiting:
        current = waiting.pop()
        yield current
        waiting.extend(reversed(list(children(current))))


def find(node: object, class_: type[T]) -> Iterator[T]:
    return (found for found in walk(node) if isinstance(found, class_))
