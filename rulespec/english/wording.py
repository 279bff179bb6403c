"""The English of a whole game: checked rules in, passages and sentences out.

Printing every passage for which `is_printed` holds, with each `catalogue`, the `conventions` and
the `program_limits`, leaves out no rule. The same rules always give the same words, and they are
right for every player count.
"""

from __future__ import annotations

import functools
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

import attrs

from rulespec.english import (
    board,
    calls,
    clauses,
    components,
    decisions,
    demands,
    drafts,
    endings,
    examples,
    flow,
    grammar,
    limits,
    marks,
    moves,
    powers,
    quantities,
    rankings,
    routines,
    tables,
    telling,
    terms,
    text,
    tracks,
    truths,
)
from rulespec.english.drafts import Draft
from rulespec.english.names import bare, written
from rulespec.english.parts import YOU, short
from rulespec.english.phrasebook import Phrasebook
from rulespec.english.text import Block, Passage, Sentence, Table
from rulespec.english.voice import Voice
from rulespec_compiler.core.expressions import Reason
from rulespec_compiler.diagnostics import Span
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import statements as st
from rulespec_compiler.model import types
from rulespec_compiler.model.notes import Note
from rulespec_compiler.model.walk import find
from rulespec_compiler.model.world import Grid, Kind, Named, PlaceFamily


class English:
    """`folder` may hold a `phrases.toml` that replaces any of the built-in phrases.

    The routines named in `apart` get a passage of their own, however short they are.
    """

    def __init__(
        self, rules: ru.Rules, folder: Path | None = None, apart: Collection[str] = ()
    ) -> None:
        self.rules = rules
        self._voice = Voice(rules, Phrasebook(folder), apart)
        self._survey = self._voice.survey
        self.names = self._voice.names
        self._passages: dict[Named, Passage] = {}
        self._by_key = {self.key(named): named for named in reversed(self._survey.declarations)}

    def key(self, named: Named) -> str:
        """The key of the passage that defines it."""
        return self._survey.key(named)

    def declaration(self, key: str) -> Named:
        return self._by_key[key]

    def is_printed(self, named: Named) -> bool:
        """False for what other passages already tell, and for what is no rule of play."""
        return self._survey.is_printed(named)

    def without_headings(self) -> set[str]:
        """The moves that are spelled out where they are offered, and the rules in a card table."""
        routines = (one for one in self._survey.inlined if isinstance(one, ru.Routine))
        moves = (one for one in routines if not isinstance(self._survey.uses[one][0][1], st.Do))
        return {one.name for one in (*moves, *self._survey.card_rules)}

    def passage(self, named: Named) -> Passage:
        if named not in self._passages:
            v = self._voice
            with v.about(named, in_example=isinstance(named, ru.Example)):
                blocks, title = self._blocks(named), self._title(named)
            runs = (run for sentence in text.sentences(blocks) for run in sentence.runs)
            keys = (run.key for run in runs if run.style == "reference" and run.key)
            mentions = tuple(key for key in dict.fromkeys(keys) if key != self.key(named))
            needs_title = isinstance(named, ru.Routine | ru.Example | ru.Section | ru.Claim)
            passage = Passage(self.key(named), title, blocks, needs_title, mentions, named.span)
            self._passages[named] = passage
        return self._passages[named]

    def _title(self, named: Named) -> str:
        v = self._voice
        match named:
            case ru.Example() | ru.Section() | ru.Claim():
                return named.name
            case ru.Routine() if self._survey.card_rules.get(named) is named:
                title = v.say("card.title")
            case ru.Routine() | ru.Event():
                title = calls.title(v, named)
            case ru.Power():
                title = self.names.thing(named.card)
            case ru.Define() if written(named) or isinstance(named.type, types.Truth):
                title = marks.plain(terms.defined(v, named).text)
            case _:
                title = v.label(named)
        return grammar.capital(title)

    def _blocks(self, named: Named) -> tuple[Block, ...]:
        v = self._voice
        if self._survey.is_bookkeeping(named) and self.is_printed(named):
            return self.notes(self._survey.notes_on(named))
        match named:
            case Kind():
                return components.kind(v, named)
            case PlaceFamily():
                return components.place(v, named)
            case Grid():
                return board.grid(v, named)
            case ru.Setting():
                return components.setting(v, named)
            case ru.Track():
                return components.track(v, named)
            case ru.Table():
                return tables.lookup(v, named)
            case ru.Define():
                return terms.define(v, named)
            case ru.Ranking():
                return (rankings.winner if named is self.rules.winner else rankings.ranking)(
                    v, named
                )
            case ru.Ending():
                return endings.ending(v, named)
            case ru.Claim():
                return endings.claim(v, named)
            case ru.Routine() if self._survey.card_rules.get(named) is named:
                return routines.card_rules(v, named)
            case ru.Routine():
                return routines.routine(v, named)
            case ru.Event():
                return routines.event(v, named)
            case ru.Power():
                name = drafts.sentence(v.term(named, marks.clean(self.names.thing(named.card))))
                return (
                    text.Paragraph((name, *powers.sentences(v, named))),
                    *self.notes(named.notes),
                )
            case ru.Example():
                return examples.example(v, named, {})
        return self.notes(named.notes)

    def notes(self, notes: Iterable[Note]) -> tuple[Block, ...]:
        """The author's prose and rulings."""
        return drafts.aside_blocks(flow.asides(self._voice, notes))

    def goal(self) -> tuple[Block, ...]:
        """The header's prose. If a variant has changed how the game is won, its own comes first."""
        v, base, winner = self._voice, self.rules.span.source, self.rules.winner
        said = self.notes(self.rules.notes)
        usual = [
            block
            for block in said
            if isinstance(block, text.Paragraph) and block.sentences[0].span.source is base
        ]
        if not (usual and winner and self._survey.is_won_otherwise()):
            return said
        own = [block for block in said if not any(block is one for one in usual)]
        changed = drafts.sentence(v.say("win.changed", way=v.link(winner, v.say("win.way"))))
        lead = drafts.sentence(v.say("win.usual"), stop=":")
        return (*own, text.Paragraph((changed, lead, *usual[0].sentences)), *usual[1:])

    def example(self, example: ru.Example, declined: examples.Declined) -> tuple[Block, ...]:
        """Its passage, told with what a run of it has shown."""
        with self._voice.about(example, in_example=True):
            return examples.example(self._voice, example, declined)

    @functools.cached_property
    def loops_in_turns(self) -> frozenset[Span]:
        """Each `repeat` that runs within one player's turn."""
        survey = self._survey
        turns = (node.body for node in survey.in_play if isinstance(node, st.TakeTurns))
        bodies = (*turns, *(routine.body for routine in survey.within_turns))
        return frozenset(loop.span for loop in find(bodies, st.Repeat))

    def component(self, kind: Kind) -> Sentence | None:
        """Its line in the list of what the box holds."""
        return components.in_the_box(self._voice, kind)

    def catalogue(self, kind: Kind) -> Table | None:
        return tables.catalogue(self._voice, kind)

    def card_text(self, thing: int) -> tuple[Sentence, ...]:
        return tuple(powers.card_text(self._voice, thing))

    def summary(self, routine: ru.Routine) -> Sentence:
        with self._voice.about(routine):
            return routines.summary(self._voice, routine)

    def program_limits(self) -> tuple[Block, ...]:
        return limits.for_programs(self._voice)

    def conventions(self) -> tuple[Block, ...]:
        """How the rules are to be read: when "until" is tested, who "you" is, and so on."""
        return limits.conventions(self._voice)

    def line(self, line: st.Line) -> str:
        """A statement, a case, a line of a ranking or a part of a define, by itself."""
        v = self._voice
        host = next((n for n, nodes in self._survey.nodes.items() if line in nodes), None)
        with v.about(host, in_example=isinstance(host, ru.Example)):
            match line:
                case ru.Criterion() if isinstance(host, ru.Ranking):
                    said = [rankings.criterion(v, host, line)]
                case st.Remark():
                    return text.plain(self.notes(line.notes))
                case ru.Part():
                    said = [Draft(terms.part(v, line))]
                case st.Case():
                    said = flow.line(v, st.Cases((line,), span=line.span))
                case st.Given() | st.Start() | st.Answer() | st.Expect():
                    alone = ru.Example("", self.rules.players, {}, (line,))
                    return text.plain(examples.example(v, alone, {}))
                case _:
                    assert isinstance(line, st.Statement)
                    said = flow.line(v, line)
            return drafts.as_text(said)

    def describe(self, span: Span) -> str | None:
        """The English of the declaration or line that starts on the span's line."""

        def starts_there(found: Span) -> bool:
            return (found.source.path, found.line) == (span.source.path, span.line)

        for named in self._survey.declarations:
            if starts_there(named.span) and not (isinstance(named, ru.Track) and named.is_counter):
                box = self.component(named) if isinstance(named, Kind) else None
                said = [f"{box}." if box else "", str(self.passage(named))]
                return "\n".join(filter(None, said))
        for nodes in self._survey.nodes.values():
            for node in nodes:
                is_line = isinstance(node, st.Line) and not isinstance(node, st.Cases)
                if isinstance(node, st.Line) and is_line and starts_there(node.span):
                    return self.line(node)
        return None

    def state_of(self, track: ru.Track, owner: str, value: types.Value) -> str:
        """What a track with a phrase for the value has become: "Tuna Terrace is now mortgaged."."""
        v, who = self._voice, YOU if owner == "you" else short(marks.clean(owner))
        given = {track.subject: who} if track.subject else {}
        found = truths.phrased(v, track, given, value) or truths.truth(v, track, given, bool(value))
        return str(drafts.sentence(tracks.at_present(v, found) or clauses.stated_as(v, found)))

    def value_of(self, value: ex.Expr, player: ex.Variable) -> str:
        """A value of some player's: "the amount of gold in their supply"."""
        v = self._voice
        with v.calling({player: v.topic(player)}):
            return marks.plain(quantities.number(v, value).text)

    def goes_without_saying(self, track: ru.Track, value: types.Value) -> bool:
        """Whether a library's track is only counting for itself, or going back to its start."""
        if self._survey.is_bookkeeping(track) and isinstance(track.type, types.Number):
            return True
        start = track.start and bare(track.start)
        return isinstance(start, ex.Constant) and not track.subject and (start.value or 0) == value

    def declined(self, line: st.Decide, by_you: bool) -> str:
        """What passing turns down: "do business"."""
        v = self._voice
        return marks.plain(
            calls.declined(v, line, YOU if by_you else short(v.say("example.player")))
        )

    def told(self, line: st.Reveal, known: Mapping[ex.Variable, str]) -> str:
        """The fact that the line tells: "whether King is in player 3's hand"."""
        return telling.told(self._voice, line.what, known)

    def refusal(self, reason: Reason) -> str:
        """Why a move is not allowed, as a sentence for whoever tried it."""
        v, line = self._voice, reason.line
        match line:
            case st.Require():
                said = demands.require(v, attrs.evolve(line, if_possible=False))
                if line.guard:
                    said = f"{v.say('flow.if', clause=clauses.stated(v, line.guard))}, {said}"
            case st.Choose():
                said = v.say("refusal.choice", choice=decisions.choice(v, line))
            case st.Move():
                key = "refusal.cost_and_room" if limits.needs_room(v, line) else "refusal.cost"
                said = v.say(key, order=moves.move(v, line))
            case st.Offer(at_most=limit, guard=guard) if limit or guard:
                tests = [clauses.stated(v, guard)] if guard else []
                tests += [v.say("refusal.fewer", times=flow.times(v, limit))] if limit else []
                action = calls.command(v, line.call)
                said = v.say("refusal.offer", action=action, clause=grammar.listed(tests))
            case st.Line(guard=guard) if guard:
                said = v.say("require.only_if", clause=clauses.stated(v, guard))
            case _:
                said = v.say("refusal.named", name=marks.clean(grammar.words(reason.name)))
        return str(drafts.sentence(said))
