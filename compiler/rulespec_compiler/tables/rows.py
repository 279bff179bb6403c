"""What a row of a kind's sheet is called: its cells go in, its name in the rules comes out."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from rulespec_compiler.tables.cells import Cell, name_of


def naming_cells(
    row: Mapping[str, Cell], variable: str, used: Collection[str]
) -> tuple[Cell | None, Cell | None]:
    """A row's id and title. A column named after the kind is an id, unless it is `used`."""
    columns = ["id"] if variable in used else ["id", variable]
    filled = {column: cell for column, cell in row.items() if cell.text}
    return next((filled[one] for one in columns if one in filled), None), filled.get("name")


def row_name(id_: Cell | None, title: Cell | None, variable: str, number: int) -> str:
    """An id that is already a name stays as it is spelt. With no name, the 3rd lure is `lure_3`."""
    words = [name_of(cell.text) for cell in (id_, title) if cell]
    spellings = [id_.text] if id_ else []
    spellings += [*words, *(f"{variable}_{word}" for word in words)]
    return next((word for word in spellings if word.isidentifier()), f"{variable}_{number}")
