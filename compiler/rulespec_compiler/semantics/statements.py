"""Checks the lines of a block: its flow and its decisions."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeVar

import attrs

from rulespec_compiler.diagnostics import Related, suggest
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types, walk
from rulespec_compiler.model import statements as s
from rulespec_compiler.semantics import (
    calls,
    changes,
    expressions,
    members,
    modifiers,
    names,
    notes,
    origins,
    powers,
    signatures,
    transfers,
)
from rulespec_compiler.semantics import conversions as to
from rulespec_compiler.semantics.context import Abandoned, Scope
from rulespec_compiler.semantics.modifiers import LINE, REPEAT
from rulespec_compiler.syntax import nodes as n

L = TypeVar("L", bound=s.Line)

_BLOCKS = n.Step | n.Case | n.Finally | n.Repeat | n.ForEach | n.TakeTurns | n.Together
_COUNT = types.number(0, types.LARGEST)


def common(line: n.Line, scope: Scope, repeats: bool = False) -> dict[str, Any]:
    """What any line can have: a name, notes, a guard and, if it `repeats`, a repetition."""
    guard = modifiers.value(line, "guard")
    return {
        "span": line.span,
        "name": modifiers.label(line),
        "notes": () if isinstance(line, _BLOCKS) else notes.check(line.body, scope),
        "guard": expressions.condition(guard, scope) if guard else None,
        "repetition": _repetition(line, scope) if repeats else None,
        "waivers": powers.waivers(line, scope),
    }


def note_waivers(line: n.Line, made: L, scope: Scope) -> L:
    """Tells each power that waives the line what it has become."""
    for _, waive in scope.context.waivers.get(id(line), ()):
        waive.lines[:] = [*(old for old in waive.lines if old.span != made.span), made]
    return made


def effect(line: n.Line, scope: Scope, *extra: str) -> dict[str, Any]:
    """The same, for a line that can be guarded and repeated."""
    modifiers.allow(line, scope.context, *LINE, *REPEAT, *extra)
    return common(line, scope, repeats=True)


def _times(line: n.Line, kind: str, scope: Scope) -> e.Expr | None:
    node = modifiers.value(line, kind)
    return (
        expressions.fitted(node, types.optional(_COUNT, kind == "at_most"), scope) if node else None
    )


def _repetition(line: n.Line, scope: Scope) -> s.Repetition | None:
    if not any(line.modifier(kind) for kind in (*REPEAT, "repeatedly")):
        return None
    until = modifiers.value(line, "until")
    return s.Repetition(
        expressions.condition(until, scope) if until else None,
        _times(line, "exactly", scope),
        _times(line, "at_most", scope),
    )


def block(lines: Iterable[n.Line], scope: Scope) -> s.Block:
    made: list[s.Statement] = []
    remarks: list[n.Line] = []
    sound = True
    for line in [*lines, None]:
        if isinstance(line, notes.NOTE):
            remarks.append(line)
            continue
        if remarks:
            made.append(s.Remark(span=remarks[0].span, notes=notes.check(remarks, scope)))
            remarks = []
        if line is None or isinstance(line, n.Broken):
            sound = False
            continue
        follows, sound, bound = sound, False, _bound_name(line)
        with scope.context.apart():
            if isinstance(line, n.Case):
                _add_case(line, made, follows, scope)
            else:
                statement, scope = check(line, scope)
                made.append(note_waivers(line, statement, scope))
            sound = True
        if not sound and bound:
            scope = scope.without(bound)
    return tuple(made)


def _bound_name(line: n.Line) -> str | None:
    if isinstance(line, n.Choose):
        return line.binding.name.text
    return line.name.text if isinstance(line, n.Let) else None


def _add_case(line: n.Case, made: list[s.Statement], follows: bool, scope: Scope) -> None:
    """Joins a case to those above it. `follows` is false after a line that was at fault."""
    body = block(line.body, scope)
    modifiers.allow(line, scope.context, *LINE)
    case = note_waivers(line, s.Case(body, **common(line, scope.for_line(line))), scope)
    index = next((i for i in reversed(range(len(made))) if not isinstance(made[i], s.Remark)), None)
    above = made[index] if index is not None else None
    if index is not None and isinstance(above, s.Cases) and _can_miss(above.cases[-1]):
        made[index] = attrs.evolve(above, cases=(*above.cases, case))
    elif line.name:
        made.append(s.Cases((case,), span=line.span))
    elif index is not None and isinstance(above, s.Decide) and _can_decline(above):
        if above.guard:
            message = "It is unclear whether this runs when the `if` of the line above fails."
            fix = "Put both under a `case` with that condition, or `require` it in the action."
            scope.context.fail("misplaced", line.span, message, fix)
        made[index] = attrs.evolve(above, otherwise=case)
    elif follows:
        message = "`otherwise` has no `case`, `may` or `must ..., if possible` above it."
        fix = "Put it straight after one, at the same indentation."
        scope.context.fail("misplaced", line.span, message, fix)


def _can_miss(case: s.Case) -> bool:
    return bool(case.guard or case.waivers)


def _can_decline(line: s.Decide) -> bool:
    return (line.may or line.if_possible) and line.otherwise is None


def check(line: n.Line, scope: Scope) -> tuple[s.Statement, Scope]:
    """One line, and the scope for the lines below it."""
    scope = scope.for_line(line)
    if isinstance(line, n.Let):
        modifiers.allow(line, scope.context, *modifiers.ROUNDING)
        _refuse_hiding(line.name, scope)
        value = expressions.check(line.value, scope)
        if isinstance(value.type, types.Place) and scope.world.sorts_in(value.type.ids):
            value = to.plain(value, scope)
        variable = e.Variable(line.name.text, value.type, line.name.span)
        let = s.Let(variable, value, **common(line, scope))
        return let, origins.knowing(variable, value, scope)
    if isinstance(line, n.Choose):
        _refuse_hiding(line.binding.name, scope)
        choice = _choose(line, scope)
        return choice, origins.knowing(choice.variable, choice.binding.source, scope)
    return _block_line(line, scope) if isinstance(line, _BLOCKS) else _simple(line, scope), scope


def _refuse_hiding(name: n.Name, scope: Scope) -> None:
    """Such a line looks as if it set the track. A mechanic cannot know the game's names."""
    entry = scope.context.values.get(name.text)
    track = entry.made if entry and entry.span.source is name.span.source else None
    if isinstance(track, rules.Track) and not track.is_counter:
        message = f"`{name.text}` is a track, and this line does not set it."
        fix = f"Use another name here, and then write `set {name.text} to` that name."
        declared = Related(track.span, "the track")
        scope.context.report("duplicate-name", name.span, message, fix, declared)


def _block_line(line: n.Line, scope: Scope) -> s.Statement:
    """The body is checked even if the first line is at fault."""
    if isinstance(line, n.ForEach):
        try:
            binding, inner = expressions.item_by_item(line.binding, scope)
        except Abandoned:
            block(line.body, scope.without(line.binding.name.text))
            raise
        body = block(line.body, inner)
        modifiers.allow(line, scope.context, *LINE)
        return s.ForEach(binding, body, **common(line, scope))
    body = block(line.body, scope)
    among = modifiers.value(line, "among")
    seats = expressions.players(among, scope) if among else None
    match line:
        case n.Repeat():
            counter = None
            if line.name:
                entry = scope.context.values.get(line.name.text)
                counter = members.read(entry, None, (), line.name.span, scope) if entry else None
            if counter and not (isinstance(counter, e.Read) and _is_counter(counter.what)):
                raise Abandoned
            assert counter is None or isinstance(counter, e.Read)
            shared = effect(line, scope)
            shared["repetition"] = shared["repetition"] or s.Repetition()
            return s.Repeat(counter, body, **shared)
        case n.TakeTurns():
            return _take_turns(line, seats, body, scope)
        case n.Together():
            return s.Together(seats, body, **effect(line, scope, "among"))
        case n.Finally():
            return s.Finally(body, line.modifier("added") is not None, span=line.span)
    return s.Step(body, **effect(line, scope))


def _take_turns(
    line: n.TakeTurns, among: e.Expr | None, body: s.Block, scope: Scope
) -> s.Statement:
    shared = effect(line, scope, "once_each", "among", "in_the_order_of", "by_highest", "by_lowest")
    if isinstance(among, e.InOrder):
        message = "`among` says who takes part, and turns still go clockwise."
        scope.context.fail("misplaced", among.span, message, "Write `, in the order of ...`.")
    listed = modifiers.value(line, "in_the_order_of")
    player = signatures.variable_for(scope.world.built_in["Player"], line)
    ordered_by = transfers.order_of(line, player, scope)
    in_laps = bool(listed or ordered_by)
    if line.start and in_laps:
        message = "The order says who starts."
        scope.context.fail("misplaced", line.start.span, message, "Leave out `from ...`.")
    start = expressions.player(line.start, scope) if line.start else None
    if not (start or in_laps) and any(x.word == "others" for x in walk.find(among, e.Word)):
        you = names.you(line.span, scope)
        start = e.Builtin("next", (you,), type=you.type, span=line.span)
    seats = expressions.players(listed, scope) if listed else among
    once = line.modifier("once_each") is not None
    if once and (times := modifiers.value(line, "exactly")):
        message = "`exactly` counts single turns, and `once each` has settled how many there are."
        fix = f"For several laps, put `repeat, exactly {times.span.text} times:` round it."
        scope.context.fail("misplaced", times.span, message, fix)
    return s.TakeTurns(start, once, seats, body, in_laps, ordered_by, **shared)


def _is_counter(what: rules.Readable) -> bool:
    return isinstance(what, rules.Track) and what.is_counter


def _choose(line: n.Choose, scope: Scope) -> s.Choose:
    one = line.how_many == "one"
    modifiers.allow(line, scope.context, *LINE, "if_possible", *(["suggesting"] if one else []))
    player = expressions.player(line.player, scope) if line.player else None
    binding, _ = expressions.binding(line.binding, scope, plural=not one)
    variable, source, shared = binding.variable, binding.source.type, common(line, scope)
    item = variable.type
    assert isinstance(item, types.Scalar)
    count = expressions.fitted(line.count, _COUNT, scope) if line.count else None
    skippable = bool(shared["guard"] or shared["waivers"])
    if not one:
        most = source.most if isinstance(source, types.Many) else types.LARGEST
        least = 0
        if isinstance(count, e.Constant) and isinstance(count.value, int):
            most, least = count.value, count.value * (line.how_many == "exactly" and not skippable)
        is_set = isinstance(source, types.Many) and source.is_set
        type_ = types.Many(item, most, is_set, least)
        variable = e.Variable(line.binding.name.text, type_, variable.span)
    elif skippable:
        variable = attrs.evolve(variable, type=types.optional(item))
    suggesting = modifiers.value(line, "suggesting")
    menu = None
    if suggesting:
        menu = to.shape(expressions.check(suggesting, scope, item), types.Many(item, 1), scope)
    possible = line.modifier("if_possible") is not None
    shared["name"] = shared["name"] or variable.name
    return s.Choose(variable, binding, line.how_many, count, player, menu, possible, **shared)


def _simple(line: n.Line, scope: Scope) -> s.Statement:
    context = scope.context
    match line:
        case n.Invoke():
            return _invoke(line, scope)
        case n.End():
            modifiers.allow(line, context, *LINE)
            return s.End(line.name.text, **common(line, scope))
        case n.Require():
            modifiers.allow(line, context, *LINE, "if_possible")
            possible = line.modifier("if_possible") is not None
            condition = expressions.condition(line.condition, scope)
            return s.Require(condition, possible, **common(line, scope))
        case n.Set():
            return changes.change("set", line, line.target, line.value, scope)
        case n.Add() | n.Subtract():
            verb = "add" if isinstance(line, n.Add) else "subtract"
            return changes.change(verb, line, line.target, line.value, scope)
        case n.Roll():
            return changes.roll(line, scope)
        case n.Eliminate():
            return s.Eliminate(expressions.players(line.who, scope), **effect(line, scope))
        case n.Transfer() | n.Fill() | n.Swap() | n.Remove() | n.Shuffle() | n.Reveal():
            return transfers.check(line, scope)
        case n.Given() | n.Answer() | n.Expect():
            message = "This line belongs directly under an `example`."
            context.fail("misplaced", line.span, message, "Move it there, or remove it.")
    fix = "Move it to the left margin, or under the declaration that it belongs to."
    context.fail("misplaced", line.span, "This line cannot be a step of play.", fix)


def _invoke(line: n.Invoke, scope: Scope) -> s.Statement:
    context = scope.context
    if line.verb == "announce":
        name, written = calls.parts(line.target, scope)
        if name.text not in context.events:
            fix = suggest(name.text, context.events, f"Declare it with `event {name.text}`.")
            context.unknown(name, f"There is no event called `{name.text}`.", fix)
        event = context.events[name.text]
        given = calls.arguments(event.name, event.parameters, written, line.target.span, scope)
        return s.Announce(event, given, **effect(line, scope))
    if line.verb == "offer":
        modifiers.allow(line, context, *LINE, "at_most")
        limit = _times(line, "at_most", scope)
        return s.Offer(calls.action(line.target, scope), limit, **common(line, scope))
    player = expressions.player(line.player, scope) if line.player else None
    if line.verb in ("do", "ask") and (done := _do(line, player, scope)):
        return done
    may = line.verb == "may"
    shared = effect(line, scope, "repeatedly", *([] if may else ["if_possible"]))
    possible = line.modifier("if_possible") is not None
    return s.Decide(calls.action(line.target, scope), may, possible, player, **shared)


def _do(line: n.Invoke, player: e.Expr | None, scope: Scope) -> s.Statement | None:
    """A `do` or an `ask` that runs a phase, a rule or an effect. None if it names an action."""
    target, known = line.target, scope.context.rules.routines
    word = target.text if isinstance(target, n.Name) and target.text not in known else None
    if word == "nothing":
        return s.Do(None, **effect(line, scope))
    if isinstance(target, n.Member) or word in scope.variables:
        effects = types.Thing(scope.world.group("Effect"), optional=True)
        value = expressions.check(target, scope)
        if not to.within(value.type, effects) or not isinstance(value.type, types.Thing):
            to.mismatch(value, "a rule", scope, "Declare the field with the type `rule`.")
        return s.DoEffect(value, player, **effect(line, scope))
    routine = calls.find(calls.parts(target, scope)[0], scope, "rule or phase")
    if routine.role in ("action", "menu"):
        return None
    if routine.role in ("setup", "play") and scope.purpose == "rules":
        message = f"`{routine.name}` runs by itself, once."
        fix = "Move its lines into a `phase`, and `do` that."
        scope.context.fail("misplaced", target.span, message, fix)
    return s.Do(calls.call(routine, target, scope), player, **effect(line, scope))
