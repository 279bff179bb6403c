"""Files that ask for far more than any real game, each with the code of its refusal.

A case gives the text of game.rules, or else all its files by name.
"""

import json
from collections.abc import Callable
from pathlib import Path

import attrs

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
GAME = OPENING + PLAY
ASK = "play:\n  take turns, at most 1 times:\n    "
FOR_EVER = "play:\n  repeat, until n < 0:\n    "
SHEET = GAME + 'card Card from "cards.csv":\n  cost: number\n'
VARIANT = 'variant "V" of "base.rules":\n'


@attrs.frozen
class Case:
    """`in_play` marks what is found only by playing, and `slow` what takes seconds."""

    code: str
    files: Callable[[], str | dict[str, str]]
    in_play: bool = False
    slow: bool = False

    def write(self, folder: Path) -> Path:
        """Gives the file to open: the first."""
        made = self.files()
        files = {"game.rules": made} if isinstance(made, str) else made
        for name, text in files.items():
            (folder / name).write_text(text + "\n", encoding="utf-8")
        return folder / next(iter(files))


def chain(first, step, levels=28):
    return first + "".join(step.format(this=level + 1, last=level) for level in range(levels))


def cards(count):
    return f"card Card:\n  rank: 1 to {count}\n"


def pairs(count):
    return f"sum((a * b + n) mod 7 for each a in (1 to {count}) for each b in (1 to {count}))"


def large(text, slow=False):
    return Case("too-large", lambda: GAME + text(), slow=slow)


def sheet(text, code="sheet-too-large", slow=False):
    return Case(code, lambda: {"game.rules": SHEET, "cards.csv": text()}, slow=slow)


def variant(text, base=""):
    return Case(
        "too-large", lambda: {"game.rules": VARIANT + text(), "base.rules": GAME + base}, slow=True
    )


def work(text, code="too-much-work"):
    return Case(code, lambda: OPENING + text, in_play=True, slow=True)


def record(code, **fields):
    whole = {"version": 1, "game": "pig", "variants": [], "settings": {}, "players": 2}
    whole |= {"seed": 1, "sources": "", "steps": []}
    return Case(
        code,
        lambda: {"game.json": json.dumps(whole | {k: make() for k, make in fields.items()})},
        slow=True,
    )


def ancestors(count, last):
    step = 'variant "V{0}" of "v{1}.rules":\n  > Again.'
    files = {f"v{at}.rules": step.format(at, at + 1) for at in range(count)}
    return files | {f"v{count}.rules": last}


TWICE = "define d{this} = max(d{last}, d{last})\n"
CALLS = "rule r{this}:\n  do r{last}\n  do r{last}\n"

CASES = {
    # ---- Text
    "50,000 brackets": large(lambda: "define z = " + "(" * 50_000 + "1" + ")" * 50_000),
    "9,000 brackets": large(lambda: "define z = " + "[" * 9_000 + "1" + "]" * 9_000),
    "brackets on many lines": large(lambda: "define z = " + "(\n" * 50_000 + ")" * 50_000),
    "sum of 200,000 terms": large(lambda: "define z = " + " + ".join("1" * 200_000)),
    "sum of 9,000 terms": large(lambda: "define z = " + "+".join("1" * 9_000)),
    "sum in prose": large(lambda: "> {" + "+".join("1" * 9_000) + "}"),
    "9,000 digits": large(lambda: "define z = " + "9" * 9_000),
    "long name": large(lambda: "define z = " + "ab" * 4_000),
    "long title": large(lambda: f'section "{"cat " * 200_000}"'),
    "piled accents": large(lambda: "> a" + "\u0301\u0316" * 400_000),
    "100 MB file": Case("too-large", lambda: GAME + "# padding\n" * 10**7, slow=True),
    "100,000 lines": large(lambda: "rule r:\n" + " roll n\n" * 100_000),
    "many long lines": large(lambda: "rule r:\n" + f" let x = [{'1,' * 9_000}1]\n" * 50, slow=True),
    "blocks in blocks": large(
        lambda: "rule r:\n" + "".join(" " * at + "step s:\n" for at in range(1, 1000))
    ),
    "9,000 unknown names": Case(
        "unknown-name",
        lambda: GAME + chain("", "setting s{this}: 0 to 9 = t{this}\n", 9_000),
        slow=True,
    ),
    # ---- The box
    "a billion copies": large(lambda: "card Card: 1000000000 ace"),
    "combinations": large(lambda: "card Card:\n  x: 1 to 999999\n  y: 1 to 999999"),
    "grid": Case("out-of-range", lambda: GAME + "piece P: 1\ngrid g of 99999 by 99999: P"),
    "position": large(lambda: cards(1500) + "place card.under: Card, in order"),
    # ---- Spreadsheets
    "100 MB sheet": sheet(lambda: "id,cost\n" + "kitten,12\n" * 10**7, slow=True),
    "300,000 rows": sheet(lambda: "id,cost\n" + "a,1\n" * 300_000),
    "a million columns": sheet(lambda: "id,cost" + ",x" * 900_000 + "\na,1", slow=True),
    "wide and long": sheet(
        lambda: "id,cost" + "".join(f",x{at}" for at in range(9_000)) + "\na,1" * 9_000
    ),
    "9,000 digits in a cell": sheet(lambda: "id,cost\na," + "9" * 9_000, "number-too-large"),
    "long cell": sheet(lambda: "id,cost\na," + "1 " * 400_000, "bad-cell"),
    "one sheet 1,000 times": Case(
        "sheet-too-large",
        lambda: {
            "game.rules": SHEET.replace('"cards.csv"', " and ".join(['"c.csv"'] * 1_000)),
            "c.csv": "cost" + "\n1" * 9_000,
        },
    ),
    "a billion copies in a sheet": sheet(lambda: "id,cost,copies\na,1,1000000000", "too-large"),
    # ---- Variants
    "circle of variants": Case(
        "circular-variant", lambda: ancestors(2, 'variant "Last" of "v0.rules":\n  > Round.')
    ),
    "2,000 ancestors": Case("too-large", lambda: ancestors(2_000, GAME)),
    "doubling by original": variant(
        lambda: "  set z to original + original\n" * 60, "define z = n"
    ),
    "5,000 additions": variant(lambda: "  add 1 to z\n" * 5_000, "define z = n"),
    "doubling by do original": variant(
        lambda: "  replace tick:\n    do original\n    do original\n" * 60
    ),
    "2,000 wraps": variant(lambda: "  replace tick:\n    do original, exactly 1 times\n" * 2_000),
    "900 unknown targets": Case(
        "unknown-target",
        lambda: {
            "game.rules": 'variant "V" of "cat-opoly":\n' + chain("", "  remove buy_{this}\n", 900)
        },
        slow=True,
    ),
    "squaring a count": variant(
        lambda: "  set Chip to original * original\n" * 60, "piece Chip: 10"
    ),
    # ---- Rules built on rules
    "slow setting": Case(
        "not-fixed",
        lambda: (
            GAME + "setting z: number = sum(1 for each a in (1 to 9000) for each b in (1 to 9000))"
        ),
    ),
    "doubling values": Case(
        "too-much-work",
        lambda: OPENING + chain("define d0 = n + 1\n", TWICE) + "play:\n  set n to d28",
    ),
    "chain of values": large(
        lambda: chain("define d0 = n\n", "define d{this} = d{last} + 1\n", 500)
    ),
    "doubling rules": large(lambda: chain("rule r0:\n  add 1 to n\n", CALLS)),
    "doubling menus": large(
        lambda: chain(
            "menu m0:\n  offer tick\n", "menu m{this}:\n  offer m{last}\n  offer m{last}\n"
        )
    ),
    "cases": large(lambda: chain("define z:\n", "  case c{this}, if n is {this}: 1\n", 500)),
    # ---- Play
    "a billion moves": Case(
        "too-large", lambda: OPENING + ASK + "choose k in 1 to 1000000000", in_play=True
    ),
    "subsets": Case(
        "too-large", lambda: OPENING + cards(60) + ASK + "choose some cards", in_play=True
    ),
    "two long choices": work(
        f"action a:\n  choose j in 1 to 30000\n  choose k in 1 to 30000\n  add j to n\n{ASK}must a",
        "too-large",
    ),
    "no move among a billion": work(
        "action a:\n  choose j in 1 to 30000\n  choose k in 1 to 30000 where j * k mod 7 is n + 9\n"
        f"  add j to n\n{ASK}may a"
    ),
    "long range": Case(
        "too-large",
        lambda: OPENING + "play:\n  set n to sum(k for each k in (1 to 1000000000000))",
        in_play=True,
    ),
    "huge sum": work(f"play:\n  set n to {pairs(20_000)}"),
    "huge score": Case(
        "too-much-work",
        lambda: GAME.replace("highest n", f"highest {pairs(20_000)}"),
        in_play=True,
        slow=True,
    ),
    "endless loop": Case("endless-loop", lambda: OPENING + FOR_EVER + "add 1 to n", in_play=True),
    "endless dice": work(
        "track die: 1 to 6 = 1\nplay:\n  repeat, until die is 7 + n:\n    roll die", "endless-loop"
    ),
    "endless sums": work(f"{FOR_EVER}set n to {pairs(40)}"),
    "endless sums and dice": work(
        f"track die: 1 to 6\n{FOR_EVER}roll die\n    set n to {pairs(300)}"
    ),
    "endless calls": work(chain("rule r0:\n  add 1 to n\n", CALLS, 15) + FOR_EVER + "do r15"),
    "endless shuffles": work(
        f"{cards(2_000)}place deck: Card, face down\nplace pile: Card\n{FOR_EVER}"
        "move each card to deck\n    shuffle deck\n    move deck to pile\n    add 1 to n",
        "endless-loop",
    ),
    "loops in loops": Case(
        "endless-loop",
        lambda: (
            OPENING + cards(500) + "play:\n  for each a in Card:\n    for each b in Card:\n"
            "      for each c in Card:\n        add 1 to n"
        ),
        in_play=True,
    ),
    "loops through rules": work(
        cards(150)
        + chain("rule r0:\n  add 1 to n\n", "rule r{this}:\n  for each card:\n    do r{last}\n", 8)
        + "play:\n  do r8"
    ),
    # ---- Records
    "100 MB record": record("too-large", steps=lambda: [{"chance": "x" * 980}] * 100_000),
}
