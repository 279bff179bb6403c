"""Draws a position: a scene and a width in points in, a picture and its description out."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from rulespec.english import grammar
from rulespec.scene import svg_boards, wording
from rulespec.scene import svg_parts as parts
from rulespec.scene.parts import Area, Fact, Pile, Scene
from rulespec.scene.svg import Canvas, Picture, Style
from rulespec.scene.svg_parts import Box

_GAP = 6
_BETWEEN = 18
_PAD = 6
_TALLEST = 1.1


def draw(
    scene: Scene, width: float, style: Style | None = None, stops: Collection[int] | None = None
) -> Picture:
    """With `stops`, only those spaces of a loop are drawn."""
    box = _scene(style or Style(), scene, width - 2, stops)
    return _picture(box, " ".join(describe(scene, stops)))


def draw_change(
    scenes: Sequence[tuple[str, Scene]], width: float, style: Style, stops: Collection[int]
) -> list[Picture]:
    """Two titled scenes: side by side in one picture if they fit, or else a picture for each."""

    def titled(title: str, scene: Scene, room: float) -> Box:
        heading = parts.words(style, title, room, style.accent, bold=True)
        return parts.stack(style, [heading, _scene(style, scene, room, stops)], 3)

    said = [f"{title}: {' '.join(describe(scene, stops))}" for title, scene in scenes]
    half = (width - 2 - _BETWEEN) / 2
    halves = [titled(*pair, half) for pair in scenes]
    wholes = [titled(*pair, width - 2) for pair in scenes]
    tallest = min(sum(box.height for box in wholes) + 20, width * _TALLEST)
    is_cramped = max(box.height for box in halves) > tallest
    if (
        is_cramped
        or any(box.width > half + 1 for box in halves)
        or _is_cut(scenes[0][1], style, half)
    ):
        return [_picture(box, words) for box, words in zip(wholes, said, strict=True)]
    both = parts.flow(style, halves, width + _BETWEEN, _BETWEEN)
    level = both.height / 2
    divide = halves[0].width + _BETWEEN / 2
    both.canvas.path([(divide, 0), (divide, level - 7)], style.line)
    both.canvas.path([(divide, level + 7), (divide, both.height)], style.line)
    both.canvas.arrow([(halves[0].width + 3, level), (halves[0].width + _BETWEEN - 3, level)])
    return [_picture(both, " ".join(said))]


def _is_cut(scene: Scene, style: Style, room: float) -> bool:
    """Whether a board would be drawn in strips."""
    pairs = (
        (svg_boards.grid(style, b, room), svg_boards.grid(style, b, 1e4)) for b in scene.boards
    )
    return any(narrow.height > 1.6 * wide.height for narrow, wide in pairs)


def _picture(box: Box, description: str) -> Picture:
    canvas = Canvas(box.canvas.style)
    canvas.paste(box.canvas, 1, 1)
    return canvas.picture(box.width + 2, box.height + 2, description)


def _scene(style: Style, scene: Scene, room: float, stops: Collection[int] | None) -> Box:
    boxes = [svg_boards.grid(style, board, room) for board in scene.boards]
    for loop in scene.loops:
        only = [at for at, stop in enumerate(loop.stops) if stop.spot.thing in (stops or ())]
        boxes.append(svg_boards.loop(style, loop, room, None if stops is None else only))
    inner = room - 2 * _PAD
    shared = list(_groups(style, scene.shared.facts, scene.shared.piles, inner, None))
    for thing in scene.things:
        shared += _groups(style, thing.facts, thing.piles, inner, None, thing.label)
    if shared:
        boxes.append(parts.framed(parts.flow(style, shared, inner, 11, 5), _PAD))
    boxes += filter(None, (_player(style, area, inner) for area in scene.players))
    return parts.flow(style, (box for box in boxes if box.height), room, _GAP, _GAP)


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
    title = parts.words(style, area.title + " (out)" * area.is_out, room, bold=True)
    return parts.framed(
        parts.stack(style, [title, parts.flow(style, groups, room, 11, 5)], 1), _PAD
    )


def describe(scene: Scene, stops: Collection[int] | None = None) -> Iterator[str]:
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
            " ".join([stop.spot.label, *(f"({wording.token(seat)})" for seat in stop.seats)])
            for stop in loop.stops
            if stops is None or stop.spot.thing in stops
        ]
        yield from [f"{loop.name}: {', '.join(found)}."] if found else []
    things = (Area(grammar.capital(t.label), None, t.facts, t.piles) for t in scene.things)
    for area in (scene.shared, *things, *scene.players):
        said = [*map(wording.fact, wording.major(area.facts, "track", "value"))]
        said += [f"{pile.name}: {wording.contents(pile, area.seat)}" for pile in area.piles]
        if said := said + ["out of the game"] * area.is_out:
            yield f"{area.title}: {'; '.join(said)}."
