"""An `example` as a worked example: what is supposed, what is played and what follows."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from typing import assert_never

from rulespec.english import (
    calls,
    clauses,
    demands,
    drafts,
    flow,
    grammar,
    groups,
    lexicon,
    marks,
    nouns,
    quantities,
)
from rulespec.english.drafts import Draft
from rulespec.english.parts import Phrase, short
from rulespec.english.survey import inside
from rulespec.english.text import Block
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import statements as st
from rulespec_compiler.model import types

Declined = Mapping[st.Answer, st.Decide]
"""The `may` that each `play pass` turns down, which only a run of the example can tell."""


def example(v: Voice, example: ru.Example, declined: Declined) -> tuple[Block, ...]:
    said: list[Draft] = []
    facts: list[str] = []
    lines = list(example.lines or ())
    acting = short(v.names.player(1))
    started: tuple[Phrase, ru.Routine] | None = None
    told_already = 0
    for at, line in enumerate(lines):
        if at < told_already:
            continue
        if isinstance(line, st.Given):
            facts += _facts(v, line.facts)
            acting = nouns.phrase(v, line.you) if line.you else acting
            if line.notes or not isinstance(next(iter(lines[at + 1 :]), None), st.Given):
                supposed = _supposed(v, facts, line, again=bool(said))
                said, facts = [*said, drafts.noted(supposed, flow.asides(v, line.notes))], []
        elif isinstance(line, st.Remark | st.Let):
            said += flow.line(v, line)
        else:
            if isinstance(line, st.Start):
                started = _started(v, line, acting)
            who = _answerer(v, line, started) if isinstance(line, st.Answer) else acting
            text = None
            if isinstance(line, st.Answer):
                text, more = _in_steps(v, line, who, lines[at + 1 :])
                text = text or _declined(v, line, who, started, declined.get(line))
                told_already = at + 1 + more
            elif _is_answered(line, lines[at + 1 :]):
                continue
            draft = Draft(text or _line(v, line, who, lines[at - 1] if at else None), line.span)
            said.append(drafts.noted(draft, flow.asides(v, line.notes)))
    found: list[Block] = [*drafts.aside_blocks(flow.asides(v, example.notes))]
    run: list[Draft] = []
    for step in said:
        if step.sub or step.leads == ("suppose",):
            found, run = [*found, *drafts.blocks([Draft("", more=tuple(run))])], []
        if step.sub:
            found += drafts.blocks([step])
        else:
            run.append(step)
    return (*found, *drafts.blocks([Draft("", more=tuple(run))]))


def _facts(v: Voice, condition: ex.Expr) -> list[str]:
    found = nouns.resolved(v, condition)
    if isinstance(found, ex.Logic) and found.operator == "and":
        return [fact for operand in found.operands for fact in _facts(v, operand)]
    if isinstance(found, ex.Compare) and found.operator == "is":
        if nouns.is_word(v, found.left, "you"):
            return [v.say("example.acting", who=nouns.phrase(v, found.right))]
        if one_each := _one_each(v, found):
            return one_each
        setting = nouns.resolved(v, found.left)
        if isinstance(setting, ex.Read) and isinstance(setting.what, ru.Setting):
            value = nouns.constant(v, setting.what.value, setting.what.type)
            return [v.say("setting.value", name=v.label(setting.what), value=value)]
        if nouns.is_word(v, found.left, "ending"):
            return [_ended(v, quantities.fixed(v, found.right))]
        if nouns.is_word(v, found.left, "winner"):
            winners = nouns.phrase(v, found.right)
            is_all = nouns.is_word(v, found.right, "everyone")
            return [v.say("example.all_win") if is_all else winners.does(v.say("example.wins"))]
    if isinstance(found, ex.Fullness) and nouns.is_word(v, found.subject, "winner"):
        return [v.say("example.nobody_wins")]
    return [clauses.stated(v, found)]


def _ended(v: Voice, id_: object) -> str:
    """The book never prints an ending's name, so it is told by its condition."""
    ending = next((one for one in v.rules.endings if one.id == id_), None)
    if ending is None:
        return v.say("example.not_ended")
    if ending.condition is None:
        return v.say("example.played_out")
    with v.about(ending):
        return v.say("example.ended", reason=clauses.stated(v, ending.condition))


def _one_each(v: Voice, found: ex.Compare) -> list[str]:
    """`[player.wins for each player] is [2, 0]`, as a fact about each player."""
    left, right = nouns.resolved(v, found.left), nouns.resolved(v, found.right)
    if not (
        isinstance(left, ex.Collect) and isinstance(right, ex.ListOf) and len(left.bindings) == 1
    ):
        return []
    binding = left.bindings[0]
    is_everyone = binding.implied and not binding.where and v.is_player(binding.variable.type)
    if not is_everyone or len(right.items) != v.world.players:
        return []
    facts = []
    for id_, item in zip(v.world.player_ids, right.items, strict=True):
        player = ex.Constant(id_, type=types.Thing(frozenset({id_})), span=found.span)
        with v.substituting({binding.variable: player}):
            fact = ex.Compare("is", left.value, item, type=types.TRUTH, span=found.span)
            facts.append(clauses.stated(v, fact))
    return facts


def _supposed(v: Voice, facts: list[str], line: st.Given, again: bool) -> Draft:
    key = "example.suppose_instead" if again else "example.suppose"
    if len(facts) <= 3 and sum(len(marks.plain(fact)) for fact in facts) < 200:
        return Draft(f"{v.say(key)} {grammar.listed(facts)}", line.span, leads=("suppose",))
    items = tuple(Draft(fact, line.span) for fact in facts)
    key = "example.new_position" if again else "example.position"
    return Draft(v.say(key), line.span, sub=items, numbered=False)


def _line(v: Voice, line: st.Start | st.Answer | st.Expect, acting: Phrase, before: object) -> str:
    match line:
        case st.Start():
            return _start(v, line, acting)
        case st.Answer():
            return _answer(v, line, acting)
        case st.Expect():
            key = "then" if isinstance(before, st.Start | st.Answer) else "so"
            key = "also" if isinstance(before, st.Expect) else key if before else "at_first"
            text = v.say(f"example.{key}", facts=grammar.listed(_facts(v, line.condition)))
            return (
                v.say("example.because", fact=text, reason=reason)
                if (reason := _reason(v, line))
                else text
            )
        case _:
            assert_never(line)


def _reason(v: Voice, line: st.Expect) -> str | None:
    if line.because is None:
        return None
    tried = [node.call.routine for node in inside(line.condition) if isinstance(node, ex.Can)]
    for host in (*tried, *v.rules.routines.values()):
        for node in v.survey.nodes.get(host, ()):
            if isinstance(node, st.Require) and node.name == line.because:
                with v.about(host):
                    return demands.require(v, node)
    return v.say("example.rule", name=marks.clean(grammar.words(line.because)))


def _start(v: Voice, start: st.Start, acting: Phrase) -> str:
    line = start.statement
    if not isinstance(line, st.Do | st.Decide) or line.call is None:
        return drafts.as_text(flow.line(v, line))
    who, routine = nouns.phrase(v, line.player) if line.player else acting, line.call.routine
    if routine.role in ("play", "setup"):
        return v.say(f"example.{routine.role}")
    order = calls.command(v, line.call, who)
    if isinstance(line, st.Do) and not line.player and not v.survey.is_for_you(routine):
        return v.say("example.now", order=order)
    if isinstance(line, st.Decide) and not start.complete:
        return v.say("decide.may" if line.may else "decide.must", who=who, action=order)
    return calls.told(who, order)


def _started(v: Voice, start: st.Start, acting: Phrase) -> tuple[Phrase, ru.Routine] | None:
    line = start.statement
    if not isinstance(line, st.Do | st.Decide) or line.call is None:
        return None
    return nouns.phrase(v, line.player) if line.player else acting, line.call.routine


def _answerer(v: Voice, line: st.Answer, started: tuple[Phrase, ru.Routine] | None) -> Phrase:
    """Who answers: as stated, or whoever started, if it can be nobody else."""
    if line.by:
        return nouns.phrase(v, line.by)
    if started:
        theirs, action = (
            v.survey.left_to_others(started[1]),
            v.rules.routines.get(line.action or ""),
        )
        if theirs is None or (action and action not in theirs):
            return started[0]
    return Phrase(v.say("example.player"))


def _declined(
    v: Voice,
    line: st.Answer,
    who: Phrase,
    started: tuple[Phrase, ru.Routine] | None,
    known: st.Decide | None,
) -> str | None:
    """`pass`, with what is turned down if that is known or can be only one thing."""
    if known:
        text = calls.told(who, v.say("example.decline", action=calls.declined(v, known, who)))
        return f"{text} {grammar.times(line.times)}" if line.times > 1 else text
    if line.action != "pass" or "pass" in v.rules.routines or line.times > 1:
        return None
    options = {call.routine: call for call in v.survey.optional_in(started[1])} if started else {}
    call = options.popitem()[1] if len(options) == 1 else None
    if call is None or call.arguments or call.choices:
        return calls.told(who, v.say("example.decline_any"))
    return calls.told(who, v.say("example.decline", action=calls.command(v, call, who)))


def _is_answered(line: st.Start | st.Expect, later: Sequence[st.ExampleLine]) -> bool:
    """Whether a `must` only leads up to the next line, which takes that very action."""
    match line, later:
        case st.Start(st.Decide(call), complete=False, notes=()), [st.Answer(action), *_]:
            return call.routine.name == action and not call.arguments
    return False


def _in_steps(
    v: Voice, line: st.Answer, who: Phrase, later: Sequence[st.ExampleLine]
) -> tuple[str | None, int]:
    """An action that is asked in steps as one sentence, and how many more lines that tells."""
    routine = v.rules.routines.get(line.action or "")
    if not (routine and routine.in_steps and len(line.arguments) == 1) or routine.parameters:
        return None, 0
    steps = [one for one in routine.body if isinstance(one, st.Choose) and not one.player]
    answers = itertools.takewhile(lambda one: isinstance(one, st.Answer) and not one.notes, later)
    waiting = [line, *(one for one in answers if isinstance(one, st.Answer))]
    chosen, used = [], 0
    for step in steps:
        if step.guard or step.how_many not in ("one", "some"):
            return None, 0
        count = 1 if step.how_many == "one" else _before_done(waiting[used:])
        given = waiting[used : used + count]
        used += count + (step.how_many == "some")
        if used > len(waiting) or any(len(one.arguments) != 1 or one.times > 1 for one in given):
            return None, 0
        unit = quantities.unit_for(v, step.variable)
        values = grammar.listed(nouns.phrase(v, one.arguments[0][0], unit).text for one in given)
        name = v.own_name(step.variable) or v.noun_of(step.variable)
        chosen.append(v.say("call.in_role", value=values or v.say("noun.nothing"), name=name))
    action = calls.command(v, st.Call(routine, (), (), line.span), who)
    order = v.say("call.choosing", action=action, choices=grammar.listed(chosen))
    return calls.told(who, order), used - 1


def _before_done(answers: Sequence[st.Answer]) -> int:
    return next((at for at, one in enumerate(answers) if one.action == "done"), len(answers))


def _answer(v: Voice, line: st.Answer, who: Phrase) -> str:
    routine = v.rules.routines.get(line.action or "")
    values = [options[0] for options in line.arguments if options]
    words = grammar.listed(nouns.phrase(v, value).text for value in values)
    if line.by_chance:
        is_roll = all(not groups.ids(value.type) for value in values)
        text = v.say("example.roll" if is_roll else "example.chance", outcome=words)
    elif routine:
        text = calls.told(who, calls.command(v, _call(routine, line), who))
    elif words in lexicon.VERBS:
        text = calls.told(who, v.say("choose.choose", choice=f"to {words}"))
    elif values:
        text = calls.told(who, v.say("choose.choose", choice=words))
    else:
        name = marks.clean(grammar.words(line.action or "pass"))
        text = calls.told(who, v.say("example.done") if name == "done" else name)
    return f"{text} {grammar.times(line.times)}" if line.times > 1 else text


def _call(routine: ru.Routine, line: st.Answer) -> st.Call:
    """An answer gives the action's choices, and may give its parameters before them."""
    choices = calls.choices_of(routine)
    given = len(routine.parameters) if len(line.arguments) > len(choices) else 0
    wanted = [*routine.parameters[:given], *choices]
    values = [
        next((one for one in options if groups.ids(one.type) & ids), options[0])
        for at, options in enumerate(line.arguments)
        for ids in [groups.ids(wanted[at].type) if at < len(wanted) else frozenset()]
    ]
    return st.Call(routine, tuple(values[:given]), tuple(values[given:]), line.span)
