"""The mcts bot against OpenSpiel's C++ MCTS on connect four: speed, and strength at one budget.

Usage: python benchmarks/bots_search.py [GAMES]. Times are this process's CPU time.
"""

import sys
import time

import pyspiel

import rulespec
from rulespec import bots, native
from rulespec.bots import workspace
from rulespec.bots.choosing import decide
from rulespec.playtest import intervals

TIMED_BUDGET = 20_000
MATCH_BUDGET = 1000

ours, theirs = rulespec.load("connect-four"), pyspiel.load_game("connect_four")


def rival(budget, seed):
    """With one playout a simulation, an exploration constant of 2, and its solver on."""
    return pyspiel.MCTSBot(
        theirs, pyspiel.RandomRolloutEvaluator(1, seed), 2, budget, 1000, True, seed, False
    )


def speed():
    compiled = native.Native(ours.engine)
    build = native.Build((decide,), functions=workspace.functions_of(ours.program))
    code = compiled.code(build, optimised=True)
    packed = workspace.workspace(ours.engine, [bots.plan_of(f"mcts:{TIMED_BUDGET}")] * 2, code.size)
    words = native.code.buffer(packed.size)
    for at, word in enumerate(packed.words):
        words[at] = word
    position, seconds, rounds = compiled.position(ours.start(1).memory, code), [0.0, 0.0], 8
    for seed in range(rounds):
        started = time.process_time()
        code.call(decide, position, words, seed, 0)
        between = time.process_time()
        rival(TIMED_BUDGET, seed).step(theirs.new_initial_state())
        seconds = [seconds[0] + between - started, seconds[1] + time.process_time() - between]
    own, other = words[workspace.SIMULATIONS] / seconds[0], rounds * TIMED_BUDGET / seconds[1]
    print(f"Simulations a second: {own:,.0f}, OpenSpiel {other:,.0f} ({own / other:.1f}x)")


def match(games):
    halves = []
    for seed in range(games):
        seat, state, twin = seed % 2, ours.start(seed), theirs.new_initial_state()
        own, other = bots.make(f"mcts:{MATCH_BUDGET}", seed, seat), rival(MATCH_BUDGET, seed)
        while not state.is_over:
            moves, actions = state.moves(), twin.legal_actions()
            if state.player == seat:
                pick = moves.index(own.choose(bots.Turn(state)))
            else:
                pick = actions.index(other.step(twin))
            state.apply(moves[pick])
            twin.apply_action(actions[pick])
        halves.append(1 + round(twin.returns()[seat]))
    points = intervals.mean(games, sum(halves), sum(half * half for half in halves))
    won, drawn, lost = (halves.count(half) for half in (2, 1, 0))
    print(
        f"At {MATCH_BUDGET} simulations each: won {won}, drew {drawn}, lost {lost}. "
        f"Score {points.value / 2:.1%} ({points.low / 2:.1%} to {points.high / 2:.1%})"
    )


if __name__ == "__main__":
    speed()
    match(int(sys.argv[1]) if sys.argv[1:] else 200)
