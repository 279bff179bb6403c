"""Phases, rules, actions, menus and events as passages, and an action in one line."""

from __future__ import annotations

from rulespec.english import (
    calls,
    clauses,
    drafts,
    flow,
    grammar,
)
from rulespec.english.drafts import Draft
from rulespec.english.parts import Phrase
from rulespec.english.text import Block, Sentence
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import statements as st

_LONGEST_SUMMARY = 190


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
    if routine.role == "setup" and len(said) > 1:
        said = [Draft("", sub=tuple(said))]
    before, after = flow.around(v, routine.notes, routine.body)
    unnamed = [
        name for name in calls.unnamed_parameters(routine) if name not in v.survey.always_you
    ]
    if unnamed and not routine.event:
        given = grammar.listed(calls.introduced(v, parameter).text for parameter in unnamed)
        before = (
            *drafts.blocks([Draft(v.say("call.takes", parameters=given), routine.span)]),
            *before,
        )
    return (*before, *drafts.blocks(said), *after)


def _trigger(v: Voice, routine: ru.Routine, event: ru.Event) -> str:
    """ "when you land on a fee space" """
    parameters = routine.parameters or event.parameters
    given = {
        p: calls.introduced(v, own) for p, own in zip(event.parameters, parameters, strict=False)
    }
    guard = routine.guard
    is_alone = len(parameters) == 1 and not v.own_name(parameters[0])
    if guard and is_alone and clauses.hangs_on(v, ex.Binding(parameters[0], guard, guard)):
        variable = parameters[0]
        narrowing = clauses.relative(v, ex.Binding(variable, guard, guard), plural=False)
        is_kind = narrowing.startswith("that is a") and narrowing.endswith(v.noun_of(variable))
        text = (
            narrowing.removeprefix("that is ")
            if is_kind
            else f"{given[event.parameters[0]]} {narrowing}"
        )
        given, guard = {event.parameters[0]: Phrase(text)}, None
    happening = clauses.stated_as(v, calls.happening(v, event, given, defining=False))
    if guard:
        return v.say("event.when_and", event=happening, clause=clauses.stated(v, guard))
    return v.say("event.when", event=happening)


def event(v: Voice, event: ru.Event) -> tuple[Block, ...]:
    given = {parameter: calls.introduced(v, parameter) for parameter in event.parameters}
    happening = clauses.stated_as(v, calls.happening(v, event, given, defining=True))
    names = grammar.listed(v.link(rule, f"“{calls.title(v, rule)}”") for rule in event.triggers)
    key = ("event.no_rules", "event.one_rule", "event.rules")[min(len(event.triggers), 2)]
    draft = Draft(v.say(key, event=happening, rules=names), event.span)
    return drafts.blocks([drafts.noted(draft, flow.asides(v, event.notes))])


def summary(v: Voice, routine: ru.Routine) -> Sentence:
    """The first steps, as many as fit on a line or two. It says so if there are more."""
    lines = [drafts.as_text([draft]) for draft in steps(v, routine)]
    if routine.role == "menu":
        offers = [line for line in routine.body if isinstance(line, st.Offer)]
        if len(offers) > 2:
            names = grammar.listed((calls.command(v, offer.call) for offer in offers), "or")
            lines[-1:] = [str(drafts.sentence(names))]
    if sum(map(len, lines)) > _LONGEST_SUMMARY and routine.role == "action":
        main = [line for line in routine.body if not isinstance(line, st.Require)]
        lines = [drafts.as_text([draft]) for draft in flow.block(v, main)]
        complete = len(main) == len(routine.body)
    else:
        complete = True
    kept = [line for line in lines[:1] if line]
    for line in lines[1:]:
        if sum(map(len, kept)) + len(line) > _LONGEST_SUMMARY:
            complete = False
            break
        kept.append(line)
    text = " ".join(filter(None, kept))
    return drafts.cell(text if complete else f"{text} {v.say('call.see_rules')}", routine.span)
