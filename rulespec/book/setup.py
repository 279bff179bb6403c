"""What differs with the number of players: the rules at each count in, rows of a table out.

They add to the lookups by players what only follows from the rules: the size of the board, the
cards that the setup leaves in play, and values that are fixed once the count is known.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator

from rulespec.book.edition import Edition
from rulespec.english import grammar
from rulespec.english.names import Names
from rulespec.game import Game
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model.constants import Evaluator, NotConstant
from rulespec_compiler.model.walk import find
from rulespec_compiler.model.world import Kind


def by_player_count(
    edition: Edition, removed: Callable[[Game], tuple[int, ...]]
) -> Iterator[tuple[str, ...]]:
    """Each row is a label and then a cell for each count. `removed` gives the cards left out."""
    counts = edition.rules.player_counts
    games = map(edition.game_for, counts if len(counts) > 1 else ())
    columns = [dict(_column(edition, game, removed(game))) for game in games]
    for label in dict.fromkeys(label for column in columns for label in column):
        cells = [column.get(label, "–") for column in columns]
        if len(set(cells)) > 1:
            yield label, *cells


def _column(edition: Edition, game: Game, gone: tuple[int, ...]) -> Iterator[tuple[str, str]]:
    world, names = game.rules.world, Names(game.rules)
    for grid in world.grids:
        if not any(isinstance(read.what, ru.Table) for read in find(grid.size, ex.Read)):
            yield edition.say("size_of", grid=names.label(grid)), f"{grid.width} × {grid.height}"
    for named in game.rules.declarations:
        if isinstance(named, Kind) and named.family == "card" and not named.in_a_program:
            label = edition.say("in_play", things=grammar.capital(names.kinds(named)))
            yield label, grammar.digits(len(set(named.ids).difference(gone)))
        elif isinstance(named, ru.Define) and named.value and not ru.inputs(named):
            with contextlib.suppress(NotConstant):
                value = Evaluator(world).value(named.value, {})
                if isinstance(value, int) and not named.in_a_program:
                    yield grammar.capital(names.label(named)), names.value(value, named.type)
