"""Routines by name: as a heading, and as something that a player is told to do."""

from __future__ import annotations

import re
from collections.abc import Iterator

import attrs

from rulespec.english import clauses, grammar, groups, lexicon, marks, nouns, quantities
from rulespec.english.names import bare, fixed_words, written
from rulespec.english.parts import YOU, Clause, Phrase, Simple, Whole, short
from rulespec.english.survey import mentions
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import statements as st
from rulespec_compiler.model import types
from rulespec_compiler.model.notes import Written
from rulespec_compiler.model.rules import Event, Routine

_LONGEST_IN_PLACE = 28
_YOUR = re.compile(r"\byour\b")
_YOURSELF = attrs.evolve(YOU, text="yourself", as_subject="you")
_FILLER = re.compile(r" of an amount(?: \w+)?(?= (?:to|from) |$)| some(?= )")


def introduced(v: Voice, variable: ex.Variable) -> Phrase:
    """A first mention: "a lure", "some tiles"."""
    if variable in v.survey.always_you:
        return YOU
    if v.letter(variable):
        return v.that(variable)
    name = v.own_name(variable) or v.noun_of(variable)
    if isinstance(variable.type, types.Many | types.Amount) and not v.own_name(variable):
        name = v.names.plural(name)
    if grammar.is_plural(name):
        return Phrase(v.say("mention.some", nouns=name), plural=True)
    return short(grammar.a(name))


def phrase_of(v: Voice, routine: Routine | Event) -> Written | None:
    """The author's phrase. Without one, a verb is given its object: "draw 5", "play a card"."""
    if (own := written(routine)) or isinstance(routine, Event):
        return own
    name = v.label(routine)
    verb, *rest = name.split(" ")
    needs_object = name in lexicon.DONE_TO_A_PLAYER
    if not (verb in lexicon.VERBS or needs_object) or routine.parameters[1:] or routine.event:
        return None
    if not routine.parameters:
        things = (v.label(kind) for kind in v.world.kinds.values() if kind.family != "kind")
        if routine.role == "phase" or len(rest) != 1 or rest[0] not in things:
            return None
        return Written((f"{verb} {grammar.a(rest[0])}",), None, routine.span)
    (only,) = routine.parameters
    hole = ex.Local(only, type=only.type, span=only.span)
    if needs_object and v.is_player(only.type):
        return Written((f"{verb} ", hole, f" {rest[0]}"), None, routine.span)
    if counted := _what_is_counted(v, routine, " ".join(rest)):
        return Written((f"{verb} ", hole, f" {counted}"), None, routine.span)
    is_open = not rest or rest[-1] in lexicon.PREPOSITIONS
    if not is_open or only in v.survey.always_you:
        return None
    if not rest and verb in lexicon.WAY_TO and isinstance(only.type, types.Thing):
        is_going = only.kind and only.kind.family == "kind" and not v.is_player(only.type)
        name = f"{verb} {lexicon.WAY_TO[verb]}" if is_going else name
    return Written((f"{name} ", hole), None, routine.span)


def _what_is_counted(v: Voice, routine: Routine, noun: str) -> str | None:
    """ "wood" in `gain_wood(n)`, if every call gives a number that can stand before it."""
    if not (noun and v.letter(routine.parameters[0])) or " " in noun:
        return None
    uses = (getattr(use, "call", None) for _, use in v.survey.uses.get(routine, ()))
    given = (one for call in uses if call for one in call.arguments)
    if not all(quantities.in_figures(v, one, noun) for one in given):
        return None
    is_piece = noun in map(v.names.sort, v.world.sorts)
    is_counted = is_piece or grammar.is_mass(noun) or grammar.is_plural(noun)
    return v.names.plural(noun) if is_counted else None


def title(v: Voice, routine: Routine | Event) -> str:
    """Plain words, with any parameters as first mentions: "buy a purchase at a face"."""
    own = phrase_of(v, routine)
    if own is None:
        return v.label(routine)
    given = {p: introduced(v, p) for p in routine.parameters}
    text = marks.plain(nouns.filled(v, own, given | dict(_adverbs(v, own))))
    if left_out := left_out_of_title(v, routine):
        text = text.rpartition(f" {left_out[0]} ")[0]
    if isinstance(routine, Routine) and (party := _last_party(v, routine)):
        # The steps speak of "the payee", which needs no introduction.
        one = re.escape(grammar.a(party))
        found = re.fullmatch(rf"(\w+ .+?)(?:, with {one} as the .*| (?:to|from) {one})", text)
        text = found[1] if found else text
    return _FILLER.sub("", text)


def _adverbs(v: Voice, own: Written) -> Iterator[tuple[ex.Variable, Phrase]]:
    """The holes that say which way, after a verb has had its object: "turn a tile either way"."""
    for at, part in enumerate(own.parts):
        hole = bare(part) if isinstance(part, ex.Node) else None
        before = " ".join(one if isinstance(one, str) else "_" for one in own.parts[:at]).split()
        if not (isinstance(hole, ex.Local) and before[1:]):
            continue
        is_object = before[-1] in lexicon.PREPOSITIONS or before[-1] in ("a", "an", "the")
        if v.noun_of(hole.variable) in ("way", "direction") and not is_object:
            key = "call.either_way" if len(groups.ids(hole.type)) == 2 else "call.some_way"
            yield hole.variable, Phrase(v.say(key))


def _last_party(v: Voice, routine: Routine) -> str | None:
    """The name of the last parameter, if that is a player or whoever is paid."""
    for last in routine.parameters[-1:]:
        is_payee = isinstance(last.type, types.Place) and not any(
            family.cards for family in v.world.families_of(last.type.ids)
        )
        if is_payee or v.is_player(last.type):
            return v.own_name(last)
    return None


def left_out_of_title(v: Voice, routine: Routine | Event) -> tuple[str, ex.Variable] | None:
    """The closing "at {faces}" of a phrase, which tells a reader of headings nothing."""
    own = written(routine) if isinstance(routine, Routine) else None
    match own.parts if own else ():
        case (str(start), ex.Node() as hole) if isinstance(last := bare(hole), ex.Local):
            verb, _, preposition = start.rstrip().rpartition(" ")
            is_bare = isinstance(last.type, types.Many) and not v.own_name(last.variable)
            if verb and is_bare and preposition in ("at", "on", "in"):
                return preposition, last.variable
    return None


def quoted(v: Voice, routine: Routine) -> str:
    """A reference to a rule by its heading."""
    return v.link(routine, f"“{marks.clean(grammar.capital(title(v, routine)))}”")


def unnamed_parameters(v: Voice, routine: Routine | Event) -> list[ex.Variable]:
    """Those that the routine's phrase has no hole for."""
    own = phrase_of(v, routine)
    holes = [part for part in own.parts if isinstance(part, ex.Node)] if own else []
    return [parameter for parameter in routine.parameters if not mentions(parameter, *holes)]


def command(v: Voice, call: st.Call, who: Phrase = YOU, defining: bool = False) -> str:
    """The call as an order to `who`, with its verb in the plain form."""
    routine, own = call.routine, phrase_of(v, call.routine)
    pairs = zip(routine.parameters, call.arguments, strict=False)
    given = {parameter: nouns.argument(v, value, parameter) for parameter, value in pairs}
    last = own.parts[-1] if own else None
    if (
        isinstance(last, ex.Local)
        and last.variable in given
        and grammar.is_plural(last.variable.name)
    ):
        figure = given[last.variable].text
        if figure.isdigit():  # "Go back by 4" leaves out what is counted.
            given[last.variable] = Phrase(
                grammar.counted(int(figure), grammar.words(last.variable.name))
            )
    long = [name for name, words in given.items() if _is_in_the_way(own, name, words)]
    spelled_out = given[long[0]] if len(long) == 1 else None
    if spelled_out:
        given[long[0]] = Phrase(v.say("call.this_amount"))
    mark = v.term if defining else v.link
    if own and who is not YOU:
        theirs = [_YOUR.sub("their", p) if isinstance(p, str) else p for p in own.parts]
        own = attrs.evolve(own, parts=tuple(theirs))
    theirs_or_new = {
        p: Phrase("them", True, "their", True, as_subject="they")
        if p in v.survey.always_you
        else v.that(p)
        if v.own_name(p)
        else introduced(v, p)
        for p in routine.parameters
    }
    label = v.label(routine) if who is YOU else _YOUR.sub("their", v.label(routine))
    selves = {p: _YOURSELF for p, words in given.items() if words is YOU and who is YOU}
    name = nouns.filled(v, own, theirs_or_new | given | selves) if own else label
    is_order = is_named_as_an_order(routine, marks.plain(name)) or (
        own is not None and not (fixed_words(own) and name[:1].isupper())
    )
    text = (
        _only_the_verb(name, routine, own, mark)
        if is_order
        else _as_an_order(v, routine, name, mark)
    )
    rest = [
        _argument(v, parameter, (given | selves)[parameter])
        for parameter in unnamed_parameters(v, routine)
        if parameter in given and not (parameter in selves and parameter in v.survey.always_you)
    ]
    if rest:
        text = v.say("call.with", action=text, arguments=grammar.listed(rest))
    if call.choices:
        text = _with_choices(v, text, call)
    if spelled_out is None:
        return text
    text = re.sub(f" of({marks.CLOSING}?) {re.escape(v.say('call.this_amount'))}", r"\1", text)
    return v.say("move.namely", order=text, things=spelled_out)


def _is_in_the_way(own: Written | None, parameter: ex.Variable, words: Phrase) -> bool:
    """Whether a number is so long that the rest of the phrase would seem to belong to it."""
    if own is None or not isinstance(parameter.type, types.Number):
        return False
    last = own.parts[-1]
    is_last = isinstance(last, ex.Node) and mentions(parameter, last)
    return not is_last and (", " in words.text or len(words) > _LONGEST_IN_PLACE)


def is_named_as_an_order(routine: Routine, name: str) -> bool:
    is_move, last = routine.role in ("action", "menu"), name.split(" ")[-1]
    if (routine.role == "phase" and last == name) or last in ("for", "to", "with", "from", "at"):
        return False
    return name != "turn" and (
        grammar.is_command(name) or (is_move and grammar.could_be_command(name))
    )


def choices_of(routine: Routine) -> list[ex.Variable]:
    """What the player chooses in an action, in order."""
    return [
        line.variable for line in routine.body if isinstance(line, st.Choose) and not line.player
    ]


def _with_choices(v: Voice, order: str, call: st.Call) -> str:
    """ "buy a toy" and a toy make "buy toy Y02", and "bid" and a number "bid $50"."""
    variables = choices_of(call.routine)
    rest: list[str] = []
    for at, choice in enumerate(call.choices):
        variable = variables[at] if at < len(variables) else None
        words = nouns.phrase(v, choice, quantities.unit_for(v, variable) if variable else None).text
        noun = variable and f" {grammar.a(v.noun_of(variable))}"
        is_number = isinstance(choice.type, types.Number)
        is_moved = any(
            id_ in v.world.cards or id_ in v.world.sorts for id_ in groups.ids(choice.type)
        )
        has_a_gap = noun and re.search(f"{re.escape(noun)}($| (from|at|to) )", marks.plain(order))
        is_abstract = not is_number and not is_moved and words.islower() and " " not in words
        if noun and has_a_gap and noun in order and not (rest or is_abstract):
            order = order.replace(noun, f" {words}", 1)
        elif (is_number or is_moved) and " " not in marks.plain(order) and len(call.choices) == 1:
            order = f"{order} {words}"
        elif (
            is_number and variable and (name := v.own_name(variable)) and not grammar.is_mass(name)
        ):
            rest.append(v.say("call.measure", name=name, value=words))
        elif variable and (name := v.own_name(variable)) and len(variables) > 1 and is_moved:
            rest.append(v.say("call.in_role", name=name, value=words))
        else:
            rest.append(words)
    return v.say("call.choosing", action=order, choices=grammar.listed(rest)) if rest else order


def _only_the_verb(name: str, routine: Routine, own: Written | None, mark: nouns.Marker) -> str:
    """Marks the phrase as far as its first hole, so that a reference stays short."""
    start = own.parts[0] if own and len(own.parts) > 1 else name
    if not isinstance(start, str):
        return mark(routine, name)
    length = len(start.rstrip()) if name.startswith(start) else len(name.split(" ")[0])
    return mark(routine, name[:length]) + name[length:]


def _as_an_order(v: Voice, routine: Routine, name: str, mark: nouns.Marker) -> str:
    last = name.split(" ")[-1]
    if name == "turn":
        return v.say("call.turn", name=mark(routine, name))
    if routine.role == "phase" and name[:1].isupper():
        return v.say("call.titled", name=mark(routine, name))
    if routine.role == "phase":
        return v.say("call.phase", name=mark(routine, name.removesuffix(" phase")))
    if routine.role in ("action", "menu") and last in ("action", "move"):
        article = grammar.article(name)
        return v.say(f"call.a_{last}", article=article, name=mark(routine, name))
    if routine.role == "menu" and (grammar.is_mass(name) or name.split(" ")[0] in lexicon.MASS):
        return v.say("call.do", name=mark(routine, name))
    if routine.role in ("action", "menu"):
        return v.say(f"call.named_{routine.role}", name=mark(routine, name))
    return v.say("call.titled", name=mark(routine, grammar.capital(name)))


def _argument(v: Voice, parameter: ex.Variable, words: Phrase) -> str:
    own = v.own_name(parameter)
    if letter := v.letter(parameter):
        return v.say("call.letter", letter=letter, value=words)
    if own is None:
        return v.say("call.for", value=words)
    return v.say("call.as", value=words, name=own)


def told(who: Phrase, order: str) -> str:
    """An order to "you", or a statement of what someone else does."""
    if who is YOU:
        return order
    order = order.replace(f" {who.owning} ", " their ") if who.owning else order
    return who.does(marks.first_word(order, grammar.for_one))


def announce(v: Voice, line: st.Announce) -> str:
    """It says "now" only if the event's rules cannot be under way already."""
    event = line.event
    pairs = zip(event.parameters, line.arguments, strict=False)
    given = {name: nouns.argument(v, value, name) for name, value in pairs}
    later = "_later" * v.nesting.always_waits(line)
    if occasion := as_a_noun(v, event, given, defining=False):
        return v.say(f"event.apply{later}", occasion=occasion)
    when = later or "_now_or_later" * (line.span in v.nesting.can_wait(event))
    clause = clauses.stated_as(v, happening(v, event, given, defining=False))
    return v.say(f"event.announce{when}", clause=clause)


def happening(v: Voice, event: Event, given: dict[ex.Variable, Phrase], defining: bool) -> Clause:
    """ "you land on a space" """
    mark = v.term if defining else v.link
    own, name = written(event), v.label(event)
    if own:
        return Whole(mark(event, nouns.filled(v, own, given)))
    arguments = grammar.listed(words.text for words in given.values())
    verb, *rest = name.split(" ")
    if grammar.is_finite(verb) or (grammar.is_plural(verb) and set(rest) & lexicon.PREPOSITIONS):
        return Simple(YOU, f"{mark(event, name)} {arguments}".rstrip())
    text = v.say("event.named", name=mark(event, grammar.capital(name)))
    return Whole(v.say("mention.for", value=text, arguments=arguments) if arguments else text)


def as_a_noun(
    v: Voice, event: Event, given: dict[ex.Variable, Phrase], defining: bool
) -> str | None:
    """ "landing on a space", if the event is something that you do."""
    own, mark = written(event), v.term if defining else v.link
    if own is None:
        found = happening(v, event, given, defining)
        if not isinstance(found, Simple):
            return None
        return marks.first_word(found.agreed(True), grammar.gerund)
    start, *rest = own.parts
    verbs = re.match(r"you (\w+)(?: (or|and) (\w+))?\b", start) if isinstance(start, str) else None
    if not (verbs and {verbs[1], verbs[3] or verbs[1]} <= lexicon.VERBS):
        return None
    doing = f" {verbs[2]} ".join(grammar.gerund(verb) for verb in verbs.group(1, 3) if verb)
    own = attrs.evolve(own, parts=(doing + verbs.string[verbs.end() :], *rest))
    return mark(event, nouns.filled(v, own, given))


def declined(v: Voice, line: st.Decide, who: Phrase) -> str:
    """The action of a `may`, away from the rule whose names its arguments use."""
    routine = line.call.routine
    given = {parameter: introduced(v, parameter) for parameter in routine.parameters}
    local = (ex.Local(one, type=one.type, span=line.span) for one in given)
    with v.calling(given):
        return command(v, st.Call(routine, tuple(local), (), line.span), who)
