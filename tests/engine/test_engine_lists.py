"""The core's list operations, against their definitions."""

import itertools

from hypothesis import given
from hypothesis import strategies as st

from rulespec.engine import lists


@given(st.lists(st.integers(0, 3), max_size=7), st.integers(-1, 4), st.integers(0, 9))
def test_subsets_never_take_an_item_while_an_earlier_equal_one_is_left(keys, least, most):
    positions = range(len(keys))
    expected = [
        taken
        for length in range(max(least, 0), most + 1)
        for taken in itertools.combinations(positions, length)
        if all(left in taken for at in taken for left in range(at) if keys[left] == keys[at])
    ]
    assert list(lists.subsets(positions, keys, least, most)) == expected


@given(st.integers(1, 5), st.sets(st.integers(0, 24)))
def test_a_line_does_not_run_round_the_edge(width, cells):
    board = {(cell % width, cell // width) for cell in cells}
    lengths = [
        next(n for n in itertools.count() if (x + n * dx, y + n * dy) not in board)
        for x, y in board
        for dx, dy in ((1, 0), (0, 1), (1, 1), (-1, 1))
    ]
    assert lists.longest_line([cell + 7 for cell in cells], 7, width) == max(lengths, default=0)


def test_a_range_can_be_longer_than_python_counts():
    assert lists.size(range(-(2**63), 2**63)) == 2**64
