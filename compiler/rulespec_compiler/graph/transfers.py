"""Lowers the lines that handle cards and pieces: works out what goes from where to where."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make
from rulespec_compiler.core import program as p
from rulespec_compiler.diagnostics import Span
from rulespec_compiler.graph import (
    amounts,
    carrying,
    chance,
    contents,
    copies,
    definitions,
    flow,
    values,
)
from rulespec_compiler.graph.carrying import Load
from rulespec_compiler.graph.context import Env, fault
from rulespec_compiler.graph.costs import Cost
from rulespec_compiler.graph.frames import Frames
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import statements as s
from rulespec_compiler.model import types, walk


@attrs.frozen(eq=False)
class Shipment:
    line: s.Move
    destination: c.Expr
    source: c.Expr | None = None
    cards: c.Expr | None = None
    pieces: Sequence[Load] = ()
    secretly: bool = False


def lower(
    f: Frames, line: s.Move | s.Deal | s.Swap | s.Shuffle | s.Reveal | s.Arrange, env: Env
) -> None:
    match line:
        case s.Move():
            env = chance.take(f, (line.source, line.destination), env)
            f.changed(_deliver(f, _prepare(f, line, env)))
        case s.Deal():
            _deal(f, line, chance.take(f, (line.count, line.source, line.destination), env))
        case s.Swap():
            _swap(f, line, chance.take(f, (line.one, line.other), env, in_order=True))
        case s.Shuffle():
            place = _place(f, line.place, chance.take(f, line.place, env))
            carrying.require_own(f, place, line.span)
            f.emit(p.Shuffle(place))
        case s.Reveal():
            _reveal(f, line, chance.take(f, (line.what, line.audience), env, in_order=True))
        case s.Arrange():
            _arrange(f, line, env)


def pay(f: Frames, costs: Sequence[Cost]) -> None:
    shipments = []
    for line, env in costs:
        is_due = f.keep("due", definitions.applies(line, env), line.span)
        with f.when(is_due):
            shipments.append((is_due, _prepare(f, line, env)))
    moved = frozenset[int]()
    for is_due, shipment in shipments:
        with f.when(is_due):
            moved |= _deliver(f, shipment)
    f.changed(moved)


def _place(f: Frames, node: e.Expr, env: Env) -> c.Expr:
    return f.keep("place", values.needed(node, env), node.span)


def _prepare(f: Frames, line: s.Move, env: Env) -> Shipment:
    world, what = env.world, line.what
    destination = (
        _place(f, line.destination, env) if line.destination else carrying.fixed_place(world.out)
    )
    in_order = any(family.ordered for family in world.families_of(make.ids(destination)))
    env = chance.take(f, what, env, in_order)
    source = _place(f, line.source, env) if line.source else None
    if isinstance(what.type, types.Place):
        source = _place(f, what, env)
        if in_order:
            chance.fix_all(f, source, line.span)
        sorts = [make.thing(sort) for sort in sorted(world.sorts_in(make.ids(source)))]
        loads = [
            Load(x, f.keep("count", contents.pieces(source, x, world), line.span), source)
            for x in sorts
        ]
        cards = values.ordered(contents.cards(source, world), line.ordered_by, env)
        # In a pile, where a known card lies would tell how the unseen ones compare with it.
        secretly = in_order and all(contents.is_hidden(x, world) for x in (source, destination))
        moved = cards if make.many(cards).most else None
        return Shipment(line, destination, None, moved, loads, secretly)
    if isinstance(what.type, types.Amount):
        return Shipment(line, destination, pieces=_loads(f, line, source, env))
    value = values.needed(what, env)
    if not isinstance(value.type, types.Many) and make.ids(value).isdisjoint(world.cards):
        sort = f.keep("sort", value, line.span)
        return Shipment(
            line,
            destination,
            pieces=[Load(sort, make.number(1), source or _home(f, sort, line.span))],
        )
    if isinstance(value.type, types.Many):
        cards = values.fit(
            value, types.Many(types.Thing(frozenset(world.cards)), types.LARGEST), what.span, env
        )
    else:
        cards = make.list_of([f.keep("card", value, line.span)])
    is_open = (isinstance(what, e.Local) and what.variable in env.shown) or _is_plain_to_see(what)
    secretly = not is_open and contents.is_hidden(destination, world)
    return Shipment(
        line, destination, source, values.ordered(cards, line.ordered_by, env), (), secretly
    )


def _copies(f: Frames, line: s.Move, wanted: c.Expr, source: c.Expr | None) -> c.Expr:
    """The wanted cards or copies of them, from the source or else from the box."""
    place, name = source or carrying.fixed_place(f.context.world.box), line.what.span.text
    found = f.keep("cards", copies.found_in(place, wanted, f.context, not source), line.span)
    if not line.as_far_as_possible:
        fix = carrying.PARTLY if source else "Say where it comes from, with `from`."
        missing = fault("not-there", line.span, _not_there(name), fix, place)
        f.require(make.compare("==", make.count(found), make.count(wanted)), missing)
    return found


def _not_there(name: str) -> str:
    return f"`{name}` is not in {{0}} to be taken from there."


def _is_plain_to_see(what: e.Expr) -> bool:
    """Whether onlookers can tell which cards are meant without seeing any."""
    if isinstance(what, e.Each):
        return isinstance(what.binding.source, e.Members) or (
            what.binding.where is None and _is_plain_to_see(what.binding.source)
        )
    return isinstance(what, e.Constant | e.Members) or (
        isinstance(what, e.Convert) and what.how in ("contents", "only")
    )


def _home(f: Frames, sort: c.Expr, span: Span) -> c.Expr:
    """Unless the line says, a one-off piece comes from where it is and any other from the box."""
    world = f.context.world
    if all(world.things[id_].count == 1 for id_ in make.ids(sort)):
        return f.keep("place", contents.location(sort, world), span)
    return carrying.fixed_place(world.box)


def _loads(f: Frames, line: s.Move, source: c.Expr | None, env: Env) -> list[Load]:
    what, world, span = line.what, env.world, line.span
    if isinstance(what, e.AmountOf):
        sort = f.keep("sort", values.needed(what.sort, env), span)
        return [
            Load(
                sort,
                f.keep("count", amounts.counted(what.count, env), span),
                source or _home(f, sort, span),
            )
        ]
    if source is None and isinstance(what, e.Each) and isinstance(what.type, types.Amount):
        loads = []
        for id_ in sorted(what.type.sorts):
            sort, is_meant = (
                make.thing(id_),
                f.keep("meant", amounts.meets(what.binding, id_, env), span),
            )
            for place in map(carrying.fixed_place, _gathered_from(what.binding, id_, env)):
                there = contents.pieces(place, sort, world)
                loads.append(Load(sort, make.if_(is_meant, there, amounts.ZERO), place))
        if loads:
            return loads
    counts = [(make.thing(id_), count) for id_, count in amounts.lower(what, env).items()]
    return [
        Load(sort, f.keep("count", count, span), source or _home(f, sort, span))
        for sort, count in counts
    ]


def _gathered_from(binding: e.Binding, sort: int, env: Env) -> list[int]:
    """The places that `each cube`, or `each cube in board`, takes from."""
    world, source = env.world, binding.source
    if binding.implied:
        return sorted(world.places_for(frozenset({sort})) - {world.out})
    match source:
        case e.Convert(operand=e.Convert(operand=e.Cells(grid=grid))):
            return sorted(grid.family.places.values())
    return []


def _deliver(f: Frames, shipment: Shipment) -> frozenset[int]:
    """Moves everything, and gives the things that may have moved."""
    line, destination, world = shipment.line, shipment.destination, f.context.world
    if make.known(destination) not in (world.box, world.out) or shipment.cards:
        carrying.require_own(f, destination, line.span)
    for load in shipment.pieces:
        carrying.move_pieces(f, load, destination, line.as_far_as_possible, line.span)
    moved = frozenset[int]().union(*(make.ids(load.sort) for load in shipment.pieces))
    if shipment.cards is None or not make.many(shipment.cards).most:
        return moved
    cards = _available(f, shipment, shipment.cards)
    if line.underneath and make.many(cards).most > 1:
        cards = make.reverse(f.keep("cards", cards, line.span))  # They go one under another.
    carrying.move_cards(f, cards, destination, line.span, line.underneath, shipment.secretly)
    return moved | make.ids(cards)


def _available(f: Frames, shipment: Shipment, cards: c.Expr) -> c.Expr:
    """The cards that can go. Unless the line allows fewer, one that cannot is a fault."""
    line, source, world = shipment.line, shipment.source, f.context.world
    if copies.may_differ(line, cards, world):
        cards = _copies(f, line, f.keep("wanted", cards, line.span), source)
    elif source:

        def is_there(card: c.Expr) -> c.Expr:
            return make.compare("==", contents.location(card, world), source)

        if line.as_far_as_possible:
            cards = make.only(cards, is_there)
        else:
            message = _not_there(line.what.span.text)
            f.require(
                carrying.each_of(cards, is_there),
                fault("not-there", line.span, message, carrying.PARTLY, source),
            )
    limit = contents.capacity(shipment.destination, f.context)
    if line.as_far_as_possible and limit:
        room = amounts.subtract(limit, contents.count(shipment.destination, world))
        if source and make.ids(source).isdisjoint(make.ids(shipment.destination)):
            return make.take(cards, room)

        def is_new(card: c.Expr) -> c.Expr:
            """One that lies there already takes no more room."""
            return make.compare("!=", contents.location(card, world), shipment.destination)

        cards = f.keep("cards", cards, line.span)
        fitting = f.keep("fitting", make.take(make.only(cards, is_new), room), line.span)
        return make.only(
            cards, lambda card: make.any_of([make.not_(is_new(card)), make.contains(fitting, card)])
        )
    return cards


def _deal(f: Frames, line: s.Deal, env: Env) -> None:
    world, span = env.world, line.span
    source, destination = _place(f, line.source, env), _place(f, line.destination, env)
    cards = contents.cards(source, world)
    carrying.require_own(f, destination, span)

    def deal_one(stop: int) -> None:
        if line.up_to:
            f.jump_if(contents.is_full(destination, f.context), stop)
        chance.replenish(f, source, span, env)
        if line.up_to:
            f.jump_if(make.is_empty(cards), stop)
        else:
            fix = "Write `deal up to`, or say under the place what happens `when empty:`."
            empty = fault(
                "empty-pile", span, "There is no card left to deal from {0}.", fix, source
            )
            f.require(make.not_(make.is_empty(cards)), empty)
        chance.draw(f, source, chance.top(cards), span)
        card = f.keep("card", make.present(make.end_of(cards, last=True)), span)
        carrying.move_cards(f, make.list_of([card]), destination, span, line.underneath)

    if isinstance(line.count, e.Constant) and line.count.value == 1:
        deal_one(after := f.new())
        f.fall_into(after)
    else:
        with flow.repeating(
            f, s.Repetition(exactly=line.count), span, attrs.evolve(env, peeks=True)
        ) as count:
            count()
            deal_one(count.after)
    f.changed(make.ids(cards))


def _swap(f: Frames, line: s.Swap, env: Env) -> None:
    world, span = env.world, line.span
    one, other = (
        f.keep("swapped", values.needed(side, env), span) for side in (line.one, line.other)
    )
    if line.places:
        here, there = (_place(f, place, env) for place in line.places)
        loads = [Load(one, make.number(1), here)], [Load(other, make.number(1), there)]
        carrying.exchange(f, (here, there), (None, None), loads, span)
    elif isinstance(one.type, types.Place):
        for place in (one, other):
            chance.fix_all(f, place, span)
        cards = [f.keep("cards", contents.cards(place, world), span) for place in (one, other)]
        loads_of = [
            [
                Load(sort, f.keep("count", contents.pieces(place, sort, world), span), place)
                for sort in map(make.thing, sorted(world.sorts_in(make.ids(place))))
            ]
            for place in (one, other)
        ]
        carrying.exchange(f, (one, other), (cards[0], cards[1]), (loads_of[0], loads_of[1]), span)
    else:
        for card, partner in ((one, other), (other, one)):
            place = f.keep("place", contents.location(partner, world), span)
            carrying.require_own(f, place, span)
            f.require(carrying.takes(place, card, f), carrying.misfit(place, span))
        f.emit(p.SwapCards(one, other))
    f.changed()


def _reveal(f: Frames, line: s.Reveal, env: Env) -> None:
    world, span = env.world, line.span
    audience = values.lower(line.audience, env) if line.audience else make.things(world.player_ids)
    what = values.lower(line.what, env)
    if isinstance(what.type, types.Place):
        place = f.keep("place", values.require(what, span), span)
        chance.fix_all(f, place, span)
        f.emit(p.Reveal(contents.cards(place, world), audience))
    elif make.ids(what) and make.ids(what) <= set(world.cards):
        cards = (
            what
            if isinstance(what.type, types.Many)
            else make.unless_none(what, lambda x: make.list_of([x]))
        )
        f.emit(p.Reveal(cards, audience))
    else:
        read = dict.fromkeys(local.variable for local in walk.find(line.what, e.Local))
        known = ((x, env.values.get(x)) for x in read)
        f.emit(
            p.Tell(
                what,
                audience,
                line,
                tuple((x, v) for x, v in known if v and not isinstance(v, dict)),
            )
        )


def _arrange(f: Frames, line: s.Arrange, env: Env) -> None:
    world, place = env.world, _place(f, line.place, env)
    limit, sorts = contents.capacity(place, f.context), world.sorts_in(make.ids(place))
    if line.how == "exactly" and sorts:
        wanted = amounts.lower(line.what, env)
        counts = {
            sort: f.keep("count", wanted.get(sort, amounts.ZERO), line.span)
            for sort in sorted(sorts)
        }
        for sort in sorted(counts, key=lambda one: one in wanted):
            f.emit(p.Arrange("exactly", place, make.thing(sort), counts[sort], limit, line.span))
        return
    what = values.lower(line.what, env)
    if sorts:
        f.emit(p.Arrange(line.how, place, what, make.number(1), limit, line.span))
        return
    cards = (
        what
        if isinstance(what.type, types.Many)
        else make.unless_none(what, lambda x: make.list_of([x]))
    )
    f.emit(p.Arrange(line.how, place, cards, None, limit, line.span))
