"""The parts of a scene in a few words each, for a medium that has only text.

Every line is safe to print: nothing that an author wrote can steer a terminal.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from rulespec.english import grammar
from rulespec.scene.parts import Fact, Item, Pile
from rulespec_compiler.report import harmless


def who_wins(seats: Sequence[int]) -> str:
    winners = grammar.listed(f"player {seat + 1}" for seat in seats) or "nobody"
    return f"{grammar.capital(winners)} win{'s' * (len(seats) < 2)}"


def token(seat: int) -> str:
    return f"P{seat + 1}"


def fact(one: Fact, between: str = " ") -> str:
    return harmless(between.join(filter(None, [one.name, one.text])))


def facts(some: Iterable[Fact]) -> str:
    return "; ".join(map(fact, some))


def major(some: Iterable[Fact], *sorts: str) -> list[Fact]:
    return [one for one in some if not one.minor and one.sort in sorts]


def name(item: Item, home: int | None = None) -> str:
    """ "3 pink cubes", "P2 house", "5 unseen lures". The pieces of seat `home` are bare."""
    label = harmless(item.label)
    if not item.thing:
        return f"{item.count} unseen {label}"
    if not item.is_piece:
        return label if item.count == 1 else f"{label} x{item.count}"
    if item.seat in (None, home):
        return f"{item.count:,} {label}"
    assert item.seat is not None
    return f"{item.count} " * (item.count > 1) + f"{token(item.seat)} {label}"


def state(item: Item) -> str:
    """What play has done to it: its tracks, and what lies on it."""
    held = (", ".join(map(brief, pile.items)) for pile in item.piles if pile.items)
    return "; ".join([*map(fact, major(item.facts, "track")), *held])


def brief(item: Item, home: int | None = None) -> str:
    now = state(item)
    return f"{name(item, home)} ({now})" if now else name(item, home)


def full(item: Item, home: int | None = None) -> str:
    said = "; ".join(filter(None, [facts(major(item.facts, "field")), state(item)]))
    return f"{name(item, home)}: {said}" if said else name(item, home)


def contents(pile: Pile, home: int | None = None) -> str:
    return ", ".join(brief(item, home) for item in pile.items) or "empty"


def closely(item: Item) -> list[str]:
    """All that is known of it, a fact to a line."""
    lines = [fact(one, ": ") for one in item.facts]
    lines += [f"{harmless(pile.name)}: {contents(pile)}" for pile in item.piles]
    return [harmless(item.label), *(f"  {line}" for line in lines)]
