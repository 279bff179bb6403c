"""What stands apart from a game's own rules: limits for programs, and how rules are to be read."""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.english import (
    calls,
    components,
    drafts,
    flow,
    grammar,
    marks,
    nouns,
    quantities,
    rankings,
    terms,
)
from rulespec.english.drafts import Draft
from rulespec.english.parts import Phrase
from rulespec.english.survey import inside, is_for_programs
from rulespec.english.text import Block
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import statements as st
from rulespec_compiler.model import types
from rulespec_compiler.model.world import Kind, Named


def _bullets(said: list[Draft]) -> tuple[Block, ...]:
    unique = tuple({draft.text: draft for draft in said}.values())
    return drafts.blocks([Draft("", sub=unique, numbered=False)]) if said else ()


def for_programs(v: Voice) -> tuple[Block, ...]:
    said: list[Draft] = []
    defined: list[Block] = []
    for named in v.survey.played:
        with v.about(named):
            said += [] if v.survey.is_bookkeeping(named) else _limits(v, named)
            if isinstance(named, ru.Define) and named.in_a_program:
                defined += terms.define(v, named)
    return (*_bullets(said), *defined)


def _limits(v: Voice, named: Named) -> Iterator[Draft]:
    if (
        isinstance(named, ru.Track)
        and components.is_a_tally(v, named)
        and not components.is_unlimited(named.type)
    ):
        name = components.whose(v, named, v.label(named))
        values = components.values(v, named.type, named.limits)
        yield Draft(v.say("program.range", name=name, values=values), named.span)
    if isinstance(named, Kind) and named.in_a_program:
        counts = v.names.amount({id_: v.world.things[id_].count for id_ in named.ids})
        yield Draft(v.say("program.pieces", pieces=marks.clean(counts)), named.span)
    if isinstance(named, ru.Setting) and named.in_a_program:
        value = nouns.constant(v, named.value, named.type)
        is_told = any(isinstance(host, ru.Routine) for host, _ in v.survey.uses.get(named, ()))
        if not is_told:
            text = v.say("setting.value", name=components.setting_name(v, named), value=value)
            yield drafts.noted(Draft(text, named.span), flow.asides(v, named.notes))
    if isinstance(named, ru.Routine) and named.depth > 1:
        name = grammar.capital(calls.title(v, named))
        yield Draft(v.say("program.depth", name=name, count=named.depth), named.span)
    for node in v.survey.nodes[named]:
        if isinstance(node, st.Line) and (limit := _limit(v, named, node)):
            settings = (n.what for n in inside(node.repetition) if isinstance(n, ex.Read))
            notes = [note for one in settings if one.in_a_program for note in one.notes]
            yield drafts.noted(Draft(limit, node.span), flow.asides(v, notes))


def _limit(v: Voice, host: Named, line: st.Line) -> str | None:
    if isinstance(line, ru.Criterion) and line.in_a_program and isinstance(host, ru.Ranking):
        having = rankings.having(v, host, line)
        key = "program.winner" if host is v.rules.winner else "program.ranking"
        return v.say(key, name=v.label(host), having=having)
    if isinstance(line, st.Choose) and line.suggesting and isinstance(host, ru.Routine):
        values = nouns.phrase(v, line.suggesting, quantities.unit_for(v, line.variable))
        choice = v.the(v.own_name(line.variable) or v.noun_of(line.variable))
        action = grammar.capital(calls.title(v, host))
        return v.say("program.suggesting", choice=choice, action=action, values=values)
    limit = (
        line.at_most if isinstance(line, st.Offer) else line.repetition and line.repetition.at_most
    )
    if not limit or not is_for_programs(limit) or quantities.is_none(v, limit):
        return None
    name = grammar.capital(calls.title(v, host) if isinstance(host, ru.Routine) else v.label(host))
    if isinstance(line, st.Offer | st.Decide):
        action = calls.command(v, line.call, Phrase("they"))
        return v.say("program.offers", name=name, action=action, times=flow.times(v, limit))
    noun = v.say("turns.turn") if isinstance(line, st.TakeTurns) else None
    noun = v.label(line.counter.what) if isinstance(line, st.Repeat) and line.counter else noun
    if noun:
        is_whole_game = (
            isinstance(host, ru.Routine) and host.role == "play" and line is host.body[-1]
        )
        key = "program.passes" if is_whole_game else "program.stretch"
        return v.say(key, name=name, count=quantities.counted(v, limit, noun))
    return v.say("program.loop", name=name, times=flow.times(v, limit))


def needs_room(v: Voice, line: st.Move) -> bool:
    """Whether the line is a cost that goes to a place with a limit."""
    goal = line.destination.type if line.pay and line.destination else None
    return isinstance(goal, types.Place) and any(x.holds for x in v.world.families_of(goal.ids))


def conventions(v: Voice) -> tuple[Block, ...]:
    """The general rules of the language, as far as this game leans on them."""
    lines = [node for node in v.survey.in_play if isinstance(node, st.Line)]
    goes_on, in_a_loop = v.nesting.goes_on_after_eliminating(), v.nesting.eliminates_in_a_loop()
    applies = {
        "requirements": any(isinstance(line, st.Require) for line in lines),
        "paying": any(isinstance(line, st.Move) and line.pay for line in lines),
        "room": any(isinstance(line, st.Move) and needs_room(v, line) for line in lines),
        "you": any(isinstance(line, st.Do | st.Decide) and line.player for line in lines),
        "until": any(line.repetition and line.repetition.until for line in lines),
        "if_possible": sum(isinstance(line, st.Require) and line.if_possible for line in lines) > 1,
        "open": any(family.visibility != "public" for family in v.world.families),
        "limited": any(v.world.things[id_].count < 100 for id_ in v.world.sorts)
        and any(
            isinstance(line, st.Choose)
            and line.binding.variable.kind
            and line.binding.variable.kind.family == "piece"
            for line in lines
        ),
        "seats": bool(v.survey.in_seat_order)
        or any(isinstance(line, st.TakeTurns) and line.in_laps for line in lines),
        "powers": bool(v.rules.powers),
        "eliminated": v.survey.eliminates and not (goes_on or in_a_loop),
        "eliminated_later": goes_on or in_a_loop,
        "eliminated_in_a_rule": goes_on,
        "eliminated_in_a_loop": in_a_loop,
    }
    return _bullets([Draft(v.say(f"convention.{key}")) for key, used in applies.items() if used])
