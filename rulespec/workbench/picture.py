"""A scene as JSON for the page to draw. It holds no more than the scene does.

`ids` are all the things and places that a click on a part may mean.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

import attrs

from rulespec.scene import Scene, Stage
from rulespec.scene.parts import Area, Board, Fact, Item, Pile, Spot, Stop
from rulespec.scene.svg import colour_in, ink_on
from rulespec.scene.svg_parts import colour

Data = dict[str, Any]


def picture(stage: Stage, scene: Scene) -> Data:
    painter = _Painter(stage)
    return {
        "boards": [painter.board(board) for board in scene.boards],
        "loops": [
            {"shape": loop.shape, "stops": list(map(painter.stop, loop.stops))}
            for loop in scene.loops
        ],
        "shared": painter.area(scene.shared),
        "things": [painter.item(item) for item in scene.things],
        "players": [painter.area(area) for area in scene.players],
    }


def _facts(facts: Iterable[Fact]) -> list[Data]:
    return [{**attrs.asdict(fact), "swatches": _swatches(fact.text)} for fact in facts]


def _swatches(text: str) -> list[Data] | None:
    """An amount of pieces that go by colours, as "2 pink" and "1 blue"."""
    parts = [re.fullmatch(r"(\d+ \w+) \w+", part) for part in re.split(", | and ", text)]
    found = [{"text": part[1], **_paint(colour_in(part[1]))} for part in parts if part]
    return found if len(found) == len(parts) and all("fill" in one for one in found) else None


def _paint(fill: str | None) -> Data:
    return {"fill": fill, "ink": ink_on(fill)} if fill else {}


class _Painter:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.world = stage.world

    def item(self, item: Item) -> Data:
        return {
            "ids": [item.thing] if item.thing else [],
            "label": item.label,
            "count": item.count,
            "seat": item.seat,
            "is_piece": item.is_piece,
            "is_card": item.thing in self.world.cards,
            "facts": _facts(item.facts),
            "piles": [self.pile(pile) for pile in item.piles],
            **_paint(colour(item) if item.thing else None),
        }

    def pile(self, pile: Pile) -> Data:
        return {
            "ids": [pile.place],
            "name": pile.name,
            "items": [self.item(item) for item in pile.items],
            "is_stack": pile.is_ordered or pile.is_face_down,
            "has_cards": bool(self.world.family_of[pile.place].cards),
        }

    def area(self, area: Area) -> Data:
        return {
            "ids": [] if area.seat is None else [area.seat + 1],
            "title": area.title,
            "seat": area.seat,
            "is_out": area.is_out,
            "facts": _facts(area.facts),
            "piles": [self.pile(pile) for pile in area.piles],
        }

    def spot(self, spot: Spot) -> Data:
        return {
            "ids": [spot.thing, *self.stage.places.get(spot.thing, ())],
            "label": spot.label,
            "items": [self.item(item) for item in spot.items],
            "facts": _facts(spot.facts),
            **_paint(
                colour_in(
                    " ".join([spot.label, *(f.text for f in spot.facts if " and " not in f.text)])
                )
            ),
        }

    def board(self, board: Board) -> Data:
        cells = []
        for (x, y), cell in board.cells.items():
            data, grid = self.spot(cell.spot), self.world.grid_of(cell.spot.thing)
            data["ids"] += [grid.columns.ids[x // 2], grid.rows.ids[y // 2]]
            sides = {name: self.spot(side) for name, side in cell.sides.items()}
            cells.append({**data, "x": x, "y": y, "sides": sides})
        return {
            "name": board.name,
            "columns": board.columns,
            "rows": board.rows,
            "cells": cells,
            "edges": [{**self.spot(edge), "x": x, "y": y} for (x, y), edge in board.edges.items()],
            "is_plain": board.has_pieces_only,
        }

    def stop(self, stop: Stop) -> Data:
        card = stop.card and self.item(stop.card)
        return {**self.spot(stop.spot), "seats": stop.seats, "holder": stop.holder, "card": card}
