"""How large a spreadsheet may be, as a CSV file or as a sheet of a workbook."""

from __future__ import annotations

MOST_WORKBOOK_BYTES = 50_000_000
MOST_BYTES = 8_000_000
"""Of a CSV file, and of a workbook once it is unpacked, without its pictures."""
MOST_ROWS = 20_000
MOST_CELLS = 200_000
"""In the rectangle from the first cell to a sheet's last filled row and column."""
LONGEST_CELL = 10_000
"""In a column that the game uses."""


class Refusal(Exception):
    """A file is refused as a whole. `trouble` follows its name in a sentence."""

    def __init__(self, code: str, trouble: str, fix: str) -> None:
        super().__init__(code, trouble, fix)
        self.code, self.trouble, self.fix = code, trouble, fix


def check_size(rows: int, cells: int, tab: str | None = None) -> None:
    if rows > MOST_ROWS or cells > MOST_CELLS:
        what = f"{MOST_ROWS:,} rows" if rows > MOST_ROWS else f"{MOST_CELLS:,} cells"
        where = f" in the sheet `{tab}`" if tab else ""
        fix = "Delete the rows and columns that lie below or beside the table."
        raise Refusal("sheet-too-large", f"has more than {what}{where}", fix)
