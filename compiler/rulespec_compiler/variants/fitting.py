"""Which lines may stand under which: a place and a line go in, and a misfit is an error.

The grammar lets a patch hold anything, since it cannot know the target. After this check the
tree has only the shapes that the grammar allows in a game.
"""

from __future__ import annotations

from collections.abc import Iterable

from rulespec_compiler.diagnostics import error
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.variants.naming import sort_of
from rulespec_compiler.variants.tree import NOTES

BLOCKS = (
    *(n.Routine, n.Example, n.Step, n.Case, n.Finally, n.WhenEmpty),
    *(n.Repeat, n.ForEach, n.TakeTurns, n.Together),
)
_PARTS = (
    *(n.Declaration, n.Credit, n.Field, n.Row, n.WhenEmpty),
    *(n.ValueCase, n.Term, n.Criterion, n.Raise, n.Waive),
)
_CRITERIA = (n.Require, n.Criterion), "`require`, `prefer`, `highest` and `lowest` lines"
_CONTENTS: dict[type, tuple[tuple[type, ...], str]] = {
    n.Line: ((n.Declaration,), "whole declarations, such as a `define` or an `action`"),
    n.Game: ((n.Credit,), "header lines, which `set` changes"),
    n.Kind: ((n.Field,), "fields"),
    n.Table: ((n.Row,), "entries, which `set` changes"),
    n.Define: ((n.ValueCase, n.Term), "`case`, `plus` and `minus` lines with a value"),
    n.Ranking: _CRITERIA,
    n.Winner: _CRITERIA,
    n.Power: ((n.Raise, n.Waive), "`raise`, `lower` and `waive` lines"),
    n.Place: ((n.WhenEmpty,), "a `when empty` block"),
}


def fits(holder: n.Line, line: n.Line) -> bool:
    if isinstance(line, (*NOTES, n.Broken)):
        return True
    if isinstance(line, n.Variant | n.Mechanic):
        return False
    if isinstance(holder, BLOCKS):
        return not isinstance(line, _PARTS)
    return isinstance(line, _CONTENTS.get(type(holder), ((), ""))[0])


def check_fit(holder: n.Line, lines: Iterable[n.Line], target: str) -> None:
    for line in lines:
        if not fits(holder, line):
            if isinstance(holder, BLOCKS):
                wanted = "instructions, such as `move` and `do`"
            else:
                wanted = _CONTENTS.get(type(holder), ((), "notes"))[1]
            fix = f"Write only {wanted} here."
            if isinstance(line, n.Declaration):
                fix += " A new declaration goes below the variant's block, with no indent."
            message = f"This {sort_of(line)} does not belong where `{target}` is."
            raise error("misplaced-change", line.span, message, fix)


def is_head(line: n.Line) -> bool:
    """Whether a line can be part of an action's head, before its first effect."""
    match line:
        case n.Require() | n.Let() | n.Choose(player=None):
            return True
        case n.Transfer(verb="pay") | n.Invoke(verb="offer"):
            return True
        case _:
            return False
