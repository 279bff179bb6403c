"""Games for other programs: OpenSpiel, PettingZoo and Tabletop Simulator, each in its module.

Importing this package imports none of their libraries.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator


@contextlib.contextmanager
def needing(extra: str) -> Iterator[None]:
    """Turns a failed import into one that says which extra to install."""
    try:
        yield
    except ModuleNotFoundError as missing:
        message = f"This adapter needs `{missing.name}`. Run: pip install 'rulespec[{extra}]'"
        raise ModuleNotFoundError(message, name=missing.name) from None
