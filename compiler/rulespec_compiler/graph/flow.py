"""Lowers blocks of statements: guards, loops, turns, cases and calls."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import assert_never

import attrs

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make
from rulespec_compiler.core import program as p
from rulespec_compiler.diagnostics import Span
from rulespec_compiler.graph import (
    chance,
    contents,
    decisions,
    definitions,
    events,
    lookups,
    secrecy,
    tracks,
    transfers,
    turns,
    values,
)
from rulespec_compiler.graph.context import Env, Lowered
from rulespec_compiler.graph.frames import Frames
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import heads, rules, types, walk
from rulespec_compiler.model import statements as s


def block(
    f: Frames, lines: s.Block, env: Env, names: Sequence[str] = (), is_timed: c.Expr = make.YES
) -> None:
    finals = [line for line in lines if isinstance(line, s.Finally)]

    def cleanup(known: Env) -> None:
        for final in finals:
            is_due = make.any_of([make.not_(f.is_out(known)), f.was_out])
            with (
                f.when(is_due if final.is_added and not f.finishing else make.YES),
                f.tidying_up(known, final.span),
            ):
                block(f, final.body, known)

    with f.region(names, env, cleanup, is_timed=is_timed) as envs:
        index = len(f.regions) - 1
        while lines:
            if isinstance(lines[0], s.Choose):
                head, lines = heads.split_choice(lines, env.world)
                env = decisions.choose(f, head, index, env)
            else:
                env, lines = statement(f, lines[0], env), lines[1:]
        envs[-1] = env


def statement(f: Frames, line: s.Statement, env: Env) -> Env:
    """Lowers one line, and gives the names that the lines below it know."""
    if isinstance(line, s.Remark | s.Finally):
        return env
    if isinstance(line, s.Let):
        f.context.lets[line.variable] = line.value
        inner = chance.take(f, line.value, env, in_order=isinstance(line.value.type, types.Many))
        value = f.remember(line.variable.name, values.lower_any(line.value, inner), line.span)
        return env.knowing(line.variable, value)
    active = definitions.applies(line, chance.take(f, line.guard, env))
    with f.when(active), f.region([line.name] if line.name else [], env):
        if isinstance(line, s.Repeat | s.TakeTurns | s.Decide) or line.repetition is None:
            _once(f, line, env)
        else:
            with repeating(f, line.repetition, line.span, env) as count:
                count()
                _once(f, line, env)
    if isinstance(line, s.Reveal) and isinstance(line.what, e.Local) and not line.audience:
        return (
            attrs.evolve(env, shown=env.shown | {line.what.variable}) if active is make.YES else env
        )
    return env


@attrs.frozen
class Pass:
    """Calling it counts the pass that is under way. `after` is the way out of the loop."""

    f: Frames
    counter: c.Slot | None
    after: int

    def __call__(self) -> None:
        if self.counter:
            self.f.increase(self.counter)


@contextlib.contextmanager
def repeating(
    f: Frames, how: s.Repetition, span: Span, env: Env, counted: bool = False
) -> Iterator[Pass]:
    written = how.exactly or how.at_most
    limit = written and f.keep("limit", values.lower(written, chance.take(f, written, env)), span)
    counter = f.counter("passes") if limit or counted else None
    with f.looping(span) as again:
        after = f.new()
        if limit and counter:
            spent = make.compare(">=", make.load(counter), make.present(limit))
            f.jump_if(make.all_of([make.not_(make.is_none(limit)), spent]), after)
        if how.until:
            f.jump_if(values.lower(how.until, chance.take(f, how.until, env)), after)
        f.tick(span)
        yield Pass(f, counter, after)
    f.close(p.Jump(again), after)


def _once(f: Frames, line: s.Statement, env: Env) -> None:
    match line:
        case s.Step():
            block(f, line.body, env)
        case s.Cases():
            _cases(f, line, env)
        case s.Repeat():
            _repeat(f, line, env)
        case s.ForEach():
            _for_each(f, line, env)
        case s.TakeTurns():
            turns.take(f, line, env)
        case s.Together():
            turns.together(f, line, env)
        case s.Do() | s.DoEffect():
            _do(f, line, env)
        case s.End():
            f.end(line.block, line.span, env)
        case s.Announce():
            events.announce(f, line, chance.take(f, line.arguments, env))
        case s.Decide():
            decisions.decide(f, line, env)
        case s.Change() | s.Roll() | s.Eliminate():
            tracks.change(f, line, env)
        case s.Move() | s.Deal() | s.Swap() | s.Shuffle() | s.Reveal() | s.Arrange():
            transfers.lower(f, line, env)
        case s.Remark() | s.Finally() | s.Let() | s.Choose() | s.Require() | s.Offer():
            raise AssertionError(line)  # The checker keeps these inside heads and menus.
        case _:
            assert_never(line)


def case(f: Frames, line: s.Case, env: Env, is_public: c.Expr = make.YES) -> None:
    if line.name:
        f.emit(p.Enter("case", line.name, line.span, None if is_public is make.YES else is_public))
    block(f, line.body, env, [line.name] if line.name else [])


def _cases(f: Frames, line: s.Cases, env: Env) -> None:
    after = f.new()
    is_public: c.Expr = make.YES
    for one in line.cases:
        fits = definitions.applies(one, chance.take(f, one.guard, env))
        is_public = make.all_of([is_public, secrecy.is_public(fits, f.context)])
        with f.when(fits):
            case(f, one, env, is_public)
            f.jump(after)
    f.fall_into(after)


def _repeat(f: Frames, line: s.Repeat, env: Env) -> None:
    track = line.counter.what if line.counter else None
    is_turns = track and track.name == "turn"
    with (
        turns.keeping_uses(f, line, env) if is_turns else contextlib.nullcontext() as forget_uses,
        repeating(f, line.repetition or s.Repetition(), line.span, env, bool(track)) as count,
    ):
        count()
        if forget_uses:
            forget_uses()
        if isinstance(track, rules.Track) and count.counter:
            f.store(f.context.track(track), make.load(count.counter))
            f.emit(p.Enter("pass", track.name, line.span, make.load(count.counter)))
            f.changed(f.context.track(track))
        with f.turn(env) if is_turns else contextlib.nullcontext(make.YES) as is_timed:
            block(f, line.body, env, [track.name] if track else [], is_timed)


def _for_each(f: Frames, line: s.ForEach, env: Env) -> None:
    items = values.selection(line.binding, chance.take(f, line.binding, env, in_order=True))
    is_seats = make.ids(items) <= env.world.player_type.ids and f.context.eliminated

    def body(item: c.Expr) -> None:
        secrecy.note_secret(item, items, f.context)
        with f.when(contents.is_in_game(item, f.context) if is_seats else make.YES):
            block(f, line.body, env.knowing(line.binding.variable, item))

    if not make.many(items).most:
        return
    if is_seats and not _is_others(line.binding.source):
        with f.apart_from(env, finishing=True):
            f.for_each(items, line.span, body)
    else:
        f.for_each(items, line.span, body)


def _is_others(players: e.Expr) -> bool:
    """Whether it is `others`, or some of them, in any order."""
    match players:
        case (
            e.InOrder(items=inner)
            | e.Each(binding=e.Binding(source=inner))
            | e.Arithmetic(operator="-", left=inner)
        ):
            return _is_others(inner)
    return isinstance(players, e.Word) and players.word == "others"


@contextlib.contextmanager
def asked(f: Frames, player: e.Expr | None, env: Env) -> Iterator[Env]:
    """The names inside `ask P to ...`. A player who is out is not asked."""
    if player is None:
        yield env
        return
    who = f.keep("asked", values.needed(player, chance.take(f, player, env)), player.span)
    f.require_own(who, player.span)
    with f.when(contents.is_in_game(who, f.context)), f.acting(who, (), env) as inner:
        yield inner


def _do(f: Frames, line: s.Do | s.DoEffect, env: Env) -> None:
    if isinstance(line, s.Do):
        if line.call:
            env = chance.take(f, line.call.arguments, env)
            arguments = [values.lower_any(argument, env) for argument in line.call.arguments]
            with asked(f, line.player, env) as inner:
                run(f, line.call.routine, arguments, line.span, inner)
        return
    lowered = values.lower(line.effect, chance.take(f, line.effect, env))
    effect = f.keep("effect", lowered, line.span)
    told = make.if_(secrecy.is_public(lowered, f.context), effect, make.none(effect.type))
    calls = {id_: f.context.rules.effects[id_] for id_ in sorted(make.ids(effect))}
    with asked(f, line.player, env) as inner, f.when(make.not_(make.is_none(effect))):
        f.emit(p.Enter("effect", "effect", line.span, told))
        after = f.new()
        for routine in dict.fromkeys(call.routine for call in calls.values()):
            own = {id_: call for id_, call in calls.items() if call.routine is routine}
            with f.when(make.among(effect, frozenset(own))):
                run(f, routine, _effect_arguments(effect, own, routine, env), line.span, inner)
                f.jump(after)
        f.fall_into(after)


def _effect_arguments(
    effect: c.Expr, calls: dict[int, s.Call], routine: rules.Routine, env: Env
) -> list[Lowered]:
    """The arguments of one rule, looked up by which of its calls the effect is."""
    key, given = make.assume(effect, types.Thing(frozenset(calls))), []
    for index, parameter in enumerate(routine.parameters):
        table = rules.Table(parameter.name, None, (), parameter.type)
        for id_, call in calls.items():
            value = env.context.evaluator.value(call.arguments[index], {})
            table.rows[(id_,)] = rules.Row((id_,), value, call.span)

        def entry(sort: int | None, table: rules.Table = table) -> c.Expr:
            return lookups.table(table, [key], sort, routine.span, env.context)

        type_ = parameter.type
        counts: Lowered = (
            {x: entry(x) for x in type_.sorts} if isinstance(type_, types.Amount) else entry(None)
        )
        given.append(counts)
    return given


def run(
    f: Frames, routine: rules.Routine, arguments: Sequence[Lowered], span: Span, env: Env
) -> None:
    """Calls a phase or a rule."""

    def body(inner: Env) -> None:
        if routine.role == "phase":
            f.emit(p.Enter("phase", routine.name, routine.span))
        block(f, routine.body, inner, [routine.name])

    _call(f, routine, "whole", routine.parameters, arguments, body, span, env)


def run_tail(f: Frames, routine: rules.Routine, lines: s.Block, span: Span, env: Env) -> None:
    """Calls the lines after a head, with the names that the head has bound."""
    if all(isinstance(line, s.Remark) for line in lines) and not _is_timed(routine, env):
        return
    read = {local.variable for local in walk.find(lines, e.Local)}
    known = [
        variable for variable in env.values if isinstance(variable, e.Variable) and variable in read
    ]
    # The checker's type for a list can be far looser than the one that lowering has found.
    stand_ins = [
        attrs.evolve(one, type=value.type)
        if isinstance(value := env.values[one], c.Node) and _is_loose(one, routine)
        else one
        for one in known
    ]

    def body(inner: Env) -> None:
        for variable, stand_in in zip(known, stand_ins, strict=True):
            inner = inner.knowing(variable, inner.values[stand_in])
        block(f, lines, inner, [routine.name])

    part = tuple(one.type for one in stand_ins)
    _call(f, routine, part, stand_ins, [env.values[one] for one in known], body, span, env)


def _is_loose(variable: e.Variable, routine: rules.Routine) -> bool:
    return variable not in routine.parameters and isinstance(
        variable.type, types.Many | types.Number
    )


def _is_timed(routine: rules.Routine, env: Env) -> bool:
    game = env.context.rules
    moments = [
        *(ending.moment for ending in game.endings),
        *(claim.moment for claim in game.claims),
    ]
    return any(moment and moment.block == routine.name for moment in moments)


def _call(
    f: Frames,
    routine: rules.Routine,
    part: object,
    variables: Sequence[e.Variable],
    arguments: Sequence[Lowered],
    body: Callable[[Env], None],
    span: Span,
    env: Env,
) -> None:
    survey = f.context.survey
    depth = survey.depth(routine) if survey.re_enters(routine) else 1
    secret = routine in survey.in_secret
    given = definitions.spread(variables, arguments)
    hidden: tuple[int, ...] = ()
    shared = routine if survey.re_enters(routine) and survey.names_branches(routine) else None
    if survey.names_branches(routine) and not shared:
        # Told a secret, it must keep its cases from the log, so it is written once more.
        hidden = tuple(at for at, x in enumerate(given) if secrecy.tells_a_secret(x, f.context))
    copies = [
        f.procedure((routine, part, level, hidden), routine, variables, body, secret, shared)
        for level in range(depth)
    ]
    f.call(copies, routine, given, span, env)
