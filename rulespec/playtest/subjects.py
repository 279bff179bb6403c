"""What a playtest counts in a game: a program in, its items and its kinds of ending out."""

from __future__ import annotations

import functools
from collections.abc import Iterator

from rulespec.bots.plans import all_options
from rulespec.engine.provenance import items_of
from rulespec.english import grammar
from rulespec.english.names import Names
from rulespec.scene.routes import routes
from rulespec_compiler.core.expressions import Slot
from rulespec_compiler.core.program import Option, Program
from rulespec_compiler.layout import Layout
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import statements, types, walk

_UNCOUNTED = ("add", "done", "give_up")
"""The kinds of option that only serve to put an action together."""


class Subjects:
    """Items count from 1. `cards` has the first of a run of them, with one for each card's id.

    `spaces` are those of grids, and `stops` those of loops and other routes.
    """

    def __init__(self, program: Program) -> None:
        self.program = program
        self.world = world = program.rules.world
        self.options = [option for _, option in all_options(program)]
        self.size = 1
        counted = [option for option in self.options if option.kind not in _UNCOUNTED]
        self.actions = {name: self._take(1) for name in dict.fromkeys(map(action_of, counted))}
        picking = (option for option in self.options if option.kind != "done")
        naming = (action_of(x) for x in picking if self.named_by(x).intersection(world.cards))
        self.cards = {name: self._take(len(world.cards)) for name in dict.fromkeys(naming)}
        self.spaces = {
            space: self._take(1)
            for grid in world.grids
            for kind in filter(None, (grid.cells, grid.rows, grid.columns, grid.edges))
            for space in kind.ids
        }
        self.stops = {
            route: {space: self._take(1) for space in route.ids} for route in routes(program.rules)
        }

    def _take(self, items: int) -> int:
        self.size += items
        return self.size - items

    @staticmethod
    def named_by(option: Option) -> frozenset[int]:
        return frozenset().union(*(items_of(shown.value.type) for shown in option.shown))

    def item_of(self, option: Option) -> int:
        return 0 if option.kind in _UNCOUNTED else self.actions[action_of(option)]

    def space_items(self) -> list[int]:
        """For each id. The place of a cell counts as that cell."""
        items = dict(self.spaces)
        for grid in self.world.grids:
            items |= {place: items[cell] for cell, place in grid.family.places.items()}
        return [items.get(thing.id, 0) for thing in self.world.things]

    def stop_items(self) -> list[int]:
        """For each id."""
        items = {space: item for route in self.stops.values() for space, item in route.items()}
        return [items.get(thing.id, 0) for thing in self.world.things]

    def tokens(self, layout: Layout) -> Iterator[tuple[int, int, int]]:
        """The words that put a player on a route: each with that player, and a space or 0.

        With a space it counts the player's pieces there. Without, it is a track that names one.
        """
        world, spaces = self.world, set[int]().union(*self.stops.values())
        for slot, laid in layout.slots.items():
            is_token = isinstance(slot.type, types.Thing) and slot.type.ids & spaces
            if is_token and slot.track and slot.keys == tuple(world.player_ids):
                yield from ((laid.address(player), player, 0) for player in world.player_ids)
        for place, laid_out in layout.places.items():
            if (space := world.things[place].owner) in spaces:
                counts = laid_out.counts.items()
                yield from ((address, world.things[sort].owner, space) for sort, address in counts)

    @functools.cached_property
    def names(self) -> Names:
        return Names(self.program.rules)

    @functools.cached_property
    def round(self) -> Slot | None:
        """What counts the passes of the game's main loop, if that has a name."""
        loops = (
            x for x in self.program.rules.routines["play"].body if isinstance(x, statements.Repeat)
        )
        counters = [loop.counter.what for loop in loops if loop.counter]
        slots = (slot for slot in self.program.slots if slot.track and [slot.track] == counters)
        return next(slots, None)

    @functools.cached_property
    def limits(self) -> list[int]:
        """The endings that only stop a program from playing for ever."""
        rules = self.program.rules
        loops = walk.find(rules.routines["play"].body, statements.Repetition)
        reads = walk.find(tuple(loop.at_most for loop in loops), e.Read)
        is_limited = any(read.what.in_a_program for read in reads)
        return [
            ending.id
            for ending in rules.endings
            if ending.in_a_program or (is_limited and ending.condition is None)
        ]


def action_of(option: Option) -> str:
    """A step of an action is known as `action: step`."""
    routine = option.routine
    is_step = routine and routine.in_steps and option.kind != "action"
    if routine and is_step and routine.name != option.name:
        return f"{routine.name}: {option.name}"
    return f"choose_{option.name}" if option.kind == "choice" else option.name


def words(name: str) -> str:
    return grammar.capital(name.replace("_", " "))
