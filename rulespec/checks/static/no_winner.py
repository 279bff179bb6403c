"""Finds an ending that leaves nobody as the winner.

The ending rules out a requirement of `winner`, or comes only once every player is out. A lost
cooperative game is fine. If a draw is meant, say so in a ruling under the ending. The code is also
given when a game has no `winner:` block at all.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.checks.reasoning.conditions import reading
from rulespec.checks.reasoning.study import Study, is_own
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Related, Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import walk


@check("no-winner", Severity.WARNING, every_count=True)
def no_winner(study: Study) -> Iterator[Problem]:
    winner, reasoner = study.rules.winner, reading(study).reasoner
    assert winner
    tests = [x for x in winner.criteria if x.how == "require" and not (x.guard or x.waivers)]
    locals_ = {local.variable for local in walk.find(winner.criteria, e.Local)}
    if study.world.players == 1 or winner.variable not in locals_:
        return
    for ending in study.rules.endings:
        facts = ending.condition and reasoner.assume(ending.condition, True, {})
        if not facts or ending.notes or not is_own(ending.span):
            continue
        seats = (x for x in walk.find(ending.condition, e.Word) if x.word == "everyone")
        if any(reasoner.size(one, facts).high == 0 for one in seats):
            message = f"`{ending.name}` comes only when every player is out, so nobody wins."
            yield Problem(ending.span, message, "End the game while one player is left.")
        for test in tests:
            is_open = reasoner.assume(test.value, True, {}) is not None
            if is_open and reasoner.assume(test.value, True, facts) is None:
                yield Problem(
                    ending.span,
                    f"When the game ends by `{ending.name}`, nobody can win.",
                    "Say in `winner` who wins then, or add a ruling here that it is a draw.",
                    related=(Related(test.span, "nobody meets this then"),),
                )
