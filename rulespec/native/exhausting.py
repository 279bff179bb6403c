"""Kernels that visit every position of a small game, through every move and outcome of chance."""

from __future__ import annotations

from rulespec.native.algorithms import is_same
from rulespec.native.context import DECISION, EVERYTHING, FINISH, INTERRUPTED, Game
from rulespec.native.exploring import settle_result
from rulespec.native.running import begin, scramble, spend
from rulespec.native.words import Words, copy, kernel
from rulespec_compiler.layout import POINT, TICKS

PARENT, CHOICE, RESULT, PICK, POSITION = range(5)
"""The words of a node, which end with its position. `RESULT` is 1 more than the winners where the
game is over. `PICK` counts within an event."""
MOST_RESTS = 300
"""At most about three seconds in the loops of the rules."""


@kernel
def is_known(game: Game, nodes: Words, index: int, table: Words, slots: int) -> int:
    """Enters the node in the table, unless an equal one is there."""
    width = POSITION + game.size
    node = nodes + index * width
    code = 0
    for at in range(PICK, width):
        code = (code + node[at]) * 0x2545F4914F6CDD1D + 1
    slot = scramble(code) & slots - 1
    while table[slot]:
        if is_same(nodes + ((table[slot] - 1) * width + PICK), node + PICK, width - PICK):
            return 1
        slot = slot + 1 & slots - 1
    table[slot] = index + 1
    return 0


@kernel
def branch(game: Game, parent: Words, node: Words, way: int, is_decision: int) -> None:
    m = node + POSITION
    copy(m, parent + POSITION, game.size)
    node[RESULT] = node[PICK] = 0
    node[CHOICE] = way if is_decision else game.outcome(m, parent[PICK], way)
    block = game.take(m, way) if is_decision else game.settle(m, parent[PICK], node[CHOICE])
    if not block:
        node[PICK] = parent[PICK] + 1
    elif not game.status:
        kept = game.ceiling
        game.floor = kept if is_decision else 0
        game.enter(m, block)
        game.floor = 0
        game.ceiling = kept


@kernel
def exhaust(
    game: Game, nodes: Words, room: int, table: Words, slots: int, faults: Words, most_ways: int
) -> int:
    """Visits every position, nearest first. Gives their number, made negative if it gave up.

    `faults` gets, for each status, 2 more than the parent of its first node, and the choice.
    """
    width = POSITION + game.size
    game.manual = 1
    begin(game, nodes + POSITION, 0)
    if game.status:
        faults[2 * game.status] = 1
        return 1
    count = 1
    index = 0
    while index < count:
        parent = nodes + index * width
        m = parent + POSITION
        is_decision = int(game.waits_at[m[POINT]] == DECISION)
        ways = 0
        if game.waits_at[m[POINT]] == FINISH:
            parent[RESULT] = 1 + settle_result(game, m)
        else:
            ways = game.offer(m, EVERYTHING) if is_decision else game.odds(m, parent[PICK])
        if game.status == INTERRUPTED:
            return -count
        if game.status:
            ways = parent[RESULT] = 0
            if not faults[2 * game.status]:
                faults[2 * game.status] = 2 + parent[PARENT] if index else 1
                faults[2 * game.status + 1] = parent[CHOICE]
            game.status = 0
        most_ways -= ways
        for way in range(ways):
            if count == room or most_ways < 0 or game.rests > MOST_RESTS:
                return -count
            node = nodes + count * width
            node[PARENT] = index
            branch(game, parent, node, way, is_decision)
            if not game.status:
                count += 1 - is_known(game, nodes, count, table, slots)
                spend(game)
            elif game.status != INTERRUPTED:
                if not faults[2 * game.status]:
                    faults[2 * game.status] = 2 + index
                    faults[2 * game.status + 1] = node[CHOICE]
                most_ways -= node[POSITION + TICKS] >> 4
                game.status = 0
            if game.status:
                return -count
        index += 1
    return count
