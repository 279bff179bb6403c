"""Draws a position: a scene and a width in points in, pictures and their descriptions out."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Sequence

from rulespec.english import grammar
from rulespec.scene import svg_boards, wording
from rulespec.scene import svg_parts as parts
from rulespec.scene.halving import halves
from rulespec.scene.parts import Area, Fact, Pile, Scene
from rulespec.scene.svg import LINE, Canvas, Picture, Style
from rulespec.scene.svg_parts import Box

_GAP = 6
_BETWEEN = 18
_PAD = 6
_BAND = 38
_TALLEST = 1.33
_NARROWEST = 110
_AFTER_SHARES = (0.5, 0.36)


def draw(scene: Scene, width: float, style: Style, title: str = "") -> list[Picture]:
    """One picture, or several if it would be taller than a page of this width."""
    box = _titled(style, title, scene, width - 2)
    if box.height > width * _TALLEST and (parted := halves(scene, _is_cut(scene, width - 2))):
        return [*draw(parted[0], width, style, title), *draw(parted[1], width, style)]
    return [_picture(box, _said(title, scene))]


def _titled(style: Style, title: str, scene: Scene, room: float) -> Box:
    heading = [parts.words(style, title, room, style.accent, bold=True)] if title else []
    return parts.stack(style, [*heading, _scene(style, scene, room)], 3)


def _said(title: str, scene: Scene) -> str:
    return " ".join([*([f"{title}:"] if title else []), *describe(scene)])


def draw_change(scenes: Sequence[tuple[str, Scene]], width: float, style: Style) -> list[Picture]:
    """Two titled scenes: side by side in one picture if that is lower, or else one for each."""
    titled = functools.partial(_titled, style)

    def beside(share: float) -> tuple[Box, Box]:
        after = wholes[1] if wholes[1].width <= room * share else titled(*scenes[1], room * share)
        rest = room - after.width
        return (wholes[0] if wholes[0].width <= rest else titled(*scenes[0], rest)), after

    def height(pair: tuple[Box, Box]) -> float:
        rooms = (box.width + 1 for box in pair)
        is_cut = any(_is_cut(s, wide) for (_, s), wide in zip(scenes, rooms, strict=True))
        fits = sum(box.width for box in pair) <= room + 1 and not is_cut
        return max(box.height for box in pair) if fits else math.inf

    room, wholes = width - 2 - _BETWEEN, [titled(*pair, width - 2) for pair in scenes]
    pair = min(map(beside, _AFTER_SHARES), key=height)
    if height(pair) > min(sum(box.height for box in wholes) + _BETWEEN, width * _TALLEST):
        return [one for title, scene in scenes for one in draw(scene, width, style, title)]
    both = parts.flow(style, pair, width + _BETWEEN, _BETWEEN)
    level, divide = (pair[1].height + LINE) / 2, pair[0].width + _BETWEEN / 2
    both.canvas.path([(divide, 0), (divide, level - 7)], style.line)
    both.canvas.path([(divide, level + 7), (divide, both.height)], style.line)
    both.canvas.arrow([(pair[0].width + 3, level), (pair[0].width + _BETWEEN - 3, level)])
    return [_picture(both, " ".join(_said(*one) for one in scenes))]


def _is_cut(scene: Scene, room: float) -> bool:
    """Whether a board would be drawn in strips."""
    return any(svg_boards.least_width(board) > room for board in scene.boards)


def _picture(box: Box, description: str) -> Picture:
    canvas = Canvas(box.canvas.style)
    canvas.paste(box.canvas, 1, 1)
    return canvas.picture(box.width + 2, box.height + 2, description)


def _scene(style: Style, scene: Scene, room: float) -> Box:
    boxes = [svg_boards.grid(style, board, room) for board in scene.boards]
    boxes += (svg_boards.loop(style, loop, room) for loop in scene.loops)
    # What is left beside a board takes the rest, if it is wide enough and no taller.
    spare = room - boxes[0].width - _GAP if len(boxes) == 1 else 0
    if spare >= _NARROWEST and boxes[0].height:
        rest = parts.flow(style, _areas(style, scene, spare), spare, _GAP, _GAP)
        if rest.width <= spare and rest.height <= boxes[0].height + 2 * LINE:
            return parts.flow(style, filter(_is_drawn, [boxes[0], rest]), room + 1, _GAP)
    boxes += _areas(style, scene, room)
    return parts.flow(style, filter(_is_drawn, boxes), room, _GAP, _GAP)


def _is_drawn(box: Box) -> bool:
    return bool(box.height)


def _areas(style: Style, scene: Scene, room: float) -> Iterator[Box]:
    inner = room - 2 * _PAD
    shared = list(_groups(style, scene.shared.facts, scene.shared.piles, inner, None))
    for thing in scene.things:
        shared += _groups(style, thing.facts, thing.piles, inner, None, thing.label)
    if shared:
        yield parts.framed(parts.flow(style, shared, inner, 11, 5), _PAD)
    yield from filter(None, (_player(style, area, inner - _BAND) for area in scene.players))


def _groups(
    style: Style,
    facts: Sequence[Fact],
    piles: Sequence[Pile],
    room: float,
    home: int | None,
    owner: str = "",
) -> Iterator[Box]:
    for fact in wording.major(facts, "track", "value"):
        name = f"{owner} {fact.name}".strip()
        yield parts.fact(style, Fact(name, fact.text, fact.sort), room)
    for pile in piles:
        contents = parts.items(style, pile.items, room, home)
        yield parts.labelled(style, f"{owner} {pile.name}".strip(), contents, room)


def _player(style: Style, area: Area, room: float) -> Box | None:
    groups = list(_groups(style, area.facts, area.piles, room, area.seat))
    if not groups and not area.is_out:
        return None
    inside = parts.flow(style, groups, room, 11, 5)
    title = [*area.title.split(), *["(out)"] * area.is_out]
    width, height = (
        _BAND + inside.width + 2 * _PAD,
        max(inside.height, len(title) * LINE) + 2 * _PAD - 3,
    )
    canvas = Canvas(style)
    canvas.rect(0, 0, width, height, style.paper, style.line, radius=4)
    canvas.rect(0, 0, _BAND, height, style.tint, style.line, radius=4)
    canvas.lines(_BAND / 2, (height - len(title) * LINE) / 2, title, bold=True, anchor="middle")
    canvas.paste(inside.canvas, _BAND + _PAD, _PAD - 3)
    return Box(canvas, width, height)


def describe(scene: Scene) -> Iterator[str]:
    """All that the picture shows, a sentence for each part of it."""
    for board in scene.boards:
        for cell in board.cells.values():
            sides = (
                f"{name} {' with '.join([side.label, *map(wording.name, side.items)])}"
                for name, side in cell.sides.items()
            )
            if said := [*map(wording.brief, cell.spot.items), *sides]:
                yield f"{cell.spot.label}: {', '.join(said)}."
        for edge in board.edges.values():
            if edge.items:
                yield f"{grammar.capital(edge.label)}: {', '.join(map(wording.name, edge.items))}."
        if not any(cell.spot.items for cell in board.cells.values()):
            yield f"The {board.name} is empty."
    for loop in scene.loops:
        found = [
            f"{stop.spot.label} ({', '.join(on_it)})" if on_it else stop.spot.label
            for stop in loop.stops
            for on_it in [[*map(wording.token, stop.seats), *map(wording.name, stop.spot.items)]]
        ]
        yield from [f"{loop.name}: {', '.join(found)}."] if found else []
    things = (Area(grammar.capital(t.label), None, t.facts, t.piles) for t in scene.things)
    for area in (scene.shared, *things, *scene.players):
        said = [wording.fact(one, ": ") for one in wording.major(area.facts, "track", "value")]
        said += [f"{pile.name}: {wording.contents(pile, area.seat)}" for pile in area.piles]
        if said := said + ["out of the game"] * area.is_out:
            yield f"{area.title}: {'; '.join(said)}."
