"""Checks that read the rules and the data, without playing. One check, one file."""
