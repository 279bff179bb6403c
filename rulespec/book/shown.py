"""All in a rulebook that needs the game to be played: an edition in, its nodes out."""

from __future__ import annotations

import attrs

from rulespec.book.document import Node
from rulespec.book.edition import Edition


@attrs.frozen
class Shown:
    by_players: tuple[tuple[str, ...], ...] = ()
    start: tuple[Node, ...] = ()
    examples: tuple[Node, ...] = ()
    sample_round: tuple[Node, ...] = ()


def shown(edition: Edition) -> Shown:
    from rulespec.book.positions import Positions
    from rulespec.book.setup import by_player_count

    positions = Positions(edition)
    return Shown(
        tuple(by_player_count(edition, positions.removed)),
        tuple(positions.at_the_start()),
        tuple(positions.examples()),
        tuple(positions.sample_round()),
    )
