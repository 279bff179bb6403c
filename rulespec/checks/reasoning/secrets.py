"""Which hidden cards a value tells apart, and which hidden places may be in view at a line."""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.checks.reasoning.reasoner import key
from rulespec.checks.reasoning.references import variable_of
from rulespec.checks.reasoning.sequel import goes_round
from rulespec.checks.reasoning.study import Study, contents_of, ids_in
from rulespec_compiler.diagnostics import NOWHERE, Span
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types, walk
from rulespec_compiler.model import statements as s
from rulespec_compiler.model.world import PlaceFamily

Own = frozenset[object]
"""The keys of the expressions that stand for the player who is deciding, if anyone is."""
Views = dict[s.Line, set[PlaceFamily]]
"""For each line, the hidden places that may have been revealed by then."""

YOUR_KEY = key(e.Word("you", type=types.NONE, span=NOWHERE))
_SOMEONE = "someone is deciding"


def in_view_by_line(
    reveals: dict[s.Reveal, list[PlaceFamily]], study: Study
) -> Iterator[tuple[s.Line, set[PlaceFamily]]]:
    """Each line as play first meets it, with the places that may be in view by then."""
    revealed: set[PlaceFamily] = set()
    for top in ("setup", "play"):
        dealt: set[PlaceFamily] = set()
        looped: set[PlaceFamily] = set()
        for line in study.in_order(top):
            if isinstance(line, s.Reveal):
                revealed.update(reveals.get(line, ()))
            if reveals and goes_round(line):
                inside = (x for x in study.running(line) if isinstance(x, s.Reveal))
                looped.update(place for x in inside for place in reveals.get(x, ()))
            dealt.update(study.fills(line) if _brings_unseen_cards(line, study) else ())
            # A place that is not dealt afresh may still be in view from an earlier round.
            yield line, revealed | (looped - dealt)


def _brings_unseen_cards(line: s.Line, study: Study) -> bool:
    is_piled = any(family.visibility == "face down" for family in study.fills(line))
    return isinstance(line, s.Deal) or (isinstance(line, s.Move) and is_piled)


def places_shown(node: e.Expr, study: Study) -> list[PlaceFamily]:
    """The places whose whole contents a `reveal` can show."""
    if isinstance(node.type, types.Thing):
        return [x for x in study.homes(node.type.ids) if x.holds and _holds_one(x)]
    return study.families(node) or study.homes(ids_in(node.type))


def _holds_one(family: PlaceFamily) -> bool:
    return isinstance(family.holds, e.Constant) and family.holds.value == 1


def secrets_in(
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
        case e.IsIn(item=e.Local(variable=card)) if not own and _was_put(card, node, study):
            return
        case e.Convert(how="contents" | "only", operand=place) | e.IsIn(collection=place):
            if any(_hides(x, place, own) for x in study.families(place) if x not in shown):
                yield node.span, place
        case e.Read(what=rules.Define() as named) | e.Best(ranking=named):
            inside = own and own & {YOUR_KEY} | {_SOMEONE}
            if isinstance(node, e.Read) and isinstance(named, rules.Define):
                given = (one for one in (node.subject, *node.arguments) if one)
                pairs = zip(rules.inputs(named), given, strict=True)
                inside |= {variable for variable, one in pairs if key(one) in own}
            if read := behind(named, contents_of(named), inside, shown, study):
                yield node.span, read
        case e.Local(variable=name, type=types.Number() | types.Truth()) if name in study.lets:
            is_told = any(x.variable is name for x in study.once(_told, lambda: _told(study)))
            if not is_told and (read := behind(name, study.lets[name], own, shown, study)):
                yield node.span, read
    for child in walk.children(node) if node is not None else ():
        yield from secrets_in(child, own, shown, study)


def behind(
    name: object, meaning: object, own: Own, shown: set[PlaceFamily], study: Study
) -> e.Expr | None:
    """The first hidden place that a definition, a ranking or a `let` reads."""
    found = (read for _, read in secrets_in(meaning, own, shown, study))
    return study.once((name, own, frozenset(shown)), lambda: next(found, None))


def _was_put(card: e.Variable, test: e.IsIn, study: Study) -> bool:
    """Whether it only asks if a rule has put the card on a pile, as the table has seen."""

    def find() -> set[tuple[str, PlaceFamily]]:
        moves = ((variable_of(line.what), study.fills(line)) for line in study.lines(s.Move))
        return {(x.name, to) for x, places in moves if x for to in places}

    place = test.collection.operand if isinstance(test.collection, e.Convert) else test.collection
    piles = (x for x in study.families(place) if x.visibility == "face down")
    return any((card.name, pile) in study.once(_was_put, find) for pile in piles)


def _told(study: Study) -> list[e.Local]:
    return list(walk.find(tuple(line.what for line in study.lines(s.Reveal)), e.Local))


def _hides(family: PlaceFamily, place: e.Expr, own: Own) -> bool:
    is_theirs = isinstance(place, e.Read) and key(place.subject) in own
    if not family.cards or family.visibility == "public":
        return False
    if family.visibility == "face down" or not own:
        return True
    return isinstance(place, e.Read) and is_theirs == (family.visibility == "others")
