"""Tasks that are shared with a second process. Each case has a process with no other thread."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="No helper is started."
)

SCRIPT = """
import os
from rulespec.book.sharing import shared

me, (begun, begin) = os.getpid(), os.pipe()

def work(task):
    if os.getpid() != me:
        os.write(begin, b".")
        {in_the_helper}
    return task, os.getpid() != me

with shared(work, range(300)) as finish:
    os.read(begun, 1)
    results = finish()
assert [task for task, _ in results] == list(range(300))
print(results[0][1])
"""


@pytest.mark.parametrize(
    ("in_the_helper", "helped"), [("pass", True), ("1 / 0", False), ("os._exit(1)", False)]
)
def test_every_result_arrives_in_order_whatever_becomes_of_the_helper(in_the_helper, helped):
    call = [sys.executable, "-c", SCRIPT.format(in_the_helper=in_the_helper)]
    done = subprocess.run(call, capture_output=True, text=True, check=True, timeout=60)
    assert (done.stdout, done.stderr) == (f"{helped}\n", "")
