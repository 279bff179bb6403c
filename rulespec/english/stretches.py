"""Lines in a row that share a sentence: "shuffle the toy deck and the building deck separately"."""

from __future__ import annotations

from rulespec.english import (
    decisions,
    demands,
    drafts,
    flow,
    grammar,
    marks,
    moves,
    nouns,
    places,
    tracks,
)
from rulespec.english.drafts import Draft
from rulespec.english.names import written_for
from rulespec.english.survey import is_reset, mentions
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import statements as st


def of_the_first(v: Voice, lines: list[st.Statement]) -> list[st.Statement]:
    """The first line, with those after it that belong in the same sentence."""
    run = [lines[0]]
    for following in lines[1:]:
        before = run[-1]
        if type(following) is not type(before):
            break
        if not (isinstance(before, st.Offer) or _are_firm(before, following)):
            if before.notes or not (flow.is_plain(before) and flow.is_plain(following)):
                break
            if not (
                isinstance(before, st.Shuffle)
                or _are_dice(v, before, following)
                or _chosen_together(v, run, following)
                or _are_resets(before, following)
                or _removed_alike(v, before, following)
            ):
                break
        run.append(following)
    return run


def _are_firm(*lines: st.Statement) -> bool:
    return all(
        isinstance(one, st.Require) and not (one.if_possible or one.guard or one.repetition)
        for one in lines
    )


def _are_resets(*lines: st.Statement) -> bool:
    changes = [line for line in lines if isinstance(line, st.Change) and is_reset(line)]
    return len(changes) == len(lines) and not any(written_for(c.target.what, None) for c in changes)


def _removal(v: Voice, line: st.Statement) -> tuple[str, str] | None:
    """The plural for what a `remove each` takes out, and its sentence with a gap for that."""
    if not (isinstance(line, st.Move) and line.destination is None):
        return None
    what = nouns.resolved(v, line.what)
    many = v.names.plural(v.noun_of(what.binding.variable)) if isinstance(what, ex.Each) else None
    return (many, moves.move(v, line).replace(f" {many}", f" {marks.NAMED}", 1)) if many else None


def _removed_alike(v: Voice, before: st.Statement, following: st.Statement) -> bool:
    one, other = _removal(v, before), _removal(v, following)
    return bool(one and other and one[1] == other[1] and marks.NAMED in one[1])


def _are_dice(v: Voice, *lines: st.Statement) -> bool:
    return all(
        isinstance(one, st.Roll)
        and not one.only
        and tracks.is_dice(v, one.target)
        and not v.survey.is_bookkeeping(one.target.what)
        for one in lines
    )


def _chosen_together(v: Voice, run: list[st.Statement], following: st.Statement) -> bool:
    first = run[0]
    if len(run) > 1 or not (isinstance(first, st.Choose) and isinstance(following, st.Choose)):
        return False
    is_apart = first.player or following.player or following.if_possible or first.binding.where
    return not (
        is_apart or mentions(first.variable, following) or flow.with_a_requirement(v, following)
    )


def together(v: Voice, lines: list[st.Statement]) -> list[Draft]:
    if isinstance(lines[0], st.Offer):
        return [decisions.offers(v, [one for one in lines if isinstance(one, st.Offer)])]
    if isinstance(lines[0], st.Require):
        return demands.requirements(v, [one for one in lines if isinstance(one, st.Require)])
    if isinstance(lines[0], st.Choose):
        text = decisions.choose(v, [one for one in lines if isinstance(one, st.Choose)])
    elif isinstance(lines[0], st.Roll):
        dice = (nouns.phrase(v, one.target).text for one in lines if isinstance(one, st.Roll))
        text = v.say("track.roll", track=grammar.listed(dice))
    elif isinstance(lines[0], st.Change):
        changes = [one for one in lines if isinstance(one, st.Change)]
        told = [one for one in changes if not v.survey.is_bookkeeping(one.target.what)]
        if len(told) < 2:
            return [draft for one in lines for draft in flow.line(v, one)]
        text = tracks.resets(v, told)
    elif removals := [found for one in lines if (found := _removal(v, one))]:
        text = removals[0][1].replace(marks.NAMED, grammar.listed(many for many, _ in removals))
    else:
        piles = [places.spot(v, one.place).text for one in lines if isinstance(one, st.Shuffle)]
        text = v.say("move.shuffle_each", places=grammar.listed(piles))
    return [drafts.noted(Draft(text, lines[0].span), flow.asides(v, lines[-1].notes))]
