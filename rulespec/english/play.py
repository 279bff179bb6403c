"""English for a game in play: takes moves and facts, gives plain sentences.

A fact holds only what its reader may know, so nothing here decides who is told what. The sentences
are the templates in `play.toml`, or those that replace them in a game's own `phrases.toml`.
"""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, assert_never

import attrs

from rulespec.english import grammar
from rulespec.english.names import Names
from rulespec.english.phrasebook import Phrasebook
from rulespec_compiler.core import program as graph
from rulespec_compiler.core.expressions import Reason, Slot, Value
from rulespec_compiler.model import statements, types
from rulespec_compiler.model.rules import Rules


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
        return grammar.capital(self.phrase(key, **parts))

    @functools.cached_property
    def _clashes(self) -> frozenset[int]:
        """The things whose label another of their kind has too."""
        faces = [thing for thing in self.world.things[1:] if thing.face == thing.id]
        labels = {thing.id: (thing.kind, self.names.thing(thing.id)) for thing in faces}
        counts = Counter(labels.values())
        return frozenset(id_ for id_, label in labels.items() if counts[label] > 1)

    @functools.cached_property
    def refusal(self) -> Callable[[Reason], str]:
        from rulespec.english.wording import English

        return English(self.rules, self._folder).refusal

    def label(self, id_: int, seat: int | None = None) -> str:
        """A thing's label, which no other of its kind has."""
        thing, label = self.world.things[id_], self.names.thing(id_, seat)
        return f"{label} ({thing.name})" if thing.face in self._clashes else label

    def card(self, card: CardAt, seat: int | None = None, located: bool = True) -> str:
        family = self.world.family_of[card.place]
        name = self.label(card.face) if card.face else self._unseen(card.place, 1)
        place = self.names.place(card.place, seat)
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
        if option.kind in ("choice", "add"):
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

    # ---- The log

    def fact(self, fact: Fact, seat: int | None) -> str | None:
        """A line of the log, or None for what needs no words."""
        names = self.names
        match fact:
            case Decided(player, option, values, ordinal):
                move = self.move(option, values, seat, ordinal=ordinal)
                return self.sentence("decided", who=names.player(player, seat), move=move)
            case Rolled(name, rolled):
                values_ = grammar.listed(self.value(value, type_, seat) for value, type_ in rolled)
                return self.sentence("rolled", name=grammar.words(name), values=values_)
            case CardsMoved(source, place, underneath, cards):
                what = self._cards(cards, source)
                return self._moved(what, len(cards), source, place, underneath, seat)
            case PiecesMoved(source, place, pieces):
                what, count = names.amount(dict(pieces)), sum(count for _, count in pieces)
                return self._moved(what, count, source, place, False, seat)
            case Swapped(one, other):
                return self.sentence(
                    "swapped", one=self.card(one, seat), other=self.card(other, seat)
                )
            case Shuffled(place):
                return self.sentence("shuffled", place=names.place(place, seat))
            case Revealed(place, audience, cards):
                to, where = self._players(audience, seat), names.place(place, seat)
                return self.sentence(
                    "revealed", audience=to, what=self._cards(cards, place), place=where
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
        label = names.label(track)
        is_truth = isinstance(track.type, types.Truth)
        if is_truth and fact.key and grammar.is_finite(label.partition(" ")[0]):
            who = names.the(fact.key, seat)
            state = label if fact.value else grammar.negated(label)
            if state and who == "you":
                verb, _, rest = state.partition(" ")
                state = f"{grammar.for_many(verb)} {rest}".rstrip()
            if state:
                return self.sentence("state", who=who, state=state)
        return self.sentence(
            "rolled_track" if fact.by_chance else "changed",
            track=names.track(track, fact.key or 0, seat),
            value=names.track_value(track, fact.value, seat),
        )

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
            source=self.names.place(source, seat),
            place=self.names.place(place, seat),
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

    def _entered(self, fact: Entered, seat: int | None) -> str:
        enter, value = fact.operation, fact.value
        if enter.what == "turn" and value:
            return self.sentence("turn", whose=grammar.possessive(self.names.player(value, seat)))
        words = self.value(value, enter.value.type, seat) if enter.value and value else ""
        if enter.what == "effect" and words:
            return self.sentence("entered", name=words, value="")
        routine = self.rules.routines.get(enter.name) if enter.what == "phase" else None
        name = self.names.label(routine) if routine else grammar.words(enter.name)
        return self.sentence("entered", name=name, value=words)


LONGEST_LIST = 12
"""More cards than this that come out of the box together are only counted."""


def joined(one: Fact, other: Fact) -> Fact | None:
    """One fact for two that follow each other, if they read better so: a deal, a payment."""
    match one, other:
        case Rolled(_, values), Changed(value=value):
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
