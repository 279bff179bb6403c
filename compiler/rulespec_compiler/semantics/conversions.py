"""Reads an expression the way that its context needs, or says why it cannot be read so.

A place reads as its contents, its count or its one card only where the type leaves no doubt.
"""

from __future__ import annotations

from typing import NoReturn

import attrs

from rulespec_compiler.model import constants, types
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model.world import PlaceFamily, World
from rulespec_compiler.semantics.context import Scope


def describe(type_: types.Type, world: World) -> str:
    """A type in a designer's words."""
    match type_:
        case types.Number():
            return "a number"
        case types.Truth():
            return "yes or no"
        case types.Place():
            return "a place"
        case types.Amount():
            return f"an amount of {kind_names(type_.sorts, world) or 'pieces'}"
        case types.Many(item=types.Thing(ids=ids)):
            return f"a collection of {kind_names(ids, world)}" if ids else "an empty collection"
        case types.Many(item=item):
            plurals = {types.Number: "numbers", types.Place: "places"}
            return f"a collection of {plurals.get(type(item), 'yes or no')}"
    names = kind_names(type_.ids, world)
    return f"{'an' if names[0] in 'AEIOU' else 'a'} {names}" if names else "none"


def kind_names(ids: frozenset[int], world: World) -> str:
    whole = (kind.name for kind in world.kinds.values() if ids and frozenset(kind.ids) == ids)
    return next(whole, None) or " or ".join(kind.name for kind in world.kinds_of(ids))


def mismatch(node: e.Expr, wanted: str, scope: Scope, fix: str = "") -> NoReturn:
    scope.context.fail(
        "wrong-type",
        node.span,
        f"`{node.span.text}` is {describe(node.type, scope.world)}, but this needs {wanted}.",
        fix or f"Write {wanted} here.",
    )


def convert(how: e.Conversion, node: e.Expr, type_: types.Type) -> e.Expr:
    return e.Convert(how, node, type=type_, span=node.span)


def ids_of(type_: types.Type | None) -> frozenset[int]:
    """The things that a value, a collection or an amount of this type can hold."""
    match type_:
        case types.Thing():
            return type_.ids
        case types.Many():
            return ids_of(type_.item)
        case types.Amount():
            return type_.sorts
    return frozenset()


def widened(type_: types.Type, world: World) -> types.Type:
    """A type that takes in the whole of each kind that this one touches."""
    if isinstance(type_, types.Many) and isinstance(type_.item, types.Thing):
        return attrs.evolve(type_, item=widened(type_.item, world))  # type: ignore[arg-type]
    if not isinstance(type_, types.Thing):
        return type_
    ids = frozenset(id_ for kind in world.kinds_of(type_.ids) for id_ in kind.ids)
    return types.Thing(ids, type_.optional)


def is_of(type_: types.Type, group: frozenset[int]) -> bool:
    """Whether it is one thing, which can be in the group."""
    return isinstance(type_, types.Thing) and not type_.ids.isdisjoint(group)


def narrowed(node: e.Expr, group: frozenset[int], optional: bool = False) -> e.Expr:
    assert isinstance(node.type, types.Thing)
    if node.type.ids <= group and (optional or not node.type.optional):
        return node
    return convert("fit", node, types.Thing(node.type.ids & group, optional))


def holds_one(family: PlaceFamily) -> bool:
    return isinstance(family.holds, e.Constant) and family.holds.value == 1


def held(place: types.Place, world: World) -> frozenset[int]:
    return world.cards_in(place.ids) | world.sorts_in(place.ids)


def _counts(type_: types.Type, world: World) -> bool:
    """Whether it is a place that takes one sort of piece, and so reads as a number."""
    if not isinstance(type_, types.Place):
        return False
    return all(len(f.sorts) == 1 and not f.cards for f in world.families_of(type_.ids))


def try_place(node: e.Expr, world: World) -> e.Expr | None:
    """The expression as a place, if it is one or is a cell."""
    if isinstance(node.type, types.Place):
        return node
    cells = world.group("Cell")
    if not is_of(node.type, cells):
        return None
    node = narrowed(node, cells, types.is_optional(node.type))
    places = frozenset(constants.place_of(world, cell) for cell in ids_of(node.type))
    return convert("place", node, types.Place(places, types.is_optional(node.type)))


def as_place(node: e.Expr, scope: Scope) -> e.Expr:
    fix = "Name a `place` or a cell here."
    if found := try_place(node, scope.world):
        return found
    if is_of(node.type, frozenset(scope.world.player_ids)):
        fix = "Name one of that player's places, as in `your.hand`."
    elif own := [x for x in scope.world.families if is_of(node.type, frozenset(x.places))]:
        fix = f"Name one of its places, as in `{node.span.text}.{own[0].name}`."
    mismatch(node, "a place", scope, fix)


def try_places(node: e.Expr, world: World) -> e.Expr | None:
    """A row, a column or a collection of cells as their places."""
    node = _try_line(node, world) or node
    cells = ids_of(node.type)
    if not isinstance(node.type, types.Many) or not cells or not cells <= world.group("Cell"):
        return None
    places = types.Place(frozenset(constants.place_of(world, cell) for cell in cells))
    return convert("place", node, attrs.evolve(node.type, item=places))


def _try_line(node: e.Expr, world: World) -> e.Expr | None:
    lines = ids_of(node.type)
    if not isinstance(node.type, types.Thing) or not lines:
        return None
    if not lines <= world.group("Row") | world.group("Column"):
        return None
    grids = {world.grid_of(line) for line in lines}
    cells = types.Thing(frozenset(cell for grid in grids for cell in grid.cells.ids))
    most = max(max(grid.width, grid.height) for grid in grids)
    return convert("cells", node, types.Many(cells, most, is_set=True))


def try_cell(node: e.Expr, world: World) -> e.Expr | None:
    """A card or a one-off piece that can lie on a grid, as its cell."""
    if not isinstance(node.type, types.Thing):
        return None
    located = frozenset(id_ for id_ in node.type.ids if world.things[id_].count == 1)
    grids = [g for g in world.grids if located & (g.family.cards | g.family.sorts)]
    cells = frozenset(cell for grid in grids for cell in grid.cells.ids)
    return convert("cell", node, types.Thing(cells, optional=True)) if cells else None


def contents(node: e.Expr, scope: Scope, wanted: frozenset[int] = frozenset()) -> e.Expr:
    """What lies in a place or in several. `wanted` picks cards or pieces where both can lie."""
    world = scope.world
    place = node.type.item if isinstance(node.type, types.Many) else node.type
    assert isinstance(place, types.Place)
    cards, sorts = world.cards_in(place.ids), world.sorts_in(place.ids)
    if cards and sorts and bool(wanted & cards) == bool(wanted & sorts):
        scope.context.fail(
            "wrong-type",
            node.span,
            f"`{node.span.text}` can hold both cards and pieces, so it is unclear what is meant.",
            f"Say which, as in `each {world.kinds_of(cards)[0].variable} in {node.span.text}`.",
        )
    if sorts and not wanted & cards:
        return convert("contents", node, types.Amount(sorts))
    is_set = place is node.type and not any(f.ordered for f in world.families_of(place.ids))
    return convert("contents", node, types.Many(types.Thing(cards), len(cards), is_set))


def try_only(node: e.Expr, world: World) -> e.Expr | None:
    """A place that holds 1, as what lies in it."""
    if isinstance(node.type, types.Place) and all(map(holds_one, world.families_of(node.type.ids))):
        return convert("only", node, types.Thing(held(node.type, world), optional=True))
    return None


def plain(node: e.Expr, scope: Scope) -> e.Expr:
    """A place as its count, its one card or its contents; anything else as it is."""
    if not isinstance(node.type, types.Place):
        return node
    if _counts(node.type, scope.world):
        return as_number(node, scope)
    return try_only(node, scope.world) or contents(node, scope)


def as_single(node: e.Expr, scope: Scope) -> e.Expr:
    """A number, a truth or a thing."""
    node = plain(node, scope)
    if isinstance(node.type, types.Many | types.Amount):
        mismatch(node, "a single value", scope, "Use `count(...)`, `sum(...)` or `first of ...`.")
    return node


def as_number(node: e.Expr, scope: Scope) -> e.Expr:
    if isinstance(node.type, types.Number):
        return node
    if _counts(node.type, scope.world):
        return convert("number", node, types.number(0, types.LARGEST))
    several = isinstance(node.type, types.Many | types.Amount | types.Place)
    fix = f"For how many there are, write `count({node.span.text})`." if several else ""
    sorts = held(node.type, scope.world) if isinstance(node.type, types.Place) else ()
    if sort := min((one for one in sorts if one in scope.world.sorts), default=None):
        fix = f"{fix[:-1]}, or for one sort `{node.span.text}.{scope.world.things[sort].name}`."
    mismatch(node, "a number", scope, fix)


def as_truth(node: e.Expr, scope: Scope) -> e.Expr:
    if isinstance(node.type, types.Truth):
        return node
    test = "> 0" if isinstance(node.type, types.Number) else "is not none"
    if isinstance(node.type, types.Many | types.Amount | types.Place):
        test = "is not empty"
    mismatch(node, "a condition", scope, f"Say what must be true: `{node.span.text} {test}`.")


def as_player(node: e.Expr, scope: Scope) -> e.Expr:
    return fit(node, scope.world.player_type, scope)


def as_players(node: e.Expr, scope: Scope) -> e.Expr:
    return shape(node, types.Many(scope.world.player_type, scope.world.players), scope)


def as_collection(node: e.Expr, scope: Scope, wanted: frozenset[int] = frozenset()) -> e.Expr:
    """A `Many` or an `Amount`. Cells stand for what lies on them if that is what is `wanted`."""
    world = scope.world
    node = _try_line(node, world) or node
    if isinstance(node.type, types.Many):
        places = try_places(node, world) if wanted.isdisjoint(ids_of(node.type)) else None
        if places and isinstance(places.type, types.Many):
            assert isinstance(places.type.item, types.Place)
            if wanted & held(places.type.item, world):
                return contents(places, scope, wanted)
        return node
    if isinstance(node.type, types.Amount):
        return node
    place = try_place(node, world)
    if place is None:
        mismatch(node, "a collection", scope, f"For just that one, write `[{node.span.text}]`.")
    return contents(place, scope, wanted)


def as_list(node: e.Expr, scope: Scope, wanted: frozenset[int] = frozenset()) -> e.Expr:
    """A `Many`."""
    node = as_collection(node, scope, wanted)
    if isinstance(node.type, types.Amount):
        most = sum(scope.world.things[sort].count for sort in node.type.sorts)
        return convert("pieces", node, types.Many(types.Thing(node.type.sorts), most))
    return node


def try_amount(node: e.Expr, sorts: frozenset[int], scope: Scope) -> e.Expr | None:
    """The expression as an amount. A bare number will do if `sorts` has just one."""
    world = scope.world
    if isinstance(node.type, types.Amount):
        return node
    if isinstance(node.type, types.Place) and world.sorts_in(node.type.ids):
        return contents(node, scope, frozenset(world.sorts))
    if node.type == types.EMPTY:
        return convert("amount", node, types.Amount(frozenset()))
    if isinstance(node.type, types.Number) and len(sorts) == 1:
        return convert("amount", node, types.Amount(sorts))
    ids = ids_of(node.type)
    if ids and all(id_ in world.sorts for id_ in ids):
        return convert("amount", node, types.Amount(ids))
    return None


def shape(node: e.Expr, type_: types.Type, scope: Scope) -> e.Expr:
    """Reads the expression as the same sort of value as the type, though it may not fit it."""
    world = scope.world
    if node.type == types.NONE and types.is_optional(type_):
        return e.Constant(None, type=type_, span=node.span)
    found: e.Expr | None = None
    match type_:
        case types.Number():
            node = as_number(node, scope)
            assert isinstance(node.type, types.Number)
            if isinstance(node, e.Constant):
                return attrs.evolve(node, type=attrs.evolve(node.type, kind=type_.kind))
            return node
        case types.Truth():
            return as_truth(node, scope)
        case types.Place():
            return as_place(node, scope)
        case types.Thing():
            place = try_place(node, world)
            readings = (node, place and try_only(place, world), try_cell(node, world))
            found = next((one for one in readings if one and is_of(one.type, type_.ids)), None)
        case types.Amount():
            found = try_amount(node, type_.sorts, scope)
            if found and ids_of(found.type) and ids_of(found.type).isdisjoint(type_.sorts):
                found = None
        case types.Many():
            found = _try_many(node, type_, scope)
    return found or mismatch(node, describe(type_, world), scope)


def _try_many(node: e.Expr, type_: types.Many, scope: Scope) -> e.Expr | None:
    if is_of(node.type, ids_of(type_)):
        assert isinstance(node.type, types.Thing)
        return convert("list", node, types.Many(types.Thing(node.type.ids), 1, is_set=True))
    if isinstance(node.type, types.Number | types.Truth):
        return None
    node = as_list(node, scope, ids_of(type_))
    assert isinstance(node.type, types.Many)
    if node.type == types.EMPTY:
        return node
    if isinstance(type_.item, types.Thing):
        return node if is_of(node.type.item, type_.item.ids) or not type_.item.ids else None
    return node if type(node.type.item) is type(type_.item) else None


def within(inner: types.Type, outer: types.Type) -> bool:
    """Whether every value of one type is a value of the other."""
    if types.is_optional(inner) and not types.is_optional(outer):
        return False
    match inner, outer:
        case types.Number(), types.Number():
            assert isinstance(inner, types.Number) and isinstance(outer, types.Number)
            return outer.low <= inner.low and inner.high <= outer.high
        case types.Many(), types.Many():
            assert isinstance(inner, types.Many) and isinstance(outer, types.Many)
            lengths = outer.least <= inner.least and inner.most <= outer.most
            return lengths and (inner.most == 0 or within(inner.item, outer.item))
        case types.Place(), types.Place():
            assert isinstance(inner, types.Place) and isinstance(outer, types.Place)
            return inner.ids <= outer.ids
    return ids_of(inner) <= ids_of(outer)


def fit(node: e.Expr, type_: types.Type, scope: Scope) -> e.Expr:
    """Reads the expression as a value of the type. One that turns out not to fit is a fault."""
    node = shape(node, type_, scope)
    refuse_misfit(node, type_, scope)
    return node if within(node.type, type_) else convert("fit", node, type_)


def refuse_misfit(node: e.Expr, type_: types.Type, scope: Scope) -> None:
    """Stops at a number that is written out and lies outside the range."""
    if isinstance(node, e.Constant) and isinstance(type_, types.Number):
        require_fit(node.value, node, type_, scope)


def require_fit(value: types.Value, node: e.Expr, type_: types.Type, scope: Scope) -> None:
    if constants.fits(value, type_):
        return
    wanted = describe(type_, scope.world)
    if isinstance(type_, types.Number):
        wanted = f"a number from {type_.low} to {type_.high}"
    elif isinstance(type_, types.Many) and type_.least:
        wanted = f"a list of {type_.least}, each {describe(type_.item, scope.world)}"
    is_worked_out = isinstance(value, int) and isinstance(node, e.Arithmetic)
    result = f" makes it {value}, which" if is_worked_out else ""
    scope.context.fail(
        "out-of-range",
        node.span,
        f"`{node.span.text}`{result} does not fit here: it must be {wanted}.",
        "Change the value, or widen the range where it is declared.",
    )


def unify(nodes: list[e.Expr], scope: Scope) -> tuple[list[e.Expr], types.Type]:
    """Reads several expressions as values of one type."""
    if not all(isinstance(node.type, types.Place) or node.type == types.NONE for node in nodes):
        others = [node for node in nodes if not isinstance(node.type, types.Place)]
        lead = next((n for n in others if isinstance(n.type, types.Amount)), None)
        lead = lead or next((n for n in others if n.type not in (types.NONE, types.EMPTY)), None)
        nodes = [_like(node, lead, scope) for node in nodes]
    known = [node.type for node in nodes if node.type not in (types.NONE, types.EMPTY)]
    joined = known[0] if known else nodes[0].type
    for node in nodes:
        wider = types.join(joined, node.type)
        joined = wider or mismatch(node, f"{describe(joined, scope.world)} like the others", scope)
    return [shape(n, joined, scope) if n.type == types.NONE else n for n in nodes], joined


def _like(node: e.Expr, lead: e.Expr | None, scope: Scope) -> e.Expr:
    if lead and isinstance(lead.type, types.Amount):
        return try_amount(node, lead.type.sorts, scope) or node
    if isinstance(node.type, types.Place) and (lead is None or isinstance(lead.type, types.Many)):
        return contents(node, scope, ids_of(lead.type if lead else None))
    return plain(node, scope)
