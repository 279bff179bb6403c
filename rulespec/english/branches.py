"""Cases as instructions: a sentence for one, "otherwise" for two, and a list for more."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from rulespec.english import clauses, drafts, flow, grammar, nouns, quantities
from rulespec.english.drafts import Draft
from rulespec.english.survey import holds, inside
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import statements as st
from rulespec_compiler.model.rules import Routine


def _first_time(v: Voice, case: st.Case) -> Draft | None:
    """A case that only lowers the flag that it tests, which nothing ever raises again."""
    flag = case.guard and nouns.resolved(v, case.guard)
    if not (isinstance(flag, ex.Read) and flag.subject is None and case.body):
        return None
    first, *rest = case.body
    changes = [
        node
        for node in v.survey.in_play
        if isinstance(node, st.Change | st.Roll) and node.target.what is flag.what
    ]
    if not (isinstance(first, st.Change) and changes == [first] and flow.is_plain(first)):
        return None
    if quantities.fixed(v, first.value) != 0:
        return None
    is_bare = all(isinstance(one, st.Remark) for one in rest)
    body = [Draft(v.say("flow.skip"), first.span)] if is_bare else flow.block(v, rest)
    noted = [*first.notes, *(note for one in rest if is_bare for note in one.notes)]
    lead = v.say("flow.only_once", clause=clauses.stated(v, flag))
    return drafts.noted(drafts.under(lead, "if", body, case.span), flow.asides(v, noted))


def cases(v: Voice, cases: st.Cases, retried: Sequence[st.Case] = ()) -> list[Draft]:
    """After any of the cases in `retried`, the rule starts again."""
    is_pair = len(cases.cases) == 2 and cases.cases[1].guard is None
    said = []
    for case in cases.cases:
        body = flow.block(v, case.body) or [Draft(v.say("flow.nothing"), case.span)]
        body += [Draft(v.say("flow.again"), case.span)] * (case in retried)
        lead = v.say("flow.if", clause=clauses.stated(v, case.guard)) if case.guard else None
        draft = drafts.under(lead or v.say("flow.otherwise"), "if", body, case.span)
        draft = draft if retried else _first_time(v, case) or draft
        is_listed = len(cases.cases) > 1 and not is_pair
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
    return [*flow.block(v, before), *cases(v, told, retried)]
