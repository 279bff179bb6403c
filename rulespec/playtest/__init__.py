"""Playtests: games and bots in, a report of how they play out.

`playtest`, `compare` and `sweep` each give a `Report`. One seed gives one result, on any number of
workers and on either engine.
"""

from __future__ import annotations

from rulespec.playtest.comparing import compare
from rulespec.playtest.document import Report
from rulespec.playtest.running import Runner
from rulespec.playtest.sweeping import sweep
from rulespec.playtest.trial import Request, playtest

__all__ = ["Report", "Request", "Runner", "compare", "playtest", "sweep"]
