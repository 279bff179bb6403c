"""Runs small games from text, on the interpreter."""

import random

from rulespec.checks.examples import run_example
from rulespec.engine import Engine
from rulespec_compiler import graph, semantics
from rulespec_compiler.diagnostics import RulesError
from rulespec_compiler.variants import assemble_text


def mistakes(text, path, games=3):
    """Every error from compiling a game at each count, running its examples and playing it."""
    found = []
    try:
        file = assemble_text(text, str(path)).file
        for players in semantics.player_counts(file):
            rules = semantics.check(file, players)
            engine = Engine(graph.lower(rules, examples=True))
            results = (run_example(engine, script) for script in engine.program.scripts)
            found += [result.failure for result in results if result.failure]
            engine = Engine(graph.lower(rules))
            for seed in range(games):
                play(engine, seed)
    except RulesError as problem:
        found += problem.diagnostics
    return found


def play(engine, seed):
    state, dice = engine.start(seed, checking=True), random.Random(seed)
    while not state.is_over:
        assert state.decisions < 20_000, "the game does not end"
        state.apply(dice.choice(state.moves()))
    assert len(state.scores) == engine.rules.players
    return state
