"""Fuzzes the readers with atheris, and keeps one input for each kind of crash in build/fuzz.

    python tests/fuzz/run.py [TARGET ...] [--seconds 120]

The seconds are processor time, for each target. The status is 1 if anything crashed.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import time
import traceback
from pathlib import Path

import atheris

OUTPUT = Path("build/fuzz")
NAMES = ("syntax", "game", "variant", "csv", "xlsx", "record")
SLOW_SECONDS = 30
"""For one input. Code runs several times slower while it is watched."""

WORD = re.compile(rb'\w+|"[^"\n]{0,40}"|[^\w\s]')
ODD_WORDS = (
    *(b"0", b"-1", b"65", b"9223372036854775807", b"1" + b"0" * 30, b"1e999", b"NaN", b"1.5"),
    *(b"none", b"null", b"true", b"[]", b"{}", b'""', b"original", b"you", b"box", b'"\\ud800"'),
    *(one.encode() for one in ("\u00b2", "\u0663", "\u0130", "\u732b", "{0}", "%s", "\0")),
)


class Mutator:
    """Changes whole words and lines, which keeps most inputs readable, or else bytes."""

    def __init__(self, seeds: list[bytes]) -> None:
        self.lines = [line for seed in seeds for line in seed.split(b"\n") if line.strip()]

    def __call__(self, data: bytes, most: int, seed: int) -> bytes:
        dice, lines = random.Random(seed), data.split(b"\n")
        at, how = dice.randrange(len(lines)), dice.random()
        line, words = lines[at], list(WORD.finditer(lines[at]))
        other = dice.choice(lines if dice.random() < 0.7 else self.lines)
        if how < 0.1 or not words:
            return atheris.Mutate(data, most)
        if how < 0.2:
            del lines[at]
        elif how < 0.35:
            lines.insert(at, line[: len(line) - len(line.lstrip())] + other.lstrip())
        else:
            start, end = _stretch(words, dice)
            theirs = list(WORD.finditer(other))
            new = other[slice(*_stretch(theirs, dice))] if theirs else b""
            new = dice.choice(ODD_WORDS) if how > 0.85 else new
            lines[at] = line[:start] + new + line[end:]
        return b"\n".join(lines)[:most]


def _stretch(words: list[re.Match[bytes]], dice: random.Random) -> tuple[int, int]:
    first = dice.randrange(len(words))
    last = min(first + dice.choice((0, 0, 0, 2, 2, 4, 99)), len(words) - 1)
    return words[first].start(), words[last].end()


def fuzz(name: str, seconds: float) -> None:
    watched = ["rulespec_compiler", *(["rulespec"] * (name == "record"))]
    with atheris.instrument_imports(include=watched, enable_loader_override=False):
        from targets import TARGETS

        target, make_seeds = TARGETS[name]
        seeds = make_seeds()
        for seed in seeds:
            target(seed)
    corpus = OUTPUT / name
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    kinds: set[str] = set()
    runs, start = 0, time.process_time()

    def keep(kind: str, data: bytes, story: str) -> None:
        if kind not in kinds:
            kinds.add(kind)
            (OUTPUT / f"{name}-{kind}.input").write_bytes(data)
            (OUTPUT / f"{name}-{kind}.txt").write_text(story, "utf-8", "replace")

    def one(data: bytes) -> None:
        nonlocal runs
        runs, before = runs + 1, time.process_time()
        try:
            target(data)
        except Exception as crash:
            last = traceback.extract_tb(crash.__traceback__)[-1]
            kind = f"{type(crash).__name__}-{Path(last.filename).stem}-{last.lineno}"
            keep(kind, data, traceback.format_exc(-12))
        if (now := time.process_time()) > before + SLOW_SECONDS:
            keep("slow", data, f"{now - before:.0f} s")
        if now > start + seconds:
            print(f"{name}: {runs:,} runs, {len(kinds)} kinds of crash", *sorted(kinds), flush=True)
            os._exit(bool(kinds))

    flags = ["-max_len=12000", "-len_control=0", "-verbosity=0", f"-artifact_prefix={OUTPUT}/"]
    flags += ["-report_slow_units=1000"]  # It goes by the clock, which a busy machine misleads.
    atheris.Setup([sys.argv[0], *flags, str(corpus)], one, custom_mutator=Mutator(seeds))
    atheris.Fuzz()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(NAMES))
    parser.add_argument("--seconds", type=float, default=120)
    arguments = parser.parse_args()
    if len(arguments.targets) == 1:
        fuzz(arguments.targets[0], arguments.seconds)
    # The fuzzer can be started only once in a process.
    command = [sys.executable, __file__, "--seconds", str(arguments.seconds)]
    return max(abs(subprocess.call([*command, name])) for name in arguments.targets or NAMES)


if __name__ == "__main__":
    sys.exit(main())
