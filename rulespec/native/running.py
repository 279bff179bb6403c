"""Kernels that every loop around the rules needs: dice, as in `engine.dice`, and Ctrl-C."""

from __future__ import annotations

from rulespec.engine.dice import GAMMA
from rulespec.native.context import DECLINED, EFFORT, FUEL, MOST_OVERTIME, Game
from rulespec.native.words import Words, copy, high_product, inline_kernel, kernel, rare_kernel


@inline_kernel
def scramble(z: int) -> int:
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9
    z = (z ^ z >> 27) * 0x94D049BB133111EB
    return z ^ z >> 31


@inline_kernel
def stream(seed: int, number: int) -> int:
    """The state of `dice.stream(seed, number)`."""
    return scramble((seed ^ 0xD1B54A32D192ED03) + (number + 1) * GAMMA)


@inline_kernel
def below(state: Words, count: int) -> int:
    """One pick from the stream whose state is the word at this address."""
    state[0] += GAMMA
    return high_product(scramble(state[0]), count)


@inline_kernel
def roll(game: Game, count: int) -> int:
    """One pick from the game's stream of chance."""
    game.dice += GAMMA
    return high_product(scramble(game.dice), count)


@rare_kernel
def refuel(game: Game) -> None:
    game.fuel = FUEL
    game.attend()


@inline_kernel
def spend(game: Game) -> None:
    """Belongs in every loop that can run long, which must then stop if `status` is set."""
    game.fuel -= 1
    if game.fuel < 0:
        refuel(game)


@rare_kernel
def rest(game: Game) -> None:
    """As `refuel`, for a loop of the rules themselves that has used up its `effort`."""
    used = 1 + -game.effort // EFFORT
    game.overtime += used
    game.rests += min(used, MOST_OVERTIME)
    game.effort = EFFORT
    game.attend()
    if game.overtime > MOST_OVERTIME and not game.status:
        game.status = DECLINED


@inline_kernel
def set_out(game: Game, m: Words, seed: int) -> int:
    """Puts the position before setup in `m`. Gives the block to `enter`."""
    copy(m, game.initial, game.size)
    game.dice = seed
    return game.entry


@kernel
def begin(game: Game, m: Words, seed: int) -> None:
    """Sets up a new game in `m`, and plays until play waits."""
    game.enter(m, set_out(game, m, seed))
