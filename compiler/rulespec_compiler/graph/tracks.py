"""Lowers the lines that change a track or eliminate a player."""

from __future__ import annotations

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make
from rulespec_compiler.graph import chance, values
from rulespec_compiler.graph.context import Env, core_type, fault, overflow
from rulespec_compiler.graph.frames import Frames
from rulespec_compiler.model import constants, rules, types
from rulespec_compiler.model import statements as s


def change(f: Frames, line: s.Change | s.Roll | s.Eliminate, env: Env) -> None:
    if isinstance(line, s.Eliminate):
        _eliminate(f, line, chance.take(f, line.who, env))
        return
    track, subject, key = line.target.what, line.target.subject, None
    assert isinstance(track, rules.Track)
    if subject:
        owner = values.lower(subject, chance.take(f, subject, env))
        key = values.fit(owner, core_type(constants.subject_type(track)), subject.span, env)
        key = f.keep("owner", key, line.span)
        env = env.knowing(subject, key)
    f.require_own(key or make.none(types.NONE), line.span)
    if isinstance(line, s.Roll):
        value = _roll(f, line, track)
    else:
        value = _new_value(line, track, chance.take(f, line.value, env, in_order=True))
    slot = f.context.track(track)
    f.store(slot, value, key)
    f.changed(slot)


def _roll(f: Frames, line: s.Roll, track: rules.Track) -> c.Expr:
    type_ = track.type
    item = type_.item if isinstance(type_, types.Many) else type_
    assert isinstance(item, types.Scalar)
    faces = make.const(tuple(types.values_of(item)), types.Many(item, 0))
    if isinstance(item, types.Number):
        faces = make.range_(make.const(item.low, item), make.const(item.high, item))
    if isinstance(type_, types.Many):
        return make.list_of(chance.pick(f, track.name, [faces] * type_.least, line.span))
    return chance.pick(f, track.name, [faces], line.span)[0]


def _new_value(line: s.Change, track: rules.Track, env: Env) -> c.Expr:
    type_, value = core_type(track.type), values.lower(line.value, env)
    if line.verb != "set":
        old, sign = values.needed(line.target, env), "+" if line.verb == "add" else "-"
        if isinstance(type_, types.Many):
            value = values.combine(sign, old, value, env)
        else:
            value = make.arithmetic(
                sign, old, values.require(value, line.value.span), overflow(line.span)
            )
    if not isinstance(type_, types.Number):
        return values.fit(value, type_, line.value.span, env)
    if line.as_far_as_possible:
        value = make.arithmetic(
            "max", values.require(value, line.value.span), make.number(type_.low)
        )
        value = make.arithmetic("min", value, make.number(type_.high))
    name = line.target.span.text
    message = f"`{name}` would become {{0}}, but its track runs from {type_.low} to {type_.high}."
    fix = "Lengthen the track, or add `, as far as possible` if it should stop at the end."
    return values.fit(
        value, type_, line.value.span, env, fault("out-of-range", line.span, message, fix)
    )


def _eliminate(f: Frames, line: s.Eliminate, env: Env) -> None:
    slot = f.context.eliminated
    assert slot
    f.require_own(make.none(types.NONE), line.span)
    players = values.fit(
        values.lower(line.who, env),
        types.Many(env.world.player_type, types.LARGEST),
        line.span,
        env,
    )
    f.for_each(players, line.span, lambda player: f.store(slot, make.YES, player))
    f.changed(slot)
    if any(region.acts for region in f.regions):
        f.stop_if_out(env)
    else:
        f.finishing = True
        f.eliminations += 1
