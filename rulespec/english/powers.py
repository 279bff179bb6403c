"""What a card says: its one-off effect, and the power that it has while it lies in force."""

from __future__ import annotations

from rulespec.english import (
    calls,
    demands,
    drafts,
    flow,
    grammar,
    marks,
    nouns,
    quantities,
)
from rulespec.english.drafts import Draft
from rulespec.english.names import written
from rulespec.english.text import Sentence
from rulespec.english.voice import Voice
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import statements as st
from rulespec_compiler.model import types
from rulespec_compiler.model.expressions import Variable

_MOST_ON_A_CARD = 200


def effect_text(v: Voice, effect: int) -> list[Sentence]:
    """The rule's own phrase, or else its steps if they fit on a card."""
    call = v.rules.effects[effect]
    routine = call.routine
    with v.about(None):
        steps = [Draft(calls.command(v, call), call.span)]
    if not written(routine):
        given = dict(zip(routine.parameters, call.arguments, strict=False))
        with v.about(routine), v.substituting(given):
            body = flow.block(v, routine.body)
        if len(whole := drafts.as_text(body)) <= _MOST_ON_A_CARD:
            if not all(draft.is_sentence for draft in body):
                return [drafts.cell(whole, call.span)]
            steps = body
    return [drafts.sentence(step.text, step.span) for step in steps]


def power_text(v: Voice, card: int) -> list[Sentence]:
    face = v.world.things[card].face
    return [said for power in v.rules.powers if power.card == face for said in sentences(v, power)]


def sentences(v: Voice, power: ru.Power) -> list[Sentence]:
    return [
        drafts.sentence(text, effect.span)
        for effect in power.effects
        for text in (
            [_raise(v, power, effect)] if isinstance(effect, ru.Raise) else _waive(v, power, effect)
        )
    ]


def _raise(v: Voice, power: ru.Power, effect: ru.Raise) -> str:
    target = effect.target
    name = v.link(target, v.label(target))
    holder = _holder(v, power)
    subject = None if isinstance(target, ru.Setting) else target.subject
    if holder and v.is_player(holder.type) and (subject is None or v.is_player(subject.type)):
        value = v.say("power.yours", name=name)
    elif holder and subject and not v.is_player(holder.type):
        value = v.say("power.holders", holder=v.noun_of(holder), name=name)
    elif subject:
        key = "power.everyones_for_you" if holder else "power.everyones"
        value = v.say(key, owner=v.noun_of(subject), name=name)
    else:
        value = v.say("mention.the", noun=name)
    amount = nouns.phrase(v, effect.amount, quantities.unit_of(v, target.type))
    return v.say("power.lower" if effect.lowers else "power.raise", value=value, amount=amount)


def _waive(v: Voice, power: ru.Power, effect: ru.Waive) -> list[str]:
    host = effect.routine
    said = []
    lines: list[st.Line | None] = [*effect.lines] or [None]
    for line in lines:
        name = grammar.capital(marks.clean(grammar.words(effect.path.rpartition(".")[2])))
        if isinstance(line, st.Require):
            with v.about(host):
                skipped = v.say("power.requirement", requirement=demands.require(v, line))
        else:
            skipped = v.say("power.part", name=name)
        if isinstance(host, ru.Routine):
            title = v.link(host, calls.title(v, host))
            is_order = calls.is_named_as_an_order(host, marks.plain(title))
            said.append(
                v.say("power.when_you" if is_order else "power.during", name=title, order=skipped)
            )
        elif host:
            said.append(v.say("power.working_out", name=v.link(host, v.label(host)), order=skipped))
        else:
            said.append(skipped)
    holder = _holder(v, power)
    if holder is None or v.is_player(holder.type):
        return said
    return [v.say("power.for_holder", order=text, holder=v.noun_of(holder)) for text in said]


def _holder(v: Voice, power: ru.Power) -> Variable | None:
    """Whoever has the place where the card lies in force, unless that place is shared."""
    homes = (f for f in v.world.families if f.in_force and power.card in f.cards)
    return next((family.subject for family in homes if family.subject), None)


def card_text(v: Voice, id_: int) -> list[Sentence]:
    thing = v.world.things[id_]
    effects = [
        row.value
        for field in (thing.kind.fields if thing.kind else ())
        if isinstance(field.type, types.Thing) and not field.parameters
        if (row := field.find((id_,)) or field.find((thing.face,)))
    ]
    texts = [effect_text(v, e) for e in effects if isinstance(e, int) and e in v.rules.effects]
    return [*(said for text in texts for said in text), *power_text(v, id_)]
