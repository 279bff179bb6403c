"""Boards to play on: a game's grids, loops and trails in, pictures of a page each out.

A board that is larger than the page is cut between its spaces. A space grows until its words fit.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Mapping

import attrs

from rulespec.book.edition import Edition
from rulespec.book.faces import Face, faces
from rulespec.english import grammar
from rulespec.english.survey import is_stood_on
from rulespec.scene import Stage
from rulespec.scene.routes import routes
from rulespec.scene.svg import LINE, Canvas, Picture, ink_on, ring, snake, wrap
from rulespec_compiler.model.world import Grid, Kind

_LEAST_CELL = 60
_SPACE = 88
_PAD = 4
_ARROW = 20


@attrs.frozen
class Panel:
    """`caption` says which part of the `board` this is."""

    board: str
    caption: str
    picture: Picture


@attrs.frozen
class _Space:
    """`onward` is the way to the next space of a trail."""

    title: str
    lines: tuple[str, ...] = ()
    colour: str | None = None
    onward: tuple[int, int] | None = None


_Spaces = Mapping[tuple[int, int], _Space]


def panels(edition: Edition, width: float, height: float, tile: float) -> Iterator[Panel]:
    boards = [kind for kind in routes(edition.rules) if is_stood_on(edition.rules, kind)]
    for named in edition.rules.declarations:
        # Tiles with streets between them are the board themselves.
        if isinstance(named, Grid) and not (named.family.cards and named.edges):
            side = min(width / named.width, height / named.height, tile) - 0.5
            side = tile if named.family.cards else max(_LEAST_CELL, side)
            title = grammar.capital(edition.names.label(named))
            yield from _cut(edition, title, _cells(edition, named), side, width, height)
        elif isinstance(named, Kind) and named in boards:
            spaces, side, arrow = _route(edition, named), _SPACE, 0 if named.in_a_loop else _ARROW
            while side < width and any(_height(s, side) + arrow > side for s in spaces.values()):
                side += 8
            if not named.in_a_loop:
                spaces = _winding(list(spaces.values()), max(1, int(width // side)))
            yield from _cut(edition, edition.say("the_board"), spaces, side, width, height)


def _winding(spaces: list[_Space], across: int) -> _Spaces:
    spots = snake(len(spaces), across)
    ways = [*((u - x, v - y) for (x, y), (u, v) in itertools.pairwise(spots)), None]
    return {
        spot: attrs.evolve(space, onward=way)
        for spot, space, way in zip(spots, spaces, ways, strict=True)
    }


def _cells(edition: Edition, grid: Grid) -> _Spaces:
    return {
        (at % grid.width, grid.height - 1 - at // grid.width): _Space(
            "", (edition.names.thing(id_),)
        )
        for at, id_ in enumerate(grid.cells.ids)
    }


def _route(edition: Edition, kind: Kind) -> _Spaces:
    found, card_of = faces(edition, kind), Stage(edition.rules).card_of
    kinds = edition.rules.world.kinds_of(card_of.values())
    cards = {card.id: card for other in kinds for card in faces(edition, other)}
    spots = ring(len(found), -(-len(found) // 4) + 1)
    return {
        spot: _space(number, face, cards.get(card_of.get(face.id, 0)))
        for number, (spot, face) in enumerate(zip(spots, found, strict=True), 1)
    }


def _space(number: int, face: Face, card: Face | None) -> _Space:
    """A space that stands for a card, as a street does for its deed, shows its first lines."""
    fields = card.fields[:2] if card else face.fields
    lines = (
        f"{label}: {value}"
        for label, value in fields
        if f" {value.lower()} " not in f" {face.title.lower()} "
        and not re.fullmatch(r"\W?0", value)
    )
    return _Space(f"{number}. {face.title}", (*lines, *face.prose), (card or face).colour)


def _wrapped(space: _Space, side: float) -> tuple[list[str], list[str]]:
    title = wrap(space.title, side - 2 * _PAD, bold=True) if space.title else []
    return title, [line for text in space.lines for line in wrap(text, side - 2 * _PAD)]


def _height(space: _Space, side: float) -> float:
    return sum(map(len, _wrapped(space, side))) * LINE + 3 * _PAD


def _cut(
    edition: Edition, title: str, spaces: _Spaces, side: float, width: float, height: float
) -> Iterator[Panel]:
    size = [max(spot[axis] for spot in spaces) + 1 for axis in (0, 1)]
    counts = [
        -(-n // max(1, int(room // side))) for n, room in zip(size, (width, height), strict=True)
    ]
    across, down = (-(-n // count) for n, count in zip(size, counts, strict=True))
    for row in range(counts[1]):
        for column in range(counts[0]):
            here = {
                (x - column * across, y - row * down): space
                for (x, y), space in spaces.items()
                if (x // across, y // down) == (column, row)
            }
            if not here:
                continue
            canvas = Canvas(edition.theme.style)
            for (x, y), space in here.items():
                _draw(canvas, space, 0.5 + x * side, 0.5 + y * side, side)
            part = edition.say("board_part", board=title, row=row + 1, column=column + 1)
            said = "; ".join(", ".join(filter(None, [s.title, *s.lines])) for s in here.values())
            picture = canvas.picture(across * side + 1, down * side + 1, f"{title}: {said}.")
            yield Panel(title, title if counts == [1, 1] else part, picture)


def _draw(canvas: Canvas, space: _Space, x: float, y: float, side: float) -> None:
    style, (title, lines) = canvas.style, _wrapped(space, side)
    band = len(title) * LINE + 1.5 * _PAD if title else 0
    fill = space.colour or style.tint
    canvas.rect(x, y, side, band, fill)
    canvas.lines(x + side / 2, y + _PAD - 1, title, ink_on(fill), bold=True, anchor="middle")
    canvas.lines(x + _PAD, y + band + _PAD - 1, lines, style.ink if title else style.muted)
    canvas.rect(x, y, side, side, "none", style.ink)
    if space.onward:
        (dx, dy), middle = space.onward, (x + side / 2, y + side - 12)
        canvas.arrow([(middle[0] - 9 * d * dx, middle[1] - 8 * d * dy) for d in (1, -1)])
