"""The part of a report about what is taken: actions, cards, and the spaces of boards."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence

from rulespec.playtest.document import Cell, Dots, Heat, Section, counted, sized
from rulespec.playtest.figures import Card, Figures, Usage
from rulespec.playtest.intervals import Estimate
from rulespec.playtest.subjects import words
from rulespec.scene.svg import ring
from rulespec_compiler.model.world import Grid, Kind

CHARTED_CARDS = 8
FEWEST_OFFERS = 30
"""Something must have been refused this often before it is called never taken."""
MOST_NAMED = 6
ROW_LENGTH = 10

_SIDES = {"north": (0.5, 1.0), "east": (1.0, 0.5), "south": (0.5, 0.0), "west": (0.0, 0.5)}


def label(card: Card) -> str:
    return f"{card.usage.name} ({words(card.action).lower()})"


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" * (len(names) > MOST_NAMED)
    return ", ".join(names[:MOST_NAMED]) + more


def strongest(f: Figures) -> Iterator[str]:
    if f.cards and f.cards[0].verdict == "strong":
        best, wins = f.cards[0], f.cards[0].usage.takers_win
        yield (
            f"The strongest card is {label(best)}: those who take it win {wins.text()} "
            f"in {counted(wins.games, 'game')}, where par is {best.par.text()}."
        )


def never_taken(f: Figures) -> Iterator[str]:
    named = [(words(x.name).lower(), x) for x in f.actions] + [(label(x), x.usage) for x in f.cards]
    if refused := [name for name, x in named if x.times[0] >= FEWEST_OFFERS and not x.times[1]]:
        yield f"Often offered and never taken: {_some(refused)}."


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
    for route, stops in f.stops.items():
        yield _route(route, stops, studied)


def _cards(f: Figures, studied: str) -> Section:
    rows: list[list[Cell]] = [
        [*sized(label(x), x.usage.takers_win), x.par, x.usage.taken, x.verdict or ""]
        for x in f.cards
    ]
    taken = [card for card in f.cards if card.usage.takers_win.games]
    weakest = sorted(
        taken[CHARTED_CARDS:], key=lambda card: card.usage.takers_win.high - card.par.value
    )
    shown = [*taken[:CHARTED_CARDS], *weakest[:CHARTED_CARDS]]
    shown.sort(key=lambda card: card.par.value - card.usage.takers_win.value)
    chart = Dots(
        [(label(card), card.usage.takers_win) for card in shown],
        "Games won by those who take it. The black mark is par.",
        marked=[label(card) for card in shown if card.verdict],
        ticks=[card.par.value for card in shown],
    )
    note = (
        f"{studied} Par is how often those who take other cards by the same action win. A card is "
        "strong or weak, and orange, if it is clearly off par. That is a hint and no proof: a "
        "player who is ahead can afford more. To test a card, change it and use rulespec compare."
    )
    columns = ["", "Its takers win", "Games", "Par", "Offers taken", ""]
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


def _route(route: Kind, stops: Sequence[tuple[str, Estimate]], studied: str) -> Section:
    count, axis = len(stops), "Turns that begin there, in a game"
    if route.in_a_loop:
        spots, order = ring(count, count // 4 + 1), "clockwise"
    else:
        spots, order = [(at % ROW_LENGTH, at // ROW_LENGTH) for at in range(count)], "row by row"
    cells = {spot: estimate.value for spot, (_, estimate) in zip(spots, stops, strict=True)}
    width, height = (max(along) + 1 for along in zip(*spots, strict=True))
    rows = [[cells.get((x, y), math.nan) for x in range(width)] for y in reversed(range(height))]
    busiest = _some([name for name, _ in sorted(stops, key=lambda x: -x[1].value)[:MOST_NAMED]])
    note = f"{studied} The map runs {order} from {stops[0][0]}, at top left. Busiest: {busiest}."
    title = f"Where players stand: {words(route.variable).lower()}"
    chart = Heat(rows, [], axis, is_rate=False, has_axes=False)
    return Section(title, ["", axis], [list(stop) for stop in stops], note, [chart], brief=0)
