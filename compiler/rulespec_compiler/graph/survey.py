"""What lowering must know of the whole game beforehand: who calls whom, and what that can do.

Conditions are never evaluated here, so each answer errs on the side of "it can".
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from rulespec_compiler.diagnostics import Span
from rulespec_compiler.graph.reach import reachable
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import heads, rules, types, walk
from rulespec_compiler.model import statements as s
from rulespec_compiler.model.rules import Routine

if TYPE_CHECKING:
    import networkx as nx


class Survey:
    def __init__(self, game: rules.Rules) -> None:
        self.game = game
        hooks = [family.when_empty for family in game.world.families if family.when_empty]
        self.inside = {
            routine: list(walk.walk((routine.guard, routine.body)))
            for routine in [*game.routines.values(), *hooks]
        }
        # For each routine, what it calls, and whether that is directly or through an event.
        self._called = {
            routine: {
                x: not isinstance(node, s.Announce) for node in nodes for x in self.callees(node)
            }
            for routine, nodes in self.inside.items()
        }
        nodes = [node for nodes in self.inside.values() for node in nodes]
        nodes += walk.walk(tuple(example.lines for example in game.examples))
        defines = [one for one in game.declarations if isinstance(one, rules.Define)]
        nodes += walk.walk(tuple((define.value, define.parts) for define in defines))
        self.eliminates = any(isinstance(node, s.Eliminate) for node in nodes)
        self.conceals = any(isinstance(node, s.Together) for node in nodes)
        self.leavers = frozenset(game.world.player_ids if self.eliminates else ()).union(
            *(self._removed(node) for node in nodes if isinstance(node, s.Move))
        )
        self.counted = self._counted(nodes)
        secret = walk.walk(tuple(node.body for node in nodes if isinstance(node, s.Together)))
        self.in_secret = self.reach(callee for node in secret for callee in self.callees(node))
        self.in_setup = self.reach(r for r in game.routines.values() if r.role == "setup")
        self.hideable = frozenset[int]().union(
            *(family.cards for family in game.world.families if family.visibility != "public")
        )

    @functools.cached_property
    def calls(self) -> nx.DiGraph[Routine]:
        import networkx as nx

        graph: nx.DiGraph[Routine] = nx.DiGraph()
        for routine, called in self._called.items():
            graph.add_node(routine)
            graph.add_edges_from((routine, callee) for callee in called)
        return graph

    def callees(self, node: object) -> list[Routine]:
        match node:
            case s.Do(call=s.Call(routine=routine)) | s.Decide(call=s.Call(routine=routine)):
                return [routine]
            case s.Offer():
                return [node.call.routine]
            case s.DoEffect():
                return [call.routine for call in self.game.calls_of(node)]
            case s.Announce():
                return node.event.triggers
            case s.Deal(source=place) | e.EndOf(items=e.Convert(operand=place)):
                ids = place.type.ids if isinstance(place.type, types.Place) else ()
                return [f.when_empty for f in self.game.world.families_of(ids) if f.when_empty]
        return []

    def reach(self, starts: Iterable[Routine]) -> set[Routine]:
        """The routines, and all that can run inside them."""
        return {inner for start in starts for inner in self._below(start)}

    @functools.cache  # noqa: B019
    def _below(self, routine: Routine) -> set[Routine]:
        return set(reachable([routine], self._called.__getitem__))

    def _removed(self, move: s.Move) -> frozenset[int]:
        type_ = move.what.type
        type_ = type_.item if isinstance(type_, types.Many) else type_
        if move.destination is None and isinstance(type_, types.Place):
            return self.game.world.cards_in(type_.ids)
        if move.destination is None and isinstance(type_, types.Thing):
            return type_.ids.intersection(self.game.world.cards)
        return frozenset()

    def _counted(self, nodes: list[object]) -> list[Routine]:
        """The actions and menus whose uses in a turn some rule reads."""
        counted = {node.routine for node in nodes if isinstance(node, e.Uses)}
        for menu, inside in self.inside.items():
            if any(isinstance(node, e.Uses) and node.routine is None for node in inside):
                counted.update(path[-1].call.routine for path in offers(menu))
        return [routine for routine in self.inside if routine in counted]

    def may_eliminate(self, routines: Iterable[Routine]) -> bool:
        nodes = (node for inner in self.reach(routines) for node in self.inside[inner])
        return self.eliminates and any(isinstance(node, s.Eliminate) for node in nodes)

    def names_branches(self, routine: Routine) -> bool:
        """Whether the log may name a case or a card's effect while it runs."""
        nodes = (node for inner in self._below(routine) for node in self.inside[inner])
        return any(isinstance(x, s.DoEffect) or (isinstance(x, s.Case) and x.name) for x in nodes)

    def escapes(self, routines: Iterable[Routine]) -> list[str]:
        """The blocks outside the routines that an `end` inside may leave."""
        return sorted({name for inner in self.reach(routines) for name in self._loose_ends(inner)})

    @functools.cache  # noqa: B019
    def _loose_ends(self, routine: Routine) -> set[str]:
        return set(_loose_ends(routine.body, {routine.name}))

    def first_end(self, name: str, otherwise: Span) -> Span:
        """Where an `end` for the block stands outside it."""
        for routine, nodes in self.inside.items():
            if name in self._loose_ends(routine):
                return next(x.span for x in nodes if isinstance(x, s.End) and x.block == name)
        return otherwise

    def re_enters(self, routine: Routine) -> bool:
        return routine in self.reach(self._called[routine])

    def depth(self, routine: Routine) -> int:
        """How many runs can be under way: the most that any routine on its circle declares."""

        def direct(caller: Routine) -> Iterator[Routine]:
            return (callee for callee, is_direct in self._called[caller].items() if is_direct)

        deeper = (one for one in reachable([routine], direct) if one.depth > routine.depth)
        circle = (one for one in deeper if routine in reachable([one], direct))
        return max(one.depth for one in (routine, *circle))

    def is_queued(self, event: rules.Event) -> bool:
        """Whether the event can be announced while it is being handled."""
        nodes = (node for inner in self.reach(event.triggers) for node in self.inside[inner])
        return any(isinstance(node, s.Announce) and node.event is event for node in nodes)


def offers(menu: Routine) -> Iterator[tuple[s.Offer, ...]]:
    """Each way from a menu down to an action."""
    for line in menu.body:
        if isinstance(line, s.Offer) and line.call.routine.role == "menu":
            yield from ((line, *rest) for rest in offers(line.call.routine))
        elif isinstance(line, s.Offer):
            yield (line,)


def _loose_ends(node: object, around: set[str]) -> Iterator[str]:
    if isinstance(node, s.End) and node.block not in around:
        yield node.block
    around = around.union(heads.block_names(node)) if isinstance(node, s.Line) else around
    for child in walk.children(node):
        if isinstance(child, s.Line):
            yield from _loose_ends(child, around)
