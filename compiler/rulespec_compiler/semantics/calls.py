"""Checks the naming of a phase, rule, action or menu, with its arguments."""

from __future__ import annotations

from collections.abc import Sequence

from rulespec_compiler.diagnostics import Span, suggest
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import heads, rules, types
from rulespec_compiler.model import statements as s
from rulespec_compiler.semantics import conversions as to
from rulespec_compiler.semantics import expressions, routines
from rulespec_compiler.semantics.context import Abandoned, Scope
from rulespec_compiler.syntax import nodes as n


def count_arguments(
    name: str, wanted: Sequence[str], given: Sequence[n.Expr], span: Span, scope: Scope
) -> None:
    if len(wanted) != len(given):
        needs = {0: "nothing", 1: "1 value"}.get(len(wanted), f"{len(wanted)} values")
        message = f"`{name}` takes {needs} in brackets, but has {len(given)} here."
        fix = f"Write `{name}({', '.join(wanted)})`." if wanted else f"Write just `{name}`."
        scope.context.fail("wrong-arguments", span, message, fix)


def arguments(
    name: str, parameters: Sequence[e.Variable], given: Sequence[n.Expr], span: Span, scope: Scope
) -> tuple[e.Expr, ...]:
    count_arguments(name, [parameter.name for parameter in parameters], given, span, scope)
    return tuple(_argument(*pair, scope) for pair in zip(parameters, given, strict=True))


def _argument(parameter: e.Variable, node: n.Expr, scope: Scope) -> e.Expr:
    context = scope.context
    if parameter not in context.open_places:
        return expressions.fitted(node, parameter.type, scope)
    place = expressions.place(node, scope)
    assert isinstance(place.type, types.Place) and isinstance(parameter.type, types.Place)
    if not place.type.ids <= parameter.type.ids:
        parameter.type = types.Place(parameter.type.ids | place.type.ids)
        takers = (routine for routine in context.bodies if parameter in routine.parameters)
        context.unchecked.update(dict.fromkeys(takers))
    return to.fit(place, types.Place(place.type.ids), scope)


def parts(node: n.Expr, scope: Scope) -> tuple[n.Name, tuple[n.Expr, ...]]:
    """The name and the arguments of `name` or `name(a, b)`."""
    if isinstance(node, n.Name):
        return node, ()
    if isinstance(node, n.Call) and isinstance(node.callee, n.Name):
        return node.callee, node.arguments
    message = f"`{node.span.text}` is not the name of something that can be done."
    scope.context.fail("wrong-type", node.span, message, "Name an action, a rule or a phase.")


def find(name: n.Name, scope: Scope, wanted: str) -> rules.Routine:
    known = scope.context.rules.routines
    if name.text not in known:
        fix = f"Declare it with `{wanted.split()[0]} {name.text}:`, or check the spelling."
        fix = suggest(name.text, known, fix)
        scope.context.unknown(name, f"There is no {wanted} called `{name.text}`.", fix)
    return known[name.text]


def find_action(node: n.Expr, scope: Scope) -> rules.Routine:
    name, _ = parts(node, scope)
    routine = find(name, scope, "action or menu")
    if routine.role not in ("action", "menu"):
        message = f"`{name.text}` is a {routine.role}, and only an action or a menu is a move."
        fix = f"Write `do {name.text}`, or declare it as an `action`."
        scope.context.fail("wrong-type", name.span, message, fix)
    return routine


def action(node: n.Expr, scope: Scope) -> s.Call:
    return call(find_action(node, scope), node, scope)


def call(routine: rules.Routine, node: n.Expr, scope: Scope) -> s.Call:
    _, written = parts(node, scope)
    count = len(routine.parameters)
    open_choices: list[s.Choose] = []
    if routine.role == "action" and len(written) > count:
        routines.check_bodies(scope.context, first=routine)
        if scope.context.faults_in.get(routine):
            raise Abandoned
        open_choices = heads.choices(routine, scope.world)
    extra = written[count:]
    if len(extra) > len(open_choices):
        wanted = [*routine.parameters, *(choice.variable for choice in open_choices)]
        count_arguments(routine.name, [one.name for one in wanted], written, node.span, scope)
    given = arguments(routine.name, routine.parameters, written[:count], node.span, scope)
    choices = tuple(
        to.shape(expressions.check(one, scope, choice.variable.type), choice.variable.type, scope)
        for one, choice in zip(extra, open_choices, strict=False)
    )
    return s.Call(routine, given, choices, node.span)
