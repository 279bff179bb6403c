"""Finds a rule that reads or shows what its player cannot see.

A move whose legality depends on cards that are hidden from its player cannot be judged at a table,
and in a program the list of moves gives the cards away. Counting hidden cards, and choosing one
blind, are fine.

Every track is public, also one that is set `at the same time`, once that block ends. So a track
that is set from hidden cards shows them to whoever decides before they are revealed. Keep a secret
choice in a place that is `seen by owner`.

Everyone sees who is asked. So `may block, if shield is in your.hand` tells the table who has a
shield. With a `require` in the action instead, every player is asked.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from rulespec.checks.reasoning.reasoner import key
from rulespec.checks.reasoning.references import lines_under
from rulespec.checks.reasoning.secret_tracks import noted_from, worked_out_in
from rulespec.checks.reasoning.secrets import (
    YOUR_KEY,
    Own,
    Views,
    behind,
    in_view_by_line,
    places_shown,
    secrets_in,
)
from rulespec.checks.reasoning.sequel import is_decision, sequel
from rulespec.checks.reasoning.study import Study, is_own, is_player
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Related, Severity, Span
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import heads, rules, types, walk
from rulespec_compiler.model import statements as s


@check("secret-read", Severity.WARNING)
def secret_read(study: Study) -> Iterator[Problem]:
    if not study.survey.hideable:
        return
    yield from {one.span: one for one in reversed(list(_problems(study)))}.values()


def _problems(study: Study) -> Iterator[Problem]:
    reveals = {line: places_shown(line.what, study) for line in study.lines(s.Reveal)}
    views, anyone = dict(in_view_by_line(reveals, study)), _may_be_you(study)
    for line, in_view in views.items():
        asked = line.player if isinstance(line, s.Choose) else None
        own: Own = frozenset([key(asked) if asked else YOUR_KEY])
        found = next(secrets_in(_tests_of(line), own, in_view, study), None)
        if anyone and not found:
            found = next(secrets_in(_tests_of(line), own | anyone, in_view, study), None)
        if found and is_own(line.span):
            at, read = found
            yield Problem(
                at,
                f"Whether this move is allowed depends on the cards in `{read.span.text}`, "
                "which its player cannot see.",
                "Reveal them first, or go by what the player can see, such as how many there are.",
            )
    shown = {x for places in reveals.values() for x in places}
    open_views = dict(in_view_by_line({x: y for x, y in reveals.items() if not x.audience}, study))
    for routine in filter(study.reached.__contains__, study.routines):
        yield from worked_out_in(routine.body, (), views, shown, study)
        if routine not in study.survey.in_secret:
            yield from _asking(routine.body, (), open_views, study)
    for line in views:
        if isinstance(line, s.Choose | s.Let):
            yield from noted_from(line, open_views[line], study)


def _tests_of(line: s.Line) -> tuple[e.Expr | None, ...]:
    """What a line makes the legality of a move depend on."""
    match line:
        case s.Require():
            return line.condition, line.guard
        case s.Offer():
            return (line.guard,)
        case s.Choose(binding=e.Binding(source=source, where=where)):
            is_blind = isinstance(source, e.Convert) and not where
            is_plain = is_blind or isinstance(source, e.Arithmetic)
            return None if is_plain else source, where, line.count, line.guard
        case s.Move(pay=True, what=e.Constant(type=types.Thing()) as card, source=e.Node()):
            assert line.source
            return e.IsIn(card, line.source, type=types.TRUTH, span=line.span), line.guard
        case s.Move(pay=True):
            return line.what if isinstance(line.what.type, types.Amount) else None, line.guard
    return ()


def _may_be_you(study: Study) -> Own:
    """The players who are chosen from everyone, in a rule that never tells them from `you`."""
    found = set()
    for routine in study.reached:
        sides = ({key(x.left), key(x.right)} for x in study.lines(e.Compare, [routine]))
        told_apart = {one for pair in sides if YOUR_KEY in pair for one in pair}
        for line in study.lines(s.Choose, [routine]):
            is_anyone = (
                line.binding.implied or getattr(line.binding.source, "word", "") == "everyone"
            )
            if is_anyone and is_player(line.variable.type, study):
                found.add(key(e.Local(line.variable, type=line.variable.type, span=line.span)))
        found -= told_apart
    return frozenset(found)


# ---- Who is asked


def _asking(
    block: Iterable[s.Line], around: tuple[object, ...], views: Views, study: Study
) -> Iterator[Problem]:
    for line in block:
        among = line.among if isinstance(line, s.TakeTurns | s.Together) else None
        tests = (*around, line.guard, among, line.binding if isinstance(line, s.ForEach) else None)
        if isinstance(line, s.Case):
            around = tests
        elif _is_seen(line):
            around = ()  # The table has seen the answer by now.
        asks = isinstance(line, s.Decide | s.Together) or (
            (isinstance(line, s.Do) or (isinstance(line, s.Choose) and (line.player or around)))
            and sequel(study).decides(line)
        )
        if asks and is_own(line.span) and line in views:
            asked = (x.call.routine for x in walk.find(tests, e.Can))
            needs = (need for action in asked for need in _needs(action, study))
            hidden = (behind(y, _tests_of(y), frozenset(), views[line], study) for y in needs)
            found = next(secrets_in(tests, frozenset(), views[line], study), None)
            if not found and (read := next(filter(None, hidden), None)):
                found = line.span, read
            if found:
                yield _asking_problem(line, *found)
        if isinstance(line, s.Cases) and any(_starts_in_view(x.body) for x in line.cases):
            for case in line.cases:
                yield from _asking(case.body, (), views, study)
        elif not isinstance(line, s.Together):
            yield from _asking(lines_under(line), tests, views, study)


def _needs(action: rules.Routine, study: Study) -> Iterator[s.Statement]:
    return heads.lines(heads.split(action.body, study.world)[0], study.world)


def _is_seen(line: s.Line) -> bool:
    return isinstance(line, s.Reveal | s.Move | s.Deal | s.Swap | s.Eliminate)


def _starts_in_view(block: s.Block) -> bool:
    first = next((x for x in block if _is_seen(x) or is_decision(x)), None)
    return first is not None and _is_seen(first)


def _asking_problem(line: s.Line, at: Span, read: e.Expr) -> Problem:
    fix = "Ask with `may` and no condition, and make the condition a `require` in the action."
    if isinstance(line, s.Decide) and line.guard and not line.player and at != line.span:
        name = line.call.routine.name
        fix = (
            f"Write `may {line.call.span.text}` with no `, if`, and start `{name}` with "
            f"`require allowed: {line.guard.span.text}`. Then everyone is asked."
        )
    return Problem(
        at,
        f"Everyone sees whether a player is asked, and that depends on the hidden cards in "
        f"`{read.span.text}`. So it gives them away, even if the player declines.",
        fix,
        related=(Related(line.span, "the player is asked here"),) if at != line.span else (),
    )
