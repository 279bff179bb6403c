"""Requirements as sentences: "that room must be empty", or a list of all that must hold."""

from __future__ import annotations

from collections.abc import Sequence

from rulespec.english import (
    arithmetic,
    calls,
    clauses,
    drafts,
    flow,
    grammar,
    lexicon,
    marks,
    nouns,
    places,
    quantities,
)
from rulespec.english.drafts import Draft
from rulespec.english.parts import (
    YOU,
    Clause,
    Joined,
    Simple,
)
from rulespec.english.survey import holds, inside
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import statements as st
from rulespec_compiler.model import types
from rulespec_compiler.model.rules import Routine

_MOST_TERMS_IN_LINE = 3
_BOUNDS = {"<": "less", "<=": "at_most", ">": "more", ">=": "at_least"}
_STOCK_REQUIREMENTS = {
    "once": ("untaken", "this"),
    "new": ("untaken", "chosen"),
    "old": ("taken", "chosen"),
}


def _demanded(v: Voice, expr: ex.Expr) -> str:
    """The condition as a requirement: "that room must be next to that cat's room"."""
    found = clauses.clause(v, expr)
    for key, (verb, action) in _STOCK_REQUIREMENTS.items():
        if found == Simple(YOU, v.say(f"is.{verb}", action=v.say(f"call.{action}"))):
            return v.say(f"require.{key}")
    parts = found.clauses if isinstance(found, Joined) and found.word == "and" else (found,)
    said = [_must(v, part) for part in parts]
    first, whole = parts[0], Joined("and", parts)
    if all(said) and isinstance(first, Simple) and clauses.share_a_subject(whole, first.subject):
        return _with_one_subject(first, said)
    if all(said):
        return f", {v.say('clause.and')} ".join(filter(None, said))
    return v.say("require.only_if", clause=clauses.stated_as(v, found))


def _demanded_together(v: Voice, conditions: Sequence[ex.Expr]) -> str | None:
    """ "that room must be empty and must be next to yours", if all are about one thing."""
    found = [clauses.clause(v, condition) for condition in conditions]
    first = found[0]
    if not isinstance(first, Simple) or not clauses.share_a_subject(
        Joined("and", tuple(found)), first.subject
    ):
        return None
    said = [_must(v, one) for one in found]
    if not all(said) or any(isinstance(node, ex.Uses) for node in inside(*conditions)):
        return None
    return _with_one_subject(first, said)


def _with_one_subject(first: Simple, said: Sequence[str | None]) -> str:
    start, *rest = filter(None, said)
    return grammar.listed([start, *(words.removeprefix(f"{first.subject} ") for words in rest)])


def _must(v: Voice, found: Clause) -> str | None:
    if not isinstance(found, Simple):
        return None
    subject = found.subject
    words = marks.plain(found.predicate).split(" ")
    verb = words[0]
    if verb in ("does", "do") and words[1:2] == ["not"]:
        rest = "not " + found.predicate.replace(f"{verb} ", "", 1).replace("not ", "", 1)
    elif verb in ("is", "has") and words[1:2] == ["not"]:
        base = "be" if verb == "is" else "have"
        rest = f"not {base} " + found.predicate.replace(f"{verb} ", "", 1).replace("not ", "", 1)
    elif verb in lexicon.MODALS or verb in lexicon.PAST or verb in ("did", "was", "were"):
        return None
    elif verb == "is" and found.for_many and subject.plural:
        rest = marks.first_word(found.for_many, lambda _: "be")
    else:
        rest = marks.first_word(
            found.predicate, lambda w: "be" if w == "is" else grammar.for_many(w)
        )
    is_none = marks.plain(subject.text).split(" ")[0] in ("no", "none")
    return v.say("require.none_may" if is_none else "require.must", subject=subject, predicate=rest)


def require(v: Voice, line: st.Require) -> str:
    text = _demanded(v, line.condition)
    if rules := _emptied_by(v, line.condition):
        text = v.say("require.emptied", requirement=text, rules=calls.quoted(v, rules))
    return v.say("require.if_possible", requirement=text) if line.if_possible else text


def _emptied_by(v: Voice, condition: ex.Expr) -> Routine | None:
    """The one rule that clears a place which must be empty: the key to a lock."""
    test = nouns.resolved(v, condition)
    if not (isinstance(test, ex.Fullness) and test.state == "empty" and v.host):
        return None
    lock = places.read_of(v, test.subject)
    keys = {
        host
        for host in v.rules.routines.values()
        for move in v.survey.nodes[host]
        if isinstance(move, st.Move) and (emptied := places.read_of(v, move.what))
        if lock and emptied[0] is lock[0]
    }
    key = keys.pop() if len(keys) == 1 else None
    return key if key and key is not v.host and v.survey.is_printed(key) else None


def required_total(v: Voice, line: st.Require) -> Draft | None:
    """A bound on a long sum, with the sum as a list."""
    test = nouns.resolved(v, line.condition)
    if not isinstance(test, ex.Compare) or test.operator not in _BOUNDS or line.if_possible:
        return None
    first, terms = arithmetic.terms_of(v, test.left)
    if len(terms) < _MOST_TERMS_IN_LINE or not isinstance(test.left.type, types.Number):
        return None
    unit = quantities.unit_in(v, test.left, test.right)
    said = [quantities.number(v, first, unit).text]
    said += [
        v.say(f"number.{'plus' if sign == '+' else 'minus'}", value=arithmetic.term(v, term, unit))
        for sign, term in terms
    ]
    bound = v.say(f"is.{_BOUNDS[test.operator]}", value=quantities.number(v, test.right, unit))
    text = v.say("require.total", predicate=marks.first_word(bound, lambda _: "be"))
    return Draft(text, line.span, sub=tuple(Draft(one, line.span) for one in said), numbered=False)


def requirements(v: Voice, lines: Sequence[st.Require]) -> list[Draft]:
    """Several in a row: two about one thing share a sentence, and many make a list."""

    def drafted(text: str, *about: st.Require) -> Draft:
        notes = [note for line in about for note in line.notes]
        return drafts.noted(Draft(text, about[0].span), flow.asides(v, notes))

    if len(lines) > 2 and not any(holds(inside(line), ex.Uses) for line in lines):
        items = tuple(drafted(clauses.stated(v, line.condition), line) for line in lines)
        return [Draft(v.say("require.all"), lines[0].span, sub=items, numbered=False)]
    if both := _demanded_together(v, [line.condition for line in lines]):
        return [drafted(both, *lines)]
    return [drafted(require(v, line), line) for line in lines]
