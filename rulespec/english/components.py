"""What is on the table, in words: kinds, places, tracks and settings."""

from __future__ import annotations

from rulespec.english import (
    calls,
    clauses,
    drafts,
    flow,
    grammar,
    marks,
    nouns,
    places,
    quantities,
)
from rulespec.english.drafts import Draft, sentence
from rulespec.english.names import written_for
from rulespec.english.text import Block, Sentence
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import types
from rulespec_compiler.model.notes import Written
from rulespec_compiler.model.world import Kind, PlaceFamily

_MOST_LISTED = 16


def in_the_box(v: Voice, kind: Kind) -> Sentence | None:
    """ "42 lures", "6 houses for each player" """
    if kind.family == "kind":
        return None
    noun, things = v.label(kind), [v.world.things[id_] for id_ in kind.ids]
    if kind.in_a_program:
        sorts = dict.fromkeys(v.names.plural(v.names.sort(thing.id)) for thing in things)
        text = v.say("box.unlimited", nouns=marks.clean(grammar.listed(sorts)))
    elif kind.count and kind.per:
        count = quantities.counted(v, kind.count, noun)
        text = v.say("box.for_each", pieces=count, noun=v.label(kind.per))
    elif kind.count:
        text = quantities.counted(v, kind.count, noun)
    else:
        text = v.names.counted(sum(thing.count for thing in things), noun)
    if kind.family == "piece" and not (kind.per or kind.in_a_program) and len(things) > 1:
        counts = (f"{grammar.digits(thing.count)} {grammar.words(thing.name)}" for thing in things)
        text = v.say("box.sorts", pieces=text, sorts=grammar.listed(counts))
    return sentence(text, kind.span, stop="")


def kind(v: Voice, kind: Kind) -> tuple[Block, ...]:
    noun, many = v.label(kind), v.names.kinds(kind)
    said = []
    if kind.range:
        said += _numbers(v, kind, kind.range)
    elif kind.family != "piece" and not v.names.grid_of(kind):
        said += _members(v, kind, many)
    fields = [field for field in kind.fields if field.name not in ("copies", "name")]
    if fields and not kind.parts:
        shown = grammar.listed(_field(v, field) for field in fields)
        term = noun if said else v.term(kind, noun)
        said.append(v.say("kind.fields", noun=term, fields=shown))
    if kind.in_a_loop:
        said.append(v.say("kind.loop", nouns=many))
    notes = [*kind.notes, *(note for field in kind.fields for note in field.notes)]
    return (
        *(drafts.blocks([Draft("", more=tuple(Draft(text, kind.span) for text in said))])),
        *drafts.aside_blocks(flow.asides(v, notes)),
    )


def _numbers(v: Voice, kind: Kind, range_: types.Number) -> list[str]:
    noun = v.term(kind, grammar.kind_words(kind.name))
    low, high = (marks.clean(v.names.number(end, kind.name)) for end in (range_.low, range_.high))
    named = [note for note in kind.notes if isinstance(note, Written) and note.value is not None]
    if named and types.size(range_) <= _MOST_LISTED:
        values = (v.names.number(value, kind.name) for value in types.values_of(range_))
        many = v.term(kind, v.names.plural(grammar.kind_words(kind.name)))
        return [v.say("kind.ranked", nouns=many, members=marks.clean(grammar.listed(values)))]
    if grammar.is_mass(grammar.kind_words(kind.name)):
        return [v.say("kind.whole", noun=noun)]
    return [
        v.say(
            "kind.numbers",
            article=grammar.article(marks.plain(noun)),
            noun=noun,
            low=low,
            high=high,
        )
    ]


def _members(v: Voice, kind: Kind, many: str) -> list[str]:
    if kind.parts:
        parts = grammar.listed(v.label(part) for part in kind.parts)
        return [v.say("kind.combinations", noun=v.term(kind, v.label(kind)), parts=parts)]
    if kind.sheets:
        return []
    members = marks.clean(grammar.listed(v.names.thing(id_) for id_ in kind.ids))
    key = "kind.ranked" if kind in v.survey.ranked else "kind.members"
    return [v.say(key, nouns=v.term(kind, many), members=members)]


def _field(v: Voice, field: ru.Table) -> str:
    name = v.label(field)
    if isinstance(field.type, types.Truth):
        assert field.subject
        found = clauses.truth(v, field, {field.subject: v.pronoun(field.subject)}, holds=True)
        return v.say("clause.whether", clause=clauses.stated_as(v, found))
    name = grammar.a(name).removesuffix(name) + marks.strong(name)
    return v.say("kind.if_any", field=name) if types.is_optional(field.type) else name


def place(v: Voice, family: PlaceFamily) -> tuple[Block, ...]:
    name = v.term(family, places.label(v, family).removeprefix("the "))
    plural = grammar.is_plural(marks.plain(name))
    kinds = family.kinds or v.world.kinds_of(family.cards | family.sorts)
    nouns_held = (
        [v.names.plural(v.names.sort(id_)) for id_ in sorted(family.sorts) if len(family.sorts) < 3]
        if not family.cards and not any(kind.per for kind in kinds)
        else []
    )
    holds = grammar.listed(nouns_held or [v.names.kinds(kind) for kind in kinds])
    if len(family.sorts) == 1 and (money := v.survey.currencies.get(min(family.sorts))):
        holds = grammar.kind_words(money)
    topic = {family.subject: v.topic(family.subject)} if family.subject else {}
    with v.calling(topic):
        if family.holds:
            one = grammar.listed((v.label(kind) for kind in kinds), "or")
            count = quantities.in_figures(
                v, family.holds, one if len(kinds) == 1 else places.family_noun(v, family)
            )
            count = f"1 {one}" if quantities.fixed(v, family.holds) == 1 else count
            holds = v.say("place.at_most", things=count or quantities.counted(v, family.holds, one))
        said = [_holding(v, family, name, holds, plural)]
        if family.visibility != "public":
            said.append(v.say(f"place.{family.visibility.replace(' ', '_')}"))
        elif family.ordered:
            said.append(v.say("place.ordered"))
        if family.in_force:
            said.append(v.say("place.in_force_for_owner" if family.subject else "place.in_force"))
        steps = [Draft(text, family.span) for text in said]
        if family.when_empty:
            body = flow.block(v, family.when_empty.body)
            steps.append(
                drafts.under(v.say("place.when_empty"), "if", body, family.when_empty.span)
            )
        return _passage(v, steps, family.notes)


def _holding(v: Voice, family: PlaceFamily, name: str, holds: str, plural: bool) -> str:
    if family.subject is None:
        key = "place.shared_heap" if plural and name_is_heap(name) else "place.shared"
        verb = "hold" if plural else "holds"
        return v.say(key, name=name, holds=holds, verb=verb)
    owner = v.noun_of(family.subject)
    if places.is_named_for_contents(v, family):
        return v.say("place.by_contents", owner=owner, holds=v.term(family, holds))
    if plural:
        return v.say("place.owned_heap", owner=owner, name=name, holds=holds)
    article = "" if grammar.is_mass(marks.plain(name)) else grammar.article(marks.plain(name)) + " "
    return v.say("place.owned", owner=owner, name=article + name, holds=holds)


def name_is_heap(name: str) -> bool:
    return marks.plain(name) not in places.lexicon.PLURAL_PLACES


def _passage(v: Voice, steps: list[Draft], notes: tuple[flow.notes.Note, ...]) -> tuple[Block, ...]:
    """The sentences as one paragraph, with the author's prose running on."""
    *first, last = steps
    last = drafts.noted(last, flow.asides(v, notes))
    if last.sub:
        return (*drafts.blocks([Draft("", more=tuple(first))]), *drafts.blocks([last]))
    return drafts.blocks([Draft("", more=(*first, last))])


def values(v: Voice, type_: types.Type, limits: tuple[ex.Expr, ex.Expr] | None = None) -> str:
    """What a value of the type can be: "a number from 0 to 35", "a player or none"."""
    match type_:
        case types.Number() if limits and not type_.kind:
            low, high = (quantities.number(v, end) for end in limits)
            text = v.say("value.range", low=low, high=high)
        case types.Number(kind=str(name)):
            words = grammar.kind_words(name)
            text = (
                v.say("value.amount_of", noun=words) if grammar.is_mass(words) else grammar.a(words)
            )
        case types.Number():
            text = v.say(
                "value.range", low=grammar.digits(type_.low), high=grammar.digits(type_.high)
            )
        case types.Truth():
            return v.say("value.truth")
        case types.Many() if type_.least == type_.most:
            return v.names.counted(type_.most, v.noun_for(type_))
        case types.Many() | types.Amount():
            return v.say("value.some", nouns=v.names.plural(v.noun_for(type_)))
        case _:
            text = grammar.a(v.noun_for(type_))
    return v.say("value.or_none", value=text) if types.is_optional(type_) else text


def track(v: Voice, track: ru.Track) -> tuple[Block, ...]:
    topic = {track.subject: calls.introduced(v, track.subject)} if track.subject else {}
    start = track.start and nouns.resolved(v, track.start)
    if isinstance(track.type, types.Truth):
        found = clauses.truth(v, track, topic, holds=True, defining=True)
        said = [v.say("track.truth", clause=clauses.stated_as(v, found))]
        if isinstance(start, ex.Constant):
            said.append(v.say("track.starts_true" if start.value else "track.starts_false"))
            start = None
    else:
        name = v.term(track, v.label(track).removeprefix("the "))
        can_be = values(v, track.type, track.limits)
        if track.subject:
            said = [v.say("track.owned", owner=v.noun_of(track.subject), name=name, values=can_be)]
        else:
            said = [v.say("track.shared", name=name, values=can_be)]
    if track.start and start:
        own = written_for(track, start.value) if isinstance(start, ex.Constant) else None
        with v.calling({track.subject: v.topic(track.subject)} if track.subject else {}):
            unit = quantities.unit_of(v, track.type)
            value = nouns.filled(v, own, {}) if own else nouns.phrase(v, track.start, unit).text
        key = "track.starts_at" if isinstance(track.type, types.Number) else "track.starts_as"
        said[-1] = v.say(key, description=said[-1], value=value)
    return _passage(v, [Draft(text, track.span) for text in said], track.notes)


def setting(v: Voice, setting: ru.Setting) -> tuple[Block, ...]:
    if isinstance(setting.type, types.Truth):
        name = clauses.stated_as(v, clauses.truth(v, setting, {}, holds=True))
        text = v.say("setting.on" if setting.value else "setting.off", option=v.term(setting, name))
    else:
        value = nouns.constant(v, setting.value, setting.type)
        key = "setting.raised" if setting in v.survey.raised else "setting.value"
        text = v.say(key, name=v.term(setting, v.label(setting)), value=value)
    return _passage(v, [Draft(text, setting.span)], setting.notes)
