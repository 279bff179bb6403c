"""Scores `check` on planted faults, beside plain random play.

Each fault is a variant in a folder beside this file. Its opening comments say by which codes it may
be found, whether it is meant to be rare, and why it is real. Examples are switched off.

    python benchmarks/faults/run.py [NAME...] [--seed S]    the score
    python benchmarks/faults/run.py --rarity [NAME...]      how often random games show a rare one
"""

from __future__ import annotations

import argparse
import re
import time
from pathlib import Path

import attrs

from rulespec.checks.review import Review, review
from rulespec.engine import Engine
from rulespec.game import Rulebase
from rulespec.native import Native, playouts
from rulespec_compiler.diagnostics import Severity

HERE = Path(__file__).parent
RARITY_GAMES = 30_000
NOT_SEEN = ("never-seen", "never-used")


@attrs.frozen
class Fault:
    path: Path
    codes: list[str]
    is_rare: bool
    others: list[Path]

    @property
    def name(self) -> str:
        return f"{self.path.parent.name}/{self.path.stem}"

    def base(self) -> Rulebase:
        return Rulebase(self.path, self.others)


def faults() -> list[Fault]:
    found = []
    for path in sorted(HERE.glob("*/*.rules")):
        said = dict(re.findall(r"^# ([\w ]+): (.*)", path.read_text(encoding="utf-8"), re.M))
        others = [path.parent / said["With"]] if "With" in said else []
        found.append(Fault(path, said["Found as"].split(", "), "Rare" in said, others))
    return found


def verdict(fault: Fault, result: Review, usual: set[tuple[str, int]]) -> str | None:
    """A note counts only for a fault of the kind "never happens", if the sound game lacks it."""
    for found in (finding.diagnostic for finding in result.findings):
        is_new = found.code in NOT_SEEN and (found.code, found.span.line) not in usual
        if found.code in fault.codes and (found.severity is not Severity.NOTE or is_new):
            return found.code
    return None


def score(chosen: list[Fault], seed: int) -> None:
    """Plain random play gets as many moves as the whole search made, and no static check."""

    def plain(base: Rulebase, like: Review) -> Review:
        sample = review(base, games=5, seed=seed, effort=0, examples=False, static=False)
        games = 5 * like.moves // max(sample.moves, 1)
        return review(base, games=max(games, 5), seed=seed, effort=0, examples=False, static=False)

    usual: dict[str, list[set[tuple[str, int]]]] = {}
    rows = []
    for fault in chosen:
        if (game := fault.path.parent.name) not in usual:
            sound = review(Rulebase(game), seed=seed, examples=False)
            both = sound, plain(Rulebase(game), sound)
            notes = ([finding.diagnostic for finding in one.findings] for one in both)
            usual[game] = [{(x.code, x.span.line) for x in one} for one in notes]
        base, started = fault.base(), time.process_time()
        result = review(base, seed=seed, examples=False)
        seconds = time.process_time() - started
        found = verdict(fault, result, usual[game][0])
        at_random = verdict(fault, plain(base, result), usual[game][1])
        rows.append((fault, found, at_random))
        print(
            f"{fault.name:<44}{'rare' * fault.is_rare:<6}{found or 'MISSED':<18}"
            f"{at_random or '-':<18}{seconds:4.1f} s",
            flush=True,
        )
    for title, some in (("all", rows), ("rare", [row for row in rows if row[0].is_rare])):
        ours, theirs = (sum(bool(row[column]) for row in some) for column in (1, 2))
        print(f"Of {len(some)} ({title}): check finds {ours}, and plain random play {theirs}.")
    print("Survivors:", ", ".join(fault.name for fault, found, _ in rows if not found) or "none")


def rarity(chosen: list[Fault]) -> None:
    """The games are shared evenly among the player counts. No part of `check` is used."""
    for fault in (one for one in chosen if one.is_rare):
        base, shown = fault.base(), 0
        for players in base.player_counts:
            native = Native(Engine(base.game(players).program))
            seeds = range(RARITY_GAMES // len(base.player_counts))
            for batch in playouts.batches(native, seeds, checking=True):
                shown += batch.results.count(playouts.FAULTY)
        print(f"{fault.name:<44}{shown} in {RARITY_GAMES:,} random games", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Scores `check` on planted faults.")
    parser.add_argument("names", nargs="*", help="parts of the names of the faults to run")
    parser.add_argument("--rarity", action="store_true")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    wanted = [x for x in faults() if not given.names or any(n in x.name for n in given.names)]
    rarity(wanted) if given.rarity else score(wanted, given.seed)
