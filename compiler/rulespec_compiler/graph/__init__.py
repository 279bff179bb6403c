"""Lowering: checked rules in, the phase and action graph over the core out."""

from rulespec_compiler.graph.lowering import lower
from rulespec_compiler.graph.outline import outline

__all__ = ["lower", "outline"]
