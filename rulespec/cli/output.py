"""All that commands print goes through here, so that no user's text can steer the terminal."""

from __future__ import annotations

import json
import os
import shlex
import sys
from collections.abc import Iterable, Mapping
from typing import TextIO

from rulespec_compiler import report
from rulespec_compiler.diagnostics import Diagnostic


def say(text: str = "", stream: TextIO | None = None) -> None:
    print("\n".join(map(report.harmless, text.split("\n"))), file=stream or sys.stdout)


def emit(data: Mapping[str, object]) -> None:
    """The one object of `--json`. It is ASCII, so any console carries it unharmed."""
    print(json.dumps(data, indent=2))


def has_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def show_findings(findings: Iterable[Diagnostic], stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    sys.stdout.flush()
    for found in findings:
        print(report.render(found, has_colour(stream)), end="\n\n", file=stream)


def command(*words: object) -> str:
    """A call of rulespec that can be pasted into a shell."""
    return shlex.join(["rulespec", *map(str, words)])
