"""Draws a report's charts with matplotlib: a chart in, SVG out. A user's text is never markup."""

from __future__ import annotations

import io
import math
import textwrap
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from rulespec.english.names import column_letter
from rulespec.playtest.document import Chart, Curves, Dots, Heat, Histogram
from rulespec_compiler.report import harmless

INK, BLUE, ORANGE, GREEN, GREY = "#22303c", "#2a6f97", "#c8501e", "#17602e", "#98a2ab"
MOST_BARS = 40
MOST_LABELLED_ACROSS = 11

_STYLE: dict[Any, Any] = {
    "text.parse_math": False, "text.usetex": False, "svg.fonttype": "none",
    "svg.hashsalt": "rulespec", "font.size": 9.5, "font.family": "sans-serif",
    "axes.spines.top": False, "axes.spines.right": False, "axes.edgecolor": GREY,
    "text.color": INK, "axes.labelcolor": INK, "xtick.labelcolor": INK, "ytick.labelcolor": INK,
    "xtick.color": GREY, "ytick.color": GREY, "grid.color": "#e6e9ec", "axes.axisbelow": True,
}  # fmt: skip


def draw(chart: Chart) -> bytes:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # The browser sets the text, so a glyph that matplotlib's font lacks is no loss.
        warnings.simplefilter("ignore", UserWarning)
        figure = Figure((4.4, 2.7), layout="constrained")
        axes = figure.subplots()
        match chart:
            case Dots():
                figure.set_size_inches(9, 0.8 + 0.27 * len(chart.rows))
                _dots(axes, chart)
            case Histogram():
                _histogram(axes, chart)
            case Heat():
                shape = len(chart.rows) / len(chart.rows[0])
                figure.set_size_inches(4.4, 0.7 + 3.2 * min(max(shape, 0.3), 1.5))
                _heat(figure, axes, chart)
            case Curves():
                _curves(axes, chart)
        out = io.BytesIO()
        figure.savefig(out, format="svg", metadata={"Date": None, "Creator": None})
    return out.getvalue()


def _short(text: str) -> str:
    return harmless(text if len(text) <= 48 else f"{text[:47]}…")


def _dots(axes: Any, chart: Dots) -> None:
    for at, (label, estimate) in enumerate(chart.rows):
        colour = ORANGE if label in chart.marked else BLUE
        if estimate.games:
            axes.plot([estimate.low, estimate.high], [at, at], color=colour, alpha=0.45, lw=4)
            axes.plot(estimate.value, at, "o", color=colour, markersize=5)
    axes.plot(chart.ticks, range(len(chart.ticks)), "|", color=INK, markersize=10)
    if chart.baseline is not None:
        axes.axvline(chart.baseline, color=INK, lw=0.8, linestyle="--")
    if chart.baseline != 0:
        # From zero, so that a small difference looks small.
        axes.set_xlim(0, min(1.01, 1.1 * axes.get_xlim()[1]))
    axes.set_yticks(range(len(chart.rows)), [_short(label) for label, _ in chart.rows])
    axes.set_ylim(len(chart.rows) - 0.4, -0.6)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlabel(chart.axis)
    axes.grid(axis="x")


def _histogram(axes: Any, chart: Histogram) -> None:
    values, counts = np.array(sorted(chart.counts.items()), float).T
    width = math.ceil((values[-1] - values[0] + 1) / MOST_BARS)
    # Values keep three digits, and bars that cut across that step would show false gaps.
    step = 10 ** max(len(f"{np.abs(values).max():.0f}") - 3, 0)
    width = -(-width // step) * step
    bars = np.arange(values[0] - 0.5, values[-1] + width, width)
    axes.hist(values, bars, weights=counts / counts.sum(), color=BLUE, rwidth=0.88)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel=chart.axis, ylabel="Games")
    axes.grid(axis="y")


def _heat(figure: Figure, axes: Any, chart: Heat) -> None:
    cells = np.array(chart.rows, float)
    known = [x for x in (*cells.flat, *(edge[3] for edge in chart.edges)) if math.isfinite(x)]
    low = min(known, default=0) if chart.is_rate else 0
    scale = Normalize(low, max([*known, low + 0.01]))
    colours = matplotlib.colormaps["YlOrBr" if chart.is_rate else "Blues"]
    mesh = axes.pcolormesh(cells, cmap=colours, norm=scale, edgecolors="white", lw=2)
    for x, y, is_upright, value in chart.edges:
        across, up = (0, 0.3) if is_upright else (0.3, 0)
        for colour, width in ((GREY, 8), (colours(scale(value)), 6.5)):
            axes.plot(
                [x - across, x + across], [y - up, y + up], color=colour, lw=width, clip_on=False
            )
    size = 8 if max(cells.shape) <= 8 else 6.5
    for (row, column), value in np.ndenumerate(cells):
        if max(cells.shape) <= MOST_LABELLED_ACROSS and math.isfinite(value):
            text = f"{value:.0%}" if chart.is_rate else f"{value:.{1 if value >= 1 else 2}f}"
            colour = "white" if scale(value) > 0.6 else INK
            axes.text(
                column + 0.5, row + 0.5, text, ha="center", va="center", color=colour, size=size
            )
    height, width = cells.shape
    columns, rows = (range(0, side * chart.has_axes, 1 + side // 20) for side in (width, height))
    axes.set_xticks([x + 0.5 for x in columns], [column_letter(x + 1) for x in columns])
    axes.set_yticks([y + 0.5 for y in rows], [str(y + 1) for y in rows])
    axes.set(aspect="equal", xlabel=chart.axis, xlim=(0, width), ylim=(0, height))
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, pad=7)
    figure.colorbar(mesh, shrink=0.7, format=PercentFormatter(1) if chart.is_rate else None)


def _curves(axes: Any, chart: Curves) -> None:
    values = list(dict.fromkeys(value for line in chart.lines.values() for value, _ in line))
    is_numeric = all(value.removeprefix("-").isdecimal() for value in values)
    where = {value: int(value) if is_numeric else at for at, value in enumerate(values)}
    for name, line in chart.lines.items():
        points = sorted((where[value], x.value, x.low, x.high) for value, x in line)
        xs, middle, low, high = np.array(points, float).T
        (drawn,) = axes.plot(
            xs, middle, "o-", color=None if name else BLUE, label=_short(name), ms=4
        )
        axes.fill_between(xs, low, high, color=drawn.get_color(), alpha=0.18, lw=0)
        for value, estimate in line:
            if (name, value) in chart.chosen:
                axes.plot(where[value], estimate.value, "o", ms=11, mfc="none", mec=GREEN, mew=1.6)
        if line[0][1].is_rate:
            axes.yaxis.set_major_formatter(PercentFormatter(1))
    shown = values[:: 1 + len(values) // 12]
    axes.set_xticks([where[value] for value in shown], list(map(_short, shown)))
    axes.set_title(textwrap.fill(harmless(chart.axis), 50), loc="left", size=10)
    axes.set_xlabel(_short(chart.setting))
    axes.grid(axis="y")
    if 1 < len(chart.lines) <= 10:
        axes.legend(frameon=False, fontsize=8)
