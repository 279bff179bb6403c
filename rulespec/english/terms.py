"""Definitions in words: derived values, rankings, who wins and when the game ends."""

from __future__ import annotations

import re
from collections.abc import Mapping

import attrs

from rulespec.english import (
    calls,
    clauses,
    comparisons,
    drafts,
    flow,
    grammar,
    groups,
    marks,
    nouns,
    quantities,
    totals,
)
from rulespec.english.drafts import Draft, cell, heading, sentence
from rulespec.english.names import fixed_words, written
from rulespec.english.parts import YOU, Phrase
from rulespec.english.survey import mentions
from rulespec.english.text import Block, Paragraph, Table
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import types

_DONE = re.compile(r"the number of ([\w ]+?) that player has( \w+|)")


def defined(v: Voice, define: ru.Define) -> Phrase:
    """What is being defined, with first mentions: "a toy's **attraction**"."""
    given = {variable: calls.introduced(v, variable) for variable in ru.inputs(define)}
    if isinstance(define.type, types.Truth):
        found = clauses.truth(v, define, given, holds=True, defining=True)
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
    if parts[0].role == "case" and len(parts) == 2 and not parts[1].guard and not is_named:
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
    table = Table(tuple(map(heading, head)), tuple(rows), span=define.span)
    return Paragraph((sentence(lead + ":", define.span),)), table


def having(v: Voice, ranking: ru.Ranking, criterion: ru.Criterion, plural: bool = False) -> str:
    """The criterion as it follows a noun: "with the most wins", "whose hand is not empty"."""
    variable, value = ranking.variable, nouns.resolved(v, criterion.value)
    if isinstance(value, ex.Best):
        noun, after = nouns.ranked_first(v, value.ranking, "")
        return after or v.say("rank.who_is", name=noun.strip())
    if criterion.how in ("require", "prefer"):
        return clauses.relative(v, ex.Binding(variable, value, criterion.value), plural)
    with v.calling({variable: v.pronoun(variable)}):
        key = f"rank.{criterion.how}_for_{'whom' if v.is_player(variable.type) else 'which'}"
        return _superlative(v, variable, criterion) or v.say(
            key, value=quantities.number(v, criterion.value)
        )


def _superlative(v: Voice, variable: ex.Variable, criterion: ru.Criterion) -> str | None:
    how, value = criterion.how, nouns.resolved(v, criterion.value)
    if isinstance(value, ex.Builtin) and value.name == "distance":
        one, other = (quantities.number(v, argument) for argument in value.arguments)
        is_own = how == "lowest" and one.root is variable and one.tail and not one.plural
        return v.say("rank.closest", name=one.tail, value=other) if is_own else None
    if isinstance(value, ex.Total) and value.function in ("min", "max") and groups.ids(value.type):
        if how != {"min": "lowest", "max": "highest"}[value.function]:
            return None
        among = v.say("clause.among", things=nouns.phrase(v, value.items))
        return v.say(f"rank.{how}_value", name=f"{v.noun_for(value.type)} {among}")
    is_position = isinstance(value, ex.Read) and comparisons.is_a_position(v, value)
    if how == "highest" and is_position and nouns.phrase(v, value).root is variable:
        return v.say("rank.furthest")
    counted = value.items if isinstance(value, ex.Total) and value.function == "count" else None
    whole = nouns.phrase(v, counted or value)
    said = whole if whole.plural and whole.root is variable else nouns.phrase(v, criterion.value)
    if said.root is variable and said.tail:
        owner, _, name = said.tail.rpartition("'s ")
        if owner:
            return v.say(f"rank.{how}_of", owner=owner, name=name)
        is_mass = grammar.is_mass(marks.plain(name))
        return v.say(
            f"rank.{how}_{'count' if said.plural else 'mass' if is_mass else 'value'}", name=name
        )
    plain = marks.plain(said.text)
    if found := _DONE.fullmatch(plain):
        things = v.link(value.what, found[1]) if isinstance(value, ex.Read) else found[1]
        return v.say(f"rank.{how}_done", things=things, done=(found[2] + " ").lstrip())
    if isinstance(value, ex.Arithmetic) or ", " in plain or not said.text.startswith("the "):
        return None
    if said.text.startswith("the number of "):
        return v.say(f"rank.{how}_count", name=said.text.removeprefix("the number of "))
    return v.say(f"rank.{how}_value", name=said.text.removeprefix("the "))


def criterion(v: Voice, ranking: ru.Ranking, criterion: ru.Criterion) -> Draft:
    """One step of narrowing down those who are compared."""
    noun = v.noun_of(ranking.variable)
    is_test = criterion.how == "prefer" and not isinstance(
        nouns.resolved(v, criterion.value), ex.Best
    )
    key = "require" if criterion.how == "require" else "prefer" if is_test else "best"
    key = "first_best" if key == "best" and criterion is ranking.criteria[0] else key
    words = having(v, ranking, criterion, plural=key in ("require", "prefer"))
    text = v.say(f"rank.{key}", noun=noun, nouns=v.names.plural(noun), having=words)
    if criterion.guard:
        text = f"{v.say('flow.if', clause=clauses.stated(v, criterion.guard))}, {text}"
    return drafts.noted(Draft(text, criterion.span), flow.asides(v, criterion.notes))


def ranking(v: Voice, ranking: ru.Ranking) -> tuple[Block, ...]:
    with v.about(None):
        noun, after = nouns.ranked_first(v, ranking, v.noun_of(ranking.variable))
    name = v.label(ranking)
    best = marks.plain(f"{noun} {after}".strip()).replace(name, v.term(ranking, name), 1)
    criteria = [one for one in ranking.criteria if not one.in_a_program]
    if 0 < len(criteria) < 3 and all(
        one.how in ("highest", "lowest") and not one.guard for one in criteria
    ):
        said = [
            drafts.noted(
                Draft(v.say(key, best=best, having=having(v, ranking, one)), one.span),
                flow.asides(v, one.notes),
            )
            for key, one in zip(("rank.single", "rank.then"), criteria, strict=False)
        ]
        said.append(Draft(v.say("rank.still_tied" if criteria[1:] else "rank.tied"), ranking.span))
        whole = Draft("", more=tuple(said))
    elif _is_best_of_the_preferred(v, criteria):
        test, order = criteria
        many = v.names.plural(v.noun_of(ranking.variable))
        parts = {"having": having(v, ranking, order), "preferred": having(v, ranking, test, True)}
        said = [
            Draft(v.say("rank.among", best=best, nouns=many, **parts), order.span),
            Draft(v.say("rank.among_all", nouns=many), test.span),
            Draft(v.say("rank.tied"), ranking.span),
        ]
        noted = flow.asides(v, [*test.notes, *order.notes])
        whole = drafts.noted(Draft("", more=tuple(said)), noted)
    else:
        steps = tuple(criterion(v, ranking, one) for one in criteria)
        whole = Draft(v.say("rank.steps", best=best), ranking.span, sub=steps)
    return drafts.blocks([drafts.noted(whole, flow.asides(v, ranking.notes))])


def _is_best_of_the_preferred(v: Voice, criteria: list[ru.Criterion]) -> bool:
    match criteria:
        case [ru.Criterion("prefer", test, guard=None), ru.Criterion(how, guard=None)]:
            return how in ("highest", "lowest") and not isinstance(nouns.resolved(v, test), ex.Best)
    return False


def winner(v: Voice, ranking: ru.Ranking) -> tuple[Block, ...]:
    criteria = [one for one in ranking.criteria if not one.in_a_program]
    said: list[Draft] = []
    conditions = []
    while criteria and criteria[0].how == "require" and not criteria[0].guard:
        conditions.append(criteria.pop(0))
    is_shared = not any(
        mentions(ranking.variable, one) for one in ranking.criteria if one in conditions
    )
    if conditions:
        said += _to_win(v, ranking, conditions, is_shared, alone=not criteria)
    if criteria and not any(one.guard or one.how == "require" for one in criteria):
        said += _most_wins(v, ranking, criteria, among_some=bool(conditions))
    elif criteria:
        steps = [*(criterion(v, ranking, one) for one in criteria), Draft(v.say("win.left"))]
        said.append(Draft(v.say("win.steps"), ranking.span, sub=tuple(steps)))
    elif not conditions:
        said.append(Draft(v.say("win.survivors"), ranking.span))
    score = ranking.score
    if score and not any(one.value.span == score.span for one in ranking.criteria):
        with v.calling({ranking.variable: v.topic(ranking.variable)}):
            said.append(Draft(v.say("win.score", value=quantities.number(v, score)), score.span))
    found = [block for run in _paragraphs(said) for block in drafts.blocks([run])]
    return (*found, *drafts.aside_blocks(flow.asides(v, ranking.notes)))


def _paragraphs(said: list[Draft]) -> list[Draft]:
    runs: list[Draft] = []
    for draft in said:
        if runs and not runs[-1].sub:
            before = runs.pop()
            lead = attrs.evolve(draft, text=draft.text + ":" * bool(draft.sub), sub=())
            runs.append(Draft("", more=(before, lead), sub=draft.sub))
        else:
            runs.append(draft)
    return runs


def _to_win(
    v: Voice, ranking: ru.Ranking, conditions: list[ru.Criterion], is_shared: bool, alone: bool
) -> list[Draft]:
    values = tuple(one.value for one in conditions)
    test = (
        ex.Logic("and", values, type=types.TRUTH, span=ranking.span)
        if len(values) > 1
        else values[0]
    )
    noted = tuple(flow.asides(v, [note for one in conditions for note in one.notes]))
    span = conditions[0].span
    if alone and list(v.rules.player_counts) == [1]:
        with v.calling({ranking.variable: YOU}):
            text = v.say("win.alone", clause=clauses.stated(v, test))
        return [Draft(text, span), Draft(v.say("win.you_lose"), span, asides=noted)]
    if is_shared:
        text = v.say("win.together" if alone else "win.only_if", clause=clauses.stated(v, test))
        return [Draft(text, span), Draft(v.say("win.all_lose"), span, asides=noted)]
    words = clauses.relative(v, ex.Binding(ranking.variable, test, test), plural=False)
    text = v.say("win.whoever" if alone else "win.only", having=words)
    return [Draft(text, span), Draft(v.say("win.nobody"), span, asides=noted)]


def _most_wins(
    v: Voice, ranking: ru.Ranking, criteria: list[ru.Criterion], among_some: bool
) -> list[Draft]:
    first, *rest = criteria

    def noted(text: str, one: ru.Criterion) -> Draft:
        return Draft(text, one.span, asides=tuple(flow.asides(v, one.notes)))

    is_test = first.how == "prefer" and not isinstance(nouns.resolved(v, first.value), ex.Best)
    text = v.say("win.a_player" if is_test else "win.the_player", having=having(v, ranking, first))
    said = [noted(v.say("win.of_those", order=text) if among_some else text, first)]
    with v.calling({ranking.variable: v.pronoun(ranking.variable)}):
        is_sum = first.how in ("highest", "lowest") and isinstance(first.value.type, types.Number)
        if is_sum and not among_some and not _superlative(v, ranking.variable, first):
            scoring = v.say("win.scoring", value=quantities.number(v, first.value))
            said = [Draft(scoring, first.span), noted(v.say(f"win.{first.how}_score"), first)]
    if is_test and not rest:
        is_last = first is ranking.criteria[-1]
        return [*said, Draft(v.say("win.or_everyone" if is_last else "win.several"), ranking.span)]
    lead = "test" if is_test else "tie"
    if len(rest) == 1:
        said.append(noted(v.say(f"win.after_{lead}", having=having(v, ranking, rest[0])), rest[0]))
    elif rest:
        steps = (noted(v.say("win.tiebreak", having=having(v, ranking, one)), one) for one in rest)
        said.append(Draft(v.say(f"win.several_after_{lead}"), rest[0].span, sub=tuple(steps)))
    return [*said, Draft(v.say("win.still_tied" if rest else "win.tied"), ranking.span)]


def ending(v: Voice, ending: ru.Ending) -> tuple[Block, ...]:
    if ending.condition is None:
        text = _played_out(v, marks.clean(grammar.words(ending.name)))
        text = text if len(v.rules.endings) == 1 else v.say("ending.at_latest", order=text)
    elif ending.moment:
        when = moment(v, ending.moment)
        text = v.say("ending.at_moment", moment=when, clause=clauses.stated(v, ending.condition))
    else:
        text = v.say("ending.at_once", clause=clauses.stated(v, ending.condition))
    return drafts.blocks([drafts.noted(Draft(text, ending.span), flow.asides(v, ending.notes))])


def _played_out(v: Voice, name: str) -> str:
    """When play runs out of steps: by the limits of its last loop, if it ends in one."""
    if not name.startswith("last ") or name == "last step":
        return v.say("ending.played_out")
    loop, noun = v.survey.last_loop(), name.removeprefix("last ")
    if loop and getattr(loop, "once_each", False) and not (loop.guard or loop.repetition):
        return v.say("ending.after_one_lap")
    limits = loop and not loop.guard and loop.repetition
    if not limits or getattr(loop, "once_each", False):
        return v.say("ending.after_last", name=name)
    count = limits.exactly or quantities.limit(v, limits.at_most)
    ways = []
    if limits.until:
        ways.append(v.say("ending.until", noun=noun, clause=clauses.stated(v, limits.until)))
    if count and not (limits.exactly and limits.at_most):
        ways.append(v.say("ending.after_count", passes=quantities.counted(v, count, noun)))
    if not ways:
        return v.say("ending.after_last", name=name)
    return v.say("ending.ends", when=", or ".join(ways))


def moment(v: Voice, moment: ru.Moment) -> str:
    routine = v.rules.routines.get(moment.block)
    name = marks.clean(grammar.words(moment.block))
    if routine and routine.role == "phase" and not name.endswith((" phase", "turn")):
        name = v.say("ending.phase", name=v.link(routine, name))
    elif routine and routine.role != "phase":
        name = v.say("ending.rule", name=v.link(routine, calls.title(v, routine)))
    return v.say(f"ending.{moment.when}", name=name)


def claim(v: Voice, claim: ru.Claim) -> tuple[Block, ...]:
    text = v.say(f"claim.{claim.strength}", clause=clauses.stated(v, claim.condition))
    if claim.moment:
        text = f"{moment(v, claim.moment)}, {text}"
    return drafts.blocks([drafts.noted(Draft(text, claim.span), flow.asides(v, claim.notes))])
