"""The game while it is being changed: lines go in, and the same or changed lines come out.

A `Branch` is one line with an identity and a history. What is removed stays in place, marked, so
that a later variant that aims at it can be told who took it away.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

import attrs

from rulespec_compiler.diagnostics import Span
from rulespec_compiler.syntax import nodes as n

NOTES = (n.Prose, n.Ruling, n.Written)


@attrs.frozen(eq=False)
class Layer:
    """One file's share of the game. `parents` are the layers that it was written against."""

    title: str
    span: Span
    parents: frozenset[Layer] = frozenset()

    def knows(self, other: Layer) -> bool:
        return other is self or other in self.parents

    def knows_file(self, span: Span) -> bool:
        return any(one.span.source is span.source for one in (self, *self.parents))


@attrs.frozen(eq=False)
class Edit:
    """A change as a branch remembers it.

    It discards the `whole` branch or its `head` line, or `keeps` all that was there.
    """

    layer: Layer
    line: n.Line
    reach: Literal["whole", "head", "keeps"] = "keeps"


@attrs.define(eq=False)
class Branch:
    """A line, with its body as `children`.

    A `group` gives only its children to the game: it is a used mechanic, or a replaced line that
    lives on as a name. The child that is still that same thing points back at it as an `echo`.
    `more` is the rest of a paragraph, and `anchor` the place at which a variant inserted it.
    An `otherwise` that has `lost_case` always happens, unless another case is left before it.
    A case that `stands_apart` does not go on from a case above it.
    """

    line: n.Line
    layer: Layer
    parent: Branch | None = attrs.field(default=None, repr=False)
    children: list[Branch] = attrs.field(factory=list, repr=False)
    group: bool = False
    echo: Branch | None = attrs.field(default=None, repr=False)
    more: tuple[n.Line, ...] = ()
    lost_case: bool = False
    stands_apart: bool = False
    anchor: tuple[str, Branch] | None = attrs.field(default=None, repr=False)
    edits: list[Edit] = attrs.field(factory=list, repr=False)
    removed_by: Edit | None = attrs.field(default=None, repr=False)

    def insert(self, index: int, branches: Iterable[Branch]) -> None:
        branches = list(branches)
        for branch in branches:
            branch.parent = self
        self.children[index:index] = branches

    def append(self, branches: Iterable[Branch]) -> None:
        self.insert(len(self.children), branches)

    def lineage(self) -> Iterator[Branch]:
        """The branch and all that hold it, innermost first."""
        branch: Branch | None = self
        while branch is not None:
            yield branch
            branch = branch.parent

    def descendants(self) -> Iterator[Branch]:
        for child in self.children:
            yield child
            yield from child.descendants()

    def removal(self) -> Edit | None:
        return next((found.removed_by for found in self.lineage() if found.removed_by), None)

    def holder(self) -> Branch:
        """The line that this one is indented under, or the root."""
        assert self.parent is not None
        return next(found for found in self.parent.lineage() if not found.group)

    def body(self) -> list[Branch]:
        """The lines that are now directly under this one."""
        return [found for child in self.children for found in child.shown()]

    def shown(self) -> list[Branch]:
        """The lines that now stand in this branch's place."""
        if self.removed_by:
            return []
        return self.body() if self.group else [self]

    def principal(self) -> Branch:
        """The line that a name now stands for, after any replacements and wraps."""
        if not self.group or isinstance(self.line, n.Use):
            return self
        for found in self.descendants():
            if found.echo is self and not found.removal():
                return found.principal()
        rules = [found for found in self.body() if not isinstance(found.line, NOTES)]
        return rules[0] if len(rules) == 1 else self

    def demote(self) -> Branch:
        """Makes this branch a group, and returns its old self, which is now its only child."""
        old = Branch(self.line, self.layer, group=self.group, echo=self, more=self.more)
        old.append(self.children)
        self.children, self.group = [], True
        self.append([old])
        return old

    def lines(self) -> tuple[n.Line, ...]:
        """What this branch gives to the game now."""
        if self.removed_by:
            return ()
        if self.group:
            return tuple(line for child in self.children for line in child.lines())
        body = tuple(_body_lines(self.body()))
        if isinstance(self.line, n.Section):
            return attrs.evolve(self.line, body=()), *body
        return attrs.evolve(self.line, body=body), *self.more


def _body_lines(body: Iterable[Branch]) -> Iterator[n.Line]:
    after_case = False
    for branch in body:
        line, *more = branch.lines()
        if branch.lost_case and not after_case:
            line = n.Step(None, modifiers=line.modifiers, body=line.body, span=line.span)
        if after_case and _stands_apart(branch):
            yield n.Step(None, span=line.span)
        yield from (line, *more)
        if not isinstance(line, NOTES):
            after_case = isinstance(line, n.Case) and not is_otherwise(line)


def _stands_apart(branch: Branch) -> bool:
    """The first case that is put in the place of such a case does so too."""
    groups = itertools.takewhile(lambda one: one is branch or one.group, branch.lineage())
    return any(one.stands_apart and one.shown()[0] is branch for one in groups)


def keep_cases_apart(changed: Sequence[Branch]) -> None:
    """Cases that a change has brought together by chance stay two runs."""
    if not changed or changed[0].parent is None:
        return
    inside = {one for branch in changed for one in branch.shown()}
    body = [one for one in changed[0].holder().body() if not isinstance(one.line, NOTES)]
    for upper, lower in itertools.pairwise(body):
        if (upper in inside) != (lower in inside) and is_named_case(lower.line):
            lower.stands_apart |= is_named_case(upper.line)


def is_named_case(line: n.Line) -> bool:
    return isinstance(line, n.Case) and line.name is not None


def is_otherwise(line: n.Line) -> bool:
    return isinstance(line, n.Case) and line.name is None


def takes_otherwise(line: n.Line) -> bool:
    return isinstance(line, n.Case | n.Broken) or can_decline(line)


def can_decline(line: n.Line | None) -> bool:
    """A `may`, or a decision that is made only `if possible`."""
    return isinstance(line, n.Invoke) and (line.verb == "may" or bool(line.modifier("if_possible")))


def grow(lines: Iterable[n.Line], layer: Layer) -> list[Branch]:
    """A paragraph is one branch, and a section holds the notes that follow its title."""
    branches: list[Branch] = []
    section: Branch | None = None
    for line in lines:
        if not isinstance(line, NOTES):
            section = None
        siblings = section.children if section else branches
        if siblings and _continues(siblings[-1], line):
            siblings[-1].more += (line,)
            continue
        branch = Branch(line, layer, parent=section)
        branch.append(grow(line.body, layer))
        siblings.append(branch)
        if isinstance(line, n.Section):
            section = branch
    return branches


def _continues(paragraph: Branch, line: n.Line) -> bool:
    last = (paragraph.line, *paragraph.more)[-1]
    return (
        isinstance(last, n.Prose)
        and isinstance(line, n.Prose)
        and line.span.line == last.span.line + 1
    )


def notes_of(lines: Iterable[n.Line]) -> tuple[n.Line, ...]:
    return tuple(line for line in lines if isinstance(line, NOTES))


def rules_of(lines: Iterable[n.Line]) -> tuple[n.Line, ...]:
    return tuple(line for line in lines if not isinstance(line, NOTES))
