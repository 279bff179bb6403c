"""The lines that change a track, each as one order or one statement of what is now so."""

from __future__ import annotations

from collections.abc import Sequence

from rulespec.english import (
    arithmetic,
    calls,
    clauses,
    grammar,
    groups,
    lexicon,
    marks,
    nouns,
    quantities,
)
from rulespec.english.names import written_for
from rulespec.english.parts import YOU, Clause, Phrase, Simple
from rulespec.english.survey import inside
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import statements as st
from rulespec_compiler.model import types

_LONG = 60


def change(v: Voice, line: st.Change) -> str:
    text = _set(v, line) if line.verb == "set" else _added(v, line)
    track, value = line.target.what, line.value.type
    if not (line.as_far_as_possible and isinstance(track, ru.Track)):
        return text
    if isinstance(track.type, types.Many):
        return v.say("track.if_there", order=text)
    is_positive = line.verb != "set" and isinstance(value, types.Number) and value.low >= 0
    low, high = _end_of(v, track, 0), _end_of(v, track, 1)
    if not is_positive:
        return v.say("track.within", order=text, low=low, high=high)
    if line.verb == "add":
        return v.say("track.not_above", order=text, limit=high)
    return v.say("track.not_below", order=text, limit=low)


def _end_of(v: Voice, track: ru.Track, at: int) -> Phrase:
    """The low or the high end of the track's range."""
    if track.limits:
        return quantities.number(v, track.limits[at], quantities.unit_of(v, track.type))
    assert isinstance(track.type, types.Number)
    return nouns.constant(v, (track.type.low, track.type.high)[at], track.type)


def _added(v: Voice, line: st.Change) -> str:
    unit = quantities.unit_in(v, line.target)
    target, figure = nouns.phrase(v, line.target), quantities.fixed(v, line.value)
    is_number = isinstance(line.target.type, types.Number)
    if is_number and target.held and line.target.subject and isinstance(figure, int) and not unit:
        holder, name = target.held
        if holder and v.is_player(line.target.subject.type):
            head = grammar.head(marks.plain(name))
            name = name.replace(head, grammar.singular(head), 1) if figure == 1 else name
            order = v.say(f"track.{line.verb}_held", count=grammar.digits(figure), name=name)
            return calls.told(holder, order)
    value = quantities.number(v, line.value, unit)
    is_taken_out = line.verb == "subtract" and isinstance(line.target.type, types.Many)
    key = "track.take_out" if is_taken_out else f"track.{line.verb}"
    if len(value) <= _LONG and ", " not in value.text:
        return v.say(key, value=value, track=target)
    order = v.say(key, value=v.say("move.this"), track=target)
    return v.say("move.namely", order=order, things=value)


def _set(v: Voice, line: st.Change) -> str:
    value, track = nouns.resolved(v, line.value), line.target
    if isinstance(value, ex.Constant) and track.type == types.TRUTH:
        return now(v, clauses.clause(v, track, bool(value.value)))
    if isinstance(value, ex.Constant) and value.value is None:
        if track.subject and not written_for(track.what, None):
            return v.say("track.clear", track=nouns.phrase(v, track))
        absent = ex.Compare("is", track, value, type=types.TRUTH, span=line.span)
        return now(v, clauses.clause(v, absent))
    target = nouns.phrase(v, track)
    if isinstance(value, ex.ListOf) and not value.items:
        return v.say("track.clear", track=target)
    if replaced := _replaced(v, track, value):
        return v.say("track.replace", track=target, old=replaced[0], new=replaced[1])
    if isinstance(value, ex.Not) and clauses.clause(v, value.operand) == clauses.clause(v, track):
        return v.say("track.switch", clause=clauses.stated(v, track))
    if isinstance(value, ex.Random):
        return v.say("track.random", one=groups.some(v, value.items, "a"), track=target)
    said = quantities.number(v, line.value, quantities.unit_in(v, track))
    if isinstance(track.type, types.Number | types.Truth):
        return v.say("track.set", track=target, value=said)
    if (
        track.subject
        and v.is_player(track.subject.type)
        and v.label(track.what) in lexicon.POSITIONS
    ):
        return calls.told(nouns.phrase(v, track.subject), v.say("track.move_to", value=said))
    if track.subject and v.is_player(track.subject.type) and v.label(track.what) in lexicon.TEAMS:
        return calls.told(nouns.phrase(v, track.subject), v.say("track.join", value=said))
    is_from_old = any(isinstance(n, ex.Read) and n.what is track.what for n in inside(value))
    is_role = isinstance(track.type, types.Thing) and v.is_player(track.type) and not track.subject
    if said is YOU or (is_role and not is_from_old):
        return said.does(v.say("track.becomes", value=target))
    if is_role and ", " not in said.text:
        new = v.say("track.new", name=_without_the(target))
        return said.does(v.say("track.becomes", value=new))
    if is_from_old and not track.subject:
        v.being_set = track.what
        said, v.being_set = nouns.phrase(v, line.value), None
        target = Phrase(v.say("track.new", name=_without_the(target)), target.plural)
        return target.does(v.say("is.same", value=said))
    return target.does(v.say("track.is_now", value=said))


def _without_the(name: Phrase) -> str:
    return name.text.replace("the ", "", marks.plain(name.text).startswith("the "))


def _replaced(v: Voice, track: ex.Read, value: ex.Expr) -> tuple[Phrase, Phrase] | None:
    """The old and the new item, in `set dice to dice - [old] + [new]`."""
    match arithmetic.terms_of(v, value):
        case first, [("-", old), ("+", new)] if isinstance(track.type, types.Many):
            lists = nouns.resolved(v, old), nouns.resolved(v, new)
            is_one_each = all(isinstance(one, ex.ListOf) and len(one.items) == 1 for one in lists)
            if is_one_each and nouns.phrase(v, first) == nouns.phrase(v, track):
                return nouns.phrase(v, old), nouns.phrase(v, new)
    return None


def at_present(v: Voice, found: Clause) -> str | None:
    """The clause with "now" or "no longer" in it, if there is a place for that."""
    if not isinstance(found, Simple):
        return None
    verb, _, rest = found.predicate.partition(" ")
    plain = marks.plain(rest)
    if verb == "is":
        is_over = plain.startswith("not ")
        key = "track.is_no_longer" if is_over else "track.is_now"
        return found.subject.does(v.say(key, value=rest.replace("not ", "", is_over)))
    if verb == "does" and plain.startswith("not "):
        done, subject = rest.replace("not ", "", 1), found.subject
        done = done if subject.plural else marks.first_word(done, grammar.for_one)
        return v.say("track.no_longer", subject=subject.as_subject or subject, predicate=done)
    if verb != "has" or plain.startswith(("no ", "not ")):
        return None
    if _is_perfect(plain):
        return found.subject.does(v.say("track.has_now", done=rest))
    return _now_does(v, found.subject, found.predicate)


def _now_does(v: Voice, subject: Phrase, predicate: str) -> str:
    agreed = Simple(subject, predicate).agreed(subject.plural)
    return v.say("track.now", subject=subject.as_subject or subject, predicate=agreed)


def _is_perfect(after_has: str) -> bool:
    return grammar.negated(f"has {after_has}") != f"does not have {after_has}"


def now(v: Voice, found: Clause) -> str:
    """That the clause holds from this step on."""
    if said := at_present(v, found):
        return said
    if isinstance(found, Simple):
        verb, _, rest = found.predicate.partition(" ")
        if verb == "has" and rest.startswith("no ") and found.subject.text != "there":
            return found.subject.does(v.say("track.is_left_with", value=rest))
        if verb == "has" and marks.plain(rest).startswith("not "):
            undone = v.say("track.counts_as_not", done=rest.replace("not ", "", 1))
            return _now_does(v, found.subject, undone)
    # "From now on, you lose a turn" would be every turn.
    is_lasting = isinstance(found, Simple) and found.subject.owning and _is_a_state(found)
    key = "track.from_now_on" if is_lasting else "track.note"
    return v.say(key, clause=clauses.stated_as(v, found))


def _is_a_state(found: Simple) -> bool:
    verb = marks.plain(found.predicate).partition(" ")[0]
    return verb in lexicon.AUXILIARIES or verb in lexicon.MODALS


def resets(v: Voice, lines: Sequence[st.Change]) -> str:
    """Several tracks that go back to how they started."""
    are_none = all(quantities.is_none(v, line.value) for line in lines)
    names = grammar.listed(nouns.phrase(v, line.target).text for line in lines)
    return v.say("track.clear" if are_none else "track.reset", track=names)


def is_dice(v: Voice, track: ex.Read) -> bool:
    words = {*track.what.name.split("_"), *marks.plain(nouns.phrase(v, track).text).split()}
    return bool(words & {"die", "dice", "roll"})


def roll(v: Voice, line: st.Roll) -> str:
    if line.only:
        dice = nouns.phrase(v, line.only)
        if isinstance(nouns.resolved(v, line.only), ex.ListOf):
            dice = Phrase(
                v.say("track.dice_showing" if dice.plural else "track.die_showing", faces=dice)
            )
        return v.say("track.roll_again", dice=dice)
    key = "track.roll" if is_dice(v, line.target) else "track.at_random"
    return v.say(key, track=nouns.phrase(v, line.target))


def eliminate(v: Voice, line: st.Eliminate) -> str:
    return nouns.phrase(v, line.who).does(v.say("is.eliminated"))
