"""Random games on the interpreter, for where native code is not wanted or cannot run."""

from __future__ import annotations

import random
from collections.abc import Callable

from rulespec.checks.reasoning.study import is_loop
from rulespec.checks.search.effort import STEPS_IN_WORK, work_done
from rulespec.checks.search.results import LONGEST_GAME, Searched, Trail
from rulespec.engine.dice import Dice
from rulespec.engine.machine import Halt
from rulespec_compiler.layout import POINT, Memory
from rulespec_compiler.model.rules import Claim
from rulespec_compiler.model.statements import Line

MOVE_WORK = 200
MOST_GAMES = 50


def search(
    searched: Searched, seed: int, games: int | None, work: int, progress: Callable[[float], None]
) -> None:
    luck, meter = random.Random(seed), searched.engine.evaluator.meter
    before = meter.spent
    while searched.games < (games or MOST_GAMES) and not searched.is_overworked:
        is_looping = any(code == "endless-loop" for code, _ in searched.faults)
        done = work_done(searched.moves * MOVE_WORK, (meter.spent - before) // STEPS_IN_WORK)
        if not games and searched.games and (is_looping or done > work):
            return
        witnessed: set[Claim] = set()
        _play(searched, luck, witnessed)
        searched.games += 1
        searched.counts.update(witnessed)
        searched.hits.update(witnessed)
        progress(searched.games / (games or MOST_GAMES))


def _play(searched: Searched, luck: random.Random, witnessed: set[Claim]) -> None:
    engine, dice = searched.engine, Dice(luck.getrandbits(63))
    machine, memory, words = engine.checking(witnessed), engine.initial[:], [0, dice.state]

    def trail() -> Trail:
        searched.moves += len(words) // 2
        return Trail(None, words, len(words) // 2 - 1)

    points: list[int] = []
    longest = LONGEST_GAME // 20 if searched.endless else LONGEST_GAME
    try:
        machine.run(memory, engine.program.entry, dice)
        while not engine.is_over(memory) and len(words) <= 2 * longest:
            moves = machine.moves(memory, False)
            points.append(memory[POINT])
            words += luck.randrange(len(moves)), dice.state
            machine.play(memory, moves[words[-2]], dice)
        if engine.is_over(memory):
            searched.end(memory[engine.ending_at], len(result(searched, memory)), trail())
        elif not searched.endless:
            study = searched.study
            late = {engine.evaluator.decision(at).line.span for at in set(points[longest // 2 :])}
            loops = filter(is_loop, study.lines(Line))
            searched.endless = trail(), {x.span for x in loops if late <= study.spans_in(x)}
    except Halt as halt:
        searched.fault((halt.fault.code, halt.fault.span), trail())


def result(searched: Searched, memory: Memory) -> tuple[int, ...]:
    """The winners. Working them out, and the scores, can raise `Halt` too."""
    engine = searched.engine
    winners = tuple(engine.evaluator.evaluate(memory, engine.program.winners))
    if score := engine.program.score:
        for player in engine.rules.world.player_ids:
            engine.evaluator.call(memory, score, player)
    return winners
