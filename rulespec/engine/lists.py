"""The core's operations on lists that generated code calls rather than spells out."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterable, Iterator, Sequence

from rulespec.engine.cards import Table
from rulespec_compiler.layout import Memory


def size(items: Sequence[int]) -> int:
    """`len`, also of a range that is too long for it."""
    return max(0, items.stop - items.start) if isinstance(items, range) else len(items)


def put(memory: Memory, address: int, width: int, items: Sequence[int]) -> None:
    spare = width - 1 - len(items)
    assert spare >= 0, "a list is longer than its type allows"
    memory[address : address + width] = [len(items), *items, *[0] * spare]


def by_key(items: Sequence[int], keys: Sequence[int]) -> list[int]:
    return [items[at] for at in sorted(range(len(items)), key=keys.__getitem__)]


def longest_line(cells: Iterable[int], first: int, width: int) -> int:
    # An empty column after each row keeps a line from running round the edge.
    board = 0
    for cell in cells:
        board |= 1 << cell - first + (cell - first) // width
    longest = 0
    for step in (1, width, width + 1, width + 2):
        left, length = board, 0
        while left:
            left &= left >> step
            length += 1
        longest = max(longest, length)
    return longest


def likeness(table: Table, memory: Memory, things: Sequence[int]) -> list[Hashable]:
    """For each thing, what it shares with those that a choice of several counts as equal."""
    return [
        (table.twins[thing], memory[table.where + thing]) if thing in table.copies else thing
        for thing in things
    ]


def subsets(
    items: Sequence[int], keys: Sequence[Hashable], least: int, most: int
) -> Iterator[tuple[int, ...]]:
    """The lists of a `PickSet`, in order. Items with equal keys are equal."""
    lengths = range(max(least, 0), min(most, len(items)) + 1)
    if len(set(keys)) == len(keys):
        for length in lengths:
            yield from itertools.combinations(items, length)
        return
    latest: dict[Hashable, int] = {}
    earlier = []
    for at, key in enumerate(keys):
        earlier.append(latest.get(key))
        latest[key] = at

    def extend(taken: tuple[int, ...], missing: int) -> Iterator[tuple[int, ...]]:
        if not missing:
            yield tuple(items[at] for at in taken)
            return
        for at in range(taken[-1] + 1 if taken else 0, len(items) - missing + 1):
            if earlier[at] is None or earlier[at] in taken:
                yield from extend((*taken, at), missing - 1)

    for length in lengths:
        yield from extend((), length)
