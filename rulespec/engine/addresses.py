"""Addresses in generated code: takes the text of a key, gives the text of where its word lies."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Mapping

from rulespec.engine.source import Namespace
from rulespec_compiler.core import expressions as core
from rulespec_compiler.core.steps import Steps
from rulespec_compiler.layout import Layout
from rulespec_compiler.model import types


def possible(expr: core.Expr) -> frozenset[int]:
    """The ids that a thing or a place can have, with 0 if it can be none."""
    if isinstance(expr, core.Const) and isinstance(expr.value, int):
        return frozenset({expr.value})
    if not isinstance(expr.type, types.Thing | types.Place):
        return frozenset({0})
    return expr.type.ids | {0} if expr.type.optional else expr.type.ids


class Addresses:
    def __init__(self, layout: Layout, namespace: Namespace) -> None:
        self.steps = Steps(len(layout.world.cards))
        self.layout = layout
        self.namespace = namespace

    def through(self, table: Mapping[int, int], key: str) -> str:
        """A table's entry: by arithmetic where the entries rise evenly. A missing one is 0."""
        if key.isdigit() or not table:
            return str(table.get(int(key), 0) if table else 0)
        first = min(table)
        step = table.get(first + 1, table[first] + 1) - table[first]
        if all(table[at] == table[first] + (at - first) * step for at in table):
            scaled = key if step == 1 else f"{key} * {step}"
            return f"({scaled} + {table[first] - first * step})"
        entries = tuple(table.get(at, 0) for at in range(max(table) + 1))
        return f"{self.namespace.once(entries, lambda: entries)}[{key}]"

    def slot(self, slot: core.Slot, key: str | None) -> str:
        laid = self.layout.slots[slot]
        if laid.index is None or key is None:
            return str(laid.start)
        return self.through({at: laid.address(at) for at in laid.index}, key)

    def part(self, name: str, places: Collection[int], place: str) -> str | None:
        """A place's "mask" or "row", if every one of the places has it."""
        table = {at: getattr(self.layout.places.get(at), name, 0) for at in places}
        return self.through(table, place) if table and all(table.values()) else None

    def count(
        self, places: Collection[int], place: str, sorts: Collection[int], sort: str
    ) -> tuple[str, bool]:
        """Where a count of pieces lies, and whether it is sure to be there. If not, it may be 0."""

        def find(at: int, of: int) -> int:
            return self.layout.places[at].counts.get(of, 0) if at in self.layout.places else 0

        sure = all(itertools.starmap(find, itertools.product(places, sorts)))
        if len(sorts) == 1:
            return self.through({at: find(at, *sorts) for at in places}, place), sure
        if len(places) == 1:
            return self.through({of: find(min(places), of) for of in sorts}, sort), sure
        world = self.layout.world
        table = self.namespace.once(
            "counts",
            lambda: [
                [find(at, of) for of in range(world.sorts.stop)] for at in range(len(world.things))
            ],
        )
        return f"{table}[{place}][{sort}]", sure
