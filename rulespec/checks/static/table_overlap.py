"""Finds two rows of a table that both claim a number, and give it different values.

`0 to 4: 0` above `4 to 7: 2` leaves a reader in doubt about 4. A single number well inside a range
is taken as an exception, and so is an entry that a variant sets.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from rulespec.checks.reasoning.study import Study
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Related, Severity
from rulespec_compiler.model import rules

Key = int | tuple[int, int | None]


@check("table-overlap", Severity.WARNING)
def table_overlap(study: Study) -> Iterator[Problem]:
    for table in study.declared(rules.Table):
        ranged, single = list[rules.Row](), list[rules.Row]()
        for row in table.rows.values():
            (ranged if any(isinstance(one, tuple) for one in row.keys) else single).append(row)
        # An entry in another file is one that a variant has set.
        beside = (x for x in itertools.product(ranged, single) if _are_in_one_file(*x))
        for row, other in itertools.chain(itertools.combinations(ranged, 2), beside):
            shared = list(map(_shared, row.keys, other.keys))
            if None not in shared and row.value != other.value:
                yield Problem(
                    other.span,
                    f"Two rows of `{table.name}` cover {', '.join(map(str, shared))}, "
                    "and disagree.",
                    "End one row where the other has not yet begun.",
                    related=(Related(row.span, "this covers it too"),),
                )


def _are_in_one_file(row: rules.Row, other: rules.Row) -> bool:
    return row.span.source is other.span.source


def _shared(one: Key, other: Key) -> int | None:
    """The lowest key that both cover, unless it is an exception inside a range."""
    if isinstance(one, int):
        return (one if one == other else None) if isinstance(other, int) else _shared(other, one)
    if isinstance(other, int):
        return other if other in one else None
    low = max(one[0], other[0])
    return low if all(high is None or low <= high for _, high in (one, other)) else None
