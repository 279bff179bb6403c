"""Blocks of statements as instructions, in the order in which they are carried out.

Every line gives some words, except a limit that only a program needs and the bookkeeping behind a
library's phrase.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import assert_never

import attrs

from rulespec.english import (
    branches,
    calls,
    clauses,
    decisions,
    demands,
    drafts,
    grammar,
    groups,
    loops,
    marks,
    moves,
    nouns,
    places,
    quantities,
    stretches,
    tracks,
)
from rulespec.english.drafts import Aside, Draft
from rulespec.english.parts import YOU
from rulespec.english.survey import inside, mentions
from rulespec.english.text import Block, Ruling, Sentence
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import notes, types
from rulespec_compiler.model import statements as st
from rulespec_compiler.model.rules import Routine

_Order = (
    st.DoEffect | st.End | st.Announce | st.Choose | st.Require | st.Move | st.Deal | st.Swap
    | st.Shuffle | st.Reveal | st.Change | st.Roll | st.Eliminate | st.Arrange
)  # fmt: skip
"""The lines that come to one sentence."""


def asides(v: Voice, found: Iterable[notes.Note]) -> list[Aside]:
    """The author's prose and rulings."""
    said: list[Aside] = []
    for note in found:
        if isinstance(note, notes.Prose):
            said.append(Sentence(marks.runs(nouns.filled(v, note, {})), note.span, is_prose=True))
        elif isinstance(note, notes.Ruling):
            said.append(Ruling(note.text, note.span))
    return said


def around(
    v: Voice, found: Iterable[notes.Note], lines: Sequence[st.Line]
) -> tuple[tuple[Block, ...], tuple[Block, ...]]:
    """The prose that the author put before the first line, and the other notes."""
    start = lines[0].span if lines else None
    said = asides(v, found)
    first = [
        aside
        for aside in said
        if start
        and isinstance(aside, Sentence)
        and aside.span.source is start.source
        and aside.span.line < start.line
    ]
    return drafts.aside_blocks(first), drafts.aside_blocks(a for a in said if a not in first)


def times(v: Voice, count: ex.Expr) -> str:
    number, found = quantities.fixed(v, count), nouns.resolved(v, count)
    if isinstance(number, int):
        return grammar.times(number)
    if quantities.letter_for(v, count):
        return quantities.counted(v, count, v.say("noun.time"))
    if isinstance(found, ex.Total) and found.function == "count":
        holder, things = nouns.phrase(v, found.items).held or (None, "")
        if holder:
            return v.say("loop.as_many_as_held", has=holder.does(v.say("tally.has", things=things)))
        return v.say("loop.once_for", each=groups.some(v, found.items, "each"))
    parameters = v.host.parameters if isinstance(v.host, Routine) else ()
    if (
        isinstance(found, ex.Local)
        and parameters == (found.variable,)
        and v.called(found.variable) == v.that(found.variable)
    ):
        return v.say("loop.that_many")
    return v.say("loop.times", count=quantities.number(v, count))


def block(v: Voice, lines: Sequence[st.Statement]) -> list[Draft]:
    """A requirement about the action chosen follows the menu, and `finally` comes last."""

    def rank(line: st.Statement) -> int:
        nodes = inside(line) if isinstance(line, st.Require) else ()
        is_late = any(isinstance(node, ex.Uses) and node.routine is None for node in nodes)
        return 2 if isinstance(line, st.Finally) else int(is_late)

    return _lines(v, sorted(lines, key=rank))


def is_plain(line: st.Line) -> bool:
    return not (line.guard or line.repetition or line.waivers)


def _lines(v: Voice, lines: list[st.Statement]) -> list[Draft]:
    said: list[Draft] = []
    while lines:
        first, *rest = lines
        if isinstance(first, st.Let):
            return [*said, *_let(v, first, rest)]
        if isinstance(first, st.Choose) and first.if_possible and rest:
            following = drafts.under(
                v.say(f"choose.if_so{_enough(v, first)}"), "if", _lines(v, rest), first.span
            )
            return [*said, *line(v, first), following]
        if isinstance(first, st.Choose) and (change := _only_sets(v, first, rest)):
            draft = Draft(decisions.choose_for_track(v, first, change), first.span)
            said.append(drafts.noted(draft, asides(v, [*first.notes, *change.notes])))
            lines = rest[1:]
            continue
        if isinstance(first, st.Choose) and (apart := with_a_requirement(v, first)):
            lines = [*apart, *rest]
            continue
        alike = stretches.of_the_first(v, lines)
        if isinstance(first, st.Remark) and said:
            said[-1] = drafts.noted(said[-1], asides(v, first.notes))
        else:
            said += stretches.together(v, alike) if len(alike) > 1 else line(v, first)
        lines = lines[len(alike) :]
    return said


def _enough(v: Voice, choice: st.Choose) -> str:
    return "" if choice.how_many == "one" or v.is_single(choice.variable) else "_several"


def with_a_requirement(v: Voice, choice: st.Choose) -> list[st.Statement]:
    """A choice whose condition will not follow a noun, as a free choice and a requirement."""
    binding = choice.binding
    if choice.how_many != "one" or choice.player or choice.if_possible or not is_plain(choice):
        return []
    if binding.where is None or clauses.hangs_on(v, binding):
        return []
    free = attrs.evolve(choice, binding=attrs.evolve(binding, where=None), notes=())
    return [free, st.Require(binding.where, span=choice.span, notes=choice.notes)]


def _only_sets(v: Voice, choice: st.Choose, rest: list[st.Statement]) -> st.Change | None:
    """The next line, if all that the choice is for is to be a track's value there."""
    change = rest[0] if rest else None
    if not (isinstance(change, st.Change) and change.verb == "set" and not choice.player):
        return None
    name = v.own_name(choice.variable) or v.noun_of(choice.variable)
    if not f" {v.label(change.target.what)}".endswith(f" {name}"):
        return None
    is_value = isinstance(nouns.resolved(v, change.value), ex.Local) and mentions(
        choice.variable, change.value
    )
    is_direct = (
        is_plain(choice) and is_plain(change) and not v.survey.is_bookkeeping(change.target.what)
    )
    return change if is_value and is_direct and mentions(choice.variable, *rest) == 1 else None


def _let(v: Voice, let: st.Let, rest: list[st.Statement]) -> list[Draft]:
    """A name is spelled out where it is first used, if nothing can happen in between."""
    variable, value = let.variable, nouns.resolved(v, let.value)
    own = v.own_name(variable)
    is_steady = is_plain(let) and not let.notes
    if is_steady and variable in v.survey.pairs:
        return _lines(v, rest)
    following = rest[0] if rest else None
    is_direct = (
        following
        and not following.repetition
        and not any(isinstance(node, st.Line) for node in list(inside(following))[1:])
    )
    if (
        is_steady
        and is_direct
        and mentions(variable, following) == 1
        and not isinstance(following, st.Let)
    ):
        is_only_use = not mentions(variable, *rest[1:])
        if own is None or (is_only_use and len(nouns.phrase(v, let.value)) < 50):
            with v.substituting({variable: let.value}):
                first = _lines(v, rest[:1])
            return [*first, *_lines(v, rest[1:])]
    said = quantities.number(v, let.value)
    if own is None:
        key = "let.check" if isinstance(value, ex.EndOf) else "let.consider"
        text = v.say("let.draw" if is_drawn(v, let, following) else key, value=said)
    else:
        is_sum = isinstance(variable.type, types.Number | types.Amount)
        key = "let.work_out" if is_sum else "let.name_them" if said.plural else "let.name"
        text = v.say(key, name=marks.strong(own), value=said)
    return [*_dressed(v, let, [Draft(text, let.span, leads=("name",))]), *_lines(v, rest)]


def is_drawn(v: Voice, let: st.Statement, following: st.Statement | None) -> bool:
    """Whether it names the top of a pile, which each of the cases that follow then takes away."""
    if not (isinstance(let, st.Let) and isinstance(following, st.Cases) and is_plain(following)):
        return False
    top = nouns.resolved(v, let.value)
    is_top = isinstance(top, ex.EndOf) and top.end == "top" and not following.cases[-1].guard
    return is_top and all(
        any(
            isinstance(one, st.Move) and is_plain(one) and mentions(let.variable, one.what)
            for one in case.body
        )
        for case in following.cases
    )


def line(v: Voice, statement: st.Statement) -> list[Draft]:
    if _only_picks_you(v, statement):
        return []
    said = _bare(v, statement)
    if isinstance(statement, st.Offer | st.Remark):
        return said
    is_loop = isinstance(statement, st.Decide | st.Repeat | st.TakeTurns)
    if said and statement.repetition and not is_loop:
        said = [loops.repeated(v, statement.repetition, said, statement.span)]
    return _dressed(v, statement, said)


def _only_picks_you(v: Voice, statement: st.Statement) -> bool:
    """Whether it only settles who goes first, or the like, in a game for one."""
    if isinstance(statement, st.Step):
        lines = [one for one in statement.body if not isinstance(one, st.Remark)]
        return bool(lines) and all(_only_picks_you(v, one) for one in lines)
    return isinstance(statement, st.Change) and v.survey.can_only_be_you(statement.target.what)


def _dressed(v: Voice, statement: st.Line, said: list[Draft]) -> list[Draft]:
    """Adds the line's condition, its name where that is needed, and its notes."""
    if said and statement.guard:
        lead = v.say("flow.if", clause=clauses.stated(v, statement.guard))
        said = [drafts.under(lead, "if", said, statement.span)]
    if said and (name := label(v, statement)):
        said = [drafts.group(said, statement.span, name)]
    noted = asides(v, statement.notes)
    if not said:
        return [Draft("", asides=tuple(noted))] if noted else []
    return [*said[:-1], drafts.noted(said[-1], noted)]


def label(v: Voice, statement: st.Line) -> str:
    name = statement.name
    if name is None or isinstance(statement, st.Repeat | st.Require):
        return ""
    is_heading = (
        isinstance(statement, st.Step)
        and isinstance(v.host, Routine)
        and (statement in v.host.body and sum(isinstance(one, st.Step) for one in v.host.body) > 1)
    )
    is_named = name in v.survey.ended or statement in v.survey.temporary.values()
    is_needed = is_named or statement.waivers or is_heading
    return grammar.capital(marks.clean(grammar.words(name))) if is_needed else ""


def _bare(v: Voice, statement: st.Statement) -> list[Draft]:
    match statement:
        case st.Remark():
            return [Draft("", asides=tuple(asides(v, statement.notes)))] if statement.notes else []
        case st.Step((_, *rest, _)) if statement in v.survey.temporary.values():
            return block(v, rest)  # The track's own passage tells the first line and the last.
        case st.Step():
            return block(v, statement.body)
        case st.Cases():
            return branches.cases(v, statement)
        case st.Require() if listed := demands.required_total(v, statement):
            return [listed]
        case st.Finally():
            body = block(v, statement.body)
            lead = v.say("flow.finally")
            return [drafts.under(lead, "finally", body, statement.span)] if body else []
        case st.Repeat() | st.ForEach() | st.TakeTurns() | st.Together():
            return loops.loop(v, statement)
        case st.Do():
            return _do(v, statement)
        case st.Decide():
            return decisions.decide(v, statement)
        case st.Offer():
            return [decisions.offers(v, [statement])]
        case st.Let():
            return _let(v, attrs.evolve(statement, guard=None, notes=()), [])
        case st.Announce(event) if event.mechanic and not event.triggers:
            return []
        case st.Change() | st.Roll() if v.survey.is_bookkeeping(statement.target.what):
            # A rule that is itself bookkeeping is worded only for whoever asks what is in it.
            if not (v.host and v.survey.is_bookkeeping(v.host)):
                return []
    text = _order(v, statement)
    return [Draft(text, statement.span, leads=("aside",) if ": " in text else ())]


def _order(v: Voice, statement: _Order) -> str:
    match statement:
        case st.DoEffect():
            effect = nouns.resolved(v, statement.effect)
            card = effect.subject if isinstance(effect, ex.Read) and effect.subject else effect
            order = v.say("flow.effect", card=nouns.phrase(v, card))
            return calls.told(decisions.who(v, statement.player), order)
        case st.End():
            return _end(v, statement)
        case st.Announce():
            return calls.announce(v, statement)
        case st.Choose():
            text = decisions.choose(v, [statement])
            key = f"choose.if_possible{_enough(v, statement)}"
            return v.say(key, order=text) if statement.if_possible else text
        case st.Require():
            return demands.require(v, statement)
        case st.Move():
            return moves.move(v, statement)
        case st.Deal():
            return moves.deal(v, statement)
        case st.Swap():
            return moves.swap(v, statement)
        case st.Shuffle():
            return v.say("move.shuffle", place=places.spot(v, statement.place))
        case st.Reveal():
            return moves.reveal(v, statement)
        case st.Change():
            return tracks.change(v, statement)
        case st.Roll():
            return tracks.roll(v, statement)
        case st.Eliminate():
            return tracks.eliminate(v, statement)
        case st.Arrange():
            return moves.arrange(v, statement)
    assert_never(statement)


def _end(v: Voice, end: st.End) -> str:
    name, routine = marks.clean(grammar.words(end.block)), v.rules.routines.get(end.block)
    if end.block == "turn":
        return v.say("end.turn_under_way" if end.span in v.nesting.asked else "end.turn")
    if routine is None:
        is_loop = any(track.is_counter and track.name == end.block for track in v.rules.tracks)
        if is_loop:
            return v.say("end.loop", name=name)
        homes = (
            host
            for host in v.rules.routines.values()
            if any(getattr(node, "name", None) == end.block for node in v.survey.nodes[host])
        )
        found = list(homes)
        if not found or v.host in found:
            return v.say("end.step", name=grammar.capital(name))
        rule = v.link(found[0], grammar.capital(calls.title(v, found[0])))
        return v.say("end.step_of", name=grammar.capital(name), rule=rule)
    role = routine.role if routine.role in ("action", "phase", "play", "setup") else "rule"
    if routine is v.host or role in ("play", "setup"):
        return v.say(f"end.this_{role}")
    name = v.link(routine, calls.title(v, routine).removesuffix(" phase"))
    return v.say("end.phase" if role == "phase" else "end.routine", name=name)


def _do(v: Voice, do: st.Do) -> list[Draft]:
    if do.call is None:
        return [Draft(v.say("flow.nothing"), do.span)]
    routine = do.call.routine
    if routine in v.survey.inlined:
        with v.substituting(dict(zip(routine.parameters, do.call.arguments, strict=False))):
            said = block(v, routine.body)
            noted = asides(v, routine.notes)
        return [*said[:-1], drafts.noted(said[-1], noted)] if said else []
    player = decisions.who(v, do.player)
    order = calls.command(v, do.call, player)
    return [
        Draft(order if player is YOU else v.say("decide.must", who=player, action=order), do.span)
    ]
