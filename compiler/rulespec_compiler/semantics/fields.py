"""Checks the fields of kinds, and fills in their values."""

from __future__ import annotations

import functools
import itertools

from rulespec_compiler import tables
from rulespec_compiler.diagnostics import Span, suggest
from rulespec_compiler.model import constants, rules, types
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model.world import Kind
from rulespec_compiler.semantics import (
    cells,
    expressions,
    modifiers,
    notes,
    rows,
    sheets,
    signatures,
)
from rulespec_compiler.semantics import conversions as to
from rulespec_compiler.semantics.context import Abandoned, Entry, Scope
from rulespec_compiler.semantics.kinds import Member, Plan, valued_fields
from rulespec_compiler.syntax import nodes as n


def declare(plan: Plan, scope: Scope) -> list[Entry]:
    """Declares each field, and `player.house` for pieces of a colour."""
    context, kind, entries = scope.context, plan.kind, []
    assert plan.line
    if kind.per:
        make = functools.partial(_colours, kind, plan.line)
        with context.apart():
            context.declare(Entry(kind.variable, kind.span, make, kind.per))
    for index, field in enumerate(_fields(plan)):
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
            _note_row(change, change.row.text in known, scope)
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
        rows.put(table, (key,), sort, kind.span)
    return table


def _field(plan: Plan, field: n.Field, index: int, scope: Scope) -> rules.Table:
    context, kind = scope.context, plan.kind
    subject = signatures.variable_for(kind, field)
    is_effect = signatures.is_word(field.type, "rule")
    type_ = types.NONE if is_effect else signatures.check(field.type, scope)
    keys = signatures.parameters([field.key] if field.key else [], scope)
    table = rules.Table(field.name.text, subject, keys, type_, is_field=True, span=field.name.span)
    table.is_a_part = any(member.parts for member in plan.members)
    columns = sheets.columns(field, field.name.text)
    groups = rows.across(keys[0], columns, field, scope) if keys else [((), columns)]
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
                    rows.put(table, (id_, *key), value, span)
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
    return valued_fields(plan.line) if plan.line else []


def _is_blank(member: Member, columns: list[str]) -> bool:
    row = member.row.cells if member.row else {}
    return not member.parts and not any(row[one].text for one in columns if one in row)


def _field_value(
    member: Member, index: int, columns: list[str], type_: types.Type | None, scope: Scope
) -> tuple[types.Value, Span]:
    """A member's value for the field at `index`. Without a type, the field holds an effect."""
    if member.parts:
        part = member.parts[index]
        return part if isinstance(part, int) else part.id, member.span
    if member.row is None:
        message = f"`{member.name}` has no row in a spreadsheet, so its fields have no values."
        scope.context.fail("bad-cell", member.span, message, "Add it to a spreadsheet instead.")
    row = member.row.cells
    found = {column: row[column] for column in columns if column in row}
    anchor = next(iter((found or row).values()))
    value = cells.value(found, type_, anchor, scope) if type_ else cells.effect(found, scope)
    return value, anchor.span


def _change_cell(
    table: rules.Table, change: n.CellChange, member: Member | None, is_effect: bool, scope: Scope
) -> None:
    context = scope.context
    _note_row(change, member is not None, scope)
    if member is None or not member.ids:
        return
    written = [change.key] if change.key else []
    if len(written) != len(table.parameters):
        fix = f"Write `{member.name}.{table.name}{'(...)' if table.parameters else ''}`."
        context.fail("wrong-arguments", change.span, "This does not name one cell.", fix)
    pairs = zip(written, table.parameters, strict=True)
    key = tuple(rows.key_of(node, parameter.type, scope) for node, parameter in pairs)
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
        rows.put(table, (id_, *key), value, change.span)


def _note_row(change: n.CellChange, is_here: bool, scope: Scope) -> None:
    """A change is tried on each kind that has its field, and one of them must have its row."""
    found = scope.context.rows_found
    found[change.row.span] = found.get(change.row.span) or is_here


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
