"""Lowers the lines that change a track or eliminate a player."""

from __future__ import annotations

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make
from rulespec_compiler.graph import chance, values
from rulespec_compiler.graph.context import Env, core_type, fault, overflow
from rulespec_compiler.graph.frames import Frames
from rulespec_compiler.model import constants, rules, types
from rulespec_compiler.model import expressions as e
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
    slot = f.context.track(track)
    if isinstance(line, s.Change):
        f.store(slot, _new_value(f, line, track, chance.take(f, line.value, env, True)), key)
    elif line.only:
        _roll_again(f, line, line.only, slot, key, chance.take(f, line.only, env))
    elif isinstance(track.type, types.Many):
        f.store(slot, make.list_of(_throw(f, line, track.type.least)), key)
    else:
        f.store(slot, _throw(f, line, 1)[0], key)
    f.changed(slot)


def _throw(f: Frames, line: s.Roll, dice: int) -> list[c.Expr]:
    track = line.target.what
    item = track.type.item if isinstance(track.type, types.Many) else track.type
    assert isinstance(item, types.Scalar)
    faces = make.const(tuple(types.values_of(item)), types.Many(item, 0))
    if isinstance(item, types.Number):
        faces = make.range_(make.const(item.low, item), make.const(item.high, item))
    return chance.pick(f, track.name, [faces] * dice, line.span)


def _roll_again(
    f: Frames, line: s.Roll, only: e.Expr, slot: c.Slot, key: c.Expr | None, env: Env
) -> None:
    """The dice are rolled in one event, so there is one for each number of them."""
    type_ = line.target.what.type
    assert isinstance(type_, types.Many)
    fix = "Choose them from the track first."
    kept = f.keep("kept", _taken_from(f, line.target, only, fix, env), line.span)
    after = f.new()
    for count in range(1, type_.least + 1):
        with f.when(make.compare("==", make.count(kept), make.number(type_.least - count))):
            dice = make.concatenate(kept, make.list_of(_throw(f, line, count)))
            f.store(slot, values.fit(dice, core_type(type_), line.span, env), key)
            f.jump(after)
    f.fall_into(after)


def _taken_from(f: Frames, track: e.Read, items: e.Expr, fix: str, env: Env) -> c.Expr:
    """What is left of a collection. It is a fault if any of the items is not in it."""
    old, gone = values.needed(track, env), f.keep("items", values.lower(items, env), items.span)
    message = f"This takes `{items.span.text}` from `{track.span.text}`, where it is not."
    missing = values.combine("-", gone, old, env)
    f.require(make.is_empty(missing), fault("not-there", items.span, message, fix))
    return values.combine("-", old, gone, env)


def _new_items(f: Frames, line: s.Change, type_: types.Many, env: Env) -> c.Expr:
    if line.verb == "set":
        return values.fit(values.lower(line.value, env), type_, line.value.span, env)
    if line.verb == "subtract" and not line.as_far_as_possible:
        fix = "Say what happens then: add `, as far as possible`, or a condition with `, if`."
        items = _taken_from(f, line.target, line.value, fix, env)
    else:
        old, sign = values.needed(line.target, env), "+" if line.verb == "add" else "-"
        items = values.combine(sign, old, values.lower(line.value, env), env)
    return values.fit(items, type_, line.target.span, env)


def _new_value(f: Frames, line: s.Change, track: rules.Track, env: Env) -> c.Expr:
    type_ = core_type(track.type)
    if isinstance(type_, types.Many):
        return _new_items(f, line, type_, env)
    value = values.lower(line.value, env)
    if line.verb != "set":
        old, sign = values.needed(line.target, env), "+" if line.verb == "add" else "-"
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
    is_in_a_turn = any(region.acts for region in f.regions)

    def put_out(player: c.Expr) -> None:
        f.store(slot, make.YES, player)
        if f.was_out_slot and not is_in_a_turn:
            with f.when(make.compare("==", player, env.you)):
                f.store(f.was_out_slot, make.YES)

    f.for_each(players, line.span, put_out)
    f.changed(slot)
    if is_in_a_turn:
        f.stop_if_out(env)
