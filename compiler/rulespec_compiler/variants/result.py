"""What assembling gives: one game, what each variant did to it, and who is to blame for a fault."""

from __future__ import annotations

import re
from pathlib import Path

import attrs

from rulespec_compiler.diagnostics import Diagnostic, Related, Severity, Source, Span
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax.walk import walk
from rulespec_compiler.variants.contents import member_name
from rulespec_compiler.variants.naming import name_of_line
from rulespec_compiler.variants.tree import Branch, Layer

_MOST_CAUSES = 3


@attrs.frozen
class Applied:
    """A variant, with the notes under its first line."""

    title: str
    path: Path
    notes: tuple[n.Line, ...]
    layer: Layer = attrs.field(eq=False, repr=False)


@attrs.frozen
class Change:
    """One difference from the base game, made at `span` by the variant with the title `variant`.

    `verb` is `set`, `add`, `add before`, `add after`, `add to`, `remove`, `replace`, `wrap` or
    `declare`. `old` and `new` are the target's lines just before and after; an insertion has only
    its `new` ones. `within` is the line that opens the declaration which was changed.
    """

    verb: str
    target: str
    span: Span
    old: tuple[n.Line, ...]
    new: tuple[n.Line, ...]
    variant: str
    notes: tuple[n.Line, ...] = ()
    within: Span | None = None


@attrs.frozen
class Assembled:
    """`file` is the whole game. Its `problems` are the mistakes in every file and change."""

    file: n.File
    sources: tuple[Source, ...]
    variants: tuple[Applied, ...]
    changes: tuple[Change, ...]
    warnings: tuple[Diagnostic, ...]
    tree: Branch = attrs.field(eq=False, repr=False)

    def blame(self, found: Diagnostic) -> Diagnostic:
        """Adds, to a fault in inherited rules, the lines of the variants that likely caused it."""
        path = found.span.source.path
        author = next((one for one in self.variants if one.layer.span.source.path == path), None)
        suspects = [one for one in self.variants if not (author and author.layer.knows(one.layer))]
        if not suspects or found in self.file.problems or found in self.warnings:
            return found
        sources = {one.layer.span.source for one in suspects}
        changes = [change for change in self.changes if change.span.source in sources]
        home = next((line for line in self.file.lines if _holds(line, found.span)), None)
        causes = [
            Related(change.span, f'"{change.variant}" {_DOES[change.verb]} `{change.target}` here')
            for change in _causes(found, home, changes)
        ]
        if not causes and found.severity is Severity.ERROR:
            causes = [
                Related(one.layer.span, f'found with the variant "{one.title}"') for one in suspects
            ]
        shown = {found.span, *(one.span for one in found.related)}
        related = (*found.related, *(one for one in causes if one.span not in shown))
        if found.code == "example-failed" and isinstance(home, n.Example):
            fix = (
                f'The example was written without "{suspects[-1].title}". If the difference is '
                f'intended, write `remove "{home.title}"` among that variant\'s changes, or '
                f'`replace "{home.title}":` with the example\'s new lines below it.'
            )
            return attrs.evolve(found, related=related, fix=fix)
        return attrs.evolve(found, related=related)


_DOES = {
    "set": "sets",
    "add": "adds to",
    "add to": "adds to",
    "add before": "adds lines before",
    "add after": "adds lines after",
    "remove": "removes",
    "replace": "replaces",
    "wrap": "wraps",
    "declare": "adds",
}


def _holds(declaration: n.Line, span: Span) -> bool:
    return any(
        node.span.source.path == span.source.path
        and node.span.line <= span.line <= node.span.end_line
        for node in walk(declaration)
    )


def _causes(found: Diagnostic, home: n.Line | None, changes: list[Change]) -> list[Change]:
    """The changes closest to a fault: to a name at the caret, in its line, or in its rule."""
    quoted = " ".join(re.findall("`([^`]*)`", found.message))
    for text in (f"{found.span.text} {quoted}", found.span.source.line(found.span.line)):
        words = set(re.findall(r"\w+", text.casefold()))
        if causes := [change for change in changes if _names(change) & words]:
            return causes[-_MOST_CAUSES:]
    if home is None:
        return []
    words = {node.text.casefold() for node in walk(home) if isinstance(node, n.Name)}
    inside = [change for change in changes if change.within == home.span]
    mentioned = [
        change
        for change in changes
        if words & {*_names(change), change.target.split(".")[0].casefold()}
        if isinstance(home, n.Example)
    ]
    return (inside or mentioned)[-_MOST_CAUSES:]


def _names(change: Change) -> set[str]:
    """The names that a change gives another meaning, or takes away."""
    if change.verb.startswith("add "):
        return {name_of_line(line).split(".")[-1].casefold() for line in change.new} - {""}
    lost = _declared(change.old) - _declared(change.new)
    cells = {line.row.text for line in change.new if isinstance(line, n.CellChange)}
    last = re.sub(r"\(.*", "", change.target).split(".")[-1]
    return {name.casefold() for name in (*lost, *cells, last)}


def _declared(lines: tuple[n.Line, ...]) -> set[str]:
    names: set[str | None] = set()
    for node in (node for line in lines for node in walk(line)):
        if isinstance(node, n.Kind):
            names.update(map(member_name, node.members))
        if isinstance(node, n.Line) and not isinstance(node, n.Invoke | n.Criterion | n.ForEach):
            names.add(name_of_line(node).split(".")[-1])
    return {name for name in names if name}
