"""Makes the standard streams safe to use, whatever the console is and whether it is still there."""

from __future__ import annotations

import codecs
import io
import logging
import os
import sys
import unicodedata

_PLAIN = {
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("“”", '"'),
    **dict.fromkeys("–—−", "-"),
    "×": "x",
    "÷": "/",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "±": "+/-",
    "→": "->",
    "·": ".",
}


def _plainly(problem: UnicodeError) -> tuple[str, int]:
    """A sign that the console lacks is written as its nearest in ASCII, or else as `?`."""
    assert isinstance(problem, UnicodeEncodeError)
    lacking = unicodedata.normalize("NFKD", problem.object[problem.start : problem.end])
    bare = (_PLAIN.get(sign, sign) for sign in lacking if not unicodedata.combining(sign))
    return "".join(bare).encode("ascii", "replace").decode(), problem.end


def prepare() -> None:
    # It would tell a designer how to set up its cache, wherever the home folder is read-only.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    codecs.register_error("plainly", _plainly)
    for name, mode in [("stdin", "r"), ("stdout", "w"), ("stderr", "w")]:
        # A stream that was closed before the start is None.
        stream = getattr(sys, name) or open(os.devnull, mode, encoding="utf-8")  # noqa: SIM115
        setattr(sys, name, stream)
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace" if mode == "r" else "plainly")


def abandon() -> None:
    """After a pipe has closed. Python flushes once more on its way out, and would complain."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(nowhere, stream.fileno())
