"""Checks events, and the phases, rules, actions and menus.

A parameter of type `place` takes in every place that is passed to it, and its rule is checked
again whenever it grows.
"""

from __future__ import annotations

from rulespec_compiler.diagnostics import suggest
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types
from rulespec_compiler.model import statements as s
from rulespec_compiler.semantics import (
    expressions,
    modifiers,
    notes,
    powers,
    signatures,
    statements,
)
from rulespec_compiler.semantics.context import Context, Scope
from rulespec_compiler.syntax import nodes as n

_MOST_NESTING = 8

_MODIFIERS = {
    "rule": ("on_event", "guard", "nested", *modifiers.ROUNDING),
    "phase": ("nested",),
    "action": ("in_steps", "nested"),
}


def _parameters(written: tuple[n.Parameter, ...], scope: Scope) -> tuple[e.Variable, ...]:
    parameters = signatures.parameters(written, scope)
    for parameter in parameters:
        if isinstance(parameter.type, types.Place):
            parameter.type = types.Place(frozenset())
            scope.context.open_places.add(parameter)
    return parameters


def declare_event(line: n.Event, scope: Scope) -> None:
    context, name = scope.context, line.name
    if name.text in context.events:
        context.twice(name.text, name.span, context.events[name.text].span)
    event = rules.Event(name.text, _parameters(line.parameters, scope), **context.named(line, name))
    context.events[name.text] = event
    notes.attach(event, line, scope.with_variables(*event.parameters))


def declare(line: n.Routine, scope: Scope) -> None:
    context, name, known = scope.context, line.name, scope.context.rules.routines
    if name.text in known:
        context.twice(name.text, name.span, known[name.text].span)
    modifiers.allow(line, context, *_MODIFIERS.get(line.role, ()))
    routine = rules.Routine(name.text, line.role, **context.named(line, name))
    routine.parameters = _parameters(line.parameters, scope)
    routine.in_steps = line.modifier("in_steps") is not None
    if nested := modifiers.value(line, "nested"):
        depth = expressions.fixed(nested, types.Number(1, _MOST_NESTING), scope)
        assert isinstance(depth, int)
        routine.depth = depth
    if event := modifiers.word(line, "on_event"):
        if event.text not in context.events:
            fix = suggest(event.text, context.events, f"Declare it with `event {event.text}`.")
            context.unknown(event, f"There is no event called `{event.text}`.", fix)
        if routine.parameters:
            message = "A trigger sees its event's parameters, and has none of its own."
            context.fail("misplaced", line.span, message, "Remove the brackets.")
        routine.event = context.events[event.text]
        routine.parameters = routine.event.parameters
        routine.event.triggers.append(routine)
    elif guard := line.modifier("guard"):
        message = "Only a trigger has a condition in its first line."
        fix = "Add `, on EVENT`, or put the `, if` on the line that does this rule."
        context.report("misplaced", guard.span, message, fix)
    known[name.text] = context.made[id(line)] = routine
    context.bodies[routine] = line
    context.unchecked[routine] = None


def _is_waiting(routine: rules.Routine) -> bool:
    return any(parameter.type == types.Place(frozenset()) for parameter in routine.parameters)


def check_bodies(context: Context, first: rules.Routine | None = None) -> None:
    """Checks every body that is due, or only `first`. Those that take places go last."""

    def lateness(routine: rules.Routine) -> tuple[bool, bool]:
        return _is_waiting(routine), not context.open_places.isdisjoint(routine.parameters)

    while context.unchecked:
        if first and (first not in context.unchecked or _is_waiting(first)):
            return
        plain = (one for one in context.unchecked if not any(lateness(one)))
        routine = first or next(plain, None) or min(context.unchecked, key=lateness)
        del context.unchecked[routine]
        # A rule that is never given a place, such as an unused one of the library, never runs.
        if not _is_waiting(routine):
            outer, context.problems = context.problems, []
            context.faults_in[routine] = context.problems
            try:
                _check_body(routine, context)
            finally:
                context.problems = outer


def _check_body(routine: rules.Routine, context: Context) -> None:
    line = context.bodies[routine]
    scope = Scope(context, routine=routine).with_variables(*routine.parameters)
    if guard := routine.event and modifiers.value(line, "guard"):
        with context.apart():
            routine.guard = expressions.condition(guard, scope.for_line(line))
    # Notes before the first step, and a phrase wherever it stands, are about the whole routine.
    steps = notes.rules_in(line)
    opening = next((i for i, inner in enumerate(line.body) if steps and inner is steps[0]), 0)
    own = [x for i, x in enumerate(line.body) if i < opening or isinstance(x, n.Written)]
    routine.notes = notes.check(own, scope, routine)
    rest = [inner for inner in line.body[opening:] if not isinstance(inner, n.Written)]
    routine.body = statements.block(rest, scope)
    if waivers := powers.waivers(line, scope):
        step = s.Step(routine.body, span=line.span, waivers=waivers)
        routine.body = (statements.note_waivers(line, step, scope),)
