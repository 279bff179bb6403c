"""How large a rules file may be. One that is larger is refused as a whole, before it is parsed."""

from __future__ import annotations

from collections.abc import Sequence

from rulespec_compiler.diagnostics import RulesError, Source, Span, error
from rulespec_compiler.syntax.words import Word, stretch

MOST_CHARACTERS = 1_000_000
MOST_LINES = 20_000
"""Without the blank ones and the comments."""
MOST_WORDS = 200_000
LONGEST_LINE = 20_000
"""In characters, and also in words and signs where it goes on inside brackets."""
LONGEST_NAME = 100
MOST_NESTING = 30
# Later stages recurse over expressions, using several of Python's frames for each level.
DEEPEST_EXPRESSION = 100
LARGEST_NUMBER = 2**63 - 1

_USE_A_SHEET = "Long lists go in a spreadsheet."


def check_text(text: str, path: str) -> None:
    whole = Span(Source(path, ""), 0, 0, 0, 0)
    if "\0" in text:
        fix = "Save the rules as plain text, not as a document or a workbook."
        raise error("not-text", whole, "This file is not plain text.", fix)
    if len(text) > MOST_CHARACTERS:
        raise _too_large(whole, "file", MOST_CHARACTERS, "characters")


def check_row(text: str, at: Span) -> None:
    """One row of a file's text, or a value from elsewhere."""
    if len(text) > LONGEST_LINE:
        raise _too_large(at, "line", LONGEST_LINE, "characters")


def check_line(words: Sequence[Word], source: Source) -> None:
    if len(words) > LONGEST_LINE:
        at = stretch(source, words[0], words[0])
        raise _too_large(at, "line", LONGEST_LINE, "words and signs")
    for word in words:
        if len(word.text) > LONGEST_NAME and word.kind == "NAME":
            message = f"This name has more than {LONGEST_NAME} letters."
            raise error("too-large", stretch(source, word, word), message, "Shorten it.")


def check_totals(lines: int, words: int, at: Span) -> None:
    if lines > MOST_LINES:
        raise _too_large(at, "file", MOST_LINES, "lines")
    if words > MOST_WORDS:
        raise _too_large(at, "file", MOST_WORDS, "words and signs")


def _too_large(at: Span, what: str, most: int, units: str) -> RulesError:
    fix = "Check that this is a rules file." if what == "file" else "Split it up."
    message = f"This {what} has more than {most:,} {units}."
    return error("too-large", at, message, f"{fix} {_USE_A_SHEET}")
