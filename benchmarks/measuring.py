"""Runs a command with 4 GiB of address space, and measures it. For Linux.

It counts processor time, so that a busy machine changes the figure less.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

MOST_BYTES = 4 << 30

# A child starts with its parent's peak memory, so a small process stands between the two.
_BETWEEN = """
import os, sys
child = os.posix_spawn(sys.executable, [sys.executable, *sys.argv[1:]], os.environ)
_, status, used = os.wait4(child, 0)
print(f"\\n{os.waitstatus_to_exitcode(status)}", used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


class Ran(NamedTuple):
    status: int
    output: str
    seconds: float
    megabytes: int


def run(arguments: list[str], folder: Path, most_seconds: int = 600) -> Ran:
    """Runs `rulespec` with the arguments."""
    return run_python(["-m", "rulespec", *arguments], folder, most_seconds)


def run_python(arguments: list[str], folder: Path, most_seconds: int = 600) -> Ran:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (most_seconds, most_seconds))

    command = [sys.executable, "-S", "-c", _BETWEEN, *arguments]
    with tempfile.TemporaryFile() as said:
        subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, stdout=said, stderr=said, preexec_fn=cap
        )
        said.seek(0)
        output, _, last = said.read().decode(errors="replace").rstrip().rpartition("\n")
    status, seconds, kilobytes = last.split()
    return Ran(int(status), output, float(seconds), int(kilobytes) // 1024)
