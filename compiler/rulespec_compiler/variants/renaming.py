"""Fits a mechanic to a game's own kinds: a declaration goes in, and comes out renamed.

With `Lot` set to `Deed`, the variable `lot` becomes `deed`, since a variable takes its kind from
its name. Two variables never end up with one name: one gives way, and has its kind spelt out.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import TypeVar

import attrs

from rulespec_compiler.model.world import variable_name
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax.walk import rewrite, walk

Some = TypeVar("Some", bound=n.Node)

# Lines whose `name` labels the line, and is not a variable or a kind.
_LABELLED = (n.Step, n.Case, n.Require, n.ValueCase, n.Term, n.Routine, n.End, n.Field, n.Use)


def rename_kinds(line: n.Line, kinds: Mapping[str, n.Name]) -> n.Line:
    """`kinds` maps each hole to the kind that fills it."""
    variables = {variable_name(hole): variable_name(kind.text) for hole, kind in kinds.items()}
    labels = _labels(line)
    names = _choose_names(line, variables, labels)
    kind_by_variable = {variable_name(kind.text): kind for kind in kinds.values()}
    displaced = {
        new: kind_by_variable[wanted]
        for old, new in names.items()
        if new != (wanted := variables.get(old, old)) and wanted in kind_by_variable
    }
    words = {**variables, **names, **{hole: kind.text for hole, kind in kinds.items()}}
    tests = {id(node.kind) for node in walk(line) if isinstance(node, n.IsA)}

    def change(node: n.Node) -> n.Node:
        match node:
            case n.Name(text=text) if id(node) not in labels:
                if text in kinds:
                    return attrs.evolve(node, text=kinds[text].text)
                new = (variables if id(node) in tests else words).get(text, text)
                return node if new == text else attrs.evolve(node, text=new)
            case n.Parameter(name=name, type=None) if name.text in displaced:
                option = n.TypeOption(displaced[name.text], span=node.span)
                return attrs.evolve(node, type=n.Type((option,), span=node.span))
            case n.Binding(name=name) if name.text in displaced:
                return _spelt_out(node, displaced[name.text])
        return _in_braces(node, r"(?<![.\w])\w+", lambda word: words.get(word, word))

    return rewrite(line, change)


def _labels(line: n.Line) -> set[int]:
    """The names in a line that are not variables or kinds, by identity."""
    labels: set[int] = set()
    for node in walk(line):
        match node:
            case n.Member(name=name):
                labels.add(id(name))
            case n.Path(parts=(_, *rest)):
                labels.update(map(id, rest))
            case n.Needs(type=type_):  # The `card` of `needs Card: card` is no variable.
                names = (one for one in walk(type_) if isinstance(one, n.Name))
                labels.update(id(one) for one in names if one.text.islower())
            case n.Modifier(kind="named" | "because" | "on_event"):
                labels.add(id(node.value))
            case _ if isinstance(node, _LABELLED):
                labels.add(id(node.name))
        if isinstance(node, n.Use):
            labels.update(id(one.target) for one in node.body if isinstance(one, n.Set))
    return labels


def _choose_names(line: n.Line, variables: Mapping[str, str], labels: set[int]) -> dict[str, str]:
    """The new name of each variable that the declaration binds."""
    path = getattr(line, "path", None)
    subject = [path.parts[0].text] if path and len(path.parts) > 1 else []
    subject += [line.variable.text] if isinstance(line, n.Ranking) else []
    nodes = list(walk(line))
    bound = [one.name.text for one in nodes if isinstance(one, n.Binding | n.Parameter | n.Let)]
    labels = labels | {id(one.kind) for one in nodes if isinstance(one, n.IsA)}
    used = {one.text for one in nodes if isinstance(one, n.Name) and id(one) not in labels}
    taken = {variables.get(name, name) for name in used - {*subject, *bound}}
    names: dict[str, str] = {}
    # A subject has no other way to say its kind, so it picks first.
    for old in dict.fromkeys([*subject, *sorted(bound, key=variables.__contains__)]):
        new = variables.get(old, old)
        if new in taken and old not in subject:
            new = old
            while new in taken or new in variables.values():
                new = f"other_{new}"
        names[old] = new
        taken.add(new)
    return names


def _spelt_out(binding: n.Binding, kind: n.Name) -> n.Binding:
    if binding.source is None:
        return attrs.evolve(binding, source=kind)
    span = binding.span
    test: n.Expr = n.IsA(
        binding.name, n.Name(variable_name(kind.text), span=span), False, span=span
    )
    if binding.where:
        test = n.Binary("and", test, binding.where, span=span)
    return attrs.evolve(binding, where=test)


def rename_value(line: n.Line, path: n.Path, new: str) -> n.Line:
    """Gives `seller`, or the `purse` of `player.purse`, another name in one line and its body."""
    old, owned = path.parts[-1].text, len(path.parts) > 1
    labels = _labels(line)
    members = {id(one.name) for one in walk(line) if isinstance(one, n.Member)}
    members |= {id(part) for one in walk(line) if isinstance(one, n.Path) for part in one.parts[1:]}

    def change(node: n.Node) -> n.Node:
        if isinstance(node, n.Name) and node.text == old:
            meant = id(node) in members if owned else id(node) not in labels
            return attrs.evolve(node, text=new) if meant else node
        pattern = r"(?<=\.)\w+" if owned else r"(?<![.\w])\w+"
        return _in_braces(node, pattern, lambda word: new if word == old else word)

    return rewrite(line, change)


def _in_braces(node: Some, pattern: str, rename: Callable[[str], str]) -> Some:
    """Renames the words inside each `{...}` of a note."""
    if not isinstance(node, n.Prose | n.Ruling | n.Written):
        return node
    text = re.sub(
        r"\{[^{}]*\}",
        lambda braces: re.sub(pattern, lambda word: rename(word[0]), braces[0]),
        node.text,
    )
    return node if text == node.text else attrs.evolve(node, text=text)
