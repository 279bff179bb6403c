"""The graph as a designer sees it: phases, actions, choices, chance and endings, in their order.

Conditions are never evaluated here, so an arrow may be drawn that no real game takes. A real one
is never left out.
"""

from __future__ import annotations

import networkx as nx

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make
from rulespec_compiler.core import program as p
from rulespec_compiler.core.exits import targets
from rulespec_compiler.diagnostics import Span

_ENTRY = ""
"""Stands for whatever came before the procedure that is running."""


def outline(program: p.Program) -> nx.DiGraph[str]:
    """A node is "kind name". It has a `kind`, a `name`, a `label` in words and a `span`."""
    return _Outline(program).build()


class _Outline:
    def __init__(self, program: p.Program) -> None:
        self.program = program
        self.graph: nx.DiGraph[str] = nx.DiGraph()
        self.last: dict[int, set[str]] = {}
        """The nodes that can be the latest one passed when each block starts."""
        self.first: dict[c.Slot, set[str]] = {}
        self.final: dict[c.Slot, set[str]] = {}
        """The nodes with which each procedure can begin and end."""
        self.owner: dict[int, c.Slot | None] = {}
        self.arrows: set[tuple[str, str]] = set()

    def build(self) -> nx.DiGraph[str]:
        start = self._node("start", "start", self.program.rules.span)
        self._reach(self.program.entry, {start}, None)
        size = None
        while size != (size := self._size()):
            for number in list(self.last):
                self._visit(number)
        self.graph.add_edges_from(sorted(self.arrows), label="")
        return self.graph

    def _size(self) -> int:
        tables = (self.last.values(), self.first.values(), self.final.values())
        return len(self.arrows) + sum(len(nodes) + 1 for table in tables for nodes in table)

    def _node(self, kind: str, name: str, span: Span) -> str:
        key = f"{kind} {name}"
        if key not in self.graph:
            self.graph.add_node(key, kind=kind, name=name, label=name.replace("_", " "), span=span)
        return key

    def _reach(self, number: int, last: set[str], owner: c.Slot | None) -> None:
        is_new = number not in self.last
        self.last.setdefault(number, set()).update(last)
        self.owner[number] = owner
        if (
            is_new and len(self.last) % 200
        ):  # Going on at once saves passes, within the stack's depth.
            self._visit(number)

    def _pass(self, last: set[str], node: str, owner: c.Slot | None) -> set[str]:
        self.arrows.update((before, node) for before in last if before != _ENTRY)
        if _ENTRY in last and owner:
            self.first.setdefault(owner, set()).add(node)
        return {node}

    def _visit(self, number: int) -> None:
        block, last, owner = self.program.block(number), self.last[number], self.owner[number]
        for step in block.operations:
            if isinstance(step, p.Enter) and step.what == "phase":
                last = self._pass(last, self._node("phase", step.name, step.span), owner)
            elif (
                isinstance(step, p.Store)
                and step.slot is self.program.ending
                and make.known(step.value)
            ):
                ending = next(
                    x for x in self.program.rules.endings if x.id == make.known(step.value)
                )
                last = self._pass(last, self._node("ending", ending.name, ending.span), owner)
        exit_ = block.exit
        match exit_:
            case p.Decision():
                for option in exit_.options:
                    kind, name = (
                        ("action", option.routine.name)
                        if option.routine
                        else ("choice", option.name)
                    )
                    node = self._node(kind, name, option.span)
                    self._reach(option.then, self._pass(last, node, owner), owner)
                for following in (exit_.nothing, exit_.decline and exit_.decline.then):
                    if following:
                        self._reach(following, last, owner)
            case p.Chance() | p.Draw():
                what = "draw" if isinstance(exit_, p.Draw) else exit_.name
                node = self._node(
                    "chance",
                    f"{what} in {block.routine.name}" if block.routine else what,
                    exit_.span,
                )
                self._reach(exit_.then, self._pass(last, node, owner), owner)
            case p.Call():
                self._reach(exit_.entry, {_ENTRY}, exit_.link)
                for node in list(self.first.get(exit_.link, ())):
                    self._pass(last, node, owner)
                if final := self.final.get(exit_.link):
                    self._reach(
                        exit_.then, (final - {_ENTRY}) | (last if _ENTRY in final else set()), owner
                    )
            case p.Return():
                self.final.setdefault(exit_.link, set()).update(last)
            case _:
                for following in targets(exit_):
                    self._reach(following, last, owner)
