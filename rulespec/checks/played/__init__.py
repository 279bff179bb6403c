"""Checks that judge what the search of a game came upon. One check, one file."""
