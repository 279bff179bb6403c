"""Lowers `announce`. The guards are tested at once; a second announcement waits in a queue."""

from __future__ import annotations

import attrs

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make
from rulespec_compiler.core import program as p
from rulespec_compiler.diagnostics import error
from rulespec_compiler.graph import definitions, flow, values
from rulespec_compiler.graph.context import Env, fault
from rulespec_compiler.graph.frames import Frames, Procedure, is_free
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types
from rulespec_compiler.model import statements as s

LONGEST_QUEUE = 32


def announce(f: Frames, line: s.Announce, env: Env) -> None:
    event, context = line.event, f.context
    if not event.triggers:
        return
    given = [f.remember("given", values.lower_any(one, env), line.span) for one in line.arguments]
    arguments = definitions.spread(event.parameters, given)
    guards = [definitions.apply(_guard(one, env), arguments, env) for one in event.triggers]
    handler, after = _handler(f, event), f.new()
    if _may_lapse(f, event):
        guards.append(f.is_out(env))
    if context.survey.is_queued(event):
        with f.when(make.not_(is_free(handler))):
            _enqueue(f, line, _queues(f, event, handler), [env.you, *arguments, *guards])
            f.jump(after)
    f.enter(handler, [*arguments, *guards], env.you)
    f.resume(event.triggers, line.span, env)
    f.fall_into(after)


def _may_lapse(f: Frames, event: rules.Event) -> bool:
    """Whether the player who announces it can be eliminated while it waits."""
    return f.context.eliminated is not None and f.context.survey.is_queued(event)


def _guard(trigger: rules.Routine, env: Env) -> c.Function:
    def test(inner: Env) -> c.Expr:
        return values.lower(trigger.guard, inner) if trigger.guard else make.YES

    made: c.Function = env.context.once(
        (trigger, "guard"),
        lambda: definitions.function(trigger.name, trigger.parameters, test, env),
    )
    return made


def _handler(f: Frames, event: rules.Event) -> Procedure:
    """Runs the triggers whose guards held, and then those of each announcement that waits."""
    context = f.context
    flags: list[e.Variable] = context.once(
        (event, "flags"),
        lambda: [e.Variable(one.name, types.TRUTH, one.span) for one in event.triggers],
    )

    was_out = context.once((event, "out"), lambda: e.Variable("was out", types.TRUTH, event.span))

    def triggers(env: Env) -> None:
        arguments = [env.values[parameter] for parameter in event.parameters]
        with f.region((), env, acts=True):
            for trigger, flag in zip(event.triggers, flags, strict=True):
                is_due = env.values[flag]
                assert not isinstance(is_due, dict)
                with f.when(is_due):
                    flow.run(f, trigger, arguments, trigger.span, env)

    def drain(env: Env) -> None:
        queues = _queues(f, event, handler)
        if _may_lapse(f, event):
            f.was_out = make.load(handler.parameters[-1])

        def forget(_: Env) -> None:
            for queue in queues:
                f.clear(queue)

        with f.region((), env, forget), f.looping(event.span) as again:
            with f.when(make.any_of([make.not_(f.is_out(env)), f.was_out])):
                triggers(env)
            with f.when(make.not_(make.is_empty(make.load(queues[0])))):
                f.tick(event.span)
                for slot, queue in zip([handler.you, *handler.parameters], queues, strict=True):
                    _dequeue(f, slot, queue)
                f.close(p.Jump(again))

    secret = any(trigger in context.survey.in_secret for trigger in event.triggers)
    body = drain if context.survey.is_queued(event) else triggers
    variables = [*event.parameters, *flags, *([was_out] if _may_lapse(f, event) else [])]
    shared = event if any(map(context.survey.names_branches, event.triggers)) else None
    handler = f.procedure(event, None, variables, body, secret, shared)
    return handler


def _queues(f: Frames, event: rules.Event, handler: Procedure) -> list[c.Slot]:
    """A queue for `you`, for each argument and for each guard."""

    def declare() -> list[c.Slot]:
        queues = []
        for slot in (handler.you, *handler.parameters):
            if isinstance(slot.type, types.Many):
                message = f"`{event.name}` can happen inside itself, so it cannot carry a list."
                raise error("wrong-type", event.span, message, "Announce it once for each item.")
            queues.append(
                f.context.slot(f"waiting {slot.name}", types.Many(slot.type, LONGEST_QUEUE))
            )
        f.running += queues
        return queues

    found: list[c.Slot] = f.context.once((event, "queues"), declare)
    return found


def _enqueue(f: Frames, line: s.Announce, queues: list[c.Slot], entry: list[c.Expr]) -> None:
    message = f"More than {LONGEST_QUEUE} `{line.event.name}` events are waiting to be handled."
    endless = fault(
        "endless-loop", line.span, message, "Give its triggers a condition that stops them."
    )
    room = make.number(LONGEST_QUEUE)
    f.require(make.compare("<", make.count(make.load(queues[0])), room), endless)
    for queue, value in zip(queues, entry, strict=True):
        f.store(queue, make.take(make.concatenate(make.load(queue), make.list_of([value])), room))


def _dequeue(f: Frames, slot: c.Slot, queue: c.Slot) -> None:
    waiting = make.load(queue)
    f.store(slot, make.item(waiting, make.number(0)))
    rest = make.range_(make.number(1), make.arithmetic("-", make.count(waiting), make.number(1)))
    f.store(
        queue,
        attrs.evolve(make.each(rest, lambda index: make.item(waiting, index)), type=queue.type),
    )
