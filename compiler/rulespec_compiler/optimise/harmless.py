"""Tells which expressions may be worked out even where the guards around them do not hold.

Such an expression has no loop or fault, reads only what exists, and gives a value of its type.
"""

from __future__ import annotations

from collections.abc import Container

from rulespec_compiler.core import expressions as core
from rulespec_compiler.model import types
from rulespec_compiler.optimise.facts import Part, parts, values_of

_PLAIN = (core.Const, core.Temp, core.Compare, core.Not, core.Logic, core.If, core.Pieces)


def lies_in(key: core.Expr, allowed: Container[int]) -> bool:
    values = values_of(key)
    if isinstance(values, range) and isinstance(allowed, range):
        return not values or (values[0] in allowed and values[-1] in allowed)
    return all(value in allowed for value in values)


class Harmless(dict[Part, bool]):
    def __missing__(self, node: Part) -> bool:
        match node:
            case core.Total("count", core.Cards(inner)) | core.Contains(core.Const(), inner):
                answer = self[inner]
            case _:
                answer = self._allows(node) and all(self[part] for part in parts(node))
        self[node] = answer
        return answer

    @staticmethod
    def _allows(node: Part) -> bool:
        if not isinstance(node, core.Node) or isinstance(node.type, types.Many):
            return False
        match node:
            case core.Load(slot, key):
                return node.type == slot.type and (not key or lies_in(key, slot.keys or ()))
            case core.Lookup(data, keys):
                return all(map(lies_in, keys, data.ranges))
            case core.Let(temp, value):
                return temp.type == value.type
            case core.Location(thing):
                return not types.is_optional(thing.type)
            case core.Arithmetic(operator, overflow=None):
                return operator not in ("/", "mod")
        return isinstance(node, _PLAIN)
