"""Translates core expressions and heads into Python: statements first, then the text of a value.

Whatever can fault becomes a statement, so faults come in the core's order, from left to right. The
text that is left has no effects. In generated code `m` is the memory, and a list is any sequence.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, assert_never

import attrs

from rulespec.engine.addresses import Addresses, possible
from rulespec.engine.source import Source, tuple_of
from rulespec.engine.stages import Only, Stage, flattened, stages_of, temps_in
from rulespec_compiler.core import expressions as core
from rulespec_compiler.core import make
from rulespec_compiler.core.steps import PASS, SMALL_LOOP
from rulespec_compiler.layout import WORD
from rulespec_compiler.model import types

MOST_BRACKETS = 30
"""Python's parser limits how deeply brackets nest."""

_SHORT_LIST = 1_000

Body = Callable[[str], None]
"""Writes what is done for each way through some loops. It is given the statement that leaves."""

COSTLY = (core.Collect, core.Apply, core.Total, core.Exists, core.Distinct, core.Sorted)


@attrs.frozen(eq=False)
class OpenLoop:
    """A loop being written: the line just before it, and the temps that were bound there."""

    line: int
    bound: dict[core.Temp, str]


class Translator:
    """Writes one function, which takes `leading` parameters and then the temps."""

    def __init__(
        self, addresses: Addresses, temps: Sequence[core.Temp] = (), leading: Sequence[str] = ("m",)
    ) -> None:
        self.addresses = addresses
        self.layout = addresses.layout
        self.namespace = addresses.namespace
        self.steps = addresses.steps
        names = [self.namespace.fresh() for _ in temps]
        self.bound = dict(zip(temps, names, strict=True))
        self.loops: list[OpenLoop] = []
        self.source = Source(self.namespace, [*leading, *names])

    def returning(self, expr: core.Expr) -> Callable[..., Any]:
        self.source.line(f"return {self.value(expr)}")
        return self.source.finish()

    def value(self, expr: core.Expr) -> str:
        if self.source.is_deep and not isinstance(expr, core.Const | core.Temp):
            apart = Translator(self.addresses, list(self.bound))
            apart.returning(expr)
            return self.source.variable(self._call(apart))
        if loop := self._unaffected_loop(expr):
            return self._once_for(loop, expr)
        text = self._value(expr)
        return (
            self.source.variable(text)
            if text.count("(") + text.count("[") > MOST_BRACKETS
            else text
        )

    def _unaffected_loop(self, expr: core.Expr) -> OpenLoop | None:
        """The outermost loop in all of whose passes a costly expression has the same value."""
        if not self.loops or not isinstance(expr, COSTLY):
            return None
        used = [temp for temp in temps_in(expr) if temp in self.bound]
        for loop in self.loops:
            if all(loop.bound.get(temp) == self.bound[temp] for temp in used):
                return loop
        return None

    def _once_for(self, loop: OpenLoop, expr: core.Expr) -> str:
        """It is worked out where it is first needed and not before, since it may fault."""
        name, loops = self.namespace.fresh(), self.loops
        self.source.lines[loop.line] += f"; {name} = None"
        self.loops = loops[: loops.index(loop)]
        with self.source.under(f"if {name} is None"):
            self.source.line(f"{name} = {self._value(expr)}")
        self.loops = loops
        return name

    @contextlib.contextmanager
    def _loop(
        self, target: str, items: str, bound: dict[core.Temp, str], steps: int, most: int | None
    ) -> Iterator[None]:
        """It makes at `most` so many passes, if that is known, and each takes `steps`."""
        is_long = most is None or most > _SHORT_LIST
        if most and not is_long and most * steps > SMALL_LOOP:
            items = self.source.atom(items)
            self._spend(f"len({items}) * {steps}")
        self.loops.append(OpenLoop(len(self.source.lines), bound))
        self.source.line("pass")
        with self.source.under(f"for {target} in {items}"):
            if is_long:
                self._spend(str(steps))
            yield
        self.loops.pop()

    def _spend(self, steps: str) -> None:
        self.source.line(f"left[0] = s = left[0] - {steps}")
        self.source.line("if s < 0: raise Spent")

    def atom(self, expr: core.Expr) -> str:
        return self.source.atom(self.value(expr))

    def frozen(self, expr: core.Expr) -> str:
        """A value that can be hashed and compared."""
        text = self.value(expr)
        return f"tuple({text})" if isinstance(expr.type, types.Many) else text

    @staticmethod
    def size(items: core.Expr) -> str:
        """The function that counts a list."""
        is_short = isinstance(items.type, types.Many) and items.type.most < 2**31
        return "len" if is_short else "size"

    def halt(self, fault: core.Fault) -> None:
        values = tuple_of([self.frozen(value) for value in fault.values])
        self.source.line(f"raise Halt({self.namespace.once(fault, lambda: fault)}, {values})")

    def _call(self, apart: Translator) -> str:
        return f"{apart.source.name}({', '.join(['m', *self.bound.values()])})"

    @contextlib.contextmanager
    def _scope(self) -> Iterator[None]:
        outer = dict(self.bound)
        yield
        self.bound = outer

    def _value(self, expr: core.Expr) -> str:
        value, source = self.value, self.source
        match expr:
            case core.Const(value=int(number)):
                return str(int(number)) if number >= 0 else f"({number})"
            case core.Const(listing):
                return self.namespace.once(listing, lambda: listing)
            case core.Temp():
                return self.bound[expr]
            case core.Load(slot, key):
                at = self.addresses.slot(slot, value(key) if key else None)
                if not isinstance(slot.type, types.Many):
                    return f"m[{at}]"
                at = source.atom(at)
                return f"m[{at} + 1 : {at} + 1 + m[{at}]]"
            case core.Lookup(data, keys):
                return self._lookup(data, [value(key) for key in keys])
            case core.Arithmetic():
                return self._arithmetic(expr)
            case core.Compare(operator, left, right):
                return f"({self.frozen(left)} {operator} {self.frozen(right)})"
            case core.Not(operand):
                return f"(not {value(operand)})"
            case core.Logic():
                return self._logic(expr)
            case core.If(condition, then, otherwise):
                result = self.namespace.fresh()
                with source.under(f"if {value(condition)}"):
                    source.line(f"{result} = {value(then)}")
                with source.under("else"):
                    source.line(f"{result} = {value(otherwise)}")
                return result
            case core.Let():
                with self._scope():
                    while isinstance(expr, core.Let):
                        self.bound[expr.temp] = self.atom(expr.value)
                        expr = expr.body
                    return value(expr)
            case core.Fail(fault):
                self.halt(fault)
                return "unreached"
            case core.Apply(function, arguments):
                name = self.namespace.once(
                    function,
                    lambda: Translator(self.addresses, function.parameters).returning(
                        function.body
                    ),
                )
                return source.variable(f"{name}({', '.join(['m', *map(value, arguments)])})")
            case core.ListOf(items):
                return tuple_of([value(item) for item in items])
            case core.Range(low, high):
                return f"range({value(low)}, {value(high)} + 1)"
            case core.Join(left, right):
                return f"(*{value(left)}, *{value(right)})"
            case core.Collect():
                result = source.variable("[]")
                self._each(expr, lambda item, _: source.line(f"{result}.append({item})"))
                return result
            case core.Total():
                return self._total(expr)
            case core.EndOf():
                return self._end(expr)
            case core.Item(core.Cards(place), index):
                return f"card_at(m, {value(place)}, {value(index)})"
            case core.Item(core.Load(slot, key), index):
                at = self.addresses.slot(slot, value(key) if key else None)
                return f"m[{at} + 1 + {value(index)}]"
            case core.Item(items, index):
                return f"{value(items)}[{value(index)}]"
            case core.Position(items, item):
                return f"{value(items)}.index({value(item)})"
            case core.Contains(items, item):
                return self._contains(items, item)
            case core.Take(items, count):
                return f"{value(items)}[: {value(count)}]"
            case core.Sorted(items, temp, key):
                listed, ranks = self.atom(items), source.variable("[]")
                with self._scope():
                    self.bound[temp] = self.namespace.fresh()
                    with source.under(f"for {self.bound[temp]} in {listed}"):
                        source.line(f"{ranks}.append({value(key)})")
                return f"by_key({listed}, {ranks})"
            case core.Cards(place):
                text, places = value(place), possible(place)
                laid = [self.layout.places.get(at) for at in places]
                mask = self._mask(place, text)
                if mask and not any(one and one.row for one in laid):
                    return f"ids({mask})"
                return f"cards(m, {text})"
            case core.Pieces(place, sort):
                at, sure = self.addresses.count(
                    possible(place), value(place), possible(sort), value(sort)
                )
                at = at if sure else source.atom(at)
                return f"m[{at}]" if sure else f"(m[{at}] if {at} else 0)"
            case core.Location(thing):
                where = {id_: self.layout.where.get(id_, 0) for id_ in possible(thing)}
                return f"m[{self.addresses.through(where, value(thing))}]"
            case core.Seen(card, player):
                one, who = value(card), value(player)
                seen = self.layout.seen
                return "1" if seen is None else f"(m[{one} + {seen}] >> {who} - 1 & 1)"
            case core.Distinct(cards, player):
                return f"distinct(m, {value(cards)}, {value(player)})"
            case core.LongestLine(cells, first, width):
                return f"longest_line({value(cells)}, {first}, {width})"
            case core.Exists(clauses):
                result = source.variable("0")
                self.stages(
                    clauses, lambda leave: source.line(f"{result} = 1; {leave}"), stops=True
                )
                return result
            case _:
                assert_never(expr)

    def _lookup(self, data: core.Data, keys: list[str]) -> str:
        terms, offset, stride = [], 0, 1
        for key, span in reversed(list(zip(keys, data.ranges, strict=True))):
            terms.append(key if stride == 1 else f"{key} * {stride}")
            offset -= span.start * stride
            stride *= len(span)
        if offset or not terms:
            terms.append(str(offset))
        return f"{self.namespace.once(data, lambda: data.values)}[{' + '.join(terms)}]"

    def _arithmetic(self, expr: core.Arithmetic) -> str:
        if expr.operator in ("min", "max"):
            left, right = self.atom(expr.left), self.atom(expr.right)
            return (
                f"({left} if {left} {'<' if expr.operator == 'min' else '>'} {right} else {right})"
            )
        operator = {"/": "//", "mod": "%"}.get(expr.operator, expr.operator)
        text = f"({self.value(expr.left)} {operator} {self.value(expr.right)})"
        if expr.overflow:
            text = self.source.variable(text)
            self._check_size(text, expr.overflow)
        return text

    def _check_size(self, name: str, overflow: core.Fault | None) -> None:
        if overflow:
            with self.source.under(f"if not {-types.LARGEST} <= {name} <= {types.LARGEST}"):
                self.halt(overflow)

    def _logic(self, expr: core.Logic) -> str:
        if not expr.operands:
            return "1" if expr.operator == "and" else "0"
        result = self.source.variable(self.value(expr.operands[0]))
        for operand in expr.operands[1:]:
            with self.source.under(f"if {'' if expr.operator == 'and' else 'not '}{result}"):
                self.source.line(f"{result} = {self.value(operand)}")
        return result

    def _mask(self, place: core.Expr, text: str) -> str | None:
        """A place's mask, if it is sure to have one and all its cards fall in one word of it."""
        at, world = self.addresses.part("mask", possible(place), text), self.layout.world
        if at is None:
            return None
        words = {(card - world.cards.start) // WORD for card in world.cards_in(possible(place))}
        if len(words) != 1:
            return None
        (word,) = words
        return f"(m[{at} + {word}] << {word * WORD})" if word else f"m[{at}]"

    def _contains(self, items: core.Expr, item: core.Expr) -> str:
        if isinstance(items, core.Cards) and all(
            card in self.layout.world.cards for card in possible(item)
        ):
            place = self.value(items.place)
            return f"({place} == {self.value(core.Location(item, type=items.place.type))})"
        if isinstance(items, core.Const) and isinstance(items.value, tuple):
            members = frozenset(items.value)
            listed = self.namespace.once(members, lambda: members)
        else:
            listed = self.value(items)
        return f"({self.value(item)} in {listed})"

    def _total(self, expr: core.Total) -> str:
        source, function, items = self.source, expr.function, expr.items
        if function in ("min", "max"):
            listed, none = self.atom(items), core.none_of(expr.type)
            if isinstance(items, core.Range):
                return f"({listed}[{-(function == 'max')}] if {listed} else {none})"
            return f"{function}({listed}, default={none})"
        if function == "count" and isinstance(items, core.Cards):
            place = self.value(items.place)
            mask = self._mask(items.place, place)
            return f"{mask}.bit_count()" if mask else f"count(m, {place})"
        if function == "count" and isinstance(items, core.Load):
            key = self.value(items.key) if items.key else None
            return f"m[{self.addresses.slot(items.slot, key)}]"
        if not isinstance(items, core.Collect) and not expr.overflow:
            listed = self.value(items)
            return f"{self.size(items) if function == 'count' else function}({listed})"
        result = source.variable("1" if function == "all" else "0")

        def add(item: str, leave: str) -> None:
            if function in ("count", "sum"):
                source.line(f"{result} += {item if function == 'sum' else 1}")
                self._check_size(result, expr.overflow)
            else:
                with source.under(f"if {'not ' if function == 'all' else ''}{item}"):
                    source.line(f"{result} = {int(function == 'any')}; {leave}")

        self._each(items, add, stops=function in ("any", "all"))
        return result

    def _end(self, expr: core.EndOf) -> str:
        none = core.none_of(expr.type)
        if isinstance(expr.items, core.Cards):
            return f"end(m, {self.value(expr.items.place)}, {expr.last})"
        if isinstance(expr.items, core.Collect) and not expr.last:
            result = self.source.variable(str(none))
            self._each(
                expr.items,
                lambda item, leave: self.source.line(f"{result} = {item}; {leave}"),
                stops=True,
            )
            return result
        listed = self.atom(expr.items)
        return f"({listed}[{-expr.last}] if {listed} else {none})"

    def _each(
        self, items: core.Expr, body: Callable[[str, str], None], stops: bool = False
    ) -> None:
        if not isinstance(items, core.Collect):
            item = self.namespace.fresh()
            with self.source.under(f"for {item} in {self.value(items)}"):
                body(item, "break")
            return
        self.stages(
            stages_of(items),
            lambda leave: body(self.value(items.value), leave),
            stops=stops,
            steps=self.steps.of(items.value),
        )

    def stages(
        self,
        stages: Sequence[Stage],
        body: Body,
        stops: bool = False,
        suggested: bool = False,
        steps: int = 0,
    ) -> None:
        """Runs the body, of so many `steps`, for each way through.

        If it `stops`, it may leave all the loops at once.
        """
        source, looping, left = self.source, False, list(stages)

        def loop(
            temps: Sequence[core.Temp], items: str, unpacks: bool = False, most: int | None = None
        ) -> None:
            nonlocal looping
            if stops and looping:
                nest.callback(self._leave_too)
            names = [self.namespace.fresh() for _ in temps]
            target = tuple_of(names) if unpacks else names[0]
            rest = [attrs.evolve(x, where=None) if isinstance(x, core.Loop) else x for x in left]
            each = PASS + self.steps.of_loops(rest, steps)
            nest.enter_context(self._loop(target, items, dict(self.bound), each, most))
            self.bound.update(zip(temps, names, strict=True))
            looping = True

        with self._scope(), contextlib.ExitStack() as nest:
            while left:
                if source.is_deep:
                    loop(*self._rest_apart(left, suggested), unpacks=True)
                    break
                match stage := left.pop(0):
                    case core.Bind(temp, bound):
                        self.bound[temp] = self.atom(bound)
                    case core.Test(condition) | Only(condition) if looping:
                        source.line(f"if not {self.value(condition)}: continue")
                    case core.Test(condition) | Only(condition):
                        nest.enter_context(source.under(f"if {self.value(condition)}"))
                    case core.PickSet():
                        loop([stage.temp], self._subsets(stage))
                    case _:
                        narrowed = suggested and isinstance(stage, core.Pick) and stage.suggested
                        items = narrowed or stage.source
                        inner = not self._unaffected_loop(items) and flattened(stage.temp, items)
                        if inner:
                            left[:0] = inner
                        else:
                            loop([stage.temp], self.value(items), most=make.many(items).most)
            body("break" if looping else "pass")

    def _leave_too(self) -> None:
        self.source.line("else: continue")
        self.source.line("break")

    def _subsets(self, stage: core.PickSet) -> str:
        items = keys = self.atom(stage.source)
        if isinstance(stage.source.type, types.Many) and isinstance(
            stage.source.type.item, types.Thing
        ):
            keys = f"likeness(m, {items})"
        return f"subsets({items}, {keys}, {self.value(stage.least)}, {self.value(stage.most)})"

    def _rest_apart(self, stages: Sequence[Stage], suggested: bool) -> tuple[list[core.Temp], str]:
        """Moves the stages into a generator. Gives the temps that it yields, and its call."""
        temps = [stage.temp for stage in stages if not isinstance(stage, core.Test | Only)]
        apart = Translator(self.addresses, list(self.bound))
        apart.stages(
            stages,
            lambda _: apart.source.line(f"yield {tuple_of([apart.bound[one] for one in temps])}"),
            suggested=suggested,
        )
        apart.source.finish()
        return temps, self._call(apart)
