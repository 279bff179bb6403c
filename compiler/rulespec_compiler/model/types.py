"""The types of values, shared by the checked rules and the core.

Every player, card, sort of piece, member of a kind and place is a *thing* with an id of its own,
from 1 up. A type names the ids or the range that a value can have, so every value is finite.
"""

from __future__ import annotations

from collections.abc import Mapping

import attrs

LARGEST = 2**63 - 1
"""Arithmetic is 64-bit: a number lies between -LARGEST and LARGEST."""


@attrs.frozen
class Number:
    """`kind` names a kind of number, such as Money, and only affects wording."""

    low: int = -LARGEST
    high: int = LARGEST
    optional: bool = False
    kind: str | None = None


@attrs.frozen
class Truth:
    pass


@attrs.frozen
class Thing:
    ids: frozenset[int]
    optional: bool = False


@attrs.frozen
class Place:
    ids: frozenset[int]
    optional: bool = False


Scalar = Number | Truth | Thing | Place


@attrs.frozen
class Many:
    """At most `most` items. A set has no item twice and runs in ascending order."""

    item: Scalar
    most: int
    is_set: bool = False
    least: int = 0


@attrs.frozen
class Amount:
    """How many pieces there are of each sort."""

    sorts: frozenset[int]


Type = Scalar | Many | Amount

TRUTH = Truth()
NONE = Thing(frozenset(), optional=True)
"""The type of the word `none`."""
EMPTY = Many(Thing(frozenset()), 0, is_set=True)
"""The type of `[]`."""

Value = int | tuple[int, ...] | Mapping[int, int] | None
"""A constant: a number, truth or id; a collection; an amount without its zeros; or none."""


def number(low: int, high: int, kind: str | None = None) -> Number:
    """A range, cut to what 64 bits hold."""
    return Number(min(max(low, -LARGEST), LARGEST), max(min(high, LARGEST), -LARGEST), kind=kind)


def is_optional(type_: Type) -> bool:
    return isinstance(type_, Number | Thing | Place) and type_.optional


def optional(type_: Type, wanted: bool = True) -> Type:
    """The type with or without none. For a truth, a collection or an amount, none is empty."""
    if isinstance(type_, Number | Thing | Place):
        return attrs.evolve(type_, optional=wanted)
    if isinstance(type_, Many) and wanted:
        return attrs.evolve(type_, least=0)
    return type_


def join(one: Type, other: Type) -> Type | None:
    """The smallest type that holds both, if there is one."""
    if one == other:
        return one
    if NONE in (one, other):
        rest = other if one == NONE else one
        return optional(rest) if isinstance(rest, Number | Thing | Place) else None
    if EMPTY in (one, other):
        rest = other if one == EMPTY else one
        return optional(rest) if isinstance(rest, Many | Amount) else None
    match one, other:
        case Number(), Number():
            low, high = min(one.low, other.low), max(one.high, other.high)
            return Number(low, high, one.optional or other.optional, one.kind or other.kind)
        case (Thing(), Thing()) | (Place(), Place()):
            assert isinstance(one, Thing | Place) and isinstance(other, Thing | Place)
            return type(one)(one.ids | other.ids, one.optional or other.optional)
        case Amount(), Amount():
            return Amount(one.sorts | other.sorts)
        case Many(), Many():
            item = join(one.item, other.item)
            if isinstance(item, Scalar):
                most, least = max(one.most, other.most), min(one.least, other.least)
                return Many(item, most, one.is_set and other.is_set, least)
    return None


def values_of(type_: Scalar) -> range | list[int]:
    """Every value of the type but none, in ascending order."""
    match type_:
        case Number(low=low, high=high):
            return range(low, high + 1)
        case Truth():
            return range(2)
    return sorted(type_.ids)


def size(type_: Scalar) -> int:
    """How many values the type has, without none."""
    if isinstance(type_, Number):
        return max(0, type_.high - type_.low + 1)
    return 2 if isinstance(type_, Truth) else len(type_.ids)
