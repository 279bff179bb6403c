"""Lowers what bots and playtests measure a game by. Play never runs these functions."""

from __future__ import annotations

import functools

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make
from rulespec_compiler.core import program as p
from rulespec_compiler.core.exits import successors
from rulespec_compiler.diagnostics import error
from rulespec_compiler.graph import definitions, values
from rulespec_compiler.graph.context import Context, Env
from rulespec_compiler.graph.reach import reachable
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types, walk


def yardsticks(context: Context, blocks: dict[int, p.Block], entry: int) -> p.Yardsticks:
    game, env = context.rules, Env(context, peeks=True)
    winner = game.winner
    assert winner
    aims = tuple(claim.condition for claim in game.claims if claim.strength == "aim")
    means = [total for total in walk.find(aims, e.Total) if total.function == "mean"]
    required = [line for line in winner.criteria if line.how == "require"]

    def met(line: rules.Criterion, inner: Env) -> c.Expr:
        waived = make.not_(definitions.applies(line, inner))
        return make.any_of([waived, values.needed(line.value, inner)])

    return p.Yardsticks(
        outlook=_outlook(env),
        means=tuple((total, _averaged(total, env)) for total in means),
        requirements=tuple(
            (
                line,
                definitions.function("met", [winner.variable], functools.partial(met, line), env),
            )
            for line in required
        ),
        lowest_wins=any(x.how == "lowest" and x.value is winner.score for x in winner.criteria),
        playing=context.shared("playing", types.TRUTH),
        turn=_turn(context, blocks, entry),
    )


def _outlook(env: Env) -> c.Function | None:
    players = env.world.player_type.ids
    for define in env.context.rules.declarations:
        if not isinstance(define, rules.Define) or define.name != "outlook" or define.parameters:
            continue
        subject = define.subject.type if define.subject else None
        is_players = isinstance(subject, types.Thing) and subject.ids == players
        if is_players and isinstance(define.type, types.Number):
            return definitions.define_function(define, None, env)
    return None


def _averaged(total: e.Total, env: Env) -> c.Function:
    fix = "Average one value of a finished game, as in `mean(round)`."
    if not (isinstance(total.items.type, types.Number) or total.items.type == types.TRUTH):
        raise error("bad-aim", total.span, "`mean` takes a number or a condition.", fix)
    words = {word.word for word in walk.find(total.items, e.Word)}
    inner = (one.function for one in walk.find(total.items, e.Total))
    is_bare = any(one.whole is None for one in walk.find(total.items, e.Percent))
    if words & {"you", "others", "win_rate", "seat_advantage"} or "mean" in inner or is_bare:
        raise error("bad-aim", total.span, "This has no value at the end of a single game.", fix)
    return definitions.function("mean", (), functools.partial(values.lower, total.items), env)


def _turn(context: Context, blocks: dict[int, p.Block], entry: int) -> c.Slot | None:
    flow = successors({number: block.exit for number, block in blocks.items()})
    for block in map(blocks.__getitem__, reachable([entry], flow.__getitem__)):
        if block.routine not in context.survey.in_setup:
            for step in block.operations:
                is_turn = isinstance(step, p.Enter) and step.what == "turn"
                if is_turn and isinstance(value := getattr(step, "value", None), c.Load):
                    return value.slot
    return None
