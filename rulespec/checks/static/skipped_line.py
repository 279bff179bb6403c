"""Finds a line that a `choose ..., if possible` skips, though it has no need of the choice.

With nothing to choose, every line below the `choose` in its block is skipped. If one of them
discards the card that is being played, the card stays in the hand. Put the choice and the lines
that use it in a `step`, which is then all that is skipped.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rulespec.checks.reasoning.references import lines_under, references, variable_of
from rulespec.checks.reasoning.study import Study, ids_in, is_own
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Related, Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import statements as s


@check("skipped-line", Severity.WARNING, every_count=True)
def skipped_line(study: Study) -> Iterator[Problem]:
    for routine in filter(study.reached.__contains__, study.routines):
        given = routine.parameters if routine.role == "action" else ()
        yield from _follow(routine.body, set(given), study)


def _follow(block: Sequence[s.Line], above: set[e.Variable], study: Study) -> Iterator[Problem]:
    chosen = set(above)
    for index, line in enumerate(block):
        if isinstance(line, s.Choose) and line.if_possible and is_own(line.span):
            yield from _skipped(line, block[index + 1 :], chosen, study)
        elif isinstance(line, s.Choose):
            chosen.add(line.variable)
        # What stands in a `step` with the choice is meant to go with it.
        yield from _follow(lines_under(line), set() if isinstance(line, s.Step) else chosen, study)


def _skipped(
    choice: s.Choose, below: Sequence[s.Line], chosen: set[e.Variable], study: Study
) -> Iterator[Problem]:
    needing, name = {choice.variable}, choice.variable.name
    home = references(study).home(choice.binding.source)
    traded = set(study.families(home) if home else ())
    for line in below:
        if needing & study.mentions(line):
            needing.update([line.variable] if isinstance(line, s.Choose) else ())
            continue
        cards = (x for x in _moved(line, study) if x and x in chosen)
        card = next((x for x in cards if not ids_in(x.type).isdisjoint(study.world.cards)), None)
        if card and traded.isdisjoint(study.fills(line)):
            yield Problem(
                line.span,
                f"With no `{name}` to choose, this line is skipped too, so `{card.name}` stays "
                "where it is.",
                f"Write `step choose_{name}:` above the `choose`, and indent under it only the "
                f"`choose` and the lines that need `{name}`.",
                related=(Related(choice.span, "this skips all the lines below it"),),
            )
            return


def _moved(line: s.Line, study: Study) -> Iterator[e.Variable | None]:
    """The variables that the line moves, itself or by handing them to a rule."""
    if isinstance(line, s.Move):
        yield variable_of(line.what)
    elif isinstance(line, s.Do) and line.call:
        moved = {variable_of(x.what) for x in study.lines(s.Move, [line.call.routine])}
        pairs = zip(line.call.routine.parameters, line.call.arguments, strict=False)
        yield from (variable_of(value) for parameter, value in pairs if parameter in moved)
