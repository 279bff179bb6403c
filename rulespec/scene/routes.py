"""Which kinds are spaces in a line: checked rules in, their loops and trails out."""

from __future__ import annotations

from rulespec.english.survey import contents, is_of, is_stood_on
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model.rules import Rules
from rulespec_compiler.model.world import Kind

_SHORTEST_TRAIL = 4
_ALONG = ("next", "previous", "number", "ahead", "behind", "distance")


def routes(rules: Rules) -> list[Kind]:
    """Every loop, and each other kind that something stands on and whose order the rules use."""
    kinds = (kind for kind in rules.declarations if isinstance(kind, Kind) and kind.ids)
    return [kind for kind in kinds if kind.in_a_loop or _is_a_trail(rules, kind)]


def _is_a_trail(rules: Rules, kind: Kind) -> bool:
    is_plain = kind.family == "kind" and not kind.parts and len(kind.ids) >= _SHORTEST_TRAIL
    if not (is_plain and is_stood_on(rules, kind)):
        return False
    nodes = (node for named in rules.declarations for node in contents(named))
    return any(is_of(ordered.type, kind) for ordered in map(_ordered, nodes) if ordered)


def _ordered(node: object) -> ex.Expr | None:
    """What this takes to have a place in an order."""
    match node:
        case ex.Builtin(name=name, arguments=(subject, *_)) if name in _ALONG:
            return subject
        case ex.Compare(operator=operator, left=left) if operator != "is":
            return left
    return None
