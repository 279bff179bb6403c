"""How soon the native engine starts, how it scales, what memory it needs, and how soon it stops.

    python benchmarks/native_start.py

Each start is a new process, timed by the clock until it has played its first game and ended, and is
the median of five. "Edited" has nothing of the game in the cache. It needs Linux.
"""

import os
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rulespec import catalog

PLAY = """
import resource, sys, time
import rulespec
from rulespec.native import native_of, playouts

name, games, optimised = sys.argv[1:]
native = native_of(rulespec.load(name, engine="native").engine)
native.code(playouts.build_for(), optimised == "yes")
print("ready", flush=True)
started = time.perf_counter()
for batch in playouts.batches(native, range(int(games)), optimised=optimised == "yes"):
    pass
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


def playing(name, games, optimised=False):
    return [sys.executable, "-c", PLAY, name, str(games), "yes" if optimised else "no"]


def finish(process):
    """The games' time on the clock, and peak memory."""
    out, problems = process.communicate()
    assert process.returncode == 0, problems
    return [float(word) for word in out.split()[-2:]]


def seconds(command, forget=None, runs=5):
    times = []
    for _ in range(runs):
        for shelf in ("games", "native", "digests") if forget else ():
            shutil.rmtree(forget / shelf, ignore_errors=True)
        started = time.perf_counter()
        subprocess.run(command, check=True, **PIPES)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def starts(cache):
    print(f"{'':<16}{'From Python':>22}{'rulespec count':>22}{'Edited and':>12}")
    print(f"{'Game':<16}" + f"{'Edited':>11}{'Unchanged':>11}" * 2 + f"{'optimised':>12}")
    for name in catalog.games():
        counting = [sys.executable, "-m", "rulespec", "count", name, "--depth", "1"]
        commands = playing(name, 1), counting
        row = [seconds(command, forget) for command in commands for forget in (cache, None)]
        optimised = seconds(playing(name, 1, optimised=True), cache, runs=1)
        print(f"{name:<16}{''.join(f'{one:>11.2f}' for one in row)}{optimised:>12.2f}", flush=True)


def long_runs():
    def start(name, games):
        return subprocess.Popen(playing(name, games, optimised=True), **PIPES)

    name, games = "cat-between-us", 500_000
    finish(start(name, 1))  # Compiling takes memory of its own.
    alone, peak = finish(start(name, games))
    together = max(finish(one)[0] for one in [start(name, games), start(name, games)])
    print(f"\nTwo processes play {2 * alone / together:.2f}x the games of one.")
    fewer = finish(start(name, games // 10))[1]
    print(f"Ten times the games take {peak / fewer:.2f}x the memory.")

    process = start("cat-opoly", 10**9)
    process.stdout.readline()
    time.sleep(0.5)
    sent = time.perf_counter()
    process.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in process.communicate()[1]
    print(f"Ctrl-C ends the process in {time.perf_counter() - sent:.2f} s.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        # As in an installed package, Python's own bytecode is there already.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = f"{temporary}/bytecode"
        os.environ["XDG_CACHE_HOME"] = temporary
        seconds(playing("cat-opoly", 1), runs=1)
        starts(Path(temporary, "rulespec"))
        long_runs()
