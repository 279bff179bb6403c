"""The lines where someone decides: choices, `must` and `may`, and menus."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from rulespec.english import (
    calls,
    clauses,
    drafts,
    flow,
    grammar,
    groups,
    marks,
    nouns,
    places,
    quantities,
)
from rulespec.english.drafts import Draft
from rulespec.english.parts import YOU, Phrase
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import statements as st
from rulespec_compiler.model import types
from rulespec_compiler.model.rules import Define, Routine

_MOST_LISTED = 4


def who(v: Voice, player: ex.Expr | None) -> Phrase:
    return nouns.phrase(v, player) if player else YOU


def choice(v: Voice, line: st.Choose) -> str:
    """What is chosen: "a lure in your hand"."""
    binding, own = line.binding, v.own_name(line.variable)
    item, source = binding.variable.type, nouns.resolved(v, binding.source)
    is_abstract = isinstance(item, types.Number) or bool(
        groups.ids(item) and groups.ids(item) <= v.world.group("Direction")
    )
    is_noun = own and is_abstract and line.how_many == "one" and not grammar.is_mass(own)
    noun = own if is_noun else None
    if noun is None and isinstance(source, ex.Range) and quantities.unit_in(v, source.high):
        group = groups.of_binding(v, binding, v.say("noun.amount"))
    else:
        group = groups.of_binding(v, binding, noun)
    if options := _options(v, source):
        group = attrs.evolve(group, whole=None, after=v.say("choose.options", options=options))
    is_several = line.how_many != "one" and not (
        line.count and quantities.fixed(v, line.count) == 1
    )
    differ = is_several and _offers_each_once(v, binding.source)
    plain_noun = group.noun
    if differ and not group.whole:
        group = attrs.evolve(group, noun=v.say("choose.different", noun=group.noun))
    if line.how_many == "one":
        said = groups.quantified(v, group, "a")
    elif line.how_many == "some":
        said = groups.quantified(v, group, "any_number")
    else:
        assert line.count
        count = quantities.number(v, line.count).text
        if quantities.fixed(v, line.count) == 1 and not group.whole:
            one = v.say("move.up_to", things=count) if line.how_many == "up to" else count
            said = groups.quantified(v, group, "single", one)
        elif quantities.fixed(v, line.count) is None and not quantities.letter_for(v, line.count):
            said = groups.quantified(v, group, "bare")
            key = "choose.at_most" if line.how_many == "up to" else "move.as_many"
            said = Phrase(v.say(key, order=said, count=count))
        else:
            count = v.say("move.up_to", things=count) if line.how_many == "up to" else count
            said = groups.quantified(v, group, "count", count)
    is_named = own and not noun and plain_noun.removesuffix(" card") != own
    text = v.say("choose.named", choice=said, name=own) if is_named else said.text
    return v.say("choose.all_different", choice=text) if differ and group.whole else text


def _offers_each_once(v: Voice, source: ex.Expr) -> bool:
    """Whether it is values without repeats, where a reader could think of taking one twice."""
    ids = groups.ids(source.type)
    is_solid = ids and ids <= {*v.world.cards, *v.world.player_ids, *v.world.group("Cell")}
    if is_solid or not isinstance(source.type, types.Many):
        return False
    match nouns.resolved(v, source):
        case ex.Members() | ex.Range():
            return True
        case ex.ListOf(items):
            values = [quantities.fixed(v, item) for item in items]
            return len({one for one in values if isinstance(one, int)}) == len(values)
        case ex.Each(ex.Binding(source=whole)) | ex.Arithmetic("-", whole):
            return _offers_each_once(v, whole)
        case ex.Read(Define(value=value)) if value:
            return _offers_each_once(v, value)
    return False


def _options(v: Voice, source: ex.Expr) -> str | None:
    """A short list of values to choose from, spelled out."""
    if isinstance(source, ex.ListOf):
        return grammar.listed((quantities.number(v, item).text for item in source.items), "or")
    if isinstance(source, ex.Members) and source.kind.family == "kind":
        ids = source.kind.ids
        if (
            len(ids) <= _MOST_LISTED
            and not v.names.grid_of(source.kind)
            and not v.is_player(source.type)
        ):
            return marks.clean(grammar.listed(map(v.names.thing, ids), "or"))
    return None


def choose(v: Voice, lines: Sequence[st.Choose]) -> str:
    """One sentence for a few choices by one player."""
    if len(lines) == 1 and (verbs := v.survey.verbs_of(lines[0])):
        order = v.say("choose.whether", options=grammar.listed(verbs, "or"))
    else:
        *first, last = (choice(v, line) for line in lines)
        first = [words + "," * (" that " in words and " and " not in words) for words in first]
        order = v.say("choose.choose", choice=grammar.listed([*first, last]))
    return calls.told(who(v, lines[0].player), order)


def decide(v: Voice, line: st.Decide, player: Phrase | None = None) -> list[Draft]:
    player, routine = player or who(v, line.player), line.call.routine
    is_inlined = routine in v.survey.inlined
    action = calls.command(v, line.call, player, defining=is_inlined)
    key = "may" if line.may else "must"
    text = v.say(f"decide.{key}", who=player, action=action)
    leads: tuple[str, ...] = ()
    if line.repetition:
        text, leads = _again(v, line, line.repetition, player, action), ("loop",)
    if line.if_possible and player is YOU and not leads and (wanted := _all_it_needs(v, routine)):
        lead = v.say("flow.if", clause=clauses.stated_as(v, clauses.there_is(v, wanted, False)))
        text, leads = f"{lead}, {text}", ("if",)
    elif line.if_possible:
        text = v.say("decide.if_possible", order=text)
    draft = Draft(text, line.span, leads=leads)
    if is_inlined:
        draft = _with_its_steps(v, line, draft)
    otherwise = flow.block(v, line.otherwise.body) if line.otherwise else []
    if not line.otherwise:
        return [draft]
    if not otherwise:
        return [attrs.evolve(draft, text=v.say("decide.or_pass", order=draft.text))]
    key = "decide.declined" if line.may or line.repetition else "decide.unable"
    lead = v.say(key if player is YOU else f"{key}_by", who=player)
    declined = drafts.under(lead, "if", otherwise, line.otherwise.span)
    return [draft, drafts.noted(declined, flow.asides(v, line.otherwise.notes))]


def _all_it_needs(v: Voice, action: Routine) -> str | None:
    """What there must be to choose, if nothing else can stand in the way of the action."""
    heads = st.Choose | st.Require | st.Move | st.Let | st.Do | st.Step | st.Remark | st.Cases
    match action.body:
        case (st.Choose(how_many="one", player=None, if_possible=False) as only, effect, *_):
            is_whole = flow.is_plain(only) and not isinstance(effect, heads | st.ForEach)
            is_apart = action.role == "action" and action not in v.survey.inlined
            if is_whole and is_apart and only.binding.where and not action.parameters:
                return groups.bound(v, only.binding, "a").text
    return None


def _with_its_steps(v: Voice, line: st.Decide, draft: Draft) -> Draft:
    routine = line.call.routine
    with v.substituting(dict(zip(routine.parameters, line.call.arguments, strict=False))):
        steps = flow.block(v, routine.body)
    noted = flow.asides(v, routine.notes)
    if not steps:
        return drafts.noted(draft, noted)
    if routine.role == "menu":
        only = steps[0]
        if not line.repetition:
            key = "menu.within" if only.sub else "menu.namely"
            text = v.say(key, order=draft.text, options=only.text)
            told = attrs.evolve(only, text=text, span=draft.span, leads=(*draft.leads, "steps"))
            return drafts.noted(told, noted)
        text, loop = v.say("decide.each_time", order=only.text), line.repetition
        if (
            only.sub
            and loop.until
            and not (line.may or loop.exactly or loop.at_most or line.if_possible)
        ):
            action = calls.command(v, line.call, who(v, line.player), defining=True)
            draft = attrs.evolve(
                draft, text=v.say("decide.must", who=who(v, line.player), action=action)
            )
            text = v.say("decide.keep_doing", clause=clauses.stated(v, loop.until))
        offered = attrs.evolve(only, text=text + ":" * bool(only.sub), sub=(), asides=())
        draft = attrs.evolve(draft, more=(offered,), sub=only.sub, numbered=False)
        return drafts.noted(draft, [*only.asides, *noted])
    is_conditional = line.may or line.guard
    if not drafts.runs_on(steps) or not steps[0].is_sentence or (is_conditional and len(steps) > 1):
        joined = drafts.in_one_sentence(steps)
        if joined is None:
            return drafts.noted(attrs.evolve(draft, sub=tuple(steps)), noted)
        steps = [Draft(joined, asides=tuple(aside for step in steps for aside in step.asides))]
    first = attrs.evolve(steps[0], text=f"{draft.text}: {steps[0].text}", span=draft.span)
    rest = tuple(steps[1:])
    if first.asides and rest:
        first, rest = attrs.evolve(first, asides=()), (Draft("", asides=first.asides), *rest)
    return drafts.noted(attrs.evolve(first, more=rest, leads=("steps",)), noted)


def choose_for_track(v: Voice, line: st.Choose, change: st.Change) -> str:
    """A choice that only serves to set a track: "choose your sign"."""
    chosen, track = choice(v, line), nouns.phrase(v, change.target)
    name = v.own_name(line.variable) or v.noun_of(line.variable)
    noun = grammar.a(name)
    if v.label(change.target.what) == name and chosen.startswith(noun):
        order = v.say("choose.choose", choice=track.text + chosen.removeprefix(noun))
    else:
        order = v.say("choose.to_be", choice=chosen, track=track)
    return calls.told(who(v, line.player), order)


def _again(v: Voice, line: st.Decide, loop: st.Repetition, player: Phrase, action: str) -> str:
    key = "may" if line.may else "must"
    limit = quantities.limit(v, loop.at_most)
    parts = {"who": player, "action": action}
    if loop.exactly and not line.may:
        text = f"{v.say('decide.must', **parts)} {flow.times(v, loop.exactly)}"
    elif line.may and (most := loop.exactly or limit):
        text = v.say("decide.may_up_to", times=flow.times(v, most), **parts)
    elif line.may:
        body = line.call.routine.body
        costs = [one for one in body if isinstance(one, st.Move) and one.pay and not one.guard]
        if player is YOU and (needed := _all_it_costs(v, costs)):
            text = v.say("decide.may_while", clause=needed, **parts)
        else:
            key = "decide.may_while_paying" if costs else "decide.may_repeatedly"
            text = v.say(key, they="you" if player is YOU else "they", **parts)
    else:
        text = v.say(f"decide.{key}_repeatedly", **parts)
    if limit and (loop.exactly or not line.may):
        text = v.say("loop.at_most", order=text, times=flow.times(v, limit))
    if loop.until:
        text = v.say("loop.until", order=text, clause=clauses.stated(v, loop.until))
    return text


def _all_it_costs(v: Voice, costs: Sequence[st.Move]) -> str | None:
    """ "you have ready discs", if the only cost is one of those."""
    match costs:
        case [st.Move(what, source)] if source and places.is_heap(v, source):
            one, heap = nouns.resolved(v, what), nouns.phrase(v, source).held
            is_one = isinstance(one, ex.AmountOf) and quantities.fixed(v, one.count) == 1
            if is_one and places.is_of_one_sort(v, source) and heap and heap[0] is YOU:
                return YOU.does(v.say("tally.has", things=heap[1]))
    return None


def offers(v: Voice, lines: Sequence[st.Offer]) -> Draft:
    items = [_offer(v, line) for line in lines]
    if len(items) == 1:
        return items[0]
    is_plain = not any(item.asides or not item.is_sentence or ", " in item.text for item in items)
    if is_plain and len(items) == 2:
        text = v.say("menu.either", one=items[0].text, other=items[1].text)
        return Draft(text, lines[0].span, leads=("or",))
    return Draft(v.say("menu.one_of"), lines[0].span, sub=tuple(items), numbered=False)


def _offer(v: Voice, line: st.Offer) -> Draft:
    menu = line.call.routine
    is_inlined = menu in v.survey.inlined
    text = calls.command(v, line.call, defining=is_inlined)
    if line.guard:
        text = v.say("menu.only_if", order=text, clause=clauses.stated(v, line.guard))
    if limit := quantities.limit(v, line.at_most):
        text = v.say("loop.at_most", order=text, times=flow.times(v, limit))
    draft = Draft(text, line.span, flow.label(v, line))
    if is_inlined:
        items = tuple(_offer(v, one) for one in menu.body if isinstance(one, st.Offer))
        draft = attrs.evolve(
            draft, text=v.say("menu.within", order=text), sub=items, numbered=False
        )
    return drafts.noted(draft, flow.asides(v, [*line.notes, *(menu.notes if is_inlined else ())]))
