"""What is in the box: changes to a kind's members, a sheet's rows and cells, a table's entries.

A change goes in, and the `Kind` or `Table` that it concerns is changed in place. Sheets are read
only for the names of their rows; a sheet that cannot be read is left for the checker to report.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from pathlib import Path

import attrs

from rulespec_compiler import disk
from rulespec_compiler.diagnostics import RulesError, Span, error, suggest
from rulespec_compiler.model.world import variable_name
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax.limits import LARGEST_NUMBER
from rulespec_compiler.tables import name_of, name_rows, naming_cells, read_named
from rulespec_compiler.variants.conflicts import admit
from rulespec_compiler.variants.growth import overgrown
from rulespec_compiler.variants.originals import fill, reads_original
from rulespec_compiler.variants.tree import Branch, Edit, Layer, grow


def kind_of(branch: Branch) -> n.Kind:
    assert isinstance(branch.line, n.Kind)
    return branch.line


def member_name(member: n.Expr) -> str | None:
    match member:
        case n.Name(text=text) | n.Amount(sort=n.Name(text=text)):
            return text
        case _:
            return None


def fields_of(branch: Branch) -> dict[str, n.Field]:
    return {one.line.name.text: one.line for one in branch.body() if isinstance(one.line, n.Field)}


def row_names(branch: Branch) -> dict[str, Span] | None:
    """The rows of a kind's sheets, or None if one cannot be read."""
    kind = kind_of(branch)
    variable = variable_name(kind.name.text)
    used = {column for field in fields_of(branch).values() for column in _columns(field)}
    named = ((sheet.value, sheet.span) for sheet in kind.sheets)
    try:
        sheets = read_named(named, ["id", "name", variable, *used])
    except RulesError:
        return None
    rows = [row for sheet in sheets for row in sheet.rows]
    names = {}
    for name, row in zip(name_rows(rows, variable, used), rows, strict=True):
        id_, title = naming_cells(row, variable, used)
        names[name] = (id_ or title or next(iter(row.values()))).span
    return names


def _columns(field: n.Field) -> list[str]:
    listed = field.modifier("columns")
    names = listed.value.items if listed and isinstance(listed.value, n.ListOf) else [field.name]
    return [name_of(item.span.text) for item in names]


class Contents:
    """Remembers who changed each member, cell and entry, which are not lines of their own."""

    def __init__(self, root: Branch) -> None:
        self.root = root
        self.parts: dict[tuple[Branch, Hashable], Branch] = {}

    def kinds(self) -> list[Branch]:
        return [one for one in self.root.body() if isinstance(one.line, n.Kind)]

    def names(self) -> list[str]:
        """Every member, row and cell, to offer in place of a misspelt one."""
        names = []
        for branch in self.kinds():
            kind, rows = kind_of(branch), row_names(branch) or {}
            for name in (*filter(None, map(member_name, kind.members)), *rows):
                names += [name, f"{kind.name.text}.{name}"]
            names += [f"{row}.{field}" for row in rows for field in fields_of(branch)]
        return names

    def owners(self, parts: tuple[str, ...], guess: bool = False) -> list[Branch]:
        """The kinds that have `green` or `Toy.green`; with `guess`, that may have such a row."""
        found = []
        for branch in self.kinds() if len(parts) in (1, 2) else ():
            kind = kind_of(branch)
            if len(parts) == 2 and parts[0] != kind.name.text:
                continue
            rows = row_names(branch)
            if (rows is None and guess) or (
                parts[-1] in map(member_name, kind.members)
                or parts[-1] in (rows or ())
                or (branch, parts[-1]) in self.parts
            ):
                found.append(branch)
        return found

    def _part(self, owner: Branch, key: Hashable, within: Branch | None = None) -> Branch:
        if (owner, key) not in self.parts:
            # A group with no lines adds nothing to the game, but has a history like any branch.
            part = Branch(
                n.RowRemoval(n.Name("", span=owner.line.span), span=owner.line.span),
                owner.layer,
                group=True,
            )
            (within or owner).append([part])
            self.parts[owner, key] = part
        return self.parts[owner, key]

    def is_removed(self, owner: Branch, row: str) -> bool:
        return self._part(owner, row).removed_by is not None

    def remove(self, owner: Branch, name: n.Name, edit: Edit) -> bool:
        part = self._part(owner, name.text)
        if not admit(part, edit, name.text):
            return False
        part.removed_by = edit
        kind = kind_of(owner)
        members = tuple(one for one in kind.members if member_name(one) != name.text)
        if len(members) < len(kind.members):
            owner.line = attrs.evolve(kind, members=members)
        else:
            owner.append(grow([n.RowRemoval(name, span=edit.line.span)], edit.layer))
        return True

    def set_count(self, owner: Branch, name: n.Name, change: n.Set, layer: Layer) -> bool:
        """`set Cube.pink to 14`"""
        kind = kind_of(owner)
        part = self._part(owner, name.text)
        if not admit(part, _edit(change, layer), name.text):
            return False
        old = next((one for one in kind.members if member_name(one) == name.text), None)
        counted = old and _counted(old, kind)
        if not isinstance(counted, n.Amount):
            message = f"`{name.text}` is a {kind.name.text}, which has no single value to set."
            fix = f"Set one of its fields, as in `set {name.text}.FIELD to ...`, or remove it."
            raise error("misplaced-change", change.target.span, message, fix)
        count = _constant(fill(change.value, n.Number(counted.count, span=counted.span), kind))
        new = attrs.evolve(counted, count=count, span=change.value.span)
        members = tuple(new if one is old else one for one in kind.members)
        owner.line = attrs.evolve(kind, members=members)
        return True

    def set_cell(
        self, owner: Branch, cell: tuple[n.Name, n.Name, n.Expr | None], change: n.Set, layer: Layer
    ) -> bool:
        row, field, key = cell
        whole_row = self._part(owner, row.text)
        part = self._part(owner, (row.text, field.text, key), whole_row)
        if not admit(part, _edit(change, layer), f"{row.text}.{field.text}"):
            return False
        line = n.CellChange(
            row, field, key, change.value, modifiers=change.modifiers, span=change.span
        )
        # In the row's part, so that it goes if the row does.
        whole_row.append(grow([line], layer))
        owner.append(grow(change.body, layer))
        return True

    def set_entry(
        self, table: Branch, keys: tuple[n.Expr, ...], change: n.Set, layer: Layer
    ) -> bool:
        if not admit(self._part(table, keys), _edit(change, layer), change.target.span.text):
            return False
        row = n.Row(keys, change.value, True, modifiers=change.modifiers, span=change.span)
        table.append(grow([row, *change.body], layer))
        return True

    def claim_entry(self, branch: Branch, row: n.Row, layer: Layer, target: str) -> None:
        """An entry under `add to` conflicts with another variant's as a `set` of it would."""
        table = branch.holder() if isinstance(branch.line, n.Row) else branch
        if isinstance(table.line, n.Table):
            change = n.Set(row.keys[0], row.value, modifiers=row.modifiers, span=row.span)
            admit(self._part(table, row.keys), _edit(change, layer), target)

    def set_all(self, branch: Branch, change: n.Set, layer: Layer, target: str) -> bool:
        """`set Die to (1 to 8)`, `set House to 32` and `set Lure to "other.csv"`"""
        old = branch.principal()
        line = old.line
        if not admit(branch, _edit(change, layer), target):
            return False
        values = items(change.value)
        sheets = tuple(one for one in values if isinstance(one, n.Text))
        if isinstance(line, n.Table) and line.sheet and len(values) == len(sheets) == 1:
            old.line = attrs.evolve(line, sheet=sheets[0])
        elif isinstance(line, n.Kind) and line.sheets and len(values) == len(sheets) > 0:
            old.line = attrs.evolve(line, sheets=sheets)
        elif isinstance(line, n.Kind) and line.members and values and not sheets:
            if reads_original(change.value):
                only = line.members[0] if len(line.members) == 1 else None
                values = (_folded(fill(change.value, only, line)),)
            old.line = attrs.evolve(line, members=values)
        else:
            one = f"{target}(KEY)" if isinstance(line, n.Table) else "ROW.FIELD"
            fix = f"Set one entry with `set {one} to ...`, or write `replace {target}:`."
            message = f"`{target}` as a whole cannot be set to this."
            raise error("misplaced-change", change.value.span, message, fix)
        old.append(grow(change.body, layer))
        return True

    def add(self, branch: Branch, change: n.Add, layer: Layer, target: str) -> bool:
        """`add shy to Trait`, `add 4 pink to Cube` and `add "more.csv" to Event`"""
        if not admit(branch, Edit(layer, change), target):
            return False
        old = branch.principal()
        kind = kind_of(old)
        for value in items(change.value):
            if isinstance(value, n.Text) != bool(kind.sheets) or not (kind.sheets or kind.members):
                raise _wrong_addition(kind, value)
            if isinstance(value, n.Text):
                if _file(value) not in map(_file, kind.sheets):
                    kind = attrs.evolve(kind, sheets=(*kind.sheets, value))
            else:
                kind = attrs.evolve(kind, members=_joined(kind, value, layer))
        old.line = kind
        old.append(grow(change.body, layer))
        return True


def unknown_field(owners: Sequence[Branch], row: n.Name, field: n.Name) -> RulesError:
    """Several kinds may have a row of the name, and the name may be that of a field's column."""
    fields = {name: line for owner in owners for name, line in fields_of(owner).items()}
    fix = suggest(field.text, fields, f"Its fields are: {', '.join(fields) or 'none'}.")
    for name, line in fields.items():
        if name_of(field.text) in _columns(line):
            key = f"({line.key.name.text.upper()})" if line.key else ""
            fix = f"That column is read into `{name}`. Write `set {row.text}.{name}{key} to ...`."
    message = f"`{row.text}` has no field called `{field.text}`."
    return error("unknown-target", field.span, message, fix)


def _edit(change: n.Set, layer: Layer) -> Edit:
    return Edit(layer, change, "keeps" if reads_original(change.value) else "whole")


def items(value: n.Expr) -> tuple[n.Expr, ...]:
    return value.items if isinstance(value, n.ListOf) else (value,)


def _file(sheet: n.Text) -> Path | None:
    path = disk.beside(Path(sheet.span.source.path), sheet.value)
    return path and disk.real(path)


def _counted(member: n.Expr, kind: n.Kind) -> n.Expr:
    """A card that is listed by its name alone has one copy. A capital marks a kind."""
    is_card = kind.family == "card" and isinstance(member, n.Name) and not member.text[0].isupper()
    return (
        n.Amount(1, member, span=member.span) if is_card and isinstance(member, n.Name) else member
    )


def _joined(kind: n.Kind, new: n.Expr, layer: Layer) -> tuple[n.Expr, ...]:
    """More of a piece that is already in the box raises its count."""
    members = list(kind.members)
    for index, old in enumerate(members):
        match _counted(old, kind), new:
            case n.Amount(count=count, sort=sort), n.Amount() if sort == new.sort:
                members[index] = attrs.evolve(new, count=count + new.count)
            case n.Amount(sort=sort), n.Name() if sort == new and layer.knows_file(sort.span):
                message = f"`{kind.name.text}` already has `{new.text}`."
                fix = f"For one more, write `add 1 {new.text} to {kind.name.text}`."
                raise error("misplaced-change", new.span, message, fix)
            case n.Number(value=count), n.Number() if kind.family == "piece":
                members[index] = attrs.evolve(new, value=count + new.value)
            case _ if old != new:
                continue
        return tuple(members)
    return *members, new


def _wrong_addition(kind: n.Kind, value: n.Expr) -> RulesError:
    name = kind.name.text
    if kind.sheets:
        message = f"`{name}` comes from a spreadsheet, so new ones need a spreadsheet too."
        fix = f'Put them in a file with the same columns, and write `add "more.csv" to {name}`.'
    elif kind.members:
        message = f"`{name}` is a list of names, with no spreadsheet."
        fix = f"Name the new one, as in `add NAME to {name}`."
    else:
        message = f"`{name}` has one of each combination of its fields."
        fix = "Add to the kind of one of its fields instead."
    return error("misplaced-change", value.span, message, fix)


def _folded(value: n.Expr) -> n.Expr:
    number = _number(value)
    return value if number is None else n.Number(number, span=value.span)


def _number(value: n.Expr) -> int | None:
    match value:
        case n.Number(value=number):
            return number
        case n.Binary(operator="+" | "-" | "*" as operator, left=left, right=right):
            one, other = _number(left), _number(right)
            if one is not None and other is not None:
                number = {"+": one + other, "-": one - other, "*": one * other}[operator]
                if abs(number) > LARGEST_NUMBER:
                    raise overgrown(value.span)
                return number
    return None


def _constant(value: n.Expr) -> int:
    number = _number(value)
    if number is None or number < 0:
        fix = "Write a number, or a sum such as `original + 2`."
        raise error("misplaced-change", value.span, "This is not a count of pieces.", fix)
    return number
