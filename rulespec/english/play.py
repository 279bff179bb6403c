"""English for a game in play: takes moves and facts, gives plain sentences.

A fact holds only what its reader may know, so nothing here decides who is told what. The sentences
are the templates in `play.toml`, or those that replace them in a game's own `phrases.toml`.
"""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, assert_never

import attrs

from rulespec.english import grammar, lexicon
from rulespec.english.names import Names, written_for
from rulespec.english.phrasebook import Phrasebook
from rulespec_compiler.core import program as graph
from rulespec_compiler.core.expressions import Reason, Slot, Value
from rulespec_compiler.model import statements, types
from rulespec_compiler.model.rules import Routine, Rules
from rulespec_compiler.model.walk import find

if TYPE_CHECKING:
    from rulespec.english.wording import English
    from rulespec_compiler.diagnostics import Span


class CardAt(NamedTuple):
    """A card as someone can point to it. `face` is 0 if they have not seen it.

    `position` counts from 0 at the bottom of an ordered place. In any other place it counts the
    copies that lie there. It is None where it would tell nothing apart.
    """

    face: int
    place: int
    position: int | None = None


Item = int | CardAt
Public = Item | tuple[Item, ...]
"""A value that holds no unseen card's id and no copy's number."""


@attrs.frozen
class Decided:
    player: int
    option: graph.Option
    values: tuple[Public, ...]
    ordinal: int


@attrs.frozen
class Rolled:
    name: str
    values: tuple[tuple[int, types.Type], ...]


@attrs.frozen
class CardsMoved:
    source: int
    place: int
    underneath: bool
    cards: tuple[CardAt, ...]


@attrs.frozen
class PiecesMoved:
    source: int
    place: int
    pieces: tuple[tuple[int, int], ...]


@attrs.frozen
class Swapped:
    one: CardAt
    other: CardAt


@attrs.frozen
class Shuffled:
    place: int


@attrs.frozen
class Revealed:
    place: int
    audience: tuple[int, ...]
    cards: tuple[CardAt, ...]


@attrs.frozen
class Told:
    """`value` is None for those outside the audience. `about` has the locals that are no secret."""

    operation: graph.Tell
    audience: tuple[int, ...]
    value: Public | None
    about: tuple[Public | None, ...]


@attrs.frozen
class Changed:
    slot: Slot
    key: int | None
    value: Value
    by_chance: bool = False


@attrs.frozen
class Entered:
    operation: graph.Enter
    value: int | None


@attrs.frozen
class Together:
    opens: bool


@attrs.frozen
class Ended:
    ending: int
    winners: tuple[int, ...]


Fact = (
    Decided | Rolled | CardsMoved | PiecesMoved | Swapped | Shuffled | Revealed | Told
    | Changed | Entered | Together | Ended
)  # fmt: skip


class PlayWords:
    """A `seat` counts from 0, and is the reader: that player is "you"."""

    def __init__(self, rules: Rules, folder: Path | None = None) -> None:
        self.rules = rules
        self.world = rules.world
        self._folder = folder
        self._phrasebook = Phrasebook(folder)
        self.names = Names(rules, self._phrasebook.plurals)

    def phrase(self, key: str, /, **parts: object) -> str:
        return self._phrasebook.say(f"play.{key}", **parts)

    def sentence(self, key: str, /, **parts: object) -> str:
        # A name such as "Scat!" ends a sentence by itself.
        said = grammar.capital(self.phrase(key, **parts))
        return said[:-1] if said.endswith(("!.", "?.")) else said

    @functools.cached_property
    def _clashes(self) -> frozenset[int]:
        """The things whose label another of their kind has too."""
        faces = [thing for thing in self.world.things[1:] if thing.face == thing.id]
        labels = {thing.id: (thing.kind, self.names.thing(thing.id)) for thing in faces}
        counts = Counter(labels.values())
        return frozenset(id_ for id_, label in labels.items() if counts[label] > 1)

    @functools.cached_property
    def _english(self) -> English:
        from rulespec.english.wording import English

        return English(self.rules, self._folder)

    @functools.cached_property
    def _options(self) -> dict[Span, statements.Decide]:
        """Each `may`, by where it is written."""
        bodies = tuple(routine.body for routine in self.rules.routines.values())
        return {line.span: line for line in find(bodies, statements.Decide) if line.may}

    @functools.cached_property
    def _listed_cases(self) -> frozenset[Span]:
        """The cases that the rulebook calls by name: one test and its `otherwise` have none."""
        bodies = tuple(routine.body for routine in self.rules.routines.values())
        lists = (line.cases for line in find(bodies, statements.Cases))
        named = (cases for cases in lists if cases[2:] or (cases[1:] and cases[1].guard))
        return frozenset(case.span for cases in named for case in cases)

    def refusal(self, reason: Reason) -> str:
        return self._english.refusal(reason)

    def label(self, id_: int, seat: int | None = None) -> str:
        """A thing's label, which no other of its kind has."""
        thing, label = self.world.things[id_], self.names.thing(id_, seat)
        return f"{label} ({thing.name})" if thing.face in self._clashes else label

    def card(self, card: CardAt, seat: int | None = None, located: bool = True) -> str:
        family = self.world.family_of[card.place]
        name = self.label(card.face) if card.face else self._unseen(card.place, 1)
        place = self._spot(card.place, seat)
        if not located:
            return name
        if card.position is None:
            return self.phrase("in_place", card=name, place=place)
        key = "at_position" if family.ordered else "of_several"
        return self.phrase(key, card=name, position=grammar.ordinal(card.position + 1), place=place)

    def _unseen(self, place: int, count: int) -> str:
        noun = self.names.noun(self.world.family_of[place].cards)
        if count == 1:
            return self.phrase("unseen", noun=noun)
        return self.phrase("several_unseen", count=count, nouns=self.names.plural(noun))

    def value(
        self, value: Public, type_: types.Type, seat: int | None = None, precise: bool = False
    ) -> str:
        """With `precise`, a seen card with copies is told with where it lies."""
        item = type_.item if isinstance(type_, types.Many) else type_
        if isinstance(value, CardAt):
            return self.card(value, seat, located=precise or not value.face)
        if isinstance(value, int):
            is_thing = isinstance(item, types.Thing | types.Place)
            return self.label(value, seat) if is_thing else self.names.value(value, item, seat)
        sorts = [one for one in value if isinstance(one, int) and one in self.world.sorts]
        is_amount = isinstance(item, types.Thing) and sorts and len(sorts) == len(value)
        if is_amount and not any(self.world.things[sort].owner for sort in sorts):
            return self.names.amount(Counter(sorts))
        return grammar.listed(self.value(one, item, seat, precise) for one in value) or "none"

    # ---- Moves and prompts

    def move(
        self,
        option: graph.Option,
        values: Sequence[Public],
        seat: int | None = None,
        precise: bool = False,
        ordinal: int = 0,
    ) -> str:
        """ "play a lure: green 3, purple" """
        words = {
            shown.variable: self.value(value, shown.value.type, seat, precise)
            for shown, value in zip(option.shown, values, strict=True)
        }
        routine = option.routine
        if option.kind in ("choice", "add") or (option.kind == "done" and words):
            chosen = grammar.listed(grammar.words(variable.name) for variable in words)
            title = self.phrase(option.kind, name=chosen or grammar.words(option.name))
        elif option.kind == "action" and routine and routine.name == option.name:
            given = routine.parameters if all(one in words for one in routine.parameters) else ()
            title = self.names.routine(routine, [words.pop(one) for one in given])
        else:
            title = grammar.words(option.name)
        text = self.phrase("move", title=title, values=", ".join(words.values()))
        if ordinal:
            return self.phrase("alike", move=text, position=grammar.ordinal(ordinal + 1))
        return text

    def prompt(self, decision: graph.Decision, player: int) -> str:
        who, line = self.names.player(player), decision.line
        if isinstance(line, statements.Choose):
            what = grammar.words(decision.name)
            is_thing = isinstance(line.variable.type, types.Thing) and line.variable.kind
            what = grammar.a(what) if is_thing else f"the {what}"
            return self.sentence("must_choose", who=who, what=what)
        routine, mood = line.call.routine, "may" if line.may else "must"
        what = self.names.label(routine)
        is_command = routine.role != "menu" or grammar.is_command(what)
        return self.sentence(mood if is_command else f"{mood}_pick", who=who, what=what)

    def asker(self, decision: graph.Decision) -> Routine | None:
        """The action, built up in steps, that this decision is another player's answer to."""
        line = decision.line
        if not (isinstance(line, statements.Choose) and line.player):
            return None
        actions = (routine for routine in self.rules.routines.values() if routine.in_steps)
        return next((one for one in actions if line in find(one.body, statements.Choose)), None)

    def with_offer(self, prompt: str, action: Routine, facts: Sequence[Fact]) -> str:
        """The prompt, and all that was chosen in the latest use of the action."""
        steps: list[str] = []
        for fact in reversed(facts):
            if not isinstance(fact, Decided) or fact.option.routine is not action:
                continue
            if fact.option.kind == "action":
                said = "; ".join([self.move(fact.option, fact.values), *reversed(steps)])
                who = self.names.player(fact.player)
                return self.sentence("answer_to", prompt=prompt, who=who, steps=said)
            if fact.option.kind in ("choice", "done"):
                for shown, value in zip(fact.option.shown, fact.values, strict=True):
                    name, words = shown.variable.name, self.value(value, shown.value.type)
                    steps.append(self.phrase("step", name=grammar.words(name), value=words))
        return prompt

    # ---- The log

    def fact(self, fact: Fact, seat: int | None) -> str | None:
        """A line of the log, or None for what needs no words."""
        names = self.names
        match fact:
            case Decided(player, option) if option.kind == "pass" and option.span in self._options:
                who, line = names.player(player, seat), self._options[option.span]
                return self.sentence(
                    "declined", who=who, s=_ending(who), what=self._english.declined(line)
                )
            case Decided(player, option, values, ordinal):
                move = self.move(option, values, seat, ordinal=ordinal)
                return self.sentence("decided", who=names.player(player, seat), move=move)
            case Rolled(name, rolled):
                values_ = grammar.listed(self.value(value, type_, seat) for value, type_ in rolled)
                key = "picked" if name == "random" else "rolled"
                return self.sentence(key, name=grammar.words(name), values=values_)
            case CardsMoved(source, place, underneath, cards):
                what = self._cards(cards, source)
                return self._moved(what, len(cards), source, place, underneath, seat)
            case PiecesMoved(source, place, pieces):
                what, count = names.amount(dict(pieces)), sum(count for _, count in pieces)
                piece = self.world.things[pieces[0][0]]
                if count == piece.count == 1 and piece.owner:
                    what = names.thing(piece.id, seat)
                return self._moved(what, count, source, place, False, seat)
            case Swapped(one, other):
                return self.sentence(
                    "swapped", one=self.card(one, seat), other=self.card(other, seat)
                )
            case Shuffled(place):
                several = grammar.is_plural(names.label(self.world.family_of[place]))
                return self.sentence("shuffled", place=names.place(place, seat), several=several)
            case Revealed(place, audience, cards):
                return self.sentence(
                    "revealed",
                    audience=self._players(audience, seat),
                    what=self._cards(cards, place),
                    place=names.place(place, seat),
                    several=len(cards) != 1,
                )
            case Told():
                return self._told(fact, seat)
            case Changed():
                return self._changed(fact, seat)
            case Entered():
                return self._entered(fact, seat)
            case Together(opens):
                return self.sentence("together") if opens else None
            case Ended(ending, winners):
                who = grammar.listed(names.player(winner, seat) for winner in winners)
                s = "s" if len(winners) == 1 and who != "you" else ""
                return self.sentence(
                    "ended", ending=names.thing(ending), winners=grammar.capital(who), s=s
                )
            case _:
                assert_never(fact)

    def _changed(self, fact: Changed, seat: int | None) -> str:
        names, track = self.names, fact.slot.track
        assert track
        label, who = names.label(track), names.the(fact.key, seat) if fact.key else ""
        if isinstance(track.type, types.Truth):
            return self._english.state_of(track, who, bool(fact.value))
        value = names.track_value(track, fact.value, seat)
        is_players = fact.key in self.world.player_ids
        is_none = value == "none" and not written_for(track, None)
        several, things = grammar.is_plural(label), ""
        if fact.by_chance:
            is_dice = is_players and grammar.head(label) in ("die", "dice")
            key = "rolled_dice" if is_dice else "rolled_track"
        elif is_none:
            key = "cleared"
        elif is_players and label in lexicon.POSITIONS:
            key = "arrived"
        elif several and isinstance(track.type, types.Number) and value.isdigit():
            key = "counted" if who else "counted_in_all"
            several, things = value != "1", grammar.counted(int(value), label)
        else:
            key = "you_become" if value == "you" and not several else "changed"
        whose = names.track(track, fact.key or 0, seat)
        return self.sentence(
            key, track=whose, value=value, who=who, s=_ending(who), several=several, things=things
        )

    def _spot(self, place: int, seat: int | None) -> str:
        """A place that is named for its contents is just its owner: "room S1", not its cats."""
        family, owner = self.world.family_of.get(place), self.world.things[place].owner
        if family and owner and owner not in self.world.player_ids:
            many = self.names.plural(self.names.noun(family.cards | family.sorts))
            if f" {many}".endswith(f" {self.names.label(family)}"):
                return self.names.the(owner, seat)
        return self.names.place(place, seat)

    def _cards(self, cards: Sequence[CardAt], place: int) -> str:
        known = [self.label(card.face) for card in cards if card.face]
        if len(cards) > len(known):
            return grammar.listed([*known, self._unseen(place, len(cards) - len(known))])
        if len(known) > LONGEST_LIST and place == self.world.box:
            return self.names.counted(len(known), self.names.noun(card.face for card in cards))
        return grammar.listed(known)

    def _moved(
        self, what: str, count: int, source: int, place: int, underneath: bool, seat: int | None
    ) -> str:
        return self.sentence(
            "removed" if place == self.world.out else "moved",
            what=what,
            several=count != 1,
            source=self._spot(source, seat),
            place=self._spot(place, seat),
            underneath=underneath,
        )

    def _players(self, players: Iterable[int], seat: int | None) -> str:
        names = [self.names.player(player, seat) for player in players]
        return "everyone" if len(names) == self.world.players else grammar.listed(names) or "nobody"

    def _told(self, fact: Told, seat: int | None) -> str:
        tell = fact.operation
        about = [
            f"{grammar.words(variable.name)}: {self.value(value, expr.type, seat)}"
            for (variable, expr), value in zip(tell.locals, fact.about, strict=True)
            if value is not None
        ]
        return self.sentence(
            "told",
            audience=self._players(fact.audience, seat),
            what=grammar.words(tell.line.what.span.text.replace(".", "'s ")),
            about="; ".join(about),
            answer=fact.value is not None and self.value(fact.value, tell.value.type, seat),
        )

    def _entered(self, fact: Entered, seat: int | None) -> str | None:
        enter, value = fact.operation, fact.value
        if enter.what == "case":
            name = grammar.words(enter.name)
            return self.sentence("case", name=name) if enter.span in self._listed_cases else None
        if enter.what == "phase" and enter.name == "turn":
            return None  # The log has just said whose turn it is.
        if enter.what == "turn" and value:
            return self.sentence("turn", whose=grammar.possessive(self.names.player(value, seat)))
        words = self.value(value, enter.value.type, seat) if enter.value and value else ""
        if enter.what == "effect" and words:
            return self.sentence("entered", name=words, value="")
        routine = self.rules.routines.get(enter.name) if enter.what == "phase" else None
        name = self.names.label(routine) if routine else grammar.words(enter.name)
        return self.sentence("entered", name=name, value=words)


def _ending(who: str) -> str:
    """What a verb ends in after this subject."""
    return "" if who == "you" else "s"


LONGEST_LIST = 12
"""More cards than this that come out of the box together are only counted."""


def joined(one: Fact, other: Fact) -> Fact | None:
    """One fact for two that follow each other, if they read better so: a deal, a payment."""
    match one, other:
        case Rolled(name, values), Changed(slot, value=value):
            if not slot.track or name not in (slot.track.name, "random"):
                return None
            rolled = tuple(item for item, _ in values)
            return attrs.evolve(other, by_chance=True) if rolled in (value, (value,)) else None
        case Changed(by_chance=False), Changed() if (one.slot, one.key) == (other.slot, other.key):
            return other
        case CardsMoved(), CardsMoved() if attrs.evolve(other, cards=one.cards) == one:
            return attrs.evolve(one, cards=one.cards + other.cards)
        case Revealed(), Revealed() if attrs.evolve(other, cards=one.cards) == one:
            return attrs.evolve(one, cards=one.cards + other.cards)
        case PiecesMoved(), PiecesMoved() if attrs.evolve(other, pieces=one.pieces) == one:
            pieces = Counter(dict(one.pieces)) + Counter(dict(other.pieces))
            return attrs.evolve(one, pieces=tuple(pieces.items()))
    return None
