"""Searches a small game completely: every move, and every outcome of chance, from every position.

It gives up when its room is full. What it found until then is still true, and as short as can be.
"""

from __future__ import annotations

import functools

from rulespec.checks.search.results import Trail
from rulespec.checks.search.walker import Walker
from rulespec.native import exhausting as x
from rulespec.native.code import Buffer, buffer
from rulespec.native.context import DECLINED, FIRST_FAULT
from rulespec_compiler.core.program import Decision
from rulespec_compiler.layout import POINT

ROOMS = (1 << 17, 1 << 22)
"""The words set aside for positions, at each attempt."""
WIDEST = 200
"""A game whose positions have more words gets only the first attempt."""
WAYS_FOR_EACH = 12


def search(walker: Walker) -> None:
    searched, width = walker.searched, x.POSITION + walker.code.size
    for words in ROOMS[: 1 + (width <= WIDEST)]:
        room = max(words // width, 2)
        slots = 1 << (2 * room).bit_length()
        nodes, faults = buffer(room * width), buffer(2 * (FIRST_FAULT + len(walker.faults)))
        arguments = nodes, room, buffer(slots), slots, faults, WAYS_FOR_EACH * room
        count = walker.code.call(x.exhaust, *arguments)
        _note(walker, nodes, abs(count), faults)
        if count > 0 and not faults[2 * DECLINED]:
            searched.positions = count
            return


def _note(walker: Walker, nodes: Buffer, count: int, faults: Buffer) -> None:
    searched, width = walker.searched, x.POSITION + walker.code.size

    def step(parent: int, choice: int) -> Trail:
        waiting = searched.engine.exits[nodes[parent * width + x.POSITION + POINT]]
        earlier = trail(parent)
        return Trail(earlier, (choice,), earlier.moves + isinstance(waiting, Decision), True)

    @functools.cache
    def trail(index: int) -> Trail:
        path = []
        while index:
            path.append(index)
            index = nodes[index * width + x.PARENT]
        points = (nodes[nodes[at * width + x.PARENT] * width + x.POSITION + POINT] for at in path)
        moves = sum(isinstance(searched.engine.exits[point], Decision) for point in points)
        return Trail(None, [nodes[at * width + x.CHOICE] for at in reversed(path)], moves, True)

    for status in range(FIRST_FAULT, len(faults) // 2):
        if parent := faults[2 * status]:
            searched.fault(
                walker.spot(status),
                step(parent - 2, faults[2 * status + 1]) if parent > 1 else trail(0),
            )
    firsts: dict[tuple[int, int], int] = {}
    for index, result in enumerate(nodes[x.RESULT : count * width : width]):
        if result:
            ending = nodes[index * width + x.POSITION + searched.engine.ending_at]
            firsts.setdefault((ending, (result - 1).bit_count()), index)
    for (ending, winners), index in firsts.items():
        searched.end(ending, winners, trail(index))
