"""Drawing as SVG: shapes and words in, a picture with its size and description out.

Units are points, so a picture printed at its own size has 11-point text. All text is escaped
here, and the same calls always give the same bytes.
"""

from __future__ import annotations

import functools
import html
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import ClassVar

import attrs

SIZE = 11
LINE = 13

_COLOURS = {
    "red": "#f2a59d", "orange": "#f9c58d", "yellow": "#f8e68c", "green": "#aed9a4",
    "blue": "#a5c8f0", "purple": "#cdb3e8", "pink": "#f8c2d8", "brown": "#cfb093",
    "grey": "#d0d3d6", "gray": "#d0d3d6", "black": "#33373b", "white": "#ffffff",
    "sky": "#cdeaf9", "navy": "#2c4478", "gold": "#ecd07a", "silver": "#dfe2e5",
    "teal": "#9ad4cf", "violet": "#cdb3e8", "cyan": "#b0e7ef",
}  # fmt: skip
# The built-in face, in ems, rounded up.
_WIDTHS = {
    letter: width
    for width, letters in {
        0.24: "'.,:;", 0.28: "ijl ’\N{NO-BREAK SPACE}", 0.32: "tI!()", 0.36: "fJ-/", 0.4: "rs“”",
        0.44: "cz?", 0.48: "ae0123456789$", 0.52: "bdgkopqvxyFS", 0.56: "hnuELP–", 0.64: "BRTYKZ%",
        0.72: "CUVXADGNOQ", 0.8: "wHm", 0.96: "MW",
    }.items()
    for letter in letters
}  # fmt: skip
_BOLD = 1.12
_ROUNDING = 0.97
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")

Point = tuple[float, float]


@attrs.frozen
class Style:
    COLOURS: ClassVar = ("ink", "paper", "accent", "muted", "line", "tint")

    font: str = "Libertinus Serif"
    ink: str = "#1f2328"
    paper: str = "#ffffff"
    accent: str = "#1b4d5c"
    muted: str = "#525a61"
    line: str = "#aebcc1"
    tint: str = "#edf4f5"


@attrs.frozen
class Picture:
    """`description` is for those who cannot see it."""

    svg: str
    width: float
    height: float
    description: str

    @property
    def natural(self) -> str:
        """For the built-in face. In `svg`, each line is fitted to its place whatever the font."""
        return re.sub(r' textLength="[\d.]+" lengthAdjust="\w+"', "", self.svg)


def writable(text: str) -> str:
    """Without the control characters that no document can hold."""
    return _UNWRITABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def _luminance(colour: str) -> float:
    parts = [int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5)]
    red, green, blue = (p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(one: str, other: str) -> float:
    """The ratio that the Web Content Accessibility Guidelines define, from 1 to 21."""
    dark, light = sorted(map(_luminance, (one, other)))
    return (light + 0.05) / (dark + 0.05)


def ink_on(fill: str) -> str:
    return max("#15181b", "#ffffff", key=lambda ink: contrast(ink, fill))


def colour_in(words: str) -> str | None:
    """A fill for something whose words name a colour, which it therefore only repeats."""
    named = (_COLOURS.get(word) for word in re.findall("[a-z]+", words.lower()))
    return next(filter(None, named), None)


def _letter_width(letter: str) -> float:
    if letter in _WIDTHS:
        return _WIDTHS[letter]
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    return 0.72 if letter.isupper() else 0.56 if letter.isalpha() else 0.75


@functools.lru_cache(maxsize=4096)
def text_width(text: str, bold: bool = False, size: float = SIZE) -> float:
    """In the built-in face, and a little on the wide side."""
    return sum(map(_letter_width, text)) * size * (_BOLD if bold else 1)


def wrap(text: str, width: float, bold: bool = False, size: float = SIZE) -> list[str]:
    """Lines that fit the width. A word that is too long by itself is broken, never cut."""
    lines: list[str] = []
    for word in text.split():
        if lines and text_width(f"{lines[-1]} {word}", bold, size) <= width:
            lines[-1] += f" {word}"
            continue
        if text_width(word, bold, size) <= width:
            lines.append(word)
            continue
        lines.append("")
        for letter in word:
            if lines[-1] and text_width(lines[-1] + letter, bold, size) > width:
                lines.append("")
            lines[-1] += letter
    return lines or [""]


def ring(count: int, across: int) -> list[tuple[int, int]]:
    """Columns and rows for a loop, clockwise from the top left, at most `across` wide."""
    across = max(2, min(across, -(-count // 2)))
    down = max(2, -(-(count - 2 * across) // 2) + 2)
    spots = [(x, 0) for x in range(across)] + [(across - 1, y) for y in range(1, down)]
    spots += [(x, down - 1) for x in reversed(range(across - 1))]
    return (spots + [(0, y) for y in reversed(range(1, down - 1))])[:count]


def snake(count: int, across: int) -> list[tuple[int, int]]:
    """Columns and rows for a trail, which runs to the right and then back in the row below."""
    spots = (divmod(at, across) for at in range(count))
    return [(across - 1 - x if y % 2 else x, y) for y, x in spots]


def _number(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")


def _tag(name: str, inner: str | None = None, **given: str | float | None) -> str:
    said = "".join(
        f' {key.replace("_", "-")}="{_escape(v) if isinstance(v, str) else _number(v)}"'
        for key, v in given.items()
        if v is not None
    )
    return f"<{name}{said}/>" if inner is None else f"<{name}{said}>{inner}</{name}>"


def _escape(text: str) -> str:
    return html.escape(writable(text))


def _points(points: Iterable[Point]) -> str:
    return " ".join(f"{_number(x)},{_number(y)}" for x, y in points)


class Canvas:
    def __init__(self, style: Style) -> None:
        self.style = style
        self._parts: list[str] = []

    def rect(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        fill: str,
        stroke: str | None = None,
        radius: float = 0,
        dashed: bool = False,
        weight: float = 0.8,
    ) -> None:
        self._parts.append(
            _tag(
                "rect",
                x=x,
                y=y,
                width=width,
                height=height,
                rx=radius or None,
                fill=fill,
                stroke=stroke,
                stroke_width=weight if stroke else None,
                stroke_dasharray="3 2" if dashed else None,
            )
        )

    def circle(self, x: float, y: float, radius: float, fill: str, stroke: str | None) -> None:
        self._parts.append(_tag("circle", cx=x, cy=y, r=radius, fill=fill, stroke=stroke))

    def path(self, points: Iterable[Point], stroke: str) -> None:
        self._parts.append(_tag("polyline", points=_points(points), fill="none", stroke=stroke))

    def arrow(self, points: Sequence[Point]) -> None:
        """The last stretch runs along an axis."""
        (x0, y0), (x, y) = points[-2:]
        dx, dy = (x > x0) - (x < x0), (y > y0) - (y < y0)
        back_x, back_y = x - 6 * dx, y - 6 * dy
        self.path([*points[:-1], (back_x, back_y)], self.style.accent)
        head = [(x, y), (back_x + 3 * dy, back_y + 3 * dx), (back_x - 3 * dy, back_y - 3 * dx)]
        self._parts.append(_tag("polygon", points=_points(head), fill=self.style.accent))

    def link(self, start: Point, end: Point, size: Point) -> None:
        """An arrow between two boxes of this size, given by their middles, in a row or column."""
        dx, dy = (((b > a) - (b < a)) * s / 2 for a, b, s in zip(start, end, size, strict=True))
        self.arrow([(start[0] + dx, start[1] + dy), (end[0] - dx, end[1] - dy)])

    def lines(
        self,
        x: float,
        top: float,
        lines: Iterable[str],
        fill: str | None = None,
        bold: bool = False,
        anchor: str | None = None,
        size: float = SIZE,
        turn: int = 0,
    ) -> None:
        """`turn` is in degrees clockwise, about the middle of the first line."""
        step = LINE * size / SIZE
        around = f"rotate({turn} {_number(x)} {_number(top + step / 2)})" if turn else None
        for at, line in enumerate(lines):
            self._parts.append(
                _tag(
                    "text",
                    _escape(line),
                    x=x,
                    y=top + at * step + 0.9 * size,
                    fill=fill,
                    font_weight="bold" if bold else None,
                    font_size=None if size == SIZE else size,
                    text_anchor=anchor,
                    transform=around,
                    textLength=text_width(line, bold, size) * _ROUNDING,
                    lengthAdjust="spacingAndGlyphs",
                )
            )

    def paste(self, other: Canvas, x: float, y: float) -> None:
        moved = f"translate({_number(x)} {_number(y)})"
        self._parts.append(_tag("g", "".join(other._parts), transform=moved))

    def picture(self, width: float, height: float, description: str) -> Picture:
        svg = _tag(
            "svg",
            "".join(self._parts),
            xmlns="http://www.w3.org/2000/svg",
            width=f"{_number(width)}pt",
            height=f"{_number(height)}pt",
            viewBox=f"0 0 {_number(width)} {_number(height)}",
            role="img",
            aria_label=description,
            font_family=f"'{self.style.font}', 'Libertinus Serif', 'Times New Roman', serif",
            font_size=SIZE,
            fill=self.style.ink,
        )
        return Picture(svg, round(width, 1), round(height, 1), description)
