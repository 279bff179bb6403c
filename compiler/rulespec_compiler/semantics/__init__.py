"""Names and types: a syntax tree in, checked rules for one player count out."""

from rulespec_compiler.semantics.game import check, examine, player_counts

__all__ = ["check", "examine", "player_counts"]
