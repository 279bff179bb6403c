"""Each small game here compiles, passes its examples and plays to its end."""

from pathlib import Path

import pytest

from rulespec_compiler import report
from support import mistakes

GAMES = sorted(Path(__file__).parent.glob("*.rules"))


@pytest.mark.parametrize("path", GAMES, ids=lambda path: path.stem)
def test_small_game(path):
    text = path.read_text(encoding="utf-8")
    assert "\nexample " in text
    assert [report.render(found) for found in mistakes(text, path)] == []
