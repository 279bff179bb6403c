"""What a row of a kind's sheet is called: its cells go in, its name in the rules comes out."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from rulespec_compiler.tables.cells import Cell, name_of


def naming_cells(
    row: Mapping[str, Cell], variable: str, used: Collection[str]
) -> tuple[Cell | None, Cell | None]:
    """A row's id and title.

    A column named after the kind, unless it is `used`, gives whichever of them its cell reads as.
    """
    id_, title, own = (row.get(column) for column in ("id", "name", variable))
    id_, title = (cell if cell and cell.text else None for cell in (id_, title))
    if own and own.text and variable not in used:
        if title is None and _reads_as_title(own.text):
            return id_, own
        return id_ or own, title
    return id_, title


def _reads_as_title(text: str) -> bool:
    """`Harbour` and `shark alley` do. `R1`, `shark_alley` and `7` do not."""
    return any(map(str.islower, text)) and (text[0].isupper() or " " in text)


def name_rows(
    rows: Sequence[Mapping[str, Cell]], variable: str, used: Collection[str]
) -> list[str]:
    """An id that is already a name stays as it is spelt. With no name, the 3rd lure is `lure_3`."""
    cells = [naming_cells(row, variable, used) for row in rows]
    names = [_name(id_, title, variable, at) for at, (id_, title) in enumerate(cells, 1)]
    uses = Counter(names)
    # Numbered rows may share a title, as the spaces of a board do.
    return [
        _name(id_, None, variable, 0) if id_ and _number(id_) and uses[name] > 1 else name
        for name, (id_, _) in zip(names, cells, strict=True)
    ]


def _number(cell: Cell) -> str | None:
    match = re.fullmatch(r"(\d+)(?:[.,]0+)?", cell.text)
    return match[1] if match else None


def _name(id_: Cell | None, title: Cell | None, variable: str, position: int) -> str:
    words = [_number(cell) or name_of(cell.text) for cell in (id_, title) if cell]
    spellings = [id_.text] if id_ else []
    spellings += [*words, *(f"{variable}_{word}" for word in words if word)]
    return next((word for word in spellings if word.isidentifier()), f"{variable}_{position}")
