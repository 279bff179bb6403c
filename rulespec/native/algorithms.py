"""Kernels for the core's operations on lists. They agree with `engine.lists`, order included."""

from __future__ import annotations

from rulespec.native.context import Game
from rulespec.native.words import Words, clear, kernel, lowest_bit


@kernel
def is_same(one: Words, other: Words, count: int) -> int:
    at = 0
    while at < count and one[at] == other[at]:
        at += 1
    return at == count


@kernel
def are_equal(one: Words, count: int, other: Words, other_count: int) -> int:
    return count == other_count and is_same(one, other, count)


@kernel
def put(slot: Words, items: Words, count: int) -> None:
    """Stores a list with its length, and zeros where the last one reached further."""
    for at in range(count):
        slot[1 + at] = items[at]
    for at in range(count, slot[0]):
        slot[1 + at] = 0
    slot[0] = count


@kernel
def sort(items: Words, keys: Words, count: int) -> None:
    for index in range(1, count):
        item = items[index]
        key = keys[index]
        at = index
        while at and keys[at - 1] > key:
            items[at] = items[at - 1]
            keys[at] = keys[at - 1]
            at -= 1
        items[at] = item
        keys[at] = key


@kernel
def run_length(board: Words, width: int, height: int, cell: int, across: int, up: int) -> int:
    x = cell % width
    y = cell // width
    length = 0
    while x >= 0 and x < width and y < height and board[y * width + x]:
        length += 1
        x += across
        y += up
    return length


@kernel
def longest_line(
    cells: Words, count: int, first: int, width: int, height: int, board: Words
) -> int:
    """For a grid that is too large for a mask. `board` has a word for each cell."""
    clear(board, width * height)
    for at in range(count):
        board[cells[at] - first] = 1
    longest = 0
    for at in range(count):
        longest = max(longest, run_length(board, width, height, cells[at] - first, 1, 0))
        for across in range(-1, 2):
            longest = max(longest, run_length(board, width, height, cells[at] - first, across, 1))
    return longest


# ---- Choices of several items


@kernel
def link_equals(game: Game, m: Words, items: Words, count: int, things: int, links: Words) -> None:
    """For each item, the position of the last equal one before it, or -1."""
    for at in range(count):
        item = items[at]
        is_copy = game.has_copies and things and game.first_copy[item]
        earlier = at - 1
        while earlier >= 0 and items[earlier] != item:
            other = items[earlier]
            is_twin = is_copy and game.first_copy[other] == game.first_copy[item]
            if is_twin and m[game.where + other] == m[game.where + item]:
                break
            earlier -= 1
        links[at] = earlier


@kernel
def next_subset(
    taken: Words, used: Words, links: Words, count: int, length: int, fresh: int
) -> int:
    """Steps to the first or next list of positions, if there is one. `used` flags those taken."""
    depth = 0 if fresh else length
    at = 0 if fresh else count + 1
    if fresh:
        clear(used, count)
    while True:
        if at > count - (length - depth):
            if not depth:
                return 0
            depth -= 1
            at = taken[depth]
            used[at] = 0
        elif depth == length:
            return 1
        elif links[at] < 0 or used[links[at]]:
            taken[depth] = at
            used[at] = 1
            depth += 1
        at += 1


@kernel
def count_subsets(game: Game, count: int, least: int, most: int) -> int:
    total = 0
    for length in range(max(least, 0), min(most, count) + 1):
        total += game.binomials[65 * count + length]
    return total


@kernel
def nth_subset(game: Game, mask: int, count: int, base: int, least: int, n: int, out: Words) -> int:
    """Writes the n-th list of different items, which are the bits of a mask. Gives its length."""
    length = max(least, 0)
    while n >= game.binomials[65 * count + length]:
        n -= game.binomials[65 * count + length]
        length += 1
    taken = 0
    while taken < length:
        count -= 1
        with_it = game.binomials[65 * count + length - taken - 1]
        out[taken] = base + lowest_bit(mask)
        mask &= mask - 1
        taken += n < with_it
        n -= 0 if n < with_it else with_it
    return length
