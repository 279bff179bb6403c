"""Checks the lines that handle cards and pieces: move, pay, deal, swap, remove, shuffle, reveal."""

from __future__ import annotations

import attrs

from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import statements as s
from rulespec_compiler.model import types, walk
from rulespec_compiler.semantics import (
    comparisons,
    expressions,
    modifiers,
    names,
    operators,
    origins,
    signatures,
    statements,
)
from rulespec_compiler.semantics import conversions as to
from rulespec_compiler.semantics.context import Scope
from rulespec_compiler.syntax import nodes as n

Handling = n.Transfer | n.Fill | n.Swap | n.Remove | n.Shuffle | n.Reveal


def check(line: Handling, scope: Scope) -> s.Statement:
    match line:
        case n.Transfer(verb="move" | "pay"):
            return _move(line, scope)
        case n.Transfer():
            return _deal(line, scope)
        case n.Fill():
            return _fill(line, scope)
        case n.Remove():
            everything = frozenset((*scope.world.cards, *scope.world.sorts))
            what = _things(line.what, None, everything, scope)
            shared = statements.effect(line, scope, "as_far_as_possible")
            partly = line.modifier("as_far_as_possible") is not None
            if not (source := _origin(what, scope)):
                _refuse_tally(what, "Write `move ... from` its place `to box`.", scope)
            return s.Move(what, source, None, as_far_as_possible=partly, **shared)
        case n.Swap():
            return _swap(line, scope)
        case n.Shuffle():
            return _shuffle(line, scope)
    what = expressions.check(line.what, scope)
    if isinstance(what.type, types.Place | types.Amount) and not _cards(what, scope):
        to.mismatch(what, "cards or a fact", scope, "Pieces are in plain view already.")
    audience = expressions.players(line.audience, scope) if line.audience else None
    return s.Reveal(what, audience, **statements.effect(line, scope))


def held(place: e.Expr, scope: Scope) -> frozenset[int]:
    assert isinstance(place.type, types.Place)
    return to.held(place.type, scope.world)


def _cards(node: e.Expr, scope: Scope) -> frozenset[int]:
    ids = held(node, scope) if isinstance(node.type, types.Place) else to.ids_of(node.type)
    return ids.intersection(scope.world.cards)


def _destination(node: n.Expr, scope: Scope) -> tuple[e.Expr, bool]:
    """The place, and whether things go underneath."""
    ends = [n.Name(end, span=node.span) for end in ("top", "bottom")]
    if isinstance(node, n.Binary) and node.operator == "of" and node.left in ends:
        place = expressions.place(node.right, scope)
        _require_order(place, "has no top or bottom", "Name the place alone", scope)
        return place, node.left == ends[1]
    return expressions.place(node, scope), False


def _require_order(place: e.Expr, trouble: str, fix: str, scope: Scope) -> None:
    assert isinstance(place.type, types.Place)
    for family in scope.context.families(place.type):
        if not family.ordered:
            message = f"`{family.name}` is not kept in order, so it {trouble}."
            fix += ", or declare it `face down` or `in order`."
            scope.context.fail("wrong-type", place.span, message, fix)


def _refuse_strangers(what: e.Expr, place: e.Expr, scope: Scope) -> None:
    ids = held(what, scope) if isinstance(what.type, types.Place) else to.ids_of(what.type)
    allowed = held(place, scope)
    if ids and allowed and ids.isdisjoint(allowed):
        stranger, own = to.kind_names(ids, scope.world), to.kind_names(allowed, scope.world)
        message = f"`{place.span.text}` holds {own}, so no {stranger} can lie there."
        fix = f"Name another place, or add `or {stranger}` where this one is declared."
        scope.context.fail("wrong-type", place.span, message, fix)


def _things(node: n.Expr, source: e.Expr | None, allowed: frozenset[int], scope: Scope) -> e.Expr:
    """What a line moves: a card or a sort, cards, an amount, or a place for all that is in it."""
    world = scope.world
    what = expressions.check(node, scope, types.Thing(allowed))
    place = to.try_place(what, world)
    if place and source is None:
        return place
    what = to.plain(place, scope) if place else what
    sorts = allowed.intersection(world.sorts)
    if isinstance(what.type, types.Number):
        amount = to.try_amount(what, sorts, scope)
        if amount is None:
            kind = world.kinds_of(sorts)[0] if sorts else None
            word = kind and (kind.variable if kind.per else world.things[kind.ids[0]].name)
            fix = (
                f"Say of what, as in `1 {word}`." if word else "Cards are counted out with `deal`."
            )
            to.mismatch(what, "cards or pieces", scope, fix)
        return amount
    if isinstance(node, n.Name) and isinstance(what, e.Constant) and what.value in world.sorts:
        assert isinstance(what.value, int)
        if world.things[what.value].count > 1:
            message = f"This does not say how much `{node.text}`."
            fix = f"Write `1 {node.text}`, or `each {node.text}` for all."
            scope.context.fail("wrong-type", node.span, message, fix)
    ids = to.ids_of(what.type)
    cards, pieces = ids.intersection(world.cards), ids.intersection(world.sorts)
    if cards and pieces and cards & allowed and pieces & allowed:
        to.mismatch(what, "cards or pieces, but not both", scope, "Move them on separate lines.")
    if what.type != types.EMPTY and not cards and not pieces:
        fix = "Only a `card` or a `piece` can be moved. A value is changed with `set`."
        to.mismatch(what, "cards or pieces", scope, fix)
    movable = pieces if pieces & allowed or not cards else cards
    if isinstance(what.type, types.Thing):
        return to.narrowed(what, movable, optional=True)
    return (movable is pieces and to.try_amount(what, sorts, scope)) or what


def _origin(what: e.Expr, scope: Scope) -> e.Expr | None:
    """The place that pieces were picked from."""
    if isinstance(what.type, types.Place) or _cards(what, scope):
        return None
    return origins.origin_of(what, scope)


def _refuse_tally(what: e.Expr, fix: str, scope: Scope) -> None:
    are_pieces = not (isinstance(what.type, types.Place) or _cards(what, scope))
    if are_pieces and origins.is_read_from_a_place(what, scope):
        message = f"`{what.span.text}` does not say where the pieces come from."
        scope.context.fail("wrong-type", what.span, message, fix)


def _move(line: n.Transfer, scope: Scope) -> s.Move:
    pay = line.verb == "pay"
    destination, underneath = _destination(line.destination, scope)
    source = expressions.place(line.source, scope) if line.source else None
    allowed = held(destination, scope)
    if source:
        _refuse_strangers(source, destination, scope)
        allowed &= held(source, scope)
    owner = (source and operators.player_of(source, scope)) or operators.player_of(
        destination, scope
    )
    written = line.what
    if isinstance(written, n.Each) and not (written.binding.source or written.binding.order):
        for drawn in walk.find(source, e.Random):
            message = "`each` reads this place too, so it cannot be found by chance here."
            fix = f"Write `let drawn = {drawn.span.text}` above, and use `drawn` here."
            scope.context.fail("misplaced", drawn.span, message, fix)
        written = attrs.evolve(written, binding=attrs.evolve(written.binding, source=line.source))
    what = _things(written, source, allowed, attrs.evolve(scope, colour=owner))
    for place in filter(None, (source, destination)):
        _refuse_strangers(what, place, scope)
    if pay:
        modifiers.allow(line, scope.context, *modifiers.LINE)
        return s.Move(what, source, destination, True, underneath, **statements.common(line, scope))
    shared = statements.effect(line, scope, "as_far_as_possible", "by_highest", "by_lowest")
    partly = line.modifier("as_far_as_possible") is not None
    source = source or _origin(what, scope)
    if not source:
        _refuse_tally(what, "Add `from` and a place, or `from box` for new ones.", scope)
    order = _ordered_by(line, what, scope)
    return s.Move(what, source, destination, False, underneath, partly, order, **shared)


def _ordered_by(line: n.Line, what: e.Expr, scope: Scope) -> tuple[e.Variable, e.Expr, bool] | None:
    if not (line.modifier("by_highest") or line.modifier("by_lowest")):
        return None
    kinds = scope.world.kinds_of(_cards(what, scope))
    if isinstance(what, e.Each) and kinds:
        variable = what.binding.variable
    elif len(kinds) == 1:
        variable = signatures.variable_for(kinds[0], line)
    else:
        to.mismatch(what, "cards of one kind", scope, "Write `each card in ...` to name them.")
    return order_of(line, variable, scope)


def order_of(
    line: n.Line, variable: e.Variable, scope: Scope
) -> tuple[e.Variable, e.Expr, bool] | None:
    """`, ordered by highest E`, in which the variable is the one being placed."""
    key = modifiers.value(line, "by_highest") or modifiers.value(line, "by_lowest")
    if key is None:
        return None
    checked = to.as_single(expressions.check(key, scope.with_variables(variable)), scope)
    comparisons.require_order(checked, scope)
    if not any(local.variable is variable for local in walk.find(checked, e.Local)):
        message = f"This is the same for every {variable.name}, so it puts none before another."
        fix = f"Name the one that is being placed, as in `{variable.name}.` and a value."
        scope.context.fail("wrong-type", key.span, message, fix)
    return variable, checked, line.modifier("by_highest") is not None


def _deal(line: n.Transfer, scope: Scope) -> s.Deal:
    assert line.source
    source = expressions.place(line.source, scope)
    destination, underneath = _destination(line.destination, scope)
    _require_order(source, "has no top to deal from", "Use `move`", scope)
    _refuse_strangers(source, destination, scope)
    written = line.what
    if isinstance(written, n.Amount):
        _refuse_picking(written.sort, source, scope)
        written = n.Number(written.count, span=written.span)
    count = expressions.fitted(written, types.number(0, types.LARGEST), scope)
    partly = line.verb == "deal up to" or line.modifier("as_far_as_possible") is not None
    shared = statements.effect(line, scope, "as_far_as_possible")
    return s.Deal(count, source, destination, partly, underneath, **shared)


def _fill(line: n.Fill, scope: Scope) -> s.Deal:
    source, destination = (expressions.place(x, scope) for x in (line.source, line.destination))
    _require_order(source, "has no top to deal from", "Use `move`", scope)
    _refuse_strangers(source, destination, scope)
    comparisons.require_limit(destination, scope)
    every = expressions.literal(len(scope.world.cards), line, scope)
    return s.Deal(every, source, destination, True, fills=True, **statements.effect(line, scope))


def _refuse_picking(word: n.Name, source: e.Expr, scope: Scope) -> None:
    """In `deal 2 cards` the word is only a courtesy, so it must fit whatever is on top."""
    kind = names.kind_for(word.text, scope, plural=True)
    spellings = (word.text, *names.singulars(word.text))
    named = kind.ids if kind else [i for x in spellings for i in scope.context.things.get(x, ())]
    things = scope.world.things
    if named and not {things[id_].face for id_ in held(source, scope)} <= set(named):
        message = f"`deal` takes whatever is on top, and cannot pick out `{word.text}`."
        fix = f"Leave that word out, or write `move ... from {source.span.text} to ...`."
        scope.context.fail("wrong-type", word.span, message, fix)


def _swap(line: n.Swap, scope: Scope) -> s.Swap:
    world, shared = scope.world, statements.effect(line, scope)
    hint = types.Thing(frozenset((*world.cards, *world.sorts)))
    sides = [expressions.check(node, scope, hint) for node in (line.one, line.other)]
    one, other = (to.try_place(side, world) for side in sides)
    if one and other:
        _refuse_strangers(one, other, scope)
        return s.Swap(one, other, **shared)
    sides = [to.as_single(to.try_place(side, world) or side, scope) for side in sides]
    if any(_cards(side, scope) for side in sides):
        cards = types.Thing(frozenset(world.cards))
        return s.Swap(to.fit(sides[0], cards, scope), to.fit(sides[1], cards, scope), **shared)
    places = []
    for side in sides:
        origin = _origin(side, scope)
        if origin is None:
            fix = "Choose it from a place first, as in `choose cube in your.cubes`."
            to.mismatch(side, "a card, a place, or a piece picked from a place", scope, fix)
        places.append(origin)
    sorts = types.Thing(frozenset(world.sorts))
    first, second = (to.fit(side, sorts, scope) for side in sides)
    return s.Swap(first, second, (places[0], places[1]), **shared)


def _shuffle(line: n.Shuffle, scope: Scope) -> s.Shuffle:
    place = expressions.place(line.place, scope)
    assert isinstance(place.type, types.Place)
    for family in scope.context.families(place.type):
        if family.visibility == "public" or (family.ordered and family.visibility != "face down"):
            message = f"The order of `{family.name}` is no secret, so it cannot be shuffled."
            scope.context.fail("wrong-type", place.span, message, "Declare it `face down`.")
    return s.Shuffle(place, **statements.effect(line, scope))
