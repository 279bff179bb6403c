"""Where values come from: takes a program, tells which of its expressions must be kept secret.

A card can be *located*, meaning "that card there", as one chosen from a hand is. Or it is only
named, as a guess is. A located card is hidden from those who have not seen it, and a sample may
put another in its stead. A named one is public and stays, and where it lies is never told.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from rulespec.engine.machine import options_of
from rulespec_compiler.core import expressions as core
from rulespec_compiler.core.exits import exit_parts
from rulespec_compiler.core.program import Branch, Chance, Decision, Enter, Option, Program, Store
from rulespec_compiler.core.walk import children, walk
from rulespec_compiler.model import types

Temps = Mapping[core.Temp, bool]


def items_of(type_: types.Type) -> frozenset[int]:
    """The things that a value of the type can be, or hold."""
    item = type_.item if isinstance(type_, types.Many) else type_
    return item.ids if isinstance(item, types.Thing) else frozenset()


class Provenance:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._cards = frozenset(program.rules.world.cards)

    @functools.cached_property
    def _writes(self) -> list[tuple[core.Slot, core.Expr, Sequence[core.Clause] | None]]:
        """Each slot with what is stored in it, and the head if a player chooses that."""

        def find() -> Iterator[tuple[core.Slot, core.Expr, Sequence[core.Clause] | None]]:
            for block in map(self._program.block, self._program.blocks):
                for operation in block.operations:
                    if isinstance(operation, Store):
                        yield operation.slot, operation.value, None
                if isinstance(block.exit, Chance):
                    yield from ((slot, items, None) for slot, items in block.exit.picks)
                for option in options_of(block.exit) if isinstance(block.exit, Decision) else ():
                    for shown in option.shown:
                        if shown.slot:
                            yield shown.slot, shown.value, option.clauses

        return [write for write in find() if not write[0].track]

    @staticmethod
    def _closure(more: Callable[[set[core.Slot]], set[core.Slot]]) -> set[core.Slot]:
        found: set[core.Slot] = set()
        while new := more(found):
            found |= new
        return found

    @functools.cached_property
    def pointers(self) -> set[core.Slot]:
        """The slots that can hold located cards. Tracks are public, so they only name cards."""
        writes = [write for write in self._writes if items_of(write[0].type) & self._cards]
        return self._closure(
            lambda found: {
                slot
                for slot, value, clauses in writes
                if slot not in found
                and self._located(value, self._head(clauses or (), found), found)
            }
        )

    @functools.cached_property
    def _derived(self) -> set[core.Slot]:
        """The slots whose values are worked out from which card lies where."""
        return self._closure(
            lambda found: {
                slot
                for slot, value, clauses in self._writes
                if clauses is None
                and slot not in found
                and self._looks(value, found | self.pointers)
            }
        )

    @functools.cached_property
    def subjects(self) -> dict[Enter, core.Slot]:
        """For each case that tests one player other than `you`, the local that has them."""
        program, found = self._program, {}
        seats = program.rules.world.player_type.ids
        exits = (program.block(number).exit for number in program.blocks)
        for test in (exit_ for exit_ in exits if isinstance(exit_, Branch)):
            # `when` jumps away if the test fails, and otherwise runs on into the case.
            match program.block(test.otherwise).operations:
                case (Enter(what="case") as case, *_):
                    players = {
                        node.slot: node
                        for node in walk(test.condition)
                        if isinstance(node, core.Load) and node.slot.is_local
                        if isinstance(node.slot.type, types.Thing) and node.slot.type.ids <= seats
                    }
                    for slot, load in players.items():
                        if len(players) == 1 and slot.name != "you" and not self.is_derived(load):
                            found[case] = slot
        return found

    def is_located(self, value: core.Expr, option: Option | None = None) -> bool:
        if not items_of(value.type) & self._cards:
            return False
        temps = self._head(option.clauses if option else (), self.pointers)
        return self._located(value, temps, self.pointers)

    def is_derived(self, value: core.Expr) -> bool:
        """Whether a value could give away a card, as its rank would."""
        return self._looks(value, self._derived | self.pointers)

    def _looks(self, expr: core.Expr, slots: set[core.Slot]) -> bool:
        """Whether it depends on where cards lie, beyond whether they are still in the game."""
        nodes, out = list(walk(expr, into_functions=True)), self._program.rules.world.out
        harmless = {
            node.left
            for node in nodes
            if isinstance(node, core.Compare)
            and isinstance(node.right, core.Const)
            and isinstance(node.right.type, types.Place)
            and node.right.value == out
        }
        return any(
            isinstance(node, core.Cards)
            or (isinstance(node, core.Load) and node.slot in slots)
            or (
                isinstance(node, core.Location)
                and node not in harmless
                and bool(items_of(node.thing.type) & self._cards)
            )
            for node in nodes
        )

    def _head(self, clauses: Sequence[core.Clause], slots: set[core.Slot]) -> Temps:
        temps: dict[core.Temp, bool] = {}
        tests = [clause.condition for clause in clauses if isinstance(clause, core.Test)]
        for clause in clauses:
            if isinstance(clause, core.Bind):
                temps[clause.temp] = self._located(clause.value, temps, slots)
            elif not isinstance(clause, core.Test) and items_of(clause.temp.type) & self._cards:
                temps[clause.temp] = self._located(clause.source, temps, slots) or any(
                    clause.temp in walk(test) and self._looks(test, slots) for test in tests
                )
        return temps

    def _located(self, expr: core.Expr, temps: Temps, slots: set[core.Slot]) -> bool:
        if not items_of(expr.type) & self._cards:
            return False
        match expr:
            case core.Cards() | core.Distinct():
                return True
            case core.Temp():
                return temps.get(expr, False)
            case core.Load(slot):
                return slot in slots
            case core.Let(temp, value, body):
                return self._located(
                    body, {**temps, temp: self._located(value, temps, slots)}, slots
                )
            case core.Apply(function, arguments):
                given = (self._located(argument, temps, slots) for argument in arguments)
                bound = dict(zip(function.parameters, given, strict=True))
                return self._located(function.body, bound, slots)
            case core.Collect(value, loops):
                for loop in loops:
                    is_sought = bool(loop.where and self._looks(loop.where, slots))
                    temps = {
                        **temps,
                        loop.temp: is_sought or self._located(loop.source, temps, slots),
                    }
                return self._located(value, temps, slots)
        parts = (part for part in children(expr) if isinstance(part, core.Expr))
        return any(self._located(part, temps, slots) for part in parts)


def may_be_unseen(option: Option, value: core.Expr) -> bool:
    """Whether the chooser can point to this card without knowing it. If not, they name it."""
    for clause in option.clauses:
        if isinstance(clause, core.Pick) and clause.temp is value:
            return any(isinstance(node, core.Distinct) for node in walk(clause.source))
    return True


def live_locals(program: Program, point: int) -> set[core.Slot]:
    """The locals that play may read, from a block's exit on, before it writes them."""
    live: set[core.Slot] = set()

    def read(node: object, unwritten: set[core.Slot]) -> None:
        parts = walk(node, into_functions=True)
        live.update(unwritten & {part.slot for part in parts if isinstance(part, core.Load)})

    met: dict[int, set[core.Slot]] = {}
    waiting = [(point, {slot for slot in program.slots if slot.is_local}, False)]
    while waiting:
        number, unwritten, from_the_top = waiting.pop()
        block = program.block(number)
        for operation in block.operations if from_the_top else ():
            read(operation, unwritten)
            unwritten -= {operation.slot} if isinstance(operation, Store) else set()
        read(exit_parts(block.exit), unwritten)
        ways: list[tuple[int, Iterable[core.Slot | None]]]
        match block.exit:
            case Decision(nothing=nothing) as decision:
                ways = [(one.then, [s.slot for s in one.shown]) for one in options_of(decision)]
                ways.append((nothing, ()))
            case Chance(picks=picks, then=then):
                ways = [(then, [slot for slot, _ in picks])]
            case _:
                ways = [(following, ()) for following in program.successors[number]]
        for following, written in ways:
            if new := unwritten.difference(written, live, met.setdefault(following, set())):
                met[following] |= new
                waiting.append((following, new, True))
    return live
