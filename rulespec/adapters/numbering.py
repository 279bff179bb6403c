"""A fixed set of numbers for a game's moves: an engine in, each move's spelling out.

A move is spelt as a *head*, which stands for its action and for as many of its values as fit, and
then as *words*, which say all of it. The words are needed only while moves begin alike, so the set
stays small however wide a bid or long a list is. A number means the same in every position, and
comes only from a `Move`, which keeps every secret.
"""

from __future__ import annotations

import bisect
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import cast

import attrs

from rulespec.engine import Engine
from rulespec.engine.moves import Form, Move
from rulespec.engine.provenance import items_of
from rulespec.english.facts import CardAt, Item, Public
from rulespec_compiler.core.expressions import NO_NUMBER
from rulespec_compiler.core.program import Chance, Decision, Draw
from rulespec_compiler.model import types

MOST_HEADS = 5000
"""How many numbers one action may take. From any square of a chessboard to any other is 4096."""

_MARKS = (
    *map(str, range(10)),
    *(f"{length}-digit number" for length in range(1, 20)),
    "minus",
    "no number",
    "end of list",
    "end of move",
)
_LENGTHS = 9
_MINUS, _NO_NUMBER, _LIST_END, _MOVE_END = range(len(_MARKS) - 4, len(_MARKS))


@attrs.frozen
class Block:
    """The heads of one action. `digits` gives, for each value that fits, its possible values."""

    action: str
    types: tuple[types.Type | None, ...]
    start: int
    size: int
    digits: dict[int, dict[int, int]]


class Numbering:
    """Numbers run from 0 to `size`: the heads, and from `first_word` on the words, if any."""

    def __init__(self, engine: Engine, forms: Iterable[Form], may_tie: bool) -> None:
        self._world, self._names = engine.rules.world, engine.spelling.names
        joined: dict[tuple[str, tuple[str, ...], int], tuple[types.Type | None, ...]] = {}
        for form in forms:
            known = joined.get(_key(form), form.types)
            pairs = zip(known, form.types, strict=True)
            joined[_key(form)] = tuple(one and types.join(one, other) for one, other in pairs)
        self.first_word = 0
        self._by_key: dict[tuple[str, tuple[str, ...], int], Block] = {}
        for key in sorted(joined):
            block = self._by_key[key] = self._block(key[0], joined[key])
            self.first_word += block.size
        self.blocks = list(self._by_key.values())
        has_words = may_tie or any(len(one.digits) < len(one.types) for one in self.blocks)
        self.words = len(_MARKS) + len(self._world.things) if has_words else 0
        self.size = self.first_word + self.words

    def _block(self, action: str, held: tuple[types.Type | None, ...]) -> Block:
        size, digits = 1, {}
        for at, type_ in enumerate(held):
            if isinstance(type_, types.Scalar) and types.size(type_) <= MOST_HEADS:
                values = self._values(type_)
                if 0 < size * len(values) <= MOST_HEADS:
                    digits[at] = {value: digit for digit, value in enumerate(values)}
                    size *= len(values)
        return Block(action, held, self.first_word, size, digits)

    def _values(self, type_: types.Scalar) -> list[int]:
        if isinstance(type_, types.Thing | types.Place):
            faces = {self._world.things[id_].face for id_ in type_.ids}
            # An unseen card has the face 0, as none has.
            has_none = type_.optional or any(face in self._world.cards for face in faces)
            return [*sorted(faces), *[0] * has_none]
        return [*types.values_of(type_), *[NO_NUMBER] * types.is_optional(type_)]

    def head(self, move: Move) -> int:
        block, number = self._by_key[_key(move.form)], 0
        for at, digits in block.digits.items():
            value = move.key[at]
            value = value.face if isinstance(value, CardAt) else value
            assert isinstance(value, int)
            number = number * len(digits) + digits[value]
        return block.start + number

    def spellings(self, moves: Sequence[Move]) -> list[tuple[int, ...]]:
        """The words of moves with one head. None of them begins another."""
        earlier: Counter[tuple[int, ...]] = Counter()
        spelt = []
        for move in moves:
            pairs = zip(move.key, move.form.types, strict=True)
            said = tuple(word for value, type_ in pairs for word in _words(value, type_))
            words = (*said, _MOVE_END, *_number(earlier[said]))
            earlier[said] += 1
            spelt.append(tuple(self.first_word + word for word in words))
        return spelt

    def block_of(self, head: int) -> int:
        return bisect.bisect_right(self.blocks, head, key=lambda block: block.start) - 1

    def name(self, number: int) -> str:
        """What a number stands for in any position: its action, and the names of its values."""
        if number >= self.first_word:
            return (*_MARKS, *self._names)[number - self.first_word]
        block = self.blocks[self.block_of(number)]
        rest, said = number - block.start, ["..."] * len(block.types)
        for at, digits in reversed(block.digits.items()):
            rest, digit = divmod(rest, len(digits))
            value = list(digits)[digit]
            if isinstance(block.types[at], types.Thing | types.Place):
                said[at] = self._names[value]
            else:
                said[at] = "none" if value == NO_NUMBER else str(value)
        return f"{block.action}({', '.join(said)})" if said else block.action


def of_moves(engine: Engine) -> Numbering:
    menus = [engine.menus[point] for point in _points(engine, (Decision,))]
    forms = [form for menu in menus for form in menu.forms]
    may_tie = _has_copies(engine, forms) or any(
        any(menu.pointed) or len({form.action for form in menu.forms}) < len(menu.forms)
        for menu in menus
    )
    return Numbering(engine, forms, may_tie)


def of_outcomes(engine: Engine) -> Numbering:
    forms = [engine.events[point].form for point in _points(engine, (Chance, Draw))]
    return Numbering(engine, forms, _has_copies(engine, forms))


def _points(engine: Engine, exits: tuple[type, ...]) -> list[int]:
    program = engine.program
    return [point for point in program.blocks if isinstance(program.block(point).exit, exits)]


def _has_copies(engine: Engine, forms: list[Form]) -> bool:
    held = (items_of(type_) for form in forms for type_ in form.types)
    return any(map(engine.rules.world.has_copies, held))


def _key(form: Form) -> tuple[str, tuple[str, ...], int]:
    return form.action, form.names, len(form.types)


def _words(value: Public, type_: types.Type) -> Iterator[int]:
    if isinstance(value, CardAt):
        yield from (len(_MARKS) + value.face, len(_MARKS) + value.place)
        yield from _number(NO_NUMBER if value.position is None else value.position)
    elif isinstance(value, tuple):
        assert isinstance(type_, types.Many)
        for item in cast("tuple[Item, ...]", value):
            yield from _words(item, type_.item)
        yield _LIST_END
    elif isinstance(type_, types.Thing | types.Place):
        yield len(_MARKS) + value
    else:
        yield from _number(value)


def _number(value: int) -> tuple[int, ...]:
    """The length comes first, so that the choices go from coarse to fine."""
    if value == NO_NUMBER:
        return (_NO_NUMBER,)
    digits = str(abs(int(value)))
    return (*[_MINUS] * (value < 0), _LENGTHS + len(digits), *map(int, digits))
