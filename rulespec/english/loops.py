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
    lexicon,
    marks,
    nouns,
    places,
    quantities,
)
from rulespec.english.drafts import Draft
from rulespec.english.parts import Phrase
from rulespec.english.survey import inside, mentions
from rulespec.english.voice import Voice
from rulespec_compiler.diagnostics import Span
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import statements as st
from rulespec_compiler.model import types
from rulespec_compiler.model.rules import Routine
from rulespec_compiler.model.world import Named

_MENTION = re.compile(f"[{marks.NAMED}{marks.OWNING}]")


def loop(v: Voice, line: st.Repeat | st.ForEach | st.TakeTurns | st.Together) -> list[Draft]:
    match line:
        case st.Repeat():
            return branches.until_one_fits(v, line) or [_repeat(v, line)]
        case st.ForEach():
            return _for_each(v, line)
        case st.TakeTurns():
            return [_turns(v, line)]
    return [_together(v, line)]


def _together(v: Voice, line: st.Together) -> Draft:
    among, body = line.among and nouns.phrase(v, line.among), flow.block(v, line.body)
    key = "together.among" if among else "together.everyone"
    order = re.fullmatch("you (must|may) (.*)", body[0].text) if len(body) == 1 else None
    if order and not (body[0].label or isinstance(line.body[0], st.Step) or line.body[0].guard):
        text = v.say(f"{key}_does", players=among, must=order[1], action=order[2])
        return attrs.evolve(body[0], text=text, span=line.span, leads=("loop", "loop"))
    return _before(v.say(key, players=among), body, line.span)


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
    return _before(_with_limits(v, v.say(start), repetition), body, span)


def _repeat(v: Voice, line: st.Repeat) -> Draft:
    repetition, body = line.repetition or st.Repetition(), flow.block(v, line.body)
    if line.counter is None or (repetition.until and _is_only_a_name(v, line, line.counter.what)):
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
    return _followed_by(Draft(text, line.span, leads=("loop",)), each, body, spell_out=True)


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
    if said := _in_place(v, line, each) or _to_each_player(v, line):
        return [said]
    each_text = groups.with_its_name(v, each, variable)
    players = [n for n in inside(*line.body) if isinstance(n, ex.Node) and v.is_player(n.type)]
    is_alone = v.is_player(variable.type) and len(players) == mentions(variable, *line.body)
    is_alone = is_alone and not any(isinstance(n, st.Do | st.Decide) for n in inside(*line.body))
    called = attrs.evolve(v.that(variable), owning="their") if is_alone else _as_it(v, line)
    with v.calling({variable: called} if called else {}):
        body = flow.block(v, line.body)
    is_ordered = any(
        isinstance(node, st.Do | st.Decide | st.Choose | ex.Best) for node in inside(*line.body)
    )
    is_sequence = is_ordered and "clockwise" not in each.text
    lead = v.say(
        "loop.for_each_in_turn" if is_sequence and len(each) < 24 else "loop.for_each",
        each=each_text,
    )
    if line in v.survey.in_seat_order:
        lead = v.say("loop.for_each_seat", each=each_text)
    elif is_ordered and nouns.is_word(v, line.binding.source, "others"):
        lead = v.say("loop.for_each_other", each=each_text)
    that = f"{v.that(variable)} "
    if len(body) == 1 and body[0].is_sentence and body[0].text.startswith(that) and each.owning:
        is_all = mentions(variable, *line.body) == 1 and not body[0].leads
        if is_all and line in v.survey.in_seat_order:
            text = body[0].text.replace(that, v.say("loop.in_seat_order", each=each) + " ", 1)
            return [attrs.evolve(body[0], text=text, leads=("each",))]
    if len(body) > 1 and grammar.is_statement(marks.plain(body[0].text)):
        return [Draft(lead, line.span, leads=("each",), sub=tuple(body))]
    return [drafts.under(lead, "each", body, line.span)] if body else []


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
    first = nouns.phrase(v, line.start).text if line.start else v.names.player(1)
    start = groups.starting_with(v, first)
    is_nested = _is_within_a_turn(v, line)
    is_one_lap = (
        is_nested and line.once_each and not (line.among or line.repetition or line.in_laps)
    )
    if is_one_lap and (order := _one_decision(v, line, Phrase(v.say("turns.each_player")))):
        text = v.say("turns.each_once", starting=start, order=order.text)
        match line.start and nouns.resolved(v, line.start):
            case ex.Builtin("next", (player,)) if nouns.is_word(v, player, "you"):
                text = v.say("turns.you_last", order=text)
        return attrs.evolve(order, text=text, leads=("turns",))
    key = ("goes" if is_nested else "turns") + ("_once" if line.once_each else "")
    is_solo = line.once_each and list(v.rules.player_counts) == [1]
    text = v.say("turns.alone") if is_solo else v.say(f"turns.{key}", starting=start)
    if line.in_laps:
        text = v.say("turns.one_lap" if line.once_each else "turns.laps")
    elif line.among:
        key = "turns.among" if line.once_each or line.repetition else "turns.while_any"
        text = v.say(key, order=text, players=nouns.phrase(v, line.among))
    noun = v.say("turns.go" if is_nested else "turns.turn")
    if repetition.exactly:
        text = v.say(
            "turns.exactly", order=text, count=quantities.counted(v, repetition.exactly, noun)
        )
    if repetition.until:
        key = "turns.stopping" if line.once_each or repetition.exactly else "loop.until"
        text = v.say(key, order=text, clause=clauses.stated(v, repetition.until))
    if limit := quantities.limit(v, repetition.at_most):
        key = "turns.but_at_most" if repetition.until else "turns.at_most"
        text = v.say(key, order=text, count=quantities.counted(v, limit, noun))
    if line.in_laps:
        key = "turns.order_once" if line.once_each else "turns.order_each_lap"
        text = v.say(key, turns=text, order=_order_of_turns(v, line))
    draft = Draft(text, line.span, leads=("turns",))
    if is_nested and (order := _one_decision(v, line, Phrase(v.say("turns.each_in_turn")))):
        return attrs.evolve(draft, more=(order,))
    body = flow.block(v, line.body)
    lead = v.say("turns.on_your_go" if is_nested else "turns.on_your_turn")
    is_addressed = body and marks.plain(body[0].text).startswith("you ")
    return _followed_by(draft, lead if is_addressed and not is_nested else lead + ",", body)


def _order_of_turns(v: Voice, line: st.TakeTurns) -> str:
    players = nouns.phrase(v, line.among).text if line.among else v.say("word.everyone")
    if line.ordered_by is None:
        return players
    variable, key, highest_first = line.ordered_by
    with v.calling({variable: v.topic(variable)}):
        by = quantities.number(v, key)
    word = "turns.highest_first" if highest_first else "turns.lowest_first"
    return v.say(word, players=players, key=by)
