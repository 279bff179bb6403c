"""Turns pure functions of a few finite values into tables: fields, geometry, owners, seat order."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make
from rulespec_compiler.diagnostics import Span, error
from rulespec_compiler.graph import values
from rulespec_compiler.graph.context import Context, Env, core_type, core_value, fault
from rulespec_compiler.model import constants, geometry, rules, types
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model.world import Kind, PlaceFamily

_MOST_ROWS = 300_000
_LONGEST_PATH = 64


def _domain(key: c.Expr) -> Sequence[int]:
    if isinstance(key, c.Const):
        return [make.known(key)]
    assert isinstance(key.type, types.Scalar)
    domain = types.values_of(key.type)
    return domain if isinstance(domain, range) or not types.is_optional(key.type) else [0, *domain]


def rows_needed(keys: Sequence[c.Expr]) -> int:
    return math.prod(1 if isinstance(k, c.Const) else _extent(k) for k in keys)


def _extent(key: c.Expr) -> int:
    low, high = make.bounds(key)
    if types.is_optional(key.type):
        return _MOST_ROWS + 1 if isinstance(key.type, types.Number) else high + 1
    return high - low + 1


def tabulate(
    what: Hashable,
    keys: Sequence[c.Expr],
    function: Callable[..., types.Value],
    like: c.Type,
    context: Context,
) -> c.Expr:
    """The function of the keys, which gets None for a key that is none. `what` identifies it."""
    open_keys = tuple(key for key in keys if not isinstance(key, c.Const))
    signature = tuple((make.known(key), key.type) for key in keys)

    def build() -> tuple[c.Data, c.Type]:
        domains = [_domain(key) for key in keys]
        nones = [c.none_of(key.type) if types.is_optional(key.type) else None for key in keys]
        rows = {
            tuple(v for v, key in zip(row, keys, strict=True) if key in open_keys): core_value(
                function(*(None if v == none else v for v, none in zip(row, nones, strict=True))),
                like,
            )
            for row in itertools.product(*domains)
        }
        ranges = tuple(range(d[0], d[-1] + 1) if d else range(1) for d in map(_domain, open_keys))
        filler = next(iter(rows.values()), c.none_of(like))
        table = tuple(rows.get(row, filler) for row in itertools.product(*ranges))
        name = what[0] if isinstance(what, tuple) else what
        return c.Data(str(getattr(name, "name", name)), ranges, table), make.type_of(table, like)

    data, type_ = context.once((what, signature), build)
    if len(set(data.values)) == 1 and not any(map(make.may_fail, open_keys)):
        return c.Const(data.values[0], type=type_)
    return c.Lookup(data, open_keys, type=type_)


def place(family: PlaceFamily, owner: c.Expr | None, context: Context) -> c.Expr:
    if owner is None:
        return make.const(family.places[0], family.type)
    return tabulate(family, [owner], family.places.get, family.type, context)


def owner(node: c.Expr, context: Context) -> c.Expr:
    """Whose a place or a piece is."""
    things = context.world.things
    return tabulate("owner", [node], lambda id_: things[id_ or 0].owner, types.NONE, context)


def face(node: c.Expr, context: Context) -> c.Expr:
    """The first copy of a card, or of each in a list. Copies are equal."""
    things = context.world.things
    if not context.world.has_copies(make.ids(node)):
        return node
    if isinstance(node.type, types.Many):
        return make.each(node, lambda card: face(card, context))
    return tabulate("face", [node], lambda id_: things[id_ or 0].face, types.NONE, context)


def successor(node: c.Expr, step: int, context: Context) -> c.Expr:
    """The next or previous of its kind, whether or not it is still in the game."""
    world = context.world
    return tabulate(
        ("next", step),
        [node],
        lambda id_: constants.successor(world, id_, step),
        types.NONE,
        context,
    )


def round_from(kind: Kind, start: c.Expr, clockwise: bool, skip: int, context: Context) -> c.Expr:
    """One lap of a loop, without the first `skip`."""

    def lap(first: int | None) -> types.Value:
        if first not in kind.ids:
            return ()
        at, way = kind.ids.index(first), 1 if clockwise else -1
        return tuple(kind.ids[(at + way * i) % len(kind.ids)] for i in range(skip, len(kind.ids)))

    return tabulate(("lap", kind, clockwise, skip), [start], lap, types.EMPTY, context)


def _part(value: types.Value, sort: int | None) -> types.Value:
    return value if sort is None else value.get(sort, 0) if isinstance(value, Mapping) else 0


def table(
    what: rules.Table, keys: list[c.Expr], sort: int | None, span: Span, context: Context
) -> c.Expr:
    """A table's entry, or the count of one sort in it. The subject, if any, may be none."""
    like = types.Number() if sort else core_type(what.type)
    subject = what.subject.type if what.subject else None

    def is_absent(row: tuple[Any, ...]) -> bool:
        return subject is not None and not constants.fits(row[0], subject)

    def entry(*row: Any) -> types.Value:
        found = None if is_absent(row) else what.find(row)
        return _part(found.value if found else constants.nothing(what.type), sort)

    def look(given: list[c.Expr]) -> c.Expr:
        holes = ", ".join(f"{{{index}}}" for index in range(len(given)))
        message = f"The table `{what.name}` has no entry for {holes}."
        gap = fault("table-gap", span, message, "Add a row for it.", *given)
        if rows_needed(given) > _MOST_ROWS // 30:
            return _search(what, [face(key, context) for key in given], sort, like, gap)
        value = tabulate((what, sort), given, entry, like, context)
        has = tabulate(
            (what, "has"),
            given,
            lambda *row: is_absent(row) or bool(what.find(row)),
            types.TRUTH,
            context,
        )
        if make.known(has) != 1 and not types.is_optional(what.type) and not is_optional(given):
            value = make.present(value)
        return make.checked(has, value, gap)

    def is_optional(given: list[c.Expr]) -> bool:
        return (
            subject is not None
            and make.known(make.among(given[0], getattr(subject, "ids", frozenset()))) != 1
        )

    return let_all(keys, look)


def let_all(nodes: list[c.Expr], body: Callable[[list[c.Expr]], c.Expr]) -> c.Expr:
    if not nodes:
        return body([])
    if not make.may_fail(nodes[0]) and isinstance(nodes[0], c.Lookup):
        return let_all(nodes[1:], lambda rest: body([nodes[0], *rest]))
    return make.let(nodes[0], lambda first: let_all(nodes[1:], lambda rest: body([first, *rest])))


def _search(
    what: rules.Table, keys: list[c.Expr], sort: int | None, like: c.Type, gap: c.Fault
) -> c.Expr:
    """Looks through the rows, where the keys range too widely to list every entry."""
    rows = sorted(what.rows.values(), key=lambda row: not all(isinstance(k, int) for k in row.keys))
    if not rows:
        return c.Fail(gap, type=like)
    indexes = make.range_(make.number(0), make.number(len(rows) - 1))

    def column(cells: list[c.Value], type_: c.Type, index: c.Expr) -> c.Expr:
        data = c.Data(what.name, (range(len(rows)),), tuple(cells))
        return c.Lookup(data, (index,), type=make.type_of(cells, type_))

    def matches(index: c.Expr) -> c.Expr:
        tests = []
        for at, key in enumerate(keys):
            spans = [k if isinstance(k := row.keys[at], tuple) else (k, k) for row in rows]
            lows: list[c.Value] = [low for low, _ in spans]
            highs: list[c.Value] = [types.LARGEST if high is None else high for _, high in spans]
            tests.append(
                make.between(key, *(column(x, types.Number(), index) for x in (lows, highs)))
            )
        return make.all_of(tests)

    entries = [core_value(_part(row.value, sort), like) for row in rows]
    return make.let(
        make.end_of(make.only(indexes, matches)),
        lambda at: make.checked(
            make.not_(make.is_none(at)), column(entries, like, make.present(at)), gap
        ),
    )


def folded_define(
    define: rules.Define, keys: list[c.Expr], sort: int | None, env: Env
) -> c.Expr | None:
    """A definition as a table, if it reads only the data."""
    context = env.context
    if context.made.get((define, "varies")) or rows_needed(keys) > _MOST_ROWS // 100:
        return None
    if not all(isinstance(key.type, types.Scalar) for key in keys):
        return None
    like, evaluator = types.Number() if sort else core_type(define.type), context.evaluator
    try:
        return tabulate(
            (define, sort),
            keys,
            lambda *row: _part(evaluator.define(define, list(row)), sort),
            like,
            context,
        )
    except constants.NotConstant:
        context.made[define, "varies"] = True
        return None


def geometric(node: e.Builtin, env: Env) -> c.Expr:
    """A relation between spaces. A list of directions is keyed by what it was made from."""
    context, like = env.context, core_type(node.type)
    inputs = [inner for argument in node.arguments for inner in _inputs(argument)]
    keys = [values.lower(one, env) for one in inputs]
    if node.name == "turned" and make.bounds(keys[1])[1] - make.bounds(keys[1])[0] > 8:
        keys[1] = make.arithmetic("mod", keys[1], make.number(4))
    if node.name == "path" and not 0 <= make.bounds(keys[2])[0] <= make.bounds(keys[2])[1] <= 8:
        steps = values.fit(keys[2], types.Number(0, _LONGEST_PATH), node.arguments[2].span, env)
        keys[2] = make.number(make.bounds(steps)[1])
        return make.take(_relation(node, inputs, keys, like, context), steps)
    if any(isinstance(key.type, types.Many) and not isinstance(key, c.Const) for key in keys):
        return _toward_each(keys[0], keys[-1], context)
    return _relation(node, inputs, keys, like, context)


def _inputs(node: e.Expr) -> list[e.Expr]:
    if isinstance(node, e.Builtin) and node.name in ("forwards", "sides", "diagonals"):
        return list(node.arguments)
    return [node]


def _relation(
    node: e.Builtin, inputs: list[e.Expr], keys: list[c.Expr], like: c.Type, context: Context
) -> c.Expr:
    def value(*row: Any) -> Any:
        return context.evaluator.value(node, dict(zip(inputs, row, strict=True)))

    def look(given: list[c.Expr], rest: list[c.Expr]) -> c.Expr:
        if rest and len(keys) > 1:
            return make.unless_none(rest[0], lambda key: look([*given, key], rest[1:]))
        if rows_needed([*given, *rest]) > _MOST_ROWS:
            message = "The grid is too large for this relation between its spaces."
            raise error("too-large", node.span, message, "Use a smaller grid.")
        made_of = tuple(getattr(argument, "name", "") for argument in node.arguments)
        return tabulate((node.name, made_of), [*given, *rest], value, like, context)

    if node.name == "is_next_to" and rows_needed([make.present(key) for key in keys]) > 10_000:
        near = e.Builtin("neighbours", node.arguments[:1], type=types.EMPTY, span=node.span)
        return make.contains(_relation(near, inputs[:1], keys[:1], types.EMPTY, context), keys[1])
    return look([], keys)


def _toward_each(space: c.Expr, directions: c.Expr, context: Context) -> c.Expr:
    world = context.world

    def step(start: c.Expr, direction: c.Expr) -> c.Expr:
        def toward(*row: int) -> types.Value:
            return geometry.toward(world, *row) if all(row) else None

        return tabulate("toward", [start, direction], toward, types.NONE, context)

    def reached(start: c.Expr) -> c.Expr:
        steps = make.each(directions, lambda direction: step(start, direction))
        found = c.Temp("space", type=types.Thing(make.ids(steps)))
        spaces = make.only(steps, lambda one: make.not_(make.is_none(one)))
        return make.sort(make.distinct(make.collect(found, [c.Loop(found, spaces)])))

    return make.let(space, reached)


def combination(node: e.Combination, env: Env) -> c.Expr:
    world, parts = env.world, [values.lower(part, env) for part in node.parts]
    sample = [world.things[id_].parts for id_ in node.kind.ids]
    keys = []
    for index, part in enumerate(parts):
        if isinstance(part.type, types.Number) and not isinstance(part, c.Const):
            # One step beyond each end is enough to give none.
            low, high = (pick(row[index] for row in sample) for pick in (min, max))
            part = make.arithmetic("max", part, make.number(low - 1))
            part = make.arithmetic("min", part, make.number(high + 1))
        keys.append(part)
    return tabulate(
        node.kind,
        keys,
        lambda *row: geometry.combine(world, node.kind, row),
        types.NONE,
        env.context,
    )
