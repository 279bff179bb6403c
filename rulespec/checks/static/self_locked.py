"""Finds a requirement that only the action behind it could bring about.

A park needs the second disc, and only a park frees the second disc. The requirement is false when
the setup ends, and every line that could change that lies behind the requirement itself.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import networkx as nx

from rulespec.checks.reasoning import values as v
from rulespec.checks.reasoning.conditions import reading
from rulespec.checks.reasoning.reasoner import Facts, Reasoner
from rulespec.checks.reasoning.stock import stock_of
from rulespec.checks.reasoning.study import Study, is_own
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Related, Severity
from rulespec_compiler.model import heads, rules
from rulespec_compiler.model import statements as s
from rulespec_compiler.model.world import PlaceFamily


@check("self-locked", Severity.WARNING, every_count=True)
def self_locked(study: Study) -> Iterator[Problem]:
    play, reasoner = study.rules.routines["play"], reading(study).reasoner
    in_play = study.survey.reach([play])
    # A routine lies below those that every way to it leads through.
    through = nx.immediate_dominators(study.survey.calls, play)
    tree = nx.DiGraph((above, one) for one, above in through.items() if one is not play)
    changers: dict[object, set[rules.Routine]] = defaultdict(set)
    for routine in in_play:
        for store in study.changes(study.lines(s.Line, [routine])):
            changers[store].add(routine)
    offered = in_play - study.survey.in_setup
    for action in study.routines:
        if action.role not in ("action", "menu") or action not in offered:
            continue
        head, _ = heads.split(action.body, study.world)
        tests = (x for x in head if isinstance(x, s.Require) and is_own(x.span))
        for line in (x for x in tests if not (x.guard or x.waivers or x.if_possible)):
            inside = {action, *nx.descendants(tree, action)}
            keys = {x for x in study.reads(line.condition) if changers[x] and changers[x] <= inside}
            facts: Facts = {x: found for x in keys if (found := _after_setup(x, study, reasoner))}
            if not facts or reasoner.assume(line.condition, True, facts) is not None:
                continue
            if reasoner.assume(line.condition, True, {}) is not None:
                behind = study.lines(s.Line, inside)
                opener = next(x for x in behind if study.changes([x]) & facts.keys())
                yield Problem(
                    line.span,
                    f"Nobody can ever take `{action.name}`. `{line.condition.span.text}` is false "
                    f"after the setup, and only `{action.name}` itself can change that.",
                    "Let another rule bring it about, or start the game with it true.",
                    related=(Related(opener.span, "this would unlock it, but comes too late"),),
                )


def _after_setup(store: object, study: Study, reasoner: Reasoner) -> v.Values | None:
    stock = stock_of(study)
    if isinstance(store, PlaceFamily):
        held = stock.held(store)
        return v.among(held) if held else None
    if isinstance(store, rules.Track) and store.start and store not in stock.unsure:
        return reasoner.value(store.start, {})
    return None
