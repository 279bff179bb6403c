"""Gives every player, card, sort of piece and member of a kind its id.

Members are first listed by name alone, since a card can be made of kinds that are numbered later.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence

import attrs

from rulespec_compiler import tables
from rulespec_compiler.diagnostics import NOWHERE, Span
from rulespec_compiler.model import geometry, types
from rulespec_compiler.model.world import Kind, Thing
from rulespec_compiler.semantics import expressions, modifiers, names, notes, sheets, signatures
from rulespec_compiler.semantics.context import Abandoned, Context, Scope
from rulespec_compiler.syntax import nodes as n

MOST_THINGS = 10_000

_BUILT_IN = {
    "Direction": tuple(geometry.STEPS),
    "Way": ("clockwise", "counterclockwise"),
    "Crossing": ("wrapping", "bouncing"),
}


@attrs.define(eq=False)
class Member:
    """A thing before it has an id. `parts` are its field values, and `row` its spreadsheet row."""

    name: str
    span: Span
    title: str | None = None
    aliases: tuple[str, ...] = ()
    copies: int = 1
    count: n.Expr | None = None
    owner: Member | None = None
    parts: tuple[Copy | int, ...] = ()
    row: sheets.Row | None = None
    ids: list[int] = attrs.Factory(list)


@attrs.frozen
class Copy:
    """A member as a field's value. Each copy of a card has combinations of its own."""

    member: Member
    index: int

    @property
    def name(self) -> str:
        return self.member.name + (f"_copy_{self.index + 1}" if self.index else "")

    @property
    def id(self) -> int:
        return self.member.ids[self.index]


@attrs.define(eq=False)
class Plan:
    """A kind's own members, and the kinds that it takes in."""

    kind: Kind
    line: n.Kind | None
    members: list[Member] = attrs.Factory(list)
    parts: list[Plan] = attrs.Factory(list)
    state: str = "waiting"

    def everyone(self) -> list[Member]:
        return [*self.members, *(member for part in self.parts for member in part.everyone())]


def add_thing(context: Context, name: str, kind: Kind | None, span: Span = NOWHERE) -> Thing:
    """A new thing. One with a kind can be named in rules and in cells."""
    thing = Thing(len(context.world.things), name, kind, span)
    context.world.things.append(thing)
    if kind:
        kind.ids += (thing.id,)
        context.things.setdefault(name, []).append(thing.id)
        context.spellings.setdefault(tables.name_of(name), []).append(thing.id)
    return thing


def register(context: Context, kind: Kind, built_in: bool = False) -> Kind:
    """Makes a kind known by its name, unless it is built in and the game has its own."""
    if built_in:
        context.world.built_in[kind.name] = kind
    context.world.kinds.setdefault(kind.name, kind)
    context.variables.setdefault(kind.variable, kind)
    return kind


def declare(lines: Iterable[n.Kind], scope: Scope) -> list[Plan]:
    context, world = scope.context, scope.world
    plans: dict[str, Plan] = {}
    for line in lines:
        with context.apart():
            name = line.name.text
            if name in plans:
                context.twice(name, line.name.span, plans[name].kind.span)
            plans[name] = Plan(_kind(line, context), line)
    players = _built_in("Player", [f"player_{seat}" for seat in world.player_ids], context)
    players.kind.in_a_loop = True
    _number([players], context)
    built_in = [_built_in(name, members, context) for name, members in _BUILT_IN.items()]
    known = {plan.kind.name: plan for plan in [players, *built_in, *plans.values()]}
    side = register(context, Kind("Side", "kind"), built_in=True)
    known.setdefault("Side", Plan(side, None, built_in[0].members[::2], state="done"))
    for plan in sorted(plans.values(), key=lambda plan: not _is_range(plan.line)):
        with context.apart(plan.kind.name, plan.kind.variable):
            _list_members(plan, known, scope)
    done = [plan for plan in plans.values() if plan.state == "done"]
    if len(done) < len(plans):
        raise Abandoned  # Nearly every rule names some kind, so going on would bury the cause.
    world.cards = _number([plan for plan in done if plan.kind.family == "card"], context)
    world.sorts = _number([plan for plan in done if plan.kind.family == "piece"], context)
    _number([*(plan for plan in done if plan.kind.family == "kind"), *built_in], context)
    side.ids = world.built_in["Direction"].ids[::2]
    for plan in done:
        _link(plan, scope)
    return done


def _kind(line: n.Kind, context: Context) -> Kind:
    name = line.name.text
    modifiers.allow(line, context, "in_a_loop", "in_a_program")
    if name == "Player" or name[0].islower():
        fix = f"Write `{name.title().replace('_', '')}`." if name != "Player" else "Rename it."
        message = "A kind's name starts with a capital letter, and `Player` is built in."
        context.report("misplaced", line.name.span, message, fix)
    kind = Kind(name, line.family, **context.named(line, line.name))
    kind.in_a_loop = line.modifier("in_a_loop") is not None
    kind.sheets = tuple(sheet.value for sheet in line.sheets)
    return register(context, kind)


def _built_in(name: str, members: Iterable[str], context: Context) -> Plan:
    kind = register(context, Kind(name, "kind"), built_in=True)
    return Plan(kind, None, [Member(member, NOWHERE) for member in members], state="done")


def _is_range(line: n.Kind | None) -> bool:
    return bool(line and len(line.members) == 1 and isinstance(line.members[0], n.Range))


def _list_members(plan: Plan, known: dict[str, Plan], scope: Scope) -> Plan:
    line, context = plan.line, scope.context
    if plan.state == "running":
        message = f"{plan.kind.name} is made of itself."
        context.fail("circular", plan.kind.span, message, "List its members by name.")
    if plan.state == "failed":
        raise Abandoned
    if plan.state == "done" or line is None:
        return plan
    plan.state = "running"
    try:
        if line.family == "piece":
            plan.members = _sorts(plan, line, known, scope)
        elif _is_range(line) and line.family == "kind":
            assert isinstance(line.members[0], n.Range)
            _, range_ = signatures.limits(line.members[0], scope)
            plan.kind.range = attrs.evolve(range_, kind=plan.kind.name)
        elif line.sheets:
            plan.members = [_row_member(row) for row in sheets.rows_of_kind(line, scope)]
        elif not line.members:
            plan.members = _combinations(line, known, scope)
        if line.family != "piece" and not plan.kind.range:
            _listed(plan, line, known, scope)
        _refuse_doubles(plan, context)
        plan.state = "done"
    finally:
        plan.state = "failed" if plan.state == "running" else plan.state
    return plan


def _row_member(row: sheets.Row) -> Member:
    return Member(row.name, row.span, row.title, row.aliases, row.copies, row=row)


def _listed(plan: Plan, line: n.Kind, known: dict[str, Plan], scope: Scope) -> None:
    for node in line.members:
        if isinstance(node, n.Amount) and line.family == "card":
            plan.members.append(Member(node.sort.text, node.sort.span, copies=node.count))
        elif line.family == "kind" and (numbers := _numbers(node, known, scope)):
            _refuse_too_many(len(numbers[: MOST_THINGS + 1]), node.span, scope.context)
            plan.members += [Member(str(number), node.span) for number in numbers]
        elif not isinstance(node, n.Name) or line.per:
            fix = "List names, as in `red, blue`. Cards may have copies, as in `4 guard`."
            message = f"`{node.span.text}` cannot be a member of {plan.kind.name}."
            scope.context.fail("wrong-type", node.span, message, fix)
        elif node.text in known and not known[node.text].kind.range:
            plan.parts.append(_list_members(known[node.text], known, scope))
        else:
            plan.members.append(Member(node.text, node.span))
    if line.members and not plan.parts and all(one.name.isdigit() for one in plan.members):
        message = f"{plan.kind.name} has only numbers, and a kind of number is a range."
        fix = "Write its lowest and highest, as in `1 to 6`."
        scope.context.fail("wrong-type", line.members[0].span, message, fix)


def _numbers(node: n.Expr, known: dict[str, Plan], scope: Scope) -> range:
    """The members that a number or a range gives among names, as in `2 to 10, jack`."""
    found: types.Number | None = None
    if isinstance(node, n.Number):
        found = types.Number(node.value, node.value)
    elif isinstance(node, n.Range):
        found = signatures.limits(node, scope)[1]
    elif isinstance(node, n.Name) and node.text in known:
        found = known[node.text].kind.range
    return range(found.low, found.high + 1) if found and found.low >= 0 else range(0)


def _sorts(plan: Plan, line: n.Kind, known: dict[str, Plan], scope: Scope) -> list[Member]:
    own, members = plan.kind.variable, []
    for node in line.members:
        if isinstance(node, n.Amount):
            count = n.Number(node.count, span=node.span)
            members.append(Member(node.sort.text, node.sort.span, count=count))
        elif (
            isinstance(node, n.Binary) and node.operator == "of" and isinstance(node.right, n.Name)
        ):
            members.append(Member(node.right.text, node.right.span, count=node.left))
        elif len(line.members) == 1:
            members.append(Member(own, node.span, count=node))
        else:
            message = f"This does not say how many `{node.span.text}` pieces there are."
            scope.context.fail("wrong-type", node.span, message, "Write `12 pink, 8 blue`.")
    if line.sheets or not members or (line.per and members[0].name != own):
        fix = "Write `piece Cube: 12 pink, 8 blue` or `piece House: 6 for each player`."
        scope.context.fail("wrong-type", line.span, "Pieces are declared by their number.", fix)
    if line.per is None:
        return members
    owners = names.kind_for(line.per.text, scope)
    if owners is None or owners.range:
        names.no_such_kind(line.per, scope, "Write `for each player`.")
    plan.kind.per = owners
    return [
        Member(f"{owner.name}_{own}", line.span, count=members[0].count, owner=owner)
        for owner in _list_members(known[owners.name], known, scope).everyone()
    ]


def valued_fields(line: n.Kind) -> list[n.Field]:
    """Without a spreadsheet, `copies: 2` only says how many there are of each card."""
    fields = (field for field in line.body if isinstance(field, n.Field))
    is_counted = line.family == "card" and not line.sheets
    return [field for field in fields if not (is_counted and field.name.text == "copies")]


def _copies(field: n.Field, scope: Scope) -> int:
    number, *more = (option.value for option in field.type.options)
    if more or field.default or not isinstance(number, n.Number | n.Name):
        message = "Without a spreadsheet, every card has the same number of copies."
        scope.context.fail("wrong-type", field.span, message, "Write `copies: 2`.")
    count = expressions.fixed(number, types.Number(1, MOST_THINGS), scope)
    assert isinstance(count, int)
    return count


def _combinations(line: n.Kind, known: dict[str, Plan], scope: Scope) -> list[Member]:
    fields, copies = valued_fields(line), 1
    for field in line.body:
        if isinstance(field, n.Field) and not any(field is one for one in fields):
            copies = _copies(field, scope)
            if not fields:
                message = f"{line.name.text} has no other field, so there is no card to copy."
                fix = f"Name the card instead, as in `card {line.name.text}: {copies} plain`."
                scope.context.fail("wrong-type", field.span, message, fix)
    values: list[Sequence[Copy | int]] = []
    for field in fields:
        option = field.type.options[0]
        if len(field.type.options) > 1 or option.some or field.key:
            message = "Without a spreadsheet there is one for each combination of the fields."
            fix = 'Give each field one kind or range, or add `from "file.csv"`.'
            scope.context.fail("wrong-type", field.type.span, message, fix)
        if isinstance(option.value, n.Range):
            range_: types.Number | None = signatures.limits(option.value, scope)[1]
        else:
            part = _list_members(
                known[signatures.kind_named(option.value, scope).name], known, scope
            )
            range_ = part.kind.range
        values.append(range(range_.low, range_.high + 1) if range_ else _each_copy(part))
    _refuse_too_many(
        math.prod(len(one[: MOST_THINGS + 1]) for one in values), line.span, scope.context
    )
    members = []
    for parts in itertools.product(*values) if fields else ():
        name = "_".join(part.name if isinstance(part, Copy) else str(part) for part in parts)
        name = name if name.isidentifier() else tables.name_of(f"{line.name.text} {name}")
        members.append(Member(name, line.span, copies=copies, parts=tuple(parts)))
    return members


def _each_copy(plan: Plan) -> list[Copy]:
    copies = (Copy(member, index) for member in plan.everyone() for index in range(member.copies))
    return list(itertools.islice(copies, MOST_THINGS + 1))


def _refuse_too_many(count: int, span: Span, context: Context) -> None:
    if count > MOST_THINGS:
        message = f"A game can have at most {MOST_THINGS:,} cards and other named things."
        context.fail("too-large", span, message, "Use a `piece` for what is only counted.")


def _refuse_doubles(plan: Plan, context: Context) -> None:
    first: dict[str, Member] = {}
    for member in plan.members:
        if first.setdefault(member.name, member) is not member:
            with context.apart():
                context.twice(member.name, member.span, first[member.name].span)
    plan.members = list(first.values())


def _number(plans: list[Plan], context: Context) -> range:
    things = context.world.things
    start = len(things)
    for plan in plans:
        for member in plan.members:
            _refuse_too_many(len(things) + member.copies, member.span, context)
            for _ in range(member.copies):
                if member.ids:
                    things.append(attrs.evolve(things[member.ids[0]], id=len(things)))
                    plan.kind.ids += (things[-1].id,)
                else:
                    add_thing(context, member.name, plan.kind, member.span).title = member.title
                    for alias in set(member.aliases) - {tables.name_of(member.name)}:
                        context.spellings.setdefault(alias, []).append(things[-1].id)
                member.ids.append(things[-1].id)
    return range(start, len(things))


def _link(plan: Plan, scope: Scope) -> None:
    kind, things = plan.kind, scope.world.things
    kind.ids = tuple(sorted({id_ for member in plan.everyone() for id_ in member.ids}))
    kind.parts = tuple(part.kind for part in plan.parts)
    for member in plan.members:
        for id_ in member.ids:
            things[id_].owner = member.owner.ids[0] if member.owner else 0
            things[id_].parts = tuple(p.id if isinstance(p, Copy) else p for p in member.parts)
    assert plan.line
    notes.attach(kind, plan.line, scope.with_variables(signatures.variable_for(kind, plan.line)))


def count_pieces(plan: Plan, scope: Scope) -> None:
    """Works out how many pieces the box holds, which a setting or a table may say."""
    for member in plan.members:
        if member.count:
            count = expressions.fixed(member.count, types.Number(0, 2**48), scope)
            assert isinstance(count, int)
            scope.world.things[member.ids[0]].count = count
            if len(plan.members) == 1 or plan.kind.per:
                plan.kind.count = expressions.number(member.count, scope)
