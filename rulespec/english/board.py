"""A grid in words: its size, how its cells are named, and the geometry that the game uses."""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.english import drafts, flow, groups, marks, places, quantities
from rulespec.english.drafts import Draft
from rulespec.english.text import Block
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model.world import Grid

_EXPLANATIONS = (
    "cell_next_to", "cell_step", "edge_step", "edge_next_to", "order", "wrapping", "bouncing",
    "path", "forward", "line",
)  # fmt: skip


def _used(v: Voice, grid: Grid) -> list[str]:
    """The keys of the explanations that the game's rules call for."""
    nodes = v.survey.in_play
    found = {
        key for node in nodes if isinstance(node, ex.Builtin) for key in _topics(v, grid, node)
    }
    return [key for key in _EXPLANATIONS if key in found]


def _topics(v: Voice, grid: Grid, use: ex.Builtin) -> Iterator[str]:
    ids = groups.ids(use.arguments[0].type) if use.arguments else frozenset()
    on_cells, on_edges = ids & set(grid.cells.ids), ids & set(grid.edges.ids if grid.edges else ())
    if use.name in ("forward", "forwards") and grid is v.world.grids[0]:
        yield "forward"
    if not (on_cells or on_edges):
        return
    match use.name:
        case "neighbours" | "is_next_to":
            yield from ("edge_step", "edge_next_to") if on_edges else ("cell_next_to",)
        case "toward" | "toward_each" | "ray" | "lengthwise" | "path":
            yield "edge_step" if on_edges else "cell_step"
        case "row_from":
            yield "forward"
        case "longest_line":
            yield "line"
        case "cells":
            yield "order"
    if use.name == "path":
        yield "path"
        yield from (v.world.things[crossing].name for crossing in groups.ids(use.arguments[3].type))


def grid(v: Voice, grid: Grid) -> tuple[Block, ...]:
    cell, edge = v.label(grid.cells), v.label(grid.edges) if grid.edges else ""
    parts = {
        "name": v.label(grid),
        "cell": cell,
        "cells": v.names.plural(cell),
        "edge": edge,
        "edges": v.names.plural(edge) if edge else "",
        "row": v.label(grid.rows),
        "column": v.label(grid.columns),
        "thing": places.family_noun(v, grid.family),
    }
    size = {
        "term": v.term(grid, v.label(grid)),
        "width": quantities.counted(v, grid.size[0], v.label(grid.columns)),
        "height": quantities.counted(v, grid.size[1], v.label(grid.rows)),
    }
    said = [v.say("board.size", **parts, **size), v.say("board.names", **parts)]
    if grid.edges:
        said.append(v.say("board.edges", **parts, term=marks.strong(edge)))
    first = Draft("", more=tuple(Draft(text, grid.span) for text in said))
    explained = [Draft(v.say(f"board.{key}", **parts), grid.span) for key in _used(v, grid)]
    return (
        *drafts.blocks([drafts.noted(first, flow.asides(v, grid.notes))]),
        *(drafts.blocks([Draft("", sub=tuple(explained), numbered=False)]) if explained else ()),
    )
