"""Checks the reading of a declared value, alone or after a dot: `target`, `lure.suit.pile`."""

from __future__ import annotations

from typing import NoReturn

from rulespec_compiler.diagnostics import Span, suggest
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import geometry, rules, types
from rulespec_compiler.model.world import Grid, Kind
from rulespec_compiler.semantics import calls, expressions, functions, names, powers
from rulespec_compiler.semantics import conversions as to
from rulespec_compiler.semantics.context import Entry, Scope
from rulespec_compiler.syntax import nodes as n

Arguments = tuple[n.Expr, ...]

_RELATIONS = ("holder", "owner", "next", "previous", "number", "itself")
_STEPS = ("ahead", "behind")
_GRID_PARTS = ("rows", "columns", "cells", "edges")


def read(
    entry: Entry, subject: e.Expr | None, arguments: Arguments, span: Span, scope: Scope
) -> e.Expr:
    what = scope.context.need(entry, span)
    if isinstance(what, rules.Ranking):
        return _best(what, arguments, span, scope)
    if isinstance(what, Grid):
        if arguments:
            return functions.combination(what.cells, arguments, span, scope)
        type_ = types.Many(what.cells.type, len(what.cells.ids), is_set=True)
        return e.Cells(what, type=type_, span=span)
    return _raised(_read(what, subject, arguments, span, scope), [entry], subject, scope)


def _read(
    what: rules.Readable, subject: e.Expr | None, arguments: Arguments, span: Span, scope: Scope
) -> e.Read:
    parameters = what.parameters if isinstance(what, rules.Table | rules.Define) else ()
    given = calls.arguments(what.name, parameters, arguments, span, scope)
    type_ = what.type
    if subject and not isinstance(what, rules.Setting) and what.subject:
        type_ = type_ if to.within(subject.type, what.subject.type) else types.optional(type_)
    return e.Read(what, subject, given, type=type_, span=span)


def _raised(base: e.Expr, entries: list[Entry], subject: e.Expr | None, scope: Scope) -> e.Expr:
    raises = tuple(
        (powers.in_force(card, subject, base.span, scope), make())
        for entry in entries
        for card, make in entry.raises
    )
    if not raises:
        return base
    type_ = base.type
    if isinstance(type_, types.Number):
        type_ = types.Number(kind=type_.kind)
    else:
        type_ = types.Amount(to.ids_of(type_).union(*(to.ids_of(r.amount.type) for _, r in raises)))
    return e.Raised(base, raises, type=type_, span=base.span)


def _best(ranking: rules.Ranking, arguments: Arguments, span: Span, scope: Scope) -> e.Expr:
    item = ranking.variable.type
    assert isinstance(item, types.Thing)
    type_ = types.Many(item, len(item.ids), is_set=True)
    if len(arguments) > 1:
        message = f"`{ranking.name}` ranks one collection."
        scope.context.fail("wrong-arguments", span, message, f"Write `{ranking.name}([a, b])`.")
    among = (
        to.shape(expressions.check(arguments[0], scope, item), type_, scope) if arguments else None
    )
    return e.Best(ranking, among, type=type_, span=span)


def check(node: n.Member, arguments: Arguments, scope: Scope) -> e.Expr:
    context, name = scope.context, node.name
    if isinstance(node.subject, n.Name) and not names.is_declared(node.subject.text, scope):
        kind = scope.world.kinds.get(node.subject.text)
        if kind:
            known = {scope.world.things[id_].name: id_ for id_ in reversed(kind.ids)}
            if name.text not in known:
                fix = suggest(name.text, known, f"For one {kind.variable}, write it in lower case.")
                context.unknown(name, f"{kind.name} has no member called `{name.text}`.", fix)
            return names.thing(known[name.text], node.span)
    owners = [entry.subject.ids for entry in context.members.get(name.text, ()) if entry.subject]
    doubtful = len(names.candidates(node.subject, scope)) > 1
    hint = types.Thing(frozenset().union(*owners)) if doubtful else None
    subject = expressions.check(node.subject, scope, hint)
    if not arguments and _counts_sort(subject, name.text, scope):
        which = n.Binding(name, node.subject, span=node.span)
        if names.is_a_sort(name.text, scope):
            piece = n.Name("piece" if name.text != "piece" else "one", span=name.span)
            is_alike = n.Binary("is", piece, name, span=node.span)
            which = n.Binding(piece, node.subject, where=is_alike, span=node.span)
        pieces = n.Each(which, span=node.span)
        how_many = types.number(0, types.LARGEST)
        return e.Total("count", expressions.check(pieces, scope), type=how_many, span=node.span)
    return of(subject, name, arguments, node.span, scope)


def _counts_sort(subject: e.Expr, name: str, scope: Scope) -> bool:
    """`your.supply.food` is how many pieces of that sort lie there. The sort may be a variable."""
    type_ = subject.type
    sorts = scope.world.sorts_in(type_.ids) if isinstance(type_, types.Place) else frozenset()
    sorts = type_.sorts if isinstance(type_, types.Amount) else sorts
    is_named = names.is_a_sort(name, scope) or not sorts.isdisjoint(names.movable(name, scope))
    if not sorts or not is_named:
        return False
    return all(entry.name != name for entry in declared_for(subject, scope))


def of(subject: e.Expr, name: n.Name, arguments: Arguments, span: Span, scope: Scope) -> e.Expr:
    """The member of a subject, of the card in a place or a cell, or of a card's cell."""
    readings = _readings(subject, scope)
    for reading in readings:
        found = _declared(reading, name, arguments, span, scope)
        found = found or _built_in(reading, name, arguments, span, scope)
        if found:
            return found
    _no_member(subject, name, scope)


def _readings(subject: e.Expr, scope: Scope) -> list[e.Expr]:
    world = scope.world
    place = to.try_place(subject, world)
    only = place and to.try_only(place, world)
    return [one for one in (subject, only, to.try_cell(subject, world)) if one]


def _owns(entry: Entry, subject: e.Expr) -> bool:
    assert entry.subject
    if entry.subject.range:
        return isinstance(subject.type, types.Number) and subject.type.kind == entry.subject.name
    return to.is_of(subject.type, frozenset(entry.subject.ids))


def _declared(
    subject: e.Expr, name: n.Name, arguments: Arguments, span: Span, scope: Scope
) -> e.Expr | None:
    entries = [entry for entry in scope.context.members.get(name.text, ()) if _owns(entry, subject)]
    if len(entries) < 2:
        return read(entries[0], subject, arguments, span, scope) if entries else None
    reads: list[e.Read] = []
    type_: types.Type | None = None
    for entry in entries:
        what = scope.context.need(entry, span)
        assert not isinstance(what, rules.Ranking | Grid)
        reads.append(_read(what, subject, arguments, span, scope))
        type_ = types.join(type_ or what.type, what.type)
        if type_ is None:
            kinds = to.kind_names(to.ids_of(subject.type), scope.world)
            message = f"`{name.text}` is a different sort of value for {kinds}."
            fix = "Declare them with the same type, or give one another name."
            scope.context.fail("wrong-type", span, message, fix)
    assert type_
    owners = frozenset(id_ for entry in entries if entry.subject for id_ in entry.subject.ids)
    type_ = type_ if to.within(subject.type, types.Thing(owners)) else types.optional(type_)
    return _raised(e.OneOf(subject, tuple(reads), type=type_, span=span), entries, subject, scope)


def _built_in(
    subject: e.Expr, name: n.Name, arguments: Arguments, span: Span, scope: Scope
) -> e.Expr | None:
    function = geometry.FUNCTIONS.get(name.text)
    if function and function.is_member:
        if not to.is_of(subject.type, functions.group(function.parameters[0], scope.world)):
            return None
        return functions.geometric(name.text, subject, arguments, span, scope)
    if isinstance(subject, e.Cells) and name.text in _GRID_PARTS:
        kind = getattr(subject.grid, name.text)
        return names.members(kind, span) if kind else None
    if name.text in _STEPS and (kind := row_of(subject, scope)):
        calls.count_arguments(name.text, ["steps"], arguments, span, scope)
        steps = expressions.fitted(arguments[0], types.Number(), scope)
        type_ = types.optional(kind.type, types.is_optional(subject.type))
        return e.Builtin(name.text, (subject, steps), type=type_, span=span)
    found = _relation(subject, name.text, scope)
    if found is None:
        return None
    if arguments and name.text in ("next", "previous") and row_of(subject, scope):
        word = "ahead" if name.text == "next" else "behind"
        fix = f"Write `{subject.span.text}.{word}({arguments[0].span.text})`."
        scope.context.fail("wrong-arguments", span, f"`{name.text}` is always one step.", fix)
    calls.arguments(name.text, (), arguments, span, scope)
    return e.Builtin(found[0], (subject,), type=found[1], span=span)


def _relation(subject: e.Expr, name: str, scope: Scope) -> tuple[str, types.Type] | None:
    """The built-in members that read the position: their name in the model, and their type."""
    world, type_ = scope.world, subject.type
    if name == "holder" and isinstance(type_, types.Place):
        return name, _owners(type_.ids, scope)
    if not isinstance(type_, types.Thing):
        return None
    if name == "itself" and type_.ids and type_.ids <= set(world.cards):
        return name, type_
    located = frozenset(id_ for id_ in type_.ids if id_ in world.cards or id_ in world.sorts)
    if name == "holder" and located:
        if any(world.things[id_].count != 1 for id_ in located):
            message = f"There are several pieces like `{subject.span.text}`, in different places."
            scope.context.fail(
                "wrong-type", subject.span, message, "Count them in a place instead."
            )
        return name, _owners(world.places_for(located), scope)
    if name == "owner" and type_.ids and type_.ids <= world.group("Cell"):
        sorts = [sort for grid in world.grids for sort in grid.family.sorts]
        owners = _owners(frozenset(sorts), scope)
        return ("occupant", owners) if owners.ids else None
    if name == "owner" and (owners := _owners(located, scope)).ids:
        return name, owners
    if name in ("next", "previous") and type_.ids:
        kinds = world.kinds_of(type_.ids)
        ids = frozenset(id_ for kind in kinds for id_ in kind.ids)
        return name, types.Thing(ids, type_.optional or not all(kind.in_a_loop for kind in kinds))
    if name == "number" and (kind := row_of(subject, scope)):
        if any(world.things[id_].name.isdigit() for id_ in kind.ids):
            message = f"This would be its place in {kind.name}, not the number in its name."
            fix = f"Give each its value in a `table worth({kind.variable}):`, or step with `.next`."
            scope.context.fail("wrong-type", subject.span, message, fix)
        return name, types.Number(1, len(kind.ids), type_.optional)
    return None


def row_of(subject: e.Expr, scope: Scope) -> Kind | None:
    """The kind along which the subject can be counted, if it has just one."""
    world = scope.world
    kinds = world.kinds_of(subject.type.ids) if isinstance(subject.type, types.Thing) else []
    if len(kinds) != 1 or kinds[0].family != "kind":
        return None
    others = (world.group(name) for name in ("Player", "Cell", "Edge", "Effect", "Ending"))
    return None if any(kinds[0].ids[0] in group for group in others) else kinds[0]


def _owners(ids: frozenset[int], scope: Scope) -> types.Thing:
    return types.Thing(frozenset(scope.world.things[id_].owner for id_ in ids) - {0}, True)


def declared_for(subject: e.Expr, scope: Scope) -> list[Entry]:
    """The declared names that can follow a dot after the subject."""
    readings = _readings(subject, scope)
    entries = (entry for alike in scope.context.members.values() for entry in alike)
    return [entry for entry in entries if any(_owns(entry, reading) for reading in readings)]


def built_in_for(subject: e.Expr, scope: Scope) -> list[str]:
    """The built-in names that can."""
    found = []
    for reading in _readings(subject, scope):
        for name, function in geometry.FUNCTIONS.items():
            if function.is_member:
                owners = functions.group(function.parameters[0], scope.world)
                found += [name] * to.is_of(reading.type, owners)
        found += _STEPS if row_of(reading, scope) else ()
        for name in (*_RELATIONS, *_GRID_PARTS):
            with scope.context.apart():
                if _built_in(reading, n.Name(name, span=subject.span), (), subject.span, scope):
                    found.append(name)
    return found


def _no_member(subject: e.Expr, name: n.Name, scope: Scope) -> NoReturn:
    context, text = scope.context, subject.span.text
    known = list(dict.fromkeys(entry.name for entry in declared_for(subject, scope)))
    fix = f"It has: {', '.join(sorted(known))}." if known else "Declare it, or check the spelling."
    if any(name.text in kind.texts for kind in scope.world.kinds.values()):
        message = f"`{name.text}` is text, which is only printed."
        context.fail("wrong-type", name.span, message, "For rules to read it, make it a kind.")
    is_a_place = isinstance(subject.type, types.Place)
    if isinstance(subject.type, types.Many | types.Place) and name.text in context.members:
        fix = f"Read it from one at a time, as in `sum(x.{name.text} for each x in {text})`"
        fix += f" or, with brackets, `(top of {text}).{name.text}`."
    elif name.text in context.variables and not is_a_place and to.try_place(subject, scope.world):
        fix = f"Write `{text} is a {name.text}`, or `count(each {name.text} in {text})`."
    elif isinstance(subject.type, types.Number) and name.text in ("next", "previous", *_STEPS):
        fix = "Add or subtract. Numbered spaces need one name: `kind Space: 1 to 29, finish`."
    elif name.text == "number" and to.within(subject.type, scope.world.player_type):
        fix = "For a value by seat, declare `table player.seat:` with rows such as `player_1: 1`."
    elif name.text in context.values:
        fix = f"`{name.text}` belongs to nobody. Write it without `{text}.` in front."
    else:
        built_in = [key for key, function in geometry.FUNCTIONS.items() if function.is_member]
        near = [*_RELATIONS, *_STEPS, *(built_in if scope.world.grids else ())]
        fix = suggest(name.text, known, suggest(name.text, near, fix))
    what = to.describe(subject.type, scope.world)
    text = "you" if text == "your" else text
    context.unknown(name, f"`{text}` is {what}, which has no `{name.text}`.", fix)
