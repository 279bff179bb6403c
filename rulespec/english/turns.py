"""Who acts, as instructions: taking turns, and acting at the same time."""

from __future__ import annotations

import re

import attrs

from rulespec.english import (
    clauses,
    decisions,
    drafts,
    flow,
    groups,
    loops,
    marks,
    nouns,
    quantities,
)
from rulespec.english.drafts import Draft
from rulespec.english.parts import Phrase
from rulespec.english.survey import inside
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import statements as st


def together(v: Voice, line: st.Together) -> Draft:
    among, body = line.among and nouns.phrase(v, line.among), flow.block(v, line.body)
    key = "together.among" if among else "together.everyone"
    order = re.fullmatch("you (must|may) (.*)", body[0].text) if len(body) == 1 else None
    if order and not (body[0].label or isinstance(line.body[0], st.Step) or line.body[0].guard):
        text = v.say(f"{key}_does", players=among, must=order[1], action=order[2])
        return attrs.evolve(body[0], text=text, span=line.span, leads=("loop", "loop"))
    return loops.before(v.say(key, players=among), body, line.span)


def _is_within_a_turn(v: Voice, line: st.TakeTurns) -> bool:
    """Whether these turns are taken while somebody's own turn is under way."""
    if any(
        nouns.is_word(v, node, "you") for node in inside(line.start) if isinstance(node, ex.Word)
    ):
        return True
    return line.span in v.nesting.inner_turns


def _one_decision(v: Voice, line: st.TakeTurns, who: Phrase) -> Draft | None:
    """Turns that are one plain decision, told of each player so that "you" keeps its meaning."""
    only = line.body[0] if len(line.body) == 1 else None
    if not isinstance(only, st.Decide) or only.player or only.guard or only.waivers:
        return None
    if only.call.routine in v.survey.inlined or any(isinstance(n, ex.Word) for n in inside(only)):
        return None
    said = decisions.decide(v, only, who)
    return drafts.noted(said[0], flow.asides(v, only.notes)) if len(said) == 1 else None


def in_turn(v: Voice, line: st.TakeTurns) -> Draft:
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
    is_solo = line.once_each and v.survey.is_solo
    inner = "_inner" * is_nested
    text = v.say(f"turns.alone{inner}") if is_solo else v.say(f"turns.{key}", starting=start)
    if line.in_laps:
        text = v.say(("turns.one_lap" if line.once_each else "turns.laps") + inner)
    elif line.among:
        key = "turns.among" if line.once_each or line.repetition else "turns.while_any"
        text = v.say(key, order=text, players=nouns.phrase(v, line.among))
    noun = v.say("turns.go" if is_nested else "turns.turn")
    limit = quantities.limit(v, repetition.at_most)
    if repetition.until and not repetition.exactly:
        key = "turns.stopping" if line.once_each else "loop.until"
        text = v.say(key, order=text, clause=clauses.stated(v, repetition.until))
        if limit:
            text, limit = v.say("turns.but_at_most", order=text, count=_many(v, limit, noun)), None
    if isinstance(line.among, ex.Convert) and line.among.how == "list" and line.in_laps:
        key = "turns.only_of" if line.once_each else f"turns.each_of{inner}"
        text = v.say(key, turns=text, player=nouns.phrase(v, line.among.operand))
    elif line.in_laps:
        key = f"turns.order_once{inner}" if line.once_each else "turns.order_each_lap"
        text = v.say(key, turns=text, order=_order_of_turns(v, line))
    if repetition.exactly:
        text = v.say("turns.exactly", order=text, count=_many(v, repetition.exactly, noun))
        if repetition.until:
            text = v.say("turns.or_once", order=text, clause=clauses.stated(v, repetition.until))
    if limit:
        text = v.say("turns.at_most", order=text, count=_many(v, limit, noun))
    draft = Draft(text, line.span, leads=("turns",))
    if is_nested and (order := _one_decision(v, line, Phrase(v.say("turns.each_in_turn")))):
        return attrs.evolve(draft, more=(order,))
    body = flow.block(v, line.body)
    lead = v.say("turns.on_your_go" if is_nested else "turns.on_your_turn")
    is_addressed = body and marks.plain(body[0].text).startswith("you ")
    return loops.followed_by(draft, lead if is_addressed and not is_nested else lead + ",", body)


def _many(v: Voice, count: ex.Expr, noun: str) -> str:
    """In figures if it can be: "2 turns for each player" would seem to promise them to each."""
    figures = quantities.worked_out(v, count, noun, by_players=True)
    return figures or quantities.counted(v, count, noun)


def _order_of_turns(v: Voice, line: st.TakeTurns) -> str:
    players = nouns.phrase(v, line.among).text if line.among else v.say("word.everyone")
    if line.ordered_by is None:
        return players
    variable, key, highest_first = line.ordered_by
    with v.calling({variable: v.topic(variable)}):
        by = quantities.number(v, key)
    word = "turns.highest_first" if highest_first else "turns.lowest_first"
    return v.say(word, players=players, key=by)
