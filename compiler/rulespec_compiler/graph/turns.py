"""Lowers `take turns` and `at the same time`."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make
from rulespec_compiler.core import program as p
from rulespec_compiler.graph import (
    chance,
    contents,
    flow,
    lookups,
    values,
)
from rulespec_compiler.graph.context import Env, fault
from rulespec_compiler.graph.frames import Frames
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import statements as s
from rulespec_compiler.model import types


def take(f: Frames, line: s.TakeTurns, env: Env) -> None:
    context = f.context
    order = _Laps(f, line, env) if line.in_laps else _Clockwise(f, line, env)
    with (
        keeping_uses(f, line, env) as forget_uses,
        flow.repeating(f, line.repetition or s.Repetition(), line.span, env) as count,
    ):
        you, takes_part = make.load(order.seat), order.arrive(count.after)
        with f.when(make.all_of([contents.is_in_game(you, context), takes_part])):
            count()
            forget_uses()
            f.emit(p.Enter("turn", "turn", line.span, you))
            with f.turn(env) as is_timed, f.acting(you, ["turn"], env, is_timed) as inner:
                flow.block(f, line.body, inner)
        order.go_on()


@contextlib.contextmanager
def keeping_uses(f: Frames, line: s.Line, env: Env) -> Iterator[Callable[[], None]]:
    """Goes around turns, and gives what starts the count of `uses_this_turn` afresh.

    Turns inside a turn, such as bids, must not make the outer turn forget what it has used.
    """
    uses = [f.context.uses(routine) for routine in f.context.survey.counted]
    is_in_play = f.routine is not None and f.routine.role == "play" and make.known(env.you) == 0
    is_outermost = is_in_play and not any("turn" in region.names for region in f.regions)
    saved = [] if is_outermost else [(x, f.keep(x.name, make.load(x), line.span)) for x in uses]

    def restore(_: Env) -> None:
        for slot, value in saved:
            f.store(slot, value)

    def forget() -> None:
        for slot in uses:
            f.clear(slot)

    with f.region((), env, restore):
        yield forget


def _seats(f: Frames, among: e.Expr | None, env: Env) -> c.Expr:
    if among is None:
        return make.things(env.world.player_ids)
    return values.lower(among, chance.take(f, among, env))


def _is_one(players: e.Expr) -> bool:
    return isinstance(players, e.Convert) and isinstance(players.operand.type, types.Thing)


class _Clockwise:
    def __init__(self, f: Frames, line: s.TakeTurns, env: Env) -> None:
        self.f, self.line, self.env = f, line, env
        self.seat = f.context.local("seat", env.world.player_type)
        start = line.start and values.needed(line.start, chance.take(f, line.start, env))
        f.store(self.seat, start or make.thing(1))
        self.visited = f.counter("seats passed") if line.once_each else None

    def arrive(self, way_out: int) -> c.Expr:
        """Leaves if the turns are over, and gives whether the player in the seat takes part."""
        f, takers = self.f, _seats(self.f, self.line.among, self.env)
        if self.visited:
            everyone = make.number(self.env.world.players)
            f.jump_if(make.compare(">=", make.load(self.visited), everyone), way_out)
            f.increase(self.visited)
        else:
            f.jump_if(make.is_empty(contents.in_game(takers, f.context)), way_out)
        return make.contains(takers, make.load(self.seat)) if self.line.among else make.YES

    def go_on(self) -> None:
        self.f.store(self.seat, lookups.successor(make.load(self.seat), 1, self.f.context))


class _Laps:
    def __init__(self, f: Frames, line: s.TakeTurns, env: Env) -> None:
        self.f, self.line, self.env = f, line, env
        self.seat = f.context.local("seat", env.world.player_type)
        self.done = f.counter("seats passed")

    def arrive(self, way_out: int) -> c.Expr:
        f, line, done = self.f, self.line, make.load(self.done)
        with f.when(make.compare("==", done, make.number(0))):
            seats = values.fit(_seats(f, line.among, self.env), self._players, line.span, self.env)
            self._require_next_in_game(seats)
            order = values.ordered(contents.in_game(seats, f.context), line.ordered_by, self.env)
            self.lap = f.keep("order", order, line.span)
        f.jump_if(make.compare(">=", done, make.count(self.lap)), way_out)
        if make.many(self.lap).most:
            f.store(self.seat, make.item(self.lap, done))
        return make.YES

    def _require_next_in_game(self, seats: c.Expr) -> None:
        """Where the rules name one player, nobody can tell who follows if that one is out."""
        f, named = self.f, self.line.among
        if self.line.once_each or not (f.context.eliminated and named and _is_one(named)):
            return
        everyone = make.things(self.env.world.player_ids)
        is_missing = [
            make.not_(make.is_empty(x)) for x in (seats, contents.in_game(everyone, f.context))
        ]
        is_missing.append(make.is_empty(contents.in_game(seats, f.context)))
        message = f"`{named.span.text}` is next, but is out of the game."
        fix = f"After `eliminate`, say who is next instead, as in `{named.span.text}.next`."
        f.require(make.not_(make.all_of(is_missing)), fault("player-out", named.span, message, fix))

    def go_on(self) -> None:
        f = self.f
        f.increase(self.done)
        if not self.line.once_each:
            with f.when(make.compare(">=", make.load(self.done), make.count(self.lap))):
                f.clear(self.done)

    @property
    def _players(self) -> types.Many:
        return types.Many(self.env.world.player_type, types.LARGEST)


def together(f: Frames, line: s.Together, env: Env) -> None:
    context, actor, was_secret = f.context, f.context.actor, f.secret
    assert actor
    seats = _seats(f, line.among, env)
    seats = f.keep("seats", contents.in_game(make.distinct(seats), context), line.span)
    if was_secret:
        message = "Players are acting at the same time already."
        nested = fault("not-own", line.span, message, "Put one `at the same time` after the other.")
        f.require(make.is_none(make.load(actor)), nested)

    def part(player: c.Expr) -> None:
        forget_uses()
        f.store(actor, player)
        f.secret = True
        with f.acting(player, (), env, shuts_in=True) as inner:
            flow.block(f, line.body, inner)
        f.secret = was_secret

    def unveil(_: Env) -> None:
        f.clear(actor)
        f.emit(p.Conceal(opens=False))

    with keeping_uses(f, line, env) as forget_uses, f.region((), env, unveil):
        f.emit(p.Conceal(opens=True))
        f.fall_into(f.new())
        f.for_each(seats, line.span, part)
    f.changed()
