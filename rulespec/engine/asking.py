"""Moves asked for by name or by value: finds the raw move, or says in English why there is none."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

import attrs

from rulespec.engine import lists
from rulespec.engine.interpreter import Evaluator
from rulespec.engine.machine import Raw
from rulespec.engine.moves import IllegalMove, Menu
from rulespec.engine.provenance import items_of
from rulespec.engine.search import Search
from rulespec.engine.spelling import Json, Pattern, Spelling
from rulespec.english import grammar
from rulespec_compiler.core import expressions as core
from rulespec_compiler.core.program import Option
from rulespec_compiler.diagnostics import nearest
from rulespec_compiler.layout import Memory
from rulespec_compiler.model import types

Attempt = tuple[int, Mapping[int, Pattern]]
"""The index of an option, and patterns for its values by their index."""


@attrs.frozen
class Choice:
    """An action that has a move now. `ranges` has the least and most of each number that a person
    may choose more freely than bots do."""

    action: str
    names: tuple[str, ...]
    ranges: dict[str, tuple[int, int]]


def goes_by(option: Option, name: str) -> bool:
    routines = (*option.menus, option.routine) if option.routine else option.menus
    return option.kind == "action" and any(name == routine.name for routine in routines)


def positions(option: Option, count: int) -> list[int] | None:
    """Which of an option's values so many arguments stand for: all, or just the chosen ones."""
    chosen = [at for at, shown in enumerate(option.shown) if shown.slot]
    if count == len(option.shown):
        return list(range(count))
    return chosen if count == len(chosen) else None


@attrs.frozen
class Asking:
    """The decision that play waits at. `knower` is the mask of the player who is asked."""

    evaluator: Evaluator
    spelling: Spelling
    menu: Menu
    memory: Memory
    knower: int

    def named(self, action: str) -> list[int]:
        """The options that go by a name: their own, or else their action's or a menu's."""
        options = list(enumerate(self.menu.options))
        found = [index for index, option in options if option.name == action]
        found = found or [index for index, option in options if goes_by(option, action)]
        if not found:
            actions = dict.fromkeys(choice.action for choice in self.choices())
            offered = grammar.listed(f"`{name}`" for name in actions)
            raise IllegalMove(
                self.spelling.words.sentence("not_offered", action=f"`{action}`", offered=offered)
            )
        return found

    def choices(self) -> Iterator[Choice]:
        for form, option in zip(self.menu.forms, self.menu.options, strict=True):
            temps = next(Search(self.evaluator, self.memory).ways(option.clauses, {}), None)
            if temps is None:
                continue
            names = {
                shown.value: name for shown, name in zip(option.shown, form.names, strict=True)
            }
            ranges = {}
            for clause in option.clauses:
                if not (isinstance(clause, core.Pick) and clause.suggested):
                    continue
                if clause.temp in names and not items_of(clause.temp.type):
                    items = self.evaluator.evaluate(self.memory, clause.source, temps)
                    ends = (items[0], items[lists.size(items) - 1])
                    ends = ends if isinstance(items, range) else (min(items), max(items))
                    ranges[names[clause.temp]] = ends
            chosen = tuple(names[shown.value] for shown in option.shown if shown.slot)
            yield Choice(form.action, chosen, ranges)

    def attempts(self, action: str, given: Sequence[Json] | Mapping[str, Json]) -> list[Attempt]:
        """What values in order, or by their names, can mean."""
        attempts: list[Attempt] = []
        complaint = ""
        for index in self.named(action):
            form = self.menu.forms[index]
            if isinstance(given, Mapping):
                fits = set(given) == set(form.names)
                at = list(range(len(given))) if fits else None
                values = [given.get(name) for name in form.names]
            else:
                at, values = positions(self.menu.options[index], len(given)), list(given)
            if at is None:
                names = grammar.listed(f"`{name}`" for name in form.names)
                complaint = complaint or self.spelling.words.sentence(
                    "wrong_values", action=f"`{action}`", names=names
                )
                continue
            patterns = {}
            for position, value in zip(at, values, strict=True):
                pattern = self.spelling.pattern(value, form.types[position])
                if pattern is None:
                    complaint = self._unknown(value, form.names[position], form.types[position])
                    break
                patterns[position] = pattern
            else:
                attempts.append((index, patterns))
        if not attempts:
            raise IllegalMove(complaint)
        return attempts

    def _unknown(self, value: Json, name: str, type_: types.Type) -> str:
        close = nearest(str(value), (self.spelling.names[id_] for id_ in items_of(type_)))
        hint = f"`{close}`" if close else ""
        return self.spelling.words.sentence(
            "wrong_value", value=f"`{value}`", name=grammar.words(name), nearest=hint
        )

    def fitting(self, action: str, attempts: Iterable[Attempt]) -> Iterator[Raw]:
        """At least one move, or else `IllegalMove`."""
        search, found = Search(self.evaluator, self.memory), False
        for index, patterns in attempts:
            for raw in search.moves(self.menu, index, patterns, self.knower):
                found = True
                yield raw
        if not found and search.reason:
            raise IllegalMove(self.spelling.words.refusal(search.reason), search.reason)
        if not found:
            raise IllegalMove(self.spelling.words.sentence("no_such_move", action=f"`{action}`"))
