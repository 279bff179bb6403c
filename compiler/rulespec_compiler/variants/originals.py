"""The word `original`: new lines and the old one go in, new lines that build on it come out."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

import attrs

from rulespec_compiler.diagnostics import error
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax.walk import rewrite, walk
from rulespec_compiler.variants.naming import sort_of
from rulespec_compiler.variants.tree import NOTES, Branch

Some = TypeVar("Some", bound=n.Node)

ROUNDING = ("rounded_up", "rounded_down")


def is_do_original(line: n.Node) -> bool:
    return isinstance(line, n.Invoke) and line.verb == "do" and _is_original(line.target)


def _is_original(node: n.Node) -> bool:
    return isinstance(node, n.Name) and node.text == "original"


def does_original(lines: Iterable[n.Line]) -> bool:
    return any(is_do_original(node) for line in lines for node in walk(line))


def reads_original(*nodes: n.Node) -> bool:
    """Whether `original` is used as a value."""
    found = [inner for node in nodes for inner in walk(node)]
    others = {id(node.name) for node in found if isinstance(node, n.Member)}
    others |= {id(node.target) for node in found if isinstance(node, n.Invoke)}
    return any(_is_original(node) and id(node) not in others for node in found)


def fill(node: Some, value: n.Expr | None, old: n.Line) -> Some:
    """Puts `value` wherever `original` is read."""
    if not reads_original(node):
        return node
    if value is None:
        message = f"The old {sort_of(old)} has no value here for `original` to stand for."
        raise error("no-original", node.span, message, "Write the value out.")
    kept = {id(inner.name) for inner in walk(node) if isinstance(inner, n.Member)}
    kept |= {id(inner.target) for inner in walk(node) if isinstance(inner, n.Invoke)}
    return rewrite(node, lambda one: value if _is_original(one) and id(one) not in kept else one)


def value_field(line: n.Line) -> str | None:
    """The field of a line that `set` changes and `original` reads."""
    match line:
        case n.Require() | n.Ending() | n.Claim():
            return "condition"
        case n.Setting() | n.Track() | n.Define() | n.Credit() | n.Row() | n.Let():
            return "value"
        case n.ValueCase() | n.Term() | n.Criterion() | n.Set() | n.Add() | n.Subtract():
            return "value"
        case n.Raise():
            return "amount"
        case n.Transfer():
            return "what"
        case _:
            return None


def value_of(line: n.Line) -> n.Expr | None:
    field = value_field(line)
    return getattr(line, field) if field else None


def fill_line(line: n.Line, old: n.Line, value: n.Expr | None) -> n.Line:
    """In a modifier, `where` or `in`, `original` is that part of the old line; else its value."""
    if not reads_original(line):
        return line
    modifiers = []
    for modifier in line.modifiers:
        before = old.modifier(modifier.kind)
        modifiers.append(fill(modifier, before.value if before else value, old))
    line = attrs.evolve(line, modifiers=tuple(modifiers))
    if isinstance(line, n.Choose | n.ForEach) and isinstance(old, n.Choose | n.ForEach):
        source, where = line.binding.source, line.binding.where
        binding = attrs.evolve(
            line.binding,
            source=source and fill(source, old.binding.source, old),
            where=where and fill(where, old.binding.where, old),
        )
        line = attrs.evolve(line, binding=binding)
    if reads_original(line) and not any(found.kind in ROUNDING for found in line.modifiers):
        rounding = tuple(found for found in old.modifiers if found.kind in ROUNDING)
        line = attrs.evolve(line, modifiers=line.modifiers + rounding)
    return fill(line, value, old)


def set_aside(old: Branch) -> n.Expr:
    """Renames a definition made of cases or terms, and returns the words that now read it."""
    line = old.line
    assert isinstance(line, n.Define)
    *subject, last = line.path.parts
    *_, root = old.lineage()
    taken = {one.line.path.text for one in root.descendants() if isinstance(one.line, n.Define)}
    path = line.path
    while path.text in taken:
        last = attrs.evolve(last, text=f"usual_{last.text}")
        path = attrs.evolve(path, parts=(*subject, last))
    old.line, old.echo = attrs.evolve(line, path=path), None
    value: n.Expr = n.Member(subject[0], last, span=last.span) if subject else last
    if line.parameters:
        value = n.Call(value, tuple(one.name for one in line.parameters), span=last.span)
    return value


def wrap_definition(branch: Branch) -> tuple[Branch, n.Expr]:
    """Moves what a definition says to a new name, for its new value to build on."""
    new = Branch(branch.line, branch.layer, echo=branch)
    old = branch.demote()
    new.append(child for child in old.children if isinstance(child.line, NOTES))
    old.children = [child for child in old.children if child.parent is old]
    value = set_aside(old)
    branch.insert(0, [new])
    return new, value


def guarded(line: n.Line, guard: n.Modifier) -> n.Line:
    """The line, in force only while the guard holds too."""
    assert guard.value is not None
    span = guard.span
    if isinstance(line, n.Ending):
        return attrs.evolve(line, condition=n.Binary("and", guard.value, line.condition, span=span))
    if isinstance(line, n.Claim):
        if line.strength == "sometimes":
            condition = n.Binary("and", guard.value, line.condition, span=span)
        else:
            unless = n.Unary("not", guard.value, span=span)
            condition = n.Binary("or", unless, line.condition, span=span)
        return attrs.evolve(line, condition=condition)
    before = line.modifier("guard")
    if before is None or before.value is None:
        return attrs.evolve(line, modifiers=(guard, *line.modifiers))
    # The new guard is outermost, so it is tested first and can protect the old one.
    both = attrs.evolve(guard, value=n.Binary("and", guard.value, before.value, span=span))
    return attrs.evolve(
        line, modifiers=tuple(both if found is before else found for found in line.modifiers)
    )
