"""Works a costly expression out once for all the passes of the loops that it does not depend on.

It is worked out where it is first needed, not ahead, so it faults and is guarded as before. Nothing
is kept from one operation to the next, since operations change the position.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Hashable, Iterator, Sequence

from rulespec.native.ir import TRUTH, Body, Cell, Operand


class Memos:
    """The depth of a value is the number of open loops that it changes with."""

    def __init__(self, b: Body) -> None:
        self._b = b
        self._starts: list[int] = []
        self._shared: dict[Hashable, tuple[Cell, list[Cell]]] = {}
        self._covered = 0
        self.forget()

    @property
    def depth(self) -> int:
        return len(self._starts) - 1

    def forget(self) -> None:
        self._starts = [self._b.mark()]
        self._shared = {}

    @contextlib.contextmanager
    def loop(self) -> Iterator[None]:
        self._starts.append(self._b.mark())
        yield
        self._starts.pop()

    def is_repeated(self, depth: int) -> bool:
        return self.depth > max(depth, self._covered)

    def once(
        self,
        depth: int,
        key: Hashable,
        types: Sequence[str],
        write: Callable[[], Sequence[Operand]],
    ) -> Sequence[Operand]:
        """Expressions of depth 0 that have the same `key`, other than None, share one memo."""
        b, is_shared = self._b, key is not None and not depth
        if not is_shared and not self.is_repeated(depth):
            return write()
        if is_shared and key in self._shared:
            is_known, cells = self._shared[key]
        else:
            is_known, cells = b.cell(None, TRUTH), [b.cell(None, type_) for type_ in types]
            b.insert(
                self._starts[0 if is_shared else depth + 1], f"store i1 0, ptr {is_known.address}"
            )
            if is_shared:
                self._shared[key] = is_known, cells
        outer, self._covered = self._covered, self.depth
        with b.when(b.negate(is_known.get())):
            for cell, value in zip(cells, write(), strict=True):
                cell.set(value)
            is_known.set(1)
        self._covered = outer
        return [cell.get() for cell in cells]
