"""Checks a call by a bare name: a definition, a table, a ranking, a kind or a built-in function."""

from __future__ import annotations

from typing import Any

import attrs

from rulespec_compiler.diagnostics import Span, suggest
from rulespec_compiler.model import constants, geometry, types
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model.world import Kind, World
from rulespec_compiler.semantics import calls, comparisons, expressions, members
from rulespec_compiler.semantics import conversions as to
from rulespec_compiler.semantics.context import Scope
from rulespec_compiler.syntax import nodes as n

TOTALS = ("count", "sum", "min", "max", "any", "all", "mean")
OTHERS = ("random", "distance", "longest_line", "uses_this_turn")


def check(name: n.Name, call: n.Call, scope: Scope, want: types.Type | None) -> e.Expr:
    context, span, arguments = scope.context, call.span, call.arguments
    entry = context.values.get(name.text)
    built_in = name.text in TOTALS or name.text in OTHERS
    # A track called `count` or `distance` takes no arguments, so the function is still meant.
    if entry and (not built_in or bool(getattr(context.need(entry, span), "parameters", ()))):
        return members.read(entry, None, arguments, span, scope)
    if name.text in scope.world.kinds:
        return combination(scope.world.kinds[name.text], arguments, span, scope)
    free = [key for key, function in geometry.FUNCTIONS.items() if not function.is_member]
    if name.text in free:
        return geometric(name.text, None, arguments, span, scope)
    if not built_in:
        fix = "Declare it with `define` or `table`, or check the spelling."
        fix = suggest(name.text, [*context.values, *TOTALS, *OTHERS, *free], fix)
        context.unknown(name, f"There is no function or table called `{name.text}`.", fix)
    if name.text == "distance":
        calls.count_arguments(name.text, ["one number", "another"], arguments, span, scope)
        ends = tuple(expressions.number(argument, scope) for argument in arguments)
        return e.Builtin("distance", ends, type=types.number(0, types.LARGEST), span=span)
    if name.text in TOTALS and name.text != "count" and len(arguments) > 1:
        arguments = (n.ListOf(arguments, span=span),)
    calls.count_arguments(name.text, ["what it works on"], arguments, span, scope)
    if name.text == "uses_this_turn":
        return _uses(arguments[0], span, scope)
    items = expressions.check(arguments[0], scope, want if name.text == "random" else None)
    if name.text == "random":
        items = to.as_list(items, scope, to.ids_of(want))
        assert isinstance(items.type, types.Many)
        return e.Random(items, type=items.type.item, span=span)
    if name.text == "longest_line":
        return _longest_line(items, span, scope)
    return _total(name.text, items, span, scope)


def _uses(argument: n.Expr, span: Span, scope: Scope) -> e.Expr:
    type_ = types.number(0, types.LARGEST)
    if not isinstance(argument, n.Name) or argument.text != "chosen_action":
        return e.Uses(calls.find_action(argument, scope), type=type_, span=span)
    if scope.routine is None or scope.routine.role != "menu":
        message = "`chosen_action` means something only in a menu."
        scope.context.fail("misplaced", argument.span, message, "Name the action instead.")
    return e.Uses(None, type=type_, span=span)


def _longest_line(cells: e.Expr, span: Span, scope: Scope) -> e.Expr:
    cells = to.as_list(cells, scope)
    ids = to.ids_of(cells.type)
    grid = next((grid for grid in scope.world.grids if ids and ids <= set(grid.cells.ids)), None)
    if grid is None:
        to.mismatch(cells, "cells of one grid", scope)
    type_ = types.Number(0, max(grid.width, grid.height))
    return e.Builtin("longest_line", (cells,), type=type_, span=span)


def _total(function: Any, items: e.Expr, span: Span, scope: Scope) -> e.Expr:
    if function == "mean":
        if scope.purpose != "aim":
            fix = "Divide a `sum` by a `count`, and say how it rounds."
            scope.context.fail("misplaced", span, "`mean` belongs in an `aim`.", fix)
        return e.Total(function, to.as_single(items, scope), type=types.Number(), span=span)
    if function == "count":
        items = _counted(items, scope)
        if isinstance(items, e.Cells):
            items = to.as_collection(
                items, scope, items.grid.family.cards | items.grid.family.sorts
            )
        items = to.try_place(items, scope.world) or to.as_collection(items, scope)
        return e.Total(function, items, type=types.number(0, types.LARGEST), span=span)
    if function == "sum" and isinstance(items.type, types.Amount):
        return e.Total(function, items, type=items.type, span=span)
    items = to.as_list(items, scope)
    assert isinstance(items.type, types.Many)
    item = items.type.item
    example = f"Say what to look at in each, as in `{function}(... for each x in ...)`."
    type_: types.Type
    if function in ("any", "all"):
        if not isinstance(item, types.Truth):
            to.mismatch(items, "a condition for each item", scope, example)
        type_ = types.TRUTH
    elif function == "sum":
        if not isinstance(item, types.Number):
            to.mismatch(items, "numbers", scope, example)
        type_ = types.Number(kind=item.kind)
    else:
        if not isinstance(item, types.Number | types.Thing):
            to.mismatch(items, "numbers", scope, example)
        comparisons.require_order(items, scope)
        type_ = types.optional(item, items.type.least == 0)
    return e.Total(function, items, type=type_, span=span)


def _counted(items: e.Expr, scope: Scope) -> e.Expr:
    """`count(die is 6 for each die in dice)` counts those that hold, as a spreadsheet would."""
    world = scope.world
    if isinstance(items, e.Collect) and isinstance(items.value.type, types.Truth):
        *outer, last = items.bindings
        test = items.value
        if last.where:
            test = e.Logic("and", (last.where, test), type=types.TRUTH, span=items.span)
        last = attrs.evolve(last, where=test)
        these = expressions.selection(last, scope)
        if not outer and not (last.implied and isinstance(these, types.Amount)):
            return e.Each(last, type=these, span=items.span)
        one = e.Local(last.variable, type=last.variable.type, span=last.variable.span)
        assert isinstance(items.type, types.Many) and isinstance(one.type, types.Scalar)
        type_ = attrs.evolve(items.type, item=one.type)
        return e.Collect(one, (*outer, last), type=type_, span=items.span)
    if isinstance(items.type, types.Many) and isinstance(items.type.item, types.Truth):
        message = "This would count the items, whether they are yes or no."
        fix = "Write `count(each x in ... where x)`."
        if not isinstance(items, e.Each):
            scope.context.fail("wrong-type", items.span, message, fix)
    is_list = isinstance(items.type, types.Many)
    if is_list and isinstance(items, e.Collect) and isinstance(items.value, e.Read):
        name = items.bindings[-1].variable.name
        message = f"This would count every `{name}`, whatever `{items.value.span.text}` is."
        fix = f"Write `count(each {name} in ...)`, or add them up with `sum`."
        if kinds := world.kinds_of(to.ids_of(items.value.type)):
            word = kinds[0].variable
            met = f"any({items.value.span.text} is {word} for each {name} in ...)"
            is_piece = kinds[0].family == "piece"
            counted = f"{met} for each {word}" if is_piece else f"each {word} where {met}"
            fix = f"For how many different ones, write `count({counted})`."
        scope.context.fail("wrong-type", items.span, message, fix)
    if to.is_of(items.type, world.group("Row") | world.group("Column")):
        message = f"This would count the cells of `{items.span.text}`, and not what lies on them."
        fix = f"Write `count(each cell in {items.span.text} where cell is not empty)`."
        scope.context.fail("wrong-type", items.span, message, fix)
    if isinstance(items, e.Each) and isinstance(items.type, types.Amount):
        _refuse_sorts_or_pieces(items, scope)
    if isinstance(items, e.Members):
        expressions.refuse_one_sort(items.kind, items.span, scope)
    return items


def _refuse_sorts_or_pieces(items: e.Each, scope: Scope) -> None:
    variable, kind = items.binding.variable, items.binding.variable.kind
    if items.binding.implied and items.binding.where and kind and len(kind.ids) > 1:
        message = "This can mean how many sorts, or how many pieces in the whole game."
        fix = (
            f"For sorts, write `each {variable.name} in {kind.name} where ...`. For pieces, say "
            f"where they lie: `each {variable.name} in PLACE where ...`."
        )
        scope.context.fail("wrong-type", items.span, message, fix)


def combination(kind: Kind, arguments: tuple[n.Expr, ...], span: Span, scope: Scope) -> e.Expr:
    """`Card(clubs, 2)`, `Cell(1, 3)`, `Space(1, 3, north)`"""
    world, number = scope.world, types.Number()
    ids = frozenset(kind.ids)
    parameters: dict[str, types.Type]
    if ids and ids <= world.group("Cell") | world.group("Edge") and not kind.parts:
        parameters = {"column": number, "row": number}
        if ids <= world.group("Edge"):
            parameters["side"] = types.Thing(world.group("Side"))
    elif ids and ids <= world.group("Row") | world.group("Column") and not kind.parts:
        parameters = {"number": number}
    elif ids and kind.fields and world.things[kind.ids[0]].parts:
        parameters = {
            field.name: number if isinstance(field.type, types.Number) else field.type
            for field in kind.fields
        }
    else:
        message = f"A member of {kind.name} is not picked with brackets."
        fix = "Write its name. With several grids, pick a cell by its grid, as in `board(1, 2)`."
        scope.context.fail("wrong-arguments", span, message, fix)
    calls.count_arguments(kind.name, list(parameters), arguments, span, scope)
    pairs = zip(arguments, parameters.values(), strict=True)
    parts = tuple(expressions.fitted(argument, type_, scope) for argument, type_ in pairs)
    found = e.Combination(kind, parts, type=types.Thing(ids, optional=True), span=span)
    if not all(isinstance(part, e.Constant) for part in parts):
        return found
    id_ = constants.Evaluator(world).value(found, {})
    if id_ is None:
        message = f"There is no `{span.text}` with {world.players} players."
        scope.context.fail("out-of-range", span, message, "Columns and rows count from 1.")
    return e.Combination(kind, parts, type=types.Thing(frozenset({id_})), span=span)


def group(word: str, world: World) -> frozenset[int]:
    """The things that a word in a signature of `model.geometry` stands for."""
    return world.group("Cell") | world.group("Edge") if word == "space" else world.group(word)


def geometric(
    name: str, subject: e.Expr | None, written: tuple[n.Expr, ...], span: Span, scope: Scope
) -> e.Expr:
    world, function = scope.world, geometry.FUNCTIONS[name]
    words = function.parameters[1:] if subject else function.parameters
    calls.count_arguments(name, [word.lower() for word in words], written, span, scope)
    arguments = (
        [to.narrowed(subject, group(function.parameters[0], world), True)] if subject else []
    )
    for word, node in zip(words, written, strict=True):
        if word == "number":
            arguments.append(expressions.fitted(node, types.Number(), scope))
            continue
        type_ = types.Thing(group(word, world), optional=True)
        argument = expressions.check(node, scope, type_)
        if name == "toward" and isinstance(argument.type, types.Many):
            name, function = "toward_each", geometry.FUNCTIONS["toward_each"]
            arguments.append(to.shape(argument, types.Many(type_, 8), scope))
        else:
            arguments.append(to.narrowed(to.shape(argument, type_, scope), type_.ids, True))
    return e.Builtin(name, tuple(arguments), type=_result(function, arguments, world), span=span)


def _result(function: geometry.Function, arguments: list[e.Expr], world: World) -> types.Type:
    item: types.Scalar
    if function.result == "truth":
        return types.TRUTH
    if function.result == "number":
        item = types.Number(1, max(max(grid.width, grid.height) for grid in world.grids))
    elif function.result == "same":
        item = types.Thing(to.ids_of(to.widened(arguments[0].type, world)))
    else:
        item = types.Thing(world.group(function.result))
    if function.many:
        most = types.size(item) if function.is_set else types.LARGEST
        return types.Many(item, most, function.is_set)
    lacking = function.optional or any(types.is_optional(argument.type) for argument in arguments)
    return types.optional(item, lacking)
