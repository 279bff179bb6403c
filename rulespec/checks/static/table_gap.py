"""Finds a table that has no row for something that the rules look up.

Without playing, it finds a hole between two rows of numbers, a missing row for the number of
players, and a member of a kind that was left out. A table that only stops too soon is found in
play, with a record.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from rulespec.checks.reasoning import values as v
from rulespec.checks.reasoning.conditions import reading
from rulespec.checks.reasoning.reasoner import Facts, Reasoner
from rulespec.checks.reasoning.study import Study, is_own
from rulespec.checks.registry import Problem, check
from rulespec.english.names import Names
from rulespec_compiler.diagnostics import Related, Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types, walk
from rulespec_compiler.model import statements as s

MOST_KEYS = 10_000


@check("table-gap", Severity.WARNING)
def table_gap(study: Study) -> Iterator[Problem]:
    read, told = reading(study), set()
    defines: list[tuple[object, Facts]] = [
        (one.value, {}) for one in study.declared(rules.Define) if one.value
    ]
    for line, facts in [*read.lines, *defines]:
        for node, known in _lookups(line, facts, read.reasoner):
            table = node.what
            assert isinstance(table, rules.Table)
            missing = next(_missing(table, node, known, read.reasoner), None)
            if missing and table not in told and is_own(table.span):
                told.add(table)
                words = map(
                    Names(study.rules).value, missing, (x.type for x in rules.inputs(table))
                )
                yield Problem(
                    table.span,
                    f"The table `{table.name}` has no row for {', '.join(words)}.",
                    "Add a row for it, or widen the row beside it.",
                    related=(Related(node.span, "it is looked up here"),),
                )


def _lookups(node: object, facts: Facts, reasoner: Reasoner) -> Iterator[tuple[e.Read, Facts]]:
    """Those in one line, with what the `and`, `or` and `where` before each have settled."""
    if isinstance(node, e.Read) and isinstance(node.what, rules.Table) and not node.what.is_field:
        yield node, facts
    inner = (*node.bindings, node.value) if isinstance(node, e.Collect) else walk.children(node)
    known: Facts | None = facts
    for child in inner:
        if known is None or isinstance(child, s.Line):
            continue
        if isinstance(child, e.Binding):
            known = reasoner.bind(child, known)
        yield from _lookups(child, known, reasoner)
        if isinstance(child, e.Binding):
            known = reasoner.assume(child.where, True, known)
        elif isinstance(node, e.Logic):
            known = reasoner.assume(child, node.operator == "and", known)  # type: ignore[arg-type]


def _missing(
    table: rules.Table, node: e.Read, facts: Facts, reasoner: Reasoner
) -> Iterator[tuple[int, ...]]:
    wanted: list[list[int]] = []
    given = (one for one in (node.subject, *node.arguments) if one)
    for index, (argument, variable) in enumerate(zip(given, rules.inputs(table), strict=True)):
        found = reasoner.value(argument, facts) & v.of_type(variable.type)
        if isinstance(argument.type, types.Number) and found.only is None:
            keys = [row.keys[index] for row in table.rows.values()]
            pairs = (one if isinstance(one, tuple) else (one,) for one in keys)
            ends = {end for pair in pairs for end in pair if end is not None}
            has_ranges = any(isinstance(one, tuple) for one in keys)
            # Keys that skip by design, such as 5, 10 and 20, say nothing about what lies between.
            if not ends or not (has_ranges or 2 * len(ends) > max(ends) - min(ends) + 1):
                return
            found &= v.between(min(ends), max(ends))
        if found.high - found.low > MOST_KEYS:
            return
        values = [one for one in range(found.low, found.high + 1) if one in found]
        if isinstance(argument.type, types.Thing):
            # The copies of a card share the row of the first.
            values = [one for one in values if reasoner.study.world.things[one].face == one]
        wanted.append(values)
    for keys_ in itertools.islice(itertools.product(*wanted), MOST_KEYS):
        if table.find(keys_) is None:
            yield keys_
