"""Built-in functions as noun phrases: neighbours, directions, paths, holders and seats."""

from __future__ import annotations

from rulespec.english import (
    clauses,
    groups,
    marks,
    nouns,
    places,
    quantities,
)
from rulespec.english.names import bare, fixed_words, written, written_for
from rulespec.english.parts import YOU, Phrase, short
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import statements as st
from rulespec_compiler.model import types


def phrase(v: Voice, expr: ex.Builtin) -> Phrase:
    if isinstance(expr.type, types.Truth):
        return Phrase(v.say("clause.whether", clause=clauses.stated(v, expr)))
    name, parts = expr.name, parts_of(v, expr)
    last = nouns.phrase(v, expr.arguments[-1]) if expr.arguments else YOU
    match name:
        case "next" | "previous" if v.is_player(expr.type):
            inner = nouns.resolved(v, expr.arguments[0])
            is_two = isinstance(inner, ex.Builtin) and inner.name == name
            last = (
                nouns.phrase(v, inner.arguments[0])
                if isinstance(inner, ex.Builtin) and is_two
                else last
            )
            parts["side"] = nouns.belonging(v, last, v.say(f"noun.{name}_side"))
            name = "two_seats_away" if is_two else "beside"
        case "edge_between" if pair := both(v, *expr.arguments):
            name, parts["a"] = "edge_between_both", pair
        case "row" | "column":
            return nouns.belonging(v, last, v.say("noun.numbered", noun=grid_word(v, name)))
        case "number":
            return nouns.belonging(
                v,
                last,
                v.say("noun.seat" if v.is_player(expr.arguments[0].type) else "noun.position"),
            )
        case "owner":
            return nouns.belonging(v, last, v.say("noun.owner"))
        case "holder" if isinstance(expr.arguments[0].type, types.Place):
            # A place that is handed to a rule is worded as its keeper: "pay that player".
            is_party = isinstance(nouns.resolved(v, expr.arguments[0]), ex.Local)
            is_party = is_party and bool(places.currency(v, expr.arguments[0]))
            name = "holder_of_party" if is_party else "holder_of_place"
        case "holder" if not groups.ids(expr.type) & v.world.player_type.ids:
            name = "location"
        case "path" if quantities.fixed(v, expr.arguments[3]) is None:
            name = "path_either"
        case "path" if _is_the_distance(v, expr.arguments[2]) and _ends_an_order(v, expr):
            name = "path_chosen"
        case "row_from":
            parts["side"] = nouns.belonging(v, last, v.say("noun.side"))
        case "forward" | "forwards":
            parts["side"] = nouns.belonging(v, last, v.say("noun.forward"))
        case "turned":
            parts["turns"] = quantities.counted(v, expr.arguments[1], v.say("noun.quarter_turn"))
    plural = isinstance(expr.type, types.Many) and expr.name != "path"
    return Phrase(v.say(f"builtin.{name}", **parts), plural)


def _is_the_distance(v: Voice, length: ex.Expr) -> bool:
    found = nouns.resolved(v, length)
    return isinstance(found, ex.Local) and found.variable.name == "distance"


def _ends_an_order(v: Voice, expr: ex.Expr) -> bool:
    """Whether it is the last argument of a call, so that its words can run on after a comma."""
    lines = v.survey.nodes.get(v.host, ()) if v.host else ()
    given = (line.call.arguments for line in lines if isinstance(line, st.Do) and line.call)
    return any(arguments and bare(arguments[-1]) is expr for arguments in given)


def both(v: Voice, one: ex.Expr, other: ex.Expr) -> Phrase | None:
    """Two things that were chosen together, or something of each: "the two cats' rooms"."""
    match nouns.resolved(v, one), nouns.resolved(v, other):
        case ex.Local(first), ex.Local(second) if first.type == second.type:
            if {v.survey.pairs.get(first), v.survey.pairs.get(second)} == {"first", "second"}:
                return short(v.say("mention.both", nouns=v.names.plural(v.noun_of(first))), True)
        case ex.Read(what, this, ()), ex.Read(again, that, ()) if what is again and this and that:
            if not written(what) and (pair := both(v, this, that)):
                return nouns.belonging(v, pair, v.link(what, v.names.plural(v.label(what))))
    return None


def grid_word(v: Voice, word: str) -> str:
    own = (fixed_words(written_for(grid, word)) for grid in v.world.grids)
    return marks.clean(next(filter(None, own), word))


def parts_of(v: Voice, expr: ex.Builtin) -> dict[str, object]:
    """The arguments as `a`, `b`..., and the words that a built-in's phrase may need."""
    said = [nouns.phrase(v, argument) for argument in expr.arguments]
    noun = v.noun_for(expr.type)
    parts: dict[str, object] = dict(zip("abcd", said, strict=False))
    parts |= {"noun": noun, "nouns": v.names.plural(noun), "row": grid_word(v, "row")}
    if expr.name in ("toward", "toward_each", "ray", "path"):
        parts["heading"] = _heading(v, expr.arguments[1])
    if expr.name in ("ahead", "behind"):
        parts["steps"] = quantities.counted(v, expr.arguments[1], v.say("noun.step"))
        parts["ends"] = not v.world.kinds_of(groups.ids(expr.type))[0].in_a_loop
    if expr.name == "path":
        length = nouns.resolved(v, expr.arguments[2])
        is_distance = _is_the_distance(v, length)
        parts["length"] = (
            v.say("builtin.that_many_steps")
            if is_distance
            else quantities.counted(v, length, v.say("noun.step"))
        )
        parts["crossing"] = v.link(v.world.grid_of(min(groups.ids(expr.type))), said[3].text)
    return parts


def _heading(v: Voice, direction: ex.Expr) -> str:
    """ "north", "straight forward", "in that direction" """
    match nouns.resolved(v, direction):
        case ex.Constant(value=int(id_)):
            return v.names.thing(id_)
        case ex.Builtin(name="forward" | "forwards" as name, arguments=(who,)) if nouns.is_word(
            v, who, "you"
        ):
            return v.say(f"builtin.your_{name}")
    key = "builtin.headings" if isinstance(direction.type, types.Many) else "builtin.heading"
    return v.say(key, direction=nouns.phrase(v, direction))
