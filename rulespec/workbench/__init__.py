"""The designer's workbench: one page on this computer, to edit, read, play, check and print."""
