"""Finds an action, a rule, a case, a step, an ending or a card that never came up in play.

For a cooperative game, it also says if no game was won.

It is a note, since a longer search may yet get there: try `--effort 10`. If the game is small
enough to be searched completely, it is proved, and a warning. What waits for a setting to be
switched on is left out, and so is what lies inside a rule that is reported itself.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import networkx as nx

from rulespec.checks.coverage import Use, coverage
from rulespec.checks.reasoning.conditions import reading
from rulespec.checks.reasoning.data import data_of
from rulespec.checks.reasoning.study import Study, is_own
from rulespec.checks.registry import Problem, check
from rulespec.checks.search.results import Searched, effort_spent, is_complete, searched_in
from rulespec.english import grammar
from rulespec_compiler.diagnostics import Severity, Span
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import statements as s
from rulespec_compiler.model import types

_VERBS = {"action": "taken", "ending": "reached", "card": "in play", "case": "used"}
MOST_CARDS_NAMED = 6


@check("never-used", Severity.NOTE)
def never_used(searches: Sequence[Searched]) -> Iterator[Problem]:
    study, uses = searches[0].study, coverage(searches)
    idle = [one for one in uses if not one.count and one.sort != "sometimes" and is_own(one.span)]
    names = {one.name for one in idle if one.sort in ("phase", "rule", "action")}
    switched, has_switches = _switched_off(study), False
    if idle and is_complete(searches):
        reasoner = reading(study).reasoner
        has_switches = any(
            reasoner.is_switch(x) for x in study.lines(e.Node) if x.type == types.TRUTH
        )
    is_proved = is_complete(searches) and not has_switches
    among = searched_in(searches, is_proved)
    fix = "Mend what keeps it out, or remove it."
    fix = fix if is_proved else "See whether it can be, or search longer with `--effort`."
    severity = Severity.WARNING if is_proved else None
    for use in idle:
        if use.sort == "card" or use.within in names or use.span in switched:
            continue
        if use.sort == "result":
            yield Problem(use.span, f"The game was never won in {among}.", fix, severity=severity)
        elif not _is_inside(use, names, study):
            message = (
                f"The {use.sort} `{use.name}` was never {_VERBS.get(use.sort, 'run')} in {among}."
            )
            yield Problem(use.span, message, fix, severity=severity)
    # A card may be meant for another number of players.
    is_whole = len(searches) == len(study.rules.player_counts)
    cards = [one for one in uses if one.sort == "card" and is_whole]
    for kind in dict.fromkeys(one.within for one in cards if one.count):
        if left := [one for one in idle if one.sort == "card" and one.within == kind]:
            said = [f"`{one.name}`" for one in left[:MOST_CARDS_NAMED]]
            said += [f"{len(left) - len(said)} more"] * (len(left) > len(said))
            were = "s {} were" if len(left) > 1 else " {} was"
            which = were.format(grammar.listed(said))
            message = f"The card{which} never in play in {effort_spent(searches)}."
            yield Problem(left[0].span, message, "See whether the setup or a rule leaves it out.")


def _is_inside(use: Use, idle: set[str], study: Study) -> bool:
    """Whether it is a routine that only idle ones lead to."""
    routine = study.rules.routines.get(use.name)
    if routine is None or routine.span != use.span:
        return False
    calls = nx.restricted_view(
        study.survey.calls, [x for x in study.routines if x.name in idle - {use.name}], []
    )
    tops = (one for one in calls if one.role in ("setup", "play"))
    return not any(nx.has_path(calls, top, routine) for top in tops)


def _switched_off(study: Study) -> set[Span]:
    """Where the lines and routines stand that the settings, or the number of players, turn off."""

    def is_off(test: e.Expr | None) -> bool:
        if isinstance(test, e.Logic) and test.operator == "and":
            return any(map(is_off, test.operands))
        return test is not None and reasoner.is_switch(test) and not data.get(test, {})

    data, reasoner, spans = data_of(study), reading(study).reasoner, set()
    for line in study.lines(s.Line):
        if is_off(line.guard):
            spans |= study.spans_in(line)
            spans |= {x.span for part in study.running(line) for x in study.survey.callees(part)}
    for routine in study.routines:
        head = (line.condition for line in routine.body if isinstance(line, s.Require))
        if any(map(is_off, (routine.guard, *head))):
            spans.add(routine.span)
    return spans | {ending.span for ending in study.rules.endings if is_off(ending.condition)}
