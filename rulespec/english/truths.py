"""Yes-or-no values as clauses, from their author's phrase or else from their name."""

from __future__ import annotations

import attrs

from rulespec.english import (
    clauses,
    grammar,
    groups,
    lexicon,
    marks,
    nouns,
)
from rulespec.english.names import fixed_words, written, written_for
from rulespec.english.parts import (
    Clause,
    Phrase,
    Simple,
    Whole,
    is_adjective,
    short,
)
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import types
from rulespec_compiler.model.notes import Written
from rulespec_compiler.model.world import Kind


def truth(
    v: Voice,
    what: ru.Setting | ru.Table | ru.Track | ru.Define,
    given: dict[ex.Variable, Phrase],
    holds: bool,
    defining: bool = False,
) -> Clause:
    """A yes-or-no value, from its phrase or else from its name."""
    own = written_for(what, int(holds))
    if own:
        subject, predicate, holds = *_split(v, own, given), True
    elif own := written(what) or written_for(what, int(not holds)):
        subject, predicate = _split(v, own, given)
        holds = holds and own.value is None
    elif _is_a_marker(v, what):
        name = (v.term if defining else v.link)(what, f"“{v.label(what)}”")
        marker = short(v.say("track.marker", name=name))
        return Simple(marker, v.say("is.marker_on" if holds else "is.marker_off"))
    else:
        subject, predicate = _from_name(v, what, given)
        if subject and subject.text.startswith("“"):
            return _quoted(v, what, given, holds, defining)
    found = clauses.simple(v, subject, predicate, holds) if subject else Whole(predicate)
    if not subject and not holds:
        found = Whole(v.say("clause.untrue", clause=predicate))
    mark = v.term if defining else v.link
    if isinstance(what, ru.Setting):
        return found
    if isinstance(found, Whole):
        return Whole(mark(what, found.text))
    assert isinstance(found, Simple)
    verb, _, rest = found.predicate.partition(" ")
    is_helper = rest and (verb in lexicon.AUXILIARIES or verb in lexicon.MODALS)
    marked = f"{verb} {mark(what, rest)}" if is_helper else mark(what, found.predicate)
    is_adjective = verb == "is" and " " not in rest
    article, _, noun = rest.removeprefix("not ").partition(" ")
    many = None
    if verb == "is" and article in ("a", "an"):
        many = f"are {mark(what, rest.replace(f'{article} {noun}', v.names.plural(noun)))}"
    return Simple(found.subject, marked, many, adjective=mark(what, rest) if is_adjective else None)


def _quoted(
    v: Voice, what: ru.Readable, given: dict[ex.Variable, Phrase], holds: bool, defining: bool
) -> Clause:
    """A name that makes no statement: "“run from” is true for a start of 1 and a length of 4"."""
    name = (v.term if defining else v.link)(what, marks.clean(grammar.words(what.name)))
    arguments = []
    for parameter, words in given.items():
        role = None if defining or len(given) < 2 else v.own_name(parameter)
        key = "call.measure" if words.text[:1].isdigit() else "call.in_role"
        arguments.append(v.say(key, name=role, value=words) if role else words.text)
    predicate = v.say("is.true")
    if arguments:
        predicate = v.say("mention.for", value=predicate, arguments=grammar.listed(arguments))
    return clauses.simple(v, Phrase(f"“{name}”"), predicate, holds)


def _is_a_marker(v: Voice, what: ru.Readable) -> bool:
    """Whether it is a shared track whose name, such as `go_again`, makes no statement."""
    if not isinstance(what, ru.Track) or what.subject:
        return False
    subject, _ = _from_name(v, what, {})
    return subject is not None and subject.text.startswith("“")


def phrased(
    v: Voice, track: ru.Track, given: dict[ex.Variable, Phrase], value: types.Value
) -> Simple | None:
    """One value of a track that is not yes or no, if its phrase is a clause about the owner."""
    own = written_for(track, value)
    if own is None or fixed_words(own) or isinstance(track.type, types.Truth):
        return None
    subject, predicate = _split(v, own, given)
    return Simple(subject, predicate) if subject and track.subject else None


def _split(v: Voice, own: Written, given: dict[ex.Variable, Phrase]) -> tuple[Phrase | None, str]:
    first, *rest = own.parts
    after = rest[0] if rest else None
    if not isinstance(first, str | Kind) and isinstance(after, str) and after.startswith(" "):
        with v.calling(given), v.substituting({}):
            v.stands_for = {name: e for name, e in v.stands_for.items() if name not in given}
            subject = nouns.phrase(v, first)
        return subject, nouns.filled(v, attrs.evolve(own, parts=tuple(rest)), given).strip()
    return _at_the_verb(nouns.filled(v, own, given))


def _at_the_verb(text: str) -> tuple[Phrase | None, str]:
    words = text.split(" ")
    helpers = [at for at, w in enumerate(words) if w in lexicon.AUXILIARIES or w in lexicon.MODALS]
    at = next(iter(helpers), 0) or next(
        (at for at, word in enumerate(words) if at > 1 and grammar.is_finite(word)), 0
    )
    if not at or "everyone" in words[:at] or words[0] in ("every", "all", "no", "nobody", "some"):
        return None, text
    verb = grammar.for_one(words[at]) if words[at] in lexicon.AUXILIARIES else words[at]
    return Phrase(" ".join(words[:at]), verb != words[at]), " ".join([verb, *words[at + 1 :]])


def _from_name(
    v: Voice, what: ru.Setting | ru.Table | ru.Track | ru.Define, given: dict[ex.Variable, Phrase]
) -> tuple[Phrase | None, str]:
    name = marks.clean(grammar.words(what.name))
    owner = None if isinstance(what, ru.Setting) else what.subject
    verb, _, rest = name.partition(" ")
    if verb == "has" and rest and grammar.negated(name) != f"has not {rest}":
        first = rest.split(" ")[0]
        is_bare = first in lexicon.DETERMINERS or first in map(grammar.small, range(11))
        name = name if is_bare else f"has {grammar.a(rest)}"
    noun = rest if verb == "is" else name
    is_declared = verb == "is" and any(one.name == noun for one in v.rules.declarations)
    if owner and (grammar.is_agent(noun) or (is_declared and not is_adjective(noun))):
        verb, name = "is", f"is {grammar.a(noun)}"
    takes_an_object = name.split(" ")[-1] in lexicon.PREPOSITIONS or not rest
    for parameter, words in given.items():
        if parameter is owner:
            continue
        is_direction = bool(groups.ids(parameter.type) & v.world.group("Direction"))
        if takes_an_object and not is_direction:
            name = f"{name} {words}"
        else:
            name = v.say(
                "mention.in" if is_direction else "mention.for", value=name, arguments=words
            )
        takes_an_object = False
    thing, _, state = name.rpartition(" ")
    if owner and owner in given and (whose := given[owner].owning) and _is_done_to(thing, state):
        several = grammar.is_plural(thing)
        return Phrase(f"{whose} {thing}", several), v.say("is.same", value=state)
    if owner and owner in given:
        return given[owner], name if grammar.is_finite(verb) else v.say("is.same", value=name)
    if isinstance(what, ru.Setting):
        return None, name
    if verb in lexicon.AUXILIARIES:
        return Phrase(v.say("noun.game")), f"{grammar.for_one(verb)} {name.partition(' ')[2]}"
    if not rest and grammar.is_participle(name):
        return Phrase(v.say("noun.play")), v.say("is.same", value=name)
    subject, predicate = _at_the_verb(v.say("mention.the", noun=name))
    return (subject, predicate) if subject else (Phrase(f"“{name}”"), v.say("is.true"))


def _is_done_to(thing: str, state: str) -> bool:
    """Whether a name such as `bonus_used` is a noun and what has been done to it."""
    first = thing.split(" ")[0]
    is_small = first in lexicon.PREPOSITIONS | lexicon.DEGREES or first.endswith("ly")
    is_noun = not (is_small or is_adjective(thing) or grammar.is_finite(first))
    return bool(thing) and is_noun and grammar.is_participle(state)
