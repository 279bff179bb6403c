"""What `check` reports: each finding once, with how it is known, less those that are accepted."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

import attrs

from rulespec.checks import reference
from rulespec_compiler.diagnostics import Diagnostic, Severity, Span, suggest
from rulespec_compiler.model.rules import Acceptance
from rulespec_compiler.syntax.nodes import Accept

if TYPE_CHECKING:
    from rulespec.checks.search.evidence import Evidence
    from rulespec.game import Game
    from rulespec_compiler.variants import Assembled

Basis = Literal["proved", "found", "not seen"]


@attrs.define
class Finding:
    """`players` are the counts that have it, if it came from one."""

    diagnostic: Diagnostic
    players: list[int] = attrs.Factory(list)
    basis: Basis = "proved"
    evidence: tuple[Game, Evidence] | None = None
    reason: str | None = None
    """Why it is accepted, if it is."""


def position(span: Span) -> tuple[str, int, int]:
    return span.source.path, span.line, span.column


class Findings:
    def __init__(self) -> None:
        self.all: list[Finding] = []
        self._known: dict[tuple[object, ...], list[Finding]] = defaultdict(list)

    def add(
        self, found: Diagnostic, players: int | None = None, basis: Basis = "proved"
    ) -> Finding:
        """The numbers in a message differ between counts and games, so its place identifies it."""
        alike = self._known[found.code, position(found.span)]
        same = [x for x in alike if basis == "found" or x.diagnostic.message == found.message]
        same = same or [one for one in alike if players and players not in one.players]
        if not same:
            same = [Finding(found, basis=basis)]
            alike += same
            self.all += same
        if players and players not in same[0].players:
            same[0].players = sorted([*same[0].players, players])
        return same[0]

    def accept(self, acceptances: Iterable[Acceptance], unchecked: set[str]) -> None:
        """`unchecked` are the codes that this run may have missed, so that nothing is idle."""
        for one in acceptances:
            matching = [found for found in self.all if _matches(one, found.diagnostic)]
            errors = [x for x in matching if x.diagnostic.severity is Severity.ERROR]
            for found in matching:
                found.reason = None if found in errors else one.reason
            if one.code not in reference.codes():
                fix = suggest(one.code, reference.codes(), "Copy the code from the finding.")
                self._idle(one, f"No check is called `{one.code}`.", fix)
            elif errors:
                self._idle(one, "An error stops the game, so it cannot be accepted.", "Mend it.")
            elif not matching and one.code not in unchecked:
                message = f'No `{one.code}` finding is about "{one.subject}".'
                fix = "Remove this line, or quote a name from the finding or the start of its line."
                self._idle(one, message, fix)

    def _idle(self, one: Acceptance, message: str, fix: str) -> None:
        self.add(Diagnostic("idle-acceptance", one.span, message, fix, severity=Severity.WARNING))


def open_remarks(game: Assembled) -> list[Diagnostic]:
    """The notes and warnings on a game's changes that no `accept` line answers."""
    answers = [line for line in game.file.lines if isinstance(line, Accept)]
    return [found for found in game.warnings if not any(_matches(one, found) for one in answers)]


def _matches(one: Acceptance | Accept, found: Diagnostic) -> bool:
    subject = one.subject.split()
    line = found.span.source.line(found.span.line).replace('"', "").split()
    names = [*re.findall(r"`([^`]*)`", found.message), *re.findall(r'"([^"]*)"', found.message)]
    begins = re.match(rf"{re.escape(' '.join(subject))}(?!\w)", " ".join(line))
    return one.code == found.code and bool(begins or one.subject in (*names, found.span.text))
