"""Plays a program on both engines and holds them against each other."""

from rulespec import native
from rulespec.bots import RandomBot, play_out
from rulespec.engine import Engine, PlayFault
from rulespec.engine.dice import Dice
from rulespec.native import playouts
from rulespec.native.machine import STEPS
from rulespec.native.playouts import is_playing
from rulespec_compiler import graph, semantics
from rulespec_compiler.variants import assemble_text


def from_text(text, path="game.rules", **settings):
    rules = semantics.check(assemble_text(text, str(path)).file, None, settings)
    return native.engine_for(graph.lower(rules))


def attempt(step):
    try:
        return step()
    except PlayFault as fault:
        return fault.diagnostics


def compare_steps(engine, seed, most=300, chance="auto", optimised=False):
    """Memory and moves are equal after each step, and only a fault goes to the interpreter."""
    compiled, machine = native.native_of(engine), engine.machine
    compiled.code(STEPS, optimised)
    dice = Dice(seed)

    def both(step, states):
        before = machine.handed_back
        one, other = (attempt(lambda state=state: step(state)) for state in states)
        if isinstance(other, tuple):
            assert one == other
            return None
        # Listing the first move can take in later ones too, and so meet their fault early.
        if machine.handed_back != before:
            assert isinstance(attempt(other.moves), tuple)
        return one, other

    states = both(lambda each: each.start(seed, chance), (engine, compiled.reference))
    for _ in range(most):
        if states is None:
            return
        ours, theirs = states
        assert ours.memory == theirs.memory
        assert ours.is_over == theirs.is_over
        if ours.is_over:
            break
        if ours.is_chance:
            states = both(lambda state: state.settle() or state, states)
            continue
        listed = both(lambda state: state.moves(), states)
        if listed is None:
            return
        assert listed[0] == listed[1]
        assert machine.moves(ours.memory, False) == theirs.engine.machine.moves(ours.memory, False)
        k = dice.below(len(listed[0]))
        states = both(lambda state, k=k: state.apply(state.moves()[k]) or state, states)


def random_game(engine, seed):
    """The game of a batch, step by step."""
    state = engine.start(seed)
    play_out(state, [RandomBot(seed, seat) for seat in range(engine.rules.players)])
    return state


def by_the_interpreter(engine: Engine, seed, checking, most):
    bots = [RandomBot(seed, seat) for seat in range(engine.rules.players)]
    try:
        state = engine.start(seed, checking=checking)
        while state.player is not None and state.decisions < most and not is_playing(state):
            play_out(state, bots, state.decisions + 1)
        first = state.player if state.player is not None and state.decisions < most else -1
        play_out(state, bots, most)
        if not state.is_over:
            return (playouts.UNFINISHED, state.decisions, first), state.witnessed
        result = state.winners, state.ending, state.scores
        return (playouts.FINISHED, state.decisions, first, *result), state.witnessed
    except PlayFault:
        return (playouts.FAULTY,), None


def rows(compiled, batch):
    things, seats = compiled.layout.world.things, range(compiled.layout.world.players)
    for at, result in enumerate(batch.results):
        row = result, batch.decisions[at], batch.first[at]
        if result == playouts.FINISHED:
            winners = [seat for seat in seats if batch.winners[at] >> seat & 1]
            ending = things[batch.endings[at]].name if batch.endings[at] else None
            row += winners, ending, [column[at] for column in batch.scores]
        yield row[:1] if result == playouts.FAULTY else row


def compare_playouts(engine, seeds, checking=True, most=2000, optimised=False):
    compiled = native.native_of(engine)
    for batch in playouts.batches(compiled, seeds, checking, most=most, optimised=optimised):
        played = [by_the_interpreter(compiled.reference, n, checking, most) for n in batch.seeds]
        assert list(rows(compiled, batch)) == [row for row, _ in played]
        if all(claims is not None for _, claims in played):
            witnessed = {one for one, at in compiled.tallies.claims.items() if batch.tallies[at]}
            assert witnessed == set().union(*(claims for _, claims in played))
