"""Checks settings, tracks, definitions and rankings."""

from __future__ import annotations

from typing import Any

import attrs

from rulespec_compiler import syntax
from rulespec_compiler.diagnostics import RulesError, Source, Span, UsageError
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types, walk
from rulespec_compiler.semantics import (
    comparisons,
    expressions,
    modifiers,
    names,
    notes,
    signatures,
    statements,
)
from rulespec_compiler.semantics import conversions as to
from rulespec_compiler.semantics.context import Abandoned, Scope
from rulespec_compiler.syntax import nodes as n

_MOST_PARTS = 200


def setting(line: n.Setting, _: e.Variable | None, scope: Scope) -> rules.Setting:
    context, name = scope.context, line.name.text
    modifiers.allow(line, context, "in_a_program", *modifiers.ROUNDING)
    type_ = signatures.check(line.type, scope)
    value = expressions.fixed(line.value, type_, scope.for_line(line))
    if name in context.overrides:
        value = _override(line, context.overrides[name], type_, scope)
    made = rules.Setting(name, type_, value, **context.named(line, line.name))
    context.rules.settings[name] = made
    notes.attach(made, line, scope)
    return made


def _spelled(value: object) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_spelled, value))}]"
    if isinstance(value, bool) or value is None:
        return {True: "yes", False: "no", None: "none"}[value]
    return {"true": "yes", "false": "no"}.get(str(value).lower(), str(value))


def _override(line: n.Setting, given: object, type_: types.Type, scope: Scope) -> types.Value:
    text = _spelled(given)
    try:
        at = Span(Source("--set", text), 1, 1, 1, len(text) + 1)
        return expressions.fixed(syntax.parse_expression(text, at), type_, scope)
    except (Abandoned, RulesError):
        allowed = line.type.span.text
        message = f"The setting `{line.name.text}` cannot be `{text}`. It takes {allowed}."
        raise UsageError(message) from None


def track(line: n.Track, subject: e.Variable | None, scope: Scope) -> rules.Track:
    context, name = scope.context, line.path.parts[-1]
    modifiers.allow(line, context, "in_a_program", *modifiers.ROUNDING)
    scope = scope.for_line(line)
    type_ = signatures.check(line.type, scope)
    if isinstance(type_, types.Amount) or (subject and not isinstance(subject.type, types.Thing)):
        message = "A track cannot hold pieces, or belong to a number."
        context.fail("wrong-type", line.span, message, "Keep pieces in a `place`.")
    made = rules.Track(name.text, subject, type_, **context.named(line, name))
    ranges = [option.value for option in line.type.options if isinstance(option.value, n.Range)]
    if len(ranges) == 1 and isinstance(type_, types.Number):
        made.limits = signatures.limits(ranges[0], scope)[0]
    if line.value:
        made.start = to.shape(expressions.check(line.value, scope, type_), type_, scope)
        to.require_fit(context.constant(made.start), made.start, type_, scope)
    context.rules.tracks.append(made)
    notes.attach(made, line, scope.with_variables(subject))
    return made


def define(line: n.Define, subject: e.Variable | None, scope: Scope) -> rules.Define:
    context, name = scope.context, line.path.parts[-1]
    modifiers.allow(line, context, "in_a_program", *modifiers.ROUNDING)
    parameters = signatures.parameters(line.parameters, scope)
    scope = scope.with_variables(subject, *parameters)
    made = rules.Define(name.text, subject, parameters, types.NONE, **context.named(line, name))
    if line.value:
        made.value = expressions.check(line.value, scope.for_line(line))
        made.type = made.value.type
    else:
        made.parts, made.type = _parts(line, scope)
    _refuse_others((made.value, made.parts), subject, scope)
    notes.attach(made, line, scope)
    return made


def _refuse_others(body: object, subject: e.Variable | None, scope: Scope) -> None:
    """`others` goes by whoever is acting, but here it reads as if it went by the subject."""
    if subject is None or subject.type != scope.world.player_type:
        return
    for word in walk.find(body, e.Word):
        if word.word == "others":
            message = f"`others` leaves out whoever is acting, and not `{subject.name}`."
            fix = f"Write `everyone - [{subject.name}]`, or `everyone - [you]` if that is meant."
            scope.context.report("misplaced", word.span, message, fix)


def _parts(line: n.Define, scope: Scope) -> tuple[tuple[rules.Part, ...], types.Type]:
    context, written = scope.context, notes.rules_in(line)
    if len(written) > _MOST_PARTS:
        message = f"A `define` can have at most {_MOST_PARTS} cases or terms."
        context.fail("too-large", line.span, message, "Use a `table`.")
    parts: list[rules.Part] = []
    for part in written:
        with context.apart():
            parts.append(_part(part, parts, scope))
    if len(parts) < len(written) or any(isinstance(inner, n.Broken) for inner in line.body):
        raise Abandoned
    if not parts:
        message = f"`{line.path.text}` has no value."
        context.fail("misplaced", line.span, message, "Give it `case` lines or `plus` lines.")
    values = [part.value for part in parts]
    if parts[0].role != "case" and not any(isinstance(v.type, types.Amount) for v in values):
        values = [to.as_number(value, scope) for value in values]
    values, type_ = to.unify(values, scope)
    if parts[0].role != "case" and isinstance(type_, types.Number):
        type_ = types.Number(kind=type_.kind)
    pairs = zip(parts, values, strict=True)
    return tuple(attrs.evolve(part, value=value) for part, value in pairs), type_


def _part(line: n.Line, before: list[rules.Part], scope: Scope) -> rules.Part:
    context = scope.context
    if not isinstance(line, n.ValueCase | n.Term):
        fix = "Write `case NAME, if ...: value`, `otherwise: value` or `plus NAME: value`."
        context.fail("misplaced", line.span, "This line cannot be part of a `define`.", fix)
    role: Any = line.sign if isinstance(line, n.Term) else "case"
    if before and (role == "case") != (before[0].role == "case"):
        message = "A `define` has cases or terms, but not both."
        context.fail("misplaced", line.span, message, "Split it into two definitions.")
    if before and role == "case" and before[-1].guard is None and not before[-1].waivers:
        message = "This case is never reached, since the one above always fits."
        context.fail("misplaced", line.span, message, "Put the case with no `if` last.")
    modifiers.allow(line, context, *modifiers.LINE)
    scope = scope.for_line(line)
    hint = to.widened(before[0].value.type, scope.world) if before else None
    made = rules.Part(
        role, expressions.check(line.value, scope, hint), **statements.common(line, scope)
    )
    return statements.note_waivers(line, made, scope)


def ranking(line: n.Ranking | n.Winner, _: e.Variable | None, scope: Scope) -> rules.Ranking:
    context = scope.context
    name = line.name if isinstance(line, n.Ranking) else n.Name("winner", span=line.span)
    subject = line.variable if isinstance(line, n.Ranking) else n.Name("player", span=line.span)
    kind = names.kind_for(subject.text, scope)
    if kind is None or kind.range:
        names.no_such_kind(subject, scope, "Write `of player`, or name another kind.")
    variable = signatures.variable_for(kind, subject)
    scope = scope.with_variables(variable)
    made = rules.Ranking(name.text, variable, **context.named(line, name))
    for written in notes.rules_in(line):
        with context.apart():
            modifiers.allow(written, context, "in_a_program", *modifiers.LINE)
            if isinstance(written, n.Criterion) and written.how == "score":
                if isinstance(line, n.Ranking) or made.score:
                    message = "`score` goes once under `winner`."
                    context.fail("misplaced", written.span, message, "Remove this line.")
                made.score = expressions.number(written.value, scope.for_line(written))
            else:
                made.criteria += (_criterion(written, variable, scope.for_line(written)),)
    _refuse_others((made.criteria, made.score), variable, scope)
    if isinstance(line, n.Winner):
        made.score = made.score or _leading_number(made)
    notes.attach(made, line, scope)
    return made


def _leading_number(ranking: rules.Ranking) -> e.Expr | None:
    first = next((one for one in ranking.criteria if one.how != "require"), None)
    if first and first.how != "prefer" and isinstance(first.value.type, types.Number):
        return first.value
    return None


def _criterion(line: n.Line, variable: e.Variable, scope: Scope) -> rules.Criterion:
    how: Any
    if isinstance(line, n.Require):
        how, value = "require", expressions.condition(line.condition, scope)
    elif isinstance(line, n.Criterion):
        how, value = line.how, expressions.check(line.value, scope)
    else:
        fix = "Write `highest ...`, `lowest ...`, `prefer ...` or `require NAME: ...`."
        scope.context.fail("misplaced", line.span, "This line cannot be part of a ranking.", fix)
    if how in ("highest", "lowest"):
        value = comparisons.require_order(to.as_single(value, scope), scope)
    elif not isinstance(value, e.Best) or value.among:
        value = to.as_truth(value, scope)
    elif not to.within(variable.type, value.ranking.variable.type):
        to.mismatch(value, f"a ranking of {variable.name}", scope)
    in_a_program = line.modifier("in_a_program") is not None
    made = rules.Criterion(how, value, in_a_program, **statements.common(line, scope))
    return statements.note_waivers(line, made, scope)
