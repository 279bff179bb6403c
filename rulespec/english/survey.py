"""What a game's rules use, and where: the facts that its wording is planned from.

Checks, examples and the bots' outlook are no part of play, so what they use does not count.
"""

from __future__ import annotations

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from types import UnionType

from rulespec.english import grammar, lexicon, seating
from rulespec.english.names import bare, currencies, written
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import statements as st
from rulespec_compiler.model import types
from rulespec_compiler.model.walk import walk
from rulespec_compiler.model.world import Grid, Kind, Named, PlaceFamily


def contents(named: Named) -> Iterator[object]:
    """Every line and expression that stands in the declaration."""
    roots: list[object] = []
    match named:
        case ru.Routine():
            roots = [named.guard, *named.body]
        case ru.Define():
            roots = [named.value, *named.parts]
        case ru.Ranking():
            roots = [*named.criteria, named.score]
        case ru.Ending() | ru.Claim():
            roots = [named.condition]
        case ru.Track():
            roots = [named.start, *(named.limits or ())]
        case ru.Example():
            roots = [*(named.lines or ())]
        case ru.Power():
            roots = [effect.amount for effect in named.effects if isinstance(effect, ru.Raise)]
        case PlaceFamily():
            roots = [named.holds, *(named.when_empty.body if named.when_empty else ())]
        case Grid():
            roots = [*named.size]
        case Kind():
            roots = [named.count]
    return inside(*roots)


def inside(*roots: object) -> Iterator[object]:
    for root in roots:
        if root is not None:
            yield from walk(root)


def mentions(variable: ex.Variable, *roots: object) -> int:
    return sum(isinstance(node, ex.Local) and node.variable is variable for node in inside(*roots))


def is_for_programs(expr: ex.Expr | None) -> bool:
    """Whether the value is made from a limit that only a program needs."""
    return any(isinstance(node, ex.Read) and node.what.in_a_program for node in inside(expr))


def holds(nodes: Iterable[object], classes: type | UnionType) -> bool:
    return any(isinstance(node, classes) for node in nodes)


def is_stood_on(rules: ru.Rules, kind: Kind) -> bool:
    """Seasons go round too, but no token or piece is on one."""
    owned = (track.type for track in rules.tracks if track.subject)
    holding = (family.subject.type for family in rules.world.families if family.subject)
    return any(is_of(type_, kind) for type_ in (*owned, *holding))


def is_of(type_: types.Type, kind: Kind) -> bool:
    return isinstance(type_, types.Thing) and type_.ids == frozenset(kind.ids)


def is_you(node: object) -> bool:
    return isinstance(node, ex.Word) and node.word == "you"


def is_reset(line: object) -> bool:
    """Whether the line sets a track, other than a yes or no, to the value that it starts with."""
    match line:
        case st.Change("set", ex.Read(ru.Track(start=start, type=type_)), value) if start:
            old, new = bare(start), bare(value)
            if isinstance(old, ex.Constant) and isinstance(new, ex.Constant):
                return old.value == new.value and type_ != types.TRUTH
    return False


class Survey:
    """What is known of the rules as a whole.

    uses        for each declaration, the nodes that name it, with the declarations they stand in
    currencies  for a sort of piece, the kind of number that counts it
    origins     for a variable, the collection or value that it comes from
    pairs       "first" or "second", for the names of two things that were chosen together
    figures     the parameters that stand before a noun in their rule's phrase
    known_as    for a value, the kind that a condition above it has shown it to be
    temporary   for a track, the one step outside which it keeps its starting value
    orders      for a kind, what its order is used for: "ranks", or the name of a built-in
    ended       the blocks that an `end` names
    """

    def __init__(self, rules: ru.Rules) -> None:
        self.rules = rules
        found = [*rules.declarations, *rules.routines.values(), *rules.endings, *rules.powers]
        found += [*rules.tracks, *rules.examples, *([rules.winner] if rules.winner else [])]
        self.declarations = list(dict.fromkeys(found))
        self.nodes = {named: list(contents(named)) for named in self.declarations}
        rules_ = [n for n in self.declarations if not isinstance(n, ru.Claim | ru.Example)]
        advice = self._for_bots(rules_)
        self.played = [named for named in rules_ if named not in advice]
        self.in_play = [node for host in self.played for node in self.nodes[host]]
        self.uses: dict[Named, list[tuple[Named, object]]] = defaultdict(list)
        self.ended: set[str] = set()
        self.currencies = currencies(rules.world, self.in_play)
        self.origins: dict[ex.Variable, ex.Expr] = {}
        self.pairs: dict[ex.Variable, str] = {}
        self.orders: dict[Kind, set[str]] = defaultdict(set)
        self.choices: dict[ex.Variable, st.Choose] = {}
        for host in self.played:
            for node in self.nodes[host]:
                self._note(node)
                if used := _named_by(node):
                    self.uses[used].append((host, node))
        effects = [effect for power in rules.powers for effect in power.effects]
        self.raised = {effect.target for effect in effects if isinstance(effect, ru.Raise)}
        self.waived = {effect.routine for effect in effects if isinstance(effect, ru.Waive)}
        self.card_effects = {call.routine for call in rules.effects.values()}
        turns = (node for node in self.in_play if isinstance(node, st.TakeTurns))
        self.within_turns = self._called_from(node for turn in turns for node in inside(*turn.body))
        self.always_you = dict(self._always_you())
        self.known_as = dict(pair for host in self.played for pair in self._known_in(host))
        self.eliminates = holds(self.in_play, st.Eliminate)
        self.is_solo = list(rules.player_counts) == [1]
        self.in_seat_order = seating.in_seat_order(
            rules, self.nodes, () if self.is_solo else self.played
        )
        self.temporary = dict(self._temporary())
        self.figures = {one for rule in rules.routines.values() if (one := _figure_of(rule))}

    def _for_bots(self, rules: list[Named]) -> set[Named]:
        """The outlook, and the definitions for programs that nothing else reads."""
        reads = {host: set(map(_named_by, self.nodes[host])) for host in rules}
        apart = [one for one in rules if isinstance(one, ru.Define) and one.in_a_program]
        found: set[Named] = set()
        for _ in apart:
            for define in apart:
                readers = {host for host in rules if define in reads[host]}
                if readers <= found and (readers or define.name == "outlook"):
                    found.add(define)
        return found

    def _known_in(self, host: Named) -> Iterator[tuple[object, Kind]]:
        """Under `if face.feature is a shop`, `face.feature` is "that shop"."""
        nodes = self.nodes[host]
        scopes: list[tuple[object, Iterable[object]]] = []
        if isinstance(host, ru.Routine):
            scopes.append((host.guard, inside(*host.body)))
            for at, line in enumerate(host.body):
                if isinstance(line, st.Choose) and line.how_many == "one" and not line.guard:
                    scopes.append((line.binding.where, inside(*host.body[at + 1 :])))
        scopes += [(n.guard, inside(*n.body)) for n in nodes if isinstance(n, st.Case | st.Step)]
        for test, scope in scopes:
            if not (isinstance(test, ex.IsA) and _is_steady(test.subject)):
                continue
            if any(isinstance(n, ex.Local) and n.variable.kind is test.kind for n in nodes):
                continue
            known = bare(test.subject)
            yield from ((node, test.kind) for node in scope if _are_alike(node, known))

    def _temporary(self) -> Iterator[tuple[Named, st.Step]]:
        for step in self.in_play:
            match step:
                case st.Step(
                    (st.Change("set", ex.Read(ru.Track() as track, None)) as first, _, *_, last)
                ) if isinstance(last, st.Finally) and len(last.body) == 1:
                    lines = (first, last, *last.body)
                    is_plain = not any(one.guard or one.repetition or one.notes for one in lines)
                    is_all = self.changes_to(track) == [first, *last.body]
                    is_steady = isinstance(bare(first.value), ex.Local | ex.Constant)
                    if is_plain and is_all and is_steady and is_reset(last.body[0]):
                        yield track, step

    def can_only_be_you(self, named: object) -> bool:
        """Whether it names a player, such as the starting player, in a game for one."""
        if not (self.is_solo and isinstance(named, ru.Track | ru.Define)) or named.subject:
            return False
        return named.type == self.rules.world.player_type and not types.is_optional(named.type)

    def changes_to(self, track: Named) -> list[st.Change | st.Roll]:
        return self._changes.get(track, [])

    @functools.cached_property
    def _changes(self) -> dict[Named, list[st.Change | st.Roll]]:
        found: dict[Named, list[st.Change | st.Roll]] = defaultdict(list)
        for node in self.in_play:
            if isinstance(node, st.Change | st.Roll):
                found[node.target.what].append(node)
        return found

    def _note(self, node: object) -> None:
        match node:
            case ex.Binding():
                self.origins[node.variable] = node.source
            case st.Choose():
                self.origins[node.variable] = node.binding.source
                self.choices[node.variable] = node
            case st.Let():
                self.origins[node.variable] = node.value
                self._note_half_of_a_pair(node.variable, bare(node.value))
            case st.End():
                self.ended.add(node.block)
            case ex.Compare("<" | "<=" | ">" | ">=", value) | ru.Criterion(
                "highest" | "lowest", value
            ):
                ids = value.type.ids if isinstance(value.type, types.Thing) else ()
                for kind in self.rules.world.kinds_of(ids):
                    self.orders[kind].add("ranks")
            case ex.Builtin(
                "next" | "previous" | "ahead" | "behind" | "number" as use, (thing, *_)
            ):
                ids = thing.type.ids if isinstance(thing.type, types.Thing) else ()
                for kind in self.rules.world.kinds_of(ids):
                    self.orders[kind].add(use)

    def _note_half_of_a_pair(self, variable: ex.Variable, value: ex.Expr) -> None:
        items = bare(value.items) if isinstance(value, ex.EndOf) else None
        choice = self.choices.get(items.variable) if isinstance(items, ex.Local) else None
        count = (
            bare(choice.count) if choice and choice.count and choice.how_many == "exactly" else None
        )
        if isinstance(value, ex.EndOf) and isinstance(count, ex.Constant) and count.value == 2:
            self.pairs[variable] = "first" if value.end in ("first", "bottom") else "second"

    def verbs_of(self, choice: st.Choose) -> list[str]:
        """The options of a choice such as accept or refuse, if it is one."""
        source = choice.binding.source
        if choice.how_many != "one" or choice.binding.where or not isinstance(source, ex.Members):
            return []
        names = [self.rules.world.things[id_].name for id_ in source.kind.ids]
        is_plain = source.kind.family == "kind" and not source.kind.notes
        return names if is_plain and set(names) <= lexicon.VERBS else []

    def _always_you(self) -> Iterator[tuple[ex.Variable, ex.Expr]]:
        """Parameters that every call fills with `you`, and that can be worded so."""
        for routine in self.rules.routines.values():
            lines = [
                line for _, line in self.uses.get(routine, ()) if not isinstance(line, ex.Uses)
            ]
            calls = [call for line in lines if (call := _own_call(line))]
            if not calls or len(calls) < len(lines) or routine in self.card_effects:
                continue
            if holds(self.nodes[routine], st.TakeTurns | st.Together):
                continue
            for at, parameter in enumerate(routine.parameters):
                if all(is_you(bare(call.arguments[at])) for call in calls):
                    yield parameter, bare(calls[0].arguments[at])

    def _called_from(self, nodes: Iterable[object]) -> set[ru.Routine]:
        found: set[ru.Routine] = set()
        waiting = list(nodes)
        while waiting:
            node = waiting.pop()
            called = [node.routine] if isinstance(node, st.Call) else []
            for routine in node.event.triggers if isinstance(node, st.Announce) else called:
                if routine not in found:
                    found.add(routine)
                    waiting += self.nodes.get(routine, ())
        return found

    def left_to_others(self, routine: ru.Routine) -> set[ru.Routine] | None:
        """The routines that others may run while a player carries this one out.

        None if nobody else decides anything.
        """
        reached = {routine, *self._called_from(self.nodes[routine])}
        if any(isinstance(node, st.DoEffect) for one in reached for node in self.nodes[one]):
            reached |= self.card_effects
            reached |= self._called_from(node for one in reached for node in self.nodes[one])
        handovers = [
            node
            for one in reached
            for node in self.nodes[one]
            if isinstance(node, st.TakeTurns | st.Together)
            or (isinstance(node, st.Do | st.DoEffect | st.Decide | st.Choose) and node.player)
        ]
        return self._called_from(inside(*handovers)) if handovers else None

    def optional_in(self, routine: ru.Routine) -> list[st.Call]:
        """What a player may decline while the routine runs."""
        reached = {routine, *self._called_from(self.nodes[routine])}
        if any(holds(self.nodes[one], st.DoEffect) for one in reached):
            reached = set(self.rules.routines.values())
        lines = (node for one in self.played if one in reached for node in self.nodes[one])
        return [line.call for line in lines if isinstance(line, st.Decide) and line.may]

    def is_for_you(self, routine: ru.Routine) -> bool:
        """Whether one player carries it out, and not the whole table."""
        if holds(self.nodes[routine], st.TakeTurns):
            return any(map(is_you, self.nodes[routine]))
        return routine in self.within_turns and any(
            is_you(node) or (isinstance(node, st.Decide | st.Choose) and not node.player)
            for called in (routine, *self._called_from(self.nodes[routine]))
            for node in self.nodes.get(called, ())
        )


def _named_by(node: object) -> Named | None:
    match node:
        case ex.Read():
            return node.what
        case ex.Best():
            return node.ranking
        case ex.Uses():
            return node.routine
        case st.Announce():
            return node.event
        case st.Do() | st.Decide() | st.Offer() | ex.Can() if node.call:
            return node.call.routine
    return None


def _figure_of(rule: ru.Routine) -> ex.Variable | None:
    """`count` in "draw {count} cards", if the phrase has just one such hole."""
    own = written(rule)
    found = [
        hole.variable
        for part, after in itertools.pairwise(own.parts if own else ())
        if not isinstance(part, str | Kind) and isinstance(hole := bare(part), ex.Local)
        if isinstance(after, str) and grammar.counted_word(after)
    ]
    return found[0] if len(found) == 1 else None


def _is_steady(expr: object) -> bool:
    """Whether it reads only what is printed, so that no move can change it."""
    return all(
        isinstance(node.what, ru.Table)
        or (isinstance(node.what, ru.Define) and all(map(_is_steady, contents(node.what))))
        for node in inside(expr)
        if isinstance(node, ex.Read)
    ) and not holds(inside(expr), ex.Builtin | ex.Word | ex.EndOf)


def _are_alike(one: object, other: ex.Expr) -> bool:
    """Whether both read the same field of the same variable."""
    match one, other:
        case ex.Read(what, subject, ()), ex.Read(again, owner, ()) if subject and owner:
            this, that = bare(subject), bare(owner)
            if isinstance(this, ex.Local) and isinstance(that, ex.Local):
                return what is again and this.variable is that.variable
    return False


def _own_call(line: object) -> st.Call | None:
    """The line's call, if `you` means the same player inside it."""
    is_own = isinstance(line, st.Offer) or (isinstance(line, st.Do | st.Decide) and not line.player)
    return line.call if is_own and isinstance(line, st.Do | st.Decide | st.Offer) else None
