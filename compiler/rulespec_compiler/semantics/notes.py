"""Checks prose, rulings and phrases, and resolves each `{name}` in them."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable

from rulespec_compiler import syntax
from rulespec_compiler.diagnostics import Span
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import notes, types
from rulespec_compiler.model.world import Grid, Kind, Named
from rulespec_compiler.semantics import expressions
from rulespec_compiler.semantics.context import Scope
from rulespec_compiler.syntax import nodes as n

NOTE = n.Prose | n.Ruling | n.Written

_HOLE = re.compile(r"\{\{|\}\}|\{([^{}]+)\}")


def rules_in(line: n.Line) -> list[n.Line]:
    """What stands under a line, without notes and lines that did not parse."""
    return [inner for inner in line.body if not isinstance(inner, NOTE | n.Broken)]


def attach(named: Named, line: n.Line, scope: Scope) -> None:
    """Gives a declaration its notes, once everything that they can mention is declared."""
    scope.context.made[id(line)] = named

    def resolve() -> None:
        named.notes = check(line.body, scope, named)

    scope.context.later.append(resolve)


def check(
    lines: Iterable[n.Line], scope: Scope, owner: Named | None = None
) -> tuple[notes.Note, ...]:
    """The notes among the lines. A bare `>` parts two paragraphs."""
    found: list[notes.Note] = []
    for is_prose, run in itertools.groupby(
        lines, lambda x: isinstance(x, n.Prose) and bool(x.text)
    ):
        group = list(run)
        if is_prose:
            with scope.context.apart():
                found.append(_paragraph([x for x in group if isinstance(x, n.Prose)], scope))
        for line in group:
            with scope.context.apart():
                if isinstance(line, n.Ruling):
                    found.append(notes.Ruling(line.text, line.span))
                elif isinstance(line, n.Written):
                    found.append(_written(line, scope, owner))
    return tuple(found)


def _paragraph(lines: list[n.Prose], scope: Scope) -> notes.Prose:
    parts: list[str | e.Expr | Kind] = []
    for line in lines:
        parts += [" "] * bool(parts) + _parts(line.text.strip(), line.span, scope)
    return notes.Prose(_joined(parts), lines[0].span)


def _written(line: n.Written, scope: Scope, owner: Named | None) -> notes.Written:
    value: e.Expr | str | None = None
    if isinstance(owner, Grid) and isinstance(line.value, n.Name):
        value = line.value.text
    elif line.value:
        type_ = getattr(owner, "type", None)
        value = expressions.check(
            line.value, scope, type_ if isinstance(type_, types.Type) else None
        )
    return notes.Written(_joined(_parts(line.text, line.span, scope)), value, line.span)


def _parts(text: str, span: Span, scope: Scope) -> list[str | e.Expr | Kind]:
    parts: list[str | e.Expr | Kind] = []
    done = 0
    for hole in _HOLE.finditer(text):
        parts.append(text[done : hole.start()])
        done = hole.end()
        if hole[1] is None:
            parts.append(hole[0][0])
        elif hole[1].strip() in scope.world.kinds:
            parts.append(scope.world.kinds[hole[1].strip()])
        else:
            written = syntax.parse_expression(hole[1], _within(span, hole[1]))
            parts.append(expressions.check(written, scope))
    return [*parts, text[done:]]


def _within(span: Span, words: str) -> Span:
    column = span.source.line(span.line).find(f"{{{words}}}") + 2
    return (
        Span(span.source, span.line, column, span.line, column + len(words)) if column > 1 else span
    )


def _joined(parts: list[str | e.Expr | Kind]) -> tuple[str | e.Expr | Kind, ...]:
    joined: list[str | e.Expr | Kind] = []
    for part in parts:
        if isinstance(part, str) and joined and isinstance(joined[-1], str):
            joined[-1] += part
        elif part != "":
            joined.append(part)
    return tuple(joined)
