"""What is wrong and where: one type for the terminal, JSON, the editor and the web page."""

from __future__ import annotations

import difflib
import enum
import functools
import heapq
from collections.abc import Iterable

import attrs

MOST_PROBLEMS = 100
"""Each stage stops after so many mistakes."""

_MANY_NAMES = 300
_LONGEST_GUESS = 200


@attrs.frozen(eq=False)
class Source:
    """A file's text as it was parsed. `path` is how messages name the file."""

    path: str
    text: str = attrs.field(repr=False)

    @functools.cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""


@attrs.frozen
class Span:
    """A stretch of a source. Lines and columns count from 1, and the end is exclusive."""

    source: Source
    line: int
    column: int
    end_line: int
    end_column: int

    def __str__(self) -> str:
        return f"{self.source.path}:{self.line}:{self.column}"

    @property
    def text(self) -> str:
        """The words that the span covers, on one line."""
        lines = self.source.lines[self.line - 1 : self.end_line]
        if not lines:
            return ""
        lines[-1] = lines[-1][: self.end_column - 1]
        lines[0] = lines[0][self.column - 1 :]
        return " ".join(line.strip() for line in lines)


NOWHERE = Span(Source("", ""), 0, 0, 0, 0)
"""The span of what is built in."""


class Severity(enum.StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


@attrs.frozen
class Related:
    """A second place that a diagnostic is about."""

    span: Span
    label: str


@attrs.frozen
class Diagnostic:
    """One finding. `label` stands beside the caret and `fix` says what to try."""

    code: str
    span: Span
    message: str
    fix: str = ""
    label: str = ""
    severity: Severity = Severity.ERROR
    related: tuple[Related, ...] = ()


class RulesError(Exception):
    """The rules or their data are at fault."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(f"{found.span}: {found.message}" for found in self.diagnostics)


class UsageError(ValueError):
    """The call is at fault: an unknown game, setting or player count."""


def error(code: str, span: Span, message: str, fix: str, label: str = "") -> RulesError:
    """An exception for one mistake, ready to raise."""
    return RulesError(Diagnostic(code, span, message, fix, label))


def gave_up(last: Diagnostic) -> Diagnostic:
    """Follows the last of `MOST_PROBLEMS` mistakes."""
    message = f"Reading stopped after {MOST_PROBLEMS} mistakes."
    fix = "Check that this is the right file, or mend those mistakes first."
    return Diagnostic("too-large", last.span, message, fix)


def too_deep(path: str) -> Diagnostic:
    """For rules that are inside each limit on depth, but not inside all of them together."""
    message = "These rules are built on each other too deeply to follow."
    fix = "Shorten the longest chain of definitions or rules, or keep a value on a `track`."
    return Diagnostic("too-large", Span(Source(path, ""), 0, 0, 0, 0), message, fix)


def shortened(text: str, most: int = 40) -> str:
    """A user's words, fit to be quoted in a message."""
    return text if len(text) <= most else text[: most - 3] + "..."


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that a misspelt one most resembles, if any is close."""
    word = name.casefold()[:_LONGEST_GUESS]
    folded = {other.casefold()[:_LONGEST_GUESS]: other for other in sorted(known) if other != name}
    close: Iterable[str] = folded
    if len(folded) > _MANY_NAMES:
        pairs = {word[at : at + 2] for at in range(len(word))}
        close = heapq.nlargest(
            _MANY_NAMES // 10, folded, lambda other: sum(map(other.__contains__, pairs))
        )
    matches = difflib.get_close_matches(word, close, n=1, cutoff=0.6)
    return folded[matches[0]] if matches else None


def suggest(name: str, known: Iterable[str], otherwise: str) -> str:
    """A fix that offers the nearest name, or `otherwise` when none is close."""
    match = nearest(name, known)
    return f"Did you mean `{match}`?" if match else otherwise
