"""Phases, rules, actions, menus and events as passages, and an action in one line."""

from __future__ import annotations

from collections.abc import Sequence

from rulespec.english import (
    calls,
    clauses,
    drafts,
    flow,
    grammar,
    groups,
    marks,
    nouns,
    text,
)
from rulespec.english.drafts import Draft
from rulespec.english.names import written
from rulespec.english.parts import Phrase
from rulespec.english.text import Block, Sentence
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import statements as st

_LONGEST_SUMMARY = 280
_FEWEST_NUMBERED = {"setup": 2, "phase": 3}
"""From this many steps on, these are numbered however short they are."""


def steps(v: Voice, routine: ru.Routine) -> list[Draft]:
    body = flow.block(v, routine.body)
    if routine.event:
        return [drafts.under(_trigger(v, routine, routine.event), "if", body, routine.span)]
    if routine.guard:
        lead = v.say("flow.if", clause=clauses.stated(v, routine.guard))
        return [drafts.under(lead, "if", body, routine.span)]
    return body


def routine(v: Voice, routine: ru.Routine) -> tuple[Block, ...]:
    said = steps(v, routine) or [Draft(v.say("flow.nothing"), routine.span)]
    if len(said) >= _FEWEST_NUMBERED.get(routine.role, len(said) + 1):
        said = [Draft("", sub=tuple(said))]
    before, after = flow.around(v, routine.notes, routine.body)
    unnamed = [
        name for name in calls.unnamed_parameters(v, routine) if name not in v.survey.always_you
    ]
    if unnamed and not routine.event:
        given = grammar.listed(
            grammar.a(v.own_name(one) or "") if v.letter(one) else calls.introduced(v, one).text
            for one in unnamed
        )
        before = (
            *drafts.blocks([Draft(v.say("call.takes", parameters=given), routine.span)]),
            *before,
        )
    if left_out := calls.left_out_of_title(v, routine):
        preposition, variable = left_out
        where = v.say(
            "call.where_told",
            action=calls.title(v, routine),
            preposition=preposition,
            nouns=v.names.plural(v.noun_of(variable)),
        )
        before = (*drafts.blocks([Draft(where, routine.span)]), *before)
    return (*before, *drafts.blocks(said), *after)


def card_rules(v: Voice, first: ru.Routine) -> tuple[Block, ...]:
    """The rules that only cards call. One that does just what its card says needs no row."""
    rows: list[tuple[Sentence, ...]] = []
    rulings: list[Block] = []
    for rule in (rule for rule, lead in v.survey.card_rules.items() if lead is first):
        own = written(rule)
        assert own
        with v.about(rule):
            blocks = routine(v, rule)
            again = drafts.sentence(nouns.filled(v, own, {}))
            given = {parameter: calls.introduced(v, parameter) for parameter in rule.parameters}
            says = drafts.sentence(marks.plain(nouns.filled(v, own, given)), rule.span)
        rulings += text.rulings(blocks)
        runs = [run for said in text.sentences(blocks) for run in (text.Run(" "), *said.runs)]
        means = Sentence(tuple(runs[1:]), rule.span)
        rows += [(says, means)] * (str(means) != str(again))
    if not rows:
        return (*drafts.blocks([Draft(v.say("card.as_written"), first.span)]), *rulings)
    head = drafts.heading(v.say("card.says")), drafts.heading(v.say("card.means"))
    return (text.Table(head, tuple(rows), span=first.span), *rulings)


def _trigger(v: Voice, routine: ru.Routine, event: ru.Event) -> str:
    """ "when you land on a fee space" """
    own = routine.parameters or event.parameters
    given = {
        name: calls.introduced(v, one) for name, one in zip(event.parameters, own, strict=False)
    }
    guard = routine.guard
    if guard and len(own) == 1 and (narrowed := _narrowed(v, own[0], guard)):
        given, guard = {event.parameters[0]: narrowed}, None
    happening = clauses.stated_as(v, calls.happening(v, event, given, defining=False))
    if guard:
        return v.say("event.when_and", event=happening, clause=clauses.stated(v, guard))
    return v.say("event.when", event=happening)


def _narrowed(v: Voice, variable: ex.Variable, guard: ex.Expr) -> Phrase | None:
    """The event's one parameter with the guard hung on it, if it will hang."""
    match guard:
        case ex.Compare("is", ex.Local(variable=tested), ex.Constant() as thing) if (
            tested is variable
        ):
            return nouns.phrase(v, thing)
    binding = ex.Binding(variable, guard, guard)
    if v.own_name(variable) or not clauses.hangs_on(v, binding):
        return None
    return groups.quantified(v, groups.Group(v.noun_of(variable), narrowed=(binding,)), "a")


def event(v: Voice, event: ru.Event) -> tuple[Block, ...]:
    given = {parameter: calls.introduced(v, parameter) for parameter in event.parameters}
    happening = clauses.stated_as(v, calls.happening(v, event, given, defining=True))
    occasion = calls.as_a_noun(v, event, given, defining=True)
    names = grammar.listed(calls.quoted(v, rule) for rule in event.triggers)
    key = ("event.no_rules", "event.one_rule", "event.rules")[min(len(event.triggers), 2)]
    said = v.say(key, event=happening, occasion=occasion or f"when {happening}", rules=names)
    keys = ["event.waits"] if v.nesting.can_wait(event) else []
    keys += ["event.dropped"] if keys and v.nesting.can_be_left(event) else []
    whole = Draft(said, event.span, more=tuple(Draft(v.say(one), event.span) for one in keys))
    return drafts.blocks([drafts.noted(whole, flow.asides(v, event.notes))])


def summary(v: Voice, routine: ru.Routine) -> Sentence:
    """As much as fits in a few lines: first without the requirements, then without the end.

    It says so whenever something is left out.
    """
    lines = _lines(v, routine, routine.body)
    complete = sum(map(len, lines)) <= _LONGEST_SUMMARY
    if not complete:
        main = [line for line in routine.body if not isinstance(line, st.Require)]
        lines = _lines(v, routine, main)
    while len(lines) > 1 and sum(map(len, lines)) > _LONGEST_SUMMARY:
        lines.pop()
    return drafts.cell(" ".join(lines + [v.say("call.see_rules")] * (not complete)), routine.span)


def _lines(v: Voice, routine: ru.Routine, body: Sequence[st.Statement]) -> list[str]:
    said = steps(v, routine) if routine.event else flow.block(v, body)
    is_menu = routine.role == "menu"
    lines = (
        _options(draft) if is_menu and draft.sub else drafts.as_text([draft]) for draft in said
    )
    return [line for line in lines if line]


def _options(menu: Draft) -> str:
    names = (marks.plain(option.text).partition(", in one of")[0] for option in menu.sub)
    return str(drafts.sentence(grammar.listed(names, "or")))
