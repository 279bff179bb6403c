"""Turns a decision's moves into short numbered lists, and typed words into a move.

A long list is asked in parts: the action first, then each of its choices. Every legal move can be
reached, and nothing is read but the moves themselves.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

import attrs

from rulespec.engine import IllegalMove, Move, State
from rulespec.engine.asking import Choice
from rulespec.english import grammar
from rulespec.english.facts import CardAt, Item

MOST_LISTED = 12


@attrs.frozen
class Group:
    """Moves that agree so far. `taken` are the items picked of a value that is a collection."""

    title: str
    moves: tuple[Move, ...]
    taken: tuple[tuple[int, Item], ...] = ()


@attrs.frozen
class Entry:
    """A line of a list. It leads to a move, to a shorter list, or to a number that is typed."""

    text: str
    target: Move | Group | Choice


def entries(group: Group, choices: Sequence[Choice] = ()) -> list[Entry]:
    """`choices` add the numbers that a person may pick more freely than the moves list them."""
    moves = group.moves
    if len(moves) <= MOST_LISTED:
        found = [Entry(str(move), move) for move in moves]
    elif len({move.form for move in moves}) > 1:
        found = list(_by_action(moves))
    else:
        found = list(_by_value(group))
    for choice in choices:
        if choice.ranges and not group.title:
            spans = (f"{low:,} to {high:,}" for low, high in choice.ranges.values())
            name = grammar.capital(grammar.words(choice.action))
            found.append(Entry(f"{name}: type any number ({', '.join(spans)})", choice))
    return found


def _entry(text: str, title: str, moves: list[Move], taken: tuple[tuple[int, Item], ...]) -> Entry:
    if len(moves) == 1:
        return Entry(str(moves[0]), moves[0])
    return Entry(f"{text} ... ({len(moves):,} ways)", Group(title, tuple(moves), taken))


def _by_action(moves: Sequence[Move]) -> Iterator[Entry]:
    groups: dict[Hashable, list[Move]] = defaultdict(list)
    for move in moves:
        groups[move.form].append(move)
    for some in groups.values():
        title = _title(some[0])
        yield _entry(title, title, some, ())


def _title(move: Move) -> str:
    option, names = move.form.option, move.form.spelling.words.names
    routine = option.routine if option and option.kind == "action" else None
    is_own = routine is not None and routine.name == move.action
    title = grammar.capital(
        names.label(routine) if routine and is_own else grammar.words(move.action)
    )
    # The same action can be on offer twice, such as anew and as a repeat.
    return str(move).partition(":")[0] if option and option.kind != "action" else title


def _by_value(group: Group) -> Iterator[Entry]:
    moves, form = group.moves, group.moves[0].form
    differing = [at for at in range(len(form.names)) if len({m.key[at] for m in moves}) > 1]
    at = differing[0] if differing else None
    is_list = at is not None and not isinstance(moves[0].key[at], int | CardAt)
    if at is None or (len(differing) == 1 and not is_list):
        yield from (Entry(str(move), move) for move in moves)
        return
    taken = Counter(item for position, item in group.taken if position == at)
    groups: dict[Item | None, list[Move]] = defaultdict(list)
    for move in moves:
        value = move.key[at]
        items = [value] if isinstance(value, int | CardAt) else list(Counter(value) - taken)
        for one in items:
            groups[one].append(move)
        if not items:
            groups[None].append(move)
    title, name = group.title or _title(moves[0]), grammar.words(form.names[at])
    if list(groups) == [None]:
        yield from (Entry(str(move), move) for move in moves)
        return
    assert form.option
    words = form.spelling.words
    for item, some in groups.items():
        if item is None:
            yield _entry(f"No more {name}", title, some, group.taken)
            continue
        said = words.value(item, words.type_of(form.option.shown[at]), None, some[0].precise)
        now = (*group.taken, (at, item)) if is_list else group.taken
        yield _entry(f"{grammar.capital(name)}: {said}", f"{title}, {said}", some, now)


def typed(state: State, text: str) -> Move | None:
    """The move that the words name, as `bid 120` does, or None if they start with no action.

    Raises `IllegalMove` with the reason if they name a move that cannot be made.
    """
    folded = _folded(text)
    for move in state.moves():
        if _folded(str(move)) == folded:
            return move
    actions = {option.name for option in state.asking().menu.options}
    for action in sorted(actions, key=lambda name: (-len(name), name)):
        if f"{folded} ".startswith(f"{_folded(action)} "):
            words = text.replace(":", " ").split()
            length = 1 if _folded(words[0]) == _folded(action) else len(_folded(action).split())
            rest = " ".join(words[length:])
            values = [part.strip() for part in rest.split(",") if part.strip()]
            try:
                return state.move(action, *values)
            except IllegalMove as refusal:
                if refusal.reason or len(rest.split()) == len(values):
                    raise
                return state.move(action, *rest.replace(",", " ").split())
    return None


def actions_meant(state: State, text: str) -> list[str]:
    """The actions of this decision, legal or not, that the words name in whole or in part."""
    wanted = _folded(text).split()
    names = dict.fromkeys(option.name for option in state.asking().menu.options)
    whole = [name for name in names if _folded(name).split() == wanted]
    return whole or [name for name in names if wanted and set(wanted) <= set(_folded(name).split())]


def require_a_way(state: State, action: str) -> None:
    """Raises `IllegalMove` with the reason, if the action cannot be taken with any choices."""
    asking = state.asking()
    next(asking.fitting(action, [(index, {}) for index in asking.named(action)]))


def alluded(state: State, text: str) -> list[Move]:
    """The moves that have all these words in this order, as `Play a card: bun` has `play bun`."""
    wanted = re.findall(r"[^\W_]+", text.casefold())

    def fits(move: Move) -> bool:
        words = iter(re.findall(r"[^\W_]+", str(move).casefold()))
        return all(word in words for word in wanted)

    found = list(filter(fits, state.moves())) if wanted else []
    # `bun` means the bun, also where there is a penny bun.
    return [
        move for move in found if _folded(str(move).partition(":")[2]) == _folded(text)
    ] or found


def _folded(text: str) -> str:
    return " ".join(text.casefold().replace("_", " ").replace(":", " ").split())
