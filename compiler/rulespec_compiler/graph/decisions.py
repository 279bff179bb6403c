"""Lowers `must`, `may` and `choose` to decisions, and each of their options to what follows it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import attrs

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make, walk
from rulespec_compiler.core import program as p
from rulespec_compiler.graph import (
    chance,
    contents,
    definitions,
    flow,
    heads,
    secrecy,
    transfers,
    values,
)
from rulespec_compiler.graph.context import Context, Env, each_part, fault
from rulespec_compiler.graph.costs import Cost
from rulespec_compiler.graph.frames import Frames
from rulespec_compiler.model import heads as model_heads
from rulespec_compiler.model import rules, types
from rulespec_compiler.model import statements as s

Settle = Callable[[Env], Env]
"""Turns the names of a head, which are temps, into the slots that hold them after the move."""


def decide(f: Frames, line: s.Decide, env: Env) -> None:
    routes, call = heads.routes(line.call), line.call
    limited = dict.fromkeys(offer for route in routes for offer in route if offer.at_most)
    limits = {offer: f.counter(f"times {offer.call.routine.name} was taken") for offer in limited}
    taken = f.counter("moves made") if line.otherwise else None
    declined = f.new()

    def ask() -> None:
        outer = chance.take(f, (call.arguments, call.choices), env)
        for given in (*call.arguments, *call.choices) if line.player else ():
            if not isinstance(given.type, types.Amount):
                outer = outer.knowing(
                    given, f.keep("given", values.lower(given, outer), given.span)
                )
        with flow.asked(f, line.player, outer) as inner:
            if f.finishing:
                f.jump_if(make.not_(contents.is_in_game(inner.you, f.context)), declined)
            _offer(f, line, limits, declined, inner)
            if taken:
                f.increase(taken)

    if line.repetition:
        with flow.repeating(f, line.repetition, line.span, env) as count:
            count()
            ask()
    else:
        ask()
    f.fall_into(declined)
    if line.otherwise and taken:
        untouched = make.compare("==", make.load(taken), make.number(0))
        with f.when(make.all_of([untouched, definitions.applies(line.otherwise, env)])):
            flow.case(f, line.otherwise, env)


def _offer(
    f: Frames, line: s.Decide, limits: dict[s.Offer, c.Slot], declined: int, env: Env
) -> None:
    start, after, options = f.fall_into(f.new()), f.new(), []
    you, name = make.present(env.you), line.call.routine.name
    for route in heads.routes(line.call):
        head = heads.build(line.call, route, env, limits)
        path = [line.call.routine, *(offer.call.routine for offer in route)]
        word = (route and route[-1].name) or path[-1].name
        option, settle = _option(f, "action", word, path[-1].span, head)
        options.append(attrs.evolve(option, routine=path[-1], menus=tuple(path[:-1])))
        for offer in route:
            if offer in limits:
                f.increase(limits[offer])
        if head.later:
            _steps(f, head, settle, path[-1], start)
        _carry_out(f, head, settle, path, line, env)
        f.jump(after)
    nothing = declined
    if not line.may and not line.if_possible:
        message = f"{{0}} must do `{name}`, but has no legal way to."
        nothing = _dead_end(
            f, line, message, "Add `, if possible`, or an action that is always allowed.", you
        )
    decline = p.Option("pass", "pass", line.span, (), (), declined) if line.may else None
    doubt = _doubt(options, f.context) if line.may else None
    f.at(start)
    f.close(p.Decision(name, line, you, tuple(options), nothing, decline, doubt), after)


def _dead_end(f: Frames, line: s.Line, message: str, fix: str, player: c.Expr) -> int:
    block = f.at(f.new())
    f.require(make.NO, fault("no-legal-move", line.span, message, fix, player))
    f.close(p.Finish())
    return block


def _doubt(options: list[p.Option], context: Context) -> c.Expr | None:
    """Whether onlookers could think that there is a move. Skipping the player would tell them."""
    doubts: list[c.Expr] = []
    for option in options:
        secret = (i for i, one in enumerate(option.clauses) if secrecy.reads_secrets(one, context))
        at = next(secret, None)
        if at is None:
            continue
        public, clause = option.clauses[:at], option.clauses[at]
        source = clause.source if isinstance(clause, c.Pick) else None
        while isinstance(source, c.Distinct | c.Collect):
            source = source.cards if isinstance(source, c.Distinct) else source.loops[0].source
        if isinstance(source, c.Cards) and isinstance(clause, c.Pick):
            public += (c.Test(make.not_(make.is_empty(source)), clause.reason),)
        doubts.append(c.Exists(public, type=types.TRUTH) if public else make.YES)
    return make.any_of(doubts) if doubts else None


def _option(
    f: Frames, kind: Any, name: str, span: Any, head: heads.Head
) -> tuple[p.Option, Settle]:
    """Starts the block that follows a move, with every name of its head stored."""
    clauses, then = head.close(), f.at(f.new())
    stored: dict[c.Temp, c.Expr] = {}
    shown = []
    for choice in head.choices:
        slot = None
        if choice.line and isinstance(choice.value, c.Temp):
            slot = f.context.local(choice.variable.name, choice.value.type, choice.line.span)
            stored[choice.value] = make.load(slot)
            if choice.blind:
                chance.resolve_unseen(f, slot, head.chooser, choice.line.span)
        shown.append(p.Shown(choice.variable, choice.value, slot, choice.line))
    for clause in clauses:
        if isinstance(clause, c.Bind) and clause.temp.name != heads.POSSIBLE:
            value = walk.substitute(clause.value, stored)
            stored[clause.temp] = f.keep(clause.temp.name, value, span)
            secrecy.note_secret(stored[clause.temp], value, f.context)

    def settle(env: Env) -> Env:
        known = {
            key: each_part(x, lambda part: walk.substitute(part, stored))
            for key, x in env.values.items()
        }
        return attrs.evolve(env, values=known)

    return p.Option(kind, name, span, clauses, tuple(shown), then), settle


def _carry_out(
    f: Frames, head: heads.Head, settle: Settle, path: list[rules.Routine], line: s.Line, env: Env
) -> None:
    """Pays the costs, all worked out first, and then runs the effects."""
    with f.region([menu.name for menu in path[:-1]], env):
        transfers.pay(f, [Cost(move, settle(known)) for move, known in head.pays])
        for routine in path:
            if routine in f.context.survey.counted:
                f.increase(f.context.uses(routine))
        after = f.new()
        for tail in head.tails:
            is_inner = bool(path) and tail.routine is not path[-1]
            # A rule that the head went on into can `end` the action before its own effects run.
            ends = is_inner and path[-1].name in f.context.survey.escapes([tail.routine])
            with f.region([path[-1].name] if ends else [], env):
                flow.run_tail(f, tail.routine, tail.lines, line.span, settle(tail.env))
                done = f.new()
                f.jump(done)
            f.close(p.Jump(after), done)
        f.fall_into(after)


def choose(f: Frames, lines: s.Block, region: int, env: Env) -> Env:
    """A `choose` outside an action's head. `region` is the block that `if possible` skips."""
    first = lines[0]
    assert isinstance(first, s.Choose)
    player = env.you
    if first.player:
        asked = values.needed(first.player, chance.take(f, first.player, env))
        player = f.keep("asked", asked, first.span)
        f.require_own(player, first.span)
    player = make.present(player)
    head, name = heads.Head(player), first.name or first.variable.name
    inner = head.add(lines, chance.take(f, first.binding.source, env))
    before, start, after = f.current, f.new(), f.new()
    option, settle = _option(f, "choice", name, first.span, head)
    _carry_out(f, head, settle, [], first, env)
    f.jump(after)
    if first.if_possible:
        nothing = f.at(f.new())
        f.leave(region, env)
    else:
        message = f"{{0}} must choose `{first.variable.name}`, but there is nothing to choose."
        nothing = _dead_end(
            f, first, message, "Add `, if possible`, or say what happens then.", player
        )
    f.at(before)
    if len(lines) == 1 and (slot := option.shown[0].slot):
        with f.when(make.not_(definitions.applies(first, env))):
            f.store(slot, make.none(slot.type))
            f.jump(after)
    f.fall_into(start)
    f.close(p.Decision(name, first, player, (option,), nothing), after)
    return settle(inner)


def _steps(f: Frames, head: heads.Head, settle: Settle, action: rules.Routine, back: int) -> None:
    """Asks the rest of an action's choices one by one. Giving up leads `back`."""
    assert head.later
    lines, env = head.later[0], settle(head.later[1])
    head.pays = [Cost(move, settle(known)) for move, known in head.pays]
    while lines:
        line = lines[0]
        assert isinstance(line, s.Choose)
        end = next((i for i, x in enumerate(lines) if i and isinstance(x, s.Choose)), len(lines))
        step = heads.Head(head.chooser, pays=head.pays, tails=head.tails)
        options, start = [], f.new()
        if line.how_many == "one":
            f.jump(start)
            env = step.add(lines[:end], env)
        else:
            adding, env = _gather(f, line, step, start, env)
            options.append(adding)
            env = step.add(lines[1:end], env)
        kind = "choice" if line.how_many == "one" else "done"
        last, settle = _option(
            f, kind, "done" if kind == "done" else line.variable.name, line.span, step
        )
        env, lines, then = settle(env), lines[end:], f.current
        head.pays = [Cost(move, settle(known)) for move, known in step.pays]
        head.tails = [attrs.evolve(tail, env=settle(tail.env)) for tail in step.tails]
        give_up = p.Option("give_up", "give_up", line.span, (), (), back, action)
        own = tuple(attrs.evolve(option, routine=action) for option in (*options, last))
        f.at(start)
        f.close(
            p.Decision(line.variable.name, line, head.chooser, own, back, give_up, make.YES), then
        )
    head.tails.append(heads.Tail(action, model_heads.split(action.body, env.world)[1], env))


def _gather(
    f: Frames, line: s.Choose, step: heads.Head, start: int, env: Env
) -> tuple[p.Option, Env]:
    """The option that adds one more to a choice of several. `step` learns when it may be done."""
    source, least, most = heads.offered_set(line, step.chooser, env)
    type_ = types.Many(make.many(source).item, min(make.many(source).most, make.bounds(most)[1]))
    slot = f.context.local(line.variable.name, type_, line.span)
    gathered, reason = make.load(slot), line.name or line.variable.name
    f.clear(slot)
    f.jump(start)

    def is_left(item: c.Expr) -> c.Expr:
        if make.is_distinct(source):
            return make.not_(make.contains(gathered, item))
        has, had = (
            make.count(make.only(x, lambda y: make.compare("==", y, item)))
            for x in (source, gathered)
        )
        return make.compare(">", has, had)

    left = make.distinct(make.only(source, is_left))
    if env.world.has_copies(make.ids(left)):
        left = heads.told_apart(left, True, step.chooser, env)
    adding, item = heads.Head(step.chooser), values.temp_for(line.binding.variable, left)
    adding.test(make.compare("<", make.count(gathered), most), reason, line)
    adding.clauses.append(c.Pick(item, left, c.Reason(reason, line.span, line)))
    adding.choices.append(heads.Choice(line.binding.variable, item, line))
    option, _ = _option(f, "add", line.variable.name, line.span, adding)
    assert option.shown[0].slot
    more = make.concatenate(gathered, make.list_of([make.load(option.shown[0].slot)]))
    f.store(slot, make.take(make.sort(more), make.number(type_.most)))
    f.jump(start)
    step.test(make.compare(">=", make.count(gathered), least), reason, line)
    step.choices.append(heads.Choice(line.variable, gathered))
    return option, env.knowing(line.variable, gathered)
