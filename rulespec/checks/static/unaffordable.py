"""Finds a card, or anything else with a price, that nobody can ever pay for.

Its price asks for more of a piece than the game has, or for more than the paying place can hold. An
`always` of the form `count(player.cubes) <= 12` counts as such a limit. Powers that lower the price
are allowed for.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping

from rulespec.checks.reasoning import values as v
from rulespec.checks.reasoning.conditions import reading
from rulespec.checks.reasoning.data import Data
from rulespec.checks.reasoning.reasoner import Facts, Reasoner, key
from rulespec.checks.reasoning.study import Study, is_own
from rulespec.checks.registry import Problem, check
from rulespec.english.names import Names
from rulespec_compiler.diagnostics import Related, Severity, Span
from rulespec_compiler.graph.survey import offers
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import heads, rules, types, walk
from rulespec_compiler.model import statements as s
from rulespec_compiler.model.constants import Known
from rulespec_compiler.model.world import PlaceFamily


@check("unaffordable", Severity.WARNING, every_count=True)
def unaffordable(study: Study) -> Iterator[Problem]:
    read, data = reading(study), Data(study.world)
    for line, facts in read.lines:
        if not (isinstance(line, s.Move) and line.pay and line.source and is_own(line.span)):
            continue
        families = study.families(line.source)
        most = max((_limit(x, line, study, read.reasoner) for x in families), default=0)
        for subject, known in _bought(line.what, facts):
            price = _lowest(line.what, known, data)
            if price and (why := _why_not(price, most, line.source, study)):
                span = _cell(line.what, subject)
                what = f"for {study.world.things[subject].name}" if subject else "this"
                yield Problem(
                    span or line.span,
                    f"Nobody can ever pay {what}. "
                    f"It costs {Names(study.rules).amount(price)}, but {why}.",
                    "Lower the price, or let players have more.",
                    related=(Related(line.span, "it is paid here"),) if span else (),
                )


def _bought(price: e.Expr, facts: Facts) -> Iterator[tuple[int, Known]]:
    """Each thing that the price can be for, or just 0 if it is fixed."""
    match list({local.variable for local in walk.find(price, e.Local)}):
        case []:
            yield 0, {}
        case [variable] if isinstance(variable.type, types.Thing):
            things = facts.get(variable) or v.of_type(variable.type)
            for thing in sorted(things.members or ()):
                yield thing, {variable: thing}


def _lowest(node: e.Expr, known: Known, data: Data) -> dict[int, int] | None:
    """The price with every power that lowers it at work."""
    price, less = data.get(node, known), Counter[int]()
    for raised in walk.find(node, e.Raised):
        for _, change in raised.raises:
            amount = data.get(change.amount, {}) if change.lowers else {}
            if (raised is not node and change.lowers) or not isinstance(amount, Mapping):
                return None
            less += Counter(amount)
    return dict(Counter(price) - less) if isinstance(price, Mapping) else None


def _why_not(price: dict[int, int], most: int, source: e.Expr, study: Study) -> str | None:
    for sort, count in price.items():
        if count > (exist := study.world.things[sort].count):
            return f"the game has only {Names(study.rules).amount({sort: exist})}"
    if sum(price.values()) <= most:
        return None
    return f"`{source.span.text}` never holds {f'more than {most:,}' if most else 'anything'}"


def _limit(family: PlaceFamily, line: s.Move, study: Study, reasoner: Reasoner) -> int:
    """The most that a place can hold when the line pays from it."""
    limits = [reasoner.capacity(family).high if family in study.filled else 0]
    for claim in study.rules.claims:
        if claim.strength != "always" or not _is_due(claim.moment, family, line, study):
            continue
        test, owner = claim.condition, None
        match test:
            case e.Total(function="all", items=e.Collect(value=each, bindings=(binding,))):
                if binding.implied and not binding.where:
                    test, owner = each, binding.variable
        if isinstance(test, e.Compare) and test.operator in ("<=", "<"):
            places = (x for x in walk.find(test.left, e.Read) if x.what is family)
            if any(key(x.subject) is owner and key(test.left) == ("count", key(x)) for x in places):
                limits.append(reasoner.value(test.right, {}).high - (test.operator == "<"))
    return min(limits)


def _is_due(moment: rules.Moment | None, family: PlaceFamily, line: s.Move, study: Study) -> bool:
    """Whether a limit that is tested at this moment still stands when the line pays."""
    if moment is None:
        return True
    block = study.rules.routines.get(moment.block)
    if block is None or moment.when != "after":
        return False
    filled, paying = study.once((_is_due, block), lambda: _apart_from(block, study))
    return family not in filled and id(line) in paying


def _apart_from(block: rules.Routine, study: Study) -> tuple[set[PlaceFamily], set[int]]:
    """What the rest of play can fill, and the `id` of each line that runs before the block acts."""
    outside = study.survey.reach([study.rules.routines["play"]]) - study.survey.reach([block])
    filled = {family for line in study.lines(s.Line, outside) for family in study.fills(line)}
    actions = [block, *(path[-1].call.routine for path in offers(block))]
    head = tuple(x for one in actions for x in heads.split(one.body, study.world)[0])
    return filled, set(map(id, [*heads.lines(head, study.world), *study.lines(s.Move, outside)]))


def _cell(node: e.Expr, subject: int) -> Span | None:
    tables = (x.what for x in walk.find(node, e.Read) if isinstance(x.what, rules.Table))
    return next((row.span for table in tables if (row := table.rows.get((subject,)))), None)
