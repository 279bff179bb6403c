"""Spreadsheets as people save them: a file goes in, cells that know their place come out."""

from rulespec_compiler.tables.cells import Cell, name_of, split_items, whole_number, yes_or_no
from rulespec_compiler.tables.columns import Sheet, is_called_a_total
from rulespec_compiler.tables.rows import name_rows, naming_cells
from rulespec_compiler.tables.sheets import file_of, read_named, read_sheet

__all__ = [
    "Cell",
    "Sheet",
    "file_of",
    "is_called_a_total",
    "name_of",
    "name_rows",
    "naming_cells",
    "read_named",
    "read_sheet",
    "split_items",
    "whole_number",
    "yes_or_no",
]
