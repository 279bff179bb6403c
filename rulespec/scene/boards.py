"""Draws grids and loops in text: a board of a scene and a width in, lines out.

Widths are in terminal cells, so names in any script line up. A line is wider than asked only if
the board has more columns than can fit.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Literal

from rich import box
from rich.cells import cell_len, chop_cells, set_cell_size

from rulespec.scene import wording
from rulespec.scene.parts import Board, Cell, Item, Loop, Spot, Stop
from rulespec_compiler.report import harmless

_MARKS = "XO#@%&*+"
_NARROWEST, _WIDEST = 9, 34
_STREET, _ALLEY = 4, 2
_SHORTEST_NAME = 13


def fitted(text: str, width: int, align: Literal["<", "^", ">"] = "<", fill: str = " ") -> str:
    text = set_cell_size(text, width) if cell_len(text) > width else text
    spare = width - cell_len(text)
    left = {"<": 0, "^": spare // 2, ">": spare}[align]
    return fill * left + text + fill * (spare - left)


def wrapped(text: str, width: int, indent: str = "") -> list[str]:
    """Breaks between words where it can. Lines after the first start with `indent`."""
    lines, room = [""], max(width - len(indent), 2)
    lead = text[: len(text) - len(text.lstrip())]
    for word in text.split():
        for part in chop_cells(word, room):
            if not lines[-1]:
                lines[-1] = lead + part
            elif cell_len(lines[-1]) + 1 + cell_len(part) <= width:
                lines[-1] += f" {part}"
            else:
                lines.append(indent + part)
    return lines


def grid(board: Board, width: int, frame: box.Box) -> list[str]:
    sorts = {item.thing: item for cell in board.cells.values() for item in cell.spot.items}
    seats = [item.seat for item in sorts.values()]
    is_told_by_seat = None not in seats and len(set(seats)) == len(seats)
    if board.has_pieces_only and is_told_by_seat and all((s or 0) < len(_MARKS) for s in seats):
        return _marks(board, sorted(sorts.values(), key=lambda item: item.thing))
    return _boxes(board, width, frame)


def _marks(board: Board, sorts: list[Item]) -> list[str]:
    """One character to a cell."""
    lines = []
    for y, row in reversed(list(enumerate(board.rows))):
        cells = (board.cells[2 * x + 1, 2 * y + 1] for x in range(len(board.columns)))
        marks = (_MARKS[c.spot.items[0].seat or 0] if c.spot.items else "." for c in cells)
        lines.append(f"{row:>4} " + "".join(f"{mark:>3}" for mark in marks))
    lines.append(" " * 5 + "".join(f"{column:>3}" for column in board.columns))
    key = [f"{_MARKS[item.seat or 0]} is {wording.token(item.seat or 0)}" for item in sorts]
    return [*lines, f"       {', '.join(key)}"] if key else lines


def _boxes(board: Board, width: int, frame: box.Box) -> list[str]:
    """A box for each cell, and between the boxes a street for each edge."""
    across, every = len(board.columns), board.cells.values()
    inner = [cell_len(line) for cell in every for line in _inside(cell, _WIDEST)]
    inner += [cell_len(_side(side)) + 2 for cell in every for side in cell.sides.values()]
    size = max(*inner, _NARROWEST) + 2
    is_roomy = 3 + across * size + (across + 1) * _STREET <= width
    gap = (_STREET if is_roomy else _ALLEY) * bool(board.edges)
    size = min(size, max((width - 3 - gap) // across - gap, _NARROWEST))
    lines = [" " * (3 + gap) + (" " * gap).join(fitted(name, size, "^") for name in board.columns)]
    crowded: list[Spot] = []

    def street(x: int, y: int, room: int) -> list[str]:
        edge = board.edges.get((x, y))
        tokens = _tokens(edge) if edge else []
        if edge and (len(tokens) > room or any(item.seat is None for item in edge.items)):
            crowded.append(edge)
        return tokens[:room]

    for y in range(2 * len(board.rows), -1, -1):
        if y % 2 == 0:
            streets = (" ".join(street(2 * x + 1, y, size // 3)) for x in range(across))
            line = " " * (3 + gap) + (" " * gap).join(fitted(s, size, "^") for s in streets)
            lines += [line] * bool(board.edges)
            continue
        cells = [board.cells[2 * x + 1, y] for x in range(across)]
        height = max(len(_inside(cell, size - 2)) for cell in cells) + 2
        strips = [_centred([board.rows[y // 2]], 3, height)]
        for x in range(across + 1):
            strips += [_centred(street(2 * x, y, height), gap, height)] * bool(gap)
            strips += [_box(cell, size, height, frame) for cell in cells[x : x + 1]]
        lines += map("".join, zip(*strips, strict=True))
    for edge in crowded:
        lines.append(f"  {harmless(edge.label)}: {', '.join(map(wording.name, edge.items))}")
    return lines


def _centred(lines: list[str], width: int, height: int) -> list[str]:
    above = (height - len(lines)) // 2
    lines = [""] * above + lines + [""] * (height - above - len(lines))
    return [fitted(line, width, "^") for line in lines]


def _tokens(spot: Spot) -> list[str]:
    return ["*" if item.seat is None else wording.token(item.seat) for item in spot.items]


def _side(side: Spot | None, room: int = _WIDEST) -> str:
    """What stands on a side matters more than the end of its name."""
    if side is None:
        return ""
    tokens = "".join(f" {token}" for token in _tokens(side))
    return fitted(harmless(side.label), max(room - len(tokens), 1)).rstrip() + tokens


def _inside(cell: Cell, width: int) -> list[str]:
    spot = cell.spot
    if cell.sides:
        west, east = (_side(cell.sides.get(name), width - 1) for name in ("west", "east"))
        middle = f"[{', '.join(map(wording.name, spot.items))}]"
        return [
            west and f"<{west}",
            fitted(middle, width, "^").rstrip() if width < _WIDEST else middle,
            east and (fitted(f"{east}>", width, ">") if width < _WIDEST else f"{east}>"),
        ]
    said = [wording.facts(wording.major(spot.facts, "field", "track"))]
    for item in spot.items:
        said += [
            wording.name(item),
            *map(wording.fact, wording.major(item.facts, "field", "track")),
        ]
        said += [f"+ {wording.full(held)}" for pile in item.piles for held in pile.items]
    return [line for text in said if text for line in wrapped(text, width, "  ")] or [""]


def _box(cell: Cell, size: int, height: int, frame: box.Box) -> list[str]:
    def border(name: str, line: str) -> str:
        return fitted(_side(cell.sides.get(name), size - 2), size - 2, "^", line)

    inside = _inside(cell, size - 2)
    inside += [""] * (height - 2 - len(inside))
    return [
        frame.top_left + border("north", frame.top) + frame.top_right,
        *(frame.mid_left + fitted(line, size - 2) + frame.mid_right for line in inside),
        frame.bottom_left + border("south", frame.bottom) + frame.bottom_right,
    ]


def ring(loop: Loop, width: int) -> list[str]:
    """Down the left and up the right, so that neighbours stay neighbours. One column if narrow."""
    half = -(-len(loop.stops) // 2)
    longest = max(cell_len(harmless(stop.spot.label)) for stop in loop.stops)
    if loop.shape == "trail":
        return _trail(loop.stops, longest, width)
    for most in range(longest, min(longest, _SHORTEST_NAME) - 1, -1):
        left = _aligned(loop.stops[:half], "v", most)
        right = _aligned(loop.stops[half:], "^", most)[::-1]
        room = max(map(cell_len, left)) + 2
        if right and room + max(map(cell_len, right)) <= width:
            pairs = itertools.zip_longest(left, right, fillvalue="")
            return [fitted(one, room) + other for one, other in pairs]
    return _aligned(loop.stops, "v", longest)


def _trail(stops: Sequence[Stop], longest: int, width: int) -> list[str]:
    """From the first space down to the last, with all that is on each."""
    visitors = [",".join(map(wording.token, stop.seats)) + ">" * bool(stop.seats) for stop in stops]
    wide, lines = max(map(cell_len, visitors)), list[str]()
    for stop, here in zip(stops, visitors, strict=True):
        said = [
            wording.facts(wording.major((stop.card or stop.spot).facts, "field")),
            _standing(stop),
        ]
        said.append(", ".join(wording.name(i) for i in stop.spot.items if i.seat is not None))
        lead = f" {stop.number:>2} {fitted(here, wide, '>')} "
        lead += fitted(harmless(stop.spot.label), min(longest, width // 2)) + "  "
        rest = wrapped("; ".join(filter(None, said)), width - cell_len(lead))
        lines += [lead + rest[0], *(" " * cell_len(lead) + line for line in rest[1:])]
    return lines


def _aligned(stops: Sequence[Stop], arrow: str, most: int) -> list[str]:
    """Who stands on a space comes before its name, and who holds it comes last."""
    rows = [
        [
            _visitors(stop),
            fitted(harmless(stop.spot.label), most),
            _essentials(stop),
            _standing(stop),
        ]
        for stop in stops
    ]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return [f" {arrow} {' '.join(map(fitted, row, widths))}".rstrip() for row in rows]


def _visitors(stop: Stop) -> str:
    owned = (item.seat for item in stop.spot.items if item.seat is not None)
    here = [*map(wording.token, (*stop.seats, *owned))]
    return f"{','.join(here)}>" if here else ""


def _essentials(stop: Stop) -> str:
    """A card's first word and first number, such as its colour and price, or a space's number."""
    fields = wording.major((stop.card or stop.spot).facts, "field")
    words = [one.text for one in fields if not one.is_number and stop.card]
    numbers = [one.text for one in fields if one.is_number and set(one.text) & set("123456789")]
    return harmless(" ".join(words[:1] + numbers[:1]))


def _standing(stop: Stop) -> str:
    holder = "" if stop.holder is None else wording.token(stop.holder)
    tracks = wording.facts(wording.major(stop.spot.facts, "track"))
    loose = ", ".join(wording.name(item) for item in stop.spot.items if item.seat is None)
    state = wording.state(stop.card) if stop.card else ""
    return " ".join(filter(None, [holder, state, tracks, loose]))
