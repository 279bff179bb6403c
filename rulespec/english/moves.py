"""The lines that handle cards and pieces, each as one order: move, pay, deal, swap and reveal."""

from __future__ import annotations

from rulespec.english import (
    arithmetic,
    built_ins,
    calls,
    grammar,
    groups,
    lexicon,
    marks,
    nouns,
    places,
    quantities,
)
from rulespec.english.names import bare
from rulespec.english.parts import YOU, Phrase
from rulespec.english.survey import inside
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import statements as st
from rulespec_compiler.model import types
from rulespec_compiler.model.world import Visibility

_LONG = 60


def move(v: Voice, line: st.Move) -> str:
    text = _moved(v, line)
    if line.as_far_as_possible:
        what = nouns.resolved(v, line.what)
        is_one = isinstance(what, ex.AmountOf) and quantities.fixed(v, what.count) == 1
        is_one = is_one or isinstance(what.type, types.Thing)
        is_measured = quantities.unit_in(v, line.what) or any(
            grammar.is_mass(v.names.sort(id_)) for id_ in groups.ids(what.type) & set(v.world.sorts)
        )
        is_measured = is_measured or not groups.ids(line.what.type)
        key = (
            "if_left" if is_one else "as_far_as_possible" if is_measured else "as_many_as_possible"
        )
        text = v.say(f"move.{key}", order=text)
        if line.destination and any(one.holds for one in places.families(v, line.destination)):
            text = v.say("move.if_room", order=text)
    if line.ordered_by:
        variable, order, highest = line.ordered_by
        with v.calling({variable: v.pronoun(variable, plural=True)}):
            value = nouns.phrase(v, order)
        name = value.tail if value.root is variable and value.tail else value.text
        text = v.say("move.highest_first" if highest else "move.lowest_first", order=text, key=name)
    elif order_key := _order_of_arrival(v, line):
        text = v.say(order_key, order=text)
    return text


def _keeps_order(v: Voice, place: ex.Expr) -> bool:
    """Whether it matters in which order things are put there."""
    families = places.families(v, place)
    if not families or places.holds_one(v, place):
        return False
    return all(family.ordered for family in families) and not _order_is_no_matter(v, place)


def _order_of_arrival(v: Voice, line: st.Move) -> str | None:
    """The key of the phrase for how a pile, or several chosen cards, come to lie in a pile."""
    if not (line.destination and _keeps_order(v, line.destination)):
        return None
    what = nouns.resolved(v, line.what)
    source: ex.Expr = what
    if isinstance(what, ex.Local) and (choice := v.survey.choices.get(what.variable)):
        if choice.how_many == "one" or v.is_single(what.variable):
            return None
        source = choice.binding.source
    families = places.families(v, source)
    if not (families and all(one.cards for one in families)) or places.holds_one(v, source):
        return None
    if all(family.ordered for family in families):
        return "move.same_order"
    return None if source is what else "move.listed_order"


def _moved(v: Voice, line: st.Move) -> str:
    goal, things = line.destination, _things(v, line.what)
    if not line.source and _names_copies(v, line.what):
        things = Phrase(v.say("move.from_the_box", things=things), things.plural)
    if goal is None:
        is_long = len(things) > _LONG / 2 or " whose " in things.text
        return v.say("move.remove_long" if is_long else "move.remove", things=things)
    if line.source and (line.pay or not _goes_without_saying(v, line.source, line.what)):
        return _handed_over(v, line, line.source, goal)
    if receiver := _receiver(v, line.what, goal):
        is_long = len(things) > _LONG / 2 or " their " in things.text
        key = "give_them" if is_long else "give_all"
        return v.say(f"move.{'take_all' if receiver is YOU else key}", things=things, to=receiver)
    if arithmetic.ends_rounded(v, things.text):
        things = Phrase(things.text + ",", things.plural)
    key, where = _destination(v, goal, line.underneath)
    preposition = places.preposition(v, goal)
    what = nouns.resolved(v, line.what)
    if key == "add" and _is_set_out(v, what, goal):
        return v.say("move.set_out", things=things, where=where)
    is_echo = key == "put" and where == places.inside(v, goal) and f" {preposition} " in things.text
    if is_echo or (key == "add" and places.is_place(what.type)):
        return v.say("move.over", things=things, to=places.spot(v, goal))
    if _comes_into_view(v, line.what, goal):
        things = Phrase(v.say("move.face_up", things=things))
    return v.say(f"move.{key}", things=things, where=where)


def _names_copies(v: Voice, what: ex.Expr) -> bool:
    """Whether it is cards by name, of which the box holds several alike."""
    match nouns.resolved(v, what):
        case ex.ListOf(items):
            return bool(items) and all(_names_copies(v, item) for item in items)
        case ex.Constant(int(id_), type=types.Thing()):
            return v.world.is_copied(id_)
    return False


def _is_set_out(v: Voice, what: ex.Expr, goal: ex.Expr) -> bool:
    """Whether the setup makes a shared heap out of all the things of a kind."""
    is_setup = isinstance(v.host, ru.Routine) and v.host.role == "setup"
    is_all = isinstance(what, ex.Each) and what.binding.implied and not what.binding.where
    family, owner = places.read_of(v, goal) or (None, None)
    is_for_those = family is not None and groups.ids(what.type) >= family.cards | family.sorts
    return is_setup and is_all and is_for_those and owner is None


def _goes_without_saying(v: Voice, source: ex.Expr, what: ex.Expr) -> bool:
    """Whether the source is just where the things were said to be, or were chosen from."""
    found = bare(what)
    origin = v.survey.origins.get(found.variable) if isinstance(found, ex.Local) else None
    return any(isinstance(n, ex.Node) and n.span == source.span for n in inside(what, origin))


def _receiver(v: Voice, what: ex.Expr, goal: ex.Expr) -> Phrase | None:
    """Who gets the things, if naming the place would add nothing."""
    is_purse = places.currency(v, goal) and isinstance(nouns.resolved(v, goal), ex.Local)
    is_chosen = isinstance(nouns.resolved(v, what), ex.Local)
    if is_purse or (places.sole_keeper(v, goal) and not is_chosen):
        return places.party(v, goal)
    family, owner = places.read_of(v, goal) or (None, None)
    if family and owner and places.is_role(v, family) and v.is_player(owner.type):
        return nouns.phrase(v, owner) if v.label(family) == places.noun(v, goal) else None
    return None


def _handed_over(v: Voice, line: st.Move, source: ex.Expr, goal: ex.Expr) -> str:
    if own := _own_pieces(v, line, source):
        key, where = _destination(v, goal, line.underneath)
        key = ("spend_add" if key == "add" else "spend") if line.pay else key
        return v.say(f"move.{key}", things=own, where=where, them="them" if own.plural else "it")
    things, giver, receiver = _things(v, line.what), places.party(v, source), places.party(v, goal)
    ids = groups.ids(line.what.type)
    is_placed = bool(ids) and all(v.world.things[id_].owner for id_ in ids) and not line.underneath
    if line.pay and giver is YOU and is_placed and not places.sole_keeper(v, goal):
        key, where = _destination(v, goal, False)
        them = "it" if things.text.startswith("1 ") else "them"
        return v.say(
            "move.spend_add" if key == "add" else "move.spend",
            things=things,
            where=where,
            them=them,
        )
    if line.underneath:
        receiver = Phrase(v.say("move.bottom", place=receiver))
    if giver is YOU:
        key = "pay_yours" if line.pay else "give"
    elif receiver is YOU:
        key = "take_in_full" if line.pay else "take"
    elif places.sole_keeper(v, source) and not line.pay:
        key = "move.pay_yours" if places.currency(v, source) else "move.give"
        if ", " in things.text:  # "Rounded down to the bank" would run together.
            key = "move.pay_them" if places.currency(v, source) else "move.give_them"
        return calls.told(giver, v.say(key, things=things, to=receiver))
    elif places.sole_keeper(v, goal) and not line.pay:
        key = "give_from"
    else:
        key = "pay" if line.pay else "between"
    is_long = len(things) > _LONG or ", " in things.text or things.text.startswith("as m")
    if not (is_long and isinstance(line.what.type, types.Amount)):
        return v.say(f"move.{key}", things=things, source=giver, to=receiver)
    if key == "give_from":
        return v.say("move.from_give", things=things, source=giver, to=receiver)
    order = v.say(f"move.{key}", things=v.say("move.this"), source=giver, to=receiver)
    return v.say("move.namely", order=order, things=things)


def _own_pieces(v: Voice, line: st.Move, source: ex.Expr) -> Phrase | None:
    """ "1 of your houses", where a player parts with pieces of their own colour."""
    what, found = nouns.resolved(v, line.what), places.read_of(v, source)
    if not (isinstance(what, ex.AmountOf) and found and found[1] and places.is_heap(v, source)):
        return None
    sort, count = nouns.resolved(v, what.sort), quantities.fixed(v, what.count)
    if isinstance(sort, ex.Read) and sort.subject and nouns.is_own_piece(v, sort):
        is_own = nouns.phrase(v, sort.subject) == nouns.phrase(v, found[1])
    else:
        is_own = len(found[0].sorts) == 1 and bool(v.world.things[min(found[0].sorts)].owner)
    if not (is_own and isinstance(count, int)):
        return None
    return Phrase(v.say("part.count", count=count, whole=places.spot(v, source)), count != 1)


def _things(v: Voice, what: ex.Expr) -> Phrase:
    """What is moved. A place stands for all that lies in it."""
    found = nouns.resolved(v, what)
    place = found if places.is_place(found.type) else what if places.is_place(what.type) else None
    if isinstance(found, ex.Local) and _is_a_sort(v, found.variable):
        return Phrase(v.say("move.one_of_sort", sort=nouns.phrase(v, found)))
    if place is None or (isinstance(what, ex.Convert) and what.how == "only"):
        return nouns.phrase(v, what)
    if places.holds_one(v, place):
        read = places.read_of(v, place)
        if read and not places.is_named_for_contents(v, read[0]):
            return places.only(v, place)
        return Phrase(v.say("move.any", noun=places.noun(v, place), where=places.inside(v, place)))
    things = places.contents(v, place)
    is_plain = things.text.split(" ")[0] in ("the", "your", "their", "its")
    return Phrase(v.say("move.all" if is_plain else "move.all_of", things=things), plural=True)


def _is_a_sort(v: Voice, variable: ex.Variable) -> bool:
    """Whether it was chosen from a list of sorts of piece, and not from a heap of them."""
    choice = v.survey.choices.get(variable)
    is_listed = choice and isinstance(bare(choice.binding.source), ex.ListOf | ex.Members)
    is_one = isinstance(variable.type, types.Thing)
    return bool(is_listed and is_one and groups.ids(variable.type) <= set(v.world.sorts))


def _destination(v: Voice, place: ex.Expr, underneath: bool) -> tuple[str, str]:
    """The key of the phrase for putting something there, and the words for where."""
    found, families = places.read_of(v, place), places.families(v, place)
    if underneath:
        return "put", v.say("move.under", place=places.spot(v, place))
    if places.is_heap(v, place):
        return "add", places.spot(v, place).text
    if found and places.is_role(v, found[0]):
        return "make", places.only(v, place).text
    if not _keeps_order(v, place):
        return "put", places.inside(v, place)
    is_pile = _all_are(v, place, "face down") or grammar.head(v.label(families[0])) in lexicon.PILES
    return "put", v.say("move.on_top" if is_pile else "move.at_end", place=places.spot(v, place))


def _order_is_no_matter(v: Voice, place: ex.Expr) -> bool:
    """Whether the same rule goes on to shuffle it, or it is a deck that setup fills just once."""
    nodes = v.survey.nodes.get(v.host, []) if v.host else []

    def is_same(other: ex.Expr | None) -> bool:
        return other is not None and places.spot(v, other) == places.spot(v, place)

    later = nodes[nodes.index(place) :] if place in nodes else []
    if any(isinstance(n, st.Shuffle) and not n.guard and is_same(n.place) for n in later):
        return True
    is_setup = isinstance(v.host, ru.Routine) and v.host.role == "setup"
    fills = [n for n in nodes if isinstance(n, st.Move | st.Deal) and is_same(n.destination)]
    is_all = (
        len(fills) == 1 and isinstance(fills[0], st.Move) and isinstance(fills[0].what, ex.Each)
    )
    return is_setup and is_all and _all_are(v, place, "face down")


def _all_are(v: Voice, place: ex.Expr, visibility: Visibility) -> bool:
    return all(family.visibility == visibility for family in places.families(v, place))


def _comes_into_view(v: Voice, what: ex.Expr, goal: ex.Expr) -> bool:
    """Whether a card that was chosen from a hidden place goes where all can see it."""
    card = nouns.resolved(v, what)
    origin = v.survey.origins.get(card.variable) if isinstance(card, ex.Local) else None
    return origin is not None and not _all_are(v, origin, "public") and _all_are(v, goal, "public")


def deal(v: Voice, line: st.Deal) -> str:
    noun, source = places.noun(v, line.source), places.spot(v, line.source)
    goal = places.spot(v, line.destination).text
    if line.fills:
        return v.say("move.fill", things=v.names.plural(noun), source=source, to=goal)
    is_for_each = marks.NAMED in goal or marks.OWNING in goal
    is_one = quantities.fixed(v, line.count) == 1
    if is_one and not is_for_each and not _all_are(v, line.destination, "owner"):
        return _top_card(v, line, v.say("group.end", end="top", noun=noun, place=source))
    goal = v.say("move.bottom", place=goal) if line.underneath else goal
    key = "move.draw" if _is_a_draw(v, line) else "move.deal"
    if count := quantities.in_figures(v, line.count, noun):
        text = v.say(key, things=count, source=source, to=goal)
    else:
        order = v.say(key, things=v.names.plural(noun), source=source, to=goal)
        text = v.say("move.as_many", order=order, count=quantities.number(v, line.count))
    if not is_one and _keeps_order(v, line.destination):
        text = v.say("move.one_by_one", order=text)
    if not line.up_to:
        return text
    if any(family.holds for family in places.families(v, line.destination)):
        return v.say("move.if_short_or_full", order=text)
    return v.say("move.if_any" if is_one else "move.if_short", order=text)


def _is_a_draw(v: Voice, line: st.Deal) -> bool:
    family, owner = places.read_of(v, line.destination) or (None, None)
    is_yours = family and v.label(family) == "hand" and nouns.is_word(v, owner, "you")
    return bool(is_yours) and not line.underneath


def _top_card(v: Voice, line: st.Deal, top: str) -> str:
    key, where = _destination(v, line.destination, line.underneath)
    is_turned = _all_are(v, line.source, "face down") and _all_are(v, line.destination, "public")
    things = v.say("move.face_up", things=top) if is_turned and key != "add" else top
    text = v.say(f"move.{key}", things=things, where=where)
    return v.say("move.if_any", order=text) if line.up_to else text


def swap(v: Voice, line: st.Swap) -> str:
    if pair := built_ins.both(v, line.one, line.other):
        return v.say("move.swap_both", both=pair)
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
    text = _shown(v, line, what, is_cards)
    return v.say("show.put_back", order=text) if _stays_in_its_deck(v, line) else text


def _stays_in_its_deck(v: Voice, line: st.Reveal) -> bool:
    """Whether it is an end of a face-down pile, that the rule does not go on to take."""
    card = bare(line.what)
    origin = v.survey.origins.get(card.variable) if isinstance(card, ex.Local) else card
    end = origin and nouns.resolved(v, origin)
    if not (isinstance(end, ex.EndOf) and places.families(v, end.items) and v.host):
        return False
    nodes = v.survey.nodes[v.host]
    later = nodes[nodes.index(line) :] if line in nodes else []
    named = nodes[nodes.index(end) : nodes.index(line)] if later and end in nodes else []
    if any(isinstance(node, st.Move | st.Deal | st.Swap | st.Do | st.Decide) for node in named):
        return False
    for node in later:
        if isinstance(node, st.Shuffle) and places.spot(v, node.place) == places.spot(v, end.items):
            break
        if isinstance(node, st.Move | st.Deal | st.Swap | st.Do | st.Decide):
            return False
    return bool(later) and _all_are(v, end.items, "face down")


def _shown(v: Voice, line: st.Reveal, what: Phrase, is_cards: bool) -> str:
    if line.audience is None:
        return v.say("show.reveal" if is_cards else "show.announce", what=what)
    audience = nouns.phrase(v, line.audience)
    if audience is YOU and is_cards:
        return v.say("show.look", what=what)
    return v.say("show.show" if is_cards else "show.tell", what=what, to=audience)


def arrange(v: Voice, line: st.Arrange) -> str:
    things, place = nouns.phrase(v, line.what), line.place
    if line.how == "exactly":
        return places.spot(v, place).does(v.say("is.holding_just", things=things))
    on_top = v.say("move.on_top", place=places.spot(v, place))
    return things.does(
        v.say("is.same", value=on_top if line.how == "top" else places.inside(v, place))
    )
