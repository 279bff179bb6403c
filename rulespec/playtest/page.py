"""A report as one HTML page, which holds its charts and loads and runs nothing."""

from __future__ import annotations

import base64

import jinja2

from rulespec.playtest import charts
from rulespec.playtest.document import Chart, Report

OPEN_ROWS = 14
"""A longer table is folded away under its charts."""


def _picture(chart: Chart) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(charts.draw(chart)).decode()}"


def render(report: Report) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("rulespec.playtest"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    page = templates.get_template("report.html.j2")
    return page.render(report=report, picture=_picture, open_rows=OPEN_ROWS)
