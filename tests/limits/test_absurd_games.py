"""A file that asks for far more than any real game is refused, at a line and with a fix."""

import pytest

from support import mistakes

OPENING = """\
game "Absurd":
  players 2
track n: number = 0
action tick:
  add 1 to n
winner:
  highest n
"""
PLAY = "play:\n  add 1 to n\n"
ASK = "play:\n  take turns, at most 1 times:\n    "


def doubling(first, step, levels=28):
    return first + "".join(step.format(this=level + 1, last=level) for level in range(levels))


TWICE = "define d{this} = max(d{last}, d{last})\n"
CASES = {
    "brackets": (PLAY + "define z = " + "(" * 50_000 + "1" + ")" * 50_000, "too-large"),
    "sum": (PLAY + "define z = " + "+".join("1" * 200_000), "too-large"),
    "digits": (PLAY + "define z = " + "9" * 9_000, "too-large"),
    "copies": (PLAY + "card Card: 1000000000 ace", "too-large"),
    "combinations": (PLAY + "card Card:\n  x: 1 to 999999\n  y: 1 to 999999", "too-large"),
    "moves": (ASK + "choose k in 1 to 1000000000", "too-large"),
    "subsets": ("card Card:\n  rank: 1 to 60\n" + ASK + "choose some cards", "too-large"),
    "range": ("play:\n  set n to sum(k for each k in (1 to 1000000000000))", "too-large"),
    "loops": (
        "card Card:\n  rank: 1 to 500\nplay:\n  for each a in Card:\n    for each b in Card:\n"
        "      for each c in Card:\n        add 1 to n",
        "endless-loop",
    ),
    "slow setting": (
        PLAY + "setting z: number = sum(1 for each a in (1 to 9000) for each b in (1 to 9000))",
        "not-fixed",
    ),
    "doubling values": (
        doubling("define d0 = n + 1\n", TWICE) + "play:\n  set n to d28",
        "too-much-work",
    ),
    "chain": (
        doubling("define d0 = n\n", "define d{this} = d{last} + 1\n", 500) + PLAY,
        "too-large",
    ),
    "doubling rules": (
        doubling("rule r0:\n  add 1 to n\n", "rule r{this}:\n  do r{last}\n  do r{last}\n") + PLAY,
        "too-large",
    ),
    "doubling menus": (
        doubling("menu m0:\n  offer tick\n", "menu m{this}:\n  offer m{last}\n  offer m{last}\n")
        + PLAY,
        "too-large",
    ),
    "cases": (
        doubling("define z:\n", "  case c{this}, if n is {this}: 1\n", 500) + PLAY,
        "too-large",
    ),
    "position": (
        PLAY + "card Card:\n  rank: 1 to 1500\nplace card.under: Card, in order",
        "too-large",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_refused(name, tmp_path):
    text, code = CASES[name]
    found = mistakes(OPENING + text + "\n", tmp_path / "game.rules")
    assert [one.code for one in found] == [code]
    assert found[0].span.line and found[0].fix
