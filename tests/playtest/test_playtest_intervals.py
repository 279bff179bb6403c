"""Intervals cover the truth as often as they claim, and tests find as little as they claim."""

import random

import pytest

import rulespec
from rulespec.playtest import Request, compare, intervals, playtest


def covers(estimate, exact):
    return estimate.low <= exact <= estimate.high


def moments(values):
    return len(values), sum(values), sum(value * value for value in values)


def test_a_rate_with_tries_that_hang_together():
    dice, covered = random.Random(1), 0
    for _ in range(1000):
        tries = [dice.randint(1, 20) for _ in range(100)]
        hits = [count * (dice.random() < 0.3) for count in tries]
        products = sum(x * n for x, n in zip(hits, tries, strict=True))
        covered += covers(
            intervals.ratio(moments(hits)[1:], moments(tries)[1:], products, 100), 0.3
        )
    assert 925 <= covered <= 975


def test_many_comparisons_of_equals_rarely_find_anything():
    dice, found = random.Random(2), 0
    for _ in range(300):
        changes = [
            [dice.getrandbits(1) - dice.getrandbits(1) for _ in range(60)] for _ in range(12)
        ]
        ps = [intervals.paired_p(*moments(x), at % 2 == 0) for at, x in enumerate(changes)]
        found += min(intervals.holm(ps)) < 0.05
    assert 1 <= found <= 22


def test_known_values():
    assert intervals.paired_p(100, 8, 10, True) == pytest.approx(22 / 1024)
    assert intervals.holm([0.01, 0.04, 0.03]) == pytest.approx([0.03, 0.06, 0.06])
    assert intervals.rate(0, 10).high == pytest.approx(0.2775, abs=1e-4)
    assert intervals.mean(*moments([1, 2, 3])).high == pytest.approx(4.484, abs=1e-3)


@pytest.mark.parametrize("runs", [60, pytest.param(1000, marks=pytest.mark.slow)])
def test_playtests_cover_the_exact_figures_of_tic_tac_toe(runs):
    game = rulespec.load("tic-tac-toe", engine="native")
    found = [playtest(game, Request(300, seed=seed, detailed_games=0)).data for seed in range(runs)]
    for name, exact in (
        ("draws", 160 / 1260),
        ("moves", 3203 / 420),
        ("seat_advantage", 187 / 1260),
    ):
        each = [data["estimates"][name] for data in found]
        share = sum(one["low"] <= exact <= one["high"] for one in each) / runs
        assert share == pytest.approx(0.95, abs=0.7 / runs**0.5)


@pytest.mark.slow
def test_a_change_of_dice_alone_is_rarely_called_real(tmp_path):
    text = rulespec.load("pig").base.path.read_text()
    text = text.replace(
        "\nplay:\n", "\ntrack spare: 1 to 6\nplay:\n  set spare to random(1 to 6)\n"
    )
    (tmp_path / "game.rules").write_text(text)
    games = [rulespec.load(name, engine="native") for name in ("pig", tmp_path)]
    found = [compare(*games, Request(200, seed=seed)).data for seed in range(100)]
    assert any(one["change"]["value"] for one in found[0]["differences"])
    assert sum(bool(data["real"]) for data in found) <= 9
