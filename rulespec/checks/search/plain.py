"""Random games on the interpreter, for where native code is not wanted or cannot run."""

from __future__ import annotations

import random
from collections.abc import Callable

from rulespec.checks.search.results import LONGEST_GAME, Searched, Trail
from rulespec.engine.dice import Dice
from rulespec.engine.machine import Halt
from rulespec_compiler.core.program import Tick
from rulespec_compiler.layout import Memory
from rulespec_compiler.model.rules import Claim

MOVE_WORK = 200
MOST_GAMES = 50


def search(
    searched: Searched, seed: int, games: int | None, work: int, progress: Callable[[float], None]
) -> None:
    luck = random.Random(seed)
    while searched.games < (games or MOST_GAMES) and not searched.is_overworked:
        is_looping = any(code == "endless-loop" for code, _ in searched.faults)
        if not games and searched.games and (is_looping or searched.moves * MOVE_WORK > work):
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

    longest = LONGEST_GAME // 20 if searched.endless else LONGEST_GAME
    try:
        machine.run(memory, engine.program.entry, dice)
        while not engine.is_over(memory) and len(words) <= 2 * longest:
            moves = machine.moves(memory, False)
            words += luck.randrange(len(moves)), dice.state
            machine.play(memory, moves[words[-2]], dice)
        if engine.is_over(memory):
            ending = memory[engine.layout.slots[engine.program.ending].start]
            searched.end(ending, len(result(searched, memory)), trail())
        elif not searched.endless:
            blocks = map(engine.program.block, engine.program.blocks)
            ticks = (
                step for block in blocks for step in block.operations if isinstance(step, Tick)
            )
            in_play = {line.span for line in engine.rules.routines["play"].body}
            searched.endless = trail(), {tick.fault.span for tick in ticks} & in_play
    except Halt as halt:
        searched.fault((halt.fault.code, halt.fault.span), trail())


def result(searched: Searched, memory: Memory) -> tuple[int, ...]:
    """The winners. Working them out, and the scores, can raise `Halt` too."""
    engine = searched.engine
    winners = tuple(engine.evaluator.evaluate(memory, engine.program.winners))
    for player in engine.rules.world.player_ids if engine.program.score else ():
        assert engine.program.score
        engine.evaluator.call(memory, engine.program.score, player)
    return winners
