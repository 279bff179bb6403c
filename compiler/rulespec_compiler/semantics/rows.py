"""Checks the rows of tables, written out or in a spreadsheet."""

from __future__ import annotations

import itertools

import attrs

from rulespec_compiler import syntax, tables
from rulespec_compiler.diagnostics import Related, Span
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types
from rulespec_compiler.semantics import (
    cells,
    expressions,
    modifiers,
    names,
    notes,
    sheets,
    signatures,
)
from rulespec_compiler.semantics import conversions as to
from rulespec_compiler.semantics.context import Abandoned, Scope
from rulespec_compiler.syntax import nodes as n

Key = int | tuple[int, int | None]


def put(table: rules.Table, keys: tuple[Key, ...], value: types.Value, span: Span) -> None:
    table.rows[keys] = rules.Row(keys, value, span)


def across(
    key: e.Variable, columns: list[str], line: n.Line, scope: Scope
) -> list[tuple[tuple[int, ...], list[str]]]:
    """Pairs each value of a key with the column that holds it."""
    if not isinstance(key.type, types.Scalar) or types.size(key.type) != len(columns):
        message = f"`{key.name}` needs one column for each of its values, in order."
        fix = f"List them after `, from columns`, and give `{key.name}` a type with as many values."
        scope.context.fail("missing-column", line.span, message, fix)
    return [((v,), [column]) for v, column in zip(types.values_of(key.type), columns, strict=True)]


def table(line: n.Table, subject: e.Variable | None, scope: Scope) -> rules.Table:
    context, name = scope.context, line.path.parts[-1]
    modifiers.allow(line, context, "in_a_program", *(["columns"] if line.sheet else []))
    parameters = signatures.parameters(line.parameters, scope, types.Number())
    made = rules.Table(name.text, subject, parameters, types.Number(), **context.named(line, name))
    keys = rules.inputs(made)
    if not keys or not all(isinstance(key.type, types.Scalar) for key in keys):
        fix = f"Say what it is looked up by: `table {name.text}(players):`."
        context.fail("wrong-arguments", line.span, "A table is looked up by single values.", fix)
    made.faces = {
        (at, id_): scope.world.things[id_].face
        for at, key in enumerate(keys)
        for id_ in filter(scope.world.is_copied, to.ids_of(key.type))
    }
    known = len(context.problems)
    found = _sheet_rows(made, line, line.sheet, scope) if line.sheet else []
    for row in notes.rules_in(line):
        with context.apart():
            assert isinstance(row, n.Row)
            modifiers.allow(row, context, *modifiers.ROUNDING)
            found += _row(made, row, found, scope.for_line(row))
    if len(context.problems) > known or any(isinstance(row, n.Broken) for row in line.body):
        raise Abandoned
    if found:
        made.type = to.unify(found, scope)[1]
    notes.attach(made, line, scope.with_variables(*keys))
    return made


def key_of(node: n.Expr, type_: types.Type, scope: Scope) -> Key:
    if not isinstance(node, n.Range):
        key = expressions.fixed(node, types.optional(type_, False), scope)
        assert isinstance(key, int)
        return key
    if not isinstance(type_, types.Number):
        message = "Only numbers can be keyed by a range."
        scope.context.fail("wrong-type", node.span, message, "Give each key its own row.")
    limits = signatures.limits(node, scope)[1]
    return limits.low, limits.high if node.high else None


def _row(made: rules.Table, row: n.Row, found: list[e.Expr], scope: Scope) -> list[e.Expr]:
    context, inputs = scope.context, rules.inputs(made)
    if any(names.is_empty_seat(key, scope) for key in row.keys):
        return []
    if len(row.keys) != len(inputs):
        message = f"`{made.name}` has {len(inputs)} keys, and this row gives {len(row.keys)}."
        fix = 'A table with several keys comes from a spreadsheet: add `from "file.csv"`.'
        context.fail("wrong-arguments", row.span, message, fix)
    keys = tuple(key_of(node, key.type, scope) for node, key in zip(row.keys, inputs, strict=True))
    if keys in made.rows and not row.overrides:
        context.twice(row.keys[0].span.text, row.span, made.rows[keys].span)
    if row.overrides and not all(isinstance(key, int) for key in keys):
        _refuse_overlap(made, keys, row, scope)
    before = made.find(tuple(key if isinstance(key, int) else key[0] for key in keys))
    hint = to.widened(found[0].type, scope.world) if found else _key_kind(inputs[0])
    checked, value = _with_original(row.value, before, hint, scope)
    put(made, keys, value, row.span)
    if isinstance(checked.type, types.Number) and isinstance(value, int):
        checked = e.Constant(
            value, type=attrs.evolve(checked.type, low=value, high=value), span=row.span
        )
    return [checked]


def _refuse_overlap(made: rules.Table, keys: tuple[Key, ...], row: n.Row, scope: Scope) -> None:
    """A variant's range would lose to the entries that it covers only some of, or more than."""
    for other in made.rows.values():
        if other.keys != keys and all(map(_overlap, other.keys, keys)):
            message = f"This range overlaps another entry of `{made.name}`."
            fix = f"Set one key at a time, or an entry's own range, or `replace {made.name}:`."
            entry = Related(other.span, "this entry")
            scope.context.fail("misplaced-change", row.span, message, fix, entry)


def _overlap(*keys: Key) -> bool:
    ranges = [(key, key) if isinstance(key, int) else key for key in keys]
    return all(high is None or low <= high for low, _ in ranges for _, high in ranges)


def _key_kind(key: e.Variable) -> types.Type | None:
    return key.type if isinstance(key.type, types.Thing) else None


def _sheet_rows(made: rules.Table, line: n.Table, name: n.Text, scope: Scope) -> list[e.Expr]:
    context, inputs = scope.context, rules.inputs(made)
    columns = sheets.columns(line, made.name)
    keys = inputs[:-1] if len(columns) > 1 else inputs
    groups = across(inputs[-1], columns, line, scope) if len(columns) > 1 else [((), columns)]
    key_columns = [tables.name_of(key.name) for key in keys]
    (sheet,) = sheets.read([name], [*key_columns, *columns], scope)
    for column in [*key_columns, *columns]:
        sheets.require_column(column, [sheet], line, scope)
    found: list[e.Expr] = []
    for row, (last, (column,)) in itertools.product(sheet.rows, groups):
        with context.apart():
            cell = row[column]
            first = [
                _cell_key(row[c], key.type, scope) for c, key in zip(key_columns, keys, strict=True)
            ]
            if (*first, *last) in made.rows:
                earlier = Related(made.rows[(*first, *last)].span, "the earlier row")
                message = f"In {cell.where}, this entry of `{made.name}` is given a second time."
                context.fail("bad-cell", cell.span, message, "Remove one of the rows.", earlier)
            if cell.text:
                found.append(_cell_constant(cell, scope))
                put(made, (*first, *last), context.constant(found[-1]), cell.span)
    return found


def _cell_key(cell: tables.Cell, type_: types.Type, scope: Scope) -> Key:
    if isinstance(type_, types.Number):
        if cell.text.endswith((" or more", "+")):
            low = cell.text.removesuffix("+").removesuffix(" or more")
            return tables.whole_number(sheets.part_of(cell, low)), None
        if " to " in cell.text:
            return key_of(syntax.parse_expression(cell.text, cell.span), type_, scope)
    key = cells.value({"": cell}, types.optional(type_, False), cell, scope)
    assert isinstance(key, int)
    return key


def _cell_constant(cell: tables.Cell, scope: Scope) -> e.Expr:
    if any(character.isalpha() for character in cell.text):
        return expressions.check(syntax.parse_expression(cell.text, cell.span), scope)
    return expressions.literal(tables.whole_number(cell), n.Node(span=cell.span), scope)


def _with_original(
    node: n.Expr, before: rules.Row | None, type_: types.Type | None, scope: Scope
) -> tuple[e.Expr, types.Value]:
    """Works out a value in which `original` is the row before."""
    original = e.Variable("original", type_, node.span) if before and type_ else None
    scope = scope.with_variables(original)
    checked = expressions.check(node, scope, type_)
    known = {original: before.value} if original and before else {}
    return checked, scope.context.constant(checked, dict(known.items()))
