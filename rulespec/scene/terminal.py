"""Draws a scene for a terminal: a scene and a width in, lines of harmless text out.

Colour only repeats what the words say, so nothing is lost without it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from rich import box
from rich.text import Text

from rulespec.english import grammar
from rulespec.scene import boards, wording
from rulespec.scene.parts import Area, Item, Pile, Scene
from rulespec_compiler.report import harmless

_MOST_DETAILED = 8
"""A place with more cards than this gives only their names."""

_SEATS = ("cyan", "yellow", "magenta", "green", "red", "blue")
_COLOURS = {
    "red": "red", "green": "green", "blue": "dodger_blue1", "yellow": "yellow",
    "purple": "medium_purple1", "orange": "dark_orange", "pink": "hot_pink", "brown": "orange4",
    "grey": "grey62", "navy": "blue", "sky": "sky_blue1", "hearts": "red", "diamonds": "red",
}  # fmt: skip
_TINTED = re.compile(rf"\b(?:P(\d\d?)|[Pp]layer (\d\d?)|({'|'.join(_COLOURS)}))\b")


def draw(scene: Scene, width: int = 80, ascii_only: bool = False) -> list[str]:
    frame = box.ASCII if ascii_only else box.ROUNDED
    on_loops = {stop.card.thing for loop in scene.loops for stop in loop.stops if stop.card}
    parts = [[_heading(board.name), *boards.grid(board, width, frame)] for board in scene.boards]
    parts += [[_heading(loop.name), *boards.ring(loop, width)] for loop in scene.loops]
    things = [line for thing in scene.things for line in _thing(thing)]
    texts = [[*_area(scene.shared, on_loops), *things]]
    texts += [list(_area(area, on_loops, area.seat == scene.seat)) for area in scene.players]
    texts.append(list(_underfoot(scene)))
    flowing = [line for text in texts if len(text) > 1 for line in text]
    parts.append([part for line in flowing for part in boards.wrapped(line, width, " " * 6)])
    return [line.rstrip() for part in parts if part for line in (*part, "")]


def tinted(line: str) -> Text:
    """A line that is safe to print, with players and the names of colours in colour."""
    text = Text(line := harmless(line))
    for match in _TINTED.finditer(line):
        seat = int(match[1] or match[2] or 1) - 1
        style = _COLOURS[match[3]] if match[3] else f"bold {_SEATS[seat % len(_SEATS)]}"
        text.stylize(style, *match.span())
    return text


def _heading(name: str) -> str:
    return harmless(grammar.capital(name))


def _area(area: Area, on_loops: set[int], is_you: bool = False) -> Iterator[str]:
    yield area.title + " (you)" * is_you
    if area.is_out:
        yield "  out of the game"
        return
    small = [wording.fact(fact) for fact in wording.major(area.facts, "track", "value")]
    piles = [pile for pile in area.piles if pile.items]
    single = [pile for pile in piles if len(pile.items) == 1 and not _has_words(pile, on_loops)]
    if small:
        yield f"  {'; '.join(small)}"
    if single:
        yield f"  {'; '.join(_short(pile, area.seat) for pile in single)}"
    for pile in piles:
        if pile not in single:
            yield from _pile(pile, area.seat, on_loops)


def _short(pile: Pile, home: int | None) -> str:
    """ "ready discs: 2" for "ready discs: 2 discs"."""
    item, name = pile.items[0], harmless(pile.name)
    is_named = item.is_piece and item.seat in (None, home) and item.label in pile.name
    return f"{name}: {item.count:,}" if is_named else f"{name}: {wording.contents(pile, home)}"


def _has_words(pile: Pile, on_loops: set[int]) -> bool:
    items = (item for item in pile.items if item.thing not in on_loops)
    return any(wording.major(item.facts, "field") for item in items)


def _pile(pile: Pile, home: int | None, on_loops: set[int]) -> Iterator[str]:
    name = harmless(pile.name) + ", from the top" * (pile.is_ordered and len(pile.items) > 1)
    listed = [item for item in pile.items if item.thing not in on_loops]
    if home is None and not listed:
        yield f"  {name}: {len(pile.items)}"
    elif len(listed) > _MOST_DETAILED or not _has_words(pile, on_loops):
        yield f"  {name}: {wording.contents(pile, home)}"
    else:
        said = [
            wording.brief(item, home) if item.thing in on_loops else wording.full(item, home)
            for item in pile.items
        ]
        if max(map(len, said)) < 28:
            yield f"  {name}: {' | '.join(said)}"
        else:
            yield from (f"  {name}:", *(f"    {line}" for line in said))


def _thing(thing: Item) -> Iterator[str]:
    label, facts = harmless(thing.label), wording.major(thing.facts, "track", "value")
    said = [f"{harmless(pile.name)}: {wording.contents(pile)}" for pile in thing.piles]
    yield f"  {label} {'; '.join([*said, *map(wording.fact, facts)])}"


def _underfoot(scene: Scene) -> Iterator[str]:
    """A loop has no room for all that a card says, so the one that the seat stands on is told."""
    yield "Where you stand"
    for loop in scene.loops:
        for stop in loop.stops:
            if stop.card and scene.seat in stop.seats:
                yield f"  {wording.full(stop.card)}"
