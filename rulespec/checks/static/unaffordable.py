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
from rulespec.checks.reasoning.reasoner import Reasoner, key
from rulespec.checks.reasoning.study import Study, is_own
from rulespec.checks.registry import Problem, check
from rulespec.english.names import Names
from rulespec_compiler.diagnostics import Related, Severity, Span
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types, walk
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
        most = max((_limit(family, study, read.reasoner) for family in families), default=0)
        variables = list({local.variable: None for local in walk.find(line.what, e.Local)})
        subjects = facts.get(variables[0]) or v.of_type(variables[0].type) if variables else v.NO
        for subject in sorted(subjects.members or ()) if len(variables) < 2 else ():
            price = _lowest(line.what, dict.fromkeys(variables, subject), data)
            if price and (why := _why_not(price, most, line.source, study)):
                is_thing = variables and isinstance(variables[0].type, types.Thing)
                span = _cell(line.what, subject) if is_thing else None
                what = f"for {study.world.things[subject].name}" if is_thing else "this"
                yield Problem(
                    span or line.span,
                    f"Nobody can ever pay {what}. "
                    f"It costs {Names(study.rules).amount(price)}, but {why}.",
                    "Lower the price, or let players have more.",
                    related=(Related(line.span, "it is paid here"),) if span else (),
                )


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


def _limit(family: PlaceFamily, study: Study, reasoner: Reasoner) -> int:
    limits = [reasoner.capacity(family).high if family in study.filled else 0]
    for claim in study.rules.claims:
        match claim.condition:
            case e.Total(function="all", items=e.Collect(value=test, bindings=(binding,))):
                test = claim.condition if binding.where or not binding.implied else test
            case test:
                pass
        match test:
            case e.Compare(operator="<=" | "<" as word, left=left) if claim.strength == "always":
                counted = [x for x in walk.find(left, e.Read) if x.what is family]
                if counted and key(left) == ("count", key(counted[0])):
                    limits.append(reasoner.value(test.right, {}).high - (word == "<"))
    return min(limits)


def _cell(node: e.Expr, subject: int) -> Span | None:
    tables = (x.what for x in walk.find(node, e.Read) if isinstance(x.what, rules.Table))
    return next((row.span for table in tables if (row := table.rows.get((subject,)))), None)
