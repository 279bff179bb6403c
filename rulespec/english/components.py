"""What is on the table, in words: kinds, places, tracks and settings."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from rulespec.english import (
    calls,
    clauses,
    drafts,
    flow,
    grammar,
    groups,
    lexicon,
    marks,
    nouns,
    places,
    quantities,
    truths,
)
from rulespec.english.drafts import Draft, sentence
from rulespec.english.names import bare, written_for
from rulespec.english.parts import Phrase
from rulespec.english.survey import is_stood_on
from rulespec.english.text import Block, Sentence
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import statements as st
from rulespec_compiler.model import types
from rulespec_compiler.model.notes import Note, Written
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
    if fields and not _is_made_of_fields(v, kind):
        shown = grammar.listed(_field(v, field) for field in fields)
        term = noun if said else v.term(kind, noun)
        said.append(v.say("kind.fields", noun=term, fields=shown))
    if kind.in_a_loop:
        said.append(v.say("kind.loop" if _has_a_clockwise(v, kind) else "kind.cycle", nouns=many))
    if (use := v.survey.orders.get(kind)) and kind.ids:
        first, last = (marks.clean(v.names.thing(kind.ids[at])) for at in (0, -1))
        if kind.sheets and not kind.in_a_loop:
            said.append(v.say("kind.line", nouns=many, first=first, last=last))
        if "number" in use:
            said.append(v.say("kind.numbered", first=first))
    notes = [*kind.notes, *(note for field in kind.fields for note in field.notes)]
    return _passage(v, [Draft("")] + [Draft(text, kind.span) for text in said], notes)


def _has_a_clockwise(v: Voice, kind: Kind) -> bool:
    """Whether the loop is laid out on the table, or the rules go round it by that word."""
    rounds = (node for node in v.survey.in_play if isinstance(node, ex.InOrder))
    return is_stood_on(v.rules, kind) or any(groups.ids(n.type) & set(kind.ids) for n in rounds)


def _numbers(v: Voice, kind: Kind, range_: types.Number) -> list[str]:
    noun = v.term(kind, grammar.kind_words(kind.name))
    many = v.term(kind, v.names.plural(grammar.kind_words(kind.name)))
    low, high = (marks.clean(v.names.number(end, kind.name)) for end in (range_.low, range_.high))
    named = [note for note in kind.notes if isinstance(note, Written) and note.value is not None]
    if named and types.size(range_) <= _MOST_LISTED:
        values = (v.names.number(value, kind.name) for value in types.values_of(range_))
        return [v.say("kind.ranked", nouns=many, members=marks.clean(grammar.listed(values)))]
    if grammar.is_mass(grammar.kind_words(kind.name)):
        return [v.say("kind.whole", noun=noun)]
    return [
        v.say(
            "kind.numbers",
            nouns=many,
            low=low,
            high=high,
        )
    ]


def _members(v: Voice, kind: Kind, many: str) -> list[str]:
    if _is_made_of_fields(v, kind):
        first, *rest = kind.fields
        if [groups.ids(field.type) for field in rest] == [v.world.group("Side")]:
            whole = v.noun_for(first.type)
            return [v.say("kind.sides", noun=v.term(kind, v.label(kind)), whole=whole)]
        parts = grammar.listed(
            f"{v.label(field)} ({values(v, field.type)})"
            if (isinstance(field.type, types.Number) and not field.type.kind)
            or (groups.ids(field.type) and v.noun_for(field.type) != v.label(field))
            else v.label(field)
            for field in kind.fields
        )
        if (alike := len(kind.ids) // len({v.world.things[id_].face for id_ in kind.ids})) > 1:
            key = "kind.copied_combinations" if rest else "kind.copied_for_each"
            return [v.say(key, count=alike, nouns=v.term(kind, many), parts=parts)]
        key = "kind.combinations" if rest else "kind.one_for_each"
        return [v.say(key, noun=v.term(kind, v.label(kind)), parts=parts)]
    if kind.sheets:
        return []
    if kind.parts and not (v.label(kind).endswith(" type") and len(kind.ids) <= _MOST_LISTED):
        inner = {id_ for part in kind.parts for id_ in part.ids}
        own = (marks.clean(v.names.thing(id_)) for id_ in kind.ids if id_ not in inner)
        members = grammar.listed(map(grammar.a, [*map(v.label, kind.parts), *own]), "or")
        return [v.say("kind.one_of", noun=marks.a(v.term(kind, v.label(kind))), members=members)]
    copies = Counter(v.names.thing(id_) for id_ in kind.ids)
    said = (
        v.say("kind.copies", name=name, count=n) if n > 1 else name for name, n in copies.items()
    )
    members = marks.clean(grammar.listed(said))
    key = "kind.ranked" if "ranks" in v.survey.orders.get(kind, ()) else "kind.members"
    name = (
        v.say("kind.sorts", noun=v.term(kind, many))
        if grammar.is_mass(many)
        else v.term(kind, many)
    )
    return [v.say(key, nouns=name, members=members)]


def _is_made_of_fields(v: Voice, kind: Kind) -> bool:
    return bool(kind.ids and kind.fields and v.world.things[kind.ids[0]].parts)


def _field(v: Voice, field: ru.Table) -> str:
    name = v.label(field)
    if isinstance(field.type, types.Truth):
        assert field.subject
        found = truths.truth(v, field, {field.subject: v.pronoun(field.subject)}, holds=True)
        return v.say("clause.whether", clause=clauses.stated_as(v, found))
    is_count = name.split(" ")[0] in ("per", *lexicon.PREPOSITIONS)
    name = marks.strong(name)
    name = v.say("kind.number_field", name=name) if is_count else marks.a(name)
    if field.parameters:
        keys = grammar.listed(v.own_name(key) or v.noun_of(key) for key in field.parameters)
        name = v.say("number.for_each", value=name, each=v.say("quantifier.each", noun=keys))
    key = "kind.if_some" if grammar.is_plural(v.label(field)) else "kind.if_any"
    return v.say(key, field=name) if types.is_optional(field.type) else name


def place(v: Voice, family: PlaceFamily) -> tuple[Block, ...]:
    with v.calling({family.subject: v.topic(family.subject)} if family.subject else {}):
        said = [_what_it_is(v, family)]
        is_one = family.holds is not None and quantities.fixed(v, family.holds) == 1
        if family.visibility != "public":
            key = f"place.{family.visibility.replace(' ', '_')}"
            key = "place.one_face_down" if is_one and key == "place.face_down" else key
            said.append(v.say(key, them="it" if is_one else "them"))
        if family.in_force:
            owner = family.subject and v.noun_of(family.subject)
            key = "place.in_force_for" if owner else "place.in_force"
            key = "place.own_power" if owner and places.is_role(v, family) else key
            said.append(v.say(key, owner=owner, noun=places.family_noun(v, family)))
        steps = [Draft(text, family.span) for text in said]
        if empty := family.when_empty:
            body = flow.block(v, empty.body)
            steps.append(drafts.under(v.say("place.when_empty"), "if", body, empty.span))
        return _passage(v, steps, family.notes)


def _held(v: Voice, family: PlaceFamily) -> str:
    """ "lures", "up to 2 lures", "one house or statue" """
    kinds = family.kinds or v.world.kinds_of(family.cards | family.sorts)
    names = [v.label(kind) for kind in kinds]
    if len(family.sorts) == 1 and (money := v.survey.currencies.get(min(family.sorts))):
        names = [grammar.kind_words(money)]
    elif not family.cards and len(family.sorts) < 3 and not any(kind.per for kind in kinds):
        names = [marks.clean(v.names.sort(id_)) for id_ in sorted(family.sorts)]
    if family.holds is None:
        return grammar.listed(map(v.names.plural, names))
    if quantities.fixed(v, family.holds) == 1:
        return v.say("place.one", noun=grammar.listed(names, "or"))
    one = names[0] if len(names) == 1 else places.family_noun(v, family)
    count = quantities.in_figures(v, family.holds, one)
    return (
        v.say("place.at_most", things=count) if count else quantities.counted(v, family.holds, one)
    )


def _with_term(v: Voice, family: PlaceFamily, words: str) -> str:
    one = places.family_noun(v, family)
    noun = v.names.plural(one) if v.names.plural(one) in words else one
    return words.replace(noun, v.term(family, noun), 1)


def _what_it_is(v: Voice, family: PlaceFamily) -> str:
    label = places.label(v, family).removeprefix("the ")
    name, holds = v.term(family, label), _held(v, family)
    owner = family.subject and v.noun_of(family.subject)
    if family.ordered and family.visibility != "face down":
        holds = v.say("place.ordered", things=holds)
    if places.is_role(v, family):
        name = v.term(family, places.role(v, family))
        return v.say("place.own_single" if owner else "place.single", owner=owner, name=name)
    if places.is_named_for_contents(v, family):
        holds = holds if family.holds else v.say("value.some", nouns=holds)
        return v.say("place.by_contents", owner=owner, holds=_with_term(v, family, holds))
    is_heap = (grammar.is_plural(label) and label not in lexicon.PLURAL_PLACES) or (
        grammar.is_mass(label) and bool(owner)
    )
    if is_heap:
        is_plain = f" {holds}".endswith(f" {grammar.head(label)}") and not family.holds
        name = name if is_plain or grammar.is_mass(holds) else f"{name} ({holds})"
        is_player = family.subject and v.is_player(family.subject.type)
        key = "players_heap" if is_player else "owned_heap" if owner else "shared_heap"
        return v.say(f"place.{key}", owner=owner, name=name)
    if owner:
        is_bunch = grammar.head(label) in lexicon.BUNCHES and not family.holds
        key = "place.owned_of" if is_bunch else "place.owned"
        return v.say(key, owner=owner, name=marks.a(name), holds=holds)
    return Phrase(v.the(name), grammar.is_plural(label)).does(v.say("tally.holds", things=holds))


def _passage(v: Voice, steps: list[Draft], notes: Iterable[Note]) -> tuple[Block, ...]:
    """The sentences as one paragraph, with the author's prose running on."""
    *first, last = steps
    last = drafts.noted(last, flow.asides(v, notes))
    if last.sub:
        return (*drafts.blocks([Draft("", more=tuple(first))]), *drafts.blocks([last]))
    return drafts.blocks([Draft("", more=(*first, last))])


def values(v: Voice, type_: types.Type, limits: tuple[ex.Expr, ex.Expr] | None = None) -> str:
    """What a value of the type can be: "a number from 0 to 35", "a player or none"."""
    match type_:
        case types.Number(kind=None) if is_unlimited(type_):
            text = grammar.a(v.say("noun.number"))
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
        case types.Many(item=types.Number(low=least, high=most)) if type_.least == type_.most:
            return v.say("value.numbers", count=type_.most, low=least, high=most)
        case types.Many() if type_.least == type_.most:
            return v.names.counted(type_.most, v.noun_for(type_))
        case types.Many() | types.Amount():
            return v.say("value.some", nouns=v.names.plural(v.noun_for(type_)))
        case _:
            text = grammar.a(v.noun_for(type_))
    return v.say("value.or_none", value=text) if types.is_optional(type_) else text


def is_unlimited(type_: types.Type) -> bool:
    return isinstance(type_, types.Number) and -type_.low == type_.high == types.LARGEST


def track(v: Voice, track: ru.Track) -> tuple[Block, ...]:
    start = track.start and nouns.resolved(v, track.start)
    said = [_kept(v, track)]
    if step := v.survey.temporary.get(track):
        said = _for_one_step(v, track, step)
    elif isinstance(start, ex.Constant) and isinstance(track.type, types.Truth):
        everyone = _all_owners(v, track, "every" if start.value else "no")
        found = truths.truth(v, track, everyone, holds=bool(everyone or start.value))
        said.append(v.say("track.starts_so", clause=clauses.stated_as(v, found)))
    elif isinstance(start, ex.Constant) and (own := written_for(track, start.value)):
        said.append(v.say("track.starts_as", value=nouns.filled(v, own, {})))
    elif isinstance(start, ex.Constant) and start.value is None:
        said.append(v.say("track.starts_none"))
    elif isinstance(start, ex.ListOf) and not start.items:
        said.append(v.say("track.starts_empty"))
    elif track.start:
        with v.calling({track.subject: v.topic(track.subject)} if track.subject else {}):
            value = nouns.phrase(v, track.start, quantities.unit_of(v, track.type))
        if isinstance(track.type, types.Number):
            said = [v.say("track.starts_at", description=said[0], value=value)]
        else:
            said.append(v.say("track.starts_as", value=value))
    return _passage(v, [Draft(text, track.span) for text in said], track.notes)


def _for_one_step(v: Voice, track: ru.Track, step: st.Step) -> list[str]:
    first, unit = step.body[0], quantities.unit_of(v, track.type)
    assert isinstance(first, st.Change) and track.start
    host = next(one for one in v.rules.routines.values() if step in v.survey.nodes[one])
    name = nouns.named_value(v, track, {}, v.term(track, v.label(track)))
    clause = name.does(v.say("is.same", value=nouns.phrase(v, first.value, unit)))
    rule = grammar.capital(calls.title(v, host))
    return [
        v.say("track.temporary", step=flow.label(v, step), rule=rule, clause=clause),
        v.say("track.at_other_times", value=nouns.phrase(v, track.start, unit)),
    ]


def _all_owners(v: Voice, track: ru.Track, how: str) -> dict[ex.Variable, Phrase]:
    if track.subject is None:
        return {}
    return {track.subject: groups.quantified(v, groups.Group(v.noun_of(track.subject)), how)}


def _kept(v: Voice, track: ru.Track) -> str:
    if isinstance(track.type, types.Truth):
        found = truths.truth(v, track, _all_owners(v, track, "each"), holds=True, defining=True)
        return v.say("track.truth", clause=clauses.stated_as(v, found))
    label = v.label(track).removeprefix("the ")
    name, can_be = v.term(track, label), values(v, track.type, track.limits)
    if isinstance(track.type, types.Number) and grammar.head(label) == "die" and not track.subject:
        return v.say("track.die", name=name, values=can_be)
    if isinstance(track.type, types.Thing) and v.is_player(track.type) and not track.subject:
        return v.say("track.may_be_role" if track.type.optional else "track.role", name=name)
    noun = v.noun_for(track.type)
    match track.type:
        case types.Thing():
            is_plain = f" {label}".endswith(f" {noun}")
        case types.Many(least=0):
            is_plain = label.endswith(f" {v.names.plural(noun)}")
        case _:
            is_plain = isinstance(track.type, types.Number) and bool(track.type.kind)
    key = "track.kept" if is_plain or is_a_tally(v, track) else "track.kept_as"
    return v.say(key, name=whose(v, track, name), values=can_be)


def whose(v: Voice, track: ru.Track, name: str) -> str:
    """ "the target", "each player's wins" """
    if track.subject:
        return v.say("track.of_each", owner=v.noun_of(track.subject), name=name)
    return v.the(name)


def is_a_tally(v: Voice, track: ru.Track) -> bool:
    """Whether it is a running count, whose range is no rule but only room for a program."""
    if not (isinstance(track.type, types.Number) and track.start) or track.type.kind:
        return False
    lines = v.survey.changes_to(track)
    is_free = all(isinstance(one, st.Change) and not one.as_far_as_possible for one in lines)
    is_counted = any(isinstance(one, st.Change) and one.verb == "add" for one in lines)
    is_round = all(isinstance(bare(end), ex.Constant | ex.Arithmetic) for end in track.limits or ())
    return is_free and is_counted and is_round


def setting_name(v: Voice, setting: ru.Setting) -> str:
    """As the subject of "is": "goal", "number of actions"."""
    name = v.label(setting)
    said = name if setting.in_a_program else v.term(setting, name)
    is_count = isinstance(setting.type, types.Number) and grammar.is_plural(name)
    return v.say("number.of", things=said) if is_count else said


def setting(v: Voice, setting: ru.Setting) -> tuple[Block, ...]:
    if isinstance(setting.type, types.Truth):
        name = clauses.stated_as(v, truths.truth(v, setting, {}, holds=True))
        text = v.say("setting.on" if setting.value else "setting.off", option=v.term(setting, name))
    else:
        value = nouns.constant(v, setting.value, setting.type)
        key = "setting.raised" if setting in v.survey.raised else "setting.value"
        text = v.say(key, name=setting_name(v, setting), value=value)
    return _passage(v, [Draft(text, setting.span)], setting.notes)
