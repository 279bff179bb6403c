"""Analyses and rewrites of the core. None of them changes a value or moves a fault."""
