"""What assembling gives: one game, what each variant did to it, and who is to blame for a fault."""

from __future__ import annotations

from pathlib import Path

import attrs

from rulespec_compiler.diagnostics import Diagnostic, Source, Span
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.variants import blaming
from rulespec_compiler.variants.tree import Branch, Layer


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
        """Adds, to a fault in inherited or borrowed rules, the lines that likely caused it."""
        return blaming.blame(self, found)
