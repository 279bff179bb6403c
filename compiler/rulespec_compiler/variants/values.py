"""`set` on a line of the game: a branch and a value go in, and the line is changed in place."""

from __future__ import annotations

import attrs

from rulespec_compiler.diagnostics import error
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.variants.conflicts import admit
from rulespec_compiler.variants.naming import sort_of
from rulespec_compiler.variants.originals import (
    ROUNDING,
    fill,
    reads_original,
    value_field,
    value_of,
    wrap_definition,
)
from rulespec_compiler.variants.tree import NOTES, Branch, Edit, Layer, grow

_COUNTS = ("at_most", "exactly")


def check_modifiers(change: n.Line, *allowed: str) -> None:
    """A change is made once, before play, so nothing can make it conditional or repeat it."""
    for modifier in change.modifiers:
        if modifier.kind not in allowed:
            raise error(
                "misplaced-change",
                modifier.span,
                f"This change always applies, so it cannot take `{modifier.span.text}`.",
                "Delete these words. For a rule that holds only at times, "
                "use `replace` with `do original, if ...`, or add a `case`.",
            )


def is_settable(line: n.Line) -> bool:
    is_loop = isinstance(line, n.Repeat | n.TakeTurns)
    return bool(value_field(line) or is_loop or any(map(line.modifier, _COUNTS)))


def set_value(branch: Branch, change: n.Set, layer: Layer, target: str) -> bool:
    """False if the change has nothing left to do."""
    old = branch.principal()
    line, field = old.line, value_field(old.line)
    count = next((one for one in line.modifiers if one.kind in _COUNTS), None)
    if old.group or not is_settable(line):
        message = f"`{target}` is {with_article(sort_of(line))}, which has no single value to set."
        fix = f"Write `replace {target}:`, with its new lines below."
        raise error("misplaced-change", change.target.span, message, fix)
    if isinstance(line, n.TakeTurns) and line.modifier("once_each") and not count:
        message = f"`{target}` gives each player one turn, so it has no number of turns to set."
        fix = f"For more laps, write `replace {target}:` and `do original, exactly 2 times`."
        raise error("misplaced-change", change.target.span, message, fix)
    block = isinstance(line, n.Define) and line.value is None
    wraps = reads_original(change.value)
    edit = Edit(layer, change, "keeps" if wraps else "whole" if block else "head")
    if not admit(branch, edit, target):
        return False
    if field is None:
        value = fill(change.value, count.value if count else None, line)
        new = n.Modifier(count.kind if count else "at_most", value, span=change.span)
        others = tuple(one for one in line.modifiers if one is not count)
        old.line = attrs.evolve(line, modifiers=(*others, new, *change.modifiers))
    else:
        before = value_of(line)
        if block and wraps:
            old, before = wrap_definition(old)
        elif block:
            for child in old.children:
                if not isinstance(child.line, NOTES):
                    child.removed_by = child.removed_by or edit
        kept = tuple(
            one
            for one in line.modifiers
            if one.kind not in ROUNDING or (wraps and not change.modifiers)
        )
        values = {field: fill(change.value, before, line), "modifiers": kept + change.modifiers}
        old.line = attrs.evolve(line, **values)  # type: ignore[arg-type]
    old.append(grow(change.body, layer))
    return True


def with_article(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"
