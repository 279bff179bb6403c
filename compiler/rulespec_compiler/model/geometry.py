"""Relations between the spaces of a grid. Each is a pure function, which lowering makes a table.

Cells and edges share one plane of half steps: the cell in column c and row r is at (2c-1, 2r-1),
and its edges are one half step away.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import attrs

from rulespec_compiler.model.types import Value
from rulespec_compiler.model.world import Grid, Kind, World

Point = tuple[int, int]

STEPS: dict[str, Point] = {
    "north": (0, 1), "north_east": (1, 1), "east": (1, 0), "south_east": (1, -1),
    "south": (0, -1), "south_west": (-1, -1), "west": (-1, 0), "north_west": (-1, 1),
}  # fmt: skip
"""The directions, clockwise."""


@attrs.frozen
class Function:
    """A parameter or result is a built-in kind, `number`, `truth`, or `space` (a cell or an edge).

    As a result, `same` is the kind of the first argument.
    """

    run: Callable[..., Value]
    parameters: tuple[str, ...]
    result: str
    is_member: bool = True
    many: bool = False
    is_set: bool = False
    optional: bool = False


FUNCTIONS: dict[str, Function] = {}
_Run = TypeVar("_Run", bound=Callable[..., Value])


def _function(*parameters: str, gives: str, **options: Any) -> Callable[[_Run], _Run]:
    def register(run: _Run) -> _Run:
        FUNCTIONS[run.__name__] = Function(run, parameters, gives, **options)
        return run

    return register


def _directions(world: World) -> tuple[int, ...]:
    return world.built_in["Direction"].ids


def _step(world: World, direction: int) -> Point:
    return STEPS[world.things[direction].name]


def _point(world: World, space: int) -> Point:
    column, row, *side = world.things[space].parts
    dx, dy = _step(world, side[0]) if side else (0, 0)
    return 2 * column - 1 + dx, 2 * row - 1 + dy


def edge_points(width: int, height: int) -> list[Point]:
    """Where the edges of a grid are, in the order of their ids."""
    return [(x, y) for y in range(2 * height + 1) for x in range(2 * width + 1) if (x + y) % 2]


def _space_at(grid: Grid, x: int, y: int) -> int | None:
    if x % 2 and y % 2:
        return grid.cell((x + 1) // 2, (y + 1) // 2)
    if grid.edges and (x + y) % 2 and 0 <= x <= 2 * grid.width and 0 <= y <= 2 * grid.height:
        return grid.edges.ids[(y * (2 * grid.width + 1) + x) // 2]
    return None


def _stride(point: Point, step: Point) -> Point | None:
    """One move: from a cell any way, from an edge lengthwise or diagonally."""
    (x, y), (dx, dy) = point, step
    if x % 2 and y % 2:
        return 2 * dx, 2 * dy
    if dx and dy:
        return step
    return (2 * dx, 2 * dy) if (x if dx else y) % 2 else None


@_function("Cell", gives="number")
def column(world: World, cell: int) -> Value:
    return world.things[cell].parts[0]


@_function("Cell", gives="number")
def row(world: World, cell: int) -> Value:
    return world.things[cell].parts[1]


@_function("Player", gives="Direction")
def forward(world: World, player: int) -> int:
    quarter_turns = (player - 1) * (2 if world.players == 2 else 1)
    return _directions(world)[2 * quarter_turns % 8]


@_function("Player", gives="Direction", many=True)
def forwards(world: World, player: int) -> Value:
    ring = _directions(world)
    ahead = ring.index(forward(world, player))
    return tuple(ring[(ahead + turn) % 8] for turn in (-1, 0, 1))


@_function("Cell", "Player", gives="number")
def row_from(world: World, cell: int, player: int) -> Value:
    grid, (across, up) = world.grid_of(cell), world.things[cell].parts
    rows = {
        "north": up, "east": across,
        "south": grid.height + 1 - up, "west": grid.width + 1 - across,
    }  # fmt: skip
    return rows[world.things[forward(world, player)].name]


@_function(gives="Direction", is_member=False, many=True, is_set=True)
def sides(world: World) -> tuple[int, ...]:
    return _directions(world)[::2]


@_function(gives="Direction", is_member=False, many=True, is_set=True)
def diagonals(world: World) -> Value:
    return _directions(world)[1::2]


@_function("Direction", "number", gives="Direction", is_member=False)
def turned(world: World, direction: int, quarter_turns: int) -> Value:
    ring = _directions(world)
    return ring[(ring.index(direction) + 2 * quarter_turns) % 8]


@_function("space", "Direction", gives="same", optional=True)
def toward(world: World, space: int, direction: int) -> int | None:
    x, y = _point(world, space)
    stride = _stride((x, y), _step(world, direction))
    return _space_at(world.grid_of(space), x + stride[0], y + stride[1]) if stride else None


@_function("space", "directions", gives="same", many=True, is_set=True)
def toward_each(world: World, space: int, directions: tuple[int, ...]) -> tuple[int, ...]:
    """`toward`, written with several directions."""
    reached = {toward(world, space, direction) for direction in directions}
    return tuple(sorted(found for found in reached if found))


@_function("space", gives="same", many=True, is_set=True)
def neighbours(world: World, space: int) -> tuple[int, ...]:
    is_cell = len(world.things[space].parts) == 2
    return toward_each(world, space, _directions(world)[:: 2 if is_cell else 1])


@_function("space", "space", gives="truth")
def is_next_to(world: World, space: int, other: int) -> Value:
    return other in neighbours(world, space)


@_function("space", "Direction", gives="same", many=True)
def ray(world: World, space: int, direction: int) -> Value:
    passed: list[int] = []
    while ahead := toward(world, passed[-1] if passed else space, direction):
        passed.append(ahead)
    return tuple(passed)


@_function("Cell", "Direction", gives="Edge", optional=True)
def edge(world: World, cell: int, side: int) -> int | None:
    (x, y), (dx, dy) = _point(world, cell), _step(world, side)
    return _space_at(world.grid_of(cell), x + dx, y + dy)


@_function("Cell", "Cell", gives="Edge", is_member=False, optional=True)
def edge_between(world: World, cell: int, other: int) -> Value:
    if not is_next_to(world, cell, other):
        return None
    (x, y), (u, v) = _point(world, cell), _point(world, other)
    return _space_at(world.grid_of(cell), (x + u) // 2, (y + v) // 2)


@_function("Edge", gives="Cell", many=True)
def cells(world: World, space: int) -> Value:
    """The one or two cells beside an edge, north or west first."""
    x, y = _point(world, space)
    points = [(x, y + 1), (x, y - 1)] if x % 2 else [(x - 1, y), (x + 1, y)]
    beside = (_space_at(world.grid_of(space), *point) for point in points)
    return tuple(cell for cell in beside if cell)


@_function("Edge", gives="Direction", many=True, is_set=True)
def lengthwise(world: World, space: int) -> Value:
    point = _point(world, space)
    return tuple(side for side in sides(world) if _stride(point, _step(world, side)))


@_function("space", "Direction", "number", "Crossing", gives="same", is_member=False, many=True)
def path(world: World, start: int, direction: int, steps: int, crossing: int) -> Value:
    grid, (x, y) = world.grid_of(start), _point(world, start)
    stride = _stride((x, y), _step(world, direction))
    if stride is None:
        return ()
    wraps = world.things[crossing].name == "wrapping"

    def advance(at: int, by: int, end: int) -> Point:
        if 0 <= at + by <= end:
            return at + by, by
        if wraps:
            return (at + by) % end, by
        return (at - by if 0 <= at - by <= end else at), -by

    dx, dy = stride
    passed = []
    for _ in range(steps):
        x, dx = advance(x, dx, 2 * grid.width)
        y, dy = advance(y, dy, 2 * grid.height)
        passed.append(_space_at(grid, x, y))
    return tuple(space for space in passed if space)


def line_cells(world: World, line: int) -> tuple[int, ...]:
    """The cells of a row from the left, or of a column from the bottom."""
    grid, (number,) = world.grid_of(line), world.things[line].parts
    if world.things[line].kind is grid.rows:
        return grid.cells.ids[(number - 1) * grid.width : number * grid.width]
    return grid.cells.ids[number - 1 :: grid.width]


def combine(world: World, kind: Kind, parts: tuple[int, ...]) -> int | None:
    """The thing with these parts. An edge goes by either of its cells."""
    grid = next((grid for grid in world.grids if grid.edges is kind), None)
    if grid:
        cell = grid.cell(parts[0], parts[1])
        return edge(world, cell, parts[2]) if cell else None
    return next((id_ for id_ in kind.ids if world.things[id_].parts == parts), None)
