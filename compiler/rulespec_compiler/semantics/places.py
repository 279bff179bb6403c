"""Checks places and grids, and gives each place, cell and edge its id."""

from __future__ import annotations

from collections.abc import Iterable

from rulespec_compiler.diagnostics import suggest
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import geometry, rules, types
from rulespec_compiler.model.world import Grid, Kind, PlaceFamily, Visibility
from rulespec_compiler.semantics import expressions, kinds, modifiers, notes, signatures
from rulespec_compiler.semantics.context import Context, Entry, Scope
from rulespec_compiler.syntax import nodes as n

MOST_PLACES = 20_000
_LONGEST_SIDE = 64


def declare_grids(lines: Iterable[n.Grid], scope: Scope) -> None:
    context, world, written = scope.context, scope.world, list(lines)
    for line in written:
        edges = modifiers.word(line, "edged_by")
        with context.apart(line.name.text, "Cell", "cell", *([edges.text] if edges else [])):
            grid = _grid(line, line.name.text + "_" if len(written) > 1 else "", scope)
            world.grids.append(grid)
            context.declare(Entry(grid.name, grid.span, lambda grid=grid: grid))  # type: ignore[misc]
            notes.attach(grid, line, scope)
    for name, part in (
        ("Cell", "cells"),
        ("Row", "rows"),
        ("Column", "columns"),
        ("Edge", "edges"),
    ):
        parts = tuple(kind for grid in world.grids if (kind := getattr(grid, part)))
        if parts:
            ids = tuple(id_ for kind in parts for id_ in kind.ids)
            whole = parts[0] if len(parts) == 1 else Kind(name, "kind", ids, parts=parts)
            world.built_in[name] = whole
            kinds.register(context, whole)


def _grid(line: n.Grid, prefix: str, scope: Scope) -> Grid:
    context = scope.context
    modifiers.allow(line, context, "edged_by", "in_force")
    side = types.Number(1, _LONGEST_SIDE)
    width, height = (expressions.fixed(node, side, scope) for node in (line.width, line.height))
    assert isinstance(width, int) and isinstance(height, int)
    family = _family(line.name, line, line.type, scope)
    family.holds = expressions.literal(1, line, scope)
    context.bounded.add(family)

    def spaces(name: str, coordinates: Iterable[tuple[int, ...]]) -> Kind:
        kind = Kind(name, "kind")
        for parts in coordinates:
            words = [*map(str, parts[:2]), *(scope.world.things[side].name for side in parts[2:])]
            name = "_".join([prefix + kind.variable, *words])
            kinds.add_thing(context, name, kind, line.span).parts = parts
        return kind

    cells = spaces("Cell", ((x + 1, y + 1) for y in range(height) for x in range(width)))
    rows = spaces("Row", ((y + 1,) for y in range(height)))
    columns = spaces("Column", ((x + 1,) for x in range(width)))
    edges = None
    if name := modifiers.word(line, "edged_by"):
        if name.text in scope.world.kinds:
            context.twice(name.text, name.span, scope.world.kinds[name.text].span)
        points = geometry.edge_points(width, height)
        edges = kinds.register(context, spaces(name.text, (_edge(*p, scope) for p in points)))
    family.subject = signatures.variable_for(cells, line)
    size = expressions.number(line.width, scope), expressions.number(line.height, scope)
    named = context.named(line, line.name)
    return Grid(line.name.text, width, height, size, cells, rows, columns, edges, family, **named)


def _edge(x: int, y: int, scope: Scope) -> tuple[int, int, int]:
    """An edge goes by the north or east side of a cell, where it has such a cell."""
    north, east, south, west = scope.world.built_in["Side"].ids
    if x % 2:
        return (x + 1) // 2, max(y // 2, 1), north if y else south
    return max(x // 2, 1), (y + 1) // 2, east if x else west


def _family(name: n.Name, line: n.Declaration, type_: n.Type, scope: Scope) -> PlaceFamily:
    world = scope.world
    held = tuple(signatures.kind_named(option.value, scope) for option in type_.options)
    ids = frozenset(id_ for kind in held for id_ in kind.ids)
    cards, sorts = ids.intersection(world.cards), ids.intersection(world.sorts)
    if ids != cards | sorts or any(kind.range for kind in held):
        fix = "Declare it with `card` or `piece`, or keep the value on a `track`."
        scope.context.fail("wrong-type", type_.span, "Only cards and pieces lie in a place.", fix)
    if cards and sorts:
        message = "One place cannot hold both cards and pieces."
        scope.context.fail("wrong-type", type_.span, message, "Declare a place for each.")
    family = PlaceFamily(name.text, None, cards, sorts, held, **scope.context.named(line, name))
    family.in_force = line.modifier("in_force") is not None
    return family


def _lay_out(family: PlaceFamily, context: Context) -> None:
    world = context.world
    owners = types.values_of(family.subject.type) if family.subject else [0]  # type: ignore[arg-type]
    if len(world.family_of) + len(owners) > MOST_PLACES:
        message = f"A game can have at most {MOST_PLACES:,} places."
        context.fail("too-large", family.span, message, "Use fewer places, or a smaller grid.")
    on_grid = any(grid.family is family for grid in world.grids)
    for owner in owners:
        whose = world.things[owner]
        copy = f"_{owner - whose.face + 1}" if whose.face != owner else ""
        name = (
            whose.name if on_grid else f"{whose.name}{copy}.{family.name}" if owner else family.name
        )
        place = kinds.add_thing(context, name, None, family.span)
        place.owner = owner
        family.places[owner] = place.id
        world.family_of[place.id] = family
    world.families.append(family)


def declare(lines: Iterable[n.Place], scope: Scope) -> list[tuple[PlaceFamily, n.Place]]:
    context, world = scope.context, scope.world
    for name in ("box", "out"):
        _lay_out(PlaceFamily(name, None, frozenset(world.cards), frozenset(world.sorts)), context)
    world.box, world.out = world.family_of
    for grid in world.grids:
        _lay_out(grid.family, context)
    declared = []
    for line in lines:
        with context.apart(line.path.parts[-1].text):
            declared.append((_place(line, scope), line))
    return declared


def _place(line: n.Place, scope: Scope) -> PlaceFamily:
    context, name = scope.context, line.path.parts[-1]
    modifiers.allow(
        line, context, "face_down", "face_up", "seen_by", "holds", "in_order", "in_force"
    )
    family = _family(name, line, line.type, scope)
    family.subject = subject = signatures.subject(line.path, scope)
    if subject and not isinstance(subject.type, types.Thing):
        message = "A number cannot have a place of its own."
        context.fail("wrong-type", line.path.span, message, "List the kind's members by name.")
    family.visibility = _visibility(line, subject, scope)
    family.ordered = family.visibility == "face down" or line.modifier("in_order") is not None
    if family.sorts and (family.ordered or family.visibility != "public"):
        message = "Pieces are only counted, so they cannot be hidden or kept in order."
        context.fail("wrong-type", line.span, message, "Declare them with `card` instead.")
    holds = modifiers.value(line, "holds")
    if holds:
        context.bounded.add(family)
    if isinstance(holds, n.Number):
        family.holds = expressions.literal(holds.value, holds, scope)
    context.declare(Entry(name.text, name.span, lambda: family, subject.kind if subject else None))
    _lay_out(family, context)
    notes.attach(family, line, scope.with_variables(subject))
    return family


def _visibility(line: n.Place, subject: e.Variable | None, scope: Scope) -> Visibility:
    who = modifiers.word(line, "seen_by")
    if who is None:
        return "face down" if line.modifier("face_down") else "public"
    if who.text not in ("owner", "others"):
        fix = suggest(who.text, ["owner", "others"], "Write `seen by owner` or `seen by others`.")
        scope.context.fail(
            "unknown-name", who.span, f"`{who.text}` cannot be who sees a place.", fix
        )
    if subject is None or subject.type != scope.world.player_type:
        message = "Only a player's place has an owner who can see it."
        fix = f"Declare `player.{line.path.parts[-1].text}`, or make it `face down`."
        scope.context.fail("wrong-type", who.span, message, fix)
    return "owner" if who.text == "owner" else "others"


def finish(family: PlaceFamily, line: n.Place, scope: Scope) -> None:
    """Checks the parts of a place that can mention any other declaration."""
    holds = modifiers.value(line, "holds")
    if holds and family.holds is None:
        family.holds = expressions.number(holds, scope.with_variables(family.subject))
    for hook in notes.rules_in(line):
        if family.when_empty or not family.ordered:
            message = "`when empty` goes once under a pile that cards are dealt from."
            scope.context.fail(
                "misplaced", hook.span, message, "Make it `face down` or `in order`."
            )
        parameters = (family.subject,) if family.subject else ()
        routine = rules.Routine(f"when_{family.name}_is_empty", "rule", parameters, span=hook.span)
        family.when_empty = routine
        scope.context.bodies[routine] = hook
        scope.context.unchecked[routine] = None
