"""The small parts of a drawn scene, and the boxes that lay them out.

A colour only ever repeats a word: a card says "blue", and a player's token has their number.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import attrs

from rulespec.english import grammar
from rulespec.scene import wording
from rulespec.scene.parts import Fact, Item
from rulespec.scene.svg import LINE, Canvas, Style, colour_in, ink_on, text_width, wrap

TOKEN = 8.5

_SEATS = ("#1d4f91", "#a8321f", "#1f6b3b", "#6b3fa0", "#7a5200", "#33373b")
_MOST_ITEMS = 13
_WIDEST_CARD = 74
_LONGEST_WORD = 130


@attrs.frozen
class Box:
    canvas: Canvas
    width: float
    height: float


def words(style: Style, text: str, room: float, fill: str | None = None, bold: bool = False) -> Box:
    """A word of a usual length is not broken, though the box is then wider than its room."""
    longest = max((text_width(word, bold) for word in text.split()), default=0)
    canvas, lines = Canvas(style), wrap(text, max(room, min(longest, _LONGEST_WORD)), bold)
    canvas.lines(0, 0, lines, fill, bold)
    return Box(canvas, max(text_width(line, bold) for line in lines), len(lines) * LINE)


def flow(style: Style, boxes: Iterable[Box], room: float, gap: float, lead: float = 4) -> Box:
    """Left to right, and then on a new row."""
    canvas = Canvas(style)
    x = y = width = tallest = 0.0
    for box in boxes:
        if x and x + box.width > room:
            x, y, tallest = 0, y + tallest + lead, 0
        canvas.paste(box.canvas, x, y)
        width, tallest = max(width, x + box.width), max(tallest, box.height)
        x += box.width + gap
    return Box(canvas, width, y + tallest)


def stack(style: Style, boxes: Iterable[Box], gap: float) -> Box:
    return flow(style, (box for box in boxes if box.height), -1, 0, gap)


def framed(box: Box, pad: float = 6, least: float = 0) -> Box:
    canvas, style = Canvas(box.canvas.style), box.canvas.style
    width, height = max(least, box.width + 2 * pad), box.height + 2 * pad - 1
    canvas.rect(0, 0, width, height, style.paper, style.line, radius=4)
    canvas.paste(box.canvas, pad, pad - 2)
    return Box(canvas, width, height)


def token(canvas: Canvas, x: float, y: float, seat: int) -> None:
    """Centred on the point."""
    canvas.circle(x, y, TOKEN, _SEATS[seat % len(_SEATS)], canvas.style.paper)
    canvas.lines(x, y - 6.4, [wording.token(seat)], "#ffffff", bold=True, anchor="middle")


def colour(item: Item) -> str | None:
    named = [fact.text for fact in item.facts if fact.sort == "field" and " " not in fact.text]
    return colour_in(" ".join([item.label, *named]))


def card(style: Style, item: Item) -> Box:
    canvas = Canvas(style)
    label = item.label if item.count == 1 else f"{item.label} ×{item.count}"
    label = label if item.thing else f"{item.count} {item.label}"
    longest = max(map(text_width, label.split()), default=0)
    room = min(max(longest, text_width(label) * 0.68), _WIDEST_CARD)
    lines = wrap(label, max(room, min(longest, _WIDEST_CARD)))
    lines += wrap(f"({state})", _WIDEST_CARD) if (state := wording.state(item)) else []
    width = max(26, *(text_width(line) + 9 for line in lines))
    height = max(2, len(lines)) * LINE + 7
    fill = (colour(item) or style.paper) if item.thing else style.accent
    canvas.rect(0, 0, width, height, fill, style.ink, radius=3)
    top = (height - len(lines) * LINE) / 2
    canvas.lines(width / 2, top, lines, ink_on(fill), anchor="middle")
    return Box(canvas, width, height)


def pill(style: Style, text: str, room: float, fill: str | None = None) -> Box:
    canvas, lines, fill = Canvas(style), wrap(text, room - 12), fill or style.tint
    width, height = max(map(text_width, lines)) + 12, len(lines) * LINE + 4
    canvas.rect(0, 0, width, height, fill, style.muted, radius=8)
    canvas.lines(width / 2, 2, lines, ink_on(fill), anchor="middle")
    return Box(canvas, width, height)


def items(style: Style, found: Sequence[Item], room: float, home: int | None = None) -> Box:
    shown = found if len(found) <= _MOST_ITEMS else found[:3]
    boxes = [
        pill(style, wording.name(item, home), room, colour(item))
        if item.is_piece
        else card(style, item)
        for item in shown
    ]
    if rest := sum(item.count for item in found[len(shown) :]):
        boxes.append(card(style, Item(-1, f"{rest} more")))
    return flow(style, boxes or [words(style, "empty", room, style.muted)], room, 3, 3)


def labelled(style: Style, label: str, box: Box, room: float) -> Box:
    return stack(style, [words(style, grammar.capital(label), room, style.muted), box], 2)


def fact(style: Style, one: Fact, room: float) -> Box:
    if not (one.name and one.text):
        return pill(style, grammar.capital(one.name) or one.text, room)
    return labelled(style, one.name, words(style, one.text, room, bold=True), room)
