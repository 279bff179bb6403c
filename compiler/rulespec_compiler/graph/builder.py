"""Writes blocks of the graph one after another, with the plain shapes of control."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator

import attrs

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make
from rulespec_compiler.core import program as p
from rulespec_compiler.core.steps import MOST_STEPS
from rulespec_compiler.diagnostics import Span
from rulespec_compiler.graph.context import Context
from rulespec_compiler.model import rules, types

COUNTER = types.Number(0, 2**62)

_UNCOUNTED = 200
"""Loops that can go round no more often than this do not count their passes."""


@attrs.frozen(eq=False)
class Stretch:
    """A procedure, or a pass of a loop that counts its passes. It begins at the block `start`.

    `fault` is for when the limit on work is reached in it.
    """

    start: int
    fault: c.Fault


@attrs.define(eq=False)
class Draft:
    """It runs at most `times` each time that its `stretch` does."""

    routine: rules.Routine | None
    stretch: Stretch | None = None
    times: int = 1
    operations: list[p.Operation] = attrs.Factory(list)
    exit: p.Exit = attrs.Factory(p.Stop)


@attrs.define(eq=False)
class Builder:
    """After an exit, writing goes on in a block that nothing leads to, until `at` names another."""

    context: Context
    drafts: dict[int, Draft] = attrs.Factory(dict)
    routine: rules.Routine | None = None
    current: int = 0
    passes: int = 1
    """How often the loops over lists around this point can bring play here."""
    stretch: Stretch | None = None
    times: int = 1

    def new(self) -> int:
        self.drafts[len(self.drafts) + 1] = Draft(self.routine)
        return len(self.drafts)

    def at(self, block: int) -> int:
        self.current = block
        draft = self.drafts[block]
        draft.routine, draft.stretch, draft.times = self.routine, self.stretch, self.times
        return block

    @contextlib.contextmanager
    def looping(self, span: Span, uncounted: int = 0) -> Iterator[int]:
        """Begins a loop's pass, and gives its first block. It must `tick`, unless it has a small
        limit of `uncounted` passes.
        """
        again, outer = self.new(), (self.stretch, self.times)
        if uncounted:
            self.times *= uncounted
        else:
            endless = self._endless(span, f"for more than {MOST_STEPS:,} steps of work")
            self.stretch, self.times = Stretch(again, endless), 1
        yield self.fall_into(again)
        self.stretch, self.times = outer

    def emit(self, operation: p.Operation) -> None:
        self.drafts[self.current].operations.append(operation)

    def close(self, exit_: p.Exit, then: int | None = None) -> None:
        self.drafts[self.current].exit = exit_
        self.at(then or self.new())

    def jump(self, to: int) -> None:
        self.close(p.Jump(to))

    def fall_into(self, block: int) -> int:
        self.close(p.Jump(block), block)
        return block

    def jump_if(self, condition: c.Expr, to: int) -> None:
        if isinstance(condition, c.Const):
            if condition.value:
                self.jump(to)
            return
        otherwise = self.new()
        self.close(p.Branch(condition, to, otherwise), otherwise)

    @contextlib.contextmanager
    def when(self, condition: c.Expr) -> Iterator[None]:
        after = self.new()
        self.jump_if(make.not_(condition), after)
        yield
        self.fall_into(after)

    def store(self, slot: c.Slot, value: c.Expr, key: c.Expr | None = None) -> None:
        self.emit(p.Store(slot, value, key))

    def clear(self, slot: c.Slot) -> None:
        self.store(slot, c.Const(slot.start, type=slot.type))

    def increase(self, slot: c.Slot, by: int = 1) -> None:
        more = make.arithmetic("+", make.load(slot), make.number(by))
        self.store(slot, attrs.evolve(more, type=slot.type))

    def counter(self, name: str, start: c.Expr | None = None) -> c.Slot:
        slot = self.context.slot(name, COUNTER)
        self.store(slot, start or make.number(0))
        return slot

    def require(self, condition: c.Expr, fault: c.Fault) -> None:
        if make.known(condition) != 1:
            self.emit(p.Assert(condition, fault))

    def keep(self, name: str, value: c.Expr, span: Span) -> c.Expr:
        """The value as it is now, whatever happens next."""
        if _is_steady(value):
            return value
        slot = self.context.local(name, value.type, span)
        self.store(slot, value)
        return make.load(slot)

    def for_each(self, items: c.Expr, span: Span, body: Callable[[c.Expr], None]) -> None:
        """Runs the body for each item of a snapshot."""
        if isinstance(items, c.Range):
            self._for_range(items, span, body)
            return
        items = self.keep("items", items, span)
        index, most = self.counter("index"), make.many(items).most
        outer, self.passes = self.passes, self.passes * most
        is_counted = self.passes > _UNCOUNTED
        with self.looping(span, 0 if is_counted else most) as again:
            after = self.new()
            self.jump_if(make.compare(">=", make.load(index), make.count(items)), after)
            item = self.keep("item", make.item(items, make.load(index)), span)
            self.increase(index)
            if is_counted:
                self.tick(span)
            body(item)
        self.passes = outer
        self.close(p.Jump(again), after)

    def _for_range(self, items: c.Range, span: Span, body: Callable[[c.Expr], None]) -> None:
        item, high = make.many(items).item, self.keep("last", items.high, span)
        slot, after = self.context.slot("number", items.low.type), self.new()
        slot.type = make.join(slot.type, item)
        self.store(slot, items.low)
        self.jump_if(make.compare(">", make.load(slot), high), after)
        with self.looping(span) as again:
            self.tick(span)
            body(make.assume(make.load(slot), item))
            self.jump_if(make.compare(">=", make.load(slot), high), after)
            self.increase(slot)
        self.close(p.Jump(again), after)

    def tick(self, span: Span) -> None:
        self.emit(p.Tick(self._endless(span, f"{p.MOST_TICKS:,} times")))

    def _endless(self, span: Span, how_long: str) -> c.Fault:
        where = f" in `{self.routine.name}`" if self.routine else ""
        message = f"This loop{where} went round {how_long} without asking any player."
        fix = "Check that its `until` can come true, or limit it with `, at most N times`."
        return c.Fault("endless-loop", span, message, fix)


def _is_steady(value: c.Expr) -> bool:
    """A local keeps its value while it is in scope, and so does what is looked up by it."""
    if isinstance(value, c.Lookup):
        return all(map(_is_steady, value.keys))
    return isinstance(value, c.Const) or (isinstance(value, c.Load) and value.slot.is_local)
