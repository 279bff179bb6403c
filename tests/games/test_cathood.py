import itertools
import random
from collections import Counter
from pathlib import Path

import pytest

import rulespec
from games import positions

HEADINGS = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}
ALWAYS_OPEN = {"move_straight", "move_diagonally", "rotate_a_tile", "swap_two_tiles"}
SIGNS = ["rock", "paper", "scissors"]
VARIANTS = ["nap", "breeds", "solo", "teams"]


@pytest.fixture(scope="module")
def games():
    game = rulespec.load("cathood")
    return {players: game.replace(players=players) for players in (2, 3, 4)}


@pytest.fixture(scope="module")
def corners():
    return positions.results(Path(__file__).with_name("cathood-corners.rules"))


def set_up(game, seed):
    state = game.start(seed)
    while state.deciding != "use_a_disc":
        state.apply(state.moves()[0])
    return state


def point(space):
    """Tiles lie where both numbers are odd, and spaces where just one is."""
    _, column, row, side = space.split("_")
    dx, dy = HEADINGS[side]
    return 2 * int(column) - 1 + dx, 2 * int(row) - 1 + dy


def destination(start, move, width, height):
    x, y = start
    dx, dy = map(sum, zip(*map(HEADINGS.get, move.values["direction"].split("_")), strict=True))
    for _ in range(move.values["distance"]):
        if move.action == "move_straight":
            x = (x + 2 * dx) % (2 * width) if dx else x
            y = (y + 2 * dy) % (2 * height) if dy else y
        else:
            dx = dx if 0 <= x + dx <= 2 * width else -dx
            dy = dy if 0 <= y + dy <= 2 * height else -dy
            x, y = x + dx, y + dy
    return x, y


def test_every_corner_holds(corners):
    assert positions.failures(corners) == []


@pytest.mark.parametrize(
    ("title", "actions"),
    [
        ("Passing a dog, a bee, a coffee and a cat", set()),
        ("Two coffees give four trades", set()),
        ("A bee with both rows empty", set()),
        ("The second dog does nothing", set()),
        ("Staying put starts no fight", set()),
        ("A drawn fight among three", set()),
        ("A loser with no cubes", set()),
        ("Chased by a dog", {"flee_the_dog"}),
        ("After one of two actions", ALWAYS_OPEN - {"rotate_a_tile"}),
        ("After a repeat", ALWAYS_OPEN - {"rotate_a_tile"}),
        ("After the first house", ALWAYS_OPEN | {"pass"}),
    ],
)
def test_the_open_actions(corners, title, actions):
    assert positions.offered(corners[title].after) == actions


@pytest.mark.parametrize(
    ("title", "colours"),
    [("At a supermarket", {"pink", "blue"}), ("At a mall", {"purple", "orange", "green"})],
)
def test_a_store_offers_its_colours_that_are_left(corners, title, colours):
    assert {move.values["cube"] for move in corners[title].after.moves()} == colours


def test_a_dog_chases_a_cat_one_step_and_never_round_the_edge(corners):
    moves = corners["Chased by a dog"].after.moves()
    assert {point(move.values["space"]) for move in moves} == {(3, 0), (0, 1), (2, 1)}


@pytest.mark.parametrize(
    ("players", "size", "spaces", "houses", "statues", "cards", "parks"),
    [
        (2, (3, 3), 24, 6, 3, 9, "K8 K7 K5 K4 K2 K1"),
        (3, (4, 3), 31, 6, 2, 12, "K8 K7 K5 K4 K2 K1"),
        (4, (4, 4), 40, 5, 2, 15, "K8 K7 K5 K6 K4 K2 K3 K1"),
    ],
)
def test_the_setup(games, players, size, spaces, houses, statues, cards, parks):
    view = set_up(games[players], seed=1).view(None)
    places, town = view["places"], view["grids"]["town"]
    assert (len(town[0]), len(town)) == size
    assert sorted(itertools.chain(*town)) == [f"T{n + 1:02}" for n in range(size[0] * size[1])]
    assert sum(name.endswith(".cats") for name in places) == spaces
    cubes = {"pink": 12, "blue": 12, "yellow": 12, "purple": 8, "orange": 8, "green": 8}
    assert places["reserve"]["pieces"] == cubes
    for kind in ("toy", "building"):
        assert places[f"{kind}_deck"]["cards"] == [None] * (cards - 3)
        assert len(list(filter(None, places[f"{kind}_row"]["cards"]))) == 3
    assert places["park_stack"]["cards"] == parks.split()
    board = {"houses": houses, "statues": statues, "cubes": 0}
    board |= {"ready_discs": 1, "park_lock": 1, "repeat_lock": 1}
    for seat, (name, count) in itertools.product(range(players), board.items()):
        assert sum(places[f"player_{seat + 1}.{name}"]["pieces"].values()) == count


@pytest.mark.parametrize("seed", range(4))
def test_cats_start_apart_at_one_kind_of_shop_from_the_last_player_back(games, seed):
    state = games[4].start(seed)
    first = int(state.view(None)["tracks"]["first_player"][-1]) - 1
    assert state.player == (first - 1) % 4
    assert {move.values["shop"] for move in state.moves()} <= {"fishery", "butcher", "bakery"}
    shop = state.moves()[-1]
    state.apply(shop)
    free = set(state.view(None)["values"][f"{shop.values['shop']}.doorsteps"])
    for back in range(1, 5):
        assert state.player == (first - back) % 4
        assert {move.values["space"] for move in state.moves()} == free
        free.remove(state.moves()[0].values["space"])
        state.apply(state.moves()[0])
    assert state.player == first


@pytest.mark.parametrize("players", [2, 3, 4])
def test_every_walk_ends_where_the_arithmetic_says(games, players):
    state, dice, walks = set_up(games[players], seed=2), random.Random(2), Counter()
    town = state.view(None)["grids"]["town"]
    for _ in range(100):
        move, cat = dice.choice(state.moves()), f"player_{state.player + 1}.space"
        walking = [one for one in state.moves() if one.action.startswith("move_")]
        move = dice.choice(walking) if walking else move
        start = point(state.view(None)["values"][cat])
        state.apply(move)
        if walking:
            while state.deciding in ("pick_a_cube", "return_a_cube"):
                state.apply(state.moves()[0])
            end = destination(start, move, len(town[0]), len(town))
            assert point(state.view(None)["values"][cat]) == end
            walks[move.action] += 1
    assert min(walks["move_straight"], walks["move_diagonally"]) > 5


def test_the_round_limit_scores_the_game_as_it_stands(games):
    state = set_up(games[2].replace(settings={"round_limit": 2}), seed=1)
    turns = 0
    while not state.is_over:
        turns += state.deciding == "use_a_disc"
        state.apply(state.moves()[0])
    values = state.view(None)["values"]
    assert (turns, state.ending) == (4, "last_round")
    assert state.scores == [values["player_1.affection"], values["player_2.affection"]]


@pytest.fixture(scope="module")
def fights(games):
    """One real game, three times over, just after the first fighter has made each sign."""
    state, dice = games[3].start(seed=1), random.Random(1)
    while state.deciding != "make_a_sign":
        moves = state.moves()
        state.apply(dice.choice([one for one in moves if one.action.startswith("move_")] or moves))
    copies = [state.copy() for _ in SIGNS]
    for copy, sign in zip(copies, SIGNS, strict=True):
        copy.apply(copy.move("make_a_sign", sign))
    return state.player, copies


def known_to(state, seat):
    return state.view(seat), state.log(seat), seat is None or state.information(seat)


def test_nobody_else_can_tell_the_first_sign(fights):
    first, (rock, paper, scissors) = fights
    assert rock.deciding == "make_a_sign" and rock.player != first
    assert rock.moves() == paper.moves() == scissors.moves()
    for seat in {0, 1, 2, None} - {first}:
        assert known_to(rock, seat) == known_to(paper, seat) == known_to(scissors, seat)
    assert rock.information(first) != paper.information(first)


def test_samples_say_nothing_of_the_first_sign(fights):
    first, states = fights
    second, guessed = states[0].player, set()
    for seed in range(12):
        samples = [state.sample(second, seed) for state in states]
        assert samples[0].memory == samples[1].memory == samples[2].memory
        guessed.add(samples[0].view(first)["tracks"][f"player_{first + 1}.sign"])
    assert guessed == set(SIGNS)


def test_both_signs_are_shown_once_both_are_made(fights):
    _, (rock, _, _) = fights
    state = rock.copy()
    state.apply(state.move("make_a_sign", "scissors"))
    news = " ".join(state.log(None)[len(rock.log(None)) :])
    assert "rock" in news and "scissors" in news


@pytest.mark.slow
@pytest.mark.parametrize("pair", list(itertools.permutations(VARIANTS, 2)))
def test_two_variants_work_together_or_say_why_not(pair):
    errors = positions.errors("cathood", pair)
    if set(pair) == {"solo", "teams"}:
        assert any(one.code == "variant-conflict" and "`players`" in one.message for one in errors)
    else:
        assert errors == []
