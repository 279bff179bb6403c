"""How soon the native engine starts, how it scales, what memory it needs, and how soon it stops.

    python benchmarks/native_start.py

Each start is a new process with a cache folder of its own, timed in CPU seconds up to the end of
its first game. It needs a Unix system.
"""

import os
import resource
import signal
import statistics
import subprocess
import sys
import tempfile
import time

from rulespec import catalog

PLAY = """
import pathlib, resource, sys, time
import rulespec
from rulespec.native import cache, native_of, playouts

name, games, folder, optimised = sys.argv[1:]
cache.folder = lambda: pathlib.Path(folder)
game = rulespec.load(name, engine="native")
game.program
lowered = time.process_time()
native = native_of(game.engine)
native.code(playouts.build_for(), optimised == "yes")
print("ready", flush=True)
started = time.perf_counter()
for batch in playouts.batches(native, range(int(games)), optimised=optimised == "yes"):
    pass
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(lowered, time.process_time(), time.perf_counter() - started, peak)
"""


def start(name, games, folder, optimised=False):
    command = [sys.executable, "-c", PLAY, name, str(games), folder, "yes" if optimised else "no"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def finish(process):
    """CPU time when lowered and at the end, the games' time on the clock, and peak memory."""
    out, problems = process.communicate()
    assert process.returncode == 0, problems
    return [float(word) for word in out.split()[-4:]]


def children_time():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main(folder):
    print(f"{'Game':<16}{'Lowered':>9}{'Edited':>9}{'Unchanged':>11}{'Optimised':>11}")
    for name in catalog.games():
        _, cold, _, _ = finish(start(name, 1, folder))
        runs = [finish(start(name, 1, folder)) for _ in range(3)]
        lowered, warm = (statistics.median(run[at] for run in runs) for at in (0, 1))
        before = children_time()
        finish(start(name, 1, folder, optimised=True))
        optimised = children_time() - before
        print(f"{name:<16}{lowered:>9.2f}{cold:>9.2f}{warm:>11.2f}{optimised:>11.2f}", flush=True)

    name, games = "cat-between-us", 500_000
    began, ended, alone, peak = finish(start(name, games, folder, optimised=True))
    pair = [start(name, games, folder, optimised=True) for _ in range(2)]
    together = [finish(process) for process in pair]
    by_clock = 2 * alone / max(run[2] for run in together)
    by_work = 2 * (ended - began) / max(run[1] - run[0] for run in together)
    print(f"\nTwo processes play {by_clock:.2f}x the games of one ({by_work:.2f}x by CPU time).")
    fewer = finish(start(name, games // 10, folder, optimised=True))[3]
    print(f"Ten times the games take {peak / fewer:.2f}x the memory.")

    process = start("cat-opoly", 10**9, folder, optimised=True)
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
        finish(start("cat-opoly", 1, f"{temporary}/warm-up"))
        main(f"{temporary}/native")
