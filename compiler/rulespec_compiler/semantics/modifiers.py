"""Says which words may follow a comma on which line. The grammar lets any follow any."""

from __future__ import annotations

from rulespec_compiler.model import rules
from rulespec_compiler.semantics.context import Context
from rulespec_compiler.syntax import nodes as n

_SPELLINGS = {
    "guard": "if ...", "named": "as NAME", "until": "until ...", "exactly": "exactly N times",
    "at_most": "at most N times", "by_highest": "ordered by highest ...", "among": "among ...",
    "by_lowest": "ordered by lowest ...", "on_event": "on EVENT", "holds": "holds N",
    "nested": "nested at most N times", "seen_by": "seen by ...", "edged_by": "edged by KIND",
    "columns": "from columns [...]", "with_bots": "with ... bots", "suggesting": "suggesting ...",
    "in_the_order_of": "in the order of ...",
}  # fmt: skip

ROUNDING = ("rounded_up", "rounded_down")
LINE = ("guard", "named", *ROUNDING)
REPEAT = ("until", "exactly", "at_most")
MOMENT = ("before_each", "after_each")

_RIVALS = (
    ROUNDING, MOMENT, ("by_highest", "by_lowest"), ("exactly", "at_most"),
    ("face_down", "face_up", "seen_by"), ("among", "in_the_order_of"),
)  # fmt: skip


def _spelled(kind: str) -> str:
    return f"`, {_SPELLINGS.get(kind, kind.replace('_', ' '))}`"


def allow(line: n.Line, context: Context, *kinds: str) -> None:
    """Reports each modifier that does not belong on the line, or that another one contradicts."""
    seen: list[str] = []
    for modifier in line.modifiers:
        kind = modifier.kind
        rivals = next((group for group in _RIVALS if kind in group), (kind,))
        if kind not in kinds:
            fitting = [_spelled(one) for one in kinds if one not in ROUNDING]
            fix = f"This line can take {', '.join(fitting)}." if fitting else "Remove it."
            context.report("misplaced", modifier.span, f"{_spelled(kind)} means nothing here.", fix)
        elif earlier := next((one for one in seen if one in rivals), None):
            message = f"This line already has {_spelled(earlier)}."
            fix = "Join the conditions with `and`." if kind == "guard" else "Keep one of them."
            context.report("misplaced", modifier.span, message, fix)
        seen.append(kind)


def value(line: n.Line, kind: str) -> n.Expr | None:
    found = line.modifier(kind)
    return found.value if found else None


def word(line: n.Line, kind: str) -> n.Name | None:
    found = value(line, kind)
    return found if isinstance(found, n.Name) else None


def label(line: n.Line) -> str | None:
    """The name that a line was given: after `as`, or after its keyword."""
    own = None if isinstance(line, n.End) else getattr(line, "name", None)
    name = word(line, "named") or own
    return name.text if isinstance(name, n.Name) else None


def moment(line: n.Line) -> rules.Moment | None:
    if name := word(line, "before_each"):
        return rules.Moment("before", name.text)
    name = word(line, "after_each")
    return rules.Moment("after", name.text) if name else None
