"""Checks the lines that change a track: set, add, subtract and roll."""

from __future__ import annotations

from typing import Any, NoReturn

from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types
from rulespec_compiler.model import statements as s
from rulespec_compiler.semantics import conversions as to
from rulespec_compiler.semantics import (
    expressions,
    statements,
)
from rulespec_compiler.semantics.context import Scope
from rulespec_compiler.syntax import nodes as n


def _track(node: n.Expr, scope: Scope) -> e.Read:
    target = expressions.check(node, scope)
    if not isinstance(target, e.Read) or not isinstance(target.what, rules.Track):
        _not_a_track(target, scope)
    if target.what.is_counter:
        message = f"`{target.what.name}` counts the passes of its loop, and changes by itself."
        scope.context.fail("wrong-type", node.span, message, "Declare a `track` of your own.")
    return target


def _not_a_track(target: e.Expr, scope: Scope) -> NoReturn:
    text, what = target.span.text, target.what if isinstance(target, e.Read) else None
    fix = "Declare a `track` for a value that changes during play."
    if isinstance(target.type, types.Place):
        fix = f"It is a place. Put things there with `move ... to {text}`."
    elif isinstance(what, rules.Define):
        fix = "It is worked out from other values. Change those, or make it a `track`."
    message = f"`{text}` is not a track, so it cannot be changed like this."
    scope.context.fail("wrong-type", target.span, message, fix)


def change(verb: Any, line: n.Line, written: n.Expr, given: n.Expr, scope: Scope) -> s.Change:
    target = _track(written, scope)
    type_ = target.what.type
    if verb != "set" and not isinstance(type_, types.Number | types.Many):
        to.mismatch(
            target, "a number or a collection", scope, f"Write `set {written.span.text} to ...`."
        )
    value = expressions.check(given, scope, type_)
    if isinstance(type_, types.Many) and isinstance(value.type, types.Number):
        fix = f"For one item, write `[{given.span.text}]`."
        to.mismatch(value, to.describe(type_, scope.world), scope, fix)
    value = to.shape(value, type_, scope)
    clamps = line.modifier("as_far_as_possible") is not None
    if verb == "set" and not clamps:
        to.refuse_misfit(value, type_, scope)
    may_fall_short = isinstance(type_, types.Number) or verb == "subtract"
    extra = ["as_far_as_possible"] if may_fall_short else []
    return s.Change(verb, target, value, clamps, **statements.effect(line, scope, *extra))


def roll(line: n.Roll, scope: Scope) -> s.Roll:
    if isinstance(line.target, n.Name) and line.target.text in scope.variables:
        message = f"`{line.target.text}` is not a track, so nothing says which dice to roll."
        fix = f"Name their track, as in `roll {line.target.text} in dice`."
        scope.context.fail("wrong-type", line.target.span, message, fix)
    target = _track(line.target, scope)
    type_ = target.what.type
    item = type_.item if isinstance(type_, types.Many) else type_
    assert isinstance(item, types.Scalar)
    if (isinstance(type_, types.Many) and not type_.least) or not 0 < types.size(item) <= 10_000:
        fix = "Give the track a type such as `1 to 6` or `2 of Die`."
        to.mismatch(target, "a track with a few values", scope, fix)
    only = None
    if line.only:
        if not isinstance(type_, types.Many):
            to.mismatch(target, "several dice", scope, f"Write `roll {target.span.text}`.")
        if isinstance(line.only, n.Number):
            message = "It is unclear whether this is how many dice, or what one of them shows."
            fix = f"Choose the dice first. For one that shows it, write `[{line.only.value}]`."
            scope.context.fail("wrong-type", line.only.span, message, fix)
        only = expressions.check(line.only, scope, type_)
        if isinstance(only.type, types.Number | types.Truth):
            only = e.ListOf((only,), type=types.Many(only.type, 1, least=1), span=only.span)
        only = to.shape(only, type_, scope)
    return s.Roll(target, only, **statements.effect(line, scope))
