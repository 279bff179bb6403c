"""Lowers an example to a script, whose parts run on the same graph as the game."""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make
from rulespec_compiler.core import program as p
from rulespec_compiler.diagnostics import Span
from rulespec_compiler.graph import flow, heads, values
from rulespec_compiler.graph.context import Env, Lowered
from rulespec_compiler.graph.frames import Frames
from rulespec_compiler.model import acting, rules, types
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import statements as s


def script(f: Frames, example: rules.Example, resets: list[int]) -> p.Script:
    """Adds to `resets` the blocks that must first abandon whatever is running."""
    context, steps = f.context, list[p.ExampleStep]()
    you = context.shared("you in an example", context.world.player_type)
    you.start = 1
    entry = f.begin(None)
    if setup := context.rules.routines.get("setup"):
        flow.run(f, setup, (), setup.span, Env(context))
    env = Env(context, make.load(you), peeks=True)
    for line in example.lines or ():
        start = f.begin(None)
        f.lenient = True
        match line:
            case s.Let():
                env = flow.statement(f, line, env)
                steps.append(p.Prepare(line, start))
            case s.Given():
                f.quiet = True
                if line.you:
                    f.store(you, values.needed(line.you, env))
                for change in line.changes:
                    flow.statement(f, change, env)
                steps += [p.Prepare(line, start), *_probes(line, line.facts, env)]
            case s.Start():
                resets.append(start)
                f.fall_into(f.new())
                f.store(f.playing, make.YES)
                _start(f, line.statement, attrs.evolve(env, peeks=False))
                steps.append(p.Begin(line, start))
            case s.Answer():
                given = tuple(tuple(values.lower(x, env) for x in one) for one in line.arguments)
                steps.append(p.Respond(line, given, values.maybe(line.by, env)))
            case s.Expect():
                steps += _probes(line, line.condition, env)
    return p.Script(example, entry, tuple(steps))


def _start(f: Frames, line: s.Statement, env: Env) -> None:
    """What needs nobody to be acting runs on nobody's turn, as it does in play."""
    if isinstance(line, s.Do) and not any(acting.uses_of_you(line, f.context.rules, set())):
        env = env.acting(make.none(f.context.seat))
    is_a_turn = make.known(env.you) != 0 or getattr(line, "player", None)
    if is_a_turn and (depth := f.turns_under_way):
        f.increase(depth)
    with f.region((), env, acts=True):
        flow.block(f, (line,), env)
    if isinstance(line, s.Do) and line.call and line.call.routine.role == "play":
        f.finish(f.context.rules.endings[-1])


def _probes(line: s.Expect | s.Given, fact: e.Expr, env: Env) -> Iterator[p.Probe]:
    if isinstance(fact, e.Logic) and fact.operator == "and":
        for operand in fact.operands:
            yield from _probes(line, operand, env)
        return
    test = fact.operand if isinstance(fact, e.Not) else fact
    refusals = (
        heads.ways(test, env, values.needed(test.player, env)) if isinstance(test, e.Can) else []
    )
    yield p.Probe(
        line, fact.span, values.lower(fact, env), tuple(_actual(test, env)), tuple(refusals)
    )


def _actual(test: e.Expr, env: Env) -> Iterator[tuple[Span, Lowered]]:
    sides: tuple[e.Expr, ...] = ()
    match test:
        case e.Compare():
            sides = (test.left, test.right)
        case e.IsIn():
            sides = (test.item, test.collection)
        case e.Fullness() | e.IsA():
            sides = (test.subject,)
    for side in sides:
        if isinstance(side.type, types.Place):
            sorts = env.world.sorts_in(side.type.ids)
            type_ = types.Amount(sorts) if sorts else types.EMPTY
            side = e.Convert("contents", side, type=type_, span=side.span)
        value = values.lower_any(side, env)
        is_written_out = isinstance(side, e.Constant | e.ListOf | e.AmountOf | e.Range)
        if not is_written_out or (side is sides[0] and not isinstance(value, c.Const)):
            yield side.span, value
