"""Finds a loop over the players in which one passes on what they have only just been given.

`for each player` goes seat by seat, and so does `take turns`. Under it, `move player.hand to
player.next.hand` hands the first player's cards all the way round the table, and so does a `swap`
with each neighbour. To pass at the same time, move everything to a holding place in one loop, and
from there in a second.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from rulespec.checks.reasoning.reasoner import key
from rulespec.checks.reasoning.sequel import sequel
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
        source = loop.binding.source
        source = source.items if isinstance(source, e.InOrder) else source
        is_all = isinstance(source, e.Members) or getattr(source, "word", "") == "everyone"
        inside = list(walk.walk(loop.body))
        yield from _passing(loop, inside, is_all and not loop.binding.where, study)
    for turns in study.lines(s.TakeTurns) if study.world.players > 1 else ():
        # Turns in which something else happens are a game of handing things on.
        only_passes = all(isinstance(x, s.Move | s.Swap | s.Let | s.Remark) for x in turns.body)
        if (turns.once_each or only_passes) and not sequel(study).decides(turns):
            is_all = turns.once_each and not turns.among
            yield from _passing(turns, study.running(turns.body), is_all, study)


def _passing(
    loop: s.ForEach | s.TakeTurns, inside: list[object], is_all: bool, study: Study
) -> Iterator[Problem]:
    lines = [x for x in inside if isinstance(x, s.Move | s.Deal)]
    # A fixed amount is the same whatever has arrived.
    sources = (line.what if isinstance(line, s.Move) else line.source for line in lines)
    taken = [place for source in sources for place in _places(source, loop, study)]
    ways: list[tuple[s.Line, e.Expr | None, list[e.Read]]] = [
        (line, line.destination, taken) for line in lines
    ]
    # If only some of the players swap, they may well be in pairs.
    swaps = [x for x in loop.body if isinstance(x, s.Swap) and not x.guard] if is_all else []
    ways += [(x, x.other, list(_places(x.one, loop, study))) for x in swaps]
    for line, destination, places in ways:
        pairs = itertools.product(_places(destination, loop, study), places)
        clashes = ((to, x) for to, x in pairs if to.what is x.what and key(to) != key(x))
        if is_own(line.span) and (clash := next(clashes, None)):
            to, source = clash
            yield Problem(
                line.span,
                f"The players do this one after another, so one of them passes on from "
                f"`{source.span.text}` what this line has just put there.",
                _fix(line, to, study),
                related=(Related(loop.span, "this goes seat by seat"),),
            )


def _fix(line: s.Line, to: e.Read, study: Study) -> str:
    kinds = " or ".join(kind.name for family in study.families(to) for kind in family.kinds)
    hidden = any(family.visibility != "public" for family in study.families(to))
    holding = f"{to.subject.span.text if to.subject else 'player'}.passed"
    here = f"send the cards to `{holding}`"
    if isinstance(line, s.Move | s.Swap):
        here = f"write `move {(line.what if isinstance(line, s.Move) else line.one).span.text} to "
        here += f"{holding}`"
    return (
        "Move to a holding place of each player first, and on in a second loop. Declare "
        f"`place player.passed: {kinds}{', seen by owner' * hidden}`, and here {here}. Below the "
        f"loop, write `for each player:` with `move player.passed to player.{to.what.name}`."
    )


def _places(node: e.Expr | None, loop: s.ForEach | s.TakeTurns, study: Study) -> Iterator[e.Read]:
    """Those that depend on the loop's player."""
    for read in walk.find(node, e.Read):
        if not isinstance(read.what, PlaceFamily):
            continue
        names = study.mentions(read.subject)
        values = (read.subject, *(study.lets.get(x) for x in names))
        is_yours = any(x.word == "you" for x in walk.find(values, e.Word))
        if loop.binding.variable in names if isinstance(loop, s.ForEach) else is_yours:
            yield read
