"""One cell of a spreadsheet: its text goes in, a name, number, answer or list comes out.

Nothing is guessed. A cell that can be read in two ways is refused with its row and column.
"""

from __future__ import annotations

import re
import unicodedata
from decimal import Decimal

import attrs

from rulespec_compiler.decoding import composed
from rulespec_compiler.diagnostics import RulesError, Span, error, shortened


@attrs.frozen
class Cell:
    """`where` is the cell as a spreadsheet user finds it: "row 7, column `value`".

    `decimal_point` is set in a comma-separated file, where `1,200` can only be 1200.
    `is_number` is set for a workbook's number, where `1.234` can only be a fraction.
    """

    text: str
    span: Span
    where: str
    decimal_point: bool = False
    is_number: bool = False


_APOSTROPHES = "'\u2019\u02bc"
_DASHES = str.maketrans(dict.fromkeys("\u2212\u2010\u2011\u2012\u2013\u2014", "-"))
_YES = frozenset({"yes", "y", "true", "t", "x", "on", "\u2713", "\u2714", "\u2611", "\u2705"})
_NO = frozenset({"no", "n", "false", "f", "off", "", "-", "\u2610"})


def name_of(text: str) -> str:
    """The name that the rules use for some text: "Paw Number" is `paw_number`."""
    letters = (
        letter if unicodedata.category(letter)[0] in "LMN" else " "
        for letter in composed(text.casefold())
        if letter not in _APOSTROPHES and unicodedata.category(letter) != "Cf"
    )
    return "_".join("".join(letters).split())


def split_items(cell: Cell) -> list[str]:
    """The items of a list, which commas, semicolons or line breaks outside brackets set apart."""
    items, depth = [""], 0
    for letter in cell.text:
        depth = max(0, depth + (letter in "([") - (letter in ")]"))
        if letter in ",;\n" and depth == 0:
            items.append("")
        else:
            items[-1] += letter
    return [item.strip() for item in items if item.strip()]


def yes_or_no(cell: Cell) -> bool:
    """An empty cell is a no."""
    text = cell.text.casefold().translate(_DASHES).removesuffix("\ufe0f")
    if text in _YES or re.fullmatch(r"1([.,]0{1,2})?", text):
        return True
    if text in _NO or re.fullmatch(r"0([.,]0+)?", text):
        return False
    raise _refuse(cell, "not-yes-or-no", "is neither yes nor no", "Write `yes` or `no`.")


def whole_number(cell: Cell) -> int:
    """Reads `2`, `2.0`, `2,0`, `$1,200`, `1 200`, `(5)` and `1E+03`."""
    if not cell.text:
        message = f"The cell in {cell.where} is empty, but a number is needed."
        raise error("not-a-number", cell.span, message, "Fill it in. For nothing, write 0.")
    negative, digits, dollars = _undress(cell.text)
    readings = _readings(digits)
    if readings and cell.is_number:
        readings = {min(readings)}
    # A dollar sign or a comma-separated file settles `1,200`. Nothing settles `1.200`.
    if len(readings) > 1 and "," in digits and (cell.decimal_point or dollars):
        readings = {max(readings)}
    if not readings:
        raise _refuse(cell, "not-a-number", "is not a number", "Write a whole number, such as 3.")
    if len(readings) > 1:
        small, large = (f"{reading.normalize():f}" for reading in sorted(readings))
        fix = f"Write it with digits only, such as {large}."
        raise _refuse(cell, "ambiguous-number", f"could be {small} or {large}", fix)
    (value,) = readings
    if value != value.to_integral_value():
        fix = "Round it, or count in smaller units throughout."
        raise _refuse(cell, "not-a-whole-number", "is not a whole number", fix)
    if value >= 2**63:
        raise _refuse(cell, "number-too-large", "is too large", "Use at most 18 digits.")
    return -int(value) if negative else int(value)


def _undress(text: str) -> tuple[bool, str, bool]:
    """Whether a number is negative, its digits and marks, and whether it is in dollars."""
    text = re.sub(r"\s", " ", text).translate(_DASHES)
    dollars = "$" in text or "\u00a3" in text
    text = "".join(c for c in text if unicodedata.category(c) not in ("Sc", "Cf")).strip()
    text = text.lstrip(_APOSTROPHES)
    if match := re.fullmatch(r"\((.*)\)|-(.*)|(.*\d)-", text):
        return True, "".join(match.groups("")).strip(), dollars
    return False, text.removeprefix("+").strip(), dollars


def _readings(digits: str) -> set[Decimal]:
    """What the digits mean with a decimal point, and with a decimal comma."""
    readings = set()
    for point, other in (".,", ",."):
        mark = f"[{other} {_APOSTROPHES}]"
        grouped = rf"(?!0)\d{{1,3}}(?:{mark}\d{{3}})+|(?!0)\d{{1,2}}(?:,\d\d)+,\d{{3}}"
        pattern = rf"(\d+|{grouped}|(?=[{point}]\d))(?:[{point}](\d*))?([eE][-+]?\d{{1,3}})?"
        if match := re.fullmatch(pattern, digits):
            whole, fraction, exponent = match.groups("")
            whole = re.sub(r"\D", "", whole)
            readings.add(Decimal(f"0{whole}.{fraction}0{exponent}"))
    return readings


def _refuse(cell: Cell, code: str, trouble: str, fix: str) -> RulesError:
    shown = shortened(" ".join(cell.text.split()))
    return error(code, cell.span, f"`{shown}` in {cell.where} {trouble}.", fix)
