"""Measures how many random games a second the interpreter plays through the Python interface.

    python benchmarks/interpreter_rate.py [GAME [PLAYERS]]

It counts processor time, so that a busy machine changes the figure less.
"""

import argparse
import statistics
import time

import rulespec
from rulespec.bots import RandomBot, play_out

RUNS, SECONDS = 5, 1.0


def rate(game: rulespec.Game) -> tuple[float, float]:
    """Games and moves a second."""
    games = moves = 0
    start = time.process_time()
    while (spent := time.process_time() - start) < SECONDS:
        bots = [RandomBot(games, seat) for seat in range(game.players)]
        moves += play_out(game.start(games), bots).decisions
        games += 1
    return games / spent, moves / spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("game", nargs="?", default="cat-between-us")
    parser.add_argument("players", nargs="?", type=int, default=3)
    arguments = parser.parse_args()
    game = rulespec.load(arguments.game, arguments.players, engine="interpreter")
    rate(game)  # The interpreter prepares each block when play first reaches it.
    games, moves = zip(*(rate(game) for _ in range(RUNS)), strict=True)
    print(
        f"{game.title}, {game.players} players: {statistics.median(games):,.1f} games a second "
        f"({min(games):,.1f} to {max(games):,.1f} in {RUNS} runs), "
        f"{statistics.median(moves):,.0f} moves a second"
    )


if __name__ == "__main__":
    main()
