"""Runs the `.rules` files beside this one: a shared opening, then cases under `# ---- Title`.

A line that must have a finding says so, as in `# warning: [never-true] "words of it"`. A missing
finding fails the case, and so does an extra one. The cases of `reading.rules` are not played.
"""

import re
from pathlib import Path

import pytest

from rulespec.checks.registry import checks
from rulespec.checks.review import review
from rulespec.game import Rulebase
from rulespec_compiler import report

MARK = re.compile(r'# (error|warning|note): \[([\w-]+)\](?: "(.*)")?')
FILES = sorted(Path(__file__).parent.glob("*.rules"))


def cases():
    for path in FILES:
        lines = path.read_text(encoding="utf-8").splitlines()
        starts = [number for number, line in enumerate(lines) if line.startswith("# ---- ")]
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
            kept = [*lines[: starts[0]], *[""] * (start - starts[0]), *lines[start:end]]
            yield pytest.param(path.stem == "playing", kept, id=lines[start][7:])


@pytest.mark.parametrize(("plays", "lines"), list(cases()))
def test_case(plays, lines, tmp_path):
    (tmp_path / "game.rules").write_text("\n".join(lines), encoding="utf-8")
    result = review(Rulebase(tmp_path), games=None if plays else 0, effort=0.1)
    found = [finding.diagnostic for finding in result.findings]
    rendered = "\n".join(map(report.render, found))
    marks = {number: mark for number, line in enumerate(lines, 1) if (mark := MARK.search(line))}
    expected = [(number, mark[1], mark[2]) for number, mark in marks.items()]
    assert [(one.span.line, one.severity, one.code) for one in found] == expected, rendered
    for one in found:
        assert (marks[one.span.line][3] or "") in f"{one.message} {one.fix}", rendered


def test_every_check_has_a_case():
    marked = {mark[2] for path in FILES for mark in MARK.finditer(path.read_text(encoding="utf-8"))}
    assert {check.code for check in (*checks("static"), *checks("played"))} <= marked
