"""Checks types as written, parameters, and the `player.` in front of a declared name."""

from __future__ import annotations

from collections.abc import Sequence

from rulespec_compiler.diagnostics import suggest
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import types
from rulespec_compiler.model.world import Kind
from rulespec_compiler.semantics import conversions as to
from rulespec_compiler.semantics import expressions, names
from rulespec_compiler.semantics.context import Scope
from rulespec_compiler.syntax import nodes as n

LONGEST_LIST = 64
"""How many numbers a list declared with `some` can hold."""


def is_word(node: n.Type, word: str) -> bool:
    return any(option.value == n.Name(word, span=node.span) for option in node.options)


def kind_named(node: n.Expr, scope: Scope) -> Kind:
    kinds = scope.world.kinds
    if not isinstance(node, n.Name):
        fix = "Write a kind, a range such as `0 to 9`, or `yes or no`."
        scope.context.fail("wrong-type", node.span, f"`{node.span.text}` is not a type.", fix)
    if node.text not in kinds:
        fix = suggest(node.text, kinds, f"Declare it with `kind {node.text}: ...`.")
        scope.context.unknown(node, f"There is no kind called `{node.text}`.", fix)
    return kinds[node.text]


def limits(node: n.Range, scope: Scope) -> tuple[tuple[e.Expr, e.Expr], types.Number]:
    ends = expressions.number(node.low, scope), expressions.number(node.high or node.low, scope)
    low, high = map(scope.context.constant, ends)
    if low is None or high is None or low > high:
        message = f"The range `{node.span.text}` has no numbers in it."
        scope.context.fail("out-of-range", node.span, message, "Put the smaller number first.")
    return ends, types.Number(low, high)


def check(node: n.Type, scope: Scope) -> types.Type:
    options = [_option(option, scope) for option in node.options]
    joined = options[0]
    for option in options[1:]:
        wider = types.join(joined, option)
        if wider is None:
            message = f"One value cannot be both {to.describe(joined, scope.world)} and"
            message += f" {to.describe(option, scope.world)}."
            scope.context.fail("wrong-type", node.span, message, "Use two separate names.")
        joined = wider
    if isinstance(joined, types.Many) and not joined.least and isinstance(joined.item, types.Thing):
        return types.Many(joined.item, len(joined.item.ids))
    return joined


def _option(option: n.TypeOption, scope: Scope) -> types.Type:
    node = option.value
    if isinstance(node, n.Binary) and node.operator == "of":
        length = expressions.fixed(node.left, types.Number(1, LONGEST_LIST), scope)
        assert isinstance(length, int)
        return types.Many(_single(node.right, scope), length, least=length)
    item = _single(node, scope)
    if not option.some:
        return item
    sorts = to.ids_of(item)
    if sorts and all(id_ in scope.world.sorts for id_ in sorts):
        return types.Amount(sorts)
    return types.Many(item, LONGEST_LIST)


def _single(node: n.Expr, scope: Scope) -> types.Scalar:
    world = scope.world
    if isinstance(node, n.Range):
        return limits(node, scope)[1]
    if isinstance(node, n.Name) and node.text not in world.kinds:
        match node.text:
            case "yes" | "no":
                return types.TRUTH
            case "none":
                return types.NONE
            case "number":
                return types.Number()
            case "place":
                return types.Place(frozenset(world.family_of) - {world.box, world.out})
            case "rule":
                return world.built_in["Effect"].type
    return kind_named(node, scope).type


def variable_for(kind: Kind, at: n.Node) -> e.Variable:
    return e.Variable(kind.variable, kind.type, at.span, kind)


def subject(path: n.Path, scope: Scope) -> e.Variable | None:
    """The variable for `player` in `player.hand`."""
    if len(path.parts) > 2:
        fix = f"Write `{path.parts[-2].text}.{path.parts[-1].text}`."
        scope.context.fail("misplaced", path.span, "A declared name has at most one dot.", fix)
    if len(path.parts) == 1:
        return None
    owner = path.parts[0]
    kind = names.kind_for(owner.text, scope)
    if kind is None:
        names.no_such_kind(
            owner, scope, "Before the dot comes a kind in lower case: `player.hand`."
        )
    return variable_for(kind, owner)


def parameters(
    written: Sequence[n.Parameter], scope: Scope, default: types.Type | None = None
) -> tuple[e.Variable, ...]:
    """A parameter without a type is named for a kind, or else has the `default` type."""
    found: dict[str, e.Variable] = {}
    for parameter in written:
        name = parameter.name
        if name.text in found:
            scope.context.twice(name.text, name.span, found[name.text].span)
        kind = names.kind_for(name.text, scope)
        type_ = check(parameter.type, scope) if parameter.type else kind.type if kind else default
        if type_ is None:
            message = f"Nothing says what sort of value `{name.text}` is."
            fix = f"Give it a type, as in `{name.text}: 0 to 9`."
            names.no_such_kind(name, scope, fix, message)
        found[name.text] = e.Variable(
            name.text, type_, name.span, kind if kind and kind.type == type_ else None
        )
    return tuple(found.values())
