"""Finds a rule that reads or shows what its player cannot see.

A move whose legality depends on cards that are hidden from its player cannot be judged at a table,
and in a program the list of moves gives the cards away. A track that is set from cards which no
rule ever reveals shows them to everyone. Counting hidden cards, and choosing one blind, are fine.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from rulespec.checks.reasoning.reasoner import key
from rulespec.checks.reasoning.study import Study, contents_of, ids_in, is_own
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import NOWHERE, Severity, Span
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types, walk
from rulespec_compiler.model import statements as s
from rulespec_compiler.model.world import PlaceFamily

Own = frozenset[object]
"""The keys of the expressions that stand for the player who is deciding, if anyone is."""

_YOU = key(e.Word("you", type=types.NONE, span=NOWHERE))
_SOMEONE = "someone is deciding"


@check("secret-read", Severity.WARNING)
def secret_read(study: Study) -> Iterator[Problem]:
    if not study.survey.hideable:
        return
    shown = {x for line in study.lines(s.Reveal) for x in _places_shown(line.what, study)}
    for line, in_view in _in_order(shown, study):
        asked = line.player if isinstance(line, s.Choose) else None
        own: Own = frozenset([key(asked) if asked else _YOU])
        found = next(_secrets(_tests_of(line), own, in_view, study), None)
        if found and is_own(line.span):
            at, read = found
            yield Problem(
                at,
                f"Whether this move is allowed depends on the cards in `{read.span.text}`, "
                "which its player cannot see.",
                "Reveal them first, or go by what the player can see, such as how many there are.",
            )
    for routine in study.routines:
        if routine in study.reached and routine not in study.survey.in_secret:
            yield from _showing(routine.body, (), shown, study)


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


def _in_order(shown: set[PlaceFamily], study: Study) -> Iterator[tuple[s.Line, set[PlaceFamily]]]:
    """Each line as play first meets it, with those of the `shown` places that may be in view."""
    revealed: set[PlaceFamily] = set()
    for top in ("setup", "play"):
        dealt: set[PlaceFamily] = set()
        for line in study.in_order(top):
            if isinstance(line, s.Reveal):
                revealed.update(_places_shown(line.what, study))
            dealt.update(study.fills(line) if isinstance(line, s.Deal) else ())
            # A place that is not dealt afresh may still be in view from an earlier round.
            yield line, revealed | (shown - dealt)


def _places_shown(node: e.Expr, study: Study) -> list[PlaceFamily]:
    """The places whose whole contents a `reveal` can show."""
    if isinstance(node.type, types.Thing):
        return [x for x in study.homes(node.type.ids) if x.holds and _holds_one(x)]
    return study.families(node) or study.homes(ids_in(node.type))


def _holds_one(family: PlaceFamily) -> bool:
    return isinstance(family.holds, e.Constant) and family.holds.value == 1


def _showing(
    block: s.Block, around: tuple[object, ...], shown: set[PlaceFamily], study: Study
) -> Iterator[Problem]:
    for line in block:
        tests = (*around, line.guard, line.binding if isinstance(line, s.ForEach) else None)
        if isinstance(line, s.Case):
            around = tests  # A later case is used only if this one does not fit.
        if isinstance(line, s.Change) and is_own(line.span):
            for at, read in itertools.islice(
                _secrets((*tests, line.value), frozenset(), shown, study), 1
            ):
                yield Problem(
                    at,
                    f"`{line.target.span.text}` is public, but it is worked out from the cards in "
                    f"`{read.span.text}`, which no rule reveals.",
                    "Add a `reveal` line before it, so that the table can work it out too.",
                )
        inner = line.cases if isinstance(line, s.Cases) else getattr(line, "body", ())
        if not isinstance(line, s.Together):
            yield from _showing(inner, tests, shown, study)  # type: ignore[arg-type]


def _secrets(
    node: object, own: Own, shown: set[PlaceFamily], study: Study
) -> Iterator[tuple[Span, e.Expr]]:
    """Each hidden place whose cards are told apart, with where the outermost line names it."""
    match node:
        case (
            e.Total(function="count", items=e.Convert() as inner)
            | e.Fullness(subject=e.Convert() as inner)
            | e.Random(items=e.Convert() as inner)
        ):
            node = inner.operand
        case e.EndOf(items=e.Convert() as inner) if own == frozenset():
            node = inner.operand  # Turning up the top card is how it comes to be seen.
        case e.Convert(how="contents" | "only", operand=place) | e.IsIn(collection=place):
            if any(_hides(x, place, own) for x in study.families(place) if x not in shown):
                yield node.span, place
        case e.Read(what=rules.Define() as named) | e.Best(ranking=named):
            inside = own and own & {_YOU} | {_SOMEONE}
            if isinstance(node, e.Read) and isinstance(named, rules.Define):
                given = (one for one in (node.subject, *node.arguments) if one)
                pairs = zip(rules.inputs(named), given, strict=True)
                inside |= {variable for variable, one in pairs if key(one) in own}
            if read := _behind(named, contents_of(named), inside, shown, study):
                yield node.span, read
        case e.Local(variable=name, type=types.Number() | types.Truth()) if name in study.lets:
            is_told = any(x.variable is name for x in study.once(_told, lambda: _told(study)))
            if not is_told and (read := _behind(name, study.lets[name], own, shown, study)):
                yield node.span, read
    for child in walk.children(node) if node is not None else ():
        yield from _secrets(child, own, shown, study)


def _behind(
    name: object, meaning: object, own: Own, shown: set[PlaceFamily], study: Study
) -> e.Expr | None:
    """The first hidden place that a definition, a ranking or a `let` reads."""
    found = (read for _, read in _secrets(meaning, own, shown, study))
    return study.once((name, own, frozenset(shown)), lambda: next(found, None))


def _told(study: Study) -> list[e.Local]:
    return list(walk.find(tuple(line.what for line in study.lines(s.Reveal)), e.Local))


def _hides(family: PlaceFamily, place: e.Expr, own: Own) -> bool:
    is_theirs = isinstance(place, e.Read) and key(place.subject) in own
    if not family.cards or family.visibility == "public":
        return False
    if family.visibility == "face down" or not own:
        return True
    return isinstance(place, e.Read) and is_theirs == (family.visibility == "others")
