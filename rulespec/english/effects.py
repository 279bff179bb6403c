"""The lines that change the table, each as one order: moves, deals, reveals and tracks."""

from __future__ import annotations

from rulespec.english import (
    calls,
    clauses,
    grammar,
    groups,
    lexicon,
    marks,
    nouns,
    places,
    quantities,
)
from rulespec.english.names import written
from rulespec.english.parts import YOU, Phrase, Simple
from rulespec.english.survey import inside
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import statements as st
from rulespec_compiler.model import types
from rulespec_compiler.model.world import PlaceFamily

_LONG = 60


def _things(v: Voice, what: ex.Expr) -> Phrase:
    """What is moved or shown. A place stands for all that lies in it."""
    found = nouns.resolved(v, what)
    is_one = isinstance(what, ex.Convert) and what.how == "only"
    read = places.read_of(v, found)
    if (
        read
        and places.is_named_for_contents(v, read[0])
        and places.holds_one(v, found)
        and not is_one
    ):
        return Phrase(v.say("move.any", noun=places.noun(v, found), where=places.inside(v, found)))
    if not places.is_place(found.type) or is_one or places.holds_one(v, found):
        return places.only(v, found) if places.is_place(found.type) else nouns.phrase(v, what)
    return Phrase(v.say("move.all", things=places.contents(v, found)), plural=True)


def _destination(v: Voice, place: ex.Expr, underneath: bool) -> tuple[str, str]:
    """The key of the phrase for putting something there, and the words for where."""
    found, families = places.read_of(v, place), places.families(v, place)
    if underneath:
        return "put", v.say("move.under", place=places.spot(v, place))
    if places.is_heap(v, place):
        return "add", places.spot(v, place).text
    if found and places.is_role(v, found[0]):
        return "make", places.only(v, place).text
    if families and all(
        family.ordered and family not in _shuffled(v, place) for family in families
    ):
        is_row = not any(family.visibility == "face down" for family in families) and (
            grammar.head(v.label(families[0])) not in ("stack", "pile", "deck")
        )
        return "put", v.say("move.at_end" if is_row else "move.on_top", place=places.spot(v, place))
    return "put", places.inside(v, place)


def _comes_into_view(v: Voice, line: st.Move) -> bool:
    """Whether a card that was chosen from a hidden place goes where all can see it."""
    card = nouns.resolved(v, line.what)
    if not (isinstance(card, ex.Local) and line.destination):
        return False
    origin = v.survey.chosen_from.get(card.variable)
    hidden = origin and any(f.visibility != "public" for f in places.families(v, origin))
    return bool(hidden) and all(
        family.visibility == "public" for family in places.families(v, line.destination)
    )


def move(v: Voice, line: st.Move) -> str:
    text = _moved(v, line)
    if line.as_far_as_possible:
        what = nouns.resolved(v, line.what)
        is_one = isinstance(what, ex.AmountOf) and quantities.fixed(v, what.count) == 1
        text = v.say("move.if_left" if is_one else "move.as_far_as_possible", order=text)
    if line.ordered_by:
        variable, key, highest = line.ordered_by
        with v.calling({variable: v.pronoun(variable, plural=True)}):
            value = nouns.phrase(v, key)
        name = value.tail if value.root is variable and value.tail else value.text
        text = v.say("move.highest_first" if highest else "move.lowest_first", order=text, key=name)
    return text


def deal(v: Voice, line: st.Deal) -> str:
    noun, source = places.noun(v, line.source), places.spot(v, line.source)
    key, where = _destination(v, line.destination, line.underneath)
    goal = places.spot(v, line.destination).text
    goal = v.say("move.bottom", place=goal) if line.underneath else goal
    if quantities.fixed(v, line.count) == 1:
        top = v.say("group.end", end="top", noun=noun, place=source)
        is_seen = all(f.visibility == "public" for f in places.families(v, line.destination))
        is_hidden = all(f.visibility == "face down" for f in places.families(v, line.source))
        top = v.say("move.face_up", things=top) if is_seen and is_hidden and key != "add" else top
        text = v.say(f"move.{key}", things=top, where=where)
        return v.say("move.if_any", order=text) if line.up_to else text
    if count := quantities.in_figures(v, line.count, noun):
        count = v.say("move.up_to", things=count) if line.up_to else count
        text = v.say("move.deal", things=count, source=source, to=goal)
    else:
        order = v.say("move.deal", things=v.names.plural(noun), source=source, to=goal)
        text = v.say("move.as_many", order=order, count=quantities.number(v, line.count))
    return v.say("move.if_short", order=text) if line.up_to else text


def swap(v: Voice, line: st.Swap) -> str:
    one, other = (
        places.contents(v, side) if places.is_place(side.type) else nouns.phrase(v, side)
        for side in (line.one, line.other)
    )
    return v.say("move.swap", one=one, other=other)


def reveal(v: Voice, line: st.Reveal) -> str:
    found = nouns.resolved(v, line.what)
    is_cards = places.is_place(found.type) or bool(groups.ids(found.type) & set(v.world.cards))
    what = (
        places.spot(v, found) if isinstance(found.type, types.Place) else nouns.phrase(v, line.what)
    )
    if line.audience is None:
        return v.say("show.reveal" if is_cards else "show.announce", what=what)
    audience = nouns.phrase(v, line.audience)
    if audience is YOU and is_cards:
        return v.say("show.look", what=what)
    return v.say("show.show" if is_cards else "show.tell", what=what, to=audience)


def change(v: Voice, line: st.Change) -> str:
    text = _set(v, line) if line.verb == "set" else _added(v, line)
    return v.say("track.as_far_as_possible", order=text) if line.as_far_as_possible else text


def _added(v: Voice, line: st.Change) -> str:
    unit = quantities.unit_in(v, line.target)
    target, figure = nouns.phrase(v, line.target), quantities.fixed(v, line.value)
    is_number = isinstance(line.target.type, types.Number)
    if is_number and target.held and line.target.subject and isinstance(figure, int) and not unit:
        holder, name = target.held
        if holder and v.is_player(line.target.subject.type):
            head = grammar.head(marks.plain(name))
            name = name.replace(head, grammar.singular(head), 1) if figure == 1 else name
            order = v.say(f"track.{line.verb}_held", count=grammar.digits(figure), name=name)
            return calls.told(holder, order)
    return v.say(f"track.{line.verb}", value=quantities.number(v, line.value, unit), track=target)


def _set(v: Voice, line: st.Change) -> str:
    value, track = nouns.resolved(v, line.value), line.target
    if isinstance(value, ex.Constant) and isinstance(track.type, types.Truth):
        return _now(v, clauses.clause(v, track, bool(value.value)))
    if isinstance(value, ex.Constant) and value.value is None:
        absent = ex.Compare("is", track, value, type=types.TRUTH, span=line.span)
        return _now(v, clauses.clause(v, absent))
    target = nouns.phrase(v, track)
    if isinstance(value, ex.Random):
        return v.say("track.random", one=groups.some(v, value.items, "a"), track=target)
    if (
        track.subject
        and v.is_player(track.subject.type)
        and v.label(track.what) in lexicon.POSITIONS
        and isinstance(track.type, types.Thing)
    ):
        order = v.say("track.move_to", value=nouns.phrase(v, line.value))
        return calls.told(nouns.phrase(v, track.subject), order)
    is_from_old = any(isinstance(n, ex.Read) and n.what is track.what for n in inside(value))
    if is_from_old and not track.subject and not isinstance(track.type, types.Number | types.Truth):
        v.being_set = track.what
        said, v.being_set = nouns.phrase(v, line.value), None
        return (
            v.say("track.new", name=target.text.removeprefix("the "), value=said)
            if not target.plural
            else target.does(v.say("track.is_now", value=said))
        )
    said = quantities.number(v, line.value, quantities.unit_in(v, track))
    if isinstance(track.type, types.Number | types.Truth):
        return v.say("track.set", track=target, value=said)
    if said is YOU:
        return said.does(v.say("track.becomes", value=target))
    return target.does(v.say("track.is_now", value=said))


def _now(v: Voice, found: clauses.Clause) -> str:
    if isinstance(found, Simple):
        verb, _, rest = found.predicate.partition(" ")
        if verb == "has" and rest.startswith("no ") and found.subject.text != "there":
            return found.subject.does(v.say("track.is_left_with", value=rest))
        if verb == "is":
            is_over = marks.plain(rest).startswith("not ")
            key = "track.is_no_longer" if is_over else "track.is_now"
            rest = rest.replace("not ", "", 1) if is_over else rest
            return found.subject.does(v.say(key, value=rest))
    key = (
        "track.note"
        if not isinstance(found, Simple) or not found.subject.owning
        else "track.from_now_on"
    )
    return v.say(key, clause=clauses.stated_as(v, found))


def roll(v: Voice, line: st.Roll) -> str:
    target, what = nouns.phrase(v, line.target), line.target.what
    is_dice = grammar.head(v.label(what)) in ("die", "dice", "roll") or written(what)
    return v.say("track.roll" if is_dice else "track.at_random", track=target)


def eliminate(v: Voice, line: st.Eliminate) -> str:
    return nouns.phrase(v, line.who).does(v.say("is.eliminated"))


def arrange(v: Voice, line: st.Arrange) -> str:
    things, place = nouns.phrase(v, line.what), line.place
    if line.how == "exactly":
        return places.spot(v, place).does(v.say("is.holding_just", things=things))
    on_top = v.say("move.on_top", place=places.spot(v, place))
    return things.does(
        v.say("is.same", value=on_top if line.how == "top" else places.inside(v, place))
    )


def _stated_source(line: st.Move) -> ex.Expr | None:
    """The source, unless it is only where the things were said to be or were chosen from."""
    if line.source is None or line.pay:
        return line.source
    at, what = line.source.span, line.what.span
    is_after = (at.line, at.column) >= (what.end_line, what.end_column)
    return (
        line.source
        if is_after and at.source is what.source and at.line <= line.span.end_line
        else None
    )


def _moved(v: Voice, line: st.Move) -> str:
    source, goal, things = _stated_source(line), line.destination, _things(v, line.what)
    if goal is None:
        return v.say("move.remove_long" if len(things) > 30 else "move.remove", things=things)
    if source:
        return _handed_over(v, line, source, goal)
    key, where = _destination(v, goal, line.underneath)
    is_purse = places.currency(v, goal) and isinstance(nouns.resolved(v, goal), ex.Local)
    if is_purse or (
        places.sole_keeper(v, goal) and not isinstance(nouns.resolved(v, line.what), ex.Local)
    ):
        receiver = places.party(v, goal)
        key = "take_all" if receiver is YOU else "give_them" if len(things) > 30 else "give_all"
        return v.say(f"move.{key}", things=things, to=receiver)
    if _comes_into_view(v, line):
        things = Phrase(v.say("move.face_up", things=things))
    return v.say(f"move.{key}", things=things, where=where)


def _own_pieces(v: Voice, line: st.Move, source: ex.Expr) -> Phrase | None:
    """ "1 of your houses", where a player parts with pieces of their own colour."""
    what, found = nouns.resolved(v, line.what), places.read_of(v, source)
    if not (isinstance(what, ex.AmountOf) and found and found[1] and places.is_heap(v, source)):
        return None
    sort, count = nouns.resolved(v, what.sort), quantities.fixed(v, what.count)
    if not (isinstance(sort, ex.Read) and sort.subject and nouns.is_own_piece(v, sort)):
        return None
    if not isinstance(count, int) or nouns.phrase(v, sort.subject) != nouns.phrase(v, found[1]):
        return None
    return Phrase(v.say("part.count", count=count, whole=places.spot(v, source)), count != 1)


def _handed_over(v: Voice, line: st.Move, source: ex.Expr, goal: ex.Expr) -> str:
    if own := _own_pieces(v, line, source):
        key, where = _destination(v, goal, line.underneath)
        key = ("spend_add" if key == "add" else "spend") if line.pay else key
        return v.say(f"move.{key}", things=own, where=where, them="them" if own.plural else "it")
    things, giver, receiver = _things(v, line.what), places.party(v, source), places.party(v, goal)
    if line.underneath:
        receiver = Phrase(v.say("move.bottom", place=receiver))
    if giver is YOU:
        key = "pay_yours" if line.pay else "give"
    elif receiver is YOU and not line.pay:
        key = "take"
    elif places.sole_keeper(v, source) and not line.pay:
        return calls.told(giver, v.say("move.give", things=things, to=receiver))
    elif places.sole_keeper(v, goal) and not line.pay:
        key = "give_from"
    else:
        key = "pay" if line.pay else "between"
    is_long = len(things) > _LONG or ", " in things.text or things.text.startswith("as m")
    if not (is_long and isinstance(line.what.type, types.Amount)):
        return v.say(f"move.{key}", things=things, source=giver, to=receiver)
    order = v.say(f"move.{key}", things=v.say("move.this"), source=giver, to=receiver)
    return v.say("move.namely", order=order, things=things)


def _shuffled(v: Voice, place: ex.Expr) -> list[PlaceFamily]:
    """The places that are shuffled further down the same rule, so that their order is no matter."""
    lines = (
        node
        for node in (v.survey.nodes.get(v.host, ()) if v.host else ())
        if isinstance(node, st.Shuffle)
    )
    later = (line for line in lines if line.span.line > place.span.line and not line.guard)
    return [family for line in later for family in places.families(v, line.place)]
