"""Turns spreadsheet cells into values of a field's type. A value may come from several columns."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from typing import NoReturn

import attrs

from rulespec_compiler import syntax, tables
from rulespec_compiler.diagnostics import Diagnostic, suggest
from rulespec_compiler.model import constants, types
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import statements as s
from rulespec_compiler.semantics import calls, kinds, sheets
from rulespec_compiler.semantics import conversions as to
from rulespec_compiler.semantics.context import Scope
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.tables import Cell

_COUNTED = re.compile(r"(\d{1,15})\s*[x×]?\s+(.+)")
_AND_A_COUNT = re.compile(r"(?: and | ?[&+] ?)(?=\d)", re.IGNORECASE)
_EXPONENT = re.compile(r"(?<=\d)[eE][-+]?\d+$")
_ONE_OF = "Write one of:"
_FILL_IN = (
    "Fill it in, or say after the field's type what an empty cell means: `or none`, or a "
    "default such as `= 0`."
)


def gathered(problems: list[Diagnostic]) -> list[Diagnostic]:
    """The problems of one column. Cells that are wrong in the same way are told of once."""
    alike: dict[object, list[Diagnostic]] = {}
    for one in problems:
        is_common = one.fix == _FILL_IN or one.fix.startswith(_ONE_OF)
        alike.setdefault(one.fix if is_common else id(one), []).append(one)
    also = " The same goes for {} more in this column."
    return [
        attrs.evolve(first, message=first.message + also.format(len(rest))) if rest else first
        for first, *rest in alike.values()
    ]


def _bad(cell: Cell, trouble: str, fix: str, scope: Scope) -> NoReturn:
    scope.context.fail("bad-cell", cell.span, f"In {cell.where}, {trouble}.", fix)


def value(cells: Mapping[str, Cell], type_: types.Type, row: Cell, scope: Scope) -> types.Value:
    """`cells` are the row's cells in the field's columns, and `row` is any cell of that row."""
    filled = {column: cell for column, cell in cells.items() if cell.text}
    if isinstance(type_, types.Amount):
        total = sum((_amount(*pair, type_, scope) for pair in filled.items()), Counter[int]())
        return dict(total)
    cell = next(iter((filled or cells).values()), row)
    if isinstance(type_, types.Many):
        parts = [(one, text) for one in filled.values() for text in tables.split_items(one)]
        items = tuple(_single(text, one, type_.item, scope) for one, text in parts)
        if not type_.least <= len(items) <= type_.most:
            wanted = type_.least or f"at most {type_.most}"
            _bad(cell, f"there are {len(items)} values", f"Give {wanted}.", scope)
        return tuple(item for item in items if item is not None)
    if len(filled) > 1:
        trouble = f"only one of the columns {', '.join(filled)} may be filled"
        _bad(cell, trouble, "Clear the others.", scope)
    if filled:
        return _single(cell.text, cell, type_, scope)
    if not types.is_optional(type_) and not isinstance(type_, types.Truth):
        trouble = "the cell is empty" if cells else "this sheet lacks a column that is needed"
        _bad(cell, trouble, _FILL_IN, scope)
    return constants.nothing(type_)


def _single(text: str, cell: Cell, type_: types.Type, scope: Scope) -> int | None:
    if isinstance(type_, types.Thing):
        return _thing(text, cell, type_, scope)
    if types.is_optional(type_) and text.casefold() in ("none", "-"):
        return None
    part = cell if text == cell.text else sheets.part_of(cell, text)
    if isinstance(type_, types.Truth):
        return tables.yes_or_no(part)
    if not isinstance(type_, types.Number):
        _bad(cell, "a cell cannot hold a place", "Use a `define` with cases.", scope)
    found = tables.whole_number(part)
    if not constants.fits(found, type_):
        fix = "Change the cell, or widen the range in the rules."
        _bad(cell, f"{found} is outside the range {type_.low} to {type_.high}", fix, scope)
    return found


def _thing(text: str, cell: Cell, type_: types.Thing, scope: Scope) -> int | None:
    world = scope.world
    named = [i for i in scope.context.spellings.get(sheets.spelling(text), ()) if i in type_.ids]
    exact = [id_ for id_ in named if world.things[id_].name == text]
    if len(exact or named) == 1:
        return (exact or named)[0]
    if type_.optional and text.casefold() in ("none", "-"):
        return None
    names = [world.things[id_].name for id_ in sorted(named or type_.ids)]
    fix = f"{_ONE_OF} {', '.join(names[:12])}{', ...' if len(names) > 12 else '.'}"
    if named:
        _bad(cell, f"`{text}` can mean several things", fix, scope)
    wanted = to.describe(type_, world)
    _bad(cell, f"`{text}` is not {wanted}", suggest(text, names, fix), scope)


def _amount(column: str, cell: Cell, type_: types.Amount, scope: Scope) -> Counter[int]:
    """A count under a column that is named for its sort, or words such as `2 pink, blue`."""
    things = scope.world.things
    if any(character.isalpha() for character in _EXPONENT.sub("", cell.text)):
        total = Counter[int]()
        listed = sheets.part_of(cell, _AND_A_COUNT.sub(",", cell.text))
        for item in tables.split_items(listed) if cell.text.casefold() != "none" else ():
            counted = _COUNTED.fullmatch(item)
            sort = _thing(counted[2] if counted else item, cell, types.Thing(type_.sorts), scope)
            total[sort or 0] += int(counted[1]) if counted else 1
        return total
    count = _single(cell.text, cell, types.Number(0, 2**48, optional=True), scope)
    sorts = [i for i in type_.sorts if f"_{tables.name_of(things[i].name)}_" in f"_{column}_"]
    sorts = sorted(sorts or type_.sorts, key=lambda sort: -len(things[sort].name))
    if count and len(sorts) > 1 and things[sorts[1]].name not in things[sorts[0]].name:
        example = things[sorts[0]].name
        fix = f"Write `{cell.text} {example}`, or give each sort a column with its name."
        _bad(cell, f"`{cell.text}` does not say of what", fix, scope)
    return Counter({sorts[0]: count or 0})


def effect(cells: Mapping[str, Cell], scope: Scope) -> int | None:
    """The thing for a call such as `advance(scat)`, or for a name and cells of arguments."""
    if not cells or not (first := next(iter(cells.values()))).text:
        return None
    word = sheets.spelling(first.text)
    if word in ("", "none", "nothing", "do_nothing") and word not in scope.context.rules.routines:
        return None
    if "(" in first.text:
        return effect_of(syntax.parse_expression(first.text, first.span), scope)
    name = n.Name(word, span=first.span)
    routine = calls.find(name, scope, "rule")
    rest = list(cells.values())[1:]
    if len(rest) < len(routine.parameters):
        calls.count_arguments(
            name.text, [p.name for p in routine.parameters], (), first.span, scope
        )
    for spare in rest[len(routine.parameters) :]:
        if spare.text and sheets.spelling(spare.text) != "0":
            _bad(spare, f"`{name.text}` has no use for `{spare.text}`", "Clear the cell.", scope)
    given = tuple(
        e.Constant(
            value({"": cell}, parameter.type, cell, scope), type=parameter.type, span=cell.span
        )
        for parameter, cell in zip(routine.parameters, rest, strict=False)
    )
    return _effect(s.Call(routine, given, (), first.span), scope)


def effect_of(written: n.Expr, scope: Scope) -> int | None:
    name, _ = calls.parts(written, scope)
    if name.text == "none":
        return None
    return _effect(calls.call(calls.find(name, scope, "rule"), written, scope), scope)


def _effect(call: s.Call, scope: Scope) -> int:
    context, world, routine = scope.context, scope.world, call.routine
    if routine.role != "rule" or routine.event:
        message = f"`{routine.name}` cannot be a card's effect, since it is not a plain rule."
        context.fail("bad-cell", call.span, message, f"Write a `rule` that does `{routine.name}`.")
    words = []
    for argument in call.arguments:
        given = context.constant(argument)
        is_thing = isinstance(argument.type, types.Thing | types.Place) and given
        words.append(world.things[given].name if is_thing else repr(given))
    name = f"{routine.name}({', '.join(words)})" if words else routine.name
    kind = world.built_in["Effect"]
    id_ = next((id_ for id_ in context.things.get(name, ()) if id_ in kind.ids), None)
    id_ = id_ or kinds.add_thing(context, name, kind, call.span).id
    context.rules.effects.setdefault(id_, call)
    return id_
