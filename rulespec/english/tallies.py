"""Comparisons that count things, as clauses: "you have more than 12 cubes", "the row is full"."""

from __future__ import annotations

import attrs

from rulespec.english import (
    built_ins,
    clauses,
    comparisons,
    grammar,
    groups,
    lexicon,
    marks,
    nouns,
    places,
    quantities,
    totals,
)
from rulespec.english.parts import YOU, Clause, Phrase, Simple
from rulespec.english.survey import mentions
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import types
from rulespec_compiler.model.world import PlaceFamily


def _tally(v: Voice, how: str, count: int, many: str) -> tuple[str, bool]:
    """ "at least 3 wins", and whether that is a plural."""
    if (how, count) in (("same", 0), ("less", 1), ("at_most", 0)):
        return v.say("tally.none", nouns=many), not grammar.is_mass(marks.plain(many))
    if (how, count) in (("different", 0), ("more", 0)):
        how, count = "at_least", 1
    if (how, count) == ("at_least", 1) and grammar.head(marks.plain(many)) in lexicon.ONLY_PLURAL:
        return v.say("mention.some", nouns=many), True
    if count == 1 and not many.startswith("of "):
        plain = marks.plain(many)
        head = grammar.head(plain)
        many = many.replace(head, grammar.singular(head), 1)
    how = "given" if how == "same" and v.in_example else how
    return v.say(f"tally.{how}", count=grammar.digits(count), nouns=many), count != 1


def held(v: Voice, holding: tuple[Phrase | None, str, str], how: str, count: int) -> Clause:
    holder, verb, many = holding
    things, plural = _tally(v, how, count, many)
    if holder is None:
        return clauses.there_is(v, things, plural)
    return Simple(holder, v.say(f"tally.{verb}", things=things))


def _holder_of(v: Voice, items: ex.Expr) -> tuple[Phrase | None, str, str]:
    found = nouns.resolved(v, items)
    if isinstance(found.type, types.Place):
        return places.holding(v, found)
    if nouns.is_word(v, found, "everyone"):
        return None, "has", v.say("tally.still_in")
    if isinstance(found, ex.Each) and (owner := owner_in(v, found.binding, found.binding.where)):
        pieces = groups.bound(v, attrs.evolve(found.binding, where=None), "bare")
        return owner, "has", pieces.text
    if heap := nouns.phrase(v, items).held:
        return heap[0], "has", heap[1]
    tallied = isinstance(found, ex.Collect) and totals.tallied(v, found, "bare")
    return None, "has", tallied or groups.counted(v, items, after_a_figure=True)


def owner_in(v: Voice, binding: ex.Binding, test: ex.Expr | None) -> Phrase | None:
    """The player, if the test only asks whether a piece somewhere is of their colour."""
    match test and nouns.resolved(v, test):
        case ex.Compare("is", left, player) if not binding.implied:
            match nouns.resolved(v, left):
                case ex.Builtin("owner", (piece,)) if not mentions(binding.variable, player):
                    found = nouns.resolved(v, piece)
                    if isinstance(found, ex.Local) and found.variable is binding.variable:
                        return nouns.phrase(v, player)
    return None


def _unshared(v: Voice, items: ex.Expr) -> Phrase | None:
    """ "your pick", if the items are the players whose pick is the same as yours."""
    match nouns.resolved(v, items):
        case ex.Each(ex.Binding(variable, source, ex.Compare("is", left, right))):
            one, other = nouns.resolved(v, left), nouns.resolved(v, right)
            if not (isinstance(one, ex.Read) and isinstance(other, ex.Read) and other.subject):
                return None
            is_all = nouns.is_word(v, source, "everyone") or isinstance(source, ex.Members)
            is_same = one.what is other.what and not (one.arguments or mentions(variable, other))
            is_own = v.is_player(variable.type) and comparisons.owner_of(v, one) is variable
            if is_all and is_same and is_own:
                return nouns.phrase(v, other)
    return None


def against_a_figure(v: Voice, left: ex.Expr, how: str, right: ex.Expr) -> Clause | None:
    """A number of things against a figure: "you have more than 12 cubes"."""
    count, found = quantities.fixed(v, right), nouns.resolved(v, left)
    if not isinstance(count, int) or quantities.unit_in(v, left):
        return None
    is_one = (how, count) == ("same", 1)
    match found:
        case ex.Word(word="players"):
            many = v.names.plural(v.noun_for(v.world.player_type))
            return held(v, (None, "has", many), "given" if how == "same" else how, count)
        case ex.Total("count", items) if is_one and nouns.is_word(v, items, "everyone"):
            return Simple(Phrase(v.say("tally.last_player")), v.say("is.left"))
        case ex.Total("count", items) if is_one and (own := _unshared(v, items)):
            return Simple(own, v.say("is.unshared"))
        case ex.Total(function="count"):
            return held(v, _holder_of(v, found.items), how, count)
        case ex.Uses():
            action = clauses.action_taken(v, found)
            if (how, count) in (("same", 0), ("less", 1)):
                return Simple(YOU, v.say("is.untaken", action=action))
            if (how, count) in (("more", 0), ("at_least", 1), ("different", 0)):
                return Simple(YOU, v.say("is.taken", action=action))
        case ex.Read(what=ru.Track(is_counter=True)) if how in ("same", "different") and count > 0:
            name = v.say("number.nth", nth=grammar.ordinal(count), noun=v.label(found.what))
            return Simple(Phrase(v.say("noun.this")), v.say(f"is.{how}", value=name))
        case ex.Builtin(name="longest_line") if how in ("at_least", "less"):
            cells = groups.counted(v, found.arguments[0], after_a_figure=True)
            key = "is.line" if how == "at_least" else "is.no_line"
            return clauses.there_is(v, v.say(key, count=count, cells=cells), False)
        case ex.Arithmetic(operator="mod") if how in ("same", "different"):
            divisor = quantities.fixed(v, found.right)
            if (divisor, count) in ((2, 0), (2, 1)):
                key = "is.even" if (count == 0) == (how == "same") else "is.odd"
                return Simple(quantities.number(v, found.left), v.say(key))
            if count == 0:
                multiple = v.say("is.multiple", value=quantities.number(v, found.right))
                return clauses.simple(v, quantities.number(v, found.left), multiple, how == "same")
        case ex.Read() if how in ("same", "different") and quantities.is_a_die(v, found):
            return clauses.simple(
                v, nouns.phrase(v, left), v.say("is.showing", value=count), how == "same"
            )
        case ex.Builtin(name="row_from") if how == "same" or (how == "at_most" and count > 1):
            cell, player = (nouns.phrase(v, argument) for argument in found.arguments)
            side = nouns.belonging(v, player, v.say("noun.side"))
            key, row = "is.in_row" if how == "same" else "is.in_rows", built_ins.grid_word(v, "row")
            return Simple(cell, v.say(key, row=row, count=count, side=side))
        case ex.Read() if places.is_place(found.type):
            return held(v, places.holding(v, found), _at_the_top(v, found, how, count), count)
        case ex.Read() if heap := nouns.phrase(v, left).held:
            is_plain = grammar.head(marks.plain(heap[1])) != "means"
            how = _at_the_top(v, found, how, count)
            return held(v, (heap[0], "has", heap[1]), how, count) if is_plain else None
    return None


def _at_the_top(v: Voice, read: ex.Read, how: str, count: int) -> str:
    """ "Exactly" adds nothing to the most that there can be."""
    match read.what:
        case PlaceFamily(holds=ex.Constant(most)):
            is_top = most == count
        case ru.Track(type=types.Number(high=high)):
            is_top = high == count
        case _:
            is_top = False
    return "given" if how == "same" and is_top and count else how


def against_a_number(v: Voice, left: ex.Expr, how: str, right: ex.Expr) -> Clause | None:
    """A count against another number: "has at least as many spaces as there are players"."""
    found = nouns.resolved(v, left)
    if not (isinstance(found, ex.Total) and found.function == "count") or how == "different":
        return None
    holder, verb, many = _holder_of(v, found.items)
    is_players = nouns.is_word(v, right, "players")
    if is_players and how == "less" and nouns.is_word(v, found.items, "everyone"):
        return Simple(groups.some(v, found.items, "some"), v.say("is.eliminated"))
    count = v.say("as_many.players") if is_players else quantities.compared(v, right, many)
    things = v.say(f"as_many.{how}", nouns=many, count=count)
    if holder is None:
        return clauses.there_is(v, things, plural=True)
    return Simple(holder, v.say(f"tally.{verb}", things=things))


def _all_among(v: Voice, rest: ex.Expr, holds: bool) -> Clause | None:
    """ "the dice include 1, 2 and 3", for `[1, 2, 3] - dice is empty`."""
    match rest:
        case ex.Arithmetic("-", wanted, among, type=types.Many()):
            if isinstance(nouns.resolved(v, wanted), ex.ListOf | ex.Range):
                things = nouns.phrase(v, wanted)
                key = "including" if holds else "lacking_some" if things.plural else "lacking"
                return Simple(nouns.phrase(v, among), v.say(f"is.{key}", things=things))
    return None


def fullness(v: Voice, expr: ex.Fullness, holds: bool) -> Clause:
    found = nouns.resolved(v, expr.subject)
    if included := _all_among(v, found, holds):
        return included
    if not clauses.is_location(v, expr.subject):
        return held(v, _holder_of(v, expr.subject), "same" if holds else "more", 0)
    read = places.read_of(v, found)
    if read and places.is_role(v, read[0]):
        holder = nouns.phrase(v, read[1]) if read[1] else None
        name, is_there = v.link(read[0], places.role(v, read[0])), (expr.state == "full") == holds
        words = marks.a(name) if is_there else v.say("tally.none", nouns=name)
        return (
            Simple(holder, v.say("tally.has", things=words))
            if holder
            else clauses.there_is(v, words, False)
        )
    by_contents = read and (places.is_heap(v, found) or places.is_named_for_contents(v, read[0]))
    if expr.state == "empty" and by_contents:
        return held(v, places.holding(v, found), "same" if holds else "more", 0)
    limit = read and read[0].holds and quantities.fixed(v, read[0].holds)
    if expr.state == "full" and holds and isinstance(limit, int) and limit > 1:
        return held(v, places.holding(v, found), "given", limit)
    if expr.state == "full" and by_contents:
        holder = places.holding(v, found)[0] or Phrase("there")
        key = "is.without_space" if holds else "is.with_space"
        return Simple(holder, v.say(key, noun=places.noun(v, found)))
    place, predicate = places.spot(v, expr.subject), v.say(f"is.{expr.state}")
    if not holds:
        return clauses.simple(v, place, predicate, holds)
    return Simple(place, predicate, adjective=predicate.partition(" ")[2])
