"""Checks lasting powers: a card that raises a value or waives a rule while it lies in force."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator

from rulespec_compiler import syntax
from rulespec_compiler.diagnostics import Span, suggest
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types
from rulespec_compiler.semantics import conversions as to
from rulespec_compiler.semantics import expressions, fields, modifiers, names, notes, signatures
from rulespec_compiler.semantics.context import Entry, Scope
from rulespec_compiler.semantics.kinds import Plan
from rulespec_compiler.syntax import nodes as n

Effect = Callable[[], rules.Raise | rules.Waive]


def declare(lines: list[n.Line], plans: Iterable[Plan], scope: Scope) -> None:
    context, world = scope.context, scope.world
    for plan in plans:
        for member, cell in fields.power_cells(plan):
            with context.apart():
                power = rules.Power(member.name, member.ids[0], span=cell.span)
                _power(power, syntax.parse_power(cell.text, cell.span), lines, scope)
    for line in lines:
        if isinstance(line, n.Power):
            with context.apart():
                card = expressions.fixed(line.card, types.Thing(frozenset(world.cards)), scope)
                assert isinstance(card, int)
                power = rules.Power(line.card.text, card, **context.named(line, line.card))
                notes.attach(power, line, scope)
                _power(power, notes.rules_in(line), lines, scope)


def _power(power: rules.Power, body: Iterable[n.Line], lines: list[n.Line], scope: Scope) -> None:
    context, world = scope.context, scope.world
    if not any(family.in_force and power.card in family.cards for family in world.families):
        message = (
            f"`{power.name}` never lies in a place that is in force, so its power never works."
        )
        context.fail(
            "misplaced", power.span, message, "Add `, in force` to the place where it works."
        )
    copies = list(world.copies_of(power.card))
    effects: list[Effect] = []
    for line in body:
        with context.apart():
            modifiers.allow(line, context, *modifiers.ROUNDING)
            if isinstance(line, n.Raise):
                effects.append(_declare_raise(line, copies, scope))
            elif isinstance(line, n.Waive):
                effects.append(_declare_waiver(line, copies, lines, scope))
            else:
                fix = "Write `raise VALUE by N`, `lower VALUE by N` or `waive RULE`."
                context.fail("misplaced", line.span, "This line cannot be part of a power.", fix)
    context.rules.powers.append(power)

    def finish() -> None:
        power.effects = tuple(effect() for effect in effects)

    context.later.append(finish)


def _declare_raise(line: n.Raise, cards: list[int], scope: Scope) -> Effect:
    context, name = scope.context, line.target.parts[-1]
    subject = signatures.subject(line.target, scope)
    found = [context.values[name.text]] if not subject and name.text in context.values else []
    for entry in context.members.get(name.text, ()) if subject else ():
        if entry.subject and subject and to.is_of(subject.type, frozenset(entry.subject.ids)):
            found.append(entry)
    if not found:
        owned = [
            f"{x.subject.variable}.{x.name}"
            for xs in context.members.values()
            for x in xs
            if x.subject
        ]
        fix = suggest(line.target.text, [*context.values, *owned], "Name a setting or a `define`.")
        context.unknown(name, f"There is no value called `{line.target.text}`.", fix)
    make = functools.cache(functools.partial(_raise, line, found[0], scope))
    found[0].raises += [(card, make) for card in cards]
    return make


def _raise(line: n.Raise, entry: Entry, scope: Scope) -> rules.Raise:
    target = scope.context.need(entry, line.target.span)
    if not isinstance(target, rules.Setting | rules.Table | rules.Define) or not isinstance(
        target.type, types.Number | types.Amount
    ):
        message = f"`{line.target.text}` is not a number or an amount that a power can change."
        fix = "Name a setting, a field, a table or a `define`."
        scope.context.fail("wrong-type", line.target.span, message, fix)
    wanted: types.Type = types.Amount(frozenset(scope.world.sorts))
    if isinstance(target.type, types.Number):
        wanted = types.Number(kind=target.type.kind)
    amount = to.shape(expressions.check(line.amount, scope.for_line(line), wanted), wanted, scope)
    return rules.Raise(target, amount, line.lowers, line.span)


def _names(line: n.Line) -> list[str]:
    own = modifiers.label(line)
    if isinstance(line, n.Winner):
        own = "winner"
    elif isinstance(line, n.Define):
        own = line.path.parts[-1].text
    elif own is None and isinstance(line, n.Invoke):
        target = line.target.callee if isinstance(line.target, n.Call) else line.target
        own = target.text if isinstance(target, n.Name) else None
    return [own] if own else []


def _paths(
    lines: Iterable[n.Line], above: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], n.Line]]:
    for line in lines:
        path = (*above, *_names(line))
        if path != above and not isinstance(line, n.Let):
            yield path, line
        yield from _paths(line.body, path)


def _leads_to(wanted: list[str], path: tuple[str, ...]) -> bool:
    """Whether the path starts and ends as wanted, with any levels skipped between."""
    steps = iter(path)
    ends = (wanted[0], wanted[-1]) == (path[0], path[-1])
    return ends and (len(wanted) == 1) == (len(path) == 1) and all(name in steps for name in wanted)


def _declare_waiver(line: n.Waive, cards: list[int], lines: list[n.Line], scope: Scope) -> Effect:
    context = scope.context
    wanted = [part.text for part in line.target.parts]
    if len(wanted) > 2 and wanted[0] in context.variables:
        wanted = wanted[1:]
    holders = [top for top in lines if isinstance(top, n.Routine | n.Define | n.Ranking | n.Winner)]
    paths = [
        (path, inner, top)
        for top in holders
        for path, inner in _paths([top], ())
        if inner is not top or (isinstance(top, n.Routine) and top.role in ("rule", "phase"))
    ]
    found = [(inner, top) for path, inner, top in paths if _leads_to(wanted, path)]
    if not found:
        known = [".".join(dict.fromkeys((path[0], path[-1]))) for path, _, _ in paths]
        fix = suggest(line.target.text, known, "Name a rule and a line in it: `buy.price`.")
        message = f"There is no rule or named line `{line.target.text}` to waive."
        context.unknown(n.Name(line.target.parts[-1].text, span=line.target.span), message, fix)
    waive = rules.Waive(line.target.text, line.span)
    for inner, _ in found:
        context.waivers.setdefault(id(inner), []).extend((card, waive) for card in cards)

    def finish() -> rules.Waive:
        made = context.made.get(id(found[0][1]))
        waive.routine = made if isinstance(made, rules.Routine | rules.Define) else None
        return waive

    return finish


def in_force(card: int, subject: e.Expr | None, span: Span, scope: Scope) -> e.InForce:
    """Whose power it must be here: the subject's, the named variable's, or yours."""
    holders: dict[str, e.Expr] = {}
    for family in scope.world.families:
        owner = family.subject
        if not (family.in_force and card in family.cards and owner):
            continue
        ids, named = to.ids_of(owner.type), scope.variables.get(owner.name)
        if subject and to.is_of(subject.type, ids):
            holders[owner.name] = subject
        elif named and to.is_of(named.type, ids):
            holders[owner.name] = e.Local(named, type=named.type, span=span)
        elif owner.type == scope.world.player_type:
            holders[owner.name] = names.you(span, scope, optional=True)
    return e.InForce(card, tuple(holders.values()))


def waivers(line: n.Line, scope: Scope) -> tuple[e.InForce, ...]:
    found = scope.context.waivers.get(id(line), ())
    return tuple(in_force(card, None, line.span, scope) for card, _ in found)
