"""One picture of a position, made from what a seat sees and from the declarations alone."""

from rulespec.scene.parts import Scene
from rulespec.scene.stage import Stage

__all__ = ["Scene", "Stage"]
