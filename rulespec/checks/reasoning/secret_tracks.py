"""Finds the tracks that give hidden cards away, for the check `secret-read`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from rulespec.checks.reasoning.references import lines_under, references
from rulespec.checks.reasoning.secrets import (
    Views,
    secrets_in,
)
from rulespec.checks.reasoning.sequel import sequel
from rulespec.checks.reasoning.study import Study, ids_in, is_own
from rulespec.checks.registry import Problem
from rulespec_compiler.diagnostics import Related
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import statements as s
from rulespec_compiler.model import walk
from rulespec_compiler.model.world import PlaceFamily


def worked_out_in(
    block: Iterable[s.Line],
    around: tuple[object, ...],
    views: Views,
    shown: set[PlaceFamily],
    study: Study,
) -> Iterator[Problem]:
    for line in block:
        tests = (*around, line.guard, line.binding if isinstance(line, s.ForEach) else None)
        if isinstance(line, s.Case):
            around = tests  # A later case is used only if this one does not fit.
        if isinstance(line, s.Change) and is_own(line.span):
            yield from _worked_out(line, (*tests, line.value), views.get(line, shown), shown, study)
        yield from worked_out_in(lines_under(line), tests, views, shown, study)


def _worked_out(
    line: s.Change, node: object, in_view: set[PlaceFamily], shown: set[PlaceFamily], study: Study
) -> Iterator[Problem]:
    is_open = line not in sequel(study).secret
    never = next(secrets_in(node, frozenset(), shown, study), None) if is_open else None
    if not (found := never or next(secrets_in(node, frozenset(), in_view, study), None)):
        return
    at, read = found
    homes = set(study.families(read))
    later = None if never else sequel(study).decision_after(line, lambda x: _opens(x, homes, study))
    if never or later:
        yield Problem(
            at,
            f"`{line.target.span.text}` is public, but it is worked out from the cards in "
            f"`{read.span.text}`, which {'no rule reveals' if never else 'are still hidden'}.",
            "Add a `reveal` line before it, so that the table can work it out too. To keep it "
            "secret, make it a `define` instead of a track.",
            related=(Related(later.span, "whoever decides here can see it"),) if later else (),
        )


def _opens(line: s.Line, homes: set[PlaceFamily], study: Study) -> bool:
    """Whether it can bring cards from one of the places into everyone's view."""
    if isinstance(line, s.Reveal):
        places = study.families(line.what) or study.homes(ids_in(line.what.type))
        return not line.audience and not homes.isdisjoint(places)
    return _into_view(line, study) and not homes.isdisjoint(_taken_from(line, study))


def _into_view(line: s.Line, study: Study) -> bool:
    return any(family.visibility == "public" for family in study.fills(line))


def _taken_from(line: s.Line, study: Study) -> list[PlaceFamily]:
    home = references(study).home(line.what) if isinstance(line, s.Move) else None
    return study.families(home) if home else study.empties(line)


def noted_from(
    pick: s.Choose | s.Let, in_view: set[PlaceFamily], study: Study
) -> Iterator[Problem]:
    """Follows a card that is picked from a hidden place, to a track that is set from it."""
    source = pick.binding.source if isinstance(pick, s.Choose) else pick.value
    is_pick = isinstance(pick, s.Choose) or isinstance(source, e.Random)
    place = references(study).home(source) if is_pick else None
    homes = {x for x in study.families(place) if x.visibility != "public"} if place else set()
    if not place or not homes - in_view:
        return
    flow, names = sequel(study), {pick.variable}
    noted: s.Change | None = None
    later, last = None, next(reversed([pick, *flow.below(pick)]))
    for line in flow.rest(pick, set()):
        if isinstance(line, s.Reveal | s.Move) and _tells(line.what, names):
            if _into_view(line, study) or (isinstance(line, s.Reveal) and not line.audience):
                return
            homes.update(study.fills(line))
        elif _opens(line, homes, study):
            return
        elif isinstance(line, s.Let) and _tells(line.value, names):
            names.add(line.variable)
        elif isinstance(line, s.Do | s.Decide | s.Announce):
            arguments = getattr(getattr(line, "call", line), "arguments", ())
            for routine in study.survey.callees(line):
                pairs = zip(routine.parameters, arguments, strict=False)
                names |= {name for name, value in pairs if _tells(value, names)}
        elif isinstance(line, s.Change) and not noted and _tells((line.value, line.guard), names):
            noted = line
        is_anothers = isinstance(line, s.TakeTurns | s.Together) or getattr(line, "player", None)
        if noted and is_anothers and flow.decides(line) and line not in flow.secret:
            later = line
            break
    if noted and is_own(noted.span):
        later = later or flow.decision_after(last, lambda x: _opens(x, homes, study))
    if noted and later and is_own(noted.span):
        name = pick.variable.name
        kinds = " or ".join(x.name for family in study.families(place) for x in family.kinds)
        asked = pick.player if isinstance(pick, s.Choose) else None
        whose = asked.span.text if asked else "your"
        when = " once everyone has chosen" if noted in flow.secret else ""
        yield Problem(
            noted.span,
            f"`{noted.target.span.text}` is public{when}, so this gives away `{name}`, which was "
            f"picked from `{place.span.text}` and is still hidden.",
            f"To keep it secret, declare `place player.chosen: {kinds}, seen by owner`, write "
            f"`move {name} to {whose}.chosen` here, and reveal that place before it is read. "
            f"If all may know, add `reveal {name}` above this line.",
            related=(Related(later.span, "whoever decides here can see it"),),
        )


def _tells(node: object, names: set[e.Variable]) -> bool:
    """Whether the value depends on which cards the names stand for."""
    match node:
        case None | e.Total(function="count", items=e.Local()) | e.Fullness(subject=e.Local()):
            return False
        case e.Builtin(name="holder"):
            return False
        case e.Local():
            return node.variable in names
    return any(_tells(child, names) for child in walk.children(node))
