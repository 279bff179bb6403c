"""Expressions as noun phrases: "the top card of the deck", "that toy's pile"."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Mapping
from typing import assert_never

import attrs

from rulespec.english import (
    arithmetic,
    built_ins,
    clauses,
    grammar,
    groups,
    lexicon,
    marks,
    places,
    quantities,
    totals,
)
from rulespec.english.names import bare, fixed_words, written
from rulespec.english.parts import YOU, Phrase, short
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import geometry, types
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model.notes import Prose, Written
from rulespec_compiler.model.world import Kind, Named, PlaceFamily

Marker = Callable[[Named, str], str]

_SUPERLATIVES = ("best", "worst", "most", "fewest", "least", "highest", "lowest")


def resolved(v: Voice, expr: ex.Expr) -> ex.Expr:
    """The expression as written, or the argument that it stands for in an inlined rule."""
    expr = bare(expr)
    while isinstance(expr, ex.Local) and expr.variable in v.stands_for:
        expr = bare(v.stands_for[expr.variable])
    return expr


def is_word(v: Voice, expr: ex.Expr | None, word: str) -> bool:
    found = expr and resolved(v, expr)
    return isinstance(found, ex.Word) and found.word == word


def phrase(v: Voice, expr: ex.Expr, unit: str | None = None) -> Phrase:
    """`unit` is the kind of number that a bare figure is taken to be, such as Money."""
    match expr:
        case ex.Constant():
            return constant(v, expr.value, expr.type, unit)
        case ex.Local(variable=variable):
            if variable in v.stands_for:
                return phrase(v, v.stands_for[variable], unit)
            return v.called(variable)
        case ex.Word(word="you"):
            return YOU
        case ex.Word(word="players") if v.nesting.can_be_fewer(expr):
            return Phrase(v.say("word.players_at_first"))
        case ex.Word(word=word):
            return Phrase(v.say(f"word.{word}"), word in ("everyone", "others", "winner"))
        case ex.Read(what) if v.survey.can_only_be_you(what) and not v.in_example:
            return YOU
        case ex.Read() if kind := v.survey.known_as.get(expr):
            return short(v.say("mention.that", noun=v.label(kind)))
        case ex.Read():
            return read(v, expr, unit)
        case ex.OneOf():
            return read(v, attrs.evolve(expr.reads[0], subject=expr.subject), unit)
        case ex.Raised():
            return phrase(v, expr.base, unit)
        case ex.Convert():
            return _converted(v, expr, unit)
        case ex.Cells(grid=grid):
            return short(v.say("mention.the", noun=v.link(grid, v.label(grid))))
        case ex.Members() | ex.Each() | ex.InOrder() | ex.Best():
            return groups.all_of(v, expr)
        case ex.Collect():
            return totals.collected(v, expr, unit)
        case ex.Percent() | ex.Arithmetic() | ex.Negative() | ex.Total() | ex.AmountOf():
            return arithmetic.phrase(v, expr, unit)
        case ex.Uses():
            return Phrase(v.say("number.uses", action=clauses.action_taken(v, expr)))
        case ex.ListOf(items=items):
            faces = [quantities.fixed(v, item) for item in items]
            if (
                isinstance(expr.type, types.Many)
                and groups.ids(expr.type)
                and all(isinstance(face, int) for face in faces)
            ):
                return constant(v, tuple(f for f in faces if isinstance(f, int)), expr.type, unit)
            return _listed(v, [phrase(v, item, unit).text for item in items])
        case ex.Range():
            low, high = phrase(v, expr.low, unit), phrase(v, expr.high, unit)
            return Phrase(v.say("group.range", low=low, high=high), plural=True)
        case ex.EndOf():
            return groups.end_of(v, expr)
        case ex.Random():
            group = groups.of(v, expr.items)
            if group.after and not group.whole:
                noun = v.say("group.random_noun", noun=group.noun)
                return groups.quantified(v, attrs.evolve(group, noun=noun), "a")
            return Phrase(v.say("group.random", one=groups.quantified(v, group, "a")))
        case ex.Builtin():
            return built_ins.phrase(v, expr)
        case ex.Combination():
            return _combination(v, expr)
        case ex.Compare() | ex.Logic() | ex.Not() | ex.IsIn() | ex.IsA() | ex.Fullness() | ex.Can():
            return Phrase(v.say("clause.whether", clause=clauses.stated(v, expr)))
        case _:
            assert_never(expr)


def _listed(v: Voice, items: list[str]) -> Phrase:
    """Things that go by a code share their noun: "toys Y01 and Y02"."""

    def noun(item: str) -> str:
        found = re.fullmatch(r"(?!the )([a-z ]+) [A-Z]\w*\d", item)
        return found[1] if found else ""

    said = []
    for shared, run in itertools.groupby(items, noun):
        alike = list(run)
        if shared and len(alike) > 1:
            codes = (item.removeprefix(f"{shared} ") for item in alike)
            alike = [f"{v.names.plural(shared)} {grammar.listed(codes)}"]
        said += alike
    return Phrase(grammar.listed(said) or v.say("noun.nothing"), len(items) > 1)


def constant(v: Voice, value: types.Value, type_: types.Type, unit: str | None = None) -> Phrase:
    if isinstance(value, Mapping):
        return quantities.fixed_amount(v, value)
    if isinstance(value, tuple):
        item = type_.item if isinstance(type_, types.Many) else types.NONE
        if not (isinstance(item, types.Thing) and v.world.has_copies(value)):
            return _listed(v, [constant(v, one, item, unit).text for one in value])
        runs = ((one, len(list(run))) for one, run in itertools.groupby(value))
        said = [
            marks.clean(v.names.copies(v.names.thing(one), count))
            if count > 1
            else constant(v, one, item).text
            for one, count in runs
        ]
        return attrs.evolve(_listed(v, said), plural=len(value) > 1)
    if value is not None and isinstance(type_, types.Number):
        return Phrase(marks.clean(v.names.number(value, type_.kind or unit)))
    if value and isinstance(type_, types.Thing | types.Place):
        label = marks.clean(v.names.the(value))
        thing = v.world.things[value]
        if v.world.is_copied(value):
            return Phrase(marks.clean(v.names.copies(v.names.thing(value), 1)))
        # A plain word is a better adjective than an owner: "the brown deeds".
        is_word = " " not in label and thing.kind and thing.kind.family == "kind"
        is_word = is_word and not (v.names.grid_of(thing.kind) or thing.title)
        return Phrase(label, owning=v.the(label)) if is_word else short(label)
    return Phrase(v.names.value(value, type_))


def belonging(v: Voice, owner: Phrase, name: str) -> Phrase:
    """ "your hand", "that toy's pile", or "the attraction of that lure's suit"."""
    plural = grammar.is_plural(marks.plain(name))
    held = (owner, name) if plural else None
    if owner.owning is None:
        return Phrase(v.say("mention.of", name=name, owner=owner), plural, held=held)
    text = f"{owner.owning} {name}"
    can_own = owner.is_pronoun and not plural and marks.plain(name).count(" ") < 2
    tail = f"{owner.tail}'s {name}" if owner.tail else name
    return Phrase(
        text, plural, text + "'s" if can_own else None, False, owner.root, tail, None, held
    )


def variables_of(what: ru.Readable) -> list[ex.Variable]:
    subject = None if isinstance(what, ru.Setting) else what.subject
    parameters = what.parameters if isinstance(what, ru.Table | ru.Define) else ()
    return [variable for variable in (subject, *parameters) if variable]


def given_to(v: Voice, expr: ex.Read) -> dict[ex.Variable, Phrase]:
    """Words for the subject and the arguments of a read."""
    given = [part for part in (expr.subject, *expr.arguments) if part]
    pairs = zip(variables_of(expr.what), given, strict=False)
    return {name: argument(v, part, name) for name, part in pairs}


def argument(v: Voice, expr: ex.Expr, parameter: ex.Variable) -> Phrase:
    if isinstance(parameter.type, types.Place):
        return places.party(v, expr)
    unit = quantities.unit_of(v, parameter.type)
    return (quantities.number if isinstance(expr.type, types.Number) else phrase)(v, expr, unit)


def filled(v: Voice, note: Written | Prose, given: Mapping[ex.Variable, Phrase]) -> str:
    """The author's words, with their holes filled and the words around them made to agree."""
    text = ""
    with v.calling(given), v.substituting({}):
        v.stands_for = {name: e for name, e in v.stands_for.items() if name not in given}
        parts = [marks.clean(part) if isinstance(part, str) else part for part in note.parts]
        while parts:
            part = parts.pop(0)
            if isinstance(part, str):
                text += part
                continue
            said = Phrase(v.label(part)) if isinstance(part, Kind) else _in_a_hole(v, part)
            words, after = said.text, parts[0] if parts and isinstance(parts[0], str) else ""
            verb = after.split(" ")[1] if after.startswith(" ") else ""
            if said.owning and after.startswith("'s"):
                words, parts[0] = said.owning, after[2:]
            elif said.is_pronoun and (grammar.is_finite(verb) or grammar.is_plural(verb)):
                words, parts[0] = said.does(verb), after[len(verb) + 1 :]
            elif after:
                parts[0] = grammar.after_figure(words, after)
            text = _after_an_article(text, words)
    return text


def _in_a_hole(v: Voice, expr: ex.Expr) -> Phrase:
    """An author who writes "house {cat_goal} cats" wants a figure, wherever there is one."""
    found = resolved(v, expr)
    if isinstance(found, ex.Read) and isinstance(found.what, ru.Setting):
        if found.type != types.TRUTH:
            return constant(v, found.what.value, found.what.type)
    elif isinstance(found, ex.Read | ex.Arithmetic) and (said := quantities.as_figures(v, found)):
        return Phrase(said)
    return phrase(v, expr)


def _after_an_article(before: str, words: str) -> str:
    """Fills a hole so that "a {shop}" is neither "a that shop" nor "a owl"."""
    start, _, last = before.rstrip(" ").rpartition(" ")
    if last == "that" and words.startswith("that "):
        return f"{start} {words}".lstrip()
    if last not in ("a", "an", "the") or not before.endswith(" "):
        return before + words
    start += " " * bool(start)
    if marks.plain(words).split(" ")[0] in lexicon.DETERMINERS:
        return start + words
    return f"{start}{last if last == 'the' else grammar.article(marks.plain(words))} {words}"


def read(v: Voice, expr: ex.Read, unit: str | None = None) -> Phrase:
    what = expr.what
    if isinstance(what, PlaceFamily):
        return places.named(v, expr)
    if isinstance(what.type, types.Truth):
        return Phrase(v.say("clause.whether", clause=clauses.stated(v, expr)))
    if isinstance(what, ru.Setting):
        value = constant(v, what.value, what.type, unit)
        if what in v.survey.raised:
            return Phrase(v.say("number.raised", name=v.link(what, v.label(what)), value=value))
        return value
    if isinstance(what, ru.Track) and what.is_counter:
        return Phrase(v.say("number.counter", name=v.label(what)))
    if by_players := quantities.by_player_count(v, expr, lambda value: value):
        return Phrase(by_players)
    if is_own_piece(v, expr):
        return own_piece(v, expr)
    given = given_to(v, expr)
    own = written(what)
    owner = next(iter(given.values())) if len(given) == 1 else None
    if own and owner and (name := _name_before_its_owner(own, owner)):
        return belonging(v, owner, v.link(what, name))
    if own and not (fixed_words(own) and expr.subject):
        text = filled(v, own, given)
        if fixed_words(own) and text.split(" ")[0] not in lexicon.DETERMINERS:
            text = v.say("mention.the", noun=text)
        plural = grammar.is_plural(marks.plain(text)) and isinstance(what.type, types.Many)
        return Phrase(v.link(what, text), plural)
    name = v.link(what, value_name(v, what))
    is_old = what is v.being_set and v.label(what).split(" ")[0] not in lexicon.POINTING
    return named_value(v, what, given, v.say("mention.current", name=name) if is_old else name)


def _name_before_its_owner(own: Written, owner: Phrase) -> str | None:
    """ "deed" in "the deed for {space}", where "its deed" or "the brown deed" is better."""
    start, *rest = own.parts
    found = re.fullmatch(r"the (\w+) (for|of|in) ", start) if isinstance(start, str) else None
    if not (found and len(rest) == 1 and isinstance(rest[0], ex.Local)):
        return None
    is_adjective = owner.owning == f"the {owner}"
    return (
        found[1] if is_adjective or (owner.root and owner.is_pronoun and found[2] != "in") else None
    )


def value_name(v: Voice, what: ru.Table | ru.Track | ru.Define) -> str:
    """Its name as a noun. A table such as `sign.beats` is named by a verb."""
    name = v.label(what)
    is_relation = isinstance(what.type, types.Thing) and what.subject and grammar.is_finite(name)
    return f"{v.noun_for(what.type)} that it {name}" if is_relation else name


def named_value(
    v: Voice, what: ru.Table | ru.Track | ru.Define, given: Mapping[ex.Variable, Phrase], name: str
) -> Phrase:
    plural = grammar.is_plural(marks.plain(name))
    if what.subject in given and what.subject:
        owner, others = given[what.subject], [one for one in given if one is not what.subject]
        is_for_them = len(others) == 1 and given[others[0]].text == "them"
        is_noun = marks.plain(name).split(" ")[-1] not in lexicon.PREPOSITIONS
        is_of_a_thing = is_noun and not v.is_player(what.subject.type)
        if is_for_them and is_of_a_thing and v.is_player(others[0].type):
            theirs = belonging(v, given[others[0]], name)  # Not "its strength for them".
            return Phrase(v.say("mention.for", value=theirs, arguments=owner), plural)
        said = belonging(v, owner, name)
    else:
        said = short(v.the(name), plural)
        said = attrs.evolve(said, held=(None, name) if plural else None)
    arguments = [
        _for_parameter(v, parameter, words)
        for parameter, words in given.items()
        if parameter is not what.subject and parameter.name != "players"
    ]
    if not arguments:
        return said
    if marks.plain(name).split(" ")[-1] in lexicon.PREPOSITIONS:
        return Phrase(f"{said} {grammar.listed(arguments)}", plural)
    return Phrase(v.say("mention.for", value=said, arguments=grammar.listed(arguments)), plural)


def _for_parameter(v: Voice, parameter: ex.Variable, words: Phrase) -> str:
    name = grammar.words(parameter.name)
    is_figure = isinstance(parameter.type, types.Number) and words.text[:1].isdigit()
    if is_figure and (words.text.isdigit() or parameter.kind):
        plural = grammar.is_plural(name) and words.text.isdigit()
        return grammar.counted(int(words.text), name) if plural else f"{name} {words}"
    is_unexplained = isinstance(parameter.type, types.Number) and not (
        grammar.is_mass(name) or words.is_pronoun
    )
    if is_unexplained and grammar.singular(name) not in words.text and not grammar.is_plural(name):
        return v.say("mention.equal_to", name=name, value=words)
    return words.text


def is_own_piece(v: Voice, expr: ex.Expr) -> bool:
    """Whether it is `your.house`: the sort of piece in a player's colour."""
    if not (isinstance(expr, ex.Read) and expr.subject and isinstance(expr.type, types.Thing)):
        return False
    sorts = [v.world.things[id_] for id_ in expr.type.ids if id_ in v.world.sorts]
    is_built_in = expr.what not in v.survey.nodes and isinstance(expr.what, ru.Table)
    return is_built_in and bool(sorts) and all(sort.owner for sort in sorts)


def own_piece(v: Voice, expr: ex.Read) -> Phrase:
    assert expr.subject and isinstance(expr.type, types.Thing)
    owner, noun = phrase(v, expr.subject), v.noun_for(expr.type)
    if all(v.world.things[id_].count == 1 for id_ in expr.type.ids):
        return belonging(v, owner, noun)
    return Phrase(in_colour(v, grammar.a(noun), expr.subject))


def in_colour(v: Voice, pieces: str, owner: ex.Expr) -> str:
    colour = belonging(v, phrase(v, owner), v.say("noun.colour"))
    return v.say("mention.in_colour", pieces=pieces, colour=colour)


def _converted(v: Voice, expr: ex.Convert, unit: str | None) -> Phrase:
    match expr.how:
        case "contents":
            return places.contents(v, expr.operand)
        case "number":
            return places.number(v, expr.operand)
        case "only":
            return places.only(v, expr.operand)
        case "amount":
            return quantities.as_amount(v, expr)
        case "place" | "cell" | "cells" | "pieces" | "list" | "fit":
            return phrase(v, expr.operand, unit)
        case _:
            assert_never(expr.how)


def _combination(v: Voice, expr: ex.Combination) -> Phrase:
    fixed = [quantities.fixed(v, part) for part in expr.parts]
    known = tuple(part for part in fixed if isinstance(part, int))
    if len(known) == len(fixed) and (id_ := geometry.combine(v.world, expr.kind, known)):
        return short(marks.clean(v.names.the(id_)))
    grid = v.names.grid_of(expr.kind)
    names = [v.label(field) for field in expr.kind.fields]
    if grid:
        names = [v.label(grid.columns), v.label(grid.rows), v.say("noun.side")]
    pairs = [
        v.say("mention.whose", name=name, value=phrase(v, part))
        for name, part in zip(names, expr.parts, strict=False)
    ]
    return Phrase(v.say("mention.the", noun=f"{v.label(expr.kind)} {grammar.listed(pairs)}"))


def ranked_first(v: Voice, ranking: ru.Ranking, noun: str) -> tuple[str, str]:
    """The noun and the words after it: "player", "with the best interest"."""
    name = v.label(ranking)
    first, *rest = name.split(" ")
    if (
        noun
        and rest
        and name.endswith(f" {noun}")
        and (first in _SUPERLATIVES or first.endswith("est"))
    ):
        return f"{v.link(ranking, name.removesuffix(f' {noun}'))} {noun}", ""
    if first in _SUPERLATIVES and rest:
        return noun, v.say("group.with_the", name=v.link(ranking, name))
    if not rest and first.endswith("est"):
        return f"{v.link(ranking, name)} {noun}", ""
    return noun, v.say("group.ranked", name=v.link(ranking, name))
