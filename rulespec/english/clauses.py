"""Conditions as clauses, to be stated or hung on a noun.

Negation is pushed down to the verbs. Where "and" and "or" meet, the inner group is marked with
"both" or "either".
"""

from __future__ import annotations

import re

import attrs

from rulespec.english import (
    built_ins,
    calls,
    comparisons,
    grammar,
    groups,
    marks,
    nouns,
    places,
    tallies,
    truths,
)
from rulespec.english.parts import (
    THERE,
    THERE_ARE,
    Clause,
    Joined,
    Phrase,
    Simple,
    Whole,
    short,
)
from rulespec.english.survey import inside, mentions
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import types
from rulespec_compiler.model.world import PlaceFamily

_INDEFINITE = ("there", "a", "an", "at", "no", "none", "every")


def clause(v: Voice, expr: ex.Expr, holds: bool = True) -> Clause:
    """What the condition says, or without `holds` its opposite."""
    expr = nouns.resolved(v, expr)
    match expr:
        case ex.Not():
            return clause(v, expr.operand, not holds)
        case ex.Logic():
            word = expr.operator if holds else {"and": "or", "or": "and"}[expr.operator]
            found = [clause(v, operand, holds) for operand in expr.operands]
            flat = [c.clauses if isinstance(c, Joined) and c.word == word else (c,) for c in found]
            joined = Joined(word, tuple(part for parts in flat for part in parts))
            return _as_one(joined) or joined
        case ex.Compare():
            return comparisons.compare(v, expr, holds)
        case ex.IsIn():
            return comparisons.membership(v, expr, holds)
        case ex.Fullness():
            return tallies.fullness(v, expr, holds)
        case ex.IsA():
            return comparisons.is_a(v, expr, holds)
        case ex.Can():
            who = nouns.phrase(v, expr.player)
            action = calls.command(v, expr.call, who)
            return Simple(who, v.say("is.able" if holds else "is.unable", action=action))
        case ex.Total(function="any" | "all"):
            return _quantified(v, expr, holds)
        case ex.OneOf():
            return clause(v, attrs.evolve(expr.reads[0], subject=expr.subject), holds)
        case ex.Read(what=ru.Define() as define) if define in v.survey.inlined and define.value:
            given = [part for part in (expr.subject, *expr.arguments) if part]
            with v.substituting(dict(zip(nouns.variables_of(define), given, strict=False))):
                return clause(v, define.value, holds)
        case ex.Read(what=ru.Setting() as setting):
            option = v.link(setting, stated_as(v, truths.truth(v, setting, {}, True)))
            return Whole(v.say("clause.option" if holds else "clause.no_option", option=option))
        case ex.Read(what=what) if not isinstance(what, PlaceFamily):
            return truths.truth(v, what, nouns.given_to(v, expr), holds)
        case ex.Builtin("is_next_to", (one, other)) if pair := built_ins.both(v, one, other):
            return simple(v, pair, v.say("builtin.next_to_each_other"), holds)
        case ex.Builtin():
            parts = built_ins.parts_of(v, expr)
            subject = nouns.phrase(v, expr.arguments[0])
            return simple(v, subject, v.say(f"builtin.{expr.name}", **parts), holds)
        case ex.Constant():
            return Whole(v.say("clause.always" if bool(expr.value) == holds else "clause.never"))
    return Simple(nouns.phrase(v, expr), v.say("is.yes" if holds else "is.no"))


def _as_one(found: Joined) -> Simple | None:
    """Alternatives that differ only in subject or only in object: "shows a shop or a store"."""
    said = [part for part in found.clauses if isinstance(part, Simple)]
    words = {word for part in said for word in marks.plain(part.predicate).split(" ")}
    if found.word != "or" or len(said) < len(found.clauses) or words & {"no", "not", "cannot"}:
        return None
    first, subjects = said[0], [part.subject for part in said]
    verb = first.predicate.partition(" ")[0]
    if len(set(subjects)) == 1:
        shares = verb == "shows" or first.subject in (THERE, THERE_ARE)
        if shares and all(part.predicate.startswith(f"{verb} ") for part in said):
            objects = (part.predicate.partition(" ")[2] for part in said)
            return Simple(first.subject, f"{verb} {grammar.listed(objects, 'or')}")
        return None
    if len({part.predicate for part in said}) > 1 or any(one.root for one in subjects):
        return None
    if any(marks.plain(one.text).split(" ")[0] in _INDEFINITE for one in subjects):
        return None
    owner, mark, _ = first.subject.text.partition("'s ")
    rest = (one.text.removeprefix(owner + mark if mark else "") for one in subjects[1:])
    either = Phrase(grammar.listed([first.subject.text, *rest], "or"), subjects[-1].plural)
    return Simple(either, first.predicate, first.for_many)


def simple(v: Voice, subject: Phrase, predicate: str, holds: bool = True) -> Clause:
    if holds:
        return Simple(subject, predicate)
    if opposite := grammar.negated(predicate):
        return Simple(subject, opposite)
    return Whole(v.say("clause.untrue", clause=subject.does(predicate)))


def is_a(v: Voice, subject: Phrase, noun: str, holds: bool, adjective: str | None = None) -> Clause:
    key = "is.same" if holds else "is.different"
    many = marks.first_word(v.say(key, value=v.names.plural(noun)), grammar.for_many)
    return Simple(subject, v.say(key, value=grammar.a(noun)), many, adjective if holds else None)


def _quantified(v: Voice, expr: ex.Total, holds: bool) -> Clause:
    items = nouns.resolved(v, expr.items)
    is_all = (expr.function == "all") == holds
    if isinstance(items, ex.ListOf):
        return Joined("and" if is_all else "or", tuple(clause(v, i, holds) for i in items.items))
    if not isinstance(items, ex.Collect):
        each = groups.some(v, items, "every" if is_all else "some")
        return Simple(each, v.say("is.yes" if holds else "is.no"))
    body = nouns.resolved(v, items.value)
    while isinstance(body, ex.Not):
        body, holds = nouns.resolved(v, body.operand), not holds
    binding = items.bindings[0]
    variable = binding.variable
    if len(items.bindings) > 1:
        inner = attrs.evolve(items, bindings=items.bindings[1:], value=body)
        body = attrs.evolve(expr, items=inner, function="all" if is_all == holds else "any")
    how = "some" if not is_all else "every" if holds else "no"
    if holds != is_all and not binding.where and (owner := tallies.owner_in(v, binding, body)):
        piece = groups.bound(v, binding, "no" if is_all else "a")
        return Simple(owner, v.say("tally.has", things=piece))
    if how == "every" and (unbeaten := comparisons.beaten_by(v, body, variable)):
        return Simple(groups.bound(v, binding, "no"), unbeaten)
    said_holds = holds or is_all
    with v.calling({variable: v.pronoun(variable)}):
        found = clause(v, body, said_holds)
    is_anyone = (
        how == "some" and binding.implied and v.is_player(variable.type) and not binding.where
    )
    each = groups.bound(v, binding, "a" if is_anyone else how)
    is_object = isinstance(body, ex.Compare) and not mentions(variable, body.left)
    is_object = is_object and how != "no" and holds and _is_plain_test(v, body, variable)
    anyone = v.pronoun(variable)
    if is_anyone and isinstance(found, Joined) and share_a_subject(found, anyone):
        return Whole(stated_as(v, found).replace(anyone.as_subject or "", each.text, 1))
    if isinstance(found, Simple) and found.subject.root is variable and not is_object:
        if not found.subject.tail:
            verb, no, things = found.predicate.partition(" no ")
            if how == "every" and no and verb in ("has", "holds"):
                things = v.say("tally.any", nouns=things)
                return Simple(groups.bound(v, binding, "no"), f"{verb} {things}")
            one = re.search(r"at least 1 (\S+)$", found.predicate) if how == "no" else None
            any_ = one and v.say("tally.any", nouns=groups.plural_of(v, one[1]))
            return Simple(
                each, found.predicate.replace(one[0], any_) if one and any_ else found.predicate
            )
        if each.owning or how == "every":
            tail = found.subject.tail
            return Simple(nouns.belonging(v, each, tail), found.predicate, found.for_many)
    elif isinstance(found, Simple) and how != "no" and holds and _is_plain_test(v, body, variable):
        with v.calling({variable: each}):
            return clause(v, body)
    if how == "every":
        with v.calling({variable: v.that(variable)}):
            each_named = groups.with_its_name(v, each, variable)
            return Whole(v.say("clause.for_every", each=each_named, clause=stated(v, body)))
    test = body if said_holds else ex.Not(body, type=types.TRUTH, span=body.span)
    group = groups.of_binding(v, binding)
    group = attrs.evolve(group, narrowed=(*group.narrowed, attrs.evolve(binding, where=test)))
    # "There is one of those cards" would seem to mean exactly one.
    how = how if how == "no" or group.whole else "a"
    return there_is(v, groups.quantified(v, group, how).text, False)


def _is_plain_test(v: Voice, body: ex.Expr, variable: ex.Variable) -> bool:
    """Whether a quantifier can stand where the variable does without changing what is said."""
    if not isinstance(body, ex.Compare | ex.IsIn) or mentions(variable, body) != 1:
        return False
    # In "the total of the cards in every pile is 5", all the piles would seem to be added up.
    groupings = (node for node in inside(body) if isinstance(node, ex.Total | ex.EndOf))
    return not mentions(variable, *groupings)


def stated(v: Voice, expr: ex.Expr, holds: bool = True) -> str:
    return stated_as(v, clause(v, expr, holds))


def stated_as(v: Voice, found: Clause, nested: bool = False) -> str:
    match found:
        case Whole():
            return found.text
        case Simple(subject=subject):
            return f"{subject.as_subject or subject} {found.agreed(subject.plural)}"
    first = found.clauses[0]
    if isinstance(first, Simple) and not nested and share_a_subject(found, first.subject):
        plural = first.subject.plural
        rest = [part.agreed(plural) for part in found.clauses[1:] if isinstance(part, Simple)]
        start = first.agreed(plural).split(" ")[:2]
        if start[1:] == ["no"] and all(words.split(" ")[:2] == start for words in rest):
            rest = [words.partition(" ")[2] for words in rest]
        return _joined(v, found, [stated_as(v, first), *rest], nested)
    return _joined(v, found, [stated_as(v, part, nested=True) for part in found.clauses], nested)


def share_a_subject(found: Joined, subject: Phrase) -> bool:
    is_definite = marks.plain(subject.text).split(" ")[0] not in _INDEFINITE
    return is_definite and all(
        isinstance(c, Simple) and c.subject == subject for c in found.clauses
    )


def _joined(v: Voice, found: Joined, said: list[str], nested: bool) -> str:
    word = v.say(f"clause.{found.word}")
    if nested:
        return v.say(f"clause.nested_{found.word}", clauses=f" {word} ".join(said))
    if any(not isinstance(part, Simple) for part in found.clauses):
        return f"{';' if any(', ' in words for words in said) else ','} {word} ".join(said)
    return grammar.listed(said, word)


def relative(v: Voice, binding: ex.Binding, plural: bool) -> str:
    """The binding's condition as it follows the noun: "whose pile is not full"."""
    assert binding.where
    called = v.pronoun(binding.variable, plural)
    if plural and not hangs_on(v, binding) and not v.is_player(binding.variable.type):
        # "The spaces where a face touches them" would be said of them all together.
        variable = binding.variable
        called = short(v.the(v.own_name(variable) or v.noun_of(variable)))
    elif plural and called.owning == "their" and mentions(binding.variable, binding.where) == 1:
        # It is never spoken, and so need not take "their" from a player.
        called = (
            called if v.is_player(binding.variable.type) else attrs.evolve(called, owning="its")
        )
    with v.calling({binding.variable: called}):
        match nouns.resolved(v, binding.where):
            case ex.Compare("is", left, sort) if not mentions(binding.variable, sort):
                item = nouns.resolved(v, left)
                is_own = isinstance(item, ex.Local) and item.variable is binding.variable
                if is_own and (of_that := groups.of_that_sort(v, sort)):
                    return of_that
        return _hung(v, clause(v, binding.where), binding.variable, plural)


def _about(v: Voice, binding: ex.Binding) -> Clause:
    assert binding.where
    with v.calling({binding.variable: v.pronoun(binding.variable)}):
        return clause(v, binding.where)


def hangs_on(v: Voice, binding: ex.Binding) -> bool:
    """Whether the binding's condition can start with "that" or "whose"."""
    return _starts_with(_about(v, binding), binding.variable)


def adjective(v: Voice, binding: ex.Binding) -> str | None:
    """The binding's condition as a word before the noun, if it comes to that."""
    found = _about(v, binding)
    is_own = isinstance(found, Simple) and found.subject.root is binding.variable
    return (
        found.adjective if isinstance(found, Simple) and is_own and not found.subject.tail else None
    )


def _starts_with(found: Clause, variable: ex.Variable) -> bool:
    if isinstance(found, Joined):
        return all(_starts_with(part, variable) for part in found.clauses)
    return isinstance(found, Simple) and found.subject.root is variable


def _hung(v: Voice, found: Clause, variable: ex.Variable, plural: bool, depth: int = 0) -> str:
    nested = depth > 0
    if isinstance(found, Joined) and _starts_with(found, variable):
        first, *rest = found.clauses
        if isinstance(first, Simple) and not nested and share_a_subject(found, first.subject):
            many = first.subject.plural if first.subject.tail else plural
            others = [part.agreed(many) for part in rest if isinstance(part, Simple)]
            return _joined(v, found, [_hung(v, first, variable, plural, 1), *others], nested)
        said = [_hung(v, part, variable, plural, depth + 1) for part in found.clauses]
        if nested and found.word == "and" and all(isinstance(c, Simple) for c in found.clauses):
            both = f" {v.say('clause.and')} ".join(said)
            # "Both whose" is no English. Under the outermost "or", the comma does the grouping.
            return both if depth == 1 else f"({both})"
        return _joined(v, found, said, nested)
    if not (isinstance(found, Simple) and found.subject.root is variable):
        its = f"{v.called(variable).owning} "
        if isinstance(found, Simple) and not plural and found.subject.text.startswith(its):
            name, predicate = (
                found.subject.text.removeprefix(its),
                found.agreed(found.subject.plural),
            )
            return v.say("clause.whose", name=name, predicate=predicate)
        key = "clause.for_whom" if v.is_player(variable.type) else "clause.where"
        return v.say(key, clause=stated_as(v, found))
    whose = re.escape(marks.plain(found.subject.tail))
    echo = re.fullmatch(
        f"(?:is|is the same as|matches) (that|this|the) ((?:[a-z]+ )?{whose})", found.predicate
    )
    if echo and not nested and found.subject.tail:
        # "Of that suit" for "whose suit is that suit", unless that is what is being defined.
        value = v.say("mention.that", noun=echo[2])
        if echo[1] == "that" or not groups.ids(variable.type) <= set(v.world.cards):
            return v.say("clause.of", value=value)
        found = Simple(v.pronoun(variable), v.say("is.showing", value=value))
    if found.subject.tail:
        predicate = found.agreed(found.subject.plural)
        if predicate in ("is them", "is not them") and not v.is_player(variable.type):
            predicate = predicate.replace("them", v.say("mention.that_player"))
        return v.say("clause.whose", name=found.subject.tail, predicate=predicate)
    key = "clause.who" if v.is_player(variable.type) else "clause.that"
    return v.say(key, predicate=found.agreed(plural))


def there_is(v: Voice, words: str, plural: bool) -> Clause:
    return Simple(THERE_ARE if plural else THERE, v.say("is.same", value=words))


def action_taken(v: Voice, expr: ex.Uses) -> str:
    """The action that is counted, as the object of "taken"."""
    if expr.routine is None:
        return v.say("call.chosen")
    if expr.routine is v.host:
        return v.say("call.this")
    return v.say("call.action", name=v.link(expr.routine, calls.title(v, expr.routine)))


def is_location(v: Voice, expr: ex.Expr) -> bool:
    """Whether it is a place, or a cell, row or board that stands for its places."""
    found = nouns.resolved(v, expr)
    return (
        places.is_place(expr.type)
        or places.is_place(found.type)
        or (
            isinstance(expr, ex.Convert)
            and expr.how == "contents"
            and isinstance(expr.type, types.Many | types.Amount)
        )
    )
