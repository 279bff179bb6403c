"""What differs with the number of players: the rules at each count in, rows of a table out.

They add to the lookups by players what only follows from the rules: the size of the board, the
cards that the setup leaves in play, and values that are fixed once the count is known.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping

from rulespec.book.edition import Edition
from rulespec.english import grammar
from rulespec.english.names import Names
from rulespec.game import Game
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model.constants import Evaluator, NotConstant
from rulespec_compiler.model.walk import find
from rulespec_compiler.model.world import Kind


def rows(columns: Mapping[int, Mapping[str, str]]) -> Iterator[tuple[str, ...]]:
    """From the `column` of each count: a label and its cells, where those are not all alike."""
    ordered = [columns[players] for players in sorted(columns)]
    for label in dict.fromkeys(label for one in ordered for label in one):
        cells = [one.get(label, "–") for one in ordered]
        if len(set(cells)) > 1:
            yield label, *cells


def column(edition: Edition, game: Game, gone: tuple[int, ...]) -> Iterator[tuple[str, str]]:
    """Labels and cells. `gone` are the cards that the setup takes out of the game."""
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
