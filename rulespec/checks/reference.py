"""The page for each code that a finding can have. A check's page is its file's docstring."""

from __future__ import annotations

import functools
import tomllib
from pathlib import Path

import attrs

from rulespec.checks.registry import checks

STATIC, PLAYED = "Checks without playing", "Checks by playing"


@attrs.frozen
class Page:
    code: str
    group: str
    text: str

    @property
    def summary(self) -> str:
        return " ".join(self.text.split("\n\n")[0].split())


@functools.cache
def codes() -> dict[str, Page]:
    pages = [Page(check.code, STATIC, check.page) for check in checks("static")]
    pages += [Page(check.code, PLAYED, check.page) for check in checks("played")]
    others = tomllib.loads(Path(__file__).with_name("codes.toml").read_text(encoding="utf-8"))
    for group, texts in others.items():
        pages += [Page(code, group, text.strip()) for code, text in texts.items()]
    return {page.code: page for page in pages}


def manual() -> str:
    """The whole of `docs/codes.md`."""
    lines = [
        "# Codes",
        "",
        "Made by `rulespec explain --markdown`. `rulespec explain CODE` prints one entry.",
    ]
    for group in dict.fromkeys(page.group for page in codes().values()):
        lines += ["", f"## {group}"]
        pages = [page for page in codes().values() if page.group == group]
        if group in (STATIC, PLAYED):
            lines += [part for page in pages for part in ("", f"### {page.code}", "", page.text)]
        else:
            lines += ["", "| Code | Meaning |", "| --- | --- |"]
            lines += [f"| `{page.code}` | {' '.join(page.text.split())} |" for page in pages]
    return "\n".join(lines) + "\n"
