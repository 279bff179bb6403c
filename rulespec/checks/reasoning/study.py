"""One game under study: checked rules in; who reads and who changes each track and place out."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, TypeVar

from rulespec_compiler.diagnostics import Span
from rulespec_compiler.graph.survey import Survey
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types, walk
from rulespec_compiler.model import statements as s
from rulespec_compiler.model.rules import Routine
from rulespec_compiler.model.world import Named, PlaceFamily
from rulespec_compiler.variants.mechanics import is_library_file

T = TypeVar("T")

Store = rules.Track | PlaceFamily | str
"""Something that play can change. The words stand for who is in the game, and a turn's uses."""
SEATS, USES = "seats", "uses"
CHANCE = "chance"

_OF_SEATS = ("everyone", "others", "winner")


def is_own(span: Span) -> bool:
    """Whether the designer wrote it. A library mechanic has parts that one game leaves idle."""
    return bool(span.line) and not is_library_file(span.source.path)


def is_loop(line: s.Line) -> bool:
    return bool(line.repetition) or isinstance(line, s.Repeat | s.TakeTurns)


def ids_in(type_: types.Type) -> frozenset[int]:
    """The things, sorts or places that a value of this type can hold."""
    match type_:
        case types.Many():
            return ids_in(type_.item)
        case types.Amount():
            return type_.sorts
        case types.Thing() | types.Place():
            return type_.ids
    return frozenset()


def contents_of(named: Named) -> tuple[object, ...]:
    """The expressions and lines that make up a declaration."""
    match named:
        case rules.Define():
            return named.value, named.parts
        case rules.Ranking():
            return named.criteria, named.score
        case Routine():
            return named.guard, named.body
        case rules.Ending() | rules.Claim():
            return (named.condition,)
        case rules.Power():
            return named.effects
        case rules.Example():
            return named.lines or ()
        case PlaceFamily():
            return named.holds, named.when_empty and named.when_empty.body
    return ()


class Study:
    def __init__(self, game: rules.Rules) -> None:
        self.rules = game
        self.world = game.world
        self.survey = Survey(game)
        self.routines = list(self.survey.inside)
        self._ranks = {routine: rank for rank, routine in enumerate(self.routines)}
        self._shared: dict[Hashable, Any] = {}
        self._deep: dict[object, frozenset[object]] = {}

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """What several checks share is worked out when the first of them asks."""
        if key not in self._shared:
            self._shared[key] = make()
        made: T = self._shared[key]
        return made

    def declared(self, class_: type[T]) -> list[T]:
        return [one for one in self.rules.declarations if isinstance(one, class_)]

    @functools.cached_property
    def reached(self) -> set[Routine]:
        return self.survey.reach(one for one in self.routines if one.role in ("setup", "play"))

    def lines(self, class_: type[T], routines: Iterable[Routine] | None = None) -> Iterator[T]:
        """Of the routines that play can reach, unless others are given."""
        among = self.reached if routines is None else set(routines)
        inside = (self.survey.inside[one] for one in sorted(among, key=self._ranks.__getitem__))
        return (node for nodes in inside for node in nodes if isinstance(node, class_))

    def in_order(self, top: str) -> Iterator[s.Line]:
        """The lines of `setup` or `play`, with those of each routine where it is first called."""
        met: set[Routine] = set()

        def visit(routine: Routine) -> Iterator[s.Line]:
            met.add(routine)
            for line in self.lines(s.Line, [routine]):
                yield line
                for callee in self.survey.callees(line):
                    yield from visit(callee) if callee not in met else ()

        return visit(self.rules.routines[top]) if top in self.rules.routines else iter(())

    @functools.cached_property
    def lets(self) -> dict[e.Variable, e.Expr]:
        return {line.variable: line.value for line in self.lines(s.Let, self.routines)}

    @functools.cached_property
    def contents(self) -> dict[Named, list[object]]:
        """All that is in each declaration, but for examples and what play cannot reach."""
        found: dict[Named, list[object]] = {
            one: nodes for one, nodes in self.survey.inside.items() if one in self.reached
        }
        for named in (*self.rules.declarations, self.rules.winner):
            if named and not isinstance(named, Routine | rules.Example):
                found[named] = list(walk.walk(contents_of(named)))
        return found

    def everywhere(self, class_: type[T]) -> list[T]:
        """In any of the `contents`, each once."""
        nodes = (node for nodes in self.contents.values() for node in nodes)
        return self.once(
            ("everywhere", id(class_)),
            lambda: [*dict.fromkeys(x for x in nodes if isinstance(x, class_))],
        )

    @functools.cached_property
    def bindings(self) -> dict[e.Variable, e.Binding]:
        """Where each variable of an `each` or a `choose` takes its values from."""
        chosen = {line.variable: line.binding for line in self.lines(s.Choose)}
        return {one.variable: one for one in self.everywhere(e.Binding)} | chosen

    @functools.cached_property
    def arguments(self) -> dict[e.Variable, list[e.Expr]]:
        """All that is ever given for each parameter, and for the subject of each definition."""
        pairs = [(x.routine.parameters, x.arguments) for x in self.everywhere(s.Call)]
        for line in self.lines(s.Announce):
            pairs += [(x.parameters, line.arguments) for x in line.event.triggers]
        for read in self.everywhere(e.Read):
            if isinstance(read.what, rules.Define):
                given = tuple(x for x in (read.subject, *read.arguments) if x)
                pairs.append((rules.inputs(read.what), given))
        found: dict[e.Variable, list[e.Expr]] = {}
        for parameters, values in pairs:
            for parameter, value in zip(parameters, values, strict=False):
                found.setdefault(parameter, []).append(value)
        return found

    def mentions(self, node: object) -> set[e.Variable]:
        """The variables in a value, and in the `let`s that it names."""
        found: set[e.Variable] = set()
        waiting = [node]
        while waiting:
            new = {local.variable for local in walk.find(waiting.pop(), e.Local)} - found
            found |= new
            waiting += [self.lets[one] for one in new if one in self.lets]
        return found

    def running(self, node: object) -> list[object]:
        """All that is in a line, and in the routines that can run inside it."""
        own = list(walk.walk(node))
        called = self.survey.reach(callee for part in own for callee in self.survey.callees(part))
        return [*own, *self.lines(object, called)]

    def spans_in(self, line: s.Line) -> set[Span]:
        """Where the lines stand that can run inside one, itself included."""
        return {one.span for one in self.running(line) if isinstance(one, s.Line)}

    def families(self, place: e.Expr) -> list[PlaceFamily]:
        type_ = place.type.item if isinstance(place.type, types.Many) else place.type
        return self.world.families_of(type_.ids) if isinstance(type_, types.Place) else []

    def homes(self, things: frozenset[int]) -> list[PlaceFamily]:
        """Every family of places where one of the cards or sorts can lie."""
        return [one for one in self.world.families if things & one.cards or things & one.sorts]

    # ---- Reading

    def sources(self, node: object) -> frozenset[object]:
        """The stores, settings and words that a value depends on, through all that it names."""
        found: set[object] = set()
        for part in walk.walk(node):
            match part:
                case e.Read(what=rules.Define() as inner) | e.Best(ranking=inner):
                    found |= self._inside(inner)
                    found |= {SEATS} if isinstance(part, e.Best) else set()
                case e.Read():
                    found.add(part.what)
                case e.Word():
                    found |= {SEATS, part.word} if part.word in _OF_SEATS else {part.word}
                case e.Members() if not self.survey.leavers.isdisjoint(part.kind.ids):
                    found |= {SEATS, self.world.family_of[self.world.out]}
                case e.Builtin(name="next" | "previous"):
                    found.add(SEATS)
                case e.Uses():
                    found.add(USES)
                case e.Random():
                    found.add(CHANCE)
                case e.Can() | e.InForce():
                    found |= self.stores
                case e.Builtin(name="holder" | "owner" | "occupant") | e.Convert(how="cell"):
                    found.update(self.world.families)
            if isinstance(part, e.Node):
                found.update(self.families(part))  # type: ignore[arg-type]
        return frozenset(found)

    def _inside(self, named: rules.Define | rules.Ranking) -> frozenset[object]:
        if named not in self._deep:
            self._deep[named] = self.sources(contents_of(named))
        return self._deep[named]

    @functools.cached_property
    def stores(self) -> frozenset[Store]:
        return frozenset([*self.rules.tracks, *self.world.families, SEATS, USES])

    def reads(self, node: object) -> frozenset[Store]:
        return self.stores & self.sources(node)

    # ---- Changing

    def fills(self, line: object) -> list[PlaceFamily]:
        """Where one line can put something."""
        match line:
            case s.Move(destination=None):
                return [self.world.family_of[self.world.out]]
            case s.Move(destination=e.Node() as place) | s.Deal(destination=place):
                return self.families(place)
            case s.Swap():
                return self.empties(line)
        return []

    def empties(self, line: object) -> list[PlaceFamily]:
        """Where one line can take something from."""
        match line:
            case s.Move(source=e.Node() as place) | s.Deal(source=place):
                return self.families(place)
            case s.Move():
                return self.families(line.what) or self.homes(ids_in(line.what.type))
            case s.Swap():
                sides = line.places or (line.one, line.other)
                return [f for x in sides for f in self.families(x) or self.homes(ids_in(x.type))]
        return []

    def changes(self, lines: Iterable[object]) -> set[Store]:
        """What the lines themselves can change, without the rules that they call."""
        found: set[Store] = set()
        for line in lines:
            match line:
                case (
                    s.Change(target=e.Read(what=rules.Track() as track))
                    | s.Roll(target=e.Read(what=rules.Track() as track))
                    | s.Repeat(counter=e.Read(what=rules.Track() as track))
                ):
                    found.add(track)
                case s.Move() | s.Deal() | s.Swap():
                    found.update(self.fills(line), self.empties(line))
                case s.Shuffle():
                    found.update(self.families(line.place))
                case s.Eliminate():
                    found.add(SEATS)
                case s.Decide() | s.TakeTurns():
                    found.add(USES)
        return found

    @functools.cached_property
    def changed(self) -> set[Store]:
        return self.changes(self.lines(s.Line, self.routines))

    @functools.cached_property
    def filled(self) -> set[PlaceFamily]:
        lines = self.lines(s.Line, self.routines)
        return {self.world.family_of[self.world.box]}.union(*map(self.fills, lines))


def is_player(type_: types.Type, study: Study) -> bool:
    return isinstance(type_, types.Thing) and not type_.ids.isdisjoint(study.world.player_ids)


def player_loops(study: Study) -> list[s.ForEach]:
    """Each `for each player` that can go round more than once."""
    loops = study.lines(s.ForEach) if study.world.players > 1 else ()
    return [loop for loop in loops if is_player(loop.binding.variable.type, study)]


def unordered(place: e.Expr, things: frozenset[int], study: Study) -> bool:
    """Whether it is a declared place that can hold different ones of the cards in no order."""
    world = study.world
    return any(
        not family.ordered
        and getattr(family.holds, "value", None) != 1
        and family is not world.family_of[world.box]
        and len({world.things[card].face for card in family.cards & things}) > 1
        for family in study.families(place)
    )
