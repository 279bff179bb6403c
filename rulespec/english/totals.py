"""Counts, sums and extremes of collections as words: "the total value of the lures in its pile"."""

from __future__ import annotations

from typing import Literal

import attrs

from rulespec.english import arithmetic, clauses, grammar, groups, marks, nouns, places, quantities
from rulespec.english.names import written
from rulespec.english.parts import Phrase
from rulespec.english.survey import inside, mentions
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import types


def total(v: Voice, expr: ex.Total, unit: str | None) -> Phrase:
    if expr.function in ("any", "all"):
        return Phrase(v.say("clause.whether", clause=clauses.stated(v, expr)))
    items = nouns.resolved(v, expr.items)
    if expr.function == "count":
        if places.is_place(items.type) and not isinstance(items.type, types.Many):
            return places.number(v, items)
        held = nouns.phrase(v, expr.items).held
        things = tallied(v, items, "bare") or groups.counted(v, expr.items)
        if nouns.is_word(v, items, "everyone") and v.survey.eliminates:
            things = v.say("tally.still_in")
        elif held:
            things = f"{held[1]} {held[0].does(v.say('place.has'))}" if held[0] else held[1]
        key = "number.amount_of" if grammar.is_mass(marks.plain(things)) else "number.of"
        return Phrase(v.say("mention.the", noun=v.say(key, things=things)))
    if isinstance(items, ex.Collect):
        return _over(v, items, expr.function, unit)
    if isinstance(items, ex.ListOf) and len(items.items) == 2 and expr.function in ("min", "max"):
        left, right = (arithmetic.operand(v, item, unit) for item in items.items)
        return Phrase(v.say(f"total.{expr.function}_of_two", left=left, right=right))
    return Phrase(v.say(f"total.{expr.function}", values=nouns.phrase(v, expr.items, unit)))


def tallied(v: Voice, items: ex.Expr, how: Literal["each", "bare"]) -> str | None:
    """What is counted, if it is not things: kinds of cube, or combinations of several loops."""
    match nouns.resolved(v, items):
        case ex.Each(binding, type=types.Many()) if binding.where:
            outer: list[ex.Binding] = []
        case ex.Collect(ex.Local(variable), (*outer, binding)) if variable is binding.variable:
            pass
        case _:
            return None
    if not outer:
        return groups.quantified(v, _one_by_one(v, binding), how).text
    loops = (*outer, attrs.evolve(binding, where=None))
    each = (
        groups.with_its_name(v, groups.quantified(v, _one_by_one(v, one), "a"), one.variable)
        for one in loops
    )
    after = v.say("clause.of", value=grammar.listed(each))
    if binding.where:
        after += " " + v.say("clause.where", clause=clauses.stated(v, binding.where))
    return groups.quantified(v, groups.Group(v.say("noun.combination"), after), how).text


def _one_by_one(v: Voice, binding: ex.Binding) -> groups.Group:
    """`for each cube` goes through the kinds of cube, and not through the cubes."""
    kind, source = binding.variable.kind, nouns.resolved(v, binding.source)
    is_sorts = kind and kind.family == "piece" and isinstance(source, ex.Members)
    noun = v.say("noun.sort", noun=v.noun_of(binding.variable)) if is_sorts else None
    return groups.of_binding(v, binding, noun)


def _in_anothers_order(v: Voice, expr: ex.Collect) -> Phrase | None:
    """`space.deed for each space where space.deed is in your.holdings` only puts those in order."""
    match expr.bindings:
        case (ex.Binding(variable, _, ex.IsIn(item, place), implied=True),):
            if groups.ids(expr.type) and nouns.phrase(v, item) == nouns.phrase(v, expr.value):
                things = groups.of(v, place, v.noun_for(expr.type), is_part=True)
                some, others = (
                    groups.quantified(v, things, "the"),
                    v.names.plural(v.noun_of(variable)),
                )
                return Phrase(v.say("total.in_order_of", things=some, others=others), plural=True)
    return None


def collected(v: Voice, expr: ex.Collect, unit: str | None) -> Phrase:
    if ordered := _in_anothers_order(v, expr):
        return ordered
    said = _over(v, expr, "sum" if isinstance(expr.type, types.Amount) else "list", unit)
    return Phrase(said.text, isinstance(expr.type, types.Many))


def _over(v: Voice, expr: ex.Collect, function: str, unit: str | None) -> Phrase:
    if field := _field_of_each(v, expr):
        name, (binding,) = v.link(field, v.label(field)), expr.bindings
        things, each = groups.bound(v, binding, "the"), groups.bound(v, binding, "each")
        return Phrase(v.say(f"total.{function}_of_field", name=name, things=things, each=each))
    if value := _in_place(v, expr, expr.bindings, unit):
        return Phrase(v.say(f"total.{function}_in_place", value=value))
    if function == "sum" and (heap := _heap_of_each(v, expr)):
        owners = groups.bound(v, expr.bindings[0], "the").does(v.say("place.has"))
        return Phrase(v.say("total.sum_of_heaps", things=heap, owners_have=owners))
    if function == "sum" and _is_per_piece(v, expr):
        (binding,) = expr.bindings
        with v.calling({binding.variable: groups.bound(v, binding, "the")}):
            return quantities.number(v, expr.value, unit)
    value = arithmetic.operand(v, expr.value, unit)
    return Phrase(v.say(f"total.{function}_over", each=_loops(v, expr), value=value))


def _heap_of_each(v: Voice, expr: ex.Collect) -> str | None:
    """ "won cards", in `count(member.won_cards) for each member`."""
    value, (binding, *rest) = nouns.resolved(v, expr.value), expr.bindings
    if rest or not (isinstance(value, ex.Total) and value.function == "count"):
        return None
    family, owner = places.read_of(v, value.items) or (None, None)
    found = owner and nouns.resolved(v, owner)
    is_own = isinstance(found, ex.Local) and found.variable is binding.variable
    return (
        v.link(family, v.label(family))
        if family and is_own and places.is_heap(v, value.items)
        else None
    )


def _is_per_piece(v: Voice, expr: ex.Collect) -> bool:
    """Whether each term is so much for each piece on an item, so all items can be taken at once."""
    variable = expr.bindings[0].variable

    def is_pieces(factor: ex.Expr) -> bool:
        read = places.read_of(v, factor)
        owner = read and read[1] and nouns.resolved(v, read[1])
        is_own = isinstance(owner, ex.Local) and owner.variable is variable
        return bool(read and is_own and places.is_named_for_contents(v, read[0]))

    def is_rate(term: ex.Expr) -> bool:
        found = nouns.resolved(v, term)
        if not (isinstance(found, ex.Arithmetic) and found.operator == "*"):
            return False
        return mentions(variable, found) == 1 and (is_pieces(found.left) or is_pieces(found.right))

    first, terms = arithmetic.terms_of(v, expr.value)
    return len(expr.bindings) == 1 and all(map(is_rate, [first, *(term for _, term in terms)]))


def _field_of_each(v: Voice, expr: ex.Collect) -> ru.Readable | None:
    """What is read of each item, if that is all: `lure.value for each lure`."""
    value = nouns.resolved(v, expr.value)
    match value.reads[0] if isinstance(value, ex.OneOf) else value, expr.bindings:
        case ex.Read(what, subject, ()), (binding,) if subject and not written(what):
            item = nouns.resolved(v, subject)
            is_own = isinstance(item, ex.Local) and item.variable is binding.variable
            return what if is_own and not places.is_place(value.type) else None
    return None


def _loops(v: Voice, expr: ex.Collect) -> str:
    return v.say("total.and_for").join(_each(v, binding) for binding in expr.bindings)


def _each(v: Voice, binding: ex.Binding) -> str:
    name = v.own_name(binding.variable)
    if not (name and isinstance(quantities.fixed(v, binding.source), tuple)):
        return groups.with_its_name(v, groups.bound(v, binding, "each"), binding.variable)
    each = v.say("total.each_value", name=name, values=nouns.phrase(v, binding.source))
    test = binding.where and v.say("clause.where", clause=clauses.stated(v, binding.where))
    return f"{each} {test}" if test else each


def _in_place(
    v: Voice, expr: ex.Collect, bindings: tuple[ex.Binding, ...], unit: str | None
) -> str | None:
    """The value with "each lure in your hand" where its variable was, if that is said once."""
    binding, *rest = bindings
    value = nouns.resolved(v, expr.value)
    if mentions(binding.variable, value, *rest) != 1 or isinstance(value, ex.Arithmetic):
        return None
    if mentions(binding.variable, *(n for n in inside(value) if isinstance(n, ex.Total))):
        return None  # "The number of cards in each pile" would seem to be one number.
    if not rest and isinstance(value, ex.Local):
        return groups.bound(v, binding, "the").text
    with v.calling({binding.variable: groups.bound(v, binding, "each")}):
        return (
            _in_place(v, expr, tuple(rest), unit)
            if rest
            else quantities.number(v, expr.value, unit).text
        )


def addends(v: Voice, expr: ex.Expr, unit: str | None) -> tuple[str | None, str] | None:
    """What a sum adds up, where the words for the sum itself would be clumsy.

    First comes what to go through, unless the words for the value say that too.
    """
    found = nouns.resolved(v, expr)
    items = found.items if isinstance(found, ex.Total) and found.function == "sum" else None
    if not isinstance(items, ex.Collect) or _field_of_each(v, items):
        return None
    # "The attraction of the suit of each lure" is too long a chain to follow.
    read = nouns.resolved(v, items.value)
    owner = nouns.resolved(v, read.subject) if isinstance(read, ex.Read) and read.subject else None
    if not isinstance(owner, ex.Read) and (value := _in_place(v, items, items.bindings, unit)):
        return None, value
    return _loops(v, items), quantities.number(v, items.value, unit).text


def union(v: Voice, expr: ex.Expr) -> str | None:
    """Whatever is in any of several collections: "the traits of each cat, taken together"."""
    match nouns.resolved(v, expr):
        case ex.Each(binding=ex.Binding(implied=True, where=ex.Total("any", items)) as binding):
            over = nouns.resolved(v, items)
        case _:
            return None
    test = nouns.resolved(v, over.value) if isinstance(over, ex.Collect) else None
    if not (isinstance(over, ex.Collect) and isinstance(test, ex.IsIn)):
        return None
    item, found = nouns.resolved(v, test.item), nouns.resolved(v, test.collection).type
    is_own = isinstance(item, ex.Local) and item.variable is binding.variable
    is_within = groups.ids(found) and groups.ids(found) <= groups.ids(binding.variable.type)
    if not (is_own and is_within) or mentions(binding.variable, over) != 1:
        return None
    values = _in_place(v, attrs.evolve(over, value=test.collection), over.bindings, None)
    return values and v.say("total.union", values=values)
