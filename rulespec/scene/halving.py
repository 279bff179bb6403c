"""Divides a scene that is too large for one picture."""

from __future__ import annotations

import attrs

from rulespec.scene.parts import Area, Board, Loop, Scene


def halves(scene: Scene, is_too_wide: bool) -> tuple[Scene, Scene] | None:
    """Between its parts if it has several, or else through its board. None if neither can be."""
    nobody = Area(scene.shared.title, None, (), ())
    blank = attrs.evolve(scene, boards=(), loops=(), shared=nobody, things=(), players=())
    players = [area for area in scene.players if area.facts or area.piles or area.is_out]
    loops = tuple(loop for loop in scene.loops if loop.stops)
    has_shared = bool(scene.shared.facts or scene.shared.piles or scene.things)
    if (scene.boards or loops) and (has_shared or players):
        rest = attrs.evolve(scene, boards=(), loops=())
        return attrs.evolve(blank, boards=scene.boards, loops=loops), rest
    if len(players) + has_shared > 1:
        cut = (len(players) - has_shared + 1) // 2
        first = attrs.evolve(scene, players=tuple(players[:cut]))
        return first, attrs.evolve(blank, players=tuple(players[cut:]))
    if cut := (len(scene.boards) + len(loops)) // 2:
        more = max(cut - len(scene.boards), 0)
        first = attrs.evolve(blank, boards=scene.boards[:cut], loops=loops[:more])
        return first, attrs.evolve(blank, boards=scene.boards[cut:], loops=loops[more:])
    if scene.boards and (boards := _of_board(scene.boards[0], 0 if is_too_wide else 1)):
        return attrs.evolve(blank, boards=boards[:1]), attrs.evolve(blank, boards=boards[1:])
    if loops and (cut := len(loops[0].stops) // 2):
        name, stops = loops[0].name, loops[0].stops
        one, other = ((Loop(name, some, "trail"),) for some in (stops[:cut], stops[cut:]))
        return attrs.evolve(blank, loops=one), attrs.evolve(blank, loops=other)
    return None


def _of_board(board: Board, axis: int) -> tuple[Board, ...]:
    """The left half or the upper one comes first. The edges between them are in both."""
    lines = sorted({point[axis] for point in board.cells}, reverse=bool(axis))
    cut = len(lines) // 2
    return tuple(
        attrs.evolve(
            board,
            cells={point: cell for point, cell in board.cells.items() if point[axis] in some},
            edges={
                point: edge
                for point, edge in board.edges.items()
                if min(some) - 1 <= point[axis] <= max(some) + 1
            },
        )
        for some in (lines[:cut], lines[cut:])
        if cut
    )
