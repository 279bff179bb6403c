"""The fuzzers start from inputs that work, and what they once found stays mended."""

import contextlib

import pytest

from fuzz import targets
from rulespec import load


@pytest.mark.slow
@pytest.mark.parametrize("name", targets.TARGETS)
def test_the_seeds_have_no_mistakes(name, monkeypatch):
    monkeypatch.setattr(targets, "explained", lambda *_: contextlib.nullcontext())
    target, seeds = targets.TARGETS[name]
    for seed in seeds():
        target(seed)


def test_the_sheet_is_read_as_meant():
    rules = load(targets.HERE / "market.rules").rules
    (cost,) = (field for field in rules.world.kinds["Good"].fields if field.name == "cost")
    named = (
        {rules.world.things[sort].name: count for sort, count in row.value.items() if count}
        for row in cost.rows.values()
    )
    assert list(named) == [{"food": 1}, {"food": 1}, {"food": 1, "wood": 2}, {}]
