"""Emits the moving of cards and pieces, with a test in front of all that can go wrong."""

from __future__ import annotations

import functools
from collections.abc import Callable

import attrs

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make
from rulespec_compiler.core import program as p
from rulespec_compiler.diagnostics import Span
from rulespec_compiler.graph import (
    amounts,
    contents,
    lookups,
)
from rulespec_compiler.graph.context import fault
from rulespec_compiler.graph.frames import Frames
from rulespec_compiler.model import types

PARTLY = "Say what happens then: add `, as far as possible`, or a condition with `, if`."


@attrs.frozen(eq=False)
class Load:
    """Pieces of one sort on their way, all worked out before anything moves."""

    sort: c.Expr
    count: c.Expr
    source: c.Expr


def fixed_place(id_: int) -> c.Expr:
    return make.const(id_, types.Place(frozenset()))


def require_own(f: Frames, place: c.Expr, span: Span) -> None:
    if f.secret:
        f.require_own(lookups.owner(place, f.context), span)


def each_of(cards: c.Expr, test: Callable[[c.Expr], c.Expr]) -> c.Expr:
    if isinstance(cards, c.ListOf):
        return make.all_of(test(card) for card in cards.items)
    each = make.each(cards, test)
    return (
        make.YES
        if isinstance(each, c.Collect) and each.value is make.YES
        else make.fold("all", each)
    )


def takes(place: c.Expr, thing: c.Expr, f: Frames) -> c.Expr:
    """Whether the place is one for this card or piece."""
    world = f.context.world
    tests = []
    for family in world.families_of(make.ids(place)):
        fits = make.among(thing, family.cards | family.sorts)
        tests.append(make.any_of([fits, make.not_(make.among(place, family.type.ids))]))
    return make.all_of(tests)


def misfit(place: c.Expr, span: Span) -> c.Fault:
    message = "This puts something into {0} that is not of a kind that it holds."
    return fault(
        "wrong-place", span, message, "Move only what fits, or widen the place's kinds.", place
    )


def _too_full(place: c.Expr, limit: c.Expr, span: Span) -> c.Fault:
    message = "This puts too much into {0}, which holds {1}."
    fix = "Test that it `is not full` first, or add `, as far as possible`."
    return fault("place-full", span, message, fix, place, limit)


def _require_room(f: Frames, place: c.Expr, arriving: c.Expr, limit: c.Expr, span: Span) -> None:
    room = amounts.subtract(limit, contents.count(place, f.context.world))
    f.require(make.compare("<=", arriving, room), _too_full(place, limit, span))


def move_cards(
    f: Frames,
    cards: c.Expr,
    place: c.Expr,
    span: Span,
    underneath: bool = False,
    secretly: bool = False,
) -> None:
    world = f.context.world
    f.require(each_of(cards, lambda card: takes(place, card, f)), misfit(place, span))
    if f.secret:
        f.for_each(cards, span, lambda card: require_own(f, contents.location(card, world), span))
    limit = contents.capacity(place, f.context)
    if limit:

        def is_new(card: c.Expr) -> c.Expr:
            return make.compare("!=", contents.location(card, world), place)

        if isinstance(cards, c.ListOf) and len(cards.items) == 1:
            arriving = make.if_(is_new(cards.items[0]), make.number(1), amounts.ZERO)
        else:
            arriving = make.count(make.only(cards, is_new))
        _require_room(f, place, arriving, limit, span)
    f.emit(p.MoveCards(cards, place, underneath, secretly))


def move_pieces(f: Frames, load: Load, place: c.Expr, partly: bool, span: Span) -> None:
    world, count = f.context.world, load.count
    there, limit = (
        contents.pieces(load.source, load.sort, world),
        contents.capacity(place, f.context),
    )
    if partly:
        count = make.arithmetic("min", count, there)
        if limit:
            count = make.arithmetic(
                "min", count, amounts.subtract(limit, contents.count(place, world))
            )
    message = "This takes {0} {1} from {2}, which has only {3}."
    short = fault("not-enough", span, message, PARTLY, count, load.sort, load.source, there)
    f.require(make.YES if partly else make.compare(">=", there, count), short)
    is_nothing = make.compare("<=", count, amounts.ZERO)
    f.require(make.any_of([takes(place, load.sort, f), is_nothing]), misfit(place, span))
    if f.secret and make.known(load.source) != world.box:
        with f.when(make.not_(is_nothing)):
            require_own(f, load.source, span)
    if limit and not partly:
        stays = (
            make.compare("==", load.source, place)
            if make.ids(place) & make.ids(load.source)
            else make.NO
        )
        _require_room(f, place, make.if_(stays, amounts.ZERO, count), limit, span)
    f.emit(p.MovePieces(load.sort, count, load.source, place))


def exchange(
    f: Frames,
    places: tuple[c.Expr, c.Expr],
    cards: tuple[c.Expr | None, c.Expr | None],
    loads: tuple[list[Load], list[Load]],
    span: Span,
) -> None:
    """Each side goes to the other place. Pieces pass through the box, so that none is ever full."""
    box = fixed_place(f.context.world.box)
    for place, some in zip(places, loads, strict=True):
        require_own(f, place, span)
        for load in some:
            move_pieces(f, load, box, False, span)
    for place, some in zip(reversed(places), loads, strict=True):
        for load in some:
            move_pieces(f, attrs.evolve(load, source=box), place, False, span)
    moving = [
        (x, place)
        for x, place in zip(cards, reversed(places), strict=True)
        if x and make.many(x).most
    ]
    for some_cards, place in moving:
        f.require(
            each_of(some_cards, functools.partial(takes, place, f=f)),
            misfit(place, span),
        )
        if limit := contents.capacity(place, f.context):
            f.require(
                make.compare("<=", make.count(some_cards), limit), _too_full(place, limit, span)
            )
    for some_cards, place in moving:
        f.emit(p.MoveCards(some_cards, place))
