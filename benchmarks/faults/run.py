"""Scores `check` on planted faults, beside plain random play.

Each fault is a variant in a folder beside this file. Its opening comments say by which codes it may
be found, whether it is meant to be rare, and why it is real. Examples are switched off.

    python benchmarks/faults/run.py [NAME...] [--seed S]    the score
    python benchmarks/faults/run.py --rarity [NAME...]      how often random games show a rare one
"""

from __future__ import annotations

import argparse
import functools
import re
from collections.abc import Set
from pathlib import Path

import attrs

from rulespec.checks import reference
from rulespec.checks.review import Review, review
from rulespec.engine import Engine
from rulespec.game import Rulebase
from rulespec.native import Native, playouts
from rulespec_compiler.diagnostics import Severity

HERE = Path(__file__).parent
RARITY_GAMES = 30_000
NOT_SEEN = ("never-seen", "never-used")
BY_PLAY = {reference.PLAYED, "Faults in play"}
PLAIN_TIMES = 6
"""Plain play gets so many times the random games of `check`: about the moves of all its play."""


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


def verdict(fault: Fault, result: Review, usual: Set[tuple[str, int]] = frozenset()) -> str | None:
    """A note counts only for a fault of the kind "never happens", if the sound game lacks it."""
    for found in (finding.diagnostic for finding in result.findings):
        is_new = found.code in NOT_SEEN and (found.code, found.span.line) not in usual
        if found.code in fault.codes and (found.severity is not Severity.NOTE or is_new):
            return found.code
    return None


@functools.cache
def usual_notes(game: str, seed: int, games: int | None) -> set[tuple[str, int]]:
    found = played(Rulebase(game), None, seed, games).findings
    return {(one.diagnostic.code, one.diagnostic.span.line) for one in found}


def played(base: Rulebase, players: int | None, seed: int, games: int | None) -> Review:
    """The very search that a whole `check` makes at this count. With `games`, plain random play."""
    effort = 0 if games else 1 / len(base.player_counts) if players else 1
    return review(
        base, players, games=games, seed=seed, effort=effort, examples=False, static=False
    )


def trial(fault: Fault, seed: int) -> tuple[str | None, str | None]:
    """By which code `check` finds it, and plain random play. Each stops at its first find."""
    base, groups = fault.base(), {reference.codes()[code].group for code in fault.codes}
    found, games = None, 0
    if not groups <= BY_PLAY:
        found = verdict(fault, review(base, games=0, examples=False))
    if not (groups & BY_PLAY or "table-gap" in fault.codes):  # The engine gives that code too.
        return found, None
    is_unseen = not set(fault.codes).isdisjoint(NOT_SEEN)
    counts = [None] if is_unseen else list(reversed(base.player_counts))

    def judged(result: Review, games: int | None) -> str | None:
        usual = usual_notes(fault.path.parent.name, seed, games) if is_unseen else set()
        return verdict(fault, result, usual)

    for players in counts:
        if not (found and games):
            result = played(base, players, seed, None)
            games = PLAIN_TIMES * result.games // len(result.players)
            found = found or judged(result, None)
    plain = (judged(played(base, players, seed, games), games) for players in counts)
    return found, next(filter(None, plain), None)


def score(chosen: list[Fault], seed: int) -> None:
    rows = []
    print(f"{'fault':<50}{'check':<18}plain random play")
    for fault in chosen:
        found, at_random = trial(fault, seed)
        rows.append((fault, found, at_random))
        kind = "rare" * fault.is_rare
        print(f"{fault.name:<44}{kind:<6}{found or 'MISSED':<18}{at_random or '-'}", flush=True)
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
