"""Finds a kind's or a table's spreadsheet, its columns, and the name of each row."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from pathlib import Path

import attrs

from rulespec_compiler import tables
from rulespec_compiler.diagnostics import Related, Span, suggest
from rulespec_compiler.model.world import variable_name
from rulespec_compiler.semantics import copy_counts, modifiers
from rulespec_compiler.semantics.context import Abandoned, Scope
from rulespec_compiler.syntax import nodes as n


@attrs.frozen
class Row:
    """`aliases` are the other ways in which a cell of any sheet may name it."""

    name: str
    span: Span
    title: str | None
    aliases: tuple[str, ...]
    copies: int
    cells: dict[str, tables.Cell]


def read(names: Iterable[n.Text], wanted: Collection[str], scope: Scope) -> list[tables.Sheet]:
    sheets = tables.read_named(((name.value, name.span) for name in names), wanted)
    known = scope.context.rules.sheets
    known += dict.fromkeys(sheet.source for sheet in sheets if sheet.source not in known)
    return sheets


def columns(line: n.Line, name: str) -> list[str]:
    """The columns that a field or a table reads."""
    listed = modifiers.value(line, "columns")
    if not isinstance(listed, n.ListOf):
        return [tables.name_of(name)]
    return [
        tables.name_of(item.value if isinstance(item, n.Text) else item.text)
        for item in listed.items
        if isinstance(item, n.Text | n.Name)
    ]


def require_column(column: str, sheets: list[tables.Sheet], line: n.Node, scope: Scope) -> None:
    if any(column in sheet.columns for sheet in sheets):
        return
    have = [name for sheet in sheets for name in sheet.columns]
    fix = "Add the column, or say which one is meant with `, from column NAME`."
    scope.context.fail(
        "missing-column",
        line.span,
        f"`{Path(sheets[0].source.path).name}` has no column called `{column}`.",
        suggest(column, have, fix),
        Related(sheets[0].header, "these are its columns"),
    )


def rows_of_kind(line: n.Kind, scope: Scope) -> list[Row]:
    context, own = scope.context, variable_name(line.name.text)
    fields = [field for field in line.body if isinstance(field, n.Field)]
    wanted = {column: field for field in fields for column in columns(field, field.name.text)}
    used = [*wanted, "id", "name", own, copy_counts.COPIES]
    sheets = read(line.sheets, used, scope)
    for field in fields:
        with context.apart(field.name.text):
            for column in columns(field, field.name.text):
                require_column(column, sheets, field, scope)
            context.declared.add(id(field))
    known = len(context.problems)
    counted = next((field for field in fields if field.name.text == "copies"), None)
    copies = columns(counted, "copies")[0] if counted else "copies"
    for sheet in sheets:
        if line.family == "card" and copies not in sheet.columns:
            others = [column for column in used if column != "copies"]
            copy_counts.refuse_lookalikes(sheet, others, line, own, scope)
    every = [cells for sheet in sheets for cells in sheet.rows]
    rows: list[Row] = []
    for cells, name in zip(every, tables.name_rows(every, own, wanted), strict=True):
        with context.apart():
            naming = tables.naming_cells(cells, own, wanted)
            rows.append(_row(cells, name, naming, copies, line, scope))
    _refuse_headings(rows, [column for column in wanted if column != copies], copies, scope)
    if len(context.problems) > known:
        raise Abandoned
    removals = [removal for removal in line.body if isinstance(removal, n.RowRemoval)]
    for removal in removals:
        context.rows_found[removal.row.span] = context.rows_found.get(removal.row.span) or any(
            row.name == removal.row.text for row in rows
        )
    removed = {removal.row.text for removal in removals}
    return [row for row in rows if row.name not in removed]


def _refuse_headings(rows: list[Row], fields: list[str], copies: str, scope: Scope) -> None:
    """A row with nothing in its fields may be a heading such as `FRUIT`, or a total gone stale."""

    def has(row: Row, columns: list[str]) -> bool:
        return any(row.cells[column].text for column in columns if column in row.cells)

    columns = [*fields, copies]
    full = [row for row in rows if has(row, columns)]
    is_shouting = any((row.title or "").isupper() for row in full)
    for row in rows if full else ():
        is_bare = not has(row, fields) if fields else row is rows[-1]
        if is_bare and tables.is_called_a_total(row.title or ""):
            message = f"`{row.title}` looks like a total, but does not add up the rows above it."
        elif (row.title or "").isupper() and not (is_shouting or has(row, columns)):
            message = f"`{row.title}` looks like a heading, as nothing else in its row is filled."
        else:
            continue
        fix = "Delete the row. If it belongs in the game, fill in one of its other cells."
        scope.context.report("bad-cell", row.span, message, fix)


def _row(
    cells: dict[str, tables.Cell],
    name: str,
    naming: tuple[tables.Cell | None, tables.Cell | None],
    copies: str,
    line: n.Kind,
    scope: Scope,
) -> Row:
    filled = {column: cell for column, cell in cells.items() if cell.text}
    id_, title = naming
    words = [cell.text for cell in naming if cell]
    number = (
        copy_counts.of_row(name, cells.get(copies), line, scope) if line.family == "card" else 1
    )
    span = (id_ or title or next(iter(filled.values()))).span
    aliases = tuple(spelling(word) for word in words)
    return Row(name, span, title.text if title else None, aliases, number, cells)


def spelling(text: str) -> str:
    """The key under which a cell's words name a thing. A spreadsheet may have saved 7 as 7.0."""
    whole, _, fraction = text.replace(",", ".").partition(".")
    return tables.name_of(whole if whole.isdigit() and set(fraction) == {"0"} else text)


def part_of(cell: tables.Cell, text: str) -> tables.Cell:
    """A cell in the same place that holds only some of the words."""
    return attrs.evolve(cell, text=text)
