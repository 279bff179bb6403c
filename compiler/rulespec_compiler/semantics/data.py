"""Checks the fields of kinds and the rows of tables, and fills in their values."""

from __future__ import annotations

import functools
import itertools

import attrs

from rulespec_compiler import syntax, tables
from rulespec_compiler.diagnostics import Related, Span, suggest
from rulespec_compiler.model import constants, rules, types
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model.world import Kind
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
from rulespec_compiler.semantics.context import Abandoned, Entry, Scope
from rulespec_compiler.semantics.kinds import Member, Plan
from rulespec_compiler.syntax import nodes as n

Key = int | tuple[int, int | None]


def _put(table: rules.Table, keys: tuple[Key, ...], value: types.Value, span: Span) -> None:
    table.rows[keys] = rules.Row(keys, value, span)


def declare_fields(plan: Plan, scope: Scope) -> list[Entry]:
    """Declares each field, and `player.house` for pieces of a colour."""
    context, kind, entries = scope.context, plan.kind, []
    assert plan.line
    if kind.per:
        make = functools.partial(_colours, kind, plan.line)
        with context.apart():
            context.declare(Entry(kind.variable, kind.span, make, kind.per))
    fields = [field for field in plan.line.body if isinstance(field, n.Field)]
    for index, field in enumerate(fields):
        modifiers.allow(field, context, *(["columns"] if plan.line.sheets else []))
        has_columns = not plan.line.sheets or id(field) in context.declared
        if field.default and not (plan.line.sheets and _holds_values(field, scope)):
            message = "Only a value from a spreadsheet can have a default."
            context.report("misplaced", field.default.span, message, "Remove it, and the `=`.")
        if has_columns and _is_text(field, scope):
            _texts(plan, field, scope)
        elif has_columns and not signatures.is_word(field.type, "power"):
            with context.apart():
                make = functools.partial(_field, plan, field, index, scope)
                entries.append(context.declare(Entry(field.name.text, field.name.span, make, kind)))
    return entries


def _is_text(field: n.Field, scope: Scope) -> bool:
    return signatures.is_word(field.type, "text") and "text" not in scope.world.kinds


def _holds_values(field: n.Field, scope: Scope) -> bool:
    is_rule = any(signatures.is_word(field.type, word) for word in ("power", "rule"))
    return not (is_rule or _is_text(field, scope))


def _texts(plan: Plan, field: n.Field, scope: Scope) -> None:
    """Words that are only printed. A variant can change them as it does any cell."""
    assert plan.line
    columns, texts = sheets.columns(field, field.name.text), dict[int, str]()
    changed, known = dict[str, str](), {member.name for member in plan.members}
    for change in plan.line.body:
        if isinstance(change, n.CellChange) and change.field.text == field.name.text:
            found = scope.context.rows_found
            found[change.row.span] = found.get(change.row.span) or change.row.text in known
            if isinstance(change.value, n.Text):
                changed[change.row.text] = change.value.value
            else:
                message = f"`{field.name.text}` is text."
                scope.context.report("wrong-type", change.value.span, message, "Put it in quotes.")
    for member in plan.members:
        row = member.row.cells if member.row else {}
        words = " ".join(row[one].text for one in columns if one in row and row[one].text)
        if words := changed.get(member.name, words):
            texts.update(dict.fromkeys(member.ids, words))
    plan.kind.texts[field.name.text] = texts


def _colours(kind: Kind, line: n.Kind) -> rules.Table:
    assert kind.per
    owner = signatures.variable_for(kind.per, line)
    table = rules.Table(kind.variable, owner, (), kind.type, is_field=True, span=kind.span)
    for key, sort in zip(kind.per.ids, kind.ids, strict=False):
        _put(table, (key,), sort, kind.span)
    return table


def _field(plan: Plan, field: n.Field, index: int, scope: Scope) -> rules.Table:
    context, kind = scope.context, plan.kind
    subject = signatures.variable_for(kind, field)
    is_effect = signatures.is_word(field.type, "rule")
    type_ = types.NONE if is_effect else signatures.check(field.type, scope)
    keys = signatures.parameters([field.key] if field.key else [], scope)
    table = rules.Table(field.name.text, subject, keys, type_, is_field=True, span=field.name.span)
    columns = sheets.columns(field, field.name.text)
    groups = _across(keys[0], columns, field, scope) if keys else [((), columns)]
    known = len(context.problems)
    written = None if is_effect else field.default
    default = expressions.fixed(written, type_, scope) if written else None
    try:
        for member, (key, group) in itertools.product(plan.members, groups):
            with context.apart():
                if written and _is_blank(member, group):
                    value, span = default, written.span
                else:
                    wanted = None if is_effect else type_
                    value, span = _field_value(member, index, group, wanted, scope)
                for id_ in member.ids:
                    _put(table, (id_, *key), value, span)
    finally:
        context.problems[known:] = cells.gathered(context.problems[known:])
    assert plan.line
    members = {one.name: one for one in reversed(plan.members)}
    for change in plan.line.body:
        if isinstance(change, n.CellChange) and change.field.text == table.name:
            with context.apart():
                _change_cell(table, change, members.get(change.row.text), is_effect, scope)
    if len(context.problems) > known:
        raise Abandoned
    if is_effect:
        effects = [row.value for row in table.rows.values()]
        table.type = types.Thing(
            frozenset(x for x in effects if isinstance(x, int)), None in effects
        )
    kind.fields.append(table)
    kind.fields.sort(key=lambda one: [f.name.text for f in _fields(plan)].index(one.name))
    notes.attach(table, field, scope.with_variables(subject, *keys))
    return table


def _fields(plan: Plan) -> list[n.Field]:
    return [field for field in plan.line.body if isinstance(field, n.Field)] if plan.line else []


def _is_blank(member: Member, columns: list[str]) -> bool:
    row = member.row.cells if member.row else {}
    return not member.parts and not any(row[one].text for one in columns if one in row)


def _field_value(
    member: Member, index: int, columns: list[str], type_: types.Type | None, scope: Scope
) -> tuple[types.Value, Span]:
    """A member's value for the field at `index`. Without a type, the field holds an effect."""
    if member.parts:
        part = member.parts[index]
        return part.ids[0] if isinstance(part, Member) else part, member.span
    if member.row is None:
        message = f"`{member.name}` has no row in a spreadsheet, so its fields have no values."
        scope.context.fail("bad-cell", member.span, message, "Add it to a spreadsheet instead.")
    row = member.row.cells
    found = {column: row[column] for column in columns if column in row}
    anchor = next(iter((found or row).values()))
    value = cells.value(found, type_, anchor, scope) if type_ else cells.effect(found, scope)
    return value, anchor.span


def _across(
    key: e.Variable, columns: list[str], line: n.Line, scope: Scope
) -> list[tuple[tuple[int, ...], list[str]]]:
    """Pairs each value of a key with the column that holds it."""
    if not isinstance(key.type, types.Scalar) or types.size(key.type) != len(columns):
        message = f"`{key.name}` needs one column for each of its values, in order."
        fix = f"List them after `, from columns`, and give `{key.name}` a type with as many values."
        scope.context.fail("missing-column", line.span, message, fix)
    return [((v,), [column]) for v, column in zip(types.values_of(key.type), columns, strict=True)]


def _with_original(
    node: n.Expr, before: rules.Row | None, type_: types.Type | None, scope: Scope
) -> tuple[e.Expr, types.Value]:
    """Works out a value in which `original` is the row before."""
    original = e.Variable("original", type_, node.span) if before and type_ else None
    scope = scope.with_variables(original)
    checked = expressions.check(node, scope, type_)
    known = {original: before.value} if original and before else {}
    return checked, scope.context.constant(checked, dict(known.items()))


def _change_cell(
    table: rules.Table, change: n.CellChange, member: Member | None, is_effect: bool, scope: Scope
) -> None:
    context = scope.context
    context.rows_found[change.row.span] = bool(context.rows_found.get(change.row.span) or member)
    if member is None or not member.ids:
        return
    written = [change.key] if change.key else []
    if len(written) != len(table.parameters):
        fix = f"Write `{member.name}.{table.name}{'(...)' if table.parameters else ''}`."
        context.fail("wrong-arguments", change.span, "This does not name one cell.", fix)
    pairs = zip(written, table.parameters, strict=True)
    key = tuple(_key(node, parameter.type, scope) for node, parameter in pairs)
    before = table.rows.get((member.ids[0], *key))
    original = e.Variable("original", table.type, change.span)
    assert table.subject
    inner = scope.for_line(change).with_variables(table.subject, original)
    known: constants.Known = {table.subject: member.ids[0], original: before and before.value}
    guard = modifiers.value(change, "guard")
    if guard and not context.constant(expressions.condition(guard, inner), known):
        return
    value: types.Value
    if is_effect:
        value = cells.effect_of(change.value, scope)
    else:
        checked = to.shape(expressions.check(change.value, inner, table.type), table.type, scope)
        value = context.constant(checked, known)
        to.require_fit(value, checked, table.type, scope)
    for id_ in member.ids:
        _put(table, (id_, *key), value, change.span)


def report_missing_rows(plans: list[Plan], scope: Scope) -> None:
    known = [member.name for plan in plans for member in plan.members if member.row]
    for span, found in scope.context.rows_found.items():
        if not found:
            fix = suggest(span.text, known, "Use a name from the spreadsheet's `id` column.")
            message = f"No spreadsheet has a row called `{span.text}` that this could change."
            scope.context.report("unknown-name", span, message, fix)


def power_cells(plan: Plan) -> list[tuple[Member, tables.Cell]]:
    fields = [field for field in _fields(plan) if signatures.is_word(field.type, "power")]
    columns = [column for field in fields for column in sheets.columns(field, field.name.text)]
    return [
        (member, cell)
        for member, column in itertools.product(plan.members, columns)
        if member.row and member.ids and (cell := member.row.cells.get(column)) and cell.text
    ]


# ---- Tables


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


def _key(node: n.Expr, type_: types.Type, scope: Scope) -> Key:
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
    keys = tuple(_key(node, key.type, scope) for node, key in zip(row.keys, inputs, strict=True))
    if keys in made.rows and not row.overrides:
        context.twice(row.keys[0].span.text, row.span, made.rows[keys].span)
    before = made.find(tuple(key if isinstance(key, int) else key[0] for key in keys))
    hint = to.widened(found[0].type, scope.world) if found else _key_kind(inputs[0])
    checked, value = _with_original(row.value, before, hint, scope)
    _put(made, keys, value, row.span)
    if isinstance(checked.type, types.Number) and isinstance(value, int):
        checked = e.Constant(
            value, type=attrs.evolve(checked.type, low=value, high=value), span=row.span
        )
    return [checked]


def _key_kind(key: e.Variable) -> types.Type | None:
    return key.type if isinstance(key.type, types.Thing) else None


def _sheet_rows(made: rules.Table, line: n.Table, name: n.Text, scope: Scope) -> list[e.Expr]:
    context, inputs = scope.context, rules.inputs(made)
    columns = sheets.columns(line, made.name)
    keys = inputs[:-1] if len(columns) > 1 else inputs
    groups = _across(inputs[-1], columns, line, scope) if len(columns) > 1 else [((), columns)]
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
                _put(made, (*first, *last), context.constant(found[-1]), cell.span)
    return found


def _cell_key(cell: tables.Cell, type_: types.Type, scope: Scope) -> Key:
    if isinstance(type_, types.Number):
        if cell.text.endswith((" or more", "+")):
            low = cell.text.removesuffix("+").removesuffix(" or more")
            return tables.whole_number(sheets.part_of(cell, low)), None
        if " to " in cell.text:
            return _key(syntax.parse_expression(cell.text, cell.span), type_, scope)
    key = cells.value({"": cell}, types.optional(type_, False), cell, scope)
    assert isinstance(key, int)
    return key


def _cell_constant(cell: tables.Cell, scope: Scope) -> e.Expr:
    if any(character.isalpha() for character in cell.text):
        return expressions.check(syntax.parse_expression(cell.text, cell.span), scope)
    return expressions.literal(tables.whole_number(cell), n.Node(span=cell.span), scope)
