"""What is worth saying about a thing: checked rules in, its fields and values as `Fact`s out."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from rulespec.english.names import Names
from rulespec.scene.parts import Fact
from rulespec_compiler.model import expressions, types
from rulespec_compiler.model.rules import Define, Routine, Rules, Setting, Table, Track
from rulespec_compiler.model.walk import walk

if TYPE_CHECKING:
    from rulespec.english.wording import English

Changing = Track | Define | Setting

_MOST_KEYS = 12


def is_nothing(value: types.Value, type_: types.Type) -> bool:
    """None, no, empty or not yet set. The number 0 is something."""
    if isinstance(type_, types.Number):
        return not isinstance(value, int) or value < -types.LARGEST
    return not value


class Facts:
    def __init__(self, rules: Rules, names: Names, english: English | None = None) -> None:
        self.rules = rules
        self.names = names
        self._fields: dict[int, tuple[Fact, ...]] = {}
        self._given = english
        self._recalled = functools.lru_cache(maxsize=4096)(self._changing)
        self.looked_up = functools.cache(lambda thing: tuple(self._looked_up(thing)))

    @functools.cached_property
    def _english(self) -> English:
        from rulespec.english.wording import English

        return self._given or English(self.rules)

    @functools.cached_property
    def _read_in_play(self) -> set[object]:
        """A field that only the setup reads, such as a mark for the player count, is minor."""
        roots: list[object] = []
        for named in self.rules.declarations:
            if isinstance(named, Routine) and named.role != "setup":
                roots += filter(None, [*named.body, named.guard])
            elif isinstance(named, Define):
                roots += filter(None, [*named.parts, named.value])
            roots += getattr(named, "criteria", ())
            roots += filter(None, [getattr(named, "holds", None)])
        roots += self.rules.winner.criteria if self.rules.winner else ()
        roots += [ending.condition for ending in self.rules.endings if ending.condition]
        nodes = (node for root in roots for node in walk(root))
        return {node.what for node in nodes if isinstance(node, expressions.Read)}

    def links(self, thing: int) -> list[int]:
        """The things that its fields name."""
        kind = self.rules.world.things[thing].kind
        fields = (one for one in (kind.fields if kind else ()) if isinstance(one.type, types.Thing))
        rows = (field.find((thing,)) for field in fields if not field.parameters)
        return [row.value for row in rows if row and isinstance(row.value, int) and row.value]

    def fields(
        self, thing: int, now: Mapping[Table, types.Value] | None = None
    ) -> tuple[Fact, ...]:
        """`now` has the fields that powers can raise, as they are at present."""
        changed = {
            field: value
            for field, value in (now or {}).items()
            if (row := field.find((thing,))) and row.value != value
        }
        if changed:
            return tuple(self._printed_on(thing, changed))
        if thing not in self._fields:
            self._fields[thing] = tuple(self._printed_on(thing, {}))
        return self._fields[thing]

    def _printed_on(self, thing: int, changed: Mapping[Table, types.Value]) -> Iterator[Fact]:
        kind, label = self.rules.world.things[thing].kind, self.names.thing(thing)
        has_wording = any(power.card == thing for power in self.rules.powers)
        for field in kind.fields if kind else ():
            values = {"": changed[field]} if field in changed else self._values(field, thing)
            if isinstance(field.type, types.Thing) and field.type.ids & self.rules.effects.keys():
                has_wording = has_wording or bool(values)
                continue
            said = (self.names.value(value, field.type) for value in values.values())
            if any(isinstance(one.type, types.Thing) for one in field.parameters):
                text = ", ".join(map(" ".join, zip(values, said, strict=True)))
            else:
                text = "/".join(said)
            if values and not re.search(rf"(?<!\w){re.escape(text)}(?!\w)", label):
                text = "" if isinstance(field.type, types.Truth) and len(values) == 1 else text
                is_number = isinstance(field.type, types.Number)
                minor = field not in self._read_in_play
                yield Fact(self.names.label(field), text, "field", minor, is_number)
        if has_wording:
            yield Fact("", " ".join(map(str, self._english.card_text(thing))), "field")

    def _looked_up(self, thing: int) -> Iterator[Fact]:
        """Its entry in each table whose only key it can be."""
        for table in self.rules.declarations:
            if not isinstance(table, Table):
                continue
            keys = [one.type for one in (table.subject, *table.parameters) if one]
            is_keyed = len(keys) == 1 and isinstance(keys[0], types.Thing) and thing in keys[0].ids
            if is_keyed and (row := table.find((thing,))):
                text = self.names.value(row.value, table.type)
                yield Fact(self.names.label(table), text, "field", minor=True)

    def _values(self, field: Table, thing: int) -> dict[str, types.Value]:
        """By the words for their keys."""
        kinds = [one.type for one in field.parameters if isinstance(one.type, types.Scalar)]
        ranges = [itertools.islice(types.values_of(type_), _MOST_KEYS) for type_ in kinds]
        return {
            " ".join(map(self.names.value, keys, kinds)): row.value
            for keys in itertools.product(*ranges)
            if (row := field.find((thing, *keys))) and not is_nothing(row.value, field.type)
        }

    def changing(
        self, named: Changing, value: types.Value, type_: types.Type, seat: int | None
    ) -> Fact:
        word = self._changing if isinstance(value, Mapping) else self._recalled
        return word(named, value, type_, seat)

    def _changing(
        self, named: Changing, value: types.Value, type_: types.Type, seat: int | None
    ) -> Fact:
        name, is_number = self.names.label(named), isinstance(type_, types.Number)
        if not isinstance(named, Track):
            # A number is a total that a player would otherwise add up. The rest is on the table.
            is_total = is_number or isinstance(named.type, types.Amount)
            text = self.names.value(value, named.type, seat)
            minor = not is_total or bool(named.mechanic)
        else:
            text = self.names.track_value(named, value, seat)
            minor = bool(named.mechanic) and not value
        if isinstance(type_, types.Truth):
            name, text = name.removeprefix("is "), ""
        return Fact(name, text, "track" if isinstance(named, Track) else "value", minor, is_number)
