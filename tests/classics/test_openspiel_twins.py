"""Each classic is played in lockstep with its OpenSpiel twin.

Every step of ours is spelt as the twin spells it. The two must then agree on who acts, on all legal
moves, on all chance outcomes with their odds, and on the scores.
"""

import random

import pytest

import rulespec

pyspiel = pytest.importorskip("pyspiel")

RANKS = "23456789TJQKA"


def numbers(name):
    return [int(part) for part in name.split("_")[1:]]


def only_value(move):
    (value,) = move.values.values()
    return value


def tic_tac_toe(move, seat):
    column, row = numbers(move.values["cell"])
    return f"{'xo'[seat]}({row - 1},{column - 1})"


def connect_four(move, seat):
    return f"{'xo'[seat]}{numbers(move.values['column'])[0] - 1}"


def breakthrough(move, seat):
    # OpenSpiel's first player sits at the top.
    cells = map(numbers, move.values.values())
    return "".join(f"{'abcdefgh'[column - 1]}{9 - row}" for column, row in cells)


def kuhn_poker(move, seat):
    if seat is None:
        return f"Deal:{['jack', 'queen', 'king'].index(only_value(move))}"
    return {"pass": "Pass", "fold": "Pass", "bet": "Bet", "call": "Bet"}[move.action]


def pig(move, seat):
    if seat is None:
        return f"Roll {only_value(move)}"
    return {"roll_the_die": "roll", "hold": "stop"}[move.action]


def hearts(move, seat):
    if "card" not in move.values:
        return only_value(move).replace("_", " ").title()
    suit, rank = move.values["card"].split("_")
    return RANKS[int(rank) - 2] + suit[0].upper()


TWINS = {
    "tic-tac-toe": (tic_tac_toe, 100),
    "connect-four": (connect_four, 40),
    "breakthrough": (breakthrough, 10),
    "kuhn-poker": (kuhn_poker, 100),
    "pig": (pig, 10),
    "hearts": (hearts, 25),
}


class Pair:
    """One game in both engines."""

    def __init__(self, game, spell):
        self.ours = game.start(chance="manual")
        self.theirs = pyspiel.load_game(spell.__name__).new_initial_state()
        self.spell = spell

    def steps(self):
        """Compares what can happen next, and gives both engines' steps by name."""
        ours, theirs = self.ours, self.theirs
        assert not ours.is_over and not theirs.is_terminal()
        assert ours.player == (None if theirs.is_chance_node() else theirs.current_player())
        our_steps = ours.outcomes() or [(move, 1) for move in ours.moves()]
        their_steps = theirs.chance_outcomes() if ours.is_chance else None
        their_steps = their_steps or [(action, 1) for action in theirs.legal_actions()]
        mine = {self.spell(step, ours.player): (step, odds) for step, odds in our_steps}
        twin = {
            theirs.action_to_string(step).strip("*"): (step, odds) for step, odds in their_steps
        }
        assert (sorted(mine), len(our_steps)) == (sorted(twin), len(their_steps))
        assert all(abs(mine[name][1] - twin[name][1]) < 1e-12 for name in mine)
        return {name: (mine[name][0], twin[name][0]) for name in mine}

    def play(self, choose):
        while not self.theirs.is_terminal():
            steps = self.steps()
            our_step, their_step = steps[choose(sorted(steps))]
            self.ours.apply(our_step)
            self.theirs.apply_action(their_step)
        assert self.ours.is_over
        assert self.ours.scores == self.theirs.returns()


@pytest.mark.parametrize("scale", [1, pytest.param(20, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", TWINS)
def test_lockstep(name, scale):
    game, (spell, games) = rulespec.load(name), TWINS[name]
    for seed in range(games * scale):
        Pair(game, spell).play(random.Random(seed).choice)


def test_hearts_with_a_suit_each_shoots_the_moon():
    # Dealt in order, one player holds nothing but hearts, and must play one on the first trick.
    pair = Pair(rulespec.load("hearts"), hearts)
    pair.play(lambda names: "No Pass" if "No Pass" in names else names[0])
    assert pair.ours.scores == [26, 0, 0, 0]


def test_breakthrough_is_also_won_by_taking_every_pawn():
    pair, dice = Pair(rulespec.load("breakthrough"), breakthrough), random.Random(0)

    def choose(names):
        """The first player brings pawns up from the rear, and the second takes all that it can."""
        spelt = map(pair.theirs.action_to_string, pair.theirs.legal_actions())
        captures = {name.strip("*") for name in spelt if name.endswith("*")}
        dice.shuffle(names)
        if pair.ours.player == 0:
            return max(names, key=lambda name: (name not in captures, name[1]))
        return min(names, key=lambda name: (name not in captures, name[1]))

    pair.play(choose)
    assert pair.ours.ending == "wiped_out"
