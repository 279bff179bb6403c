"""Places as words: the place itself, what lies there, and where to put something.

A place that is named for its contents (`space.cats`) is no place to a reader, who sees cats on a
space. Such a place is worded through its owner.
"""

from __future__ import annotations

import attrs

from rulespec.english import grammar, groups, lexicon, marks, nouns
from rulespec.english.names import fixed_words, written
from rulespec.english.parts import Phrase, is_adjective, short
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import types
from rulespec_compiler.model.world import PlaceFamily


def is_place(type_: types.Type) -> bool:
    return isinstance(type_.item if isinstance(type_, types.Many) else type_, types.Place)


def families(v: Voice, expr: ex.Expr) -> list[PlaceFamily]:
    found = nouns.resolved(v, expr)
    type_ = found.type if is_place(found.type) else expr.type
    item = type_.item if isinstance(type_, types.Many) else type_
    return v.world.families_of(item.ids) if isinstance(item, types.Place) else []


def read_of(v: Voice, expr: ex.Expr) -> tuple[PlaceFamily, ex.Expr | None] | None:
    """The place's declaration and its owner, if it is named outright."""
    found = nouns.resolved(v, expr)
    if isinstance(found, ex.Read) and isinstance(found.what, PlaceFamily):
        return found.what, found.subject
    return None


def family_noun(v: Voice, family: PlaceFamily) -> str:
    """The word for one of the things that lie there."""
    if len(family.sorts) == 1 and not family.cards:
        return v.names.sort(min(family.sorts))
    return v.names.noun(family.cards | family.sorts)


def noun(v: Voice, expr: ex.Expr) -> str:
    found = families(v, expr)
    if len(found) == 1:
        return family_noun(v, found[0])
    return v.names.noun(id_ for family in found for id_ in family.cards | family.sorts)


def currency(v: Voice, expr: ex.Expr) -> str | None:
    """The kind of number that counts what lies there, if that is money."""
    sorts = {sort for family in families(v, expr) for sort in family.sorts}
    return v.survey.currencies.get(min(sorts)) if len(sorts) == 1 else None


def is_of_one_sort(v: Voice, expr: ex.Expr) -> bool:
    """Whether only one sort of piece lies there, in whatever player's colour."""
    return len({v.names.sort(sort) for family in families(v, expr) for sort in family.sorts}) == 1


def is_named_for_contents(v: Voice, family: PlaceFamily) -> bool:
    if not family.subject or v.is_player(family.subject.type):
        return False
    one, name = family_noun(v, family), v.label(family)
    return any(f" {noun}".endswith(f" {name}") for noun in (one, v.names.plural(one)))


def label(v: Voice, family: PlaceFamily) -> str:
    name = v.label(family)
    return v.say("place.unnamed", name=name) if is_adjective(name) else name


def named(v: Voice, expr: ex.Read) -> Phrase:
    family = expr.what
    assert isinstance(family, PlaceFamily)
    own = written(family)
    if own and not fixed_words(own):
        return Phrase(v.link(family, nouns.filled(v, own, nouns.given_to(v, expr))))
    name = v.link(family, label(v, family).removeprefix("the "))
    if expr.subject is None:
        plural = grammar.is_plural(marks.plain(name))
        is_heap = plural and marks.plain(name) not in lexicon.PLURAL_PLACES
        return Phrase(v.the(name), plural, held=(None, name) if is_heap else None)
    owner = nouns.resolved(v, expr.subject)
    if any(grid.family is family for grid in v.world.grids):
        return nouns.phrase(v, expr.subject)
    if isinstance(owner, ex.Constant) and isinstance(owner.value, int):
        colour = v.names.thing(owner.value)
        if colour in lexicon.ADJECTIVES:
            return Phrase(v.say("mention.the", noun=f"{colour} {name}"))
    if is_named_for_contents(v, family):
        plural, one = grammar.is_plural(marks.plain(name)), family_noun(v, family)
        name = v.link(family, v.names.plural(one) if plural else one)
        held = (nouns.phrase(v, expr.subject), name) if plural else None
        return Phrase(v.say("mention.the", noun=f"{name} {inside(v, expr)}"), plural, held=held)
    return nouns.belonging(v, nouns.phrase(v, expr.subject), name)


def spot(v: Voice, expr: ex.Expr) -> Phrase:
    """The place as somewhere that things come from or go to."""
    found = read_of(v, expr)
    if found and found[1] and is_named_for_contents(v, found[0]):
        return nouns.phrase(v, found[1])
    return nouns.phrase(v, nouns.resolved(v, expr))


def is_heap(v: Voice, expr: ex.Expr) -> bool:
    """Whether the place's name means the things in it: "your cubes", "the failed clients"."""
    found = read_of(v, expr)
    if not found or is_named_for_contents(v, found[0]):
        return False
    name = v.label(found[0])
    return grammar.is_plural(name) and name not in lexicon.PLURAL_PLACES


def preposition(v: Voice, expr: ex.Expr) -> str:
    found = read_of(v, expr)
    if is_heap(v, expr):
        return v.say("place.among")
    if found and not (found[1] and is_named_for_contents(v, found[0])):
        is_surface = grammar.head(v.label(found[0])) in lexicon.SURFACES
        return v.say("place.on" if is_surface else "place.in")
    holder = found[1] if found and found[1] else nouns.resolved(v, expr)
    is_inside = is_place(holder.type) or grammar.head(v.noun_for(holder.type)) in lexicon.CONTAINERS
    if isinstance(holder, ex.Cells):
        is_inside = grammar.head(v.label(holder.grid)) not in lexicon.SURFACES
    return v.say("place.in" if is_inside else "place.on")


def inside(v: Voice, expr: ex.Expr) -> str:
    """ "in your hand", "on that space", "among the unsold deeds" """
    return f"{preposition(v, expr)} {spot(v, expr)}"


def sole_keeper(v: Voice, expr: ex.Expr) -> ex.Expr | None:
    """The player whose place it is, if players keep these pieces nowhere else."""
    found = read_of(v, expr)
    if not (found and v.names.is_purse(found[0])):
        return None
    # Pieces in a player's colour are theirs wherever they lie, so "give" would not say where.
    is_coloured = any(v.world.things[sort].owner for sort in found[0].sorts)
    return None if is_coloured and not is_heap(v, expr) else found[1]


def party(v: Voice, expr: ex.Expr) -> Phrase:
    """Who or what gives or gets pieces: "that player" for that player's cash."""
    keeper = sole_keeper(v, expr)
    return nouns.phrase(v, keeper) if keeper else spot(v, expr)


def holds_one(v: Voice, expr: ex.Expr) -> bool:
    cells = groups.ids(expr.type)
    if isinstance(expr.type, types.Thing) and cells and cells <= v.world.group("Cell"):
        return True
    limits = [family.holds and nouns.resolved(v, family.holds) for family in families(v, expr)]
    is_single = not isinstance(expr.type, types.Many) and bool(limits)
    return is_single and all(isinstance(n, ex.Constant) and n.value == 1 for n in limits)


def contents(v: Voice, expr: ex.Expr) -> Phrase:
    found = read_of(v, expr)
    if is_heap(v, expr) or (
        found and is_named_for_contents(v, found[0]) and not holds_one(v, expr)
    ):
        return nouns.phrase(v, expr)
    if holds_one(v, expr):
        return only(v, expr)
    if currency(v, expr):
        return number(v, expr)
    things = f"{v.names.plural(noun(v, expr))} {inside(v, expr)}"
    return Phrase(v.say("mention.the", noun=things), plural=True)


def number(v: Voice, expr: ex.Expr) -> Phrase:
    found = read_of(v, expr)
    money = currency(v, expr)
    if found and ((money and found[1]) or grammar.is_mass(v.label(found[0]))):
        return nouns.phrase(v, expr)
    if money:
        return Phrase(v.say("mention.the", noun=f"{grammar.kind_words(money)} {inside(v, expr)}"))
    things = contents(v, expr) if not holds_one(v, expr) or is_heap(v, expr) else None
    holder, name = (things.held if things else None) or (None, "")
    if holder and is_heap(v, expr):
        words = f"{name} {holder.does(v.say('place.has'))}"
    elif things:
        words = things.text.removeprefix("the ")
    else:
        words = f"{v.names.plural(noun(v, expr))} {inside(v, expr)}"
    return Phrase(v.say("mention.the", noun=v.say("number.of", things=words)))


def only(v: Voice, expr: ex.Expr) -> Phrase:
    """The one card or piece in a place that holds one."""
    found, thing = read_of(v, expr), noun(v, expr)
    if not (found and is_role(v, found[0])):
        return Phrase(v.say("mention.the", noun=f"{thing} {inside(v, expr)}"))
    name = v.link(found[0], role(v, found[0]))
    return nouns.belonging(v, nouns.phrase(v, found[1]), name) if found[1] else short(v.the(name))


def is_role(v: Voice, family: PlaceFamily) -> bool:
    """Whether a place for one thing is named as that thing: "drawn card", "breed", "played"."""
    if not (isinstance(family.holds, ex.Constant) and family.holds.value == 1):
        return False
    name = v.label(family)
    is_thing = f" {name}".endswith(f" {family_noun(v, family)}") or is_adjective(name)
    return is_thing and not is_named_for_contents(v, family)


def role(v: Voice, family: PlaceFamily) -> str:
    name = v.label(family)
    return f"{name} {family_noun(v, family)}" if is_adjective(name) else name


def holding(v: Voice, expr: ex.Expr) -> tuple[Phrase | None, str, str]:
    """Who holds what lies there, the key of the verb for that, and the plural for it."""
    found = read_of(v, expr)
    if found and found[1] and is_named_for_contents(v, found[0]):
        return (
            nouns.phrase(v, found[1]),
            "holds",
            v.link(found[0], v.names.plural(family_noun(v, found[0]))),
        )
    if is_heap(v, expr) and (held := nouns.phrase(v, nouns.resolved(v, expr)).held):
        return held[0], "has", held[1]
    return attrs.evolve(spot(v, expr), held=None), "holds", v.names.plural(noun(v, expr))
