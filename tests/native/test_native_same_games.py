"""The two engines play the same games: bundled ones, the other tests', and made-up ones."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

import rulespec
from common.every_game import BASES, NAMES, compiled
from language.test_language import cases
from native.lockstep import compare_playouts, compare_steps, from_text
from native.small_games import Maker
from rulespec import native
from rulespec.counting import count_sequences

TESTS = Path(__file__).parent.parent
OTHER_GAMES = sorted(
    path for folder in ("library", "secrets") for path in (TESTS / folder).glob("*.rules")
)
PLAYABLE_CASES = [
    # An endless loop takes the interpreter 100,000 passes in every game.
    pytest.param(*case.values, id=case.id, marks=[pytest.mark.slow] * ("never stop" in case.id))
    for case in cases()
    if not case.id.startswith("mistakes")
]


def compare(engine, seeds=2, most=150, optimised=False):
    for number in range(seeds):
        compare_steps(engine, number, most, ("auto", "manual")[number % 2], optimised)
    compare_playouts(engine, range(seeds + 1), most=2 * most, optimised=optimised)


@pytest.mark.parametrize("name", NAMES)
def test_bundled_game(name):
    engine = native.engine_for(compiled(name).game().program)
    if name in BASES:
        compare(engine)
    else:
        compare_steps(engine, 0, 150)


@pytest.mark.parametrize("name", ["breakthrough", "hearts", "cat-between-us"])
def test_optimised_code(name):
    engine = native.engine_for(compiled(name).game().program)
    compare_playouts(engine, range(10), optimised=True)


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_bundled_game_at_every_count(name):
    counts = compiled(name).player_counts
    for players in counts:
        engine = native.engine_for(compiled(name).game(players).program)
        compare(engine, seeds=2, most=3000, optimised=players == counts[-1])


@pytest.mark.parametrize("path", OTHER_GAMES, ids=lambda path: path.stem)
def test_game_of_another_test(path):
    compare(rulespec.load(path, engine="native").engine)


@pytest.mark.parametrize(("path", "lines"), PLAYABLE_CASES)
def test_case_of_the_language(path, lines):
    try:
        engine = from_text("\n".join(lines), path)
    except rulespec.RulesError as problem:
        assert all("# error" in lines[found.span.line - 1] for found in problem.diagnostics)
    else:
        compare(engine)


@pytest.mark.parametrize(
    ("name", "depth"), [("tic-tac-toe", 6), ("kuhn-poker", 6), ("pig", 9), ("cat-therapy", 2)]
)
def test_counts_agree(name, depth):
    game = compiled(name).game()
    engine = native.engine_for(game.program)
    assert count_sequences(engine, depth) == count_sequences(game.engine, depth)


@st.composite
def made_up(draw):
    # Hypothesis's own first tries are all alike, and each try costs a compilation.
    maker = Maker(draw(st.randoms(use_true_random=True)).choice)
    return maker.sheet(), maker.rules()


def compare_made_up(sheet, rules, optimised):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "cards.csv").write_text(sheet)
        compare(from_text(rules, Path(folder, "game.rules")), seeds=3, optimised=optimised)


def tries(count):
    return settings(
        max_examples=count, phases=[Phase.generate], suppress_health_check=[HealthCheck.too_slow]
    )


@seed(1)
@tries(20)
@given(made_up())
def test_made_up_games(game):
    compare_made_up(*game, optimised=False)


@pytest.mark.slow
@seed(2)
@tries(200)
@given(made_up(), st.integers(0, 7))
def test_many_made_up_games(game, tier):
    compare_made_up(*game, optimised=tier == 7)
