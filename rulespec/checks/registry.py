"""Finds the checks. Each is a file in `static` or `played`, whose docstring is its manual page."""

from __future__ import annotations

import functools
import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterator
from typing import Any, Literal, TypeVar

import attrs

from rulespec_compiler.diagnostics import Diagnostic, Related, Severity, Span

Stage = Literal["static", "played"]


@attrs.frozen
class Problem:
    """What a check yields. `severity` is given only where it is not the check's usual one.

    A check by play gives the `trail` of the game that shows it, if there is one.
    """

    span: Span
    message: str
    fix: str
    label: str = ""
    related: tuple[Related, ...] = ()
    severity: Severity | None = None
    trail: Any = None


Run = TypeVar("Run", bound=Callable[[Any], Iterator[Problem]])


@attrs.frozen
class Check:
    """With `every_count`, a problem stands only if the game has it for each number of players."""

    code: str
    severity: Severity
    run: Callable[[Any], Iterator[Problem]]
    every_count: bool

    @property
    def page(self) -> str:
        return inspect.getdoc(inspect.getmodule(self.run)) or ""

    def diagnostic(self, found: Problem) -> Diagnostic:
        severity = found.severity or self.severity
        return Diagnostic(
            self.code, found.span, found.message, found.fix, found.label, severity, found.related
        )


def check(code: str, severity: Severity, every_count: bool = False) -> Callable[[Run], Run]:
    def mark(run: Run) -> Run:
        run.__dict__["check"] = Check(code, severity, run, every_count)
        return run

    return mark


@functools.cache
def checks(stage: Stage) -> tuple[Check, ...]:
    package = importlib.import_module(f"rulespec.checks.{stage}")
    names = sorted(found.name for found in pkgutil.iter_modules(package.__path__))
    functions = (getattr(importlib.import_module(f"{package.__name__}.{x}"), x) for x in names)
    return tuple(function.check for function in functions)
