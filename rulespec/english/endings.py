"""When the game ends, and what a check claims, in words."""

from __future__ import annotations

from rulespec.english import (
    calls,
    clauses,
    drafts,
    flow,
    grammar,
    marks,
    quantities,
)
from rulespec.english.drafts import Draft
from rulespec.english.text import Block
from rulespec.english.voice import Voice
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import statements as st


def ending(v: Voice, ending: ru.Ending) -> tuple[Block, ...]:
    if ending.condition is None:
        text = _played_out(v, marks.clean(grammar.words(ending.name)))
        text = text if len(v.rules.endings) == 1 else v.say("ending.at_latest", order=text)
    elif ending.moment:
        when = moment(v, ending.moment)
        text = v.say("ending.at_moment", moment=when, clause=clauses.stated(v, ending.condition))
    else:
        text = v.say("ending.at_once", clause=clauses.stated(v, ending.condition))
    return drafts.blocks([drafts.noted(Draft(text, ending.span), flow.asides(v, ending.notes))])


def _played_out(v: Voice, name: str) -> str:
    """When play runs out of steps: by the limits of its last loop, if it ends in one."""
    if not name.startswith("last ") or name == "last step":
        return v.say("ending.played_out")
    loop, noun = v.survey.last_loop(), name.removeprefix("last ")
    # A count of turns would seem to include those that came before the last loop.
    is_later = loop is not None and v.nesting.comes_after_others(loop, noun)
    is_a_lap = isinstance(loop, st.TakeTurns) and loop.once_each and not loop.among
    if loop and is_a_lap and not (loop.guard or loop.repetition):
        return v.say("ending.after_last_lap" if is_later else "ending.after_one_lap")
    if is_later:
        return v.say("ending.played_out")
    limits = loop and not loop.guard and loop.repetition
    if not limits or getattr(loop, "once_each", False):
        return v.say("ending.after_last", name=name)
    count = limits.exactly or quantities.limit(v, limits.at_most)
    ways = []
    if limits.until:
        ways.append(v.say("ending.until", noun=noun, clause=clauses.stated(v, limits.until)))
    if count and not (limits.exactly and limits.at_most):
        ways.append(v.say("ending.after_count", passes=quantities.counted(v, count, noun)))
    if not ways:
        return v.say("ending.after_last", name=name)
    return v.say("ending.ends", when=", or ".join(ways))


def moment(v: Voice, moment: ru.Moment) -> str:
    routine = v.rules.routines.get(moment.block)
    name = marks.clean(grammar.words(moment.block))
    if routine and routine.role == "phase" and not name.endswith((" phase", "turn")):
        name = v.say("ending.phase", name=v.link(routine, name))
    elif routine and routine.role != "phase":
        name = v.say("ending.rule", name=v.link(routine, calls.title(v, routine)))
    elif moment.block == "turn" and not routine and v.nesting.inner_turns:
        name = v.say("ending.outer_turn")
    return v.say(f"ending.{moment.when}", name=name)


def claim(v: Voice, claim: ru.Claim) -> tuple[Block, ...]:
    text = v.say(f"claim.{claim.strength}", clause=clauses.stated(v, claim.condition))
    if claim.moment:
        text = f"{moment(v, claim.moment)}, {text}"
    return drafts.blocks([drafts.noted(Draft(text, claim.span), flow.asides(v, claim.notes))])
