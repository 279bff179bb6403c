"""Plays walks on native code: a start and a policy in; faults, endings and new positions out."""

from __future__ import annotations

import array
import random
import time
from collections import Counter
from collections.abc import Callable

import attrs

from rulespec.checks.search.effort import REST_WORK, work_done
from rulespec.checks.search.evidence import follow
from rulespec.checks.search.results import LONGEST_GAME, Circle, Searched, Spot, Trail
from rulespec.checks.search.workshop import Order
from rulespec.engine.machine import options_of
from rulespec.native import exploring as x
from rulespec.native.code import Buffer, buffer
from rulespec.native.context import DECLINED, FIRST_FAULT
from rulespec_compiler.core import program as p
from rulespec_compiler.diagnostics import Span
from rulespec_compiler.layout import POINT, TICKS
from rulespec_compiler.model.rules import Claim

CALL_WORK = 12
MOST_JUDGED = 3
LEAST_TIMED = 0.05
"""Seconds of play from which the time of the rest is foretold."""
RARE = 200
"""An action is rare if it was taken in fewer than one move in so many."""


@attrs.define(eq=False)
class Start:
    """A position to go on from, with the policy that led there."""

    position: Buffer
    trail: Trail
    turns: int
    policy: int
    tries: int = 0


class Walker:
    """`keep` is given each position at which something is new, with the cells that say what."""

    def __init__(self, searched: Searched, order: Order, seed: int) -> None:
        self.searched, self.luck = searched, random.Random(seed)
        self._order, self.native, self.code = order, order.native, order.code()
        native = order.native
        gauges, world = searched.probed.gauges, searched.study.world
        self.faults = native.faults(order.build)
        self.work = self.declined = 0
        self._foretold = self._counted = 0
        self._seconds = 0.0
        self.keep: Callable[[Start, Buffer], None] | None = None
        self.stride = 8
        self.totals = [0] * native.tallies.size
        self.move_work = 1 + len(native.program.blocks) / 200 + self.code.size / 600
        blocks = [
            (at, native.program.block(number)) for number, at in native.tallies.blocks.items()
        ]
        steps = [(at, step) for at, block in blocks for step in block.operations]
        turns = [at for at, step in steps if isinstance(step, p.Enter) and step.what == "turn"]
        self._loops = [(at, step.fault.span) for at, step in steps if isinstance(step, p.Tick)]
        self._m, self._w = buffer(3 * self.code.size), buffer(x.WALK_WORDS)
        self._w[x.GAUGES], self._w[x.UNSEEN] = len(gauges), len(self.totals)
        self._w[x.TURN_MARKS] = len(turns)
        self._trail, self._options = buffer(2 * LONGEST_GAME + 2), buffer(len(self.totals))
        self._visits = buffer(len(world.things))
        self._news = buffer(len(self.totals) + 3 * len(gauges) + 2 * len(world.things))
        self._tables = (
            self._options,
            array.array("q", [*turns, 0]),
            array.array("q", range(len(self.totals))),
            buffer(x.CELLS * len(gauges)),
            self._visits,
            self._family_bits(),
            self._news,
        )
        self.weigh_options()

    def _family_bits(self) -> Buffer:
        world = self.searched.study.world
        bits = buffer(len(world.things))
        for index, family in enumerate(world.families):
            for place in family.places.values():
                bits[place] = 4 << index % (x.KNOWN_BIT - 2)
        bits[world.box], bits[world.out] = 0, 2
        return bits

    def spot(self, status: int) -> Spot:
        found = self.faults[status - FIRST_FAULT]
        return "always-failed" if isinstance(found, Claim) else found.code, found.span

    def gather(self) -> list[int]:
        """Gives the tallies since the last time, and adds them to the totals."""
        counts = self.code.take_tallies()
        self.totals = [total + count for total, count in zip(self.totals, counts, strict=True)]
        return counts

    def hasten(self, ahead: float) -> None:
        """Takes faster code if the work `ahead` repays it. The search itself stays the same."""
        is_timed = self._seconds > LEAST_TIMED
        code = self._order.code(self._seconds * ahead / self.work if is_timed else 0)
        if code is not self.code:
            code.take_over(self.code)
            self.code = code

    def weigh_options(self) -> None:
        """Tells the kernel which options are one action, and which actions have been rare."""
        evaluator, taken, options = self.searched.engine.evaluator, Counter[str](), {}
        for (number, index), at in self.native.tallies.options.items():
            decision = evaluator.decision(number)
            option = options_of(decision)[index]
            name = option.name if option.kind == "action" else f"{decision.name} {option.name}"
            taken[name] += self.totals[at]
            options[at] = name, option.kind == "give_up"
        numbers, total = {name: number for number, name in enumerate(taken)}, taken.total()
        for at, (name, gives_up) in options.items():
            flags = x.IS_RARE * (taken[name] * RARE < total) + x.GIVES_UP * gives_up
            self._options[at] = numbers[name] * x.ACTION + flags

    def walk(
        self, start: Start | None, policy: int, length: int, climb: int = 0
    ) -> tuple[int, Trail]:
        """From the setup, if there is no start. Gives how the walk stopped, and its trail."""
        w, size = self._w, self.code.size
        w[x.LUCK], w[x.DICE] = self.luck.getrandbits(63), self.luck.getrandbits(63)
        w[x.POLICY], w[x.IS_NEW], w[x.TURNS] = policy, start is None, start.turns if start else 0
        w[x.CLIMB], w[x.RUN], w[x.KEPT], w[x.WINDOW] = climb, 0, 0, 4
        if start:
            self._m[:size] = start.position
        return self.walk_on(start.trail if start else None, length)

    def walk_on(self, trail: Trail | None, length: int) -> tuple[int, Trail]:
        w, m, policy = self._w, self._m, self._w[x.POLICY]
        w[x.LEFT], w[x.STRIDE] = length, self.stride if self.keep else 0
        watching = w[x.GAUGES] * self.move_work / 30 / self.stride if self.keep else 0
        while True:
            started = time.thread_time()
            stop = self.code.call(x.wander, m, w, self._trail, *self._tables)
            self._seconds += time.thread_time() - started
            steps = w[x.STEPS]
            trail = Trail(trail, self._trail[: 2 * steps], (trail.moves if trail else -1) + steps)
            foretold = CALL_WORK + int((steps + w[x.TRIED]) * self.move_work + steps * watching)
            self.work += foretold
            self._foretold += foretold
            self._counted += self.code.rests * REST_WORK
            self.work = max(self.work, work_done(self._foretold, self._counted))
            self.searched.moves += steps
            if stop != x.FOUND_NEWS:
                self._note(stop, trail)
                return stop, trail
            assert self.keep
            found = Start(m[: self.code.size], trail, w[x.TURNS], policy)
            self.keep(found, self._news[: w[x.NEWS]])

    def _note(self, stop: int, trail: Trail) -> None:
        searched, w, m = self.searched, self._w, self._m
        if stop == x.OVER:
            searched.end(m[searched.engine.ending_at], w[x.WINNERS].bit_count(), trail)
        elif stop == x.FAULT and self.code.status == DECLINED:
            self._judge(trail)
        elif stop == x.FAULT:
            self.work += m[TICKS] // 8
            searched.fault(self.spot(self.code.status), trail)
        elif stop == x.CIRCLE:
            line = searched.engine.evaluator.decision(m[POINT]).line.span
            found = Circle(trail, w[x.RUN] - w[x.KEPT], line, w[x.ACTORS].bit_count() == 1)
            known = searched.circles.setdefault((line, found.is_one_player), found)
            if trail.moves < known.trail.moves:
                searched.circles[line, found.is_one_player] = found

    def _judge(self, trail: Trail) -> None:
        """What native code declines may be a fault, which only the interpreter can tell."""
        searched = self.searched
        if len(searched.judged) < MOST_JUDGED:
            _, fault = searched.judged[trail] = follow(searched, trail)
            if fault:
                searched.fault((fault.code, fault.span), trail)
                return
        self.declined += 1

    def whole_game(self, policy: int) -> None:
        half = LONGEST_GAME // 2
        stop, trail = self.walk(None, policy, half)
        if stop != x.PAUSED or self.searched.endless:
            return
        self.gather()
        stop, trail = self.walk_on(trail, half)
        counts = self.gather()
        if stop == x.PAUSED:
            going: set[Span] = {span for at, span in self._loops if counts[at]}
            self.searched.endless = trail, going

    def finish(self) -> None:
        self.gather()
        searched = self.searched
        searched.counts.update({x: self.totals[at] for x, at in self.native.tallies.claims.items()})
        # A card that went from a deck straight out of the game was drawn, and so was in play.
        visits = ((card, self._visits[card]) for card in searched.study.world.cards)
        searched.cards = {card for card, bits in visits if bits.bit_count() > 1}
