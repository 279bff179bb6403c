"""Repetition as instructions: rounds, "until" and "for each"."""

from __future__ import annotations

import re

import attrs

from rulespec.english import (
    branches,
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
    turns,
)
from rulespec.english.drafts import Draft
from rulespec.english.parts import Phrase
from rulespec.english.survey import holds, inside, mentions
from rulespec.english.voice import Voice
from rulespec_compiler.diagnostics import Span
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import statements as st
from rulespec_compiler.model import types
from rulespec_compiler.model.rules import Routine
from rulespec_compiler.model.world import Named

_LONGEST_IN_TURN = 24
_MENTION = re.compile(f"[{marks.NAMED}{marks.OWNING}]")


def loop(v: Voice, line: st.Repeat | st.ForEach | st.TakeTurns | st.Together) -> list[Draft]:
    match line:
        case st.Repeat():
            return branches.until_one_fits(v, line) or [_repeat(v, line)]
        case st.ForEach():
            return _for_each(v, line)
        case st.TakeTurns():
            return [turns.in_turn(v, line)]
    return [turns.together(v, line)]


def before(lead: str, body: list[Draft], span: Span) -> Draft:
    """A lead that ends in a colon, and its steps: on the same line if there is only one."""
    if len(body) == 1 and body[0].is_sentence and ": " not in body[0].text:
        return attrs.evolve(
            body[0], text=f"{lead}: {body[0].text}", span=span, leads=("loop", "loop")
        )
    return Draft(lead, span, leads=("loop",), sub=tuple(body))


def _with_limits(v: Voice, text: str, repetition: st.Repetition) -> str:
    if repetition.exactly:
        text = f"{text} {flow.times(v, repetition.exactly)}"
    if repetition.until:
        text = v.say("loop.until", order=text, clause=clauses.stated(v, repetition.until))
    if limit := quantities.limit(v, repetition.at_most):
        text = v.say("loop.at_most", order=text, times=flow.times(v, limit))
    return text


def repeated(v: Voice, repetition: st.Repetition, body: list[Draft], span: Span) -> Draft:
    once = drafts.in_one_sentence(body) if len(body) == 1 and not body[0].leads else None
    is_a_turn = len(body) == 1 and body[0].text == v.say("turns.alone")
    if is_a_turn and repetition.exactly and not (repetition.until or repetition.at_most):
        turns = quantities.counted(v, repetition.exactly, v.say("turns.turn"))
        return attrs.evolve(body[0], text=v.say("turns.several", turns=turns))
    if once and repetition.exactly and not repetition.until:
        joiner = "," if len(marks.plain(once)) > 30 or " is now " in once else ""
        text = _with_limits(v, once + joiner, repetition)
        return Draft(text, span, leads=("loop",), asides=body[0].asides)
    if once and repetition.until and not repetition.exactly:
        if marks.plain(once).split(" ")[0] in lexicon.VERBS and ", then " not in once:
            text = v.say("loop.keep", doing=marks.first_word(once, grammar.gerund))
            text += "," * (", " in once)
        else:
            text = v.say("loop.again", order=once)
        text = _with_limits(v, text, repetition)
        return Draft(text, span, leads=("loop",), asides=body[0].asides)
    is_endless = not (
        repetition.exactly or repetition.until or quantities.limit(v, repetition.at_most)
    )
    start = (
        "loop.endless" if is_endless else "loop.exactly" if repetition.exactly else "loop.repeat"
    )
    return before(_with_limits(v, v.say(start), repetition), body, span)


def _repeat(v: Voice, line: st.Repeat) -> Draft:
    repetition, body = line.repetition or st.Repetition(), flow.block(v, line.body)
    is_played = holds(inside(*line.body), st.Decide | st.Choose | st.Do | st.Announce | st.End)
    is_chore = repetition.until or not is_played
    if line.counter is None or (is_chore and _is_only_a_name(v, line, line.counter.what)):
        return repeated(v, repetition, body, line.span)
    noun = v.label(line.counter.what)
    verb, limit = lexicon.VERB_FOR.get(noun, "play"), quantities.limit(v, repetition.at_most)
    count = repetition.exactly or limit
    only = body[0] if len(body) == 1 and body[0].is_sentence else None
    if only and marks.plain(only.text) == f"{verb} {grammar.a(noun)}":
        figures = (
            count and not (limit or repetition.until) and quantities.in_figures(v, count, noun)
        )
        if not figures:
            return repeated(v, repetition, body, line.span)
        return attrs.evolve(only, text=only.text.replace(grammar.a(noun), figures, 1))
    if not (limit and repetition.exactly) and (again := _another_pass(v, line, noun, count)):
        text = v.say("loop.passes", verb=verb, passes=marks.a(marks.strong(noun)))
        return Draft(text, line.span, leads=("loop",), sub=(*flow.block(v, line.body[:-1]), again))
    passes = quantities.counted(v, count, noun) if count else v.names.plural(noun)
    if limit and not repetition.exactly:
        passes = v.say("move.up_to", things=passes)
    key = "loop.passes" if count or repetition.until else "loop.endless_passes"
    text = v.say(key, verb=verb, passes=passes)
    if limit and repetition.exactly:
        text = v.say("loop.at_most", order=text, times=flow.times(v, limit))
    if repetition.until:
        text = v.say("loop.until", order=text, clause=clauses.stated(v, repetition.until))
    each = v.say("loop.each_pass", noun=marks.strong(noun))
    return followed_by(Draft(text, line.span, leads=("loop",)), each, body, spell_out=True)


def _is_only_a_name(v: Voice, line: st.Repeat, counter: Named) -> bool:
    """Whether a pass is no part of the game's shape, and nothing else speaks of it."""
    is_outermost = isinstance(v.host, Routine) and v.host.role == "play" and line in v.host.body
    is_read = any(node is not line.counter for _, node in v.survey.uses.get(counter, ()))
    moments = {ending.moment.block for ending in v.rules.endings if ending.moment}
    return not (is_outermost or is_read or counter.name in v.survey.ended | moments)


def _another_pass(v: Voice, line: st.Repeat, noun: str, most: ex.Expr | None) -> Draft | None:
    """A closing "end turn, unless ..." as what it means: when there is another pass."""
    end = line.body[-1] if len(line.body) > 1 else None
    if not (isinstance(end, st.End) and end.guard and line.counter) or end.waivers:
        return None
    if end.block == line.counter.what.name or (line.repetition and line.repetition.until):
        return None
    verb, count = lexicon.VERB_FOR.get(noun, "play"), most and quantities.number(v, most)
    clause = clauses.stated(v, end.guard, holds=False)
    key = "loop.another_up_to" if count else "loop.another"
    again = Draft(v.say(key, clause=clause, verb=verb, noun=noun, count=count), end.span)
    stop = flow.line(v, attrs.evolve(end, guard=None))
    return Draft(
        "", end.span, more=(again, drafts.under(v.say("flow.otherwise"), "if", stop, end.span))
    )


def followed_by(draft: Draft, lead: str, body: list[Draft], spell_out: bool = False) -> Draft:
    """The draft, and then the body under a lead in a sentence of its own."""
    joined = None if spell_out or len(body) > 2 else drafts.in_one_sentence(body)
    if joined:
        asides = tuple(aside for step in body for aside in step.asides)
        return attrs.evolve(draft, more=(Draft(f"{lead} {joined}", body[0].span, asides=asides),))
    if len(body) == 1 and body[0].text and not body[0].label:
        only = body[0]
        text = f"{lead} {only.text}" + ":" * bool(only.sub and not only.more)
        first = attrs.evolve(only, text=text, sub=(), asides=() if only.sub else only.asides)
        asides = only.asides if only.sub else ()
        return attrs.evolve(
            draft, more=(first,), sub=only.sub, numbered=only.numbered, asides=asides
        )
    return attrs.evolve(draft, more=(Draft(lead.rstrip(",") + ":", draft.span),), sub=tuple(body))


def _for_each(v: Voice, line: st.ForEach) -> list[Draft]:
    variable = line.binding.variable
    if _is_just_you(v, line.binding):
        with v.substituting({variable: ex.Word("you", type=variable.type, span=line.span)}):
            return flow.block(v, line.body)
    each = groups.bound(v, line.binding, "each")
    if said := _in_place(v, line, each) or _to_each_player(v, line):
        return [said]
    called = _as_them(v, line) or _as_it(v, line)
    with v.calling({variable: called} if called else {}):
        body = flow.block(v, line.body)
    that = f"{v.that(variable)} "
    is_subject = len(body) == 1 and body[0].is_sentence and body[0].text.startswith(that)
    is_once = is_subject and mentions(variable, *line.body) == 1 and not body[0].leads
    if is_once and each.owning and line in v.survey.in_seat_order:
        text = body[0].text.replace(that, v.say("loop.in_seat_order", each=each) + " ", 1)
        return [attrs.evolve(body[0], text=text, leads=("each",))]
    lead = v.say(_lead(v, line, each), each=groups.with_its_name(v, each, variable))
    if len(body) > 1 and grammar.is_statement(marks.plain(body[0].text)):
        return [Draft(lead, line.span, leads=("each",), sub=tuple(body))]
    return [drafts.under(lead, "each", body, line.span)] if body else []


def _is_just_you(v: Voice, binding: ex.Binding) -> bool:
    """Whether it goes through all the players of a game for one."""
    source = nouns.resolved(v, binding.source)
    source = nouns.resolved(v, source.items) if isinstance(source, ex.InOrder) else source
    is_all = isinstance(source, ex.Members) or nouns.is_word(v, source, "everyone")
    return v.survey.is_solo and is_all and v.is_player(binding.variable.type) and not binding.where


def _lead(v: Voice, line: st.ForEach, each: Phrase) -> str:
    """The key of the phrase for "for each", which gives the order where that can matter."""
    if line in v.survey.in_seat_order:
        return "loop.for_each_seat"
    if not holds(inside(*line.body), st.Do | st.Decide | st.Choose | ex.Best):
        return "loop.for_each"
    if nouns.is_word(v, line.binding.source, "others"):
        return "loop.for_each_other"
    is_short = "clockwise" not in each.text and len(each) < _LONGEST_IN_TURN
    return "loop.for_each_in_turn" if is_short else "loop.for_each"


def _as_them(v: Voice, line: st.ForEach) -> Phrase | None:
    """ "that player", owning by "their", where the body speaks of no other player."""
    variable, nodes = line.binding.variable, list(inside(*line.body))
    players = sum(isinstance(node, ex.Node) and v.is_player(node.type) for node in nodes)
    is_alone = v.is_player(variable.type) and players == mentions(variable, *line.body)
    if not is_alone or holds(nodes, st.Do | st.Decide):
        return None
    return attrs.evolve(v.that(variable), owning="their")


def _only_call(v: Voice, line: st.ForEach) -> st.Do | None:
    """The body, if it is one call that is not spelled out."""
    match line.body:
        case (st.Do(st.Call(routine)) as only,) if routine not in v.survey.inlined:
            return only if flow.is_plain(only) else None
    return None


def _as_it(v: Voice, line: st.ForEach) -> Phrase | None:
    """ "for each deed, auction it": a pronoun, where the body is one order about nothing else."""
    variable, (only, *rest) = line.binding.variable, line.body or [None]
    is_order = _only_call(v, line) or (
        isinstance(only, st.Move | st.Change) and flow.is_plain(only)
    )
    others = [n for n in inside(only) if isinstance(n, ex.Local) and n.variable is not variable]
    is_thing = isinstance(variable.type, types.Thing) and not v.is_player(variable.type)
    return v.pronoun(variable) if is_order and is_thing and not (rest or others) else None


def _to_each_player(v: Voice, line: st.ForEach) -> Draft | None:
    """One call for each player in a known order: "going clockwise, deal each player a client"."""
    variable, only = line.binding.variable, _only_call(v, line)
    if not (only and v.is_player(variable.type) and mentions(variable, only) == 1):
        return None
    group = groups.of_binding(v, line.binding)
    order = group.order or (v.say("loop.clockwise") if group.is_others else None)
    assert only.call
    parties = (nouns.resolved(v, one) for one in (only.player, *only.call.arguments) if one)
    is_party = any(
        isinstance(party, ex.Local) and party.variable is variable
        for one in parties
        for party in [nouns.resolved(v, places.sole_keeper(v, one) or one)]
    )
    if not (order and is_party) or line.binding.where:
        return None
    with v.calling({variable: groups.quantified(v, attrs.evolve(group, order=""), "each")}):
        (said,) = flow.line(v, only)
    return attrs.evolve(said, text=f"{order}, {said.text}", span=line.span, leads=("each",))


def _in_place(v: Voice, line: st.ForEach, each: Phrase) -> Draft | None:
    """One plain effect, with the quantifier where the variable was: "each player's hand"."""
    variable, only = line.binding.variable, line.body[0] if len(line.body) == 1 else None
    if not isinstance(only, st.Move | st.Deal | st.Reveal | st.Shuffle | st.Change | st.Roll):
        return None
    if only.guard or only.repetition or any(isinstance(n, ex.Random) for n in inside(only)):
        return None
    if (
        isinstance(only, st.Change)
        and any(isinstance(n, ex.Read | ex.Best) for n in inside(only.value))
        and not mentions(variable, only.value)
        and quantities.fixed(v, only.value) is None
    ):
        return None  # The value may differ from one pass to the next.
    tests = (node.where for node in inside(only) if isinstance(node, ex.Binding))
    if mentions(variable, *tests) or line in v.survey.in_seat_order:
        return None
    if isinstance(only, st.Change) and each.owning is None and not v.is_player(variable.type):
        return None  # "Set the visits of each room in the office to 0" is hard to parse.
    if ", " in each.text or (each.owning is None and mentions(variable, only) > 1):
        return None
    with v.calling(
        {variable: Phrase(marks.NAMED, owning=each.owning and marks.OWNING, is_pronoun=False)}
    ):
        said = flow.line(v, only)
    if len(said) != 1 or not said[0].is_sentence or not _MENTION.search(said[0].text):
        return None
    that = v.that(variable)
    later = {
        marks.NAMED: that.text,
        marks.OWNING: "their" if v.is_player(variable.type) else that.owning,
    }
    first = {marks.NAMED: each.text, marks.OWNING: each.owning}
    text = _MENTION.sub(lambda found: first[found[0]] or "", said[0].text, count=1)
    return attrs.evolve(said[0], text=_MENTION.sub(lambda found: later[found[0]] or "", text))
