"""Any two variants of one bundled game work together, or are refused with both their lines."""

import itertools

import pytest

import rulespec
from common.every_game import BASES, VARIANTS, positions

PAIRS = [
    (base, *pair)
    for base in BASES
    for pair in itertools.combinations([x for x in VARIANTS if x.startswith(f"{base}/")], 2)
]


@pytest.mark.parametrize(("base", "one", "other"), PAIRS)
def test_pair(base, one, other):
    names = [name.split("/")[1] for name in (one, other)]
    try:
        game = rulespec.load(base, variants=names)
    except rulespec.RulesError as refusal:
        for found in refusal.diagnostics:
            spans = [found.span, *(related.span for related in found.related)]
            assert found.code == "variant-conflict"
            assert all(any(x.source.path.endswith(f"{n}.rules") for x in spans) for n in names)
        return
    assert len(game.assembled.variants) == 2
    *_, last = itertools.islice(positions(game, seed=1, checking=True), 300)
    assert last.is_over or last.decisions == 299
