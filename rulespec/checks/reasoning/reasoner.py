"""Works out what an expression can be anywhere in play, given some facts about that moment.

It never leaves out a value that a real game can give, so "never" and "always" are proofs.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import attrs

from rulespec.checks.reasoning import values as v
from rulespec.checks.reasoning.study import CHANCE, Study, ids_in
from rulespec.checks.reasoning.values import Values
from rulespec_compiler.model import constants, rules, types, walk
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import statements as s
from rulespec_compiler.model.types import LARGEST
from rulespec_compiler.model.world import PlaceFamily

Facts = Mapping[Hashable, Values]
"""By variable, by the `key` of an expression, or for every place of a family or all of a track."""

_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_TRANSPARENT = ("fit", "contents")


def key(node: Any, bound: frozenset[e.Variable] | None = None) -> Hashable:
    """The same for two expressions that are sure to have one value at one moment."""
    if bound is None:
        bound = frozenset(binding.variable for binding in walk.find(node, e.Binding))
    match node:
        case e.Local():
            return key(node.variable, bound)
        case e.Variable():
            return (node.name, node.type) if node in bound else node
        case e.Random() | e.Can() | e.Raised():
            return node
        case e.Total(function="count", items=inner) | e.Convert(how="number", operand=inner):
            return "count", key(inner, bound)
        case e.Convert() if node.how in _TRANSPARENT:
            return key(node.operand, bound)
        case e.Constant(value=Mapping() as amount):
            return tuple(amount.items())
        case tuple():
            return tuple(key(one, bound) for one in node)
        case e.Node() | e.Binding():
            names = (x.name for x in attrs.fields(type(node)) if x.name not in ("type", "span"))
            return type(node).__name__, *(key(getattr(node, name), bound) for name in names)
    plain: Hashable = node
    return plain


def compares_itself(test: e.Compare) -> bool:
    """Whether the two sides are written alike, or differ only as `you` and `your` do."""
    left, right = (x.span.text.replace("your.", "you.") for x in (test.left, test.right))
    # The test that `each food` stands for was never written, and its sides share one span.
    is_alike = left == right and test.left.span != test.right.span
    return is_alike and not any(walk.find(test, e.Random))


def _any(found: Iterable[Values]) -> Values:
    return functools.reduce(operator.or_, found, v.NOTHING)


def _gathers_cards(node: e.Collect) -> bool:
    """Whether it takes the cards in each owner's place, so that no card can come twice."""
    match node.bindings:
        case (
            owner,
            e.Binding(source=e.Convert(how="contents", operand=e.Read() as place)) as card,
        ):
            is_once = isinstance(owner.source, e.Members | e.Cells) or (
                isinstance(owner.source, e.Convert) and owner.source.how == "contents"
            )
            is_each = key(place.subject) is owner.variable and key(node.value) is card.variable
            is_cards = all(isinstance(x.source.type, types.Many) for x in node.bindings)
            return is_once and is_each and is_cards and isinstance(place.what, PlaceFamily)
    return False


class Reasoner:
    """With `any_settings`, a setting may have any value that it allows."""

    def __init__(self, study: Study, any_settings: bool = False) -> None:
        self.study = study
        self.any_settings = any_settings
        self.key = functools.cache(key)
        self._defines: dict[Hashable, Values] = {}
        self.is_switch = functools.cache(self._switch)

    def _switch(self, node: e.Expr) -> bool:
        """A condition on the settings or the player count is meant to go either way."""
        parts, lets = [node], self.study.lets
        for part in parts:
            named = (lets.get(local.variable) for local in walk.find(part, e.Local))
            parts += [value for value in dict.fromkeys(named) if value and value not in parts]
        sources = self.study.sources(tuple(parts))
        if CHANCE in sources or sources & self.study.stores:
            return False
        is_set = any(isinstance(one, rules.Setting) for one in sources)
        is_closed = all(local.variable in lets for local in walk.find(tuple(parts), e.Local))
        return "players" in sources or (is_set and is_closed)

    def value(self, node: e.Expr, facts: Facts) -> Values:
        is_simple = not isinstance(node, e.Logic | e.Not | e.Constant)
        if is_simple and node.type == types.TRUTH and self.is_switch(node):
            found = v.EITHER
        else:
            found = self._value(node, facts)
        known = facts.get(self.key(node)) if facts else None
        return found & known if known else found

    def _value(self, node: e.Expr, facts: Facts) -> Values:
        match node:
            case e.Constant(value=int() | None as value):
                return v.among([value])
            case e.Word(word="players"):
                return v.among([self.study.world.players])
            case e.Read():
                return self._read(node, facts)
            case e.Raised() if isinstance(node.type, types.Number):
                total = self.value(node.base, facts)
                for _, change in node.raises:
                    amount = self.value(change.amount, {}) | v.NO
                    total = v.combine("-" if change.lowers else "+", total, amount)
                    total = (
                        v.between(max(total.low, 0), max(total.high, 0))
                        if change.stops_at_0
                        else total
                    )
                return total
            case e.Arithmetic() if isinstance(node.type, types.Number):
                sides = self.value(node.left, facts), self.value(node.right, facts)
                return v.combine(node.operator, *sides)
            case e.Negative():
                return v.combine("-", v.NO, self.value(node.operand, facts))
            case e.Compare() if isinstance(
                node.left.type, types.Number | types.Thing | types.Truth
            ):
                if self.key(node.left) == self.key(node.right):
                    return v.YES if node.operator in ("is", "<=", ">=") else v.NO
                if isinstance(node.right.type, types.Many | types.Amount):
                    return v.EITHER
                sides = self.value(node.left, facts), self.value(node.right, facts)
                return v.compare(node.operator, *sides)
            case e.Logic() | e.Not():
                outcomes = (self.assume(node, wanted, facts) for wanted in (True, False))
                return v.truth(*(one is not None for one in outcomes))
            case e.IsIn() | e.IsA():
                item, group, is_exact = self._membership(node, facts)
                found = self.value(item, facts)
                is_sure = is_exact and found.without(group).is_impossible
                return v.truth(not (found & group).is_impossible, not is_sure)
            case e.Fullness():
                return self._fullness(node, facts)
            case e.Total():
                return self._total(node, facts)
            case e.Convert(how="number"):
                return self.size(node.operand, facts)
            case e.Convert(how="fit"):
                return self.value(node.operand, facts)
            case e.Uses():
                return v.between(0, LARGEST)
            case e.Builtin(name="distance"):
                return v.between(0, LARGEST)
            case e.Random() if isinstance(node.items.type, types.Many):
                return self.item(node.items, facts)
        return v.of_type(node.type)

    # ---- Declared values

    def _read(self, node: e.Read, facts: Facts) -> Values:
        what = node.what
        if not isinstance(node.type, types.Number | types.Thing | types.Truth):
            return v.of_type(node.type)
        if isinstance(what, rules.Setting):
            is_fixed = isinstance(what.value, int | None) and not self.any_settings
            return v.among([what.value]) if is_fixed else v.of_type(what.type)  # type: ignore[list-item]
        given = [self.value(one, facts) for one in (node.subject, *node.arguments) if one]
        match what:
            case rules.Track():
                found = facts.get(what) or self._track(what)
            case rules.Table():
                found = v.among(row.value for row in self.rows(what, given))  # type: ignore[misc]
                found = v.of_type(what.type) if found.is_impossible else found
            case rules.Define():
                found = self._define(what, tuple(given))
            case _:
                return v.of_type(node.type)
        is_owned = (
            not node.subject
            or given[0].without(v.of_type(constants.subject_type(what))).is_impossible
        )
        if is_owned and not any(one.none for one in given):
            return found
        return found | (v.NO if node.type == types.TRUTH else v.NONE)

    @staticmethod
    def rows(table: rules.Table, given: list[Values]) -> list[rules.Row]:
        """The rows that keys like these can pick."""

        def fits(one: int | tuple[int, int | None], wanted: Values) -> bool:
            if isinstance(one, int):
                return one in wanted
            return one[0] <= wanted.high and (one[1] is None or wanted.low <= one[1])

        return [row for row in table.rows.values() if all(map(fits, row.keys, given))]

    def _track(self, track: rules.Track) -> Values:
        if track.is_counter:
            loops = self.study.lines(s.Repeat, self.study.routines)
            own = (one.repetition for one in loops if one.counter and one.counter.what is track)
            return v.between(0, max((self.passes(how).high for how in own), default=LARGEST))
        if track.start and track not in self.study.changed:
            return self.value(track.start, {})
        if self.any_settings and track.limits and isinstance(track.type, types.Number):
            low, high = (self.value(end, {}) for end in track.limits)
            return Values(low.low, high.high, None, track.type.optional)
        return v.of_type(track.type)

    def passes(self, how: s.Repetition | None) -> Values:
        """How many passes a loop is allowed."""
        limit = how and (how.exactly or how.at_most)
        if not limit or any(isinstance(x.what, rules.Track) for x in walk.find(limit, e.Read)):
            return v.between(0, LARGEST)
        found = self.value(limit, {})
        return v.between(0, LARGEST) if found.none else found

    def _define(self, define: rules.Define, given: tuple[Values, ...]) -> Values:
        if (define, given) not in self._defines:
            inputs = zip(rules.inputs(define), given, strict=True)
            facts: Facts = {one: value & v.of_type(one.type) for one, value in inputs}
            self._defines[define, given] = self._body(define, facts)
        return self._defines[define, given]

    def _body(self, define: rules.Define, facts: Facts) -> Values:
        if define.value:
            return self.value(define.value, facts)
        if define.parts[0].role == "case":
            return _any(self.value(part.value, facts) for part in define.parts)
        total = v.NO
        for part in define.parts:
            term = self.value(part.value, facts)
            term = term | v.NO if part.guard or part.waivers else term
            total = v.combine("+" if part.role == "plus" else "-", total, term)
        return total

    # ---- Collections

    def capacity(self, family: PlaceFamily) -> Values:
        return self.value(family.holds, {}) if family.holds else v.between(LARGEST, LARGEST)

    def _stock(self, family: PlaceFamily) -> int:
        """How many things the game has that can lie there."""
        world = self.study.world
        counts = tuple(kind.count for kind in world.kinds_of(family.sorts) if self.any_settings)
        if any(isinstance(one, rules.Setting) for one in self.study.sources(counts)):
            return LARGEST
        return len(family.cards) + sum(world.things[x].count for x in family.sorts)

    def _held(self, family: PlaceFamily, facts: Facts) -> Values:
        if family not in self.study.filled:
            return v.NO
        # A power that raised a place's limit can leave, while what it let in stays.
        return facts.get(family) or v.between(
            0, min(self._stock(family), self.capacity(family).high)
        )

    def size(self, node: e.Expr, facts: Facts) -> Values:
        """How many things lie in a place, or are in a collection or an amount."""
        found = self._size(node, facts)
        known = facts.get(("count", self.key(node))) if facts else None
        return found & known if known else found

    def _size(self, node: e.Expr, facts: Facts) -> Values:
        match node:
            case _ if isinstance(node.type, types.Place):
                held = _any(self._held(family, facts) for family in self.study.families(node))
                return held | v.NO if node.type.optional else held
            case e.Convert(how="contents") if isinstance(node.operand.type, types.Place):
                held = self.size(node.operand, facts)
                is_mixed = any(x.cards and x.sorts for x in self.study.families(node.operand))
                return held | v.NO if is_mixed else held
            case e.Each() if isinstance(node.type, types.Many):
                return v.between(0, self._passes((node.binding,), facts)[0])
            case e.Collect() if isinstance(node.type, types.Many):
                most = self._passes(node.bindings, facts)[0]
                if _gathers_cards(node):
                    most = min(most, len(ids_in(node.type)))
                return v.between(0, most)
            case e.Read(what=rules.Define(value=e.Node() as inner)):
                return self.size(inner, {}) | v.NO
            case _ if isinstance(node.type, types.Many):
                return v.between(0, node.type.most)
        return v.between(0, LARGEST)

    def item(self, node: e.Expr, facts: Facts) -> Values:
        match node:
            case e.Range():
                return v.between(self.value(node.low, facts).low, self.value(node.high, facts).high)
            case e.ListOf() if isinstance(node.type, types.Many):
                return _any(self.value(one, facts) for one in node.items)
            case e.Constant(value=tuple() as items):
                return v.among(items)
            case e.Collect() if isinstance(node.type, types.Many):
                inner = self._passes(node.bindings, facts)[1]
                return v.NOTHING if inner is None else self.value(node.value, inner)
            case _ if isinstance(node.type, types.Many):
                return v.of_type(node.type.item)
            case _ if isinstance(node.type, types.Place):
                world, places = self.study.world, node.type.ids
                return v.among(world.cards_in(places) | world.sorts_in(places))
        return v.among(ids_in(node.type))

    def bind(self, binding: e.Binding, facts: Facts) -> Facts:
        """The facts with the binding's variable, before its `where`."""
        found = self.item(binding.source, facts) & v.of_type(binding.variable.type)
        return {**facts, binding.variable: found if found.has_some else v.ANY}

    def _passes(self, bindings: Iterable[e.Binding], facts: Facts) -> tuple[int, Facts | None]:
        most = 1
        for binding in bindings:
            most *= self.size(binding.source, facts).high
            inner = self.assume(binding.where, True, self.bind(binding, facts))
            if inner is None:
                return 0, None
            facts = inner
        return min(most, LARGEST), facts

    def _total(self, node: e.Total, facts: Facts) -> Values:
        if node.function == "count":
            return self.size(node.items, facts)
        if not isinstance(node.items.type, types.Many) or node.function == "mean":
            return v.of_type(node.type)
        item, most = self.item(node.items, facts), self.size(node.items, facts).high
        match node.function:
            case "any":
                return v.truth(1 in item and most > 0, True)
            case "all":
                return v.truth(True, 0 in item and most > 0)
            case "sum":
                return v.between(min(0, item.low * most), max(0, item.high * most))
        return item | v.NONE

    def _fullness(self, node: e.Fullness, facts: Facts) -> Values:
        place = node.subject.type
        if not isinstance(place, types.Place) and constants.holds_places(place):
            return v.EITHER
        size = self.size(node.subject, facts)
        if node.state == "empty":
            return v.truth(0 in size, size.high > 0)
        limit = _any(map(self.capacity, self.study.families(node.subject)))
        return v.truth(size.high >= limit.low, True)

    def _membership(self, node: e.IsIn | e.IsA, facts: Facts) -> tuple[e.Expr, Values, bool]:
        """The item, all that the group can hold, and whether it is sure to hold just that."""
        if isinstance(node, e.IsA):
            return node.subject, v.of_type(node.kind.type), True
        group = node.collection
        parts = group.items if isinstance(group, e.ListOf) else (group,)
        parts = (group.low, group.high) if isinstance(group, e.Range) else parts
        is_exact = isinstance(group.type, types.Many) and all(type(x) is e.Constant for x in parts)
        return node.item, self.item(group, facts), is_exact

    # ---- Assuming

    def assume(self, node: e.Expr | None, holds: bool, facts: Facts) -> Facts | None:
        """The facts once a condition has come out so, or None if it cannot. No condition holds."""
        match node:
            case None:
                return facts if holds else None
            case e.Not():
                return self.assume(node.operand, not holds, facts)
            case e.Logic() if (node.operator == "and") == holds:
                known: Facts | None = facts
                for operand in node.operands:
                    known = None if known is None else self.assume(operand, holds, known)
                return known if known is None else self._learn(node, v.among([holds]), known)
            case e.Logic():
                ways, known = [], facts
                for operand in node.operands:
                    if known is not None:
                        ways.append(self.assume(operand, holds, known))
                        known = self.assume(operand, not holds, known)
                left = [way for way in ways if way is not None]
                if not left:
                    return None
                return self._learn(node, v.among([holds]), left[0] if len(left) == 1 else facts)
        if int(holds) not in self.value(node, facts):
            return None
        facts = {**facts, self.key(node): v.among([holds])}
        return facts if self.is_switch(node) else self._follows(node, holds, facts)

    def _follows(self, node: e.Expr, holds: bool, facts: Facts) -> Facts | None:
        match node:
            case e.Compare(operator=word, left=left, right=right):
                if not isinstance(left.type, types.Scalar) or isinstance(right.type, types.Many):
                    return facts
                word = word if holds else _OPPOSITE.get(word, "is not")  # type: ignore[assignment]
                known = self._bound(left, word, self.value(right, facts), facts)
                mirrored = _MIRRORED.get(word, word)
                return known and self._bound(right, mirrored, self.value(left, facts), known)
            case e.IsIn() | e.IsA():
                item, group, is_exact = self._membership(node, facts)
                if holds or is_exact:
                    found = self.value(item, facts)
                    return self._learn(
                        item, found & group if holds else found.without(group), facts
                    )
            case e.Fullness(state="empty") if isinstance(node.subject.type, types.Place):
                size = self.size(node.subject, facts) & (v.NO if holds else v.between(1, LARGEST))
                return {**facts, ("count", self.key(node.subject)): size}
        return facts

    def _bound(self, node: e.Expr, word: str, other: Values, facts: Facts) -> Facts | None:
        found = self.value(node, facts)
        if word == "is":
            return self._learn(node, found & other, facts)
        if word == "is not":
            is_one = other.only is not None or other == v.NONE
            return self._learn(node, found.without(other), facts) if is_one else facts
        if not other.has_some:
            return facts
        if word in ("<", "<="):
            return self._learn(node, found & Values(-LARGEST, other.high - (word == "<")), facts)
        return self._learn(node, found & Values(other.low + (word == ">"), LARGEST), facts)

    def _learn(self, node: e.Expr, found: Values, facts: Facts) -> Facts | None:
        name = self.key(node)
        found = found & facts[name] if name in facts else found
        return None if found.is_impossible else {**facts, name: found}

    def explain(self, node: e.Expr, facts: Facts) -> str:
        """A sentence about the numbers that a condition compares, if there are any."""
        ranges = {}
        for part in walk.find(node, e.Compare):
            for side in (part.left, part.right):
                if isinstance(side.type, types.Number) and not isinstance(side, e.Constant):
                    found = self.value(side, facts)
                    if found.has_some and max(found.high, -found.low) < LARGEST >> 8:
                        ranges[side.span.text] = found
        said = [f"`{text}` is {found}" for text, found in ranges.items()][:2]
        return f" Here {' and '.join(said)}." if said else ""
