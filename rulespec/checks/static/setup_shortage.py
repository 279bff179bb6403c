"""Finds a setup that needs more pieces or cards than there are.

It counts through the setup for each number of players, as far as no player and no chance decides
the amounts. Most often the box was filled with fewer players in mind.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.checks.reasoning.stock import CARDS, stock_of
from rulespec.checks.reasoning.study import Study
from rulespec.checks.registry import Problem, check
from rulespec.english.names import Names
from rulespec_compiler.diagnostics import Severity


@check("setup-shortage", Severity.ERROR)
def setup_shortage(study: Study) -> Iterator[Problem]:
    for short in stock_of(study).shortages:
        names = Names(study.rules)
        what = names.counted(short.taken, "card")
        if short.sort != CARDS:
            what = names.amount({short.sort: short.taken})
        yield Problem(
            short.line.span,
            f"The setup takes {what} from {names.place(short.place, None)} here, "
            f"which has only {short.had:,}.",
            "Put more in the box, or hand out fewer.",
        )
