"""What holds for every game and variant under games/. None is listed here.

The quick run lowers a round limit that only a program needs, and the slow run does not.
"""

import os
import subprocess
import sys
from collections import Counter

import pytest

from common import every_game, secrecy
from common.every_game import NAMES, VARIANTS, compiled, digest, positions
from rulespec import saves
from rulespec.checks.review import review
from rulespec.engine import records
from rulespec.game import Rulebase
from rulespec_compiler import report
from rulespec_compiler.diagnostics import Severity


def assert_conserved(state):
    world, table = state.engine.rules.world, state.engine.evaluator.table
    cards, pieces = [], Counter()
    for place, laid in state.engine.layout.places.items():
        here = table.members(state.memory, place) if laid.mask else ()
        assert not laid.mask or table.count(state.memory, place) == len(here)
        cards += here
        for sort, address in laid.counts.items():
            assert state.memory[address] >= 0
            pieces[sort] += state.memory[address]
    assert sorted(cards) == list(world.cards)
    assert pieces == Counter({sort: world.things[sort].count for sort in world.sorts})


def spread(states, count):
    return [*states[: -1 : max(len(states) // count, 1)], states[-1]]


def assert_sound(game, seed, looks):
    states = list(positions(game, seed, checking=True))
    end = states[-1]
    assert end.ending
    assert len(end.scores) == game.players
    assert set(end.winners) <= set(range(game.players))
    for state in spread(states, 10 * looks):
        assert_conserved(state)
    record = records.Record("", (), {}, game.players, seed, "", end.steps())
    again = records.replay(game.engine, records.loads(records.dumps(record)))
    assert (again.memory, again.decisions) == (end.memory, end.decisions)
    for number, state in enumerate(spread(states, looks)):
        for seat in {state.player or 0, number % game.players}:
            sample = state.sample(seat, seed=number)
            assert_conserved(sample)
            assert secrecy.shown(sample, seat) == secrecy.shown(state, seat)
    exchanges = 0
    for seat, state, other in secrecy.exchanges(states, looks):
        assert secrecy.shown(other, seat) == secrecy.shown(state, seat)
        assert other.log(seat) == state.log(seat)
        assert other.information(seat) == state.information(seat)
        exchanges += 1
    return exchanges


def assert_sound_at_every_count(games, seeds, looks):
    exchanges = sum(assert_sound(game, seed, looks) for game in games for seed in seeds)
    has_hands = any(family.visibility == "owner" for family in games[-1].rules.world.families)
    assert exchanges or not has_hands or games[-1].players == 1, "no secret was put to the test"


def assert_same_in_another_process(games, folder):
    ends = {}
    for number, game in enumerate(games):
        *_, end = positions(game, seed=1)
        saves.save(game, 1, end.steps(), folder / f"{number}.json")
        ends[folder / f"{number}.json"] = digest(end)
    hash_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    done = subprocess.run(
        [sys.executable, "-P", every_game.__file__, *ends],
        env=os.environ | {"PYTHONHASHSEED": hash_seed},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    found = dict(zip(games, done.stdout.splitlines(), strict=True))
    assert found == {game: f"{end} {end}" for game, end in zip(games, ends.values(), strict=True)}


def assert_clean(result):
    found = [one.diagnostic for one in result.findings]
    assert not [report.render(one) for one in found if one.severity is not Severity.NOTE]


@pytest.fixture(scope="module", params=NAMES)
def base(request):
    return compiled(request.param)


def test_it_checks_cleanly_and_its_examples_pass(base):
    result = review(base, settings=base.few_rounds, games=0)
    assert_clean(result)
    assert result.examples == len(base.game().rules.examples)


def test_random_games_end_conserve_replay_and_keep_secrets(base):
    games = [base.short(players) for players in base.player_counts]
    assert_sound_at_every_count(games, seeds=[1], looks=2)


def test_games_are_the_same_in_another_process(tmp_path):
    bases = [compiled(name) for name in NAMES]
    assert_same_in_another_process([base.short(base.player_counts[0]) for base in bases], tmp_path)


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_has_an_example_of_its_own(name):
    base = compiled(name)
    assert str(base.path) in {one.span.source.path for one in base.game().rules.examples}


@pytest.mark.slow
def test_it_checks_cleanly_with_random_games(base):
    assert_clean(review(Rulebase(base.path)))


@pytest.mark.slow
def test_whole_games_end_conserve_replay_and_keep_secrets(base):
    games = [base.game(players) for players in base.player_counts]
    assert_sound_at_every_count(games, seeds=[2, 3], looks=10)


@pytest.mark.slow
def test_whole_games_are_the_same_in_another_process(base, tmp_path):
    assert_same_in_another_process([base.game(count) for count in base.player_counts], tmp_path)
