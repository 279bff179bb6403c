"""Python source under construction: lines in, a compiled function out.

Source holds only numbers and names made here. Everything else, a designer's words above all,
reaches the running code as a constant in its namespace.
"""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

# Python refuses 20 nested loops or 100 levels of indentation in one function.
MOST_LOOPS = 12
MOST_LEVELS = 50


class Namespace:
    """What the functions of one build share."""

    def __init__(self, known: Mapping[str, object]) -> None:
        self.values: dict[str, Any] = dict(known)
        self._numbers = itertools.count()
        self._names: dict[object, str] = {}

    def fresh(self, prefix: str = "v") -> str:
        return f"{prefix}{next(self._numbers)}"

    def constant(self, value: object) -> str:
        name = self.fresh("K")
        self.values[name] = value
        return name

    def once(self, key: object, make: Callable[[], object]) -> str:
        """The name of a constant that is made when it is first wanted."""
        if key not in self._names:
            self._names[key] = self.constant(make())
        return self._names[key]


class Source:
    """One function."""

    def __init__(self, namespace: Namespace, parameters: Sequence[str]) -> None:
        self.namespace = namespace
        self.name = namespace.fresh("f")
        self.lines = [f"def {self.name}({', '.join(parameters)}):"]
        self.level = 1
        self.loops = 0

    @property
    def is_deep(self) -> bool:
        return self.loops >= MOST_LOOPS or self.level >= MOST_LEVELS

    def line(self, text: str) -> None:
        self.lines.append(" " * self.level + text)

    @contextlib.contextmanager
    def under(self, header: str) -> Iterator[None]:
        is_loop = header.startswith(("for ", "while "))
        self.line(header + ":")
        written = len(self.lines)
        self.level += 1
        self.loops += is_loop
        yield
        if len(self.lines) == written:
            self.line("pass")
        self.level -= 1
        self.loops -= is_loop

    def variable(self, text: str) -> str:
        name = self.namespace.fresh()
        self.line(f"{name} = {text}")
        return name

    def atom(self, text: str) -> str:
        """A name or a number for the value, which can be written twice at no cost."""
        return text if text.isidentifier() or text.isdigit() else self.variable(text)

    def finish(self) -> Callable[..., Any]:
        exec(compile("\n".join(self.lines), "<rules>", "exec"), self.namespace.values)
        function: Callable[..., Any] = self.namespace.values[self.name]
        return function


def tuple_of(items: Sequence[str]) -> str:
    return "(" + "".join(f"{item}, " for item in items) + ")"
