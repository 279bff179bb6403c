"""Comparisons and membership as clauses, in the idioms that a rulebook uses."""

from __future__ import annotations

from collections.abc import Mapping

import attrs

from rulespec.english import (
    clauses,
    grammar,
    groups,
    lexicon,
    marks,
    nouns,
    places,
    quantities,
    tallies,
    truths,
)
from rulespec.english.names import fixed_words, written, written_for
from rulespec.english.parts import YOU, Clause, Phrase, Simple, Whole
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import types

_KEYS = {"is": "same", "<": "less", "<=": "at_most", ">": "more", ">=": "at_least"}
_OPPOSITE = {"same": "different", "less": "at_least", "at_most": "more"}
_OPPOSITE |= {after: before for before, after in _OPPOSITE.items()}
_MIRRORED = {"less": "more", "more": "less", "at_most": "at_least", "at_least": "at_most"}
_CLASSIFIERS = ("type", "kind", "sort", "category", "class", "terrain")
_PICTURES = ("feature", "icon", "symbol", "picture")


def compare(v: Voice, expr: ex.Compare, holds: bool) -> Clause:
    how = _KEYS[expr.operator] if holds else _OPPOSITE[_KEYS[expr.operator]]
    left, right = expr.left, expr.right
    if _is_figure(v, left) and not _is_figure(v, right):
        left, right, how = right, left, _MIRRORED.get(how, how)
    if isinstance(left.type, types.Truth) and _is_figure(v, right):
        return clauses.clause(v, left, bool(quantities.fixed(v, right)) == (how == "same"))
    other = nouns.resolved(v, right)
    if isinstance(other, ex.Constant) and other.value is None:
        return _absent(v, left, how == "same")
    if how in ("same", "different") and (own := _in_its_own_words(v, left, right, how == "same")):
        return own
    if isinstance(left.type, types.Number):
        return (
            tallies.against_a_figure(v, left, how, right)
            or _all_alike(v, left, how, right)
            or tallies.against_a_number(v, left, how, right)
            or _numbers(v, left, how, right)
        )
    if isinstance(left.type, types.Many | types.Amount):
        return _with_the_order(v, _collections(v, left, how, right), left, right)
    if how in ("same", "different"):
        return _things(v, left, how, right)
    return Simple(nouns.phrase(v, left), v.say(f"ranks.{how}", value=nouns.phrase(v, right)))


def _is_figure(v: Voice, expr: ex.Expr) -> bool:
    return quantities.fixed(v, expr) is not None


def _in_its_own_words(v: Voice, left: ex.Expr, right: ex.Expr, same: bool) -> Clause | None:
    read, value = nouns.resolved(v, left), quantities.fixed(v, right)
    if not (isinstance(read, ex.Read) and isinstance(read.what, ru.Track)) or value is None:
        return None
    found = truths.phrased(v, read.what, nouns.given_to(v, read), value)
    return clauses.simple(v, found.subject, found.predicate, same) if found else None


def _absent(v: Voice, expr: ex.Expr, absent: bool) -> Clause:
    found, said = nouns.resolved(v, expr), nouns.phrase(v, expr)
    name = v.own_name(found.variable) if isinstance(found, ex.Local) else None
    if isinstance(found, ex.Read) and not places.is_place(found.type):
        own = fixed_words(written_for(found.what, None))
        if own and found.subject and is_a_position(v, found):
            where = v.say("is.at", value=marks.clean(own))
            return clauses.simple(v, nouns.phrase(v, found.subject), where, absent)
        if own:
            return Simple(
                said, v.say("is.same" if absent else "is.different", value=marks.clean(own))
            )
        name = None if written(found.what) or found.arguments else v.label(found.what)
    if name is None:
        if said.text.startswith("the "):
            rest = said.text.removeprefix("the ")
            one = f"{grammar.article(marks.plain(rest))} {rest}"
            return clauses.there_is(v, v.say("tally.none", nouns=rest) if absent else one, False)
        return clauses.simple(v, said, v.say("is.existing"), not absent)
    words = v.say("tally.none", nouns=name) if absent else grammar.a(name)
    if isinstance(found, ex.Read) and found.subject:
        return Simple(nouns.phrase(v, found.subject), v.say("tally.has", things=words))
    return clauses.there_is(v, words, False)


def is_a_position(v: Voice, read: ex.Read) -> bool:
    is_players = read.subject is not None and v.is_player(read.subject.type)
    return is_players and v.label(read.what) in lexicon.POSITIONS


def _all_alike(v: Voice, left: ex.Expr, how: str, right: ex.Expr) -> Clause | None:
    """The lowest against the highest of the same numbers: "your dice are all the same"."""
    one, other = nouns.resolved(v, left), nouns.resolved(v, right)
    if not (isinstance(one, ex.Total) and isinstance(other, ex.Total)):
        return None
    if {one.function, other.function} != {"min", "max"} or how not in ("same", "different"):
        return None
    items = nouns.phrase(v, one.items)
    if not items.plural or items.text != nouns.phrase(v, other.items).text:
        return None
    return Simple(items, v.say("is.uniform" if how == "same" else "is.mixed"))


def _numbers(v: Voice, left: ex.Expr, how: str, right: ex.Expr) -> Clause:
    unit = quantities.unit_in(v, left, right)
    one, other = quantities.number(v, left, unit), quantities.number(v, right, unit)
    if (
        (owner := owner_of(v, left))
        and owner is owner_of(v, right)
        and not v.called(owner).is_pronoun
    ):
        with v.calling({owner: v.pronoun(owner)}):
            other = attrs.evolve(quantities.number(v, right, unit), root=None)
    if other.root and other.root is not one.root and other.tail and not one.root:
        one, other, how = other, one, _MIRRORED.get(how, how)
    if ", " in one.text:
        one = Phrase(one.text + ",")
    if how in ("same", "different") and not _is_figure(v, right):
        how = "equal" if how == "same" else "unequal"
    return Simple(one, v.say(f"is.{how}", value=other))


def owner_of(v: Voice, expr: ex.Expr) -> ex.Variable | None:
    """The variable whose own value this is."""
    read = nouns.resolved(v, expr)
    is_plain = isinstance(read, ex.Read) and not read.arguments and not written(read.what)
    subject = (
        nouns.resolved(v, read.subject)
        if isinstance(read, ex.Read) and is_plain and read.subject
        else None
    )
    return subject.variable if isinstance(subject, ex.Local) else None


def _with_the_order(v: Voice, found: Clause, left: ex.Expr, right: ex.Expr) -> Clause:
    """Says whether the order counts, where one side has an order."""
    one, other = left.type, right.type
    if not (isinstance(one, types.Many) and isinstance(other, types.Many)) or v.in_example:
        return found
    items = nouns.resolved(v, right)
    is_listed = isinstance(items, ex.ListOf | ex.Constant)
    is_uniform = isinstance(items, ex.ListOf) and (
        len({nouns.phrase(v, item).text for item in items.items}) < 2
    )
    if min(one.most, other.most) < 2 or is_uniform or (one.is_set and (other.is_set or is_listed)):
        return found
    if one.is_set or other.is_set:
        key = "order.any"
    elif not is_listed:
        key = "order.same"
    else:
        key = "order.upwards" if places.is_place(nouns.resolved(v, left).type) else "order.given"
    if isinstance(found, Simple):
        is_said = v.say("is.in_order", things="").partition(" ")[2].strip() in found.predicate
        return found if is_said else Simple(found.subject, v.say(key, clause=found.predicate))
    return Whole(v.say(key, clause=clauses.stated_as(v, found)))


def _collections(v: Voice, left: ex.Expr, how: str, right: ex.Expr) -> Clause:
    found, items = nouns.resolved(v, left), nouns.resolved(v, right)
    unit = quantities.unit_in(v, found.value if isinstance(found, ex.Collect) else left)
    things, same = nouns.phrase(v, right, unit), how == "same"
    if (read := places.read_of(v, found)) and places.is_role(v, read[0]):
        return Simple(places.only(v, found), v.say(f"is.{how}", value=things))
    if places.is_place(found.type) and not places.is_heap(v, found):
        key = "is.holding" if v.in_example else "is.holding_just"
        return clauses.simple(v, places.spot(v, found), v.say(key, things=things), same)
    if isinstance(found, ex.Best) and isinstance(items, ex.ListOf) and len(items.items) == 1:
        only = groups.some(v, found, "one").text.removeprefix("the ")
        return clauses.simple(v, things, v.say("is.only", noun=only), same)
    if (
        v.in_example
        and isinstance(left.type, types.Amount)
        and (keeper := places.sole_keeper(v, found))
    ):
        own = things.text.removesuffix(nouns.in_colour(v, "", keeper))
        return clauses.simple(v, nouns.phrase(v, keeper), v.say("tally.has", things=own), same)
    said, pieces = nouns.phrase(v, left), quantities.fixed(v, right)
    if said.held and isinstance(pieces, Mapping) and places.is_of_one_sort(v, found):
        holder, many = said.held
        return tallies.held(v, (holder, "has", many), how, sum(pieces.values()))
    if isinstance(found, ex.Collect) and isinstance(items, ex.ListOf) and not groups.ids(left.type):
        return clauses.simple(v, Phrase(said.text), v.say("is.in_order", things=things), same)
    is_path = isinstance(found, ex.Builtin) and found.name == "path"
    if is_path and same and isinstance(items, ex.ListOf) and items.items:
        route, *later = (nouns.phrase(v, item).text for item in items.items)
        for step in later:
            route = v.say("is.next_step", earlier=route, step=step)
        return Simple(said, v.say("is.leading", things=route))
    if (
        groups.ids(left.type)
        and isinstance(left.type, types.Many)
        and (places.is_place(found.type) or not said.plural)
    ):
        return clauses.simple(v, said, v.say("is.consisting", things=things), same)
    return Simple(said, v.say(f"is.{how}", value=things))


def _things(v: Voice, left: ex.Expr, how: str, right: ex.Expr) -> Clause:
    found, other, same = nouns.resolved(v, left), nouns.resolved(v, right), how == "same"
    if isinstance(found, ex.Builtin) and found.name == "occupant":
        cell = found.arguments[0]
        grid = v.world.grid_of(min(groups.ids(cell.type)))
        piece = nouns.in_colour(v, grammar.a(places.family_noun(v, grid.family)), right)
        return clauses.simple(v, nouns.phrase(v, cell), v.say("tally.holds", things=piece), same)
    choice = v.survey.choices.get(found.variable) if isinstance(found, ex.Local) else None
    if choice and v.survey.verbs_of(choice) and isinstance(other, ex.Constant):
        who = nouns.phrase(v, choice.player) if choice.player else YOU
        return clauses.simple(v, who, grammar.for_one(nouns.phrase(v, other).text), same)
    if isinstance(found, ex.Builtin) and found.name == "owner":
        owned = v.say("is.owned", value=nouns.phrase(v, right))
        return clauses.simple(v, nouns.phrase(v, found.arguments[0]), owned, same)
    if isinstance(found, ex.Read) and (idiom := _by_its_name(v, found, right, same)):
        return idiom
    return _alike(v, left, right, same)


def _is_named(v: Voice, expr: ex.Expr) -> bool:
    """Whether it is one thing that a reader can point to, and so needs no "the same as"."""
    match nouns.resolved(v, expr):
        case ex.Combination(parts=parts):
            return all(_is_figure(v, part) for part in parts)
        case ex.EndOf(items=ex.Members()):
            return True
    return _is_figure(v, expr)


def _alike(v: Voice, left: ex.Expr, right: ex.Expr, same: bool) -> Clause:
    """Two things as "is", "is the same as", "is the same colour as" or "matches"."""
    found, other = nouns.resolved(v, left), nouns.resolved(v, right)
    one, two = nouns.phrase(v, left), nouns.phrase(v, right)
    if two.root and not one.root:
        one, two = two, one
    key = "is.same" if same else "is.different"
    if _is_named(v, right):
        if isinstance(found, ex.Read) and not found.subject and two.text.startswith("no "):
            return clauses.there_is(v, two.text if same else grammar.a(two.text[3:]), False)
        face, many = quantities.fixed(v, right), None
        if isinstance(face, int) and v.world.is_copied(face):
            cards = marks.clean(v.names.plural(v.names.card_noun(v.names.thing(face))))
            many = marks.first_word(v.say(key, value=cards), grammar.for_many)
        return Simple(one, v.say(key, value=two), many)
    is_plain = [isinstance(side, ex.Local | ex.Word | ex.Combination) for side in (found, other)]
    ids = groups.ids(left.type)
    if all(is_plain) and ids and ids <= set(v.world.sorts):
        is_colour = all(v.names.colour(id_) in lexicon.ADJECTIVES for id_ in ids)
        respect = v.say("noun.colour" if is_colour else "noun.kind")
        key = "is.alike_in" if same else "is.unlike_in"
        return Simple(one, v.say(key, respect=respect, value=two))
    if isinstance(found, ex.Read) and isinstance(other, ex.Local) and other.variable.kind:
        is_printed = isinstance(found.what, ru.Table) and found.what.is_field
        if is_printed and v.label(found.what) != v.noun_of(other.variable) and not two.root:
            return clauses.simple(v, one, v.say("is.matching", value=two), same)
    if is_plain[0] == is_plain[1] and not v.is_player(left.type):
        key = "is.alike" if same else "is.unlike"
    return Simple(one, v.say(key, value=two))


def _by_its_name(v: Voice, read: ex.Read, right: ex.Expr, same: bool) -> Clause | None:
    """A value whose name says how it is read: "beats", "is a therapy room", "shows a dog"."""
    if not read.subject or read.arguments or places.is_place(read.type):
        return None
    if own := written(read.what):
        match own.parts:  # "the sign that {sign} beats"
            case (str(start), ex.Node(), str(verb)) if start.endswith(" that "):
                if grammar.is_finite(verb.strip()):
                    predicate = f"{v.link(read.what, verb.strip())} {nouns.phrase(v, right)}"
                    return Simple(nouns.phrase(v, read.subject), predicate) if same else None
        return None
    name, owner, value = (
        v.label(read.what),
        nouns.phrase(v, read.subject),
        quantities.fixed(v, right),
    )
    label = marks.clean(v.names.thing(value)) if isinstance(value, int) else None
    is_somewhere = isinstance(nouns.resolved(v, right), ex.Constant | ex.Local | ex.Combination)
    if is_a_position(v, read) and is_somewhere:
        return clauses.simple(v, owner, v.say("is.on", value=nouns.phrase(v, right)), same)
    if name == "owner":
        return clauses.simple(v, owner, v.say("is.owned", value=nouns.phrase(v, right)), same)
    if grammar.is_finite(name):
        return clauses.simple(v, owner, f"{name} {nouns.phrase(v, right)}", same)
    if label and name in _CLASSIFIERS:
        noun = v.noun_for(read.subject.type)
        sort = label.removesuffix(f" {noun}")
        return clauses.is_a(v, owner, f"{sort} {noun}", same, adjective=sort)
    if name in _PICTURES:
        shown = grammar.a(label) if label else nouns.phrase(v, right)
        return clauses.simple(v, owner, v.say("is.showing", value=shown), same)
    return None


def beaten_by(v: Voice, test: ex.Expr, rival: ex.Variable) -> str | None:
    """ "has a lower level": what no rival may do, if `deed.level <= rival.level` is to hold.

    The thing compared goes unsaid, so it must be what the definition is about.
    """
    if not (isinstance(test, ex.Compare) and test.operator in ("<=", ">=")):
        return None
    one, other = nouns.resolved(v, test.left), nouns.resolved(v, test.right)
    if not (isinstance(one, ex.Read) and isinstance(other, ex.Read) and one.what is other.what):
        return None
    subject = v.host.subject if isinstance(v.host, ru.Define) else None
    name = v.label(one.what)
    if (owner_of(v, one), owner_of(v, other)) != (subject, rival) or grammar.is_plural(name):
        return None
    key = "is.lower" if test.operator == "<=" else "is.higher"
    return v.say(key, name=v.link(one.what, name))


def is_a(v: Voice, expr: ex.IsA, holds: bool) -> Clause:
    found, kind = nouns.resolved(v, expr.subject), v.label(expr.kind)
    if isinstance(found, ex.Read) and found.subject and v.label(found.what) in _PICTURES:
        shows = v.say("is.showing", value=grammar.a(kind))
        return clauses.simple(v, nouns.phrase(v, found.subject), shows, holds)
    is_sure = types.is_optional(found.type) and groups.ids(found.type) <= set(expr.kind.ids)
    if is_sure and isinstance(found, ex.Local) and v.own_name(found.variable):
        return _absent(v, found, not holds)
    is_sorted = isinstance(found, ex.Read) and v.label(found.what) in _CLASSIFIERS
    if isinstance(found, ex.Read) and found.subject and is_sorted and len(expr.kind.ids) <= 3:
        sorts = marks.clean(grammar.listed(map(v.names.thing, expr.kind.ids), "or"))
        noun = f"{sorts} {v.noun_for(found.subject.type)}"
        return clauses.is_a(v, nouns.phrase(v, found.subject), noun, holds, adjective=sorts)
    return clauses.is_a(v, nouns.phrase(v, expr.subject), kind, holds)


def membership(v: Voice, expr: ex.IsIn, holds: bool) -> Clause:
    item, found = nouns.phrase(v, expr.item), nouns.resolved(v, expr.collection)
    unit, key = quantities.unit_in(v, expr.item), "is.same" if holds else "is.different"
    if nouns.is_word(v, found, "everyone"):
        return Simple(item, v.say("is.playing" if holds else "is.eliminated"))
    if clauses.is_location(v, expr.collection):
        place = expr.collection
        while isinstance(place, ex.Convert) and place.how in ("contents", "pieces"):
            place = place.operand
        where = places.inside(v, place)
    elif isinstance(found, ex.Word) and found.word == "others":
        where = groups.some(v, found, "a").text
        read = nouns.resolved(v, expr.item)
        if isinstance(read, ex.Read) and read.subject and v.label(read.what) == "owner":
            thing = nouns.phrase(v, read.subject)
            return clauses.simple(v, thing, v.say("is.owned", value=where), holds)
    elif isinstance(found, ex.ListOf) and isinstance(found.type, types.Many) and found.items:
        options = [nouns.phrase(v, one, unit).text for one in found.items]
        if not holds and len(options) == 2:
            return Simple(item, v.say("is.neither", one=options[0], other=options[1]))
        if not holds and len(options) > 2:
            return Simple(item, v.say("is.none_of", things=grammar.listed(options)))
        where = grammar.listed(options, "or")
    elif isinstance(found, ex.Range):
        low, high = nouns.phrase(v, found.low, unit), nouns.phrase(v, found.high, unit)
        where = v.say("group.between", low=low, high=high)
    else:
        things = nouns.phrase(v, expr.collection, unit)
        is_one = things.plural and (
            isinstance(found, ex.Local | ex.Read) or " among " in things.text
        )
        among = v.say(key, value=v.say("clause.among", things=things))
        one = v.say(key, value=v.say("clause.one_of", things=things)) if is_one else among
        return Simple(item, one, marks.first_word(among, grammar.for_many))
    return Simple(item, v.say(key, value=where))
