"""Lowers checked rules to the program that an engine runs."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make
from rulespec_compiler.core import program as p
from rulespec_compiler.core.steps import Steps
from rulespec_compiler.diagnostics import RulesError
from rulespec_compiler.graph import (
    definitions,
    examples,
    flow,
    limits,
    secrecy,
    tidy,
    values,
)
from rulespec_compiler.graph.context import Context, Env
from rulespec_compiler.graph.frames import Frames
from rulespec_compiler.graph.readouts import readouts
from rulespec_compiler.graph.survey import Survey
from rulespec_compiler.graph.yardsticks import yardsticks
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types, walk


def lower(game: rules.Rules, examples: bool = False) -> p.Program:
    """With `examples`, the program also has a script for each one that fits these rules."""
    return _lower(game, examples, set())


def _lower(game: rules.Rules, examples: bool, secrets: set[tuple[Hashable, str]]) -> p.Program:
    context = Context(game, Survey(game))
    for track in game.tracks:
        context.track(track)
    f, env, resets = Frames(context, secret_parameters=set(secrets)), Env(context), list[int]()
    entry = _whole_game(f, env)
    scripts = _scripts(f, resets) if examples else ()
    while f.waiting:
        f.waiting.pop(0)()
    if f.secret_parameters != secrets:
        # A procedure may have been written before the caller that tells it a secret.
        return _lower(game, examples, f.secret_parameters)
    for block in resets:
        _abandon(f, block)
    roots = [entry, *(script.entry for script in scripts)]
    roots += [
        x.entry for script in scripts for x in script.steps if isinstance(x, p.Prepare | p.Begin)
    ]
    winner = game.winner
    assert winner
    untimed = [claim for claim in game.claims if claim.strength != "aim" and not claim.moment]
    subjects = [local.variable for local in walk.find(winner.criteria, e.Local)]
    parts = {
        "ending": context.ending,
        "eliminated": context.eliminated,
        "actor": context.actor,
        "winners": definitions.best(winner, None, env),
        "score": _score(winner, env),
        "claims": tuple(map(f.verify, untimed)),
        "values": tuple(_values(env)),
        "readouts": tuple(readouts(env)),
    }
    steps = Steps(len(game.world.cards))
    limits.count_work(f.drafts, steps)
    blocks = tidy.blocks(f.drafts, roots, frozenset() if examples else context.survey.hideable)
    program = p.Program(
        rules=game,
        blocks=blocks,
        yardsticks=yardsticks(context, blocks, entry),
        entry=entry,
        slots=tuple(context.slots),
        twins=_twins(game),
        cooperative=game.players == 1
        or (winner.variable not in subjects and not any(walk.find(winner.criteria, e.Best))),
        scripts=scripts,
        **parts,  # type: ignore[arg-type]
    )
    limits.refuse_slow(program, steps)
    return program


def _whole_game(f: Frames, env: Env) -> int:
    game = f.context.rules
    setup, play = game.routines.get("setup"), game.routines["play"]
    entry = f.begin(setup)
    if setup:
        f.quiet = True
        flow.block(f, setup.body, env, ["setup"])
    start = f.new()
    f.jump(start)
    f.begin(play, start)
    f.store(f.playing, make.YES)
    f.changed()
    flow.block(f, play.body, env, ["play"])
    f.finish(game.endings[-1])
    return entry


def _scripts(f: Frames, resets: list[int]) -> tuple[p.Script, ...]:
    fitting = [example for example in f.context.rules.examples if example.lines is not None]
    return tuple(examples.script(f, example, resets) for example in fitting)


def _abandon(f: Frames, block: int) -> None:
    """Makes a block of an example forget what was running, and start a fresh turn."""
    context = f.context
    f.at(block)
    for slot in (*f.running, *map(context.uses, context.survey.counted), context.ending):
        f.clear(slot)
    if context.actor:
        f.clear(context.actor)
        f.emit(p.Conceal(opens=False))


def _score(winner: rules.Ranking, env: Env) -> c.Function | None:
    score = winner.score
    if score is None:
        return None
    return definitions.function(
        "score", [winner.variable], lambda inner: values.needed(score, inner), env
    )


def _values(env: Env) -> Iterator[tuple[rules.Define, c.Function]]:
    for define in env.context.rules.declarations:
        if not isinstance(define, rules.Define) or define.parameters or define.in_a_program:
            continue
        if isinstance(define.type, types.Amount | types.Place):
            continue
        if define.subject and not isinstance(define.subject.type, types.Thing):
            continue
        try:
            made = definitions.define_function(define, None, env)
        except RulesError:
            continue  # It looks at the top of a pile, which only a check may do.
        is_personal = len(made.parameters) > len(rules.inputs(define))
        if not is_personal and not secrecy.reads_secrets(made.body, env.context):
            yield define, made


def _twins(game: rules.Rules) -> tuple[int, ...]:
    marked = game.marked()
    return tuple(thing.id if thing.id in marked else thing.face for thing in game.world.things)
