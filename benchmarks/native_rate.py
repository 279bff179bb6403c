"""Random games a second on the native engine, side by side with OpenSpiel's C++.

    python benchmarks/native_rate.py [SECONDS]

Rates are per second of CPU time. The two sides take turns, so both meet the same load, and each
figure is the median of the rounds.
"""

import itertools
import statistics
import sys
import time

import pyspiel

import rulespec
from rulespec.engine.dice import GAMMA
from rulespec.native import Build, native_of, playouts
from rulespec.native.context import Game
from rulespec.native.running import scramble
from rulespec.native.words import bit_count, high_product, inline_kernel, kernel, nth_bit

ROUNDS = 7
CLASSICS = ("tic-tac-toe", "connect-four", "breakthrough", "pig", "hearts")
CAT_GAMES = (("cat-between-us", 3), ("cathood", 3), ("cat-therapy", 3), ("cat-opoly", 3))

# Seven columns of six bits, each with a spare bit on top.
BOTTOM = sum(1 << 7 * column for column in range(7))
BOARD = BOTTOM * 63


@inline_kernel
def has_four(discs: int, step: int) -> int:
    pairs = discs & discs >> step
    return pairs & pairs >> 2 * step


@kernel
def bitboard_games(game: Game, seed: int, games: int) -> int:
    """Connect four written for speed and nothing else. Gives the number of moves."""
    moves = 0
    for _ in range(games):
        mine = taken = 0
        while taken != BOARD:
            free = taken + BOTTOM & BOARD
            seed += GAMMA
            disc = 1 << nth_bit(free, high_product(scramble(seed), bit_count(free)))
            mine ^= taken
            mine |= disc
            taken |= disc
            moves += 1
            if has_four(mine, 1) | has_four(mine, 6) | has_four(mine, 7) | has_four(mine, 8):
                break
    return moves


def ours(name, players=None):
    """A function that plays some games, and gives their number and that of their decisions."""
    native = native_of(rulespec.load(name, players, engine="native").engine)
    native.code(playouts.build_for(), optimised=True)
    batches = playouts.batches(native, range(1, 2**60), optimised=True)

    def play():
        batch = next(batches)
        return len(batch.seeds), batch.decisions

    return play


def theirs(name):
    """Whole games inside C++: a search of one simulation only rolls out from its root."""
    game, games = pyspiel.load_game(name.replace("-", "_")), 500
    start = game.new_initial_state()
    if not start.is_chance_node():
        rollouts = pyspiel.RandomRolloutEvaluator(games, 1)
        search = pyspiel.MCTSBot(game, rollouts, 1.0, 1, 64, False, 1, False)
        return lambda: search.mcts_search(start) and (games, ())
    # A search cannot start at a deal, so these are played by C++ bots, one call for each game.
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(game.num_players())]
    seeds = itertools.count()

    def play():
        for seed in itertools.islice(seeds, games):
            pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)
        return games, ()

    return play


def bitboards():
    native = native_of(rulespec.load("connect-four", engine="native").engine)
    code, seeds = native.code(Build((bitboard_games,)), optimised=True), itertools.count()
    return lambda: (100_000, [code.call(bitboard_games, next(seeds), 100_000)])


def measure(sides, seconds):
    """For each side: games a second, and decisions in a game."""
    rates, totals = [[] for _ in sides], [[0, 0] for _ in sides]
    for _ in range(ROUNDS):
        for play, own, total in zip(sides, rates, totals, strict=True):
            spent = games = 0
            while spent < seconds / ROUNDS:
                started = time.process_time()
                played, decisions = play()
                spent += time.process_time() - started
                games += played
                total[1] += sum(decisions)
            own.append(games / spent)
            total[0] += games
    return [(statistics.median(own), b / a) for own, (a, b) in zip(rates, totals, strict=True)]


def main(seconds):
    print(f"{'Game':<16}{'Native':>12}{'OpenSpiel':>12}{'Ratio':>8}")
    ratios = []
    for name in CLASSICS:
        (rate, _), (other, _) = measure([ours(name), theirs(name)], seconds)
        ratios.append(rate / other)
        print(f"{name:<16}{rate:>12,.0f}{other:>12,.0f}{ratios[-1]:>7.1f}x", flush=True)
    print(f"{'geometric mean':<40}{statistics.geometric_mean(ratios):>7.1f}x\n")

    (rate, moves), (limit, its_moves) = measure([ours("connect-four"), bitboards()], seconds)
    print(f"connect-four: {rate / limit:.0%} of the {limit:,.0f} of purpose-built bitboards")
    print(f"(they average {moves:.1f} and {its_moves:.1f} moves a game)\n")

    print(f"{'Game':<16}{'Players':>8}{'Games':>12}{'Decisions':>14}{'To OpenSpiel Hearts':>22}")
    for name, players in CAT_GAMES:
        (rate, moves), (hearts, _) = measure([ours(name, players), theirs("hearts")], seconds)
        row = f"{name:<16}{players:>8}{rate:>12,.0f}{rate * moves:>14,.0f}{rate / hearts:>21.2f}x"
        print(row, flush=True)


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 2.0)
