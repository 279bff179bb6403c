"""Lookups and spreadsheets as tables. Every row and every cell is printed."""

from __future__ import annotations

from collections.abc import Mapping

from rulespec.english import drafts, flow, grammar, groups, marks, nouns, powers
from rulespec.english.drafts import cell, heading
from rulespec.english.names import fixed_words, written
from rulespec.english.parts import short
from rulespec.english.text import Block, Sentence, Table
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import types
from rulespec_compiler.model.world import Kind

_Key = int | tuple[int, int | None]
_BLANK = "\N{EN DASH}"


def _order(key: _Key) -> tuple[int, bool]:
    return (key, False) if isinstance(key, int) else (key[0], True)


def _key(v: Voice, key: _Key, variable: ex.Variable) -> str:
    if isinstance(key, int):
        return marks.clean(v.names.value(key, variable.type))
    low, high = (v.names.value(end, variable.type) for end in key)
    return v.say("table.open_range" if key[1] is None else "table.range", low=low, high=high)


def _value(v: Voice, row: ru.Row | None, table: ru.Table) -> Sentence:
    if row is None or row.value is None or row.value in ((), {}):
        return cell(_BLANK)
    value, ids = row.value, groups.ids(table.type)
    if isinstance(value, int) and ids and value in v.rules.effects:
        return cell(" ".join(map(str, powers.effect_text(v, value))), row.span)
    if not ids or not all(id_ in v.world.sorts for id_ in ids):
        return cell(marks.clean(v.names.value(value, table.type)), row.span)
    # A column of prices need not say "cubes" in every cell.
    if isinstance(value, Mapping):
        said = [
            v.names.amount({sort: count})
            if v.names.colour(sort) == v.names.sort(sort)
            else f"{grammar.digits(count)} {v.names.colour(sort)}"
            for sort, count in value.items()
        ]
    else:
        said = [v.names.colour(sort) for sort in (value if isinstance(value, tuple) else [value])]
    return cell(marks.clean(", ".join(said)), row.span)


def _name(v: Voice, variable: ex.Variable) -> str:
    return v.label(variable.kind) if variable.kind else grammar.words(variable.name)


def lookup(v: Voice, first: ru.Table) -> tuple[Block, ...]:
    """The table, with those that share its key as further columns."""
    columns = [table for table, lead in v.survey.tables.items() if lead is first] or [first]
    keys = ru.inputs(first)
    names = grammar.listed(v.term(table, v.label(table)) for table in columns)
    by = grammar.listed(
        v.say("number.of", things=name) if grammar.is_plural(name) else name
        for name in (_name(v, key) for key in keys)
    )
    caption = drafts.sentence(
        v.say(
            "table.of_each" if keys == (first.subject,) else "table.caption", names=names, keys=by
        ),
        first.span,
        stop="",
    )
    own = written(first) if len(columns) == len(keys) == 1 else None
    if own and not fixed_words(own):
        each = short(v.say("quantifier.each", noun=_name(v, keys[0])))
        said = v.term(first, marks.plain(nouns.filled(v, own, {keys[0]: each})))
        caption = drafts.sentence(said, first.span, stop="")
    if len(keys) == 2:
        head, rows = _matrix(v, first)
    else:
        head = [*(_name(v, key) for key in keys), *(_column(v, table) for table in columns)]
        rows = _side_by_side(v, columns)
    table = Table(
        tuple(map(heading, head)), tuple(rows), caption, len(keys) - (len(keys) == 2), first.span
    )
    notes = [note for column in columns for note in column.notes]
    return (table, *drafts.aside_blocks(flow.asides(v, notes)))


def _column(v: Voice, table: ru.Table) -> str:
    """ "beats", for "the sign that {sign} beats"."""
    own = written(table)
    match own.parts if own else ():
        case (str(start), ex.Node(), str(verb)) if start.endswith(" that "):
            return marks.clean(verb.strip())
    return v.label(table)


def _side_by_side(v: Voice, columns: list[ru.Table]) -> list[tuple[Sentence, ...]]:
    variables = ru.inputs(columns[0])
    keys = {key for table in columns for key in table.rows}
    if any(set(table.rows) != keys for table in columns):
        # Ranges that differ from column to column are spelled out, so that each row has one key.
        ends = [end for (key,) in keys for end in ((key,) if isinstance(key, int) else key)]
        last = max(end for end in ends if end is not None)
        covered = [
            (key,)
            for key in range(min(_order(key)[0] for (key,) in keys), last + 1)
            if any(table.find((key,)) for table in columns)
        ]
        keys = {*covered, *([((last + 1, None),)] if None in ends else [])}
    rows = []
    for key in sorted(keys, key=lambda key: [*map(_order, key)]):
        start = tuple(_order(part)[0] for part in key)
        found = [(table.rows.get(key) or table.find(start), table) for table in columns]
        labels = (cell(_key(v, *pair)) for pair in zip(key, variables, strict=True))
        rows.append((*labels, *(_value(v, row, table) for row, table in found)))
    return rows


def _across(v: Voice, key: _Key, variable: ex.Variable) -> str:
    words, name = _key(v, key, variable), _name(v, variable)
    if not isinstance(variable.type, types.Number):
        return words
    if grammar.is_plural(name):
        return f"{words} {grammar.singular(name) if key == 1 else name}"
    return f"{name} {words}"


def _matrix(v: Voice, table: ru.Table) -> tuple[list[str], list[tuple[Sentence, ...]]]:
    down, across = ru.inputs(table)
    lefts, tops = (sorted({key[at] for key in table.rows}, key=_order) for at in (0, 1))
    rows = [
        (
            cell(_key(v, left, down)),
            *(_value(v, table.rows.get((left, top)), table) for top in tops),
        )
        for left in lefts
    ]
    return [_name(v, down), *(_across(v, top, across) for top in tops)], rows


def catalogue(v: Voice, kind: Kind) -> Table | None:
    """Every member of a kind that has a spreadsheet or powers, with all that is printed on it."""
    faces = [id_ for id_ in kind.ids if v.world.things[id_].face == id_]
    named_by = len(v.world.things[kind.ids[0]].parts) if kind.ids else 0
    fields = [field for field in kind.fields[named_by:] if field.name != "copies"]
    columns: list[tuple[str, list[Sentence]]] = []
    if len(faces) < len(kind.ids):
        copies = [sum(v.world.things[id_].face == face for id_ in kind.ids) for face in faces]
        columns.append((v.say("table.copies"), [cell(count) for count in copies]))
    for field in fields:
        for rest in sorted({key[1:] for key in field.rows}, key=lambda key: [*map(_order, key)]):
            keys = [_across(v, *pair) for pair in zip(rest, field.parameters, strict=True)]
            is_only = (
                keys
                and sum(bool(other.parameters) for other in fields) == 1
                and not isinstance(field.type, types.Number)
            )
            name = ", ".join(keys if is_only else [v.label(field), *keys])
            columns.append(
                (name, [_value(v, field.rows.get((id_, *rest)), field) for id_ in faces])
            )
    texts = [" ".join(map(str, powers.power_text(v, id_))) for id_ in faces]
    if any(texts):
        columns.append((v.say("table.power"), [cell(text or _BLANK) for text in texts]))
    if not columns:
        return None
    rows = tuple(
        (cell(marks.clean(v.names.thing(id_))), *(cells[at] for _, cells in columns))
        for at, id_ in enumerate(faces)
    )
    head = tuple(map(heading, [v.label(kind), *(name for name, _ in columns)]))
    return Table(head, rows, heading(v.names.kinds(kind)), span=kind.span)
