"""Keeps changes from building a game that no file could hold.

A change can use the old lines twice, so sixty short ones could double a rule sixty times.
"""

from __future__ import annotations

from collections.abc import Iterable

from rulespec_compiler.diagnostics import Diagnostic, RulesError, Span
from rulespec_compiler.syntax import limits
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax.walk import children
from rulespec_compiler.variants.tree import Branch

MOST_VARIANTS = 100
MOST_CHANGES = 1_000
MOST_CELLS = 20_000
MOST_GROWTH = 20_000
"""In nodes of the syntax tree, by all the changes together. New declarations do not count."""
_DEEPEST_BRANCH = 2 * limits.MOST_NESTING
_DEEPEST_NODE = limits.DEEPEST_EXPRESSION + limits.MOST_NESTING


class Overgrown(RulesError):
    """Unlike a mistake in one change, this ends the assembly."""

    def __init__(self, at: Span, message: str, fix: str) -> None:
        super().__init__(Diagnostic("too-large", at, message, fix))


class Budget:
    """What the changes to one game have used up. Each method takes the span of a change."""

    def __init__(self) -> None:
        self._changes = self._cells = self._growth = 0

    def change(self, at: Span, targets: int) -> None:
        self._changes += targets
        if self._changes > MOST_CHANGES:
            message = f"The variants of a game can make at most {MOST_CHANGES:,} changes."
            raise Overgrown(at, message, "Put changes to many cards in a spreadsheet.")

    def set_cells(self, at: Span, count: int) -> None:
        self._cells += count
        if self._cells > MOST_CELLS:
            message = f"The variants of a game can change at most {MOST_CELLS:,} cells."
            raise Overgrown(at, message, "Give the game another spreadsheet instead.")

    def grow(self, at: Span, branch: Branch, old: Iterable[n.Line], new: Iterable[n.Line]) -> None:
        self._growth += size_of(new, at) - size_of(old, at)
        if self._growth > MOST_GROWTH or _depth(branch) > _DEEPEST_BRANCH:
            raise overgrown(at)


def size_of(lines: Iterable[n.Node], at: Span) -> int:
    """The nodes in the lines, which a change at the span has made or met."""
    waiting, size = [(line, 0) for line in lines], 0
    while waiting:
        node, depth = waiting.pop()
        size += 1
        if depth > _DEEPEST_NODE or size > limits.MOST_WORDS:
            raise overgrown(at)
        waiting += ((child, depth + 1) for child in children(node))
    return size


def _depth(changed: Branch) -> int:
    """Each replacement leaves a level behind, even if it adds no line."""
    level, depth = [changed], len(list(changed.lineage()))
    while level := [child for branch in level for child in branch.children]:
        depth += 1
    return depth


def overgrown(at: Span) -> Overgrown:
    message = "With this change, the rules grow larger or deeper than a file of rules may be."
    return Overgrown(at, message, "Write the result out once, with fewer uses of `original`.")
