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
    routines,
)
from rulespec.english.drafts import Draft
from rulespec.english.names import bare, written
from rulespec.english.text import Sentence
from rulespec.english.voice import Voice
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import statements as st
from rulespec_compiler.model import types
from rulespec_compiler.model.expressions import Constant, Expr, Variable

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
            return [
                *(drafts.sentence(step.text, step.span) for step in body),
                *_only_action(v, routine, given),
            ]
    return [drafts.sentence(step.text, step.span) for step in steps]


def _only_action(v: Voice, effect: ru.Routine, given: dict[Variable, Expr]) -> list[Sentence]:
    """What the action does, if the effect only names one and no phrase of the author's tells."""
    match [line for line in effect.body if not isinstance(line, st.Remark)]:
        case [st.Decide(call=call, player=None, otherwise=None, guard=None)]:
            action = call.routine
            if not (written(action) or call.choices or action in v.survey.inlined):
                arguments = dict(zip(action.parameters, call.arguments, strict=False))
                with v.about(action), v.substituting(given | arguments):
                    return [routines.summary(v, action)]
    return []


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
    text = v.say("power.lower" if effect.lowers else "power.raise", value=value, amount=amount)
    if effect.stops_at_0 and _can_pass_0(v, target):
        return v.say("track.not_below", order=text, limit=0)
    return text


def _can_pass_0(v: Voice, target: ru.Setting | ru.Table | ru.Define) -> bool:
    """Whether all copies of all powers together could take more than its least value."""
    stated = bare(target.value) if isinstance(target, ru.Define) and target.value else target
    values = [row.value for row in stated.rows.values()] if isinstance(stated, ru.Table) else []
    values += [stated.value] if isinstance(stated, ru.Setting | Constant) else []
    left = min((value for value in values if isinstance(value, int)), default=0)
    for power in v.rules.powers:
        copies = len(v.world.copies_of(power.card))
        for effect in power.effects:
            if isinstance(effect, ru.Raise) and effect.target is target:
                amount = effect.amount.type
                if not isinstance(amount, types.Number):
                    return True
                left -= copies * max(0, amount.high if effect.lowers else -amount.low)
    return left < 0


def _waive(v: Voice, power: ru.Power, effect: ru.Waive) -> list[str]:
    host, holder = effect.routine, _holder(v, power)
    if isinstance(host, ru.Routine) and effect.path == host.name:
        said = [_skip(v, host, holder)]
    else:
        said = _ignore(v, effect)
    if holder is None or v.is_player(holder.type):
        return said
    return [v.say("power.for_holder", order=text, holder=v.noun_of(holder)) for text in said]


def _skip(v: Voice, rule: ru.Routine, holder: Variable | None) -> str:
    """A player's power follows the rule's parameter for a player, or else whoever is acting."""
    text = v.say("power.skip", name=calls.quoted(v, rule))
    if holder is None or not v.is_player(holder.type):
        return text
    is_about = any(one.name == holder.name for one in rule.parameters)
    return v.say("power.about_you" if is_about else "power.while_you_act", order=text)


def _ignore(v: Voice, effect: ru.Waive) -> list[str]:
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
    return said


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
