"""Lowers what treats equal items as one for one: taking from a list, and finding a copy of a card.

A card's name stands for its first copy, which may lie anywhere. Any other copy does as well.
"""

from __future__ import annotations

from collections.abc import Callable

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make
from rulespec_compiler.graph import contents, lookups
from rulespec_compiler.graph.context import Context
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types
from rulespec_compiler.model import statements as s
from rulespec_compiler.model.world import World

Key = Callable[[c.Expr], c.Expr]


def _alike(items: c.Expr, one: c.Expr, key: Key) -> c.Expr:
    return make.only(items, lambda other: make.compare("==", key(other), key(one)))


def _against(items: c.Expr, others: c.Expr, key: Key, matched: bool) -> c.Expr:
    """Pairs off equal items in order. Gives the partners found, or else the items left over."""
    indexes = make.range_(make.number(0), make.arithmetic("-", make.count(items), make.number(1)))
    index = c.Temp("index", type=make.many(indexes).item)
    item = make.item(items, index)
    earlier = make.count(_alike(make.take(items, index), item, key))
    partners = _alike(others, item, key)
    found = make.compare("<" if matched else ">=", earlier, make.count(partners))
    value = make.item(partners, earlier) if matched else item
    return make.collect(value, [c.Loop(index, indexes, found)])


def _left_over(items: c.Expr, others: c.Expr, key: Key = lambda item: item) -> c.Expr:
    def left(these: c.Expr, those: c.Expr) -> c.Expr:
        return _against(these, those, key, matched=False)

    return make.let(items, lambda these: make.let(others, lambda those: left(these, those)))


def without(items: c.Expr, gone: c.Expr, context: Context) -> c.Expr:
    """Each item of `gone` takes away one: itself if it is there, or else a copy."""
    if not make.many(gone).most or not make.many(items).most:
        return items

    def exactly(these: c.Expr, those: c.Expr) -> c.Expr:
        if not make.is_distinct(these):
            return _left_over(these, those)
        return make.only(these, lambda one: make.not_(make.contains(those, one)))

    def by_face(these: c.Expr, those: c.Expr) -> c.Expr:
        rest, unmet = exactly(these, those), exactly(those, these)
        return _left_over(rest, unmet, lambda card: lookups.face(card, context))

    if not context.world.has_copies(make.ids(items) | make.ids(gone)):
        return make.let(gone, lambda those: exactly(items, those))
    return make.let(items, lambda these: make.let(gone, lambda those: by_face(these, those)))


def may_differ(line: s.Move, cards: c.Expr, world: World) -> bool:
    """Whether the line may have to take other copies than those that it gives."""
    if isinstance(line.what, e.Each | e.Members) or isinstance(line.what.type, types.Place):
        return False
    return world.has_copies(make.ids(cards)) and (
        line.source is not None or rules.is_named(line.what)
    )


def found_in(place: c.Expr, wanted: c.Expr, context: Context, anywhere: bool = False) -> c.Expr:
    """For each wanted card in order, itself or another copy from the place. Some may be missing.

    With `anywhere`, a card that has no copies is taken from wherever it lies.
    """
    world = context.world
    faces = {world.things[id_].face for id_ in make.ids(wanted)}
    copies = frozenset(id_ for id_ in world.cards if world.things[id_].face in faces)
    unique = frozenset(id_ for id_ in copies if anywhere and not world.is_copied(id_))

    def is_there(card: c.Expr) -> c.Expr:
        here = make.compare("==", contents.location(card, world), place)
        return make.any_of([make.among(card, unique), here])

    def find(these: c.Expr) -> c.Expr:
        spare = make.only(
            make.things(sorted(copies)),
            lambda card: make.all_of([is_there(card), make.not_(make.contains(these, card))]),
        )
        return make.let(
            make.concatenate(make.only(make.distinct(these), is_there), spare),
            lambda pool: _against(these, pool, lambda x: lookups.face(x, context), matched=True),
        )

    return make.let(wanted, find)
