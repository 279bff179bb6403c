"""Finds a variable whose name looks like a filter, and is none.

Only the name of a kind, a card or a piece narrows what a variable takes. If `treasure` is a value
of the cards' `type`, or a yes or no field, `each treasure in your.hand` is every card in the hand.
Say what is meant with a `where`, or name the variable `card`.

If one card has the name of such a value, the card wins: with a card called Treasure,
`each treasure` leaves out the other cards of that `type`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import attrs

from rulespec.checks.reasoning.data import UNKNOWN, data_of
from rulespec.checks.reasoning.references import picked, variable_of
from rulespec.checks.reasoning.study import Study, ids_in, is_own
from rulespec.checks.registry import Problem, check
from rulespec.english import grammar
from rulespec_compiler.diagnostics import Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types, walk
from rulespec_compiler.model import statements as s
from rulespec_compiler.model.world import PlaceFamily, Thing

Field = rules.Table | rules.Define


@check("unfiltered-name", Severity.WARNING, every_count=True)
def unfiltered_name(study: Study) -> Iterator[Problem]:
    meanings = _meanings(study)
    asked = {(x.what, variable_of(x.subject)) for x in study.everywhere(e.Read)}
    for binding in study.everywhere(e.Binding):
        variable = binding.variable
        word, items = grammar.singular(variable.name), ids_in(variable.type)
        if variable.kind or word not in meanings or not is_own(variable.span):
            continue
        yield from _too_narrow(binding, meanings[word], study)
        is_thing = any(grammar.singular(study.world.things[x].name) == word for x in items)
        fitting = [(x, member) for x, member in meanings[word] if items & _owners(x)]
        if is_thing or not fitting or any((x, variable) in asked for x, _ in fitting):
            continue
        if all(_Strays(study, x, member, items).pass_through(binding) for x, member in fitting):
            yield _problem(binding, *fitting[0])


def _too_narrow(
    binding: e.Binding, meanings: list[tuple[Field, Thing | None]], study: Study
) -> Iterator[Problem]:
    """A name that takes one card, where other cards share a value of that name with it."""
    world, name, taken = study.world, binding.variable.name, picked(binding)
    names = {grammar.singular(world.things[x].name) for x in taken}
    if names != {grammar.singular(name)} or not taken.issubset(world.cards):
        return
    for field, member in meanings:
        if not member or not member.kind or member.id in world.cards or not taken <= _owners(field):
            continue
        strays = _Strays(study, field, member, taken)
        cards = sorted(ids_in(binding.source.type) & _owners(field))
        others = (x for x in cards if world.things[x].face not in taken)
        other = next((x for x in others if not strays.is_stray(x)), None)
        if other and not any(map(strays.is_stray, taken)):
            card = world.things[min(taken)]
            kind = card.kind.name if card.kind else "Card"
            variable = card.kind.variable if card.kind else "card"
            source = "" if binding.implied else f" in {binding.source.span.text}"
            yield Problem(
                binding.variable.span,
                f"`{name}` takes only the card of that name. It leaves out others with that "
                f"`{field.name}`, such as `{world.things[other].name}`.",
                f"For all of them, write `{variable}{source} where "
                f"{_test(variable, field, member)}`. For that card alone, end it with "
                f"`where {variable} is {kind}.{card.name}`.",
            )
            return


def _owners(field: Field) -> frozenset[int]:
    return ids_in(field.subject.type) if field.subject else frozenset()


def _meanings(study: Study) -> dict[str, list[tuple[Field, Thing | None]]]:
    """By a word in the singular: the fields that can have it as a value, or that it names."""
    found: dict[str, list[tuple[Field, Thing | None]]] = defaultdict(list)
    fields = (field for kind in study.world.kinds.values() for field in kind.fields)
    declared: list[Field] = [*fields, *study.declared(rules.Table), *study.declared(rules.Define)]
    for field in dict.fromkeys(declared):
        if not field.subject or field.parameters:
            continue
        if field.type == types.TRUTH:
            found[grammar.singular(field.name.removeprefix("is_"))].append((field, None))
        elif isinstance(field, rules.Table) and not isinstance(field.type, types.Amount):
            for member in (study.world.things[x] for x in sorted(ids_in(field.type))):
                if member.kind:
                    found[grammar.singular(member.name)].append((field, member))
    return found


@attrs.define
class _Strays:
    """Looks for a way by which an item that the name does not describe can get to a variable."""

    study: Study
    field: Field
    member: Thing | None
    items: frozenset[int]
    _met: set[object] = attrs.Factory(set)

    def is_stray(self, item: int) -> bool:
        subject = e.Constant(item, type=types.Thing(frozenset([item])), span=self.field.span)
        read = e.Read(self.field, subject, type=self.field.type, span=self.field.span)
        value = data_of(self.study).get(read, {})
        if value is UNKNOWN or not self.member:
            return value is UNKNOWN or not value
        return self.member.id not in (value if isinstance(value, tuple) else (value,))

    def _asks(self, node: e.Expr | None) -> bool:
        is_read = any(read.what is self.field for read in walk.find(node, e.Read))
        return is_read or self.field in self.study.sources(node)

    def pass_through(self, binding: e.Binding) -> bool:
        where, data = binding.where, data_of(self.study)
        strays = filter(self.is_stray, self.items & ids_in(binding.variable.type))
        passing = (not where or data.get(where, {binding.variable: x}) for x in strays)
        return not self._asks(where) and any(passing) and self._come_from(binding.source)

    def _come_from(self, node: e.Expr) -> bool:
        if node in self._met or self._asks(node):
            return False
        self._met.add(node)
        match node:
            case e.Local(variable=variable) if variable in self.study.bindings:
                return self.pass_through(self.study.bindings[variable])
            case e.Local(variable=variable):
                return variable in self.study.lets and self._come_from(self.study.lets[variable])
            case _ if isinstance(node.type, types.Place):
                return any(map(self._lie_in, self.study.families(node)))
            case e.Each():
                return self.pass_through(node.binding)
            case (
                e.Read(what=rules.Define(value=e.Node() as inner))
                | e.Arithmetic(operator="-", left=inner)
            ):
                return self._come_from(inner)
            case e.Convert() | e.EndOf() | e.Random() | e.ListOf() | e.Arithmetic():
                return any(self._come_from(x) for x in walk.children(node))  # type: ignore[arg-type]
            case e.Constant() | e.Members() | e.Word() | e.Cells() | e.AmountOf() | e.InOrder():
                return any(map(self.is_stray, self.items & ids_in(node.type)))
        return False

    def _lie_in(self, family: PlaceFamily) -> bool:
        world = self.study.world
        if family in self._met:
            return False
        self._met.add(family)
        arrivals = self.study.once(_arrivals, lambda: _arrivals(self.study))
        return family is world.family_of[world.box] or any(map(self._come_from, arrivals[family]))


def _arrivals(study: Study) -> dict[PlaceFamily, list[e.Expr]]:
    found: dict[PlaceFamily, list[e.Expr]] = defaultdict(list)
    for line in study.lines(s.Line):
        if isinstance(line, s.Move | s.Deal):
            for family in study.fills(line):
                found[family].append(line.what if isinstance(line, s.Move) else line.source)
    return found


def _test(name: str, field: Field, member: Thing | None) -> str:
    read = f"{name}.{field.name}"
    if not member or not member.kind:
        return read
    value = f"{member.kind.name}.{member.name}"
    return f"{value} is in {read}" if isinstance(field.type, types.Many) else f"{read} is {value}"


def _problem(binding: e.Binding, field: Field, member: Thing | None) -> Problem:
    name = binding.variable.name
    test = _test(name, field, member)
    return Problem(
        binding.variable.span,
        f"`{name}` is only a name here. It takes any of `{binding.source.span.text}`, without "
        f"looking at `{field.name}`.",
        f"Add `{'and' if binding.where else 'where'} {test}`. If any will do, rename it.",
    )
