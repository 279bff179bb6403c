"""A report as sections of tables and charts, which the terminal and the page both show."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import attrs

from rulespec.playtest.intervals import Estimate

WIDTH = 100

Cell = str | Estimate


@attrs.frozen
class Dots:
    """Estimates with their intervals, one under another. `marked` ones are coloured.

    `baseline` is a value to hold all against, and `ticks` has one for each row.
    """

    rows: Sequence[tuple[str, Estimate]]
    axis: str
    baseline: float | None = None
    marked: Sequence[str] = ()
    ticks: Sequence[float] = ()


@attrs.frozen
class Histogram:
    counts: Mapping[int, int]
    axis: str


@attrs.frozen
class Heat:
    """Rows run from the bottom. `edges` are (x, y, is upright, value), in cells from its corner.

    Only a grid `has_axes`, whose columns and rows have names.
    """

    rows: Sequence[Sequence[float]]
    edges: Sequence[tuple[float, float, bool, float]]
    axis: str
    is_rate: bool
    has_axes: bool = True


@attrs.frozen
class Curves:
    """A measure over the values of one setting, with a line for each choice of the others.

    The points of `chosen`, each a line's name and a value, are ringed.
    """

    lines: Mapping[str, Sequence[tuple[str, Estimate]]]
    setting: str
    axis: str
    chosen: Sequence[tuple[str, str]] = ()


Chart = Dots | Histogram | Heat | Curves


@attrs.frozen
class Section:
    """The terminal shows the first `brief` rows, or all. `note` is only for the page."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    charts: Sequence[Chart] = ()
    brief: int | None = None


@attrs.frozen
class Report:
    """`data` is its JSON. `rows` gives the CSV, while the runner that played it is open."""

    title: str
    subtitle: str
    headlines: Sequence[str]
    sections: Sequence[Section]
    data: dict[str, Any]
    rows: Callable[[], Iterator[bytes]] | None = None

    def text(self) -> str:
        lines = [self.title, *textwrap.wrap(self.subtitle, WIDTH), ""]
        for headline in self.headlines:
            lines += textwrap.wrap(headline, WIDTH, initial_indent="* ", subsequent_indent="  ")
        for section in self.sections:
            lines += ["", *_table(section)] if section.rows and section.brief != 0 else []
        return "\n".join(lines)

    def html(self) -> str:
        """One page that needs no other file."""
        from rulespec.playtest.page import render

        return render(self)


def _table(section: Section) -> Iterator[str]:
    shown = section.rows[: section.brief]
    rows = [
        [section.title, *section.columns[1:]],
        *([x if isinstance(x, str) else x.text() for x in row] for row in shown),
    ]
    for row in rows[1:]:
        row[0] = f"  {row[0]}"
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()
    if len(shown) < len(section.rows):
        yield f"  and {len(section.rows) - len(shown):,} more in the full report"


def sized(label: str, estimate: Estimate) -> list[Cell]:
    return [label, estimate, f"{estimate.games:,}"]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def signed(estimate: Estimate) -> Estimate:
    return attrs.evolve(estimate, is_change=True)


def bots_in_words(names: Sequence[str]) -> str:
    return names[0] if len(set(names)) == 1 else ", ".join(names)
