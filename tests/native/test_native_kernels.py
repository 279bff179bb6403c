"""A kernel gives as machine code what it gives as Python, and can reach the whole game."""

import array

import pytest

from common.every_game import compiled
from rulespec import native
from rulespec.native import Build
from rulespec.native.code import buffer
from rulespec.native.context import Game
from rulespec.native.running import begin
from rulespec.native.words import (
    Words,
    bit_count,
    clear,
    copy,
    high_product,
    kernel,
    log,
    lowest_bit,
    nth_bit,
    sqrt,
)

SCALE = 1.5


@kernel
def fibonacci(n: int) -> int:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@kernel
def medley(game: Game, n: int, out: Words) -> float:
    """Uses each construct."""
    for at in range(8):
        if at % 3 == 1 and not n & 1:
            continue
        elif at > n or n == 5:
            break
        out[at] += fibonacci(at) * n // 2 - abs(3 - n)
    copy(out + 1, out, 4)
    clear(out + 6, 1)
    out[8] = bit_count(n) + lowest_bit(n) + nth_bit(n, bit_count(n) - 1) + (~n ^ -n << 2 | n >> 1)
    out[9] = high_product(n << 40, n << 30) + min(n, 4) + max(n, 9) + int(n * SCALE)
    total = 0.0
    while total < n:
        total += sqrt(n) / 2 + log(n + 1)
    return max(total - float(n), 0.25)


@kernel
def chained(game: Game, n: int) -> int:
    return 1 < n < 3


@kernel
def opening_score(game: Game, m: Words, seed: int, player: int) -> int:
    begin(game, m, seed)
    while game.moves:
        game.enter(m, game.take(m, 0))
    return game.evaluate(m, 0, player)


def native_for(name):
    return native.native_of(native.engine_for(compiled(name).game().program))


@pytest.mark.parametrize("optimised", [False, True])
def test_machine_code_agrees_with_python(optimised):
    code = native_for("pig").code(Build((medley,)), optimised)

    class View:
        def __init__(self, words, start=0):
            self.words, self.start = words, start

        def __getitem__(self, at):
            return self.words[self.start + at]

        def __setitem__(self, at, word):
            self.words[self.start + at] = word

        def __add__(self, words):
            return View(self.words, self.start + words)

    for n in range(1, 14):
        ours, theirs = array.array("q", range(10)), list(range(10))
        assert code.call(medley, n, ours) == pytest.approx(medley(None, n, View(theirs)))
        assert list(ours) == theirs


def test_what_a_kernel_cannot_use_is_refused_with_its_line():
    with pytest.raises(SyntaxError, match=r"kernels.py:\d+: a kernel cannot use `1 < n < 3`"):
        native_for("pig").code(Build((chained,)))


def test_a_kernel_plays_and_evaluates_a_function():
    own = native_for("hearts")
    code = own.code(Build((opening_score,), functions=(own.program.score,)))
    state, position = own.reference.start(7), buffer(code.size)
    while not state.is_over:
        state.apply(state.moves()[0])
    assert [
        code.call(opening_score, position, 7, player) for player in (1, 2, 3, 4)
    ] == state.scores
    assert own.memory(position) == state.memory
