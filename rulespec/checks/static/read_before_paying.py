"""Finds a line below a `pay` that reads the paying or the paid place as it was before.

All of a move's head is worked out before any cost is paid, whatever the order of its lines. So
below `pay 2 from your.purse to box`, `require your.purse >= 2` is met by the two coins that are
about to go. Put such a line above the `pay`, and allow for the cost: `your.purse >= 4`. A `let` or
a `choose` below the first effect sees the table after paying.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.checks.reasoning.references import (
    Look,
    Names,
    Reference,
    References,
    all_heads,
    bare,
    picked,
    references,
    variable_of,
)
from rulespec.checks.reasoning.study import Study, ids_in, is_own
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Related, Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import heads, rules, types, walk
from rulespec_compiler.model import statements as s

Paid = dict[Reference, list[tuple[s.Move, e.Expr]]]
"""For each place, the costs so far that change it, and how each spells it."""


@check("read-before-paying", Severity.WARNING, every_count=True)
def read_before_paying(study: Study) -> Iterator[Problem]:
    known = references(study)
    found = (x for head in all_heads(study) for x in _follow(head, {}, {}, set(), known))
    yield from {one.span: one for one in found if is_own(one.span)}.values()


def _follow(
    head: s.Block, outer: Names, above: Paid, met: set[rules.Routine], known: References
) -> Iterator[Problem]:
    lines, paid = list(known.head(head, outer)), dict(above)
    costs = {variable_of(x.what) for x, _ in lines if isinstance(x, s.Move)}
    for line, names in lines:
        looks = _looks(line, names, costs, known) if paid else ()
        clashes = (
            (pay, place, _spelled(line, reference, names, known))
            for reference, only in looks
            for pay, place in paid.get(reference, ())
            if _matters(pay, only) and not _allows_for(line, pay)
        )
        if clash := next(clashes, None):
            yield _problem(line, *clash, known.study)
        if isinstance(line, s.Move):
            for place in known.targets(line):
                reference = known.of(place, names)
                paid[reference] = [*paid.get(reference, ()), (line, place)]
        elif isinstance(line, s.Offer) and paid and (routine := line.call.routine) not in met:
            met.add(routine)
            inner = routine.body
            inner = inner if routine.role == "menu" else heads.split(inner, known.study.world)[0]
            yield from _follow(inner, known.given(line, routine, names), paid, met, known)


def _looks(
    line: s.Statement, names: Names, costs: set[e.Variable | None], known: References
) -> Iterator[Look]:
    if not isinstance(line, s.Choose):
        yield from known.looks(line, names)
        return
    binding = line.binding
    yield from known.looks((line.guard, line.count, binding.where), names)
    # What is chosen in order to be paid is safe: all the costs must be met together.
    if line.variable not in costs:
        place = known.home(binding.source)
        among = place and known.of(place, names)
        for reference, only in known.looks(binding.source, names):
            yield reference, picked(binding) if reference == among and only is None else only


def _matters(pay: s.Move, only: frozenset[int] | None) -> bool:
    if only is None or isinstance(pay.what.type, types.Place):
        return True
    return not only.isdisjoint(ids_in(pay.what.type))


def _allows_for(line: s.Statement, pay: s.Move) -> bool:
    """Whether the line takes what is paid away by itself, as in `your.hand - [card]`."""
    cost = variable_of(pay.what)
    parts: list[object] = [x.right for x in walk.find(line, e.Arithmetic) if x.operator == "-"]
    parts += walk.find(line, e.Not) if isinstance(line, s.Choose) else ()
    return any(local.variable is cost for local in walk.find(tuple(parts), e.Local))


def _spelled(line: s.Statement, place: Reference, names: Names, known: References) -> str | None:
    """What the line calls the place, unless it reads it only through a definition."""
    named = (x for x in walk.walk(line) if isinstance(x, e.Read | e.Local | e.Constant))
    return next((x.span.text for x in named if known.of(x, names) == place), None)


def _problem(
    line: s.Statement, pay: s.Move, place: e.Expr, spelled: str | None, study: Study
) -> Problem:
    name, cost = spelled or place.span.text, pay.what.span.text
    if isinstance(pay.what.type, types.Thing):
        cost = f"[{cost}]"
    elif isinstance(pay.what, e.AmountOf) and len(study.world.sorts_in(ids_in(place.type))) == 1:
        count = bare(pay.what.count)  # The place reads as a number, and so must the cost.
        cost = str(count.value) if isinstance(count, e.Constant) else f"({count.span.text})"
    elif isinstance(bare(pay.what), e.Arithmetic):
        cost = f"({cost})"
    left = f"{name} {'+' if place is pay.destination else '-'} {cost}"
    fix = f"Move it above the `pay`. To allow for the cost there, write `({left})` for `{name}`."
    if not spelled:
        fix = f"Move it above the `pay`, and allow for the cost: the place will hold `{left}`."
    if isinstance(line, s.Let | s.Choose):
        fix += " Or move it below the first effect, where the cost has been paid."
    return Problem(
        line.span,
        f"This reads `{name}` as it is before paying: all of a move's head is worked out before "
        "any cost is paid.",
        fix,
        related=(Related(pay.span, "this has not been paid yet"),),
    )
