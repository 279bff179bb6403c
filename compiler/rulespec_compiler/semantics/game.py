"""Checks a whole game, in the order in which its parts need each other.

Things get their ids first, then places. After that any declaration may name any other.
"""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from rulespec_compiler.diagnostics import (
    MOST_PROBLEMS,
    Diagnostic,
    RulesError,
    UsageError,
    gave_up,
    suggest,
)
from rulespec_compiler.model import rules, types
from rulespec_compiler.model.world import Kind
from rulespec_compiler.semantics import (
    copies,
    examples,
    fields,
    flow,
    header,
    kinds,
    modifiers,
    needs,
    notes,
    places,
    powers,
    routines,
    rows,
    signatures,
    values,
)
from rulespec_compiler.semantics.context import Context, Entry, GivenUp, Scope
from rulespec_compiler.syntax import nodes as n

L = TypeVar("L", bound=n.Line)

_DEEPEST_RECURSION = 10_000
"""Every later stage recurses over definitions, and one with 200 cases nests 200 deep."""

_VALUES: dict[type, Callable[..., Any]] = {
    n.Setting: values.setting,
    n.Table: rows.table,
    n.Track: values.track,
    n.Define: values.define,
    n.Ranking: values.ranking,
}


def player_counts(file: n.File) -> range:
    return header.player_counts(header.find(file))


def check(
    file: n.File, players: int | None = None, settings: Mapping[str, object] | None = None
) -> rules.Rules:
    """Raises `RulesError` with every mistake, or `UsageError` for a wrong count or setting."""
    if any(found.code == "variant-conflict" for found in file.problems):
        raise RulesError(*file.problems)  # What is left is half of each variant, and no game.
    context = examine(file, players, settings)
    if context.problems:
        raise RulesError(*context.problems)
    return context.rules


def examine(
    file: n.File, players: int | None = None, settings: Mapping[str, object] | None = None
) -> Context:
    """As much as could be checked, with every mistake in `problems`. It needs a sound header."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _DEEPEST_RECURSION))
    game = header.find(file)
    context = Context(header.begin(game, players), settings or {}, list(file.problems))
    lines = list(file.lines)
    known = [line.name.text for line in _only(n.Setting, lines)]
    for name in context.overrides:
        if name not in known and not file.problems:
            fix = f"It has: {', '.join(known)}." if known else "It has no settings."
            raise UsageError(f"{game.title} has no setting `{name}`. {suggest(name, known, fix)}")
    with contextlib.suppress(GivenUp), context.apart():
        _check(game, lines, Scope(context))
    context.problems = _problems(context, lines)
    if context.mistakes >= MOST_PROBLEMS and context.problems:
        context.problems.append(gave_up(context.problems[-1]))
    return context


def _only(class_: type[L], lines: list[n.Line]) -> list[L]:
    return [line for line in lines if isinstance(line, class_)]


def _problems(context: Context, lines: list[n.Line]) -> list[Diagnostic]:
    found = [*context.problems, *(one for some in context.faults_in.values() for one in some)]
    found = needs.without_consequences(found, lines, context)
    unique = {(str(one.span), one.message): one for one in found}.values()
    return sorted(unique, key=lambda one: (one.span.source.path, one.span.line, one.span.column))


def _check(game: n.Game, lines: list[n.Line], scope: Scope) -> None:
    context = scope.context
    every_line = [line for top in lines for line in _lines_in(top)]
    context.unspeakable.update(word for line in _only(n.Broken, every_line) for word in line.words)
    _sections(lines, scope)
    entries = _declare_values(lines, scope, owned=False)
    plans = kinds.declare(_only(n.Kind, lines), scope)
    entries += _declare_values(lines, scope, owned=True, early=True)
    of_fields = [entry for plan in plans for entry in fields.declare(plan, scope)]
    for plan in plans:
        with context.apart():
            kinds.count_pieces(plan, scope)
    places.declare_grids(_only(n.Grid, lines), scope)
    header.declare_endings(lines, scope)
    families = places.declare(_only(n.Place, lines), scope)
    kinds.register(context, Kind("Effect", "kind"), built_in=True)
    entries += _declare_values(lines, scope, owned=True)
    _declare_counters(every_line, scope)
    for event in _only(n.Event, lines):
        with context.apart(event.name.text):
            routines.declare_event(event, scope)
    for routine in _only(n.Routine, lines):
        with context.apart(routine.name.text):
            routines.declare(routine, scope)
    powers.declare(lines, plans, scope)
    for entry in [*of_fields, *entries]:
        with context.apart():
            context.need(entry, entry.span)
    fields.report_missing_rows(plans, scope)
    for family, line in families:
        with context.apart():
            places.finish(family, line, scope)
    routines.check_bodies(context)
    _check_the_rest(game, lines, every_line, scope)


def _lines_in(line: n.Line) -> list[n.Line]:
    return [line, *(deeper for inner in line.body for deeper in _lines_in(inner))]


def _sections(lines: list[n.Line], scope: Scope) -> None:
    """Puts each declaration in its section, and gives a section its loose notes."""
    context = scope.context
    section: rules.Section | None = None
    loose: dict[rules.Section | None, list[n.Line]] = {}
    for line in lines:
        if isinstance(line, n.Section):
            section = context.made[id(line)] = rules.Section(line.title, span=line.span)
        if isinstance(line, notes.NOTE):
            loose.setdefault(section, []).append(line)
        else:
            loose.setdefault(section, []).append(n.Line(span=line.span))
        context.sections[id(line)] = section.name if section else None

    def resolve() -> None:
        for owner, written in loose.items():
            (owner or context.rules).notes += notes.check(written, scope)

    context.later.append(resolve)


def _declare_values(
    lines: list[n.Line], scope: Scope, owned: bool, early: bool = False
) -> list[Entry]:
    """Declares the shared names, or those after a dot: `early` only where the kind is known."""
    context, entries = scope.context, []
    for line in lines:
        if type(line) not in _VALUES or id(line) in context.declared:
            continue
        path = line.path if isinstance(line, n.Table | n.Track | n.Define) else None
        name = path.parts[-1] if path else getattr(line, "name")  # noqa: B009
        if owned != bool(path and len(path.parts) > 1):
            continue
        if early and path and path.parts[0].text not in context.variables:
            continue
        context.declared.add(id(line))
        with context.apart(name.text):
            subject = signatures.subject(path, scope) if path else None
            make = functools.partial(_VALUES[type(line)], line, subject, scope)
            entries.append(
                context.declare(
                    Entry(name.text, name.span, make, subject.kind if subject else None)
                )
            )
    return entries


def _declare_counters(every_line: list[n.Line], scope: Scope) -> None:
    """Makes a track for each name of a loop's pass. Loops of one name share it."""
    context = scope.context
    named = {
        line.name.text: line.name for line in reversed(_only(n.Repeat, every_line)) if line.name
    }
    for name in reversed(named.values()):
        track = rules.Track(name.text, None, types.number(0, types.LARGEST), span=name.span)
        track.is_counter = True
        with context.apart():
            context.declare(Entry(name.text, name.span, lambda track=track: track))  # type: ignore[misc]
            context.rules.tracks.append(track)


def _check_the_rest(
    game: n.Game, lines: list[n.Line], every_line: list[n.Line], scope: Scope
) -> None:
    context, made = scope.context, scope.context.rules
    offers = (modifiers.label(line) for line in _only(n.Invoke, every_line) if line.verb == "offer")
    actions = (name for name, one in made.routines.items() if one.role in ("action", "menu"))
    context.move_names.update(actions, filter(None, offers), ("pass", "done", "give_up"))
    choices = _only(n.Choose, every_line)
    context.choice_names.update(modifiers.label(x) or x.binding.name.text for x in choices)
    header.credits(game, scope)
    for line in lines:
        with context.apart():
            _check_declaration(line, game, scope)
    routines.check_bodies(context)
    for finish in context.later:
        with context.apart():
            finish()
    for word, present, example in (
        ("play", "play" in made.routines, "`take turns:` and what a player must do"),
        ("winner", made.winner, "`highest player.score` or another way to win"),
    ):
        if not present and word not in context.unspeakable:
            fix = f"Add `{word}:`, and under it {example}."
            context.report(f"no-{word}", game.span, f"The game has no `{word}:` block.", fix)
    made.declarations = [context.made[id(line)] for line in lines if id(line) in context.made]
    order = {one: index for index, one in enumerate(made.declarations)}
    made.tracks.sort(key=lambda track: order.get(track, len(order)))
    made.settings = dict(sorted(made.settings.items(), key=lambda pair: order[pair[1]]))
    labels = (modifiers.label(line) for line in every_line)
    flow.check(context, {*filter(None, labels), *context.unspeakable})
    copies.check(context)


def _check_declaration(line: n.Line, game: n.Game, scope: Scope) -> None:
    context, made = scope.context, scope.context.rules
    match line:
        case n.Game() if line is not game:
            context.twice("game", line.span, game.span)
        case n.Winner():
            if made.winner:
                context.twice("winner", line.span, made.winner.span)
            made.winner = values.ranking(line, None, scope)
        case n.Ending():
            header.ending(line, scope)
        case n.Claim():
            made.claims.append(header.claim(line, scope))
        case n.Accept():
            if not (line.reason.strip() and line.subject.strip()):
                message = "This does not say what is accepted, and why."
                context.fail("misplaced", line.span, message, "Fill in both quotations.")
            made.acceptances.append(
                rules.Acceptance(line.code, line.subject, line.reason, line.span)
            )
        case n.Example():
            made.examples += filter(None, [examples.check(line, game, scope)])
        case n.Needs():
            needs.check(line, scope)
        case n.Variant() | n.Use():
            message = "This has not been applied to a game."
            context.fail("misplaced", line.span, message, "Load the file as a game or a variant.")
