"""What every part of the checker shares: the declared names, the scope, and the mistakes so far.

A declaration is checked when it is first needed, so the order in a file never matters. A mistake
is reported once: whatever depends on it is abandoned in silence.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, NoReturn

import attrs

from rulespec_compiler.diagnostics import MOST_PROBLEMS, Diagnostic, Related, RulesError, Span
from rulespec_compiler.model import constants, rules, types
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model.rules import Define, Event, Routine, Waive
from rulespec_compiler.model.world import Grid, Kind, Named, PlaceFamily, World
from rulespec_compiler.syntax import nodes as n

_DEEPEST_NEED = 30


class Abandoned(Exception):
    """Unwinds from a mistake that has been reported."""


class GivenUp(Exception):
    """Unwinds all the way, after too many mistakes."""


Value = rules.Readable | rules.Ranking | Grid


@attrs.define(eq=False)
class Entry:
    """A name that expressions can read, and how to check its declaration."""

    name: str
    span: Span
    make: Callable[[], Value]
    subject: Kind | None = None
    made: Value | None = None
    state: Literal["waiting", "running", "failed", "done"] = "waiting"
    height: int = 0
    """The longest chain of other entries that it is built on."""
    raises: list[tuple[int, Callable[[], rules.Raise]]] = attrs.Factory(list)


@attrs.define(eq=False)
class Context:
    rules: rules.Rules
    overrides: Mapping[str, object]
    problems: list[Diagnostic] = attrs.Factory(list)
    mistakes: int = 0
    """How many have been found, here and in `faults_in`."""
    unspeakable: set[str] = attrs.Factory(set)
    """Names on lines that are at fault already."""
    values: dict[str, Entry] = attrs.Factory(dict)
    members: dict[str, list[Entry]] = attrs.Factory(dict)
    things: dict[str, list[int]] = attrs.Factory(dict)
    spellings: dict[str, list[int]] = attrs.Factory(dict)
    """Things by each way that a spreadsheet's cell may name them."""
    variables: dict[str, Kind] = attrs.Factory(dict)
    """Kinds by the name that ranges over them."""
    events: dict[str, Event] = attrs.Factory(dict)
    sections: dict[int, str | None] = attrs.Factory(dict)
    made: dict[int, Named] = attrs.Factory(dict)
    """These two, and `waivers`, are keyed by the `id` of a line of syntax."""
    waivers: dict[int, list[tuple[int, Waive]]] = attrs.Factory(dict)
    bodies: dict[Routine, n.Line] = attrs.Factory(dict)
    unchecked: dict[Routine, None] = attrs.Factory(dict)
    faults_in: dict[Routine, list[Diagnostic]] = attrs.Factory(dict)
    open_places: set[e.Variable] = attrs.Factory(set)
    """Parameters of type `place`, which grow to take in every place that is passed."""
    bounded: set[PlaceFamily] = attrs.Factory(set)
    declared: set[int] = attrs.Factory(set)
    """The `id` of each value that has its entry, and of each field that has its columns."""
    move_names: set[str] = attrs.Factory(set)
    choice_names: set[str] = attrs.Factory(set)
    """A decision that is not an action goes by the name of its first choice."""
    rows_found: dict[Span, bool] = attrs.Factory(dict)
    """For each row that a variant names, whether some spreadsheet has it."""
    unmet: dict[Diagnostic, str] = attrs.Factory(dict)
    """Each mistake about something that a mechanic needs, with the mechanic's name."""
    tallying: dict[Define, bool] = attrs.Factory(dict)
    """Whether each definition is read from the pieces in some place."""
    later: list[Callable[[], object]] = attrs.Factory(list)
    needing: list[Entry] = attrs.Factory(list)
    readings: list[tuple[n.Expr, e.Expr]] = attrs.Factory(list)
    """What each name, member and call turned out to mean, for an editor."""

    @property
    def world(self) -> World:
        return self.rules.world

    def read_as(self, written: n.Expr, meaning: e.Expr) -> e.Expr:
        self.readings.append((written, meaning))
        return meaning

    def report(self, code: str, span: Span, message: str, fix: str, *related: Related) -> None:
        self.problems.append(Diagnostic(code, span, message, fix, related=related))
        self.mistakes += 1

    def fail(self, code: str, span: Span, message: str, fix: str, *related: Related) -> NoReturn:
        self.report(code, span, message, fix, *related)
        raise Abandoned

    def unknown(self, name: n.Name, message: str, fix: str) -> NoReturn:
        if name.text in self.unspeakable:
            raise Abandoned
        self.fail("unknown-name", name.span, message, fix)

    def twice(self, name: str, span: Span, first: Span) -> NoReturn:
        self.fail(
            "duplicate-name",
            span,
            f"`{name}` is declared twice.",
            "Give one of them another name, or remove it.",
            Related(first, "first declared here"),
        )

    @contextlib.contextmanager
    def apart(self, *names: str) -> Iterator[None]:
        """Lets checking go on after a mistake inside. The names are then not reported again."""
        try:
            yield
        except RulesError as error:
            self.problems.extend(error.diagnostics)
            self.mistakes += 1
            self.unspeakable.update(names)
        except Abandoned:
            self.unspeakable.update(names)
        if self.mistakes >= MOST_PROBLEMS:
            raise GivenUp

    def declare(self, entry: Entry) -> Entry:
        if entry.subject is None:
            if entry.name in self.values:
                self.twice(entry.name, entry.span, self.values[entry.name].span)
            self.values[entry.name] = entry
            return entry
        for other in self.members.setdefault(entry.name, []):
            assert other.subject
            if other.subject is entry.subject or set(other.subject.ids) & set(entry.subject.ids):
                self.twice(f"{entry.subject.variable}.{entry.name}", entry.span, other.span)
        self.members[entry.name].append(entry)
        return entry

    def need(self, entry: Entry, at: Span) -> Value:
        if entry.state == "running":
            self.fail(
                "circular",
                at,
                f"`{entry.name}` is needed to work out `{entry.name}` itself.",
                "Write it in terms of other values. What changes during play belongs on a `track`.",
            )
        if len(self.needing) + entry.height > _DEEPEST_NEED:
            message = f"More than {_DEEPEST_NEED} definitions are built on each other here."
            self.fail("too-large", at, message, "Join some of them, or use a `table`.")
        if entry.state == "waiting":
            entry.state = "running"
            self.needing.append(entry)
            try:
                entry.made = entry.make()
            finally:
                self.needing.pop()
                entry.state = "failed" if entry.made is None else "done"
        if entry.made is None:
            raise Abandoned
        if self.needing:
            self.needing[-1].height = max(self.needing[-1].height, entry.height + 1)
        return entry.made

    def named(self, line: n.Declaration, name: n.Node) -> dict[str, Any]:
        """What every declaration passes to `Named`."""
        return {
            "span": name.span,
            "section": self.sections.get(id(line)),
            "mechanic": line.mechanic,
            "in_a_program": line.modifier("in_a_program") is not None,
        }

    def constant(self, node: e.Expr, known: constants.Known | None = None) -> Any:
        try:
            return constants.Evaluator(self.world).value(node, known or {})
        except constants.NotConstant as error:
            self.fail(
                "not-fixed",
                node.span,
                f"`{node.span.text}` must be known before play begins, but {error.why}.",
                "Use numbers, settings, tables and `players` here.",
            )

    def families(self, place: types.Place) -> list[PlaceFamily]:
        return self.world.families_of(place.ids)


@attrs.frozen(eq=False)
class Scope:
    """The local names at one point. A name whose line was at fault maps to None."""

    context: Context
    variables: Mapping[str, e.Variable | None] = attrs.Factory(dict)
    origins: Mapping[e.Variable, e.Expr] = attrs.Factory(dict)
    """The place that each chosen piece lies in."""
    tallies: frozenset[e.Variable] = frozenset()
    """The names for a number or an amount that was read from a place."""
    rounding: Literal["up", "down"] | None = None
    colour: e.Expr | None = None
    """The player whose pieces `1 house` means, if not `you`."""
    routine: Routine | None = None
    purpose: Literal["rules", "check", "aim"] = "rules"

    @property
    def world(self) -> World:
        return self.context.world

    def with_variables(self, *variables: e.Variable | None) -> Scope:
        added = {variable.name: variable for variable in variables if variable}
        return attrs.evolve(self, variables={**self.variables, **added})

    def without(self, name: str) -> Scope:
        return attrs.evolve(self, variables={**self.variables, name: None})

    def for_line(self, line: n.Line) -> Scope:
        """Takes up the line's way of rounding."""
        if line.modifier("rounded_up"):
            return attrs.evolve(self, rounding="up")
        return attrs.evolve(self, rounding="down" if line.modifier("rounded_down") else None)
