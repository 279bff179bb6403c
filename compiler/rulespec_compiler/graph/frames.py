"""Calls and named blocks: entering them, leaving them early, and what must happen on the way out.

A routine's locals and its way back are slots of the state, so there is no stack. One that may
re-enter itself has a copy for each level. `end` for a block outside the routine notes the block's
name and returns, and each caller goes on leaving until it finds that block.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Hashable, Iterator, Sequence

import attrs

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make
from rulespec_compiler.core import program as p
from rulespec_compiler.core.steps import too_much_work
from rulespec_compiler.diagnostics import Span
from rulespec_compiler.graph import definitions, secrecy
from rulespec_compiler.graph.builder import COUNTER, Stretch
from rulespec_compiler.graph.context import Env, Lowered, each_part, fault
from rulespec_compiler.graph.endings import Endings
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types

Cleanup = Callable[[Env], None]


@attrs.frozen(eq=False)
class Region:
    """A running block. One that `acts` has a `you` of its own, and ends if that player is out."""

    names: Sequence[str]
    after: int
    env: Env
    cleanup: Cleanup | None
    acts: bool
    is_timed: c.Expr
    """Whether its start and end are moments. A turn inside another has none."""
    shuts_in: bool
    """No `end` may leave it: it is one player's part of `at the same time`."""


@attrs.frozen(eq=False)
class Procedure:
    entry: int
    link: c.Slot
    you: c.Slot
    parameters: list[c.Slot]
    shared: Hashable | None
    """Its event or nesting rule, if all callers go through it and the log may name its cases."""


@attrs.define(eq=False)
class Frames(Endings):
    regions: list[Region] = attrs.Factory(list)
    waiting: list[Callable[[], None]] = attrs.Factory(list)
    running: list[c.Slot] = attrs.Factory(list)
    """The slots that say what is under way."""
    lenient: bool = False
    """In an example, the block that an `end` names need not be running."""
    finishing: bool = False
    """What is being written runs to its end, even if `you` is eliminated."""
    eliminations: int = 0
    was_out: c.Expr = make.NO
    """Whether `you` was out before these lines began, or by their rule's own `eliminate`.

    Then they have nothing to stop for.
    """
    was_out_slot: c.Slot | None = None
    secret_parameters: set[tuple[Hashable, str]] = attrs.Factory(set)
    """Those of shared procedures that some caller tells a secret."""

    def remember(self, name: str, value: Lowered, span: Span) -> Lowered:
        """Keeps a value for the author's lines to read, and notes if hidden cards have told it."""

        def keep(part: c.Expr) -> c.Expr:
            kept = self.keep(name, part, span)
            secrecy.note_secret(kept, part, self.context)
            return kept

        return each_part(value, keep)

    # ---- Regions

    @contextlib.contextmanager
    def region(
        self,
        names: Sequence[str],
        env: Env,
        cleanup: Cleanup | None = None,
        acts: bool = False,
        is_timed: c.Expr = make.YES,
        shuts_in: bool = False,
    ) -> Iterator[list[Env]]:
        """Yields a list, whose last item the body may replace with the names known at its end."""
        region, envs = Region(names, self.new(), env, cleanup, acts, is_timed, shuts_in), [env]
        self.moment("before", names, is_timed)
        self.regions.append(region)
        yield envs
        self.leave(len(self.regions) - 1, envs[-1])
        self.regions.pop()
        self.at(region.after)

    def leave(self, index: int, env: Env) -> None:
        """Goes on after the region at the index."""
        self._clean_up(index, env)
        self.jump(self.regions[index].after)

    def _clean_up(self, index: int, env: Env) -> None:
        regions = self.regions
        for at in reversed(range(index, len(regions))):
            self.regions, region = regions[:at], regions[at]
            if region.cleanup:
                region.cleanup(env.acting(region.env.you))
            self.moment("after", region.names, region.is_timed)
        self.regions = regions

    def end(self, name: str, span: Span, env: Env) -> None:
        for index in reversed(range(len(self.regions))):
            if name in self.regions[index].names:
                self.leave(index, env)
                return
            if self.regions[index].shuts_in:
                message = f"`end {name}` would stop the others, who act at the same time."
                fix = "Note it in the player's own track, and end it after the block."
                where = self.context.survey.first_end(name, span)
                self.require(make.NO, fault("not-own", where, message, fix))
        self._clean_up(0, env)
        if self.way_out:
            self.store(self._unwinding, self._label(name))
            self.jump(self.way_out)
            return
        message = f"`end {name}` was reached while no `{name}` was under way."
        self.require(
            make.truth(self.lenient),
            fault(
                "not-running",
                self.context.survey.first_end(name, span),
                message,
                "End a block that is running.",
            ),
        )
        self.close(p.Stop())

    @property
    def _unwinding(self) -> c.Slot:
        return self.context.shared("ending the block", COUNTER)

    def _label(self, name: str) -> c.Expr:
        labels: list[str] = self.context.once("labels", list)
        if name not in labels:
            labels.append(name)
        return make.number(labels.index(name) + 1)

    @contextlib.contextmanager
    def turn(self, env: Env) -> Iterator[c.Expr]:
        """Goes around a turn, and gives whether it is outside every other."""
        depth = self.turns_under_way
        if depth is None:
            yield make.YES
            return

        def leave(_: Env) -> None:
            fewer = make.arithmetic("-", make.load(depth), make.number(1))
            self.store(depth, attrs.evolve(fewer, type=COUNTER))

        self.increase(depth)
        with self.region((), env, leave):
            yield make.compare("==", make.load(depth), make.number(1))

    @property
    def turns_under_way(self) -> c.Slot | None:
        """They are counted only in a game that tests something before or after each turn."""
        game = self.context.rules
        moments = [*(one.moment for one in game.claims), *(one.moment for one in game.endings)]
        if not any(moment and moment.block == "turn" for moment in moments):
            return None
        slot = self.context.shared("turns under way", COUNTER)
        if slot not in self.running:
            self.running.append(slot)
        return slot

    @contextlib.contextmanager
    def acting(
        self,
        player: c.Expr,
        names: Sequence[str],
        env: Env,
        is_timed: c.Expr = make.YES,
        shuts_in: bool = False,
    ) -> Iterator[Env]:
        """A region in which another player is `you`."""
        inner = env.acting(player)
        with self.apart_from(env, finishing=False):
            self.was_out = make.NO
            with self.region(names, inner, acts=True, is_timed=is_timed, shuts_in=shuts_in):
                yield inner

    @contextlib.contextmanager
    def apart_from(self, env: Env, finishing: bool) -> Iterator[None]:
        """Around lines that do not act for `you`. If they put you out, that tells afterwards."""
        before, outer = self.eliminations, (self.finishing, self.was_out)
        self.finishing = finishing
        yield
        self.finishing, self.was_out = outer
        if self.eliminations > before:
            self.stop_if_out(env)

    @contextlib.contextmanager
    def tidying_up(self, env: Env, span: Span) -> Iterator[None]:
        """Around a `finally`, which runs to its end for a player who is already out."""
        outer = self.was_out
        self.was_out = make.any_of([outer, self.keep("was out", self.is_out(env), span)])
        yield
        self.was_out = outer

    def is_out(self, env: Env) -> c.Expr:
        slot = self.context.eliminated
        if slot is None or make.known(env.you) == 0:
            return make.NO
        return make.unless_none(env.you, lambda you: make.load(slot, you))

    def stop_if_out(self, env: Env) -> None:
        """Ends whatever acts for `you`, if you have just been eliminated."""
        self.eliminations += 1
        if self.finishing or (is_out := self.is_out(env)) is make.NO:
            return
        with self.when(make.all_of([is_out, make.not_(self.was_out)])):
            acting = [index for index, region in enumerate(self.regions) if region.acts]
            if acting or self.regions:
                self.leave(acting[-1] if acting else 0, env)

    # ---- Procedures

    def procedure(
        self,
        key: Hashable,
        routine: rules.Routine | None,
        variables: Sequence[e.Variable],
        body: Callable[[Env], None],
        secret: bool,
        shared: Hashable | None,
    ) -> Procedure:
        """The procedure for a key. Its body is written later, once."""
        context = self.context

        def declare() -> Procedure:
            name = routine.name if routine else "event"
            link, you = (
                context.slot(f"way back from {name}", COUNTER),
                context.local("you", context.seat),
            )
            self.running.append(link)

            def holder(word: str, type_: c.Type) -> c.Expr:
                return make.load(context.local(word, type_, routine.span if routine else None))

            loads, env = definitions.receive(variables, holder, Env(context, make.load(you)))
            slots = [x.slot for x in loads if isinstance(x, c.Load)]
            made = Procedure(self.new(), link, you, slots, shared)
            context.told_by_secrets.update(
                slot for slot in slots if (shared, slot.name) in self.secret_parameters
            )
            self.waiting.append(lambda: write(made, env))
            return made

        def write(made: Procedure, env: Env) -> None:
            self.begin(routine, made.entry, secret)
            self.way_out = self.new()
            self.was_out = self.is_out(env)
            if context.eliminated and (routine is None or context.survey.may_eliminate([routine])):
                span = (routine or context.rules).span
                self.was_out_slot = context.local("was out", types.TRUTH, span)
                self.store(self.was_out_slot, self.was_out)
                self.was_out = make.load(self.was_out_slot)
            with self.region((), env):
                body(env)
            self.fall_into(self.way_out)
            self.close(p.Return(made.link))

        found: Procedure = context.once(key, declare)
        return found

    def begin(
        self, routine: rules.Routine | None, entry: int | None = None, secret: bool = False
    ) -> int:
        """Starts writing something that no other block runs on into."""
        self.routine, self.secret, self.regions, self.way_out = routine, secret, [], None
        self.lenient = self.quiet = self.finishing = False
        self.was_out, self.was_out_slot = make.NO, None
        overworked = too_much_work((routine or self.context.rules).span)
        self.stretch = Stretch(entry or self.new(), overworked)
        return self.at(self.stretch.start)

    def enter(self, procedure: Procedure, arguments: Sequence[c.Expr], you: c.Expr) -> None:
        self.store(procedure.you, you)
        for slot, argument in zip(procedure.parameters, arguments, strict=True):
            self.store(slot, argument)
            if secrecy.tells_a_secret(argument, self.context):
                self.context.told_by_secrets.add(slot)
                if procedure.shared:
                    self.secret_parameters.add((procedure.shared, slot.name))
        then = self.new()
        self.close(p.Call(procedure.entry, procedure.link, then), then)

    def call(
        self,
        copies: Sequence[Procedure],
        routine: rules.Routine,
        arguments: Sequence[c.Expr],
        span: Span,
        env: Env,
    ) -> None:
        """Runs the first copy that is free."""
        after = self.new()
        for procedure in copies[:-1]:
            with self.when(is_free(procedure)):
                self.enter(procedure, arguments, env.you)
                self.jump(after)
        if self.context.survey.re_enters(routine):
            message = (
                f"`{routine.name}` starts again while it is running, more deeply than it allows."
            )
            heading = f"{routine.role} {routine.name}, nested at most {len(copies) + 1} times:"
            fix = f"Where it is declared, write `{heading}`, or break the circle."
            self.require(is_free(copies[-1]), fault("too-deep", span, message, fix))
        self.enter(copies[-1], arguments, env.you)
        self.fall_into(after)
        self.resume([routine], span, env)

    def resume(self, routines: Sequence[rules.Routine], span: Span, env: Env) -> None:
        """After the routines have run: goes on with an `end` or an elimination from inside."""
        survey = self.context.survey
        for name in survey.escapes(routines):
            with self.when(make.compare("==", make.load(self._unwinding), self._label(name))):
                self.clear(self._unwinding)
                self.end(name, span, env)
        if survey.may_eliminate(routines):
            self.stop_if_out(env)

    def require_own(self, owner: c.Expr, span: Span) -> None:
        """Inside `at the same time`, a player touches only their own things."""
        if self.secret and self.context.actor:
            actor = make.load(self.context.actor)
            message = "While players act at the same time, each may change only their own things."
            fix = "Keep the choice in a player's own place or track, and act on it after the block."
            is_own = make.any_of([make.is_none(actor), make.compare("==", owner, actor)])
            self.require(is_own, fault("not-own", span, message, fix))


def is_free(procedure: Procedure) -> c.Expr:
    return make.compare("==", make.load(procedure.link), make.number(0))
