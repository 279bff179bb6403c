"""Lists what can be read off a position: a program in, its tracks and values by owner out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from typing import Generic, TypeVar

from rulespec_compiler.core.program import Program
from rulespec_compiler.layout import Layout
from rulespec_compiler.model import types
from rulespec_compiler.model.expressions import Variable
from rulespec_compiler.model.world import Named

T = TypeVar("T")


class Entries(Generic[T]):
    """Each is a declaration, its key if it has a subject, and how it is read."""

    def __init__(self, entries: Iterable[tuple[Named, int | None, T]]) -> None:
        self.every = list(entries)
        self._by_owner: dict[int, list[tuple[Named, int | None, T]]] = defaultdict(list)
        for entry in self.every:
            self._by_owner[entry[1] or 0].append(entry)

    def of(self, owner: int | None, only: Container[Named] | None) -> list[tuple[int | None, T]]:
        """Everyone's for None, and the shared ones for 0."""
        entries = self.every if owner is None else self._by_owner.get(owner, ())
        return [(key, how) for named, key, how in entries if only is None or named in only]


class Readings:
    def __init__(self, program: Program, layout: Layout) -> None:
        self.tracks = Entries(
            (slot.track, key, (slot.track, slot.type, laid))
            for slot, laid in layout.slots.items()
            if slot.track
            for key in ((None,) if slot.keys is None else slot.keys)
        )
        self.values = Entries(
            (define, key, (define, function))
            for define, function in program.values
            for key in _keys(define.subject)
        )
        self.readouts = Entries(
            (one.what, key, one) for one in program.readouts for key in _keys(one.subject)
        )


def _keys(subject: Variable | None) -> Sequence[int | None]:
    type_ = subject.type if subject else None
    return list(types.values_of(type_)) if isinstance(type_, types.Scalar) else (None,)
