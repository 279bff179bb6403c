"""What happens in play, as one reader may know it: the data that the log is worded from."""

from __future__ import annotations

from typing import NamedTuple

import attrs

from rulespec_compiler.core import program as graph
from rulespec_compiler.core.expressions import Slot, Value
from rulespec_compiler.model import types


class CardAt(NamedTuple):
    """A card as someone can point to it. `face` is 0 if they have not seen it.

    `position` counts from 0 at the bottom of an ordered place. In any other place it counts the
    copies that lie there. It is None where it would tell nothing apart.
    """

    face: int
    place: int
    position: int | None = None


Item = int | CardAt
Public = Item | tuple[Item, ...]
"""A value that holds no unseen card's id and no copy's number."""


@attrs.frozen
class Decided:
    player: int
    option: graph.Option
    values: tuple[Public, ...]
    ordinal: int


@attrs.frozen
class Rolled:
    name: str
    values: tuple[tuple[int, types.Type], ...]


@attrs.frozen
class CardsMoved:
    source: int
    place: int
    underneath: bool
    cards: tuple[CardAt, ...]


@attrs.frozen
class PiecesMoved:
    source: int
    place: int
    pieces: tuple[tuple[int, int], ...]


@attrs.frozen
class Swapped:
    one: CardAt
    other: CardAt


@attrs.frozen
class Shuffled:
    place: int


@attrs.frozen
class Revealed:
    """`place` is 0 if there were no cards to show."""

    place: int
    audience: tuple[int, ...]
    cards: tuple[CardAt, ...]


@attrs.frozen
class Told:
    """`value` is None for those outside the audience. `about` has the locals that are no secret."""

    operation: graph.Tell
    audience: tuple[int, ...]
    value: Public | None
    about: tuple[Public | None, ...]


@attrs.frozen
class Changed:
    slot: Slot
    key: int | None
    value: Value
    by_chance: bool = False


@attrs.frozen
class SetOff:
    """Stands between two changes to a track, if a trigger makes the second, as after a landing."""


@attrs.frozen
class Eliminated:
    player: int


@attrs.frozen
class Entered:
    """The `value` of a case is the player whom it is about, if that is not the one who acts."""

    operation: graph.Enter
    value: int | None


@attrs.frozen
class Together:
    opens: bool


@attrs.frozen
class Ended:
    ending: int
    winners: tuple[int, ...]


Fact = (
    Decided | Rolled | CardsMoved | PiecesMoved | Swapped | Shuffled | Revealed | Told
    | Changed | SetOff | Eliminated | Entered | Together | Ended
)  # fmt: skip
