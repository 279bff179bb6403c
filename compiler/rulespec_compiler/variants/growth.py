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


def check_depth(changed: Branch, at: Span) -> None:
    """Each replacement leaves a level behind, even if it adds no line."""
    level, depth = [changed], len(list(changed.lineage()))
    while level := [child for branch in level for child in branch.children]:
        if (depth := depth + 1) > _DEEPEST_BRANCH:
            raise overgrown(at)


def overgrown(at: Span) -> Overgrown:
    message = "With this change, the rules grow larger or deeper than a file of rules may be."
    return Overgrown(at, message, "Write the result out once, with fewer uses of `original`.")
