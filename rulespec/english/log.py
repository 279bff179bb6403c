"""The log of a game: takes facts, gives a plain sentence for each.

A fact holds only what its reader may know, so nothing here decides who is told what. A `seat`
counts from 0, and is the reader: that player is "you".
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import assert_never

import attrs

from rulespec.english import grammar, lexicon
from rulespec.english.facts import (
    CardAt,
    CardsMoved,
    Changed,
    Decided,
    Eliminated,
    Ended,
    Entered,
    Fact,
    PiecesMoved,
    Revealed,
    Rolled,
    SetOff,
    Shuffled,
    Swapped,
    Together,
    Told,
)
from rulespec.english.names import fixed_words, written_for
from rulespec.english.play import PlayWords
from rulespec_compiler.model import types

_LONGEST_LIST = 12
"""More different cards than this that come out of the box together are only counted."""


def line(words: PlayWords, fact: Fact, seat: int | None) -> str | None:
    """None for what needs no words."""
    names = words.names
    match fact:
        case Decided(player, option) if option.kind == "pass" and option.span in words.optional:
            who = names.player(player, seat)
            what = words.english.declined(words.optional[option.span], by_you=who == "you")
            return words.sentence("declined", who=who, s=_ending(who), what=what)
        case Decided(player, option, values, ordinal):
            move = words.move(option, values, seat, ordinal=ordinal)
            return words.sentence("decided", who=names.player(player, seat), move=move)
        case Rolled():
            return _rolled(words, fact, seat)
        case CardsMoved(source, place) if source == place:
            return _restacked(words, fact, seat)
        case CardsMoved(source, place, underneath, cards):
            what = _cards(words, cards, source)
            return _moved(words, what, len(cards), source, place, seat, underneath)
        case PiecesMoved():
            return _pieces_moved(words, fact, seat)
        case Swapped(one, other):
            return words.sentence(
                "swapped", one=words.card(one, seat), other=words.card(other, seat)
            )
        case Shuffled(place):
            several = grammar.is_plural(names.label(words.world.family_of[place]))
            return words.sentence("shuffled", place=names.place(place, seat), several=several)
        case Revealed(_, audience, ()):
            who = _players(words, audience, seat)
            several = who == "you" or (len(audience) > 1 and who != "everyone")
            return words.sentence("revealed_nothing", audience=who, several=several)
        case Revealed(place, audience, cards):
            return words.sentence(
                "revealed",
                audience=_players(words, audience, seat),
                what=_cards(words, cards, place),
                place=names.place(place, seat),
                several=len(cards) != 1,
            )
        case Told():
            return _told(words, fact, seat)
        case Changed():
            return _changed(words, fact, seat)
        case SetOff():
            return None
        case Eliminated(player):
            who = names.player(player, seat)
            return words.sentence("eliminated", who=who, s=_ending(who))
        case Entered():
            return _entered(words, fact, seat)
        case Together(opens):
            return words.sentence("together") if opens else None
        case Ended(ending, winners):
            who = grammar.listed(names.player(winner, seat) for winner in winners)
            s = "s" if len(winners) == 1 and who != "you" else ""
            is_named = any(one.id == ending and one.condition for one in words.rules.endings)
            why = names.thing(ending) if is_named else ""
            return words.sentence("ended", ending=why, winners=grammar.capital(who), s=s)
        case _:
            assert_never(fact)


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
        case CardsMoved(source, place), Shuffled(shuffled) if source == place == shuffled:
            return other
        case Revealed(), Revealed() if attrs.evolve(other, cards=one.cards) == one:
            return attrs.evolve(one, cards=one.cards + other.cards)
        case PiecesMoved(), PiecesMoved() if attrs.evolve(other, pieces=one.pieces) == one:
            pieces = Counter(dict(one.pieces)) + Counter(dict(other.pieces))
            return attrs.evolve(one, pieces=tuple(pieces.items()))
    return None


def _ending(who: str) -> str:
    """What a verb ends in after this subject."""
    return "" if who == "you" else "s"


def _players(words: PlayWords, players: Iterable[int], seat: int | None) -> str:
    names = [words.names.player(player, seat) for player in players]
    return "everyone" if len(names) == words.world.players else grammar.listed(names) or "nobody"


def _rolled(words: PlayWords, fact: Rolled, seat: int | None) -> str:
    name = grammar.words(fact.name)
    values = grammar.listed(words.value(value, type_, seat) for value, type_ in fact.values)
    if grammar.head(name) == "die":
        return words.sentence("rolled_die", track=grammar.the(name), value=values)
    if grammar.head(name) == "dice":
        return words.sentence("rolled_some", values=values, several=len(fact.values) != 1)
    return words.sentence("picked" if name == "random" else "rolled", name=name, values=values)


def _changed(words: PlayWords, fact: Changed, seat: int | None) -> str | None:
    names, track = words.names, fact.slot.track
    assert track
    label, who = names.label(track), names.the(fact.key, seat) if fact.key else ""
    own = written_for(track, fact.value)
    if isinstance(track.type, types.Truth) or (own and not fixed_words(own)):
        return words.english.state_of(track, who, fact.value)
    if track.mechanic and words.english.goes_without_saying(track, fact.value):
        return None
    value = names.track_value(track, fact.value, seat)
    is_players = fact.key in words.world.player_ids
    several, things = grammar.is_plural(label), ""
    if fact.by_chance and grammar.head(label) in ("die", "dice") and (is_players or not several):
        key = "rolled_dice" if is_players else "rolled_die"
    elif fact.by_chance:
        key = "rolled_track"
    elif value == "none" and not written_for(track, None):
        key = "cleared"
    elif is_players and label in lexicon.POSITIONS:
        key = "arrived"
    elif several and isinstance(track.type, types.Number) and value.isdigit():
        key = "counted" if who else "counted_in_all"
        several, things = value != "1", grammar.counted(int(value), label)
    else:
        key = "you_become" if value == "you" and not several else "changed"
    whose = names.track(track, fact.key or 0, seat)
    return words.sentence(
        key, track=whose, value=value, who=who, s=_ending(who), several=several, things=things
    )


def _cards(words: PlayWords, cards: Sequence[CardAt], place: int) -> str:
    faces = Counter(card.face for card in cards)
    unseen = faces.pop(0, 0)
    if len(faces) > _LONGEST_LIST and place == words.world.box:
        return words.names.counted(len(cards), words.names.noun(faces))
    known = [
        words.names.copies(words.label(face), count) if count > 1 else words.label(face)
        for face, count in faces.items()
    ]
    return grammar.listed([*known, *([words.unseen(place, unseen)] if unseen else [])])


def _restacked(words: PlayWords, fact: CardsMoved, seat: int | None) -> str:
    """Cards that go to an end of the place where they already lie."""
    family, faces = words.world.family_of[fact.place], {card.face for card in fact.cards}
    what = _cards(words, fact.cards, fact.place)
    if len(faces) > _LONGEST_LIST:
        what = words.names.counted(len(fact.cards), words.names.noun(family.cards))
    return words.sentence(
        "restacked",
        what=what,
        several=len(fact.cards) != 1,
        place=words.spot(fact.place, seat),
        underneath=fact.underneath,
    )


def _pieces_moved(words: PlayWords, fact: PiecesMoved, seat: int | None) -> str:
    names, piece = words.names, words.world.things[fact.pieces[0][0]]
    what, count = names.amount(dict(fact.pieces)), sum(count for _, count in fact.pieces)
    if count == piece.count == 1 and piece.owner:
        what = names.thing(piece.id, seat)
    elif piece.owner and len(fact.pieces) > 1:
        what = grammar.listed(
            words.phrase("owned", count=n, pieces=names.plural(names.thing(sort, seat)))
            if words.world.things[sort].count > 1
            else names.thing(sort, seat)
            for sort, n in fact.pieces
        )
    elif len(fact.pieces) == 1 and (money := words.currencies.get(piece.id)):
        what, count = names.number(count, money), 1
    giver, taker = (_keeper(words, place, seat) for place in (fact.source, fact.place))
    if piece.owner or fact.place == words.world.out or not (giver or taker):
        return _moved(words, what, count, fact.source, fact.place, seat)
    who = giver or taker
    return words.sentence(
        ("paid" if piece.id in words.currencies else "gave") if giver else "took",
        who=who,
        s=_ending(who),
        what=what,
        source=words.spot(fact.source, seat),
        place=taker or words.spot(fact.place, seat),
    )


def _keeper(words: PlayWords, place: int, seat: int | None) -> str:
    """The player whose place it is, if players keep these pieces nowhere else."""
    family, owner = words.world.family_of.get(place), words.world.things[place].owner
    is_purse = family and owner in words.world.player_ids and words.names.is_purse(family)
    return words.names.player(owner, seat) if is_purse else ""


def _moved(
    words: PlayWords,
    what: str,
    count: int,
    source: int,
    place: int,
    seat: int | None,
    underneath: bool = False,
) -> str:
    world, goal = words.world, words.spot(place, seat)
    owner = world.things[place].owner
    if owner in world.player_ids and owner == world.things[source].owner:
        goal = goal.replace(f"{words.names.player(owner)}'s ", "their ", 1)
    return words.sentence(
        "removed" if place == world.out else "moved",
        what=what,
        several=count != 1,
        source=words.spot(source, seat),
        place=goal,
        underneath=underneath,
    )


def _told(words: PlayWords, fact: Told, seat: int | None) -> str:
    tell = fact.operation
    known = {
        variable: words.value(value, expr.type, seat)
        for (variable, expr), value in zip(tell.locals, fact.about, strict=True)
        if value is not None
    }
    return words.sentence(
        "told",
        audience=_players(words, fact.audience, seat),
        what=words.english.told(tell.line, known),
        answer=fact.value is not None and words.value(fact.value, tell.value.type, seat),
    )


def _entered(words: PlayWords, fact: Entered, seat: int | None) -> str | None:
    enter, value = fact.operation, fact.value
    name = grammar.words(enter.name)
    if enter.what == "case":
        # "You win" speaks to whoever follows the rule, who need not be the reader.
        is_told = enter.span in words.listed_cases and not {"you", "your"} & set(name.split(" "))
        if is_told and value:
            return words.sentence("case_of", name=name, who=words.names.player(value, seat))
        return words.sentence("case", name=name) if is_told else None
    if enter.what == "phase" and enter.name == "turn":
        return None  # The log has just said whose turn it is.
    if enter.what == "turn" and value:
        return words.sentence("turn", whose=grammar.possessive(words.names.player(value, seat)))
    said = words.value(value, enter.value.type, seat) if enter.value and value else ""
    if enter.what == "effect" and said:
        return words.sentence("entered", name=said, value="")
    if enter.what == "pass" and value and name in lexicon.VERBS:  # "Move 1" would be an order.
        nth = f"{grammar.ordinal(value)} {name}"
        if enter.span not in words.english.loops_in_turns:
            return words.sentence("entered", name=nth, value="")
        return words.sentence("again_in_turn", name=nth) if value != 1 else None
    routine = words.rules.routines.get(enter.name) if enter.what == "phase" else None
    return words.sentence(
        "entered", name=words.names.label(routine) if routine else name, value=said
    )
