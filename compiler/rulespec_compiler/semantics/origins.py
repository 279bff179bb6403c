"""Where pieces come from when a line has no `from`: the place that they were picked from."""

from __future__ import annotations

import attrs

from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types, walk
from rulespec_compiler.semantics import conversions as to
from rulespec_compiler.semantics.context import Scope


def origin_of(node: e.Expr, scope: Scope) -> e.Expr | None:
    """The one place that pieces were read from, if the rules show it."""
    match node:
        case e.Convert(how="contents" | "only", operand=inner):
            return inner if isinstance(inner.type, types.Place) else None
        case e.Local(variable=variable):
            return scope.origins.get(variable)
        case e.Read(what=rules.Define() as define) if define.value and _are_pieces(node, scope):
            place = origin_of(define.value, attrs.evolve(scope, origins={}))
            return place and _as_read(place, define, node)
    picked_from = _picked_from(node)
    return picked_from and origin_of(picked_from, scope)


def is_read_from_a_place(node: e.Expr, scope: Scope) -> bool:
    """Whether a number or an amount could be taken to mean the very pieces that lie somewhere."""
    match node:
        case e.Convert(how="number" | "contents"):
            return isinstance(node.type, types.Number | types.Amount)
        case e.Arithmetic():
            sides = (node.left, node.right) if node.operator == "+" else (node.left,)
            return any(is_read_from_a_place(side, scope) for side in sides)
        case e.Local(variable=variable):
            return variable in scope.tallies
        case e.Read(what=rules.Define() as define):
            if define not in scope.context.tallying:
                values = [define.value] if define.value else [x.value for x in define.parts]
                found = any(is_read_from_a_place(value, scope) for value in values)
                scope.context.tallying[define] = found
            return scope.context.tallying[define]
    picked_from = _picked_from(node)
    return bool(picked_from and is_read_from_a_place(picked_from, scope))


def knowing(variable: e.Variable, value: e.Expr, scope: Scope) -> Scope:
    """Adds a local name, and notes where its value, or what it is picked from, was read."""
    origin = origin_of(value, scope)
    if origin and to.ids_of(variable.type) <= set(scope.world.sorts):
        scope = attrs.evolve(scope, origins={**scope.origins, variable: origin})
    if is_read_from_a_place(value, scope):
        scope = attrs.evolve(scope, tallies=scope.tallies | {variable})
    return scope.with_variables(variable)


def _are_pieces(node: e.Expr, scope: Scope) -> bool:
    ids = to.ids_of(node.type)
    return bool(ids) and ids <= set(scope.world.sorts)


def _picked_from(node: e.Expr) -> e.Expr | None:
    match node:
        case e.Each():
            return node.binding.source
        case e.Convert(how="pieces" | "amount" | "fit"):
            return node.operand
        case e.Random() | e.EndOf():
            return node.items
    return None


def _as_read(place: e.Expr, define: rules.Define, read: e.Read) -> e.Expr | None:
    """A place that a definition names, as the line that reads the definition would name it."""
    match place:
        case _ if not any(walk.find(place, e.Local)):
            return place
        case e.Read(subject=e.Local(variable=owner), arguments=()) if owner is define.subject:
            return attrs.evolve(place, subject=read.subject, span=read.span)
    return None
