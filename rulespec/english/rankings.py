"""Rankings in words: who is best at something, and who wins."""

from __future__ import annotations

import re

import attrs

from rulespec.english import (
    clauses,
    comparisons,
    drafts,
    flow,
    grammar,
    groups,
    marks,
    nouns,
    quantities,
)
from rulespec.english.drafts import Draft
from rulespec.english.parts import YOU
from rulespec.english.survey import mentions
from rulespec.english.text import Block
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import types

_DONE = re.compile(r"the number of ([\w ]+?) that player has( \w+|)")


def having(v: Voice, ranking: ru.Ranking, criterion: ru.Criterion, plural: bool = False) -> str:
    """The criterion as it follows a noun: "with the most wins", "whose hand is not empty"."""
    variable, value = ranking.variable, nouns.resolved(v, criterion.value)
    if isinstance(value, ex.Best):
        noun, after = nouns.ranked_first(v, value.ranking, "")
        return after or v.say("rank.who_is", name=noun.strip())
    if criterion.how in ("require", "prefer"):
        return clauses.relative(v, ex.Binding(variable, value, criterion.value), plural)
    with v.calling({variable: v.pronoun(variable)}):
        key = f"rank.{criterion.how}_for_{'whom' if v.is_player(variable.type) else 'which'}"
        return _superlative(v, variable, criterion) or v.say(
            key, value=quantities.number(v, criterion.value)
        )


def _superlative(v: Voice, variable: ex.Variable, criterion: ru.Criterion) -> str | None:
    how, value = criterion.how, nouns.resolved(v, criterion.value)
    if isinstance(value, ex.Builtin) and value.name == "distance":
        one, other = (quantities.number(v, argument) for argument in value.arguments)
        is_own = how == "lowest" and one.root is variable and one.tail and not one.plural
        return v.say("rank.closest", name=one.tail, value=other) if is_own else None
    if isinstance(value, ex.Total) and value.function in ("min", "max") and groups.ids(value.type):
        if how != {"min": "lowest", "max": "highest"}[value.function]:
            return None
        among = v.say("clause.among", things=nouns.phrase(v, value.items))
        return v.say(f"rank.{how}_value", name=f"{v.noun_for(value.type)} {among}")
    is_position = isinstance(value, ex.Read) and comparisons.is_a_position(v, value)
    if how == "highest" and is_position and nouns.phrase(v, value).root is variable:
        return v.say("rank.furthest")
    counted = value.items if isinstance(value, ex.Total) and value.function == "count" else None
    whole = nouns.phrase(v, counted or value)
    said = whole if whole.plural and whole.root is variable else nouns.phrase(v, criterion.value)
    if said.root is variable and said.tail:
        owner, _, name = said.tail.rpartition("'s ")
        if owner:
            return v.say(f"rank.{how}_of", owner=owner, name=name)
        is_mass = grammar.is_mass(marks.plain(name))
        return v.say(
            f"rank.{how}_{'count' if said.plural else 'mass' if is_mass else 'value'}", name=name
        )
    plain = marks.plain(said.text)
    if found := _DONE.fullmatch(plain):
        things = v.link(value.what, found[1]) if isinstance(value, ex.Read) else found[1]
        return v.say(f"rank.{how}_done", things=things, done=(found[2] + " ").lstrip())
    if isinstance(value, ex.Arithmetic) or ", " in plain or not said.text.startswith("the "):
        return None
    if said.text.startswith("the number of "):
        return v.say(f"rank.{how}_count", name=said.text.removeprefix("the number of "))
    return v.say(f"rank.{how}_value", name=said.text.removeprefix("the "))


def criterion(v: Voice, ranking: ru.Ranking, criterion: ru.Criterion) -> Draft:
    """One step of narrowing down those who are compared."""
    noun = v.noun_of(ranking.variable)
    is_test = criterion.how == "prefer" and not isinstance(
        nouns.resolved(v, criterion.value), ex.Best
    )
    key = "require" if criterion.how == "require" else "prefer" if is_test else "best"
    key = "first_best" if key == "best" and criterion is ranking.criteria[0] else key
    words = having(v, ranking, criterion, plural=key in ("require", "prefer"))
    text = v.say(f"rank.{key}", noun=noun, nouns=v.names.plural(noun), having=words)
    if criterion.guard:
        text = f"{v.say('flow.if', clause=clauses.stated(v, criterion.guard))}, {text}"
    return drafts.noted(Draft(text, criterion.span), flow.asides(v, criterion.notes))


def ranking(v: Voice, ranking: ru.Ranking) -> tuple[Block, ...]:
    with v.about(None):
        noun, after = nouns.ranked_first(v, ranking, v.noun_of(ranking.variable))
    name = v.label(ranking)
    best = marks.plain(f"{noun} {after}".strip()).replace(name, v.term(ranking, name), 1)
    criteria = [one for one in ranking.criteria if not one.in_a_program]
    if 0 < len(criteria) < 3 and all(
        one.how in ("highest", "lowest") and not one.guard for one in criteria
    ):
        said = [
            drafts.noted(
                Draft(v.say(key, best=best, having=having(v, ranking, one)), one.span),
                flow.asides(v, one.notes),
            )
            for key, one in zip(("rank.single", "rank.then"), criteria, strict=False)
        ]
        said.append(Draft(v.say("rank.still_tied" if criteria[1:] else "rank.tied"), ranking.span))
        whole = Draft("", more=tuple(said))
    elif _is_best_of_the_preferred(v, criteria):
        test, order = criteria
        many = v.names.plural(v.noun_of(ranking.variable))
        parts = {"having": having(v, ranking, order), "preferred": having(v, ranking, test, True)}
        said = [
            Draft(v.say("rank.among", best=best, nouns=many, **parts), order.span),
            Draft(v.say("rank.among_all", nouns=many), test.span),
            Draft(v.say("rank.tied"), ranking.span),
        ]
        noted = flow.asides(v, [*test.notes, *order.notes])
        whole = drafts.noted(Draft("", more=tuple(said)), noted)
    else:
        steps = tuple(criterion(v, ranking, one) for one in criteria)
        whole = Draft(v.say("rank.steps", best=best), ranking.span, sub=steps)
    return drafts.blocks([drafts.noted(whole, flow.asides(v, ranking.notes))])


def _is_best_of_the_preferred(v: Voice, criteria: list[ru.Criterion]) -> bool:
    match criteria:
        case [ru.Criterion("prefer", test, guard=None), ru.Criterion(how, guard=None)]:
            return how in ("highest", "lowest") and not isinstance(nouns.resolved(v, test), ex.Best)
    return False


def winner(v: Voice, ranking: ru.Ranking) -> tuple[Block, ...]:
    criteria = [one for one in ranking.criteria if not one.in_a_program]
    said: list[Draft] = []
    conditions = []
    while criteria and criteria[0].how == "require" and not criteria[0].guard:
        conditions.append(criteria.pop(0))
    is_shared = not any(
        mentions(ranking.variable, one) for one in ranking.criteria if one in conditions
    )
    if conditions:
        said += _to_win(v, ranking, conditions, is_shared, alone=not criteria)
    if criteria and not any(one.guard or one.how == "require" for one in criteria):
        said += _most_wins(v, ranking, criteria, among_some=bool(conditions))
    elif criteria:
        steps = [*(criterion(v, ranking, one) for one in criteria), Draft(v.say("win.left"))]
        said.append(Draft(v.say("win.steps"), ranking.span, sub=tuple(steps)))
    elif not conditions:
        said.append(Draft(v.say("win.survivors"), ranking.span))
    score = ranking.score
    if score and not any(one.value.span == score.span for one in ranking.criteria):
        with v.calling({ranking.variable: v.topic(ranking.variable)}):
            said.append(Draft(v.say("win.score", value=quantities.number(v, score)), score.span))
    found = [block for run in _paragraphs(said) for block in drafts.blocks([run])]
    return (*found, *drafts.aside_blocks(flow.asides(v, ranking.notes)))


def _paragraphs(said: list[Draft]) -> list[Draft]:
    runs: list[Draft] = []
    for draft in said:
        if runs and not runs[-1].sub:
            before = runs.pop()
            lead = attrs.evolve(draft, text=draft.text + ":" * bool(draft.sub), sub=())
            runs.append(Draft("", more=(before, lead), sub=draft.sub))
        else:
            runs.append(draft)
    return runs


def _to_win(
    v: Voice, ranking: ru.Ranking, conditions: list[ru.Criterion], is_shared: bool, alone: bool
) -> list[Draft]:
    values = tuple(one.value for one in conditions)
    test = (
        ex.Logic("and", values, type=types.TRUTH, span=ranking.span)
        if len(values) > 1
        else values[0]
    )
    noted = tuple(flow.asides(v, [note for one in conditions for note in one.notes]))
    span = conditions[0].span
    if alone and v.survey.is_solo:
        with v.calling({ranking.variable: YOU}):
            text = v.say("win.alone", clause=clauses.stated(v, test))
        return [Draft(text, span), Draft(v.say("win.you_lose"), span, asides=noted)]
    if is_shared:
        key = "win.survivors_together" if v.survey.eliminates else "win.together"
        text = v.say(key if alone else "win.only_if", clause=clauses.stated(v, test))
        return [Draft(text, span), Draft(v.say("win.all_lose"), span, asides=noted)]
    words = clauses.relative(v, ex.Binding(ranking.variable, test, test), plural=False)
    text = v.say("win.whoever" if alone else "win.only", having=words)
    return [Draft(text, span), Draft(v.say("win.nobody"), span, asides=noted)]


def _most_wins(
    v: Voice, ranking: ru.Ranking, criteria: list[ru.Criterion], among_some: bool
) -> list[Draft]:
    first, *rest = criteria

    def noted(text: str, one: ru.Criterion) -> Draft:
        return Draft(text, one.span, asides=tuple(flow.asides(v, one.notes)))

    is_test = first.how == "prefer" and not isinstance(nouns.resolved(v, first.value), ex.Best)
    text = v.say("win.a_player" if is_test else "win.the_player", having=having(v, ranking, first))
    said = [noted(v.say("win.of_those", order=text) if among_some else text, first)]
    with v.calling({ranking.variable: v.pronoun(ranking.variable)}):
        is_sum = first.how in ("highest", "lowest") and isinstance(first.value.type, types.Number)
        if is_sum and not among_some and not _superlative(v, ranking.variable, first):
            scoring = v.say("win.scoring", value=quantities.number(v, first.value))
            said = [Draft(scoring, first.span), noted(v.say(f"win.{first.how}_score"), first)]
    if is_test and not rest:
        is_last = first is ranking.criteria[-1]
        key = "win.or_survivors" if v.survey.eliminates else "win.or_everyone"
        return [*said, Draft(v.say(key if is_last else "win.several"), ranking.span)]
    lead = "test" if is_test else "tie"
    if len(rest) == 1:
        said.append(noted(v.say(f"win.after_{lead}", having=having(v, ranking, rest[0])), rest[0]))
    elif rest:
        steps = (noted(v.say("win.tiebreak", having=having(v, ranking, one)), one) for one in rest)
        said.append(Draft(v.say(f"win.several_after_{lead}"), rest[0].span, sub=tuple(steps)))
    return [*said, Draft(v.say("win.still_tied" if rest else "win.tied"), ranking.span)]
