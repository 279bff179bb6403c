"""Finds a repeated round that goes on until all the players but one are eliminated.

`eliminate` is for the rest of the game, so every later round starts with one player and is over at
once. To put a player out for one round, set a yes or no track, take turns `, among` those who are
still in, and set the track back when a round begins.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.checks.reasoning.data import data_of
from rulespec.checks.reasoning.study import Study, is_own, is_player
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Related, Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import heads, rules
from rulespec_compiler.model import statements as s


@check("empty-rounds", Severity.WARNING, every_count=True)
def empty_rounds(study: Study) -> Iterator[Problem]:
    endings = (x.condition for x in study.rules.endings)
    if not study.survey.eliminates or any(_one_is_left(x, study) for x in endings):
        return
    found: dict[s.Line, Problem] = {}
    for loop in study.lines(s.Line):
        limits = loop.repetition or s.Repetition()
        is_round = isinstance(loop, s.Repeat) or (isinstance(loop, s.Do) and loop.repetition)
        most = limits.exactly or limits.at_most
        if not is_round or _one_is_left(limits.until, study):
            continue
        if most and data_of(study).get(most, {}) in (0, 1):
            continue
        inside = [x for x in study.running(loop)[1:] if isinstance(x, s.Line)]
        out = next((x for x in inside if isinstance(x, s.Eliminate)), None)
        ends = [x for x in inside if isinstance(x, s.End) and _one_is_left(x.guard, study)]
        names = {name for x in (loop, *inside) for name in heads.block_names(x)} - {loop.name}
        if not out or any(x.block not in names for x in ends):
            continue
        turns = [x for x in inside if x.repetition and _one_is_left(x.repetition.until, study)]
        for line in [*turns, *(x for x in ends if x.block != "turn")][:1]:
            found[line] = _problem(line, out, loop)
    yield from (one for one in found.values() if is_own(one.span))


def _one_is_left(test: e.Expr | None, study: Study) -> bool:
    """Whether the condition is sure to hold from the time that one player is left."""
    match test:
        case e.Logic(operator="or"):
            return any(_one_is_left(x, study) for x in test.operands)
        case e.Read(what=rules.Define(value=inner)):
            return _one_is_left(inner, study)
        case e.Fullness(state="empty", subject=e.Word(word="others")):
            return True
        case e.Compare(operator="is" | "<=" | "<", right=e.Constant(value=int() as limit)):
            left = _left(test.left, study)
            return left is not None and limit == left + (test.operator == "<")
    return False


def _left(number: e.Expr | None, study: Study) -> int | None:
    """What it comes to with one player left, if it counts the players."""
    match number:
        case e.Read(what=rules.Define(value=inner)):
            return _left(inner, study)
        case e.Total(function="count", items=e.Word(word=word)):
            return {"everyone": 1, "others": 0}.get(word)
        case e.Total(function="count", items=e.Each(binding=e.Binding(where=None) as binding)):
            return 1 if binding.implied and is_player(binding.variable.type, study) else None
    return None


def _problem(line: s.Line, out: s.Eliminate, loop: s.Line) -> Problem:
    return Problem(
        line.span,
        "`eliminate` is for the whole game. Once one player is left, every later round is over as "
        "soon as it starts.",
        "Declare `track player.is_in: yes or no = yes` and `define still_in = each player where "
        "player.is_in`. Set the track to `no` instead of eliminating, and to `yes` for each player "
        "as a round begins. Write `take turns, among still_in, until count(still_in) is 1:`.",
        related=(
            Related(out.span, "nobody comes back from this"),
            Related(loop.span, "the round is repeated here"),
        ),
    )
