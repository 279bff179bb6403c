"""Draws grids and loops: a board of a scene and a width in, a box out.

Type never shrinks: a grid that is too wide is drawn in strips, one under the other.
"""

from __future__ import annotations

import itertools

from rulespec.scene import svg_parts as parts
from rulespec.scene import wording
from rulespec.scene.parts import Board, Cell, Loop, Spot, Stop
from rulespec.scene.svg import LINE, Canvas, Style, colour_in, ink_on, ring, snake, text_width, wrap
from rulespec.scene.svg_parts import TOKEN, Box

_LABELS = 12
_STREET = 17
_SMALL_CELL = 26
_WIDEST_CELL = 104
_STOP = 100
_LANE = 20
_LINK = 10
_TRAIL_STOP = 76
_TALLEST_RING = 380
_TURNS = {"north": 0, "east": 90, "south": 0, "west": -90}


def grid(style: Style, board: Board, room: float) -> Box:
    """Draws the cells that the board has, which may be only a part of the whole."""
    across, down = (sorted({point[axis] for point in board.cells}) for axis in (0, 1))
    gap = _STREET if board.edges else 0
    width, height = _size(board, (room - _LABELS - gap) / len(across) - gap)
    most = max(1, int((room - _LABELS - gap + 1) // (width + gap)))
    most = -(-len(across) // -(-len(across) // most))
    strips = (across[at : at + most] for at in range(0, len(across), most))
    return parts.stack(style, (_strip(style, board, xs, down, width, height) for xs in strips), 8)


def least_width(board: Board) -> float:
    """That at which the grid is still drawn in one piece."""
    gap, across = _STREET if board.edges else 0, len({x for x, _ in board.cells})
    return _LABELS + gap + across * (_size(board, 0)[0] + gap)


def _is_plain(board: Board) -> bool:
    seats = {i.thing: i.seat for cell in board.cells.values() for i in cell.spot.items}
    is_told_by_seat = None not in seats.values() and len(set(seats.values())) == len(seats)
    return board.has_pieces_only and is_told_by_seat


def _inside(cell: Cell, width: float) -> list[tuple[str, bool]]:
    """Each line, and whether it is a name."""
    said = [(wording.facts(wording.major(cell.spot.facts, "field", "track")), False)]
    for item in cell.spot.items:
        said.append((wording.name(item), True))
        if not cell.sides:
            first = wording.major(item.facts, "field")[:1]
            said += [(wording.fact(f) if f.is_number else f.text, False) for f in first]
            said += [(part, False) for part in wording.state(item).split("; ")]
    return [(line, bold) for text, bold in said if text for line in wrap(text, width - 8, bold)]


def _cornered(cell: Cell) -> float:
    """The width at which the words of two sides do not meet in a corner."""
    across, along = (
        max((text_width(side.label) for name, side in cell.sides.items() if name in two), default=0)
        for two in (("north", "south"), ("east", "west"))
    )
    return min(across, along) + 30


def _size(board: Board, room: float) -> tuple[float, float]:
    if _is_plain(board):
        return _SMALL_CELL, _SMALL_CELL
    cells = board.cells.values()
    if sides := [side for cell in cells for side in cell.sides.values()]:
        least = max(70, *(text_width(side.label) + 12 for side in sides), *map(_cornered, cells))
        least = max(least, 90) if any(side.items for side in sides) else least
        return least, least
    lines = (text_width(line, bold) + 12 for c in cells for line, bold in _inside(c, _WIDEST_CELL))
    width = max(44, min(max(lines, default=0), max(room, 64), _WIDEST_CELL))
    return width, max(44, *(len(_inside(cell, width)) * LINE + 8 for cell in cells))


def _strip(
    style: Style, board: Board, across: list[int], down: list[int], width: float, height: float
) -> Box:
    canvas, gap = Canvas(style), _STREET if board.edges else 0
    wide, tall = len(across) * (width + gap) + gap, len(down) * (height + gap) + gap

    def middle(x: int, y: int) -> tuple[float, float]:
        left = _LABELS + gap + width / 2 + (x - across[0]) / 2 * (width + gap)
        return left, gap + height / 2 + (down[-1] - y) / 2 * (height + gap)

    if gap:
        canvas.rect(_LABELS, 0, wide, tall, style.tint, style.line, radius=4)
    for x in across:
        name = board.columns[x // 2]
        canvas.lines(middle(x, 0)[0], tall + 2, [name], style.muted, anchor="middle")
    for y in down:
        name = board.rows[y // 2]
        canvas.lines(_LABELS - 2, middle(0, y)[1] - 6.5, [name], style.muted, anchor="end")
    for (x, y), cell in board.cells.items():
        if x in across:
            _cell(canvas, cell, *middle(x, y), width, height, _is_plain(board))
    for (x, y), edge in board.edges.items():
        if across[0] - 1 <= x <= across[-1] + 1 and down[0] - 1 <= y <= down[-1] + 1:
            _standing(canvas, edge, *middle(x, y), is_upright=x % 2 == 0)
    return Box(canvas, _LABELS + wide, tall + LINE + 2)


def _cell(
    canvas: Canvas, cell: Cell, x: float, y: float, width: float, height: float, is_plain: bool
) -> None:
    style = canvas.style
    is_covered = bool(cell.spot.items) and not cell.sides and not is_plain
    fill = style.tint if is_covered else style.paper
    canvas.rect(x - width / 2, y - height / 2, width, height, fill, style.muted)
    if is_plain:
        _standing(canvas, cell.spot, x, y, is_upright=False)
        return
    lines = _inside(cell, width)
    for at, (line, bold) in enumerate(lines):
        canvas.lines(x, y + (at - len(lines) / 2) * LINE, [line], bold=bold, anchor="middle")
    for name, side in cell.sides.items():
        dx, dy = (name == "east") - (name == "west"), (name == "south") - (name == "north")
        held = ", ".join(map(wording.name, side.items))
        for depth, text in enumerate(filter(None, [side.label, held])):
            out = width / 2 - 8 - 12 * depth
            at_x, top = x + dx * out, y + dy * out - LINE / 2
            fill_ = style.accent if depth else None
            canvas.lines(at_x, top, [text], fill_, bool(depth), "middle", turn=_TURNS.get(name, 0))


def _standing(canvas: Canvas, spot: Spot, x: float, y: float, is_upright: bool) -> None:
    seats = [item.seat for item in spot.items if item.seat is not None]
    if len(seats) < len(spot.items):
        text = ", ".join(map(wording.name, spot.items))
        canvas.lines(x, y - LINE / 2, [text], bold=True, anchor="middle", turn=-90 * is_upright)
        return
    for at, seat in enumerate(seats):
        along = (at - (len(seats) - 1) / 2) * (2 * TOKEN + 1)
        parts.token(canvas, x + along * (not is_upright), y + along * is_upright, seat)


def loop(style: Style, found: Loop, room: float) -> Box:
    """A ring that runs clockwise from the top left, or a trail that winds down from there."""
    if found.shape == "trail":
        return _trail(style, found, room)
    if found.shape == "excerpt":
        return parts.flow(style, (_stop(style, stop, _STOP) for stop in found.stops), room, 4)
    wide = _ring(style, found, max(3, int(room // _STOP)), room, 0)
    # In two columns each name has a line to itself, which makes a long loop shorter.
    return wide if wide.height <= _TALLEST_RING else _ring(style, found, 2, room, _LANE)


def _trail(style: Style, found: Loop, room: float) -> Box:
    across = max(1, min(len(found.stops), int((room + _LINK) // (_TRAIL_STOP + _LINK))))
    width = min(_STOP * 1.3, (room + _LINK) / across - _LINK)
    height = max(_stop(style, stop, width, told=True).height for stop in found.stops)
    canvas, spots = Canvas(style), snake(len(found.stops), across)
    corners = [(x * (width + _LINK), y * (height + _LINK)) for x, y in spots]
    for stop, corner in zip(found.stops, corners, strict=True):
        canvas.paste(_stop(style, stop, width, height, told=True).canvas, *corner)
    for pair in itertools.pairwise((x + width / 2, y + height / 2) for x, y in corners):
        canvas.link(*pair, (width, height))
    return Box(canvas, across * (width + _LINK) - _LINK, corners[-1][1] + height)


def _ring(style: Style, found: Loop, across: int, room: float, lane: float) -> Box:
    spots = ring(len(found.stops), across)
    columns, rows = (max(spot[axis] for spot in spots) + 1 for axis in (0, 1))
    width = min((room - lane) / columns, _STOP * (2 if lane else 1.3))
    heights = [0.0] * rows
    for stop, (_, y) in zip(found.stops, spots, strict=True):
        heights[y] = max(heights[y], _stop(style, stop, width).height)
    canvas, wide, tall = Canvas(style), width * columns + lane, sum(heights)
    for stop, (x, y) in zip(found.stops, spots, strict=True):
        box = _stop(style, stop, width, heights[y])
        canvas.paste(box.canvas, x * (width + lane), sum(heights[:y]))
    if lane:
        left, right, top, bottom = width + 6, width + lane - 6, 8.0, tall - 8
        canvas.arrow([(left, top + 40), (left, top), (right, top), (right, tall / 2)])
        canvas.arrow([(right, bottom - 40), (right, bottom), (left, bottom), (left, tall / 2)])
    elif columns > 2 and rows > 3:
        left, right, top = width + 16, wide - width - 16, heights[0] + 16.0
        canvas.arrow([(left, top), (right, top), (right, top + 40)])
    return Box(canvas, wide, tall)


def _stop(style: Style, stop: Stop, width: float, height: float = 0, told: bool = False) -> Box:
    """With `told`, it also gives what is printed on the space."""
    canvas = Canvas(style)
    owner = "" if stop.holder is None else f"{wording.token(stop.holder)} holds it"
    state = [owner, wording.state(stop.card) if stop.card else ""]
    state += (
        wording.fact(f, ": ") for f in wording.major(stop.spot.facts, "track", *["field"] * told)
    )
    state += [wording.name(item) for item in stop.spot.items]
    fields = wording.major(stop.card.facts if stop.card else (), "field")
    group = next((fact.text for fact in fields if colour_in(fact.text)), "")
    title = f"{stop.number}. {stop.spot.label}" + (f" ({group})" if group else "")
    lines = wrap(title, width - 7) + [s for text in state if text for s in wrap(text, width - 7)]
    per_row = int((width - 6) // (2 * TOKEN + 1))
    tokens = -(-len(stop.seats) // per_row) * (2 * TOKEN + 1)
    height, fill = max(height, len(lines) * LINE + tokens + 5), colour_in(group) or style.paper
    canvas.rect(0, 0, width, height, fill, style.muted)
    canvas.lines(4, 2, lines, ink_on(fill))
    for index, seat in enumerate(stop.seats):
        row, column = divmod(index, per_row)
        x, y = 4 + column * (2 * TOKEN + 1), 4 + len(lines) * LINE + row * (2 * TOKEN + 1)
        parts.token(canvas, x + TOKEN, y + TOKEN, seat)
    return Box(canvas, width, height)
