"""How things move on a grid: the grid in, a picture of a step and of each kind of path out.

The arrows follow the same geometry as play, and only what the rules use is drawn.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence

from rulespec.book.document import Figure
from rulespec.book.edition import Edition
from rulespec.english.survey import contents
from rulespec.scene import svg_parts
from rulespec.scene.svg import LINE, Canvas, Point
from rulespec.scene.svg_parts import Box
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import geometry, types
from rulespec_compiler.model.world import Grid

_CELL = 32
_DOT = 7.5
_MARGIN = 12
_STEPS = (3, 2)


def figures(edition: Edition, grid: Grid) -> Iterator[Figure]:
    edges = grid.edges.ids if grid.edges else ()
    uses = [
        node
        for named in edition.passages
        for node in contents(named)
        if isinstance(node, ex.Builtin) and node.name in ("path", "neighbours")
        if _ids(node.arguments[0]) & {*edges, *grid.cells.ids}
    ]
    on_edges = any(_ids(use.arguments[0]).intersection(edges) for use in uses)
    drawer = _Drawer(edition, grid, edges if on_edges else grid.cells.ids)
    crossings = {id_ for use in uses if use.name == "path" for id_ in _ids(use.arguments[3])}
    drawn = [drawer.step()] if on_edges else []
    drawn += filter(None, map(drawer.path, sorted(crossings)))
    if drawn and drawer.width <= edition.width:
        style, said = edition.theme.style, " ".join(words for _, words in drawn)
        row = svg_parts.flow(style, (box for box, _ in drawn), edition.width, 4, 8)
        yield Figure(row.canvas.picture(row.width, row.height, said), edition.say("paths"))


def _ids(expr: ex.Expr) -> frozenset[int]:
    return expr.type.ids if isinstance(expr.type, types.Thing) else frozenset()


class _Drawer:
    def __init__(self, edition: Edition, grid: Grid, spaces: Sequence[int]) -> None:
        self.edition, self.grid, self.world = edition, grid, edition.rules.world
        self.style = edition.theme.style
        self.width = grid.width * _CELL + 2 * _MARGIN
        middle = self.width / 2, grid.height * _CELL / 2 + _MARGIN
        self.spaces = sorted(spaces, key=lambda space: math.dist(self.at(space), middle))

    def at(self, space: int) -> Point:
        column, row, *side = self.world.things[space].parts
        dx, dy = geometry.STEPS[self.world.things[side[0]].name] if side else (0, 0)
        x, y = column - (1 - dx) / 2, self.grid.height - row + (1 - dy) / 2
        return _MARGIN + x * _CELL, _MARGIN + y * _CELL

    def step(self) -> tuple[Box, str]:
        start = self.spaces[0]
        return self._drawn("one_step", start, geometry.neighbours(self.world, start), False)

    def path(self, crossing: int) -> tuple[Box, str] | None:
        """The most central one that would leave the grid at its second step."""
        word = self.world.things[crossing].name
        directions = self.world.built_in["Direction"].ids[word == "bouncing" :: 2]
        for steps, start, direction in itertools.product(_STEPS, self.spaces, directions):
            passed = geometry.path(self.world, start, direction, steps, crossing)
            ahead = geometry.ray(self.world, start, direction)
            assert isinstance(passed, tuple) and isinstance(ahead, tuple)
            if len(ahead) == 1 and len({start, *passed}) == steps + 1:
                return self._drawn(word, start, passed, True)
        return None

    def _drawn(self, word: str, start: int, ends: Sequence[int], in_turn: bool) -> tuple[Box, str]:
        canvas, style, names = Canvas(self.style), self.style, self.edition.names
        for column, row in itertools.product(range(self.grid.width), range(self.grid.height)):
            left, top = _MARGIN + column * _CELL, _MARGIN + row * _CELL
            canvas.rect(left + 3, top + 3, _CELL - 6, _CELL - 6, style.tint, style.line, radius=2)
        points = [self.at(space) for space in (start, *ends)]
        for before, (x, y) in itertools.pairwise(points):
            _join(canvas, before if in_turn else points[0], (x, y))
        canvas.circle(*points[0], _DOT - 2, style.accent, None)
        for number, (x, y) in enumerate(points[1:], 1):
            canvas.circle(x, y, _DOT, style.paper, style.accent)
            canvas.lines(x, y - 6.4, [str(number if in_turn else 1)], bold=True, anchor="middle")
        title, bottom = self.edition.say(word), self.grid.height * _CELL + 2 * _MARGIN
        canvas.lines(self.width / 2, bottom, [title], style.accent, bold=True, anchor="middle")
        said = f"{title}, from {names.thing(start)}: {', '.join(map(names.thing, ends))}."
        return Box(canvas, self.width, bottom + LINE + 2), said


def _join(canvas: Canvas, start: Point, end: Point) -> None:
    """A step that wraps leaves the grid as an arrow, and comes back in as a line."""
    apart = math.dist(start, end)
    if apart < 1.5 * _CELL:
        canvas.path([start, end], canvas.style.accent)
        return
    reach = (_CELL / 2 + _MARGIN - 1) / apart
    dx, dy = (start[0] - end[0]) * reach, (start[1] - end[1]) * reach
    canvas.arrow([start, (start[0] + dx, start[1] + dy)])
    canvas.path([(end[0] - dx, end[1] - dy), end], canvas.style.accent)
