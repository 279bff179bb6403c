"""Collections with a quantifier: "a toy whose pile is not full", "each of your deeds"."""

from __future__ import annotations

import attrs

from rulespec.english import arithmetic, clauses, grammar, lexicon, marks, nouns, places, quantities
from rulespec.english.parts import Phrase, short
from rulespec.english.survey import mentions
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import types

_PLURAL = ("the", "bare", "all", "count", "any_number")

_OF_A_PILE: dict[str, str] = {"first": "bottom", "last": "top"}


@attrs.frozen
class Group:
    """A noun with the words `after` it, or else a part of a `whole` that has a name of its own."""

    noun: str
    after: str = ""
    whole: Phrase | None = None
    order: str = ""
    narrowed: tuple[ex.Binding, ...] = ()
    is_others: bool = False
    is_named: bool = False


def ids(type_: types.Type) -> frozenset[int]:
    item = type_.item if isinstance(type_, types.Many) else type_
    if isinstance(item, types.Amount):
        return item.sorts
    return item.ids if isinstance(item, types.Thing) else frozenset()


def _unwrapped(v: Voice, source: ex.Expr) -> ex.Expr:
    """The source without conversions that do not change what its items are."""
    while True:
        if isinstance(source, ex.Convert) and source.how in ("pieces", "fit", "list"):
            source = source.operand
        elif isinstance(source, ex.Local) and source.variable in v.stands_for:
            source = v.stands_for[source.variable]
        else:
            return source


def of(v: Voice, source: ex.Expr, noun: str | None = None, is_part: bool = False) -> Group:
    """With `is_part`, only those items count that are a `noun`."""
    source = _unwrapped(v, source)
    is_contents = isinstance(source, ex.Convert) and source.how == "contents"
    place = source.operand if isinstance(source, ex.Convert) and is_contents else source
    is_contents = is_contents or isinstance(source.type, types.Place)
    own = places.noun(v, place) if is_contents else v.noun_for(source.type)
    noun = noun or own
    if is_contents:
        if places.is_heap(v, place) and noun == own and not is_part:
            return _out_of(nouns.phrase(v, place), noun)
        return Group(noun, places.inside(v, place))
    match source:
        case ex.Word(word="everyone"):
            return Group(noun)
        case ex.Members(kind=kind):
            return Group(noun if v.label(kind) in (own, noun) else v.label(kind))
        case ex.Word(word="others"):
            return Group(noun, is_others=True)
        case ex.Cells() | ex.Convert(how="cells" | "cell"):
            return Group(noun, places.inside(v, source))
        case ex.Each(binding=binding):
            return of_binding(v, binding)
        case ex.InOrder():
            key = "group.clockwise" if source.clockwise else "group.counterclockwise"
            order = v.say(key, starting=starting_with(v, nouns.phrase(v, source.start).text))
            return attrs.evolve(of(v, source.items, noun), order=order)
        case ex.Best():
            noun, words = nouns.ranked_first(v, source.ranking, noun)
            if source.among:
                words += f" {v.say('place.among')} {nouns.phrase(v, source.among)}"
            return Group(noun, words.strip(), is_named=True)
        case ex.Range():
            return Group(noun, _between(v, source))
        case ex.Arithmetic("+", left, right) if not any(
            isinstance(nouns.resolved(v, side), ex.ListOf | ex.Constant | ex.Local)
            for side in (left, right)
        ):
            sides = [_where_from(v, side) for side in (source.left, source.right)]
            return Group(noun, grammar.listed(sides, "or"))
        case ex.Arithmetic("+") if options := _alternatives(v, source):
            return Group(noun, v.say("choose.options", options=options))
        case ex.Builtin(name="rows" | "columns"):
            return Group(noun)
    whole = nouns.phrase(v, source)
    if isinstance(source, ex.ListOf) and len(source.items) > 1:
        items = grammar.listed((nouns.phrase(v, item).text for item in source.items), "or")
        return Group(noun, v.say("choose.options", options=items))
    if after := _whereabouts(whole, v.names.plural(own)):
        return Group(noun, after)
    if noun == own and whole.plural and not is_part:
        return _out_of(whole, noun)
    is_line = grammar.head(marks.plain(whole.text)) in lexicon.SURFACES
    where = v.say("place.among" if whole.plural else "place.on" if is_line else "place.in")
    return Group(noun, f"{where} {whole}")


def _alternatives(v: Voice, joined: ex.Arithmetic) -> str | None:
    """ "one of its neighbours, or the king": an item of joined collections is from just one."""
    first, terms = arithmetic.terms_of(v, joined)
    if not isinstance(joined.type, types.Many) or any(sign != "+" for sign, _ in terms):
        return None
    said = []
    for side in (first, *(term for _, term in terms)):
        found = nouns.resolved(v, side)
        if isinstance(found, ex.ListOf):
            said += [nouns.phrase(v, item).text for item in found.items]
        elif isinstance(found.type, types.Thing | types.Number):
            said.append(nouns.phrase(v, found).text)
        else:
            said.append(some(v, side, "a").text)
    return f", {v.say('clause.or')} ".join(said)


def starting_with(v: Voice, start: str) -> str:
    return v.say(
        "group.beginning" if "start" in marks.plain(start) else "group.starting", start=start
    )


def _out_of(whole: Phrase, noun: str) -> Group:
    """One of "the spare tokens" is "a spare token", but one of "your cubes" stays that."""
    if whole.held and whole.held[0] is None:
        name = whole.held[1]
        head = grammar.head(marks.plain(name))
        if head not in lexicon.ONLY_PLURAL and marks.plain(name).endswith(head):
            return Group(name.replace(head, grammar.singular(head), 1), is_named=True)
    return Group(noun, whole=whole)


def _whereabouts(whole: Phrase, many: str) -> str | None:
    """ "next to your cat", out of "the faces next to your cat"."""
    start, plain = f"the {many} ", marks.plain(whole.text)
    if plain.startswith(start) and plain[len(start) :].split(" ")[0] in lexicon.WHEREABOUTS:
        return whole.text.replace(start, "", 1) if start in whole.text else None
    return None


def _where_from(v: Voice, source: ex.Expr) -> str:
    group = of(v, source)
    if group.after and not (group.narrowed or group.order):
        return group.after
    return f"{v.say('place.among')} {nouns.phrase(v, source)}"


def _between(v: Voice, source: ex.Range) -> str:
    unit = quantities.unit_of(v, source.low.type) or quantities.unit_of(v, source.high.type)
    unit = unit or places.currency(v, source.high)
    low, high = nouns.phrase(v, source.low, unit), nouns.phrase(v, source.high, unit)
    ends = quantities.fixed(v, source.low), quantities.fixed(v, source.high)
    is_pair = isinstance(ends[0], int) and ends[1] == ends[0] + 1
    return v.say("group.either" if is_pair else "group.between", low=low, high=high)


def of_binding(v: Voice, binding: ex.Binding, noun: str | None = None) -> Group:
    variable = binding.variable
    if noun is None and (one := _one_sort(v, binding)):
        return attrs.evolve(of(v, binding.source, one, is_part=True), noun=one)
    is_narrower = bool(ids(binding.source.type) - ids(variable.type))
    own = v.noun_of(variable) if variable.kind or is_narrower else None
    group = of(v, binding.source, noun or own, is_part=is_narrower and not binding.implied)
    return attrs.evolve(group, narrowed=(*group.narrowed, binding))


def _one_sort(v: Voice, binding: ex.Binding) -> str | None:
    """ "food", if all that the binding asks is that a piece or a card be that."""
    match binding.where and nouns.resolved(v, binding.where):
        case ex.Compare("is", left, right) if isinstance(id_ := quantities.fixed(v, right), int):
            item = nouns.resolved(v, left)
            if not (
                isinstance(item, ex.Local) and item.variable is binding.variable and ids(left.type)
            ):
                return None
            if id_ in v.world.sorts and not v.world.things[id_].owner:
                return marks.clean(v.names.sort(id_))
            if id_ in v.world.cards:
                return marks.clean(v.names.card_noun(v.names.thing(id_)))
    return None


def of_that_sort(v: Voice, sort: ex.Expr) -> str | None:
    """ "of that kind", for the sort of piece that a variable with no name of its own stands for."""
    found = nouns.resolved(v, sort)
    if not (isinstance(found, ex.Local) and isinstance(found.type, types.Thing)):
        return None
    sorts, noun = found.type.ids, v.noun_of(found.variable)
    plain = (v.say("mention.that", noun=noun), v.the(noun))
    if not sorts <= set(v.world.sorts) or nouns.phrase(v, found).text not in plain:
        return None
    is_colour = all(v.names.colour(id_) in lexicon.ADJECTIVES for id_ in sorts)
    respect = v.say("noun.colour" if is_colour else "noun.kind")
    return v.say("clause.of", value=v.say("mention.that", noun=respect))


def quantified(v: Voice, group: Group, how: str, count: object = "") -> Phrase:
    """`how` is a key of [quantifier]. For "count", `count` is words such as "up to 2"."""
    plural, noun = how in _PLURAL, group.noun
    narrowing = []
    for binding in (binding for binding in group.narrowed if binding.where):
        adjective = None if group.whole else clauses.adjective(v, binding)
        if adjective:
            noun = f"{adjective} {noun}"
        else:
            is_among = group.whole is not None and how not in ("a", "each")
            many = plural or (is_among and clauses.hangs_on(v, binding))
            narrowing.append(clauses.relative(v, binding, many))
    parts = {"noun": noun, "nouns": plural_of(v, noun), "count": count}
    if group.whole:
        whole = group.whole.text.replace("the ", "", 1) if how == "bare" else group.whole
        text = v.say(f"part.{how}", whole=whole, **parts)
    else:
        text = v.say(f"{'other' if group.is_others else 'quantifier'}.{how}", **parts)
    close = [words for words in narrowing if words.startswith("of ") and not group.whole]
    far = " and ".join(words for words in narrowing if words not in close)
    rest = " ".join(filter(None, [*close, group.after, far]))
    if group.whole and far and how == "the" and " and " in group.whole.text:
        return Phrase(v.say("part.out_of", narrowing=far, whole=group.whole), plural=True)
    if not (rest or group.order or group.whole):
        return short(text, plural)
    if group.whole and not (rest or group.order) and how == "the":
        return group.whole
    return Phrase(f"{text} {rest}".rstrip() + (f", {group.order}" if group.order else ""), plural)


def plural_of(v: Voice, noun: str) -> str:
    plain = marks.plain(noun)
    head = grammar.head(plain)
    if plain == noun or head not in noun:
        return v.names.plural(noun)
    return noun.replace(head, v.names.plural(head), 1)


def some(v: Voice, source: ex.Expr, how: str) -> Phrase:
    return quantified(v, of(v, source), how)


def bound(v: Voice, binding: ex.Binding, how: str) -> Phrase:
    return quantified(v, of_binding(v, binding), how)


def all_of(v: Voice, source: ex.Expr) -> Phrase:
    group = of(v, source)
    if isinstance(source, ex.Each) and places.holds_one(
        v, nouns.resolved(v, source.binding.source)
    ):
        return quantified(v, group, "any")
    is_everything = not (group.after or group.whole or any(b.where for b in group.narrowed))
    return quantified(
        v, group, "all" if is_everything and not (group.is_others or group.is_named) else "the"
    )


def end_of(v: Voice, expr: ex.EndOf) -> Phrase:
    items = _unwrapped(v, expr.items)
    place = items.operand if isinstance(items, ex.Convert) and items.how == "contents" else items
    if isinstance(place.type, types.Place):
        is_pile = all(one.visibility == "face down" for one in places.families(v, place))
        end = _OF_A_PILE.get(expr.end, expr.end) if is_pile else expr.end
        key = "group.end" if end in ("top", "bottom") else "group.end_in"
        noun, where = places.noun(v, place), places.spot(v, place)
        return Phrase(v.say(key, end=end, noun=noun, place=where))
    group = of(v, items)
    if isinstance(items, ex.Each) and _fits_one_at_most(v, items.binding):
        return quantified(v, group, "one")
    end = "first" if expr.end in ("first", "bottom") else "last"
    source = items.binding.source if isinstance(items, ex.Each) else items
    if isinstance(source, ex.Convert) and source.how == "cells":
        is_column = any(ids(source.operand.type) <= set(g.columns.ids) for g in v.world.grids)
        end = v.say(f"group.{end}_in_{'column' if is_column else 'row'}")
    said = quantified(v, group, "end", end)
    if (
        isinstance(items, ex.Members)
        and items.kind.family == "kind"
        and not v.is_player(items.type)
    ):
        name = marks.clean(v.names.thing(items.kind.ids[0 if end == "first" else -1]))
        return Phrase(v.say("group.namely", one=said, name=name))
    if isinstance(items, ex.Best):
        tie = "tied" if v.is_player(items.type) else "equal"
        return Phrase(v.say(f"group.{end}_if_{tie}", one=quantified(v, group, "one")))
    return said


def counted(v: Voice, source: ex.Expr, after_a_figure: bool = False) -> str:
    """What is counted: "cats in the office", and after a figure "of your deeds"."""
    group = of(v, source)
    said = quantified(v, group, "bare").text
    if group.whole and not marks.plain(group.whole.text).startswith("the ") and after_a_figure:
        return f"of {said}"
    return said


def _fits_one_at_most(v: Voice, binding: ex.Binding) -> bool:
    """Whether the condition asks for one value of a field in which no two things are alike."""
    test = binding.where
    if not (isinstance(test, ex.Compare) and test.operator == "is"):
        return False
    field = nouns.resolved(v, test.left)
    if not (isinstance(field, ex.Read) and isinstance(field.what, ru.Table) and field.subject):
        return False
    values = [row.value for row in field.what.rows.values() if isinstance(row.value, int)]
    is_own = isinstance(field.subject, ex.Local) and field.subject.variable is binding.variable
    is_fixed = not mentions(binding.variable, test.right)
    return is_own and is_fixed and len(set(values)) == len(field.what.rows)


def with_its_name(v: Voice, said: Phrase, variable: ex.Variable) -> str:
    """The words, and what the variable will be called if that is not "that lure"."""
    own = v.own_name(variable)
    is_plain = not own or marks.plain(said.text).endswith(f" {v.names.plural(own)}")
    return said.text if is_plain else v.say("choose.named", choice=said, name=own)
