"""What a name is doing, as far as syntax tells: a tree in, each name with its role out."""

from __future__ import annotations

import enum
from collections.abc import Iterable, Iterator

from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax.walk import walk


class Sort(enum.StrEnum):
    """What a name stands for."""

    KIND = "kind"
    MEMBER = "member"
    CONSTANT = "constant"
    STATE = "state"
    DEFINITION = "definition"
    ROUTINE = "routine"
    EVENT = "event"
    LABEL = "label"
    LOCAL = "local"
    MECHANIC = "mechanic"


class Use(enum.Enum):
    """Where a name that declares nothing is looked up."""

    VALUE = enum.auto()
    AFTER_DOT = enum.auto()
    KIND = enum.auto()
    ROUTINE = enum.auto()
    EVENT = enum.auto()
    BLOCK = enum.auto()
    MECHANIC = enum.auto()
    NOWHERE = enum.auto()


def roles(file: n.File) -> Iterator[tuple[n.Name, Sort | Use]]:
    """A name that is declared comes with its sort, and any other with its use."""
    known: dict[int, Sort | Use] = {}
    for node in walk(file):
        if isinstance(node, n.Name):
            yield node, known.get(id(node), Use.VALUE)
        else:
            for name, role in _roles_in(node):
                known.setdefault(id(name), role)


def declared(line: n.Line) -> tuple[n.Name, Sort] | None:
    """The name that a line gives itself."""
    match line:
        case n.Kind(name=name):
            return name, Sort.KIND
        case n.Setting(name=name) | n.Field(name=name):
            return name, Sort.CONSTANT
        case n.Table(path=path):
            return path.parts[-1], Sort.CONSTANT
        case n.Place(path=path) | n.Track(path=path):
            return path.parts[-1], Sort.STATE
        case n.Grid(name=name) | n.Repeat(name=n.Name() as name):
            return name, Sort.STATE
        case n.Define(path=path):
            return path.parts[-1], Sort.DEFINITION
        case n.Ranking(name=name):
            return name, Sort.DEFINITION
        case n.Routine(name=name):
            return name, Sort.ROUTINE
        case n.Event(name=name):
            return name, Sort.EVENT
        case n.Ending(name=name):
            return name, Sort.MEMBER
        case n.Mechanic(name=name):
            return name, Sort.MECHANIC
        case n.Let(name=name):
            return name, Sort.LOCAL
        case n.Step() | n.Case() | n.ValueCase() | n.Term() | n.Require() if line.name:
            return line.name, Sort.LABEL
    return None


def _callee(node: n.Expr) -> n.Expr:
    return node.callee if isinstance(node, n.Call) else node


def _all(
    nodes: Iterable[n.Node | None], role: Sort | Use
) -> list[tuple[n.Node | None, Sort | Use]]:
    return [(node, role) for node in nodes]


_MODIFIERS: dict[str, Sort | Use] = {
    "named": Sort.LABEL,
    "edged_by": Sort.KIND,
    "on_event": Use.EVENT,
    **dict.fromkeys(("because", "before_each", "after_each"), Use.BLOCK),
    **dict.fromkeys(("seen_by", "with_bots"), Use.NOWHERE),
}


def _roles_in(node: n.Node) -> Iterator[tuple[n.Node | None, Sort | Use]]:
    if isinstance(node, n.Line) and (own := declared(node)):
        yield own
    match node:
        case n.Kind():
            yield node.per, Use.KIND
            for member in node.members:
                if isinstance(member, n.Amount):
                    yield member.sort, Sort.MEMBER
                elif isinstance(member, n.Binary) and member.operator == "of":
                    yield member.right, Sort.MEMBER
                elif node.family != "piece":
                    yield member, Sort.MEMBER
        case n.Table(path=path) | n.Place(path=path) | n.Track(path=path) | n.Define(path=path):
            yield from _all(path.parts[:-1], Sort.LOCAL)
        case n.Ranking(variable=name) | n.Binding(name=name) | n.Parameter(name=name):
            yield name, Sort.LOCAL
        case n.Raise(target=path) | n.Needs(path=path) if len(path.parts) > 1:
            yield from _all(path.parts[:-1], Use.KIND)
            yield path.parts[-1], Use.AFTER_DOT
        case n.Waive(target=path):
            yield from _all(path.parts, Use.BLOCK)
        case n.Member(name=name):
            yield name, Use.AFTER_DOT
        case n.TypeOption(value=n.Binary(operator="of", right=kind)):
            yield kind, Use.KIND
        case n.TypeOption(value=kind) | n.IsA(kind=kind):
            yield kind, Use.KIND
        case n.Invoke(verb="announce"):
            yield _callee(node.target), Use.EVENT
        case n.Invoke(target=call) | n.Can(action=call) | n.Answer(move=call):
            yield _callee(call), Use.ROUTINE
        case n.Call(callee=n.Name(text="uses_this_turn")):
            yield from _all(node.arguments, Use.ROUTINE)
        case n.End(name=name):
            yield name, Use.BLOCK
        case n.Use(name=name):
            yield name, Use.MECHANIC
        case n.Credit(name=name):
            yield name, Use.NOWHERE
        case n.Modifier(kind="columns", value=n.ListOf(items=items)):
            yield from _all(items, Use.NOWHERE)
        case n.Modifier(kind=word) if word in _MODIFIERS:
            yield node.value, _MODIFIERS[word]
