"""What differs with the number of players: the rules at each count in, one table out.

Lookups by the number of players have tables of their own. This one adds what follows from the
rules: pieces for each player, the size of the board, and the cards that the setup leaves in play.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator

from rulespec.book.document import table
from rulespec.book.edition import Edition
from rulespec.english import grammar
from rulespec.english.names import Names
from rulespec.english.text import Table
from rulespec.game import Game
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model.constants import Evaluator, NotConstant
from rulespec_compiler.model.world import Kind


def by_player_count(
    edition: Edition, removed: Callable[[Game], tuple[int, ...]]
) -> Iterator[Table]:
    """`removed` gives the cards that the setup takes out."""
    counts = edition.rules.player_counts
    games = map(edition.game_for, counts if len(counts) > 1 else ())
    columns = [dict(_column(edition, game, removed(game))) for game in games]
    labels = dict.fromkeys(label for column in columns for label in column)
    rows = [[label, *(column.get(label, "–") for column in columns)] for label in labels]
    if rows := [row for row in rows if len(set(row[1:])) > 1]:
        head = [edition.say("players_column"), *map(str, counts)]
        yield table(head, rows, edition.say("by_players"))


def _column(edition: Edition, game: Game, gone: tuple[int, ...]) -> Iterator[tuple[str, str]]:
    world, names = game.rules.world, edition.names
    for grid in world.grids:
        yield edition.say("size_of", grid=names.label(grid)), f"{grid.width} × {grid.height}"
    for named in game.rules.declarations:
        if isinstance(named, Kind) and named.family != "kind" and not named.in_a_program:
            count = sum(world.things[id_].count for id_ in named.ids)
            count -= sum(card in named.ids for card in gone)
            label = edition.say("in_play", things=grammar.capital(names.kinds(named)))
            yield label, grammar.digits(count)
        elif isinstance(named, ru.Define) and named.value and not ru.inputs(named):
            with contextlib.suppress(NotConstant):
                value = Evaluator(world).value(named.value, {})
                if isinstance(value, int) and not named.in_a_program:
                    yield (
                        grammar.capital(names.label(named)),
                        Names(game.rules).value(value, named.type),
                    )
