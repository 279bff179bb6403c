"""How a playtest's speed goes with its workers, and its memory with its games. Needs idle cores.

Usage: python benchmarks/playtest_scale.py. It runs on Linux.
"""

import json
import os
import subprocess
import sys
import tempfile
import time


def playtest(*arguments):
    """Gives games a second, seconds in all, and the megabytes of the largest process."""
    call = [sys.executable, "-m", "rulespec", "playtest", *map(str, arguments), "--json"]
    started = time.perf_counter()
    with subprocess.Popen(call, stdout=subprocess.PIPE) as process:
        data = json.load(process.stdout)
        _, _, usage = os.wait4(process.pid, 0)
    return data["games_per_second"], time.perf_counter() - started, usage.ru_maxrss / 1024


if __name__ == "__main__":
    playtest("connect-four", "--games", 2_000_000)
    runs = [playtest("connect-four", "--games", 10_000_000, "--workers", n) for n in (1, 2)]
    for workers, (rate, seconds, _) in enumerate(runs, 1):
        print(f"Workers {workers}: {rate:,.0f} games a second, {seconds:.1f} s in all")
    print(f"Two workers give {runs[1][0] / runs[0][0]:.2f}x")
    with tempfile.TemporaryDirectory() as folder:
        for games in (100_000, 1_000_000):
            *_, megabytes = playtest("connect-four", "--games", games, "-o", f"{folder}/games.csv")
            print(f"{games:,} games with a CSV: {megabytes:.0f} MB")
