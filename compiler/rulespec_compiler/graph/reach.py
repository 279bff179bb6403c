"""What can be reached in a graph. Lowering does without networkx, which is slow to import."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def reachable(starts: Iterable[T], following: Callable[[T], Iterable[T]]) -> list[T]:
    """The starts and all that follows them, nearest first."""
    found = list(met := dict.fromkeys(starts))
    for node in found:
        new = dict.fromkeys(one for one in following(node) if one not in met)
        met |= new
        found += new
    return found
