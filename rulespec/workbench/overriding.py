"""Starts a change to a game that cannot be edited: one of its lines in, a variant's lines out.

The lines restate the rule as it is, so the game plays the same until the designer alters them.
"""

from __future__ import annotations

import re
import textwrap
from pathlib import Path

from rulespec.game import Game
from rulespec.workbench.folder import real
from rulespec_compiler.diagnostics import UsageError
from rulespec_compiler.syntax import nodes
from rulespec_compiler.variants import targets


def override(game: Game, path: Path, line: int) -> str:
    """Indented, to stand in the variant's block of changes."""
    declared = (one for one in targets(game.assembled) if not one.depth and one.span.line)
    own = [one for one in declared if real(one.span.source.path) == path and one.span.line <= line]
    if target := max(own, key=lambda one: one.span.line, default=None):
        lines = _declaration(target.span.source.text.split("\n")[target.span.line - 1 :])
        if line < target.span.line + len(lines) and not isinstance(target.line, nodes.Game):
            if isinstance(target.line, nodes.Setting):
                return f"  set {target.path} to {target.line.value.span.text}\n"
            if not any(re.search(r'\bfrom\s+["“]', one) for one in lines):
                written = textwrap.indent(textwrap.dedent("\n".join(lines)), "    ")
                return f"  replace {target.path}:\n{written}\n"
    raise UsageError(
        "Put the cursor in a rule, an action, a definition or a setting. "
        "To change a spreadsheet, write a line such as `set R13.price to 4`."
    )


def _declaration(lines: list[str]) -> list[str]:
    """The first line, and those that are indented under it."""

    def depth(line: str) -> int:
        return len(line) - len(line.lstrip())

    taken = lines[:1]
    for line in lines[1:]:
        if line.strip() and depth(line) <= depth(lines[0]) and line.strip()[0] not in ")]":
            break
        taken.append(line)
    return "\n".join(taken).rstrip().split("\n")
