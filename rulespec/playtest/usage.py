"""The part of a report about what is taken: actions, cards, and the spaces of boards."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence

from rulespec.playtest.document import Cell, Dots, Heat, Section, counted
from rulespec.playtest.figures import Figures, Usage
from rulespec.playtest.subjects import words
from rulespec_compiler.model.world import Grid

CHARTED_CARDS = 8
FEWEST_OFFERS = 30
"""Something must have been refused this often before it is called never taken."""
MOST_NAMED = 6

_SIDES = {"north": (0.5, 1.0), "east": (1.0, 0.5), "south": (0.5, 0.0), "west": (0.0, 0.5)}


def label(card: Usage) -> str:
    return f"{card.name} ({words(card.action).lower()})"


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" * (len(names) > MOST_NAMED)
    return ", ".join(names[:MOST_NAMED]) + more


def headlines(f: Figures) -> Iterator[str]:
    if f.cards and f.cards[0].verdict == "strong":
        best = f.cards[0]
        yield (
            f"The strongest card is {label(best)}: those who take it win {best.takers_win.text()} "
            f"in {counted(best.takers_win.games, 'game')}, where the average is {f.average:.1%}."
        )
    refused = [x for x in (*f.actions, *f.cards) if x.times[0] >= FEWEST_OFFERS and not x.times[1]]
    if refused:
        names = [words(x.name).lower() if x.name == x.action else label(x) for x in refused]
        yield f"Often offered and never taken: {_some(names)}."


def sections(f: Figures) -> Iterator[Section]:
    studied = f"From {counted(f.studied, 'game')}."
    yield _cards(f, studied)
    rows: list[list[Cell]] = [
        [words(x.name), x.offered, x.per_game, x.taken, x.by_winner] for x in f.actions
    ]
    columns = ["", "Games it is offered in", "Times a game", "Offers taken", "Taken by a winner"]
    used = sorted((x for x in f.actions if x.times[0]), key=lambda x: -x.taken.value)
    chart = Dots([(words(x.name), x.taken) for x in used[:40]], "Offers taken")
    yield Section("Actions", columns, rows, studied, [chart] if len(used) > 1 else [], brief=0)
    for grid in f.subjects.world.grids:
        yield _board(f, grid, studied)


def _cards(f: Figures, studied: str) -> Section:
    rows: list[list[Cell]] = [
        [label(x), x.takers_win, f"{x.takers_win.games:,}", x.taken, x.verdict] for x in f.cards
    ]
    taken = [card for card in f.cards if card.takers_win.games]
    weakest = sorted(taken[CHARTED_CARDS:], key=lambda card: card.takers_win.high)[:CHARTED_CARDS]
    shown = [*taken[:CHARTED_CARDS], *reversed(weakest)]
    chart = Dots(
        [(label(card), card.takers_win) for card in shown],
        "Games won by those who take it. The line is the average.",
        f.average,
        [label(card) for card in shown if card.verdict],
    )
    note = (
        f"{studied} A card is strong or weak if its takers win more or less than the average, "
        "allowing for the number of cards. That is a hint and no proof: a player who is ahead can "
        "afford more. To test a card, change it in a variant and use rulespec compare."
    )
    columns = ["", "Its takers win", "Games", "Offers taken", ""]
    return Section("Cards", columns, rows, note, [chart] if shown else [], brief=3)


def _board(f: Figures, grid: Grid, studied: str) -> Section:
    kinds = filter(None, (grid.cells, grid.rows, grid.columns, grid.edges))
    spaces = {id_: f.spaces[id_] for kind in kinds for id_ in kind.ids if id_ in f.spaces}
    things = f.subjects.world.things

    def heat(value: Callable[[Usage], float], axis: str, is_rate: bool) -> Heat:
        def at(column: int, row: int) -> float:
            ways = (grid.cell(column + 1, row + 1), grid.columns.ids[column], grid.rows.ids[row])
            return next((value(spaces[way]) for way in ways if way in spaces), math.nan)

        edges = []
        for edge in spaces.keys() & set(grid.edges.ids if grid.edges else ()):
            column, row, side = things[edge].parts
            x, y = _SIDES[things[side].name]
            edges.append((column - 1 + x, row - 1 + y, x != 0.5, value(spaces[edge])))
        rows = [[at(column, row) for column in range(grid.width)] for row in range(grid.height)]
        return Heat(rows, sorted(edges), axis, is_rate)

    charts = [
        heat(lambda space: space.per_game.value, "Times chosen in a game", False),
        heat(lambda space: space.by_winner.value, "Chosen by a winner", True),
    ]
    rows: list[list[Cell]] = [[x.name, x.per_game, x.taken, x.by_winner] for x in spaces.values()]
    note = f"{studied} A space counts when a move names it, or a card that lies on it."
    columns = ["", "Times a game", "Offers taken", "Chosen by a winner"]
    return Section(f"The {words(grid.name).lower()}", columns, rows, note, charts, brief=0)
