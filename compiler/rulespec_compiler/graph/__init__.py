"""Lowering: checked rules in, the phase and action graph over the core out."""

from rulespec_compiler.graph.lowering import lower

__all__ = ["lower"]
