"""Repetition as instructions: rounds, turns, "for each" and "at the same time"."""

from __future__ import annotations

import re

import attrs

from rulespec.english import (
    branches,
    clauses,
    decisions,
    drafts,
    flow,
    grammar,
    groups,
    marks,
    nouns,
    quantities,
)
from rulespec.english.drafts import Draft
from rulespec.english.parts import Phrase
from rulespec.english.survey import inside, mentions
from rulespec.english.voice import Voice
from rulespec_compiler.diagnostics import Span
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import statements as st
from rulespec_compiler.model.rules import Routine

_MENTION = re.compile(f"[{marks.NAMED}{marks.OWNING}]")


def loop(v: Voice, line: st.Repeat | st.ForEach | st.TakeTurns | st.Together) -> list[Draft]:
    match line:
        case st.Repeat():
            return branches.until_one_fits(v, line) or [_repeat(v, line)]
        case st.ForEach():
            return _for_each(v, line)
        case st.TakeTurns():
            return [_turns(v, line)]
    among = nouns.phrase(v, line.among).text if line.among else None
    lead = v.say("together.among", players=among) if among else v.say("together.everyone")
    return [_before(lead, flow.block(v, line.body), line.span)]


def _before(lead: str, body: list[Draft], span: Span) -> Draft:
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
    if once and repetition.exactly and not repetition.until:
        joiner = "," if len(marks.plain(once)) > 40 or " is now " in once else ""
        text = _with_limits(v, once + joiner, repetition)
        return Draft(text, span, leads=("loop",), asides=body[0].asides)
    if once and repetition.until and not repetition.exactly:
        text = _with_limits(v, v.say("loop.again", order=once), repetition)
        return Draft(text, span, leads=("loop",), asides=body[0].asides)
    is_endless = not (
        repetition.exactly or repetition.until or quantities.limit(v, repetition.at_most)
    )
    start = (
        "loop.endless" if is_endless else "loop.exactly" if repetition.exactly else "loop.repeat"
    )
    return _before(_with_limits(v, v.say(start), repetition), body, span)


def _repeat(v: Voice, line: st.Repeat) -> Draft:
    repetition, body = line.repetition or st.Repetition(), flow.block(v, line.body)
    if line.counter is None:
        return repeated(v, repetition, body, line.span)
    noun = v.label(line.counter.what)
    if (
        len(body) == 1
        and body[0].is_sentence
        and marks.plain(body[0].text) == f"play {grammar.a(noun)}"
    ):
        return repeated(v, repetition, body, line.span)
    limit = quantities.limit(v, repetition.at_most)
    count = repetition.exactly or limit
    passes = quantities.counted(v, count, noun) if count else v.names.plural(noun)
    if limit and not repetition.exactly:
        passes = v.say("move.up_to", things=passes)
    text = v.say(
        "loop.passes" if count or repetition.until else "loop.endless_passes", passes=passes
    )
    if limit and repetition.exactly:
        text = v.say("loop.at_most", order=text, times=flow.times(v, limit))
    if repetition.until:
        text = v.say("loop.until", order=text, clause=clauses.stated(v, repetition.until))
    each = v.say("loop.each_pass", noun=marks.strong(noun))
    if again := _another_pass(v, line, noun, count):
        body = [*flow.block(v, line.body[:-1]), again]
    return _followed_by(Draft(text, line.span, leads=("loop",)), each, body, spell_out=True)


def _another_pass(v: Voice, line: st.Repeat, noun: str, most: ex.Expr | None) -> Draft | None:
    """A closing "end turn, unless ..." as what it means: when there is another pass."""
    end = line.body[-1] if len(line.body) > 1 else None
    if not (isinstance(end, st.End) and end.guard and line.counter) or end.waivers:
        return None
    if end.block == line.counter.what.name or (line.repetition and line.repetition.until):
        return None
    count = most and quantities.number(v, most)
    clause = clauses.stated(v, end.guard, holds=False)
    key = "loop.another_up_to" if count else "loop.another"
    again = Draft(v.say(key, clause=clause, noun=noun, count=count), end.span)
    stop = flow.line(v, attrs.evolve(end, guard=None))
    return Draft(
        "", end.span, more=(again, drafts.under(v.say("flow.otherwise"), "if", stop, end.span))
    )


def _followed_by(draft: Draft, lead: str, body: list[Draft], spell_out: bool = False) -> Draft:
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
    each = groups.bound(v, line.binding, "each")
    if said := _in_place(v, line, each):
        return [said]
    each_text = groups.with_its_name(v, each, variable)
    players = [n for n in inside(*line.body) if isinstance(n, ex.Node) and v.is_player(n.type)]
    is_alone = v.is_player(variable.type) and len(players) == mentions(variable, *line.body)
    is_alone = is_alone and not any(isinstance(n, st.Do | st.Decide) for n in inside(*line.body))
    with v.calling({variable: attrs.evolve(v.that(variable), owning="their")} if is_alone else {}):
        body = flow.block(v, line.body)
    is_ordered = any(
        isinstance(node, st.Do | st.Decide | st.Choose | ex.Best) for node in inside(*line.body)
    )
    is_sequence = is_ordered and "clockwise" not in each.text
    lead = v.say(
        "loop.for_each_in_turn" if is_sequence and len(each) < 24 else "loop.for_each",
        each=each_text,
    )
    if is_ordered and nouns.is_word(v, line.binding.source, "others"):
        lead = v.say("loop.for_each_other", each=each_text)
    if len(body) > 1 and grammar.is_statement(marks.plain(body[0].text)):
        return [Draft(lead, line.span, leads=("each",), sub=tuple(body))]
    return [drafts.under(lead, "each", body, line.span)] if body else []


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


def _is_within_a_turn(v: Voice, line: st.TakeTurns) -> bool:
    """Whether these turns are taken while somebody's own turn is under way."""
    if any(
        nouns.is_word(v, node, "you") for node in inside(line.start) if isinstance(node, ex.Word)
    ):
        return True
    return isinstance(v.host, Routine) and v.host in v.survey.within_turns


def _one_decision(v: Voice, line: st.TakeTurns, who: Phrase) -> Draft | None:
    """Turns that are one plain decision, told of each player so that "you" keeps its meaning."""
    only = line.body[0] if len(line.body) == 1 else None
    if not isinstance(only, st.Decide) or only.player or only.guard or only.waivers:
        return None
    if only.call.routine in v.survey.inlined or any(isinstance(n, ex.Word) for n in inside(only)):
        return None
    said = decisions.decide(v, only, who)
    return drafts.noted(said[0], flow.asides(v, only.notes)) if len(said) == 1 else None


def _turns(v: Voice, line: st.TakeTurns) -> Draft:
    repetition = line.repetition or st.Repetition()
    start = nouns.phrase(v, line.start).text if line.start else v.names.player(1)
    is_nested = _is_within_a_turn(v, line)
    is_one_lap = is_nested and line.once_each and not (line.among or line.repetition)
    if is_one_lap and (order := _one_decision(v, line, Phrase(v.say("turns.each_player")))):
        text = v.say("turns.each_once", start=start, order=order.text)
        return attrs.evolve(order, text=text, leads=("turns",))
    key = ("goes" if is_nested else "turns") + ("_once" if line.once_each else "")
    is_solo = line.once_each and list(v.rules.player_counts) == [1]
    text = v.say("turns.alone") if is_solo else v.say(f"turns.{key}", start=start)
    if line.among:
        text = v.say("turns.among", order=text, players=nouns.phrase(v, line.among))
    noun = v.say("turns.go" if is_nested else "turns.turn")
    if repetition.exactly:
        text = v.say(
            "turns.exactly", order=text, count=quantities.counted(v, repetition.exactly, noun)
        )
    if limit := quantities.limit(v, repetition.at_most):
        text = v.say("turns.at_most", order=text, count=quantities.counted(v, limit, noun))
    if repetition.until:
        key = "turns.stopping" if line.once_each or repetition.exactly else "loop.until"
        text = v.say(key, order=text, clause=clauses.stated(v, repetition.until))
    draft = Draft(text, line.span, leads=("turns",))
    if is_nested and (order := _one_decision(v, line, Phrase(v.say("turns.each_in_turn")))):
        return attrs.evolve(draft, more=(order,))
    body = flow.block(v, line.body)
    lead = v.say("turns.on_your_go" if is_nested else "turns.on_your_turn")
    is_addressed = body and marks.plain(body[0].text).startswith("you ")
    return _followed_by(draft, lead if is_addressed and not is_nested else lead + ",", body)
