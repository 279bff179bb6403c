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
from rulespec.checks.reasoning.references import lines_under, references, variable_of
from rulespec.checks.reasoning.sequel import goes_round, is_decision, sequel
from rulespec.checks.reasoning.study import Study, contents_of, ids_in, is_own, is_player
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import NOWHERE, Related, Severity, Span
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import heads, rules, types, walk
from rulespec_compiler.model import statements as s
from rulespec_compiler.model.world import PlaceFamily

Own = frozenset[object]
"""The keys of the expressions that stand for the player who is deciding, if anyone is."""
Views = dict[s.Line, set[PlaceFamily]]
"""For each line, the hidden places that may have been revealed by then."""

_YOU = key(e.Word("you", type=types.NONE, span=NOWHERE))
_SOMEONE = "someone is deciding"


@check("secret-read", Severity.WARNING)
def secret_read(study: Study) -> Iterator[Problem]:
    if not study.survey.hideable:
        return
    yield from {one.span: one for one in reversed(list(_problems(study)))}.values()


def _problems(study: Study) -> Iterator[Problem]:
    reveals = {line: _places_shown(line.what, study) for line in study.lines(s.Reveal)}
    views, anyone = dict(_in_order(reveals, study)), _may_be_you(study)
    for line, in_view in views.items():
        asked = line.player if isinstance(line, s.Choose) else None
        own: Own = frozenset([key(asked) if asked else _YOU])
        found = next(_secrets(_tests_of(line), own, in_view, study), None)
        if anyone and not found:
            found = next(_secrets(_tests_of(line), own | anyone, in_view, study), None)
        if found and is_own(line.span):
            at, read = found
            yield Problem(
                at,
                f"Whether this move is allowed depends on the cards in `{read.span.text}`, "
                "which its player cannot see.",
                "Reveal them first, or go by what the player can see, such as how many there are.",
            )
    shown = {x for places in reveals.values() for x in places}
    open_views = dict(_in_order({x: y for x, y in reveals.items() if not x.audience}, study))
    for routine in filter(study.reached.__contains__, study.routines):
        yield from _showing(routine.body, (), views, shown, study)
        if routine not in study.survey.in_secret:
            yield from _asking(routine.body, (), open_views, study)
    for line in views:
        if isinstance(line, s.Choose | s.Let):
            yield from _noting(line, open_views[line], study)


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


def _in_order(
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


def _may_be_you(study: Study) -> Own:
    """The players who are chosen from everyone, in a rule that never tells them from `you`."""
    found = set()
    for routine in study.reached:
        sides = ({key(x.left), key(x.right)} for x in study.lines(e.Compare, [routine]))
        told_apart = {one for pair in sides if _YOU in pair for one in pair}
        for line in study.lines(s.Choose, [routine]):
            is_anyone = (
                line.binding.implied or getattr(line.binding.source, "word", "") == "everyone"
            )
            if is_anyone and is_player(line.variable.type, study):
                found.add(key(e.Local(line.variable, type=line.variable.type, span=line.span)))
        found -= told_apart
    return frozenset(found)


def _places_shown(node: e.Expr, study: Study) -> list[PlaceFamily]:
    """The places whose whole contents a `reveal` can show."""
    if isinstance(node.type, types.Thing):
        return [x for x in study.homes(node.type.ids) if x.holds and _holds_one(x)]
    return study.families(node) or study.homes(ids_in(node.type))


def _holds_one(family: PlaceFamily) -> bool:
    return isinstance(family.holds, e.Constant) and family.holds.value == 1


# ---- Tracks


def _showing(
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
        yield from _showing(lines_under(line), tests, views, shown, study)


def _worked_out(
    line: s.Change, node: object, in_view: set[PlaceFamily], shown: set[PlaceFamily], study: Study
) -> Iterator[Problem]:
    is_open = line not in sequel(study).secret
    never = next(_secrets(node, frozenset(), shown, study), None) if is_open else None
    if not (found := never or next(_secrets(node, frozenset(), in_view, study), None)):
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


def _noting(pick: s.Choose | s.Let, in_view: set[PlaceFamily], study: Study) -> Iterator[Problem]:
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
            hidden = (_behind(y, _tests_of(y), frozenset(), views[line], study) for y in needs)
            found = next(_secrets(tests, frozenset(), views[line], study), None)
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


# ---- Reading hidden cards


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
        case e.IsIn(item=e.Local(variable=card)) if not own and _was_put(card, node, study):
            return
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
