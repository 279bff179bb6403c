"""Draws a scene for a terminal: a scene and a width in, lines of harmless text out.

Colour only repeats what the words say, so nothing is lost without it.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

import attrs
from rich import box
from rich.cells import cell_len
from rich.text import Text

from rulespec.english import grammar
from rulespec.scene import boards, wording
from rulespec.scene.parts import Area, Item, Pile, Scene
from rulespec_compiler.report import harmless

_MOST_DETAILED = 8
"""A place with more cards than this gives only their names."""
_SHORT = 28
_HANG = " " * 6

_SEATS = ("cyan", "yellow", "magenta", "green", "red", "blue")
_COLOURS = {
    "red": "red", "green": "green", "blue": "dodger_blue1", "yellow": "yellow",
    "purple": "medium_purple1", "orange": "dark_orange", "pink": "hot_pink", "brown": "orange4",
    "grey": "grey62", "navy": "blue", "sky": "sky_blue1", "hearts": "red", "diamonds": "red",
}  # fmt: skip
_TINTED = re.compile(rf"\b(?:P(\d\d?)|[Pp]layer (\d\d?)|({'|'.join(_COLOURS)}))\b")


def draw(scene: Scene, width: int = 80, ascii_only: bool = False) -> list[str]:
    frame = box.ASCII if ascii_only else box.ROUNDED
    parts = [[_heading(board.name), *boards.grid(board, width, frame)] for board in scene.boards]
    parts += [[_heading(loop.name), *boards.ring(loop, width)] for loop in scene.loops]
    stops = [stop for loop in scene.loops for stop in loop.stops]
    lister = _Lister(width, {stop.card.thing for stop in stops if stop.card})
    things = [line for thing in scene.things for line in lister.thing(thing)]
    texts = {scene.shared.title: [*lister.area(scene.shared), *things]}
    for area in scene.players:
        texts[area.title + " (you)" * (area.seat == scene.seat)] = list(lister.area(area))
    # A loop has no room for all that a card says, so the one that matters most is told in full.
    underfoot = (wording.full(s.card) for s in stops if s.card and scene.seat in s.seats)
    texts["Where you stand"] = list(lister.packed("", underfoot))
    parts.append([line for title, lines in texts.items() if lines for line in (title, *lines)])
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


@attrs.frozen
class _Lister:
    """Lists what is not on a board. The cards in `on_loops` are told there, so here only named."""

    width: int
    on_loops: set[int]

    def packed(self, lead: str, parts: Iterable[str], between: str = ";") -> Iterator[str]:
        """Breaks lines between the parts, and inside one only if it is too long for a line."""
        lines = [f"  {lead}".rstrip() if lead else " "]
        for number, part in enumerate(parts := list(parts), 1):
            part += between * (number < len(parts))
            if number == 1 or cell_len(f"{lines[-1]} {part}") <= self.width:
                lines[-1] += f" {part}"
            else:
                lines.append(_HANG + part)
        for line in lines if parts else ():
            yield from boards.wrapped(line, self.width, _HANG)

    def area(self, area: Area) -> Iterator[str]:
        if area.is_out:
            yield "  out of the game"
            return
        facts = wording.major(area.facts, "track", "value")
        yield from self.packed("", (wording.fact(fact, ": ") for fact in facts))
        piles = [pile for pile in area.piles if pile.items]
        single = [pile for pile in piles if len(pile.items) == 1 and not self.has_words(pile)]
        yield from self.packed("", (_short(pile, area.seat) for pile in single))
        for pile in piles:
            if pile not in single:
                yield from self.pile(pile, area.seat)
        if area.seat is None:
            empty = (harmless(pile.name) for pile in area.piles if not pile.items)
            yield from self.packed("empty:", empty, ",")

    def has_words(self, pile: Pile) -> bool:
        items = [item for item in pile.items if item.thing not in self.on_loops]
        is_told = not pile.is_face_down and len(items) <= _MOST_DETAILED
        return is_told and any(wording.major(item.facts, "field") for item in items)

    def pile(self, pile: Pile, home: int | None) -> Iterator[str]:
        name = _title(pile)
        is_long = home is None and len(pile.items) > _MOST_DETAILED
        if is_long and all(item.thing in self.on_loops for item in pile.items):
            yield f"  {name}: {len(pile.items)}"
            return
        tell = wording.full if self.has_words(pile) else wording.brief
        said = [(wording.name if i.thing in self.on_loops else tell)(i, home) for i in pile.items]
        if not self.has_words(pile):
            yield from self.packed(f"{name}:", said, ",")
        elif max(map(cell_len, said)) < _SHORT:
            yield from self.packed(f"{name}:", said, " |")
        elif table := _table(name, pile.items, self.width):
            yield from table
        else:
            yield f"  {name}:"
            for line in said:
                yield from boards.wrapped(f"    {line}", self.width, _HANG)

    def thing(self, thing: Item) -> Iterator[str]:
        said = [f"{_title(pile)}: {wording.contents(pile)}" for pile in thing.piles]
        said += [wording.fact(one, ": ") for one in wording.major(thing.facts, "track", "value")]
        yield from self.packed(harmless(thing.label), said)


def _title(pile: Pile) -> str:
    return harmless(pile.name) + ", from the top" * (pile.is_ordered and len(pile.items) > 1)


def _short(pile: Pile, home: int | None) -> str:
    """ "ready discs: 2" for "ready discs: 2 discs"."""
    item, name = pile.items[0], harmless(pile.name)
    is_named = item.is_piece and item.seat in (None, home) and item.label in pile.name
    return f"{name}: {item.count:,}" if is_named else f"{name}: {wording.contents(pile, home)}"


def _table(title: str, items: Sequence[Item], width: int) -> list[str]:
    """A column for each field, if the cards are alike and their longest words fit side by side."""
    fields = [wording.major(item.facts, "field") for item in items]
    names = {tuple(harmless(fact.name) for fact in facts) for facts in fields}
    if len(items) < 2 or len(names) > 1 or "" in (heads := names.pop()):
        return []
    rows = [[f"{title}:", *heads]]
    for item, facts in zip(items, fields, strict=True):
        rows.append([f"  {wording.brief(item)}", *(harmless(one.text) or "yes" for one in facts)])
    columns = list(zip(*rows, strict=True))
    least = [max(map(cell_len, " ".join(column).split())) for column in columns]
    least[0] = max(map(cell_len, columns[0]))
    # A heading wraps to the width of its data, and the widest data wraps until the table fits.
    sizes = [max(low, *map(cell_len, c[1:])) for low, c in zip(least, columns, strict=True)]
    room = width - 2 * len(columns)
    if sum(least) > room:
        return []
    while sum(sizes) > room:
        sizes[max(range(len(sizes)), key=lambda at: sizes[at] - least[at])] -= 1
    return [
        f"  {'  '.join(map(boards.fitted, line, sizes))}".rstrip()
        for row in rows
        for line in itertools.zip_longest(*map(boards.wrapped, row, sizes), fillvalue="")
    ]
