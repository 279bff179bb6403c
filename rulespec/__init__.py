"""Write a tabletop game's rules once, then check, play, playtest and print them.

Names are imported when they are first used, so that the command line starts quickly.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rulespec.engine import IllegalMove, Move, PlayFault, State
    from rulespec.game import Game, load
    from rulespec_compiler.diagnostics import Diagnostic, RulesError, UsageError

__all__ = [
    "Diagnostic",
    "Game",
    "IllegalMove",
    "Move",
    "PlayFault",
    "RulesError",
    "State",
    "UsageError",
    "load",
]

_HOMES = {
    "rulespec.game": ("Game", "load"),
    "rulespec.engine": ("IllegalMove", "Move", "PlayFault", "State"),
    "rulespec_compiler.diagnostics": ("Diagnostic", "RulesError", "UsageError"),
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name):
        for module, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(module), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
