"""The flow of play as a picture: the phase and action graph in, Graphviz text or SVG out.

Names are only ever quoted labels, so they cannot become markup or attributes.
"""

from __future__ import annotations

import contextlib
import os
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from rulespec_compiler.diagnostics import UsageError
from rulespec_compiler.report import harmless

if TYPE_CHECKING:
    import networkx as nx

_PHASE = 'shape=box, style="filled,bold", fillcolor="#dbe7f6"'
_LOOKS = {
    "start": _PHASE,
    "phase": _PHASE,
    "choice": 'shape=hexagon, style=filled, fillcolor="#fdf3d0"',
    "action": 'shape=box, style="filled,rounded", fillcolor="#e1f2dc"',
    "chance": 'shape=ellipse, style="filled,dashed", fillcolor="#f1e4f5"',
    "ending": 'shape=box, peripheries=2, style=filled, fillcolor="#f8dedb"',
}


def dot(graph: nx.DiGraph[Any], title: str) -> str:
    numbers = {node: number for number, node in enumerate(graph)}
    lines = [
        f"graph [label={_quoted(title, 60)}, labelloc=t, fontname=Helvetica, fontsize=18]",
        "node [fontname=Helvetica, fontsize=12]",
        'edge [fontname=Helvetica, fontsize=10, color="#666666"]',
    ]
    for node, data in graph.nodes(data=True):
        look = _LOOKS.get(data["kind"], "shape=box")
        lines.append(f"n{numbers[node]} [label={_quoted(data['label'])}, {look}]")
    for one, other, data in graph.edges(data=True):
        said = f" [label={_quoted(data['label'])}]" if data.get("label") else ""
        lines.append(f"n{numbers[one]} -> n{numbers[other]}{said}")
    return "digraph flow {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def svg(graph: nx.DiGraph[Any], title: str) -> str:
    with _quiet_libraries():
        try:
            import pygraphviz  # type: ignore[import-untyped]
        except ImportError:
            raise UsageError(
                "Drawing the flow needs the pygraphviz package, which is missing here. "
                "`rulespec graph GAME -o flow.dot` writes it for Graphviz to draw."
            ) from None
        drawn: bytes = pygraphviz.AGraph(string=dot(graph, title)).draw(format="svg", prog="dot")
    return drawn.decode()


def _quoted(text: str, width: int = 28) -> str:
    # Graphviz reads entities even in a plain label.
    lines = (
        line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        for line in textwrap.wrap(harmless(text), width)
    )
    return '"' + "\\n".join(lines) + '"'


@contextlib.contextmanager
def _quiet_libraries() -> Iterator[None]:
    """The font library inside pygraphviz complains of a newer system's settings, to no purpose."""
    kept = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
