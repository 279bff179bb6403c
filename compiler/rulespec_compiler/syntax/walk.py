"""Goes through a syntax tree without knowing its kinds of node.

Children come in the order of a node's fields, then a line's modifiers, then its body.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

import attrs

from rulespec_compiler.syntax.nodes import File, Node

Tree = TypeVar("Tree", bound=Node | File)


@functools.cache
def _fields(kind: Any) -> tuple[str, ...]:
    if kind is File:
        return ("lines",)
    fields = sorted(attrs.fields(kind), key=lambda field: field.kw_only)
    return tuple(field.name for field in fields if field.name != "span")


def children(node: Node | File) -> Iterator[Node]:
    """The nodes directly under this one."""
    for name in _fields(cast(Any, type(node))):
        value = getattr(node, name)
        if isinstance(value, Node):
            yield value
        elif isinstance(value, tuple):
            yield from (item for item in value if isinstance(item, Node))


def walk(node: Node | File) -> Iterator[Node]:
    """The node and everything under it, parents first. A file is not itself a node."""
    waiting = [node]
    while waiting:
        found = waiting.pop()
        if isinstance(found, Node):
            yield found
        waiting.extend(reversed(list(children(found))))


def rewrite(node: Tree, change: Callable[[Any], Node]) -> Tree:
    """Passes every node through `change`, children first. What it returns is not entered again.

    A part in which nothing changed stays the same object.
    """
    changed: dict[str, object] = {}
    for name in _fields(cast(Any, type(node))):
        old = getattr(node, name)
        if isinstance(old, Node):
            if (new := rewrite(old, change)) is not old:
                changed[name] = new
        elif isinstance(old, tuple):
            items = tuple(rewrite(item, change) if isinstance(item, Node) else item for item in old)
            if any(one is not other for one, other in zip(items, old, strict=True)):
                changed[name] = items
    rebuilt: Node | File = attrs.evolve(cast(Any, node), **changed) if changed else node
    return cast(Tree, change(rebuilt) if isinstance(rebuilt, Node) else rebuilt)
