"""Gives a bare name its meaning.

A member of the kind that is wanted comes first, then local names, declarations, the members of
any kind, kinds, and last the built-in words. So a game's own names hide the built-in ones.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal, NoReturn

from rulespec_compiler.diagnostics import Span, suggest
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import geometry, types
from rulespec_compiler.model.world import Kind
from rulespec_compiler.semantics import conversions as to
from rulespec_compiler.semantics import functions
from rulespec_compiler.semantics import members as member
from rulespec_compiler.semantics.context import Abandoned, Scope
from rulespec_compiler.syntax import nodes as n

WORDS = ("you", "everyone", "others", "players", "yes", "no", "none", "box", "diagonals", "sides")
_SHARES = {"half": 2, "third": 3, "quarter": 4}


def thing(id_: int, span: Span) -> e.Expr:
    return e.Constant(id_, type=types.Thing(frozenset({id_})), span=span)


def you(span: Span, scope: Scope, optional: bool = False) -> e.Expr:
    return e.Word("you", type=types.optional(scope.world.player_type, optional), span=span)


def members(kind: Kind, span: Span) -> e.Expr:
    type_ = types.Many(kind.type, types.size(kind.type), is_set=True)
    return e.Members(kind, type=type_, span=span)


def is_declared(name: str, scope: Scope) -> bool:
    """Whether the game gives the name a meaning of its own."""
    return name in scope.variables or name in scope.context.values or name in scope.context.things


def candidates(node: n.Expr, scope: Scope) -> list[int]:
    """The things that a bare name can mean, unless a local name or a declaration hides them."""
    if not isinstance(node, n.Name) or node.text in scope.variables:
        return []
    return scope.context.things.get(node.text, [])


def shared_kind(items: Sequence[n.Expr], scope: Scope) -> types.Type | None:
    """The kind that the plain names of a list point to, to settle the doubtful ones."""
    found = (candidates(item, scope) for item in items)
    sure = frozenset(ids[0] for ids in found if len(ids) == 1)
    return to.widened(types.Thing(sure), scope.world) if sure else None


def resolve(node: n.Name, scope: Scope, want: types.Type | None) -> e.Expr:
    context, name, span = scope.context, node.text, node.span
    wanted = to.ids_of(want)
    things = context.things.get(name, [])
    fitting = [id_ for id_ in things if id_ in wanted]
    if name in scope.variables:
        variable = scope.variables[name]
        if variable is None:
            raise Abandoned
        if not fitting or _may_hold(variable.type, wanted, scope):
            return e.Local(variable, type=variable.type, span=span)
    elif name in context.values:
        entry = context.values[name]
        if not fitting or (entry.state != "running" and _gives(node, wanted, scope)):
            return member.read(entry, None, (), span, scope)
    if things:
        return _one_thing(node, fitting or things, scope)
    if name in scope.world.kinds:
        return members(scope.world.kinds[name], span)
    return _built_in(node, scope) or _unknown(node, scope, wanted)


def numbered(node: n.Number, scope: Scope, want: types.Type | None) -> e.Expr | None:
    """The member that a number names where one of its kind is wanted, as the 8 among ranks."""
    fitting = to.ids_of(want).intersection(scope.context.things.get(str(node.value), ()))
    return thing(min(fitting), node.span) if fitting else None


def _may_hold(type_: types.Type, wanted: frozenset[int], scope: Scope) -> bool:
    ids = to.held(type_, scope.world) if isinstance(type_, types.Place) else to.ids_of(type_)
    return not wanted.isdisjoint(ids)


def _gives(node: n.Name, wanted: frozenset[int], scope: Scope) -> bool:
    made = scope.context.need(scope.context.values[node.text], node.span)
    type_ = getattr(made, "type", None)
    return type_ is not None and _may_hold(type_, wanted, scope)


def _one_thing(node: n.Name, ids: list[int], scope: Scope) -> e.Expr:
    world = scope.world
    built_in = {id_ for kind in world.built_in.values() for id_ in kind.ids}
    ids = [id_ for id_ in ids if id_ not in built_in] or ids
    if len(ids) > 1:
        spellings = " or ".join(f"`{kind.name}.{node.text}`" for kind in world.kinds_of(ids))
        message = f"Several kinds have a member called `{node.text}`, and nothing here tells which."
        scope.context.fail("ambiguous-name", node.span, message, f"Write {spellings}.")
    return thing(ids[0], node.span)


def _built_in(node: n.Name, scope: Scope) -> e.Expr | None:
    world, name, span = scope.world, node.text, node.span
    seats = types.Many(world.player_type, world.players, is_set=True)
    match name:
        case "you" | "your":
            return you(span, scope)
        case "everyone":
            return e.Word("everyone", type=seats, span=span)
        case "others":
            return e.Word("others", type=types.Many(world.player_type, world.players), span=span)
        case "players":
            counts = scope.context.rules.player_counts
            return e.Word("players", type=types.Number(counts[0], counts[-1]), span=span)
        case "yes" | "no":
            return e.Constant(name == "yes", type=types.TRUTH, span=span)
        case "none":
            return e.Constant(None, type=types.NONE, span=span)
        case "box" if world.box:
            return e.Constant(world.box, type=types.Place(frozenset({world.box})), span=span)
        case "winner" if scope.purpose != "rules":
            return e.Word("winner", type=seats, span=span)
        case "ending" if scope.purpose != "rules":
            return e.Word("ending", type=types.Thing(world.group("Ending"), True), span=span)
        case "win_rate" | "seat_advantage" if scope.purpose == "aim":
            word: Literal["win_rate", "seat_advantage"]
            word = "win_rate" if name == "win_rate" else "seat_advantage"
            return e.Word(word, type=types.Number(), span=span)
    if name in geometry.FUNCTIONS and not geometry.FUNCTIONS[name].parameters:
        return functions.geometric(name, None, (), span, scope)
    if is_empty_seat(node, scope):
        return e.Constant(None, type=types.optional(world.player_type), span=span)
    return None


def is_empty_seat(node: n.Expr, scope: Scope) -> bool:
    """Whether it names a player that only a larger game has."""
    seat = re.fullmatch(r"player_([1-9]\d{0,3})", node.text) if isinstance(node, n.Name) else None
    most = scope.context.rules.player_counts[-1]
    return seat is not None and scope.world.players < int(seat[1]) <= most


def _unknown(node: n.Name, scope: Scope, wanted: frozenset[int]) -> NoReturn:
    context, name = scope.context, node.text
    if name in ("ending", "winner"):
        message = f"`{name}` is known only afterwards, to an example or a check."
        context.unknown(node, message, "Put the condition in a `define`, and test that here too.")
    if name in context.members:
        kind = context.members[name][0].subject
        assert kind
        whose = "your" if kind is scope.world.built_in["Player"] else kind.variable
        message = f"Each {kind.variable} has its own `{name}`, and this does not say whose."
        context.unknown(node, message, f"Write `{whose}.{name}`.")
    if name in context.variables:
        fix = f"Put `choose {name}` or `for each {name}:` above, or write `each {name}` for all."
        context.unknown(node, f"Nothing here says which {name} is meant.", fix)
    if name in _SHARES:
        fix = f"Divide instead, as in `price / {_SHARES[name]}, rounded down`."
        context.unknown(node, f"There is nothing called `{name}` here.", fix)
    if name in context.rules.routines:
        message = f"`{name}` is something that is done, and has no value."
        context.unknown(node, message, f"To do it, write `do {name}` on a line of its own.")
    known = [*scope.variables, *context.values, *scope.world.kinds, *WORDS]
    fitting = [scope.world.things[id_].name for id_ in wanted]
    fix = "Declare it with `setting`, `track`, `place` or `define`, or check the spelling."
    fix = suggest(name, fitting, suggest(name, [*known, *context.things], fix))
    context.unknown(node, f"There is nothing called `{name}` here.", fix)


def singulars(name: str) -> list[str]:
    endings = (("s", ""), ("es", ""), ("ies", "y"))
    return [name.removesuffix(old) + new for old, new in endings if name.endswith(old)]


def kind_for(name: str, scope: Scope, plural: bool = False) -> Kind | None:
    """The kind that a variable is named for."""
    spellings = [name, *singulars(name)] if plural else [name]
    kinds = scope.context.variables
    return next((kinds[spelling] for spelling in spellings if spelling in kinds), None)


def movable(name: str, scope: Scope, plural: bool = False) -> frozenset[int]:
    """The cards or pieces of a name, for which a variable can be named as it can for a kind."""
    world, spellings = scope.world, [name, *singulars(name)] if plural else [name]
    faces = {id_ for one in spellings for id_ in scope.context.things.get(one, ())}
    everything = (*world.cards, *world.sorts) if faces else ()
    return frozenset(id_ for id_ in everything if world.things[id_].face in faces)


def is_a_sort(name: str, scope: Scope) -> bool:
    """Whether it is a local name for one sort of piece."""
    variable = scope.variables.get(name)
    if variable is None or not isinstance(variable.type, types.Thing):
        return False
    return bool(variable.type.ids) and all(id_ in scope.world.sorts for id_ in variable.type.ids)


def no_such_kind(node: n.Name, scope: Scope, fix: str, message: str = "") -> NoReturn:
    context = scope.context
    if any(node.text.replace("_", "") == name.lower() for name in context.unspeakable):
        raise Abandoned
    message = message or f"There is no kind of thing called `{node.text}`."
    context.unknown(node, message, suggest(node.text, context.variables, fix))


def resolve_sort(node: n.Name, scope: Scope, want: types.Type | None) -> e.Expr:
    """The word after a number: `2 food`, `3 chips`, or `1 house` for one of your colour."""
    kind = None if is_declared(node.text, scope) else kind_for(node.text, scope, plural=True)
    if kind is None and node.text not in scope.variables:
        kind = scope.context.variables.get(node.text)
        kind = kind if kind and kind.per else None
    if kind and kind.family == "piece" and len(kind.ids) == 1:
        return thing(kind.ids[0], node.span)
    if kind and kind.per is scope.world.built_in["Player"]:
        owner = scope.colour or you(node.span, scope)
        return member.of(owner, n.Name(kind.variable, span=node.span), (), node.span, scope)
    sorts = frozenset(scope.world.sorts)
    name = node.text
    if not is_declared(name, scope) or name in scope.context.values:
        known = [one for one in (name, *singulars(name)) if one in scope.context.things]
        name = known[0] if known else name
    hint = types.Thing(to.ids_of(want) & sorts or sorts or to.ids_of(want))
    return resolve(n.Name(name, span=node.span), scope, hint)


def no_such_move(node: n.Name, scope: Scope) -> NoReturn:
    known = [*scope.context.move_names, *scope.context.things]
    fix = suggest(node.text, known, "Name an action, `pass`, or what is chosen.")
    scope.context.unknown(node, f"There is no move called `{node.text}`.", fix)
