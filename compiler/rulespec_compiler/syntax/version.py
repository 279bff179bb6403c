"""The version of the language, and the line by which a file states its own.

The spelling of that line is the one thing that no later version may change.
"""

from __future__ import annotations

import re

from rulespec_compiler.diagnostics import Diagnostic, Span, error

VERSION = 1
"""The newest that can be read. A file that states none is in version 1."""

LINE = f"language version {VERSION}"

_STATED = re.compile(r"language version 0*([0-9]{1,18})\b")


def refuse_newer(first_line: str, at: Span) -> None:
    """Comes before all parsing, since the rest of a newer file may be in any syntax."""
    if (stated := _STATED.match(first_line)) and int(stated[1]) > VERSION:
        raise error(
            "newer-language",
            at,
            f"This file is written in version {stated[1]} of the rules language, "
            f"and this rulespec reads up to version {VERSION}.",
            "Upgrade rulespec to open it.",
        )


def mistake_in(version: int, at: Span, is_first: bool) -> Diagnostic | None:
    if not is_first:
        message = "The version of the language is stated once, before everything else."
        return Diagnostic("misplaced-line", at, message, "Make it the first line of the file.")
    if not 1 <= version <= VERSION:
        message = f"The rules language has no version {version}."
        return Diagnostic("out-of-range", at, message, f"Write `{LINE}`.")
    return None
