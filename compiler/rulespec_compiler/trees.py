"""Finds the children of nodes that are attrs classes, without knowing the kinds of node."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import Any

import attrs


class Shape:
    """`parts` are the classes that count as children. `skipped` names fields that hold none."""

    def __init__(self, parts: tuple[type, ...], skipped: Callable[[type], tuple[str, ...]]) -> None:
        self.parts = parts
        self.fields: Callable[[Any], tuple[str, ...]] = functools.cache(
            lambda class_: tuple(
                field.name for field in attrs.fields(class_) if field.name not in skipped(class_)
            )
        )

    def children(self, node: object) -> Iterator[object]:
        """What a node, or a tuple of nodes, directly holds."""
        if not isinstance(node, tuple):
            node = [getattr(node, name) for name in self.fields(type(node))]
        for value in node:
            if isinstance(value, self.parts):
                yield value
            elif isinstance(value, tuple):
                yield from self.children(value)
