"""What a mechanic needs: each hole must be filled by a declaration of that name and type."""

from __future__ import annotations

from rulespec_compiler.diagnostics import Diagnostic, suggest
from rulespec_compiler.model import types
from rulespec_compiler.semantics import conversions as to
from rulespec_compiler.semantics import modifiers, signatures
from rulespec_compiler.semantics.context import Context, Scope
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax.walk import walk


def check(line: n.Needs, scope: Scope) -> None:
    context = scope.context
    if line.mechanic is None:
        fix = "Declare the name itself, or put this line under a `mechanic`."
        context.fail("misplaced", line.span, "Only a mechanic has needs.", fix)
    modifiers.allow(line, context, "in_a_loop")
    wanted = ", ".join(part.span.text for part in (line.type, *line.modifiers))
    message = f"`{line.mechanic}` needs `{line.path.text}` ({wanted}) from the game."
    before = len(context.problems)
    with context.apart():
        _require(line, message, scope)
    told = (found for found in context.problems[before:] if found.message == message)
    context.unmet |= dict.fromkeys(told, line.mechanic)


def without_consequences(
    found: list[Diagnostic], lines: list[n.Line], context: Context
) -> list[Diagnostic]:
    """What goes wrong inside a mechanic follows from what it lacks, and is left out."""
    lacking = {
        (node.span.source, node.span.line)
        for line in lines
        if isinstance(line, n.Declaration) and line.mechanic in context.unmet.values()
        for node in walk(line)
    }
    return [x for x in found if x in context.unmet or (x.span.source, x.span.line) not in lacking]


def _require(line: n.Needs, message: str, scope: Scope) -> None:
    context, name = scope.context, line.path.parts[-1]
    family = next((w for w in ("kind", "card", "piece") if signatures.is_word(line.type, w)), None)
    fix = f"Declare `{line.path.text}`, or put `set {line.path.text} to ...` under the `use` line."
    if family:
        if line.span == name.span:  # It has been set already, and this is the game's own word.
            fix = suggest(name.text, scope.world.kinds, f"Declare it with `{family} {name.text}`.")
        kind = scope.world.kinds.get(name.text)
        if kind is None or family not in ("kind", kind.family):
            context.unknown(name, message, fix)
        if line.modifier("in_a_loop") and not kind.in_a_loop:
            fix = f"Write `{kind.family} {name.text}, in a loop`. For two ends, `use trail`."
            context.fail("wrong-type", kind.span, message, fix)
        return
    subject = signatures.subject(line.path, scope)
    entries = context.members.get(name.text, []) if subject else [context.values.get(name.text)]
    owned = (
        x
        for x in entries
        if x and (not subject or (x.subject and to.is_of(subject.type, frozenset(x.subject.ids))))
    )
    entry = next(owned, None)
    if entry is None:
        context.unknown(name, message, fix)
    found = getattr(context.need(entry, line.span), "type", None)
    if signatures.is_word(line.type, "value"):
        fits = isinstance(found, types.Number | types.Thing)
    else:
        fits = bool(found and types.join(found, signatures.check(line.type, scope)))
    if not fits:
        context.fail("wrong-type", entry.span, message, "Give it that type.")
