"""A grid in words: its size, how its cells are named, and the geometry that the game uses."""

from __future__ import annotations

from rulespec.english import drafts, flow, marks, places, quantities
from rulespec.english.drafts import Draft
from rulespec.english.text import Block
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model.world import Grid

_TOPICS = {
    "neighbours": "next_to", "is_next_to": "next_to", "toward": "step", "toward_each": "step",
    "ray": "step", "path": "step", "lengthwise": "step", "forward": "forward",
    "forwards": "forward", "row_from": "forward", "longest_line": "line",
}  # fmt: skip


def _used(v: Voice, grid: Grid) -> list[str]:
    """The keys of the explanations that the game's rules call for."""
    found = set()
    edges = frozenset(grid.edges.ids if grid.edges else ())
    for named in v.survey.played:
        for node in () if v.survey.is_bookkeeping(named) else v.survey.nodes[named]:
            if not (isinstance(node, ex.Builtin) and node.name in _TOPICS):
                continue
            ids = getattr(node.arguments[0].type, "ids", frozenset())
            topic = _TOPICS[node.name]
            if topic in ("next_to", "step"):
                found |= {f"edge_{topic}", "edge_step"} if ids & edges else {f"cell_{topic}"}
            else:
                found.add(topic)
            if node.name == "path":
                crossing = quantities.fixed(v, node.arguments[3])
                is_known = isinstance(crossing, int)
                names = (
                    [v.world.things[crossing].name]
                    if is_known and isinstance(crossing, int)
                    else ["wrapping", "bouncing"]
                )
                found.update(names)
    order = "cell_next_to cell_step edge_step edge_next_to wrapping bouncing forward line"
    return [key for key in order.split() if key in found]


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
