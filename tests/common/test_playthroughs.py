"""A recorded random game for each bundled game, so that no change to play goes unnoticed.

After a change that is meant: pytest tests/common/test_playthroughs.py --snapshot-update
"""

import json

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from common.every_game import BASES, compiled, positions

ROUNDS = 8


class Playthrough(SingleFileSnapshotExtension):
    _write_mode = WriteMode.TEXT
    file_extension = "txt"


def lines(game):
    *states, end = positions(game, seed=1)
    yield f"{game.title}, {game.players} players, seed 1, settings {json.dumps(game.settings)}"
    offered = (len(state.moves()) for state in states)
    for step in end.steps():
        if "chance" in step:
            yield f"  {step['chance']}: {json.dumps(step['outcome'])}"
        else:
            values = json.dumps(step["values"]) if step["values"] else ""
            move = f"{step['action']} {values}".strip()
            yield f"player {step['player'] + 1}, of {next(offered)} moves: {move}"
    yield f"ending {end.ending}, winners {end.winners}, scores {end.scores}"
    view = end.view(0)
    for part in ("places", "grids", "tracks"):
        yield from (f"{name}: {json.dumps(value)}" for name, value in sorted(view[part].items()))


@pytest.mark.parametrize("name", BASES)
def test_playthrough(name, snapshot):
    base = compiled(name)
    settings = dict.fromkeys(base.few_rounds, ROUNDS)
    game = base.game(base.player_counts[:2][-1], settings)
    assert "\n".join(lines(game)) + "\n" == snapshot.use_extension(Playthrough)
