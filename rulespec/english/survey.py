"""Decides where each declaration is told: in a passage of its own, in line, or not at all.

Nothing that a game's own file says about play is left out. What is not told is a check, an unused
part of a library mechanic, or the bookkeeping behind one of the library's own phrases.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from rulespec.english.names import bare, written
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import statements as st
from rulespec_compiler.model import types
from rulespec_compiler.model.notes import Written
from rulespec_compiler.model.walk import walk
from rulespec_compiler.model.world import Grid, Kind, Named, PlaceFamily

_MOST_LINES_IN_LINE = 5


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


def _from_the_library(node: object) -> bool:
    return not isinstance(node, st.Line | Named) or "library" in re.split(
        r"[\\/]", node.span.source.path
    )


def _is_ordering(node: ex.Compare | ru.Criterion) -> bool:
    return (
        node.operator != "is" if isinstance(node, ex.Compare) else node.how in ("highest", "lowest")
    )


class Survey:
    def __init__(self, rules: ru.Rules) -> None:
        self.rules = rules
        found = [*rules.declarations, *rules.routines.values(), *rules.endings, *rules.powers]
        found += [*rules.tracks, *rules.examples, *([rules.winner] if rules.winner else [])]
        self.declarations = list(dict.fromkeys(found))
        self.nodes = {named: list(contents(named)) for named in self.declarations}
        self.played = [n for n in self.declarations if not isinstance(n, ru.Claim | ru.Example)]
        self.uses: dict[Named, list[tuple[Named, object]]] = defaultdict(list)
        self.ended: set[str] = set()
        self.currencies: dict[int, str] = {}
        self.choices: dict[ex.Variable, st.Choose] = {}
        self.chosen_from: dict[ex.Variable, ex.Expr] = {}
        self.ranked: set[Kind] = set()
        self.pairs: dict[ex.Variable, str] = {}
        for host in self.played:
            for node in self.nodes[host]:
                self._note(host, node)
        effects = [effect for power in rules.powers for effect in power.effects]
        self.raised = {effect.target for effect in effects if isinstance(effect, ru.Raise)}
        self._named_elsewhere = {call.routine for call in rules.effects.values()}
        self._waived = {effect.routine for effect in effects if isinstance(effect, ru.Waive)}
        changes = (
            node for host in self.played for node in self.nodes[host] if isinstance(node, st.Change)
        )
        self._changed = {change.target for change in changes if _from_the_library(change)}
        self.hidden = self._inner_workings()
        self._reached = self._reach()
        self.inlined = {named for named in self.played if self._is_inlined(named)}
        self.tables = self._tables_side_by_side()
        self._keys = self._make_keys()
        self.always_you = self._always_you()
        turns = [n for host in self.played for n in self.nodes[host] if isinstance(n, st.TakeTurns)]
        self.within_turns = self._called_from(node for turn in turns for node in inside(*turn.body))

    def _always_you(self) -> dict[ex.Variable, ex.Expr]:
        """Parameters that every call fills with `you`, and that can be worded so."""
        found: dict[ex.Variable, ex.Expr] = {}
        for routine in self.rules.routines.values():
            lines = [
                line for _, line in self.uses.get(routine, ()) if not isinstance(line, ex.Uses)
            ]
            calls = [
                line.call
                for line in lines
                if isinstance(line, st.Do | st.Decide | st.Offer)
                and line.call
                and not getattr(line, "player", None)
            ]
            changes_you = any(
                isinstance(n, st.TakeTurns | st.Together) for n in self.nodes[routine]
            )
            if (
                not calls
                or len(calls) < len(lines)
                or changes_you
                or routine in self._named_elsewhere
            ):
                continue
            for at, parameter in enumerate(routine.parameters):
                given = [bare(call.arguments[at]) for call in calls]
                if all(isinstance(one, ex.Word) and one.word == "you" for one in given):
                    found[parameter] = given[0]
        return found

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

    def is_for_you(self, routine: ru.Routine) -> bool:
        """Whether one player carries it out, and not the whole table."""
        if any(isinstance(node, st.TakeTurns) for node in self.nodes[routine]):
            return any(isinstance(n, ex.Word) and n.word == "you" for n in self.nodes[routine])
        is_addressed = (
            (isinstance(node, ex.Word) and node.word == "you")
            or (isinstance(node, st.Decide | st.Choose) and not node.player)
            for called in (routine, *self._called_from(self.nodes[routine]))
            for node in self.nodes.get(called, ())
        )
        return routine in self.within_turns and any(is_addressed)

    def _note(self, host: Named, node: object) -> None:
        used: Named | None = None
        match node:
            case ex.Read():
                used = node.what
            case ex.Best():
                used = node.ranking
            case ex.Uses():
                used = node.routine
            case st.Announce():
                used = node.event
            case st.Do() | st.Decide() | st.Offer() | ex.Can() if node.call:
                used = node.call.routine
            case st.Choose():
                self.choices[node.variable] = node
                if isinstance(bare(node.binding.source).type, types.Place):
                    self.chosen_from[node.variable] = bare(node.binding.source)
            case ex.Compare(left=value) | ru.Criterion(value=value) if _is_ordering(node):
                self.ranked.update(self.rules.world.kinds_of(getattr(value.type, "ids", ())))
            case st.Let(value=ex.EndOf(items=items, end=end)) if self._is_pair(bare(items)):
                self.pairs[node.variable] = "first" if end in ("first", "bottom") else "second"
            case st.End():
                self.ended.add(node.block)
            case ex.Convert(how="amount", type=types.Amount(sorts=sorts), operand=operand):
                kind = operand.type.kind if isinstance(operand.type, types.Number) else None
                if kind and len(sorts) == 1:
                    self.currencies[min(sorts)] = kind
        if used:
            self.uses[used].append((host, node))

    def _is_pair(self, items: ex.Expr) -> bool:
        choice = self.choices.get(items.variable) if isinstance(items, ex.Local) else None
        count = choice and choice.how_many == "exactly" and choice.count and bare(choice.count)
        return isinstance(count, ex.Constant) and count.value == 2

    def _inner_workings(self) -> set[Named]:
        """What a library's phrase stands for, where only such phrases read the tracks behind it."""
        phrased = {
            named
            for named in self.played
            if named.mechanic
            and written(named)
            and all(map(_from_the_library, [named, *self.nodes[named]]))
            if not any(
                isinstance(node, st.Decide | st.Choose | st.Announce) for node in self.nodes[named]
            )
        }
        private = {
            track
            for track in self.rules.tracks
            if track.mechanic
            and all(
                host in phrased or node in self._changed for host, node in self.uses.get(track, ())
            )
        }
        return {named for named in phrased if private.intersection(self._reads(named))}

    def _reads(self, named: Named) -> Iterator[Named]:
        for node in self.nodes.get(named, ()):
            if isinstance(node, ex.Read):
                yield node.what
                if isinstance(node.what, ru.Define):
                    yield from self._reads(node.what)

    def _reach(self) -> set[Named]:
        """What the game's own rules lead a reader to. Changing a track does not make it matter."""
        leads_to = defaultdict(list)
        for used, uses in self.uses.items():
            for host, node in uses:
                if node not in self._changed and host not in self.hidden:
                    leads_to[host].append(used)
        waiting = [
            named
            for named in self.played
            if not (named.mechanic and _from_the_library(named))
            or not isinstance(named, ru.Routine | ru.Define | ru.Table | ru.Track | ru.Ranking)
            or named is self.rules.winner
            or named in self._named_elsewhere
            or (isinstance(named, ru.Routine) and (named.event or named.role in ("setup", "play")))
        ]
        reached = set(waiting)
        while waiting:
            fresh = [used for used in leads_to[waiting.pop()] if used not in reached]
            reached.update(fresh)
            waiting += fresh
        return reached

    def is_bookkeeping(self, named: Named) -> bool:
        is_unused = named in self.nodes and named not in self._reached
        return named in self.hidden or (is_unused and not isinstance(named, ru.Claim | ru.Example))

    def _is_inlined(self, named: Named) -> bool:
        uses = self.uses.get(named, [])
        if len(uses) != 1 or written(named) or named in self.raised or named in self._waived:
            return False
        host, use = uses[0]
        if host is named or self.is_bookkeeping(host) or host.in_a_program:
            return False
        if isinstance(named, ru.Define):
            is_plain = named.value is not None and not named.notes
            return is_plain and isinstance(named.type, types.Truth) and not is_for_programs(use)  # type: ignore[arg-type]
        if not isinstance(named, ru.Routine) or named.role == "phase" or named.depth > 1:
            return False
        if named in self._named_elsewhere or named.name in self.ended or named.event:
            return False
        if named.role == "menu":
            is_list = not named.parameters and all(
                isinstance(line, st.Offer) for line in named.body
            )
            is_own = isinstance(use, st.Offer) or (isinstance(use, st.Decide) and not use.player)
            return is_list and is_own and named.section == host.section
        if not isinstance(use, st.Do | st.Decide) or use.player or not use.call:
            return False
        lines = sum(isinstance(node, st.Line) for node in self.nodes[named])
        steady = all(isinstance(bare(a), ex.Local | ex.Constant) for a in use.call.arguments)
        if not steady or use.call.choices or lines > _MOST_LINES_IN_LINE:
            return False
        if isinstance(use, st.Do):
            return True
        # An action with a chapter to itself is looked up there, unless it is all that a turn is.
        is_only_move = (
            sum(routine.role == "action" for routine in self.rules.routines.values()) == 1
        )
        alone = not (use.repetition or use.otherwise or use.if_possible)
        return alone and named.role == "action" and (is_only_move or named.section == host.section)

    def _tables_side_by_side(self) -> dict[ru.Table, ru.Table]:
        """For each lookup, the first one with the same keys, in whose passage it is printed."""
        firsts: dict[object, ru.Table] = {}
        found = {}
        for table in self.played:
            if isinstance(table, ru.Table) and not self.is_bookkeeping(table):
                keys = [key.name for key in (table.subject, *table.parameters) if key]
                shared = len(keys) == 1 and not (table.is_field or table.in_a_program)
                found[table] = firsts.setdefault(
                    (keys[0], table.section) if shared else table, table
                )
        return found

    def is_explained(self, named: Named) -> bool:
        """Whether some passage defines it."""
        if isinstance(named, ru.Table) and named in self.tables:
            named = self.tables[named]
        return self.is_printed(named)

    def is_printed(self, named: Named) -> bool:
        if isinstance(named, ru.Example | ru.Section):
            return True
        if named not in self.nodes or isinstance(named, ru.Claim) or named in self.inlined:
            return False
        if self.is_bookkeeping(named):
            is_met = named in self._reached or isinstance(named, ru.Track)
            return is_met and any(not isinstance(note, Written) for note in named.notes)
        if named.in_a_program and not isinstance(named, Kind):
            return False
        match named:
            case ru.Setting():
                is_option = isinstance(named.type, types.Truth)
                return is_option or named in self.raised or bool(named.notes)
            case ru.Table():
                return not named.is_field and self.tables[named] is named
            case ru.Track():
                return not named.is_counter
            case ru.Ending(condition=None):
                return self._can_run_out()
            case ru.Ranking(criteria=(only,)) if named is not self.rules.winner and not named.notes:
                value = bare(only.value)
                is_plain = isinstance(value, ex.Read) and not (
                    only.guard or only.notes or value.arguments
                )
                return not (
                    is_plain
                    and isinstance(value, ex.Read)
                    and isinstance(value.subject, ex.Local)
                    and named.name == f"{only.how}_{value.what.name}"
                )
            case ru.Power():
                kind = self.rules.world.things[named.card].kind
                return bool(named.notes) or not (kind and kind.sheets)
            case ru.Routine():
                return bool(named.body) or not named.parameters
            case PlaceFamily():
                return all(grid.family is not named for grid in self.rules.world.grids)
        return True

    def _can_run_out(self) -> bool:
        """Whether play, as it goes at a table, can reach the end of its steps."""
        play = next((r for r in self.rules.routines.values() if r.role == "play"), None)
        lines = [line for line in (play.body if play else ()) if not isinstance(line, st.Remark)]
        if not lines or not isinstance(lines[-1], st.Repeat | st.TakeTurns):
            return True
        loop = lines[-1].repetition or st.Repetition()
        is_limited = loop.at_most and not is_for_programs(loop.at_most)
        return bool(loop.exactly or loop.until or is_limited or getattr(lines[-1], "once_each", 0))

    def _make_keys(self) -> dict[Named, str]:
        keys: dict[Named, str] = {}
        taken: set[str] = set()
        for named in self.declarations:
            subject = getattr(named, "subject", None)
            parts = [subject.name if subject else "", named.name]
            if isinstance(named, Kind | ru.Example | ru.Section | ru.Claim | ru.Power):
                parts.insert(0, type(named).__name__)
            stem = key = "-".join(re.findall(r"[^\W_]+", " ".join(parts).lower()))
            copies = 1
            while key in taken:
                copies += 1
                key = f"{stem}-{copies}"
            taken.add(key)
            keys[named] = key
        return keys

    def key(self, named: Named) -> str:
        if isinstance(named, ru.Table):
            named = self.tables.get(named, named)
        return self._keys.get(named) or named.name
