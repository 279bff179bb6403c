"""Makes chance explicit. A line's random picks and looks at a pile become events before it."""

from __future__ import annotations

from contextlib import nullcontext

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make
from rulespec_compiler.core import program as p
from rulespec_compiler.diagnostics import Span
from rulespec_compiler.graph import contents, flow, lookups, values
from rulespec_compiler.graph.context import Env, fault
from rulespec_compiler.graph.frames import Frames
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import heads, types, walk


def take(f: Frames, node: object, env: Env, in_order: bool = False) -> Env:
    """Takes the chances in an expression, and gives the names with which it can then be lowered.

    `in_order` says that the order of any pile that it reads will matter, so all of it is fixed.
    What stands inside an `each`, past its first source, is left alone: it is not read just once.
    """
    if node is None or env.peeks:
        return env
    if isinstance(node, e.Each | e.Collect):
        first = node.binding if isinstance(node, e.Each) else node.bindings[0]
        return take(f, first, env, in_order)
    if isinstance(node, e.Binding):
        return take(f, node.source, env, in_order)
    if isinstance(node, e.EndOf) and isinstance(node.items, e.Convert):
        return _end_of(f, node, node.items, env)
    if isinstance(node, e.Convert) and in_order and (pile := heads.pile_of(node, env.world)):
        env = take(f, pile, env)
        fix_all(f, values.lower(pile, env), node.span)
        return env
    in_order = isinstance(node, e.EndOf) or (in_order and not isinstance(node, e.Total | e.Random))
    for child in walk.children(node):
        env = take(f, child, env, in_order)
    return env.knowing(node, _random(f, node, env)) if isinstance(node, e.Random) else env


def _end_of(f: Frames, node: e.EndOf, items: e.Convert, env: Env) -> Env:
    env = take(f, items.operand, env)
    if items.how != "contents" or not isinstance(items.operand.type, types.Place):
        return env
    hooks = any(family.when_empty for family in env.world.families_of(items.operand.type.ids))
    if not hooks and not heads.pile_of(items, env.world):
        return env
    place, last = (
        f.keep("pile", values.lower(items.operand, env), node.span),
        node.end in ("last", "top"),
    )
    replenish(f, place, node.span, env)
    cards = contents.cards(place, env.world)
    with f.when(make.not_(make.is_empty(cards))):
        draw(f, make.present(place), top(cards) if last else make.number(0), node.span)
    return env.knowing(node, f.keep("card", make.end_of(cards, last), node.span))


def top(cards: c.Expr) -> c.Expr:
    """The index of the top card of a pile that is not empty."""
    return make.arithmetic("-", make.count(cards), make.number(1))


def _has_piles(place: c.Expr, f: Frames) -> bool:
    return any(x.visibility == "face down" for x in f.context.world.families_of(make.ids(place)))


def draw(f: Frames, place: c.Expr, index: c.Expr, span: Span) -> None:
    if _has_piles(place, f):
        then = f.new()
        f.close(p.Draw(span, place, index, then), then)


def fix_all(f: Frames, place: c.Expr, span: Span) -> None:
    """Fixes every slot of a pile, from the top down."""
    if _has_piles(place, f):
        place = f.keep("pile", place, span)
        last = top(contents.cards(place, f.context.world))

        def fix(depth: c.Expr) -> None:
            draw(f, make.present(place), make.arithmetic("-", last, depth), span)

        f.for_each(make.range_(make.number(0), last), span, fix)


def replenish(f: Frames, place: c.Expr, span: Span, env: Env) -> None:
    """Runs `when empty`, now that a card is wanted. Under a player's pile, `you` is its owner."""
    for family in env.world.families_of(make.ids(place)):
        if family.when_empty:
            is_bare = make.is_empty(contents.cards(place, env.world))
            with f.when(make.all_of([make.among(place, family.type.ids), is_bare])):
                own = make.assume(place, types.Place(make.ids(place) & family.type.ids))
                owner = [lookups.owner(own, f.context)] if family.subject else []
                is_players = family.subject and family.subject.type == env.world.player_type
                with f.acting(owner[0], (), env) if is_players else nullcontext(env) as inner:
                    flow.run(f, family.when_empty, owner, span, inner)


def pick(f: Frames, name: str, lists: list[c.Expr], span: Span) -> list[c.Expr]:
    """One event that picks an item from each list."""
    slots, then = [f.context.local(name, make.many(items).item) for items in lists], f.new()
    f.close(p.Chance(name, span, tuple(zip(slots, lists, strict=True)), then), then)
    return [make.load(slot) for slot in slots]


def _random(f: Frames, node: e.Random, env: Env) -> c.Expr:
    items = values.lower(node.items, env)
    message = f"There is nothing in `{node.items.span.text}` to pick at random."
    empty = fault("empty-pile", node.span, message, "Add `, if ... is not empty` to the line.")
    f.require(make.not_(make.is_empty(items)), empty)
    pile = heads.pile_of(node.items, env.world)
    if pile is None:
        return pick(f, "random", [items], node.span)[0]
    (index,) = pick(f, "position", [make.range_(make.number(0), top(items))], node.span)
    draw(f, values.needed(pile, env), index, node.span)
    return f.keep("card", make.item(items, index), node.span)


def resolve_unseen(f: Frames, slot: c.Slot, chooser: c.Expr, span: Span) -> None:
    """A card chosen without looking is whichever lies at its position, or any unseen one there."""
    world, card = f.context.world, make.present(make.load(slot))

    def is_unseen(one: c.Expr) -> c.Expr:
        return make.not_(c.Seen(one, chooser, type=types.TRUTH))

    with f.when(make.all_of([make.not_(make.is_none(make.load(slot))), is_unseen(card)])):
        place = f.keep("place", contents.location(card, world), span)
        cards, after = contents.cards(place, world), f.new()
        hidden = [x for x in make.ids(place) if world.family_of[x].visibility != "public"]
        with f.when(make.among(place, frozenset(x for x in hidden if world.family_of[x].ordered))):
            index = f.keep("position", make.position(cards, card), span)
            draw(f, place, index, span)
            f.store(slot, make.assume(make.item(cards, index), card.type))
            f.jump(after)
        alike = make.only(
            cards, lambda one: make.all_of([make.among(one, make.ids(card)), is_unseen(one)])
        )
        f.store(slot, make.assume(pick(f, slot.name, [alike], span)[0], card.type))
        f.fall_into(after)
