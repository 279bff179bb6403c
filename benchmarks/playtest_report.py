"""How long the default HTML report takes for each bundled game, from an empty cache.

Usage: python benchmarks/playtest_report.py [GAME[:PLAYERS] ...]. It runs on Linux, on idle cores.
"""

import os
import subprocess
import sys
import tempfile
import time

from rulespec import catalog


def report(name):
    game, _, players = name.partition(":")
    with tempfile.TemporaryDirectory() as folder:
        call = [sys.executable, "-m", "rulespec", "playtest", game, "-o", f"{folder}/report.html"]
        call += ["--players", players] if players else []
        started, before = time.perf_counter(), sum(os.times()[2:4])
        env = {**os.environ, "XDG_CACHE_HOME": folder}
        subprocess.run(call, env=env, stdout=subprocess.DEVNULL, check=True)
        seconds, used = time.perf_counter() - started, sum(os.times()[2:4]) - before
    print(f"{name}: {seconds:.0f} s, and {used:.0f} s of CPU", flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or catalog.games():
        report(name)
