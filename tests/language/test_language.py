"""Runs the `.rules` files beside this one.

A file is a shared opening and then cases, each under a line `# ---- Title`. A case is compiled
with the opening alone, its examples are run, and it is played. A line that must give an error says
so in a comment, with the code and words of the message or its fix:

    deal 9 from deck to pile  # error: [empty-pile] "no card left"

A missing error fails the case, and so does an extra one.
"""

import re
from pathlib import Path

import pytest

from rulespec_compiler import report
from support import mistakes

MARK = re.compile(r'# error: \[([\w-]+)\](?: "(.*)")?')


def cases():
    for path in sorted(Path(__file__).parent.glob("*.rules")):
        lines = path.read_text(encoding="utf-8").splitlines()
        starts = [number for number, line in enumerate(lines) if line.startswith("# ---- ")]
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
            kept = [*lines[: starts[0]], *[""] * (start - starts[0]), *lines[start:end]]
            yield pytest.param(path, kept, id=f"{path.stem}: {lines[start][7:]}")


@pytest.mark.parametrize(("path", "lines"), list(cases()))
def test_case(path, lines):
    marks = {number: MARK.search(line) for number, line in enumerate(lines, 1)}
    expected = {number: mark for number, mark in marks.items() if mark}
    assert expected or any(line.startswith(("example ", "always ")) for line in lines)
    found = mistakes("\n".join(lines), path)
    rendered = "\n".join(map(report.render, found))
    places = sorted({(one.span.line, one.code) for one in found})
    assert places == [(number, mark[1]) for number, mark in expected.items()], rendered
    for one in found:
        assert one.fix
        assert (expected[one.span.line][2] or "") in f"{one.message} {one.fix}", rendered
