"""Finds a loop over the players in which one passes on what they have only just been given.

`for each player` goes seat by seat. Under it, `move player.hand to player.next.hand` hands the
first player's cards all the way round the table. To pass at the same time, move everything to a
holding place in one loop, and from there in a second.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from rulespec.checks.reasoning.reasoner import key
from rulespec.checks.reasoning.study import Study, is_own, player_loops
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Related, Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import statements as s
from rulespec_compiler.model import walk
from rulespec_compiler.model.world import PlaceFamily


@check("passed-on", Severity.WARNING)
def passed_on(study: Study) -> Iterator[Problem]:
    for loop in player_loops(study):
        player = loop.binding.variable
        lines = [x for x in walk.walk(loop.body) if isinstance(x, s.Move | s.Deal)]
        # A fixed amount is the same whatever has arrived.
        sources = (line.what if isinstance(line, s.Move) else line.source for line in lines)
        taken = [place for source in sources for place in _places(source, player)]
        for line in filter(lambda one: is_own(one.span), lines):
            pairs = itertools.product(_places(line.destination, player), taken)
            clashes = (x for to, x in pairs if to.what is x.what and key(to) != key(x))
            if source := next(clashes, None):
                yield Problem(
                    line.span,
                    f"The players do this one after another, so one of them passes on from "
                    f"`{source.span.text}` what this line has just put there.",
                    "Move to a holding place of each player first, and on in a second loop.",
                    related=(Related(loop.span, "this goes seat by seat"),),
                )


def _places(node: e.Expr | None, player: e.Variable) -> Iterator[e.Read]:
    """Those that depend on the loop's player."""
    for read in walk.find(node, e.Read):
        is_theirs = any(local.variable is player for local in walk.find(read.subject, e.Local))
        if isinstance(read.what, PlaceFamily) and is_theirs:
            yield read
