"""How many copies of a card a row of a spreadsheet stands for.

Only the column `copies` says so, or the column that a field called `copies` reads. No other header
is guessed at: one that looks like a count is refused until the game says what it is.
"""

from __future__ import annotations

import re
from collections.abc import Collection

import attrs

from rulespec_compiler import tables
from rulespec_compiler.diagnostics import Related, RulesError
from rulespec_compiler.semantics.context import Scope
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax.limits import LARGEST_NUMBER

COPIES = "copies"

_SERIALS = frozenset({"number", "num", "no", "nr", "n"})
_COUNTS = frozenset(
    {
        *(COPIES, "copy", "count", "counts", "cnt", "qty", "qnty", "quantity", "quantities"),
        *("amount", "amt", "frequency", "freq", "many", "duplicates", "occurrences", "repeats"),
        *("multiplicity", "anzahl", "cantidad", "quantité", "exemplaires", "aantal", "antal"),
    }
)
_FILLERS = frozenset(
    {"of", "in", "per", "to", "the", "how", "total", "card", "cards", "deck", "box", "print"}
)
_PHRASES = re.compile(r"(total_|of_)?(cards|(cards_)?(in|per)_(the_)?(deck|box)|to_print)")
_FEWEST_SERIALS = 6


def refuse_lookalikes(
    sheet: tables.Sheet, read: Collection[str], line: n.Kind, own: str, scope: Scope
) -> None:
    """For a sheet of cards with no column of copies. `read` are the columns that have a use."""
    for column in sheet.columns:
        if column not in read and _looks_like_copies(column, sheet, own):
            scope.context.report(
                "unread-copies",
                line.name.span,
                f"The column `{column}` looks like a number of copies, but only a column called "
                f"`copies` repeats a card.",
                f"If it is, rename it `Copies`, or add the field "
                f"`copies: number, from column {column}`. If it is not, give it another name, or "
                f"add the field `{column}: text`.",
                Related(sheet.header, "these are the columns"),
            )
            return


def _looks_like_copies(column: str, sheet: tables.Sheet, own: str) -> bool:
    words = set(column.split("_")) - _FILLERS - {own, f"{own}s"}
    if not (_PHRASES.fullmatch(column) or (words and words <= _COUNTS | _SERIALS)):
        return False
    numbers = [_number(row[column]) for row in sheet.rows if row[column].text]
    counts = [number for number in numbers if number is not None]
    if len(counts) * 2 <= len(numbers) or set(counts) == {1}:
        return False
    is_distinct = len(set(counts)) == len(counts)
    is_a_run = len(counts) > 1 and max(counts) - min(counts) + 1 == len(counts)
    is_serial = is_distinct and (is_a_run or len(counts) >= _FEWEST_SERIALS)
    says_of_what = bool({"of", "in", "per", "cards"} & set(column.split("_")))
    return not (is_serial and words <= _SERIALS and not says_of_what)


def _number(cell: tables.Cell) -> int | None:
    try:
        return tables.whole_number(attrs.evolve(cell, text=cell.text.strip("xX\u00d7 ")))
    except RulesError:
        return None


def of_row(name: str, cell: tables.Cell | None, line: n.Kind, scope: Scope) -> int:
    """The number in the cell, or else the field's value for an empty one, as variants left it."""
    number = 1
    fields = (one for one in line.body if isinstance(one, n.Field) and one.name.text == COPIES)
    if cell and cell.text:
        number = tables.whole_number(cell)
        if number < 0:
            message = f"In {cell.where}, the number of copies is negative."
            scope.context.fail("bad-cell", cell.span, message, "Write 0 to leave the card out.")
    elif (field := next(fields, None)) and field.default:
        number = _worked_out(field.default, number, scope)
    for change in line.body:
        if isinstance(change, n.CellChange) and (change.row.text, change.field.text) == (
            name,
            COPIES,
        ):
            if change.modifiers:
                message = "The number of copies is settled before any other cell is read."
                fix = f"Set it for each card by name, as in `set {name}.copies to 2`."
                scope.context.fail("not-fixed", change.modifiers[0].span, message, fix)
            number = _worked_out(change.value, number, scope)
            if number < 0:
                message = f"This leaves `{name}` with fewer than no copies."
                fix = "Write 0 to leave the card out."
                scope.context.fail("out-of-range", change.value.span, message, fix)
    return number


def _worked_out(value: n.Expr, original: int, scope: Scope) -> int:
    match value:
        case n.Number():
            return value.value
        case n.Name(text="original"):
            return original
        case n.Binary(operator="+" | "-" | "*"):
            one, other = (_worked_out(side, original, scope) for side in (value.left, value.right))
            number = {"+": one + other, "-": one - other, "*": one * other}[value.operator]
            if abs(number) > LARGEST_NUMBER:
                message = "This is far too many copies."
                scope.context.fail("too-large", value.span, message, "Use a smaller number.")
            return number
    message = "The number of copies is settled before any setting or other cell is read."
    fix = "Write a number, or in a variant a sum such as `original + 2`."
    scope.context.fail("not-fixed", value.span, message, fix)
