"""Cases as instructions: a sentence for one, "otherwise" for two, and a list for more."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from rulespec.english import clauses, drafts, flow, grammar, nouns, places, quantities, tracks
from rulespec.english.drafts import Draft
from rulespec.english.survey import holds, inside
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import statements as st
from rulespec_compiler.model.notes import Note
from rulespec_compiler.model.rules import Routine


def _is_first_time(v: Voice, case: st.Case) -> bool:
    """Whether the case starts by lowering the flag that it tests, which nothing raises again."""
    flag = case.guard and nouns.resolved(v, case.guard)
    if not (isinstance(flag, ex.Read) and flag.subject is None and case.body):
        return False
    first = case.body[0]
    if not (isinstance(first, st.Change) and v.survey.changes_to(flag.what) == [first]):
        return False
    return flow.is_plain(first) and quantities.fixed(v, first.value) == 0


def _first_time(v: Voice, case: st.Case) -> Draft:
    assert case.guard
    first, *rest = case.body
    remarks = _remarks(rest)
    body = [Draft(v.say("flow.skip"), first.span)] if remarks is not None else flow.block(v, rest)
    lead = v.say("flow.only_once", clause=clauses.stated(v, case.guard))
    noted = flow.asides(v, [*first.notes, *(remarks or ())])
    return drafts.noted(drafts.under(lead, "if", body, case.span), noted)


def _all_that_happens(v: Voice, case: st.Case, said: Draft) -> Draft:
    """A case that only ends the state that it tests would otherwise seem to contradict itself."""
    match case.guard and nouns.resolved(v, case.guard), case.body:
        case ex.Read(flag), (st.Change("set", ex.Read(track)) as only,) if flag is track:
            if flow.is_plain(only) and said.is_sentence and " no longer " in said.text:
                return attrs.evolve(said, text=v.say("flow.only", order=said.text))
    return said


def _remarks(lines: Sequence[st.Statement]) -> list[Note] | None:
    """The notes, if the lines are nothing else."""
    is_bare = all(isinstance(one, st.Remark) for one in lines)
    return [note for one in lines for note in one.notes] if is_bare else None


def _but_for_the_first_time(v: Voice, once: st.Case, usual: st.Case) -> Draft | None:
    """One order, and then the exception to it."""
    remarks = _remarks(once.body[1:])
    if remarks is None or not (once.guard and _is_first_time(v, once)):
        return None
    order = drafts.in_one_sentence(flow.block(v, usual.body))
    has_more = once.waivers or usual.waivers or any(one.notes for one in (usual, *usual.body))
    if order is None or has_more:
        return None
    is_roll = all(isinstance(one, st.Roll) and tracks.is_dice(v, one.target) for one in usual.body)
    key = "flow.but_once_unrolled" if is_roll else "flow.but_once"
    text = v.say(key, order=order, clause=clauses.stated(v, once.guard))
    noted = flow.asides(v, [*once.body[0].notes, *remarks, *once.notes])
    return drafts.noted(Draft(text, once.span, leads=("if",)), noted)


def cases(
    v: Voice, cases: st.Cases, retried: Sequence[st.Case] = (), again: str = ""
) -> list[Draft]:
    """After any of the cases in `retried`, the rule starts `again`."""
    is_pair = len(cases.cases) == 2 and cases.cases[1].guard is None
    if is_pair and not retried and (order := _but_for_the_first_time(v, *cases.cases)):
        return [order]
    is_listed = len(cases.cases) > 1 and not is_pair
    said = []
    for case in cases.cases:
        body = flow.block(v, case.body) or [Draft(v.say("flow.nothing"), case.span)]
        body = [_all_that_happens(v, case, body[0])] if len(body) == 1 else body
        lead = v.say("flow.if", clause=clauses.stated(v, case.guard)) if case.guard else None
        lead = lead or v.say("flow.otherwise")
        draft = drafts.under(lead, "if", body, case.span)
        if case in retried and is_listed and draft.is_sentence:
            draft = attrs.evolve(draft, more=(Draft(v.say("flow.then", order=again), case.span),))
        elif case in retried:
            draft = drafts.under(lead, "if", [*body, Draft(again, case.span)], case.span)
        elif not retried and _is_first_time(v, case):
            draft = _first_time(v, case)
        if case.name and (is_listed or flow.label(v, case)):
            draft = attrs.evolve(draft, label=grammar.capital(grammar.words(case.name)))
        said.append(drafts.noted(draft, flow.asides(v, case.notes)))
    if len(said) == 1:
        return said
    if is_pair and all(draft.is_sentence for draft in said):
        return [Draft("", cases.span, more=tuple(said))]
    if is_pair:
        return said
    return [Draft(v.say("flow.cases"), cases.span, sub=tuple(said), numbered=False)]


def until_one_fits(v: Voice, loop: st.Repeat) -> list[Draft]:
    """A rule that is one endless loop, left only at the end of a case, as "start again"."""
    host = v.host
    if not isinstance(host, Routine) or host.guard or host.event or loop.guard or loop.counter:
        return []
    limits = loop.repetition or st.Repetition()
    is_whole = [line for line in host.body if not isinstance(line, st.Remark)] == [loop]
    if not (is_whole and loop.body) or limits.until or limits.exactly or limits.at_most:
        return []
    *before, last = loop.body
    if not (isinstance(last, st.Cases) and flow.is_plain(last)) or last.cases[-1].guard:
        return []

    def without_end(case: st.Case) -> st.Case:
        match case.body:
            case (*rest, st.End(block=host.name, notes=()) as end) if flow.is_plain(end):
                return attrs.evolve(case, body=tuple(rest))
        return case

    told = attrs.evolve(last, cases=tuple(map(without_end, last.cases)))
    if holds(inside(*before, told), st.End | st.Finally):
        return []
    retried = [case for case in told.cases if case in last.cases]
    match before:
        case [st.Let(variable, value) as let] if flow.is_drawn(v, let, told) and flow.is_plain(let):
            top = nouns.resolved(v, value)
            assert isinstance(top, ex.EndOf)
            draw = Draft(v.say("let.draw", value=nouns.phrase(v, top)), let.span)
            again = v.say("flow.again_with", noun=places.noun(v, top.items))
            if not (let.notes or v.own_name(variable)):
                return [draw, *cases(v, told, retried, again)]
    return [*flow.block(v, before), *cases(v, told, retried, v.say("flow.again"))]
