"""What the static checks prove rests on the reasoner, so it must allow all that play shows."""

import contextlib
import random
import re

import attrs
import pytest

from native.small_games import Maker
from rulespec.checks.reasoning.reasoner import Reasoner
from rulespec.checks.reasoning.study import Study
from rulespec.engine import Engine, PlayFault
from rulespec.game import Rulebase
from rulespec_compiler.core.expressions import none_of
from rulespec_compiler.graph import lower
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import types, walk
from rulespec_compiler.model.rules import Claim


def made_up(seed, folder):
    """A game with conditions that share many of their parts, and speak of the first player."""
    maker = Maker(random.Random(seed).choice)
    tests = (maker.expression("truth", (), 2) for _ in range(25))
    claims = "".join(f'sometimes "{at}": {test}\n' for at, test in enumerate(tests))
    (folder / "cards.csv").write_text(maker.sheet())
    (folder / "game.rules").write_text(maker.rules() + re.sub(r"\byour?\b", "player_1", claims))
    return Rulebase(folder).game().rules


def is_closed(node):
    bound = {binding.variable for binding in walk.find(node, e.Binding)}
    return all(local.variable in bound for local in walk.find(node, e.Local))


def observed(rules, seed):
    """For each position of a random game, the value of every part of every claim."""
    parts = walk.find(tuple(claim.condition for claim in rules.claims), e.Node)
    simple = types.Number | types.Truth | types.Thing
    nodes = [x for x in parts if isinstance(x.type, simple) and is_closed(x)]
    program = lower(attrs.evolve(rules, claims=[Claim("part", "sometimes", x) for x in nodes]))
    luck, things = random.Random(seed), rules.world.things
    with contextlib.suppress(PlayFault):
        state = Engine(program).start(seed)
        while state.player is not None:
            values = {}
            for check in program.claims:
                with contextlib.suppress(PlayFault):
                    node, value = check.claim.condition, state.evaluate(check.condition)
                    if node.type != types.TRUTH and value == none_of(node.type):
                        value = None
                    is_thing = value and isinstance(node.type, types.Thing)
                    values[node] = things[value].face if is_thing else value
            yield values
            state.apply(luck.choice(state.moves()))


def assert_sound(seed, folder):
    rules = made_up(seed, folder)
    reasoner, compared = Reasoner(Study(rules)), 0
    for values in observed(rules, seed):
        facts = {}
        for node, value in values.items():
            if node.type == types.TRUTH:
                facts = reasoner.assume(node, bool(value), facts)
                assert facts is not None, f"`{node.span.text}` cannot be {bool(value)}"
        for node, value in values.items():
            found = reasoner.value(node, facts)
            assert found.none if value is None else value in found, f"`{node.span.text}` is {value}"
            compared += 1
    return compared


def test_the_reasoner_allows_what_play_shows(tmp_path):
    assert sum(assert_sound(seed, tmp_path) for seed in range(3)) > 500


@pytest.mark.slow
def test_the_reasoner_allows_what_play_shows_in_many_games(tmp_path):
    assert sum(assert_sound(seed, tmp_path) for seed in range(3, 100)) > 20_000
