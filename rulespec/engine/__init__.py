"""Runs a program: the interpreter, and states with their moves, views, samples and records."""

from rulespec.engine.faults import PlayFault
from rulespec.engine.moves import IllegalMove, Move
from rulespec.engine.sight import Sight
from rulespec.engine.state import Engine, State

__all__ = ["Engine", "IllegalMove", "Move", "PlayFault", "Sight", "State"]
