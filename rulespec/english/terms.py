"""Definitions in words: a sentence for a derived value, or a table of its cases or parts."""

from __future__ import annotations

from collections.abc import Mapping

import attrs

from rulespec.english import (
    arithmetic,
    calls,
    clauses,
    drafts,
    flow,
    grammar,
    marks,
    nouns,
    quantities,
    totals,
    truths,
)
from rulespec.english.drafts import Draft, cell, heading, sentence
from rulespec.english.names import fixed_words, written
from rulespec.english.parts import Phrase
from rulespec.english.text import Block, Paragraph, Table
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import types

_LONGEST_BEFORE_IF = 70


def defined(v: Voice, define: ru.Define) -> Phrase:
    """What is being defined, with first mentions: "a toy's **attraction**"."""
    given = {variable: calls.introduced(v, variable) for variable in ru.inputs(define)}
    if isinstance(define.type, types.Truth):
        found = truths.truth(v, define, given, holds=True, defining=True)
        return Phrase(clauses.stated_as(v, found))
    own = written(define)
    if own and not (fixed_words(own) and define.subject):
        text = marks.plain(nouns.filled(v, own, given))
        plural = grammar.is_plural(text) and isinstance(define.type, types.Many)
        return Phrase(v.term(define, text), plural)
    said = nouns.named_value(v, define, given, v.term(define, v.label(define)))
    return quantities.as_number(v, said, define.type)


def define(v: Voice, define: ru.Define) -> tuple[Block, ...]:
    term = defined(v, define)
    unit = quantities.unit_of(v, define.type)
    with v.calling({define.subject: v.topic(define.subject)} if define.subject else {}):
        noted = flow.asides(v, [*define.notes, *(n for part in define.parts for n in part.notes)])
        if short := _in_short(v, define, term):
            return drafts.blocks([drafts.noted(Draft(short, define.span), noted)])
        if define in v.survey.raised:
            noted.insert(0, sentence(v.say("define.raised"), define.span))
        if define.value is None:
            return (*_parts(v, define, term), *drafts.aside_blocks(noted))
        if isinstance(define.type, types.Truth):
            term = Phrase(term.text + "," * (", " in term.text))
            text = v.say("define.truth", term=term, clause=clauses.stated(v, define.value))
        elif addends := totals.addends(v, define.value, unit):
            key = "define.add_up_each" if addends[0] else "define.add_up"
            text = v.say(key, term=term, each=addends[0], value=addends[1])
        elif shown := _shown_by_another(v, define):
            text = term.does(v.say("is.same", value=shown))
        else:
            value = totals.union(v, define.value) or quantities.number(v, define.value, unit)
            text = term.does(v.say("is.same", value=value))
    return drafts.blocks([drafts.noted(Draft(text, define.span), noted)])


def _in_short(v: Voice, define: ru.Define, term: Phrase) -> str | None:
    """A definition that would say nothing, or only repeat its own name."""
    value = define.value and nouns.resolved(v, define.value)
    if value is None or define.subject:
        return None
    if define in v.survey.raised:
        pieces = quantities.fixed(v, value)
        is_nothing = isinstance(pieces, Mapping) and not any(pieces.values())
        name = v.term(define, v.label(define))
        return v.say("define.only_raised", name=name) if is_nothing else None
    own = written(define)
    if not (own and isinstance(value, ex.Arithmetic | ex.Percent) and value.rounding):
        return None
    exact = quantities.number(v, attrs.evolve(value, rounding=None))
    is_its_name = marks.plain(exact.text) == marks.plain(nouns.filled(v, own, {}))
    return term.does(v.say("define.rounded", way=value.rounding)) if is_its_name else None


def _shown_by_another(v: Voice, define: ru.Define) -> str | None:
    """A field of something else that goes by the same name: "what its tile shows for its side"."""
    match define.value and nouns.resolved(v, define.value):
        case ex.Read(ru.Table(is_field=True) as field, owner, arguments) if owner:
            if v.label(field) == v.label(define) and arguments:
                keys = grammar.listed(nouns.phrase(v, one).text for one in arguments)
                return v.say("define.shown", owner=nouns.phrase(v, owner), keys=keys)
    return None


def part(v: Voice, part: ru.Part, unit: str | None = None) -> str:
    value = quantities.number(v, part.value, unit).text
    if part.role != "case":
        if part.role == "minus" and arithmetic.terms_of(v, part.value)[1]:
            value = arithmetic.term(v, part.value, unit)  # All of it is taken away.
        each, value = totals.addends(v, part.value, unit) or (None, value)
        value = v.say(f"define.{part.role}", value=value)
        value = v.say("define.for_each", each=each, order=value) if each else value
    if part.guard:
        return v.say("define.if", value=value, clause=clauses.stated(v, part.guard))
    return v.say("define.otherwise", value=value) if part.role == "case" else value


def _parts(v: Voice, define: ru.Define, term: Phrase) -> tuple[Block, ...]:
    unit, parts = quantities.unit_of(v, define.type), define.parts
    if isinstance(define.type, types.Truth):
        term = Phrase(v.say("clause.whether", clause=term))
    is_named = any(one.waivers for one in parts)
    is_pair = parts[0].role == "case" and len(parts) == 2 and not (parts[1].guard or is_named)
    if is_pair and len(quantities.number(v, parts[0].value, unit)) <= _LONGEST_BEFORE_IF:
        text = term.does(v.say("is.same", value=part(v, parts[0], unit)))
        usual = quantities.number(v, parts[1].value, unit)
        other = v.say("define.else_many" if term.plural else "define.else", value=usual)
        return (Paragraph((sentence(text, parts[0].span), sentence(other, parts[1].span))),)
    rows = []
    for one in parts:
        name = grammar.capital(marks.clean(grammar.words(one.name or "")))
        value = quantities.number(v, one.value, unit).text
        guard = clauses.stated(v, one.guard) if one.guard else None
        if one.role == "case":
            when = marks.capital(guard or v.say("flow.otherwise"))
            row = [f"{when} ({name})" if one.waivers else when, marks.capital(value)]
        else:
            row = [name, marks.capital(part(v, one, unit))]
        rows.append(tuple(cell(words, one.span) for words in row))
    if parts[0].role == "case":
        lead, head = term.does(v.say("define.by_cases")), [v.say("define.case"), v.label(define)]
    else:
        lead, head = (
            term.does(v.say("define.by_terms")),
            [v.say("define.term"), v.say("define.value")],
        )
    heads, is_read_down = tuple(map(heading, head)), parts[0].role == "case"
    table = Table(heads, tuple(rows), span=define.span, is_read_down=is_read_down)
    return Paragraph((sentence(lead + ":", define.span),)), table
