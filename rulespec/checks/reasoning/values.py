"""What one value can be: a range, perhaps with the very members, and perhaps none."""

from __future__ import annotations

from collections.abc import Iterable

import attrs

from rulespec_compiler.model import types
from rulespec_compiler.model.constants import ARITHMETIC, ORDERINGS
from rulespec_compiler.model.types import LARGEST

MOST_MEMBERS = 400


@attrs.frozen
class Values:
    """With `low` above `high`, there is nothing but none, if that."""

    low: int
    high: int
    members: frozenset[int] | None = None
    none: bool = False

    @property
    def has_some(self) -> bool:
        return self.low <= self.high

    @property
    def is_impossible(self) -> bool:
        return not (self.has_some or self.none)

    @property
    def only(self) -> int | None:
        return self.low if self.low == self.high and not self.none else None

    def __contains__(self, value: int) -> bool:
        return self.low <= value <= self.high and (self.members is None or value in self.members)

    def __or__(self, other: Values) -> Values:
        none = self.none or other.none
        if not (self.has_some and other.has_some):
            return attrs.evolve(self if self.has_some else other, none=none)
        if self.members is not None and other.members is not None:
            return among(self.members | other.members, none)
        return Values(min(self.low, other.low), max(self.high, other.high), None, none)

    def __and__(self, other: Values) -> Values:
        none = self.none and other.none
        listed = self.members if self.members is not None else other.members
        if listed is not None:
            return among((one for one in listed if one in self and one in other), none)
        return Values(max(self.low, other.low), min(self.high, other.high), None, none)

    def without(self, other: Values) -> Values:
        """Less every value of the other, as far as a range can say that."""
        none = self.none and not other.none
        if self.members is not None:
            return among((one for one in self.members if one not in other), none)
        if self.high - self.low < MOST_MEMBERS:
            return among((x for x in range(self.low, self.high + 1) if x not in other), none)
        return Values(self.low + (self.low in other), self.high - (self.high in other), None, none)

    def __str__(self) -> str:
        if self.low == self.high:
            return f"always {self.low:,}"
        if self.high > LARGEST >> 8:
            return f"at least {self.low:,}"
        if self.low < -LARGEST >> 8:
            return f"at most {self.high:,}"
        return f"between {self.low:,} and {self.high:,}"


def among(members: Iterable[int | None], none: bool = False) -> Values:
    given = set(members)
    some = frozenset(int(one) for one in given if one is not None)
    return Values(min(some, default=1), max(some, default=0), some, none or None in given)


def between(low: int, high: int) -> Values:
    return Values(min(max(low, -LARGEST), LARGEST), max(min(high, LARGEST), -LARGEST))


def truth(can_hold: bool, can_fail: bool) -> Values:
    return (EITHER if can_fail else YES) if can_hold else (NO if can_fail else NOTHING)


YES, NO, EITHER, NOTHING = among([1]), among([0]), among([0, 1]), among([])
NONE = among([None])
ANY = Values(-LARGEST, LARGEST, None, True)


def of_type(type_: types.Type) -> Values:
    match type_:
        case types.Number():
            return Values(type_.low, type_.high, None, type_.optional)
        case types.Truth():
            return EITHER
        case types.Thing() | types.Place():
            return among(type_.ids, type_.optional)
    return ANY


def combine(word: str, left: Values, right: Values) -> Values:
    """Arithmetic. A division may round either way."""
    if not (left.has_some and right.has_some):
        return ANY
    ends = [(a, b) for a in (left.low, left.high) for b in (right.low, right.high)]
    match word:
        case "+" | "-" | "*":
            corners = [ARITHMETIC[word](a, b) for a, b in ends]
        case "/" if right.low > 0:
            corners = [x for a, b in ends for x in (a // b, -(-a // b))]
        case "mod" if right.low > 0:
            corners = [0, right.high - 1]
        case _:
            corners = [-LARGEST, LARGEST]
    return between(min(corners), max(corners))


def compare(word: str, left: Values, right: Values) -> Values:
    if word == "is":
        is_same = (left.only is not None and left.only == right.only) or left == right == NONE
        return truth(not (left & right).is_impossible, not is_same)
    if not (left.has_some and right.has_some):
        return EITHER
    ends = (left.low, right.high), (left.high, right.low)
    return among(ORDERINGS[word](*pair) for pair in ends)
