"""Lowers the reading of settings, tracks, places, tables, definitions and rankings.

Where a `sort` is given, the value is an amount and the result is its count of that sort.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make, walk
from rulespec_compiler.graph import amounts, contents, lookups, values
from rulespec_compiler.graph.context import (
    Context,
    Env,
    Lowered,
    core_type,
    core_value,
    fault,
    overflow,
)
from rulespec_compiler.model import constants, rules, types
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import statements as s
from rulespec_compiler.model.world import PlaceFamily


def _value(node: e.Expr, sort: int | None, env: Env) -> c.Expr:
    return amounts.part(node, sort, env) if sort else values.lower(node, env)


def _term(node: e.Expr, sort: int | None, env: Env) -> c.Expr:
    return values.require(_value(node, sort, env), node.span)


def applies(line: s.Line, env: Env) -> c.Expr:
    """Whether the line's guard holds and no power waives it."""
    waived = make.any_of(contents.in_force(test, env) for test in line.waivers)
    return make.all_of(
        [make.not_(waived), values.lower(line.guard, env) if line.guard else make.YES]
    )


def read(node: e.Read | e.OneOf | e.Raised, sort: int | None, env: Env) -> c.Expr:
    if isinstance(node, e.Raised):
        total = _term(node.base, sort, env)
        for test, change in sorted(node.raises, key=lambda pair: pair[1].lowers):
            amount = _term(change.amount, sort, Env(env.context, env.you))
            term = make.if_(contents.in_force(test, env), amount, amounts.ZERO)
            total = _add(total, term, change.lowers, sort, overflow(node.span))
            total = make.arithmetic("max", total, amounts.ZERO) if change.stops_at_0 else total
        return total
    if isinstance(node, e.OneOf):
        return make.let(values.lower(node.subject, env), lambda it: _one_of(node, it, sort, env))
    return _read(node, values.maybe(node.subject, env), sort, env)


def _add(total: c.Expr, term: c.Expr, minus: bool, sort: int | None, too_large: c.Fault) -> c.Expr:
    if minus and sort:
        return amounts.subtract(total, term)
    return make.arithmetic("-" if minus else "+", total, term, too_large)


def _owners(what: rules.Readable) -> frozenset[int]:
    type_ = constants.subject_type(what)
    return type_.ids if isinstance(type_, types.Thing) else frozenset()


def _one_of(node: e.OneOf, subject: c.Expr, sort: int | None, env: Env) -> c.Expr:
    reads = [one for one in node.reads if _owners(one.what) & make.ids(subject)] or node.reads[:1]
    result = amounts.ZERO if sort else make.none(core_type(node.type))
    for index, one in enumerate(reads):
        owners = _owners(one.what)
        covered = frozenset[int]().union(*(_owners(other.what) for other in reads))
        is_last_resort = index == 0 and make.among(subject, covered) is make.YES
        value = _read(
            one, make.assume(subject, types.Thing(make.ids(subject) & owners or owners)), sort, env
        )
        result = value if is_last_resort else make.if_(make.among(subject, owners), value, result)
    return result


def _read(node: e.Read, subject: c.Expr | None, sort: int | None, env: Env) -> c.Expr:
    what, context = node.what, env.context
    if isinstance(what, rules.Setting):
        if isinstance(what.value, Mapping):
            return make.number(what.value.get(sort or 0, 0))
        return make.const(core_value(what.value, core_type(what.type)), core_type(what.type))
    if isinstance(what, PlaceFamily):
        return lookups.place(what, subject, context)
    if subject and isinstance(subject.type, types.Number):
        subject = values.fit(subject, core_type(constants.subject_type(what)), node.span, env)
    if isinstance(what, rules.Table):
        keys = [values.lower(argument, env) for argument in node.arguments]
        return lookups.table(what, [subject, *keys] if subject else keys, sort, node.span, context)

    def body(owner: c.Expr | None) -> c.Expr:
        if isinstance(what, rules.Track):
            return _track(what, owner, node, context)
        arguments = [values.lower_any(argument, env) for argument in node.arguments]
        return _define(what, [owner, *arguments] if owner else arguments, sort, env)

    if subject is None or isinstance(subject.type, types.Number):
        return body(subject)
    found = values.within(subject, _owners(what), body)
    if sort and types.is_optional(found.type):
        return make.let(
            found, lambda it: make.if_(make.is_none(it), amounts.ZERO, make.present(it))
        )
    return found


def _track(track: rules.Track, owner: c.Expr | None, node: e.Read, context: Context) -> c.Expr:
    value = make.load(context.track(track), owner)
    if value.type == track.type:
        return value
    message = f"`{node.span.text}` is read before it has been given a value."
    unset = fault(
        "unset-track", node.span, message, "Set it in `setup`, or declare it with `= ...`."
    )
    if isinstance(value.type, types.Many):
        return make.checked(make.not_(make.is_empty(value)), value, unset)
    return make.let(
        value, lambda it: make.checked(make.not_(make.is_none(it)), make.present(it), unset)
    )


def spread(variables: Sequence[e.Variable], given: Sequence[Lowered]) -> list[c.Expr]:
    """Arguments as the core takes them: an amount is one for each sort of its parameter."""
    flat: list[c.Expr] = []
    for variable, value in zip(variables, given, strict=True):
        if isinstance(variable.type, types.Amount):
            counts = value if isinstance(value, dict) else {}
            flat += [counts.get(sort, amounts.ZERO) for sort in sorted(variable.type.sorts)]
        elif not isinstance(value, dict):
            flat.append(value)
    return flat


def receive(
    variables: Sequence[e.Variable], holder: Callable[[str, c.Type], c.Expr], env: Env
) -> tuple[list[c.Expr], Env]:
    """The other side of `spread`: a holder for each argument, and the names that read them."""
    for variable in variables:
        if isinstance(variable.type, types.Amount):
            counts = {
                sort: holder(variable.name, amounts.COUNT) for sort in sorted(variable.type.sorts)
            }
            env = env.knowing(variable, counts)
        else:
            env = env.knowing(variable, holder(variable.name, variable.type))
    return spread(variables, [env.values[variable] for variable in variables]), env


def function(
    name: str, variables: Sequence[e.Variable], body: Callable[[Env], c.Expr], env: Env
) -> c.Function:
    """A function of the variables, and of `you` as a last parameter if the body reads it."""
    you = c.Temp("you", type=env.world.player_type)
    fresh = Env(env.context, you, peeks=env.peeks)
    temps, inner = receive(variables, lambda word, type_: c.Temp(word, type=type_), fresh)
    value = body(inner)
    parameters = [*temps, you] if walk.mentions(value, you) else temps
    return c.Function(name, tuple(x for x in parameters if isinstance(x, c.Temp)), value)


def apply(made: c.Function, arguments: Sequence[c.Expr], env: Env) -> c.Expr:
    if isinstance(made.body, c.Const) and not any(map(make.may_fail, arguments)):
        return made.body
    given = (*arguments, make.present(env.you))[: len(made.parameters)]
    return c.Apply(made, given, type=made.body.type)


def define_function(define: rules.Define, sort: int | None, env: Env) -> c.Function:
    made: c.Function = env.context.once(
        (define, sort, env.peeks),
        lambda: function(
            define.name, rules.inputs(define), lambda inner: _body(define, sort, inner), env
        ),
    )
    return made


def _define(define: rules.Define, given: list[Lowered], sort: int | None, env: Env) -> c.Expr:
    arguments = spread(rules.inputs(define), given)
    takes_amounts = any(isinstance(one.type, types.Amount) for one in define.parameters)
    folded = None if takes_amounts else lookups.folded_define(define, arguments, sort, env)
    return folded or apply(define_function(define, sort, env), arguments, env)


def _body(define: rules.Define, sort: int | None, env: Env) -> c.Expr:
    if define.value:
        return _value(define.value, sort, env)
    if define.parts[0].role != "case":
        total = amounts.ZERO
        for part in define.parts:
            term = make.if_(applies(part, env), _term(part.value, sort, env), amounts.ZERO)
            total = _add(total, term, part.role == "minus", sort, overflow(part.span))
        return total
    message = f"No case of `{define.name}` fits."
    gap = fault("no-case", define.span, message, "Add `otherwise: ...` as its last case.")
    result: c.Expr = c.Fail(gap, type=amounts.COUNT if sort else core_type(define.type))
    for part in reversed(define.parts):
        result = make.if_(applies(part, env), _value(part.value, sort, env), result)
    return result


def best(ranking: rules.Ranking, among: c.Expr | None, env: Env) -> c.Expr:
    """The best of those given who are still in the game."""
    type_ = ranking.variable.type
    assert isinstance(type_, types.Thing)
    field = contents.in_game(make.things(sorted(type_.ids)), env.context)
    if among:
        field = make.let(among, lambda it: make.only(field, lambda one: make.contains(it, one)))
    return _rank(ranking, field, env)


def _rank(ranking: rules.Ranking, field: c.Expr, env: Env) -> c.Expr:
    item = ranking.variable.type
    assert isinstance(item, types.Thing)
    variable = e.Variable("field", types.Many(item, len(item.ids), True), ranking.span)

    def body(inner: Env) -> c.Expr:
        left = inner.values[variable]
        assert not isinstance(left, dict)
        for criterion in ranking.criteria:
            left = make.let(left, lambda it, c_=criterion: _narrow(it, c_, ranking, inner))  # type: ignore[misc]
        return left

    made = env.context.once(
        (ranking, env.peeks), lambda: function(ranking.name, [variable], body, env)
    )
    return apply(made, [field], env)


def _narrow(field: c.Expr, line: rules.Criterion, ranking: rules.Ranking, env: Env) -> c.Expr:
    """Those of the field who are best by one line. One for whom its guard fails stays in."""

    def about(one: c.Expr) -> Env:
        return env.knowing(ranking.variable, one)

    def key(one: c.Expr) -> c.Expr:
        return lookups.face(values.needed(line.value, about(one)), env.context)

    def keep(test: Callable[[c.Expr], c.Expr]) -> c.Expr:
        return make.only(
            field, lambda one: make.any_of([make.not_(applies(line, about(one))), test(one)])
        )

    if line.how == "require":
        return keep(key)
    if isinstance(line.value, e.Best):
        kept = make.let(
            _rank(line.value.ranking, field, env), lambda it: keep(lambda x: make.contains(it, x))
        )
    elif line.how == "prefer":
        kept = keep(key)
    else:
        keys = make.each(make.only(field, lambda one: applies(line, about(one))), key)
        if make.many(keys).item == types.TRUTH:
            kept = keep(key if line.how == "highest" else lambda one: make.not_(key(one)))
        else:
            extreme = make.fold("max" if line.how == "highest" else "min", keys)
            return make.let(
                extreme, lambda top: keep(lambda one: make.compare("==", key(one), top))
            )
    return make.let(kept, lambda it: make.if_(make.is_empty(it), field, it))
