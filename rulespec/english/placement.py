"""Decides where each declaration is told: in a passage of its own, in line, or not at all.

Nothing that a game's own file says about play is left out. What is not told is a check, an unused
part of a library mechanic, or the bookkeeping behind one of the library's own phrases.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from rulespec.english.names import bare, written
from rulespec.english.survey import Survey, holds, is_for_programs
from rulespec_compiler.diagnostics import Span
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import statements as st
from rulespec_compiler.model import types
from rulespec_compiler.model.notes import Note, Written
from rulespec_compiler.model.world import Kind, Named, PlaceFamily
from rulespec_compiler.variants.mechanics import is_library_file

_MOST_LINES_IN_LINE = 5
_MOST_LINES_IN_A_CELL = 3
_NO_RULE = re.compile(r"\s*(#|>|written |ruling |$)")


def _in_the_library(span: Span) -> bool:
    return is_library_file(span.source.path)


def _rules_under(span: Span) -> Iterator[int]:
    """The numbers of the lines that are indented under a declaration and are no notes."""
    first, *rest = span.source.lines[span.line - 1 :]
    depth = len(first) - len(first.lstrip())
    for number, text in enumerate(rest, span.line + 1):
        if text[: depth + 1].strip():
            return
        if not _NO_RULE.match(text):
            yield number


class Placement(Survey):
    def __init__(self, rules: ru.Rules, apart: Collection[str] = ()) -> None:
        super().__init__(rules)
        self._apart = apart
        changes = (node for node in self.in_play if isinstance(node, st.Change))
        self._changed = {change.target for change in changes if _in_the_library(change.span)}
        self._hidden = self._inner_workings()
        self._reached = self._reach()
        self.inlined = {named for named in self.played if self._is_inlined(named)}
        self.tables = self._tables_side_by_side()
        self.card_rules = self._card_rules()
        self._keys = self._make_keys()

    # ---- What a library keeps to itself

    def _is_untouched(self, named: Named) -> bool:
        """Whether it is from the library, with no line added, replaced or removed."""
        lines = (node for node in self.nodes[named] if isinstance(node, st.Line))
        spans = [line.span for line in lines if not isinstance(line, st.Remark)]
        values = (x.span for x in self.nodes[named] if isinstance(x, ex.Node) and x.span.line)
        if not (named.mechanic and all(map(_in_the_library, [named.span, *spans, *values]))):
            return False
        covered = {line for span in spans for line in range(span.line, span.end_line + 1)}
        return not spans or covered.issuperset(_rules_under(named.span))

    def _inner_workings(self) -> set[Named]:
        """What a library's phrase stands for, where only such phrases read the tracks behind it."""
        phrased = {
            named
            for named in self.played
            if written(named) and self._is_untouched(named)
            if not holds(self.nodes[named], st.Decide | st.Choose | st.Announce)
        }

        def is_private(track: ru.Track) -> bool:
            uses = self.uses.get(track, ())
            return all(host in phrased or node in self._changed for host, node in uses)

        private = {track for track in self.rules.tracks if track.mechanic and is_private(track)}
        return {named for named in phrased if private.intersection(self._reads(named))}

    def _reads(self, named: Named) -> Iterator[Named]:
        for node in self.nodes.get(named, ()):
            if isinstance(node, ex.Read):
                yield node.what
                if isinstance(node.what, ru.Define):
                    yield from self._reads(node.what)

    def _is_told_anyway(self, named: Named) -> bool:
        """Whether it is told even if no other rule leads to it."""
        if not (named.mechanic and _in_the_library(named.span)) or named is self.rules.winner:
            return True
        if isinstance(named, ru.Routine):
            return (
                bool(named.event) or named in self.card_effects or named.role in ("setup", "play")
            )
        return not isinstance(named, ru.Define | ru.Table | ru.Track | ru.Ranking)

    def _reach(self) -> set[Named]:
        """What the game's own rules lead a reader to. Changing a track does not make it matter."""
        leads_to = defaultdict(list)
        for used, uses in self.uses.items():
            for host, node in uses:
                if node not in self._changed and host not in self._hidden:
                    leads_to[host].append(used)
        waiting = list(filter(self._is_told_anyway, self.played))
        reached = set(waiting)
        while waiting:
            fresh = [used for used in leads_to[waiting.pop()] if used not in reached]
            reached.update(fresh)
            waiting += fresh
        return reached

    def is_bookkeeping(self, named: Named) -> bool:
        is_unused = named in self.nodes and named not in self._reached
        if self.can_only_be_you(named):
            return True
        return named in self._hidden or (is_unused and not isinstance(named, ru.Claim | ru.Example))

    def notes_on(self, named: Named) -> list[Note]:
        """Its own notes, and those that a game has put among its lines."""
        remarks = (node for node in self.nodes[named] if isinstance(node, st.Remark))
        return [*named.notes, *(note for remark in remarks for note in remark.notes)]

    # ---- What is told where it is used

    def _is_inlined(self, named: Named) -> bool:
        uses = self.uses.get(named, [])
        if len(uses) != 1 or written(named) or named in self.raised or named in self.waived:
            return False
        host, use = uses[0]
        if host is named or self.is_bookkeeping(host) or host.in_a_program or named.in_a_program:
            return False
        if isinstance(named, ru.Define):
            return named.value is not None and not named.notes and named.type == types.TRUTH
        return isinstance(named, ru.Routine) and self._fits_in_line(named, host, use)

    def _fits_in_line(self, routine: ru.Routine, host: Named, use: object) -> bool:
        if (
            routine.role == "phase"
            or routine.depth > 1
            or routine.event
            or routine.name in self._apart
        ):
            return False
        if any(step in self.nodes[routine] for step in self.temporary.values()):
            return False
        if routine in self.card_effects or routine.name in self.ended:
            return False
        is_near = routine.section == host.section
        if routine.role == "menu":
            is_list = all(isinstance(line, st.Offer) for line in routine.body)
            is_own = isinstance(use, st.Offer) or (isinstance(use, st.Decide) and not use.player)
            return is_list and is_own and is_near and not routine.parameters
        if not isinstance(use, st.Do | st.Decide) or use.player or not use.call or use.call.choices:
            return False
        # An argument is worded again at each mention, so it must be one that cannot change.
        is_steady = all(isinstance(bare(a), ex.Local | ex.Constant) for a in use.call.arguments)
        lines = sum(isinstance(node, st.Line) for node in self.nodes[routine])
        if not is_steady or lines > _MOST_LINES_IN_LINE:
            return False
        if isinstance(use, st.Do):
            return True
        # An action in a chapter of its own is looked up there, unless it is the only one.
        actions = sum(other.role == "action" for other in self.rules.routines.values())
        is_once = not (use.repetition or use.otherwise or use.if_possible)
        return is_once and routine.role == "action" and (actions == 1 or is_near)

    def _tables_side_by_side(self) -> dict[ru.Table, ru.Table]:
        """For each lookup, the first one with the same key, in whose passage it is printed."""
        firsts: dict[object, ru.Table] = {}
        found = {}
        for table in self.played:
            if isinstance(table, ru.Table) and not self.is_bookkeeping(table):
                keys = [key.name for key in ru.inputs(table)]
                shares = len(keys) == 1 and not (table.is_field or table.in_a_program)
                found[table] = firsts.setdefault(
                    (keys[0], table.section) if shares else table, table
                )
        return found

    def _card_rules(self) -> dict[ru.Routine, ru.Routine]:
        """For each short rule that only cards call, the one in whose table it is printed."""
        sections = defaultdict(list)
        for rule in self.played:
            if isinstance(rule, ru.Routine) and rule in self.card_effects and written(rule):
                lines = sum(isinstance(node, st.Line) for node in self.nodes[rule])
                is_own = not (rule.mechanic or rule.guard or self.uses.get(rule))
                if is_own and 0 < lines <= _MOST_LINES_IN_A_CELL and rule.name not in self._apart:
                    sections[rule.section].append(rule)
        return {rule: rules[0] for rules in sections.values() if rules[1:] for rule in rules}

    def _lead(self, named: Named) -> Named:
        """The declaration in whose passage it is told."""
        if isinstance(named, ru.Table):
            return self.tables.get(named, named)
        return self.card_rules.get(named, named) if isinstance(named, ru.Routine) else named

    # ---- What has a passage

    def is_explained(self, named: Named) -> bool:
        """Whether some passage defines it."""
        return self.is_printed(self._lead(named))

    def is_printed(self, named: Named) -> bool:
        if isinstance(named, ru.Example | ru.Section):
            return True
        if named not in self.nodes or isinstance(named, ru.Claim) or named in self.inlined:
            return False
        if self.is_bookkeeping(named):
            is_met = named in self._reached or isinstance(named, ru.Track)
            is_met = is_met and not self.can_only_be_you(named)
            return is_met and any(not isinstance(note, Written) for note in self.notes_on(named))
        if named.in_a_program and not isinstance(named, Kind):
            return False
        match named:
            case ru.Setting():
                return named.type == types.TRUTH or named in self.raised or bool(named.notes)
            case ru.Table():
                return not named.is_field and self.tables[named] is named
            case Kind(fields=[]):
                return not any(self._spells_out(choice, named) for choice in self.choices.values())
            case ru.Track():
                return not named.is_counter
            case ru.Event():
                return bool(named.triggers) or not named.mechanic
            case ru.Ending(condition=None):
                return self._can_run_out()
            case ru.Ranking():
                return not _is_told_by_its_name(named)
            case ru.Power():
                kind = self.rules.world.things[named.card].kind
                return bool(named.notes) or not (kind and kind.sheets)
            case ru.Routine():
                # One that is never given its place has no lines. One that is called must say so.
                is_called = named in self.card_effects or bool(self.uses.get(named))
                has_words = bool(named.body) or not named.parameters or is_called
                return self._lead(named) is named and has_words
            case PlaceFamily():
                return all(grid.family is not named for grid in self.rules.world.grids)
        return True

    def _spells_out(self, choice: st.Choose, kind: Kind) -> bool:
        return choice.variable.kind is kind and bool(self.verbs_of(choice))

    def is_won_otherwise(self) -> bool:
        """Whether a variant wrote any of the winner or the endings, or of what they are made of."""
        waiting: list[Named] = [*filter(None, [self.rules.winner]), *self.rules.endings]
        seen = set(waiting)
        while waiting:
            host = waiting.pop()
            spans = [node.span for node in self.nodes[host] if isinstance(node, ex.Node)]
            if not host.mechanic and any(s.source is not self.rules.span.source for s in spans):
                return True
            for used, uses in self.uses.items():
                is_part = isinstance(used, ru.Define | ru.Ranking) and used in self.nodes
                if is_part and used not in seen and any(user is host for user, _ in uses):
                    seen.add(used)
                    waiting.append(used)
        return False

    def last_loop(self) -> st.Repeat | st.TakeTurns | None:
        """The last line of play, if it is a loop."""
        play = next((r for r in self.rules.routines.values() if r.role == "play"), None)
        lines = [line for line in (play.body if play else ()) if not isinstance(line, st.Remark)]
        return lines[-1] if lines and isinstance(lines[-1], st.Repeat | st.TakeTurns) else None

    def _can_run_out(self) -> bool:
        """Whether play, as it goes at a table, can reach the end of its steps."""
        last = self.last_loop()
        if last is None:
            return True
        loop = last.repetition or st.Repetition()
        is_limited = loop.at_most and not is_for_programs(loop.at_most)
        is_one_lap = isinstance(last, st.TakeTurns) and last.once_each
        return bool(loop.exactly or loop.until or is_limited or is_one_lap)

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
        return self._keys.get(self._lead(named)) or named.name


def _is_told_by_its_name(ranking: ru.Ranking) -> bool:
    """Whether it is like `highest_throw`, which only takes the highest `throw`."""
    if len(ranking.criteria) != 1 or ranking.notes:
        return False
    (only,) = ranking.criteria
    match bare(only.value):
        case ex.Read(what, ex.Local(), ()) if not (only.guard or only.notes):
            return ranking.name == f"{only.how}_{what.name}"
    return False
