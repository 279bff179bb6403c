"""Times the refusal of each absurd file in tests/limits, by the real command under a memory cap.

    python benchmarks/bad_input.py [WORD ...] [--only check]

Words choose the cases by name. The status is 1 if any refusal is wrong, or slower than 8 s.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from measuring import run

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from limits.absurd import CASES, Case

MOST_SECONDS = 8
COMMANDS = {
    "check": ["check"],
    "check-interpreter": ["check", "--engine", "interpreter"],
    "play": ["play", "--bots", "random"],
    "play-native": ["play", "--bots", "random", "--engine", "native"],
    "book": ["book", "-o", "book.html"],
    "replay": ["replay"],
}


def commands_for(case: Case, file: Path) -> list[str]:
    if file.suffix == ".json":
        return ["replay"]
    return [*COMMANDS][:5] if case.in_play else ["check", "play", "book"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("words", nargs="*")
    parser.add_argument("--only", action="append", choices=COMMANDS)
    arguments = parser.parse_args()
    runs, misses = [], 0
    for name, case in CASES.items():
        if arguments.words and not any(word in name for word in arguments.words):
            continue
        with tempfile.TemporaryDirectory() as folder:
            file = case.write(Path(folder))
            for command in commands_for(case, file):
                if arguments.only and command not in arguments.only:
                    continue
                ran = run([*COMMANDS[command], file.name], Path(folder), 2 * MOST_SECONDS)
                codes = set(re.findall(r"^error\[(.+?)\]", ran.output, re.MULTILINE))
                # A book needs no game to be played, so it may be printed all the same.
                may_pass = command == "book" and case.in_play
                is_right = (ran.status == 1 and case.code in codes) or (may_pass and not ran.status)
                is_miss = not is_right or ran.seconds > MOST_SECONDS
                said = ", ".join(sorted(codes)) or f"status {ran.status}"
                said += f"  MISSED {ran.output[-200:]!r}" * is_miss
                print(f"{name:28} {command:18} {ran.seconds:5.1f} s {ran.megabytes:5} MB  {said}")
                sys.stdout.flush()
                runs.append(ran)
                misses += is_miss
    seconds, megabytes = max(x.seconds for x in runs), max(x.megabytes for x in runs)
    print(f"{len(runs)} runs, {misses} missed; at most {seconds:.1f} s and {megabytes} MB")
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
