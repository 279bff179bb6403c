"""Prints a game: its rulebook, player aid, cards and variant sheet, as PDF, HTML or Markdown."""

from rulespec.book.printing import FORMATS, PAPERS, PARTS, Printed, print_game

__all__ = ["FORMATS", "PAPERS", "PARTS", "Printed", "print_game"]
